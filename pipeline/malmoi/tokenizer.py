"""malmoi's terms for scikit-learn."""

from collections.abc import Mapping
from typing import Any, cast

from malmoi.corpus.language import Language, as_list
from malmoi.corpus.settings import MorphemesSettings, TermsSettings
from malmoi.errors import InputError
from malmoi.recipe import make_recipe
from malmoi.show.build import Build


class Tokenizer:
    """A text's terms: `TfidfVectorizer(analyzer=Tokenizer())`.

    It takes a build's dictionary and term settings, or settings such as `{"terms.pos": "noun"}`.
    It keeps no file open, so it can be cloned, pickled and sent to workers.
    """

    def __init__(
        self, build: Build | None = None, *, settings: Mapping[str, Any] | None = None
    ) -> None:
        if build is None:
            stages = make_recipe(None, dict(settings or {})).stages
            morphemes = cast(MorphemesSettings, stages["morphemes"])
            terms = cast(TermsSettings, stages["terms"])
            self._language = Language(morphemes, terms)
        elif isinstance(build, Build) and settings is None:
            self._language = build.language
        else:
            raise InputError(
                'Pass either a build, as in Tokenizer(malmoi.load("out")), or settings=.'
            )

    def __call__(self, text: str) -> list[str]:
        analysis = self._language.analyze(as_list([text]))
        return [term.text for term in analysis.terms[0]]

    def __repr__(self) -> str:
        return "malmoi.Tokenizer()"
