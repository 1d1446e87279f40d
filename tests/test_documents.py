import csv
import gzip
import json
import unicodedata

import pandas as pd
import pyarrow as pa
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

import malmoi
from conftest import pairs, run, run_json
from malmoi.corpus.worker import Worker

ROWS = [("007", "똠양꿍, 뷁"), ("7", "NA"), ("8", "null"), ("9", "123"), ("10", '줄을\n바꾼 "글"')]
FRAME = pd.DataFrame(ROWS, columns=["번호", "본문"])


def write_xls(path):
    sheet = (book := xlwt.Workbook()).add_sheet("리뷰")
    for row, values in enumerate([("리뷰 모음",), tuple(FRAME.columns), *ROWS]):
        for column, value in enumerate(values):
            sheet.write(row, column, int(value) if value in ("7", "123") else value)
    book.save(path)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.csv", lambda path: FRAME.to_csv(path, index=False)),
        (
            "a.csv",
            lambda path: FRAME.to_csv(path, index=False, encoding="cp949", lineterminator="\r\n"),
        ),
        ("a.csv", lambda path: FRAME.to_csv(path, index=False, encoding="utf-8-sig", sep=";")),
        ("a.tsv", lambda path: FRAME.to_csv(path, index=False, sep="\t")),
        ("a.txt", lambda path: FRAME.to_csv(path, index=False, sep="\t", encoding="utf-16")),
        ("a.jsonl", lambda path: FRAME.to_json(path, orient="records", lines=True)),
        ("a.json", lambda path: FRAME.to_json(path, orient="records", indent=2, force_ascii=False)),
        ("a.json", lambda path: FRAME.to_json(path, orient="records", lines=True)),
        (
            "a.json",
            lambda path: path.write_text(
                json.dumps({"total": 5, "rows": FRAME.to_dict("records")})
            ),
        ),
        ("a.csv.gz", lambda path: FRAME.to_csv(path, index=False, encoding="cp949")),
        ("a.JSONL.bz2", lambda path: FRAME.to_json(path, orient="records", lines=True)),
        (
            "a.tsv.zst",
            lambda path: path.write_bytes(
                pa.compress(FRAME.to_csv(index=False, sep="\t").encode(), "zstd")
            ),
        ),
        ("a.xlsx", lambda path: FRAME.to_excel(path, index=False, startrow=2, startcol=1)),
        ("a.xls", write_xls),
        ("a.parquet", FRAME.to_parquet),
    ],
)
def test_every_format_gives_the_same_documents(read, tmp_path, name, write):
    write(tmp_path / name)
    assert pairs(read(tmp_path / name, id="번호")) == sorted(ROWS)


def test_a_dataframe_with_mixed_types(read):
    built = read(
        pd.DataFrame({"n": [1, 2, 3], "text": ["좋아요", 42, None]}).set_index("n"), id="n"
    )
    assert pairs(built) == [("1", "좋아요"), ("2", "42")]
    assert built.table("rejected")["line"].tolist() == [3]


def test_folders_and_globs(read, tmp_path):
    (tmp_path / "하위").mkdir()
    (tmp_path / "a.txt").write_text("첫째 줄\n\n둘째 줄\n", encoding="utf-8")
    (tmp_path / "하위" / "b.txt").write_text("셋째 줄", encoding="utf-8")
    (tmp_path / ".hidden.txt").write_text("숨은 줄", encoding="utf-8")
    assert set(read(tmp_path).table("documents")["text"]) == {"첫째 줄", "둘째 줄", "셋째 줄"}
    assert set(read(f"{tmp_path}/*/*.txt").table("documents")["text"]) == {"셋째 줄"}
    whole = read(tmp_path, id="file", settings={"documents.unit": "file"})
    assert pairs(whole) == [("a.txt", "첫째 줄\n\n둘째 줄\n"), ("하위/b.txt", "셋째 줄")]


def test_unusable_rows_are_rejected_with_their_line(read, tmp_path):
    (tmp_path / "a.csv").write_text(
        'id,text\n1,"두\n줄"\n2,하나,더\n3,\n4,  \n5,끝\n', encoding="utf-8"
    )
    built = read(tmp_path / "a.csv", id="id")
    assert pairs(built) == [("1", "두\n줄"), ("5", "끝")]
    rejected = built.table("rejected")
    assert rejected["line"].tolist() == [4, 5, 6]
    assert rejected.iloc[0].tolist() == ["a.csv", 4, "3 fields where the header has 2", "2,하나,더"]


