"""The stages, in the order in which they run, and what their models declare."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

from malmoi.corpus.documents import documents_stage
from malmoi.corpus.letters import LETTERS_STAGE
from malmoi.corpus.morphemes import MORPHEMES
from malmoi.corpus.terms import TERMS
from malmoi.inputs.sources import Source
from malmoi.models.model import Model
from malmoi.store.stage import Stage

# A model comes after those whose tables it reads.
_DECLARATIONS = [
    "malmoi.models.lm:MODEL",
    "malmoi.models.tfidf:MODEL",
    "malmoi.models.pmi:MODEL",
    "malmoi.models.topics:MODEL",
    "malmoi.models.vectors:WORD2VEC_MODEL",
    "malmoi.models.vectors:FASTTEXT_MODEL",
    "malmoi.models.embeddings:MODEL",
    "malmoi.models.classifier:MODEL",
    "malmoi.queries:MODEL",
]

MODELS: dict[str, Model] = {model.stage.name: model for model in map(resolve_name, _DECLARATIONS)}
EXPORTS = {name: export for model in MODELS.values() for name, export in model.exports.items()}
EVALUATIONS = {
    name: score for model in MODELS.values() for name, score in model.evaluations.items()
}


def stages(sources: Sequence[Source], crashes: Sequence[int] = ()) -> list[Stage[Any]]:
    corpus: list[Stage[Any]] = [documents_stage(sources, crashes), MORPHEMES, TERMS, LETTERS_STAGE]
    return [*corpus, *(model.stage for model in MODELS.values())]


STAGES = {stage.name: stage for stage in stages([])}
