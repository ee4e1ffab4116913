"""python-crfsuite's side of the training benchmark, in a process that imports nothing of ours.

python -m benchmarks.crfsuite_peer TRAIN MODEL ALGORITHM PARAMETERS_AS_JSON [HELD_OUT]
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pycrfsuite


def sentences(path: str | Path) -> Iterator[tuple[list[list[str]], list[str]]]:
    """The least that Python can do to read the file: no escapes are undone, and no sentence is kept."""
    attributes, labels = [], []
    with Path(path).open(encoding="utf-8") as lines:
        for line in lines:
            if line == "\n":
                yield attributes, labels
                attributes, labels = [], []
            else:
                fields = line[:-1].split("\t")
                labels.append(fields.pop(0))
                attributes.append(fields)


def main(train: str, model: str, algorithm: str, parameters: str, held_out: str | None = None) -> None:
    trainer = pycrfsuite.Trainer(algorithm, json.loads(parameters), verbose=False)
    known = Counter[str]()
    for attributes, labels in sentences(train):
        trainer.append(attributes, labels)
        if held_out:
            known.update(labels)
    # A label that only the held-out data has would join the model, so the rarest stands in for it.
    for attributes, labels in sentences(held_out) if held_out else ():
        trainer.append(attributes, [one if one in known else min(known, key=known.get) for one in labels], 1)
    trainer.train(model, 1 if held_out else -1)
    # CRFsuite's own clock leaves out the scoring of the held-out data.
    seconds, curve = trainer.logparser.featgen_seconds, []
    for iteration in trainer.logparser.iterations:
        seconds += iteration["time"]
        accuracy = iteration.get("item_accuracy_float")
        curve.append({"seconds": seconds, "objective": iteration["loss"], "accuracy": accuracy})
    print(json.dumps({"curve": curve}))


if __name__ == "__main__":
    main(*sys.argv[1:])
