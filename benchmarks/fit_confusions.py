"""Fits pipeline/malmoi/korean/confusions.npz: how often people type one sound for another.

Each pair of a slip and its right form is aligned at the least cost, the edits are counted, and so on in turn. The rate
of an edit is smoothed toward that of its kind, such as two vowels or two neighbouring keys.

python benchmarks/fit_confusions.py
"""

import re
from collections import Counter
from functools import cache
from itertools import permutations, product

import numpy as np
from rapidfuzz.distance import Levenshtein

from malmoi.korean.jamo import VOWELS, to_jamo
from malmoi.korean.keyboard import neighbouring_keys, to_keys
from malmoi.korean.sounds import (
    ALIKE_AT_THE_END,
    CONFUSIONS,
    NATS_PER_SLIP,
    SOUNDS,
    WEAK,
    Costs,
    encode,
)
from rewrite_cases import (
    articles,
    half,
    is_fitting,
    listed_misspellings,
    pair_key,
    prose_cases,
    same_on_the_shop,
    shop_build,
    shop_labels,
    traffic,
)

PRIOR = 120  # occurrences of a sound that its kind's rate is worth
LEAST_COST = 0.15
NEIGHBOURS = set(map(frozenset, neighbouring_keys()))


def shop_pairs():
    from malmoi.queries.rewrite.edits import apply_edits

    labels = shop_labels()
    labels = labels[labels["query"].map(is_fitting) & (labels["label"] == "same")]
    yield from zip(labels["query"], labels["proposal"], strict=True)
    # The project's own labels are hashes, so their pairs are found again among the candidates.
    build = shop_build()
    for query in filter(is_fitting, traffic()):
        path = build.queries.path(query)
        for candidate in build.rewriter.finder.readings.candidates(path):
            if pair_key(query, apply_edits(path, [candidate.edit])) in same_on_the_shop():
                yield query[candidate.start : candidate.end], candidate.word


def weighted_pairs():
    """Typed, meant and weight. A slip counts once, in however many queries it is."""
    slips = {*listed_misspellings(), *shop_pairs()}
    for _, typed, _, right in prose_cases("reviews"):
        if half(typed) == "fit":
            slips.add((typed, right))
    yield from ((typed, meant, 1.0) for typed, meant in sorted(slips))
    # Two ways to write one foreign word.
    for _, spellings in articles("transliterations").groupby("latin")["hangul"]:
        yield from ((*pair, 0.1) for pair in permutations(sorted(set(spellings)), 2))


@cache
def kind(meant, typed):
    """Latin letters have few examples of their own, and take the rates of the same kinds in Hangul."""
    sounds = SOUNDS[meant], SOUNDS[typed]
    letters = [sound[0] for sound in sounds]
    is_closing = [sound.endswith(".") for sound in sounds]
    are_vowels = [letter in VOWELS + "aeiouy" for letter in letters]
    keys = [to_keys(letter).lower() for letter in letters]
    if any(is_closing) and any(set(letters) <= set(group) for group in ALIKE_AT_THE_END):
        return "alike at the end"
    if is_closing[0] != is_closing[1] or letters[0].isascii() != letters[1].isascii():
        return "other"
    if keys[0] == keys[1]:
        return "shift"
    if frozenset(keys) in NEIGHBOURS:
        return "neighbours"
    return "vowels" if all(are_vowels) else "other" if any(are_vowels) else "consonants"


def edits(meant, typed, costs):
    """Of the cheapest alignment."""
    best = {(0, 0): (0.0, ())}
    for i, j in list(product(range(len(meant) + 1), range(len(typed) + 1)))[1:]:
        a, b = (meant[i - 1] if i else 0), (typed[j - 1] if j else 0)
        pair = a % WEAK, b % WEAK
        moves = [
            (i - 1, j - 1, costs.substitution[pair], ("substitution", pair)),
            (i - 1, j, costs.left_out[a], ("left_out", a)),
            (i, j - 1, costs.put_in[b], ("put_in", b)),
        ]
        if i > 1 and j > 1 and (typed[j - 2] % WEAK, meant[i - 2] % WEAK) == pair:
            moves.append((i - 2, j - 2, costs.swap, ("swap", 0)))
        options = [
            (best[x, y][0] + cost, best[x, y][1] + (edit,) * bool(cost))
            for x, y, cost, edit in moves
            if (x, y) in best
        ]
        best[i, j] = min(options, key=lambda option: option[0])
    return best[len(meant), len(typed)][1]


def smoothed(counts, chances, kinds):
    """Costs, from how often each edit was made and how often it could have been."""
    rates = np.zeros(counts.shape)
    for name in np.unique(kinds):
        own = kinds == name
        usual = (counts[own].sum() + 0.5) / (chances[own].sum() + 1)
        rates[own] = (counts[own] + PRIOR * usual) / (chances[own] + PRIOR)
    return np.maximum(-np.log(rates) / NATS_PER_SLIP, LEAST_COST).round(2).astype(np.float32)


def refitted(pairs, costs):
    counts = {name: Counter() for name in Costs._fields}
    seen = np.zeros(2 * WEAK)
    for meant, typed, weight in pairs:
        np.add.at(seen, list(meant), weight)
        for name, what in edits(meant, typed, costs):
            counts[name][what] += weight

    swapped = np.zeros((WEAK, WEAK))
    for pair, count in counts["substitution"].items():
        swapped[pair] = count
    kinds = np.full((WEAK, WEAK), "other", object)
    for pair in permutations(range(1, len(SOUNDS)), 2):
        kinds[pair] = kind(*pair)
    chances = np.outer(seen[:WEAK] + seen[WEAK:], np.arange(WEAK) < len(SOUNDS))
    # A confusion mostly goes both ways.
    substitution = smoothed(swapped + 0.3 * swapped.T, chances + 0.3 * chances.T, kinds)
    np.fill_diagonal(substitution, 0)

    is_weak = np.arange(2 * WEAK) >= WEAK
    left_out, put_in = (
        np.array([counts[name][code] for code in range(2 * WEAK)], float)
        for name in ("left_out", "put_in")
    )
    # Any place may get a sound too many, but a weak one only where it would be weak.
    places = np.where(is_weak, seen + put_in, seen.sum() / 2 * (seen > 0))
    # Swapped keys seldom make syllables, so the lists lack them. They are taken for as common as a neighbouring key.
    swap = np.median(substitution[kinds == "neighbours"])
    return Costs(
        substitution,
        smoothed(left_out, seen, is_weak),
        smoothed(put_in, places, is_weak),
        swap,
    )


def fit(weighted):
    pairs = [
        (*encode([meant, typed]), weight)
        for typed, meant, weight in weighted
        if re.fullmatch("[가-힣]+", typed + meant)
        if 0 < Levenshtein.distance(to_jamo(typed), to_jamo(meant)) <= 3
    ]
    gaps = np.where(np.arange(2 * WEAK) < WEAK, 0.9, 0.5)
    costs = Costs(1 - np.eye(WEAK), gaps, gaps, 0.9)
    for _ in range(3):
        costs = refitted(pairs, costs)
    print(f"{len(pairs):,} pairs")
    return costs


if __name__ == "__main__":
    np.savez_compressed(CONFUSIONS, **fit(weighted_pairs())._asdict())
