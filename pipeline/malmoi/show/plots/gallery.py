"""`build.plot`: chooses the words to show, and hands them to the plots."""

from collections.abc import Iterable
from functools import lru_cache, partial

import numpy as np
import pandas as pd

from malmoi.builds.finished import FinishedBuild
from malmoi.corpus.groups import By
from malmoi.corpus.language import Texts, as_list
from malmoi.corpus.subsets import Where
from malmoi.errors import InputError
from malmoi.korean.stopwords import EMPTY_WORDS
from malmoi.korean.tags import is_noun_or_latin
from malmoi.show.plots import counts, trends, words
from malmoi.show.plots.plot import NOTEBOOK, Plot, Size
from malmoi.show.plots.word_groups import word_groups


class Gallery:
    """Without words of your own, a plot shows the commonest nouns. `where` chooses the documents."""

    def __init__(self, build: FinishedBuild, size: Size = NOTEBOOK) -> None:
        self._size = size
        self._build = build
        self._queries = build.queries
        self._vocabulary_of = lru_cache(maxsize=1)(self._counted)  # the report asks for each plot

    def zipf(self, *, where: Where | None = None) -> Plot:
        """Each term's count against its rank."""
        return counts.zipf(self._vocabulary(where), self._size)

    def keywords(self, by: By | None = None, k: int = 10, *, where: Where | None = None) -> Plot:
        """The keywords of the largest groups by columns or a period.

        By default by label, if there is one.
        """
        return counts.keywords(self._build, by, k, where, self._size)

    def cloud(self, label: str | None = None, k: int = 100, *, where: Where | None = None) -> Plot:
        """The commonest nouns, or a label's own terms."""
        if label is None:
            return words.cloud(self._nouns(where).head(k), self._size)
        return words.cloud(self._build.topics.words(label, k, where=where), self._size)

    def network(self, word: str | None = None, k: int = 12, *, where: Where | None = None) -> Plot:
        """`k` nouns and their strongest associations.

        Given a word: its `k` associations, and theirs.
        """
        associations = partial(self._build.pmi.associations, where=where)
        if word is None:
            centres = dict.fromkeys(self._nouns(where)["term"].head(k), 4)
        else:
            centres = {self._queries.term(word): k}
            centres.update(dict.fromkeys(associations(word, k)["term"], 3))
        return words.network(associations, centres, self._size)

    def vectors(
        self,
        terms: Texts | None = None,
        k: int = 120,
        model: str | None = None,
        *,
        where: Where | None = None,
    ) -> Plot:
        """Words in small groups, each of words with similar vectors.

        Given one word: its `k` nearest terms.
        """
        vectors = self._build.vectors(model)
        centre = None
        chosen: Iterable[str]
        if terms is None:
            nouns = self._nouns(where)
            chosen = nouns["term"][nouns.index < len(vectors.terms)].head(k)
        elif where:
            raise InputError("where chooses a map's words, so it does not go with your own.")
        elif isinstance(terms, str):
            centre = terms
            chosen = [centre, *vectors.similar(centre, k)["term"]]
        else:
            chosen = as_list(terms)
        distinct = list(dict.fromkeys(chosen))
        return word_groups(vectors, distinct, centre, self._size)

    def trends(
        self,
        terms: Texts | None = None,
        by: str | None = None,
        k: int = 6,
        *,
        where: Where | None = None,
    ) -> Plot:
        """Terms by day, week, month or year.

        By default the `k` common nouns whose share changes most.
        """
        if terms is None:
            nouns = self._nouns(where)["term"].head(300).tolist()
            return trends.trends(self._build, nouns, by, k, where)
        chosen = list(dict.fromkeys(as_list(terms)))
        for text in chosen:
            self._build.index.require(self._queries.phrase(text), text)
        return trends.trends(self._build, chosen, by, len(chosen), where)

    def _vocabulary(self, where: Where | None) -> pd.DataFrame:
        return self._vocabulary_of(self._build.subsets.subset(where).tobytes())

    def _counted(self, is_chosen: bytes) -> pd.DataFrame:
        """Commonest first, with each term's id as the index."""
        group_of = np.where(np.frombuffer(is_chosen, bool), 0, -1)
        count = self._build.counts.by_group(group_of, 1).occurrences.toarray().ravel()
        lexicon = self._queries.lexicon
        vocabulary = pd.DataFrame({"term": lexicon.terms, "pos": lexicon.pos, "count": count})
        return vocabulary[count > 0].sort_values("count", ascending=False, kind="stable")

    def _nouns(self, where: Where | None) -> pd.DataFrame:
        vocabulary = self._vocabulary(where)
        is_noun = vocabulary["pos"].map(is_noun_or_latin).astype(bool)
        return vocabulary[is_noun & ~vocabulary["term"].isin(EMPTY_WORDS)]
