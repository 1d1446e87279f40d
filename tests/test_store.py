"""The rules of the store, as a user meets them."""

import itertools
import json
import os
import shutil
import subprocess
import time
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st

import malmoi
from conftest import (
    COLUMNS,
    SAMPLE,
    TOKENISED,
    assert_same_tables,
    command,
    run,
    run_json,
    stages_in,
)
from malmoi.corpus import documents
from malmoi.stages import STAGES as EVERY_STAGE
from malmoi.store.cache import Cache
from malmoi.store.digest import ColumnDigest
from malmoi.store.folder import Folder
from malmoi.store.progress import Watcher
from malmoi.support.arrays import hashes_of

STAGES = {name: stage for name, stage in EVERY_STAGE.items() if not stage.is_opt_in}


def test_other_programs_read_every_table(sample):
    assert {path.suffix for path in sample.path.rglob("*") if path.is_file()} <= {
        ".parquet",
        ".json",
        ".lock",
    }
    assert not any(path.is_symlink() for path in sample.path.rglob("*"))
    for name, (path,) in sample.files.items():
        assert len(pd.read_parquet(path)) == len(sample.table(name))
    assert pq.read_schema(sample.files["terms"][0]).field("term").type == pa.string()
    vector = pq.read_schema(sample.files["word2vec"][0]).field("vector").type
    assert pa.types.is_fixed_size_list(vector) and vector.value_type == pa.float32()


def test_the_same_build_again_does_nothing(sample, out):
    again = malmoi.build(SAMPLE, out=out, text="text", workers=1, **COLUMNS)
    assert (again.id, again.summary["analyzed"], stages_in("built", again)) == (sample.id, 0, set())


@pytest.mark.parametrize(
    ("setting", "rebuilt"),
    [
        ({"lm.order": 2}, {"lm"}),
        ({"word2vec.dim": 16}, {"word2vec", "classifier"}),
        ({"terms.stopwords": ["숙소"]}, set(STAGES) - {"documents", "morphemes", "lm", "letters"}),
    ],
)
def test_a_setting_rebuilds_its_stage_and_those_after_it(out, setting, rebuilt):
    assert (
        stages_in("built", malmoi.build(SAMPLE, out=out, text="text", settings=setting, **COLUMNS))
        == rebuilt
    )


def test_an_edited_label_retrains_nothing(out, reviews):
    reviews.loc[0, "label"] = "neutral"
    assert stages_in("built", malmoi.build(reviews, out=out, **COLUMNS)) == {
        "documents",
        "topics",
        "classifier",
    }


def test_an_incremental_build_equals_one_from_nothing(out, reviews, tmp_path, monkeypatch):
    reviews.loc[3, "text"] = "바다가 보이는 방이라 좋았어요"
    reviews.loc[800] = ["new", "2026-01-01", "숙소", "온돌방이 따뜻했습니다", "positive"]
    reviews = reviews.drop(index=[10, 11])
    incremental = malmoi.build(reviews, out=out, **COLUMNS)
    assert incremental.summary["analyzed"] == 2

    # Other files, another order, one worker and many shards.
    shuffled = reviews.sample(frac=1, random_state=0)
    shuffled[:300].to_csv(tmp_path / "a.csv", index=False)
    shuffled[300:][reviews.columns[::-1]].to_parquet(tmp_path / "b.parquet")
    monkeypatch.setattr(documents, "SHARD_BYTES", 5000)
    fresh = malmoi.build(
        [tmp_path / "a.csv", tmp_path / "b.parquet"], out=tmp_path / "fresh", workers=1, **COLUMNS
    )
    assert pq.read_metadata(fresh.files["terms"][0]).num_row_groups > 10
    assert_same_tables(incremental, fresh)
    for stage in set(STAGES) - {"documents"}:
        assert (
            incremental.manifest.stages[stage].fingerprint
            == fresh.manifest.stages[stage].fingerprint
        )


def test_a_changed_dictionary_analyses_everything_again(out):
    settings = {"morphemes.dictionary": ["귤잼"]}
    built = malmoi.build(
        SAMPLE, out=out, only="morphemes", settings=settings, accept=True, **COLUMNS
    )
    assert built.summary["analyzed"] == 800


