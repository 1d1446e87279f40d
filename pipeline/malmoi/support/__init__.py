"""Arrays, numba and files: what any program might need."""
