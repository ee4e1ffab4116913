"""Random tables, handing in and marking. The keys here are found by enumeration, without the engine."""

import csv
import json
import math
import random
import shutil
from itertools import pairwise, product
from pathlib import Path

import pytest

from engine.core.errors import DecodelabError
from explorer.drawing.story import MoveOption
from explorer.lessons.catalogue import find_lesson
from explorer.lessons.hand_in import AnswerSheet, read_hand_in, written_answer
from explorer.lessons.random_table import random_table
from explorer.lessons.runner import LessonRunner, SlideQuestion, read_number
from explorer.lessons.table_shape import read_shape
from explorer.screens.homework import HomeworkScreen
from explorer.screens.lesson import LessonScreen
from tests.screens import open_screen

SAMPLE = "samples/homework.yaml"
STORED = Path(__file__).parent / "stored"


def path_score(table, path):
    emitted = sum(row[label] for row, label in zip(table["emissions"], path, strict=False))
    return emitted + sum(table["transitions"][before][after] for before, after in pairwise(path))


def ranked_paths(table, length=None):
    paths = product(range(len(table["labels"])), repeat=length or len(table["tokens"]))
    return sorted(paths, key=lambda path: -path_score(table, path))


def beam_path(table, width):
    beam = [()]
    for _ in table["tokens"]:
        longer = [(*path, label) for path in beam for label in range(len(table["labels"]))]
        beam = sorted(longer, key=lambda path: -path_score(table, path))[:width]
    return beam[0]


def observations_probability(model):
    seen = [model["symbols"].index(token) for token in model["tokens"]]
    return sum(
        model["start"][states[0]]
        * math.prod(model["transitions"][before][after] for before, after in pairwise(states))
        * math.prod(model["emissions"][state][symbol] for state, symbol in zip(states, seen, strict=True))
        for states in product(range(len(model["states"])), repeat=len(seen))
    )


def best_tree_score(table):
    words = range(1, len(table["tokens"]) + 1)

    def is_tree(heads):
        reached = list(words)
        for _ in words:
            reached = [word and heads[word - 1] for word in reached]
        return heads.count(0) == 1 and not any(reached)

    trees = filter(is_tree, product(range(len(words) + 1), repeat=len(words)))
    return max(sum(table["arcs"][heads[word - 1]][word] for word in words) for heads in trees)


def key_for(student):
    first, second, model, tree = find_lesson(SAMPLE, student=student).random_tables
    best = ranked_paths(first)[0]
    return {
        "path": str(path_score(first, (0, 1, 2))),
        "greedy": str(path_score(first, beam_path(first, 1))),
        "cell": str(max(path_score(first, (label, 1)) for label in range(3))),
        "best": str(path_score(first, best)),
        "first-label": "NVA"[best[0]],
        "backpointer": "NVA"[next(path[0] for path in ranked_paths(second, 2) if path[1] == 2)],
        "forward": f"{observations_probability(model):.4f}",
        "tree": str(best_tree_score(tree)),
    }


def hand_in(folder, student, answers, name=None, **changes):
    path = folder / (name or f"{len(list(folder.iterdir())):02}.json")
    sheet = AnswerSheet(find_lesson(SAMPLE, student=student), str(path))
    sheet.hand_in.answers.update(answers)
    sheet.save()
    path.write_text(json.dumps(json.loads(path.read_text("utf-8")) | changes))
    return path


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "class").mkdir()
    return tmp_path / "class"


def marked(cli, folder):
    status, out, err = cli("mark", SAMPLE, folder, "-o", folder / "marks.csv")
    assert status == 0, err
    with (folder / "marks.csv").open(encoding="utf-8-sig", newline="") as sheet:
        return {row["student"]: row for row in csv.DictReader(sheet)}, out, err


def test_thirty_hand_ins_with_known_mistakes_get_the_right_marks(cli, folder):
    chance, expected = random.Random(1), {}
    for number in range(30):
        student, key = f"s{number}", key_for(f"s{number}")
        answers, marks = dict(key), dict.fromkeys(key, "1")
        for name in chance.sample([name for name in key if name != "best"], number % 4):
            wrong = "VAN"["NVA".index(key[name])] if key[name] in "NVA" else str(float(key[name]) + 0.01)
            answers[name] = chance.choice([wrong, wrong, "", None])
            marks[name] = "" if answers[name] is None else "0"
        if number % 3:
            # The commonest mistake is to take greedy's path for the best.
            answers["best"], marks["best"] = key["greedy"], "0"
        expected[student] = marks | {"total": str(list(marks.values()).count("1")), "notes": ""}
        hand_in(folder, student, answers, total=8, score=100, marks=dict.fromkeys(key, 1))
    rows, out, err = marked(cli, folder)
    assert {
        student: {name: row[name] for name in expected[student]} for student, row in rows.items()
    } == expected
    assert out.split("asks\n")[1].split()[:4] == ["best", "20", "of", "30"] and "30 students" in out
    assert "Not marked" not in err and marked(cli, folder)[0] == rows


