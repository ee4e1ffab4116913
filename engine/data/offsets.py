"""Where words stand in the text that they came from, in characters."""

from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

from engine.data.sentence import Sentence

Lines = Iterable[tuple[int, str]]


def with_plain_line_ends(text: str) -> str:
    """The text at the same length, so that offsets still hold, with no CR and no byte-order mark."""
    if text.startswith("\ufeff"):
        text = " " + text[1:]
    return text.replace("\r\n", " \n").replace("\r", "\n")


def located(read: Callable[[Lines], Iterable[Sentence]], lines: Lines) -> Iterator[Sentence]:
    """The sentences that `read` finds in lines that lack their ends, each with its `starts`.

    A line end counts as one character. `read` may drop white space, and nothing else.
    """
    waiting: deque[str] = deque()

    def remembered() -> Iterator[tuple[int, str]]:
        for numbered in lines:
            waiting.append(numbered[1])
            yield numbered

    line, line_start, at = "", -1, 0
    for sentence in read(remembered()):
        # A quarter of the size of a list, whose numbers are objects.
        sentence.starts = starts = array("q")
        for word in sentence.words:
            while (found := line.find(word, at)) < 0:
                line_start += len(line) + 1
                line, at = waiting.popleft(), 0
            starts.append(line_start + found)
            at = found + len(word)
        yield sentence


def word_offsets(sentence: Sentence) -> list[list[int]] | None:
    """[start, end] of each word, if the sentence came from running text."""
    if sentence.starts is None:
        return None
    return [[start, start + len(word)] for start, word in zip(sentence.starts, sentence.words, strict=True)]


def spaced(words: Sequence[str], offsets: Sequence[Sequence[int]] | None) -> str:
    """Neighbouring words, with a space wherever their text has white space."""
    if offsets is None:
        return " ".join(words)
    gaps = ("" if before[1] == after[0] else " " for before, after in pairwise(offsets))
    return words[0] + "".join(gap + word for gap, word in zip(gaps, words[1:], strict=True))
