"""A build's choices: read from a TOML recipe, overridden by flags, and checked."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ByteSize, Field, ValidationError, field_validator

from malmoi.builds.gate import GateSettings
from malmoi.errors import InputError, hint
from malmoi.inputs.text import read_text
from malmoi.settings import Names, NamesFile, Settings
from malmoi.stages import STAGES
from malmoi.store.machine import all_cores, half_the_memory
from malmoi.store.manifest import KEEP
from malmoi.support.files import user_path

S = TypeVar("S", bound=Settings)

_COLUMNS = (
    "text",
    "id",
    "label",
    "date",
    "encoding",
)  # documents.text and the like may stand at the top


class RunSettings(Settings):
    """The choices that belong to no stage."""

    sources: tuple[str, ...] = ()
    out: str | None = None
    only: Names = ()
    workers: int = Field(default_factory=all_cores, ge=1, le=1024)
    memory: ByteSize = Field(default_factory=lambda: ByteSize(half_the_memory()))
    cluster: str | None = None
    keep: int = Field(default=KEEP, ge=1)  # builds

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


def make_recipe(file: Path | None, overrides: Mapping[str, Any]) -> Recipe:
    """`overrides` holds top-level keys, `stage.key` keys or a mapping per stage. None means "not given"."""
    values = (_read(file) if file else {}) | _flatten(overrides)
    kinds: dict[str, type[Settings]] = {
        "": RunSettings,
        "gate": GateSettings,
        **{name: stage.settings for name, stage in STAGES.items()},
    }
    sections: dict[str, dict[str, Any]] = {name: {} for name in kinds}
    for path, value in values.items():
        section, _, key = path.rpartition(".")
        if section not in sections:
            raise InputError(f'"{section}" is not a stage. {hint(section, STAGES)}')
        valid = list(kinds[section].model_fields)
        if key not in valid:
            valid = [f"{section}.{name}" for name in valid] if section else [*valid, *_COLUMNS]
            raise InputError(f'"{path}" is not a setting. {hint(path, valid)}')
        sections[section][key] = value
    stages = {
        name: _checked(stage.settings, sections[name], f"{name}.") for name, stage in STAGES.items()
    }
    return Recipe(
        _checked(RunSettings, sections[""], ""),
        _checked(GateSettings, sections["gate"], "gate."),
        stages,
    )


def _flatten(values: Mapping[str, Any]) -> dict[str, Any]:
    flat = {}
    for key, value in values.items():
        if isinstance(value, Mapping) and "." not in key:
            flat.update({f"{key}.{inner}": setting for inner, setting in value.items()})
        elif value is not None:
            flat[f"documents.{key}" if key in _COLUMNS else key] = value
    return flat


def _read(file: Path) -> dict[str, Any]:
    try:
        values = _flatten(tomllib.loads(read_text(file)))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{file} is not valid TOML: {error}. Use straight quotes, and single ones for 'C:\\data'."
        ) from None

    def beside_recipe(path: object) -> object:
        return os.path.normpath(file.parent / user_path(path)) if isinstance(path, str) else path

    for path, value in values.items():
        section, _, key = path.rpartition(".")
        field = STAGES[section].settings.model_fields.get(key) if section in STAGES else None
        if path == "sources":
            values[path] = list(map(beside_recipe, value if isinstance(value, list) else [value]))
        elif path == "out" or (field and NamesFile in field.metadata):
            values[path] = beside_recipe(value)
    return values


def _checked(kind: type[S], values: Mapping[str, Any], prefix: str) -> S:
    try:
        return kind.model_validate(values)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        name = prefix + ".".join(map(str, error["loc"][:1]))
        if error["type"] == "value_error":
            raise InputError(f"{name.rstrip('.')}: {error['ctx']['error']}") from None
        advice = f"{error['msg']}."
        if error["type"] == "literal_error":
            advice = hint(str(error["input"]), re.findall("'(.*?)'", error["ctx"]["expected"]))
        raise InputError(f"{name} cannot be {error['input']!r}. {advice}") from None
