"""Rows that repeat an id: corrections, versions and deletions."""

import json
import re
import sqlite3
from contextlib import closing

import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import malmoi
from conftest import ROOT, TOKENISED, pairs
from malmoi.store.progress import Watcher

LATEST = {"documents.repeated_ids": "latest"}
VERSIONED = LATEST | {"documents.version": "version"}
DELETING = {"documents.deleted": "deleted"}


def write(folder, **files):
    for name, content in files.items():
        (folder / f"{name}.csv").write_text(content, encoding="utf-8")
    return folder


def rejections(build):
    return sorted(build.table("rejected").itertuples(index=False, name=None))


def test_by_default_the_earliest_keeps_the_id_and_the_build_names_the_setting(read):
    dates = ["2024-10-01", "2024.9.30 오후 1:00", None, "2024.9.30 오전 11:00"]
    frame = pd.DataFrame({"id": "7", "text": ["가", "나", "다", "라"], "date": dates})
    notes, watcher = [], Watcher()
    watcher.finished = lambda stage, result: notes.extend(result.notes)
    built = read(frame, id="id", date="date", watcher=watcher)
    assert pairs(built) == [("7", "라"), ("7#2", "나"), ("7#3", "가"), ("7#4", "다")]
    assert "documents.repeated_ids=latest" in " ".join(notes)


def test_the_last_file_corrects_and_deletes(read, tmp_path):
    write(
        tmp_path,
        day1="id,text\n1,처음\n2,지울 글\n3,그대로\n",
        day2="id,text\n1,고친 글\n1,또 고친 글\n",
        day3="id,deleted\n2,Y\n9,Y\n",
    )
    strict = {"documents.max_rejected": 0}
    built = read(tmp_path, id="id", text="text", settings=LATEST | DELETING | strict)
    assert pairs(built) == [("1", "또 고친 글"), ("3", "그대로")]
    assert rejections(built) == [
        ("day1.csv", 2, "superseded", "1"),
        ("day1.csv", 3, "deleted", "2"),
        ("day2.csv", 2, "superseded", "1"),
        ("day3.csv", 2, "deleted", "2"),
        ("day3.csv", 3, "deleted", "9"),
    ]


def test_versions_compare_as_people_expect(read):
    older_and_newer = [
        ("9", "10"),
        ("-1", "0.5"),
        ("v9", "v10"),
        ("1.9.0", "1.10.0"),
        ("9007199254740992", "9007199254740993"),
        ("2024-9-30", "2024-10-1"),
        ("2024-01-01 9:00", "2024-01-01 10:00"),
        ("2024-01-01T08:00:00+09:00", "2024-01-01T00:00:00Z"),
        ("2024-01-01 00:00:00.25", "2024-01-01 00:00:00.5"),
        ("2024.1.1 오전 11:00", "2024.1.1 오후 1:00"),
        (None, "0"),
    ]
    rows = []
    for id, (older, newer) in enumerate(older_and_newer):
        rows += [(id, "새 글", newer), (id, "옛 글", older)]
    built = read(pd.DataFrame(rows, columns=["id", "text", "version"]), id="id", settings=VERSIONED)
    assert pairs(built) == sorted((str(id), "새 글") for id in range(len(older_and_newer)))


def test_a_deletion_without_a_version_removes_what_came_before_it(read, tmp_path):
    write(
        tmp_path,
        day1="id,text,version\n1,하나,5\n2,둘,5\n",
        day2="id,deleted\n1,2024-01-02 10:00\n2,true\n",
        day3="id,text,version\n2,되살린 글,6\n",
    )
    built = read(tmp_path, id="id", text="text", settings=VERSIONED | DELETING)
    assert pairs(built) == [("2", "되살린 글")]


def test_a_correction_without_a_text_does_not_bring_the_old_one_back(read):
    frame = pd.DataFrame({"id": [1, 1, 2], "text": ["옛 글", None, "남는 글"]})
    built = read(frame, id="id", settings=LATEST)
    assert pairs(built) == [("2", "남는 글")]
    assert sorted(built.table("rejected")["reason"]) == ["no text", "superseded"]


