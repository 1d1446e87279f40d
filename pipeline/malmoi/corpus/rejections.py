"""The rows that became no document, on their way to the table `rejected`."""

import math
from collections import Counter
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from malmoi.errors import InputError
from malmoi.inputs.readers.grid import REPEATED_HEADER, TITLE

REJECTED = pa.schema(
    {"source": pa.string(), "line": pa.int64(), "reason": pa.string(), "raw": pa.large_string()}
)

# Working columns. A usable row has no reason, and no raw form.
SOURCE = " source"  # a position in `Rejections.sources`
LINE = " line"
REASON = " reason"
RAW = " raw"
WORKING = pa.schema(
    {SOURCE: pa.int32(), LINE: pa.int64(), REASON: pa.string(), RAW: pa.large_string()}
)

SUPERSEDED = "superseded"
DELETION = "deleted"
DUPLICATE = "duplicate"  # the reason goes on with the id that was kept: "duplicate of 7"
# These lose nothing.
_HARMLESS = ("empty row", "no article", REPEATED_HEADER, TITLE, SUPERSEDED, DELETION, DUPLICATE)

# What may be rejected by default, whichever is more.
_USUAL_SHARE = 0.05
_USUAL_ROWS = 10
_BATCH_BYTES = 4_000_000


def kinds_of(reasons: pa.ChunkedArray) -> pa.ChunkedArray:
    """The reasons without the ids in them, to count by."""
    return pc.if_else(pc.starts_with(reasons, f"{DUPLICATE} of "), DUPLICATE, reasons)


class Rejections:
    def __init__(self) -> None:
        self.sources: list[str] = []
        self.counts: Counter[str] = Counter()  # by reason
        self._first: dict[str, tuple[int, int]] = {}  # by reason: a source and a line
        self._waiting: list[pa.Table] = []
        self._waiting_bytes = 0

    def add(self, rows: pa.Table) -> None:
        self._waiting.append(rows.select(WORKING.names))
        self._waiting_bytes += self._waiting[-1].nbytes

    def usable_of(self, rows: pa.Table) -> pa.Table:
        """The rows without a reason. The others stay here."""
        if rows[REASON].null_count < len(rows):
            self.add(rows.filter(rows[REASON].is_valid()))
            rows = rows.filter(rows[REASON].is_null())
        return rows.drop_columns([REASON, RAW])

    def originals_of(self, documents: pa.Table, kept_ids: pa.Array) -> pa.Table:
        """The documents for which no other was kept. The others stay here, with only their id."""
        reasons = pc.binary_join_element_wise(DUPLICATE, kept_ids.cast(pa.string()), " of ")
        rows = documents.append_column(REASON, reasons).append_column(RAW, documents["id"])
        return self.usable_of(rows)

    def batches(self, *, is_last: bool = False) -> Iterator[tuple[str, pa.Table]]:
        """What is waiting, if that is enough for a batch."""
        if not self._waiting or (self._waiting_bytes < _BATCH_BYTES and not is_last):
            return
        rows = pa.concat_tables(self._waiting)
        rows = rows.sort_by([(SOURCE, "ascending"), (LINE, "ascending"), (RAW, "ascending")])
        self._waiting = []
        self._waiting_bytes = 0
        self._count(rows)
        names = pa.array(self.sources, pa.string()).take(rows[SOURCE])
        yield "rejected", pa.table([names, rows[LINE], rows[REASON], rows[RAW]], schema=REJECTED)

    def check(self, documents: int, max_rejected: float | None) -> None:
        """After the last batch: stop where so much was rejected that the input is probably being misread."""
        lost = Counter({reason: n for reason, n in self.counts.items() if reason not in _HARMLESS})
        if not documents:
            raise InputError(f"There is no usable text to build from. {self._cause(lost)}")
        rows = documents + lost.total()
        usual = max(_USUAL_SHARE * rows, _USUAL_ROWS)
        most = usual if max_rejected is None else max_rejected * rows
        if lost.total() > most:
            share = math.ceil(100 * lost.total() / rows) / 100
            raise InputError(
                f"{lost.total():,} of {rows:,} rows cannot be used, so nothing was built. {self._cause(lost)} "
                f"Mend the input, or accept this with --set documents.max_rejected={share:g}"
            )

    def _count(self, rows: pa.Table) -> None:
        kinds = kinds_of(rows[REASON])
        reasons, counts = kinds.value_counts().flatten()
        firsts = rows.take(pc.index_in(reasons, kinds)).to_pylist()
        for reason, count, first in zip(
            reasons.to_pylist(), counts.to_pylist(), firsts, strict=True
        ):
            place = (first[SOURCE], first[LINE])
            self.counts[reason] += count
            self._first[reason] = min(place, self._first.get(reason, place))

    def _cause(self, lost: Counter[str]) -> str:
        if not lost:
            return "Every row is deleted." if self.counts[DELETION] else "The input has no rows."
        ((reason, times),) = lost.most_common(1)
        source, line = self._first[reason]
        where = f"{self.sources[source]}, line {line}" if line else f"in {self.sources[source]}"
        return f"{times:,} were rejected for: {reason} (the first is {where})."
