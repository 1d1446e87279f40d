"""Lucene's nori loads the dictionary, and the synonyms after it. docs/engines.md has the set-up."""

import os
import subprocess
from pathlib import Path

import pytest
from engine_files import MISSPELT, export_files

JARS = Path(os.environ.get("LUCENE_JARS", "/usr/share/java"))
QUERIES = ["회원", "비회원", "핸드폰", "휴대폰", "게스트", *MISSPELT, *MISSPELT.values()]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nori")
    texts = [*export_files(folder / "out", folder), "핸드폰", "휴대폰"]
    (folder / "documents.txt").write_text(
        "\n".join(" ".join(text.split()) for text in texts), encoding="utf-8"
    )
    (folder / "queries.txt").write_text("\n".join(QUERIES), encoding="utf-8")
    return folder


def search(folder, analyzer):
    """For each query, the texts that it finds."""
    jars = [
        max(JARS.glob(f"lucene-{name}-8*.jar"))
        for name in ("core", "analyzers-common", "analyzers-nori")
    ]
    program = Path(__file__).with_name("NoriSearch.java")
    command = ["java", "-cp", os.pathsep.join(map(str, jars)), program, folder, analyzer]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    texts = (folder / "documents.txt").read_text(encoding="utf-8").splitlines()
    found = ({texts[int(number)] for number in line.split()} for line in result.stdout.splitlines())
    return dict(zip(QUERIES, found, strict=True))


@pytest.fixture(scope="module")
def plain(folder):
    return search(folder, "plain")


@pytest.fixture(scope="module")
def ours(folder):
    return search(folder, "malmoi")


def test_a_negating_prefix_keeps_a_word_apart_from_its_stem(plain, ours):
    assert plain["비회원"] == plain["회원"]
    assert ours["비회원"] == {text for text in plain["회원"] if "비회원" in text}
    assert ours["회원"] == {text for text in plain["회원"] if "회원" in text.replace("비회원", "")}
    assert ours["비회원"] > ours["회원"] > set()


@pytest.mark.parametrize(("typed", "meant"), MISSPELT.items())
def test_a_misspelt_query_finds_its_documents(plain, ours, typed, meant):
    assert not plain[typed]
    assert ours[typed] >= ours[meant] > set()


def test_variants_find_each_other(plain, ours):
    assert plain["핸드폰"] != plain["휴대폰"]
    assert ours["핸드폰"] == ours["휴대폰"] >= {"핸드폰", "휴대폰"}


def test_a_compound_is_still_found_by_its_part(ours):
    assert ours["게스트"] >= ours["게스트하우스"] > set()
