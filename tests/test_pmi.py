import math
from collections import Counter
from itertools import permutations

import networkx as nx
import pandas as pd
import pytest
from nltk.collocations import BigramAssocMeasures

from conftest import TOKENISED, run_json


def sentences_of(build):
    return build.table("terms").groupby(["doc", "sentence"])["term"].agg(list)


def test_window_pairs_follow_the_definition(sample):
    pairs, totals = Counter(), Counter()
    for words in sentences_of(sample):
        for i, a in enumerate(words):
            for b in set(words[i + 1 : i + 6]) - {a}:
                times = words[i + 1 : i + 6].count(b)
                pairs.update({(a, b): times, (b, a): times})
                totals.update({a: times, b: times})
    table, smoothed = sample.table("pmi"), sum(count**0.75 for count in totals.values())
    assert {(r.a, r.b): r.count for r in table.itertuples()} == {
        pair: n for pair, n in pairs.items() if n >= 3
    }
    for row in table.itertuples():
        assert row.pmi == pytest.approx(
            math.log(row.count / totals[row.a] / (totals[row.b] ** 0.75 / smoothed)), abs=1e-5
        )
        assert row.ppmi == max(row.pmi, 0)


@pytest.mark.parametrize("scope", ["sentence", "document"])
def test_measures_agree_with_nltk(sample, build_texts, scope):
    sentences = sentences_of(sample)
    texts = sentences.map(" ".join).groupby("doc").agg("\n".join).tolist()
    units = (
        [set(text.split()) for text in texts] if scope == "document" else list(map(set, sentences))
    )
    table = build_texts(
        texts, only="pmi", settings={**TOKENISED, "pmi": {"scope": scope, "smoothing": 1}}
    ).table("pmi")
    alone, pairs = (
        Counter(t for unit in units for t in unit),
        Counter(p for unit in units for p in permutations(unit, 2)),
    )
    assert {(r.a, r.b): r.count for r in table.itertuples()} == {
        pair: n for pair, n in pairs.items() if n >= 3
    }
    for row in table.itertuples():
        marginals = (row.count, (alone[row.a], alone[row.b]), len(units))
        assert row.pmi == pytest.approx(BigramAssocMeasures.pmi(*marginals) * math.log(2), abs=1e-5)
        assert row.llr == pytest.approx(BigramAssocMeasures.likelihood_ratio(*marginals), abs=1e-3)
        assert row.npmi == pytest.approx(row.pmi / math.log(len(units) / row.count), abs=1e-5)


def test_pmi_by_document(build_texts):
    texts = ["빨래 속옷"] * 10 + ["빨래"] * 10 + ["속옷"] * 5 + ["날씨"] * 975
    built = build_texts(texts, only="pmi", settings={"pmi": {"scope": "document", "smoothing": 1}})
    assert built.pmi.associations("빨래")[["term", "pmi"]].to_numpy().tolist() == [
        ["속옷", pytest.approx(3.507, abs=1e-3)]
    ]


def test_associations_and_collocations(sample):
    assert "빠르다" in sample.pmi.associations("배송이")["term"].tolist()
    assert sample.pmi.associations("배송", by="count")["count"].is_monotonic_decreasing
    assert ("배송", "빠르다") in {
        (row["a"], row["b"]) for row in run_json("collocations", sample.path, "배송")
    }


def test_networkx_reads_the_edges(sample, tmp_path):
    sample.export("edges", tmp_path / "edges.csv", k=40)
    graph = nx.from_pandas_edgelist(pd.read_csv(tmp_path / "edges.csv"), edge_attr="weight")
    assert graph.number_of_edges() == 40
    assert all(0 < weight <= 1 for _, _, weight in graph.edges(data="weight"))


def test_saved_phrases_become_terms(build_texts, tmp_path):
    texts = [
        f"{place} 루프 테라스 {verb}"
        for place in ("홍대", "부산", "강릉")
        for verb in ("좋다", "간다", "멋지다")
    ]
    texts += ["루프가 테라스 옆", "루프\n테라스", "홍대 부산 강릉 여행"]
    build_texts(texts, only="pmi").export("phrases", tmp_path / "phrases.txt", k=1)
    merged = build_texts(texts, only="tfidf", settings={"terms.phrases": tmp_path / "phrases.txt"})
    counts = merged.table("vocabulary").set_index("term")["count"]
    assert counts[["루프테라스", "루프", "테라스"]].tolist() == [9, 2, 2]
    assert (
        merged.analyze(merged.table("documents")["text"])["term"].dropna().tolist()
        == merged.table("terms")["term"].tolist()
    )
    assert (
        len(merged.tfidf.search("테라스", k=20))
        == len(merged.tfidf.search("루프 테라스", k=20))
        == 11
    )


def test_new_words_make_a_dictionary(build_texts, tmp_path):
    endings = ["가 좋아요 010-1234-5678", "를 샀어요", "의 향", "와 같이", " 추천"]
    texts = [word + ending for word in ("뽀송이지", "세제", "좋은영화") for ending in endings]
    texts += ["정말 좋은 영화", "좋은 영화였어요", "참 좋은 영화네요"]
    built = build_texts(texts, only="pmi", settings={"pmi.min_count": 1})
    (found,) = built.pmi.new_words().itertuples()
    assert (
        (found.word, found.count) == ("뽀송이지", 5)
        and "뽀송이지" in found.example
        and "1234" not in found.example
    )
    built.export("dictionary", tmp_path / "words.txt")
    again = build_texts(
        texts, only="terms", settings={"morphemes.dictionary": tmp_path / "words.txt"}
    )
    assert again.table("vocabulary").set_index("term")["count"]["뽀송이지"] == 5
