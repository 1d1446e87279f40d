"""`build.plot`: chooses the words to show, and hands them to the plots."""

from collections.abc import Iterable
from functools import cached_property

import pandas as pd

from malmoi.builds.finished import FinishedBuild
from malmoi.corpus.language import Texts, as_list
from malmoi.korean.tags import is_noun_or_latin
from malmoi.show.plots import counts, trends, words
from malmoi.show.plots.plot import Plot


class Gallery:
    """Without words of your own, a plot shows the commonest nouns."""

    def __init__(self, build: FinishedBuild) -> None:
        self._build = build
        self._queries = build.queries

    def zipf(self) -> Plot:
        """Each term's count against its rank."""
        return counts.zipf(self._vocabulary)

    def keywords(self, *, by: str | None = None, k: int = 10) -> Plot:
        """The keywords of the largest groups by a column or period.

        By default by label, if there is one.
        """
        return counts.keywords(self._build, by, k)

    def cloud(self, *, label: str | None = None, k: int = 100) -> Plot:
        """The commonest nouns, or a label's own terms."""
        if label is None:
            return words.cloud(self._nouns.head(k))
        return words.cloud(self._build.topics.words(label, k))

    def network(self, word: str | None = None, *, k: int = 12) -> Plot:
        """`k` nouns and their strongest associations.

        Given a word: its `k` associations, and theirs.
        """
        pmi = self._build.pmi
        if word is None:
            centres = dict.fromkeys(self._nouns["term"].head(k), 4)
        else:
            associated = pmi.associations(word, k)["term"]
            centres = {self._queries.term(word): k}
            centres.update(dict.fromkeys(associated, 3))
        return words.network(pmi, centres)

    def vectors(
        self, terms: Texts | None = None, *, k: int = 120, model: str | None = None
    ) -> Plot:
        """A map on which words with similar vectors lie together.

        Given one word: its `k` nearest terms.
        """
        vectors = self._build.vectors(model)
        centre = None
        chosen: Iterable[str]
        if terms is None:
            has_vector = self._nouns.index < len(vectors.terms)
            chosen = self._nouns["term"][has_vector].head(k)
        elif isinstance(terms, str):
            centre = terms
            chosen = [centre, *vectors.similar(centre, k)["term"]]
        else:
            chosen = as_list(terms)
        distinct = list(dict.fromkeys(chosen))
        return words.vector_map(vectors, distinct, centre)

    def trends(self, terms: Texts | None = None, *, by: str | None = None, k: int = 6) -> Plot:
        """Terms by day, week, month or year.

        By default the `k` common nouns whose share changes most.
        """
        if terms is None:
            return trends.trends(self._build, self._nouns["term"].head(300).tolist(), by, k)
        chosen = list(dict.fromkeys(as_list(terms)))
        for text in chosen:
            self._build.index.require(self._queries.phrase(text), text)
        return trends.trends(self._build, chosen, by, len(chosen))

    @cached_property
    def _vocabulary(self) -> pd.DataFrame:
        return self._build.table("vocabulary")

    @cached_property
    def _nouns(self) -> pd.DataFrame:
        is_noun = self._vocabulary["pos"].map(is_noun_or_latin).astype(bool)
        return self._vocabulary[is_noun]
