"""The report in Chromium, at a phone's width and a desktop's."""

import pandas as pd
import pytest

import malmoi
from conftest import COLUMNS, SAMPLE, TOKENISED
from malmoi.show.report.page import write_report

MARKUP = "</svg></script><img/src=x/onerror=document.title='run'>"

PLOT_TEXT_SIZES = """[...document.querySelectorAll("svg text")].map((text) => {
    const { a, b } = text.getScreenCTM();
    return parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
})"""
OUTSIDE_THEIR_CARD = """[...document.querySelectorAll("section, section :not(svg *)")].filter((element) => {
    const card = element.closest("section");
    return card.scrollWidth > card.clientWidth
        || element.getBoundingClientRect().right > card.getBoundingClientRect().right;
}).map((element) => element.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def reports(sample, tmp_path_factory):
    """On the sample, and on a corpus whose terms, labels and rejected rows are long markup."""
    folder = tmp_path_factory.mktemp("reports")
    frame = pd.read_csv(SAMPLE, dtype=str)
    frame.loc[:99, "label"] = MARKUP
    frame.loc[:99, "text"] += f" {MARKUP} {MARKUP}"
    frame.loc[:3, "text"] = ""
    options = {"only": "tfidf,pmi", "settings": TOKENISED, **COLUMNS}
    for source in (frame[200:], frame):
        unruly = malmoi.build(source, out=folder / "out", accept=True, **options)
    write_report(sample, folder / "sample.html")
    write_report(unruly, folder / "unruly.html")
    return folder


@pytest.mark.parametrize("width", [390, 768, 1280])
@pytest.mark.parametrize("name", ["sample", "unruly"])
def test_plots_can_be_read_and_nothing_leaves_its_card(phone, reports, name, width):
    phone.set_viewport_size({"width": width, "height": 800})
    phone.goto((reports / f"{name}.html").as_uri())
    assert min(phone.evaluate(PLOT_TEXT_SIZES)) >= 11
    assert phone.evaluate(OUTSIDE_THEIR_CARD) == []
    assert phone.evaluate("document.documentElement.scrollWidth") <= width


def test_corpus_text_stays_text(phone, reports):
    phone.goto((reports / "unruly.html").as_uri())
    assert MARKUP in phone.locator("main").inner_text()
    assert phone.locator("img, script").count() == 0
    assert phone.title() == "malmoi report: out"
