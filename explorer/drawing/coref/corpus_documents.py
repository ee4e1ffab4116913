"""A corpus of documents: each one's first wrong link in words, and the selected one's in its text."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from engine.analysis.survey import Finding
from engine.core.scores import letter_for
from engine.models.coref.model import CorefDetail
from explorer.drawing.analysis.corpus import PicturedLook, Share, counted, put_centred_row
from explorer.drawing.coref.entity_boxes import EntityBox, draw_entity_boxes
from explorer.drawing.coref.spacing import unspaced_runs
from explorer.drawing.primitives.canvas import Canvas, Row
from explorer.drawing.primitives.marked_text import IN_QUESTION, LinkArrow, MarkedSpan, MarkedText, SpanLook
from explorer.drawing.primitives.palette import series, tint
from explorer.drawing.primitives.text import clip, plural

_NAME_COLUMN, _COUNT_COLUMN, _MISTAKE_COLUMN, _TEXT_COLUMN = 3, 14, 28, 80
_ROOMY, _GROUPS_ROWS = 22, 12


def _detail_of(finding: Finding) -> CorefDetail:
    assert isinstance(finding.case.detail, CorefDetail)
    return finding.case.detail


def _links_at(finding: Finding, mention: int) -> tuple[int, int]:
    """The antecedent that was found, and the right one. A mention that starts an entity is its own."""
    row = _detail_of(finding).analysis.scores.antecedents[mention]
    return int(row[finding.output[mention]]), int(row[(finding.case.gold or finding.output)[mention]])


def _correction(finding: Finding, mention: int) -> Row:
    found, right = _links_at(finding, mention)
    own, taken, wanted = (
        f'"{clip(finding.case.scores.position_name(one), 14)}"' for one in (mention, found, right)
    )
    if found == mention:
        return [(f"{own} means ", ""), (wanted, "good"), (", but was ", ""), ("left unlinked", "bad")]
    if right == mention and finding.case.unreachable:
        # Its antecedent may be among the mentions that were missed.
        return [(f"{own} should not be linked to ", ""), (taken, "bad")]
    if right == mention:
        return [(f"{own} is ", ""), ("something new", "good"), (", not ", ""), (taken, "bad")]
    return [(f"{own} means ", ""), (wanted, "good"), (", not ", ""), (taken, "bad")]


@lru_cache(maxsize=4)
def _text_of(detail: CorefDetail, gap: int) -> MarkedText:
    edges = detail.analysis.pairs.mentions.spans.edges()
    return MarkedText(
        unspaced_runs(detail.document), [MarkedSpan(*span, at) for at, span in enumerate(edges)], gap
    )


class DocumentsLook(PicturedLook):
    def shares(self, findings: Sequence[Finding]) -> list[Share]:
        return counted(super().shares(findings))

    def preview_height(self, screen_height: int) -> int:
        return max(4, screen_height * 13 // 24)

    def draw_headings(self, canvas: Canvas, y: int, audited: bool, at_partings: bool = False) -> None:
        titles = {
            _NAME_COLUMN: "document",
            _COUNT_COLUMN: "wrong links",
            _MISTAKE_COLUMN: "its first mistake",
        }
        for x, title in {**titles, _TEXT_COLUMN: "its text"}.items():
            canvas.put(x, y, title if x + 20 < canvas.width else "", "dim")

    def draw_finding(self, canvas: Canvas, finding: Finding, y: int, style: str, focus: int | None) -> None:
        case, wrong = finding.case, len(finding.mistakes)
        canvas.put(_NAME_COLUMN, y, clip(case.text[:40], _COUNT_COLUMN - _NAME_COLUMN - 1), f"{style} bold")
        if wrong:
            canvas.put(_COUNT_COLUMN, y, f"✗ {wrong:,}", f"{style} bad bold")
        elif finding.is_right:
            canvas.put(_COUNT_COLUMN, y, "✓ none", f"{style} good")
        elif case.unreachable:
            canvas.put(_COUNT_COLUMN, y, "∅", f"{style} bad")
        has_text = canvas.width > _TEXT_COLUMN + 20
        x, end = _MISTAKE_COLUMN, (_TEXT_COLUMN if has_text else canvas.width) - 1
        row = (
            _correction(finding, finding.mistakes[0])
            if wrong
            else [(finding.problem or case.unreachable, "bad")]
        )
        for text, look in row:
            x = canvas.put(x, y, clip(text, end - x), f"{style} {look}")
        if has_text:
            first = _detail_of(finding).document.sentences[0]
            words = first.comment("text") or " ".join(first.words)
            canvas.put(_TEXT_COLUMN, y, clip(words, canvas.width - _TEXT_COLUMN - 1), f"{style} dim")

    def draw_preview(self, canvas: Canvas, finding: Finding, focus: int | None) -> None:
        if not finding.output:
            super().draw_preview(canvas, finding, focus)
            return
        entities = finding.case.scores.write_output(finding.output)
        shared = [entity for entity, size in Counter(entities).items() if size > 1]
        colours = {entity: number for number, entity in enumerate(shared)}
        looks = {
            mention: SpanLook(
                tint(colours[entity]), series(colours[entity]), "━", letter_for(colours[entity])
            )
            for mention, entity in enumerate(entities)
            if entity in colours
        }
        links: list[LinkArrow] = []
        y = 2 if canvas.height >= 18 else 1
        key = (
            f"{finding.decoder} finds {plural(len(shared), 'thing')} named more than once: a letter for each"
        )
        row = [(key, "dim")]
        if focus is not None and focus in finding.mistakes:
            row = [(text, f"{look} bold") for text, look in _correction(finding, focus)]
            looks = {}
            sides = (("bad", f"✗ {finding.decoder}"), ("best", "✓ correct"))
            nearest_first = sorted(zip(_links_at(finding, focus), sides, strict=True), reverse=True)
            for antecedent, (style, label) in nearest_first:
                if antecedent != focus:
                    looks[antecedent] = SpanLook(f"{style} bold", style, "━", is_foremost=True)
                    links.append(LinkArrow(focus, antecedent, style, len(links), True, label))
            looks[focus] = IN_QUESTION
        put_centred_row(canvas, y, row)
        is_roomy = canvas.height >= _ROOMY
        has_groups = is_roomy and focus in finding.mistakes
        room = canvas.height - y - 1 - (_GROUPS_ROWS if has_groups else 0)
        text = _text_of(_detail_of(finding), 3 if is_roomy else 1)
        rows, spacing = text.fitted(canvas.width, room, lanes=4 if links else 0)
        pane = canvas.child(canvas.width, rows)
        text.draw(
            pane,
            spacing,
            lambda one: looks.get(one, SpanLook(stroke="")),
            focus or 0,
            links,
            is_selectable=False,
        )
        canvas.paste(pane, 0, y + 1 + (room - rows) // 2)
        if has_groups and focus is not None:
            _draw_groups(canvas, canvas.height - _GROUPS_ROWS + 1, finding, focus)


def _draw_groups(canvas: Canvas, y: int, finding: Finding, mention: int) -> None:
    """The entities that a wrong link is about: as they were found, over how they should be."""
    scores, involved = finding.case.scores, (mention, *_links_at(finding, mention))
    for title, output, style in (
        (f"✗ how {finding.decoder} groups them", finding.output, "bad"),
        ("✓ the correct groups", finding.case.gold or (), "good"),
    ):
        entities, boxes = scores.write_output(output), []
        for entity in dict.fromkeys(entities[one] for one in involved):
            members = [one for one, own in enumerate(entities) if own == entity]
            names = list(dict.fromkeys(map(scores.position_name, members)))
            boxes.append(EntityBox(members[0], names, "", style if mention in members else "dim"))
        canvas.put_centred(0, canvas.width, y, title, f"{style} bold")
        draw_entity_boxes(canvas, y + 1, boxes)
        y += 5
