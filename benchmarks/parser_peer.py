"""spaCy's side of benchmarks/parser.py. It runs in spaCy's own environment, and needs nothing of ours.

Each line of input is a JSON job: a list of texts, or of lists of words. Its answer is the processor time.
"""

import json
import sys
import time

import spacy
from spacy.tokens import Doc


def main() -> None:
    nlp = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer", "attribute_ruler", "senter"])
    for line in sys.stdin:
        job = json.loads(line)
        started = time.process_time()
        inputs = (one if isinstance(one, str) else Doc(nlp.vocab, one) for one in job)
        for _ in nlp.pipe(inputs, batch_size=128):
            pass
        print(time.process_time() - started, flush=True)


if __name__ == "__main__":
    main()
