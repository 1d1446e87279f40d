"""Finds nouns that recur in the text, and that Kiwi cuts up or does not know."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.korean.analyzer import Analyzer
from malmoi.korean.jamo import SYLLABLES
from malmoi.korean.kiwi_dictionary import KiwiDictionary, WordAnalysis
from malmoi.korean.particles import PARTICLES, agreeing
from malmoi.korean.terms import terms_of
from malmoi.store.tables import Table

_CASE_PARTICLES = (
    "이",
    "가",
    "을",
    "를",
    "의",
    "에",
    "와",
    "과",
)  # only a noun takes several of these
_MOST_SHARDS = 25  # about 100 MB; documents are shuffled, so this is a random sample
_TEXTS_AT_ONCE = 2000
_AROUND = 25  # characters on each side of an example


def new_words(documents: Table, analyzer: Analyzer, k: int, min_count: int) -> pd.DataFrame:
    shards = [
        shard["text"]
        for _, shard in zip(range(_MOST_SHARDS), documents.shards("text"), strict=False)
    ]
    texts = pa.chunked_array([_composed(chunk) for shard in shards for chunk in shard.chunks])
    runs = pc.list_flatten(
        pc.ascii_split_whitespace(pc.replace_substring_regex(texts, f"[^{SYLLABLES} ]+", " "))
    ).value_counts()
    counts = dict(
        zip(runs.field("values").to_pylist(), runs.field("counts").to_pylist(), strict=True)
    )
    total, dictionary, found = sum(counts.values()), KiwiDictionary(analyzer), []
    for word, count in _nouns(counts, min_count):
        if _is_new(word, analysis := dictionary.of(word)):
            # How much commoner it is here than Kiwi expects of Korean, and how far that can be trusted.
            surprise = min(math.log(count / total) - analysis.log_prob, 15)
            found.append((-surprise * math.log(count), word, count))
    best = sorted(found)[
        : 2 * k
    ]  # a word may occur only in a URL or in markup, and so have no example
    examples = _examples(texts, {word for _, word, _ in best}, analyzer)
    rows = []
    for score, word, count in [entry for entry in best if entry[1] in examples][:k]:
        m = analyzer.analyze([word])
        rows.append(
            (
                word,
                count,
                -score,
                " ".join(map("/".join, zip(m.form, m.tag, strict=True))),
                examples[word],
            )
        )
    return pd.DataFrame(rows, columns=["word", "count", "score", "kiwi", "example"])


def _composed(texts: pa.Array) -> pa.Array:
    is_decomposed = pc.any(pc.match_substring_regex(texts, "[\u1161-\u1175]")).as_py()
    return pc.utf8_normalize(texts, "NFC") if is_decomposed else texts


def _nouns(counts: dict[str, int], min_count: int) -> Iterator[tuple[str, int]]:
    """The strings that are seen before two or more case particles."""
    cases: dict[str, Counter[str]] = defaultdict(Counter)
    for run, count in counts.items():
        if (
            2 < len(run) <= 9
            and run[-1] in _CASE_PARTICLES
            and agreeing(run[:-1], run[-1]) == run[-1]
        ):
            cases[run[:-1]][run[-1]] = count
    for word, seen in cases.items():
        if len(seen) > 1:
            count = counts.get(word, 0) + sum(
                counts.get(word + particle, 0) for particle in PARTICLES
            )
            if count >= min_count and seen.total() >= 0.1 * count:
                yield word, count


def _is_new(word: str, analysis: WordAnalysis) -> bool:
    """Not a word of the dictionary, one of its regular forms (배우들, 보기), or words typed without a space."""
    tags = analysis.tags
    if analysis.has_unlisted_piece:
        return tags[-1] != "XSN"
    is_nominalised = tags[-1] == "ETN" or (
        tags[-1] == "EF" and analysis.forms[-1] in ("음", "ᆷ")
    )  # 아쉬움
    if len(tags) == 1 or is_nominalised or tags[-1] in ("XSN", "NNB") or tags[0] in ("MM", "NP"):
        return False
    terms = terms_of(tuple(zip(analysis.forms, tags, strict=True)))
    is_phrase = len(terms) > 1 and all(len(term.text) > 1 and term.pos != "NNP" for term in terms)
    return not is_phrase and [term.text for term in terms] != [word]


def _examples(texts: pa.ChunkedArray, words: set[str], analyzer: Analyzer) -> dict[str, str]:
    """From the normalised text, so that they show no private detail. One pass serves all words."""
    examples: dict[str, str] = {}
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        if not (wanted := words - examples.keys()):
            break
        block = texts[start : start + _TEXTS_AT_ONCE]
        for given in block.filter(
            pc.match_substring_regex(block, f"(?:^|[^{SYLLABLES}])(?:{'|'.join(wanted)})")
        ).to_pylist():
            held = [word for word in wanted if word not in examples and word in given]
            text = analyzer.normalize(given).text if held else ""
            for word in held:
                if match := re.search(f"{word}(?<![{SYLLABLES}]{word})", text):
                    before, after = (
                        text[max(match.start() - _AROUND, 0) : match.start()],
                        text[match.end() :][:_AROUND],
                    )
                    examples[word] = (
                        before.rpartition("\n")[2] + word + after.partition("\n")[0]
                    ).strip()
    return examples
