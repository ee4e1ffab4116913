import threading
from types import SimpleNamespace

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from engine.core.threads import map_products, map_shards
from engine.models.neural.activations import squash_for
from engine.models.neural.layers import Dense, Embedding, dropout, softmax_loss
from engine.models.neural.layout import WeightLayout
from engine.models.neural.recurrent import Packing, Recurrent
from tests.gradients import assert_gradient_matches_finite_differences

LENGTHS = [2, 5, 0, 1, 5, 3]


@pytest.mark.parametrize("both_ways", [False, True])
@pytest.mark.parametrize("cell", ["tanh", "lstm"])
@pytest.mark.parametrize("observed", [False, True])
def test_gradients_match_finite_differences(cell, both_ways, observed):
    random = np.random.default_rng(0)
    layout = WeightLayout()
    embedding = Embedding(layout, "letters", 5, 3, spread=1)
    recurrent = Recurrent(layout, "reader", 3, 4, cell, both_ways)
    dense = Dense(layout, "out", 4 * recurrent.directions, 6, relu=True)
    ids, targets = random.integers(5, size=(sum(LENGTHS), 2)), random.integers(6, size=sum(LENGTHS))
    importance = random.random(len(targets))

    def loss(flat):
        noise = np.random.default_rng(1)
        weights, total = layout.views(flat), np.zeros_like(flat)
        gradient = layout.views(total)
        inputs, undrop = dropout(embedding.forward(weights, ids), 0.2, noise)
        hidden, unread = recurrent.forward(weights, inputs, Packing(LENGTHS), 0.2, noise)
        logits, unscore = dense.forward(weights, hidden)
        value, d_logits = softmax_loss(logits.copy(), targets, importance, observed)
        embedding.backward(ids, undrop(unread(unscore(d_logits, gradient), gradient), gradient), gradient)
        return value, total

    objective = SimpleNamespace(loss=loss, weight_name=layout.weight_name)
    assert_gradient_matches_finite_differences(objective, layout.initial(random) + 0.01, most=120)


@pytest.mark.parametrize("cell", ["tanh", "lstm"])
def test_a_batch_equals_stepping_through_each_sequence(cell):
    random = np.random.default_rng(0)
    layout = WeightLayout()
    recurrent = Recurrent(layout, "reader", 3, 4, cell, both_ways=True)
    weights = layout.views(layout.initial(random))
    inputs = random.standard_normal((sum(LENGTHS), 3), dtype=np.float32)
    packing = Packing(LENGTHS)
    outputs, _ = recurrent.forward(weights, inputs, packing)
    assert outputs.dtype == np.float32
    for start, length in zip(packing.offsets, LENGTHS, strict=False):
        for way, order in enumerate([1, -1]):
            one_way = {name: table[way:] for name, table in weights.items()}
            state = recurrent.start(weights)
            for token in range(start, start + length)[::order]:
                state = recurrent.step(one_way, inputs[[token]], state)
                assert state[0, :4] == pytest.approx(outputs[token, 4 * way : 4 * way + 4], abs=1e-6)


def test_weights_survive_half_precision_and_misfits_are_refused():
    layout = WeightLayout()
    Dense(layout, "out", 3, 2)
    flat = layout.initial(np.random.default_rng(0))
    stored = layout.stored(flat)
    assert layout.restored(stored) == pytest.approx(flat, abs=1e-3)
    assert layout.weight_name(7) == "out.bias[1]"
    with pytest.raises(ValueError, match=r"out\.bias"):
        layout.restored({**stored, "out.bias": np.zeros(3)})


def test_dropout_keeps_the_mean():
    kept, _ = dropout(np.ones(100_000), 0.25, np.random.default_rng(0))
    assert (kept == 0).mean() == pytest.approx(0.25, abs=0.01)
    assert kept.mean() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("cell", ["tanh", "lstm"])
@pytest.mark.parametrize("copies", [1, 100])
def test_reading_gives_the_outputs_of_the_forward_pass(cell, copies):
    random, layout = np.random.default_rng(0), WeightLayout()
    recurrent = Recurrent(layout, "reader", 3, 4, cell, both_ways=True)
    weights, packing = layout.views(layout.initial(random)), Packing(LENGTHS * copies)
    distinct = (random.normal(size=(9, 3)) * np.geomspace(0.01, 100, 9)[:, None]).astype(np.float32)
    places = random.integers(9, size=sum(LENGTHS) * copies)
    expected = recurrent.forward(weights, distinct[places], packing)[0]
    assert recurrent.read(weights, distinct, packing, places, is_large_job=True) == pytest.approx(
        expected, abs=2e-5
    )
    assert recurrent.read(weights, distinct[places], packing) == pytest.approx(expected, abs=2e-5)


def test_the_compiled_squash_is_as_near_as_single_precision_allows():
    values = np.tile(np.linspace(-40, 40, 20_001, dtype=np.float32)[:, None], 2)
    exact = values.astype(np.float64)
    squash_for(values, is_large_job=True)(values, 1)
    assert np.abs(values[:, 0] - 1 / (1 + np.exp(-exact[:, 0]))).max() < 4e-7
    assert np.abs(values[:, 1] - np.tanh(exact[:, 1])).max() < 4e-7


def test_shards_of_products_get_the_threads_of_blas_and_give_them_back():
    def blas_threads():
        return {one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas"}

    both = threading.Barrier(2, timeout=30)
    with threadpool_limits(2, "blas"):
        before = blas_threads()
        if before != {2}:
            pytest.skip("This BLAS has no threads to set.")
        assert map_products(lambda shard: (both.wait() < 2, blas_threads()), "ab") == [(True, {1})] * 2
        assert blas_threads() == before
    with threadpool_limits(1, "blas"):
        assert set(map_products(lambda shard: threading.get_ident(), "ab")) == {threading.get_ident()}


def test_shards_keep_their_order_and_the_first_error_is_raised():
    assert map_shards(str, range(50), 3) == list(map(str, range(50)))
    with pytest.raises(ValueError, match="'a'"):
        map_shards(int, ["1", "a", "b", "2"], 3)
