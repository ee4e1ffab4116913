import json
import re
import sys

import pytest

from engine.core.errors import DecodelabError
from engine.core.progress import Watcher, watched_by
from engine.core.scores import Choice, Constraint
from engine.core.settings import Settings
from engine.data.lm_table import read_lm_table
from engine.tasks.lm import LanguageModelTask
from explorer.drawing.generation.side_by_side import GeneratedToken
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.search.hypotheses import HypothesisAt
from explorer.labs.lab_view import fresh_state, show
from explorer.labs.table import lab_named
from tests.screens import open_lab

DRINKS, LENGTHS = "samples/lm-drinks.json", "samples/lm-short-or-long.json"
SIZES = pytest.mark.parametrize("size", [(80, 24), (160, 48)])


def lab_view(name="lm", **state):
    lab = lab_named(name)
    return show(lab, fresh_state(lab, **state))


def row_of(user, token):
    return next(line for line in user.sees().splitlines() if re.match(f"│. {token} ", line))


def text_of(user):
    run = user.screen.lab_view.session.run
    return run.scores.output_text(run.best.output)


@SIZES
async def test_the_bars_show_the_cut_the_renormalised_mass_and_the_draw(size):
    async with open_lab("lm", size, file=DRINKS, decoder="top-k", settings=Settings(top_k=3), step=3) as user:
        assert "✂" not in user.sees()
        await user.press("right")
        assert "top-k 3 keeps 3 tokens, with 75% of the probability" in user.sees()
        assert re.findall(r"\d+%", row_of(user, "tea"))[:2] == ["30%", "40%"]
        assert row_of(user, "milk").startswith("│✗")
        await user.press("right")
        assert '0.69 draws "water"' in user.sees() and row_of(user, "water").startswith("│●")


async def test_dials_move_the_bars():
    async with open_lab("lm", file=DRINKS, decoder="top-p", step=4) as user:
        assert "keeps 4 tokens" in user.sees()
        await user.press("minus", "minus")
        assert "top-p 0.7 keeps 3 tokens" in user.sees()
        await user.press("o", "minus", "minus", "minus")
        after = row_of(user, "tea")
        assert re.findall(r"\d+%", after)[:2] == ["30%", "41%"]


async def test_a_dial_keeps_the_step_while_a_slow_model_writes(monkeypatch):
    async with open_lab("lm", decoder="top-k", step=1) as user:
        monkeypatch.setattr("explorer.screens.work.REFRESH_SECONDS", 0)
        await user.press("minus")
        assert user.screen.index == 1 and "top-k 8 keeps 8 tokens" in user.sees()


async def test_another_token_can_be_picked_at_any_step():
    async with open_lab("lm", file=DRINKS, decoder="greedy", step=2) as user:
        await user.press("down", "down", "down", "enter")
        assert text_of(user) == "drink coffee"
        assert row_of(user, "coffee").startswith("│◆") and "30%" in row_of(user, "tea")
        await user.press("home", "down", "down", "enter")
        assert text_of(user) == "purple"
        await user.press("u", "u")
        assert text_of(user) == "drink tea"


async def test_the_list_of_a_whole_vocabulary_scrolls():
    async with open_lab("lm", step=0) as user:
        await user.press(*["down"] * 14)
        assert "number 14 of" in user.sees()


@SIZES
async def test_the_beam_grows_as_text_and_normalisation_changes_the_winner(size):
    async with open_lab("lm", size, file=LENGTHS, decoder="beam", settings=Settings(beam=2)) as user:
        await user.press("right", "right", "right")
        assert re.search(r"yes\W+(please|⟨end⟩)\W+[#✓]", user.sees())
        assert re.search(r"set aside: 1 finished.*\n│★ yes +-0.92 +-0.46", user.sees())
    settings = Settings(beam=2, length_penalty=1)
    async with open_lab("lm", size, file=LENGTHS, decoder="beam", settings=settings) as user:
        await user.press("end")
        assert re.search(r"★ we think so +-1.24 +-0.31", user.sees())
        assert 'By raw score, "yes" would win.' in user.reads()


