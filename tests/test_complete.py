import unicodedata

import pandas as pd
import pytest

import malmoi
from conftest import TOKENISED, run, run_json
from malmoi.errors import InputError
from malmoi.korean.keyboard import compose, keystrokes

TITLES = [
    "나이키 운동화 블랙",
    "나이키 운동화 화이트",
    "나이키 운동화",
    "나이키 양말",
    "나이키 여름 모자",
    "아디다스 운동복",
    "아이폰 케이스",
    "아이보리 원피스",
    "여름 원피스",
    "기모 맨투맨",
    "후드티 블랙",
    "무선 이어폰",
    "무선 이어폰 케이스",
    "무선이어폰 충전기",
    "과자 선물",
    "가슴 보호대",
    "닭갈비 양념",
    "Nike Air 가방",
    "아이 의자",
    "의자 팝니다 010-2345-6789 seller@example.com",
]


def built(folder, **options):
    frame = pd.DataFrame({"id": map(str, range(len(TITLES))), "text": TITLES})
    return malmoi.build(frame, out=folder, id="id", **options)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return built(tmp_path_factory.mktemp("shop"), only="terms")


def offered(build, text, k=10):
    return build.complete(text, k=k)["query"].tolist()


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("후드ㅌ", "후드티"),
        ("아이포", "아이폰"),
        ("맨툼", "맨투맨"),
        ("원피ㅅ", "원피스"),
        ("원핏", "원피스"),
        ("고", "과자"),
        ("달", "닭갈비"),
        ("나이키 운ㄷ", "나이키 운동화"),
        ("나이키운ㄷ", "나이키 운동화"),
        ("나이킹", "나이키 운동화"),
        ("ㄳ", "가슴"),
        ("ㅁㅌㅁ", "맨투맨"),
        ("ㅁㅅㅇㅇㅍ", "무선 이어폰"),
        ("나이키 ㅇㄷ", "나이키 운동화"),
        ("나이킹ㄷ", "나이키 운동화"),
        ("NI", "nike"),
        ("skdlzl", "나이키"),
        ("SKDLZL", "나이키"),
        ("ㅜㅑㅏㄷ", "nike"),
        (unicodedata.normalize("NFD", "맨툼"), "맨투맨"),
        (unicodedata.normalize("NFKD", "후드ㅌ"), "후드티"),
        ("  나이키  ", "나이키 운동화"),
        ("나이키 모", "나이키 모자"),
        ("나이키몾", "나이키 모자"),
        ("운동화 나", "운동화 나이키"),
    ],
)
def test_a_half_typed_text_is_completed(shop, typed, first):
    assert offered(shop, typed)[0] == first


@pytest.mark.parametrize("query", ["나이키 운동화", "닭갈비", "무선 이어폰", "의자", "과자 선물"])
def test_a_query_is_offered_after_each_of_its_keys(shop, query):
    for keys in (keystrokes(query), keystrokes(query.replace(" ", ""))):
        for typed in range(1, len(keys) + 1):
            assert query in offered(shop, compose(keys[:typed]), k=100), keys[:typed]


def test_a_space_asks_for_the_next_word(shop):
    assert offered(shop, "아이 ") == ["아이 의자"]


def test_hits_count_the_documents_with_all_the_words(shop):
    found = shop.complete("나이키 ", k=100)
    assert list(found.columns) == ["query", "hits"]
    for query, hits in found.itertuples(index=False):
        assert hits == sum(set(query.split()) <= set(title.split()) for title in TITLES) > 0


def test_nothing_is_offered_twice_or_without_hits_or_from_private_details(shop):
    found = shop.complete("", k=1000)
    assert found["query"].str.replace(" ", "").is_unique
    assert found["hits"].tolist() == list(map(shop.hits, found["query"]))
    assert found["hits"].min() > 0
    assert not found["query"].str.contains("010|2345|seller|example|팔다").any()


@pytest.mark.parametrize(
    "text", ["냉장ㄱ", "아디다스 원피", "냉장고 ㅇ", "010-2345-6789", "[(*", "\ud800"]
)
def test_a_text_that_leads_nowhere_gives_an_empty_table(shop, text):
    found = shop.complete(text)
    assert found.empty
    assert found.dtypes.equals(shop.complete("나").dtypes)


def test_changing_an_answer_does_not_change_the_next(shop):
    found = shop.complete("나", k=2)
    found.loc[0, "hits"] = -1
    assert len(found) == 2
    assert shop.complete("나", k=2)["hits"][0] == 5


def test_logged_queries_come_first_by_their_searches(tmp_path):
    log = tmp_path / "log.csv"
    log.write_text(
        "query,searches\n나이키 냉장고,90\n나이키양말,30\n나이키 모자,50\n", encoding="utf-8"
    )
    build = built(tmp_path / "out", only="rewrite", settings={"rewrite.log": str(log)})
    assert offered(build, "나잌", k=3) == ["나이키 모자", "나이키양말", "나이키"]
    assert offered(build, "나이키 ", k=3) == ["나이키 모자", "나이키 양말", "나이키 운동화"]


def test_tokenised_text_is_completed(tmp_path):
    build = built(tmp_path, only="terms", settings=TOKENISED)
    assert offered(build, "나이키 운ㄷ")[0] == "나이키 운동화"
    assert offered(build, "ni")[0].lower() == "nike"


def test_prose_gives_nouns(build_texts):
    build = build_texts(
        ["깨끗한 호텔의 수영장에서 놀았다.", "호텔 수영장이 넓었어요."], only="terms"
    )
    assert offered(build, "홑") == ["호텔", "호텔 수영장"]
    assert offered(build, "깨끗한 호")[0] == "깨끗한 호텔"


def test_a_collection_without_nouns_offers_nothing(build_texts):
    assert offered(build_texts(["좋아요"], only="terms"), "ㅈㅇ") == []


@pytest.mark.parametrize(
    ("text", "k", "message"),
    [
        (None, 10, "one string"),
        (["나"], 10, "one string"),
        ("가" * 1001, 10, "at most 1,000"),
        ("나", 0, "at least 1"),
        ("나", 2.5, "whole number"),
    ],
)
def test_bad_input_is_refused(shop, text, k, message):
    with pytest.raises(InputError, match=message):
        shop.complete(text, k=k)


def test_the_command_completes(shop, tmp_path):
    assert run_json("complete", shop.path, "나이키 운ㄷ", "-k", 1) == [
        {"query": "나이키 운동화", "hits": 3}
    ]
    run("complete", shop.path, "맨툼", "-k", 1, "--csv", tmp_path / "offers.csv")
    assert pd.read_csv(tmp_path / "offers.csv").to_numpy().tolist() == [["맨투맨", 1]]
