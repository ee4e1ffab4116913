"""Plain text as sentences with blank CoNLL-U rows.

A line break ends a sentence, unless its paragraph is hard-wrapped. A blank line always ends one.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice, pairwise

from engine.core.errors import DecodelabError
from engine.data.conllu import MISC, from_words
from engine.data.offsets import located, with_plain_line_ends
from engine.data.sentence import Sentence
from engine.data.source import Source
from engine.data.text_fields import field_texts, records_in
from engine.data.tokenise import ends_in_stop, split_sentences, tokenise, tokens_of

Line = tuple[int, str]

_LINES_JUDGED = 40
_TAGGED_ROWS = 4
_TAG = re.compile(r"O|[BIES]-\S+|[A-Z$]{2,6}")
_SLASHED_TAG = re.compile(r"O|[BIES]-.+|[A-Z$-]{2,8}|\W{1,2}")
_BREAKS_WITHOUT_DANGLING = 15
_MARGINS = range(30, 135)
_NEVER_LAST = frozenset(["a", "an", "the", "of", "and", "or", "but", "by", "from", "with", "to", "in", "at"])


def read_text(source: Source, split: bool = False) -> Iterator[Sentence]:
    """The sentences of a file. With `split`, a line is a sentence, and its words lie between spaces."""
    return chain.from_iterable(read_each_text(source, split))


def read_each_text(source: Source, split: bool = False) -> Iterator[Iterator[Sentence]]:
    """The sentences of each record of JSON or CSV, or those of a whole file of plain text."""
    source, records = records_in(source)
    if records is None:
        yield _sentences(prose_lines(source), split)
        return
    for line, text in field_texts(records, source):
        if isinstance(text, str):
            yield _sentences(((line, one) for one in with_plain_line_ends(text).split("\n")), split)
        else:
            words = [" ".join(word.split()) for word in text if word.strip()]
            yield iter([_of_given_words(words, line)])


def prose_lines(source: Source) -> Iterator[Line]:
    """The lines of a file. CoNLL-U and tagged words are refused, since as prose they give nonsense."""
    width = tagged_rows = 0  # Of the latest run of lines that look like tagged columns.
    for number, line in source.lines():
        if not source.format_named:
            fields = line.split() if len(line) < 120 else []
            tagged = 2 <= len(fields) <= 6 and bool(_TAG.fullmatch(fields[-1]))
            if not tagged:
                tagged_rows = 0
            elif len(fields) == width:
                tagged_rows += 1
            else:
                tagged_rows = 1
            width = len(fields)
            is_conllu = line.startswith("1\t") and line.count("\t") == 9
            if is_conllu or tagged_rows == _TAGGED_ROWS:
                looks = "CoNLL-U. Give --format conllu" if is_conllu else "tagged columns. Name its --format"
                raise source.error(f"this looks like {looks}, or --format text.", number)
            if "/" in line and _is_slashed(line):
                raise source.error("this looks like word/TAG. Name its --format, or --format text.", number)
        yield number, line


def _is_slashed(line: str) -> bool:
    tokens = [token.rpartition("/") for token in line.split()]
    return len(tokens) > 2 and all(word and _SLASHED_TAG.fullmatch(tag) for word, _, tag in tokens)


def sentences_of(text: str, split: bool = False) -> list[Sentence]:
    """The sentences of typed text."""
    return list(_sentences(enumerate(with_plain_line_ends(text).split("\n"), 1), split))


def words_of(text: str, split: bool = False) -> list[str]:
    """The words of one typed input, taken as a single sentence."""
    words = _already_split(text) if split else tokenise(text)
    if not words:
        raise DecodelabError("The text has no words. Type a sentence.")
    return words


def _already_split(text: str) -> list[str]:
    # Not `str.split`: a no-break space belongs to its word.
    words = text.translate({9: " ", 10: " ", 13: " "}).split(" ")
    return [word for word in words if word.strip()]


def _sentences(lines: Iterable[Line], split: bool) -> Iterator[Sentence]:
    return located(lambda followed: _split_or_tokenised(followed, split), lines)


def _split_or_tokenised(lines: Iterable[Line], split: bool) -> Iterator[Sentence]:
    if split:
        for number, line in lines:
            if words := _already_split(line):
                yield _of_given_words(words, number)
        return
    for passage in _passages(lines):
        chunks = ((number, chunk) for number, line in passage for chunk in line.split())
        for number, sentence_chunks in split_sentences(chunks):
            yield _sentence(sentence_chunks, number)


def _of_given_words(words: list[str], line: int) -> Sentence:
    sentence = from_words(words, line)
    sentence.other_lines.append((0, f"# text = {' '.join(words)}"))
    return sentence


def _passages(lines: Iterable[Line]) -> Iterator[Iterable[Line]]:
    """The runs of lines that a sentence may stretch over."""
    stripped = ((number, line.rstrip()) for number, line in lines)
    for has_text, paragraph in groupby(stripped, lambda line: bool(line[1])):
        while has_text and (opening := list(islice(paragraph, _LINES_JUDGED))):
            if _is_wrapped([line for _, line in opening]):
                yield chain(opening, paragraph)
            else:
                yield from ([line] for line in opening)


def _is_wrapped(lines: list[str]) -> bool:
    """Whether this is punctuated prose whose lines were broken at a margin, in mid-sentence."""
    margin = max(map(len, lines))
    if len(lines) < 2 or margin not in _MARGINS:
        return False
    if not any(ends_in_stop(chunk) for line in lines for chunk in line.split()):
        return False
    breaks = len(lines) - 1
    full = [pair for pair in pairwise(lines) if len(pair[0]) + 1 + len(pair[1].split()[0]) > 0.8 * margin]
    unstopped = [(line, following.lstrip()) for line, following in full if not ends_in_stop(line)]
    if len(full) < 0.7 * breaks or not unstopped:
        return False
    # Reviews and messages, one to a line, often lack stops and capitals. But they do not end in "the".
    dangling = sum(line[-1] == "," or line.split()[-1] in _NEVER_LAST for line, _ in unstopped)
    is_finished = len(lines) < _LINES_JUDGED and (ends_in_stop(lines[-1]) or lines[-1].endswith(":"))
    if dangling >= max(1 if is_finished else 2, 0.1 * breaks):
        return True
    if not (is_finished or len(lines) == _LINES_JUDGED) or (
        breaks > _BREAKS_WITHOUT_DANGLING and not dangling
    ):
        return False
    if not _has_capitals(lines):
        return False
    runs_on = sum(following[0].islower() for _, following in unstopped)
    if breaks <= 2:
        return runs_on > 0 or any(_holds_a_sentence_end(line) for line, _ in unstopped)
    return runs_on >= 0.5 * len(unstopped) and len(unstopped) >= 0.25 * breaks


def _has_capitals(lines: list[str]) -> bool:
    """Whether sentences start with a capital here, so that a line that does not is the rest of one."""
    sentences = split_sentences((0, chunk) for line in lines for chunk in line.split())
    small = [chunks[0][0].islower() for _, chunks in sentences]
    return not small[0] and small.count(True) <= 0.1 * len(small)


def _holds_a_sentence_end(line: str) -> bool:
    return len(list(split_sentences((0, chunk) for chunk in line.split()))) > 1


def _sentence(chunks: list[str], line: int) -> Sentence:
    words: list[str] = []
    other_lines = [(0, f"# text = {' '.join(chunks)}")]
    spacing: list[str] = []
    for chunk in chunks:
        tokens = tokens_of(chunk)
        for place, token in enumerate(tokens, 1):
            misc = "_" if place == len(tokens) else "SpaceAfter=No"
            if len(token) > 1:
                span = f"{len(words) + 1}-{len(words) + len(token)}"
                other_lines.append((len(words), "\t".join([span, "".join(token), *"_" * 7, misc])))
                spacing += "_" * len(token)
            else:
                spacing.append(misc)
            words += token
    sentence = from_words(words, line).with_column(MISC, spacing)
    sentence.other_lines = other_lines
    return sentence
