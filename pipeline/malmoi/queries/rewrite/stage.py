"""The rewrite stage: the words that may be offered, their variants, and what is kept of a reference model."""

from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from malmoi.korean.jamo import SYLLABLES
from malmoi.korean.origins import ORIGINS
from malmoi.korean.scripts import WEIGHTS
from malmoi.korean.sounds import CONFUSIONS, encode
from malmoi.korean.tags import BOUND_NOUN, NOUNS
from malmoi.queries.rewrite.data import ANTONYMS
from malmoi.queries.rewrite.log import QUERY_LOG, log_table
from malmoi.queries.rewrite.reference import reference_table
from malmoi.queries.rewrite.settings import RewriteSettings
from malmoi.store.stage import Batches, Context, Skip, Stage
from malmoi.store.tables import Tables

SPELLINGS = pa.schema(
    {"word": pa.string(), "count": pa.int64(), "pos": pa.string(), "sounds": pa.large_binary()}
)
INFLECTIONS = pa.schema({"word": pa.string(), "count": pa.int64(), "sounds": pa.large_binary()})
VARIANTS = pa.schema(
    {
        "group": pa.string(),
        "word": pa.string(),
        "count": pa.int64(),
        "reason": pa.string(),
        "confidence": pa.float64(),
    }
)

_OFFERABLE = rf"^(?:[{SYLLABLES}]{{1,12}}|[a-z]{{2,24}})$"


def _run(tables: Tables, settings: RewriteSettings, context: Context) -> Batches:
    from malmoi.queries.rewrite.inflections import inflections
    from malmoi.queries.rewrite.variants import variant_groups

    if not tables["vocabulary"].rows:
        raise Skip("the documents hold no terms")
    spellings = _spellings(tables)
    yield "spellings", spellings
    yield "inflections", _by_sound(inflections(tables, context))
    yield "variants", pa.Table.from_pylist(variant_groups(tables, spellings, settings), VARIANTS)
    if settings.log:
        yield "query_log", log_table(settings.log)
    if settings.reference:
        yield "reference", reference_table(settings.reference)


def _spellings(tables: Tables) -> pa.Table:
    """Every term, and every compound of nouns."""
    vocabulary, words = tables["vocabulary"].read(), tables["words"].read()
    pos = dict(zip(vocabulary["term"].to_pylist(), vocabulary["pos"].to_pylist(), strict=True))
    counts = Counter(dict(zip(pos, vocabulary["count"].to_pylist(), strict=True)))
    compounds = words.filter(pc.greater(pc.list_value_length(words["parts"]), 1))
    for word, count, parts in zip(
        *(compounds[name].to_pylist() for name in ("word", "count", "parts")), strict=True
    ):
        if word in pos or all(pos[part] in (*NOUNS, BOUND_NOUN) for part in parts):
            counts[word] += count
    table = pa.table(
        [list(counts), list(counts.values()), [pos.get(w, "NNG") for w in counts]],
        SPELLINGS.names[:3],
    )
    return _by_sound(table)


def _by_sound(table: pa.Table) -> pa.Table:
    table = table.filter(pc.match_substring_regex(table["word"], _OFFERABLE))
    table = table.append_column(
        "sounds", pa.array(encode(table["word"].to_pylist()), pa.large_binary())
    )
    return table.sort_by([("sounds", "ascending"), ("word", "ascending")])


REWRITE = Stage(
    name="rewrite",
    version=6,
    settings=RewriteSettings,
    reads={
        "terms": ("doc", "sentence", "term"),
        "vocabulary": ("term", "pos", "count"),
        "words": ("word", "count", "parts"),
        "letters": ("letters", "marks"),
    },
    optional=("letters",),  # so that --only keeps an output of 0.1.0, which had none
    writes={
        "spellings": SPELLINGS,
        "inflections": INFLECTIONS,
        "variants": VARIANTS,
        "query_log": QUERY_LOG,
        "reference": pa.schema({"word": pa.string()}),
    },
    data_files=(ANTONYMS, CONFUSIONS, ORIGINS, WEIGHTS),
    run=_run,
)
