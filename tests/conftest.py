import json
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx
import pandas as pd
import pytest
from hypothesis import settings

import malmoi
from malmoi.corpus import analysis
from malmoi.corpus.worker import Worker

ROOT = Path(__file__).resolve().parents[1]
SAMPLE = ROOT / "corpora" / "sample" / "reviews.csv"
COLUMNS = {"id": "id", "label": "label", "date": "date"}
TOKENISED = {"morphemes.analyzer": "whitespace"}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def one_kiwi_process():
    """Builds in this process share Kiwi's child process, which takes seconds to start."""
    worker = Worker(None)

    def lend(analyzer):
        worker.analyzer = analyzer
        return SimpleNamespace(analyze=worker.analyze, stop=lambda: None)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(analysis, "Worker", lend)
        yield
    worker.stop()


@pytest.fixture(scope="session")
def gensim():
    return pytest.importorskip("gensim", reason="gensim has no build for this Python")


@pytest.fixture(scope="session")
def kenlm():
    return pytest.importorskip("kenlm", reason="run: bash .ci/install-kenlm .venv")


def pytest_itemcollected(item):
    if "gensim" in item.fixturenames:
        item.add_marker("python313")


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    return malmoi.build(ROOT / "corpora" / "sample.toml", out=tmp_path_factory.mktemp("sample"))


@pytest.fixture
def out(sample, tmp_path):
    """A copy of the sample's build, to change."""
    return shutil.copytree(sample.path, tmp_path / "out")


@pytest.fixture
def reviews():
    return pd.read_csv(SAMPLE, dtype=str)


@pytest.fixture
def build_texts(tmp_path_factory):
    def build(texts, **options):
        frame = pd.DataFrame({"id": [str(n) for n in range(len(texts))], "text": texts})
        return malmoi.build(frame, out=tmp_path_factory.mktemp("build"), id="id", **options)

    return build


@pytest.fixture
def read(tmp_path_factory):
    def build(source, **options):
        return malmoi.build(source, out=tmp_path_factory.mktemp("out"), only="documents", **options)

    return build


@pytest.fixture(scope="session")
def chromium():
    """The system's own, so that Playwright downloads no browser."""
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium")
    assert path, "These tests need Chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def phone(chromium):
    """A browser tab with a touch screen. An error in a page's script fails the test."""
    errors = []
    with chromium.new_context(viewport={"width": 390, "height": 800}, has_touch=True) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert not errors


def pairs(build):
    return sorted(build.table("documents")[["id", "text"]].itertuples(index=False, name=None))


def command(*arguments):
    return [sys.executable, "-m", "malmoi", *map(str, arguments)]


def run(*arguments, stdin=None):
    return subprocess.run(
        command(*arguments), input=stdin, capture_output=True, encoding="utf-8", check=False
    )


def run_json(*arguments, stdin=None):
    result = run(*arguments, "--json", stdin=stdin)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


@contextmanager
def serving(out, log):
    with log.open("w") as errors:
        process = subprocess.Popen(
            command("serve", out, "--port", 0, "--json"), stdout=subprocess.PIPE, stderr=errors
        )
    try:
        with httpx.Client(
            base_url=json.loads(process.stdout.readline())["url"], trust_env=False, timeout=30
        ) as client:
            client.process = process
            yield client
    finally:
        process.terminate()
        process.communicate()


def stages_in(state, build):
    return {name for name, stage in build.summary["stages"].items() if stage["state"] == state}


def assert_same_tables(first, second):
    assert first.files.keys() == second.files.keys()
    for name in first.files.keys() - {"rejected"}:
        assert first.arrow(name).equals(second.arrow(name)), name


def roughly(value):
    """A float within rounding, and anything else exactly."""
    return pytest.approx(value, rel=1e-4, nan_ok=True) if isinstance(value, float) else value


def shared_data(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"the public data set {name} is not beside the checkout")
    return path
