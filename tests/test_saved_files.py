"""Workbooks and pictures, as other programs read them."""

import os
import shutil
import subprocess
import sys
from datetime import UTC, date, datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import malmoi
from conftest import run
from malmoi.support.spreadsheet import write_csv


def rows_of(path):
    return (
        CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )


def test_text_stays_text_in_a_workbook(tmp_path):
    texts = [
        "=1+1",
        "@SUM(A1)",
        "007",
        "1-2",
        "#N/A",
        "TRUE",
        " 방 ",
        "a\x1b\x00\r\nb",
        "_x0041_",
        "😀",
    ]
    write_csv(pd.DataFrame({"=text": texts}), tmp_path / "a.XLSX")
    assert rows_of(tmp_path / "a.XLSX") == [[text] for text in ("=text", *texts)]
    cells = openpyxl.load_workbook(tmp_path / "a.XLSX").active["A"]
    assert {cell.data_type for cell in cells} == {"s"}


def test_other_values_keep_their_type_unless_excel_would_change_them(tmp_path):
    frame = pd.DataFrame(
        {
            "count": [3, 2**60],
            "score": [-0.5, -np.inf],
            "oov": [True, False],
            "day": [date(2026, 3, 1), date(1894, 1, 1)],
            "time": [datetime(2026, 3, 1, tzinfo=UTC), pd.NaT],
            "words": [["방"], np.nan],
        }
    )
    write_csv(frame, tmp_path / "a.xlsx")
    assert rows_of(tmp_path / "a.xlsx")[1:] == [
        [3, -0.5, True, date(2026, 3, 1), "2026-03-01T00:00:00+00:00", "['방']"],
        [str(2**60), "-inf", False, "1894-01-01", "", ""],
    ]


def test_what_a_workbook_cannot_hold_is_refused(tmp_path):
    path = tmp_path / "a.xlsx"
    with pytest.raises(malmoi.InputError, match='"text" has more in row 2'):
        write_csv(pd.DataFrame({"text": ["가" * 32_767, "😀" * 16_384]}), path)
    with pytest.raises(malmoi.InputError, match="this table has 1,048,576"):
        write_csv(pd.DataFrame({"count": np.zeros(2**20)}), path)
    with pytest.raises(malmoi.InputError, match=r"does not write \.xls files"):
        write_csv(pd.DataFrame({"count": [1]}), tmp_path / "a.xls")
    assert list(tmp_path.iterdir()) == []


def test_a_command_writes_a_workbook(sample, tmp_path):
    result = run("collocations", sample.path, "-k", 5, "--csv", tmp_path / "k.xlsx")
    assert result.returncode == 0, result.stderr
    expected = sample.pmi.collocations(k=5)
    pd.testing.assert_frame_equal(
        pd.read_excel(tmp_path / "k.xlsx", engine="calamine"), expected, check_dtype=False
    )


def test_a_plot_is_saved_as_png(sample, tmp_path):
    if not shutil.which("fc-list") or not subprocess.check_output(["fc-list", ":lang=ko"]):
        pytest.skip("no Korean font: apt-get install fonts-nanum")
    plot = sample.plot.cloud()
    plot.save(tmp_path / "cloud.png")
    assert (tmp_path / "cloud.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(malmoi.InputError, match=r"\.svg or \.png"):
        plot.save(tmp_path / "cloud.jpg")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only fontconfig can hide the fonts")
def test_without_a_korean_font_no_png_of_boxes_is_written(sample, tmp_path):
    fonts = tmp_path / "fonts.conf"
    fonts.write_text(f"<fontconfig><dir>{tmp_path}</dir></fontconfig>")
    code = "import malmoi, sys; malmoi.load(sys.argv[1]).plot.cloud().save(sys.argv[2])"
    result = subprocess.run(
        [sys.executable, "-c", code, sample.path, tmp_path / "cloud.png"],
        env=os.environ | {"FONTCONFIG_FILE": str(fonts)},
        capture_output=True,
        text=True,
    )
    assert "A PNG needs a Korean font" in result.stderr
    assert not (tmp_path / "cloud.png").exists()
