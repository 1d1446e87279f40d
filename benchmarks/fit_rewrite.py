"""Fits pipeline/malmoi/queries/rewrite/data/weights.json by maximum likelihood, on the "fit" half of each list.

A case is a doubtful word with its candidates, of which one is right or none. Mistakes and correct words that the
collection lacks get about equal weight, in a large collection and in small ones.

python benchmarks/fit_rewrite.py
"""

import json
import random
import re
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize

import malmoi
from malmoi.korean.jamo import initials
from malmoi.korean.keyboard import from_keys, neighbouring_keys, to_keys
from malmoi.korean.particles import agreeing
from malmoi.queries.rewrite import ranking
from malmoi.queries.rewrite.unknown import Standing, doubts
from rewrite_cases import (
    build_without_probes,
    corpus_build,
    counts,
    half,
    misspellings,
    pairs,
    phrases,
    probes,
    unseen_names,
)

HERE = Path(__file__).parent
SHRINKAGE = 0.15
choose = random.Random(0)
NEIGHBOURS = [*neighbouring_keys(), *((b, a) for a, b in neighbouring_keys())]


def slip(word):
    """One key wrong, missed, doubled or swapped."""
    keys = to_keys(word)
    at = choose.randrange(len(keys) - 1)
    near = choose.choice([b for a, b in NEIGHBOURS if a == keys[at].lower()])
    middle = choose.choice(
        [near + keys[at + 1]] * 3
        + [keys[at + 1], keys[at + 1] + keys[at], keys[at] + keys[at : at + 2]]
    )
    keys = keys[:at] + middle + keys[at + 2 :]
    return keys if word.isascii() else from_keys(keys)


def common_words(build, pattern, size):
    held = {word: count for word, count in counts(build).items() if re.fullmatch(pattern, word)}
    return (
        choose.choices(list(held), [count**0.75 for count in held.values()], k=size) if held else []
    )


@cache
def frequent_terms(build):
    return build.table("vocabulary")["term"][:2000].tolist()


def in_context(build, wrong, right):
    """Half of the mistakes stand beside another word, mostly of a document with the right one. Some have a particle."""
    if wrong >= "가" and choose.random() < 0.1:
        wrong += agreeing(wrong, choose.choice(["을", "이", "은", "에서", "의"]))
    if choose.random() < 0.5 or not len(found := build.tfidf.search(right, k=5)):
        return wrong
    if choose.random() < 0.35:
        right = choose.choice(frequent_terms(build))
        found = build.tfidf.search(right, k=5)
    terms = build.analyze(choose.choice(found["text"].tolist())[:2000])["term"].dropna()
    others = [term for term in terms if term.isalpha() and right not in term and term not in right]
    return f"{choose.choice(others)} {wrong}" if others else wrong


def cases_of(build, query, right, weight):
    """With `right`, the case of the last word. Without, one for each doubtful word, in which nothing is right."""
    rewriter = build.rewriter
    words = build.queries.read(query).words
    for word in words[-1:] if right else words:
        context = [
            t
            for other in words
            if other is not word
            for t in other.terms
            if t in rewriter.collection.lexicon.ids
        ]
        for doubt in (
            doubt
            for doubt in doubts(word, rewriter.collection)
            if doubt.may_change and doubt.standing is not Standing.PART
        ):
            found = rewriter.candidates.corrections(doubt, context)
            target = next((i for i, candidate in enumerate(found) if candidate.word == right), None)
            if found:
                yield pd.DataFrame([c.features for c in found]).astype(float), target, weight


def mistakes(build, listed, scale):
    korean, latin = "[가-힣]{2,6}(?<!다)", "[a-z]{4,12}"
    made = [
        (slip, korean, 500, 0.2),
        (slip, latin, 250, 0.3),
        (lambda word: slip(word).capitalize(), latin, 30, 0.3),
        (lambda word: word[:-1] + initials(word[-1]), "[가-힣]{3,6}(?<!다)", 100, 0.3),
        (to_keys, korean, 200, 0.5),
        (to_keys, "[가-힣]", 30, 0.1),
        (from_keys, "[a-z]{3,12}", 300, 1.0),
        (initials, korean, 300, 0.2),
    ]
    for wrong, right in misspellings(build, listed, least=3 if scale == 1 else 1):
        yield from cases_of(build, in_context(build, wrong, right), right, 2 * scale)
    for spoil, pattern, size, weight in made:
        for word in common_words(build, pattern, int(size * scale)):
            yield from cases_of(build, in_context(build, spoil(word), word), word, weight)


