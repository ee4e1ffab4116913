"""The jobs, through Python, the command line and the screen. A name gives the usual size."""

from collections.abc import Callable, Iterator
from functools import partial

import engine
from benchmarks.features.inputs import HOMEWORK, Inputs
from explorer.export.notebook import inline_page
from explorer.labs.opening import open_in_memory

TOKEN_CLASSIFIER = "dslim/bert-base-NER"
LABELS = ["O", *(f"{edge}-{kind}" for kind in ("PER", "LOC", "ORG", "MISC") for edge in "BI")]
Command = tuple[str, list[object]]


def calls(inputs: Inputs) -> Iterator[tuple[str, Callable[[], object]]]:
    moves = inputs.random.normal(size=(len(LABELS), len(LABELS)))
    logits = inputs.normal(64, 30, len(LABELS))
    chains = engine.Batch(logits, moves, labels=LABELS, scheme="iob2")
    trees, links = engine.Batch(arcs=inputs.normal(64, 26, 26)), engine.Batch(links=inputs.normal(64, 30, 30))
    labelled = engine.Batch(arcs=inputs.normal(16, 26, 26, 37), relations=list(map(str, range(37))))
    mistaken = [answers[0].output for answers in engine.decode(engine.Batch(logits, moves.T, labels=LABELS))]
    pins = [{3: {"B-PER", "B-LOC"}}] * len(logits)
    yield "64 chains: the 5 best", partial(engine.decode, chains, k=5)
    yield "64 chains: greedy", partial(engine.decode, chains, "greedy")
    yield "64 chains: a beam of 4", partial(engine.decode, chains, "beam")
    yield "64 chains: pinned and decoded", lambda: engine.decode(engine.constrain(chains, pin=pins))
    yield "64 chains: 10 samples", partial(engine.sample, chains, 10)
    yield (
        "64 chains: a span's probability",
        lambda: [engine.span_probability(one, 3, 5, "PER") for one in chains],
    )
    yield "64 chains: check_decoder", partial(engine.check_decoder, chains, mistaken)
    yield "64 trees: the 5 best", partial(engine.decode, trees, k=5)
    yield "16 labelled trees: the best", partial(engine.decode, labelled)
    yield "16 labelled trees: marginals", partial(engine.marginals, labelled)
    yield "64 sets of links: the best", partial(engine.decode, links)
    yield "64 sets of links: the 5 best", partial(engine.decode, links, "beam", beam=5, k=5)
    yield "Baum-Welch, 300 days", partial(engine.baum_welch, engine.read_scores(inputs.diary(300)), 10)

    texts, document = inputs.texts(2000), " ".join(inputs.texts(2000))
    yield "annotate a document of 2,000 words", partial(engine.annotate, document)
    yield "annotate its sentences apart", partial(engine.annotate, texts)
    annotated = engine.annotate(document)
    yield "that document as CoNLL-U and a dict", lambda: (annotated.to_conllu(), annotated.to_dict())
    yield "that document in a notebook", annotated._repr_html_
    for task in ("tag", "parse", "coref", "link", "sense"):
        yield f"Model({task!r}).predict on its sentences", partial(engine.Model(task).predict, texts)
    yield "train a tagger on 2,000 words", partial(engine.train, "tag", inputs.sentences(2000))
    opening, _ = open_in_memory(engine.Model("tag", split=True).scores(inputs.one_sentence(20)), {}, None)
    yield "a notebook's page for 20 words", partial(inline_page, [("", opening)], "")
    prompt = engine.Model("lm").scores("The people")
    yield "score_text on 200 words", partial(engine.score_text, prompt, inputs.one_sentence(200))


def commands(inputs: Inputs) -> Iterator[Command]:
    for name, path in inputs.layouts(15_000).items():
        model = ["--model", "en-ner"] if name == "spans.jsonl" else []
        for verb in ("predict", "eval"):
            yield f"{verb} tag on {name}, 15,000 words", [verb, "tag", path, *model]
    text, short = inputs.text_file(5000), inputs.text_file(300)
    for task in ("tag", "parse"):
        yield f"predict {task} --json, 5,000 words", ["predict", task, text, "--json"]
    yield "annotate, 5,000 words", ["annotate", text]
    yield "annotate --each line, 5,000 words", ["annotate", text, "--each", "line"]
    yield "annotate --large, 300 words", ["annotate", short, "--large"]
    for task, model in {"tag": "upos", "parse": "parse", "coref": "coref", "sense": "senses"}.items():
        yield f"en-{model}-large, 300 words", ["predict", task, short, "--model", f"en-{model}-large"]
    yield "a token classifier, 300 words", ["predict", "tag", short, "--model", TOKEN_CLASSIFIER]

    yield "decode a batch of 64, with its check", ["decode", inputs.batch_file(64), "--json"]
    yield "decode a BIF network of 40", ["decode", inputs.bayesian_network(40), "--marginals"]
    yield "Baum-Welch, 300 days", ["decode", inputs.diary(300), "--baum-welch", 10]
    tokens = ["--min-tokens", 30 * inputs.times, "--max-tokens", 31 * inputs.times]
    yield "min-p and typical-p, 30 tokens", ["generate", "The", "--min-p", 0.05, "--typical-p", 0.9, *tokens]
    yield (
        "a beam with no repeats, 30 tokens",
        ["generate", "The", "--beam", 4, "--no-repeat-ngram", 2, *tokens],
    )
    yield "a draft, 30 tokens", ["generate", "The", "--draft", "en-words", *tokens]
    letters = ["--model", "surname-letters", "--regex", "[A-Z][a-z]{3,8}ov", "--k", 10 * inputs.times]
    yield "a regular expression, 10 texts", ["generate", *letters]

    yield "mark 30 hand-ins", ["mark", HOMEWORK, inputs.hand_ins(30), "-o", inputs.folder / "marks.csv"]
    page = ["-o", inputs.folder / "page.html"]
    yield "export a lesson (of one size)", ["export", "lesson", "tagging", *page]
    for lab in ("tag", "parse"):
        yield f"export {lab}, 10 words", ["export", lab, inputs.one_sentence(10), "--split", *page]


def screens(inputs: Inputs) -> Iterator[Command]:
    sentence = [inputs.one_sentence(15), "--split"]
    for task, model in {"tag": "en-upos-large", "parse": "en-parse-large"}.items():
        yield f"{model}, 15 words", [task, *sentence, "--model", model]
    yield "en-coref-large, 100 words", ["coref", inputs.one_sentence(100), "--model", "en-coref-large"]
    yield "linking, 100 words", ["link", " ".join(inputs.texts(100))]
    for view in ("transitions", "marginals", "k best"):
        yield f"a tree's {view}, 15 words", ["parse", *sentence, "--view", view]
    yield "forward-backward, 15 words", ["tag", *sentence, "--decoder", "forward-backward"]
    yield "three decoders compared, 15 words", ["tag", *sentence, "--view", "compare"]
    yield "Baum-Welch, 12 days", ["scores", inputs.diary(12), "--view", "baum-welch"]
    yield "a BIF network of 10", ["scores", inputs.bayesian_network(10), "--decoder", "bp"]
    yield "one of a batch of 64", ["scores", inputs.batch_file(64), "--item", 7]
    tokens = ["--min-tokens", 20 * inputs.times, "--max-tokens", 21 * inputs.times]
    for view in ("surprise", "side by side"):
        yield f"{view}, 20 tokens", ["lm", "The people", *tokens, "--view", view]
