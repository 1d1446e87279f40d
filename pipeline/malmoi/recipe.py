"""A build's choices: read from a TOML recipe, overridden by flags, and checked."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ByteSize, Field, ValidationError, field_validator

from malmoi.builds.gate import GateSettings
from malmoi.errors import InputError, hint
from malmoi.inputs.text import read_text
from malmoi.inputs.urls import scheme_of
from malmoi.settings import MayNameAFolder, Names, NamesFile, Settings
from malmoi.stages import STAGES
from malmoi.store.machine import all_cores, half_the_memory
from malmoi.store.manifest import KEEP
from malmoi.support.files import user_path

# documents.text and the like may stand at the top of a recipe.
_COLUMNS = ("text", "id", "label", "date", "encoding")
_SQLITE = "sqlite:///"  # a path follows


class RunSettings(Settings):
    """The choices that belong to no stage."""

    sources: tuple[str, ...] = Field(default=(), repr=False)  # a URL may hold credentials
    out: str | None = None
    only: Names = ()
    workers: int = Field(default_factory=all_cores, ge=1, le=1024)
    memory: ByteSize = Field(default_factory=lambda: ByteSize(half_the_memory()))
    cluster: str | None = None
    keep: int = Field(default=KEEP, ge=1)  # builds

    @field_validator("out")
    @classmethod
    def _is_no_url(cls, out: str | None) -> str | None:
        if out and re.match(r"[\w+]{2,}:/", out):  # as a Path, a URL keeps one slash
            raise ValueError("A build is written to a local folder, not to a URL.")
        return out

    @field_validator("memory")
    @classmethod
    def _holds_kiwi(cls, memory: ByteSize) -> ByteSize:
        if memory < 10**9:
            raise ValueError(
                "Kiwi and the libraries alone need most of 1GB. Give at least that, with its unit."
            )
        return memory

    @field_validator("only")
    @classmethod
    def _are_stages(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if name not in STAGES:
                raise ValueError(f'"{name}" is not a stage. {hint(name, STAGES)}')
        return names


@dataclass(frozen=True)
class Recipe:
    run: RunSettings
    gate: GateSettings
    stages: dict[str, Settings]
    named: frozenset[str]  # the stages that have a section or a setting, or stand in --only


def make_recipe(file: Path | None, overrides: Mapping[str, Any]) -> Recipe:
    """`overrides` holds top-level keys, `stage.key` keys or a mapping per stage.

    None means "not given".
    """
    values = _read(file) if file else {}
    values.update(_flatten(overrides))
    sections = _by_section(values)

    stages = {}
    for name, stage in STAGES.items():
        stages[name] = _checked(stage.settings, sections[name], prefix=f"{name}.")
    run = _checked(RunSettings, sections[""], prefix="")
    gate = _checked(GateSettings, sections["gate"], prefix="gate.")
    named = {path.partition(".")[0] for path in values}
    return Recipe(run, gate, stages, frozenset([*named, *run.only]))


def _by_section(values: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Sort `section.key` values into their sections, and refuse unknown names. The top is ""."""
    schemas: dict[str, type[Settings]] = {"": RunSettings, "gate": GateSettings}
    for name, stage in STAGES.items():
        schemas[name] = stage.settings

    sections: dict[str, dict[str, Any]] = {name: {} for name in schemas}
    for path, value in values.items():
        if path in schemas and value == {}:
            continue
        section, _, key = path.rpartition(".")
        if section not in sections:
            raise InputError(f'"{section}" is not a stage. {hint(section, STAGES)}')
        keys = schemas[section].model_fields
        if key not in keys:
            valid = [f"{section}.{name}" for name in keys] if section else [*keys, *_COLUMNS]
            raise InputError(f'"{path}" is not a setting. {hint(path, valid)}')
        sections[section][key] = value
    return sections


def _flatten(values: Mapping[str, Any]) -> dict[str, Any]:
    """`{"lm": {"order": 4}}` becomes `{"lm.order": 4}`. A stage's empty section stays, since it names the stage."""
    flat = {}
    for key, value in values.items():
        if value is None:
            continue
        if isinstance(value, Mapping) and "." not in key and (value or key not in STAGES):
            for inner_key, setting in value.items():
                flat[f"{key}.{inner_key}"] = setting
        elif key in _COLUMNS:
            flat[f"documents.{key}"] = value
        else:
            flat[key] = value
    return flat


def _read(file: Path) -> dict[str, Any]:
    try:
        values = _flatten(tomllib.loads(read_text(file)))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{file} is not valid TOML: {error}. "
            "Use straight quotes, and single ones for 'C:\\data'."
        ) from None

    for name, value in values.items():
        if name == "sources":
            sources = value if isinstance(value, list) else [value]
            values[name] = [_beside(file, source) for source in sources]
        elif name == "out" or _is_marked(name, NamesFile):
            values[name] = _beside(file, value)
        elif _is_marked(name, MayNameAFolder) and Path(str(_beside(file, value))).is_dir():
            values[name] = str(Path(str(_beside(file, value))).absolute())
    return values


def _is_marked(setting: str, mark: type) -> bool:
    section, _, key = setting.rpartition(".")
    if section not in STAGES:
        return False
    field = STAGES[section].settings.model_fields.get(key)
    return field is not None and mark in field.metadata


def _beside(recipe_file: Path, value: object) -> object:
    """A path in a recipe starts from the recipe's folder. URLs and other values stay as they are."""
    if not isinstance(value, str):
        return value
    if value.startswith(_SQLITE):
        return f"{_SQLITE}{_beside(recipe_file, value.removeprefix(_SQLITE))}"
    if scheme_of(value):
        return value
    return os.path.normpath(recipe_file.parent / user_path(value))


def _checked[S: Settings](schema: type[S], values: Mapping[str, Any], prefix: str) -> S:
    try:
        return schema.model_validate(values)
    except ValidationError as invalid:
        raise InputError(_explain(invalid, prefix)) from None


def _explain(invalid: ValidationError, prefix: str) -> str:
    error = invalid.errors()[0]
    key = error["loc"][0] if error["loc"] else ""  # a check of a whole section has no key
    name = f"{prefix}{key}"
    if error["type"] == "value_error":  # from a validator of ours, with its own advice
        return f"{name.rstrip('.')}: {error['ctx']['error']}"
    if error["type"] == "literal_error":
        choices = re.findall("'(.*?)'", error["ctx"]["expected"])
        advice = hint(str(error["input"]), choices)
    else:
        advice = f"{error['msg']}."
    return f"{name} cannot be {error['input']!r}. {advice}"
