"""Writes the CSV in which a person accepts and refuses synonyms."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import pandas as pd

from malmoi.errors import InputError
from malmoi.inputs.archives import is_archive
from malmoi.inputs.formats import format_of
from malmoi.queries.engines.notes import EVIDENCE, NotedRow, Notes, read_notes
from malmoi.queries.engines.proposals import Proposal
from malmoi.queries.rewrite.model import Rewriter
from malmoi.queries.rewrite.review import COLUMNS, Decision, read_review
from malmoi.support.files import exporting
from malmoi.support.spreadsheet import write_csv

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


def _check_is_text(path: Path) -> None:
    """CSV written over a workbook would destroy it."""
    if is_archive(path) or format_of(path.name) in ("excel", "json", "parquet"):
        raise InputError(
            f"The review file is written as CSV. Name it {path.with_suffix('.csv')}: "
            f"it then takes over the columns that you added to {path.name}."
        )


def write_review(
    proposals: Sequence[Proposal], rewriter: Rewriter, path: Path, known: Sequence[Decision]
) -> None:
    _check_is_text(path)
    _check_no_decision_is_lost(path, known)
    notes = read_notes(path)
    header = [*COLUMNS, *EVIDENCE, *(name for name, _ in notes.columns)]
    rows = [*_proposed_rows(proposals, rewriter, notes), *_rows_kept_for_notes(proposals, notes)]
    with exporting(path) as draft:
        write_csv(pd.DataFrame(rows, columns=header), draft)


def _proposed_rows(
    proposals: Sequence[Proposal], rewriter: Rewriter, notes: Notes
) -> Iterator[list[object]]:
    @cache
    def hits(words: str) -> int:
        return int(rewriter(words, suggest=False)["hits"]["before"])

    for proposal in proposals:
        yield [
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
            *_note_cells(notes.rows.get((proposal.key, 0)), notes),
        ]


def _rows_kept_for_notes(proposals: Sequence[Proposal], notes: Notes) -> Iterator[list[object]]:
    """Those whose pair is no longer proposed, or stands in the file a second time."""
    proposed = {(proposal.key, 0) for proposal in proposals}
    no_evidence = [""] * len(EVIDENCE)
    for key, row in notes.rows.items():
        if key not in proposed and any(row.cells.values()):
            yield ["", *row.pair, *no_evidence, *_note_cells(row, notes)]


def _note_cells(row: NotedRow | None, notes: Notes) -> list[str]:
    cells = row.cells if row else {}
    return [cells.get(column, "") for column in notes.columns]
