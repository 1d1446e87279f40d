"""The four measures of search on the shop. Each list is split in two: weights are fitted on one half only."""

import re
import zlib
from functools import cached_property

import numpy as np
import pandas as pd
from ahocorasick_rs import AhoCorasick

from common import DATA

LEAST_SEARCHES = 300
KINDS = {
    "여성의류|남성의류": {"musinsa", "w_clothes", "m_clothes"},
    "여성신발|남성신발": {"w_shoes", "men_shoes"},
    "여성가방|남성가방": {"bag"},
    "> 시계": {"clock"},
    "> 주얼리": {"Jewelry"},
    "^화장품/미용": {"oliveyoung", "Makeup", "Beauty"},
}
MIXED = {"child", "accessory", "Fashion", "Fasion"}


def words_of(text):
    return re.findall("[0-9a-z가-힣]+", text.lower())


def squeezed(text):
    return "".join(words_of(text))


class Shop:
    """A search is a function from a query to the rows of `products`, best first."""

    def __init__(self, half="held-out", most=4000):
        self.half = half
        self.most = most
        self.products = pd.read_parquet(DATA / "shop.parquet")
        self.texts = (self.products["brand"].fillna("") + " " + self.products["title"]).tolist()
        queries = pd.read_parquet(DATA / "shop_queries.parquet")
        self.traffic = self._own(queries[queries["searches"] >= LEAST_SEARCHES], "query")

    def measures(self):
        """For each measure its cases: a query, and what scores the rows that were found for it."""
        return {
            "literal": self.literal,
            "slips": self.slips,
            "brands": self.brands,
            "right kind": self.right_kind,
        }

    def holds(self, row, letters):
        """From the start of a word to the end of one."""
        words = words_of(self.texts[row])
        bounds = {0, *np.cumsum([len(word) for word in words]).tolist()}
        found = re.finditer(f"(?={letters})", "".join(words))
        return any({match.start(), match.start() + len(letters)} <= bounds for match in found)

    @cached_property
    def literal(self):
        queries = [query for query in self.traffic["query"] if len(squeezed(query)) >= 4]
        wanted = list(map(squeezed, queries))
        search = AhoCorasick(wanted)
        held = set()
        for row, text in enumerate(self.texts):
            for number, _, _ in search.find_matches_as_indexes(squeezed(text), overlapping=True):
                if number not in held and self.holds(row, wanted[number]):
                    held.add(number)
        return [(queries[n], self._one_holds(wanted[n])) for n in sorted(held)[: self.most]]

    @cached_property
    def slips(self):
        labels = self._own(pd.read_csv(DATA / "shop_labels.tsv", sep="\t"), "query")
        labels = labels[(labels["label"] == "same") & (labels["found_by"] == "log")]
        pairs = zip(labels["query"], labels["proposal"], strict=True)
        return [(query, self._one_holds(squeezed(proposal))) for query, proposal in pairs]

    @cached_property
    def brands(self):
        brand_of = self.products["brand"].tolist()

        def first_is(brand):
            return lambda rows: bool(rows) and brand_of[rows[0]] == brand

        brands = self._own(
            pd.read_csv(DATA / "brands.tsv", sep="\t", keep_default_na=False), "hangul"
        )
        pairs = zip(brands["latin"], brands["hangul"], strict=True)
        return [(latin.lower(), first_is(hangul)) for latin, hangul in pairs]

    @cached_property
    def right_kind(self):
        is_by_shop = self.products["shop"].isin(["musinsa", "oliveyoung"])
        kind_of = self.products["shop"].where(is_by_shop, self.products["category"]).tolist()

        def share_of(kinds):
            def score(rows):
                found = [kind_of[row] for row in rows if kind_of[row] not in MIXED]
                if rows and not found:
                    return np.nan
                return np.mean([kind in kinds for kind in found]) if found else 0.0

            return score

        cases = []
        for query, category in zip(self.traffic["query"], self.traffic["category"], strict=True):
            kinds = [kinds for pattern, kinds in KINDS.items() if re.search(pattern, category)]
            cases += [(query, share_of(kinds[0]))] if kinds else []
        return cases[: self.most]

    def _one_holds(self, letters):
        return lambda rows: any(self.holds(row, letters) for row in rows)

    def _own(self, frame, column):
        """This half of a list, shuffled."""
        is_fitting = frame[column].map(lambda text: zlib.crc32(text.encode()) // 2 % 2 == 0)
        return frame[is_fitting == (self.half == "fitting")].sample(frac=1, random_state=1)


def scores(search, cases):
    return [score(list(search(query))[:10]) for query, score in cases]
