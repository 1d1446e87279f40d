"""The examples in the guides run as written, on the sample."""

import re
import shlex
import shutil

import pytest

import malmoi
from conftest import ROOT, SAMPLE, run


@pytest.fixture
def workplace(sample, tmp_path, monkeypatch):
    for name in ("sample", "reviews"):
        shutil.copytree(sample.path, tmp_path / "out" / name)
    shutil.copy(SAMPLE, tmp_path)
    monkeypatch.chdir(tmp_path)


def examples(name, language):
    found = re.findall(
        rf"```{language}\n(.*?)```", (ROOT / name).read_text(encoding="utf-8"), re.DOTALL
    )
    assert found
    return found


@pytest.mark.parametrize(
    "name", ["README.md", "README.ko.md", "CONTRIBUTING.md", "docs/analysts.md"]
)
def test_the_python_examples_run(name, workplace, sample):
    for example in examples(name, "python"):
        exec(example, {"malmoi": malmoi, "build": sample})


def test_the_readme_shows_what_its_commands_print(workplace):
    assert examples("README.ko.md", "console") == examples("README.md", "console")
    for session in examples("README.md", "console"):
        for line, printed in re.findall(r"^\$ malmoi (.*)\n((?:[^$].*\n)*)", session, re.MULTILINE):
            assert run(*shlex.split(line)).stdout.startswith(printed.removesuffix("…\n"))


@pytest.mark.parametrize("name", ["docs/recipes.md", "docs/nightly.md", "docs/engines.md"])
def test_the_recipes_are_valid(name, tmp_path):
    (tmp_path / "stopwords.txt").write_text("영화", encoding="utf-8")
    (tmp_path / "synonyms.review.csv").write_text(
        "decision,typed,replacement,kind\n", encoding="utf-8"
    )
    (tmp_path / "a.csv").write_text("번호,본문\n1,방이 깨끗해요\n", encoding="utf-8")
    for recipe in examples(name, "toml"):
        (tmp_path / "recipe.toml").write_text(recipe, encoding="utf-8")
        assert (
            malmoi.dry_run([tmp_path / "recipe.toml", tmp_path / "a.csv"], out=tmp_path / "out")[0][
                "action"
            ]
            == "build"
        )


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
