"""The figures and tables of the report."""

import re
from typing import Any

import pandas as pd

from malmoi.builds.diff import between
from malmoi.builds.finished import FinishedBuild
from malmoi.store.folder import Folder

_ROWS = 10
_JSON_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(/)|[nrt])")


def sizes(build: FinishedBuild) -> dict[str, int]:
    tables = {"documents": "documents", "rejected rows": "rejected"}
    tables |= {"morphemes": "morphemes", "terms": "terms", "distinct terms": "vocabulary"}
    return {title: build.stored(name).rows for title, name in tables.items() if name in build.files}


def rejected(build: FinishedBuild) -> dict[str, pd.DataFrame]:
    """The commonest reasons, and the first rows for each."""
    rows = build.table("rejected")
    reasons = rows["reason"].value_counts().head(_ROWS).rename("rows").reset_index()
    examples = rows[rows["reason"].isin(reasons["reason"])].groupby("reason").head(3)
    return {"reasons": reasons, "examples": examples.assign(raw=examples["raw"].map(_unescaped))}


def change(build: FinishedBuild) -> dict[str, Any] | None:
    """Since the build before this one, if that is kept."""
    folder = Folder(build.path)
    if (before := folder.before(build.manifest)) is None:
        return None
    with FinishedBuild(folder, folder.manifest(before)) as old:
        found = between(old, build, k=_ROWS)
    terms = found.get("terms", {"totals": {}})
    lists = [(kind, total, pd.DataFrame(terms[kind])) for kind, total in terms["totals"].items()]
    return {"old": before, "documents": pd.DataFrame([found["documents"]]), "terms": lists}


def _unescaped(raw: str) -> str:
    """A raw row is often JSON, whose escapes would hide an address from the mask."""
    return _JSON_ESCAPE.sub(
        lambda match: chr(int(match[1], 16)) if match[1] else match[2] or " ", raw
    )
