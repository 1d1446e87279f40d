"""Rewriting of unspaced queries, against product titles that were written for these tests."""

import random

import pandas as pd
import pytest

import malmoi

PRODUCTS = {
    "티파니앤코 반지": 40,
    "티파니앤코 팔찌": 6,
    "실버 팔찌": 40,
    "실버 발찌": 8,
    "히알루론산 수분 크림": 20,
    "히알루론 선크림": 8,
    "밴딩 조거 팬츠": 40,
    "경량 패딩 조끼": 40,
    "패딩 기모 조거 팬츠": 2,
    "팔꿈치 패드": 8,
    "발꿈치 보호대": 4,
    "여성 수면 잠옷": 20,
    "순면 여성 반팔 잠옷": 10,
    "ken 인형": 3,
    "유니크 샌들": 6,
    "딥 클렌징 오일": 60,
    "클랜징 오일": 1,
    "남자 슬랙스": 60,
    "남자 슬렉스": 1,
    "여성 앵클부츠": 60,
    "앵글부츠": 1,
    "젤 매니큐어": 40,
    "메니큐어": 1,
    "갤럭시 s24 케이스": 40,
    "김치찌개 2인분": 20,
    "에어팟 2 케이스": 20,
    "나이키 운동화": 60,
    "무선 이어폰": 30,
    "에어팟프로 10 xl bb mm": 30,
    "에어팟 프로 키링": 40,
    "잔치 국수": 20,
    "coffee 머그": 10,
    "스웨트셔츠": 40,
    "스웨트쇼츠": 12,
    "거울시트": 6,
    "거울세트": 4,
    "메디힐 마스크팩": 30,
    "메디필 앰플": 12,
}
UNCHANGED = "티파니앤코팔찌 히알루론산크림 패딩조거팬츠 발꿈치패드 여성순면잠옷 keen유니크 실버발찌 갤럭시s25".split()
REPAIRED = {
    "클랜징 오일": "클렌징 오일",
    "남자 슬렉스": "남자 슬랙스",
    "앵글부츠": "앵클부츠",
    "메니큐어": "매니큐어",
    "겔럭시s24": "갤럭시s24",
    "김치찌게2인분": "김치찌개2인분",
    "dpdjvkt2": "에어팟2",
    "sk이키": "나이키",
}
OFFERED = {"ㅁㅅㅇㅇㅍ": "무선 이어폰", "ㄳ": "국수", "채ㄹㄹㄸ": "coffee"}
DIFFERENT = [("스웨트셔츠", "스웨트쇼츠"), ("거울시트", "거울세트"), ("메디힐", "메디필")]


def build_titles(out, **rewrite):
    choose = random.Random(0).choice
    extras = "블랙 화이트 신상 정품 할인 무료배송 국산 인기 선물 특가".split()
    titles = [f"{choose(extras)} {name}" for name, times in PRODUCTS.items() for _ in range(times)]
    frame = pd.DataFrame({"text": titles})
    return malmoi.build(frame, out=out, only="rewrite", settings={"rewrite": rewrite})


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return build_titles(tmp_path_factory.mktemp("titles"))


def offered(result):
    return {c["word"]: c["confidence"] for word in result["unknown"] for c in word["candidates"]}


@pytest.mark.parametrize("query", UNCHANGED)
def test_a_real_word_is_no_slip_of_its_neighbour(shop, query):
    assert shop.rewrite(query)["rewritten"] == query


@pytest.mark.parametrize(("typed", "meant"), REPAIRED.items())
def test_a_slip_is_repaired(shop, typed, meant):
    result = shop.rewrite(typed)
    assert result["rewritten"] == meant
    assert result["hits"]["after"] > result["hits"]["before"]


@pytest.mark.parametrize(("typed", "meant"), OFFERED.items())
def test_initials_and_merged_keys_have_their_candidates(shop, typed, meant):
    assert meant in offered(shop.rewrite(typed))


@pytest.mark.parametrize(
    "query",
    [
        "에어팟 프로",
        "케이스 1 0",
        "나이 010-1234-5678 키",
        "나이 a@b.co 키",
        "케이스 티",
        "ㅠㅠ",
        "ㅡㅡ",
    ],
)
def test_words_numbers_and_emoticons_stay_as_typed(shop, query):
    assert shop.rewrite(query)["rewritten"] == query


def test_a_word_is_corrected_and_not_the_string_that_it_is_glued_into(shop):
    (word,) = shop.rewrite("남자슬렉스")["unknown"]
    assert (word["text"], word["start"], word["replacement"]) == ("슬렉스", 2, "슬랙스")


def test_documents_with_the_rare_spelling_are_still_found(shop):
    first, *others = shop.search("클랜징 오일")["text"]
    assert "클랜징" in first and all("클렌징" in text for text in others)


def test_no_replacement_lowers_the_hits_or_changes_a_digit(shop):
    choose = random.Random(1).choice
    words = [*" ".join([*PRODUCTS, *REPAIRED]).split(), "270", "s25"]
    replaced = 0
    for _ in range(400):
        query = choose(["", " "]).join(choose(words) for _ in range(choose([1, 2, 3])))
        rewritten = shop.rewrite(query)["rewritten"]
        replaced += rewritten != query
        assert shop.hits(rewritten) >= shop.hits(query)
        assert list(filter(str.isdigit, rewritten)) == list(filter(str.isdigit, query))
    assert replaced > 40


def test_different_things_are_not_exported_as_synonyms(shop, tmp_path):
    shop.export("synonyms", tmp_path / "synonyms.txt")
    lines = (tmp_path / "synonyms.txt").read_text(encoding="utf-8").splitlines()
    assert "슬랙스, 슬렉스" in lines
    assert not [line for line in lines for a, b in DIFFERENT if a in line and b in line]


def test_a_protected_word_and_a_rule_hold_inside_an_unspaced_query(tmp_path):
    built = build_titles(tmp_path, protected=["슬렉스"], rules={"카뮬라": "나이키"})
    assert built.rewrite("남자슬렉스")["rewritten"] == "남자슬렉스"
    assert built.rewrite("카뮬라운동화")["rewritten"] == "나이키운동화"


def test_a_protected_word_is_not_found_by_chance(tmp_path):
    built = build_titles(tmp_path, protected=["자슬렉", "vk"])
    assert built.rewrite("남자 슬렉스")["rewritten"] == "남자 슬랙스"
    assert built.rewrite("dpdjvkt")["rewritten"] == "에어팟"


@pytest.mark.parametrize("pair", ["남자슬렉스,남자슬랙스", "슬렉스,슬랙스", "슬렉,슬랙"])
def test_a_refusal_holds_however_much_of_the_word_it_spells_out(tmp_path, pair):
    review = tmp_path / "review.csv"
    review.write_text(f"decision,typed,replacement,kind\nrefuse,{pair},rewrite\n", encoding="utf-8")
    built = build_titles(tmp_path / "out", review=review)
    assert built.rewrite("남자슬렉스")["rewritten"] == "남자슬렉스"


def test_a_log_tells_a_name_from_a_slip(shop, tmp_path):
    def confidence(log):
        (tmp_path / "log.tsv").write_text(log, encoding="utf-8")
        built = build_titles(tmp_path / "out", log=tmp_path / "log.tsv")
        return offered(built.rewrite("나이카")).get("나이키", 0)

    of_a_slip = "나이키\t90000\n나이카\t20\n나이키운동화\t9000\n나이키모자\t900\n"
    without_log = offered(shop.rewrite("나이카"))["나이키"]
    assert confidence("나이카\t900\n운동화\t9000\n") < without_log < confidence(of_a_slip)
