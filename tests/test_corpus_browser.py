import re
from unittest.mock import patch

import numpy as np

import engine
import explorer
from engine.analysis.faults import TRANSPOSED
from explorer.labs.lab_view import fresh_state
from explorer.labs.state import LabState
from explorer.labs.table import lab_named
from explorer.screens.corpus import CorpusScreen
from tests.screens import open_screen
from tests.test_score_files import planted_batch


def browser(path):
    return open_screen(CorpusScreen(lab_named("tag"), LabState("tag", file=str(path))))


async def test_two_keys_lead_to_where_greedy_parts_from_viterbi(corpora):
    async with browser(corpora / "ud-ewt/en_ewt-ud-test.conllu.gz") as user:
        assert "of 2,077 inputs wholly right" in user.reads()
        await user.press("f", "enter")
        session = user.screen.lab_view.session
        greedy, viterbi = (entry.run.best.output for entry in user.screen.lab_view.story.entries)
        assert greedy != viterbi == session.case.gold
        assert greedy[: user.screen.index] == viterbi[: user.screen.index]
        assert greedy[user.screen.index] != viterbi[user.screen.index] and "▼" in user.sees()


async def test_a_cell_of_the_confusion_matrix_lists_its_inputs():
    async with browser("samples/tagged-dev.conllu") as user:
        errors = [len(finding.mistakes) for finding in user.screen.corpus.listed]
        assert errors == sorted(errors, reverse=True) and errors[0]
        await user.press("s")
        confidences = [finding.confidence for finding in user.screen.corpus.listed]
        assert confidences == sorted(confidences)
        await user.press("m")
        assert "predicted →" in user.sees() and re.search(r"Where \w+ was taken for \w+\n+ +\w", user.sees())
        await user.press("enter")
        right, found = re.search(r"showing (\w+) taken for (\w+)", user.sees()).groups()
        await user.press("enter")
        assert f"{found} at" in user.reads() and right in user.sees()


def shown(*arguments, **keywords):
    with patch("explorer.app.run_explorer") as opened:
        explorer.show(*arguments, **keywords)
    return open_screen(opened.call_args.args[0])


async def test_show_lists_a_padded_batch_and_names_its_fault():
    batch = {
        name: value if name == "kind" else np.array(value)
        for name, value in planted_batch(TRANSPOSED, 0).items()
    }
    async with shown(**batch) as user:
        assert f"A decoder with {TRANSPOSED} reproduces" in user.reads()
        await user.press("enter")
        assert "Your decoder missed the best" in user.sees() and TRANSPOSED in user.reads()


async def test_show_takes_arrays_score_objects_and_cases():
    crf = engine.CRF().fit([[{"w": "a"}, {"w": "b"}]], [["X", "Y"]])
    for scores, expected in (
        (np.eye(3), "[lattice]"),
        (engine.ArcScores(np.ones((3, 3)), ["dogs", "bark"]), "bark"),
        (crf.case([{"w": "a"}], ["alpha"]), "alpha"),
    ):
        async with shown(scores) as user:
            assert expected in user.sees()


async def test_a_list_of_prompts_shows_what_was_written_after_each():
    model, lab = engine.Model("lm"), lab_named("lm")
    async with open_screen(
        CorpusScreen(lab, fresh_state(lab, file="samples/prompts.txt")), (160, 48)
    ) as user:
        await user.press("down")
        for decoder in ("top-p", "greedy"):
            assert model.predict("The old man", decoder)[0]["results"][0]["text"][:60] in user.sees()
        assert "by file order" in user.sees() and "They part at" in user.sees()
        assert "<unk>" not in user.sees()
