"""How the sources are read: the settings of the documents stage."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from malmoi.settings import Settings

LONGEST_TEXT = 20_000_000  # characters in a document

Format = Literal["csv", "tsv", "json", "text", "wiki", "parquet", "excel"]


class DocumentsSettings(Settings):
    text: Annotated[
        tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
    ] = ()
    id: str | None = None
    label: str | None = None
    date: str | None = None
    header: bool = True  # without one, the columns are column_1, column_2 and so on
    format: Format | None = None
    encoding: str | None = None
    sheet: str | None = None
    # A share of the rows. By default 5%, or 10 rows if that is more.
    max_rejected: float | None = Field(default=None, ge=0, le=1)
    unit: Literal["line", "file"] = "line"  # what one document is in a text file
    query: str | None = None  # the SQL for a source that is a database
    repeated_ids: Literal["keep", "latest"] = "keep"
    version: str | None = None  # the column that tells which row of an id is the latest
    deleted: str | None = None  # the column that marks a row as a deletion
    # The default is left out of the fingerprint, so outputs from before this setting are reused.
    duplicates: Literal["keep", "exact", "near"] = Field(
        default="keep", exclude_if=lambda value: value == "keep"
    )

    @property
    def has_corrections(self) -> bool:
        """Whether a row can remove another."""
        return self.repeated_ids == "latest" or self.deleted is not None

    @model_validator(mode="after")
    def _latest_needs_ids(self) -> Self:
        if self.repeated_ids == "latest" and self.id is None:
            raise ValueError("repeated_ids=latest needs the id column. Pass --id COL.")
        return self
