import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import malmoi
from conftest import SAMPLE, run, stages_in

# Model-labelled. `collection_has` names the words of a small shop, and no candidate may hold `never`.
CASES = pd.read_csv(
    Path(__file__).parent / "cases" / "rewrite.tsv", sep="\t", keep_default_na=False
)


def sentences_with(word):
    if word.endswith("다"):
        return [f"정말 {word}.", f"여기는 {word[:-1]}고 좋아요.", f"언제나 {word[:-1]}지요."]
    return [f"{word} 추천합니다.", f"오늘 {word} 보고 왔어요.", f"이 {word} 정말 좋아요."]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Builds a shop from words. One folder serves all, so that Kiwi analyses their sentences in one go."""
    out = tmp_path_factory.mktemp("shop")

    def texts(words):
        return [words, *(sentence for word in words.split() for sentence in sentences_with(word))]

    malmoi.build(
        pd.DataFrame({"text": [t for words in CASES["collection_has"] for t in texts(words)]}),
        out=out,
        only="terms",
    )

    def build(words, **settings):
        frame = pd.DataFrame({"text": texts(words)})
        return malmoi.build(
            frame, out=out, only="rewrite", accept=True, settings={"rewrite": settings, "keep": 100}
        )

    return build


def offered(result):
    return [candidate["word"] for word in result["unknown"] for candidate in word["candidates"]]


@pytest.mark.parametrize("case", list(CASES.itertuples()), ids=CASES["kind"])
def test_a_query_against_a_small_shop(shop, case):
    result = shop(case.collection_has).rewrite(case.query)
    assert result["rewritten"] == case.rewritten
    if case.never:
        assert not [word for word in offered(result) if case.never.removesuffix("다") in word]
    if case.kind in ("known inflection", "new compound"):
        assert result["unknown"] == []
    for word in result["unknown"]:
        assert case.query[word["start"] : word["end"]] == word["text"]


def test_the_result_explains_itself(sample):
    result = sample.rewrite("제주도 게스트하우수")
    (word,) = result["unknown"]
    assert (word["text"], word["start"], word["end"], word["replacement"]) == (
        "게스트하우수",
        4,
        10,
        "게스트하우스",
    )
    assert word["candidates"][0]["reason"] == "spelling"
    texts = sample.table("documents")["text"]
    both = texts.str.contains("제주도") & texts.str.contains("게스트하우스")
    assert result["hits"] == {"before": 0, "after": both.sum()}


def test_every_candidate_and_related_query_has_hits(sample):
    for result in sample.rewrite(["제주도 숙박", "배숑 빠른 운동하", "ㄴㅈㄱ", "제주도 숙소"]):
        suggestions = offered(result) + result["related"]
        assert suggestions
        assert all(sample.rewrite(query)["hits"]["before"] for query in suggestions)


def test_a_word_that_finds_nothing_is_replaced_by_its_synonym(build_texts):
    texts = [
        "냉장고에 달걀을 넣었어요",
        "신선한 달걀 추천",
        "새 휴지통이 튼튼해요",
        "입실 시간이 빨라요",
    ]
    built = build_texts(texts * 20, only="rewrite")
    result = built.rewrite("계란을 넣었어요")
    assert result["rewritten"] == "달걀을 넣었어요"
    assert result["unknown"][0]["candidates"][0]["reason"] == "meaning"
    assert result["hits"] == {"before": 0, "after": 20}
    assert built.search("계란")["match"][0] == "all"
    assert built.rewrite("퇴실 시간")["rewritten"] == "퇴실 시간"


def test_one_kind_of_evidence_only_suggests(sample):
    result = sample.rewrite("숙박업")
    assert result["rewritten"] == "숙박업"
    assert {"숙소", "호텔", "펜션"} & set(offered(result))


def test_the_rest_of_the_query_decides_between_candidates(build_texts):
    built = build_texts(
        ["노트북 가방 추천"] * 5 + ["노트붓 그림 추천"] * 5 + ["오늘 날씨"] * 30, only="rewrite"
    )
    assert offered(built.rewrite("노트붑 가방"))[0] == "노트북"
    assert offered(built.rewrite("노트붑 그림"))[0] == "노트붓"


def test_what_is_blocked_is_shown(shop):
    built = shop("흡연 입실 카페라떼", antonyms=[["카페라떼", "카페라뗘"]])
    for query, blocked in (("비흡연", "흡연"), ("퇴실", "입실"), ("카페라뗘", "카페라떼")):
        (word,) = built.rewrite(query)["unknown"]
        assert word["replacement"] is None
        assert {"word": blocked, "reason": "negation" if query == "비흡연" else "antonym"} in word[
            "blocked"
        ]


def test_rules_and_protected_words_always_win(shop, tmp_path):
    (tmp_path / "rules.txt").write_text(
        "# 가게의 규칙\n호텔 => 숙소\n스마트 폰\t휴대폰\n비흡연,흡연\n", encoding="cp949"
    )
    built = shop(
        "호텔 숙소 휴대폰 김치찌개 흡연", rules=tmp_path / "rules.txt", protected=["김치찌게"]
    )
    result = built.rewrite("호텔을  스마트 폰으로, 김치찌게를 비흡연")
    assert result["rewritten"] == "숙소를  휴대폰으로, 김치찌게를 흡연"
    assert [word["candidates"][0]["reason"] for word in result["unknown"]] == ["rule"] * 3

    (tmp_path / "rules.txt").write_text("호텔 => 숙소\n펜션\n", encoding="utf-8")
    with pytest.raises(malmoi.InputError, match=r"rules\.txt, line 2"):
        shop("호텔", rules=tmp_path / "rules.txt")


def test_a_rule_takes_a_particle_off_but_never_cuts_into_a_word(shop, tmp_path):
    rules = "from,to\n제주 => 제주도  # 섬\n고양: 고양시\n폰, 핸드폰 => 휴대폰\n"
    (tmp_path / "rules.txt").write_text(rules, encoding="utf-8")
    built = shop("제주도 고양시 휴대폰", rules=tmp_path / "rules.txt")
    assert (
        built.rewrite("제주도 고양이 고양이랑 from")["rewritten"] == "제주도 고양이 고양이랑 from"
    )
    assert (
        built.rewrite("제주에서 고양에서 폰을 핸드폰")["rewritten"]
        == "제주도에서 고양시에서 휴대폰을 휴대폰"
    )
    (tmp_path / "rules.txt").write_text("여관 => 호텔, 모텔", encoding="utf-8")
    with pytest.raises(malmoi.InputError, match="one replacement"):
        shop("호텔", rules=tmp_path / "rules.txt")


def test_below_the_threshold_a_word_is_left(shop):
    result = shop("김치찌개", threshold=1).rewrite("김치찌게")
    assert (result["rewritten"], offered(result)[0]) == ("김치찌게", "김치찌개")


def test_variants_are_offered(build_texts):
    texts = ["문자 메시지 도착"] * 3 + [
        "감사 메세지 카드",
        "나이키(nike) 운동화",
        "사과(apple) 주스",
        "결제 완료",
        "결재 서류",
    ]
    built = build_texts(texts, only="rewrite")
    groups = built.table("variants").groupby("group")["word"].agg(set).to_dict()
    assert groups == {"메시지": {"메시지", "메세지"}, "나이키": {"나이키", "nike"}}
    result = built.rewrite("문자 메시지가")
    assert (result["rewritten"], result["unknown"]) == ("문자 메시지가", [])
    assert result["variants"][0]["candidates"] == [
        {"word": "메세지", "reason": "spelling", "confidence": 0.25}
    ]
    assert built.rewrite("카드 메시지")["related"] == ["카드 메세지"]
    assert [c["reason"] for c in built.rewrite("ㅜㅑㅏㄷ")["unknown"][0]["candidates"]] == [
        "keyboard",
        "script",
    ]


def test_a_slip_that_the_collection_holds_is_replaced_and_still_found(build_texts):
    texts = ["스토리가 최고인 영화"] * 150 + [
        "스토라 최고",
        "dudghk 좋다",
        "비교 park",
        "아저씨 cia",
    ]
    built = build_texts(texts, only="rewrite")
    for typed, meant, text in [
        ("스토라 최고", "스토리 최고", "스토라 최고"),
        ("dudghk", "영화", "dudghk 좋다"),
    ]:
        result = built.rewrite(typed)
        assert (result["rewritten"], result["hits"]) == (meant, {"before": 1, "after": 150})
        assert built.search(typed, k=2)["text"].tolist() == [text, texts[0]]
    assert built.table("variants").empty


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("정말 재밋게 봤어요", "정말 재밌게 봤어요"),
        ("영화간에서 봤어요", "영화관에서 봤어요"),
        ("케릭터들이 괜찬아요", "캐릭터들이 괜찮아요"),
    ],
)
def test_a_typo_in_prose_keeps_its_ending(build_texts, reviews, typed, meant):
    texts = ["정말 재밌게 봤어요", "영화관에서 봤어요", "캐릭터들이 괜찮아요", "영화가 좋아요"] * 12
    assert (
        build_texts([*texts, *reviews["text"][:100]], only="rewrite").rewrite(typed)["rewritten"]
        == meant
    )


def test_a_word_to_drop_is_never_a_negation(build_texts):
    built = build_texts(
        ["무설탕 음료", "딸기 음료", "딸기 사탕", "안 매운 라면", "매운 떡볶이"], only="rewrite"
    )
    assert built.rewrite("무설탕 딸기 음료")["drop"] == {
        "text": "딸기",
        "start": 4,
        "end": 6,
        "query": "무설탕 음료",
        "hits": 1,
    }
    assert built.rewrite("안 매운 떡볶이")["drop"]["query"] == "안 매운"
    assert built.rewrite("딸기 음료")["drop"] is None


@pytest.mark.parametrize(
    "query",
    ["흡연 금지 객실", "글루텐 프리 쿠키", "양파 빼고 버거", "양파 제외 버거", "no 양파 버거"],
)
def test_a_word_that_negates_another_is_dropped_with_neither(shop, query):
    built = shop("흡연 객실 글루텐 쿠키 양파 버거")
    texts = [
        *built.table("documents")["text"],
        "주차 금지",
        "사이즈 프리",
        "그것 빼고",
        "주말 제외",
        "no problem",
    ]
    built = malmoi.build(
        pd.DataFrame({"text": texts}), out=built.path, only="rewrite", settings={"keep": 100}
    )
    result = built.rewrite(query)
    assert (result["unknown"], result["hits"]["after"], result["drop"]) == ([], 0, None)


def test_related_queries_hold_no_antonym(build_texts):
    choose = np.random.default_rng(0).choice
    texts = [
        f"{choose(['소형', '대형', '미니'])} 냉장고 {choose(['구매', '설치', '배송'])}"
        for _ in range(300)
    ]
    texts += [
        f"제주도 {choose(['숙소', '호텔', '펜션'])} {choose(['예약', '여행', '바다'])}"
        for _ in range(300)
    ]
    built = build_texts(texts, only="word2vec,rewrite", settings={"word2vec.sample": 0})
    assert {"제주도 호텔", "제주도 펜션"} <= set(built.rewrite("제주도 숙소")["related"])
    related = built.rewrite("소형 냉장고")["related"]
    assert "미니 냉장고" in related and not any("대형" in query for query in related)


@pytest.mark.parametrize("name", ["reference.txt", "reference.bin"])
def test_a_reference_model_knows_words_that_the_shop_lacks(shop, tmp_path, name):
    vectors = {
        "게하": [1, 0.1, 0],
        "호스텔": [1, 0, 0],
        "냉장고": [0, 1, 0],
        "퇴실": [0, 0.1, 1],
        "입실": [0, 0, 1],
    }
    with (tmp_path / name).open("wb") as file:
        file.write(b"5 3\n")
        for word, vector in vectors.items():
            as_text = " ".join(map(str, vector)).encode()
            numbers = np.array(vector, "<f4").tobytes() if name.endswith("bin") else as_text
            file.write(word.encode() + b" " + numbers + b"\n")
    assert "호스텔" not in offered(shop("호스텔 냉장고 입실").rewrite("게하"))
    built = shop("호스텔 냉장고 입실", reference=tmp_path / name)
    (tmp_path / name).rename(tmp_path / f"moved.{name}")
    built = malmoi.load(built.path)
    assert built.rewrite("게하")["unknown"][0]["candidates"][0]["word"] == "호스텔"
    assert built.rewrite("게하")["rewritten"] == "게하"
    assert "호스텔" in built.search("게하")["text"][0]
    assert not any("입실" in text for text in built.search("퇴실")["text"])
    assert "입실" not in offered(built.rewrite("퇴실"))
    assert not stages_in("built", shop("호스텔 냉장고 입실", reference=tmp_path / f"moved.{name}"))


@pytest.mark.parametrize("name", ["a.vec", "a.bin", "a.txt.gz", "fasttext.bin"])
def test_a_reference_model_is_read_as_gensim_writes_it(shop, sample, tmp_path, gensim, name):
    if name == "fasttext.bin":
        sample.export("fasttext", tmp_path / name)
    else:
        sample.fasttext.to_gensim().save_word2vec_format(tmp_path / name, binary="bin" in name)
    read = shop("숙소", reference=tmp_path / name).table("reference").set_index("word")
    vector = sample.fasttext.vector("숙소")
    assert read.loc["숙소", "vector"] == pytest.approx(vector / np.linalg.norm(vector), abs=1e-4)


def test_another_build_as_the_reference(shop, sample):
    assert len(shop("숙소", reference=sample.path).table("reference")) > 100
    with pytest.raises(malmoi.InputError, match="not a word2vec file"):
        shop("숙소", reference=SAMPLE)


@pytest.mark.parametrize(
    "log",
    [
        "김치찌게\t3\n뀨뛟쁗\t1\n숙소\t6\n",
        "3\t김치찌게\r\n1\t뀨뛟쁗\r\n6\t숙소\r\n",
        "      3 김치찌게\n      1 뀨뛟쁗\n      6 숙소\n",
        '\ufeff김치찌게,3\n"뀨뛟쁗",1\n\n숙소,6\n',
        "김치찌게\n" * 3 + "뀨뛟쁗\n" + "가" * 2000 + "\n" + "숙소\n" * 6,
    ],
    ids=["count last", "count first", "uniq -c", "csv", "no counts"],
)
def test_a_query_log_is_summed_up(sample, log):
    result = run("rewrite", sample.path, stdin=log)
    assert "10 queries, 4 without a hit. Rewriting recovers 3 of those (75.0%)." in result.stderr
    assert re.search(r"unsolved:\n +1  뀨뛟쁗\n$", result.stderr)


def test_search_applies_the_rewrite_and_says_so(sample):
    result = run("search", sample.path, "김치찌게")
    assert 'Searching for "김치찌개"' in result.stderr and "김치찌개" in result.stdout
    assert set(sample.search("김치찌게")["id"]) == set(sample.search("김치찌개")["id"])


@pytest.mark.parametrize(
    "text",
    [
        "wrong,right\n김치찌게 맛집,김치찌개 맛집\n뀨뛟쁗,숙소\n호텔,호텔\n",
        "sep=;\n김치찌게 맛집;김치찌개 맛집\n뀨뛟쁗;숙소\n호텔;호텔\n",
        "오타 모음\n번호,정답,검색어\n1,김치찌개 맛집,김치찌게 맛집\n2,숙소,뀨뛟쁗\n3,호텔,호텔\n",
        "바른말\t틀린말\n김치찌개 맛집\t김치찌게 맛집\n숙소\t뀨뛟쁗\n호텔\t호텔\n",
    ],
    ids=["header", "no header", "title and a third column", "reversed"],
)
def test_evaluate_scores_a_file_of_pairs(sample, tmp_path, text):
    (tmp_path / "pairs.csv").write_text(text, encoding="cp949")
    figures = sample.evaluate("rewrite", tmp_path / "pairs.csv")
    expected = {
        "right_first": 0.5,
        "right_in_five": 0.5,
        "replaced": 0.5,
        "replacements_right": 1.0,
    }
    assert figures == {"pairs": 3, **expected, "correct_queries_changed": 0.0}


def test_a_word_in_a_pair_is_not_taken_for_a_header(sample, tmp_path):
    (tmp_path / "pairs.tsv").write_text(
        "호탤\t호텔\n문써\t문서\n출력\t인쇄\n침데\t침대\n", encoding="utf-8"
    )
    assert sample.evaluate("rewrite", tmp_path / "pairs.tsv")["pairs"] == 4


def test_a_query_of_nouns_is_read_as_in_a_sentence(build_texts):
    built = build_texts(
        ["영화를 보았다"] * 60 + ["보기 중에서 고르세요"] * 25 + ["영화 가게"] * 25, only="rewrite"
    )
    for query in (
        "영화 보기",
        "영화 가게",
        "영화",
    ):  # the space at the end makes Kiwi read the whole
        assert built.rewrite(query)["hits"] == built.rewrite(query + " ")["hits"]


def test_a_suggestion_holds_nothing_private(sample):
    result = sample.rewrite("제주도 숙소 010-1234-5678")
    assert result["rewritten"] == "제주도 숙소 010-1234-5678"
    assert result["related"] and "1234" not in str(result["related"])


def test_a_prefix_that_is_also_a_word_is_never_dropped(sample):
    assert sample.rewrite("불친절 직원")["drop"] is None
    result = sample.rewrite("비추천")
    assert (result["drop"], result["related"]) == (None, [])
