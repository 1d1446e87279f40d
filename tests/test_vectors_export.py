import shutil
import subprocess

import numpy as np
import pytest

import malmoi
from conftest import TOKENISED
from malmoi.models.vectors.export import write_fasttext, write_word2vec

UNKNOWN = ["게스트하우수", "배송뀨", "숙소abc", "맛있슴🙂"]


@pytest.fixture(scope="module")
def exported(sample, tmp_path_factory):
    """The file, and our vectors for every known word and some unknown ones."""
    write_fasttext(sample.fasttext, path := tmp_path_factory.mktemp("export") / "model.bin")
    unknown = UNKNOWN + [
        term + "뀨뛟" for term in sample.fasttext.terms
    ]  # enough that some buckets collide
    return path, {word: sample.fasttext.find(word) for word in sample.fasttext.terms + unknown}


@pytest.mark.parametrize("binary", [False, True])
def test_gensim_reads_the_word2vec_formats(sample, tmp_path, binary, gensim):
    write_word2vec(sample.word2vec, tmp_path / "vectors", binary=binary)
    read = gensim.models.KeyedVectors.load_word2vec_format(tmp_path / "vectors", binary=binary)
    assert read.index_to_key == sample.word2vec.terms
    assert (read.vectors == sample.word2vec.matrix).all()


def test_gensim_reads_the_fasttext_format(exported, gensim):
    path, ours = exported
    np.testing.assert_allclose(
        gensim.models.fasttext.load_facebook_vectors(str(path))[list(ours)],
        list(ours.values()),
        atol=1e-5,
    )


@pytest.mark.skipif(not shutil.which("fasttext"), reason="the fasttext program is not installed")
def test_the_fasttext_program_gives_our_vectors(exported):
    path, ours = exported
    printed = subprocess.check_output(
        ["fasttext", "print-word-vectors", path], input="\n".join(ours), encoding="utf-8"
    )
    theirs = [[float(value) for value in line.split()[1:]] for line in printed.splitlines()]
    np.testing.assert_allclose(theirs, list(ours.values()), rtol=1e-4, atol=1e-5)


def test_jamo_subwords_work_but_cannot_be_exported(build_texts, tmp_path):
    texts = ["사과 포도 수박 참외 딸기 자두", "버스 기차 택시 트럭 전철 선박"] * 200
    model = build_texts(
        texts, only="fasttext", settings=TOKENISED | {"fasttext.subwords": "jamo"}
    ).fasttext
    assert model.similar("택씨")["term"][0] == "택시"
    assert model.find("탠싯") is not None  # no syllable of it is known
    with pytest.raises(malmoi.InputError, match=r"fasttext\.subwords=syllables"):
        write_fasttext(model, tmp_path / "model.bin")
