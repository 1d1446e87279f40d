"""Displays, plots, keyword in context and the tokenizer."""

import json
import pickle
import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline

import malmoi
from conftest import SAMPLE, TOKENISED
from malmoi.show.plots.layout import text_width


def cell(value):
    return DisplayFormatter().format(value)[0]


def words_in(plot):
    return {
        element.text
        for element in ElementTree.fromstring(cell(plot)["image/svg+xml"]).iterfind(".//{*}text")
    }


def test_a_build_and_its_models_show_what_they_hold(sample):
    assert "800 documents" in cell(sample)["text/html"]
    expected = {
        "lm": f"{sample.lm.ngrams(2)['count'][0]:,}",
        "tfidf": sample.tfidf.keywords()["term"][0],
        "pmi": sample.pmi.collocations()["a"][0],
        "topics": "negative",
        "word2vec": sample.word2vec.terms[0],
        "fasttext": sample.fasttext.terms[0],
        "classifier": "positive",
    }
    for stage, value in expected.items():
        assert f">{value}</td>" in cell(getattr(sample, stage))["text/html"]


def test_a_rewrite_shows_its_reasons_and_stays_json(sample):
    result = sample.rewrite("게스트하우수 <svg onload=x>")
    html = cell(result)["text/html"]
    assert ">게스트하우스</td>" in html and "replaces it" in html and "<svg" not in html
    assert json.loads(json.dumps(result)) == result


@pytest.mark.parametrize("name", ["zipf", "keywords", "cloud", "network", "vectors", "trends"])
def test_a_plot_keeps_its_words_as_text(sample, name):
    plot = getattr(sample.plot, name)()
    assert plot.data["source" if name == "network" else "term"][0] in words_in(plot)


def test_plots_take_words_and_groups(sample, tmp_path):
    sizes = pd.read_csv(SAMPLE)["category"].value_counts()
    titles = {f"{name} ({size})" for name, size in sizes.items()}
    assert titles <= words_in(sample.plot.keywords(by="category"))
    assert {"배송", *sample.pmi.associations("배송", 5)["term"]} <= words_in(
        sample.plot.network("배송", k=5)
    )
    assert words_in(sample.plot.vectors(["숙소", "호텔", "배송"])) == {"숙소", "호텔", "배송"}
    sample.plot.cloud(label="negative").save(tmp_path / "cloud.svg")
    assert sample.topics.words("negative")["term"][0] in (tmp_path / "cloud.svg").read_text(
        encoding="utf-8"
    )
    with pytest.raises(malmoi.InputError, match="not a period"):
        sample.plot.trends(by="category")


def test_the_word_beside_another_is_mostly_among_its_nearest(sample):
    words = sample.plot.vectors().data
    vectors = [sample.vectors().vector(term) for term in words["term"]]
    nearest = NearestNeighbors(n_neighbors=5, metric="cosine").fit(vectors).kneighbors()[1]
    beside = NearestNeighbors(n_neighbors=1).fit(words[["x", "y"]]).kneighbors()[1]
    assert len(words) == 120 and (nearest == beside).any(axis=1).mean() > 0.75


def test_groups_that_are_numbers_come_in_their_order(tmp_path):
    frame = pd.DataFrame({"text": ["최고 영화", "최악 영화", "보통 영화"], "rating": [10, 1, 2]})
    build = malmoi.build(frame, out=tmp_path, only="tfidf", settings=TOKENISED)
    assert list(build.plot.keywords(by="rating", k=1).data["term"]) == ["최악", "보통", "최고"]


def test_the_words_of_a_cloud_all_fit_and_do_not_overlap(sample):
    words = sample.plot.cloud().data
    assert len(words) == 100
    for a, b in combinations(words.itertuples(), 2):
        width = (text_width(a.term, a.size) + text_width(b.term, b.size)) / 2
        assert abs(a.x - b.x) >= width or abs(a.y - b.y) >= (a.size + b.size) / 2


