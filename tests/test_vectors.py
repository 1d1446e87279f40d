import subprocess
import sys
from functools import partial

import numpy as np
import pytest

import malmoi
from malmoi.models.vectors import evaluate


@pytest.fixture(params=["word2vec", "fasttext"])
def model(sample, request):
    return getattr(sample, request.param)


def test_the_sample_gives_sensible_neighbours(model):
    subjects = [
        "숙소 호텔 펜션 객실 침대 조식",
        "배송 택배 상자 반품 교환 환불",
        "맛있다 맛 먹다 국물 메뉴 고기",
    ]
    subject_of = {
        word: subject for subject in subjects for word in subject.split() if word in model.rows
    }
    nearest = {
        word: max(subject_of.keys() - {word}, key=partial(model.similarity, word))
        for word in subject_of
    }
    assert (
        np.mean([subject_of[word] == subject_of[other] for word, other in nearest.items()]) > 0.7
    )  # chance: 0.3


def test_rows_are_the_first_of_the_vocabulary(sample, model):
    vocabulary = sample.table("vocabulary")
    assert model.terms == vocabulary["term"][vocabulary["count"] >= 2].tolist()


def test_answers_equal_gensims(model, gensim):
    keyed = model.to_gensim()
    assert model.similarity("숙소", "배송") == pytest.approx(
        keyed.similarity("숙소", "배송"), abs=1e-5
    )
    for ours, theirs in (
        (model.similar("숙소"), keyed.most_similar("숙소")),
        (
            model.analogy("숙소", "깨끗하다", "음식"),
            keyed.most_similar(["깨끗하다", "음식"], ["숙소"]),
        ),
    ):
        assert dict(ours.to_numpy()) == pytest.approx(dict(theirs), abs=1e-5)


def test_words_are_taken_as_typed(model):
    assert (model.vector("먹었다") == model.vector("먹다")).all()
    assert model.analogy("숙소가", "깨끗했다", "먹었다").equals(
        model.analogy("숙소", "깨끗하다", "먹다")
    )


def test_word2vec_names_near_spellings_of_an_unknown_word(sample):
    with pytest.raises(malmoi.InputError, match=r"no vector.*Near spellings: 게스트하우스"):
        sample.word2vec.vector("게스트하우수")


def test_fasttext_knows_a_word_by_its_subwords_or_not_at_all(sample, gensim):
    keyed = sample.fasttext.to_gensim()
    assert (
        sample.fasttext.similar("게스트하우수")["term"][0]
        == keyed.most_similar("게스트하우수")[0][0]
        == "게스트하우스"
    )
    assert "뀨뛟쁗" not in keyed
    with pytest.raises(malmoi.InputError, match="none of its subwords was trained"):
        sample.fasttext.vector("뀨뛟쁗")


def test_texts_on_one_subject_have_near_vectors(model):
    parcel, delivery, room, empty = model.embed(
        ["택배가 늦게 왔어요", "배송이 느려요", "침대가 편한 객실", ""]
    )
    assert parcel @ delivery > parcel @ room
    assert np.linalg.norm(parcel) == pytest.approx(1) and not empty.any()
    assert model.embed("배송이 느려요").tolist() == [delivery.tolist()]


def test_similarity_equals_gensims(sample, tmp_path, gensim):
    terms, path = sample.word2vec.terms, tmp_path / "pairs.tsv"
    lines = [f"{terms[n]}\t{terms[n + 20]}\t{n % 7}" for n in range(15)] + ["뀨뛟쁗\t숙소\t1"]
    path.write_text("\n".join(lines), encoding="utf-8")
    pearson, spearman, _ = sample.word2vec.to_gensim().evaluate_word_pairs(path)
    expected = {
        "spearman": spearman[0],
        "pearson": pearson[0],
        "pairs": 16,
        "covered": 15,
        "coverage": 15 / 16,
    }
    assert evaluate.similarity(sample.word2vec, path) == pytest.approx(expected, abs=1e-5)


def test_analogy_ranks_the_answer(model, tmp_path):
    answers, path = model.analogy("숙소", "깨끗하다", "음식")["term"], tmp_path / "questions.txt"
    lines = [
        ": section",
        *(f"숙소 깨끗하다 음식 {answer}" for answer in (answers[0], answers[3], "뀨뛟쁗")),
    ]
    path.write_text("\n".join(lines), encoding="utf-8")
    expected = {
        "accuracy": 0.5,
        "mrr": 0.625,
        "in_top_10": 1,
        "questions": 3,
        "covered": 2,
        "coverage": 2 / 3,
    }
    assert evaluate.analogy(model, path) == expected


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("숙소\t호텔\n뀨\t호텔\n", "utf-8"),
        ('단어1,단어2\r\n"숙소", 호텔\r\n,\r\n뀨,호텔', "cp949"),
        ("a b\n숙소 호텔\n뀨 호텔", "utf-16"),
    ],
)
def test_synonyms_are_ranked_both_ways_in_any_file(sample, tmp_path, text, encoding, gensim):
    (path := tmp_path / "synonyms").write_bytes(text.encode(encoding))
    keyed, figures = sample.word2vec.to_gensim(), evaluate.synonyms(sample.word2vec, path)
    assert figures["mrr"] == pytest.approx(
        (1 / keyed.rank("숙소", "호텔") + 1 / keyed.rank("호텔", "숙소")) / 2
    )
    assert figures["coverage"] == 0.5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no words"),
        ("숙소,호텔,1\n방,침대,높음", "line 2.*높음"),
        ("숙소,호텔", "should have 3"),
        ("뀨,뛟,1", "None of"),
    ],
)
def test_a_wrong_list_is_explained(sample, tmp_path, text, message):
    (path := tmp_path / "pairs.csv").write_text(text, encoding="utf-8")
    with pytest.raises(malmoi.InputError, match=message):
        evaluate.similarity(sample.word2vec, path)


def test_declaring_the_stages_loads_no_trainer():
    code = "import sys, malmoi.models.vectors.stage; print({'numba', 'gensim', 'pandas', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_without_gensim_the_error_says_what_to_do(sample, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    with pytest.raises(malmoi.InputError, match=r"needs gensim.*Python 3\.13, or export"):
        sample.word2vec.to_gensim()
