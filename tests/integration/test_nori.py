"""Lucene's nori loads the exported files, in the chains of docs/engines.md."""

import pytest
from engine_files import MISSPELT, RULES, VARIANTS, export_files
from nori_search import CLAUSES, search

INDEXES = {"plain": ["plain"], "dictionary": ["dictionary"], "korean": CLAUSES}
LAPTOPS = ["LG그램 노트북", "lg그램 노트북", "Lg그램 노트북"]
TEXTS = [
    *LAPTOPS,
    *["핸드폰", "휴대폰", "고데기", "마뗑킴 가방", "남자 슬랙스", "캐주얼 구두", "캐쥬얼 구두"],
    *["깨끝하고 좋아요", "맛잇는 빵", "뽀글이 가발", "뽀그리 가발"],
]
# Typed words without their spaces, beside another rule's word, and in capitals.
IN_CONTEXT = {
    "남자슬렉스": "남자슬랙스",
    "마뗑큄가방": "마뗑킴가방",
    "tkwkdsla이": "사장님이",
    "깨끝하다 ghxpf": "깨끗하다 호텔",
    "TKWKDSLA": "사장님",
}
PAIRS = {**MISSPELT, **RULES, **VARIANTS, **IN_CONTEXT}
QUERIES = ["회원", "비회원", "게스트", "뽀글이가발", *LAPTOPS, *PAIRS, *PAIRS.values()]


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    """For each search analyzer and query, the texts that it finds."""
    folder = tmp_path_factory.mktemp("nori")
    texts = [*export_files(folder / "out", folder), *TEXTS]
    found = {}
    for _, query, hits in search(folder, texts, QUERIES, INDEXES):
        for analyzer, numbers in hits.items():
            found.setdefault(analyzer, {})[query] = {texts[number] for number in numbers}
    return found


@pytest.fixture(scope="module")
def plain(found):
    return found["plain"]


@pytest.fixture(scope="module")
def ours(found):
    """What the documented query finds."""
    return {query: set().union(*(found[clause][query] for clause in CLAUSES)) for query in QUERIES}


def test_a_negating_prefix_keeps_a_word_apart_from_its_stem(plain, ours):
    assert plain["비회원"] == plain["회원"]
    assert ours["비회원"] == {text for text in plain["회원"] if "비회원" in text}
    assert ours["회원"] == {text for text in plain["회원"] if "회원" in text.replace("비회원", "")}
    assert ours["비회원"] > ours["회원"] > set()


@pytest.mark.parametrize(("typed", "meant"), PAIRS.items())
def test_a_typed_word_finds_what_its_replacement_finds(found, ours, typed, meant):
    without_rules = found["korean"]
    assert without_rules[meant] - without_rules[typed]
    assert ours[typed] >= without_rules[meant]


@pytest.mark.parametrize(
    ("typed", "text"),
    [("깨끝하다", "깨끝하고 좋아요"), ("맛잇어요", "맛잇는 빵"), ("캐쥬얼", "캐쥬얼 구두")],
)
def test_a_typed_word_keeps_its_own_hits(plain, ours, typed, text):
    assert text in plain[typed]
    assert ours[typed] >= plain[typed]


def test_variants_find_each_other(plain, ours):
    assert plain["핸드폰"] != plain["휴대폰"]
    assert ours["핸드폰"] == ours["휴대폰"] >= {"핸드폰", "휴대폰"}


def test_a_variant_of_which_nori_drops_a_piece_does_not_break_a_longer_query(ours):
    assert "뽀글이 가발" in ours["뽀글이가발"]


def test_a_compound_is_still_found_by_its_part(ours):
    assert ours["게스트"] >= ours["게스트하우스"] > set()


@pytest.mark.parametrize("query", LAPTOPS)
def test_an_own_noun_is_found_in_any_letter_case(ours, query):
    assert ours[query] == set(LAPTOPS)


def test_upper_and_lower_case_need_only_the_dictionary(found):
    upper, lower, _ = LAPTOPS
    assert found["dictionary"][upper] == found["dictionary"][lower] >= {upper, lower}
