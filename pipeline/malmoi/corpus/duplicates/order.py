"""Which of several duplicates comes first, and so is kept."""

import pyarrow as pa
import pyarrow.compute as pc


def precedence(documents: pa.Table) -> pa.ChunkedArray:
    """Keys that sort by date, with none last, and then by id, with 9 before 10 and 7 before 7#2."""
    ids = documents["id"].cast(pa.string())
    lengths = pc.utf8_lpad(pc.utf8_length(ids).cast(pa.string()), 8, "0")
    days = "none"
    if "date" in documents.column_names and pa.types.is_date(documents["date"].type):
        days = documents["date"].cast(pa.string()).fill_null(days)
    return pc.binary_join_element_wise(days, lengths, ids, " ")
