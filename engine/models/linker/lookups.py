"""A document's named entities, as a classification: each takes one of its candidates, or none."""

from dataclasses import replace

from engine.core.case import Case, Detail
from engine.core.class_scores import ClassScores
from engine.core.scores import Cell, Feature
from engine.data.document import Document
from engine.data.knowledge_base import KnowledgeBaseEntry
from engine.models.linker.evidence import shared_words
from engine.models.linker.model import Linker, identity_of
from engine.models.linker.names import Context

NO_ENTRY_NAME = "none of these"


class EntryScores(ClassScores):
    position_noun = "name"
    choice_noun = "entry"


class Lookups(Detail):
    """The entities that have a name or a link. Any links that the document has are the right ones."""

    def __init__(self, linker: Linker, document: Document) -> None:
        self.document, self.base, self.context = document, linker.base, Context(document)
        entities = document.entities()
        self._linking = linker.link(document, entities)
        self._numbers = [
            number
            for number, entity in enumerate(entities)
            if self._linking.best(number)
            or identity_of(entity)
            or any(name.is_proper for name in self.context.names(entity))
        ]
        self.entities = [entities[number] for number in self._numbers]

    def entries(self, item: int) -> list[KnowledgeBaseEntry | None]:
        """By choice. The first is None, for "not in the knowledge base"."""
        return self._linking.options(self._numbers[item])

    def shared_words(self, item: int, choice: int) -> set[str]:
        entry = self.entries(item)[choice]
        if entry is None:
            return set()
        return shared_words(self.base, self.base.numbers[entry.identifier], self.context, self.entities[item])

    def explain(self, cell: Cell) -> list[Feature]:
        item, choice = cell.at
        return self._linking.explain(self._numbers[item], choice) if choice < len(self.entries(item)) else []

    def case(self, text: str) -> Case:
        items = range(len(self.entities))
        scores = EntryScores(
            [self.document.text(entity[0].span) for entity in self.entities],
            [[entry.title if entry else NO_ENTRY_NAME for entry in self.entries(item)] for item in items],
            [self._linking.scores(number) for number in self._numbers],
        )
        case = Case(text, scores, explain=self.explain, detail=self)
        if not any(map(identity_of, self.entities)):
            return case
        gold, unreachable = [], ""
        for item, entity in enumerate(self.entities):
            number = self.base.number_meant(identity_of(entity))
            right, found = None if number is None else self.base.entries[number], self.entries(item)
            gold.append(found.index(right) if right in found else 0)
            if right and right not in found and not unreachable:
                unreachable = f'Looking up "{scores.items[item]}" does not find {right.title}.'
        return replace(case, gold=tuple(gold), unreachable=unreachable)
