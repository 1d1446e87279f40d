import subprocess
import sys

import pandas as pd
import pytest

import malmoi
from conftest import SAMPLE, run, run_json


def test_build_from_a_recipe_with_flags_over_it(tmp_path):
    (tmp_path / "a.csv").write_text(
        "번호,본문\n1,숙소가 깨끗해요\n2,\n3,조식이 맛있어요\n", encoding="utf-8"
    )
    (tmp_path / "stop.txt").write_text("조식", encoding="utf-8")
    recipe = 'sources = "a.csv"\nout = "out"\nid = "번호"\n[lm]\norder = 2\n[terms]\nstopwords = "stop.txt"'
    (tmp_path / "r.toml").write_text(recipe, encoding="utf-8")
    result = run("build", tmp_path / "r.toml", "--set", "lm.order=4")
    assert "2 documents, 2 texts analysed, 1 row rejected" in result.stdout
    assert "1 for no text, such as a.csv, line 3" in result.stdout
    assert "Try next: malmoi search" in result.stdout
    assert "word2vec   skipped: only" in result.stderr and "\x1b" not in result.stderr
    built = malmoi.load(tmp_path / "out")
    assert built.lm.order == 4
    assert set(built.table("vocabulary")["term"]) == {"숙소", "깨끗하다", "맛있다"}


def test_status_names_the_files(sample):
    (status,) = run_json("status", sample.path)
    assert status["build"] == sample.id
    assert len(pd.read_parquet(status["tables"]["documents"])) == 800
    assert "vocabulary" in run("status", sample.path).stdout


def test_rewrite_reads_standard_input(sample):
    fixed, known = run_json("rewrite", sample.path, stdin="제주도  게스트하우수!\n숙소에서\n")
    assert fixed["rewritten"] == "제주도  게스트하우스!"
    assert (fixed["unknown"][0]["start"], fixed["unknown"][0]["end"]) == (5, 11)
    assert fixed["hits"]["before"] == 0 < fixed["hits"]["after"]
    assert (known["rewritten"], known["unknown"]) == ("숙소에서", [])


def test_commands_give_what_python_gives(sample):
    found = sample.search("숙소", k=3)
    assert run_json("search", sample.path, "숙소", "-k", 3) == found.assign(query="숙소").to_dict(
        "records"
    )
    assert run_json("similar", sample.path, "숙소") == sample.word2vec.similar("숙소").to_dict(
        "records"
    )
    scored, empty = run_json("score", sample.path, "방이 깨끗해요", "")
    assert scored == sample.lm.score("방이 깨끗해요").iloc[0].to_dict()
    assert empty["perplexity"] is None
    assert [row["term"] for row in run_json("analyze", "밥을 먹었다")] == [
        "밥",
        None,
        "먹다",
        None,
        None,
    ]


def test_exports_build_the_same_models_again(sample, tmp_path):
    for name in ("sentences", "tokens"):
        run_json("export", sample.path, name, tmp_path / f"{name}.txt")
    assert (tmp_path / "sentences.txt").read_text("utf-8").split() == sample.table("terms")[
        "term"
    ].tolist()
    flags = ["--out", tmp_path / "out", "--only", "lm", "--set", "morphemes.analyzer=whitespace"]
    run_json("build", tmp_path / "tokens.txt", *flags)
    pd.testing.assert_frame_equal(
        malmoi.load(tmp_path / "out").table("lm_ngrams"), sample.table("lm_ngrams")
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "missing.csv does not exist"),
        ([SAMPLE, "--set", "lm.ordr=2"], 'Did you mean "lm.order"?'),
        ([SAMPLE, "--set", "lm.order=many"], "lm.order cannot be 'many'"),
        ([SAMPLE, "--only", "tfdif"], 'Did you mean "tfidf"?'),
        ([SAMPLE, "--set", "terms.pos=nuon"], 'Did you mean "noun"?'),
        ([SAMPLE, "--set", "terms.stopwords=missing.txt"], "Cannot read missing.txt"),
    ],
)
def test_wrong_input_ends_with_status_2(tmp_path, arguments, message):
    result = run("build", *arguments, "--out", tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr and "Traceback" not in result.stderr


def test_help_loads_no_heavy_library():
    code = "import sys, malmoi.cli; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"numpy", "pyarrow", "pandas", "pydantic"} & set(loaded)


def test_vectors_are_exported_and_evaluated(sample, tmp_path, gensim):
    for name, model in (("a.txt", "word2vec"), ("a.bin", "fasttext")):
        run_json("export", sample.path, "word2vec", tmp_path / name, "--model", model)
        theirs = gensim.models.KeyedVectors.load_word2vec_format(
            str(tmp_path / name), binary=name == "a.bin"
        )
        assert theirs["숙소"] == pytest.approx(sample.vectors(model).vector("숙소"))
    nearest = sample.word2vec.similar("숙소")["term"][0]
    (tmp_path / "pairs.tsv").write_text(f"숙소\t{nearest}\n숙소\t뀨뛟쁗\n", encoding="utf-8")
    (figures,) = run_json("evaluate", sample.path, "synonyms", tmp_path / "pairs.tsv")
    assert figures["coverage"] == 0.5 and figures["mrr"] > 0.5


def test_corpus_text_stays_text_in_excel_and_on_a_terminal(build_texts, tmp_path):
    built = build_texts(["=SUM(A1) 숙소", "숙소 \x1b[2J 지우기\n둘째 줄"], only="tfidf")
    assert run("search", built.path, "숙소", "--csv", tmp_path / "a.csv").returncode == 0
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert set(pd.read_csv(tmp_path / "a.csv")["text"]) == {
        "'=SUM(A1) 숙소",
        "숙소 \x1b[2J 지우기\n둘째 줄",
    }
    shown = run("search", built.path, "숙소").stdout
    assert "\x1b" not in shown and len(shown.splitlines()) == 3
