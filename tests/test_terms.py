import re
import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import malmoi
from conftest import SAMPLE, TOKENISED
from malmoi.corpus.normalized import normalized_shard
from malmoi.korean.analyzer import Analyzer
from malmoi.korean.normalize import normalize


def terms(build, text):
    return " ".join(build.analyze(text)["term"].dropna()).split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("밥 먹고 눈 구경", "밥 먹다 눈 구경"),
        ("그것은 별로 할 수 없는 것", "별로 하다 없다"),
        ("안 가고 못 먹고 소금 없이", "안 가다 못 먹다 소금 없이"),
        ("먹지 않았고 자지 못했다", "먹다 않다 자다 못하다"),
        ("사지 마세요. 정품이 아니다", "사다 말다 정품 아니다"),
        ("깨끗한 방, 친절했다", "깨끗하다 방 친절"),
        ("사랑스러운 배우들", "사랑스럽다 배우"),
        ("맛있었던 재미없다", "맛있다 재미없다"),
        ("무설탕 음료", "무설탕 음료"),
        ("비회원 주문", "비회원 주문"),
        ("퇴실 시간", "퇴실 시간"),
        ("여성 운동화", "여성 운동화"),
        ("남성 운동화", "남성 운동화"),
        ("중국산 김치", "중국산 김치"),
        ("사장님들이", "사장"),
        ("갤럭시 S24 SM-S928N DD1391-100", "갤럭시 s24 sm-s928n dd1391-100"),
        ("2인용 텐트 1+1 행사 10,000원", "2인용 텐트 1+1 행사 10000원"),
        ("270mm 3박4일 A/S C++", "270mm 3박 4일 a/s c++"),
        ("#제주도 #숙소", "제주도 숙소"),
        ("최고예요ㅋㅋㅋㅋㅋㅋㅋ 강추", "최고 강추"),
        ("😀 ?!", ""),
        ("이 영화 비추", "영화 비추"),
        ("20세기 무MSG don't", "20세기 무msg don't"),
        ("\x1b[32m숙소\x1b[0m", "숙소"),
        (
            "문의 010‑1234‑5678 010_1234_5678 010ㅡ1234ㅡ5678 010/1234/5678 +82 10 1234 5678 (02)123-4567",
            "문의",
        ),
        ("바코드 8801043014809", "바코드 8801043014809"),
        ("https://a.com/x에서 샀어요 https://a.com/wiki/제주도", "사다"),
        (unicodedata.normalize("NFD", "제주도 숙소"), "제주도 숙소"),
        ("제주도 숙\u200b소", "제주도 숙소"),
        ("ＳＥＯＵＬ ２０２４", "seoul 2024"),
        ("좋아요<br/>또 올게요 &amp; 추천", "좋다 또 오다 추천"),
        ("<기생충> 감상", "기생충 감상"),
        ("문의 010-1234-5678, 010 1234 5678, 01012345678, kim@example.com", "문의"),
        ("주소 https://example.com/a?b=1 번호 900101-1234567 전화 1588-1234", "주소 번호 전화"),
    ],
)
def test_term_rules(sample, text, expected):
    assert terms(sample, text) == expected.split()


def test_documents_and_new_text_get_the_same_analysis(sample):
    analysed = sample.analyze(sample.table("documents")["text"])
    columns = ["doc", "sentence", "form", "tag", "start", "length"]
    pd.testing.assert_frame_equal(
        analysed[columns], sample.table("morphemes")[columns], check_dtype=False
    )
    assert " ".join(analysed["term"].dropna()).split() == sample.table("terms")["term"].tolist()


def test_vocabulary_and_words_sum_up_the_terms(sample):
    expected = sample.table("terms").groupby("term")["doc"].agg(count="size", df="nunique")
    vocabulary = sample.table("vocabulary").set_index("term")
    pd.testing.assert_frame_equal(vocabulary[["count", "df"]].sort_index(), expected)
    assert vocabulary["count"].is_monotonic_decreasing
    assert (vocabulary["pos"]["숙소"], vocabulary["pos"]["먹다"]) == ("NNG", "VV")
    words = sample.table("words").set_index("word")
    assert all("".join(parts) == word for word, parts in words["parts"].items())
    assert (
        words["count"]["게스트하우스"]
        == pd.read_csv(SAMPLE)["text"].str.count("게스트하우스").sum()
    )


def test_offsets_point_into_the_text_as_given(build_texts):
    decomposed = unicodedata.normalize("NFD", "제주도")
    text = f"<b>{decomposed}</b> ㅋㅋㅋㅋㅋㅋ &amp; 숙\u200b소\r\n010-1234-5678 바다"
    built = build_texts(["앞 글", text, "뒤!!!!!! 글"], only="morphemes")
    doc = built.table("documents").set_index("id")["doc"]["1"]
    for table in (built.table("morphemes").query(f"doc == {doc}"), built.analyze(text)):
        spans = {
            row.form: (text[row.start : row.start + row.length], row.sentence)
            for row in table.itertuples()
        }
        assert spans["제주도"] == (decomposed, 0)
        assert spans["숙소"][0] == "숙\u200b소"
        assert spans["바다"][0] == "바다"
        assert spans["바다"][1] > spans["숙소"][1]


