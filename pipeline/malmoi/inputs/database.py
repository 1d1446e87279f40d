"""A query's result as a source, through SQLAlchemy.

The query runs once. Its rows wait in a scratch file, since only their checksum tells whether they are needed.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from malmoi.errors import InputError, MalmoiError
from malmoi.inputs.dates import KOREA
from malmoi.inputs.readers.rows import Rows, as_string, distinct_names, joined, nested_rows
from malmoi.inputs.sources import Source
from malmoi.inputs.urls import HIDDEN, without_credentials
from malmoi.store.digest import fingerprint
from malmoi.support.batches import batches_by_size
from malmoi.support.files import user_path

if TYPE_CHECKING:
    from sqlalchemy import URL, Connection, Engine

_EXTRA = 'Install malmoi with its extra: pip install ".[sql]"'
# A server that has vanished fails the night within minutes. The URL may say otherwise.
_POSTGRESQL_OPTIONS = {
    "connect_timeout": "30",
    "keepalives_idle": "60",
    "keepalives_interval": "10",
}
_USER = re.compile(r"""\b(user|role) (["']).*?\2""")
_ROWS_AT_ONCE = 1000
_BATCH_BYTES = 4_000_000


def query_source(url: str, query: str, name: str, scratch: Path) -> Source:
    """`name` stands for the URL in the build, so that a new password or host changes nothing."""
    path = scratch / f"{fingerprint(name)}.arrow"
    total = 0  # of the rows' hashes, which their order does not change
    with _connected(url) as connection:
        # Without parameters, the query's % and : mean what they do in SQL.
        connection = connection.execution_options(yield_per=_ROWS_AT_ONCE, no_parameters=True)
        with closing(connection.exec_driver_sql(query)) as result:
            if not result.returns_rows:
                raise InputError("documents.query gives no rows. Write a SELECT.")
            names = distinct_names(result.keys())
            schema = pa.schema(dict.fromkeys(names, pa.large_string()))
            with pa.OSFile(str(path), "wb") as file, pa.ipc.new_stream(file, schema) as writer:
                for block in result.partitions(_ROWS_AT_ONCE):
                    total += _write_block(block, schema, writer)
    return Source(name, fingerprint([names, total]), lambda settings: _read(path))


def _write_block(block: Sequence[Any], schema: pa.Schema, writer: Any) -> int:
    """Gives the sum of the rows' hashes."""
    columns = list(zip(*block, strict=True))
    texts = [[_as_text(value) for value in column] for column in columns]
    nested = dict(zip(schema.names, map(nested_rows, columns), strict=True))
    writer.write_batch(pa.record_batch(texts, schema), {"nested": json.dumps(nested)})
    hashes = (blake2b(repr(row).encode(), digest_size=16) for row in zip(*texts, strict=True))
    return sum(int.from_bytes(row_hash.digest()) for row_hash in hashes)


def _as_text(value: Any) -> str | None:
    if value is None or type(value) is str:
        return value
    if isinstance(value, datetime) and value.tzinfo:
        value = value.astimezone(KOREA)  # or else its day would depend on the session's time zone
    elif isinstance(value, bytes | memoryview):
        value = bytes(value).decode(errors="backslashreplace")
    return as_string(value)


def _read(path: Path) -> Iterator[Rows]:
    with pa.OSFile(str(path)) as file:
        stored = pa.ipc.open_stream(file).iter_batches_with_custom_metadata()
        blocks = (_rows(batch, json.loads(metadata["nested"])) for batch, metadata in stored)
        for batch in batches_by_size(blocks, lambda rows: rows.table.nbytes, _BATCH_BYTES):
            yield joined(batch)


def _rows(batch: pa.RecordBatch, nested: dict[str, list[int]]) -> Rows:
    """Every line is 0, since nothing may depend on the order of a query's rows."""
    nested = {name: rows for name, rows in nested.items() if rows}
    return Rows(pa.table(batch), [0] * len(batch), nested=nested)


@contextmanager
def _connected(given: str) -> Iterator["Connection"]:
    """Read-only in PostgreSQL and SQLite. Nothing is ever committed."""
    try:
        from sqlalchemy.exc import SQLAlchemyError
    except ImportError:
        raise InputError(f"Reading a database needs SQLAlchemy. {_EXTRA}") from None

    url = _parsed(given)
    try:
        with _engine(url).connect() as connection:
            if connection.dialect.name == "postgresql":
                connection.execution_options(postgresql_readonly=True)
            elif connection.dialect.name == "sqlite":
                connection.exec_driver_sql("PRAGMA query_only = ON")
            yield connection
    except SQLAlchemyError as error:
        raise _explained(error, url) from None


def _parsed(given: str) -> "URL":
    from sqlalchemy import make_url
    from sqlalchemy.exc import ArgumentError

    invalid = InputError(
        "The database's URL cannot be read. Its form is DIALECT://USER:PASSWORD@HOST:PORT/DATABASE."
    )
    try:
        url = make_url(given.strip())
    except (ArgumentError, ValueError):
        raise invalid from None

    if url.get_backend_name() == "sqlite":
        path = user_path(url.database or "")
        if not path.is_file():  # SQLite would make it
            raise InputError(
                f'The SQLite file "{path}" does not exist. '
                "Write sqlite:///relative/path.db or sqlite:////absolute/path.db."
            )
        return url.set(database=str(path))
    # A piece of the password would be taken for the host, and be sent to a name server.
    if given.count("@") > 1 or re.search(r"\?\w+=.*@", given):
        raise InputError("In the database's URL, write an @ that does not precede the host as %40.")
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    if url.drivername == "postgresql+psycopg":
        url = url.set(query={**_POSTGRESQL_OPTIONS, **url.query})
    return url


def _engine(url: "URL") -> "Engine":
    from sqlalchemy import NullPool, create_engine
    from sqlalchemy.exc import NoSuchModuleError

    try:
        return create_engine(url, poolclass=NullPool)
    except NoSuchModuleError:
        raise InputError(
            f'SQLAlchemy knows no database "{url.drivername}". Install its dialect, '
            "or name files, or a URL that begins with postgresql, sqlite or s3."
        ) from None
    except ImportError as error:
        is_ours = url.drivername == "postgresql+psycopg"
        advice = _EXTRA if is_ours else "Install it, or name another, as in mysql+pymysql."
        raise InputError(f"The database's driver is missing ({error}). {advice}") from None


def _explained(error: Exception, url: "URL") -> MalmoiError:
    """A wrong query is the user's to mend. Anything else may pass on the next try."""
    from sqlalchemy.exc import DataError, ProgrammingError

    cause = getattr(error, "orig", None) or error
    first_line = " ".join(str(cause).partition("\n")[0].split()).rstrip(".")
    secrets = [url.password, *url.normalized_query.get("password", ())]
    reason = without_credentials(_USER.sub(rf"\1 {HIDDEN}", first_line), secrets)
    is_wrong_sqlite = getattr(cause, "sqlite_errorname", "") in ("SQLITE_ERROR", "SQLITE_READONLY")
    if isinstance(error, ProgrammingError | DataError) or is_wrong_sqlite:
        return InputError(f"The database refuses documents.query or the URL: {reason}.")
    return MalmoiError(f"The database cannot be read: {reason}. The live build is unchanged.")
