"""Fits the weights of `malmoi.korean.scripts`, and measures them on brands that it has not seen.

    python benchmarks/fit_scripts.py TRANSLITERATIONS.parquet BRANDS.tsv SHOP_BUILD [--measure]

Both lists have the columns `latin` and `hangul`. The transliterations are those of muik/transliteration
(Apache-2.0). Half of the brands adapt and calibrate the weights, and the other half is held out.
"""

import argparse
import random
import re
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize

import malmoi
from malmoi.korean.jamo import FINALS, INITIALS, VOWELS, syllable_of
from malmoi.korean.scripts import WEIGHTS, Scripts
from malmoi.korean.scripts.finder import Finder
from malmoi.korean.scripts.model import FEATURES, Evidence, Model
from malmoi.korean.scripts.speller import WINDOW, Speller, windows
from malmoi.korean.scripts.symbols import (
    HANGUL,
    KOREAN_DIGITS,
    LATIN,
    LETTERS,
    NAMES,
    SYMBOLS,
    by_names,
    letters_of,
    readings,
    sounds_of,
    symbols_in,
)
from malmoi.support.arrays import Array
from malmoi.support.jit import jit

Pair = tuple[str, str]  # Latin and Hangul
Coded = tuple[bytes, bytes]  # what is read and what is written
Weights = dict[str, Array]

HIDDEN, PIECES, BATCH, EPOCHS = 128, 300, 512, 9
SMOOTHING = 0.01  # brands take liberties that a dictionary does not
LONGEST_PIECE = 6  # w is 더블유

# Revised Romanisation first, then the spellings that names use. A repeat makes one likelier.
OPENINGS = "g,k kk n d,d,t tt r m b,b,p pp s ss - j jj ch k t p h"
MIDDLES = "a ae ya yae eo,eo,u e yeo,yu ye o wa wae oe yo u,u,oo wo we wi yu eu ui i,i,ee"
CLOSINGS = {"": "", "ㄱ": "k", "ㄴ": "n", "ㄹ": "l", "ㅁ": "m", "ㅂ": "p", "ㅇ": "ng"}


def cleaned(frame: pd.DataFrame) -> list[Pair]:
    pairs = (
        (re.sub("[^a-z0-9]", "", latin.lower()), re.sub("[^가-힣0-9]", "", hangul))
        for latin, hangul in zip(frame["latin"], frame["hangul"], strict=True)
    )
    return [pair for pair in pairs if LATIN.fullmatch(pair[0]) and HANGUL.fullmatch(pair[1])]


def romanised(rng: random.Random) -> Pair:
    """Two or three random syllables."""
    openings = dict(zip(INITIALS, OPENINGS.split(), strict=True))
    middles = dict(zip(VOWELS, MIDDLES.split(), strict=True))
    latin = hangul = ""
    for _ in range(rng.choice((2, 2, 3))):
        initial = rng.choice(INITIALS + "ㄱㄴㄷㅁㅂㅅㅇㅈㅊㅎ" * 4 + "ㄱㅅㅇㅈ" * 3)
        vowel = rng.choice(VOWELS + "ㅏㅓㅗㅜㅣ" * 8 + "ㅐㅕㅡ" * 3)
        final = rng.choice([FINALS[0]] * 8 + [*CLOSINGS, *"ㄴㅇ"])
        latin += rng.choice(openings[initial].split(",")).strip("-")
        latin += rng.choice(middles[vowel].split(",")) + CLOSINGS[final]
        hangul += syllable_of(initial, vowel, final)
    return latin, hangul


