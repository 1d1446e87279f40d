"""Night after night: the gate, history, pruning, faults, memory and a cluster."""

import json
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pyarrow.parquet as pq
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

import malmoi
from conftest import COLUMNS, ROOT, SAMPLE, assert_same_tables, command, run, run_json, stages_in
from malmoi.corpus import documents, morphemes
from malmoi.store.progress import Watcher
from malmoi.store.spill import Spill

FLAGS = ["--id", "id", "--label", "label", "--date", "date"]


def test_a_truncated_export_is_held_back(sample, out, reviews, tmp_path):
    reviews[:300].to_csv(tmp_path / "cut.csv", index=False)
    result = run("build", tmp_path / "cut.csv", "--out", out, *FLAGS, "--json")
    assert result.returncode == 3 and f"malmoi accept {out}" in result.stderr
    assert json.loads(result.stdout)["held"] == ["it has 300 documents, and the live build has 800"]
    assert [(b["state"], b["documents"]) for b in run_json("status", out)[0]["builds"]] == [
        ("held", 300),
        ("live", 800),
    ]
    assert malmoi.diff(out)["documents"]["removed"] == 500
    run_json("accept", out)
    assert malmoi.load(out).summary["documents"] == 300
    assert run_json("rollback", out) == [{"build": sample.id}]
    assert_same_tables(malmoi.load(out), sample)


def test_a_lost_stage_and_a_wrong_rewrite_are_held_back(sample, out, reviews):
    with pytest.raises(
        malmoi.BuildHeldError, match="lacks stages that the live build has: morphemes"
    ):
        malmoi.build(reviews[1:], out=out, only="documents", **COLUMNS)
    gate = {"gate": {"rewrites": {"김치찌게": "김치찌개", "숙소": "호텔"}}, "lm.order": 2}
    with pytest.raises(
        malmoi.BuildHeldError, match='live: it rewrites "숙소" as "숙소", not as "호텔"\\.'
    ):
        malmoi.build(reviews, out=out, settings=gate, **COLUMNS)
    assert malmoi.load(out).id == sample.id


def test_a_dry_run_says_what_and_why(out, reviews, tmp_path):
    reviews.assign(category="같음").to_csv(tmp_path / "new.csv", index=False)
    before = sorted(out.rglob("*"))
    (found,) = run_json(
        "build", tmp_path / "new.csv", "--out", out, *FLAGS, "--set", "pmi.window=2", "--dry-run"
    )
    assert {name for name, step in found["stages"].items() if step["action"] == "build"} == {
        "documents",
        "pmi",
    }
    assert found["stages"]["pmi"]["why"] == "changed: pmi.window"

    warnings, watcher = [], Watcher()
    watcher.warned = warnings.append
    steps = malmoi.dry_run(
        SAMPLE, out=out, settings={"morphemes.dictionary": ["귤잼"]}, watcher=watcher, **COLUMNS
    )
    assert steps[2] == {
        "stage": "terms",
        "action": "build",
        "why": "if morphemes comes out differently",
    }
    assert warnings == [
        "Changed since the live build: morphemes.dictionary. Every text is analysed again."
    ]
    assert sorted(out.rglob("*")) == before


def test_diff(out, reviews, tmp_path):
    reviews.loc[0, "text"] = "다시 쓴 글"
    added = pd.DataFrame({"id": [f"new{n}" for n in range(30)], "text": "호텔 오카리나"})
    malmoi.build(
        pd.concat([reviews[~reviews["text"].str.contains("귤잼")], added]), out=out, **COLUMNS
    )
    (tmp_path / "queries.txt").write_text("오카리너\t5\n숙소\t3\n", encoding="utf-8")
    (found,) = run_json("diff", out, "--queries", tmp_path / "queries.txt")
    assert found["documents"] == {"old": 800, "new": 829, "added": 30, "removed": 1, "edited": 1}
    assert found["terms"]["new"][0] == {"term": "오카리나", "old": 0, "new": 30}
    assert "귤잼" in [row["term"] for row in found["terms"]["vanished"]]
    assert [row["term"] for row in found["terms"]["rising"]] == ["호텔"]
    assert found["rewrites"] == [{"query": "오카리너", "old": "오카리너", "new": "오카리나"}]
    assert found["ids"] == {
        "added": sorted(added["id"]),
        "removed": list(reviews["id"][reviews["text"].str.contains("귤잼")]),
        "edited": [reviews["id"][0]],
    }
    shown = run("diff", out).stdout
    assert "오카리나 (0 → 30)" in shown and f"edited: {reviews['id'][0]}\n" in shown


