"""Finding a word in the other script."""

import numpy as np
import pytest

from malmoi.korean.scripts import WEIGHTS, Scripts

PAIRS = {
    "shirt": "셔츠",
    "pants": "팬츠",
    "knit": "니트",
    "nike": "나이키",
    "retrieverclub": "리트리버클럽",
    "8seconds": "에잇세컨즈",
    "mptu": "엠피티유",
    "begin202": "비긴202",
    "kijun": "기준",
}
OTHERS = [
    "grey",
    "french",
    "night",
    "nyc",
    "사과",
    "제주도",
    "나이트",
    "그레이",
    "프렌치",
    "",
    "a b",
    "ㅋㅋ",
]


def scripts_of(words):
    return Scripts(words, np.full(len(words), 50))


@pytest.fixture(scope="module")
def scripts():
    return scripts_of([*PAIRS, *PAIRS.values(), *OTHERS])


@pytest.mark.parametrize(("latin", "hangul"), PAIRS.items())
def test_a_word_is_found_in_the_other_script(scripts, latin, hangul):
    assert scripts.in_hangul(latin)[0][0] == hangul
    assert scripts.in_latin(hangul)[0][0] == latin


@pytest.mark.parametrize("latin", ["wpwneh", "apple", "trousers", "", "123", "Nike!", "a" * 500])
def test_junk_and_translations_find_nothing(scripts, latin):
    assert scripts.in_hangul(latin) == []


@pytest.mark.parametrize("hangul", ["사과", "", "123", "ㅋㅋ", "nike", "가" * 500])
def test_nor_do_they_in_latin(scripts, hangul):
    assert scripts.in_latin(hangul) == []


def test_an_empty_collection_finds_nothing():
    assert scripts_of([]).in_hangul("nike") == scripts_of([]).in_latin("나이키") == []


def test_the_commoner_of_two_spellings_is_first():
    for counts, first in (([900, 2], "주얼리"), ([2, 900], "쥬얼리")):
        found = Scripts(["주얼리", "쥬얼리"], np.array(counts)).in_hangul("jewelry")
        assert found[0][0] == first
        assert sum(probability for _, probability in found) <= 1


def test_a_variant_is_the_same_word_and_not_just_a_neighbour(build_texts):
    texts = ["셔츠 grey", "팬츠 french", "니트 night", "나이키 nyc"] * 5
    texts += ["셔츠 shirt", "pants 팬츠", "니트 knit", "나이키 운동화 nike", "nike 가방 나이키"]
    variants = build_texts(texts, only="rewrite").table("variants")
    found = variants[variants["reason"] == "script"]
    assert dict(zip(found["word"], found["group"], strict=True)) == {
        latin: PAIRS[latin] for latin in ("shirt", "pants", "knit", "nike")
    }


def test_the_weights_are_small():
    assert WEIGHTS.stat().st_size < 300_000
