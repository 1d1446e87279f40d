"""The base of every stage's typed settings."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from malmoi.support.files import user_path


class Settings(BaseModel):
    """A stage's own choices. A setting that names a file holds the file's content, never its path:
    so the content decides the fingerprint, and a build serves without the file."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def split_commas(value: Any) -> Any:
    return (
        [item.strip() for item in value.split(",") if item.strip()]
        if isinstance(value, str)
        else value
    )


Names = Annotated[tuple[str, ...], BeforeValidator(split_commas)]


class NamesFile:
    """Marks a setting that may be given as a file's path, which a recipe takes as relative to itself."""


class MayNameAFolder:
    """The same for a setting that is a name, unless a folder of that name lies beside the recipe."""


def as_path(value: Any) -> Path | None:
    return user_path(value) if isinstance(value, str | Path) else None


class FileByContent(Settings):
    """A file that a stage reads when it runs, and that is known by its content."""

    checksum: str
    path: Path | None = Field(default=None, exclude=True)  # no part of the fingerprint
