"""Follows a folder's live build.

A new one is checked and warmed up aside, and then takes over between two requests.
"""

import asyncio
import gc
import logging
import threading
import weakref
from contextlib import nullcontext
from functools import cache
from pathlib import Path

from malmoi.api import load
from malmoi.server.prepare import prepared
from malmoi.server.replies import Rewrites
from malmoi.server.turns import giving_way, wait_for
from malmoi.show.build import Build
from malmoi.store.folder import Folder
from malmoi.store.machine import give_back_memory
from malmoi.store.shelf import Shelf

logger = logging.getLogger("malmoi")

_CACHE = type(cache(len))
_SECONDS_BETWEEN_POLLS = 1.0
# A refused build is tried again, because `verify` and another build may have mended it.
_POLLS_BETWEEN_RETRIES = 30
# A common term's first query is slow in a large collection.
_DOCUMENTS_PER_WARMED_TERM = 100
_MOST_WARMED = 1500
# Between them they use every part of rewriting, search and completion.
_WARMING_QUERIES = (
    "숙소 게스트하우수 tnrth",
    "뀨뛟쁗",
    "ㅈㅈㄷ",
    "사슴벌레 오카리나",
    "nike",
    "방이 넓고 깨끗해서 아주 좋았던 숙소",
)


class LiveBuild:
    def __init__(self, out: Path, shelves: Path) -> None:
        self._folder = Folder(out)
        self._shelves = shelves
        self._stopped = threading.Event()
        self.rewrites = Rewrites(self._load(None))
        self.refused: str | None = None  # why the folder's live build is not the one being served

    @property
    def build(self) -> Build:
        return self.rewrites.build

    def follow(self, loop: asyncio.AbstractEventLoop) -> None:
        """Runs until `stop`."""
        polls = 0
        refused_id = None
        while not self._stopped.wait(_SECONDS_BETWEEN_POLLS):
            polls += 1
            live_id = None  # stays so if the folder cannot be read
            try:
                live_id = self._folder.live_id()
                if live_id == self.build.id:
                    self.refused = None
                elif live_id != refused_id or polls % _POLLS_BETWEEN_RETRIES == 0:
                    self._switch(loop)
            except Exception as error:
                # Whatever is wrong with the new build, the old one goes on serving.
                if self.refused != str(error) and not self._stopped.is_set():
                    logger.warning("Still serving build %s: %s", self.build.id, error)
                self.refused = str(error)
                refused_id = live_id

    def stop(self) -> None:
        self._stopped.set()

    def _switch(self, loop: asyncio.AbstractEventLoop) -> None:
        earlier = weakref.ref(self.rewrites)
        with giving_way(loop):
            caches = [each for each in gc.get_objects() if isinstance(each, _CACHE)]
        self.rewrites = Rewrites(self._load(loop))
        self.refused = None
        logger.info("Serving build %s.", self.build.id)
        # Its parts refer to each other, so only a collection frees it, once no request holds it.
        while earlier() is not None and not self._stopped.wait(_SECONDS_BETWEEN_POLLS):
            pass
        with giving_way(loop):  # freed all at once, they would stop the loop for half a second
            while caches:
                caches.pop().cache_clear()
        give_back_memory()

    def _load(self, loop: asyncio.AbstractEventLoop | None) -> Build:
        """The folder's live build, checked and warmed up in the gaps that the loop leaves."""
        build = load(self._folder.path)
        build.shelf = Shelf(prepared(self._folder.path, build.id, self._shelves, self._stopped))
        with giving_way(loop) if loop else nullcontext():
            _load_models(build)
        for term in _common_terms(build) if build.has("rewrite") else ():
            build.rewrite(term)
            if loop:
                wait_for(loop)
        return build


def _load_models(build: Build) -> None:
    if not build.has("terms"):
        return
    for query in (*_common_terms(build)[:1], *_WARMING_QUERIES):
        if build.has("rewrite"):
            build.rewrite(query)
        build.search(query)
        build.complete(query[:2])


def _common_terms(build: Build) -> list[str]:
    count = min(build.manifest.documents // _DOCUMENTS_PER_WARMED_TERM + 1, _MOST_WARMED)
    return [term[:20] for term in build.queries.lexicon.terms[:count]]
