"""The settings of the rewrite stage, and the lists that they name."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from malmoi.corpus.word_lists import WordList, clean
from malmoi.errors import InputError
from malmoi.inputs.cases import ANSWER_NAMES, QUERY_NAMES, WORD_NAMES
from malmoi.inputs.list_cells import COMMA, cut_lines
from malmoi.inputs.lists import ListKind, read_entries
from malmoi.korean.normalize import normalize
from malmoi.queries.rewrite.log import find_log
from malmoi.queries.rewrite.reference import find_reference
from malmoi.queries.rewrite.review import Decision, as_typed, read_review
from malmoi.settings import FileByContent, NamesFile, Settings, as_path

_RULES = ListKind({"typed": QUERY_NAMES, "replacement": ANSWER_NAMES}, required=2, has_pairs=True)
_ANTONYMS = ListKind(dict.fromkeys("abcd", WORD_NAMES), required=2, has_pairs=True)


def _rows(value: Any, setting: str, kind: ListKind) -> Iterator[tuple[str, list[str]]]:
    if path := as_path(value):
        yield from ((entry.where, entry.cells) for entry in read_entries(path, kind))
        return
    if not isinstance(value, Mapping | list | tuple):
        raise InputError(f"{setting} takes a file or a list, not {value!r}.")
    for number, row in enumerate(value.items() if isinstance(value, Mapping) else value, start=1):
        if not isinstance(row, list | tuple):
            row = [cell for line in cut_lines(str(row), has_pairs=True) for cell in line.fields]
        yield f"{setting}, entry {number}", list(map(str, row))


def _rules(value: Any) -> list[tuple[str, str]]:
    def listed(field: str) -> list[str]:
        return re.split(COMMA, field) if as_path(value) else [field]

    rules: dict[str, str] = {}
    for where, fields in _rows(value, "rewrite.rules", _RULES):
        if len(fields) != 2 or not all(map(clean, fields)) or len(listed(fields[1])) > 1:
            raise InputError(
                f"{where}: write the words as typed, then => or a tab, then their one replacement. "
                "Start any other line with #."
            )
        replacement = normalize(fields[1]).text.strip()
        for typed in filter(None, map(as_typed, listed(fields[0]))):
            if rules.setdefault(typed, replacement) != replacement:
                raise InputError(
                    f'{where}: "{typed}" already has the replacement "{rules[typed]}".'
                )
    return sorted(rules.items())


def _antonyms(value: Any) -> list[list[str]]:
    groups = []
    for where, fields in _rows(value, "rewrite.antonyms", _ANTONYMS):
        words = [clean(field) for field in fields if field]
        if len(words) < 2:
            raise InputError(
                f"{where}: write two or more opposite words on a line. Start any other line with #."
            )
        groups.append(words)
    return sorted(groups)


def _review(value: Any) -> Any:
    return read_review(path) if (path := as_path(value)) else value


class RewriteSettings(Settings):
    threshold: float = Field(default=0.65, gt=0, le=1)
    rules: Annotated[tuple[tuple[str, str], ...], BeforeValidator(_rules), NamesFile] = ()
    protected: WordList = ()
    antonyms: Annotated[tuple[tuple[str, ...], ...], BeforeValidator(_antonyms), NamesFile] = ()
    reference: Annotated[FileByContent | None, BeforeValidator(find_reference), NamesFile] = None
    log: Annotated[FileByContent | None, BeforeValidator(find_log), NamesFile] = None
    review: Annotated[tuple[Decision, ...], BeforeValidator(_review), NamesFile] = ()

    @model_validator(mode="after")
    def _has_one_replacement_for_a_word(self) -> Self:
        self.with_accepted_rules()
        return self

    def with_accepted_rules(self) -> Self:
        """These settings, with the review's accepted rewrites among the rules, and its refused ones taken out."""
        refused = {
            pair
            for decision in self.review
            if not decision.accepted
            for pair in decision.directions
        }
        rules = {typed: new for typed, new in self.rules if (typed, new.lower()) not in refused}
        for typed, replacement, kind, accepted in self.review:
            if (
                accepted
                and kind == "rewrite"
                and rules.setdefault(typed, replacement) != replacement
            ):
                raise InputError(
                    f'"{typed}" has two replacements, "{rules[typed]}" and "{replacement}". Refuse one.'
                )
        return self.model_copy(update={"rules": tuple(rules.items())})