def test_damaged_and_duplicate_files_are_reported_and_the_rest_are_marked(cli, folder):
    whole = hand_in(folder, "ann", key_for("ann"), "ann.json", saved="2030-01-02T00:00:00+00:00").read_bytes()
    (folder / "late").mkdir()
    (folder / "late/copy.txt").write_bytes(b"\xef\xbb\xbf" + whole)
    hand_in(folder, "ANN", {}, "a-draft.json", saved="2030-01-01T00:00:00+00:00")
    hand_in(folder, "bob", key_for("ann"), "copied.json", tables=json.loads(whole)["tables"])
    hand_in(folder, "cy", {"first-label": "Q", "best": "nan"}, "odd.json")
    damaged = {"cut": whole[:60], "empty": b"", "photo": b"\xff\xd8\xff\xe0", "list": b"[1]"}
    damaged |= {"deep": b"[" * 100_000, "huge": b" " * 1_000_001}
    for name, content in damaged.items():
        (folder / name).write_bytes(content)
    edits = {"other": {"homework": "Week 9"}, "nobody": {"student": " "}, "newer": {"hand-in": 2}}
    edits |= {"nested": {"answers": {"best": [1]}}, "escape": {"student": "a\x1b[2J"}}
    for name, changes in edits.items():
        (folder / name).write_text(json.dumps(json.loads(whole) | changes))
    (folder / ".DS_Store").write_bytes(b"\0")
    rows, out, err = marked(cli, folder)
    assert list(rows) == ["ann", "bob", "cy"] and rows["ann"]["total"] == "8" and rows["cy"]["total"] == "0"
    assert "copy.txt has the same answers" in rows["ann"]["notes"] and "would get 0" in rows["ann"]["notes"]
    assert "other tables" in rows["bob"]["notes"] and int(rows["bob"]["total"]) < 5
    assert rows["cy"]["notes"].count("not one that could be given") == 2
    assert all(f"Not marked: {folder / name}: " in err for name in damaged | edits)
    causes = {
        "cut": "not JSON",
        "huge": "at most",
        "newer": "newer release",
        "nobody": "id",
        "other": "Week 9",
    }
    for name, cause in causes.items():
        assert cause in err.split(f"{folder / name}: ")[1].split("\n")[0]
    assert "11 files could not be marked" in out and "Duplicate" in err


def test_ids_stay_text_in_a_spreadsheet(cli, folder):
    cells = {
        "007": '="007"',
        "7": '="7"',
        "1e5": '="1e5"',
        "3/4": '="3/4"',
        "MAR1": '="MAR1"',
        "true": '="true"',
    }
    cells |= {"=1+1": "'=1+1", "@x": "'@x", "-2": "'-2", '1"&A1&"': '\'1"&A1&"', "Zoë, b": "Zoë, b"}
    for student in cells:
        hand_in(folder, student, {})
    assert set(marked(cli, folder)[0]) == set(cells.values())


def test_marking_replaces_no_hand_in_and_needs_one(cli, folder):
    assert "no hand-in" in cli("mark", SAMPLE, folder)[2]
    assert "not a folder" in cli("mark", SAMPLE, folder / "absent")[2]
    path = hand_in(folder, "ann", {})
    before = path.read_bytes()
    assert cli("mark", SAMPLE, folder, "-o", path)[0] == 2 and path.read_bytes() == before
    assert "ann" in cli("mark", SAMPLE, folder)[1]


def test_a_stored_hand_in_keeps_its_marks(cli, folder):
    """Its tables are drawn again. If they have changed, work that students have handed in is spoilt."""
    shutil.copy(STORED / "1/hand-in.json", folder)
    status, out, err = cli("mark", STORED / "1/homework.yaml", folder)
    assert (status, err) == (0, "") and "mean 3.0 of 3" in out


async def test_the_first_answer_is_handed_in_and_work_goes_on_where_it_stopped(cli, folder):
    lesson, key, path = find_lesson(SAMPLE, student="007"), key_for("007"), str(folder / "mine.json")
    async with open_screen(HomeworkScreen(lesson, AnswerSheet(lesson, path))) as user:
        await user.press("right")
        assert "first answer is the one handed in" in user.sees() and "007" in user.sees()
        await user.press("-", "enter", *key["path"], "enter", "right")
        await user.press(*"999", "enter", *key["greedy"], "enter", "right", "r")
    async with open_screen(HomeworkScreen(lesson, AnswerSheet(lesson, path))) as user:
        assert "What does the best path score?" in user.sees()
        await user.press("home", "right", "]")
        assert "Already handed in: 999" in user.sees()
        await user.press(*key["greedy"], "enter", "]", "]", "]", str("NVA".index(key["first-label"]) + 1))
        await user.press("]", str("NVA".index(key["backpointer"]) + 1), "]", "]", "]")
        assert "5 of 8 questions. Slides still open: 5, 8, 9." in user.reads()
    (row,) = marked(cli, folder)[0].values()
    assert [row[name] for name in key] == ["1", "0", "0", "", "1", "1", "", ""]


