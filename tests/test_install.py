"""A copy of the package: installed read-only, and extended as CONTRIBUTING shows."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import malmoi
from conftest import ROOT, SAMPLE


@pytest.fixture
def site(tmp_path):
    without_caches = shutil.ignore_patterns("__pycache__")
    shutil.copytree(malmoi.__path__[0], tmp_path / "site" / "malmoi", ignore=without_caches)
    return tmp_path / "site"


def run_from(site, code, **variables):
    """In the folder above `site`, with nothing else in the environment."""
    code = f"import malmoi\nassert malmoi.__file__.startswith({str(site)!r})\n{code}"
    environment = {"PYTHONPATH": str(site), "PYTHONUTF8": "1", **variables}
    result = subprocess.run(
        [sys.executable, "-c", code], env=environment, cwd=site.parent, capture_output=True
    )
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout.decode()


@pytest.mark.slow
def test_search_and_rewriting_need_no_writable_folder(site, sample):
    # Root ignores permissions, but cannot make a folder where a file lies, or under one.
    for package in site.rglob("__init__.py"):
        (package.parent / "__pycache__").touch()
    folders = [path for path in site.rglob("*") if path.is_dir()]
    files = set(site.rglob("*"))
    for folder in folders:
        folder.chmod(0o555)
    code = f"""
build = malmoi.load({str(sample.path)!r})
print(build.rewrite("게스트하우수")["rewritten"], len(build.search("김치찌게", k=3)))
"""
    try:
        printed = run_from(site, code, HOME=str(Path(os.devnull, "home")))
    finally:
        for folder in folders:
            folder.chmod(0o755)
    assert printed.split() == ["게스트하우스", "3"]
    assert set(site.rglob("*")) == files


def test_the_model_in_contributing_works(site):
    guide = (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8")
    package, line, use = re.findall(r"```\w+\n(.*?)```", guide, re.DOTALL)
    (site / "malmoi" / "models" / "lengths").mkdir()
    (site / "malmoi" / "models" / "lengths" / "__init__.py").write_text(package, encoding="utf-8")
    stages = site / "malmoi" / "stages.py"
    stages.write_text(stages.read_text().replace("\n]\n", f"\n    {line}]\n"))
    shutil.copytree(SAMPLE.parents[1], site.parent / "corpora")

    checks = """
assert build.table("lengths")["terms"].min() == 5
assert build.lengths.longest(1)["terms"][0] == build.table("terms").groupby("doc").size().max()
assert "least=5" in build.lengths._repr_html_() and "<table>" in build.lengths._repr_html_()
from malmoi.cli import app
app(["export", "out/lengths", "lengths", "by_command.csv"], standalone_mode=False)
app(["export", "--help"], standalone_mode=False)
"""
    assert re.search(r"nori,\s+lengths", run_from(site, use + checks))
    exported = (site.parent / "lengths.csv").read_text(encoding="utf-8-sig")
    assert exported.startswith("doc,terms\n")
    assert exported == (site.parent / "by_command.csv").read_text(encoding="utf-8-sig")
