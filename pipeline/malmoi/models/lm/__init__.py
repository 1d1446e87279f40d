"""The n-gram language model."""

from pathlib import Path
from typing import TYPE_CHECKING

from malmoi.corpus.export import write_lines
from malmoi.models.lm.settings import LmSettings
from malmoi.models.lm.stage import LM
from malmoi.models.lm.tokens import token_shards
from malmoi.models.model import Built, Export, Figures, Model

if TYPE_CHECKING:
    import pandas as pd

    from malmoi.models.lm.model import LanguageModel


def _load(build: Built) -> "LanguageModel":
    from malmoi.models.lm.model import LanguageModel

    return LanguageModel(build.tables, build.settings("lm"), build.language)


def _preview(lm: "LanguageModel") -> "pd.DataFrame":
    return lm.ngrams(min(lm.order, 2)).head()


def _write_tokens(build: Built, path: Path) -> None:
    settings = build.settings("lm") if build.has("lm") else LmSettings()
    shards = token_shards(build.tables, settings.unit)
    write_lines(((shard.text, shard.begins_sentence) for shard in shards), path)


def _write_arpa(build: Built, path: Path) -> None:
    from malmoi.models.lm.arpa import write_arpa

    write_arpa(build.model("lm").table, path)


def _perplexity(build: Built, path: Path, text: str | None = None) -> Figures:
    from malmoi.models.lm.evaluate import evaluate_perplexity

    return evaluate_perplexity(build.model("lm"), path, text)


MODEL = Model(
    stage=LM,
    load=_load,
    preview=_preview,
    exports={"tokens": Export(_write_tokens), "arpa": Export(_write_arpa)},
    evaluations={"perplexity": _perplexity},
)
