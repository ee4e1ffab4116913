"""The shape in which a structure's answers are drawn, where they have one."""

from collections.abc import Sequence

from engine.core.arc_scores import ArcScores
from engine.core.factor_graph import FactorGraph
from engine.core.link_scores import AntecedentScores
from engine.core.scores import Output, Scores
from engine.core.text_scores import TextScores
from explorer.drawing.analysis.shaped_lanes import ShapedLanes
lazy from explorer.drawing.analysis.arc_lanes import ArcLanes
lazy from explorer.drawing.analysis.image_lanes import ImageLanes
lazy from explorer.drawing.analysis.text_lanes import TextLanes
lazy from explorer.drawing.graphs.layout import layout_of


def shaped_lanes(scores: Scores, outputs: Sequence[Output]) -> ShapedLanes | None:
    """None for a structure whose answers read best as rows of names."""
    if not all(outputs):
        return None
    if isinstance(scores, ArcScores | AntecedentScores):
        return ArcLanes(scores, outputs)
    if isinstance(scores, TextScores):
        return TextLanes(scores, outputs)
    if isinstance(scores, FactorGraph) and (layout := layout_of(scores)).is_grid:
        return ImageLanes(scores, layout)
    return None
