"""Text, files and scores for the jobs, at some multiple of the usual size."""

import csv
import io
import json
from itertools import accumulate
from pathlib import Path

import numpy as np

from engine.data.conllu import UPOS, read_conllu
from engine.data.source import Source
from explorer.lessons.catalogue import find_lesson
from explorer.lessons.hand_in import AnswerSheet

HOMEWORK = "samples/homework.yaml"
Labelled = tuple[list[str], list[str]]


class Inputs:
    def __init__(self, data: Path, folder: Path, times: int) -> None:
        self.folder, self.times = folder, times
        self.random = np.random.default_rng(0)
        treebank = read_conllu(Source(str(data / "gum/en_gum-ud-train.conllu.gz")))
        self._sentences = [(one.words, one.column(UPOS)) for one in treebank]

    def sentences(self, words: int) -> list[Labelled]:
        """About as many words as asked for, times the multiple."""
        totals = list(accumulate(len(tokens) for tokens, _ in self._sentences))
        return self._sentences[: int(np.searchsorted(totals, words * self.times)) + 1]

    def texts(self, words: int) -> list[str]:
        return [" ".join(tokens) for tokens, _ in self.sentences(words)]

    def one_sentence(self, words: int) -> str:
        return " ".join(" ".join(self.texts(5 * words)).split()[-words * self.times :])

    def normal(self, inputs: int, *shape: int) -> np.ndarray:
        return self.random.normal(size=(inputs * self.times, *shape))

    def file(self, name: str, lines: list[str]) -> Path:
        (self.folder / name).write_text("\n".join(lines) + "\n", "utf-8")
        return self.folder / name

    def text_file(self, words: int) -> Path:
        return self.file(f"{words}.txt", self.texts(words))

    def layouts(self, words: int) -> dict[str, Path]:
        """The same labelled sentences in each layout."""
        sentences, table = self.sentences(words), io.StringIO()
        pairs = [list(zip(*sentence, strict=True)) for sentence in sentences]
        rows = ((number, *pair) for number, own in enumerate(pairs) for pair in own)
        csv.writer(table).writerows([("sentence", "word", "tag"), *rows])
        lines = {
            "tags.jsonl": [json.dumps({"tokens": tokens, "tags": tags}) for tokens, tags in sentences],
            "spans.jsonl": [json.dumps(_with_name_spans(*sentence)) for sentence in sentences],
            "rows.csv": table.getvalue().splitlines(),
            "columns.tsv": ["".join(f"{word}\t{tag}\n" for word, tag in own) for own in pairs],
            "slashed.txt": [" ".join(f"{word}/{tag}" for word, tag in own) for own in pairs],
        }
        return {name: self.file(name, own) for name, own in lines.items()}

    def diary(self, days: int) -> Path:
        model = json.loads(Source("samples/ice-cream-diary.json").text())
        tokens = self.random.choice(model["symbols"], days * self.times).tolist()
        return self.file(f"diary-{days}.json", [json.dumps(model | {"tokens": tokens})])

    def bayesian_network(self, variables: int) -> Path:
        """Each variable depends on the one that has half its number."""
        count = variables * self.times
        lines = [f"variable V{n} {{ type discrete [ 2 ] {{ yes, no }}; }}" for n in range(1, count + 1)]
        lines.append("probability ( V1 ) { table 0.3, 0.7; }")
        for n in range(2, count + 1):
            lines.append(f"probability ( V{n} | V{n // 2} ) {{ (yes) 0.8, 0.2; (no) 0.1, 0.9; }}")
        return self.file("tree.bif", lines)

    def batch_file(self, inputs: int) -> Path:
        emissions = self.normal(inputs, 30, 17)
        tables = {"emissions": emissions, "transitions": self.random.normal(size=(17, 17))}
        content = {name: table.tolist() for name, table in tables.items()}
        predicted = emissions.argmax(axis=2).tolist()
        return self.file("batch.json", [json.dumps({"kind": "chain", "predicted": predicted, **content})])

    def hand_ins(self, students: int) -> Path:
        folder = self.folder / "hand-ins"
        folder.mkdir(exist_ok=True)
        for student in range(students * self.times):
            sheet = AnswerSheet(find_lesson(HOMEWORK, student=f"s{student}"), str(folder / f"{student}.json"))
            answers = dict.fromkeys(sheet.hand_in.answers, "1") | {"first-label": "N", "backpointer": "V"}
            sheet.hand_in.answers.update(answers)
            sheet.save()
        return folder


def _with_name_spans(tokens: list[str], tags: list[str]) -> dict[str, object]:
    starts = accumulate((len(token) + 1 for token in tokens), initial=0)
    spans = [
        [start, start + len(token), "PER"]
        for start, token, tag in zip(starts, tokens, tags, strict=False)
        if tag == "PROPN"
    ]
    return {"text": " ".join(tokens), "label": spans}
