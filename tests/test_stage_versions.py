"""A stage's tables change only with its version, and with what its fingerprint covers.

After raising a version, record the new tables: python tests/test_stage_versions.py
"""

import json
import subprocess
import sys
from functools import cache
from importlib.metadata import version

import numpy as np
import pyarrow as pa
import pytest

import malmoi
from conftest import ROOT, roughly
from malmoi.inputs.sources import file_sources
from malmoi.korean.analyzer import SLANG
from malmoi.recipe import make_recipe
from malmoi.stages import STAGES, stages
from malmoi.store.digest import ColumnDigest

PINS = ROOT / "tests" / "cases" / "stage_versions.json"
RELEASED = ROOT / "tests" / "released" / "format1"
# Little training, so that another processor's rounding does not grow.
BRIEF = {f"{stage}.epochs": 2 for stage in ("word2vec", "fasttext", "classifier")}
AWKWARD_TEXTS = ROOT / "tests" / "cases" / "awkward_texts.txt"


@cache
def tables_of(name):
    """From the released folder's tables, so that a change to one stage leaves the others' input as it was."""
    recipe = make_recipe(RELEASED / "recipe.toml", BRIEF)
    sources, _ = file_sources(recipe.run.sources, recipe.stages["documents"])
    (stage,) = (stage for stage in stages(sources) if stage.name == name)
    with malmoi.load(RELEASED / "built") as released:
        inputs = {table: released.stored(table).read() for table in released.files}
    if name == "morphemes":
        texts = inputs["documents"]["text"].to_pylist()[:50]
        texts += AWKWARD_TEXTS.read_text(encoding="utf-8").splitlines()
        texts += [word.form for word in SLANG]
        inputs["documents"] = pa.table({"text": texts})
    for earlier in STAGES.values():  # tables that were added since that release
        if (earlier.writes.keys() & stage.reads.keys()) - inputs.keys():
            inputs = tables_of(earlier.name) | inputs
    return stage.in_memory(inputs, recipe.stages[name])


def summary_of(column):
    """A hash or, where rounding may differ, a sum that depends on every value and on its row."""
    if pa.types.is_fixed_size_list(column.type):  # lengths, because an axis may point either way
        values = np.linalg.norm(np.array(column.to_pylist()), axis=1)
    elif pa.types.is_floating(column.type):
        values = np.abs(np.nan_to_num(column.to_numpy(), neginf=0))
    else:
        digest = ColumnDigest()
        digest.update(column)
        return digest.hexdigest()
    return float(f"{values @ np.sqrt(np.arange(len(values)) % 97 + 1):.7g}")


def summaries_of(name):
    return {
        f"{title}.{column}": summary_of(table[column])
        for title, table in tables_of(name).items()
        for column in table.column_names
    }


def label_of(stage):
    kiwi = [f"{name} {version(name)}" for name in stage.libraries if name.startswith("kiwi")]
    return ", ".join([f"version {stage.version}", *kiwi])


@pytest.mark.parametrize("name", STAGES)
def test_the_same_version_gives_the_same_tables(name):
    pin = json.loads(PINS.read_text(encoding="utf-8")).get(name, {"of": ""})
    label = label_of(STAGES[name])
    assert pin["of"].split(",")[0] == label.split(",")[0], f"Record {name}: python {__file__}"
    if pin["of"] != label:
        pytest.skip("another version of Kiwi, which the fingerprint covers")
    advice = f"The tables of {name} have changed. Raise its version."
    expected = {column: roughly(summary) for column, summary in pin["columns"].items()}
    assert summaries_of(name) == expected, advice


def test_a_stage_declares_the_data_files_that_it_opens(tmp_path):
    script = """
import json, sys
from pathlib import Path
import malmoi
from malmoi.store.progress import Watcher

opened, running = set(), []

class Noting(Watcher):
    def started(self, stage):
        running.append(stage)

    def finished(self, stage, result):
        running.clear()

def note(event, arguments):
    path = str(arguments[0]) if event == "open" and running else ""
    is_code = path.endswith(".py") or "__pycache__" in path
    if path.startswith(malmoi.__path__[0]) and not is_code:
        opened.add((running[0], Path(path).name))

sys.addaudithook(note)
malmoi.build(sys.argv[1], out=sys.argv[2], watcher=Noting(), workers=1)
print(json.dumps(sorted(opened)))
"""
    arguments = [sys.executable, "-c", script, RELEASED / "recipe.toml", tmp_path]
    opened = json.loads(subprocess.run(arguments, capture_output=True, check=True).stdout)
    assert ["rewrite", "antonyms.txt"] in opened
    outputs = malmoi.load(tmp_path).manifest.stages
    for stage, file in opened:
        assert file in outputs[stage].libraries, f"Add {file} to the data_files of {stage}."


def record_new_versions():
    """What is recorded for a version is never written over."""
    pins = json.loads(PINS.read_text(encoding="utf-8"))
    for name, stage in STAGES.items():
        if pins.get(name, {}).get("of") != label_of(stage):
            pins[name] = {"of": label_of(stage), "columns": summaries_of(name)}
            print("Recorded", name)
    PINS.write_text(json.dumps(pins, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    record_new_versions()
