"""The figures and tables of the report."""

import re
from typing import Any

import pandas as pd

from malmoi.builds.diff import between
from malmoi.builds.finished import FinishedBuild
from malmoi.models.new_words import new_words as find_new_words
from malmoi.store.folder import Folder

_ROWS = 10
_JSON_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(/)|[nrt])")


def sizes(build: FinishedBuild) -> dict[str, int]:
    tables = {
        "documents": "documents",
        "rejected rows": "rejected",
        "morphemes": "morphemes",
        "terms": "terms",
        "distinct terms": "vocabulary",
    }
    return {title: build.stored(name).rows for title, name in tables.items() if name in build.files}


def new_words(build: FinishedBuild) -> pd.DataFrame | None:
    if not build.has("morphemes"):
        return None
    return find_new_words(build, k=15, min_count=1).drop(columns="score")


def rejected(build: FinishedBuild) -> dict[str, pd.DataFrame]:
    """The commonest reasons, and the first rows for each."""
    rows = build.table("rejected")
    reasons = rows["reason"].value_counts().head(_ROWS).rename("rows").reset_index()
    examples = rows[rows["reason"].isin(reasons["reason"])].groupby("reason").head(3)
    examples = examples.assign(raw=examples["raw"].map(_unescaped))
    return {"reasons": reasons, "examples": examples}


def change(build: FinishedBuild) -> dict[str, Any] | None:
    """Since the build before this one, if that is kept."""
    folder = Folder(build.path)
    before = folder.before(build.manifest)
    if before is None:
        return None
    with FinishedBuild(folder, folder.manifest(before)) as old:
        changes = between(old, build, k=_ROWS)
    term_lists = []
    if "terms" in changes:
        terms = changes["terms"]
        for kind, total in terms["totals"].items():
            term_lists.append((kind, total, pd.DataFrame(terms[kind])))
    return {"old": before, "documents": pd.DataFrame([changes["documents"]]), "terms": term_lists}


def _unescaped(raw: str) -> str:
    """A raw row is often JSON, whose escapes would hide an address from the mask."""
    return _JSON_ESCAPE.sub(_escaped_character, raw)


def _escaped_character(escape: re.Match[str]) -> str:
    code_point, slash = escape.groups()
    if code_point:
        return chr(int(code_point, 16))
    if slash:
        return "/"
    return " "  # for a line break or a tab
