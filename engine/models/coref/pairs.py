"""Stage 2: each mention's possible antecedents, and the facts that the ranker weighs for each pair."""

from collections import defaultdict, deque
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Bools, Floats, Ints, offsets_of
from engine.models.coref import link_features as features
from engine.models.coref.proposal import Proposals
from engine.models.coref.traits import Traits, Types, mention_facts
from engine.models.coref.wording import LINK_PHRASING, NEW_PHRASING
from engine.models.coref.words import Words
from engine.models.features.templates import Choices, Fact, FeatureBlock, binned, code_of, yes_or_no

# A mention sees the NEAR mentions before it, and up to FAR earlier ones that share a word or could be meant.
# A fixed number keeps the work in proportion to the length of the document.
NEAR, FAR = 24, 14
_PER_KEY = 5

_MATCHES = (
    "none", "shared word", "head in it", "its head in this", "initials", "head", "head and modifiers", "exact"
)  # fmt: skip
_SYNTAX = (
    "none", "same clause", "subject above", "contains it", "conjunct", "predicate", "apposition", "same head",
    "kept apart",
)  # fmt: skip
_VOICES = (
    "unmarked",
    "same speaker",
    "other speaker",
    "same quote",
    "other quote",
    "into quote",
    "out of quote",
)


def find_antecedents(words: Words, mentions: Proposals, traits: Sequence[Traits]) -> Ints:
    """[mention, choice]: the mention itself, then its candidates from the nearest back, then -1."""
    table = np.full((len(mentions), 1 + NEAR + FAR), -1, np.int32)
    table[:, : NEAR + 1] = np.maximum(np.arange(len(mentions))[:, None] - np.arange(NEAR + 1), -1)
    # The latest few mentions under each key, the latest first.
    index: dict[str, tuple[int, ...]] = {}
    # The keys of the mentions that are still near, which join the index as they fall behind.
    waiting: deque[list[str]] = deque()
    for mention, (head, own) in enumerate(zip(mentions.head.tolist(), traits, strict=True)):
        indexed_by, looks_for = _keys(own, words.speakers[words.sentences[head]])
        waiting.append(indexed_by)
        if mention <= NEAR:
            continue
        for key in waiting.popleft():
            index[key] = (mention - NEAR - 1, *index.get(key, ()))[:_PER_KEY]
        found = dict.fromkeys([one for key in looks_for for one in index.get(key, ())])
        far = sorted(list(found)[:FAR], reverse=True)
        table[mention, NEAR + 1 : NEAR + 1 + len(far)] = far
    return table[:, : max(1, len(mentions))]


def _keys(traits: Traits, speaker: str) -> tuple[list[str], list[str]]:
    """The keys under which a mention is indexed, and those under which it looks for antecedents."""
    if traits.kind == "pronoun":
        own = [f"{traits.form}/{speaker if traits.form in ('I', 'we', 'you') else ''}"]
        related = {"he": ["/man", "/person"], "she": ["/woman", "/person"], "you": ["I/"]}
        return own, own + related.get(traits.form, [])
    own = [f"={traits.text}", traits.head]
    if traits.kind == "noun":
        return own, [*own, f"/{traits.noun_class}"] if traits.form in ("the", "this") else own
    own += [f"+{word}" for word in sorted(traits.content)[:4]]
    own.append(f"+{traits.initials}" if len(traits.initials) > 1 else "+" + traits.head)
    own = list(dict.fromkeys(own))
    return [*own, f"/{traits.gender}", f"/{traits.noun_class}"], own


def _signature(words: Sequence[str]) -> int:
    """A set of words as 64 bits, two for each, so that whole columns of sets can be compared at once."""
    bits = 0
    for word in words:
        code = code_of(word)
        bits |= 1 << (code & 63) | 1 << (code >> 6 & 63)
    return bits


