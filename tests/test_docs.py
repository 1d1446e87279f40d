"""The README and the reference agree with the code. test_guides.py checks the output that the manual shows."""

import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest

import malmoi
from conftest import ROOT, SAMPLE, run
from malmoi.stages import STAGES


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
    "name", ["README.md", "README.ko.md", "docs/analysts.md", "docs/analysis.md"]
)
def test_the_python_examples_run(name, workplace, sample):
    for example in examples(name, "python"):
        exec(example, {"malmoi": malmoi, "build": sample})


def test_the_readme_shows_what_its_commands_print(workplace):
    assert examples("README.ko.md", "console") == examples("README.md", "console")
    for session in examples("README.md", "console"):
        for line, printed in re.findall(r"^\$ malmoi (.*)\n((?:[^$].*\n)*)", session, re.MULTILINE):
            assert run(*shlex.split(line)).stdout.startswith(printed.removesuffix("…\n"))


@pytest.mark.parametrize("name", ["recipes", "nightly", "engines", "rewriting"])
def test_the_recipes_are_valid(name, tmp_path):
    (tmp_path / "stopwords.txt").write_text("영화", encoding="utf-8")
    (tmp_path / "synonyms.review.csv").write_text(
        "decision,typed,replacement,kind\n", encoding="utf-8"
    )
    (tmp_path / "a.csv").write_text("번호,본문\n1,방이 깨끗해요\n", encoding="utf-8")
    for recipe in examples(f"docs/{name}.md", "toml"):
        (tmp_path / "recipe.toml").write_text(recipe, encoding="utf-8")
        assert (
            malmoi.dry_run([tmp_path / "recipe.toml", tmp_path / "a.csv"], out=tmp_path / "out")[0][
                "action"
            ]
            == "build"
        )


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_architecture_shows_the_true_graph():
    (graph,) = examples("docs/architecture.md", "text")
    shown = dict(re.findall(r"(\w+) +← (.*)", graph))
    assert list(shown) == list(STAGES)
    for name, stage in STAGES.items():
        tables = stage.columns_read(stage.settings()).keys()
        read = [other.name for other in STAGES.values() if tables & other.writes.keys()]
        assert shown[name] == (", ".join(read) or "the sources")


def test_the_architecture_names_every_folder_in_its_layer():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    shown = {
        name: int(layer)
        for layer, names in re.findall(r"^\| (\d) \| (.*?) \|", page, re.MULTILINE)
        for name in re.findall("`(.*?)`", names)
    }
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    layers = project["tool"]["importlinter"]["contracts"][0]["layers"]
    layer_of = {name: n for n, layer in enumerate(layers, 1) for name in re.findall(r"\w+", layer)}
    package = Path(malmoi.__path__[0])
    names = [
        f"{path.parent.relative_to(package).as_posix()}/" for path in package.glob("*/**/*.py")
    ]
    names += [path.name for path in package.glob("*.py") if path.name != "__init__.py"]
    assert shown == {name: layer_of[re.match(r"\w+", name)[0]] for name in names}
