"""True and false, as exports write them."""

import pyarrow as pa
import pyarrow.compute as pc

from malmoi.errors import InputError
from malmoi.inputs.dates import moment_of

_TRUE = frozenset("true t yes y 1 1.0 예 네 참 삭제".split())
_FALSE = frozenset("false f no n 0 0.0 아니요 아니오 거짓 null none nan nat \\n".split())
_NO_DATE = "0000-00-00"  # MySQL's


def truths_of(values: pa.ChunkedArray, where: str) -> pa.ChunkedArray:
    """A missing value is false. A date is true, as in a column `deleted_at`."""
    true = [text for text in values.unique().to_pylist() if text and _is_true(text, where)]
    return pc.is_in(values, pa.array(true, values.type))


def _is_true(text: str, where: str) -> bool:
    word = text.casefold()
    if word in _FALSE or word.startswith(_NO_DATE):
        return False
    if word in _TRUE or moment_of(text):
        return True
    raise InputError(
        f'{where} holds "{text[:30]}", which is neither true nor false. '
        "For a deletion write true, 1, Y or its date, and otherwise false, 0, N or nothing."
    )
