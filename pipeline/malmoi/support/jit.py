"""Compiles a loop with numba. Import this only where it is needed: numba takes a while to load."""

from collections.abc import Callable
from typing import Any, cast

import numba


def jit[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, keep the code on disk, and let other threads run meanwhile."""
    options = {"nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(function, cache=True, **options))
    except RuntimeError:  # there is no folder that numba may write to
        return cast(Function, numba.njit(function, **options))
