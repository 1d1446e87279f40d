"""Where a file is cut into batches changes nothing, and no reader holds a whole file."""

import gzip
import json
import random
import tracemalloc
import zipfile
from datetime import date

import pandas as pd
import pytest

import malmoi
from malmoi.inputs import formats, sample, text
from malmoi.inputs.readers import delimited, json_values, rows
from malmoi.inputs.settings import DocumentsSettings
from malmoi.inputs.sources import file_sources

WORDS = ["방이 좋아요", "배송이 아주 빨라요", "good", "", " ", "007", "1,500", "똠"]
MARKS = ['"', '""', ",", "\t", "\n", "\r\n", "\r", "[", "}", "\\"]
DAYS = ["2024-01-02", "24/01/02", "01/02/24", "45293", "곧", ""]


def value(rng):
    return "".join(rng.choices(WORDS * 3 + MARKS, k=rng.randint(0, 3)))


def frame_of(rng):
    size = rng.randint(1, 30)
    days = rng.choices([*DAYS * 8, "01/15/24"], k=size)
    keys = [str(rng.randrange(40)) for _ in days]
    return pd.DataFrame({"key": keys, "text": [value(rng) for _ in days], "day": days})


def objects_of(rng):
    """Some keys come late, and some values are objects."""
    objects = frame_of(rng).to_dict("records")
    for found in objects:
        extra = {"note": value(rng), "more": {"body": value(rng)}, "n": rng.random() * 1e-9}
        extra |= {"text": [1], "column_9": None}
        found |= {key: extra[key] for key in extra if rng.random() < 0.15}
        if rng.random() < 0.3:
            del found[rng.choice(["key", "day"])]
    return objects


def damaged(content, rng):
    for _ in range(rng.choice([0, 0, 1, 3])):
        at = rng.randrange(len(content))
        content = content[:at] + rng.choice(MARKS) + content[at:]
    return content


def wiki_of(rng):
    article = '<doc id="{key}" url="u" title="글">\n글\n\n{text}\n</doc>\n'
    return "".join(article.format(**row) for row in frame_of(rng).to_dict("records"))


def json_lines_of(rng):
    return "\n".join(json.dumps(row, ensure_ascii=rng.random() < 0.8) for row in objects_of(rng))


CONTENTS = {
    "a.csv": lambda rng: frame_of(rng).to_csv(index=False, sep=rng.choice(",;")),
    "a.tsv": lambda rng: frame_of(rng).to_csv(index=False, sep="\t", lineterminator="\r\n"),
    "a.txt": lambda rng: "글\n" + "\n".join(frame_of(rng)["text"]),
    "a.jsonl": json_lines_of,
    "a.json": lambda rng: json.dumps(objects_of(rng), indent=rng.choice([None, 1])),
    "wrapped.json": lambda rng: json.dumps({"data": objects_of(rng)}, indent=rng.choice([None, 1])),
    "wiki_00": wiki_of,
}
KINDS = [*CONTENTS, "a.parquet", "frame"]


def source_of(kind, rng, folder):
    if kind not in CONTENTS:
        frame = pd.DataFrame(objects_of(rng)).rename_axis("번호")
        if kind == "frame":
            return frame
        frame.assign(text=frame["text"].astype(str)).to_parquet(folder / kind, row_group_size=7)
        data = (folder / kind).read_bytes()
    else:
        content = damaged(CONTENTS[kind](rng), rng)
        data = content.encode(rng.choice(["utf-8", "utf-8-sig", "cp949", "utf-16"]))
    path = folder / (kind + rng.choice(["", ".gz", ".zip"]))
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(kind, data)
    else:
        path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


def options_of(kind, rng):
    options = {"only": "documents", "settings": {"documents.max_rejected": 1}}
    if kind != "wiki_00":
        texts = [None, "text"] if kind.endswith("sv") else [None, "text", "text,more.body"]
        options |= {"text": rng.choice(texts), "id": rng.choice([None, "key"]), "date": "day"}
    return options


def outcome(source, out, options):
    try:
        with malmoi.build(source, out=out, **options) as built:
            tables = [built.arrow(name).to_pylist() for name in ("documents", "rejected")]
            return tables, built.summary["stages"]["documents"].get("notes")
    except malmoi.InputError as error:
        return str(error)


def use_tiny_blocks(patch, characters=1):
    patch.setattr(rows, "BATCH_CHARACTERS", characters)
    patch.setattr(json_values, "_READ_CHARACTERS", 3)
    patch.setattr(formats, "_SMALL_BYTES", 1)
    patch.setattr(text, "_BLOCK_BYTES", 5)
    patch.setattr(sample, "_BYTES_IN_MEMORY", 1)


