"""A folder that malmoi 0.1.0 wrote opens whole, answers, and takes the next build."""

import json
import shutil
from dataclasses import replace

import pandas as pd
import pyarrow.parquet as pq
import pytest

import malmoi
from conftest import ROOT, assert_same_tables, roughly, run_json, stages_in
from malmoi.stages import EVALUATIONS, EXPORTS, STAGES
from released.answers import answers

RELEASED = ROOT / "tests" / "released" / "format1"
ANSWERS = json.loads((RELEASED / "answers.json").read_text(encoding="utf-8"))


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "project")


@pytest.fixture
def folder(project):
    return project / "built"


def edit_live_output(folder, stage, change):
    path = folder / "builds" / f"{malmoi.load(folder).id}.json"
    manifest = json.loads(path.read_text(encoding="utf-8"))
    change(manifest["stages"][stage])
    path.write_text(json.dumps(manifest), encoding="utf-8")


def assert_released_answers(build):
    found = answers(build)
    assert set(found.pop("search")) >= set(ANSWERS["search"])
    for name, values in found.items():
        assert values == list(map(roughly, ANSWERS[name])), name


def test_every_table_of_every_build_opens_whole(folder):
    assert malmoi.verify(folder) == []
    builds = [malmoi.load(folder, build=entry["build"]) for entry in malmoi.history(folder)]
    assert [len(build.files) for build in builds] == [27, 27]
    for build in builds:
        for name, (path,) in build.files.items():
            stored = pq.read_table(path)
            assert build.table(name).shape == stored.shape
            assert build.stored(name).read().to_pylist() == stored.to_pylist()


def test_it_gives_the_answers_that_it_gave(folder):
    assert_released_answers(malmoi.load(folder))


def test_the_other_calls_answer(folder):
    build = malmoi.load(folder)
    frames = [
        build.lm.fill("방이 ___ 좋았어요"),
        build.tfidf.keywords(by="month"),
        *(build.search("숙소", method=name) for name in ("bm25", "cosine", "likelihood")),
        build.pmi.associations("게스트하우스"),
        build.pmi.edges(),
        build.pmi.phrases(),
        build.topics.words("positive"),
        build.word2vec.analogy("숙소", "가격", "맛"),
        build.classifier.probabilities(["좋아요"]),
        *(getattr(build.plot, name)().data for name in ("zipf", "keywords", "cloud")),
        *(getattr(build.plot, name)().data for name in ("network", "vectors", "trends")),
    ]
    assert all(len(frame) for frame in frames)
    assert {"word", "count", "example"} <= set(build.pmi.new_words())
    assert build.lm.generate("방이").startswith("방이 ")
    assert build.tfidf.transform(["숙소"]).shape[1] == build.tfidf.matrix().shape[1]
    assert build.fasttext.embed(["숙소"]).shape == (1, 8)
    assert malmoi.Tokenizer(build)("정말 좋은 게스트 하우스") == ["좋다", "게스트하우스"]
    assert build.rewrite("여관")["unknown"][0]["candidates"][0]["word"] == "숙소"  # by reference
    for shown in (build, build.lm, build.tfidf, build.pmi, build.topics, build.classifier):
        assert "<table>" in shown._repr_html_()


def test_it_is_exported_and_evaluated(project, folder):
    build = malmoi.load(folder)
    for name in EXPORTS:
        build.export(name, project / "exported")
        assert (project / "exported").stat().st_size, name
    reviews = (project / "reviews.csv").read_text(encoding="utf-8")
    cases = {
        "similarity": "숙소,가격,9\n숙소,맛,2\n가격,맛,1\n",
        "analogy": "숙소 배송 맛 가격\n",
        "synonyms": "숙소,가격\n",
        "perplexity": reviews,
        "classify": reviews,
        "retrieval": "숨숨집,r0001\n",
        "rewrite": "게스트하우수,게스트하우스\n",
    }
    for kind in EVALUATIONS:
        (project / "cases.csv").write_text(cases[kind], encoding="utf-8")
        assert build.evaluate(kind, project / "cases.csv"), kind


@pytest.mark.slow
def test_it_is_looked_after(folder, tmp_path):
    live, earlier = (entry["build"] for entry in malmoi.history(folder))
    assert malmoi.diff(folder)["documents"]["added"] == 5
    assert run_json("status", folder)[0]["documents"] == 226
    run_json("report", folder, "--output", tmp_path / "report.html")
    assert "<svg" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert malmoi.rollback(folder) == earlier
    assert malmoi.prune(folder, keep=1) == [live]
    assert len(malmoi.load(folder).search("숙소", k=3)) == 3


def test_the_next_night_loses_nothing(project, folder, tmp_path):
    before = malmoi.load(folder)
    with (project / "reviews.csv").open("a", encoding="utf-8") as file:
        file.write("x3,2025-06-03,숙소,온돌방이 따뜻했어요,positive\n")
    after = malmoi.build(project / "recipe.toml")
    assert after.files.keys() >= before.files.keys()
    columns = ["id", "text", "label", "date", "category"]
    kept = after.table("documents").query("id != 'x3'")[columns].reset_index(drop=True)
    pd.testing.assert_frame_equal(kept, before.table("documents")[columns])
    assert_same_tables(after, malmoi.build(project / "recipe.toml", out=tmp_path / "fresh"))
    assert malmoi.verify(folder) == []
    assert malmoi.rollback(folder) == before.id
    assert_released_answers(malmoi.load(folder))


def test_a_build_of_one_stage_keeps_the_others(project):
    settings = {"lm.order": 2, "morphemes.learn_words": False}  # so that their inputs stay the same
    built = malmoi.build(project / "recipe.toml", only="lm", settings=settings)
    assert stages_in("skipped", built) <= {"letters"}  # which it never had
    assert built.rewrite("겟하")["rewritten"] == "게스트하우스"


def test_an_output_that_is_too_old_is_made_again_from_the_other_tables(folder, monkeypatch):
    released = malmoi.load(folder)
    version = STAGES["terms"].version + 1
    newer = replace(STAGES["terms"], version=version, oldest_usable=version)
    monkeypatch.setitem(STAGES, "terms", newer)
    for name in ("vocabulary", "tfidf"):  # neither it nor what was made from it may be read
        pq.write_table(pq.read_table(released.files[name][0])[:1], released.files[name][0])
    found = malmoi.load(folder).tfidf.keywords(doc="r0001", k=3)
    assert found.to_numpy().ravel().tolist() == list(map(roughly, ANSWERS["tfidf.keywords"]))


def test_an_output_of_a_later_release_opens_but_does_not_answer(folder):
    edit_live_output(folder, "lm", lambda output: output.update(version=999))
    build = malmoi.load(folder)
    assert len(build.table("lm_ngrams"))
    with pytest.raises(malmoi.MalmoiError, match="Upgrade malmoi"):
        build.lm.score("방")


def test_stored_settings_never_give_a_pydantic_error(folder):
    edit_live_output(folder, "tfidf", lambda output: output["settings"].update(retired=1))
    edit_live_output(folder, "lm", lambda output: output["settings"].update(unit="retired"))
    build = malmoi.load(folder)
    assert len(build.tfidf.search("숙소")) == 10
    with pytest.raises(malmoi.MalmoiError, match=r"setting lm\.unit"):
        build.lm.score("방")


def test_its_models_are_handed_to_gensim(folder, gensim):
    build = malmoi.load(folder)
    assert len(build.tfidf.to_gensim()[1]) == len(build.tfidf.terms)
    assert build.word2vec.to_gensim()["숙소"].tolist() == build.word2vec.vector("숙소").tolist()
