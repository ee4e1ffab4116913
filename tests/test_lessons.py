import re

import pytest

from engine.core.errors import DecodelabError
from explorer.drawing.primitives.text import wrap
from explorer.lessons.catalogue import course_files, find_lesson
from explorer.lessons.practice import practice_lesson
from explorer.lessons.record import progress_path, read_progress
from explorer.lessons.runner import LessonRunner
from explorer.screens.course import CourseScreen
from explorer.screens.lesson import LessonScreen
from tests.screens import open_screen


def open_question(user):
    slide_state = user.screen.slide_state
    return slide_state.prepared.question if user.screen.check_action("reveal", ()) else None


def test_the_course_is_numbered_without_a_gap():
    assert [int(path.name[:2]) for path in course_files().values()] == list(range(1, 19))


@pytest.mark.parametrize(
    "term",
    [
        *("trellis", "dynamic programming", "recurrence", "backpointer", "argmax", "partition function"),
        *("perceptron", "label bias", "posterior decoding", "admissible", "projective", "spanning tree"),
    ],
)
def test_the_course_introduces_a_term_of_the_textbooks(term):
    words = " ".join(" ".join(path.read_text().split()) for path in course_files().values())
    assert re.search(rf"\*\*[\w ]*{term}\*\*", words)


@pytest.mark.parametrize("name", course_files())
async def test_a_lesson_plays_to_its_end_with_wrong_and_right_answers(name):
    lesson, moves, asked = find_lesson(name), 0, 0
    async with open_screen(LessonScreen(lesson)) as user:
        while user.screen.slide < len(lesson.slides):
            assert f"{lesson.source}, line" not in user.screen.slide_state.prepared.say
            if question := open_question(user):
                asked += 1
                wrong = next((str(n) for n, one in enumerate(question.options, 1) if not one.right), None)
                right = next((str(n) for n, one in enumerate(question.options, 1) if one.right), None)
                if question.is_move:
                    shown = {spot.target for spot in user.screen.canvas_view.canvas.spots if spot.visible}
                    moves += bool(wrong) and all(one.target in shown for one in question.options)
                if wrong or not right:
                    await user.press(*([wrong] if wrong else ["-", "7", "7", "7", "enter"]))
                    assert "✗" in user.sees() and open_question(user)
                await user.press(*([right] if right else [*question.solution().label, "enter"]))
                assert "✓" in user.sees() and not open_question(user)
            await user.press("right")
        assert "end of the lesson" in user.sees()
    assert moves >= 3 and asked > moves and 5 <= lesson.minutes <= 12
    assert read_progress()[name].finished


@pytest.mark.parametrize("name", course_files())
async def test_a_clicker_presents_a_whole_lesson_at_60_by_16(name):
    lesson = find_lesson(name)
    async with open_screen(LessonScreen(lesson, presenting=True), (60, 16), light=True) as user:
        while user.screen.slide < len(lesson.slides):
            scene = user.screen.slide_state.scene(user.screen._pages(), True)
            for text, _ in scene.words:
                assert all(line in user.sees() for part in text.split("\n") for line in wrap(part, 58))
            assert bool(scene.words[0][0].startswith("✓")) == user.screen.slide_state.solved
            await user.press("pagedown")
        await user.press("pageup")
        assert user.screen.slide == len(lesson.slides) - 1
    assert not read_progress()


async def test_one_key_tries_a_sentence_and_progress_is_remembered():
    async with open_screen(LessonScreen(find_lesson("3"))) as user:
        await user.press("right", "right")
        assert "Answer first" in user.sees()
        await user.press("1", "t")
        await user.type("Zebras graze")
        assert "Zebras" in user.sees() and "greedy" in user.sees()
        await user.press("q")
        assert "2/14" in user.sees()
    async with open_screen(CourseScreen()) as user:
        assert "at 2/14" in user.sees()
        await user.press("down", "down", "enter")
        assert "Be the decoder" in user.sees()


async def test_a_progress_file_that_is_not_understood_is_left_alone():
    progress_path().parent.mkdir(parents=True)
    progress_path().write_text('{"version": 99}')
    async with open_screen(LessonScreen(find_lesson("3"))) as user:
        await user.press("right")
        assert "progress not saved" in user.sees()
    assert progress_path().read_text() == '{"version": 99}'


def answers(seed):
    runner = LessonRunner(practice_lesson(seed))
    return [runner.prepare(number).question.solution() for number in range(len(runner.lesson.slides))]


def test_practice_is_fresh_for_each_seed_and_always_works():
    assert answers(1) == answers(1)
    assert len({tuple(one.label for one in answers(seed)) for seed in range(25)}) == 25


START = "title: T\nslides:\n  - lab: scores\n    file: samples/fruit-flies.json\n    say: Hello\n"


