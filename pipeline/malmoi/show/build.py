"""`malmoi.Build`: a finished build, with its plots and what it shows in a notebook."""

from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from malmoi.builds.finished import FinishedBuild
from malmoi.show.displays import Rewrite, build_html, model_html

if TYPE_CHECKING:
    from malmoi.models.classifier.model import Classifier
    from malmoi.models.embeddings.model import Embeddings
    from malmoi.models.lm.model import LanguageModel
    from malmoi.models.pmi.model import Pmi
    from malmoi.models.tfidf.model import Tfidf
    from malmoi.models.topics.model import Topics
    from malmoi.models.vectors.model import Vectors
    from malmoi.show.plots.gallery import Gallery


class Build(FinishedBuild):
    """A finished build: its tables, its models and its plots.

    Close it, or use it in a `with` block.
    """

    # Only for editors and type checkers: a model that is not listed here is found all the same.
    lm: "LanguageModel"
    tfidf: "Tfidf"
    pmi: "Pmi"
    topics: "Topics"
    word2vec: "Vectors"
    fasttext: "Vectors"
    embeddings: "Embeddings"
    classifier: "Classifier"

    @cached_property
    def plot(self) -> "Gallery":
        from malmoi.show.plots.gallery import Gallery

        return Gallery(self)

    def _repr_html_(self) -> str:
        return build_html(self)

    def _load(self, stage: str) -> Any:
        """Give a model its display, so that no model needs to know HTML."""
        model = super()._load(stage)
        if hasattr(model, "__dict__") and self.has(stage):
            output = self.manifest.stages[stage]
            vars(model)["_repr_html_"] = partial(model_html, output, model)
        return model

    def _as_result(self, rewrite: dict[str, Any]) -> dict[str, Any]:
        return Rewrite(rewrite)
