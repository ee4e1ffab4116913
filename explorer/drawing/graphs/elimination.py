"""The junction tree being built: variables eliminated one by one, and the tables that this makes."""

from dataclasses import dataclass
from typing import Any

from engine.inference.graph.junction_tree import JunctionTreeRun
from explorer.drawing.graphs.cards import FactorAt, VariableAt
from explorer.drawing.graphs.context import GraphContext
from explorer.drawing.graphs.elimination_picture import EliminationPicture
from explorer.drawing.graphs.elimination_turns import EliminationTurns
from explorer.drawing.graphs.layout import MOST_CARDS
from explorer.drawing.graphs.quizzes import fewest_new_edges
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.text import number, plural
from explorer.drawing.story import Move, RunStory


@dataclass(eq=False)
class EliminationStory(RunStory[JunctionTreeRun]):
    context: GraphContext

    def __post_init__(self) -> None:
        self.graph, self.turns = self.context.graph, EliminationTurns(self.run, self.context)
        self.picture = EliminationPicture(self.turns)
        if self.picture.is_network:
            self.has_brief_inspector, self.least_inspector_rows = True, 0

    def legend_at(self, index: int) -> str:
        if self.picture.is_network:
            return (
                "gold frame: the case that its neighbours pick"
                if self._assigning(index)
                else "pink: a new edge, which a table adds"
            )
        if self._assigning(index):
            return "▶ the row that its neighbours' states pick out"
        if len(self.graph) <= MOST_CARDS:
            return "■ on a line: a factor  → the best state  ⠒⠒ a new edge"
        return "◆ goes now  ● adjacent  · removed  ⠒⠒ new edge"

    def _assigning(self, index: int) -> bool:
        return index >= len(self.turns.cliques)

    def _turn_at(self, index: int) -> int:
        return self.turns.turn[self.run.clique(index)[0]]

    def chapter(self, index: int) -> object:
        return self._assigning(index)

    def status(self, index: int) -> str:
        if self.picture.is_network:
            return f"{self.run.plan.cells:,} cases tried in all"
        return f"width {self.run.plan.width}, {self.run.plan.cells:,} cases in all"

    def draw(self, canvas: Canvas, index: int) -> None:
        self._draw(canvas, self._turn_at(index), self._assigning(index), True)

    def draw_question(self, canvas: Canvas, index: int) -> None:
        self._draw(canvas, self._turn_at(index), False, False)

    def _headline(self, turn: int, assigning: bool, decided: bool) -> str:
        variable, *near = self.turns.cliques[turn]
        name = self.context.name(variable)
        if not decided:
            return "Which variable should go next?"
        if self.picture.is_network and turn:
            name, noun = self.context.full_name(variable), self.context.introduction.state_noun
            if assigning:
                state = self.context.state(variable, self.run.best.output[variable])
                return f"Going back: {f'given {self._names(near)}, ' if near else ''}{name} is {state}"
            if near and self.run.plan.free[variable]:
                return f"Remove {name}, noting its best {noun} for each case of {self._names(near)}"
        if assigning:
            return (
                f"Going back: {name} = {self.context.listed_state(variable, self.run.best.output[variable])}"
            )
        if not turn:
            return f"Which assignment is best? Remove the variables one by one, {name} first"
        if not self.run.plan.free[variable]:
            return f"Remove {name}, whose state is fixed"
        if not near:
            return f"Remove {name}, which depends on no other"
        return f"Remove {name}, noting its best state for each setting of {self._names(near)}"

    def _draw(self, canvas: Canvas, turn: int, assigning: bool, decided: bool) -> None:
        self.picture.draw(canvas, self._headline(turn, assigning, decided), turn, assigning, decided)

    def _names(self, variables: list[int]) -> str:
        return (
            " and ".join(map(self.context.name, variables))
            if len(variables) < 3
            else f"{len(variables)} neighbours"
        )

    def narrate(self, index: int) -> str:
        (variable, *near), turn = self.run.clique(index), self._turn_at(index)
        name = self.context.name(variable)
        if self._assigning(index):
            state = self.context.listed_state(variable, self.run.best.output[variable])
            given = f"Given {self._names(near)}, the" if near else "With nothing to depend on, the"
            done = ""
            if index == len(self) - 1:
                done = f" That completes the best assignment, which scores {number(self.run.best.score)}."
            return f"Going back. {given} table of {name} says that {state} is best.{done}"
        if not self.run.plan.free[variable]:
            return f"{name} has only one state left, so it is cut out of its factors at no cost."
        if not near:
            return (
                f"{name} has no neighbour left, so its table now holds the best score of each of its states."
            )
        added = len(self.turns.new_edges[turn])
        joins = f"That joins them by {plural(added, 'new edge')}." if added else "It needs no new edge."
        return (
            f"To eliminate {name}, try all {self.turns.entries[turn]:,} cases of it "
            f"with {self._names(near)}, and keep its best state for each setting of theirs. {joins}"
        )

    def inspect(self, index: int, selected: Target | None) -> Panel:
        if isinstance(selected, FactorAt) and (table := self.context.factor_panel(selected)):
            return table
        chosen = selected.variable if isinstance(selected, VariableAt) else -1
        turn = self.turns.turn.get(chosen, self._turn_at(index))
        clique, plan = self.turns.cliques[turn], self.run.plan
        over = ", ".join(map(self.context.name, clique))
        if self.picture.is_network and selected is None:
            lines = [
                "A table stands in for each variable that goes, so the graph shrinks and nothing is lost.",
                "Read back in reverse order, the tables give the very best assignment.",
            ]
            return Panel("why this is exact", list(map(Part, lines)))
        parts = [
            Part(f"It has {self.turns.entries[turn]:,} cases: each setting of {over}."),
            Part(
                f"The width is {plan.width}: the most neighbours that any variable has at its turn.",
                style="dim",
            ),
        ]
        return Panel(f"the work of removing {self.context.name(clique[0])}", parts)

    def move(self, index: int) -> Move | None:
        return None if self._assigning(index) else fewest_new_edges(self.turns, index)

    def facts(self, index: int) -> dict[str, float | str]:
        return {"width": self.run.plan.width, "entries": self.turns.entries[self._turn_at(index)]}

    def activate(self, target: Target) -> dict[str, Any] | None:
        return self.context.centring(target.variable) if isinstance(target, VariableAt) else None