@pytest.mark.parametrize(
    ("more", "line", "cause"),
    [
        ("  - says: Hello", 6, "Did you mean 'say'"),
        ("  - say: Note: this", 6, "quotes"),
        ("  - say: Hi\n    step: soon", 7, "not a whole number"),
        ("  - say: Hi\n    step: 99", 6, "no step 99"),
        ("  - say: Hi\n    decoder: eisner", 6, "does not work on chain"),
        ("  - say: Hi\n    set: {beam: 0}", 7, "at least 1"),
        ("  - say: Hi\n    lab: tagging", 7, "Unknown lab"),
        ("  - say: Hi\n    pin: {9: N}", 6, "no word 9"),
        ("  - say: Look at step #2", 6, "starts a comment"),
        ("  - say: Hi\n    beam: 2", 7, "set: "),
        ("  - ask: How much?", 6, "`fact` or a `right`"),
        ("  - ask: Which?\n    choices: [a, b]\n    fact: output", 6, "none of the choices"),
        ("  - say: Hi\n    expect: {score: 1}", 6, "but it is 27"),
        ("  - say: \"{__import__('os').getcwd()}\"", 6, "Unknown fact"),
        ("  - say: !!python/object/apply:os.getcwd []", 6, "expected text"),
    ],
)
def test_a_faulty_lesson_gets_its_line(tmp_path, more, line, cause):
    path = tmp_path / "lesson.yaml"
    path.write_text(START + more + "\n")
    with pytest.raises(DecodelabError, match=f"line {line}: .*{cause}".replace("`", ".")):
        LessonRunner(find_lesson(str(path))).prepare(1)


def test_facts_follow_the_picture_when_it_shows_probabilities(tmp_path):
    path = tmp_path / "lesson.yaml"
    table = "      probabilities A B\n      one .5 .25\n      two .1 .4\n"
    path.write_text(f"title: T\nslides:\n  - table: |\n{table}    say: '{{{{x}}}} is {{score}}'\n")
    assert LessonRunner(find_lesson(str(path))).prepare(0).say == "{x} is 0.20"


async def test_further_reading_names_the_edition_and_the_chapter(tmp_path):
    path = tmp_path / "lesson.yaml"
    path.write_text(f"reading: [Notes, eisenstein 7, 'slp A.4, Viterbi']\n{START}")
    async with open_screen(LessonScreen(find_lesson(str(path)))) as user:
        await user.press("right")
        assert (
            "draft of 6 January 2026) • Appendix A, Hidden Markov Models, section A.4: Viterbi"
            in user.reads()
        )
        assert "(MIT Press, 2019) • Chapter 7, Sequence labeling Also • Notes" in user.reads()
    path.write_text(f"reading: [slp 99]\n{START}")
    with pytest.raises(DecodelabError, match="line 1: the chapters"):
        find_lesson(str(path))


@pytest.mark.parametrize(("size", "presses"), [((80, 24), 0), ((60, 16), 1)])
async def test_a_question_stays_with_its_words_where_both_fit(tmp_path, size, presses):
    words = " ".join(["The numbers that you need for this question are all here."] * 3)
    path = tmp_path / "lesson.yaml"
    path.write_text(START.replace("Hello", words) + "    ask: How much?\n    fact: score\n")
    async with open_screen(LessonScreen(find_lesson(str(path))), size) as user:
        assert words in user.reads() and ("How much?" in user.sees()) == (not presses)
        await user.press(*["right"] * presses)
        assert "How much?" in user.sees()


def test_a_table_of_weights_multiplies_along_a_path(tmp_path):
    path = tmp_path / "lesson.yaml"
    table = "      weights A B\n      one 3 1\n      two 0 2\n      from A 1 4\n      from B 1 3\n"
    say = "'{score for A B} of {z} is {probability for A B}, and {probability for A A}'"
    path.write_text(f"title: T\nslides:\n  - table: |\n{table}    probabilities: on\n    say: {say}\n")
    assert LessonRunner(find_lesson(str(path))).prepare(0).say == "24 of 30 is 0.80, and 0"
    path.write_text(path.read_text().replace("one 3", "one -3"))
    with pytest.raises(DecodelabError, match="-3 is no weight"):
        find_lesson(str(path))


def test_a_hidden_markov_model_opens_in_probabilities(tmp_path):
    path = tmp_path / "lesson.yaml"
    path.write_text(START.replace("fruit-flies", "ice-cream").replace("Hello", "'{cell hot at 1} of {z}'"))
    assert LessonRunner(find_lesson(str(path))).prepare(0).say == "0.32 of 0.0286"


def test_a_word_of_its_title_finds_a_lesson_if_no_other_has_it():
    assert find_lesson("Viterbi").title == find_lesson("tagging").title
    with pytest.raises(DecodelabError, match="Unknown lesson 'search'"):
        find_lesson("search")
