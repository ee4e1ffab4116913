"""CoNLL-U, the format of Universal Dependencies. `Sentence.written` writes it back."""

import re
from collections.abc import Iterator

from engine.data.sentence import Sentence
from engine.data.source import Source

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
_NOT_A_WORD = re.compile(r"[0-9]+[-.][0-9]+")


def read_conllu(source: Source) -> Iterator[Sentence]:
    for first_line, lines in source.blocks():
        sentence = Sentence([], line=first_line)
        for number, line in enumerate(lines, first_line):
            if line.startswith("#"):
                sentence.other_lines.append((len(sentence.rows), line))
                continue
            row = line.split("\t")
            if len(row) != 10:
                raise source.error(
                    f"CoNLL-U has 10 columns between tabs, and this line has {len(row)}.", number
                )
            if row[ID] == str(len(sentence.rows) + 1):
                sentence.rows.append(row)
            elif _NOT_A_WORD.fullmatch(row[ID]):
                sentence.other_lines.append((len(sentence.rows), line))
            else:
                raise source.error(
                    f"the word's ID is '{row[ID]}', and should be {len(sentence.rows) + 1}.", number
                )
        if not sentence.rows:
            raise source.error("this sentence has no words.", first_line)
        sentence.words = sentence.column(FORM)
        yield sentence


def from_words(words: list[str], line: int = 0) -> Sentence:
    """A sentence with blank CoNLL-U rows."""
    rows = [[str(number), word, *"_" * 8] for number, word in enumerate(words, 1)]
    return Sentence(words, rows, line=line)
