"""Arrays that may be larger than memory."""

import math
import os
import tempfile

import numpy as np
import numpy.typing as npt

from malmoi.errors import MalmoiError
from malmoi.store.machine import half_the_memory
from malmoi.support.arrays import Array

_SHARE_IN_MEMORY = 1 / 32  # of the default budget; an index has a handful of such arrays


def empty(shape: tuple[int, ...], dtype: npt.DTypeLike) -> Array:
    """A large one lies in a temporary file, of which the system keeps in memory what fits."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size <= _SHARE_IN_MEMORY * half_the_memory():
        return np.empty(shape, dtype)
    try:
        with tempfile.TemporaryFile() as file:
            if hasattr(os, "posix_fallocate"):  # or a full disk would kill the process later
                os.posix_fallocate(file.fileno(), 0, size)
            return np.asarray(np.memmap(file, dtype, "w+", shape=shape))
    except OSError as error:
        raise MalmoiError(
            f"This build needs {size / 1e9:.1f} GB more in temporary files ({error.strerror}). "
            "Set TMPDIR to a folder on a disk with room."
        ) from None
