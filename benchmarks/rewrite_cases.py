"""The builds and cases on which rewriting is fitted and measured. docs/benchmarks.md describes the method."""

import random
import re
import zlib
from functools import cache
from hashlib import blake2b
from pathlib import Path

import pandas as pd

import malmoi
from common import DATA, WORK

LABELS = Path(__file__).with_name("labels")
STAGES = "tfidf,fasttext,rewrite"


def half(word):
    """Weights are fitted on the "fit" half of each list, and reported on the "test" half."""
    return "fit" if blake2b(word.encode()).digest()[0] % 2 else "test"


def pairs(name):
    return list(
        pd.read_csv(DATA / f"{name}.tsv", sep="\t", keep_default_na=False).itertuples(
            index=False, name=None
        )
    )


@cache
def articles(name):
    return pd.read_parquet(DATA / f"{name}.parquet")


@cache
def corpus_build(name, only=STAGES):
    return malmoi.build(
        DATA / f"{name}.parquet",
        out=WORK / f"rewrite-{name}",
        id="id",
        text="text",
        only=only,
        accept=True,
    )


@cache
def shop_build(log=None):
    source = DATA / "shop.parquet"
    columns = {"id": "id", "text": ["brand", "title"]}
    settings = {"rewrite.log": log} if log else {}
    return malmoi.build(
        source, out=WORK / "rewrite-shop", accept=True, settings=settings, **columns
    )


def is_fitting(query):
    """The shop's queries are halved as for search."""
    return zlib.crc32(query.encode()) // 2 % 2 == 0


@cache
def traffic():
    queries = pd.read_parquet(DATA / "shop_queries.parquet")
    return queries.loc[queries["searches"] >= 300, "query"].sample(frac=1, random_state=1).tolist()


@cache
def shop_labels():
    return pd.read_csv(DATA / "shop_labels.tsv", sep="\t", keep_default_na=False)


def squeezed(text):
    return re.sub("[^0-9a-z가-힣]", "", text.lower())


def pair_key(query, proposal):
    """A hash, so that labels/shop_same.txt holds none of the shop's words."""
    return blake2b(f"{query}\t{squeezed(proposal)}".encode(), digest_size=5).hexdigest()


@cache
def same_on_the_shop():
    """The keys of the proposals that mean what their query means, for the fitting half."""
    labels = shop_labels()
    labels = labels[labels["query"].map(is_fitting)]
    keys = pd.Series(map(pair_key, labels["query"], labels["proposal"]), labels.index)
    lines = (LABELS / "shop_same.txt").read_text().splitlines()
    own = {key for line in lines if not line.startswith("#") for key in line.split()}
    return own - set(keys) | set(keys[labels["label"] == "same"])


def _is_set_aside(name):
    """The reviews from which the typos come. No build holds them."""
    frame = articles(name)
    return frame["id"].astype(int) % 10 == 0 if name == "reviews" else frame.index % 5 == 0


@cache
def review_build(name):
    frame = articles(name)[~_is_set_aside(name)]
    columns = {"id": "id"} if "id" in frame else {}
    frame = frame[[*columns, "text"]]
    return malmoi.build(frame, out=WORK / f"rewrite-{name}", only=STAGES, accept=True, **columns)


@cache
def prose_cases(name):
    """Words of those reviews, each with the word before and the word after it: before, typed, after, right."""
    labels = pd.read_csv(LABELS / "prose_typos.tsv", sep="\t", comment="#", keep_default_na=False)
    texts = articles(name)["text"]
    cases = []
    for _, row, at, right in labels[labels["corpus"] == name].itertuples(index=False):
        words = texts[row].split()
        typed = re.match("[가-힣]+", words[at])[0]
        before = "".join(word[-12:] + " " for word in words[max(at - 1, 0) : at])
        after = words[at][len(typed) :] + "".join(" " + w[:12] for w in words[at + 1 : at + 2])
        cases.append((before, typed, after, right or typed))
    return cases


def listed_misspellings():
    """Those to fit on: none has a right word of the other half."""
    everyday = pd.read_csv(LABELS / "everyday_misspellings.tsv", sep="\t", comment="#")
    tested = {right for _, right in pairs("misspellings") if half(right) == "test"}
    listed = dict.fromkeys([*pairs("misspellings"), *everyday.itertuples(index=False, name=None)])
    return [(wrong, right) for wrong, right in listed if right not in tested]


@cache
def counts(build):
    """Of every term and every unspaced run of terms."""
    words, terms = (
        build.table("words").set_index("word")["count"],
        build.table("vocabulary").set_index("term")["count"],
    )
    return {**words.to_dict(), **terms.clip(lower=words.reindex(terms.index).fillna(0)).to_dict()}


def misspellings(build, listed=None, least=5):
    held = counts(build)
    return [
        (w, r)
        for w, r in listed or pairs("misspellings")
        if held.get(r, 0) >= least and w not in held
    ]


def unseen_names(build):
    titles = articles("wiki_more")["title"]
    return sorted(
        {
            title
            for title in titles
            if re.fullmatch("[가-힣]{3,6}", title) and title not in counts(build)
        }
    )


def phrases(name, size, seed):
    """Three words in a row."""
    choose, texts, found = random.Random(seed), articles(name)["text"].dropna().tolist(), []
    while len(found) < size:
        words = choose.choice(texts).split()
        if len(words) >= 3:
            at = choose.randrange(len(words) - 2)
            found.append(" ".join(words[at : at + 3]))
    return found


@cache
def probes():
    """For antonyms and synonyms: the rarer word of each pair, and the words that it is paired with."""
    held, kept = counts(corpus_build("wiki")), {"antonyms": [], "synonyms": []}
    for name, found in kept.items():
        for pair in pairs(name):
            probe, other = sorted(pair, key=lambda word: held.get(word, 0))
            is_verb = any(word.endswith("다") for word in pair)
            if (
                not is_verb
                and len(probe) >= 2
                and held.get(probe, 0) <= 200
                and held.get(other, 0) >= 20
            ):
                found.append((probe, other))
    every_probe = {probe for found in kept.values() for probe, _ in found}
    return {
        name: [(p, other) for p, other in found if other not in every_probe]
        for name, found in kept.items()
    }


def build_without_probes(*, reference=False, only=STAGES):
    starts = {probe for found in probes().values() for probe, _ in found}

    def unless_probe(match):
        return "" if any(match[0][:n] in starts for n in range(2, 9)) else match[0]

    frame = articles("wiki")[["id", "text"]]
    frame = frame.assign(text=[re.sub("[가-힣]+", unless_probe, text) for text in frame["text"]])
    settings = (
        {"rewrite.reference": corpus_build("wiki_more", "fasttext").path} if reference else {}
    )
    return malmoi.build(
        frame,
        accept=True,
        out=WORK / "rewrite-without-probes",
        id="id",
        only=only,
        settings=settings,
    )