class PairFeatures:
    """The ranker's features for any run of a document's mentions. A book has too many pairs to hold at once.

    Each array here has a row for each mention, or for each word, of the whole document.
    """

    def __init__(
        self,
        words: Words,
        mentions: Proposals,
        traits: Sequence[Traits],
        types: Types,
        likelihoods: Floats,
        looks_ahead: bool,
    ) -> None:
        self.words, self.traits, self.types, self.looks_ahead = words, traits, types, looks_ahead
        self.start, self.end, self.head = (
            column.astype(np.intp) for column in (mentions.start, mentions.end, mentions.head)
        )
        self.above, self._roles = np.array(words.heads), words.facts["role"].codes()
        self.sentence = np.array(words.sentences)[self.head]
        self.quotation = np.array(words.quotations)[self.head]
        self._traits = facts = cache(lambda trait: Fact([getattr(one, trait) for one in traits]))
        self.codes = cache(lambda trait: facts(trait).codes())
        self._having: dict[tuple[str, ...], Bools] = {}
        self.content = np.fromiter((_signature(one.content) for one in traits), np.uint64)
        self.head_word = np.fromiter((_signature([one.head]) for one in traits), np.uint64)
        self.spelt_out = np.array([len(one.initials) > 1 for one in traits], dtype=bool)

        heads = self.head.tolist()
        self.speaker = Fact(words.speakers)[self.sentence].codes()
        self.addressee = Fact(words.addressees)[self.sentence].codes()
        self.parties = [
            (words.addressees if one.form == "you" else words.speakers)[words.sentences[head]].lower()
            for one, head in zip(traits, heads, strict=True)
        ]
        self.says = np.array(
            [words.roles[at] == "nsubj" and words.lower[words.heads[at]] in _SAYING for at in heads], bool
        )

        seen: dict[str, int] = defaultdict(int)
        repeats, depths, open_ends = [], [], [0]
        for (start, end), one in zip(mentions.edges(), traits, strict=True):
            seen[one.head] += 1
            repeats.append(seen[one.head])
            open_ends = [later for later in open_ends if later > start] + [end]
            depths.append(len(open_ends) - 1)
        self.own = mention_facts(words, mentions, traits) | {
            "type": Fact(types.likeliest()),
            "likelihood": binned(likelihoods, 0, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97),
            "repeats": binned(repeats, 1, 2, 3, 5, 9),
            "depth": binned(depths, 0, 1, 2),
        }

    def having(self, trait: str, *values: str) -> Bools:
        """[mention]: whether a trait has one of these values."""
        if (key := (trait, *values)) not in self._having:
            self._having[key] = self._traits(trait).among(values)
        return self._having[key]

    def plays(self, role: str, places: Ints) -> Bools:
        """Whether each of these words has the role."""
        found: Bools = self._roles[places] == code_of(role)
        return found

    def choices(self, run: slice, table: Ints, breaks_rule: Bools) -> Choices:
        """A mention's candidates are its row of the table: "starts a new entity", then its antecedents."""
        return _ranker_choices(_Pairs(self, table[run]), table[run], breaks_rule[run])


