"""The builds and cases on which rewriting is fitted and measured. docs/benchmarks.md describes the method."""

import random
import re
from functools import cache
from hashlib import blake2b

import pandas as pd

import malmoi
from common import DATA, WORK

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
        frame, out=WORK / "rewrite-without-probes", id="id", only=only, settings=settings
    )
