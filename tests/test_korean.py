"""Properties of the letter-level code, and of the search that stands on it."""

import unicodedata

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from malmoi.korean.jamo import to_jamo
from malmoi.korean.keyboard import from_keys, to_keys
from malmoi.korean.sounds import costs, encode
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


def plain_distance(meant, typed):
    substitution, left_out, put_in, swap = costs()
    table = np.zeros((len(meant) + 1, len(typed) + 1))
    table[1:, 0], table[0, 1:] = np.cumsum(left_out[list(meant)]), np.cumsum(put_in[list(typed)])
    for i, x in enumerate(meant):
        for j, y in enumerate(typed):
            options = [
                table[i, j] + substitution[x, y],
                table[i, j + 1] + left_out[x],
                table[i + 1, j] + put_in[y],
            ]
            if i and j and substitution[x, typed[j - 1]] == substitution[meant[i - 1], y] == 0:
                options.append(table[i - 1, j - 1] + swap)
            table[i + 1, j + 1] = min(options)
    return table[-1, -1]


@given(st.lists(st.text("가까각아스슥레래", min_size=1, max_size=3), min_size=2, max_size=25))
def test_the_trie_finds_what_a_full_scan_finds(words):
    typed, *sounds = encode(words)
    sounds.sort()
    expected = {
        row: cost
        for row, word in enumerate(sounds)
        if (cost := plain_distance(word, typed)) <= 1.725
    }
    found = Trie(pa.chunked_array([sounds]), np.zeros(len(sounds))).near(typed, budget=1.725)
    assert {near.row: near.cost for near in found} == pytest.approx(expected, abs=1e-5)
