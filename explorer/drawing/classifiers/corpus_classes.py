"""A classifier's corpus: each input beside its answer, and the selected one's classes as bars."""

from collections.abc import Sequence

from engine.analysis.survey import Finding
from engine.core.arrays import softmax
from engine.core.class_scores import ClassScores
from engine.models.linker.lookups import Lookups
from engine.models.sense.use_case import WordUse
from explorer.drawing.analysis.corpus import PicturedLook, Share, counted, draw_confidence, put_centred_row
from explorer.drawing.analysis.passage import passage_of
from explorer.drawing.primitives.bars import Bar, BarChart
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.palette import series
from explorer.drawing.primitives.text import clip, clip_start, percent, width_of

_MOST_BARS, _WIDEST_LIST, _CONFIDENCE_WIDTH = 5, 100, 12
_DOCUMENT_WIDTH = 10
_SAMPLED, _LEAST_CHANCE = 50, 0.01


def _item_of(finding: Finding, focus: int | None) -> int:
    return next(iter(finding.mistakes), 0) if focus is None else focus


def _name_of(finding: Finding, item: int, choice: int) -> str:
    """A linker's first class is "none of these", which makes no sense where the others are not listed."""
    if isinstance(finding.case.detail, Lookups) and not choice:
        return "no entry"
    return finding.case.scores.choice_name(item, choice)