@SIZES
async def test_contrastive_search_shows_both_terms(size):
    async with open_lab("lm", size, decoder="contrastive", settings=Settings(max_tokens=3)) as user:
        await user.press("home", "right", "right")
        rows = re.findall(r"(-?\d\.\d{3}) █*│?\S* *\+(\d\.\d{3}) +(-?\d\.\d{3}) ", user.sees())
        assert len(rows) == 5
        assert [float(a) + float(b) for a, b, _ in rows] == pytest.approx(
            [float(c) for *_, c in rows], abs=0.002
        )
        assert f"{max(float(total) for *_, total in rows):.3f} ◀ best" in user.sees()


@SIZES
async def test_strategies_stand_side_by_side(size):
    async with open_lab("lm", size, file="samples/lm-greedy-loses.json", decoder="top-p") as user:
        await user.press("v", "v", "end")
        assert re.search(r"(?s)greedy .* 62%.*the\W+cat.*beam, width 4 .* 71%.*it\W+rains", user.sees())
        assert "top-p, p 0.9" in user.sees() and "contrastive" in user.sees()
        await user.press("c")
        assert re.search(r"(?s)36% .*✓ the best.*24% .*less likely", user.sees())


async def test_the_nucleus_is_found_by_galloping():
    async with open_lab("lm", file=DRINKS, decoder="top-p") as user:
        await user.press("v", "shift+right", "shift+right")
        assert "The nucleus is the first 4 tokens." in user.reads()


@SIZES
async def test_galloping_doubles_and_then_bisects(size):
    async with open_lab("gallop", size) as user:
        await user.press("shift+right")
        assert "3,969 ≥ 1,849: far enough" in user.sees() and "jump +32" in user.sees()
        await user.press("end")
        assert "1,849 is at position 43. That took 12 reads" in user.reads()
        await user.press("e")
        await user.type("99 in 1 3 8")
        await user.press("end")
        assert "★ the answer" in user.sees() and "it would go at position 3" in user.reads()


@pytest.mark.parametrize("text", ["0 in squares", "1849 in squares", "987654321 in odds", "99 in 1 3 8"])
@pytest.mark.parametrize("size", [(78, 14), (158, 38)])
def test_galloping_shows_every_option(text, size):
    story = lab_view("gallop", text=text).story
    for index in range(len(story)):
        if move := story.move(index):
            story.draw_question(canvas := Canvas(*size), index)
            shown = {spot.target for spot in canvas.spots if canvas.shows(spot)}
            assert {option.target for option in move.options} <= shown


@pytest.mark.parametrize(("text", "message"), [("x", "Type a number"), ("3 in 5 4", "must be sorted")])
def test_galloping_refuses_what_it_cannot_search(text, message):
    with pytest.raises(DecodelabError, match=message):
        lab_view("gallop", text=text)


@pytest.mark.parametrize("name", ["lm", "gallop"])
def test_the_examples_hold(name):
    for example in lab_named(name).examples:
        assert example.holds(lab_view(name, **example.changes).session), example.point


@pytest.mark.parametrize("decoder", ["top-p", "contrastive", "beam"])
def test_tokens_are_shown_as_they_are_made(decoder):
    lengths = []

    class Screen(Watcher):
        def publish(self, snapshot):
            story = next(iter(snapshot().views.values()))()
            story.draw(Canvas(78, 12), len(story) - 1)
            assert story.narrate(len(story) - 1) and story.inspect(len(story) - 1, None)
            lengths.append(len(story))

    with watched_by(Screen()):
        lab_view(file=DRINKS, decoder=decoder)
    assert len(lengths) == 3 and lengths == sorted(set(lengths))