@pytest.mark.parametrize("date", ["date", None], ids=["named", "only kept"])
def test_a_trend_is_a_share_of_its_period(tmp_path, date):
    texts, dates = (
        ["눈 밥", "비 밥 밥 밥", "눈 밥 밥 밥", "눈"],
        ["2025-01-05", "2025-07-01", "2025-07-09", None],
    )
    frame = pd.DataFrame({"text": texts, "date": dates})
    build = malmoi.build(frame, out=tmp_path, date=date, only="terms", settings=TOKENISED)
    rows = build.plot.trends("눈", by="month").data
    assert rows.to_numpy().tolist() == [["2025-01-05", "눈", 500], ["2025-07-01", "눈", 125]]
    assert set(build.plot.trends(k=1).data["term"]) == {"눈"}


def test_a_concordance_gives_each_occurrence_in_its_sentence(build_texts):
    texts = ["날씨가 좋다.\n밥을 <b>먹고</b> 010-1234-5678 빵도 먹었다.\n끝이다.", "물을 마셨다."]
    build = build_texts(texts, only="terms")
    assert build.concordance("먹었어요").to_numpy().tolist() == [
        ["0", "밥을 ", "먹", "고   빵도 먹었다."],
        ["0", "밥을 먹고   빵도 ", "먹", "었다."],
    ]
    assert build.concordance("먹다", k=1, width=2).to_numpy().tolist() == [
        ["0", "을 ", "먹", "고 "]
    ]
    with pytest.raises(malmoi.InputError, match="not a term"):
        build.concordance("오카리나")


def test_a_concordance_finds_a_compound_or_phrase_inside_one_sentence(build_texts):
    texts = [
        "남자주인공이 멋있다",
        "그 남자 주인공은 별로다",
        "멋진 남자였다. 주인공은 별로다.",
        "주인공 남자",
    ]
    build = build_texts(texts, only="terms")
    for word in ("남자주인공", "남자 주인공이"):
        found = build.concordance(word)
        assert dict(zip(found["id"], found["match"], strict=True)) == {
            "0": "남자주인공",
            "1": "남자 주인공",
        }


def test_the_tokenizer_gives_the_terms_of_the_build(sample, reviews):
    vectorizer = CountVectorizer(analyzer=malmoi.Tokenizer(sample))
    counts = vectorizer.fit_transform(reviews["text"]).sum(axis=0).A1
    expected = sample.table("vocabulary").set_index("term")["count"].to_dict()
    assert dict(zip(vectorizer.get_feature_names_out(), counts, strict=True)) == expected


def test_a_pipeline_with_the_tokenizer_can_be_cloned_and_pickled():
    tokenizer = malmoi.Tokenizer(settings={"terms.stopwords": ["방"]})
    assert tokenizer("방이 깨끗했어요") == ["깨끗하다"]
    vectorizer = TfidfVectorizer(tokenizer=tokenizer, token_pattern=None, ngram_range=(1, 2))
    pipeline = clone(make_pipeline(vectorizer, LogisticRegression())).fit(
        ["방이 깨끗해요", "방이 더러워요"], [1, 0]
    )
    assert list(pickle.loads(pickle.dumps(pipeline)).predict(["더러웠다", "깨끗한 곳"])) == [0, 1]


def imported_by(code):
    code = f"import sys, malmoi, malmoi.cli; {code}; print(*sys.modules)"
    return set(
        subprocess.run(
            [sys.executable, "-c", code], capture_output=True, text=True, check=True
        ).stdout.split()
    )


def test_loading_imports_no_model_and_building_no_plot_library(sample, out):
    plotting = {"altair", "jinja2", "vl_convert"}
    assert not imported_by(f"malmoi.load({str(sample.path)!r})") & {
        "pandas",
        "kiwipiepy",
        "numba",
        "gensim",
        *plotting,
    }
    assert (
        not imported_by(
            f"malmoi.build({str(SAMPLE.parents[1] / 'sample.toml')!r}, out={str(out)!r})"
        )
        & plotting
    )
