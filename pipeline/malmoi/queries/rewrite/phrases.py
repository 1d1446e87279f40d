"""Changes that may span several typed words: the user's rules and protected words, and a stray space."""

import re
from collections.abc import Callable, Iterator, Sequence

from malmoi.korean.particles import stems_of
from malmoi.queries.reading import QueryWord
from malmoi.queries.rewrite.collection import Collection
from malmoi.queries.rewrite.edits import Edit
from malmoi.queries.rewrite.settings import RewriteSettings

# Kiwi now and then takes 있는 for a noun. A reading that is this much rarer than the other is such a slip.
_SLIP_RATIO = 30
_PUNCTUATION = re.compile(r"(\W*)(.*?)\W*")


class Rules:
    def __init__(self, settings: RewriteSettings, collection: Collection) -> None:
        self._collection = collection
        # A protected word is a rule that replaces nothing.
        self._rules = dict(settings.rules) | {
            " ".join(word.split()): "" for word in settings.protected
        }
        self._longest = max((len(typed.split()) for typed in self._rules), default=0)

    def __len__(self) -> int:
        return len(self._rules)

    def matches(self, words: Sequence[QueryWord]) -> Iterator[tuple[range, Edit]]:
        """The words that each rule covers, longest rule first, and its edit."""
        at = 0
        while at < len(words) and self._rules:
            for stop in range(min(at + self._longest, len(words)), at, -1):
                if found := _find(words[at:stop], " ", self._rules.__contains__, self._stems):
                    yield range(at, stop), found._replace(text=self._rules[found.text])
                    at = stop - 1
                    break
            at += 1

    def _stems(self, text: str) -> Iterator[str]:
        """Without a particle, unless that cuts into a word: a rule for 고양 leaves 고양이 alone."""
        count, last = self._collection.count, text.rpartition(" ")[2]
        stems = list(stems_of(last, shortest=1))
        for at, stem in enumerate(stems):
            if (found := text.removesuffix(last[len(stem) :])) in self._rules and not any(
                _SLIP_RATIO * count(word) > count(stem)
                or self._collection.dictionary.of(word).entry is not None
                for word in (*stems[at + 1 :], last)
            ):
                yield found


def joined(words: Sequence[QueryWord], collection: Collection) -> Edit | None:
    """게스트하 우스 as 게스트하우스, if the collection holds that."""
    edit = _find(words, "", lambda text: text.isalpha() and collection.count(text) > 0, stems_of)
    return edit if edit and edit.end > words[-1].start else None


def _find(
    words: Sequence[QueryWord],
    between: str,
    is_wanted: Callable[[str], bool],
    stems: Callable[[str], Iterator[str]],
) -> Edit | None:
    """The words as one text, without punctuation around it or a particle after it where that helps."""
    whole = between.join(word.text for word in words).lower()
    match = _PUNCTUATION.fullmatch(whole)
    assert match
    for skipped, text in [
        (0, whole),
        *((len(match[1]), stem) for stem in (match[2], *stems(match[2]))),
    ]:
        if is_wanted(text):
            end = words[-1].start + len(words[-1].text) - (len(whole) - skipped - len(text))
            return Edit(words[0].start + skipped, end, text)
    return None
