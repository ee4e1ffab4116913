"""A turn of variable elimination: what is left of the graph, beside the table that the turn makes."""

from functools import lru_cache, partial
from math import ceil
from typing import Any

import numpy as np

from engine.core.scores import Choice
from explorer.drawing.graphs.best_states import draw_best_states, small_tables
from explorer.drawing.graphs.cards import Card, FactorAt, StateRow
from explorer.drawing.graphs.elimination_network import NetworkTurn
from explorer.drawing.graphs.elimination_turns import EliminationTurns
from explorer.drawing.graphs.layout import MOST_CARDS
from explorer.drawing.graphs.nodes import NodeLook
from explorer.drawing.graphs.panes import TALL, graph_pane
from explorer.drawing.graphs.pixels import PixelImage, draw_images
from explorer.drawing.primitives import palette
from explorer.drawing.primitives.canvas import Canvas, window
from explorer.drawing.primitives.plot import Series, draw_plot
from explorer.drawing.primitives.text import clip

LIST_WIDTH, _MOST_LISTED, _LISTED_UNDER_TABLE = 30, 16, 4


class EliminationPicture:
    def __init__(self, turns: EliminationTurns) -> None:
        self.turns, self.run, self.context = turns, turns.run, turns.context
        self._tables = small_tables(self.run)
        self.is_network = len(self.context.layout.slots) > MOST_CARDS
        self._profile = lru_cache(maxsize=1)(self._drawn_profile)

    def draw(self, canvas: Canvas, headline: str, turn: int, assigning: bool, decided: bool) -> None:
        if decided and self.is_network:
            NetworkTurn(self.turns, turn, assigning, self._tables.get(turn)).draw(canvas, headline)
            return
        layout, clique = self.context.layout, self.turns.cliques[turn] if decided else [-1]
        below = beside = 0
        if layout.rows == 1 and canvas.width < 150:
            below = max(0, canvas.height - 5) if canvas.height < TALL else canvas.height * 3 // 5
        elif canvas.width >= 60:
            beside = max(LIST_WIDTH, canvas.width // 3)
        notes = partial(self._draw_notes, turn=turn, assigning=assigning, decided=decided)
        with graph_pane(canvas, headline, below, beside, notes) as picture:
            if layout.is_grid:
                pixels = PixelImage(
                    "", lambda variable: self._card(variable, turn, clique, assigning).node[:2]
                )
                draw_images(picture, layout, [pixels], 0, self.turns.cliques[turn][0])
            elif layout.shows_all:
                self._draw_diagram(picture, turn, clique, assigning)
            else:
                profile, column = self._profile(picture.width, picture.height)
                picture.paste(profile, 0, 0)
                picture.put(column(turn + 1), picture.height - 2, "▲", "current")

    def _draw_notes(self, canvas: Canvas, turn: int, assigning: bool, decided: bool) -> None:
        """This step's table, if it is small, and then the order so far."""
        top = 0
        if decided and (table := self._tables.get(turn)) and len(table.rows) + 2 <= canvas.height:
            top = (
                draw_best_states(canvas, self.context, table, self.run.best.output if assigning else None) + 1
            )
        rows = canvas.height - top
        if top and not self.context.layout.shows_all:
            rows = min(rows, _LISTED_UNDER_TABLE + 1)
        if rows > 2:
            order, made = canvas.child(canvas.width, rows), turn + 1 if decided else turn
            self._draw_order(order, turn, len(self.turns.cliques) if assigning else made, decided)
            canvas.paste(order, 0, top)

    def _card(self, variable: int, turn: int, clique: list[int], assigning: bool) -> Card:
        own = self.turns.turn[variable]
        if variable == clique[0]:
            glyph, style, role = "◆", "current", "goes now"
        elif variable in clique:
            glyph, style, role = "●", "accent", "adjacent"
        else:
            glyph, style, role = "○", "bold", ""
        row = StateRow(role, 0, "", style)
        if assigning and own >= turn:
            state = self.run.best.output[variable]
            row = StateRow(
                f"= {self.context.listed_state(variable, state)}", 0, "", "best", Choice(variable, state)
            )
            if variable not in clique:
                glyph = (
                    "░█"[state] if self.context.layout.is_grid and state < 2 else self.context.initials[state]
                )
                style = palette.series(state)
        elif own < turn:
            glyph, style = "·", "faint"
            row = StateRow("?" if assigning else "removed", 0, "", "dim")
        node = NodeLook(glyph, style, is_solid=variable in clique)
        return Card(variable, self.context.name(variable), style, node, [row])

    def _draw_diagram(self, canvas: Canvas, turn: int, clique: list[int], assigning: bool) -> None:
        diagram = self.context.diagram(canvas.width, canvas.height, lines=1)
        eliminated = turn + 1 if clique[0] >= 0 else turn
        added = {
            pair: "bad" if made == turn else "series1"
            for made, pairs in enumerate([] if assigning else self.turns.new_edges[:eliminated])
            for pair in pairs
            if min(map(self.turns.turn.__getitem__, pair)) >= turn
        }

        def is_gone(factor: FactorAt) -> bool:
            return not assigning and sum(self.turns.turn[one] >= turn for one in diagram.scopes[factor]) < 2

        lit = [] if clique[0] < 0 else [one for one in self.context.factors_at(clique[0]) if not is_gone(one)]
        diagram.draw(canvas, lambda one: self._card(one, turn, clique, assigning), {}, lit, added, is_gone)
        new = [pair for pair, style in added.items() if style == "bad"]
        if diagram.has_cards and len(new) == 1:
            diagram.label_pair(canvas, new[0], "new edge" if canvas.width > 70 else "new", "bad bold")

    def _drawn_profile(self, width: int, height: int) -> tuple[Canvas, Any]:
        sheet = Canvas(width, height)
        series = [Series("", np.arange(len(self.turns.entries)) + 1, self.turns.entries)]
        return sheet, draw_plot(sheet, series, title="cases in each table", log_y=True).column

    def _draw_order(self, canvas: Canvas, turn: int, made: int, decided: bool) -> None:
        """The variables removed so far, each with the number of entries in its table."""
        room = min(_MOST_LISTED, canvas.height - 1)
        left = min(12, canvas.width // 2)
        length = canvas.width - left - len(f" {self.turns.largest:,}")
        canvas.put(0, 0, "removed", "dim")
        canvas.put(left, 0, "cases tried", "dim")
        first = window(turn, made, room)
        for y, at in enumerate(range(first, min(made, first + room)), 1):
            style, name = (
                "current" if decided and at == turn else "dim",
                self.context.name(self.turns.cliques[at][0]),
            )
            canvas.put(0, y, clip(name, left - 1), style)
            if self.turns.largest <= length:
                marks = "■" * self.turns.entries[at]
            else:
                marks = "▆" * ceil(length * self.turns.entries[at] / self.turns.largest)
            canvas.put(left, y, f"{marks} {self.turns.entries[at]:,}", style)
