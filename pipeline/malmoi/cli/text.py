"""Commands that take whole texts."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import malmoi
from malmoi.cli.options import Csv, Json, Out, Top, given_or_piped
from malmoi.cli.output import print_json, printable, show_frame, show_frames
from malmoi.errors import InputError
from malmoi.support.batches import in_batches
from malmoi.support.files import user_path

if TYPE_CHECKING:
    import pandas as pd

    from malmoi.models.lm.model import LanguageModel
    from malmoi.models.pretrained.model import PretrainedModel

Texts = Annotated[
    list[str] | None,
    typer.Argument(metavar="[TEXT]...", help="Default: the lines of standard input."),
]

Words = Annotated[
    list[str] | None, typer.Argument(metavar="[TEXT]...", help="Default: the start of a sentence.")
]

# A string, because with --pretrained this argument is the first text.
OptionalOut = Annotated[
    str | None,
    typer.Argument(metavar="OUT", help="The folder that holds the build. Not with --pretrained."),
]
Pretrained = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Use this model from Hugging Face, or from a folder."),
]

_BATCH = 10_000


def analyze(
    texts: Texts = None,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="OUT", help="Use this build's settings.")
    ] = None,
    csv: Csv = None,
    as_json: Json = False,
) -> None:
    """Show a text's morphemes and terms."""
    from malmoi.corpus.language import Language
    from malmoi.corpus.settings import MorphemesSettings, TermsSettings

    if out:
        table = malmoi.load(out).analyze(given_or_piped(texts))
    else:
        language = Language(MorphemesSettings(), TermsSettings())
        table = language.table(given_or_piped(texts))
    show_frame(table, as_json=as_json, csv=csv)


def score(
    out: OptionalOut = None,
    texts: Texts = None,
    pretrained: Pretrained = None,
    per_token: Annotated[bool, typer.Option("--per-token", help="A row for each token.")] = False,
    csv: Csv = None,
    as_json: Json = False,
) -> None:
    """Score texts with the n-gram model, or a pretrained one."""
    model, texts = _model_and_texts(out, texts, pretrained)

    def scored_batches() -> Iterator["pd.DataFrame"]:
        for number, batch in enumerate(text_batches(texts)):
            scores = model.score(batch, per_token=per_token)
            if per_token:
                # Here "text" is a position in the batch. Count it from the start of the input.
                yield scores.assign(text=scores["text"] + number * _BATCH)
            else:
                yield scores[["log_prob", "tokens", "oov", "perplexity", "text"]]

    show_frames(scored_batches(), as_json=as_json, csv=csv)


def next_tokens(
    out: OptionalOut = None,
    words: Words = None,
    pretrained: Pretrained = None,
    k: Top = 10,
    csv: Csv = None,
    as_json: Json = False,
) -> None:
    """List the likeliest tokens after a text, or the words that fill its blank (___)."""
    from malmoi.models.lm.answers import BLANK

    model, words = _model_and_texts(out, words, pretrained)
    text = " ".join(words)
    tokens = model.fill(text, k) if BLANK.search(text) else model.next(text, k)
    show_frame(tokens, as_json=as_json, csv=csv)


def generate(
    out: Out,
    words: Words = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    temperature: Annotated[
        float, typer.Option(min=0, help="0 always takes the likeliest token.")
    ] = 1.0,
    top_k: Annotated[
        int, typer.Option(min=0, help="Choose among this many tokens; 0 is all.")
    ] = 50,
    count: Annotated[int, typer.Option("-n", "--count", min=1, help="How many sentences.")] = 1,
    as_json: Json = False,
) -> None:
    """Continue a text with the n-gram model."""
    model = malmoi.load(out).lm
    prompt = " ".join(words or [])
    for own_seed in range(seed, seed + count):
        text = model.generate(prompt, seed=own_seed, temperature=temperature, top_k=top_k or None)
        if as_json:
            print_json({"text": text, "seed": own_seed})
        else:
            print(printable(text))


def _model_and_texts(
    out: str | None, texts: list[str] | None, pretrained: str | None
) -> tuple["LanguageModel | PretrainedModel", list[str]]:
    texts = texts or []
    if pretrained is None:
        if out is None:
            raise InputError("Name a build's folder as OUT, or a model with --pretrained NAME.")
        return malmoi.load(out).lm, texts
    if out is None:
        return malmoi.pretrained(pretrained), texts
    if out and os.path.isfile(user_path(out) / "malmoi.json"):  # noqa: PTH113 (a text may be too long for a path)
        raise InputError(f"{out} is a build, and --pretrained needs none. Leave one of them out.")
    return malmoi.pretrained(pretrained), [out, *texts]


def text_batches(texts: list[str] | None) -> Iterator[list[str]]:
    return in_batches(given_or_piped(texts), _BATCH)
