"""What the exported rules do in Lucene with nori, with real queries as the log.

python benchmarks/nori_rules.py shop|reviews [OUT]

The shop's log is a sample of its traffic. The reviews' is the words of later reviews, with their
misspelt verbs. OUT is a finished build; one of the reviews must lack the last 5,000.
"""

import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pandas as pd

import malmoi
from common import DATA, WORK

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "integration"))
from nori_search import CLAUSES, search

QUERIES = 8000
BUILT_REVIEWS = 30_000
LATER_REVIEWS = 5000
SETUPS = {"the documented query": CLAUSES, "the synonym filter alone": ["korean_search"]}


def shop(out):
    columns = {"id": "id", "text": ["brand", "title"]}
    source = DATA / "shop.parquet"
    build = malmoi.load(out) if out else malmoi.build(source, out=WORK / "shop", **columns)
    queries = pd.read_parquet(DATA / "shop_queries.parquet")
    traffic = queries[queries["searches"] >= 300]
    return build, traffic[["query", "searches"]].sample(QUERIES, random_state=0)


def reviews(out):
    texts = pd.read_parquet(DATA / "reviews.parquet", columns=["text"])
    built = texts.head(BUILT_REVIEWS)
    folder = WORK / "nori-reviews"
    build = malmoi.load(out) if out else malmoi.build(built, out=folder, only="rewrite")
    later = " ".join(texts["text"].tail(LATER_REVIEWS))
    words = Counter(re.findall(r"\b[가-힣]{2,8}\b", later))
    log = pd.DataFrame(words.items(), columns=["query", "searches"])
    return build, log.sample(QUERIES, random_state=0)


def exported_pairs(build, log, folder):
    log.to_csv(folder / "log.csv", index=False)
    build.export("synonyms", folder / "synonyms.txt", queries=folder / "log.csv")
    build.export("nori", folder / "userdict_ko.txt")
    rows = pd.read_csv(folder / "synonyms.review.csv", dtype=str, keep_default_na=False)
    return rows[rows["exported"] == "yes"]


def report_queries(name, queries, found):
    lost = [query for query in queries if found[query]["korean"] - found[query][name]]
    gained = [query for query in queries if found[query][name] - found[query]["korean"]]
    print(f"  of {len(queries):,} queries {len(lost)} lose a hit, {len(gained)} gain one", lost[:5])


def report_pairs(name, what, pairs, found):
    short = [(a, b) for a, b in pairs if found[b]["korean"] - found[a][name]]
    print(f"  of {len(pairs):,} {what} {len(short)} find less than the other word", short[:5])


def main(collection, out=None):
    build, log = {"shop": shop, "reviews": reviews}[collection](out)
    texts = build.table("documents")["text"]
    found = {}
    with tempfile.TemporaryDirectory() as scratch:
        pairs = exported_pairs(build, log, Path(scratch))
        queries = sorted({*log["query"], *pairs["typed"], *pairs["replacement"]})
        for _, query, hits in search(Path(scratch), texts, queries, {"korean": CLAUSES}):
            found[query] = {"korean": hits["korean"]}
            for name, clauses in SETUPS.items():
                together = set().union(*(hits[clause] for clause in clauses))
                # Most are the same, and one copy saves gigabytes.
                found[query][name] = hits["korean"] if together == hits["korean"] else together

    rewrites = pairs[pairs["kind"] == "rewrite"]
    variants = pairs[pairs["kind"] == "variant"]
    directions = {
        "rewrites": rewrites[["typed", "replacement"]],
        "variants": variants[["typed", "replacement"]],
        "usual spellings": variants[["replacement", "typed"]],
    }
    for name in SETUPS:
        print(f"{name}:")
        report_queries(name, queries, found)
        for what, words in directions.items():
            report_pairs(name, what, words.to_numpy().tolist(), found)


if __name__ == "__main__":
    main(*sys.argv[1:])
