import json
import math

import bm25s
import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

import malmoi
from conftest import TOKENISED, run_json, shared_data


def term_lists(build):
    by_doc = build.table("terms").groupby("doc")["term"].agg(list)
    return [by_doc.get(doc, []) for doc in range(build.summary["documents"])]


def test_weights_equal_scikit_learn(sample):
    theirs = TfidfVectorizer(analyzer=list, vocabulary=sample.table("vocabulary")["term"])
    assert abs(sample.tfidf.matrix() - theirs.fit_transform(term_lists(sample))).max() < 1e-6


def test_keywords(build_texts):
    texts = ["that movie is famous movie", "like that actor", "don like that actor"]
    keywords = build_texts(texts, only="tfidf", settings=TOKENISED).tfidf.keywords(doc="0")
    assert keywords["term"].tolist() == ["movie", "famous", "is", "that"]
    assert keywords["weight"].tolist() == pytest.approx(
        [0.79374908, 0.39687454, 0.39687454, 0.2344005]
    )


def test_search_equals_bm25s(sample, build_texts):
    documents = [terms for terms in term_lists(sample) if terms]
    ours = build_texts(
        [" ".join(terms) for terms in documents], only="tfidf", settings=TOKENISED
    ).tfidf
    theirs = bm25s.BM25(k1=1.2, b=0.75, method="lucene")
    theirs.index(documents, show_progress=False)
    for query in ("제주도 숙소", "배송 빠르다 포장", "만두"):
        found, expected = ours.search(query), theirs.get_scores(query.split())
        assert found["score"].tolist() == pytest.approx(np.sort(expected)[::-1][:10], abs=1e-6)
        assert found["score"].tolist() == pytest.approx(expected[found["id"].astype(int)], abs=1e-6)


def test_search_matches_wholes_parts_and_spacing(build_texts):
    texts = [
        "홍대 게스트하우스 도미토리",
        "서귀포 게스트하우스",
        "게스트 하우스 추천",
        "왕만두 포장",
        "물만두 한 접시",
    ]
    texts += ["만두 가게", "비회원 주문", "회원 가입", "가지 볶음이 맛있다", "집에 가지 않았다"]
    texts += ["우리 아이가 좋아해요", "섬유유연제는 다우니 향이 좋아요"]
    tfidf = build_texts(texts, only="tfidf").tfidf

    def found(query):
        return tfidf.search(query)["id"].astype(int).tolist()

    assert set(found("게스트하우스")) == set(found("게스트 하우스")) == {0, 1, 2}
    assert found("만두")[0] == 5 and set(found("만두")) == {3, 4, 5}
    assert found("회원") == [7] and found("비회원") == [6]
    assert found("가지")[0] == 8
    assert found("아이") == [10] and found("다우니") == [11]
    assert found("뀨뛟쁗") == found("") == []


@pytest.mark.slow
def test_a_document_is_a_hit_for_its_own_text(build_texts):
    texts = pd.read_parquet(shared_data("reviews.parquet"))["text"].dropna()[::200].tolist()
    built = build_texts(texts, only="tfidf,rewrite")
    with_terms = built.table("documents")["text"][built.table("terms")["doc"].unique()][:400]
    assert np.mean([built.rewrite(text)["hits"]["before"] > 0 for text in with_terms]) > 0.99


@pytest.fixture(scope="module")
def lines(sample):
    return [" ".join(terms) for terms in term_lists(sample) if terms]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (
            {"tf": "log", "min_df": 2, "max_df": 0.05},
            {"sublinear_tf": True, "min_df": 2, "max_df": 0.05},
        ),
        ({"tf": "binary", "idf": "none"}, {"binary": True, "use_idf": False, "norm": None}),
        ({"tf": "length", "idf": "none"}, {"use_idf": False, "norm": "l1"}),
        ({"ngram": 3, "min_df": "2"}, {"ngram_range": (1, 3), "min_df": 2}),
    ],
)
def test_settings_equal_scikit_learns(lines, build_texts, ours, theirs):
    built = build_texts(lines[:700], only="tfidf", settings={**TOKENISED, "tfidf": ours})
    vectorizer = TfidfVectorizer(tokenizer=str.split, token_pattern=None, **theirs)
    expected = vectorizer.fit_transform(built.table("documents")["text"])
    assert sorted(built.tfidf.terms) == list(vectorizer.get_feature_names_out())
    columns = [vectorizer.vocabulary_[term] for term in built.tfidf.terms]
    assert abs(built.tfidf.matrix() - expected[:, columns]).max() < 1e-9
    assert (
        abs(
            built.tfidf.transform(lines[700:]) - vectorizer.transform(lines[700:])[:, columns]
        ).max()
        < 1e-9
    )


