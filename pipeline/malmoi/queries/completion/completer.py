"""Offers the logged queries that begin with a text, then the collection's words and phrases."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import filterfalse, permutations

import numpy as np
import pandas as pd
import pyarrow as pa

from malmoi.corpus.index import Index
from malmoi.corpus.lexicon import Lexicon
from malmoi.errors import InputError
from malmoi.queries.completion.catalogue import Catalogue
from malmoi.queries.completion.company import Company
from malmoi.queries.completion.phrases import common_phrases
from malmoi.queries.completion.typed import beginnings, cut_like, in_other_layout, key_of, tidied
from malmoi.queries.completion.words import Words
from malmoi.queries.reading import check_query
from malmoi.store.tables import Tables
from malmoi.support.frames import frame_of

_TRIES = 10  # for each place in the answer; most of a log may be about what the collection lacks
_FEWEST_TRIES = 100
_SPACE_WEIGHT = 0.4  # or the phrases of one common word would fill the answer
_NEARLY_ALL = 0.85
_LARGE = 5_000  # documents; among so many, a word that occurs once is mostly a slip


class Completer:
    def __init__(
        self,
        tables: Tables,
        lexicon: Lexicon,
        index: Index,
        hits: Callable[[str], int],
        log: pa.Table | None,
    ) -> None:
        self._lexicon = lexicon
        self._hits = lru_cache(maxsize=1 << 17)(hits)
        words = Words(tables, lexicon)
        phrases, phrase_counts = common_phrases(index.stream, words)
        self._collection = Catalogue(
            pa.concat_arrays([words.terms.take(words.offered), words.compounds, phrases]),
            np.concatenate([lexicon.counts[words.offered], words.compound_counts, phrase_counts]),
            _SPACE_WEIGHT,
        )
        self._company = Company(lexicon, index, self._collection, words.offered, self._hits)
        self._log = None
        if log is not None and len(log):
            self._log = Catalogue(log["query"].combine_chunks(), log["searches"].to_numpy())
        self._least_count = 2 if index.documents > _LARGE else 1
        self._answer = lru_cache(maxsize=1 << 14)(self._in_either_layout)

    def __call__(self, text: str, k: int) -> pd.DataFrame:
        """At most `k` queries, best first, each with the number of documents that hold all its words."""
        _check(text, k)
        offers = self._answer(text, int(k))
        queries = pa.array(list(offers), pa.large_string())
        return frame_of({"query": queries, "hits": np.array(list(offers.values()), np.int64)})

    def _in_either_layout(self, given: str, k: int) -> dict[str, int]:
        text = tidied(given)
        if given.strip() and not text:  # it was all private or invisible
            return {}
        if offers := self._offers(text, k):
            return offers
        others = (self._offers(other, k) for other in in_other_layout(text))
        return next(filter(None, others), {})

    def _offers(self, text: str, k: int) -> dict[str, int]:
        tries = max(_TRIES * k, _FEWEST_TRIES)
        if offers := self._with_hits(self._candidates(text, tries), k):
            return offers
        return self._with_hits(self._rare(text, tries), k)

    def _candidates(self, text: str, tries: int) -> Iterator[str]:
        """Best first. A source is asked only if those before it leave room."""
        if self._log:
            yield from self._listed(self._log, text, tries, 0)
        yield from filterfalse(
            _repeats_itself, self._from_collection(text, tries, self._least_count)
        )

    def _rare(self, text: str, tries: int) -> Iterator[str]:
        """When nothing common fits. The last is the text itself, as in 아이폰 8."""
        if self._least_count > 1:
            yield from self._from_collection(text, tries, 1)
        words = text.lower().split(" ")
        if len(words) > 1 and all(word in self._lexicon.ids for word in words):
            yield " ".join(words)

    def _from_collection(self, text: str, tries: int, least: int) -> Iterator[str]:
        put_off = []
        for query in self._listed(self._collection, text, tries, least):
            if self._runs_over_space(query, text):
                put_off.append(query)
            else:
                yield query
        yield from self._company.completions(text, tries, least)
        yield from put_off

    def _listed(self, catalogue: Catalogue, text: str, tries: int, least: int) -> Iterator[str]:
        for entry in catalogue.best(beginnings(text), tries, least):
            query = catalogue.text(entry)
            if not text.endswith(" "):
                yield query
            elif continued := self._with_next_word(*cut_like(query, text)):
                yield continued

    def _runs_over_space(self, query: str, text: str) -> bool:
        """캠핑 ㅇ asks for 캠핑의자 rather than 캠핑용."""
        if " " not in text or key_of(query) == key_of(text):
            return False
        return not self._begins_word(*cut_like(query, text))

    def _with_next_word(self, head: str, rest: str) -> str | None:
        """After a space, 나이키운동화 goes on from 나이키, but 아이보리 does not from 아이."""
        if rest.startswith(" "):
            return head + rest
        is_one_term = head.split(" ")[-1] + rest.split(" ")[0] in self._lexicon.ids
        return f"{head} {rest}" if not is_one_term and self._begins_word(head, rest) else None

    def _begins_word(self, head: str, rest: str) -> bool:
        if rest.startswith(" "):
            return True
        is_inside_latin = (head[-1] + rest[:1]).isascii()
        return not is_inside_latin and bool(self._company.terms_of(rest.split(" ")[0]))

    def _with_hits(self, queries: Iterator[str], k: int) -> dict[str, int]:
        """The first `k` that have hits, and are no other spacing or order of an earlier one."""
        offers: dict[str, int] = {}
        seen: set[str] = set()
        for query in queries:
            forms = {key_of(query), " ".join(sorted(query.lower().split()))}
            hits = self._hits(query) if seen.isdisjoint(forms) else 0
            if hits and not _is_scrap(query, hits, offers):
                offers[query] = hits
                seen |= forms
            if len(offers) == k:
                break
        return offers


def _repeats_itself(query: str) -> bool:
    """As titles do for the search engines: 후드 후드티."""
    pairs = permutations(query.split(" "), 2)
    return any(len(word) > 1 and word in other for word, other in pairs)


def _is_scrap(query: str, hits: int, offers: dict[str, int]) -> bool:
    """폴로 랄프 adds nothing to 폴로 랄프로렌."""
    return " " in query and any(
        offer.startswith(query) and offer[len(query)] != " " and its_hits >= _NEARLY_ALL * hits
        for offer, its_hits in offers.items()
    )


def _check(text: str, k: object) -> None:
    check_query(text)
    if isinstance(k, bool) or not isinstance(k, int | np.integer) or k < 1:
        raise InputError(f"k must be a whole number of at least 1, not {k!r:.80}.")
