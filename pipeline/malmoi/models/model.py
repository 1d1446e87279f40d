"""What a model's package declares, and what its functions may ask of a build."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from malmoi.corpus.language import Language
from malmoi.corpus.lexicon import Lexicon
from malmoi.corpus.phrase import Phrase
from malmoi.store.shelf import Shelf
from malmoi.store.stage import Stage
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array

if TYPE_CHECKING:
    import pandas as pd

    from malmoi.corpus.index import Index
    from malmoi.corpus.slots import Slots
    from malmoi.corpus.subsets import Documents
    from malmoi.models.counts import TermCounts

Figures = Mapping[str, Any]


@dataclass(frozen=True)
class Export:
    # Takes the build, a path and its own options. The path is a draft, which is renamed once it is whole.
    write: Callable[..., None]
    # The options that follow from the path that the user named.
    defaults: Callable[[Path], Mapping[str, Any]] = lambda path: {}


@dataclass(frozen=True, kw_only=True)
class Model:
    """Its functions import heavy libraries themselves, so that opening a build stays quick."""

    stage: Stage[Any]
    # Takes the build, and gives what `build.NAME` is.
    load: Callable[[Any], object] | None = None
    # Takes what `load` gave, and gives a few rows for a notebook.
    preview: Callable[[Any], "pd.DataFrame"] | None = None
    exports: Mapping[str, Export] = field(default_factory=dict)
    # Each takes the build, the path of a file of cases, and its own options.
    evaluations: Mapping[str, Callable[..., Figures]] = field(default_factory=dict)


class Reading(Protocol):
    @property
    def terms(self) -> list[str]: ...

    @property
    def alternatives(self) -> dict[str, list[str]]: ...


class Queries(Protocol):
    """Turns what people type into the collection's terms."""

    language: Language
    lexicon: Lexicon

    def read(self, query: str) -> Reading: ...

    def term(self, word: str) -> str: ...

    def term_id(self, word: str) -> int: ...

    def phrase(self, text: str) -> Phrase: ...


class Built(Protocol):
    """A finished build, as a model sees it."""

    @property
    def tables(self) -> Tables: ...

    @property
    def language(self) -> Language: ...

    @property
    def index(self) -> "Index": ...

    @property
    def slots(self) -> "Slots": ...

    @property
    def shelf(self) -> Shelf: ...

    @property
    def subsets(self) -> "Documents": ...

    @property
    def counts(self) -> "TermCounts": ...

    @property
    def queries(self) -> Queries: ...

    def ranking(self, method: str) -> Callable[[str, int], tuple[Array, Array]]: ...

    def has(self, stage: str) -> bool: ...

    def settings(self, stage: str) -> Any: ...

    def model(self, stage: str) -> Any: ...
