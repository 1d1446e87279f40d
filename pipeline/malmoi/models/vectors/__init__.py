"""Word2Vec and fastText vectors."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from malmoi.errors import InputError
from malmoi.models.model import Built, Export, Figures, Model
from malmoi.models.vectors.stage import FASTTEXT, WORD2VEC

if TYPE_CHECKING:
    import pandas as pd

    from malmoi.models.vectors.model import Vectors


def vectors_of(build: Built, model: str | None = None) -> "Vectors":
    """The named vector model. By default word2vec, if the build has it."""
    if model is None:
        has_only_fasttext = build.has("fasttext") and not build.has("word2vec")
        model = "fasttext" if has_only_fasttext else "word2vec"
    if model not in ("word2vec", "fasttext"):
        raise InputError(f'"{model}" is not a vector model. Choose word2vec or fasttext.')
    vectors: Vectors = build.model(model)
    return vectors


def _load(stage: str, build: Built) -> "Vectors":
    from malmoi.models.vectors.model import Vectors

    return Vectors(build, stage)


def _preview(vectors: "Vectors") -> "pd.DataFrame":
    import pandas as pd

    rows = []
    for term in vectors.terms[:5]:
        nearest = vectors.similar(term, 5)["term"]
        rows.append((term, ", ".join(nearest)))
    return pd.DataFrame(rows, columns=["term", "nearest"])


def _write_word2vec(
    build: Built, path: Path, model: str | None = None, binary: bool = False
) -> None:
    from malmoi.models.vectors.export import write_word2vec

    write_word2vec(vectors_of(build, model), path, binary=binary)


def _write_fasttext(build: Built, path: Path) -> None:
    from malmoi.models.vectors.export import write_fasttext

    write_fasttext(build.model("fasttext"), path)


def _evaluate(kind: str, build: Built, path: Path, model: str | None = None) -> Figures:
    from malmoi.models.vectors.evaluate import analogy, similarity, synonyms

    kinds = {"similarity": similarity, "analogy": analogy, "synonyms": synonyms}
    return kinds[kind](vectors_of(build, model), path)


WORD2VEC_MODEL = Model(
    stage=WORD2VEC,
    load=partial(_load, "word2vec"),
    preview=_preview,
    exports={"word2vec": Export(_write_word2vec, lambda path: {"binary": path.suffix == ".bin"})},
    evaluations={kind: partial(_evaluate, kind) for kind in ("similarity", "analogy", "synonyms")},
)
FASTTEXT_MODEL = Model(
    stage=FASTTEXT,
    load=partial(_load, "fasttext"),
    preview=_preview,
    exports={"fasttext": Export(_write_fasttext)},
)
