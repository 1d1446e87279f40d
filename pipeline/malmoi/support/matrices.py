"""Sparse matrices. Import this only where it is needed: scipy takes a while to load."""

import numpy as np
from scipy import sparse

from malmoi.support.arrays import Array


def count_matrix(rows: Array, columns: Array, shape: tuple[int, int]) -> sparse.csr_array:
    """How often each pair of a row and a column occurs."""
    return sparse.csr_array((np.ones(len(rows), np.int32), (rows, columns)), shape)
