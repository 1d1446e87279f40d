"""The examples that rewriting is fitted on: real and made-up mistakes, and queries that are right as typed."""

import random
import re
import tempfile
from collections import Counter
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

import malmoi
from common import DATA
from malmoi.korean.jamo import initials
from malmoi.korean.keyboard import from_keys, neighbouring_keys, to_keys
from malmoi.korean.origins import foreignness
from malmoi.korean.particles import agreeing
from malmoi.korean.sounds import encode
from malmoi.queries.rewrite.edits import apply_edits
from malmoi.queries.rewrite.searches import Searches
from malmoi.queries.rewrite.thesaurus import synonyms
from malmoi.store.tables import MemoryTable
from rewrite_cases import (
    build_without_probes,
    corpus_build,
    counts,
    half,
    is_fitting,
    listed_misspellings,
    misspellings,
    pair_key,
    phrases,
    probes,
    prose_cases,
    review_build,
    same_on_the_shop,
    shop_build,
    shop_labels,
    traffic,
    unseen_names,
)

SAMPLE = Path(__file__).parents[1] / "corpora" / "sample" / "reviews.csv"
NEIGHBOURS = [*neighbouring_keys(), *((b, a) for a, b in neighbouring_keys())]
choose = random.Random(0)


class Example(NamedTuple):
    """The rivals at one place of a query. None may be right."""

    query: str
    readings: list[str]
    features: list[dict]
    are_right: list[bool]
    weight: float


def examples_of(build, query, is_right, weight):
    path = build.queries.path(query)
    for rivals in build.rewriter.finder.readings.by_place(path):
        readings = [apply_edits(path, [candidate.edit]) for candidate in rivals]
        features = [candidate.features for candidate in rivals]
        yield Example(query, readings, features, list(map(is_right, readings)), weight)


def mistake(build, typed, meant, weight):
    letters = meant.lower().replace(" ", "")
    return examples_of(build, typed, lambda text: text.lower().replace(" ", "") == letters, weight)


def meant_as_typed(build, query, weight):
    return examples_of(build, query, lambda text: False, weight)


def slip(word):
    """One key wrong, missed, doubled or swapped."""
    keys = to_keys(word)
    at = choose.randrange(len(keys) - 1)
    near = choose.choice([b for a, b in NEIGHBOURS if a == keys[at].lower()])
    wrong = near + keys[at + 1]
    swapped = keys[at + 1] + keys[at]
    middle = choose.choice(
        [wrong, wrong, wrong, keys[at + 1], swapped, keys[at] + keys[at : at + 2]]
    )
    keys = keys[:at] + middle + keys[at + 2 :]
    return keys if word.isascii() else from_keys(keys)


def stray_space(word):
    at = choose.randrange(1, len(word))
    return f"{word[:at]} {word[at:]}"


def common_words(build, pattern, size):
    held = {word: count for word, count in counts(build).items() if re.fullmatch(pattern, word)}
    weights = [count**0.9 for count in held.values()]
    return choose.choices(list(held), weights, k=size) if held else []


@cache
def texts_of(build):
    return build.table("documents")["text"].tolist()


def in_context(build, wrong, right):
    """Half stand beside another word, mostly their neighbour in a document. Some have a particle or a number."""
    extra = choose.choices(["particle", "number", ""], [15, 4, 81])[0]
    if extra == "particle" and not wrong.isascii():
        particle = choose.choice(["을", "이", "은", "에서", "의", "도"])
        wrong, right = wrong + agreeing(wrong, particle), right + agreeing(right, particle)
    elif extra == "number":
        number = choose.choice(["2", "3", "15", "s24", "2인분", "500ml"])
        wrong, right = wrong + number, right + number
    if choose.random() < 0.5:
        return wrong, right
    docs = build.index.postings(right).docs
    is_related = len(docs) and choose.random() < 0.85
    texts = texts_of(build)
    words = (texts[choose.choice(docs)] if is_related else choose.choice(texts)).split()
    at = next((at for at, word in enumerate(words) if right in word.lower()), 1)
    others = [word for word in words[max(at - 1, 0) : at + 2] if right not in word.lower()]
    other = choose.choice(others or [""])[:12]
    form = choose.choice([f"{other} %s", f"%s {other}"]) if other.isalpha() else "%s"
    return form % wrong, form % right


