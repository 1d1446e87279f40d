"""The JSON records of the store: what a stage wrote, and which outputs make a build."""

from typing import Any

from pydantic import BaseModel

FORMAT = 1
KEEP = 3  # builds, by default


class TableRecord(BaseModel):
    rows: int
    columns: dict[str, str]  # name: digest of the content
    coded: list[str]  # the string columns to read as integer codes
    bytes: int
    sha256: str


class Output(BaseModel):
    stage: str
    fingerprint: str
    version: int
    settings: dict[str, Any]
    libraries: dict[str, str]  # a library's version, or the checksum of one of malmoi's data files
    inputs: dict[str, str]  # "table.column" or a source's name: its hash
    tables: dict[str, TableRecord] = {}
    skipped: str | None = None  # why the stage wrote nothing
    notes: list[str] = []
    seconds: float = 0.0
    caches: list[str] = []  # those that it used, which pruning leaves


class Manifest(BaseModel):
    format: int = FORMAT
    build: str
    created: str
    number: int = 0  # orders the builds, which a clock that is set back would not
    malmoi: str
    stages: dict[str, Output]
    held: list[str] = []  # why it was not allowed to go live
    rolled_back: bool = False
    keep: int = KEEP  # builds, as its recipe said

    @property
    def is_good(self) -> bool:
        """Whether it may become live again without being named."""
        return not self.held and not self.rolled_back

    def has(self, stage: str) -> bool:
        return stage in self.stages and not self.stages[stage].skipped

    @property
    def documents(self) -> int:
        return self.stages["documents"].tables["documents"].rows


class Pointer(BaseModel):
    """The content of `malmoi.json`. Replacing this one file is what makes a build go live."""

    format: int = FORMAT
    live: str | None = None
