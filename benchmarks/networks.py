"""Accuracy on Cora's Planetoid split, with each part of the network model and without.

python -m benchmarks.networks DATA_FOLDER
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

from engine.core.settings import Settings
from engine.data.source import Source
from engine.tasks.network import NetworkOptions, NetworkTask, network_in

MODELS = {
    "words alone": (0, 0),
    "own words, with edge factors": (0, None),
    "averaged words, no edge factors": (None, 0),
    "averaged words, with edge factors (the default)": (None, None),
}


def main(folder: Path) -> None:
    task, nodes = NetworkTask(), Source(str(folder / "cora.content.gz"))
    known, dev, test = (str(folder / f"planetoid-{part}.txt") for part in ("train", "val", "test"))
    for title, (hops, agreement) in MODELS.items():
        options = NetworkOptions(
            edges=str(folder / "cora.cites"), known=known, hops=hops, agreement=agreement
        )
        started = time.process_time()
        model = task.trained(network_in(nodes, options), options, Source(dev))
        seconds = time.process_time() - started
        on_dev, on_test = (
            task.evaluate(model, nodes, replace(options, query=ids), None, Settings()).figures["accuracy"]
            for ids in (dev, test)
        )
        print(
            f"{title}: validation {on_dev:.1%}, test {on_test:.1%} "
            f"(--hops {model.hops} --agreement {model.agreement:g}; {seconds:.1f} s to train)"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "cora")