@pytest.mark.parametrize(
    "victim", ["stages/tfidf/*/tfidf.parquet", "stages/lm/*/output.json", "builds/*", "malmoi.json"]
)
def test_verify_sets_a_damaged_file_aside(sample, out, victim):
    assert run_json("verify", out) == [{"ok": True, "faults": []}]
    (path,) = out.glob(victim)
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 0xFF
    path.write_bytes(data)
    result = run("verify", out)
    assert result.returncode == 1 and f"damaged: {path}" in result.stdout
    assert_same_tables(malmoi.build(SAMPLE, out=out, text="text", **COLUMNS), sample)
    assert malmoi.verify(out) == []


def test_a_deleted_document_leaves_the_disk_with_its_last_build(tmp_path):
    def anywhere(word):
        def values(column):
            return [
                str(c.values.dictionary if "list<element: dict" in str(c.type) else "")
                + str(c.to_pylist())
                for c in column.chunks
            ]

        return any(
            word in "".join(values(c))
            for path in tmp_path.rglob("*.parquet")
            for c in pq.read_table(path).columns
        )

    texts = ["방이 깨끗해요", "조식이 맛있어요", "주차가 편해요"]
    first = malmoi.build(
        pd.DataFrame({"text": [*texts, "비밀번호 유출"]}), out=tmp_path, only="rewrite"
    )
    theirs = [
        Path(first.files["terms"][0]).with_name("notes.txt"),
        tmp_path / "builds" / "mine.json",
        tmp_path / "drafts" / "a",
    ]
    for path in theirs:
        path.write_text("mine")
    for night in range(1, 4):
        assert anywhere("유출")
        built = malmoi.build(
            pd.DataFrame({"text": texts + texts[:night]}), out=tmp_path, only="rewrite"
        )
        assert built.summary["analyzed"] == 0
    assert not anywhere("유출") and len(malmoi.history(tmp_path)) == 3
    assert len(malmoi.prune(tmp_path, keep=1)) == 2
    assert malmoi.verify(tmp_path) == [] and all(path.exists() for path in theirs)
    assert (
        first.table("documents")["text"].str.contains("유출").any()
    )  # a reader outlives the pruning


edits = st.tuples(
    st.sampled_from(["add", "repeat", "edit", "relabel", "remove", "shuffle"]),
    st.integers(0, 10**6),
)


CORRECTED = {"documents.repeated_ids": "latest", "documents.deleted": "deleted"}
WAYS = {
    "without ids": (None, {}),
    "with ids": ("id", {}),
    "as changes": ("id", CORRECTED),
    "as versions": ("id", CORRECTED | {"documents.version": "version"}),
}


def edited(rows, pool, kind, seed):
    """All rows after an edit, and the rows that tell of it in a file of changes."""
    some = rows.sample(5, random_state=seed)
    others = pool.sample(5, random_state=seed)
    written = {
        "add": others,
        "repeat": some,
        "edit": some.assign(text=others["text"].to_numpy()),
        "relabel": some.assign(label="other"),
    }.get(kind, some[:0])
    if kind in ("edit", "relabel", "remove"):
        rows = rows[~rows["id"].isin(some["id"])]
    changes = some[["id"]].assign(deleted="true") if kind == "remove" else written
    return pd.concat([rows, written]), changes


@settings(max_examples=4, phases=[Phase.explicit, Phase.generate])  # shrinking takes minutes
@given(
    st.sampled_from(list(WAYS)),
    st.lists(st.lists(edits, min_size=1, max_size=4), min_size=2, max_size=3),
)
@example("as versions", [[("edit", 1)], [("remove", 2), ("relabel", 3), ("add", 4)]])
def test_any_history_ends_as_a_build_from_nothing(tmp_path_factory, way, nights):
    id, corrected = WAYS[way]
    folder = tmp_path_factory.mktemp("history")
    exports = tmp_path_factory.mktemp("exports")
    pool = pd.read_csv(SAMPLE, dtype=str).assign(deleted="false")
    rows = pool[:120].assign(version="8")
    log = [rows]
    for steps in nights:
        for kind, seed in steps:
            version = str(8 + len(log))
            rows, changes = edited(rows, pool, kind, seed)
            log.append(changes.assign(version=version))
            if corrected:
                rows = pd.concat(log).drop_duplicates("id", keep="last").query("deleted == 'false'")
            rows = rows.sample(frac=1, random_state=seed)
        for number, export in enumerate(log if corrected else [rows]):
            # With versions, the files' names say the opposite and must not count.
            name = 99 - number if way == "as versions" else number
            export.to_csv(exports / f"{name:02}.csv", index=False)
        incremental = malmoi.build(
            exports, out=folder / "out", id=id, label="label", settings={"keep": 1} | corrected
        )
    assert_same_tables(
        incremental, malmoi.build(rows[::-1], out=folder / "fresh", id=id, label="label")
    )