def test_only_carries_over_what_is_still_valid(out, reviews):
    malmoi.build(
        SAMPLE, out=out, only="word2vec", settings={"word2vec.dim": 16}, accept=True, **COLUMNS
    )
    built = malmoi.build(SAMPLE, out=out, only="lm", settings={"lm.order": 2}, **COLUMNS)
    assert stages_in("built", built) == {"lm"}
    assert len(built.word2vec.vector("숙소")) == 16

    fewer = malmoi.build(reviews[:700], out=out, only="lm", accept=True, **COLUMNS)
    assert stages_in("built", fewer) == {"documents", "morphemes", "lm"}
    with pytest.raises(malmoi.InputError, match="no tfidf stage"):
        fewer.tfidf.search("숙소")


def test_a_failed_build_leaves_the_live_one(sample, out, reviews):
    class Failing(Watcher):
        def started(self, stage):
            if stage == "tfidf":
                raise RuntimeError

    with pytest.raises(RuntimeError):
        malmoi.build(reviews[:700], out=out, watcher=Failing(), workers=1, **COLUMNS)
    assert_same_tables(malmoi.load(out), sample)
    resumed = malmoi.build(reviews[:700], out=out, **COLUMNS)
    assert stages_in("reused", resumed) == {"documents", "morphemes", "terms", "letters", "lm"}
    assert len(malmoi.load(out).table("documents")) == 700
    assert len(malmoi.load(out, build=sample.id).table("documents")) == 800


def test_a_reader_outlives_its_folder(out):
    build = malmoi.load(out)
    shutil.rmtree(out)
    assert len(build.tfidf.search("숙소")) == 10
    assert build.lm.score("방이 깨끗해요")["oov"][0] == 0


def test_a_closed_build_holds_no_file(out):
    def open_files():
        return [file for file in psutil.Process().open_files() if file.path.startswith(str(out))]

    with malmoi.load(out) as build:
        assert len(build.search("숙소")) == 10
        assert open_files()
    assert not open_files()
    for use in (lambda: build.table("terms"), lambda: build.search("숙소"), lambda: build.lm):
        with pytest.raises(malmoi.MalmoiError, match="is closed"):
            use()
    build.close()


def test_a_second_writer_is_refused(out):
    with FileLock(out / "malmoi.lock"):
        result = run("build", SAMPLE, "--out", out)
    assert result.returncode == 4
    assert "Another build" in result.stderr


def test_a_lost_file_is_made_again(sample, out):
    Path(malmoi.load(out).files["tfidf"][0]).unlink()
    with pytest.raises(malmoi.MalmoiError, match="damaged or missing"):
        malmoi.load(out).table("tfidf")
    again = malmoi.build(SAMPLE, out=out, text="text", **COLUMNS)
    assert stages_in("built", again) == {"tfidf"}
    assert_same_tables(again, sample)


def test_a_newer_format_is_refused(out):
    pointer = out / "malmoi.json"
    pointer.write_text(json.dumps(json.loads(pointer.read_text()) | {"format": 99}))
    with pytest.raises(malmoi.MalmoiError, match="Upgrade malmoi"):
        malmoi.load(out)


