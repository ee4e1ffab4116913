"""English perplexity beside a tuned trigram's: python -m benchmarks.language_models DATA_FOLDER"""

import sys
from pathlib import Path

from benchmarks.trigram import Trigram
from engine.core.scores import Output
from engine.data.conllu import read_conllu
from engine.data.source import Source
from engine.models.lm.model import RecurrentLanguageModel
from engine.tasks.lm import LanguageModelTask


def perplexities(data: Path, name: str | None = None) -> tuple[float, float]:
    """Ours and the trigram's on EWT test, with one vocabulary and one training text."""
    model = LanguageModelTask().load(name)
    assert isinstance(model, RecurrentLanguageModel)

    def texts(part: str) -> list[Output]:
        sentences = read_conllu(Source(str(data / "ud-ewt" / f"en_ewt-ud-{part}.conllu.gz")))
        return [model.known.encode(sentence.words) for sentence in sentences]

    trigram, test = Trigram(texts("train"), len(model.vocabulary)), texts("test")
    trigram.tune(texts("dev"))
    return model.likelihood(test).perplexity, trigram.perplexity(test)


if __name__ == "__main__":
    ours, theirs = perplexities(Path(sys.argv[1]), *sys.argv[2:3])
    print(
        f"Perplexity on EWT test: decodelab {ours:.1f}, Kneser-Ney trigram {theirs:.1f}: {ours / theirs:.2f}x"
    )