def test_spilling_and_small_pieces_change_no_table(sample, tmp_path, monkeypatch):
    spilled = []
    real = Spill.__init__
    monkeypatch.setattr(
        Spill,
        "__init__",
        lambda self, scratch, memory, parts: (
            real(self, scratch, 20_000, parts),
            spilled.append(self),
        )[0],
    )
    monkeypatch.setattr(documents, "SHARD_BYTES", 9000)
    monkeypatch.setattr(morphemes, "_BATCH_CHARACTERS", 2000)
    assert_same_tables(malmoi.build(ROOT / "corpora" / "sample.toml", out=tmp_path), sample)
    assert sum(spill._bytes.sum() > 20_000 for spill in spilled) >= 4


def test_a_source_that_changes_during_the_run(sample, out, reviews, tmp_path):
    reviews[1:].to_csv(tmp_path / "a.csv", index=False)
    watcher = Watcher()
    watcher.started = lambda stage: reviews[2:].to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(malmoi.MalmoiError, match="changed while the build was running"):
        malmoi.build(tmp_path / "a.csv", out=out, watcher=watcher, **COLUMNS)
    assert malmoi.load(out).id == sample.id


def test_a_full_disk(sample, out):
    arguments = ["build", SAMPLE, "--out", out, *FLAGS, "--set", "lm.order=5"]
    result = subprocess.run(
        command(*arguments),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (
        result.returncode == 1
        and "The disk is full" in result.stderr
        and "Traceback" not in result.stderr
    )
    assert malmoi.load(out).id == sample.id and not list((out / "drafts").iterdir())
    assert run_json(*arguments)[0]["stages"]["lm"]["state"] == "built"


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_a_stopped_build_says_so(sample, out, how):
    arguments = ["build", SAMPLE, "--out", out, *FLAGS, "--set", "word2vec.epochs=100000"]
    with subprocess.Popen(command(*arguments), stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "topics" in line)
        process.send_signal(how)
        message = process.stderr.read()
    assert (
        process.returncode == 1
        and "The build was stopped" in message
        and "Traceback" not in message
    )
    assert malmoi.load(out).id == sample.id


@pytest.mark.slow
def test_a_short_soak():
    soak = subprocess.run(
        [sys.executable, ROOT / "benchmarks" / "soak.py", "6"],
        capture_output=True,
        text=True,
        check=False,
    )
    assert soak.returncode == 0 and "6 kills" in soak.stdout, soak.stdout + soak.stderr


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_same_tables(sample, tmp_path, monkeypatch):
    dask, found = [sys.executable, "-m", "dask"], tmp_path / "scheduler.json"
    shared = ["--scheduler-file", found, "--host", "127.0.0.1", "--no-dashboard"]
    worker = [*dask, "worker", *shared, "--nthreads", "1", "--no-nanny"]
    processes = [
        psutil.Popen(c)
        for c in (
            [*dask, "scheduler", *shared, "--port", "0", "--dashboard-address", "127.0.0.1:0"],
            worker,
            worker,
        )
    ]

    class KillsAWorker(Watcher):
        def progressed(self, stage, done, total):
            if stage == "morphemes" and done > total / 2 and processes[1].poll() is None:
                assert processes[1].children()  # it has been analysing
                processes[1].kill()
                processes[1].wait()

    try:
        while not (found.exists() and found.stat().st_size):
            assert processes[0].poll() is None
            time.sleep(0.1)
        address = json.loads(found.read_text())["address"]
        with pytest.importorskip("distributed").Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        monkeypatch.setattr(morphemes, "_BATCH_CHARACTERS", 1000)
        built = malmoi.build(
            ROOT / "corpora" / "sample.toml",
            out=tmp_path / "out",
            cluster=address,
            watcher=KillsAWorker(),
        )
        assert processes[1].poll() is not None
    finally:
        for process in processes:
            process.poll() is None and process.kill()
            process.wait()
    assert "morphemes" in stages_in("built", built)
    assert_same_tables(built, sample)
