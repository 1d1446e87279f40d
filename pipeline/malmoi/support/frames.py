"""Small DataFrames, for answers that take less time than pandas' own constructor."""

from collections.abc import Mapping
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.internals import create_dataframe_from_blocks

from malmoi.support.arrays import Array

_TEXT = pd.StringDtype("pyarrow", na_value=np.nan)


def frame_of(columns: Mapping[str, pa.Array | Array]) -> pd.DataFrame:
    """From Arrow arrays of strings, and numpy arrays of numbers."""
    blocks = []
    for at, values in enumerate(columns.values()):
        if isinstance(values, np.ndarray):
            blocks.append((values.reshape(1, -1), np.array([at])))
        else:
            blocks.append((pd.arrays.ArrowStringArray(values, dtype=_TEXT), np.array([at])))
    rows = pd.RangeIndex.from_range(range(len(values)))
    return create_dataframe_from_blocks(blocks, rows, _names(tuple(columns)).view())


@cache
def _names(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names)