def test_a_folder_with_other_files_is_refused(tmp_path):
    (tmp_path / "thesis.docx").write_text("mine")
    with pytest.raises(malmoi.InputError, match=r"thesis\.docx"):
        malmoi.build(SAMPLE, out=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.docx"]


def test_a_stage_runs_on_tables_in_memory(sample):
    terms = STAGES["terms"].in_memory({"morphemes": sample.arrow("morphemes")})
    assert terms["vocabulary"].equals(sample.arrow("vocabulary"))


@pytest.fixture(scope="module")
def long_corpus(tmp_path_factory):
    """Several batches of analysis, and its unbroken build."""
    folder = tmp_path_factory.mktemp("long")
    texts = pd.read_csv(SAMPLE)["text"]
    (folder / "long.txt").write_text(
        "\n".join(f"{n}번 {text}" for n in range(16) for text in texts), encoding="utf-8"
    )
    return folder / "long.txt", malmoi.build(folder / "long.txt", out=folder / "out", only="terms")


def start_until_a_batch_is_saved(source, out):
    process = subprocess.Popen(
        command("build", source, "--out", out, "--only", "terms", "--workers", 1)
    )
    while not list(out.glob("cache/*/*.parquet")):
        assert process.poll() is None
        time.sleep(0.02)
    return process


@pytest.mark.slow
def test_a_killed_build_resumes(long_corpus, tmp_path):
    source, unbroken = long_corpus
    process = start_until_a_batch_is_saved(source, tmp_path)
    process.kill()
    process.wait()
    (summary,) = run_json("build", source, "--out", tmp_path, "--only", "terms")
    assert 0 < summary["analyzed"] < unbroken.summary["analyzed"]
    assert_same_tables(malmoi.load(tmp_path), unbroken)


@pytest.mark.slow
def test_a_build_survives_the_death_of_kiwi(long_corpus, tmp_path):
    source, unbroken = long_corpus
    process = start_until_a_batch_is_saved(source, tmp_path)
    (child,) = psutil.Process(process.pid).children()
    child.kill()
    assert process.wait() == 0
    assert_same_tables(malmoi.load(tmp_path), unbroken)


def test_three_sentences_build(build_texts):
    built = build_texts(["방이 깨끗했어요.", "조식이 맛있어요.", "주차는 불편해요."])
    assert "min_count" in built.summary["stages"]["word2vec"]["reason"]
    with pytest.raises(malmoi.InputError, match="was skipped"):
        built.word2vec.similar("방")
    assert list(built.tfidf.search("조식")["id"]) == ["1"]
    assert built.rewrite("조식")["hits"] == {"before": 1, "after": 1}


def test_texts_without_terms_build(build_texts):
    built = build_texts(["😀😀", "!!!", "<br>"])
    assert len(built.table("documents")) == 3
    assert built.table("vocabulary").empty
    assert {"tfidf", "pmi", "word2vec", "fasttext"} <= stages_in("skipped", built)


def test_no_usable_text_is_an_error(build_texts):
    with pytest.raises(malmoi.InputError, match="no usable text"):
        build_texts(["", "  ", None], settings=TOKENISED)


@given(st.lists(st.none() | st.text("a가", max_size=3), min_size=1), st.data())
def test_a_digest_depends_on_content_alone(values, data):
    def digest(*chunks):
        result = ColumnDigest()
        result.update(pa.chunked_array(chunks))
        return result.hexdigest()

    whole, cut = pa.array(values, pa.string()), data.draw(st.integers(0, len(values)))
    assert digest(whole) == digest(whole[:cut], whole[cut:]) == digest(whole.dictionary_encode())
    assert digest(whole) != digest(whole[:-1], pa.array([*values[:-1], "other"])[-1:])


@pytest.mark.parametrize("failing_read", range(1, 4))
def test_a_cache_file_that_cannot_be_read_once_costs_no_document(
    out, reviews, monkeypatch, failing_read
):
    reads = itertools.count(1)
    real = pq.ParquetFile

    def flaky(source, **options):
        if "cache" in Path(str(source)).parts and next(reads) == failing_read:
            raise OSError("briefly unreadable")
        return real(source, **options)

    monkeypatch.setattr(pq, "ParquetFile", flaky)
    built = malmoi.build(reviews[1:], out=out, only="terms", accept=True, **COLUMNS)
    assert next(reads) > failing_read
    assert (built.summary["documents"], built.summary["rejected"]) == (799, 0)


def test_a_cache_that_is_never_readable_fails_the_night(out, reviews, monkeypatch):
    monkeypatch.setattr(Cache, "read", lambda *arguments: None)
    with pytest.raises(malmoi.MalmoiError, match="keep going missing"):
        malmoi.build(reviews[:3], out=out, only="terms", accept=True, **COLUMNS)
    assert malmoi.load(out).summary["documents"] == 800


def test_texts_that_0_1_0_blamed_come_back(out, reviews):
    blamed = pa.table({"hash": hashes_of(pa.chunked_array([reviews["text"][:30].tolist()]))})
    folder = Folder(out)
    with folder.writing():
        folder.cache(["crashes", version("kiwipiepy")]).add(blamed)
    built = malmoi.build(reviews, out=out, **COLUMNS)
    assert (built.summary["documents"], built.summary["rejected"]) == (800, 0)


@pytest.mark.parametrize("change", [{}, {"lm.order": 2}])
def test_a_damaged_file_is_not_reused(sample, out, change):
    path = Path(malmoi.load(out).files["tfidf"][0])
    times = path.stat()
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 0xFF
    path.write_bytes(data)
    if change:  # as a failing disk does it, without a trace
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    built = malmoi.build(SAMPLE, out=out, text="text", settings=change, **COLUMNS)
    assert "tfidf" in stages_in("built", built)
    assert built.arrow("tfidf").equals(sample.arrow("tfidf"))
    assert malmoi.verify(out) == []


@pytest.mark.parametrize(("column", "value"), [("date", "01/02/2025"), ("label", None)])
def test_the_gate_holds_a_night_without_its_dates_or_labels(out, reviews, column, value):
    reviews.loc[200:, column] = value
    with pytest.raises(malmoi.BuildHeldError, match=f"25% of its documents have a {column}"):
        malmoi.build(reviews, out=out, **COLUMNS)
