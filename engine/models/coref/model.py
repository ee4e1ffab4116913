"""The coreference model: from a parsed document to mentions, and scores for clustering them."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.core.arrays import Floats
from engine.core.case import Detail
from engine.core.cluster_scores import NEVER, ClusterScores
from engine.core.scores import Cell, Feature, Output
from engine.data.document import Document, Mention, Span
from engine.data.model_file import ModelFile
from engine.models.coref.mentions import Candidates, MentionFinder, MentionPairs
from engine.models.coref.traits import Traits
from engine.models.coref.wording import GRAMMAR, MEANING, NEW_ENTITY
from engine.models.coref.words import Words
from engine.models.features.phrasing import THEME_END
from engine.models.features.tables import WeightTable

if TYPE_CHECKING:
    from engine.models.coref.network import EncoderRanker

SINGLETON_THRESHOLD = 0.4
CROWDING = 0.4
SORTS = ("other", "he", "she", "it", "they", "a man", "a woman", "I", "we")
_CLASHES = (
    ("he", "she", NEVER),
    ("he", "a woman", -3.0),
    ("she", "a man", -3.0),
    ("a man", "a woman", -3.0),
    *((one, "it", -2.0) for one in ("he", "she", "a man", "a woman", "they", "I")),
    *((one, many, -2.0) for one in ("he", "she", "I") for many in ("they", "we")),
)


@dataclass(frozen=True)
class CorefModel:
    """A mention finder, and the weights of a mention-ranking model."""

    finder: MentionFinder
    ranker: WeightTable
    link_bonus: float
    """Taken off the score of starting a new entity, since the trained ranker links too seldom."""
    singletons: bool
    """Whether the training data marked entities that have one mention."""
    network: EncoderRanker | None = None
    parser: str | None = None
    """The ready parser whose trees it learnt from, if not the default."""

    def analyse(self, words: Words) -> Analysis:
        return Analysis(self, self.finder.find(Candidates(words)))

    def to_file(self) -> ModelFile:
        finder = self.finder
        header: dict[str, Any] = {"threshold": finder.threshold, "types": finder.types}
        header["looks_ahead"] = finder.looks_ahead
        header |= {"link_bonus": self.link_bonus, "singletons": self.singletons, "parser": self.parser}
        arrays = finder.filter.arrays("filter") | finder.type_weights.arrays("typer")
        file = ModelFile("coref", header, arrays | self.ranker.arrays("ranker"), version=2)
        return file.including("network", self.network.to_file()) if self.network else file

    @classmethod
    def from_file(cls, file: ModelFile) -> CorefModel:
        header = file.header
        filter_, type_weights, ranker = (
            WeightTable.from_file(name, file) for name in ("filter", "typer", "ranker")
        )
        finder = MentionFinder(
            filter_,
            float(header["threshold"]),
            list(map(str, header["types"])),
            type_weights,
            bool(header.get("looks_ahead")),
        )
        network = None
        if "network" in header:
            from engine.models.coref.network import EncoderRanker

            network = EncoderRanker.from_file(file.part("network"))
        parser = str(header["parser"]) if header.get("parser") else None
        return cls(finder, ranker, float(header["link_bonus"]), bool(header["singletons"]), network, parser)


@dataclass(frozen=True, eq=False)
class Analysis:
    """One document, scored."""

    model: CorefModel
    pairs: MentionPairs

    @cached_property
    def _from_encoder(self) -> Floats:
        assert self.model.network
        return self.model.network.scores(self.pairs)

    @cached_property
    def scores(self) -> ClusterScores:
        mentions, antecedents = self.pairs.mentions, self.pairs.antecedents
        names = [" ".join(mentions.words.forms[start:end]) for start, end in mentions.spans.edges()]
        sorts = list(map(_sort, mentions.traits))
        # The links are added in place, since a copy of a book's would be its peak of memory.
        zeros = np.broadcast_to(0.0, antecedents.shape)
        scores = ClusterScores(
            zeros, antecedents, names, sorts, _clashes(), SORTS, CROWDING, self.pairs.apart
        )
        links = scores.links
        self.pairs.add_scores(links, self.model.ranker)
        if self.model.network:
            links[antecedents >= 0] += self._from_encoder
        links[:, 0] -= self.model.link_bonus
        links[self.pairs.breaks_rule] += NEVER
        return scores

    def explain(self, cell: Cell) -> list[Feature]:
        if cell.table != "links":
            return []
        pairs, (mention, choice) = self.pairs, cell.at
        row = int(pairs.choices.offsets[mention]) + choice
        reasons = pairs.choices.reasons(self.model.ranker, row)
        if not choice:
            bonus = Feature(
                f"{NEW_ENTITY}{THEME_END}link bonus", 1.0, -self.model.link_bonus, "starting a new entity"
            )
            return [*reasons, bonus]
        if self.model.network:
            reasons.append(
                Feature(
                    f"{MEANING}{THEME_END}encoder",
                    1.0,
                    float(self._from_encoder[row]),
                    "as the encoder reads the two",
                )
            )
        if pairs.breaks_rule[mention, choice]:
            rule = pairs.apart[mention][int(pairs.antecedents[mention, choice])]
            reasons.append(Feature(f"{GRAMMAR}{THEME_END}{rule}", 1.0, NEVER, rule))
        return reasons

    def mentions(self, output: Output) -> list[Mention]:
        """The answer. A mention that links to nothing stays only if the model's corpus would mark it."""
        found, entities = self.pairs.mentions, self.scores.write_output(output)
        sizes = np.bincount(np.array(entities, dtype=np.intp)).tolist()
        names: dict[int, str] = {}
        types: dict[int, str] = {}
        kept = []
        for span, entity, probability, type_ in zip(
            found.spans.edges(), entities, found.likelihoods.tolist(), self.pairs.types, strict=True
        ):
            if sizes[entity] > 1 or (self.model.singletons and probability >= SINGLETON_THRESHOLD):
                name = names.setdefault(entity, str(len(names) + 1))
                type_ = types.setdefault(entity, type_ if self.model.finder.types else "")
                kept.append(Mention(*span, name, type_))
        return kept


@dataclass(frozen=True, eq=False)
class CorefDetail(Detail):
    """What the lab shows besides the scores. The document's own mentions are the gold ones."""

    document: Document
    analysis: Analysis

    def missed(self) -> list[Span]:
        """The gold mentions that corefer with another, and that the finder did not keep."""
        kept = {one.span for one in self.analysis.pairs.mentions.spans}
        entities = (entity for entity in self.document.entities() if len(entity) > 1)
        return [mention.span for entity in entities for mention in entity if mention.span not in kept]


def _sort(traits: Traits) -> int:
    name = traits.form if traits.kind == "pronoun" else f"a {traits.gender}"
    return SORTS.index(name) if name in SORTS else 0


def _clashes() -> Floats:
    table = np.zeros((len(SORTS), len(SORTS)))
    for one, other, penalty in _CLASHES:
        table[SORTS.index(one), SORTS.index(other)] = table[SORTS.index(other), SORTS.index(one)] = penalty
    return table
