"""Makes each learned word one morpheme, in documents and in new text alike."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from malmoi.corpus.learning.cut import Cut, Joined
from malmoi.corpus.learning.places import ENDINGS, places_in
from malmoi.corpus.learning.runs import TAIL_LIST
from malmoi.korean.analyzer import Morphemes
from malmoi.korean.terms import Morpheme
from malmoi.support.arrays import Array, changes, coded, codes_and_values, offsets_of, ranges

_KEPT = -1
_TAIL_SIZES = np.array([*(len(tail.morphemes) for tail in TAIL_LIST), 0])  # the last serves NO_TAIL


@dataclass(frozen=True)
class _Mended:
    """A row per morpheme after mending."""

    source: Array  # the row of the morpheme that it is, or of the first that it replaces
    entry: Array  # the new morpheme that it is, or _KEPT
    start: Array  # in its own text
    length: Array
    sentence: Array
    space: Array


class Mender:
    def __init__(self, learned: pa.Table) -> None:
        from ahocorasick_rs import AhoCorasick

        words = learned["word"].to_pylist()
        self._search = AhoCorasick(words)
        # The morphemes that it may put in: the words, then those of each tail.
        self._entries: list[Morpheme] = list(zip(words, learned["tag"].to_pylist(), strict=True))
        self._entries += [morpheme for tail in TAIL_LIST for morpheme in tail.morphemes]
        self._first_entry_of_tail = len(words) + offsets_of(_TAIL_SIZES)[:-1]

    def mend_table(self, texts: Joined, morphemes: pa.Table) -> pa.Table:
        """A shard of documents, whose strings stay coded."""
        if not len(morphemes):
            return morphemes
        cut = Cut.of(texts, morphemes)
        mended = self._mend(cut, morphemes["sentence"].to_numpy(), morphemes["space"].to_numpy())
        columns = {name: getattr(mended, name) for name in ("sentence", "start", "length", "space")}
        columns["doc"] = cut.doc[mended.source]
        for name, new in zip(("form", "tag"), zip(*self._entries, strict=True), strict=True):
            codes, old = codes_and_values(morphemes[name])
            values = pa.concat_arrays([old, pa.array(new, old.type)]).dictionary_encode()
            chosen = np.where(mended.entry == _KEPT, codes[mended.source], len(old) + mended.entry)
            columns[name] = coded(values.indices.to_numpy()[chosen], values.dictionary)
        return pa.table(columns)

    def mend_morphemes(self, texts: list[str], morphemes: Morphemes) -> Morphemes:
        """New text."""
        joined = Joined.of(texts)
        if not morphemes.form or not self._search.find_matches_as_indexes(joined.text):
            return morphemes
        doc = np.repeat(np.arange(len(texts)), np.diff(morphemes.bounds))
        start = joined.starts[doc] + morphemes.start
        tags = {tag: code for code, tag in enumerate(dict.fromkeys(morphemes.tag))}
        codes = np.array([tags[tag] for tag in morphemes.tag])
        cut = Cut(joined, doc, start, start + morphemes.length, codes, list(tags), morphemes.oov)
        mended = self._mend(cut, morphemes.sentence, morphemes.space)
        pairs = [
            (morphemes.form[row], morphemes.tag[row]) if entry == _KEPT else self._entries[entry]
            for row, entry in zip(mended.source.tolist(), mended.entry.tolist(), strict=True)
        ]
        return Morphemes(
            bounds=np.searchsorted(mended.source, morphemes.bounds),
            form=[form for form, _ in pairs],
            tag=[tag for _, tag in pairs],
            start=mended.start,
            length=mended.length,
            sentence=mended.sentence,
            space=mended.space,
            score=morphemes.score[mended.source],
            oov=morphemes.oov[mended.source],
        )

    def _mend(self, cut: Cut, sentence: Array, space: Array) -> _Mended:
        matches = self._search.find_matches_as_indexes(cut.texts.text, overlapping=True)
        places = places_in(cut, matches)
        first = cut.rows_from(places.start)
        stop = cut.rows_from(places.tail_end)
        tail_size = _TAIL_SIZES[places.tail]

        # The first morpheme of a place stands for all the new ones, and the others for none.
        copies = np.ones(len(cut.start), np.int64)
        copies[ranges(first, stop - first)] = 0
        copies[first] = 1 + tail_size
        source = np.repeat(np.arange(len(copies)), copies)
        word_rows = offsets_of(copies)[first]
        tail_rows = ranges(word_rows + 1, tail_size)

        entry = np.full(len(source), _KEPT)
        entry[word_rows] = places.word
        entry[tail_rows] = ranges(self._first_entry_of_tail[places.tail], tail_size)
        start = cut.start[source]
        start[tail_rows] = places.end.repeat(tail_size)
        end = cut.end[source]
        end[word_rows] = places.end
        end[tail_rows] = places.tail_end.repeat(tail_size)
        space = space[source]
        space[tail_rows] = False

        begins_sentence = changes(cut.doc, sentence)
        begins_sentence[_false_breaks(cut, begins_sentence, stop[tail_size == 0])] = False
        begins_sentence = begins_sentence[source]
        begins_sentence[tail_rows] = False
        doc = cut.doc[source]
        sentence = np.cumsum(begins_sentence, dtype=np.int32)
        sentence -= np.maximum.accumulate(sentence * changes(doc))

        length = (end - start).astype(np.int32)
        start = (start - cut.texts.starts[doc]).astype(np.int32)
        return _Mended(source, entry, start, length, sentence, space)


def _false_breaks(cut: Cut, begins_sentence: Array, stops: Array) -> Array:
    """The rows where Kiwi began a sentence only because it took a word's last syllable for an ending."""
    stops = stops[stops < len(begins_sentence)]
    stops = stops[begins_sentence[stops] & cut.has_tag(stops - 1, ENDINGS)]
    gaps = zip(cut.reach(stops).tolist(), cut.start[stops].tolist(), strict=True)
    in_one_line = np.array(["\n" not in cut.texts.text[start:end] for start, end in gaps], bool)
    rows: Array = stops[in_one_line]
    return rows