def invented(words: list[Pair], rng: random.Random) -> list[Pair]:
    """What brands do and a dictionary lacks: words run together, initials, digits, Korean names."""

    def word() -> Pair:
        return rng.choice(words)

    def plural() -> Pair:
        latin, hangul = word()
        is_plain = latin.endswith(("er", "or", "n", "m", "l", "ng", "y"))
        return (latin + "s", hangul + rng.choice("스즈")) if is_plain else (latin, hangul)

    def initials(most: int = 4) -> Pair:
        latin = "".join(rng.choices(LETTERS[1:27], k=rng.randint(1, most)))
        return latin, by_names(latin)

    def digits() -> Pair:
        latin = "".join(rng.choices(LETTERS[27:], k=rng.randint(1, 3)))
        names = rng.choice((NAMES, KOREAN_DIGITS))
        return latin, "".join(names[digit] for digit in latin)

    recipes: list[tuple[int, list[Callable[[], Pair]]]] = [
        (9000, [word, word]),
        (3000, [plural]),
        (1500, [initials, initials]),
        (1000, [word, lambda: initials(2)]),
        (1000, [initials, word]),
        (500, [word, digits]),
        (500, [digits, word]),
        (3000, [lambda: romanised(rng)]),
    ]
    made = ([part() for part in parts] for times, parts in recipes for _ in range(times))
    return [("".join(p[0] for p in parts), "".join(p[1] for p in parts)) for parts in made]


@jit
def expect(read: Array, pieces: Array, table: Array, counts: Array) -> None:
    """Add how often each symbol is expected to be written as each piece, over all alignments."""
    n, m = len(read), len(pieces)
    forth, back = np.zeros((n + 1, m)), np.zeros((n + 1, m))
    forth[0, 0] = back[n, m - 1] = 1
    for i in range(n):
        for j in range(m):
            for k in range(min(LONGEST_PIECE + 1, m - j)):
                forth[i + 1, j + k] += forth[i, j] * table[read[i], pieces[j, k]]
    total = forth[n, m - 1] + 1e-4**n  # a pair that is no transliteration counts for little
    for i in range(n - 1, -1, -1):
        for j in range(m):
            for k in range(min(LONGEST_PIECE + 1, m - j)):
                onward = table[read[i], pieces[j, k]] * back[i + 1, j + k]
                back[i, j] += onward
                counts[read[i], pieces[j, k]] += forth[i, j] * onward / total


@jit
def best_cut(read: Array, pieces: Array, table: Array) -> tuple[Array, float]:
    """The length of each symbol's piece in the likeliest alignment, and its probability."""
    n, m = len(read), len(pieces)
    best, lengths = np.zeros((n + 1, m)), np.zeros((n + 1, m), np.int64)
    best[0, 0] = 1
    for i in range(n):
        for j in range(m):
            for k in range(min(LONGEST_PIECE + 1, m - j)):
                chance = best[i, j] * table[read[i], pieces[j, k]]
                if chance > best[i + 1, j + k]:
                    best[i + 1, j + k], lengths[i + 1, j + k] = chance, k
    cut, j = np.zeros(n, np.int64), m - 1
    for i in range(n, 0, -1):
        cut[i - 1] = lengths[i, j]
        j -= cut[i - 1]
    return cut, best[n, m - 1]