def made_up_mistakes(build, size):
    """The kinds of which the lists have too few."""
    korean, long, latin = "[가-힣]{2,6}(?<!다)", "[가-힣]{3,6}(?<!다)", "[a-z]{5,12}"
    kinds = [
        (slip, korean, 1.0, 0.3),
        (slip, latin, 0.5, 0.3),
        (lambda word: slip(word).capitalize(), latin, 0.06, 0.3),
        (lambda word: word[:-1] + initials(word[-1]), long, 0.2, 0.5),
        (stray_space, "[가-힣]{4,7}", 0.3, 0.5),
        (to_keys, korean, 0.5, 1.0),
        (lambda word: to_keys(word[0]) + word[1:], long, 0.15, 1.0),
        (from_keys, "[a-z]{3,12}", 0.5, 1.0),
        (initials, long, 0.5, 0.5),
        (initials, korean, 0.2, 0.3),
    ]
    for spoil, pattern, share, weight in kinds:
        for word in common_words(build, pattern, int(size * share)):
            if spoil is stray_space:
                typed = spoil(word)
                is_broken = not all(map(counts(build).get, typed.split()))
                yield from mistake(build, typed, word, weight) if is_broken else ()
            else:
                yield from mistake(build, *in_context(build, spoil(word), word), weight)


def listed_mistakes(build, least, weight):
    for wrong, right in misspellings(build, listed_misspellings(), least):
        yield from mistake(build, wrong, right, weight)
        yield from mistake(build, *in_context(build, wrong, right), weight / 2)


def held_misspellings(build, weight):
    """Listed ones that the collection holds too, though far less often than the right spelling."""
    held = counts(build)
    for wrong, right in listed_misspellings():
        if 0 < 3 * held.get(wrong, 0) <= held.get(right, 0):
            yield from mistake(build, wrong, right, weight)


def correct_queries(build, names, runs, seed):
    fitting = [name for name in unseen_names(build) if half(name) == "fit"]
    for name in choose.sample(fitting, min(len(fitting), names)):
        yield from meant_as_typed(build, name, 2.0)
    for phrase in phrases("wiki_more", runs, seed):
        yield from meant_as_typed(build, phrase, 0.7)


def real_words_in_a_neighbours_place(build, size):
    """A real word, beside what a word that sounds like it usually has beside it: 발찌 after 티파니."""
    collection = build.rewriter.collection
    spellings = collection.spellings

    def is_real(word):
        is_native = collection.dictionary.of(word).is_common_word and foreignness(word) < -1
        return is_native or word in synonyms()

    for word in sorted(set(filter(is_real, common_words(build, "[가-힣]{2,4}", size)))):
        near = [each for each in spellings.trie.near(encode([word])[0], 1.1) if each.cost > 0.5]
        others = [spellings.words[each.row] for each in near if spellings.counts[each.row] >= 3]
        others = [other for other in others if is_real(other) and len(other) == len(word)]
        others = [other for other in others if other not in synonyms().get(word, ())]
        docs = build.index.postings(word).docs
        for other in choose.sample(others, min(len(others), 2)) if len(docs) else ():
            text = texts_of(build)[choose.choice(docs)]
            if found := re.search(rf"[가-힣]{{2,5}} ?{word}|{word} ?[가-힣]{{2,4}}\b", text):
                yield from meant_as_typed(
                    build, found[0].replace(word, other).replace(" ", ""), 0.5
                )


def on_wikipedia():
    choose.seed(1)
    build = corpus_build("wiki")
    yield from listed_mistakes(build, least=3, weight=2)
    yield from held_misspellings(build, 1.0)
    yield from made_up_mistakes(build, 500)
    yield from correct_queries(build, 2500, 3500, seed=1)
    without_probes = build_without_probes()
    for probe in sorted({probe for found in probes().values() for probe, _ in found}):
        if half(probe) == "fit":
            yield from meant_as_typed(without_probes, probe, 0.7)


def on_the_reviews():
    choose.seed(2)
    build = review_build("reviews")
    for before, typed, after, right in prose_cases("reviews"):
        if half(typed) == "fit":
            weight = 0.6 if typed == right else 2.0
            yield from mistake(build, typed, right, weight)
            yield from mistake(build, before + typed + after, before + right + after, weight)
    yield from listed_mistakes(build, least=3, weight=1)
    yield from held_misspellings(build, 1.0)
    yield from made_up_mistakes(build, 300)
    # Reviews hold words on the wrong layout, which teach that being held does not make one right.
    held = counts(build)
    for word in held:
        if re.fullmatch("[a-z]{5,}", word) and held.get(from_keys(word), 0) > 20 * held[word]:
            yield from mistake(build, word, from_keys(word), 2.0)


def with_usual_spelling(example):
    """Of several spellings that mean the same, only the one that finds most is right."""
    worth = [
        (row["offered_hits"], row["offered_count"]) if is_right else None
        for row, is_right in zip(example.features, example.are_right, strict=True)
    ]
    best = max(filter(None, worth), default=())
    return example._replace(are_right=[each == best for each in worth])


def on_the_shop():
    choose.seed(3)
    build = shop_build()
    same = same_on_the_shop()
    labelled = dict.fromkeys(shop_labels()["query"])
    evidence = build.rewriter.finder.readings.evidence
    without_log = evidence.searches
    log = pd.read_parquet(DATA / "shop_queries.parquet", columns=["query", "searches"])
    evidence.searches = Searches(MemoryTable(pa.Table.from_pandas(log)))
    for query in filter(is_fitting, dict.fromkeys([*traffic(), *labelled])):

        def is_right(proposal, query=query):
            return pair_key(query, proposal) in same

        for example in examples_of(build, query, is_right, 1.5 if query in labelled else 1.0):
            yield with_usual_spelling(example)
    evidence.searches = without_log
    yield from real_words_in_a_neighbours_place(build, 12_000)
    yield from held_misspellings(build, 2.0)
    yield from made_up_mistakes(build, 400)


