"""Plots of a build. They need the `plot` extra."""

from importlib.util import find_spec

from malmoi.errors import InputError

if not all(map(find_spec, ("altair", "jinja2", "vl_convert"))):
    raise InputError(
        'Plots and the report need Altair. Install malmoi with its extra: pip install ".[plot]"'
    )