class Aligner:
    """Learns by EM which piece each symbol is written as, whatever its context."""

    def __init__(self, pairs: list[Coded]) -> None:
        seen = Counter(piece for _, written in pairs for piece in self._stretches(written))
        common = [piece for piece, count in seen.items() if count >= 8]
        self._numbers = {piece: number for number, piece in enumerate(common, 1)}  # 0: any other
        self._table = np.tile([0, *(0.1 ** max(len(p), 1) for p in common)], (SYMBOLS, 1))
        prepared = [self._prepared(pair) for pair in pairs]
        for _ in range(10):
            counts = np.zeros_like(self._table)
            for read, pieces in prepared:
                expect(read, pieces, self._table, counts)
            self._table = counts / (counts.sum(axis=1, keepdims=True) + 1e-9)
        use = counts.sum(axis=0)[1:]
        kept = {b""}
        for number in np.argsort(-use):
            if len(kept) < PIECES:
                kept.update(common[number][:end] for end in range(LONGEST_PIECE + 1))
        self.pieces = sorted(kept)
        is_kept = np.array([False, *(piece in kept for piece in common)])
        self._table = (self._table + 1e-6) * is_kept

    def examples(self, pairs: Iterable[Coded]) -> Array:
        """A row for each symbol that is read: its window, its context and its piece."""
        number_of = {piece: number for number, piece in enumerate(self.pieces)}
        seen, outcomes = [], []
        for read, written in pairs:
            cut, chance = best_cut(*self._prepared((read, written)), self._table)
            if chance < 0.02 ** len(read):
                continue
            seen.append(windows(symbols_in(read)))
            at = context = 0
            for length in cut.tolist():
                outcomes.append((context, number_of[written[at : at + length]]))
                at += length
                context = written[at - 1] if length else context % SYMBOLS + SYMBOLS
        return np.hstack([np.vstack(seen), outcomes]).astype(np.int16)

    def _prepared(self, pair: Coded) -> tuple[Array, Array]:
        numbers = [self._numbers.get(piece, 0) for piece in self._stretches(pair[1])]
        return symbols_in(pair[0]), np.reshape(numbers, (-1, LONGEST_PIECE + 1))

    @staticmethod
    def _stretches(word: bytes) -> list[bytes]:
        return [word[j : j + k] for j in range(len(word) + 1) for k in range(LONGEST_PIECE + 1)]


def untrained(pieces: int) -> Weights:
    rng = np.random.default_rng(0)
    weights = {
        "window": rng.normal(0, 0.1, (WINDOW * SYMBOLS, HIDDEN)),
        "hidden": rng.normal(0, 0.1, (HIDDEN, HIDDEN)),
        "hidden_bias": np.zeros((1, HIDDEN)),
        "output": rng.normal(0, 0.05, (HIDDEN, pieces)),
        "after": np.zeros((2 * SYMBOLS, pieces)),
    }
    return {name: layer.astype(np.float32) for name, layer in weights.items()}


@jit
def summed_by_row(rows: Array, values: Array, size: int) -> Array:
    sums = np.zeros((size, values.shape[1]), np.float32)
    for example in range(len(rows)):
        for row in rows[example]:
            for column in range(values.shape[1]):
                sums[row, column] += values[example, column]
    return sums


def gradients(weights: Weights, batch: Array, rng: np.random.Generator) -> Weights:
    rows, contexts, pieces = batch[:, :WINDOW], batch[:, WINDOW], batch[:, -1]
    summed = weights["window"][rows.T].sum(axis=0)
    passes = (summed > 0) * (rng.random(summed.shape, np.float32) > 0.1) / np.float32(0.9)
    seen = summed * passes
    hidden = np.maximum(seen @ weights["hidden"] + weights["hidden_bias"], 0)
    scores = hidden @ weights["output"] + weights["after"][contexts]
    error = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
    error /= error.sum(axis=1, keepdims=True)
    error -= SMOOTHING / error.shape[1]
    error[np.arange(len(batch)), pieces] -= 1 - SMOOTHING
    hidden_error = error @ weights["output"].T * (hidden > 0)
    seen_error = hidden_error @ weights["hidden"].T * passes
    return {
        "window": summed_by_row(rows, seen_error, WINDOW * SYMBOLS),
        "hidden": seen.T @ hidden_error,
        "hidden_bias": hidden_error.sum(axis=0, keepdims=True),
        "output": hidden.T @ error,
        "after": summed_by_row(contexts[:, None], error, 2 * SYMBOLS),
    }


