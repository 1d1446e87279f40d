"""The letters stage: each document without its spaces and signs, with marks where its words and morphemes begin.

In that form a phrase is found whatever its spacing, and however it was cut into terms.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.korean.jamo import FINALS, SYLLABLES, VOWELS
from malmoi.korean.negation import NEGATING_PREFIXES
from malmoi.settings import Settings
from malmoi.store.stage import Batches, Context, Stage
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, changes, code_points, codes_and_values, offsets_of, ranges

# A letter's mark is a sum of these.
WORD = 1  # it follows a space or a sign, or begins another script
PIECE = 2  # it begins a word, a morpheme or a part of a compound
GRAMMAR = 4  # it belongs to a particle, an ending, a verb or an adjective
SENTENCE = 8  # it begins a document, or follows a full stop
LINE = 16  # it begins a line, as each of several text columns does

LETTERS = pa.schema({"doc": pa.int32(), "letters": pa.large_string(), "marks": pa.large_binary()})

_GRAMMAR_TAGS = ("J", "E", "V", "XSV", "XSA", "Z")
_NEGATING = [*NEGATING_PREFIXES, "노", "논"]
_BETWEEN_NUMBERS = ord(".")  # keeps 3.5, 1+1 and 3 5 from being 35 and 11
_ONLY_LETTERS = re.compile(rf"(?:[{SYLLABLES}a-z ]|[0-9](?! +[0-9]))*")
_FIRST_SYLLABLE = ord("가")


def letters_of(text: str) -> str:
    """A normalised text as the stage would store it."""
    if _ONLY_LETTERS.fullmatch(text):  # as most words and queries are
        return text.replace(" ", "")
    codes = code_points(text)
    letters, _, _ = _squeezed(codes, _folded(codes))
    return letters.astype("<u2").tobytes().decode("utf-16-le")


def letter_positions(text: str) -> Array:
    """Where each of those letters stands in the text."""
    codes = code_points(text)
    return _squeezed(codes, _folded(codes))[1]


def _run(tables: Tables, settings: Settings, context: Context) -> Batches:
    of_shard = partial(_letters, _inner_cuts(tables["parts"].read()))
    letters = context.machine.map(of_shard, _documents_with_morphemes(tables))
    for shard in context.tracked(letters, tables["documents"].rows, len):
        yield "letters", shard


def _documents_with_morphemes(tables: Tables) -> Iterator[tuple[pa.Table, pa.Table | None]]:
    shards = tables["morphemes"].shards()
    waiting = next(shards, None)
    for documents in tables["documents"].shards():
        last = documents["doc"][-1].as_py()
        own = []  # the two tables need not be divided alike
        while waiting is not None and waiting["doc"][0].as_py() <= last:
            size = int(np.searchsorted(waiting["doc"].to_numpy(), last, "right"))
            own.append(waiting[:size])
            waiting = waiting[size:] if size < len(waiting) else next(shards, None)
        yield documents, pa.concat_tables(own) if own else None


def _inner_cuts(parts: pa.Table) -> pa.Table:
    """Each `term` with the `cuts` where a part of it begins or ends."""
    cuts = defaultdict(set)
    for part, term in zip(parts["part"].to_pylist(), parts["term"].to_pylist(), strict=True):
        if (start := term.find(part)) >= 0:
            cuts[term].update({start, start + len(part)} - {0, len(term)})
    schema = pa.schema({"term": pa.string(), "cuts": pa.list_(pa.int32())})
    return pa.table([list(cuts), list(map(sorted, cuts.values()))], schema=schema)


def _letters(inner_cuts: pa.Table, shard: tuple[pa.Table, pa.Table | None]) -> pa.Table:
    documents, morphemes = shard
    texts = documents["text"].to_pylist()
    # Two line breaks, since one sign between two digits may be a comma.
    codes = code_points("\n\n".join([*texts, ""]))
    starts = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 2)
    marks = np.zeros(len(codes), np.uint8)
    is_content = np.zeros(len(codes), bool)  # not markup, and nothing private
    if morphemes is not None:
        doc = morphemes["doc"].to_numpy() - documents["doc"][0].as_py()
        start = starts[doc] + morphemes["start"].to_numpy()
        _mark(morphemes, start, inner_cuts, marks, is_content)

    letters, source, is_word = _squeezed(codes, _folded(codes) * is_content, starts)
    marks = marks[source] | is_word * np.uint8(WORD | PIECE)
    marks[changes(np.searchsorted(np.flatnonzero(codes == ord("\n")), source))] |= LINE
    offsets = np.searchsorted(source, starts)
    text = letters.astype("<u2").tobytes().decode("utf-16-le")
    byte_offsets = offsets_of(1 + (letters > 0x7F).astype(np.int8) + (letters > 0x7FF))[offsets]
    columns = {"doc": documents["doc"]}
    for name, bounds, data in (("letters", byte_offsets, text.encode()), ("marks", offsets, marks)):
        buffers = [None, pa.py_buffer(bounds), pa.py_buffer(data)]
        columns[name] = pa.Array.from_buffers(LETTERS.field(name).type, len(texts), buffers)
    return pa.table(columns)


def _mark(
    morphemes: pa.Table,
    start: Array,
    inner_cuts: pa.Table,
    marks: Array,
    is_content: Array,
) -> None:
    """Fills `marks` and `is_content`, which have a row per character of the text as given."""
    length = morphemes["length"].to_numpy()
    form, forms = codes_and_values(morphemes["form"])
    tag, distinct_tags = codes_and_values(morphemes["tag"])
    tags = distinct_tags.to_pylist()

    has_letters = np.asarray(pc.match_substring_regex(forms, r"[\pL\pN]"))[form]  # not &amp;
    is_content[ranges(start[has_letters], length[has_letters])] = True
    is_grammar = np.array([name.startswith(_GRAMMAR_TAGS) for name in tags])[tag]
    marks[ranges(start[is_grammar], length[is_grammar])] = GRAMMAR

    # 회원 is no piece of 비회원.
    is_prefix = np.asarray(pc.is_in(forms, pa.array(_NEGATING)))[form] & ~is_grammar
    begins = np.ones(len(start), bool)
    begins[1:] = ~is_prefix[:-1] | is_grammar[1:]
    marks[start[begins]] |= PIECE

    cuts = inner_cuts["cuts"].take(pc.index_in(forms, inner_cuts["term"])).combine_chunks()
    is_as_typed = pc.utf8_length(forms).to_numpy()[form] == length
    compounds = np.flatnonzero(np.asarray(cuts.is_valid())[form] & is_as_typed)
    own = cuts.take(form[compounds])
    marks[start[compounds][pc.list_parent_indices(own)] + own.flatten().to_numpy()] |= PIECE

    begins_sentence = changes(morphemes["doc"].to_numpy())
    begins_sentence[1:] |= np.array([name == "SF" for name in tags])[tag[:-1]]
    marks[start[begins_sentence]] |= SENTENCE


@cache
def _folding() -> Array:
    """For each character: itself in lower case and normal width, or 0 if it is no letter or digit."""
    table = np.zeros(0x10000, np.uint16)
    for code in range(len(table)):
        character = chr(code - 0xFEE0 if 0xFF01 <= code <= 0xFF5E else code).lower()
        is_loose_jamo = 0x3130 <= code <= 0x318F  # ㅋㅋ
        if character.isalnum() and len(character) == 1 and not is_loose_jamo:
            table[code] = ord(character)
    return table


def _folded(codes: Array) -> Array:
    """With decomposed syllables, as from macOS, put together at their first letter."""
    folded: Array = _folding()[np.minimum(codes, 0xFFFF)]
    vowels = np.flatnonzero((codes >= 0x1161) & (codes <= 0x1175))
    vowels = vowels[(codes[vowels - 1] >= 0x1100) & (codes[vowels - 1] <= 0x1112)]
    if len(vowels):
        final = np.append(codes, 0)[vowels + 1].astype(np.int64) - 0x11A7
        final[(final < 0) | (final >= len(FINALS))] = 0
        opening = (codes[vowels - 1] - 0x1100) * len(VOWELS) + codes[vowels] - 0x1161
        folded[vowels - 1] = _FIRST_SYLLABLE + opening * len(FINALS) + final
        folded[np.append(vowels, vowels[final > 0] + 1)] = 0
    return folded


def _squeezed(
    codes: Array, folded: Array, starts: Array | None = None
) -> tuple[Array, Array, Array]:
    """The letters, where each came from, and which of them begin a word."""
    source = np.flatnonzero(folded)
    letters = folded[source]
    is_digit = (letters >= ord("0")) & (letters <= ord("9"))
    script = is_digit + 2 * (letters >= 0x1100).astype(np.int8)
    before = codes[source - 1]
    is_in_syllable = (before >= 0x1161) & (before <= 0x11C2)
    has_gap = changes(source - np.arange(len(source))) & ~is_in_syllable

    between_digits = np.zeros(len(source), bool)
    between_digits[1:] = has_gap[1:] & is_digit[1:] & is_digit[:-1]
    is_thousands = (
        between_digits & (before == ord(",")) & (folded.take(source - 2, mode="clip") > 0)
    )
    is_word = (has_gap & ~is_thousands) | changes(script)
    parted = np.flatnonzero(between_digits & ~is_thousands)
    if starts is not None:  # not between two documents
        doc_of = np.searchsorted(starts, [source[parted - 1], source[parted]], "right")
        parted = parted[doc_of[0] == doc_of[1]]
    is_word[parted] &= before[parted] != ord(".")  # the 5 of 3.5 begins nothing
    is_decimal = ~is_word[parted]
    return (
        np.insert(letters, parted, _BETWEEN_NUMBERS),
        np.insert(source, parted, source[parted] - 1),
        np.insert(is_word, parted, ~is_decimal),
    )


LETTERS_STAGE = Stage(
    name="letters",
    version=2,
    oldest_usable=2,
    settings=Settings,
    reads={
        "documents": ("doc", "text"),
        "morphemes": ("doc", "form", "tag", "start", "length"),
        "parts": ("part", "term"),
    },
    writes={"letters": LETTERS},
    is_made_on_demand=True,
    run=_run,
)
