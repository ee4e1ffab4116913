"""spaCy's side of benchmarks/parser.py. It runs in spaCy's own environment, and needs nothing of ours.

Each line of input is a JSON job: a list of texts, or of lists of words. Its answer is two processor times:
of the whole pipeline as it loads, and of its tagger and parser alone.
"""

import json
import sys
import time

import spacy
from spacy.tokens import Doc


def main() -> None:
    nlp = spacy.load("en_core_web_sm")
    for line in sys.stdin:
        job = json.loads(line)
        seconds = []
        for disabled in [], ["ner", "lemmatizer", "attribute_ruler"]:
            started = time.process_time()
            inputs = (one if isinstance(one, str) else Doc(nlp.vocab, one) for one in job)
            for _ in nlp.pipe(inputs, disable=disabled):
                pass
            seconds.append(time.process_time() - started)
        print(json.dumps(seconds), flush=True)


if __name__ == "__main__":
    main()
