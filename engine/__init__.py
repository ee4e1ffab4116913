"""The decodelab engine: models, inference and learning, with no screen. docs/python.md describes it."""

from typing import TYPE_CHECKING, Any

from engine.core.lazy import load

if TYPE_CHECKING:
    from engine.api import Model, constrain, decode, marginals, read_scores
    from engine.core.arc_scores import ArcScores
    from engine.core.chain_scores import ChainScores
    from engine.core.errors import DecodelabError
    from engine.core.factor_graph import FactorGraph
    from engine.core.link_scores import LinkScores
    from engine.tasks.estimator import CRF

__all__ = [
    "CRF",
    "ArcScores",
    "ChainScores",
    "DecodelabError",
    "FactorGraph",
    "LinkScores",
    "Model",
    "constrain",
    "decode",
    "marginals",
    "read_scores",
]

# Imported on first use, so that `import engine` costs nothing.
_HOMES = {
    "CRF": "tasks.estimator",
    "ArcScores": "core.arc_scores",
    "ChainScores": "core.chain_scores",
    "DecodelabError": "core.errors",
    "FactorGraph": "core.factor_graph",
    "LinkScores": "core.link_scores",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'engine' has no attribute '{name}'")
    return load(f"engine.{_HOMES.get(name, 'api')}:{name}")
