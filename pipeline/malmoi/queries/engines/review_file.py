"""Writes the CSV in which a person accepts and refuses synonyms."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import pandas as pd

from malmoi.errors import InputError
from malmoi.queries.engines.proposals import Proposal
from malmoi.queries.rewrite.model import Rewriter
from malmoi.queries.rewrite.review import COLUMNS, Decision, read_review
from malmoi.support.files import exporting
from malmoi.support.spreadsheet import write_csv

_EVIDENCE = ("exported", "reason", "confidence", "searches", "typed_hits", "replacement_hits")
_DECISIONS = {True: "accept", False: "refuse", None: ""}


def _check_no_decision_is_lost(path: Path, known: Sequence[Decision]) -> None:
    """The file is edited where it lies, and the next export writes over it."""
    if not path.is_file() or path.stat().st_size == 0:
        return
    unknown = set(read_review(path)) - set(known)
    if unknown:
        example = min(unknown).typed
        raise InputError(
            f'{path} holds decisions that this build lacks, such as the one on "{example}". '
            "Build with rewrite.review set to that file, or move it away."
        )


def write_review(
    proposals: Sequence[Proposal], rewriter: Rewriter, path: Path, known: Sequence[Decision]
) -> None:
    _check_no_decision_is_lost(path, known)

    @cache
    def hits(words: str) -> int:
        return int(rewriter(words, suggest=False)["hits"]["before"])

    rows = [
        (
            _DECISIONS[proposal.accepted],
            proposal.typed,
            proposal.replacement,
            proposal.kind,
            "yes" if proposal.exported else "no",
            proposal.reason,
            proposal.confidence,
            proposal.searches,
            hits(proposal.typed),
            hits(proposal.replacement),
        )
        for proposal in proposals
    ]
    with exporting(path) as draft:
        write_csv(pd.DataFrame(rows, columns=[*COLUMNS, *_EVIDENCE]), draft)
