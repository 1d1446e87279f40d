"""Properties of the letter-level code, and of the search that stands on it."""

import unicodedata

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from malmoi.korean.jamo import to_jamo
from malmoi.korean.keyboard import from_keys, to_keys
from malmoi.korean.sounds import SWAP_COST, costs, encode
from malmoi.queries.rewrite.trie import Trie

hangul = st.text(st.characters(min_codepoint=0xAC00, max_codepoint=0xD7A3), min_size=1, max_size=6)


@given(hangul)
def test_jamo_agree_with_unicode(word):
    def letters(text):
        return [unicodedata.name(letter).split()[-1] for letter in text]

    assert letters(to_jamo(word)) == letters(unicodedata.normalize("NFD", word))


@given(hangul)
def test_typing_a_words_keys_gives_the_word(word):
    assert from_keys(to_keys(word)) == word


@given(st.text("abcdefghijklmnopqrstuvwxyzQWERTOP", max_size=12))
def test_any_keys_can_be_read_back(keys):
    assert to_keys(from_keys(keys)) == keys


def plain_distance(a, b):
    swap, gap = costs()
    table = np.zeros((len(a) + 1, len(b) + 1))
    table[1:, 0], table[0, 1:] = np.cumsum(gap[list(a)]), np.cumsum(gap[list(b)])
    for i, x in enumerate(a):
        for j, y in enumerate(b):
            options = [table[i, j] + swap[x, y], table[i, j + 1] + gap[x], table[i + 1, j] + gap[y]]
            if i and j and swap[x, b[j - 1]] == swap[a[i - 1], y] == 0:
                options.append(table[i - 1, j - 1] + SWAP_COST)
            table[i + 1, j + 1] = min(options)
    return table[-1, -1]


@given(st.lists(st.text("가까각아스슥레래", min_size=1, max_size=3), min_size=2, max_size=25))
def test_the_trie_finds_what_a_full_scan_finds(words):
    typed, *sounds = encode(words)
    sounds.sort()
    expected = {
        row: cost
        for row, word in enumerate(sounds)
        if (cost := plain_distance(word, typed)) <= 1.72
    }
    found = Trie(pa.chunked_array([sounds]), np.zeros(len(sounds))).near(typed, budget=1.72, beam=9)
    assert dict(found) == pytest.approx(expected, abs=1e-5)
