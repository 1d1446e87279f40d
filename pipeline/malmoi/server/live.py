"""Follows a folder's live build.

A new one is checked and warmed up aside, and then takes over between two requests.
"""

import logging
import threading
from collections.abc import Callable
from pathlib import Path

from malmoi.api import load
from malmoi.errors import DamagedError
from malmoi.show.build import Build
from malmoi.store.checking import faults_of
from malmoi.store.folder import Folder
from malmoi.store.machine import give_back_memory

logger = logging.getLogger("malmoi")

_SECONDS_BETWEEN_POLLS = 1.0
# A refused build is tried again, because `verify` and another build may have mended it.
_POLLS_BETWEEN_RETRIES = 30
# A common term's first query is slow in a large collection.
_DOCUMENTS_PER_WARMED_TERM = 100
_MOST_WARMED = 3000
_WARMING_QUERIES = ("숙소 게스트하우수 tnrth", "뀨뛟쁗", "ㅈㅈㄷ")


class LiveBuild:
    def __init__(self, out: str | Path) -> None:
        self._folder = Folder(out)
        self._stopped = threading.Event()
        self.build = self._load()
        self.refused: str | None = None  # why the folder's live build is not the one being served

    def follow(self, forget: Callable[[], None]) -> None:
        """Runs until `stop`. `forget` lets go of whatever else holds a replaced build."""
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
                    self._switch(forget)
            except Exception as error:
                # Whatever is wrong with the new build, the old one goes on serving.
                if self.refused != str(error):
                    logger.warning("Still serving build %s: %s", self.build.id, error)
                self.refused = str(error)
                refused_id = live_id

    def stop(self) -> None:
        self._stopped.set()

    def _switch(self, forget: Callable[[], None]) -> None:
        self.build = self._load()
        self.refused = None
        logger.info("Serving build %s.", self.build.id)
        # Wait for the requests that the old build is answering.
        self._stopped.wait(_SECONDS_BETWEEN_POLLS)
        forget()
        give_back_memory()

    def _load(self) -> Build:
        """The folder's live build, checked and warmed up."""
        build = load(self._folder.path)
        fault = next(faults_of(self._folder, build.manifest, set()), None)
        if fault:
            raise DamagedError(
                f"{fault.path} is {fault.problem}. Run malmoi verify, then build again."
            )
        _warm_up(build)
        return build


def _warm_up(build: Build) -> None:
    if build.has("rewrite"):
        count = min(build.manifest.documents // _DOCUMENTS_PER_WARMED_TERM, _MOST_WARMED)
        common = build.rewriter.collection.lexicon.terms[:count]
        short = [term for term in common if len(term) < 20]
        build.rewrite([*_WARMING_QUERIES, *short])
    if build.has("tfidf"):
        terms = build.stored("vocabulary").read("term")["term"]
        commonest = terms[0].as_py()
        for query in (commonest[:100], *_WARMING_QUERIES):
            build.search(query)
            build.complete(query[:2])
        build.tfidf.search(commonest[:100])