@pytest.mark.parametrize(
    ("idf", "expected"), [("plus_one", 2 * math.log(4 / 3)), ("plain", 0.0), ("none", 2.0)]
)
def test_textbook_weights(build_texts, idf, expected):
    built = build_texts(
        ["a a b", "a c", "a d"], only="tfidf", settings={**TOKENISED, "tfidf.idf": idf}
    )
    assert built.table("tfidf").query("count == 2")[["term", "weight"]].to_numpy().tolist() == [
        ["a", pytest.approx(expected)]
    ]


def test_cosine_and_likelihood_follow_their_definitions(lines, build_texts):
    built = build_texts(lines, only="tfidf", settings=TOKENISED)
    texts, query = built.table("documents")["text"].tolist(), "제주도 숙소 좋다"
    vectorizer = TfidfVectorizer(analyzer=str.split)
    matrix = vectorizer.fit_transform(texts)
    cosines = np.sort((matrix @ vectorizer.transform([query]).T).toarray().ravel())[::-1]
    assert built.tfidf.search(query, method="cosine")["score"].tolist() == pytest.approx(
        cosines[:10]
    )
    first = built.table("documents")["id"][0]
    cosines = np.sort((matrix[1:] @ matrix[0].T).toarray().ravel())[::-1]
    assert built.tfidf.similar(first)["score"].tolist() == pytest.approx(cosines[:10])

    everything = " ".join(texts).split()
    prior, share = (
        len(everything) / len(texts),
        {t: everything.count(t) / len(everything) for t in query.split()},
    )
    likelihoods = [
        sum(math.log((words.count(t) + prior * p) / (len(words) + prior)) for t, p in share.items())
        for words in map(str.split, texts)
        if share.keys() & words
    ]
    assert built.tfidf.search(query, method="likelihood")["score"].tolist() == pytest.approx(
        sorted(likelihoods)[:-11:-1]
    )


def test_keywords_of_groups(sample):
    by_category = sample.tfidf.keywords(by="category", k=5).groupby("category")["term"].agg(set)
    assert "운동화" in by_category["쇼핑"] and "호텔" in by_category["숙소"]
    assert sample.tfidf.keywords(by="month", k=2)["month"].unique().tolist() == [
        f"2025-{m:02}" for m in range(1, 13)
    ]
    assert run_json("keywords", sample.path, "--label", "negative") == sample.tfidf.keywords(
        label="negative"
    ).to_dict("records")
    with pytest.raises(malmoi.InputError, match='Did you mean "category"'):
        sample.tfidf.keywords(by="categry")


def test_lda_is_two_lines_away(sample, gensim):
    corpus, dictionary = sample.tfidf.to_gensim()
    assert (
        len(
            gensim.models.LdaModel(
                corpus, id2word=dictionary, num_topics=3, iterations=2
            ).show_topic(0)
        )
        == 10
    )
    assert list(next(iter(corpus))) == dictionary.doc2bow(term_lists(sample)[0])


@pytest.mark.slow
def test_search_beats_bm25s_on_korquad(tmp_path):
    articles = json.loads(shared_data("KorQuAD_v1.0_dev.json").read_text(encoding="utf-8"))["data"]
    paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
    frame = pd.DataFrame(
        {"id": range(len(paragraphs)), "text": [paragraph["context"] for paragraph in paragraphs]}
    )
    questions = [
        (qa["question"], n) for n, paragraph in enumerate(paragraphs) for qa in paragraph["qas"]
    ]
    pd.DataFrame(questions, columns=["query", "id"]).to_csv(tmp_path / "questions.csv", index=False)
    build = malmoi.build(frame, out=tmp_path / "out", id="id", only="tfidf,embeddings")
    bm25, hybrid = (
        build.evaluate("retrieval", tmp_path / "questions.csv", method=method)["mrr_at_10"]
        for method in ("bm25", "hybrid")
    )
    assert bm25 > 0.932 and hybrid > bm25 - 0.002

    found = [(list(build.search(question)["id"]), str(id)) for question, id in questions[::5]]
    assert sum(1 / (ids.index(id) + 1) for ids, id in found if id in ids) / len(found) > 0.932