class _Pairs:
    """Every (mention, antecedent) in some rows of the table, with a mention's nearest antecedent first."""

    def __init__(self, each: PairFeatures, table: Ints):
        self.each, self.mentions = each, table[:, 0].astype(np.intp)
        self.row, choices = np.nonzero(table[:, 1:] >= 0)
        self.this, self.other = self.mentions[self.row], table[self.row, choices + 1].astype(np.intp)
        self.first_pair = (np.arange(len(choices)) - choices).astype(np.int32)
        self.pronoun = each.having("kind", "pronoun")

    def equal(self, values: NDArray[Any]) -> Bools:
        """[pair]: whether both mentions have the same value."""
        same: Bools = values[self.this] == values[self.other]
        return same

    def either_way(self, one: Bools, another: Bools) -> Bools:
        """[pair]: whether one test holds of either mention, and the other test of the other."""
        return one[self.this] & another[self.other] | another[self.this] & one[self.other]

    def nearer(self, truths: Bools) -> Ints:
        """How many of the same mention's nearer antecedents it is true of."""
        before = offsets_of(truths.astype(np.intp))[:-1]
        before -= before[self.first_pair]
        return before

    def most(self, values: Ints) -> Ints:
        """The largest value among each mention's pairs."""
        most = np.zeros(len(self.mentions), dtype=values.dtype)
        np.maximum.at(most, self.row, values)
        return most

    def any_pair(self, truths: Bools) -> Bools:
        """[mention]: whether it is true of any of its pairs."""
        return np.bincount(self.row[truths], minlength=len(self.mentions)) > 0

    def matches(self) -> tuple[Ints, Fact]:
        """How well the words match, as an index into `_MATCHES`, and whose words the other lacks."""
        content, heads, spelt_out = self.each.content, self.each.head_word, self.each.spelt_out
        mine, its = content[self.this], content[self.other]
        nouns = ~self.pronoun[self.this] & ~self.pronoun[self.other]
        shared = nouns & (np.bitwise_count(mine & its) >= 2)
        head, initials = self.each.codes("head"), self.each.codes("initials")
        tests = [
            shared,
            nouns & (heads[self.this] & ~its == 0),
            nouns & (heads[self.other] & ~mine == 0),
            nouns & (head[self.this] == initials[self.other]) & spelt_out[self.other]
            | nouns & (initials[self.this] == head[self.other]) & spelt_out[self.this],
            self.equal(head),
            self.equal(self.each.codes("core")),
            self.equal(self.each.codes("text")),
        ]
        all_mine, all_its = shared & (mine & ~its == 0), shared & (its & ~mine == 0)
        overlap = _last_true([shared, all_mine, all_its, all_mine & all_its])
        return _last_true(tests), Fact(("none", "some", "all of this", "all of it", "all"), overlap)

    def syntax(self, breaks_rule: Bools) -> Ints:
        """How the tree relates the two, as an index into `_SYNTAX`."""
        above, plays = self.each.above, self.each.plays
        head, its_head = self.each.head[self.this], self.each.head[self.other]
        governor, its_governor = above[head], above[its_head]
        subject = plays("nsubj", its_head)
        commands, ancestor = np.zeros(len(head), dtype=bool), governor
        for _ in range(4):
            ancestor = above[ancestor]
            commands |= ancestor == its_governor
        return _last_true(
            [
                (governor == its_governor) & (governor >= 0),
                subject & commands & (its_governor >= 0),
                self.each.end[self.this] <= self.each.end[self.other],
                plays("conj", head) & ((governor == its_head) | (governor == its_governor)),
                subject & ((its_governor == head) | plays("xcomp", head) & (governor == its_governor)),
                plays("appos", head) & (governor == its_head),
                head == its_head,
                breaks_rule,
            ]
        )

    def orders(self) -> Fact:
        """Where the antecedent stands, if in the same sentence: "When she left, Ann wept" looks ahead."""
        above, plays = self.each.above, self.each.plays
        governor, its_head = above[self.each.head[self.this]], self.each.head[self.other]
        clause = above[np.where(plays("poss", its_head), above[its_head], its_head)]
        opens = plays("advcl", clause) & (above[clause] == governor) & (clause < governor)
        is_subject = plays("nsubj", self.each.head[self.this])
        tests = [self.equal(self.each.sentence), opens & is_subject]
        return Fact(("earlier sentence", "same sentence", "in the opening clause"), _last_true(tests))

    def voices(self) -> Fact:
        """Who says each of the two, by speaker and by quotation."""
        speaker, quote = self.each.speaker, self.each.quotation
        known, same = speaker[self.this] != code_of(""), self.equal(speaker)
        mine, its = quote[self.this] > 0, quote[self.other] > 0
        tests = [known, known & ~same, mine & its, mine & its & ~self.equal(quote), mine & ~its, its & ~mine]
        return Fact(_VOICES, np.where(known & ~same, _VOICES.index("other speaker"), _last_true(tests)))

    def turns(self) -> Fact:
        """Whether the two stand for the same party to the talk: "I" its speaker, "you" its addressee."""
        speaks, hears, is_you = self.each.speaker, self.each.addressee, self.each.having("form", "you")
        same, party = self.equal(speaks), self.equal(np.where(is_you, hears, speaks))
        tests = [same, party & ~same, party & same]
        return Fact(("other", "same speaker", "same party", "same speaker and party"), _last_true(tests))

    def names_speaker(self) -> Fact:
        """Whether one of the two is the name of the other's speaker, or the subject who is quoted."""
        speakers, traits = self.each.parties, self.each.traits
        own_speaker, another_speaker = np.zeros((2, len(self.this)), dtype=bool)
        if any(speakers):
            is_name = self.each.having("kind", "name")
            personal = self.each.having("form", "I", "you")
            for pair in np.flatnonzero(self.either_way(is_name, personal)):
                name, pronoun = self.this[pair], self.other[pair]
                if personal[name]:
                    name, pronoun = pronoun, name
                if traits[name].head in speakers[pronoun]:
                    own_speaker[pair] = True
                else:
                    nearby = set(speakers[max(0, name - 60) : name + 60])
                    another_speaker[pair] = any(traits[name].head in speaker for speaker in nearby)
        says, quoted = self.each.says, self.each.quotation > 0
        found = _last_true([own_speaker, another_speaker, self.either_way(says & ~quoted, quoted)])
        return Fact(("no", "yes", "another speaker", "is quoted"), found)

    def fits(self, alike: Bools) -> Bools:
        """Whether nothing in gender, number or type rules the pair out."""
        man, woman, thing = (self.each.having("gender", one) for one in ("man", "woman", "thing"))
        person = self.each.having("gender", "man", "woman", "person")
        vague = self.pronoun & ~person
        talking = self.each.having("form", "I", "we", "you")
        clash = self.either_way(man, woman) | self.either_way(person, thing)
        clash |= self.either_way(self.each.having("number", "one"), self.each.having("number", "plural"))
        clash |= self.either_way(talking, ~talking)
        return ~clash & (alike | vague[self.this] | vague[self.other])