@pytest.mark.parametrize(
    ("name", "tab", "last"),
    [
        ("a.tsv", "\t", "보통"),
        ("a.tsv", "\t", '대박"'),
        ("a.csv", ",", "보통"),
        ("a.csv", ",", '"대박" 맞아요'),
    ],
)
def test_a_stray_quote_swallows_no_rows(read, tmp_path, last, name, tab):
    (tmp_path / name).write_text(
        f'id{tab}text\n1{tab}"진짜 최고\n\n2{tab}별로\n3{tab}{last}\n', encoding="utf-8"
    )
    assert pairs(read(tmp_path / name, id="id")) == [
        ("1", '"진짜 최고'),
        ("2", "별로"),
        ("3", last),
    ]


@pytest.mark.parametrize(
    "content",
    [
        '리뷰 모음\n\nid,글\n1,"방이 좋아요, 정말"\n2,또 올게요\n',
        '리뷰 모음,\n,\nid,글\n1,"방이 좋아요, 정말"\n2,또 올게요\n',
        "sep=;\nid;글\n1;방이 좋아요, 정말\n2;또 올게요\n",
        'id, 글\n1, "방이 좋아요, 정말"\n2, 또 올게요\n',
        " ID |글\r1|방이 좋아요, 정말\r ID |글\r2|또 올게요",
    ],
)
def test_ordinary_variations_of_a_csv(read, tmp_path, content):
    (tmp_path / "a.csv").write_bytes(content.encode())
    assert pairs(read(tmp_path / "a.csv", id="id")) == [
        ("1", "방이 좋아요, 정말"),
        ("2", "또 올게요"),
    ]


def test_one_column_with_commas_in_its_texts(read, tmp_path):
    (tmp_path / "a.csv").write_text("본문\n싸고, 좋아요\n넓고, 깨끗해요\n", encoding="utf-8")
    assert set(read(tmp_path / "a.csv").table("documents")["text"]) == {
        "싸고, 좋아요",
        "넓고, 깨끗해요",
    }


def test_a_missing_header_is_noticed(read, tmp_path):
    (tmp_path / "a.txt").write_text("5\t방이 좋아요\n1\t너무 시끄러워요\n", encoding="utf-8")
    with pytest.raises(malmoi.InputError, match="no header"):
        read(tmp_path / "a.txt")
    built = read(tmp_path / "a.txt", id="column_1", settings={"documents.header": False})
    assert pairs(built) == [("1", "너무 시끄러워요"), ("5", "방이 좋아요")]


def test_a_glob_never_reads_the_output(tmp_path):
    FRAME.to_parquet(tmp_path / "a.parquet")
    for _ in range(2):
        built = malmoi.build(f"{tmp_path}/**/*.parquet", out=tmp_path / "out", only="documents")
        assert built.summary["documents"] == len(ROWS)


def test_whole_numbers_beside_a_missing_one_keep_their_digits(read):
    built = read(pd.DataFrame({"n": [12345678901, None], "text": ["하나", "둘"]}), id="n")
    assert ("12345678901", "하나") in pairs(built)


