"""Reading a query, rewriting it, and the files that carry its rewrites into search engines."""

from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from malmoi.models.model import Built, Export, Figures, Model
from malmoi.queries.reading import QueryReader
from malmoi.queries.rewrite.stage import REWRITE
from malmoi.support.files import user_path, write_text_lines

if TYPE_CHECKING:
    from malmoi.corpus.index import Index
    from malmoi.queries.heads import Heads
    from malmoi.queries.matching import Matcher
    from malmoi.queries.rewrite.model import Rewriter


class _Built(Built, Protocol):
    @property
    def queries(self) -> QueryReader: ...

    @property
    def index(self) -> "Index": ...

    @property
    def matcher(self) -> "Matcher": ...

    @property
    def heads(self) -> "Heads": ...


def _load(build: _Built) -> "Rewriter":
    from malmoi.queries.rewrite.model import Rewriter

    vectors = {name: build.model(name) for name in ("word2vec", "fasttext") if build.has(name)}
    settings = build.settings("rewrite")
    return Rewriter(
        build.tables,
        settings,
        build.queries,
        build.index,
        build.matcher,
        build.heads,
        vectors,
        build.shelf,
    )


def review_beside(synonyms: str | Path) -> Path | None:
    """Where the review file of a synonym file goes. A pipe has none."""
    path = user_path(synonyms)
    if path.exists() and not path.is_file():
        return None
    return (path.resolve() if path.is_symlink() else path).with_suffix(".review.csv")


def _write_synonyms(
    build: Built, path: Path, queries: str | Path | None = None, review: str | Path | None = None
) -> None:
    from malmoi.queries.engines.mapping import mapping_beside, write_mapping
    from malmoi.queries.engines.proposals import proposals
    from malmoi.queries.engines.review_file import write_review
    from malmoi.queries.engines.solr import synonym_lines
    from malmoi.queries.rewrite.log import read_log
    from malmoi.queries.rewrite.refusals import Refusals

    settings = build.settings("rewrite")
    log: dict[str, int] = read_log(user_path(queries)) if queries else {}
    rewriter = build.model("rewrite")
    pairs = proposals(rewriter, settings, log)
    write_text_lines(synonym_lines(pairs, Refusals(settings.review)), path)
    if review:
        write_review(pairs, rewriter, user_path(review), settings.review)
        known_words = [*rewriter.collection.lexicon.terms, *settings.protected]
        write_mapping(pairs, known_words, mapping_beside(user_path(review)))


def _write_nori(build: Built, path: Path, k: int = 200) -> None:
    from malmoi.models.new_words import new_words
    from malmoi.queries.engines.nori import dictionary_lines

    collection = build.model("rewrite").collection
    own_words = build.settings("morphemes").dictionary
    learned = new_words(build, k, min_count=1)["word"]
    lines = dictionary_lines(collection.lexicon, collection.dictionary, learned, own_words)
    write_text_lines(lines, path)


def _evaluate(build: Built, path: Path) -> Figures:
    from malmoi.queries.rewrite.evaluate import evaluate_rewrite

    return evaluate_rewrite(build.model("rewrite"), path)


MODEL = Model(
    stage=REWRITE,
    load=_load,
    exports={
        "synonyms": Export(_write_synonyms, lambda path: {"review": review_beside(path)}),
        "nori": Export(_write_nori),
    },
    evaluations={"rewrite": _evaluate},
)
