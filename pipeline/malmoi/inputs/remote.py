"""Turns URLs into sources: the objects of buckets, and the results of a query."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from malmoi.errors import InputError
from malmoi.inputs.archives import is_archive, members_of
from malmoi.inputs.bucket import Bucket
from malmoi.inputs.database import query_source
from malmoi.inputs.downloads import Copy, Downloads
from malmoi.inputs.formats import SUFFIXES, format_of, read_file
from malmoi.inputs.settings import DocumentsSettings
from malmoi.inputs.sources import Source
from malmoi.inputs.text import Opener
from malmoi.inputs.urls import scheme_of, without_credentials


def remote_sources(
    urls: Sequence[str],
    settings: DocumentsSettings,
    downloads: Downloads,
    scratch: Path,
    warn: Callable[[str], None],
) -> list[Source]:
    buckets = [url for url in urls if scheme_of(url) == "s3"]
    databases = [url for url in dict.fromkeys(urls) if url not in buckets]
    if settings.query and not databases:
        warn("documents.query is not used, since no source is a database.")
    sources = _query_sources(databases, settings, scratch)

    objects = _Objects(settings, downloads)
    for url in buckets:
        objects.add(Bucket(url))
    downloads.remove_others()
    if unknown := objects.unknown:
        warn(f"Left out {len(unknown):,} objects in no known format, such as {unknown[0]}.")
    return [*sources, *objects.sources]


def _query_sources(urls: Sequence[str], settings: DocumentsSettings, scratch: Path) -> list[Source]:
    sources = []
    for number, url in enumerate(urls, start=1):
        if not settings.query:
            raise InputError(
                f"A source that begins with {scheme_of(url)}:// is read as a database, and needs its SQL: "
                '--set documents.query="SELECT id, text FROM reviews". Download any other URL first.'
            )
        name = f"query {number}" if len(urls) > 1 else "query"
        sources.append(query_source(url, settings.query, name, scratch))
    return sources


class _Objects:
    """Gathers the objects of several URLs, each once."""

    def __init__(self, settings: DocumentsSettings, downloads: Downloads) -> None:
        self._settings = settings
        self._downloads = downloads
        self._seen: set[str] = set()
        self.sources: list[Source] = []
        self.unknown: list[str] = []  # those in no known format

    def add(self, bucket: Bucket) -> None:
        readable = []
        for found in bucket.objects():
            if is_archive(Path(found.key)) or self._has_format(found.key):
                readable.append(found)
            else:
                self.unknown.append(bucket.url_of(found.key))
        if not readable:
            url = without_credentials(bucket.url_of(bucket.path))
            raise InputError(f"{url} holds no object that ends in {', '.join(SUFFIXES)}.")

        new = [found for found in readable if bucket.url_of(found.key) not in self._seen]
        for found, copy in zip(new, self._downloads.copies_of(bucket, new), strict=True):
            url = bucket.url_of(found.key)
            self._seen.add(url)
            for name, file in self._files_in(copy, url):
                self.sources.append(Source(name, copy.checksum, partial(read_file, file, name)))

    def _files_in(self, copy: Copy, url: str) -> Iterator[tuple[str, Path | Opener]]:
        if not is_archive(Path(url)):
            yield url, copy.path
            return
        for member in members_of(copy.path):
            name = unicodedata.normalize("NFC", f"{url}/{member.name}")
            if self._has_format(name):
                yield name, member.open
            else:
                self.unknown.append(name)

    def _has_format(self, name: str) -> bool:
        return bool(self._settings.format or format_of(name))
