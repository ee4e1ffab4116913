"""Coreference scores that see a whole entity, and not just one link."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from engine.core import limits
from engine.core.arrays import FORBIDDEN, Ints, logsumexp
from engine.core.errors import DecodelabError
from engine.core.link_scores import AntecedentScores, LinkScores
from engine.core.scores import (
    Cell,
    Constraint,
    Output,
    checked_names,
    checked_scores,
    mask_choices,
)
from engine.core.tensors import as_lists

MOST_SORTS = 12
_SHORT_NAME = 10
# Large enough to rule a link out, yet finite, so that a user can still force one.
NEVER = -100.0


class ClusterScores(AntecedentScores):
    """A mention starts an entity, or joins one and scores log(sum(exp(its links to the members))) + clashes.

    So a clustering scores the log of the total weight of all the linkings that give it, less its clashes.
    Each mention is of one sort, such as "he". Joining costs `clashes[its sort, other]`, at most 0, for each
    sort that the entity already holds. A sum favours large entities, so `crowding` times the log of the
    number of links is taken off it. `apart[mention]` has earlier mentions, each with a reason, whose
    entities it costs `NEVER` to join.

    Choice 0 starts an entity, and the rest are earlier mentions, nearest first. An entity is chosen through
    its nearest member, so each clustering has one output. A pin means "in the same entity as", and a ban
    "not in the entity of", whichever member they name.
    """

    kind = "clusters"
    tables = ("links", "clashes")
    choice_noun = "entity"
    structure_noun = "clustering"

    def __init__(
        self,
        links: ArrayLike,
        antecedents: Ints,
        mentions: Sequence[str],
        sorts: Sequence[int],
        clashes: ArrayLike,
        sort_names: Sequence[str] | None = None,
        crowding: float = 0.0,
        apart: Mapping[int, Mapping[int, str]] | None = None,
    ) -> None:
        limits.MENTIONS.check(len(antecedents), "The document", "Split it into several.")
        self.antecedents = antecedents
        self.links = np.where(antecedents >= 0, checked_scores(links, "links"), FORBIDDEN)
        self.mentions = checked_names(mentions, len(antecedents), "mentions", "m")
        self.sorts: list[int] = as_lists(list(sorts) if isinstance(sorts, Sequence) else sorts, "sorts")
        self.clashes = checked_scores(clashes, "clashes")
        count = len(self.clashes) if self.clashes.ndim else 0
        if self.clashes.shape != (count, count) or count > MOST_SORTS:
            raise DecodelabError(f"'clashes' must be square, for at most {MOST_SORTS} sorts of mention.")
        are_rows = isinstance(self.sorts, list) and all(
            type(one) is int and 0 <= one < count for one in self.sorts
        )
        if not are_rows or len(self.sorts) != len(antecedents):
            raise DecodelabError("'sorts' must give each mention a row of 'clashes'.")
        self.sort_names = checked_names(sort_names, count, "sort_names", "sort ")
        self.crowding, self.apart = crowding, apart or {}
        self.rules: dict[int, list[Constraint]] = {}

    @classmethod
    def over(
        cls, pairs: LinkScores, sorts: Sequence[int] | None = None, clashes: ArrayLike = ((0.0,),)
    ) -> Self:
        """From a full table of links."""
        if not isinstance(pairs, LinkScores):
            raise DecodelabError(f"ClusterScores.over takes LinkScores, not {type(pairs).__name__}.")
        rows = np.arange(len(pairs))[:, None]
        antecedents = np.maximum(rows - rows.T, -1)
        sorts = [0] * len(pairs) if sorts is None else sorts
        return cls(pairs.links[rows, antecedents], antecedents, pairs.mentions, sorts, clashes)

    def constrained(self, constraints: Iterable[Constraint]) -> Self:
        changed, rules = copy(self), list(constraints)
        mask_choices(self.links.copy(), rules)  # It refuses a choice that does not exist.
        changed.rules = {mention: own.copy() for mention, own in self.rules.items()}
        for rule in rules:
            changed.rules.setdefault(rule.position, []).append(rule)
        return changed

    def bans_leaving(self, position: int, kept: Collection[int]) -> list[Constraint]:
        # A ban on one mention rules out its whole entity, which may hold a mention that is to be kept.
        raise DecodelabError("A pin on clusters names one mention.")

    def routes(self, mention: int, choice: int, entities: Sequence[int]) -> list[int]:
        """All the choices that lead to the same entity as this one, given the entities so far."""
        if not choice:
            return [0]
        row = self.antecedents[mention].tolist()
        entity = entities[row[choice]]
        return [at for at, one in enumerate(row) if at and one >= 0 and entities[one] == entity]

    def cells(self, output: Output) -> list[Cell]:
        entities = self.write_output(output)
        sorts_in_entity: dict[int, set[int]] = {}
        cells = []
        for mention, choice in enumerate(output):
            sorts = sorts_in_entity.setdefault(entities[mention], set())
            cells += self.joining_cells(mention, choice, entities, sorts)
            sorts.add(self.sorts[mention])
        return cells

    def last_cells(self, output: Output) -> list[Cell]:
        *earlier, own = entities = self.write_output(output)
        sorts = {self.sorts[mention] for mention, entity in enumerate(earlier) if entity == own}
        return self.joining_cells(len(earlier), output[-1], entities, sorts)

    def kept_from(self, mention: int, choice: int, entities: Sequence[int]) -> list[int]:
        """The members of a choice's entity that the mention should stay apart from."""
        if not choice:
            return []
        entity = entities[self.antecedents[mention, choice]]
        return [other for other in self.apart.get(mention, ()) if entities[other] == entity]

    def joining_cells(
        self, mention: int, choice: int, entities: Sequence[int], sorts_held: Iterable[int]
    ) -> list[Cell]:
        """The best link into an entity, what its other links add, its clashes, and any broken rule."""
        routes = self.routes(mention, choice, entities)
        cells = [Cell("links", (mention, self.best_among(mention, routes)))]
        if len(routes) > 1:
            cells.append(Cell("support", (mention, *routes)))
        sort = self.sorts[mention]
        cells += [Cell("clashes", (sort, other)) for other in sorted(sorts_held) if self.clashes[sort, other]]
        cells += [Cell("apart", (mention, other)) for other in self.kept_from(mention, choice, entities)]
        broken = (rule for rule in self.rules.get(mention, ()) if (rule.choice in routes) != rule.pinned)
        return cells + [Cell("rule", (mention, rule.choice)) for rule in broken]

    def value(self, cell: Cell) -> float:
        if cell.table == "support":
            links = self.links[cell.at[0], list(cell.at[1:])]
            added = logsumexp(links) - links.max() if links.max() > FORBIDDEN else 0.0
            return float(added - self.crowding * np.log(len(links)))
        if cell.table == "apart":
            return NEVER
        return FORBIDDEN if cell.table == "rule" else super().value(cell)

    def cell_name(self, cell: Cell) -> str:
        if cell.table == "clashes":
            return f"clash of {self.sort_names[cell.at[0]]} with {self.sort_names[cell.at[1]]}"
        if cell.table == "support":
            return f'other links of "{self.mentions[cell.at[0]]}" into the entity'
        if cell.table == "apart":
            return f'in one entity with "{self.mentions[cell.at[1]]}"'
        if cell.table == "rule":
            return f'your pin or ban on "{self.mentions[cell.at[0]]}"'
        return super().cell_name(cell)

    def first_mention(self, output: Output, mention: int) -> int:
        """The mention that starts this one's entity."""
        while output[mention]:
            mention = int(self.antecedents[mention, output[mention]])
        return mention

    def name_along(self, output: Output, position: int) -> str:
        """An entity goes by its first mention, not by the nearest, which is often a pronoun."""
        if not output[position]:
            return "new"
        words = self.mentions[self.first_mention(output, position)].split(" ")
        name = " ".join(words[:2])
        is_article = words[0].lower() in ("a", "an", "the")
        return f"= {name if is_article or len(name) <= _SHORT_NAME else words[0]}"

    def choice_in_context(self, position: int, name: str) -> str:
        return f"{self.mentions[position]} {'is new' if name == 'new' else name}"

    def _choice_among(self, mention: int, choices: list[int]) -> int:
        return choices[0]
