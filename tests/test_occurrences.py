"""Trends, the concordance, hit counts and associations agree on where a word or phrase occurs."""

import re
from itertools import pairwise

import pandas as pd
import pytest

import malmoi
from conftest import shared_data
from malmoi.corpus.letters import LETTERS_STAGE
from malmoi.store.tables import MemoryTable

HOLDING = [
    "인공지능 기술로 행정 서비스를 바꾼다",
    "정부는 인공 지능 기술을 키우기로 했다",
    "국가인공지능위원회가 기술 전략을 냈다",
    "생성형 인공지능(AI) 기술이 퍼진다",
]
OTHERS = [
    "호수는 인공. 지능 검사는 내일이다",
    "인공 호수와 지능 검사",
    "행정안전부는 재난 대책을 발표했다",
    "행정 안전부 장관이 재난 현장을 찾았다",
    "행정안전부가 재난 문자를 보냈다",
    "비회원 주문이 늘었다",
    "회원 가입을 받는다",
    "집에 가지 않았다",
    "가지 볶음이 맛있다",
    "점심을 먹었다",
]


@pytest.fixture(scope="module")
def news(tmp_path_factory):
    texts = HOLDING + OTHERS
    dates = [f"2024-0{1 + row % 2}-15" for row in range(len(texts))]
    frame = pd.DataFrame({"id": texts, "text": texts, "date": dates})
    out = tmp_path_factory.mktemp("news")
    return malmoi.build(frame, out=out, id="id", date="date", only="tfidf,pmi,rewrite")


@pytest.mark.parametrize("typed", ["인공지능", "인공 지능", "인공지능을"])
def test_a_phrase_is_found_whatever_its_spacing_and_however_it_was_cut(news, typed):
    assert set(news.concordance(typed)["id"]) == set(HOLDING)
    assert news.trends([typed], by="month")["count"].tolist() == [2, 2]
    assert set(news.search(typed)["id"]) >= set(HOLDING)


def test_the_concordance_shows_the_phrase_as_it_was_written(news):
    assert sorted(news.concordance("행정안전부")["match"]) == [
        "행정 안전부",
        "행정안전부",
        "행정안전부",
    ]


@pytest.mark.parametrize(
    ("typed", "text"),
    [("회원", "회원 가입을 받는다"), ("가지", "가지 볶음이 맛있다"), ("먹다", "점심을 먹었다")],
)
def test_the_same_letters_in_another_word_are_no_occurrence(news, typed, text):
    assert news.concordance(typed)["id"].tolist() == [text]


def test_a_phrase_has_associations_and_its_own_pieces_are_none_of_them(news):
    assert news.pmi.associations("행정안전부")["term"].tolist() == ["재난"]


def test_a_phrase_has_neighbours(sample):
    neighbours = set(sample.word2vec.similar("제주도 숙소")["term"])
    assert len(neighbours) == 10
    assert neighbours.isdisjoint({"제주도", "숙소"})


def test_a_phrase_that_occurs_nowhere_is_an_error_that_says_so(news):
    with pytest.raises(malmoi.InputError, match="not a term or phrase"):
        news.concordance("양자 컴퓨터")


def test_the_letters_do_not_depend_on_how_the_tables_are_divided(sample):
    def divided(name, *docs):
        table = sample.arrow(name)
        cuts = table["doc"].to_numpy().searchsorted([0, *docs, 10**9])
        return MemoryTable(*(table[start:stop] for start, stop in pairwise(cuts)))

    tables = {
        "documents": divided("documents", 100, 101, 500),
        "morphemes": divided("morphemes", 30, 60, 700),
        "parts": MemoryTable(sample.arrow("parts")),
    }
    letters = LETTERS_STAGE.without_store(tables, LETTERS_STAGE.settings())["letters"].read()
    assert letters.equals(sample.arrow("letters"))


def test_trends_of_compounds_in_press_releases_are_a_plain_count_of_the_text(tmp_path):
    frame = pd.read_parquet(shared_data("press.parquet"))[::8]
    build = malmoi.build(frame, out=tmp_path, text="title", date="date", only="terms")
    for word in ["인공지능", "중소기업", "소상공인", "탄소중립", "온라인", "업무협약"]:
        plain = sum(len(re.findall(" ?".join(word), title)) for title in frame["title"].dropna())
        assert build.trends([word], by="month")["count"].sum() == pytest.approx(plain, rel=0.05)
