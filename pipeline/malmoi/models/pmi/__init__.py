"""Which terms occur together more often than chance."""

from pathlib import Path
from typing import TYPE_CHECKING

from malmoi.models.model import Built, Export, Model
from malmoi.models.pmi.stage import PMI
from malmoi.support.files import write_text_lines
from malmoi.support.spreadsheet import write_csv

if TYPE_CHECKING:
    from malmoi.models.pmi.model import Pmi


def _load(build: Built) -> "Pmi":
    from malmoi.models.pmi.model import Pmi

    return Pmi(build)


def _write_edges(build: Built, path: Path, k: int = 500, suffix: str = "") -> None:
    write_csv(build.model("pmi").edges(k), path, for_excel=False, suffix=suffix)


def _write_phrases(build: Built, path: Path, k: int = 200) -> None:
    lines = ["# Review these, then name this file as terms.phrases."]
    lines += [f"{row.a} {row.b}" for row in build.model("pmi").phrases(k).itertuples()]
    write_text_lines(lines, path)


def _write_dictionary(build: Built, path: Path, k: int = 200) -> None:
    lines = ["# Review these, then name this file as morphemes.dictionary."]
    for row in build.model("pmi").new_words(k).itertuples():
        lines.append(f"{row.word}\tNNP\t0\t# {row.count:,} times: {row.example}")
    write_text_lines(lines, path)


MODEL = Model(
    stage=PMI,
    load=_load,
    preview=lambda pmi: pmi.collocations(k=5),
    exports={
        "edges": Export(_write_edges, lambda path: {"suffix": path.suffix}),
        "phrases": Export(_write_phrases),
        "dictionary": Export(_write_dictionary),
    },
)
