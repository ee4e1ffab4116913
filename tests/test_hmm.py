import json
from pathlib import Path

import numpy as np
import pytest

import engine
from engine.core.scores import Cell
from engine.core.settings import Settings
from engine.inference.table import run_decoder
from explorer.labs.opening import open_scores
from explorer.screens.lab import LabScreen
from tests.screens import open_screen

ICE_CREAM, DIARY = "samples/ice-cream.json", "samples/ice-cream-diary.json"
CONTENT = json.loads(Path(ICE_CREAM).read_text())


def written(tmp_path, **changes):
    (tmp_path / "hmm.json").write_text(json.dumps({**CONTENT, **changes}))
    return tmp_path / "hmm.json"


def test_the_ice_cream_model_gives_the_textbooks_numbers():
    scores = engine.read_scores(ICE_CREAM)
    alpha = np.exp(run_decoder(scores, "forward-backward", Settings()).alpha)
    assert alpha[:2] == pytest.approx(np.array([[0.32, 0.02], [0.0404, 0.069]]))
    assert np.exp(engine.marginals(scores).log_partition) == pytest.approx(0.028562)
    ((path, score),) = engine.decode(scores)
    assert path == ["hot", "cold", "hot"] and np.exp(score) == pytest.approx(0.32 * 0.2 * 0.2)


def random_model(random, states, symbols):
    start, transitions = random.dirichlet(np.ones(states)), random.dirichlet(np.ones(states), states)
    return start, transitions, random.dirichlet(np.ones(symbols), states)


@pytest.mark.filterwarnings("ignore::DeprecationWarning:hmmlearn")
@pytest.mark.parametrize("seed", range(6))
def test_baum_welch_equals_hmmlearns(seed, both_kernel_modes):
    hmm = pytest.importorskip("hmmlearn.hmm")
    random = np.random.default_rng(seed)
    states, symbols = 2 + seed % 3, 3 + seed % 2
    tables = random_model(random, states, symbols)
    sequences = [random.integers(symbols, size=length) for length in (30, 1, 12)[: 1 + seed % 3]]
    peer = hmm.CategoricalHMM(states, n_features=symbols, n_iter=8, tol=-np.inf, init_params="")
    peer.startprob_, peer.transmat_, peer.emissionprob_ = tables
    peer.fit(np.concatenate(sequences)[:, None], list(map(len, sequences)))
    found = engine.baum_welch(
        [engine.HMMScores(*tables, range(states), range(symbols), one) for one in sequences], 8
    )
    for ours, theirs in zip(found.model, (peer.startprob_, peer.transmat_, peer.emissionprob_), strict=False):
        assert ours == pytest.approx(theirs, abs=1e-9)
    assert found.log_likelihoods[:-1] == pytest.approx(list(peer.monitor_.history))


def test_with_an_end_the_ways_on_add_up_to_one_and_the_likelihood_rises(cli, tmp_path):
    tokens = [list("3313"), list("1121")]
    path = written(tmp_path, transitions=[[0.5, 0.4], [0.4, 0.5]], end=[0.1, 0.1], tokens=tokens)
    found = json.loads(cli("decode", path, "--baum-welch", 6, "--json")[1])
    assert np.sum(found["transitions"], axis=1) + found["end"] == pytest.approx([1, 1])
    assert len(found["log_likelihoods"]) == 7 and (np.diff(found["log_likelihoods"]) > 0).all()


def test_the_result_is_a_score_file(cli, tmp_path):
    (tmp_path / "new.json").write_text(cli("decode", DIARY, "--baum-welch", 5, "--json")[1])
    last = json.loads((tmp_path / "new.json").read_text())["log_likelihoods"][-1]
    assert engine.marginals(engine.read_scores(tmp_path / "new.json")).log_partition == pytest.approx(last)
    assert "hot gives" in cli("decode", DIARY, "--baum-welch", 5)[1]


def test_zeros_stay_zero_and_an_unused_state_keeps_its_rows():
    scores = engine.HMMScores(
        [1, 0], [[1, 0], [0.5, 0.5]], [[0.5, 0.5], [0.9, 0.1]], ["A", "B"], ["x", "y"], list("xxy")
    )
    model = engine.baum_welch(scores, 3).model
    assert model.transitions.tolist() == [[1, 0], [0.5, 0.5]]
    assert model.emissions == pytest.approx(np.array([[2 / 3, 1 / 3], [0.9, 0.1]]))


def test_an_emission_is_edited_wherever_its_symbol_is_seen():
    edited = engine.read_scores(ICE_CREAM).edited({Cell("emissions", (0, 0)): np.log(0.1)})
    assert np.exp(edited.emissions[:, 0]) == pytest.approx([0.1, 0.2, 0.1])
    assert edited.model.emissions[0] == pytest.approx([0.2, 0.4, 0.1])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"emissions": [[0.2, 0.5], [0.4, 0.4], [0.4, 0.1]]}, "[state][symbol]"),
        ({"transitions": [[0.6, 0.5], [0.4, 0.5]]}, "swapped"),
        ({"start": [80, 20]}, "from 0 to 1"),
        ({"start": [-0.2, -1.6]}, "from 0 to 1"),
        ({"tokens": ["3", "4"]}, "'4'"),
        ({"tokens": ["3", ""]}, "symbol"),
        ({"tokens": []}, "at least one"),
        ({"symbols": ["1", "1", "3"]}, "twice"),
        ({"states": None}, "'states' is missing"),
        ({"emission": [[1]]}, "emission"),
    ],
)
def test_a_mistake_is_named(cli, tmp_path, changes, cause):
    status, _, message = cli("decode", written(tmp_path, **changes))
    assert status == 2 and cause in message


def test_numbers_serve_as_symbols(tmp_path):
    scores = engine.read_scores(written(tmp_path, symbols=[1, 2, 3], tokens=[3, 1, 3]))
    assert engine.decode(scores)[0].output == ["hot", "cold", "hot"]


def test_baum_welch_refuses_other_scores_and_impossible_observations(cli, tmp_path):
    assert '"hmm"' in cli("decode", "samples/fruit-flies.json", "--baum-welch", 1)[2]
    path = written(tmp_path, emissions=[[0.5, 0.5, 0], [0.5, 0.5, 0]])
    assert "probability 0" in cli("decode", path, "--baum-welch", 1)[2]


def open_hmm(file, **state):
    lab, state, _ = open_scores(file=file, **state)
    return open_screen(LabScreen(state, lab))


async def test_the_lab_is_in_probabilities_and_takes_typed_observations():
    async with open_hmm(ICE_CREAM, decoder="forward-backward") as user:
        assert user.screen.state.probabilities
        await user.press("e")
        await user.type("2 2")
        assert user.screen.state.table["tokens"] == ["2", "2"] and "baum-welch" in user.sees()


async def test_stepping_through_baum_welch():
    async with open_hmm(DIARY, view="baum-welch") as user:
        assert "Nobody has labelled" in user.reads() and "hot gives" in user.sees()
        await user.press("right")
        assert "▶ 1  Guess" in user.sees()
        await user.press("right")
        assert (
            "▶ 2  Recount" in user.sees()
            and "hot bars under ice" in user.sees()
            and "times as likely" in user.reads()
        )
