"""Word vectors from raw text: positive pointwise mutual information, reduced by SVD.

The recipe is that of Levy, Goldberg and Dagan (2015). A word's contexts are the words near it, which tell
its topic, and its two neighbours with their sides, which tell its part of speech.
"""

from typing import Any

import numpy as np

from engine.core import progress
from engine.core.arrays import Floats, Ints

REACH = 10
TOPIC_WORDS = 10_000
NEIGHBOUR_WORDS = 1_000
SMOOTHING = 0.75
# With one, the vectors alone lose a point and a half on Senseval.
POWER_ITERATIONS = 3


def ppmi_vectors(text: Ints, words: int, dimensions: int, seed: int = 0) -> Floats:
    """[word, dimension], for a text of word numbers, the commonest first. A negative number is no word."""
    progress.report("Building word vectors")
    return _left_singular_vectors(_positive_pmi(_cooccurrences(text, words)), dimensions, seed)


def _cooccurrences(text: Ints, words: int) -> Any:
    from scipy.sparse import csr_array, hstack

    bits = words.bit_length()
    pair_type: Any = np.uint32 if bits <= 16 else np.uint64

    def pairs(distance: int) -> Any:
        first, second = text[:-distance], text[distance:]
        # NumPy sorts a pair as one number several times faster than SciPy sums a matrix's duplicates.
        numbered = (first.astype(pair_type) << bits | second.astype(pair_type))[(first | second) >= 0]
        cells, counts = np.unique(numbered, return_counts=True)
        starts = np.searchsorted(cells >> bits, np.arange(words + 1, dtype=pair_type)).astype(np.int32)
        columns = (cells & (1 << bits) - 1).astype(np.int32)
        return csr_array((counts.astype(np.float32), columns, starts), shape=(words, words))

    near = following = pairs(1)
    for distance in range(2, REACH + 1):
        near = near + pairs(distance) * (1 - (distance - 1) / REACH)
    sides = [following[:, :NEIGHBOUR_WORDS], following.T[:, :NEIGHBOUR_WORDS]]
    return hstack([(near + near.T)[:, :TOPIC_WORDS], *sides], format="coo")


def _positive_pmi(counts: Any) -> Any:
    # Flattening the contexts' frequencies keeps rare contexts from looking too informative.
    contexts = counts.sum(axis=0) ** SMOOTHING
    expected = counts.sum(axis=1)[counts.row] * (contexts / max(contexts.sum(), 1))[counts.col]
    counts.data = np.log(np.maximum(counts.data / expected, 1)).astype(np.float32)
    counts.eliminate_zeros()
    return counts.tocsr()


def _left_singular_vectors(matrix: Any, count: int, seed: int) -> Floats:
    """Randomised SVD (Halko, Martinsson and Tropp, 2011). A small matrix leaves the last columns zero."""
    rank = min(count + 20, matrix.shape[0])
    basis = np.random.default_rng(seed).standard_normal((matrix.shape[0], rank), dtype=np.float32)
    for number in range(POWER_ITERATIONS):
        progress.report("Building word vectors", number, POWER_ITERATIONS)
        basis = _orthonormal(matrix @ (matrix.T @ basis))
    projected = matrix.T @ basis
    strengths, rotation = np.linalg.eigh((projected.T @ projected).astype(np.float64))
    vectors = np.zeros((matrix.shape[0], count), np.float32)
    # Each dimension is scaled by the root of its singular value, and the strongest comes first.
    rotation = (rotation * np.abs(strengths) ** 0.25)[:, ::-1][:, :count]
    vectors[:, :rank] = basis @ rotation.astype(np.float32)
    return vectors


def _orthonormal(columns: Floats) -> Floats:
    """A basis of the same space, from the columns' products with each other, which is faster than QR.

    The squared singular values of a PPMI matrix are near enough in size for that. Empty directions stay zero.
    """
    lengths, directions = np.linalg.eigh((columns.T @ columns).astype(np.float64))
    is_present = lengths > 1e-6 * lengths.max()
    scales = np.where(is_present, np.maximum(lengths, 1e-30) ** -0.5, 0)
    rotation: Floats = (directions * scales).astype(np.float32)
    return columns @ rotation
