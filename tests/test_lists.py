"""Every list is read alike, in every format."""

import csv
import gzip
import io
import json
import zipfile

import pandas as pd
import pytest

import malmoi
from conftest import ROOT, run
from malmoi.inputs.cases import read_pairs
from malmoi.models.vectors.word_lists import read_scored_pairs, read_words
from malmoi.queries.rewrite.log import read_log, stream_log
from malmoi.recipe import make_recipe

FILES = ROOT / "tests" / "cases" / "files"


def setting(name):
    stage, key = name.split(".")
    return lambda value: getattr(make_recipe(None, {name: value}).stages[stage], key)


stop_words = setting("terms.stopwords")

# For each list: its reader, a header, its rows, and what they mean.
LISTS = {
    "stop words": (stop_words, ["불용어"], [["정말"], ["너무"]], ("너무", "정말")),
    "protected": (setting("rewrite.protected"), ["word"], [["A/S"], ["무신사"]], ("a/s", "무신사")),
    "phrases": (
        setting("terms.phrases"),
        ["a", "b"],
        [["게스트", "하우스"], ["무선", "이어폰"]],
        ("게스트 하우스", "무선 이어폰"),
    ),
    "dictionary": (
        setting("morphemes.dictionary"),
        ["단어", "품사", "점수"],
        [["단어", "NNG", "1.5"], ["비타1,000", "NNP", "0"]],
        (("단어", "NNG", 1.5), ("비타1,000", "NNP", 0)),
    ),
    "rules": (
        setting("rewrite.rules"),
        ["오타", "정답"],
        [["입력", "출력"], ["스마트 폰", "휴대폰"]],
        (("스마트 폰", "휴대폰"), ("입력", "출력")),
    ),
    "antonyms": (
        setting("rewrite.antonyms"),
        ["단어", "반의어"],
        [["입력", "출력"], ["before", "after"]],
        (("before", "after"), ("입력", "출력")),
    ),
    "log": (
        read_log,
        ["검색어", "검색수"],
        [["김치찌게", "30"], ["#맛집, 서울", "1,200"], ["아이폰15", "120"]],
        {"김치찌게": 30, "#맛집, 서울": 1200, "아이폰15": 120},
    ),
    "review": (
        setting("rewrite.review"),
        ["decision", "typed", "replacement", "kind"],
        [["accept", "여관", "호텔", "rewrite"], ["x", "#숙소", "숙소", "variant"]],
        (("#숙소", "숙소", "variant", False), ("여관", "호텔", "rewrite", True)),
    ),
    "pairs": (
        lambda path: [entry.cells for entry in read_pairs(path)],
        ["query", "answer"],
        [["입력", "출력"], ["호탤 추천, 서울", "호텔 추천, 서울"]],
        [["입력", "출력"], ["호탤 추천, 서울", "호텔 추천, 서울"]],
    ),
    "synonyms": (
        lambda path: read_words(path, 2),
        ["word1", "word2"],
        [["숙소", "호텔"], ["값", "가격"]],
        [["숙소", "호텔"], ["값", "가격"]],
    ),
    "similarity": (
        read_scored_pairs,
        ["첫째", "둘째", "평가"],
        [["숙소", "호텔", "8.5"], ["값", "방", "1"]],
        [("숙소", "호텔", 8.5), ("값", "방", 1)],
    ),
}


def as_text(rows, delimiter=",", ending="\n", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending, quoting=quoting).writerows(rows)
    return text.getvalue()


def as_workbook(rows):
    data = io.BytesIO()
    pd.DataFrame(rows).to_excel(data, header=False, index=False, startrow=1, startcol=1)
    return data.getvalue()


def as_zip(rows):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("list.csv", as_text(rows))
    return data.getvalue()


FORMS = {
    "a.csv": lambda rows: as_text(rows).encode(),
    "a.txt": lambda rows: as_text(rows, "\t", "\r\n").encode("utf-16"),
    "semicolon.csv": lambda rows: ("sep=;\r" + as_text(rows, ";", "\r")).encode("cp949"),
    "bar": lambda rows: as_text(rows, "|").encode("utf-8-sig"),
    "quoted.csv.gz": lambda rows: gzip.compress(as_text(rows, quoting=csv.QUOTE_ALL).encode()),
    "a.xlsx": as_workbook,
    "a.zip": as_zip,
    "arrays.json": lambda rows: json.dumps(rows).encode(),
}


