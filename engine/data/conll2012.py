"""CoNLL-2012 columns: a word to a line, with its mentions' brackets in the last column."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.data.brackets import BracketReader, write_brackets
from engine.data.document import Document, Mention
from engine.data.sentence import Sentence
from engine.data.source import Source

WORD, SPEAKER = 3, 9
_FULL_WIDTH = 12
_BEGIN = re.compile(r"#\s*begin document\s*(.*)")
_END = re.compile(r"#\s*end document")
_GAP = re.compile(r"[ \t]+")


def read_conll2012(source: Source) -> Iterator[Document]:
    """Each `#begin document` is a document. Rows too short to hold a word are read for their brackets."""
    name, reader = None, BracketReader(source)
    sentences: list[Sentence] = []
    count = 0

    def finished() -> Document:
        words = [word for sentence in sentences for word in sentence.words]
        return Document(name or "", sentences, reader.mentions(words))

    for first_line, lines in source.blocks():
        sentence = Sentence([], line=first_line)
        for number, line in enumerate(lines, first_line):
            if (begin := _BEGIN.match(line)) or _END.match(line):
                if sentences or name is not None:
                    yield finished()
                name, reader, sentences, count = begin[1] if begin else None, BracketReader(source), [], 0
                sentence = Sentence([], line=number + 1)
            elif line.startswith("#"):
                sentence.other_lines.append((len(sentence), line))
            else:
                row = _GAP.split(line.strip(" \t"))
                if sentence.rows and len(row) == 1 < len(sentence.rows[0]):
                    raise source.error("this line has lost its column of brackets.", number)
                if row[-1] not in ("-", "_"):
                    reader.add(row[-1], (count, count + 1), number)
                if not sentence.rows:
                    sentences.append(sentence)
                sentence.rows.append(row)
                sentence.words.append(row[WORD] if len(row) > WORD + 1 else row[max(0, len(row) - 2)])
                count += 1
    if sentences or name is not None:
        yield finished()


def speaker_of(sentence: Sentence) -> str:
    row = sentence.rows[0]
    return row[SPEAKER] if len(row) >= _FULL_WIDTH and row[SPEAKER] not in ("-", "_") else ""


def write_conll2012(document: Document, mentions: Sequence[Mention]) -> str:
    """A document that was read from this format, with these mentions in place of its own."""
    numbers: dict[str, int] = {}
    numbered = [one._replace(entity=str(numbers.setdefault(one.entity, len(numbers)))) for one in mentions]
    brackets = iter(write_brackets(numbered, len(document.words), lambda mention: mention.entity, "|"))
    body = "".join(
        sentence.with_column(-1, [next(brackets) or "-" for _ in sentence.words]).written()
        for sentence in document.sentences
    )
    return f"#begin document {document.name}\n{body}#end document\n"


def as_columns(document: Document) -> Document:
    """Any document with the shortest rows that this format allows."""
    name = _GAP.sub("_", document.name) or "text"
    sentences = [
        Sentence(
            one.words, [[name, "0", str(at), _GAP.sub("_", word), "-"] for at, word in enumerate(one.words)]
        )
        for one in document.sentences
    ]
    return replace(document, name=f"({name}); part 000", sentences=sentences)