@pytest.mark.parametrize(
    ("id", "chosen", "message"),
    [
        (None, LATEST, "needs the id column"),
        ("id", LATEST | {"documents.version": "revision"}, 'no column "revision"'),
        ("id", {"documents.deleted": "state"}, '"보류", which is neither true nor false'),
        ("id", {"documents.deleted": "id"}, "Every row is deleted"),
    ],
)
def test_a_wrong_setting_is_named(read, id, chosen, message):
    with pytest.raises(malmoi.InputError, match=message):
        read(pd.DataFrame({"id": [1], "text": "좋은 방", "state": "보류"}), id=id, settings=chosen)


def test_superseded_and_deleted_text_leaves_the_disk(tmp_path_factory):
    def night():
        chosen = TOKENISED | LATEST | DELETING | {"keep": 1}
        malmoi.build(exports, out=out, id="id", text="text", only="tfidf", settings=chosen)
        return str([pq.read_table(path).to_pylist() for path in out.rglob("*.parquet")])

    exports, out = tmp_path_factory.mktemp("exports"), tmp_path_factory.mktemp("out")
    write(exports, day1="id,text,deleted\n1,비밀,\n2,유출,\n3,방 조식 주차,\n4,방,\n")
    stored = night()
    assert "비밀" in stored and "유출" in stored
    write(exports, day2="id,text,deleted\n1,공개,\n2,유출,1\n")
    stored = night()
    assert "비밀" not in stored and "유출" not in stored


changes = st.tuples(st.sampled_from("abc"), st.integers(8, 11), st.booleans())


@settings(max_examples=12)
@given(st.lists(changes, max_size=12), st.booleans())
def test_the_documents_are_those_of_a_replayed_log(tmp_path_factory, log, has_versions):
    rows = [("z", "남는 글", 1, False)]
    for number, (id, version, is_deletion) in enumerate(log):
        rows.append((id, None if is_deletion else f"글 {number}", version, is_deletion))
    in_order = sorted(rows, key=lambda row: row[2]) if has_versions else rows
    texts = {id: text for id, text, _, _ in in_order}

    built = malmoi.build(
        pd.DataFrame(rows, columns=["id", "text", "version", "deleted"]),
        out=tmp_path_factory.mktemp("out"),
        id="id",
        only="documents",
        settings=(VERSIONED if has_versions else LATEST) | DELETING,
    )
    assert pairs(built) == sorted((id, text) for id, text in texts.items() if text)
    assert built.summary["documents"] + built.summary["rejected"] == len(rows)


def test_the_example_in_the_guide(tmp_path):
    guide = (ROOT / "docs" / "sources.md").read_text(encoding="utf-8")
    (files,) = re.findall(r"```text\n(.*?)```", guide, re.DOTALL)
    recipe = tmp_path / "recipe.toml"
    recipe.write_text(re.findall(r"```toml\n(.*?)```", guide, re.DOTALL)[-1], encoding="utf-8")
    (tmp_path / "exports").mkdir()
    for name, *lines in zip(*(re.split("  +", line) for line in files.splitlines()), strict=True):
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        built = malmoi.build(recipe, only="documents")
    assert pairs(built) == [("1", "방이 깨끗하고 넓어요")]
    assert json.dumps(malmoi.diff(built.path)["ids"]) in guide


@pytest.mark.parametrize("name", ["2027-01-02", "removals"])
def test_a_file_corrects_a_database_whatever_its_name(read, tmp_path, name):
    pytest.importorskip("sqlalchemy")
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        pd.DataFrame({"id": [1, 2], "text": ["가", "나"]}).to_sql("reviews", database)
    write(tmp_path, **{name: "id,deleted\n2,true\n"})
    sources = [tmp_path / f"{name}.csv", f"sqlite:///{tmp_path}/shop.db"]
    query = {"documents.query": "SELECT id, text FROM reviews"}
    assert pairs(read(sources, id="id", settings=LATEST | DELETING | query)) == [("1", "가")]


def test_a_file_of_ids_alone_is_not_taken_for_texts(read, tmp_path):
    write(tmp_path, day1="id,text,deleted\n1,가,\n2,나,\n", day2="id\n2\n")
    with pytest.raises(malmoi.InputError, match='add a column "deleted"'):
        read(tmp_path, id="id", settings=LATEST | DELETING)


def test_a_file_of_deletions_adds_no_column(read, tmp_path):
    header = "id,body,deleted\n"
    write(tmp_path, day1=header + "1,가 나,\n2,다 라,\n", day2=header + "2,,true\n")
    built = read(tmp_path, id="id", text="body", settings=LATEST | DELETING)
    assert built.stored("documents").columns == ["doc", "id", "text", "label", "deleted"]