@pytest.mark.parametrize("name", LISTS)
@pytest.mark.parametrize("form", FORMS)
def test_the_same_content_gives_the_same_list(tmp_path, name, form):
    read, header, rows, expected = LISTS[name]
    tops = [[header], [["우리 가게 목록"], [], header]] + ([] if name == "review" else [[]])
    for top in tops:
        (tmp_path / form).write_bytes(FORMS[form]([*top, *rows]))
        assert read(tmp_path / form) == expected, top


@pytest.mark.parametrize("name", LISTS)
def test_a_list_in_json_or_parquet(tmp_path, name):
    read, header, rows, expected = LISTS[name]
    frame = pd.DataFrame(rows, columns=header)
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_json(tmp_path / "a.json")
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    assert [read(path) for path in tmp_path.iterdir()] == [expected] * 3


@pytest.mark.parametrize("name", ["rules", "antonyms", "pairs", "synonyms", "similarity"])
def test_a_title_without_a_header_is_named(tmp_path, name):
    read, _, rows, _ = LISTS[name]
    (tmp_path / "a.csv").write_text(as_text([["우리 목록"], *rows]), encoding="utf-8")
    with pytest.raises(malmoi.InputError, match="line 1"):
        read(tmp_path / "a.csv")


def test_half_a_header_is_named(tmp_path):
    (tmp_path / "a.tsv").write_text("바른말\t고객이 친 말\n호텔\t호탤\n", encoding="utf-8")
    with pytest.raises(malmoi.InputError, match='looks like a header, but has no column "query"'):
        read_pairs(tmp_path / "a.tsv")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("stop2.csv", "너무 정말"),
        ("stop_q.csv", "너무 정말"),
        ("stop_commas.txt", "그냥 너무 정말 진짜"),
    ],
)
def test_stop_words_go(build_texts, name, expected):
    settings = {"terms.stopwords": FILES / name}
    built = build_texts(["정말 너무 좋은 부사"], only="terms", settings=settings)
    assert built.table("terms")["term"].tolist() == ["좋다", "부사"]
    assert built.settings("terms").stopwords == tuple(expected.split())


@pytest.mark.parametrize(
    "text", ["정말 너무", "['정말', '너무']", "정말,너무", "정말\t부사\n너무\n"]
)
def test_stop_words_as_people_type_them(tmp_path, text):
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    assert stop_words(tmp_path / "a.txt") == ("너무", "정말")


@pytest.mark.parametrize("name", ["stopwords", "불용어", "stop,txt", "stop.txt", "lists/a,b"])
def test_a_mistyped_file_name_is_no_stop_word(name):
    with pytest.raises(malmoi.InputError, match="does not exist"):
        stop_words(name)
    assert stop_words("정말,") == ("정말",)


@pytest.mark.parametrize(
    "text",
    [
        (FILES / "log_quoted.csv").read_text(encoding="utf-8"),
        "김치찌게,30\n게스트하우수,1,200\n",
        "횟수,검색어\n30,김치찌게\n1200,게스트하우수\n",
        "30;김치찌게\n1200;게스트하우수\n",
        "1,김치찌게,30,0.5\n2,게스트하우수,1200,0.1\n",
        "2024-01-02\t김치찌게\t30\n2024-01-02\t게스트하우수\t1200\n",
        "rank,Search Term,pv\n1,김치찌게,30\n2,게스트하우수,1200\n",
        "찾은 말,몇 번\n김치찌게,30\n게스트하우수,1200\n",
        "1월 검색 순위\n김치찌게\t30\n게스트하우수\t1200\n",
        "user_id,query\n" + "7,김치찌게\n" * 30 + "8,게스트하우수\n" * 1200,
    ],
    ids=lambda text: text[:12],
)
def test_a_query_log_keeps_its_counts(tmp_path, text):
    (tmp_path / "log.csv").write_text(text, encoding="utf-8")
    assert read_log(tmp_path / "log.csv") == {"김치찌게": 30, "게스트하우수": 1200}


