import numpy as np
import pytest

import malmoi
from conftest import ROOT, TOKENISED, run_json

RECIPE = ROOT / "corpora" / "sample.toml"


@pytest.mark.parametrize(
    ("plain", "negated"),
    [
        (
            "피부가 따갑다",
            ["피부가 따갑지 않다", "피부가 안 따갑다", "피부가 따갑거나 하진 않아요"],
        ),
        ("냄새가 있어요", ["냄새가 전혀 없어요", "냄새없음"]),
        ("추천해요", ["추천 안 해요", "추천 안해요", "추천하지 않아요"]),
    ],
)
def test_negation_is_seen_however_it_is_put(sample, plain, negated):
    vectors = sample.embed(negated)
    assert (vectors @ sample.embed(plain)[0]).max() < 0.7  # the other words are shared
    assert (vectors @ vectors.T).min() > 0.7


def test_a_noun_that_looks_like_a_negation_is_none(sample):
    inside, towel = sample.embed(["객실 안의 수건", "객실 수건"])
    assert inside @ towel > 0.9


def test_negation_stays_in_its_clause(sample):
    both, clean, unclean = sample.embed(["깨끗하고 시끄럽지 않다", "깨끗하다", "깨끗하지 않다"])
    assert both @ clean > both @ unclean + 0.3


def test_the_stage_is_stored_only_when_it_is_named(sample, out, tmp_path):
    assert "embeddings" not in {*sample.files, *sample.summary["stages"]}
    stored = malmoi.build(RECIPE, out=out, only="embeddings")
    assert "embeddings" in stored.files and stored.has("lm")
    assert stored.arrow("embeddings").equals(sample.arrow("embeddings"))
    assert malmoi.build(RECIPE, out=out, only="lm").has("embeddings")
    assert not malmoi.build(RECIPE, out=out).has("embeddings")

    (tmp_path / "recipe.toml").write_text("[embeddings]", encoding="utf-8")
    sources = [tmp_path / "recipe.toml", ROOT / "corpora" / "sample" / "reviews.csv"]
    assert "embeddings" in [step["stage"] for step in malmoi.dry_run(sources, out=out)]


def test_a_document_is_embedded_as_its_text_is(sample):
    table = np.stack(sample.table("embeddings")["vector"])
    assert sample.embed(sample.table("documents")["text"]) == pytest.approx(table, abs=1e-5)
    assert np.linalg.norm(table, axis=1) == pytest.approx(1, abs=1e-5)


def test_texts_without_terms(sample, build_texts):
    assert sample.embed([]).shape == (0, 384) and not sample.embed(["", "ㅋㅋ"]).any()
    assert sample.search("ㅋㅋ", method="meaning").empty
    settings = {**TOKENISED, "terms.stopwords": ["빈"]}
    build = build_texts(
        ["가 나 다 라 마 바 사 아 자 차 카 타"] * 30 + ["빈"] * 30,
        only="embeddings",
        settings=settings,
    )
    has_vector = [vector.any() for vector in build.table("embeddings")["vector"]]
    assert has_vector == (build.table("documents")["text"] != "빈").tolist()


def test_search_by_meaning_is_by_cosine(sample):
    documents = sample.table("documents")
    cosines = sample.embed(documents["text"]) @ sample.embed("배송이 느리다")[0]
    found = sample.search("배송이 느리다", 5, method="meaning")
    assert found["id"].tolist() == documents["id"][np.argsort(-cosines)[:5]].tolist()
    chosen = sample.search("배송", method="hybrid", where={"label": "negative"}, columns=["label"])
    assert set(chosen["label"]) == {"negative"} and chosen["text"].str.contains("배송").all()


def test_hybrid_search_goes_on_where_the_words_end(sample):
    literal = sample.search("숨숨집", 5, exact=True)["id"].tolist()
    found = run_json("search", sample.path, "숨숨집", "-k", 5, "--method", "hybrid", "--exact")
    assert len(literal) < len(found) and [row["id"] for row in found][: len(literal)] == literal


def test_without_vectors_the_error_says_so(build_texts):
    build = build_texts(["방 침대"], only="terms", settings=TOKENISED)
    for call in (lambda: build.embed("방"), lambda: build.table("embeddings")):
        with pytest.raises(malmoi.InputError, match="no word2vec stage"):
            call()
