"""Local copies of a bucket's objects, which stay from one night to the next.

A copy is named by its object's fingerprint and its own checksum, so no list of them has to be kept right.
"""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from malmoi.inputs.bucket import Bucket, Object
from malmoi.store.digest import fingerprint
from malmoi.support.files import checksum

_COPY = re.compile(r"[0-9a-f]{24}-[0-9a-f]{64}")
_AT_ONCE = 8  # downloads


class Copy(NamedTuple):
    path: Path
    checksum: str


class Downloads:
    def __init__(self, folder: Path, scratch: Path, *, is_read_only: bool) -> None:
        """If `folder` is only to be read, new copies stay in `scratch`."""
        self._folder = folder
        self._scratch = scratch
        self._is_read_only = is_read_only
        self._earlier = [path for path in folder.glob("*") if _COPY.fullmatch(path.name)]
        self._by_object = {path.name.partition("-")[0]: path for path in self._earlier}
        self._needed: set[Path] = set()

    def copies_of(self, bucket: Bucket, objects: Sequence[Object]) -> list[Copy]:
        with ThreadPoolExecutor(_AT_ONCE) as threads:
            copies = list(threads.map(partial(self._copy_of, bucket), objects))
        self._needed.update(copy.path for copy in copies)
        return copies

    def remove_others(self) -> None:
        """The copies that nobody has asked for: their objects have changed or gone."""
        if self._is_read_only:
            return
        for path in set(self._earlier) - self._needed:
            path.unlink(missing_ok=True)
        with suppress(OSError):
            self._folder.rmdir()  # if it is empty

    def _copy_of(self, bucket: Bucket, listed: Object) -> Copy:
        name = fingerprint([bucket.url_of(listed.key), listed.etag, listed.size])
        if earlier := self._by_object.get(name):
            content = checksum(earlier)
            if earlier.name.endswith(content):  # or else it is damaged
                return Copy(earlier, content)

        draft = self._scratch / name
        bucket.download(listed, draft)
        content = checksum(draft)
        if self._is_read_only:
            return Copy(draft, content)
        self._folder.mkdir(exist_ok=True)
        return Copy(draft.replace(self._folder / f"{name}-{content}"), content)