def test_json_lines_with_bad_lines(read, tmp_path):
    lines = [
        json.dumps({"id": 1, "text": "좋아요\ud83d 최고"}),
        "{broken",
        "[1]",
        json.dumps({"id": 2}),
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    built = read(tmp_path / "a.jsonl", id="id")
    assert pairs(built) == [("1", "좋아요\ufffd 최고")]
    assert built.table("rejected")["reason"].tolist() == [
        "not valid JSON",
        "not a JSON object",
        "no text",
    ]


@pytest.mark.parametrize("id", ["key", None])
def test_repeats_are_all_kept_whatever_their_order(read, id):
    frame = pd.DataFrame(
        {"key": ["a", "a", "a#2", None], "text": ["같다", "같다", "둘", "셋"], "star": [5, 1, 3, 2]}
    )
    forward, backward = (read(rows, id=id).table("documents") for rows in (frame, frame[::-1]))
    assert forward["id"].nunique() == 4
    pd.testing.assert_frame_equal(forward, backward)


def test_dates_and_other_columns_are_kept(read):
    days = [
        "2024-01-02",
        "2024.1.2.",
        "24.01.02",
        "2024년 1월 2일",
        "20240102",
        "2024-01-02 10:00:00",
    ]
    frame = pd.DataFrame({"날짜": [*days, "어제"], "id": range(7), "text": "글"})
    documents = read(frame, date="날짜").table("documents").sort_values("source_id")
    assert documents["date"].tolist()[:6] == [pd.Timestamp("2024-01-02")] * 6
    assert documents["date"].isna().tolist()[6]
    assert documents["날짜"].tolist() == [*days, "어제"]


def test_a_missing_column_is_named_with_the_fix(read, tmp_path):
    FRAME.to_csv(tmp_path / "reviews.csv", index=False)
    with pytest.raises(malmoi.InputError) as error:
        read(tmp_path / "reviews.csv", text="text")
    assert (
        str(error.value)
        == 'reviews.csv has no column "text". Its columns: 번호, 본문. Pass --text 본문.'
    )


texts = st.text("가나 \"',;|\t\n0NA", min_size=1, max_size=12).filter(str.strip)


@settings(max_examples=60)
@given(
    st.lists(texts, min_size=1, max_size=5),
    st.sampled_from(",\t;|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp949"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_a_csv_writer_wrote_is_read_back(
    tmp_path_factory, texts, delimiter, encoding, ending, quoting
):
    folder, rows = tmp_path_factory.mktemp("csv"), [(f"r{n}", text) for n, text in enumerate(texts)]
    with (folder / "a.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter, lineterminator=ending, quoting=quoting).writerows(
            [("번호", "본문"), *rows]
        )
    assert (
        pairs(malmoi.build(folder / "a.csv", out=folder / "out", id="번호", only="documents"))
        == rows
    )


def test_sheets_with_the_same_columns_are_all_read(read, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"안내": ["표지입니다"]}).to_excel(book, sheet_name="표지", index=False)
        FRAME[:2].to_excel(book, sheet_name="1월", index=False)
        FRAME[2:][["본문", "번호"]].to_excel(book, sheet_name="2월", index=False)
    built = read(tmp_path / "a.xlsx", id="번호")
    assert pairs(built) == sorted(ROWS)
    assert "표지" in " ".join(built.summary["stages"]["documents"]["notes"])
    assert pairs(
        read(tmp_path / "a.xlsx", id="번호", settings={"documents.sheet": "1월"})
    ) == sorted(ROWS[:2])


def test_wikiextractor_output(read, tmp_path):
    (tmp_path / "AA").mkdir()
    article = '<doc id="{0}" url="https://ko.wikipedia.org/wiki?curid={0}" title="{1}">\n{1}\n\n{2}\n</doc>\n'
    redirects = "".join(article.format(n, "넘겨주기", "") for n in range(10, 30))
    (tmp_path / "AA" / "wiki_00").write_text(
        article.format(5, "수학", "수학은 학문이다.\n역사.") + redirects, "utf-8"
    )
    (tmp_path / "AA" / "wiki_01.gz").write_bytes(
        gzip.compress(b'{"id": "6", "title": "t", "text": "abc"}\n' * 2)
    )
    assert pairs(read(tmp_path, id="id")) == [
        ("5", "수학은 학문이다.\n역사."),
        ("6", "abc"),
        ("6#2", "abc"),
    ]


def test_decomposed_names_are_found_by_their_composed_spelling(read, tmp_path):
    path = tmp_path / unicodedata.normalize("NFD", "자료/리뷰.csv")
    path.parent.mkdir()
    FRAME.to_csv(path, index=False)
    for source in ("자료/리뷰.csv", "자료/리*.csv", "자료"):
        assert pairs(read(tmp_path / source, id="번호")) == sorted(ROWS)


def test_several_text_columns_and_no_obvious_one(read):
    frame = pd.DataFrame(
        {"제목": ["방이 좋아요", None], "소감, 의견": ["또 올게요", "그냥 그래요"]}
    )
    with pytest.raises(
        malmoi.InputError, match=r"no obvious text column\. Its columns: 제목, 소감, 의견"
    ):
        read(frame)
    assert set(read(frame, text=["제목", "소감, 의견"]).table("documents")["text"]) == {
        "방이 좋아요\n또 올게요",
        "그냥 그래요",
    }


def test_too_many_rejected_rows_leave_the_live_build_alone(tmp_path):
    good = pd.DataFrame({"id": range(100), "text": "좋아요"})
    live = malmoi.build(good, out=tmp_path, only="documents")
    bad = good.assign(text=["좋아요"] * 80 + [None] * 20)
    with pytest.raises(malmoi.InputError, match=r"20 of 100 rows .* documents.max_rejected=0.2$"):
        malmoi.build(bad, out=tmp_path, only="documents")
    assert malmoi.load(tmp_path).id == live.id
    accepted = malmoi.build(
        bad, out=tmp_path, only="documents", settings={"documents.max_rejected": 0.2}
    )
    assert (accepted.summary["documents"], accepted.summary["rejected"]) == (80, 20)


def test_limits(read, sample, tmp_path):
    deep = '{"text": "깊다", "x": ' + "[" * 100_000 + "]" * 100_000 + "}"
    lines = [json.dumps({"text": "[" * 200}), deep, json.dumps({"text": "a" * 20_000_001})]
    (tmp_path / "a.jsonl").write_text("\n".join(lines), encoding="utf-8")
    reasons = read(tmp_path / "a.jsonl").table("rejected")["reason"].tolist()
    assert reasons == ["nests deeper than 100 levels", "longer than 20,000,000 characters"]
    (tmp_path / "a.json").write_text(f"[{deep}]", encoding="utf-8")
    with pytest.raises(malmoi.InputError, match="nests deeper"):
        read(tmp_path / "a.json")
    with pytest.raises(malmoi.InputError, match="at most 1,000 characters"):
        sample.search("가" * 1001)


@pytest.mark.parametrize("name", ["a.csv.gz", "a.xlsx", "a.parquet", "a.json", "a.csv"])
def test_a_damaged_file_is_named(read, tmp_path, name):
    (tmp_path / name).write_bytes(
        b'[{"text": "a"},' if name == "a.json" else b"\x1f\x8b\x08\xff\xff\x80\x80"
    )
    with pytest.raises(malmoi.InputError, match=name):
        read(tmp_path / name)


def test_a_document_that_kills_kiwi_is_rejected(tmp_path, monkeypatch):
    # Real Kiwi, in a child process that dies whenever it is given the marked text.
    (tmp_path / "sitecustomize.py").write_text(
        "import os\nfrom malmoi.korean.analyzer import Analyzer\nreal = Analyzer.analyze\n"
        "Analyzer.analyze = lambda self, texts: os._exit(9) if 'BOOM' in texts else real(self, texts)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("malmoi.corpus.analysis.Worker", Worker)  # a process of its own
    frame = pd.DataFrame({"text": ["방이 좋아요", "BOOM"]})
    for analyzed in (1, 0):
        built = malmoi.build(frame, out=tmp_path / "out", only="terms")
        assert built.table("rejected")[["line", "reason"]].to_numpy().tolist() == [
            [2, "Kiwi dies on it"]
        ]
        assert (built.table("terms")["term"].tolist(), built.summary["analyzed"]) == (
            ["방", "좋다"],
            analyzed,
        )


def test_init_writes_a_recipe_that_builds(tmp_path):
    FRAME.to_csv(tmp_path / "리뷰 1.csv", index=False, encoding="cp949")
    (tmp_path / "recipes").mkdir()
    recipe = tmp_path / "recipes" / "shop.toml"
    run_json("init", tmp_path / "리뷰 1.csv", "--output", recipe)
    assert pairs(malmoi.build(recipe, only="documents")) == sorted(ROWS)
    assert "already exists" in run("init", tmp_path / "리뷰 1.csv", "--output", recipe).stderr
    with pytest.raises(malmoi.InputError, match='Did you mean "kneser_ney"'):
        malmoi.build(recipe, settings={"lm.smoothing": "kneser-ney"})