@pytest.mark.parametrize(
    "state",
    [
        {"decoder": "top-p", "settings": Settings(max_tokens=3, repetition_penalty=2, top_k=900)},
        {"decoder": "sample", "text": "", "settings": Settings(max_tokens=2, temperature=0)},
        {"decoder": "top-k", "constraints": (Constraint(1, 40, True),), "settings": Settings(max_tokens=3)},
        {"decoder": "contrastive", "text": "", "settings": Settings(max_tokens=3, top_k=30)},
        {"decoder": "beam", "settings": Settings(max_tokens=3, organise="length", beam=2)},
        {"decoder": "beam", "model": "surname-letters", "text": "Mc", "settings": Settings(max_tokens=4)},
        {"decoder": "top-p", "file": DRINKS},
        {"decoder": "astar", "file": LENGTHS},
        {"decoder": "exhaustive", "file": LENGTHS},
        {"name": "gallop", "text": "-5 in 1"},
        {"name": "gallop", "text": "999999999999 in odds"},
    ],
)
def test_every_step_draws_at_any_size_and_shows_its_moves(state):
    stale = [None, Choice(0, 10**6), Choice(0, 0), HypothesisAt((1, 1, 1)), GeneratedToken(9, 9)]
    for view, build in lab_view(**state).session.views.items():
        story = build()
        for index in range(0, len(story), 1 + len(story) // 12):
            selected = stale[index % len(stale)]
            for size in ((16, 3), (58, 10), (110, 41)):
                story.draw(Canvas(*size, selected), index)
            assert story.narrate(index) and story.inspect(index, selected).parts
            if view != "top K" and (move := story.move(index)):
                story.draw_question(canvas := Canvas(78, 12), index)
                assert {option.target for option in move.options} <= {spot.target for spot in canvas.spots}
                assert any(option.right for option in move.options)


def test_generate_is_seeded_and_its_settings_choose_the_decoder(cli):
    first, again, other = (cli("generate", "I think", "--seed", seed)[1] for seed in (1, 1, 2))
    assert first == again != other and first.startswith("I think")
    assert cli("generate", "I think", "--top-k", 1)[1] == cli("generate", "I think", "-d", "greedy")[1]
    found = json.loads(cli("generate", "--beam", 3, "--k", 2, "--max-tokens", 4, "--json")[1])
    assert found["decoder"] == "beam" and len(found["results"]) == 2
    assert "does not use --alpha" in cli("generate", "-d", "greedy", "--alpha", 0.5)[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--top-p", 1.5], "--top-p must be at most 1"),
        (["--temperature", -1], "--temperature must be at least 0"),
        (["--top-k", 0], "--top-k must be at least 1"),
        (["--decoder", "viterbi"], "does not work on lm"),
        (["--decoder", "exhaustive"], "Exhaustive search would try"),
        (["--beam", 100_000], "Narrow it"),
    ],
)
def test_generate_names_a_bad_setting(cli, arguments, message):
    status, out, err = cli("generate", "I", *arguments)
    assert (status, out) == (2, "") and message in err


@pytest.mark.parametrize("on_terminal", [False, True])
@pytest.mark.parametrize("k", [1, 2])
def test_generated_text_sends_no_control_codes(cli, monkeypatch, on_terminal, k):
    token = "\x1b[2J\x9b\r[b]"
    table = read_lm_table({"end": "$", "next": {"": {token: 1}, token: {"$": 1}}})
    monkeypatch.setattr(LanguageModelTask, "load", lambda *_: table.model)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: on_terminal)
    assert cli("generate", "--k", k)[1].endswith("␛[2J�␍[b]\n")
    assert json.loads(cli("generate", "--json")[1])["results"][0]["text"] == token


@pytest.mark.parametrize("decoder", ["top-p", "beam", "contrastive"])
async def test_the_picture_shows_an_unknown_prompt_word_as_unknown(decoder):
    async with open_lab("lm", (160, 48), text="The Martians are", decoder=decoder, step=1) as user:
        assert "The <unk> are" in user.sees()
        assert not any("Martians" in line for line in user.sees().splitlines() if line.startswith("│"))


