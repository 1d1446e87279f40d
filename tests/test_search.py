import pandas as pd
import pytest

import malmoi
from conftest import TOKENISED, run, run_json

TITLES = {
    "musinsa": [
        "와이드 부츠컷 데님 팬츠",
        "데님 워싱 부츠컷 스커트",
        "로우 데님 재킷",
        "부츠컷 슬랙스",
        "기모 조거 팬츠",
        "기모 와이드 팬츠",
        "겨울 기모 팬츠",
        "기모 후드",
        "논기모 조거 팬츠",
        "스웨트 팬츠 기모없음",
        "검정 니트",
        "블랙 니트",
        "블랙 라운드 니트",
        "회색 니트",
        "남자 바지",
        "남성 코튼 팬츠",
        "여성 코튼 팬츠",
        "세터 로고 맨투맨",
        "세터 클래식 후드",
        "리트리버클럽 반팔 티셔츠",
    ],
    "joonggo": [
        "나이키 운동화 270",
        "나이키 에어 운동화 거의 새것 박스 있음 직거래 환영 사이즈 270",
        "나이키 운동화 270mm 팝니다",
        "나이키 운동화",
        "나이키 운동화 275",
        "나이키 모자",
        "카카오뱅크 인형",
        "양말 3 개",
        "양말 13개",
        "수분 토너 500ml",
        "수분 토너 1500ml",
        "무선 이어폰",
        "블루투스 무선 이어폰",
        "고양이 무선 급수기",
        "고양이 장난감",
        "방수 케이스",
    ],
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    rows = [(title, name) for name, titles in TITLES.items() for title in titles]
    frame = pd.DataFrame(rows, columns=["title", "shop"])
    frame["rating"] = [1 + row % 5 for row in range(len(frame))]
    frame["day"] = pd.date_range("2026-01-20", periods=len(frame))
    frame["seller"] = "010-1234-5678"
    out = tmp_path_factory.mktemp("shop")
    return malmoi.build(frame, out=out, text="title", label="rating", date="day")


def matching_all(build, query, **options):
    found = build.search(query, **options)
    assert found["score"].is_monotonic_decreasing
    assert found["match"].tolist() == sorted(found["match"])  # "all" comes before "some"
    return found.loc[found["match"] == "all", "text"].tolist()


@pytest.mark.parametrize("query", ["부츠컷데님", "부츠컷 데님", "부츠 컷데님"])
def test_spaces_are_a_hint_and_the_phrase_comes_before_scattered_words(shop, query):
    assert matching_all(shop, query) == ["와이드 부츠컷 데님 팬츠", "데님 워싱 부츠컷 스커트"]
    assert shop.hits(query) == shop.rewrite(query)["hits"]["before"] == 2


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("카카오", "카카오뱅크 인형"),
        ("3개", "양말 3 개"),
        ("500미리", "수분 토너 500ml"),
        ("토너500미리", "수분 토너 500ml"),
        ("retriever club", "리트리버클럽 반팔 티셔츠"),
        ("satur 후드", "세터 클래식 후드"),
        ("부츠컷슬렉스", "부츠컷 슬랙스"),
    ],
)
def test_a_word_matches_its_other_forms(shop, query, title):
    assert matching_all(shop, query) == [title]


def test_documents_with_every_word_come_first_however_long_they_are(shop):
    assert sorted(matching_all(shop, "나이키 운동화 270")) == sorted(TITLES["joonggo"][:3])


def test_synonyms_come_after_the_exact_words_and_are_never_opposites(shop):
    assert matching_all(shop, "검정 니트") == ["검정 니트", "블랙 니트", "블랙 라운드 니트"]
    assert matching_all(shop, "남자 바지") == ["남자 바지", "남성 코튼 팬츠"]


@pytest.mark.parametrize("query", ["기모 없는 팬츠", "무기모 팬츠", "논기모팬츠", "기모 빼고 팬츠"])
def test_a_negated_word_does_not_match_its_plain_form(shop, query):
    negated = {"논기모 조거 팬츠", "스웨트 팬츠 기모없음"}
    assert set(matching_all(shop, query)) == negated
    assert {text for text in shop.search(query, k=50)["text"] if "기모" in text} == negated


def test_a_plain_word_does_not_match_its_negation(shop):
    assert set(matching_all(shop, "기모 팬츠")) == {
        "기모 조거 팬츠",
        "기모 와이드 팬츠",
        "겨울 기모 팬츠",
    }


@pytest.mark.parametrize("query", ["나이키니트", "카뮬라니트"])
def test_without_a_full_match_the_head_stays_and_the_brand_goes(shop, query):
    found = shop.search(query, k=4)
    assert set(found["match"]) == {"some"}
    assert all("니트" in text for text in found["text"])
    assert shop.rewrite(query)["drop"]["query"] == "니트"


@pytest.mark.parametrize("query", ["무선 이어폰 고양이", "무선 이어폰 방수 고양이"])
def test_a_stray_last_word_is_no_head(shop, query):
    assert shop.rewrite(query)["drop"]["query"] == "무선 이어폰"


def test_related_queries_need_no_spaces(shop):
    assert "블랙라운드니트" in shop.rewrite("검정라운드니트")["related"]


