"""The figures and tables of the report."""

import re
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.builds.diff import between
from malmoi.builds.finished import FinishedBuild
from malmoi.corpus.rejections import kinds_of
from malmoi.models.new_words import new_words as find_new_words
from malmoi.store.folder import Folder

_ROWS = 10
_MOST_LABELS = 40
_EXAMPLES = 3  # of rejected rows, for each reason
_DOCUMENTS_PER_THEME = 100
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


def labels(build: FinishedBuild) -> dict[str, Any]:
    """The largest labels, each with its number of documents."""
    groups = build.subsets.groups("label")
    counts = pd.Series(groups.sizes, index=groups.names).sort_values(ascending=False, kind="stable")
    return {
        "sizes": counts.head(_MOST_LABELS).to_dict(),
        "total": len(counts),
        "unlabelled": build.manifest.documents - int(counts.sum()),
    }


def new_words(build: FinishedBuild) -> pd.DataFrame | None:
    if not build.has("morphemes"):
        return None
    return find_new_words(build, k=15, min_count=1).drop(columns="score")


def themes(build: FinishedBuild) -> tuple[str, pd.DataFrame]:
    k = min(max(build.manifest.documents // _DOCUMENTS_PER_THEME, 2), 12)
    caption = "Found without labels, each with its main words and one typical document."
    return caption, build.themes(k).drop(columns="theme")


def rising(build: FinishedBuild) -> tuple[str, pd.DataFrame]:
    last = pc.max(build.subsets.dates).as_py()
    month = f"{last:%Y-%m}" if last else None
    words = build.rising(month, k=_ROWS)
    if words.empty:
        return f"No word is clearly commoner in {month} than before.", words
    caption = (
        f"Up to {_ROWS} words that rose most in {month}. "
        "The counts are documents that hold the word, in that month and in all the time before."
    )
    return caption, words.drop(columns="score").rename(columns={"count": month})


def duplicates(build: FinishedBuild) -> tuple[str, pd.DataFrame]:
    found = build.duplicates()
    if found.empty:
        return "No document has an exact or near duplicate.", found
    largest = found.groupby("group")["id"].agg(documents="size", id="first").head(_ROWS)
    documents = build.stored("documents").read("id", "text")
    texts = documents.filter(
        pc.is_in(documents["id"], pa.array(largest["id"], documents["id"].type))
    )
    groups = found["group"].nunique()
    caption = f"{len(found):,} documents have an exact or near duplicate, in {groups:,} groups."
    if groups > _ROWS:
        caption += f" These are the {_ROWS} largest."
    return caption, largest.merge(texts.to_pandas(), on="id").drop(columns="id")


def rejected(build: FinishedBuild) -> dict[str, Any]:
    """The commonest reasons, and the first rows for each."""
    rows = build.table("rejected")
    rows["reason"] = kinds_of(build.arrow("rejected")["reason"]).to_pandas()
    reasons = rows["reason"].value_counts().head(_ROWS).rename("rows").reset_index()
    examples = rows[rows["reason"].isin(reasons["reason"])].groupby("reason").head(_EXAMPLES)
    examples = examples.assign(raw=examples["raw"].map(_unescaped))
    return {
        "reasons": reasons,
        "examples": examples,
        "total": len(rows),
        "kinds": rows["reason"].nunique(),
    }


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
    return {"old": before, "documents": changes["documents"], "terms": term_lists}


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
