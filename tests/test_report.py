import subprocess
import sys
from html import unescape

import pandas as pd
import pytest

import malmoi
from conftest import TOKENISED, run
from malmoi.show.report.page import write_report

MARKUP = "</svg></script><img/src=x/onerror=document.title='run'>"
PRIVATE = ["010-1234-5678", "kim@example.com", "https://example.com/kim", "900101-1234567"]


@pytest.fixture(scope="module")
def unruly(tmp_path_factory):
    """The report on tokenised text, whose terms, labels and rejected rows hold markup and private details."""
    folder = tmp_path_factory.mktemp("unruly")
    rows = [
        (f"{word} 숙소 {MARKUP} 방{n % 4}", word, f"2025-0{n}-01")
        for n in range(1, 9)
        for word in PRIVATE
    ]
    rows += [(f"숙소 {MARKUP} 바다 뷰", MARKUP, "2025-01-01")] * 4 + [
        ("", f"{MARKUP} {' '.join(PRIVATE)}", None)
    ]
    rows += [("", "x" * 125 + " 010\n1234\n5678", None)]
    frame = pd.DataFrame(rows, columns=["text", "label", "date"])
    for source in (frame[frame["label"] == MARKUP], frame):
        options = {
            "label": "label",
            "date": "date",
            "only": "tfidf,pmi",
            "settings": TOKENISED,
            "accept": True,
        }
        malmoi.build(source, out=folder / "out", **options)
    write_report(malmoi.load(folder / "out"), folder / "report.html")
    return folder / "report.html"


def test_a_report_shows_the_change_the_rejected_rows_and_why_a_plot_is_missing(unruly):
    page = unruly.read_text(encoding="utf-8")
    assert (
        "8 new terms" in page
        and ">no text</td>" in page
        and "This build has no word2vec stage" in page
    )


def test_a_report_holds_no_private_detail(unruly):
    page = unescape(unruly.read_text(encoding="utf-8"))
    assert page.count("cannot be drawn") == 1
    assert not [
        detail for detail in ("010-", "010 1", "kim@", "example.com", "900101") if detail in page
    ]


def test_corpus_text_stays_text(unruly):
    page = unruly.read_text(encoding="utf-8")
    assert MARKUP in unescape(page) and "<img" not in page and "<script" not in page


def test_a_report_gives_the_labels_sizes_and_says_what_it_leaves_out(tmp_path):
    rows = [(f"숙소 방{n} 뷰{i}", f"label{n}") for n in range(45) for i in range(n + 1)]
    frame = pd.DataFrame(rows + [("", "label0")] * 4, columns=["text", "label"])
    build = malmoi.build(
        frame, out=tmp_path / "out", label="label", only="tfidf", settings=TOKENISED
    )
    write_report(build, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "label44 <span>45</span>" in page and "40 largest of 45 labels" in page
    assert page.count("<figcaption>label") == 12 and "12 of the 45 groups" in page
    assert page.count(">no text</td>") == 1 + 3 and "3 of the 4 rows" in page


@pytest.mark.slow
def test_the_command_writes_one_file_that_loads_nothing(sample, tmp_path):
    assert run("report", sample.path, "--output", tmp_path / "보고서.html").returncode == 0
    page = (tmp_path / "보고서.html").read_text(encoding="utf-8")
    assert (
        "cannot be drawn" not in page
        and "<dd>800</dd>" in page
        and "No earlier build is kept" in page
    )
    assert not [
        link for link in ("src=", "href=", "url(", "@import", str(sample.path)) if link in page
    ]


def test_a_build_of_documents_alone_has_a_report(build_texts, tmp_path):
    write_report(build_texts(["숙소"], only="documents"), tmp_path / "report.html")
    assert "This build has no terms stage" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_without_the_extra_the_command_says_what_to_install(sample):
    code = "import sys; sys.modules['altair'] = None; from malmoi.cli import main; main()"
    result = subprocess.run(
        [sys.executable, "-c", code, "report", sample.path], capture_output=True, text=True
    )
    assert result.returncode == 2 and 'pip install ".[plot]"' in result.stderr
