"""What goes into a reply: rewrites from a cache, and documents without private details."""

import json
import math
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
from cachetools import LRUCache

from malmoi.corpus.settings import LONGEST_QUERY
from malmoi.korean.normalize import masked
from malmoi.show.build import Build

CACHED_BYTES = 32_000_000
_ENTRY_BYTES = 500  # that an entry takes beside its reply
_LONGEST_EXCERPT = 500  # characters of a document
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


class Rewritten(NamedTuple):
    json: bytes
    outcome: str  # for the metrics


class Rewrites:
    """A build with its latest rewrites, since search traffic repeats itself."""

    def __init__(self, build: Build) -> None:
        self.build = build
        # The query, which is the key, stands in the reply too.
        self._cache: LRUCache[tuple[str, bool], Rewritten] = LRUCache(
            CACHED_BYTES, getsizeof=lambda entry: _ENTRY_BYTES + 2 * len(entry.json)
        )

    async def get(
        self,
        query: str,
        related: bool,
        run: Callable[[Callable[[], Rewritten]], Awaitable[Rewritten]],
    ) -> Rewritten:
        """`run` decides where the work is done. Only the event loop touches the cache."""
        rewritten = self._cache.get((query, related))
        if rewritten is None:
            rewritten = await run(partial(self._rewrite, query, related))
            self._cache[query, related] = rewritten
        return rewritten

    def _rewrite(self, query: str, related: bool) -> Rewritten:
        result = self.build.rewriter(public_query(query), suggest=related)
        return Rewritten(_ENCODER.encode(result).encode(), _outcome(result["hits"]))


def public_query(query: str) -> str:
    encodable = query.encode(errors="replace").decode()  # JSON allows lone surrogates
    return masked(encodable)[:LONGEST_QUERY]


def public_rows(found: pd.DataFrame) -> list[dict[str, Any]]:
    names = list(found.columns)
    columns = [found[name].tolist() for name in names]
    shown = [
        values if name == "id" else map(_shown, values)
        for name, values in zip(names, columns, strict=True)
    ]
    return [dict(zip(names, row, strict=True)) for row in zip(*shown, strict=True)]


def _outcome(hits: dict[str, int]) -> str:
    if hits["before"]:
        return "had_hits"
    return "recovered" if hits["after"] else "no_hits"


def _shown(value: Any) -> Any:
    """As JSON can hold it, and without private details."""
    if pd.isna(value):
        return None
    if isinstance(value, pd.Timestamp):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    text = _excerpt(str(value))
    return value if isinstance(value, int) and text == str(value) else text


def _excerpt(text: str) -> str:
    # Masked before it is cut, so that half of a number is not left behind.
    shown = masked(text[: 4 * _LONGEST_EXCERPT])
    return shown if len(shown) <= _LONGEST_EXCERPT else shown[:_LONGEST_EXCERPT] + "…"
