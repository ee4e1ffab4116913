import pytest

from engine.core.errors import DecodelabError, LimitError
from engine.data.conllu import multiword_tokens, read_conllu
from engine.data.source import Source
from engine.data.treebank import read_trees
from engine.inference.tree.shape import is_tree


def row(name, form="w", head="_", label="_"):
    return f"{name}\t{form}\t_\t_\t_\t_\t{head}\t{label}\t_\t_\n"


AWKWARD = (
    "# sent_id = a\n"
    + row("1-2", "vámonos")
    + row(1, "Hà Nội", 0, "root")
    + row(2, "5\u00a0000", 1, "obj")
    + row(3, "a\u2028b", 1, "obl")
    + row("3.1")
    + row(4, "_", 1, "punct")
    + "\n"
)


@pytest.fixture
def source_of(tmp_path):
    def write(text):
        (tmp_path / "in.conllu").write_bytes(text.encode())
        return Source(str(tmp_path / "in.conllu"))

    return write


@pytest.mark.parametrize(
    "saved",
    [
        AWKWARD,
        "\ufeff" + AWKWARD,
        AWKWARD.replace("\n", "\r\n"),
        AWKWARD.replace("\n", " \n"),
        AWKWARD.rstrip(),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(source_of, saved):
    (sentence,) = read_conllu(source_of(saved))
    assert sentence.words == ["Hà Nội", "5\u00a0000", "a\u2028b", "_"]
    assert multiword_tokens(sentence) == {1: (2, "vámonos")}
    assert sentence.written() == AWKWARD


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (row(1).replace("\t", " "), "line 1: CoNLL-U has 10 columns"),
        (row(1, ""), "line 1: the FORM column is empty"),
        (row(1, "w", 0, " root"), "line 1: the DEPREL column"),
        (row(1) + row(1), "line 2: the word's ID is '1', and should be 2"),
        (row("1-3") + row(1) + row(2), "line 1: this multiword token ends at word 3"),
        (row("1-2") + row(1) + row("2-3"), "line 3: .* overlaps"),
        (row(1) + row("1-2") + row(2), "line 2: .* straight before word 1"),
        (row(1) + row("2.1"), "line 2: the empty node"),
        (row("1-" + "9" * 5000), "line 1: the word's ID"),
        ("# only a comment\n", "no words"),
        ("# c\n" + row(1), "line 2: the HEAD of 'w' is blank"),
        (row(1, "w", 0) + row("1.1") + row(2, "x", 3), "line 3: the HEAD of 'x' is '3'"),
        (row(1, "w", 0) + row(2, "x", -1), "line 2: the HEAD"),
        (row(1, "w", 0) + row(2, "x", 3) + row(3, "y", 2), "line 2: the heads form a cycle"),
        (row(1, "w", 0) + row(2, "x", 0), "line 2: 'x' is a second root"),
    ],
)
def test_a_fault_is_named_with_its_line(source_of, text, message):
    with pytest.raises(DecodelabError, match=message):
        list(read_trees(source_of(text)))


def test_a_sentence_past_the_limit_is_refused_by_name_and_line(source_of):
    text = AWKWARD + "# sent_id = endless\n" + "".join(row(n, "w", n - 1) for n in range(1, 1002))
    with pytest.raises(LimitError, match="line 9: the sentence 'endless' has 1,001 words"):
        list(read_trees(source_of(text)))


def test_the_validators_good_files_are_written_back_unchanged(corpora):
    paths = list((corpora / "format-cases/conllu/valid").iterdir())
    assert len(paths) == 9
    for path in paths:
        written = "".join(tree.sentence.written() for tree in read_trees(Source(str(path))))
        assert written.encode() == path.read_bytes()


def test_the_validators_bad_files_give_a_message_or_the_tree_that_they_state(corpora):
    refused = 0
    for path in (corpora / "format-cases/conllu").glob("invalid-*/*"):
        try:
            trees = list(read_trees(Source(str(path))))
        except DecodelabError as error:
            assert f"{path}, line " in str(error)
            refused += 1
            continue
        rows = [line.split("\t") for line in path.read_text("utf-8").split("\n")]
        assert [head for tree in trees for head in tree.heads] == [int(r[6]) for r in rows if r[0].isdigit()]
        assert all(is_tree(tree.heads) for tree in trees)
    assert refused >= 35
