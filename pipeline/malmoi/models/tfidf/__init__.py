"""TF-IDF weights and search."""

from pathlib import Path
from typing import TYPE_CHECKING

from malmoi.corpus.export import write_lines
from malmoi.models.model import Built, Export, Figures, Model
from malmoi.models.tfidf.stage import TFIDF
from malmoi.support.arrays import changes

if TYPE_CHECKING:
    from malmoi.models.tfidf.model import Tfidf


def _load(build: Built) -> "Tfidf":
    from malmoi.models.tfidf.model import Tfidf

    return Tfidf(build)


def _write_sentences(build: Built, path: Path) -> None:
    shards = (
        (shard["term"], changes(shard["doc"].to_numpy(), shard["sentence"].to_numpy()))
        for shard in build.tables["terms"].shards()
    )
    write_lines(shards, path)


def _retrieval(build: Built, path: Path, method: str = "bm25") -> Figures:
    from malmoi.models.tfidf.evaluate import evaluate_retrieval

    return evaluate_retrieval(build.ranking(method), build.tables["documents"], path)


MODEL = Model(
    stage=TFIDF,
    load=_load,
    preview=lambda tfidf: tfidf.keywords(k=5),
    exports={"sentences": Export(_write_sentences)},
    evaluations={"retrieval": _retrieval},
)
