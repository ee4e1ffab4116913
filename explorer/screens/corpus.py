"""The corpus browser: from a score for a whole file to the step where one input went wrong."""

from collections import deque
from typing import ClassVar

from textual.binding import BindingType

from engine.analysis.survey import Finding, survey
from engine.core import progress
from engine.core.case import Case
from explorer.drawing.analysis.confusions import Confusion, confused_labels, draw_matrix
from explorer.drawing.analysis.corpus_looks import look_of
from explorer.drawing.frame import draw_hints
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.text import clip
from explorer.drawing.scene import Control
from explorer.labs.corpus import ORDERS, Corpus, state_at_fault
from explorer.labs.decoding import DecodingLab
from explorer.labs.inputs import stored_cases
from explorer.labs.state import LabState
from explorer.labs.table import LABS
from explorer.screens.keys import COMMON, Key, bindings
from explorer.screens.lab import LabScreen
from explorer.screens.listing import LISTING, ListScreen
from explorer.screens.work import Job

# More room spaces the rows out: a longer list would be a wall of numbers.
_MOST_ROWS = 16


class CorpusScreen(ListScreen):
    KEYS = (
        *LISTING,
        Key("f", "f", "filter(1)", "Filter the list in the next way; F goes back", "filter"),
        Key("F", "F", "filter(-1)", ""),
        Key("s", "s", "sort", "Sort the list in the next way", "sort"),
        Key("m", "m", "matrix", "Show the confusion matrix; Enter lists a cell's inputs", "confusions"),
        Key("right,l", "", "across(1)", ""),
        Key("left,h", "", "across(-1)", ""),
        *COMMON,
    )
    BINDINGS: ClassVar[list[BindingType]] = bindings(KEYS)

    def __init__(self, lab: DecodingLab, state: LabState) -> None:
        super().__init__()
        self.lab, self.state, self.corpus = lab, state, Corpus()
        self.status, self.error = "Reading…", ""
        self.matrix_at: tuple[int, int] | None = None
        self._cases: list[Case] = []
        self._arrived: deque[Finding] = deque()

    def about(self) -> str:
        return "✗ a wrong choice   ∅ out of reach   confidence: the answer's probability"

    def on_mount(self) -> None:
        given, self.lab.given = list(self.lab.given), self._cases

        def read() -> None:
            for number, case in enumerate(given or stored_cases(self.state, self.lab.task)):
                self._cases.append(case)
                self._arrived.append(survey(number, case, self.state.decoder, self.state.settings))
                progress.report("Decoding", number + 1)

        def ended(error: str | None) -> None:
            self.job, self.error = None, error or ""
            self._take_in("")
            if not self.corpus.findings:
                self.app.exit(error or f"{self.state.file}: there is nothing in it to decode.")

        self.job = Job(self, read, done=ended, failed=ended, busy=self._take_in)

    def _take_in(self, status: str) -> None:
        listed = self.corpus.listed
        selected_input = listed[self.row].number if 0 < self.row < len(listed) else None
        self.corpus.add([self._arrived.popleft() for _ in range(len(self._arrived))])
        self.row = next(
            (row for row, one in enumerate(self.corpus.listed) if one.number == selected_input), 0
        )
        self.status = status
        if self.is_current:
            self.redraw()

    def count(self) -> int:
        return len(self.corpus.listed)

    def draw(self, canvas: Canvas) -> None:
        corpus = self.corpus
        canvas.put(0, 0, " " * canvas.width, "strip")
        x = canvas.put(1, 0, LABS[self.state.lab].title, "strip bold") + 2
        end = canvas.put_right(
            canvas.width - 1,
            0,
            self.status or "? help",
            "strip current" if self.status else "strip dim",
            Control("help"),
        )
        canvas.put(
            x,
            0,
            clip((self.state.file or "your scores").replace("\\", "/").rpartition("/")[2], end - x - 1),
            "strip",
        )
        y = canvas.paragraph(
            1, 1, canvas.width - 2, self.error or corpus.headline(), "bad" if self.error else ""
        )
        if self.matrix_at is not None:
            labels = self._labels()
            canvas.selected = Confusion(*(labels[min(at, len(labels) - 1)] for at in self.matrix_at))
            pane = canvas.child(canvas.width, canvas.height - y - 1)
            draw_matrix(pane, corpus.confusions, labels, corpus.findings)
            canvas.paste(pane, 0, y)
        else:
            margin = 1 if canvas.height >= 32 else 0
            look_of(corpus.findings).draw_summary(canvas, y + margin, corpus.findings)
            y += 1 + 2 * margin
            x = canvas.put(
                canvas.put(1, y, "showing ", "dim"),
                y,
                f"{corpus.filter_name()} ({self.count():,}) ▾",
                "accent bold",
                Control("filter(1)"),
            )
            canvas.put(
                canvas.put(x + 3, y, "by ", "dim"), y, f"{corpus.order} ▾", "accent bold", Control("sort")
            )
            self._draw_list(canvas, y + 1)
        draw_hints(canvas, self.hints())

    def _draw_list(self, canvas: Canvas, y: int) -> None:
        listed, look = self.corpus.listed, look_of(self.corpus.findings)
        bottom = canvas.height - 1 - look.preview_height(canvas.height)
        look.draw_headings(canvas, y, any(one.audit for one in listed[:1]), self.corpus.lists_partings)
        spacing = look.row_spacing(bottom - y, len(listed))
        for row, top in self.visible_rows(y + spacing, min(_MOST_ROWS, (bottom - y - 1) // spacing), spacing):
            style = self.draw_row(canvas, row, 0, top, canvas.width)
            look.draw_finding(canvas, listed[row], top, style, self.corpus.focus(listed[row]))
        if listed:
            pane = canvas.child(canvas.width - 2, canvas.height - 1 - bottom)
            look.draw_preview(pane, listed[self.row], self.corpus.focus(listed[self.row]))
            canvas.paste(pane, 1, bottom)
        elif not self.status:
            canvas.put(3, y + 2, "No input is like that. Press f for the next filter.", "dim")
        canvas.line([(0, bottom), (canvas.width - 1, bottom)], "faint")
        canvas.put(2, bottom, " the selected input " if listed else "", "accent")

    def _labels(self) -> list[str]:
        return confused_labels(self.corpus.confusions, self.app.size.width, self.app.size.height - 3)

    def _relist(self) -> None:
        self.row, self.matrix_at = 0, None
        self.corpus.relist()
        self.redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "matrix" or bool(self.corpus.confusions)

    def action_filter(self, by: int) -> None:
        names = self.corpus.filters()
        at = (
            names.index(self.corpus.filter)
            if isinstance(self.corpus.filter, str) and self.corpus.filter in names
            else -by
        )
        self.corpus.filter = names[(at + by) % len(names)]
        self._relist()

    def action_sort(self) -> None:
        orders = list(ORDERS)
        self.corpus.order = orders[(orders.index(self.corpus.order) + 1) % len(orders)]
        self._relist()

    def action_matrix(self) -> None:
        labels, worst = self._labels(), self.corpus.confusions.most_common(1)[0][0]
        right, found = (labels.index(label) if label in labels else 0 for label in worst)
        self.matrix_at = None if self.matrix_at else (right, found)
        self.redraw()

    def action_move(self, by: int) -> None:
        if self.matrix_at is None:
            super().action_move(by)
        else:
            self.action_across(0, by)

    def action_across(self, by: int, down: int = 0) -> None:
        if self.matrix_at is not None:
            last = len(self._labels()) - 1
            self.matrix_at = (
                max(0, min(self.matrix_at[0] + down, last)),
                max(0, min(self.matrix_at[1] + by, last)),
            )
            self.redraw()

    def action_open(self) -> None:
        if self.matrix_at is None:
            super().action_open()
        else:
            self.clicked(self.canvas_view.canvas.selected)

    def action_back(self) -> None:
        if self.matrix_at is not None:
            self.action_matrix()
        elif self.job is not None:
            self.stop_work()
            self._take_in("stopped")
        else:
            super().action_back()

    def clicked(self, target: Target | None) -> None:
        if isinstance(target, Confusion):
            self.corpus.filter = (target.right, target.found)
            self._relist()
        else:
            super().clicked(target)

    def open_row(self, row: int) -> None:
        finding = self.corpus.listed[row]
        self.app.push_screen(
            LabScreen(
                self.state,
                self.lab,
                placed=lambda: state_at_fault(self.lab, self.state, self.corpus, finding),
            )
        )
