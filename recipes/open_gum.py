"""Copy GUM or OntoGUM files into one, without the genres whose texts are for non-commercial use only.

python recipes/open_gum.py INPUT.conllu.gz [MORE ...] OUTPUT.conllu
"""

import argparse

from engine.data.corefud import group_documents
from engine.data.output import check_writable, write_text
from engine.data.source import Source

# Left out: essay, fiction, letter, podcast and whow (wikiHow), and reddit, whose text is not distributed.
OPEN_GENRES = frozenset(
    ("academic", "bio", "conversation", "court", "interview", "news", "speech", "textbook", "vlog", "voyage")
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("output")
    arguments = parser.parse_args()
    check_writable(arguments.output, arguments.inputs)
    kept = [
        sentence.written()
        for name in arguments.inputs
        for sentences in group_documents(Source(name))
        if sentences[0].comment("meta::genre") in OPEN_GENRES
        for sentence in sentences
    ]
    write_text(arguments.output, "".join(kept))


if __name__ == "__main__":
    main()