def trained(start: Weights, examples: Array, epochs: int, rate: float) -> Weights:
    """RMSProp, at a rate that falls to nothing."""
    rng = np.random.default_rng(0)
    weights = {name: layer.copy() for name, layer in start.items()}
    squares = {name: np.zeros_like(layer) for name, layer in start.items()}
    order = np.concatenate([rng.permutation(len(examples)) for _ in range(epochs)])
    steps = len(order) // BATCH
    for step in range(steps):
        batch = examples[order[step * BATCH : (step + 1) * BATCH]]
        pace = rate * (1 - step / steps) * min(1, (step + 1) / 50)
        for name, gradient in gradients(weights, batch, rng).items():
            squares[name] += 0.01 * (gradient * gradient + 1e-8 - squares[name])
            weights[name] -= pace * gradient / np.sqrt(squares[name])
    return weights


def coded(pairs: Iterable[Pair], name: str) -> list[Coded]:
    both = [(letters_of(latin), sounds_of(hangul)) for latin, hangul in pairs]
    return both if name == "to_hangul" else [(sounds, letters) for letters, sounds in both]


def fit_speller(
    name: str, general: list[Pair], brands: list[Pair]
) -> tuple[list[bytes], Weights, Weights]:
    """The pieces, the weights that have seen no brand, and those adapted to the brands."""
    pairs = coded(general, name)
    aligner = Aligner(pairs[::4])
    examples = aligner.examples(pairs)
    plain = trained(untrained(len(aligner.pieces)), examples, EPOCHS, 0.005)
    spoken = [(reading, hangul) for latin, hangul in brands for reading in readings(latin)]
    mixed = np.vstack([examples[::7], *[aligner.examples(coded(spoken, name))] * 5])
    return aligner.pieces, plain, trained(plain, mixed, 1, 0.001)


def fit_choice(cases: list[tuple[Evidence, str]]) -> Array:
    """A conditional logit. A third of the cases come again as if the collection lacked the answer."""
    sets = []
    for number, (evidence, answer) in enumerate(cases):
        is_right = np.array([word == answer for word in evidence.words], bool)
        sets.append((evidence.features, is_right))
        if is_right.any() and number % 3 == 0:
            sets.append((evidence.features[~is_right], is_right[~is_right]))
    features = np.vstack([rows for rows, _ in sets])
    right = np.concatenate([flags for _, flags in sets])
    case = np.repeat(np.arange(len(sets)), [len(rows) for rows, _ in sets])

    def loss(weights: Array) -> tuple[float, Array]:
        scores = features @ weights
        odds = np.exp(np.minimum(scores, 200))
        totals = 1 + np.bincount(case, odds)
        value = np.log(totals).sum() - scores[right].sum() + 0.05 * weights @ weights
        return value, (odds / totals[case] - right) @ features + 0.1 * weights

    fitted: Array = minimize(loss, np.zeros(len(FEATURES)), jac=True).x
    return fitted


def junk(rng: random.Random) -> str:
    return "".join(rng.choices(LETTERS[1:27], k=rng.randint(4, 9)))


def fit_choices(finder: Finder, pairs: list[Pair], known: set[str]) -> Weights:
    """A pair whose answer the collection lacks is left out: it may hold another right spelling."""
    rng = random.Random(1)
    hangul = [(finder.hangul_for(latin), word) for latin, word in pairs if word in known]
    latin = [(finder.latin_for(hangul), word) for word, hangul in pairs if word in known]
    hangul += [(finder.hangul_for(junk(rng)), "") for _ in range(300)]
    latin += [(finder.latin_for(romanised(rng)[1]), "") for _ in range(300)]
    return {"hangul_choice": fit_choice(hangul), "latin_choice": fit_choice(latin)}


def packed(name: str, pieces: list[bytes], weights: Weights) -> Weights:
    stored = {f"{name}.pieces": np.frombuffer(b"\0".join(pieces), np.uint8)}
    for layer, values in weights.items():
        scale = np.abs(values).max(axis=1, keepdims=True) / 127 + np.float32(1e-9)
        stored[f"{name}.{layer}"] = np.rint(values / scale).astype(np.int8)
        stored[f"{name}.{layer}.scale"] = scale
    return stored


