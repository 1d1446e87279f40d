"""The learned words that are most unlike general Korean, each with Kiwi's own reading and an example."""

import math
import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.morphemes import MORPHEMES
from malmoi.korean.analyzer import Analyzer
from malmoi.korean.jamo import SYLLABLES
from malmoi.korean.kiwi_dictionary import KiwiDictionary
from malmoi.models.model import Built
from malmoi.store.tables import Table

_SAMPLE = 3_000_000  # characters; documents are shuffled, so the first are a random sample
_TEXTS_AT_ONCE = 2000
_AROUND = 25  # characters on each side of an example
_MOST_SURPRISE = 15  # beyond it, Kiwi only tells how long the word is


def new_words(build: Built, k: int, min_count: int) -> pd.DataFrame:
    analyzer = build.language.analyzer
    dictionary = KiwiDictionary(analyzer)
    total = build.tables["morphemes"].rows
    ranked = []
    for row in _learned(build).filter(pc.field("count") >= min_count).to_pylist():
        word = row["word"]
        analysis = dictionary.of(word)
        if analysis.forms == (word,) and not analysis.has_unlisted_piece:
            continue  # Kiwi has it, and only misreads it in some sentences
        # How much commoner it is here than Kiwi expects of Korean, and how far that can be trusted.
        surprise = min(math.log(row["count"] / total) - analysis.log_prob, _MOST_SURPRISE)
        reading = " ".join(map("/".join, zip(analysis.forms, analysis.tags, strict=True)))
        ranked.append((word, row["count"], surprise * math.log(row["count"]), reading))
    best = sorted(ranked, key=lambda row: (-row[2], row[0]))[: max(k, 0)]
    examples = _examples(build.tables["documents"], {row[0] for row in best}, analyzer)
    rows = [(*row, examples.get(row[0], "")) for row in best]
    return pd.DataFrame(rows, columns=["word", "count", "score", "kiwi", "example"])


def _learned(build: Built) -> pa.Table:
    """A build that learned no words is asked what it would learn from a sample."""
    settings = build.settings("morphemes")
    if settings.learn_words:
        return build.tables["learned_words"].read()
    texts = pa.chunked_array([], pa.large_string())
    for shard in build.tables["documents"].shards("text"):
        texts = pa.chunked_array([*texts.chunks, *shard["text"].chunks])
        sizes = pc.cumulative_sum(pc.utf8_length(texts))
        if sizes[-1].as_py() > _SAMPLE:
            texts = texts[: 1 + pc.sum(pc.less(sizes, _SAMPLE)).as_py()]
            break
    learning = settings.model_copy(update={"learn_words": True})
    return MORPHEMES.in_memory({"documents": pa.table({"text": texts})}, learning)["learned_words"]


def _examples(documents: Table, words: set[str], analyzer: Analyzer) -> dict[str, str]:
    """From the normalised text, so that they show no private detail. One pass serves all words."""
    examples: dict[str, str] = {}
    blocks = (
        block for shard in documents.shards("text") for block in shard.to_batches(_TEXTS_AT_ONCE)
    )
    for block in blocks:
        wanted = sorted(words - examples.keys())
        if not wanted:
            break
        may_hold_one = pc.match_substring_regex(
            block["text"], "|".join([*wanted, "[\u1161-\u1175]"])
        )
        pattern = re.compile(f"(?<![{SYLLABLES}])(?:{'|'.join(reversed(wanted))})")
        for given in block["text"].filter(may_hold_one).to_pylist():
            text = analyzer.normalize(given).text
            for match in pattern.finditer(text):
                before = text[max(match.start() - _AROUND, 0) : match.start()].rpartition("\n")[2]
                after = text[match.end() : match.end() + _AROUND].partition("\n")[0]
                examples.setdefault(match[0], (before + match[0] + after).strip())
    return examples
