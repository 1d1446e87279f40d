"""The terms that describe a group of documents: those whose mean weight is above the collection's."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice, pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from malmoi.corpus.groups import By, Groups
from malmoi.corpus.subsets import Where, values_of
from malmoi.errors import InputError, hint
from malmoi.korean.stopwords import EMPTY_WORDS
from malmoi.models.model import Built
from malmoi.models.names import OwnName
from malmoi.models.shards import Lookup
from malmoi.models.tfidf.weights import Weights
from malmoi.support.arrays import Array, top

_COLUMNS = ("term", "weight")
_SEVERAL = 5  # documents; in such a group, a word that one alone holds is that one's
_SPARE = 40  # candidates beyond twice k, since some will not describe the group


class Keywords:
    def __init__(
        self,
        build: Built,
        weights: Weights,
        count_features: Callable[[list[list[list[str]]]], sparse.csr_matrix],
    ) -> None:
        self._build = build
        self._weights = weights
        self._count_features = count_features
        self._features = Lookup(build.tables["tfidf_terms"], ("term",))

    def of_document(self, doc: int, k: int) -> pd.DataFrame:
        return self._heaviest(self._weights.row(doc), k, [None])

    def of_subset(self, where: Where | None, k: int) -> pd.DataFrame:
        is_chosen = self._build.subsets.subset(where)
        if is_chosen.all():
            return self._heaviest(sparse.csr_matrix(self._overall), k, [OwnName([])])
        subset = Groups([], [()], np.where(is_chosen, 0, -1))
        return self._of_groups(subset, self._overall, where, k)

    def of_groups(self, by: By, label: str | None, where: Where | None, k: int) -> pd.DataFrame:
        """All groups inside `where`, or the one with this label. Each is compared with all of them."""
        groups = self._build.subsets.groups(by, where)
        column = " / ".join(groups.columns)
        if not groups.values:
            option = "--label" if "label" in groups.columns else "--date"
            raise InputError(f"No document has a {column}. Build with {option} COL.")
        is_lone = not where or len(groups.values) == 1
        usual = self._overall if is_lone else self._mean(self._build.subsets.subset(where))
        if label is None:
            return self._of_groups(groups, usual, where, k, groups.headings(_COLUMNS))
        names = groups.names
        if label not in names:
            raise InputError(f'No document has the {column} "{label}". {hint(label, names[:50])}')
        own = names.index(label)
        members = np.where(groups.of_document == own, 0, -1)
        group = Groups(groups.columns, [groups.values[own]], members)
        return self._of_groups(group, usual, where, k)

    def _of_groups(
        self, groups: Groups, usual: Array, where: Where | None, k: int, shown: Sequence[str] = ()
    ) -> pd.DataFrame:
        means, holding = self._means(groups.of_document, len(groups.values))
        least = np.where(groups.sizes >= _SEVERAL, 2, 1).repeat(np.diff(holding.indptr))
        holding.data = holding.data >= least
        means = means.multiply(holding).tocsr()
        means.eliminate_zeros()
        means.data -= usual[means.indices]  # what every group has does not describe one

        conditions = [
            (name, value) for name, given in (where or {}).items() for value in values_of(given)
        ]
        names = [
            OwnName([*conditions, *zip(groups.columns, values, strict=True)])
            for values in groups.values
        ]
        columns = {name: [values[at] for values in groups.values] for at, name in enumerate(shown)}
        return self._heaviest(means, k, names, columns)

    def _heaviest(
        self,
        rows: sparse.csr_matrix,
        k: int,
        names: Sequence[OwnName | None],
        columns: dict[str, list[str]] | None = None,
    ) -> pd.DataFrame:
        """The top `k` terms of each row. A row with a name is a group's. `columns` have a value for each row."""
        rows.sort_indices()
        spans = pairwise(rows.indptr)
        best = [start + top(rows.data[start:stop], 2 * k + _SPARE) for start, stop in spans]
        terms = iter(self._features.take(rows.indices[np.concatenate(best)])["term"].to_pylist())
        found = []
        for row, (cells, name) in enumerate(zip(best, names, strict=True)):
            group = [values[row] for values in (columns or {}).values()]
            candidates = list(zip(islice(terms, len(cells)), rows.data[cells], strict=True))
            kept = (pair for pair in candidates if name is None or _describes(pair[0], name))
            found += [(*group, *candidate) for candidate in islice(kept, max(k, 0))]
        return pd.DataFrame(found, columns=[*(columns or {}), *_COLUMNS])

    def _means(self, group_of: Array, groups: int) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
        copies = self._build.counts.repeats.surplus(group_of)
        return self._weights.group_means(group_of, groups, copies, self._in_repeats)

    def _mean(self, is_chosen: Array) -> Array:
        mean: Array = self._means(np.where(is_chosen, 0, -1), 1)[0].toarray().ravel()
        return mean

    @cached_property
    def _overall(self) -> Array:
        return self._mean(self._build.subsets.subset(None))

    @cached_property
    def _in_repeats(self) -> sparse.csr_matrix:
        """How often each repeated sentence holds each feature."""
        terms = self._build.queries.lexicon.terms
        sentences = [[terms[term] for term in ids] for ids in self._build.counts.repeats.sentences]
        return self._count_features([[sentence] for sentence in sentences])


def _describes(feature: str, name: OwnName) -> bool:
    return feature not in EMPTY_WORDS and not name.holds(feature)
