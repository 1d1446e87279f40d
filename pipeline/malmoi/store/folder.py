"""The output folder: where everything lies, the lock, and the switch that makes a build live.

malmoi.json                    the format version and the live build's id
builds/ID.json                 one manifest per build
stages/STAGE/FINGERPRINT/      output.json and TABLE.parquet; never changed once there
cache/KEY/                     work saved as a stage goes
downloads/                     copies of a bucket's objects
drafts/                        unfinished files; emptied by the next build
damaged/                       what `verify` set aside; emptied by the next pruning
"""

import json
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel

from malmoi.errors import BuildRunningError, DamagedError, InputError, MalmoiError, hint
from malmoi.store.cache import Cache
from malmoi.store.digest import fingerprint
from malmoi.store.manifest import FORMAT, Manifest, Output, Pointer
from malmoi.store.tables import StoredTable
from malmoi.store.writer import table_path
from malmoi.support.files import flush, replacing, user_path

_MANIFEST = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}\.json")
_DRAFT = re.compile(r"\.?[0-9a-f]{32}(\.draft)?")
# What may lie in a folder that is not yet ours.
_HARMLESS = {
    "malmoi.lock",
    ".DS_Store",
    ".gitignore",
    ".gitkeep",
    "Thumbs.db",
    "desktop.ini",
    "lost+found",
}


class Folder:
    def __init__(self, path: str | Path) -> None:
        self.path = user_path(path).absolute()
        self.pointer = self.path / "malmoi.json"
        self._drafts = self.path / "drafts"

    def live_id(self) -> str | None:
        if not self.pointer.is_file() and not self.manifest_paths():
            return None
        return _read(self.pointer, Pointer).live

    def live(self) -> Manifest | None:
        live_id = self.live_id()
        if not live_id:
            return None
        return _read(self.manifest_path(live_id), Manifest)

    def manifest(self, build: str | None = None) -> Manifest:
        """The named build, or the live one."""
        known = [path.stem for path in self.manifest_paths()]
        if build in known:
            return _read(self.manifest_path(str(build)), Manifest)
        if build is not None and known:
            raise InputError(f'{self.path} has no build "{build}". {hint(build, known)}')
        live = self.live()
        if live is None:
            raise InputError(
                f"{self.path} holds no live build. Make one: malmoi build FILE --out {self.path}"
            )
        return live

    def builds(self) -> list[Manifest]:
        """Those that can be read, the oldest first."""
        builds = []
        for path in self.manifest_paths():
            with suppress(MalmoiError):
                builds.append(_read(path, Manifest))
        return sorted(builds, key=lambda build: build.number)

    def before(self, build: Manifest) -> str | None:
        """The last build that was live before this one was made, and was not rolled back."""
        for other in reversed(self.builds()):
            if other.number < build.number and other.is_good:
                return other.build
        return None

    def open_tables(self, output: Output) -> dict[str, StoredTable]:
        path = self.output_path(output)
        return {
            name: StoredTable(table_path(path, name), table.rows, list(table.columns), table.coded)
            for name, table in output.tables.items()
        }

    def find(self, planned: Output) -> Output | None:
        """The stored output with the same fingerprint, if all its files are there."""
        path = self.output_path(planned)
        output = read_output(path)
        if output is None:
            return None
        for name, table in output.tables.items():
            try:
                size = table_path(path, name).stat().st_size
            except FileNotFoundError:
                return None
            if size != table.bytes:
                return None
        return output

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the lock, which the system releases if the process dies. The methods below need it."""
        self._refuse_foreign_files()
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / "malmoi.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise BuildRunningError(
                f"Another build is writing to {self.path}. Wait until it ends."
            ) from None
        try:
            if not self.pointer.exists() and not self.manifest_paths():
                _write(self.pointer, Pointer())
            with suppress(DamagedError):  # that is for `verify` to mend
                _read(self.pointer, Pointer)  # touch nothing of a newer format
            self._clear_drafts()
            yield
        finally:
            lock.release()

    def cache(self, key: object) -> Cache:
        return self.cache_named(fingerprint(key))

    def cache_named(self, name: str) -> Cache:
        return Cache(self.path / "cache" / name, drafts=self._drafts)

    @contextmanager
    def draft(self) -> Iterator[Path]:
        path = self._drafts / uuid.uuid4().hex
        path.mkdir()
        try:
            yield path
        finally:
            shutil.rmtree(path, ignore_errors=True)

    def keep(self, output: Output, draft: Path) -> None:
        """Make a finished draft appear, by one rename."""
        _write(draft / "output.json", output)
        path = self.output_path(output)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists():  # an output that lost a file
            record_last = sorted(draft.iterdir(), key=lambda file: file.suffix == ".json")
            for file in record_last:
                file.replace(path / file.name)
            flush(path)
        else:
            draft.rename(path)
        for parent in (path.parent, path.parent.parent, self.path):
            flush(parent)

    def record(self, manifest: Manifest) -> None:
        _write(self.manifest_path(manifest.build), manifest, self._drafts)

    def switch_to(self, build: str | None) -> None:
        _write(self.pointer, Pointer(live=build), self._drafts)

    def is_ours(self) -> bool:
        """Also where malmoi.json is lost or damaged, but not where it is someone else's file."""
        if self.manifest_paths() or (self.pointer.exists() and self._drafts.exists()):
            return True
        with suppress(DamagedError):
            _read(self.pointer, Pointer)
            return True
        return False

    def _clear_drafts(self) -> None:
        self._drafts.mkdir(exist_ok=True)
        for path in self._drafts.iterdir():
            if not _DRAFT.fullmatch(path.name):
                continue
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()

    def _refuse_foreign_files(self) -> None:
        if self.path.is_file():
            raise InputError(f"{self.path} is a file. Pass --out with a folder.")
        names = {entry.name for entry in self.path.glob("*") if entry.suffix != ".draft"}
        names -= _HARMLESS
        if names and not self.is_ours():
            raise InputError(
                f"{self.path} holds files that malmoi did not write, such as {min(names)}. "
                "Pass --out with a new or empty folder."
            )

    def output_path(self, output: Output) -> Path:
        return self.path / "stages" / output.stage / output.fingerprint

    def manifest_path(self, build: str) -> Path:
        return self.path / "builds" / f"{build}.json"

    def manifest_paths(self) -> list[Path]:
        return sorted(path for path in self.path.glob("builds/*") if _MANIFEST.fullmatch(path.name))


def read_output(path: Path) -> Output | None:
    try:
        return Output.model_validate_json((path / "output.json").read_bytes())
    except (OSError, ValueError):
        return None


def _write(path: Path, record: BaseModel, drafts: Path | None = None) -> None:
    with replacing(path, drafts) as draft:
        draft.write_text(record.model_dump_json(indent=1), encoding="utf-8")


def _read[Record: BaseModel](path: Path, kind: type[Record]) -> Record:
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise MalmoiError(
                f"{path} is in format {content['format']}, and this malmoi reads up to {FORMAT}. Upgrade malmoi."
            )
        return kind.model_validate(content)
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        raise DamagedError(f"{path} is damaged or missing. Run malmoi verify.") from None
