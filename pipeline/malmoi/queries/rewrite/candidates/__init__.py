"""The sources of candidates, a file each.

A new one is added to SOURCES. Then benchmarks/fit_rewrite.py gives its features their weights.
"""

from collections.abc import Callable, Iterable

from malmoi.queries.path import Path
from malmoi.queries.rewrite.candidates.initials import Initials
from malmoi.queries.rewrite.candidates.keyboard import Keyboard
from malmoi.queries.rewrite.candidates.spacing import Spacing
from malmoi.queries.rewrite.candidates.spelling import Spelling
from malmoi.queries.rewrite.collection import Collection
from malmoi.queries.rewrite.ranking import Candidate

# It gives its candidates the features that are particular to it. evidence.py adds the rest.
Source = Callable[[Path], Iterable[Candidate]]

SOURCES: list[Callable[[Collection], Source]] = [Spelling, Keyboard, Initials, Spacing]
