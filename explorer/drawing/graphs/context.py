"""A factor graph with its layout, its names and its right answers, shared by all its pictures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from engine.core.arrays import FORBIDDEN
from engine.core.factor_graph import FactorGraph
from engine.core.scores import letter_for
from engine.inference.graph.incidence import FactorEdge, Incidence
from explorer.drawing.graphs.cards import FactorAt
from explorer.drawing.graphs.diagram import GraphDiagram
from explorer.drawing.graphs.layout import GraphLayout, layout_of
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.text import clip, number

MOST_ENTRIES = 64


class Introduction(NamedTuple):
    question: str = "How likely is each state of each variable?"
    setting: str = ""
    """What the variables stand for, if that is known."""
    noun: str = ""
    """What one variable is, if its name does not say."""
    state_noun: str = "state"


@dataclass(eq=False)
class GraphContext:
    graph: FactorGraph
    centring: Callable[[int], dict[str, Any]]
    """The change of state that puts a variable in the middle of the neighbourhood picture."""
    centre: int | None = None
    truth: Mapping[int, int] = field(default_factory=dict)
    """The right state of the variables that are asked about."""
    captions: Sequence[str] = ()
    clamped_as: str = "clamped"
    introduction: Introduction = field(default_factory=Introduction)
    _diagrams: dict[tuple[int, int, int], GraphDiagram] = field(default_factory=dict)

    @cached_property
    def layout(self) -> GraphLayout:
        return layout_of(self.graph)

    @cached_property
    def incidence(self) -> Incidence:
        return Incidence(self.graph)

    @cached_property
    def clamped(self) -> list[bool]:
        flags: list[bool] = ((self.graph.unary > FORBIDDEN).sum(axis=1) == 1).tolist()
        return flags

    @cached_property
    def shared_states(self) -> tuple[str, ...]:
        """The names of the states, if every variable has the same ones."""
        shared = {tuple(states) for states in self.graph.states}
        if not shared:
            return tuple(f"state {state}" for state in range(self.graph.unary.shape[1]))
        return shared.pop() if len(shared) == 1 else ()

    @cached_property
    def initials(self) -> list[str]:
        """A mark for each state: the first letter of its name that is not taken, or else a digit."""
        if not self.graph.states:
            return list(map(letter_for, range(self.graph.unary.shape[1])))
        initials: list[str] = []
        for state in range(self.graph.unary.shape[1]):
            letters = filter(str.isalnum, self.shared_states[state].upper() if self.shared_states else "")
            initials.append(next((one for one in letters if one not in initials), str(state % 10)))
        return initials

    def diagram(self, width: int, height: int, lines: int) -> GraphDiagram:
        """A card has so many `lines` under its title."""
        shape = (width, height, lines)
        if shape not in self._diagrams:
            self._diagrams[shape] = GraphDiagram(self.graph, self.layout, *shape)
        return self._diagrams[shape]

    def name(self, variable: int) -> str:
        return clip(self.graph.position_name(variable), 20)

    def full_name(self, variable: int) -> str:
        return f"{self.introduction.noun} {self.name(variable)}".lstrip()

    def senders(self, link: FactorEdge) -> str:
        """The other variables of the factor that sends a message."""
        scope = self.incidence.scope(link)
        return " with ".join(self.name(one) for place, one in enumerate(scope) if place != link.place)

    def state(self, variable: int, state: int) -> str:
        """A state in a sentence, where a bare number would read as a score."""
        name = self.listed_state(variable, state)
        return f"state {name}" if name.isdecimal() else name

    def listed_state(self, variable: int, state: int) -> str:
        return clip(self.graph.choice_name(variable, state), 22)

    def factors_at(self, variable: int) -> list[FactorAt]:
        return [FactorAt(link.group, link.factor) for link in self.incidence.edges(variable)]

    def factor_panel(self, at: FactorAt) -> Panel | None:
        """A factor's table, whose entries can be selected and edited."""
        graph = self.graph
        if at.group >= len(graph.groups) or at.factor >= len(graph.groups[at.group].scopes):
            return None
        group = graph.groups[at.group]
        table, scope = group.tables[group.row(at.factor)], group.scopes[at.factor].tolist()
        parts = []
        for flat in np.argsort(-table, axis=None, kind="stable")[:MOST_ENTRIES].tolist():
            states = list(map(int, np.unravel_index(flat, table.shape)))
            cell = graph.factor_cell(at.group, at.factor, states)
            parts.append(
                Part(
                    ", ".join(map(self.listed_state, scope, states, strict=True)),
                    graph.value(cell),
                    target=cell,
                )
            )
        if len(group.tables) < len(group.scopes):
            parts.append(
                Part(f"All {number(len(group.scopes), 0)} {group.template} factors share this table.")
            )
        return Panel(f"log scores of {graph.factor_name(at.group, at.factor)}", parts)
