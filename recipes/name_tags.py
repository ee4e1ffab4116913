"""Join Universal NER files and the names in GUM into one column file of PER, LOC and ORG tags.

python recipes/name_tags.py INPUT.iob2 INPUT.conllu [MORE ...] OUTPUT.tsv

GUM marks whole mentions, such as "the mayor of Paris, Anne Hidalgo". A name is taken to be a mention's head,
if that is a proper noun, with the capitalised words that hang from it.
"""

import argparse
from collections.abc import Iterator

from engine.data.conllu import DEPREL, FORM, HEAD, UPOS, XPOS
from engine.data.corefud import read_corefud
from engine.data.output import check_writable, write_text
from engine.data.source import Source
from engine.data.tagged import read_tagged

TYPES = {"person": "PER", "place": "LOC", "organization": "ORG"}
PARTS_OF_A_PERSON = ("flat",)
PARTS = ("flat", "compound", "amod", "nummod", "nmod", "nmod:poss")
Labelled = tuple[list[str], list[str]]


def name_around(head: int, rows: list[list[str]], mention: range, person: bool) -> range:
    words, waiting = [head], [head]
    while waiting:
        parent = waiting.pop()
        for word in mention:
            row = rows[word]
            if int(row[HEAD]) - 1 != parent or row[DEPREL] not in (PARTS_OF_A_PERSON if person else PARTS):
                continue
            # "University of York" is one name, and "Harvard in Boston" is two.
            linked = row[DEPREL] != "nmod" or rows[min(parent + 1, len(rows) - 1)][FORM] in ("of", "for")
            if linked and (row[XPOS].startswith("NNP") or row[DEPREL] == "flat"):
                words.append(word)
                waiting.append(word)
    return range(min(words), max(words) + 1)


def gum_names(source: Source) -> Iterator[Labelled]:
    for document in read_corefud(source):
        for sentence, first in zip(document.sentences, document.offsets, strict=False):
            rows, tags = sentence.rows, ["O"] * len(sentence)
            for mention in document.mentions:
                words = range(mention.start - first, mention.end - first)
                if mention.type not in TYPES or words.start < 0 or words.stop > len(rows):
                    continue
                head = next(word for word in words if int(rows[word][HEAD]) - 1 not in words)
                # Universal NER does not count peoples, such as "Romans", as persons.
                if rows[head][UPOS] != "PROPN" or (mention.type, rows[head][XPOS]) == ("person", "NNPS"):
                    continue
                name = name_around(head, rows, words, mention.type == "person")
                if all(tags[word] == "O" for word in name):
                    for word in name:
                        tags[word] = f"{'B' if word == name.start else 'I'}-{TYPES[mention.type]}"
            yield sentence.words, tags


def labelled_names(source: Source) -> Iterator[Labelled]:
    if source.suffix == ".conllu":
        return gum_names(source)
    return ((tagged.sentence.words, tagged.labels) for tagged in read_tagged(source, "columns"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("output")
    arguments = parser.parse_args()
    check_writable(arguments.output, arguments.inputs)
    blocks = (
        "".join(f"{word}\t{tag}\n" for word, tag in zip(words, tags, strict=True)) + "\n"
        for name in arguments.inputs
        for words, tags in labelled_names(Source(name))
    )
    write_text(arguments.output, "".join(blocks))


if __name__ == "__main__":
    main()