def training_pairs(dictionary: pd.DataFrame) -> tuple[list[Pair], list[Pair]]:
    """The pairs to fit on, and common words that are kept back for calibration."""
    rng = random.Random(0)
    words = cleaned(dictionary[dictionary["latin"].str.islower()])
    kept_back = [pair for pair in words if zlib.crc32(pair[0].encode()) % 25 == 0]
    unseen = {latin for latin, _ in kept_back}
    words = [pair for pair in words if pair[0] not in unseen]
    pairs = [pair for pair in cleaned(dictionary) if pair[0] not in unseen]
    pairs += invented([pair for pair in words if len(pair[0]) <= 7], rng)
    rng.shuffle(pairs)
    return pairs, kept_back


def fit(dictionary: pd.DataFrame, brands: list[Pair], words: list[str], counts: Array) -> None:
    general, kept_back = training_pairs(dictionary)
    stored: Weights = {}
    spellers = []
    for name in ("to_hangul", "to_latin"):
        pieces, plain, adapted = fit_speller(name, general, brands)
        stored |= packed(name, pieces, adapted)
        spellers.append(Speller(plain, pieces))
    # Calibrated before adapting, while the brands are still new to the spellers.
    unweighted = np.zeros(len(FEATURES))
    finder = Finder(Model(spellers[0], spellers[1], unweighted, unweighted), words, counts)
    stored |= fit_choices(finder, brands + kept_back, set(words))
    np.savez_compressed(WEIGHTS, allow_pickle=False, **stored)


def report(title: str, find: Callable[[str], list[tuple[str, float]]], pairs: list[Pair]) -> None:
    find(pairs[0][0])  # builds the index
    start = time.process_time()
    found = [(find(word), answer) for word, answer in pairs]
    each = (time.process_time() - start) / len(pairs) * 1000
    firsts = [(ranked[0][1], ranked[0][0] == answer) for ranked, answer in found if ranked]
    first = sum(is_right for _, is_right in firsts) / len(pairs)
    listed = np.mean([answer in dict(ranked) for ranked, answer in found])
    print(
        f"{title}: {len(pairs)} words, {first:.1%} first, {listed:.1%} listed, {each:.2f} ms each"
    )
    for low, high in ((0.05, 0.5), (0.5, 0.9), (0.9, 1)):
        band = [is_right for share, is_right in firsts if low < share <= high]
        print(f"  probability {low} to {high}: {sum(band)} of {len(band)} right")


def measure(brands: list[Pair], words: list[str], counts: Array) -> None:
    scripts, known = Scripts(words, counts), set(words)
    report("in Hangul", scripts.in_hangul, [pair for pair in brands if pair[1] in known])
    report("in Latin", scripts.in_latin, [pair[::-1] for pair in brands if pair[0] in known])
    answers = {hangul for _, hangul in brands}
    rows = [row for row, word in enumerate(words) if word not in answers]
    lacking = Scripts([words[row] for row in rows], counts[rows])
    report("the answer removed", lacking.in_hangul, brands)
    rng = random.Random(2)
    report("random letters", scripts.in_hangul, [(junk(rng), "") for _ in range(300)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("transliterations", "brands", "build"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--measure", action="store_true", help="keep the weights as they are")
    args = parser.parse_args()
    spellings = malmoi.load(args.build).table("spellings")
    words, counts = spellings["word"].tolist(), spellings["count"].to_numpy()
    brands = pd.read_csv(args.brands, sep="\t", keep_default_na=False)
    # By the second bit, as in shop_measures.py: the first is 0 throughout the list.
    is_held_out = np.array([zlib.crc32(word.encode()) // 2 % 2 == 1 for word in brands["hangul"]])
    if not args.measure:
        fit(pd.read_parquet(args.transliterations), cleaned(brands[~is_held_out]), words, counts)
    measure(cleaned(brands[is_held_out]), words, counts)


if __name__ == "__main__":
    main()