def real_neighbours(build, words):
    """Common words of Wikipedia that lie a slip away from these, and that the collection lacks."""
    spellings = corpus_build("wiki").rewriter.collection.spellings
    for sounds in encode(words):
        for near in spellings.trie.near(sounds, 1.1):
            word = spellings.words[near.row]
            is_real = spellings.counts[near.row] >= 20 and (word in synonyms() or word.isascii())
            if is_real and near.cost > 0.45 and word not in counts(build):
                yield word + choose.choice(["", "", agreeing(word, "을"), agreeing(word, "이랑")])


def on_small_collections():
    """The sample and parts of it, and a few titles, with some documents for the right words."""
    choose.seed(4)
    sample = pd.read_csv(SAMPLE)["text"].tolist()
    titles = [" ".join(text.split()) for text in texts_of(shop_build())[:2000]]
    rights = sorted({right for _, right in listed_misspellings()})
    everyday = common_words(corpus_build("wiki"), "[가-힣]{2,4}", 3000)
    latin = common_words(corpus_build("wiki"), "[a-z]{4,8}", 500)
    sizes = [(sample, 5), (sample, 15), (sample, 60), (sample, 800), (titles, 20), (titles, 400)]
    for seed, (texts, size) in enumerate(sizes, start=2):
        own = choose.sample(rights, min(3 * size, 150)) + choose.sample(everyday, min(2 * size, 80))
        own += choose.sample(latin, min(size, 20))
        documents_with = Counter({word: choose.choice([1, 2, 3, 4, 5, 12]) for word in own})
        documents = [
            f"{word} {' '.join(choose.choice(texts).split()[:4])}"
            for word in own
            for _ in range(documents_with[word])
        ]
        # A seller made the same slip.
        held = [pair for pair in listed_misspellings() if documents_with[pair[1]] > 2][::3]
        documents += [f"{wrong} {' '.join(choose.choice(texts).split()[:4])}" for wrong, _ in held]
        frame = pd.DataFrame({"text": documents + choose.sample(texts, size)})
        with tempfile.TemporaryDirectory() as out:
            build = malmoi.build(frame, out=out, only="rewrite")
            yield from listed_mistakes(build, least=1, weight=1)
            for wrong, right in held:
                yield from mistake(build, wrong, right, 1.5)
            yield from made_up_mistakes(build, 100)
            yield from correct_queries(build, 300, 200, seed)
            yield from real_words_in_a_neighbours_place(build, 300)
            for word in [*choose.sample(everyday, 600), *real_neighbours(build, own)]:
                yield from meant_as_typed(build, word, 0.5)


def on_small_shops(shop_examples):
    """The shop's labelled queries again, in collections that hold the proposal and lack most real words."""
    choose.seed(5)
    shop = shop_build()
    sample = pd.read_csv(SAMPLE)["text"].tolist()
    real = set(traffic())
    cases = {}
    for example in shop_examples:
        for reading, row, is_right in zip(*example[1:4], strict=True):
            is_same = pair_key(example.query, reading) in same_on_the_shop()
            is_near = is_right or (row.get("cost", 9) < 1.1 and not is_same)
            if example.query in real and row["offered_has_hits"] and is_near:
                cases[example.query] = reading, is_right
    queries = choose.sample(sorted(cases), len(cases))
    with tempfile.TemporaryDirectory() as out:
        for number, size in enumerate([4, 4, 12, 12, 40, 40, 150, 150] * 4):
            own, queries = queries[:size], queries[size:]
            documents = []
            for query in own:
                path = shop.queries.path(cases[query][0])
                words = " ".join(map(path.typed, path.steps))
                docs = shop.matcher.documents(path).docs
                for _ in range(choose.choice([1, 3, 3, 8, 20])):
                    review = " ".join(choose.choice(sample).split()[-3:])
                    title = texts_of(shop)[choose.choice(docs)]
                    documents.append(title if number % 2 else f"{words} {review}")
            build = malmoi.build(
                pd.DataFrame({"text": documents}), out=out, only="rewrite", accept=True
            )
            for query in own:
                reading, is_right = cases[query]
                yield from mistake(build, query, reading if is_right else query, 1.0)
            yield from made_up_mistakes(build, min(3 * size, 30))
            yield from real_words_in_a_neighbours_place(build, 3000)


def all_examples():
    shop = list(on_the_shop())
    others = [on_wikipedia(), on_the_reviews(), on_small_collections(), on_small_shops(shop)]
    return [*shop, *chain(*others)]