@SIZES
async def test_a_wider_beam_says_less_and_the_penalty_brings_it_back(size):
    rows = {
        "": {"we": 0.7, "no": 0.3},
        "no": {"</s>": 1},
        "we": {"think": 0.6, "do": 0.4},
        "we do": {"not": 1},
        "we do not": {"</s>": 0.5, "know": 0.5},
        "we do not know": {"</s>": 1},
        "we think": {"so": 0.6, "not": 0.4},
        "we think so": {"</s>": 1},
        "we think not": {"</s>": 1},
    }
    table = {"kind": "lm", "end": "</s>", "next": rows}
    async with open_lab("lm", size, table=table, decoder="beam", view="widths") as user:

        def shown(text):
            return len(re.findall(r"[ │]+".join([*text.split(), "⟨end⟩"]), user.sees()))

        assert (shown("we think so"), shown("no")) == (1, 0)
        await user.press("right")
        assert shown("no") == 1 and "but 2 tokens shorter" in user.reads()
        await user.press("right")
        assert (shown("we think so"), shown("no")) == (1, 1) and "the long text wins" in user.reads()
        assert re.search(r"long .* 1\.38  .*long .* 0\.34  wins", user.sees())
        assert re.search(r"short .* 1\.20  wins .*short .* 0\.60  +│", user.sees())
        await user.press("down", "enter")
        assert user.screen.lab_view.view == "beam" and user.screen.state.settings.length_penalty == 1


async def test_a_sampler_shows_a_strip_for_each_rule_until_a_token_is_selected():
    settings = Settings(top_p=0.9, temperature=0.7)
    async with open_lab("lm", text="The food was", decoder="top-p", settings=settings) as user:
        assert "top-p 0.9 comes next" in user.sees() and "✗ cut" not in user.sees()
        await user.press("right", "right")
        assert re.search(r"(?s)temperature 0.7 widens.*✗ cut.*top-p 0.9 keeps.*random number", user.sees())
        await user.press("down")
        assert "→ top-p 0.9" in user.sees()


VERDICTS = {
    "file": "samples/lm-label-bias.json",
    "decoder": "greedy",
    "settings": Settings(choices="very good,not bad,awful"),
}


async def test_each_rule_that_acts_has_a_column_and_signs_what_it_removed():
    settings = Settings(top_k=3, top_p=1, min_p=0.7, min_tokens=1)
    async with open_lab("lm", file=DRINKS, decoder="top-k", settings=settings, step=3) as user:
        await user.press("right")
        heading = row_of(user, "next token")
        assert "top-k 3" in heading and "min-p 0.7" in heading
        assert not any(idle in heading for idle in ("temp", "top-p", "min-tokens"))
        assert "by min-p" in row_of(user, "coffee") and "by top-k" in row_of(user, "milk")


async def test_the_mask_view_shows_the_mass_that_a_pattern_removed():
    async with open_lab("lm", **VERDICTS, view="mask") as user:
        await user.press("right")
        assert "forbids 90% of the probability" in user.sees() and "✗slow" in user.sees()


async def test_label_bias_is_shown_and_named():
    async with open_lab("lm", **VERDICTS, view="label bias") as user:
        assert "65%" not in user.sees()
        await user.press("end")
        assert re.search(r"not bad +28% .* 65% ", user.sees())
        assert "label bias, which CRFs" in user.reads()


@pytest.mark.parametrize(
    ("typed", "reason"),
    [("not", 'greedy takes "very" (60%)'), ("fine", 'choices removes "fine"'), ("very", "just how greedy")],
)
async def test_why_not_this_continuation(typed, reason):
    async with open_lab("lm", **VERDICTS) as user:
        await user.press("w")
        await user.type(typed)
        assert reason in user.sees() and "1 token, log-probability" in user.sees()


async def test_a_text_is_read_by_surprise():
    async with open_lab("lm", **VERDICTS, view="surprise") as user:
        await user.press("right")
        assert '"good" 10%: 3.3 bits of surprise' in user.sees()


def test_drawing_under_a_pattern_does_not_run_the_model_again(monkeypatch):
    lab = lab_named("lm")
    state = fresh_state(
        lab, text="The food was", decoder="greedy", settings=Settings(choices="very good,so big")
    )
    story = show(lab, state, lab.open(state)).story
    monkeypatch.setattr(type(story.text.model), "log_probabilities", None)
    story.draw(canvas := Canvas(78, 14), len(story) - 1)
    assert "the model's chances" in canvas.plain()
