"""A finished build: its tables, and the models that answer from them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import cached_property, partial
from inspect import signature
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload

import pyarrow as pa

from malmoi.builds.usable import STAGE_OF_TABLE, UsableTables, output_of, usable_output
from malmoi.corpus.language import Language, Texts, as_list
from malmoi.corpus.lexicon import Lexicon
from malmoi.errors import InputError, MalmoiError, hint
from malmoi.models.model import Figures
from malmoi.models.vectors import vectors_of
from malmoi.queries.reading import QueryReader
from malmoi.stages import EVALUATIONS, EXPORTS, MODELS, STAGES
from malmoi.store.folder import Folder
from malmoi.store.manifest import Manifest
from malmoi.store.runner import Run
from malmoi.store.shelf import Shelf
from malmoi.store.tables import CLOSED, StoredTable, Table, Tables
from malmoi.support.files import exporting, user_path

if TYPE_CHECKING:
    import pandas as pd

    from malmoi.corpus.groups import By
    from malmoi.corpus.index import Index
    from malmoi.corpus.slots import Slots
    from malmoi.corpus.subsets import Documents, Where
    from malmoi.models.counts import TermCounts
    from malmoi.models.themes.model import Themes
    from malmoi.models.vectors.model import Vectors
    from malmoi.queries.completion.completer import Completer
    from malmoi.queries.heads import Heads
    from malmoi.queries.matching import Matcher
    from malmoi.queries.rewrite.model import Rewriter
    from malmoi.queries.search.searcher import Searcher
    from malmoi.support.arrays import Array

# Each with the model that ranks by it.
_SEARCH_METHODS = {
    "bm25": "tfidf",
    "cosine": "tfidf",
    "likelihood": "tfidf",
    "meaning": "embeddings",
    "hybrid": "embeddings",
}


class FinishedBuild:
    """Opens all its files at once, and loads a model when it is first used: `build.lm`, `build.tfidf` and so on."""

    def __init__(self, folder: Folder, manifest: Manifest, run: Run | None = None) -> None:
        self.id = manifest.build
        self.path = folder.path
        self.manifest = manifest
        self.shelf = Shelf()  # the service puts its own in its place
        self._run = run
        self._is_closed = False
        self._models: dict[str, Any] = {}
        self._tables: dict[str, StoredTable] = {}
        for output in manifest.stages.values():
            self._tables |= folder.open_tables(output)

    def __repr__(self) -> str:
        stages = ", ".join(filter(self.has, self.manifest.stages))
        return f"<malmoi build {self.id}: {self.manifest.documents:,} documents; {stages}>"

    def __getattr__(self, name: str) -> Any:
        if name not in MODELS:
            raise AttributeError(f"A build has no attribute {name!r}", name=name, obj=self)
        return self.model(name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *filter(self.has, MODELS)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the files, and let go of the models."""
        self._is_closed = True
        for table in self._tables.values():
            table.close()
        self._models.clear()
        for name in list(vars(self)):
            if isinstance(getattr(type(self), name, None), cached_property):
                delattr(self, name)

    def has(self, stage: str) -> bool:
        return self.manifest.has(stage)

    @property
    def is_whole(self) -> bool:
        """Whether every file was there to be opened."""
        return all(table.is_there for table in self._tables.values())

    @property
    def files(self) -> dict[str, list[str]]:
        """Each table's Parquet files."""
        return {name: [str(table.path)] for name, table in self._tables.items()}

    @property
    def summary(self) -> dict[str, Any]:
        """What the run that returned this build did. After `load` it has no `analyzed` or `stages`."""
        summary: dict[str, Any] = {"build": self.id, "documents": self._tables["documents"].rows}
        summary["rejected"] = self._tables["rejected"].rows
        if self.manifest.held:
            summary["held"] = self.manifest.held
        if self._run:
            summary["analyzed"] = self._run.counts["analyzed"]
            summary["stages"] = {
                name: {
                    key: value for key, value in asdict(result).items() if value not in (None, ())
                }
                for name, result in self._run.results.items()
            }
        return summary

    def table(self, name: str) -> "pd.DataFrame":
        """Any table, with words in place of their ids."""
        return self.arrow(name).to_pandas(date_as_object=False)

    def arrow(self, name: str) -> pa.Table:
        """The same as an Arrow table."""
        table = self.stored(name).read()
        return pa.table(
            {field.name: self._decoded(field, table[field.name]) for field in table.schema}
        )

    def stored(self, name: str) -> Table:
        """A table as it is stored, to read by column or by shard."""
        if name not in self._tables:
            if name in STAGE_OF_TABLE:
                if STAGES[STAGE_OF_TABLE[name]].is_made_on_demand:
                    return self.tables[name]
                output_of(self.manifest, STAGE_OF_TABLE[name])
            raise InputError(f'This build has no table "{name}". {hint(name, self._tables)}')
        return self._tables[name]

    def analyze(self, texts: Texts) -> "pd.DataFrame":
        """Morphemes and terms, by this build's settings and dictionary."""
        return self.language.table(texts)

    @overload
    def rewrite(self, query: str) -> dict[str, Any]: ...  # type: ignore[overload-overlap]
    @overload
    def rewrite(self, query: Iterable[str]) -> list[dict[str, Any]]: ...
    def rewrite(self, query: Texts) -> dict[str, Any] | list[dict[str, Any]]:
        """Replace the words that the collection does not hold. Many queries give a list."""
        if isinstance(query, str):
            return self._as_result(self.rewriter(query))
        return [self._as_result(self.rewriter(text)) for text in as_list(query)]

    def search(
        self,
        query: str,
        k: int = 10,
        *,
        method: str = "bm25",
        where: "Where | None" = None,
        columns: Sequence[str] | None = None,
        exact: bool = False,
    ) -> "pd.DataFrame":
        """The best documents: id, score, text, match, and `columns`. `attrs["query"]` holds the repaired query."""
        if not isinstance(k, Integral):
            raise InputError(f"k must be a whole number, not {k!r:.80}.")
        if method == "bm25" and not exact:
            return self._searcher.search(query, k, where, columns or ())
        rank = self.ranking(method)
        return self._searcher.search_with(rank, query, k, where, columns or (), exact=exact)

    def ranking(self, method: str) -> "Callable[[str, int], tuple[Array, Array]]":
        """What gives the `k` best documents and their scores, for a query as it was typed."""
        model = _named(_SEARCH_METHODS, method, "a search method")
        return partial(self.model(model).rank, method=method)

    def hits(self, query: str) -> int:
        """How many documents hold every word of a query as it was typed."""
        return self.matcher.hits(self.queries.path(query))

    def word_hits(self, query: str) -> list[dict[str, Any]]:
        """Each word of a query as search reads it, with its own hits: text, start, end, hits."""
        path = self.queries.path(query)
        return [
            {
                **path.place(step.start, step.end),
                "hits": len(self.matcher.match(path, step).exact.docs),
            }
            for step in path.steps
        ]

    def complete(self, text: str, k: int = 10) -> "pd.DataFrame":
        """The queries that a half-typed one may become: query, hits."""
        return self._completer(text, k)

    def concordance(
        self, word: str, k: int = 20, *, width: int = 40, where: "Where | None" = None
    ) -> "pd.DataFrame":
        """A word or phrase in its sentences: id, left, match, right. Each side has at most `width` characters."""
        from malmoi.queries.concordance import concordance

        is_chosen = self.subsets.subset(where)
        return concordance(self.tables, self.queries, self.index, word, k, width, is_chosen)

    def trends(
        self, terms: Texts, by: "By" = "month", *, where: "Where | None" = None
    ) -> "pd.DataFrame":
        """How often words or phrases occur in each period: period, term, count, per_1000 (terms)."""
        from malmoi.queries.trends import trends

        return trends(self, as_list(terms), by, where)

    def rising(
        self, period: Any, against: Any = None, k: int = 20, *, where: "Where | None" = None
    ) -> "pd.DataFrame":
        """The terms that more of a period's documents hold than before: term, count, before, score."""
        from malmoi.queries.rising import rising

        return rising(self, period, against, k, where)

    def themes(self, k: int = 12, where: "Where | None" = None, *, seed: int = 0) -> "pd.DataFrame":
        """What the documents are about, largest first: theme, documents, words, example."""
        return self._themes.summary(k, where, seed)

    def themes_of(
        self, k: int = 12, where: "Where | None" = None, *, seed: int = 0
    ) -> "pd.DataFrame":
        """Each document's theme: id, theme. It is -1 for a document with no word to go by."""
        return self._themes.of_documents(k, where, seed)

    def embed(self, texts: Texts) -> "Array":
        """A row for each text, as in the table `embeddings`."""
        vectors: Array = self.model("embeddings").embed(texts)
        return vectors

    def duplicates(self, threshold: float = 0.8) -> "pd.DataFrame":
        """The documents that have a near duplicate or, at 1, an exact one: id, group. The largest group is first."""
        from malmoi.corpus.duplicates.groups import duplicate_groups

        return duplicate_groups(self.tables["documents"], threshold)

    def evaluate(self, kind: str, path: str | Path, **options: Any) -> Figures:
        """Score the build on a file of cases. Options that are None are left out."""
        score = _named(EVALUATIONS, kind, "a kind of evaluation")
        return _with_options(score, kind, options)(self, user_path(path))

    def export(self, format: str, path: str | Path, **options: Any) -> None:
        """Write part of the build in a format that other tools read."""
        export = _named(EXPORTS, format, "an export format")
        write = partial(export.write, **export.defaults(user_path(path)))
        write_chosen = _with_options(write, format, options)
        with exporting(path) as draft:
            write_chosen(self, draft)

    def model(self, stage: str) -> Any:
        """What answers from a stage's tables."""
        if stage not in self._models:
            self._models[stage] = self._load(stage)
        return self._models[stage]

    def vectors(self, model: str | None = None) -> "Vectors":
        """The named vector model. By default word2vec, if the build has it."""
        return vectors_of(self, model)

    @property
    def rewriter(self) -> "Rewriter":
        rewriter: Rewriter = self.model("rewrite")
        return rewriter

    def settings(self, stage: str) -> Any:
        """The settings with which a stage was built."""
        output = usable_output(self.manifest, stage)
        return STAGES[stage].stored_settings(output.settings)

    @cached_property
    def tables(self) -> Tables:
        """For models to answer from."""
        self._check_is_open()
        return UsableTables(self.manifest, self._tables)

    @cached_property
    def language(self) -> Language:
        self._check_is_open()
        terms = self.settings("terms") if self.has("terms") else STAGES["terms"].settings()
        return Language(self.settings("morphemes"), terms, self.tables["learned_words"].read())

    @cached_property
    def queries(self) -> QueryReader:
        lexicon = Lexicon(self.tables)
        return QueryReader(self.language, lexicon)

    @cached_property
    def index(self) -> "Index":
        from malmoi.corpus.index import Index

        is_tokenised = self.language.analyzer.name != "kiwi"
        return Index(self.tables, self.queries.lexicon, self.shelf, is_tokenised=is_tokenised)

    @cached_property
    def slots(self) -> "Slots":
        from malmoi.corpus.slots import Slots

        return Slots(self.index, self.queries.lexicon)

    @cached_property
    def matcher(self) -> "Matcher":
        from malmoi.queries.matching import Matcher

        return Matcher(self.index, self.queries.is_prose)

    @cached_property
    def heads(self) -> "Heads":
        from malmoi.queries.heads import Heads

        return Heads(self.index, self.queries.lexicon, self.matcher)

    @cached_property
    def subsets(self) -> "Documents":
        from malmoi.corpus.subsets import Documents

        given = self.manifest.stages["documents"].settings
        names = {given[role]: role for role in ("id", "label", "date") if given.get(role)}
        return Documents(self.tables["documents"], names)

    @cached_property
    def counts(self) -> "TermCounts":
        from malmoi.models.counts import TermCounts

        return TermCounts(self.tables)

    @cached_property
    def _themes(self) -> "Themes":
        from malmoi.models.themes.model import Themes

        return Themes(self)

    @cached_property
    def _searcher(self) -> "Searcher":
        from malmoi.queries.search.searcher import Searcher

        index = self.index
        documents = self.subsets
        # The letters and the texts are read on another core, while Kiwi and the models load.
        with ThreadPoolExecutor(1) as background:
            reading = [background.submit(documents.column, name) for name in ("id", "text")]
            if not index.is_tokenised:
                reading.append(background.submit(lambda: index.letters))
            rewriter = self.rewriter if self.has("rewrite") else None
            vectors = self.vectors() if self.has("word2vec") or self.has("fasttext") else None
            if self.queries.is_prose:
                self.queries.read("검색")
        for task in reading:
            task.result()
        return Searcher(
            documents, self.queries, index, self.slots, self.matcher, self.heads, rewriter, vectors
        )

    @cached_property
    def _completer(self) -> "Completer":
        from malmoi.queries.completion.completer import Completer

        index = self.index
        log = self.tables["query_log"].read() if self.has("rewrite") else None
        # Counting hits needs the letters and, in prose, Kiwi. They load on another core meanwhile.
        with ThreadPoolExecutor(2) as background:
            completer = background.submit(
                Completer, self.tables, self.queries.lexicon, index, self.hits, log
            )
            letters = background.submit(lambda: index.is_tokenised or index.letters)
            if self.queries.is_prose:
                self.queries.read("검색")
        letters.result()
        return completer.result()

    def _load(self, stage: str) -> Any:
        self._check_is_open()
        declared = _named(MODELS, stage, "a model")
        if self.has(stage) or not declared.stage.is_made_on_demand:
            usable_output(self.manifest, stage)
        if declared.load is None:
            raise InputError(
                f"The {stage} stage has tables only: {', '.join(declared.stage.writes)}."
            )
        return declared.load(self)

    def _as_result(self, rewrite: dict[str, Any]) -> dict[str, Any]:
        return rewrite

    def _check_is_open(self) -> None:
        if self._is_closed:
            raise MalmoiError(CLOSED)

    def _decoded(self, field: pa.Field, column: pa.ChunkedArray) -> pa.ChunkedArray:
        if source := (field.metadata or {}).get(b"rows_of"):
            table, name = source.decode().split(".")
            return self._tables[table].read(name)[name].take(column)
        return column.cast(pa.string()) if pa.types.is_dictionary(field.type) else column


def _named[T](choices: Mapping[str, T], name: str, what: str) -> T:
    if name not in choices:
        raise InputError(f'"{name}" is not {what}. {hint(name, choices)}')
    return choices[name]


def _with_options[T](
    function: Callable[..., T], name: str, options: Mapping[str, Any]
) -> Callable[..., T]:
    given = {option: value for option, value in options.items() if value is not None}
    if unknown := given.keys() - signature(function).parameters.keys():
        raise InputError(f'{name} takes no option "{min(unknown)}".')
    return partial(function, **given)
