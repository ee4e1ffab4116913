"""The table of structures and decoders. The command line, the menus and the help are built from it."""

from dataclasses import replace
from typing import Any, NamedTuple

from engine.core.errors import DecodelabError, unknown
from engine.core.lazy import load
from engine.core.problem import Problem
from engine.core.run import Marginals, Run
from engine.core.scores import Scores
from engine.core.settings import Settings

_PACKAGE = "engine.inference."


class Structure(NamedTuple):
    problem: str
    """Called with (scores, settings)."""
    marginals: str
    """Called with (scores, settings, decoder); empty if there are none."""
    default: str
    """The decoder for scores that come with no model."""
    settings: tuple[str, ...] = ()
    """The settings that shape the search space, whatever the decoder."""


class Decoder(NamedTuple):
    summary: str
    code: dict[str, str]
    """For each kind of scores, a function of (scores, settings, record) that gives a `Run`."""
    settings: tuple[str, ...] = ()
    exact: bool = False
    implies: tuple[tuple[str, Any], ...] = ()
    """Settings that the decoder always has."""
    defaults: tuple[tuple[str, Any], ...] = ()
    """Values for the settings that were left at None."""


STRUCTURES = {
    "chain": Structure("chain.problem:ChainProblem", "chain.forward_backward:marginals", "viterbi"),
    "tree": Structure("tree.problem:TreeProblem", "tree.marginals:marginals", "mst", ("multi_root",)),
    "links": Structure("clusters.links:LinkProblem", "clusters.links:marginals", "independent"),
    "clusters": Structure("clusters.problem:ClusterProblem", "", "beam"),
    "graph": Structure("graph.problem:GraphProblem", "graph.marginals:marginals", "junction-tree"),
    "lm": Structure("text.problem:TextProblem", "", "astar", ("repetition_penalty", "max_tokens")),
}


def _everywhere(code: str) -> dict[str, str]:
    return dict.fromkeys(STRUCTURES, code)


DECODERS = {
    "independent": Decoder(
        "the best choice at each position, ignoring all the others",
        {
            "chain": "search.independent:independent",
            "tree": "tree.greedy_heads:greedy_heads",
            "links": "search.independent:independent",
            "clusters": "clusters.links:closed_links",
        },
    ),
    "exhaustive": Decoder(
        "score every structure",
        _everywhere("search.exhaustive:exhaustive"),
        ("k", "length_penalty"),
        exact=True,
    ),
    "greedy": Decoder("take the best next move and never look back", _everywhere("search.greedy:greedy")),
    "beam": Decoder(
        "keep the K best hypotheses at each step",
        _everywhere("search.beam:beam"),
        ("beam", "merge", "selection", "k", "length_penalty", "organise"),
    ),
    "astar": Decoder(
        "extend the hypothesis with the best score plus estimate",
        _everywhere("search.astar:astar"),
        ("estimate", "weight", "k", "length_penalty"),
    ),
    "viterbi": Decoder(
        "the best path, by keeping the best way into each cell",
        {"chain": "chain.viterbi:viterbi"},
        ("k",),
        exact=True,
    ),
    "forward-backward": Decoder(
        "the probability of each label, summed over all paths",
        {"chain": "chain.forward_backward:forward_backward"},
    ),
    "eisner": Decoder(
        "the best tree without crossing arcs, from short spans to long",
        {"tree": "tree.eisner:eisner"},
        ("k",),
        exact=True,
        implies=(("projective", True),),
    ),
    "mst": Decoder(
        "the best tree of any shape (Chu-Liu-Edmonds)",
        {"tree": "tree.mst:mst"},
        ("k",),
        exact=True,
    ),
    "junction-tree": Decoder(
        "exact inference by eliminating variables",
        {"graph": "graph.junction_tree:junction_tree"},
        exact=True,
    ),
    "bp": Decoder(
        "loopy belief propagation: fast and approximate",
        {"graph": "graph.bp:bp"},
        ("damping", "product", "iterations"),
        defaults=(("product", "max"),),
    ),
    "sample": Decoder(
        "draw each token by its probability",
        {"lm": "text.sampling:sample"},
        ("temperature", "seed", "top_k", "top_p", "k"),
    ),
    "top-k": Decoder(
        "draw from the k likeliest tokens",
        {"lm": "text.sampling:sample"},
        ("top_k", "temperature", "seed", "top_p", "k"),
        defaults=(("top_k", 10),),
    ),
    "top-p": Decoder(
        "draw from the fewest tokens that hold probability p",
        {"lm": "text.sampling:sample"},
        ("top_p", "temperature", "seed", "top_k", "k"),
        defaults=(("top_p", 0.9),),
    ),
    "contrastive": Decoder(
        "probability, less a penalty for resembling what has been said",
        {"lm": "text.contrastive:contrastive"},
        ("alpha", "top_k"),
        defaults=(("top_k", 5),),
    ),
}

_ONLY_FOR_TEXT = ("length_penalty", "organise")
_NEVER_FOR_TEXT = ("merge", "estimate", "weight")


def decoders_for(kind: str) -> list[str]:
    return [name for name, decoder in DECODERS.items() if kind in decoder.code]


def settings_read(kind: str, decoder: str) -> list[str]:
    """The settings that make a difference to this decoder on this kind of scores."""
    names = DECODERS[decoder].settings + STRUCTURES[kind].settings
    return [name for name in names if name not in (_NEVER_FOR_TEXT if kind == "lm" else _ONLY_FOR_TEXT)]


def check_decoder(kind: str, decoder: str) -> None:
    if decoder not in DECODERS:
        raise unknown("decoder", decoder, decoders_for(kind))
    if kind not in DECODERS[decoder].code:
        fitting = ", ".join(decoders_for(kind))
        raise DecodelabError(
            f"The decoder '{decoder}' does not work on {kind} scores. Choose from: {fitting}."
        )


def settings_of(decoder: str, settings: Settings) -> Settings:
    """The settings with what the decoder implies, and its defaults, filled in."""
    row = DECODERS[decoder]
    changes = {name: value for name, value in row.defaults if getattr(settings, name) is None}
    changes.update(row.implies)
    return replace(settings, **changes) if changes else settings


def default_decoder(scores: Scores) -> str:
    """The exact decoder, or BP for a graph that is too wide for it."""
    if scores.kind == "graph" and not load(_PACKAGE + "graph.junction_tree:fits")(scores):
        return "bp"
    return STRUCTURES[scores.kind].default


def problem_for(scores: Scores, settings: Settings) -> Problem[Any]:
    problem: Problem[Any] = load(_PACKAGE + STRUCTURES[scores.kind].problem)(scores, settings)
    return problem


def run_decoder(scores: Scores, decoder: str, settings: Settings, record: bool = False) -> Run:
    """Decode. Only a run made with `record` is sure to have its steps."""
    check_decoder(scores.kind, decoder)
    function = load(_PACKAGE + DECODERS[decoder].code[scores.kind])
    run: Run = function(scores, settings_of(decoder, settings), record)
    return run


def find_marginals(scores: Scores, decoder: str, settings: Settings) -> Marginals:
    check_decoder(scores.kind, decoder)
    code = STRUCTURES[scores.kind].marginals
    if not code:
        raise DecodelabError(f"There are no marginals for {scores.kind} scores.")
    found: Marginals = load(_PACKAGE + code)(scores, settings_of(decoder, settings), decoder)
    return found
