import shutil
from itertools import product

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient

from conftest import ROOT

NOTEBOOKS = [
    ROOT / "notebooks" / f"{name}.ipynb" for name in ("explore", "reviews", "models", "queries")
]
BUILD_LINE = 'build = malmoi.build("../corpora/sample.toml")'


@pytest.fixture(autouse=True)
def without_the_public_data(monkeypatch, tmp_path):
    monkeypatch.setenv("MALMOI_DATA", str(tmp_path))


def shown(folder, build_line=BUILD_LINE):
    """Run the notebooks, and give their outputs as text. They share a kernel to save time, but no names."""
    cells = []
    for path in NOTEBOOKS:
        own = [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
        assert sum(cell.source.count(BUILD_LINE) for cell in own) == 1
        cells += ["%reset -f", *(cell.source.replace(BUILD_LINE, build_line) for cell in own)]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    (folder / "notebooks").mkdir()
    NotebookClient(notebook, resources={"metadata": {"path": folder / "notebooks"}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.outputs]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    return str(outputs)


@pytest.mark.slow
def test_the_notebooks_run_on_the_sample(sample, tmp_path):
    shutil.copytree(
        ROOT / "corpora", tmp_path / "corpora", ignore=shutil.ignore_patterns("downloads")
    )
    shutil.copytree(sample.path, tmp_path / "out" / "sample")
    outputs = shown(tmp_path)
    assert outputs.count("<svg") == 6 and "replaces it" in outputs and "blocked</td>" in outputs


@pytest.mark.slow
def test_the_notebooks_run_on_a_corpus_without_labels_or_dates(tmp_path):
    who = "선생님 할머니 운동선수 어린이 경찰관 과학자".split()
    where = "도서관 운동장 박물관 지하철 미술관".split()
    what = ["신문을 읽었다", "자전거를 탔다", "피아노를 배운다", "그림을 그렸다", "강아지와 놀았다"]
    texts = [f"{person}도 {place}에서 {deed}." for person, place, deed in product(who, where, what)]
    pd.DataFrame({"본문": texts}).to_csv(tmp_path / "diary.csv", index=False)
    outputs = shown(tmp_path, 'build = malmoi.build("../diary.csv", out="../out", text="본문")')
    assert "no dates" in outputs and "no classifier" in outputs and "replaces it" in outputs


def test_the_committed_notebooks_show_their_outputs():
    for path in NOTEBOOKS:
        cells = [
            cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"
        ]
        assert all(cell.outputs for cell in cells) and path.stat().st_size < 200_000
        assert not [
            output for cell in cells for output in cell.outputs if output.output_type == "error"
        ]
