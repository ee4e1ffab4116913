"""Write the class of each noun's commonest sense, from WordNet 3.0's database files.

python recipes/noun_classes.py WORDNET_FOLDER engine/models/coref/noun-classes.txt.gz
"""

import argparse
import gzip
from collections import defaultdict
from functools import cache
from pathlib import Path

from engine.data.output import replacing
from engine.data.source import Source

# Synsets whose descendants get a class of their own. All others take their lexicographer file's name.
ROOTS = {
    "00007846": "person",
    "08524735": "city",
    "08544813": "country",
    "08168978": "country",
    "08654360": "state",
    "08008335": "organization",
    "08163792": "organization",
    "04341686": "building",
    "09225146": "water",
    "09287968": "landform",
    "09334396": "landform",
    "04524313": "vehicle",
    "06589574": "publication",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path)
    parser.add_argument("output")
    arguments = parser.parse_args()

    def records(name: str) -> list[list[str]]:
        lines = Source(str(next(arguments.wordnet.glob(f"{name}*")))).lines()
        return [line.partition("|")[0].split() for _, line in lines if not line.startswith(" ")]

    files = {fields[0]: fields[1].removeprefix("noun.").lower() for fields in records("lexnames")}
    synsets = {fields[0]: fields for fields in records("data.noun")}

    @cache
    def root_of(offset: str) -> str:
        fields = synsets[offset]
        above = (root_of(fields[at + 1]) for at, field in enumerate(fields) if field in ("@", "@i"))
        return ROOTS.get(offset) or next(filter(None, above), "")

    classes: dict[str, str] = {}
    for lemma, _, count, *rest in records("index.noun"):
        for offset in rest[-int(count) :]:
            fields = synsets[offset]
            for word in fields[4 : 4 + 2 * int(fields[3], 16) : 2]:
                if word.lower() == lemma and word.isalpha():
                    classes.setdefault(word, root_of(offset) or files[fields[1]])
    words = defaultdict(list)
    for word, name in classes.items():
        words[name].append(word)
    licence = [f"# {line}".rstrip() for _, line in Source(str(arguments.wordnet / "LICENSE")).lines()]
    lines = licence + [" ".join([name, *members]) for name, members in sorted(words.items())]
    with replacing(arguments.output) as stream:
        stream.write(gzip.compress("\n".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main()
