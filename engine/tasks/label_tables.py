"""The tables of a report on labels, for every task that gives them."""

from engine.metrics.labels import Counts, LabelScores
from engine.tasks.task import Table


def counts_table(title: str, noun: str, counts: dict[str, Counts]) -> Table:
    rows: list[list[str | int | float]] = [
        [name, one.precision, one.recall, one.f1, one.gold] for name, one in counts.items()
    ]
    return Table(title, (noun, "precision", "recall", "F1", "gold"), rows)


def label_tables(scores: LabelScores, noun: str = "label") -> list[Table]:
    tables = [counts_table(f"By {noun}", noun, scores.per_label)]
    if confusions := scores.confusions():
        tables.append(Table("Commonest confusions", ("gold", "predicted", "times"), confusions))
    return tables