def test_two_windows_keep_each_others_answers(folder):
    lesson, path = find_lesson(SAMPLE, student="ann"), str(folder / "mine.json")
    first, second = AnswerSheet(lesson, path), AnswerSheet(lesson, path)
    first.record(1, "1")
    second.record(1, "2")
    second.record(2, "3")
    assert list(read_hand_in(path).answers.values())[:3] == ["1", "3", None]


def test_handing_in_replaces_no_other_file(cli, folder):
    (folder / "essay.txt").write_text("Mine")
    for path, cause in ((folder / "essay.txt", "no hand-in"), (hand_in(folder, "bob", {}), "bob's")):
        before = path.read_bytes()
        status, _, err = cli("lesson", SAMPLE, "--student", "ann", "--hand-in", path)
        assert status == 2 and cause in err and path.read_bytes() == before
    assert "--student" in cli("lesson", SAMPLE, "--hand-in", folder / "mine.json")[2]


def test_choices_that_read_alike_are_told_apart():
    options = tuple(MoveOption(place, "she", place == 1, "") for place in range(2))
    assert [written_answer(SlideQuestion("", "", options), one) for one in options] == ["she", "she (2)"]


@pytest.mark.parametrize(
    ("typed", "value"),
    [("83,521", 83521), ("0,125", 0.125), ("2,5", 2.5), ("-1,000.5", -1000.5), ("1,2,3", None)],
)
def test_a_comma_is_read_as_it_was_meant(typed, value):
    assert read_number(typed) == value


@pytest.mark.parametrize(("words", "labels"), [("3", "3"), ("5", "4")])
def test_a_chain_has_the_properties_asked_for(words, labels):
    shape = read_shape({"words": words, "labels": labels, "where": "greedy fails, beam:2 succeeds"})
    tables = [random_table(shape, str(seed)) for seed in range(15)]
    assert len(set(map(json.dumps, tables))) == 15
    for table in tables:
        best, second, *_ = ranked_paths(table)
        assert beam_path(table, 1) != best == beam_path(table, 2)
        assert path_score(table, best) > path_score(table, second)


def write_lesson(tmp_path, *slides):
    path = tmp_path / "homework.yaml"
    path.write_text("title: T\nslides:\n" + "".join(f"  - {{say: Hi, {slide}}}\n" for slide in slides))
    return str(path)


def test_a_table_depends_on_the_student_and_not_on_the_slides_around_it(tmp_path):
    def tables(student, *slides):
        return find_lesson(write_lesson(tmp_path, *slides), student=student).random_tables

    first, second = tables("ab1", "random: {words: 4}", "random: {words: 4}")
    assert first != second and first != tables("ab2", "random: {words: 4}")[0]
    assert first == tables("AB1", "random: {kind: tree}", "random: {words: 4}")[1]
    assert first != tables("ab1", "random: {words: 4, seed: week 2}")[0]


@pytest.mark.parametrize(
    ("slide", "cause"),
    [
        ("random: {words: 99}", "2 to 8 words"),
        ("random: {labels: N N}", "twice"),
        ("random: {wrods: 3}", "Did you mean 'words'"),
        ("random: {where: greedy fail}", "Did you mean 'greedy fails'"),
        ("random: {kind: tree, labels: 3}", "no .labels."),
        ("random: {kind: hmm, words: a b}", "Unknown symbol"),
        ("random: {where: [greedy fails, greedy succeeds]}", "twice"),
        ("random: {words: 2, where: 'beam:2 fails'}", "no table"),
        ("random: {words: 3}, text: Dogs bark", "no other"),
    ],
)
def test_a_faulty_shape_gets_its_line(tmp_path, slide, cause):
    with pytest.raises(DecodelabError, match=f"line 3: .*{cause}"):
        find_lesson(write_lesson(tmp_path, slide))


def test_the_check_tries_other_students_tables(cli, tmp_path):
    example = LessonRunner(find_lesson(write_lesson(tmp_path, "random: {words: 3}"))).prepare(0)
    score = example.lab_view.session.run.best.score
    path = write_lesson(tmp_path, f"random: {{words: 3}}, expect: {{score: {score}}}")
    assert "With --student" in cli("lesson", path, "--check")[2]
    assert "30 students work" in cli("lesson", SAMPLE, "--check")[1]


async def test_an_hmms_tables_say_what_was_observed():
    lesson = find_lesson(SAMPLE, student="007")
    async with open_screen(LessonScreen(lesson, False, 7), (80, 24)) as user:
        assert f"observed: {' '.join(lesson.random_tables[2]['tokens'])}" in user.sees()


async def test_a_small_projector_shows_every_label_of_a_table_to_add_up():
    async with open_screen(LessonScreen(find_lesson("greedy"), True, 6), (60, 16)) as user:
        assert ["N", "V", "P", "D"] * 2 in [line.split() for line in user.sees().splitlines()]


def test_a_slide_names_a_beam_as_a_comparison_does(tmp_path):
    path = tmp_path / "own.yaml"
    path.write_text("title: T\nslides:\n  - {random: {words: 3}, decoder: 'beam:3', say: Look.}\n")
    state = find_lesson(str(path)).slides[0].setup.state
    assert (state.decoder, state.settings.beam) == ("beam", 3)
