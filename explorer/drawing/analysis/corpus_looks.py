"""Which look a corpus's list has."""

from collections.abc import Sequence

from engine.analysis.survey import Finding
from engine.core.arc_scores import ArcScores
from engine.core.class_scores import ClassScores
from engine.core.text_scores import TextScores
from engine.models.coref.model import CorefDetail
from explorer.drawing.analysis.corpus import CorpusLook
lazy from explorer.drawing.classifiers.corpus_classes import ClassesLook
lazy from explorer.drawing.coref.corpus_documents import DocumentsLook
lazy from explorer.drawing.generation.corpus_texts import TextsLook
lazy from explorer.drawing.trees.corpus_trees import TreesLook


def look_of(findings: Sequence[Finding]) -> CorpusLook:
    case = findings[0].case if findings else None
    if case is None:
        return CorpusLook()
    if isinstance(case.scores, ArcScores):
        return TreesLook()
    if isinstance(case.scores, TextScores) and case.gold is None and case.predicted is None:
        return TextsLook(findings[0])
    if isinstance(case.scores, ClassScores):
        return ClassesLook(findings)
    return DocumentsLook() if isinstance(case.detail, CorefDetail) else CorpusLook()