def test_a_brand_and_a_short_latin_word_are_not_one_name(build_texts):
    build = build_texts(["Nike Air Force 1", "나이키 운동화", "나이키 니트"], only="rewrite")
    assert matching_all(build, "nike air") == ["Nike Air Force 1"]


def test_in_prose_a_negation_may_come_a_word_later(build_texts):
    lacking = ["냄새가 전혀 없어요", "냄새는 거의 없네요", "냄새가 안 나요"]
    build = build_texts([*lacking, "냄새가 심해요", "배송이 빨라요"], only="rewrite")
    assert sorted(build.search("냄새 없는")["text"]) == sorted(lacking)


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("피아노 의자", "접이식 의자"),
        ("피아노의자", "접이식 의자"),
        ("부츠", "앵클부츠 여성"),
        ("털장갑", "가죽 장갑"),
        ("맥북 14 프로", "맥북 프로 14"),
    ],
)
def test_a_handful_of_titles_can_be_searched(build_texts, query, first):
    titles = ["앵클부츠 여성", "가죽 장갑", "접이식 의자", "맥북 프로 14", "맥북 에어"]
    assert build_texts(titles, only="rewrite").search(query)["text"][0] == first


def test_a_protected_word_is_not_respelt_inside_a_longer_query(build_texts):
    settings = {"rewrite.protected": ["앵글부츠"]}
    build = build_texts(["여성 앵클부츠", "남성 앵클부츠"], only="rewrite", settings=settings)
    assert matching_all(build, "여성앵글부츠") == []


def test_tokenised_text_is_searched_for_the_rewritten_query(build_texts):
    build = build_texts(["나이키 니트", "아디다스 운동화"], only="rewrite", settings=TOKENISED)
    assert matching_all(build, "skdlzl") == ["나이키 니트"]


def test_where_chooses_documents_and_columns_shows_them(shop):
    found = shop.search("나이키 팬츠", k=50, where={"shop": "joonggo"}, columns=["shop", "rating"])
    assert list(found) == ["id", "score", "text", "match", "shop", "rating"]
    assert set(found["text"]) == {title for title in TITLES["joonggo"] if "나이키" in title}
    assert set(found["shop"]) == {"joonggo"}


@pytest.mark.parametrize("method", ["bm25", "cosine", "likelihood"])
@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ({"rating": 5}, "rating == '5'"),
        ({"rating": [1, "2"], "shop": "musinsa"}, "rating in ['1', '2']"),
        ({"date": ("2026-01-25", "2026-01-28")}, "'2026-01-25' <= date <= '2026-01-28'"),
        ({"date": ("2026-02", None)}, "date >= '2026-02-01'"),
        ({"date": "2026-01"}, "date < '2026-02-01'"),
    ],
)
def test_where_equals_filtering_afterwards(shop, method, where, kept):
    everything = shop.search("팬츠", k=50, method=method, columns=["rating", "date"])
    expected = everything.query(kept)["id"].tolist()[:2]
    assert expected
    assert shop.search("팬츠", k=2, method=method, where=where)["id"].tolist() == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": {"shopp": "a"}}, 'no column "shopp".*shop'),
        ({"columns": ["price"]}, 'no column "price"'),
        ({"where": {"date": ("soon", None)}}, "not a date"),
        ({"where": "shop=a"}, "where takes"),
    ],
)
def test_a_wrong_column_or_date_is_a_clear_error(shop, options, message):
    with pytest.raises(malmoi.InputError, match=message):
        shop.search("팬츠", **options)


@pytest.mark.parametrize("query", ["", " ", "!!!", "😀", "ㅋㅋㅋ", "뷁" * 200, "a1-" * 100, "İ"])
def test_a_query_without_a_known_word_finds_no_full_match(shop, query):
    assert matching_all(shop, query) == []


def test_the_command_takes_where_and_columns(shop):
    options = ["--where", "shop=musinsa", "--where", "date=2026-01-20..2026-01-21"]
    rows = run_json("search", shop.path, "부츠컷", *options, "--columns", "shop,rating")
    assert sorted((row["shop"], row["rating"], row["match"]) for row in rows) == [
        ("musinsa", "1", "all"),
        ("musinsa", "2", "all"),
    ]
    assert "COL=VALUE" in run("search", shop.path, "부츠컷", "--where", "shop").stderr


def test_the_route_takes_where_and_columns_and_masks_them(shop, tmp_path):
    from fastapi.testclient import TestClient

    from malmoi.server.app import make_app
    from malmoi.server.live import LiveBuild

    client = TestClient(
        make_app(LiveBuild(shop.path, tmp_path / "shelves")), base_url="http://localhost"
    )
    asked = {"q": "검정 니트", "k": 1, "where": ["shop:musinsa"], "columns": ["seller", "date"]}
    (row,) = client.get("/search", params=asked).json()["results"]
    assert (row["text"], row["match"], row["date"]) == ("검정 니트", "all", "2026-01-30")
    assert "1234" not in row["seller"]
    assert client.get("/search", params={"q": "니트", "where": "nothing:1"}).status_code == 400
    private = client.get("/search", params={"q": "니트", "where": "seller:010-1234-5678"})
    assert private.status_code == 400
    assert client.get("/complete", params={"q": "맨툼"}).json()["results"][0]["query"] == "맨투맨"
