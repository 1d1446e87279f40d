"""The quality of query rewriting on Wikipedia, beside its peers. docs/benchmarks.md describes the method.

python benchmarks/rewrite.py            needs symspellpy-ko
"""

import random
import re

import numpy as np

from malmoi.korean.jamo import to_jamo
from malmoi.korean.keyboard import from_keys, to_keys
from rewrite_cases import (
    build_without_probes,
    corpus_build,
    counts,
    half,
    misspellings,
    phrases,
    probes,
    unseen_names,
)


def ours(build):
    """A method gives a word's candidates and its replacement."""

    def method(word):
        result = build.rewrite(word)
        offers = [
            word[: u["start"]] + c["word"] + word[u["end"] :]
            for u in result["unknown"]
            for c in u["candidates"]
        ]
        return offers, result["rewritten"] if result["rewritten"] != word else None

    return method


def symspell(build):
    from symspellpy_ko import KoSymSpell, Verbosity

    speller, word_of = KoSymSpell(), {}
    for term, count in build.table("vocabulary")[["term", "count"]].itertuples(index=False):
        word_of.setdefault(to_jamo(term), term)
        speller.create_dictionary_entry(to_jamo(term), count)

    def method(word):
        offers = [word_of[found.term] for found in speller.lookup(to_jamo(word), Verbosity.ALL)[:5]]
        return offers, offers[0] if offers else None

    return method


def nearest_vector(build):
    def method(word):
        offers = (
            build.fasttext.similar(word, k=5)["term"].tolist()
            if build.fasttext.find(word) is not None
            else []
        )
        return offers, offers[0] if offers else None

    return method


def share(label, cases, outcomes):
    """For all cases, and for the half that the weights have not seen."""
    test = [outcome for case, outcome in zip(cases, outcomes, strict=True) if half(case) == "test"]
    print(
        f"  {label:<42} {np.mean(outcomes):6.1%} of {len(cases):<5} test half {np.mean(test):6.1%} of {len(test)}"
    )


def spelling_figures(method, build):
    wrong, right = zip(*misspellings(build), strict=True)
    answers = list(zip(map(method, wrong), right, strict=True))
    share(
        "misspellings: right word first",
        right,
        [offers[:1] == [word] for (offers, _), word in answers],
    )
    share("misspellings replaced", right, [new is not None for (_, new), _ in answers])
    replaced = [(new, word) for (_, new), word in answers if new]
    share(
        "replacements right",
        [word for _, word in replaced],
        [new == word for new, word in replaced],
    )
    names = unseen_names(build)
    share("unseen names changed", names, [method(name)[1] is not None for name in names])


def meaning_figures(method, build):
    """A probe that is still a term, as the tail of a longer word, is not unknown. It counts only in the last line."""
    antonyms, synonyms = (
        [pair for pair in found if pair[0] not in counts(build)] for found in probes().values()
    )
    words, answers = (
        [probe for probe, _ in antonyms],
        [(method(probe), other) for probe, other in antonyms],
    )
    share("antonym first", words, [offers[:1] == [other] for (offers, _), other in answers])
    share(
        "antonym in the first five", words, [other in offers[:5] for (offers, _), other in answers]
    )
    print(f"  antonym as the replacement: {sum(new == other for (_, new), other in answers)} times")
    share(
        "synonym in the first five",
        [p for p, _ in synonyms],
        [other in method(p)[0][:5] for p, other in synonyms],
    )
    replaced = [(probe, new) for probe, _ in synonyms if (new := method(probe)[1])]
    listed = set(probes()["synonyms"])
    share("probes replaced", [p for p, _ in synonyms], [bool(method(p)[1]) for p, _ in synonyms])
    share("by a listed synonym", [p for p, _ in replaced], [pair in listed for pair in replaced])
    every = probes()["synonyms"]
    share(
        "the same, of all probes",
        [p for p, _ in every],
        [other in method(p)[0][:5] for p, other in every],
    )


def other_figures(build):
    correct = phrases("wiki_more", 5000, seed=0)
    print(
        f"  unseen phrases unchanged: {np.mean([build.rewrite(p)['rewritten'] == p for p in correct]):.2%} of 5000"
    )
    for pattern, spoil in (("[가-힣]{2,}", to_keys), ("[a-z]{3,}", from_keys)):
        known = [
            word
            for word, count in counts(build).items()
            if count >= 5 and re.fullmatch(pattern, word)
        ]
        words = random.Random(0).sample(known, 1000)
        repaired = np.mean([build.rewrite(spoil(word))["rewritten"] == word for word in words])
        print(f"  wrong layout repaired, {pattern}: {repaired:.1%} of 1000")
    cases = misspellings(build) + [(name, None) for name in unseen_names(build)[::10]]
    firsts = [
        (u["candidates"][0], right)
        for wrong, right in cases
        for u in build.rewrite(wrong)["unknown"]
        if u["candidates"]
    ]
    for low, high in ((0, 0.2), (0.2, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1.01)):
        right = [
            c["word"] == word
            for c, word in firsts
            if low <= c["confidence"] < high and c["reason"] == "spelling"
        ]
        print(
            f"  spelling confidence {low} to {min(high, 1)}: right in {np.mean(right):.0%} of {len(right)}"
        )


if __name__ == "__main__":
    wiki = corpus_build("wiki")
    without_probes = build_without_probes()
    for make in (ours, symspell, nearest_vector):
        print(make.__name__)
        spelling_figures(make(wiki), wiki)
        meaning_figures(make(without_probes), without_probes)
        if make is ours:
            other_figures(wiki)
    print("malmoi with a reference model")
    with_reference = build_without_probes(reference=True)
    meaning_figures(ours(with_reference), with_reference)
