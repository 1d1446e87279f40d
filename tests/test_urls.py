"""What is wrong with a URL before any connection. tests/integration has the real servers."""

import re
import sys
import traceback
from pathlib import Path

import pytest

import malmoi
from conftest import SAMPLE, run

DATABASE = "postgresql://nightowl:hush@127.0.0.1:0/shop"
BUCKET = "s3://nightowl:hush/hush@exports/reviews"
SECRET = re.compile("nightowl|hush")


@pytest.fixture(autouse=True)
def without_the_extras(monkeypatch):
    for module in ("boto3", "sqlalchemy", "sqlalchemy.exc"):
        monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:0")


def refusal(source, **options):
    with pytest.raises(malmoi.InputError) as caught:
        malmoi.dry_run(source, **options)
    assert not SECRET.search("".join(traceback.format_exception(caught.value)))
    return str(caught.value)


@pytest.mark.parametrize(("url", "extra"), [(DATABASE, "sql"), (BUCKET, "s3")])
def test_a_missing_extra_is_named(tmp_path, url, extra):
    message = refusal(url, out=tmp_path, settings={"documents.query": "SELECT 1"})
    assert f'pip install ".[{extra}]"' in message


@pytest.mark.parametrize("url", [DATABASE, BUCKET, "postgresql://127.0.0.1:0/shop?password=hush"])
def test_a_misplaced_url_shows_no_credentials(tmp_path, url):
    assert "does not exist" in refusal(Path(url), out=tmp_path)
    assert "local folder" in refusal(SAMPLE, out=url)
    recipe = tmp_path / "recipe.toml"
    for line in [
        'sources = [["URL"]]',
        'sources = {url = "URL"}',
        'sources = ["URL"',
        'source = "URL"',
        'workers = "URL"',
        'only = "URL"',
        'documents.format = "URL"',
        'terms.stopwords = "URL"',
    ]:
        recipe.write_text(line.replace("URL", url))
        refusal(recipe, out=tmp_path / "out")


def test_the_command_shows_no_credentials(tmp_path):
    result = run("build", SAMPLE, "--out", tmp_path, "--set", DATABASE, "--json")
    assert result.returncode == 2 and not SECRET.search(result.stdout + result.stderr)


def test_a_url_without_its_scheme_shows_no_password(tmp_path):
    with pytest.raises(malmoi.InputError, match="does not exist") as error:
        malmoi.build("reader:hunter2@db.example/shop", out=tmp_path)
    assert "hunter2" not in str(error.value)