def misspelt_verbs(build, size):
    for verb in common_words(build, "[가-힣]+[있없찮좋많렵겁쉽]다", size):
        stem, ending = verb[:-1], choose.choice(["는", "고", "게", "다"])
        heard = stem[:-1] + dict(zip("있없찮좋많", "잇업찬조만", strict=True)).get(
            stem[-1], stem[-1]
        )
        yield from cases_of(
            build, (slip(stem) if heard == stem else heard) + ending, stem + ending, 0.5
        )


def correct_words(build, scale, seed):
    names = [name for name in unseen_names(build) if half(name) == "fit"]
    for name in choose.sample(names, min(len(names), int(1200 * scale))):
        yield from cases_of(build, name, None, 0.4)
    for phrase in phrases("wiki_more", int(4000 * scale**2), seed):
        yield from cases_of(build, phrase, None, 0.5)
    for word in common_words(corpus_build("wiki"), "[가-힣]{2,4}", int(1500 * (1 - scale))):
        yield from cases_of(build, word, None, 0.5)


def small_collections(listed):
    """The sample and parts of it, with a few sentences for some of the right words."""
    sample = pd.read_csv(HERE.parent / "corpora" / "sample" / "reviews.csv")["text"].tolist()
    for size in (40, 200, 800):
        rights = choose.sample(sorted({right for _, right in listed}), min(size, 150))
        texts = [
            f"{word} {choose.choice(sample)}"
            for word in rights
            for _ in range(choose.randint(1, 4))
        ]
        frame = pd.DataFrame({"text": texts + sample[:size]})
        with tempfile.TemporaryDirectory() as out:
            yield malmoi.build(frame, out=out, only="tfidf,rewrite")


def meaning_cases(build):
    for probe, other in probes()["synonyms"]:
        if half(probe) == "fit":
            words, features = build.rewriter.candidates.meaning.features(probe)
            yield pd.DataFrame(features), words.index(other) if other in words else None, 1.0


def fit(cases):
    """A softmax over each case's candidates and "none", which scores 0."""
    table = pd.concat([features for features, _, _ in cases]).fillna(0.0)
    x, sizes = table.to_numpy(float), np.array([len(features) for features, _, _ in cases])
    owner, weight = (
        np.repeat(np.arange(len(cases)), sizes),
        np.array([weight for _, _, weight in cases]),
    )
    is_right = np.concatenate([np.arange(len(features)) == target for features, target, _ in cases])

    def loss(w):
        scores = x @ w
        odds = np.exp(np.minimum(scores, 50))
        total = 1 + np.bincount(owner, odds, len(cases))
        value = weight @ np.log(total) - (weight[owner] * is_right) @ scores + SHRINKAGE * w @ w / 2
        return value, x.T @ (weight[owner] * (odds / total[owner] - is_right)) + SHRINKAGE * w

    best = minimize(
        loss, np.zeros(x.shape[1]), jac=True, method="L-BFGS-B", options={"maxiter": 3000}
    )
    return dict(zip(table.columns, np.round(best.x, 2).tolist(), strict=True))


def fit_corrections():
    everyday = pd.read_csv(HERE / "everyday_misspellings.tsv", sep="\t", comment="#").itertuples(
        index=False
    )
    listed = [
        (wrong, right)
        for wrong, right in [*pairs("misspellings"), *everyday]
        if half(right) == "fit"
    ]
    cases = []
    for seed, build in enumerate([corpus_build("wiki"), *small_collections(listed)], start=1):
        scale = 1 if seed == 1 else 0.3
        cases += [
            *mistakes(build, listed, scale),
            *misspelt_verbs(build, 30),
            *correct_words(build, scale, seed),
        ]
    without_probes = build_without_probes()
    for probe in sorted(
        {probe for found in probes().values() for probe, _ in found if half(probe) == "fit"}
    ):
        cases += cases_of(without_probes, probe, None, 0.5)
    return fit(cases)


def fit_meaning():
    return fit(
        [
            case
            for flag in (True, False)
            for case in meaning_cases(build_without_probes(reference=flag))
        ]
    )


if __name__ == "__main__":
    weights = fit_corrections() | fit_meaning()
    ranking.WEIGHTS_FILE.write_text(json.dumps(weights, indent=1) + "\n")
    print(weights)