_SAYING = frozenset(("said", "says", "say", "told", "asked", "added", "replied", "wrote", "stated", "cried"))


def _last_true(tests: Sequence[Bools]) -> Ints:
    """For each pair, the number from 1 of the last test that holds, or 0."""
    found = np.zeros(len(tests[0]), dtype=np.int8)
    for number, test in enumerate(tests, 1):
        found[test] = number
    return found


def _ranker_choices(pairs: _Pairs, table: Ints, breaks_rule: Bools) -> Choices:
    each, mentions, this, other = pairs.each, pairs.mentions, pairs.this, pairs.other
    words, own, sentence = each.words, each.own, each.sentence
    match, shared = pairs.matches()
    alike = np.zeros(len(this))
    for probabilities in each.types.probabilities.T:
        alike += probabilities[this] * probabilities[other]
    fits = pairs.fits(alike > 0.15)
    apart = sentence[this] - sentence[other]
    # "the company" after "Megabucks": a bare description of something that was named.
    bare = each.having("form", "the", "this") & each.having("size", "plain")
    describes = bare[this] & each.having("kind", "name")[other] & fits & (each.end[this] > each.end[other])
    describes_further = describes & (pairs.nearer(describes) > 0)
    gap = each.start[this] - each.end[other]
    between = np.where(gap == 1, each.end[other], -1)
    relation = {
        "sentences apart": binned(apart, 0, 1, 2, 3, 5, 9, 20),
        "mentions apart": binned(this - other, 1, 2, 3, 4, 6, 8, 11, 16, 25, 60, 150),
        "match": Fact(_MATCHES, match),
        "words shared": shared,
        "nearer matches": binned(pairs.nearer(match >= _MATCHES.index("head")), 0, 1, 2, 4),
        "fits": yes_or_no(fits),
        "nearer fits": binned(pairs.nearer(fits), 0, 1, 2, 3, 5, 8),
        "same type": yes_or_no(pairs.equal(own["type"].codes())),
        "types alike": binned(alike, 0, 0.03, 0.1, 0.2, 0.4, 0.7),
        "describes it": Fact(("no", "nearest", "further"), _last_true([describes, describes_further])),
        "same class": yes_or_no(pairs.equal(own["class"].codes())),
        "same governor": yes_or_no(pairs.equal(own["governor"].codes())),
        "syntax": Fact(_SYNTAX, pairs.syntax(breaks_rule[:, 1:][table[:, 1:] >= 0])),
        "between": words.facts["word"][between],
        "voice": pairs.voices(),
        "turn": pairs.turns(),
        "names speaker": pairs.names_speaker(),
    }
    alone = {
        "best match": Fact(_MATCHES, pairs.most(match)),
        "any fit": yes_or_no(pairs.any_pair(fits & (apart < 3))),
        "describes a name": yes_or_no(pairs.any_pair(describes & (apart < 3))),
        "text": Fact(("short",), np.zeros(len(mentions))),
        "position": binned(sentence[mentions], 0, 1, 2, 4, 10),
        "length": binned(each.end[mentions] - each.start[mentions], 1, 2, 3, 4, 6, 9, 14),
        "quoted": yes_or_no(each.quotation[mentions] > 0),
    }
    new_templates, pair_templates = features.NEW_TEMPLATES, features.PAIR_TEMPLATES
    if words.count <= features.SHORT_TEXT:
        new_templates += features.SHORT_NEW_TEMPLATES
        pair_templates += features.SHORT_PAIR_TEMPLATES
    if each.looks_ahead:
        pair_templates += features.LOOKING_AHEAD_TEMPLATES
        relation["order"] = pairs.orders()
    both = relation | {name: fact[pairs.row] for name, fact in alone.items()}
    both |= {name: fact[this] for name, fact in own.items()}
    alone |= {name: fact[mentions] for name, fact in own.items()}
    both |= {f"its {name}": fact[other] for name, fact in own.items()}
    offsets = offsets_of((table >= 0).sum(axis=1))
    pair_rows = np.arange(len(this)) + pairs.row + 1
    new = FeatureBlock(offsets[:-1], alone, new_templates, NEW_PHRASING)
    linked = FeatureBlock(pair_rows, both, pair_templates, LINK_PHRASING)
    return Choices(offsets, [new, linked])
