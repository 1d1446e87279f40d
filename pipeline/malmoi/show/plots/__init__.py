"""Plots of a build. They need the `plot` extra."""

from importlib.util import find_spec

from malmoi.errors import InputError

if not all(find_spec(package) for package in ("altair", "jinja2", "vl_convert")):
    raise InputError(
        'Plots and the report need Altair. Install malmoi with its extra: pip install ".[plot]"'
    )