class ClassesLook(PicturedLook):
    """The columns are the input, the model's answer, its confidence and the correct answer."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        first = findings[0].case
        self.noun, self.is_in_sentence = first.scores.position_noun, isinstance(first.detail, WordUse)
        self.is_in_document = isinstance(first.detail, Lookups)
        answers = (one.case.scores.choice_name(0, one.output[0]) for one in findings[:_SAMPLED] if one.output)
        self.longest_answer = max(map(width_of, answers), default=0)

    def shares(self, findings: Sequence[Finding]) -> list[Share]:
        right, wrong = (share.inputs for share in super().shares(findings))
        lost = sum(one.case.gold is None and bool(one.case.unreachable) for one in findings)
        if self.is_in_document:
            return counted(super().shares(findings), "document")
        parts = (
            (right, "✓", "right", "good"),
            (wrong, "✗", "wrong", "bad"),
            (lost, "∅", "out of reach", "dim"),
        )
        return [
            Share(count, f"{mark} {count:,} {name}", style, f"{mark} {count:,}")
            for count, mark, name, style in parts
        ]

    def _columns(self, canvas: Canvas) -> list[int]:
        """Where each starts, and where the last ends."""
        end = min(canvas.width - 1, _WIDEST_LIST)
        margin = (canvas.width - end) // 2
        answers = (end - _CONFIDENCE_WIDTH) // 3
        if self.is_in_document:
            answers = (end - _CONFIDENCE_WIDTH - _DOCUMENT_WIDTH) // 3
        elif self.is_in_sentence:
            answers = max(end // 10, min(self.longest_answer + 2, end // 5))
        answer = end - _CONFIDENCE_WIDTH - 2 * answers
        return [margin + x for x in (3, answer, answer + answers, end - answers, end)]

    def draw_headings(self, canvas: Canvas, y: int, audited: bool, at_partings: bool = False) -> None:
        titles = (self.noun, "the model says", " how sure", "correct")
        if self.is_in_sentence:
            titles = (f"the {self.noun} in its sentence", "answer", *titles[2:])
        elif self.is_in_document:
            titles = (
                f"{'document'.ljust(_DOCUMENT_WIDTH)}a {self.noun} in it",
                "entry linked to",
                *titles[2:],
            )
        for x, title in zip(self._columns(canvas), titles, strict=False):
            canvas.put(x, y, title, "dim")

    def draw_finding(self, canvas: Canvas, finding: Finding, y: int, style: str, focus: int | None) -> None:
        left, answer, sure, correct, end = self._columns(canvas)
        case, item = finding.case, _item_of(finding, focus)
        if not finding.output or not isinstance(case.scores, ClassScores):
            canvas.put(left, y, clip(finding.problem or case.text, end - left), f"{style} bad")
            return
        choice = finding.output[item]
        mark, colour = "", ""
        if case.gold is not None:
            mark, colour = ("✗ ", "bad bold") if item in finding.mistakes else ("✓ ", "good")
        elif case.unreachable:
            mark = "∅ "
        if self.is_in_sentence and item not in finding.mistakes:
            colour = f"{series(choice)} bold"
        self._draw_input(canvas, finding, item, range(left, answer - 2), y, style, colour)
        said = clip(mark + _name_of(finding, item, choice), sure - answer)
        canvas.put(answer, y, said, f"{style} {colour}")
        draw_confidence(canvas, sure + 1, y, float(softmax(case.scores.row(item))[choice]), style)
        if case.gold is not None:
            right = clip(_name_of(finding, item, case.gold[item]), end - correct)
            canvas.put(correct, y, right, f"{style} {'best' if item in finding.mistakes else 'dim'}")
        elif case.unreachable:
            canvas.put(correct, y, clip("not one of its answers", end - correct), f"{style} dim")

    def _draw_input(
        self, canvas: Canvas, finding: Finding, item: int, room: range, y: int, style: str, colour: str
    ) -> None:
        case, before, after = finding.case, "", ""
        name = clip(case.scores.position_name(item), len(room))
        if isinstance(case.detail, WordUse):
            words, use = case.detail.passage.words, case.detail.use
            before = "".join(f"{word} " for word in words[max(0, use.start - len(room)) : use.start])
            after = "".join(f" {word}" for word in words[use.end : use.end + len(room)])
        elif isinstance(case.detail, Lookups):
            canvas.put(room.start, y, clip(case.text[:40], _DOCUMENT_WIDTH - 1), f"{style} dim")
            room = range(room.start + _DOCUMENT_WIDTH, room.stop)
            name = clip(name, len(room))
        spare = len(room) - width_of(name)
        x = canvas.put(room.start, y, clip_start(before, max(spare // 2, spare - width_of(after))), style)
        x = canvas.put(x, y, name, f"{style} bold {f'underline {colour}' if self.is_in_sentence else ''}")
        canvas.put(x, y, clip(after, room.stop - x), style)

    def draw_preview(self, canvas: Canvas, finding: Finding, focus: int | None) -> None:
        case, item = finding.case, _item_of(finding, focus)
        if not finding.output or not isinstance(case.scores, ClassScores):
            super().draw_preview(canvas, finding, focus)
            return
        air = 1 if canvas.height >= 18 else 0
        y = 1 + air
        name, said = case.scores.position_name(item), _name_of(finding, item, finding.output[item])
        colour = f"{series(finding.output[item])} bold" if self.is_in_sentence else "best"
        is_wrong = item in finding.mistakes or (case.gold is None and bool(case.unreachable))
        row = [
            (f'"{clip(name, 20)}": the model says ', "bold"),
            (clip(said, 24), "bad bold" if is_wrong else colour),
        ]
        if self.is_in_document:
            row[0] = (f'The model links "{clip(name, 16)}" to ', "bold")
        if case.gold is not None and is_wrong:
            row += [
                (", but it is ", "bold"),
                (clip(_name_of(finding, item, case.gold[item]), 24), "best"),
            ]
        elif case.gold is not None:
            row += [(", and is right", "bold")]
        if self.is_in_document and is_wrong and case.gold and not case.gold[item]:
            row[2:] = [(", but its label names ", "bold"), ("no known entry", "best")]
        put_centred_row(canvas, y, row)
        y += 1 + air
        if case.unreachable:
            canvas.put_centred(0, canvas.width, y, case.unreachable, "dim")
            y += 1
        if passage := passage_of(case, [], [item]):
            pane = canvas.child(canvas.width, passage.rows_in(canvas.width, canvas.height // 3))
            if pane.height:
                passage.draw(pane)
                canvas.paste(pane, 0, y + 1)
                y += pane.height + 1
        pane = canvas.child(canvas.width, canvas.height - y)
        _draw_chances(pane, finding, case.scores, item, is_wrong)
        canvas.paste(pane, 0, y)


def _draw_chances(canvas: Canvas, finding: Finding, scores: ClassScores, item: int, is_wrong: bool) -> None:
    """The likeliest classes, and the right one wherever it ranks."""
    chances, gold = softmax(scores.row(item)).tolist(), finding.case.gold
    detail = finding.case.detail
    taken, right = finding.output[item], gold[item] if gold else None
    ranked = sorted(range(len(chances)), key=lambda one: (one not in (taken, right), -chances[one]))
    count = len([one for one in ranked if one in (taken, right) or chances[one] >= _LEAST_CHANCE])
    count = max(2, min(count, _MOST_BARS, (canvas.height - 1) // 2))
    shown = sorted(ranked[:count], key=lambda one: -chances[one])
    pitch = max(1, min(5, (canvas.height - 1) // len(shown)))
    named = min(canvas.width // 3, max(width_of(_name_of(finding, item, one)) for one in shown))
    length = min(80, canvas.width - named - 26)
    left = (canvas.width - named - length - 24) // 2
    chart = BarChart(
        left + named + 6,
        length,
        label_left=left,
        label_width=named,
        pitch=pitch if pitch > 3 else 1,
        is_dense=pitch == 1,
    )
    top = (canvas.height - pitch * (len(shown) - 1)) // 2
    for row, one in enumerate(shown):
        style, note = "dim", ""
        if one == right:
            style, note = "good", "✓ correct"
        elif one == taken:
            style, note = ("bad", "✗ its answer") if is_wrong else ("accent", "its answer")
        if isinstance(detail, WordUse) and not is_wrong:
            style = series(one)
        y, name = top + pitch * row, _name_of(finding, item, one)
        chart.draw_row(
            canvas,
            y,
            Bar(chances[one] / max(chances), style, percent(chances[one]), label=name, label_style=style),
        )
        canvas.put(chart.left + round(chances[one] / max(chances) * length) + 2, y, note, f"{style} bold")
        entry = detail.entries(item)[one] if isinstance(detail, Lookups) else None
        if entry and pitch > 1:
            gloss, room = entry.description.partition(";")[0], canvas.width - chart.left
            gloss = clip(gloss if width_of(gloss) <= room else gloss.partition(",")[0], room)
            canvas.put(chart.left, y + (2 if pitch > 3 else 1), gloss, "dim italic")
