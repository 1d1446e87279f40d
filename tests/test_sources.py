"""No row is lost or invented, however a source was saved."""

import csv
import json
import zipfile
from datetime import date

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import malmoi
from conftest import ROOT, pairs

FILES = ROOT / "tests" / "cases" / "files"
GOOD_AND_BAD = ["방이 나빠요", "방이 좋아요"]


def texts_of(build):
    return sorted(build.table("documents")["text"])


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("price.csv", {}, ["방이 좋아요", "배송이 빨라요\n15,000원에 잘 샀어요"]),
        ("price3.csv", {}, ["방이 좋아요", "배송이 빨라요\n1,250,000원에 잘 샀어요"]),
        (
            "review_in_a_row.csv",
            {},
            "방이 정말 좋아요|수건이 부족했어요|조식 있나요|주차 되나요|체크인은 몇 시인가요".split(
                "|"
            ),
        ),
        ("articles", {}, ["기사 본문 입니다", "둘째 기사 본문 입니다"]),
        ("onerow.jsonl", {}, ["방이 정말 좋아요"]),
        ("pandas_default.json", {}, ["방이 좋아요", "수건이 부족했어요", "조식이 맛있어요"]),
        ("wrapped.json", {}, GOOD_AND_BAD),
        ("strlist.json", {}, GOOD_AND_BAD),
        ("strlist.json", {"text": "reviews"}, GOOD_AND_BAD),
        ("nested.jsonl", {"text": "review.body"}, ["방이 좋아요"] * 2),
        ("tiny_utf8.txt", {}, ["최고!"]),
        ("catbom.csv", {}, GOOD_AND_BAD),
        ("hidden.xlsx", {}, GOOD_AND_BAD),
        ("hidden.xlsx", {"settings": {"documents.sheet": "백업"}}, ["삭제된 리뷰 입니다"]),
        ("longer.xlsx", {"text": "text"}, GOOD_AND_BAD),
    ],
)
def test_files_that_are_easy_to_misread(read, name, options, expected):
    assert texts_of(read(FILES / name, **options)) == expected


@pytest.mark.parametrize("text", [None, "review"])
def test_an_object_is_never_a_text(read, text):
    with pytest.raises(malmoi.InputError, match=r"Pass --text review\.body\."):
        read(FILES / "nested.jsonl", text=text)


@pytest.mark.parametrize("suffix", ["jsonl", "frame"])
def test_a_row_whose_text_is_an_array_is_rejected(read, tmp_path, suffix):
    frame = pd.DataFrame({"text": ["[좋아요]", ["가", "나"], {"a": "다"}]})
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    built = read(frame if suffix == "frame" else tmp_path / "a.jsonl")
    assert texts_of(built) == ["[좋아요]"]
    assert built.table("rejected")["reason"].tolist() == ["its text is an object or an array"] * 2


def test_a_dotted_path_reaches_into_parquet_and_names_any_column(read, tmp_path):
    reviews = [{"body": "방이 좋아요", "key": "k1", "on": {"day": "2024-01-02"}}]
    pd.DataFrame({"review": reviews}).to_parquet(tmp_path / "a.parquet")
    built = read(tmp_path / "a.parquet", text="review.body", id="review.key", date="review.on.day")
    assert pairs(built) == [("k1", "방이 좋아요")]
    assert built.arrow("documents")["date"].to_pylist() == [date(2024, 1, 2)]


def test_names_that_differ_in_case_between_files_are_one_column(read):
    documents = read(FILES / "case", id="id").table("documents").sort_values("id")
    assert list(documents) == ["doc", "id", "text", "label", "Cat"]
    assert documents["Cat"].tolist() == ["x", "y"]


def test_a_merged_cell_labels_all_its_rows(read):
    labels = read(FILES / "mergedlabel.xlsx", label="분류").table("documents")["label"]
    assert labels.value_counts().to_dict() == {"숙소": 3, "음식": 2}


