"""Finds the words of a query, as typed, that the collection does not hold."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from malmoi.korean.jamo import is_korean
from malmoi.korean.particles import stems_of
from malmoi.queries.path import Path
from malmoi.queries.rewrite.collection import Collection
from malmoi.queries.rewrite.stretches import EMOTICON, Stretch, is_scrap, stretches
from malmoi.queries.rewrite.thesaurus import synonyms


class Word(NamedTuple):
    start: int  # in the normalised query
    end: int
    lemma: str  # a verb's dictionary form, or else the text


def unknown_words(path: Path, collection: Collection) -> list[Word]:
    words = [word for stretch in stretches(path) for word in _in_stretch(stretch, collection)]
    for step in path.steps:  # a code, a number or another script
        is_listed = any(word.start < step.end and step.start < word.end for word in words)
        is_lacking = step.kind == "unknown" and not collection.occurrences(step.term)
        if is_lacking and not is_listed and not EMOTICON.fullmatch(step.term):
            words.append(Word(step.start, step.end, step.term))
    return words


def _in_stretch(stretch: Stretch, collection: Collection) -> Iterator[Word]:
    text = stretch.text
    if text.isascii() or collection.count(text):
        return
    # A word of the dictionary is one word, even where the path has cut it into known ones.
    is_inflected = any(map(collection.count, stems_of(text))) and collection.occurrences(text)
    for noun in (
        (text, *reversed(list(stems_of(text)))) if is_korean(text) and not is_inflected else ()
    ):
        is_word = noun in synonyms() or (
            collection.queries.is_prose and collection.dictionary.of(noun).is_common_word
        )
        if is_word and not collection.count(noun):
            yield Word(stretch.start, stretch.start + len(noun), noun)
            return
    if collection.occurrences(text):
        return

    for are_scraps, group in groupby(stretch.steps, is_scrap):
        steps = list(group)
        if not are_scraps or (len(steps) == 1 and steps[0].kind != "unknown"):
            continue
        start, end = max(steps[0].start, stretch.start), min(steps[-1].end, stretch.end)
        if end - start == 1 and len(stretch.steps) == 2:  # the 비 of 비흡연
            start, end = stretch.start, min(stretch.steps[-1].end, stretch.end)
        typed = text[start - stretch.start : end - stretch.start]
        if len(steps) == 1 and steps[0].term.endswith("다") and not typed.endswith("다"):
            yield Word(start, stretch.end, steps[0].term)
        elif typed and not collection.occurrences(typed):
            yield Word(start, end, typed)