def test_a_line_without_a_count_is_one_query(tmp_path):
    queries = ["10,000", "서울, 부산", "2024 달력", '"아이폰', '케이스"', "#맛집", "a;b"]
    (tmp_path / "log.txt").write_text("\n".join(queries), encoding="utf-8")
    assert read_log(tmp_path / "log.txt") == dict.fromkeys(queries, 1)


def test_a_log_that_arrives_line_by_line_keeps_its_header():
    lines = ["count,query,clicks\n", "3,숙소,9\n", "\n", "4,검색어,1\n"]
    assert list(stream_log(lines, "log")) == [(2, "숙소", 3), (4, "검색어", 4)]


def test_the_command_reads_a_log_with_a_header(sample):
    result = run("rewrite", sample.path, stdin='횟수,검색어\n"1,200",김치찌게\n3,숙소\n')
    assert "1,203 queries, 1,200 without a hit" in result.stderr


@pytest.mark.parametrize("data", [b"", b"\xef\xbb\xbf", b"\xff\xfe"])
def test_an_empty_file_is_an_empty_list(tmp_path, data):
    (tmp_path / "a.txt").write_bytes(data)
    assert stop_words(tmp_path / "a.txt") == ()
    assert read_log(tmp_path / "a.txt") == {}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,정말\n2,너무\n", "너무 정말"),
        ("단어, 정말, 너무\n", "너무 단어 정말"),
        ("정말 너무\n진짜 그냥\n", "그냥 너무 정말 진짜"),
    ],
)
def test_no_stop_word_list_is_ignored(tmp_path, text, expected):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    assert stop_words(tmp_path / "a.csv") == tuple(expected.split())


def test_a_row_number_is_no_replacement(tmp_path):
    (tmp_path / "a.csv").write_text("id,from,to\n1,호탤,호텔\n", encoding="utf-8")
    assert setting("rewrite.rules")(tmp_path / "a.csv") == (("호탤", "호텔"),)


def test_json_lines_with_one_row(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"query": "숙소", "count": 3}\n', encoding="utf-8")
    assert read_log(tmp_path / "a.jsonl") == {"숙소": 3}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("query,result_count\n숙소,0\n", {"숙소": 1}),
        ("query,user\n숙소,1023\n", {"숙소": 1}),
        ("query,click_count,search_count\n숙소,1,30\n", {"숙소": 30}),
        ("20240102,숙소\n1704153600,숙소\n", {"숙소": 2}),
        ("숙소\t30\n방\t1200.0\n", {"숙소": 30, "방": 1200}),
        ("서울, 부산,3\n숙소,2\n", {"서울, 부산": 3, "숙소": 2}),
        ("새 방\n큰 방\n연관 검색어\n", {"새 방": 1, "큰 방": 1, "연관 검색어": 1}),
        ("query\n큰 방\n숙소,2\n", {"큰 방": 1, "숙소": 2}),
        ('query\tcount\n"큰\t3\n방"\t4\n', {'"큰': 3, '방"': 4}),
        ("query,count\n숙소,3\n\ufeffquery,count\n숙소,2\n", {"숙소": 5}),
    ],
)
def test_a_query_log_loses_no_query_and_invents_no_count(tmp_path, text, expected):
    (tmp_path / "log.csv").write_text(text, encoding="utf-8")
    assert read_log(tmp_path / "log.csv") == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("u123\t숙소\t3\n", 'could be "u123" or "숙소"'),
        ("검색어,PC,모바일\n숙소,3,4\n", "any of PC, 모바일"),
        ("숙소\t1.200\n", "not a whole number"),
        ("query,count\n숙소,1.000\n", "not a whole number"),
        ("query,count\n숙소," + "9" * 5000, "not a whole number"),
    ],
    ids=lambda text: text[:20],
)
def test_an_ambiguous_query_log_is_named(tmp_path, text, cause):
    (tmp_path / "log.csv").write_text(text, encoding="utf-8")
    with pytest.raises(malmoi.InputError, match=cause):
        read_log(tmp_path / "log.csv")