@given(
    st.lists(
        st.sampled_from([*"가ㅋa1 <>&;\n\r\u200bＡ\u1100\u1161\u11a8", "<br>", "&amp;", "ㅋㅋㅋㅋ"])
    ).map("".join)
)
def test_every_normalised_character_comes_from_its_span(text):
    normalized = normalize(text)
    spans = [normalized.span(i, i + 1) for i in range(len(normalized.text))]
    assert spans == sorted(spans)
    assert all(0 <= start < end <= len(text) for start, end in spans)
    for character, (start, end) in zip(normalized.text, spans, strict=True):
        assert character != "1" or text[start:end] == "1"


def test_repeated_and_long_texts(build_texts):
    built = build_texts(["딸기 " * 50_000, "a" * 100_000, "같은 글", "같은 글"], only="terms")
    assert built.summary["analyzed"] == 3
    assert built.table("vocabulary").set_index("term")["count"]["딸기"] == 50_000


def test_stop_words_and_parts_of_speech(sample, tmp_path):
    (tmp_path / "stop.txt").write_text("# 흔한 말\n숙소\nＵＳＢ\n", encoding="cp949")
    settings = {"terms.pos": "noun,latin", "terms.stopwords": tmp_path / "stop.txt"}
    built = malmoi.build(SAMPLE, out=tmp_path / "out", only="terms", settings=settings)
    (tmp_path / "stop.txt").unlink()
    vocabulary = built.table("vocabulary")
    assert {"호텔", "nike"} <= set(vocabulary["term"])
    assert not {"숙소", "usb", "먹다", "너무"} & set(vocabulary["term"])
    assert terms(malmoi.load(built.path), "숙소보다 호텔이 좋아요") == ["호텔"]


def test_user_dictionary(build_texts, sample, tmp_path):
    text = "먹고보자 치킨과 한 여름밤 세트"
    path = tmp_path / "words.txt"
    path.write_text("먹고보자\tNNP\t5\n한 여름밤\tNNP\t10\n", encoding="utf-8-sig")
    built = build_texts([text], only="terms", settings={"morphemes.dictionary": path})
    assert (
        built.table("terms")["term"].tolist()
        == terms(built, text)
        == ["먹고보자", "치킨", "한여름밤", "세트"]
    )
    assert "먹고보자" not in terms(sample, text)

    path.write_text("좋은말\n나쁜말\tNOUN\n", encoding="utf-8")
    with pytest.raises(malmoi.InputError, match=r"words\.txt, line 2"):
        build_texts([text], settings={"morphemes.dictionary": path})


def test_tokenised_text_stays_as_it_is(build_texts):
    built = build_texts(["Hello 것/NNB  ㅋㅋㅋㅋㅋ\n둘째 줄."], only="terms", settings=TOKENISED)
    rows = built.table("terms")[["sentence", "term"]].to_numpy().tolist()
    assert rows == [[0, "Hello"], [0, "것/NNB"], [0, "ㅋㅋㅋㅋㅋ"], [1, "둘째"], [1, "줄."]]


PIECES = [
    "방",
    "좋아",
    "ㅋ",
    "ㅋㅋㅋ",
    ".",
    "...",
    " ",
    "\n",
    "\r",
    "\t",
    "\u3000",
    "\u200b",
    "Ａ",
    "1588",
    "-1234",
    "a@b.co",
    "&amp;",
    "<br>",
    "w.",
    "\x85",
    "😀",
]
texts = st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), min_size=1, max_size=6)


@given(texts)
def test_a_shard_is_normalised_as_each_text_alone(texts):
    shard = normalized_shard("kiwi", pa.table({"text": pa.array(texts, pa.large_string())}))
    assert shard["text"].to_pylist() == [normalize(text).text for text in texts]


@given(texts)
def test_tokenised_text_is_cut_at_white_space_with_a_sentence_per_line(texts):
    expected = []
    for text in texts:
        lines = [line for line in re.finditer(r"[^\n\r]+", text) if line[0].split()]
        for number, line in enumerate(lines):
            for token in re.finditer(r"\S+", line[0]):
                expected.append((token[0], line.start() + token.start(), len(token[0]), number))
    found = Analyzer("whitespace").analyze(texts)
    assert list(zip(found.form, found.start, found.length, found.sentence, strict=True)) == expected
    assert np.diff(found.bounds).tolist() == [len(text.split()) for text in texts]