@pytest.mark.parametrize("kind", KINDS)
def test_tiny_blocks_give_the_same_tables(tmp_path_factory, monkeypatch, kind):
    monkeypatch.setattr(sample, "FIRST_ROWS", 1)  # or else these files would be their own samples
    built = 0
    for seed in range(4):
        rng = random.Random(f"{kind} {seed}")
        folder = tmp_path_factory.mktemp("blocks")
        source = source_of(kind, rng, folder)
        options = options_of(kind, rng)
        whole = outcome(source, folder / "whole", options)
        with monkeypatch.context() as patch:
            use_tiny_blocks(patch, rng.choice([1, 500]))
            assert outcome(source, folder / "tiny", options) == whole, seed
        built += not isinstance(whole, str)
    assert built


def test_the_last_row_can_name_a_column_and_decide_the_dates(read, tmp_path, monkeypatch):
    use_tiny_blocks(monkeypatch)
    monkeypatch.setattr(sample, "FIRST_ROWS", 1)
    objects = [{"text": "가", "day": day} for day in ["2024-01-02", "01/02/03", "01/15/24"]]
    objects[-1]["about"] = {"shop": "마트"}
    (tmp_path / "a.json").write_text(json.dumps(objects))
    built = read(tmp_path / "a.json", date="day", label="about.shop")
    documents = built.arrow("documents").sort_by("day")
    assert documents["date"].to_pylist() == [None, None, date(2024, 1, 2)]
    assert documents["label"].to_pylist() == [None, "마트", None]
    assert "2 values that give no date" in " ".join(built.summary["stages"]["documents"]["notes"])


def test_an_encoding_that_shows_late(read, tmp_path, monkeypatch):
    use_tiny_blocks(monkeypatch, 100_000)
    lines = ["체", *["plain words " * 100] * 100, "방이 좋아요"]  # in CP949, 체 is also valid UTF-8
    data = "\n".join(lines).encode("cp949")
    (tmp_path / "a.txt").write_bytes(data)
    assert set(read(tmp_path / "a.txt").table("documents")["text"]) == set(lines)
    (tmp_path / "a.txt").write_bytes(data + b"\n\xff")
    with pytest.raises(malmoi.InputError, match="line 103 holds bytes"):
        read(tmp_path / "a.txt", encoding="cp949")


def test_an_error_late_in_an_array_has_the_place_that_json_gives(read, tmp_path, monkeypatch):
    use_tiny_blocks(monkeypatch)
    content = '[\n{"text": "가"},\n{"text": "나"}, {"text": "다"} {"text": "라"}]'
    (tmp_path / "a.json").write_text(content, encoding="utf-8")
    with pytest.raises(json.JSONDecodeError) as expected:
        json.loads(content)
    place = f"line {expected.value.lineno} column {expected.value.colno}"
    with pytest.raises(malmoi.InputError, match=place):
        read(tmp_path / "a.json")


@pytest.mark.parametrize("ending", [b"more\n", b"\xff\xff\n"])
def test_a_file_that_changes_between_two_batches(tmp_path, monkeypatch, ending):
    use_tiny_blocks(monkeypatch)
    (tmp_path / "a.txt").write_text("line\n" * 5)
    (source,), _ = file_sources([str(tmp_path / "a.txt")], DocumentsSettings())
    batches = source.read(DocumentsSettings())
    next(batches)
    with (tmp_path / "a.txt").open("ab") as file:
        file.write(ending)
    with pytest.raises(malmoi.MalmoiError, match="changed while the build was running"):
        list(batches)


LONG = "word " * 200


@pytest.mark.parametrize(
    ("name", "start", "row", "end"),
    [
        ("a.csv", 'id,text\n0,"never closed\n', f"1,{LONG}\n", ""),
        ("a.txt.gz", "first\n", f"{LONG}\n", ""),
        ("a.jsonl", 'broken"}\n{"text": "a"}\n', f'{{"text": "{LONG}"}}\n', ""),
        ("a.json", "[", f'{{"text": "{LONG}"}},', '{"text": "a"}]'),
    ],
    ids=["csv", "text", "lines", "array"],
)
def test_a_reader_holds_a_small_part_of_its_file(tmp_path, monkeypatch, name, start, row, end):
    use_tiny_blocks(monkeypatch, 20_000)
    monkeypatch.setattr(json_values, "_READ_CHARACTERS", 20_000)
    monkeypatch.setattr(text, "_BLOCK_BYTES", 20_000)
    monkeypatch.setattr(delimited, "_LONGEST_QUOTED", 20_000)
    data = (start + row * 12_000 + end).encode()
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    text.decode(b"", "")  # so that its imports do not count
    tracemalloc.start()
    try:
        batches = formats.read_file(tmp_path / name, name, DocumentsSettings())
        assert sum(len(batch.table) for batch in batches) == 12_001
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < len(data) / 3
