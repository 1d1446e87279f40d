"""Follows a folder's live build: a new one is checked and warmed up aside, and then takes over between two requests."""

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

_SECONDS_BETWEEN_LOOKS = 1.0
_LOOKS_BETWEEN_TRIES = (
    30  # for a build that was refused: `verify` and another build may have mended it
)
_DOCUMENTS_PER_WARMED_TERM, _MOST_WARMED = (
    100,
    3000,
)  # a common term's first query is slow in a large collection
_WARMING_QUERIES = ("숙소 게스트하우수 tnrth", "뀨뛟쁗", "ㅈㅈㄷ")


class LiveBuild:
    def __init__(self, out: str | Path) -> None:
        self._folder = Folder(out)
        self._stopped = threading.Event()
        self.build = self._ready()
        self.refused: str | None = None  # why the folder's live build is not the one being served

    def follow(self, forget: Callable[[], None]) -> None:
        """Runs until `stop`. `forget` lets go of whatever else holds a replaced build."""
        looks, refused_id = 0, None
        while not self._stopped.wait(_SECONDS_BETWEEN_LOOKS):
            looks, live = looks + 1, None
            try:
                if (live := self._folder.live_id()) == self.build.id:
                    self.refused = None
                elif live != refused_id or looks % _LOOKS_BETWEEN_TRIES == 0:
                    self.build, self.refused = self._ready(), None
                    logger.info("Serving build %s.", self.build.id)
                    self._stopped.wait(
                        _SECONDS_BETWEEN_LOOKS
                    )  # for the requests that the old build is answering
                    forget()
                    give_back_memory()
            except (
                Exception
            ) as error:  # whatever is wrong with the new build, the old one goes on serving
                if self.refused != str(error):
                    logger.warning("Still serving build %s: %s", self.build.id, error)
                self.refused, refused_id = str(error), live

    def stop(self) -> None:
        self._stopped.set()

    def _ready(self) -> Build:
        build = load(self._folder.path)
        if fault := next(faults_of(self._folder, build.manifest, set()), None):
            raise DamagedError(
                f"{fault.path} is {fault.problem}. Run malmoi verify, then build again."
            )
        if build.has("rewrite"):
            common = build.rewriter.collection.lexicon.terms[
                : build.manifest.documents // _DOCUMENTS_PER_WARMED_TERM
            ]
            build.rewrite(
                [*_WARMING_QUERIES, *(term for term in common[:_MOST_WARMED] if len(term) < 20)]
            )
        if build.has("tfidf"):
            build.tfidf.search(build.stored("vocabulary").read("term")["term"][0].as_py()[:100])
        return build