def test_a_header_of_two_rows(read):
    documents = read(FILES / "merged.xlsx", id="번호").table("documents").set_index("id")
    assert len(documents) == 3
    assert documents.loc["1", ["제목", "text", "평점"]].tolist() == [
        "좋아요",
        "방이 깨끗하고 좋아요",
        "5",
    ]


@pytest.mark.parametrize("cell", ["Z1048576", "XFD1048576", "H40"])
def test_a_stray_cell_is_one_rejected_row(read, tmp_path, cell):
    book = openpyxl.Workbook()
    for row in [("id", "분류", "text"), (1, "숙소", "방이 좋아요"), (2.0, None, "방이 나빠요")]:
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.active[cell] = "x"
    book.save(tmp_path / "a.xlsx")
    built = read(tmp_path / "a.xlsx", id="id", label="분류")
    assert built.table("documents").sort_values("id").drop(columns="doc").to_numpy().tolist() == [
        ["1", "방이 좋아요", "숙소"],
        ["2", "방이 나빠요", "숙소"],
    ]
    assert built.summary["rejected"] == 1


@pytest.mark.parametrize("text", ["최고!", "좋", "굿", "ㅋㅋ", "똠", "café"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
def test_the_shortest_file_is_decoded(read, tmp_path, text, encoding):
    text = text.replace("é", "e") if encoding == "cp949" else text
    (tmp_path / "a.txt").write_text(text, encoding=encoding)
    assert texts_of(read(tmp_path / "a.txt")) == [text]


@pytest.mark.parametrize("content", ["id,text\n1,방이 좋아요\n", "id,text\n1,good\n"])
def test_utf16_without_a_mark_must_be_named(read, tmp_path, content):
    (tmp_path / "a.csv").write_text(content, encoding="utf-16-le")
    with pytest.raises(malmoi.InputError, match="utf-16-le"):
        read(tmp_path / "a.csv")
    assert texts_of(read(tmp_path / "a.csv", encoding="utf-16-le")) == [content[10:-1]]


@pytest.mark.parametrize(
    "value",
    [
        *"45293 45293.63 1704153600 1704153600000 1704153600000000 24/01/02 240102".split(),
        *"202401021504 20240102150405 2024010215 20240102T150405 2024/1/2".split(),
        45293,
        1704153600.5,
        pd.Period("2024-01-02"),
        pd.Timestamp("2024-01-02 23:30", tz="Asia/Seoul"),
    ],
)
def test_a_date_in_any_usual_form(read, value):
    built = read(pd.DataFrame({"day": [value], "text": ["글"]}), date="day")
    assert built.arrow("documents")["date"].to_pylist() == [date(2024, 1, 2)]


@pytest.mark.parametrize("values", [["01/02/2024"], ["01/02/24", "01/15/24"], ["5"]])
def test_what_may_be_another_date_is_none_and_says_so(read, values):
    built = read(pd.DataFrame({"day": values, "text": "글"}), date="day")
    assert built.table("documents")["date"].isna().all()
    assert "Write the year first" in " ".join(built.summary["stages"]["documents"]["notes"])


@pytest.mark.parametrize(("period", "month"), [("D", 5), ("M", 5), ("Q", 4), ("Y", 1)])
@pytest.mark.parametrize("index", [[7, 8], [7, 9], ["7", "x"]])
def test_periods_and_a_named_index_survive_parquet(read, tmp_path, period, month, index):
    days = pd.PeriodIndex([pd.Period("2024-05-01", period), None])
    numbers = pd.RangeIndex(7, 9) if index == [7, 8] else pd.Index(index)
    frame = pd.DataFrame({"day": days, "text": ["가", "나"]}, index=numbers.rename("번호"))
    frame.to_parquet(tmp_path / "a.parquet")
    for source in (frame, tmp_path / "a.parquet"):
        documents = read(source, id="번호", date="day").arrow("documents").sort_by("id")
        assert documents["id"].to_pylist() == list(map(str, index))
        assert documents["date"].to_pylist() == [date(2024, month, 1), None]


def test_a_zip_is_read_like_a_folder(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("1월/XXXX.csv", "text\n방이 좋아요\n".encode("cp949"))
        archive.writestr("XXXX.jsonl", '{"text": "방이 나빠요"}\n{"text": ""}')
        archive.writestr("__MACOSX/._XXXX.jsonl", b"\0\5\26\7")
        archive.writestr("photo.png", b"\x89PNG")
    # As Korean Windows writes a name.
    data = (tmp_path / "a.zip").read_bytes().replace(b"XXXX.j", "리뷰.j".encode("cp949"))
    (tmp_path / "a.zip").write_bytes(data)
    for source in (tmp_path, tmp_path / "a.zip"):
        built = read(source)
        assert texts_of(built) == GOOD_AND_BAD
        assert built.table("rejected")["source"].tolist() == ["a.zip/리뷰.jsonl"]
    (tmp_path / "a.zip").write_bytes(data[:-30])
    with pytest.raises(malmoi.InputError, match="cannot be read as a zip"):
        read(tmp_path / "a.zip")


@pytest.mark.parametrize(
    "above",
    ["리뷰", "1월 리뷰 모음,,", "리뷰 모음\n조회 기간:,2024-01\n", "작성일,2024-01-02,"],
)
def test_a_title_is_listed_and_changes_nothing(read, tmp_path, above):
    content = f"{above}\n번호,종류,내용\n1,review,방이 좋아요\n2,text,방이 나빠요\n"
    (tmp_path / "a.csv").write_text(content, encoding="utf-8")
    built = read(tmp_path / "a.csv", id="번호")
    assert pairs(built) == [("1", "방이 좋아요"), ("2", "방이 나빠요")]
    assert built.table("rejected")["raw"].tolist() == above.strip().split("\n")


def with_csv(delimiter, ending, encoding, quoting):
    def write(frame, path):
        with path.open("w", encoding=encoding, newline="") as file:
            writer = csv.writer(file, delimiter=delimiter, lineterminator=ending, quoting=quoting)
            writer.writerows([frame.columns, *frame.to_numpy()])

    return write


def with_openpyxl(frame, path):
    book = openpyxl.Workbook()
    for row in [list(frame.columns), *frame.to_numpy().tolist()]:
        book.active.append(row)
    book.save(path)


def as_json(orient, **options):
    return lambda frame, path: frame.to_json(path, orient=orient, **options)


WRITERS = {
    "csv.csv": with_csv(",", "\r\n", "utf-8", csv.QUOTE_MINIMAL),
    "semicolon.csv": with_csv(";", "\n", "cp949", csv.QUOTE_MINIMAL),
    "quoted.csv": with_csv("|", "\n", "utf-8-sig", csv.QUOTE_ALL),
    "csv.tsv": with_csv("\t", "\r\n", "utf-16", csv.QUOTE_MINIMAL),
    "pandas.csv": lambda frame, path: frame.to_csv(path),
    "pandas.csv.zip": lambda frame, path: frame.to_csv(path, index=False),
    "pandas.parquet": lambda frame, path: frame.to_parquet(path),
    "openpyxl.xlsx": with_openpyxl,
    "columns.json": as_json("columns"),
    "index.json": as_json("index", indent=1),
    "split.json": as_json("split"),
    "table.json": as_json("table", force_ascii=False),
    "records.jsonl": as_json("records", lines=True),
    "lists.json": lambda frame, path: path.write_text(json.dumps(frame.to_dict("list"))),
}
PIECES = [
    '"',
    '""',
    ",",
    ";",
    "|",
    "\n",
    " ",
    "15,000원",
    "1",
    "007",
    "review",
    "text",
    "좋아요",
    "[",
]
VALUES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join)
TEXTS = VALUES.filter(str.strip)
COLUMNS = st.permutations(["key", "message", "note"])


def frame_of(rows, columns):
    numbered = [(f"{n:02}", *row) for n, row in enumerate(rows)]
    return pd.DataFrame(numbered, columns=["key", "message", "note"])[columns]


def built_from(frame, name, folder):
    WRITERS[name](frame, folder / name)
    options = {"text": "message", "id": "key", "settings": {"documents.max_rejected": 1}}
    return malmoi.build(folder / name, out=folder / "out", only="documents", **options)


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=15)
@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=6), COLUMNS)
def test_whatever_was_written_is_read_back(tmp_path_factory, name, rows, columns):
    frame = frame_of(rows, columns)
    built = built_from(frame, name, tmp_path_factory.mktemp("table"))
    found = built.table("documents").sort_values("id")[["id", "text", "note"]]
    assert found.to_numpy().tolist() == frame[["key", "message", "note"]].to_numpy().tolist()


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=8)
@given(st.lists(st.tuples(VALUES | st.sampled_from(["", " ", None]), VALUES), max_size=6), COLUMNS)
def test_every_row_is_a_document_or_rejected(tmp_path_factory, name, rows, columns):
    frame = frame_of([("좋아요", "1"), *rows], columns).astype(object)
    frame = frame.where(frame.notna(), None)
    summary = built_from(frame, name, tmp_path_factory.mktemp("table")).summary
    usable = 1 + sum(bool(text and text.strip()) for text, _ in rows)
    assert (summary["documents"], summary["rejected"]) == (usable, len(frame) - usable)


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.jsonl", "wiki_00"])
@settings(max_examples=15)
@given(st.lists(TEXTS.filter(lambda text: "\n" not in text), max_size=6))
def test_every_broken_line_is_a_document_or_rejected(tmp_path_factory, name, broken):
    """The formats that go by lines, with lines that no writer would make."""
    good = {
        "a.txt": "좋아요",
        "a.csv": "id,text\n0,좋아요",
        "a.jsonl": '{"text": "좋아요"}\n{"text": "좋아요"}',
        "wiki_00": '<doc id="1" url="" title="글">\n글\n좋아요\n</doc>',
    }[name]
    start = {"a.csv": "n,", "wiki_00": "<doc id="}.get(name, "")
    # A letter on each side of a quote keeps two lines from being one valid record.
    lines = [start + line.replace('"', 'a"a' if name == "a.csv" else '"') for line in broken]
    folder = tmp_path_factory.mktemp("lines")
    (folder / name).write_text("\n".join([good, *lines]), encoding="utf-8")
    options = {"only": "documents", "settings": {"documents.max_rejected": 1}}
    summary = malmoi.build(folder / name, out=folder / "out", **options).summary
    assert summary["documents"] + summary["rejected"] == good.count("좋아요") + len(lines)


def test_an_empty_file_among_others_and_padded_values(read, tmp_path):
    (tmp_path / "a.csv").write_bytes(b"")
    (tmp_path / "b.csv").write_text("text,code\n방이 좋아요,a\0\0\0\n", encoding="utf-8")
    assert texts_of(read(tmp_path)) == ["방이 좋아요"]


@pytest.mark.parametrize("inner", [[], ["여행", "맛집"], [{"text": "첫 댓글"}]])
def test_an_article_is_not_lost_to_its_tags_or_comments(read, tmp_path, inner):
    (tmp_path / "a.json").write_text(json.dumps({"기사": "본문 글 입니다", "more": inner}))
    with pytest.raises(malmoi.InputError, match="could be one document"):
        read(tmp_path / "a.json")
    assert texts_of(read(tmp_path / "a.json", text="기사")) == ["본문 글 입니다"]


def test_a_wrapper_that_only_resembles_a_split_frame(read, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"columns": 1, "data": [{"text": "방이 좋아요"}]}))
    assert texts_of(read(tmp_path / "a.json")) == ["방이 좋아요"]
