"""A model of more than five million weights, and training on ten times EWT.

python -m benchmarks.crf_scaling DATA_FOLDER
"""

import argparse
import json
import tempfile
from pathlib import Path

from benchmarks.measure import decodelab, run_process
from benchmarks.tagging_data import CORPORA


def train(name: str, path: Path, model: Path, *flags: object) -> None:
    run = run_process(decodelab("train", "tag", path, "-o", model, "--json", *flags))
    figures = json.loads(run.output)
    print(
        f"{name}, {figures['optimizer']}: {figures['weights']:,} weights, "
        f"{figures['seconds'] / figures['iterations']:.2f} s an iteration, "
        f"{run.seconds:.1f} s in all, {run.peak_megabytes:.0f} MB",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    corpus = CORPORA["upos"]
    examples = corpus.examples(parser.parse_args().data / corpus.train)
    with tempfile.TemporaryDirectory() as scratch:
        path, model = Path(scratch) / "data.tsv", Path(scratch) / "model"
        for copies in (1, 10):
            # Each copy spells its longer words its own way, so that the features grow with the data.
            with path.open("w", encoding="utf-8") as file:
                for copy in range(copies):
                    for example in examples:
                        for word, label in zip(example.item.columns[0], example.labels, strict=True):
                            spelt = f"{word[:3]}{copy}{word[3:]}" if copy and len(word) > 5 else word
                            file.write(f"{spelt}\t{label}\n")
                        file.write("\n")
            train(f"{copies} × EWT", path, model)
            train(f"{copies} × EWT", path, model, "--optimizer", "lbfgs", "--max-iterations", 10)
            if copies == 1:
                flags = ("--all-possible-states", "--optimizer", "lbfgs", "--max-iterations", 10)
                train("1 × EWT, all pairs", path, model, *flags)


if __name__ == "__main__":
    main()
