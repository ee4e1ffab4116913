"""CoNLL-U, the format of Universal Dependencies. `Sentence.written` writes it back."""

import re
from collections.abc import Iterator
from functools import lru_cache

from engine.data.compact_sentence import CompactSentence
from engine.data.sentence import Sentence
from engine.data.source import Source
from engine.data.unsplit_sentence import UnsplitSentence

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
TAG_COLUMNS = {"upos": UPOS, "xpos": XPOS, "feats": FEATS}
_NAMES = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
# Looking an ID up is quicker than writing out the one that is due.
_WORDS_BEFORE = {str(count + 1): count for count in range(200)}
_NOT_A_WORD = re.compile(r"(0|[1-9][0-9]{0,8})([-.])([1-9][0-9]{0,8})")
_COUNT = re.compile(r"[1-9][0-9]{0,17}")
_OPENINGS = ("global.", "newdoc", "newpar")


def read_conllu(source: Source) -> Iterator[Sentence]:
    """The sentences of a file. Its structure is checked here, and its trees in `engine.data.treebank`."""
    for first_line, lines in source.blocks():
        words: list[str] = []
        word_lines: list[str] = []
        other_lines: list[tuple[int, str]] = []
        token_end = token_line = 0
        for line in lines:
            if line[0] == "#":
                other_lines.append((len(words), line))
                continue
            is_odd = line.count("\t") != 9 or " " in line or "\t\t" in line or line[0] == "\t"
            if is_odd and (problem := _bad_column(line.split("\t"))):
                raise source.error(problem, first_line + len(words) + len(other_lines))
            name, form, _ = line.split("\t", 2)
            if _WORDS_BEFORE.get(name) == len(words) or name == str(len(words) + 1):
                words.append(form)
                word_lines.append(line)
                continue
            number = first_line + len(words) + len(other_lines)
            if problem := _bad_id(name, len(words), token_end):
                raise source.error(problem, number)
            if "-" in name:
                token_end, token_line = range_of(name)[1], number
            other_lines.append((len(words), line))
        if not words:
            raise source.error("this sentence has no words.", first_line)
        if token_end > len(words):
            message = f"this multiword token ends at word {token_end}, but the sentence has {len(words)}."
            raise source.error(message, token_line)
        yield UnsplitSentence.of(words, word_lines, other_lines, first_line)


def _bad_column(row: list[str]) -> str:
    if len(row) != 10:
        return f"CoNLL-U has 10 columns between tabs, and this line has {len(row)}."
    if "" in row:
        return f"the {_NAMES[row.index('')]} column is empty. Write _ where there is no value."
    for column in range(UPOS, MISC):
        if " " in row[column]:
            return f"the {_NAMES[column]} column, '{row[column]}', may not hold a space."
    return ""


def _bad_id(name: str, words: int, token_end: int) -> str:
    """What is wrong with an ID that is not the next word's, if it is no range or empty node in its place."""
    parts = _NOT_A_WORD.fullmatch(name)
    if not parts:
        return f"the word's ID is '{name}', and should be {words + 1}."
    first, last = int(parts[1]), int(parts[3])
    if parts[2] == ".":
        return "" if first == words else f"the empty node {name} must come straight after word {first}."
    if last < first:
        return f"the multiword token {name} ends before it starts."
    if first != words + 1:
        return f"the multiword token {name} must come straight before word {first}."
    return f"the multiword token {name} overlaps the one before it." if first <= token_end else ""


def range_of(name: str) -> tuple[int, int]:
    """The first and last word of a multiword token, from an ID such as 3-4."""
    first, last = name.split("-")
    return int(first), int(last)


def multiword_tokens(sentence: Sentence) -> dict[int, tuple[int, str]]:
    """From the number of a token's first word to that of its last, and the token's form."""
    rows = (line.split("\t") for _, line in sentence.other_lines if line[0] != "#")
    return {range_of(row[ID])[0]: (range_of(row[ID])[1], row[FORM]) for row in rows if "-" in row[ID]}


@lru_cache(256)
def _ids_and_blanks(words: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return tuple(map(str, range(1, words + 1))), ("_",) * words


def from_words(words: list[str], line: int = 0) -> Sentence:
    """A sentence with blank CoNLL-U rows."""
    ids, blanks = _ids_and_blanks(len(words))
    return CompactSentence.of(Sentence(words, line=line), [ids, words, *[blanks] * 8])


def text_of(sentence: Sentence) -> str:
    """The running text that its tokens and their `SpaceAfter=No` spell."""
    others = (line.split("\t") for _, line in sentence.other_lines if line[0] != "#")
    tokens = {range_of(row[ID])[0]: row for row in others if "-" in row[ID]}
    pieces, covered = [], 0
    for number, word in enumerate(sentence.rows, 1):
        if number > covered:
            row = tokens.get(number, word)
            covered = int(row[ID].rpartition("-")[2])
            pieces += [row[FORM], "" if "SpaceAfter=No" in row[MISC].split("|") else " "]
    return "".join(pieces[:-1])


class ConlluWriter:
    """Writes the sentences of one file, each with a `sent_id` that no other has."""

    def __init__(self) -> None:
        self._written = 0
        # While the ids are 1, 2, 3 and so on they are only counted, which keeps memory flat on plain text.
        self._counted = 0
        self._others: set[str] = set()

    def written(self, sentence: Sentence) -> str:
        return self.copies([sentence])

    def copies(self, ranked: list[Sentence]) -> str:
        """Several answers for one sentence, best first. The later ones have their rank added to the id."""
        self._written += 1
        own = ranked[0].comment("sent_id")
        first = self._free(own or str(self._written))
        if first == own and len(ranked) == 1:
            return ranked[0].written()
        names = [first, *(self._free(f"{first}-rank{rank}") for rank in range(2, len(ranked) + 1))]
        lacks_text = own is None and ranked[0].comment("text") is None
        text = [f"# text = {text_of(ranked[0])}"] if lacks_text else []
        return "".join(
            (one if name == own else _identified(one, [f"# sent_id = {name}", *text])).written()
            for one, name in zip(ranked, names, strict=True)
        )

    def _free(self, wanted: str) -> str:
        name = wanted
        while name in self._others or (_COUNT.fullmatch(name) and int(name) <= self._counted):
            name += f"-{self._written}"
        if name == str(self._counted + 1):
            self._counted += 1
        else:
            self._others.add(name)
        return name


def _identified(sentence: Sentence, comments: list[str]) -> Sentence:
    """The sentence with these comments in place of its id, or after those that open a document."""
    lines = list(sentence.other_lines)
    keys = [line[1:].partition("=")[0].strip() if line[0] == "#" else "" for _, line in lines]
    at = next((at for at, key in enumerate(keys) if not key.startswith(_OPENINGS)), len(keys))
    if "sent_id" in keys:
        at = keys.index("sent_id")
        del lines[at]
    lines[at:at] = [(0, line) for line in comments]
    return sentence.with_other_lines(lines)
