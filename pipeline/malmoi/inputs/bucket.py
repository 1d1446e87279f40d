"""Lists and downloads the objects that an `s3://` URL names, through boto3."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from malmoi.errors import InputError, MalmoiError
from malmoi.inputs.archives import is_hidden
from malmoi.inputs.urls import without_credentials

_URL = re.compile(
    r"s3://(?:(?P<key>[^:/@]+):(?P<secret>[^@]+)@)?(?P<bucket>[\w.-]+)(?:/(?P<path>.*))?",
    re.IGNORECASE,
)
_WILDCARD = re.compile(r"[*?[]")
_SECRET_VARIABLES = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
_UNCHANGED = "The live build is unchanged."


class Object(NamedTuple):
    key: str
    etag: str
    size: int


class Bucket:
    def __init__(self, url: str) -> None:
        parts = _URL.fullmatch(url.strip())
        if parts is None:
            raise InputError(
                "The bucket's URL cannot be read. Write s3://BUCKET/PREFIX, perhaps with KEY:SECRET@ before the bucket."
            )
        try:
            import boto3
        except ImportError:
            raise InputError(
                'Reading a bucket needs boto3. Install malmoi with its extra: pip install ".[s3]"'
            ) from None

        self.path = parts["path"] or ""
        self._name = parts["bucket"]
        key = unquote(parts["key"] or "") or None
        secret = unquote(parts["secret"] or "") or None
        self._secrets = [
            key,
            secret,
            *(os.environ.get(name, "").strip() for name in _SECRET_VARIABLES),
        ]
        with self._naming_faults(self.path):
            self._client: Any = boto3.Session(key, secret).client("s3")

    def url_of(self, key: str) -> str:
        """Without credentials."""
        return f"s3://{self._name}/{key}"

    def objects(self) -> list[Object]:
        """The object that the URL names, or all that lie under it, or under what its glob matches."""
        prefix = _WILDCARD.split(self.path)[0]
        listed = []
        is_whole = False
        with self._naming_faults(self.path):
            paginator = self._client.get_paginator("list_objects_v2")
            for page in paginator.paginate(Bucket=self._name, Prefix=prefix):
                for entry in page.get("Contents", ()):
                    listed.append(Object(entry["Key"], entry["ETag"], entry["Size"]))
                is_whole = page.get("IsTruncated") is False
        if not is_whole:
            raise MalmoiError(
                f"The listing of {self.url_of(self.path)} was cut short. {_UNCHANGED}"
            )
        return [found for found in listed if self._is_named(found.key)]

    def download(self, listed: Object, path: Path) -> None:
        """Fails if the object has changed since it was listed."""
        with self._naming_faults(listed.key), path.open("wb") as file:
            reply = self._client.get_object(Bucket=self._name, Key=listed.key, IfMatch=listed.etag)
            with reply["Body"]:
                shutil.copyfileobj(reply["Body"], file)
        if path.stat().st_size != listed.size:
            raise MalmoiError(
                f"The download of {self.url_of(listed.key)} was cut short. {_UNCHANGED}"
            )

    def _is_named(self, key: str) -> bool:
        if key.endswith("/"):  # the marker of a folder
            return False
        folder = self.path.rstrip("/")
        patterns = folder.split("/") if folder else []
        return _matches(patterns, key.split("/"))

    @contextmanager
    def _naming_faults(self, key: str) -> Iterator[None]:
        from botocore.exceptions import BotoCoreError, ClientError
        from botocore.parsers import ResponseParserError
        from urllib3.exceptions import HTTPError

        url = self.url_of(key)
        try:
            yield
        except ClientError as error:
            # Only its code: a server's own words may repeat the request's key.
            code = error.response.get("Error", {}).get("Code")
            if code == "NoSuchBucket":
                raise InputError(f'The bucket "{self._name}" does not exist.') from None
            if code in ("NoSuchKey", "PreconditionFailed"):
                raise MalmoiError(
                    f"{url} changed while the build was running. Build again once it is complete."
                ) from None
            raise MalmoiError(f"Cannot read {url}: the server says {code}. {_UNCHANGED}") from None
        except ResponseParserError:
            raise MalmoiError(f"Cannot read {url}: the reply is not whole. {_UNCHANGED}") from None
        except (BotoCoreError, HTTPError, ValueError) as error:
            reason = without_credentials(str(error), self._secrets).rstrip(".")
            raise MalmoiError(f"Cannot read {url}: {reason}. {_UNCHANGED}") from None


def _matches(patterns: Sequence[str], names: Sequence[str]) -> bool:
    """As with files: `*` stays within a folder, `**` does not, and hidden names must be spelt out."""
    if not patterns:
        return not any(map(is_hidden, names))
    if not names:
        return False
    pattern, name = patterns[0], names[0]
    if pattern == "**":
        return _matches(patterns[1:], names) or (
            not is_hidden(name) and _matches(patterns, names[1:])
        )
    is_match = name == pattern or (fnmatchcase(name, pattern) and not is_hidden(name))
    return is_match and _matches(patterns[1:], names[1:])
