"""Words that sound like a part of the query, or lie a slip of the finger away from it."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, islice

from rapidfuzz.distance import OSA

from malmoi.korean.jamo import LOOSE_VOWEL, initials, is_korean, to_jamo
from malmoi.korean.keyboard import compose, keystrokes
from malmoi.korean.origins import foreignness
from malmoi.korean.sounds import NATS_PER_SLIP, consonants, encode, sizes
from malmoi.korean.tails import TAILS
from malmoi.queries.path import GRAMMAR_COST, Path
from malmoi.queries.rewrite.collection import Collection, Spellings
from malmoi.queries.rewrite.edits import Edit, spliced
from malmoi.queries.rewrite.ranking import Candidate, Features
from malmoi.queries.rewrite.stretches import Stretch, is_scrap, stretches
from malmoi.queries.rewrite.trie import End

# These only choose the candidates that are worth weighing. Their unit is that of a path's cost.
_LEAST_GAIN = -4.5
_ENOUGH_GAIN = 0.0
_USUAL_COST = 0.7
_BEAM = 8.0
_SURE = 7.0  # a word that costs less is too common to be a slip
_ENDING_COST = 7.0  # of letters that are left over in prose, which may be a verb's ending
_MOST_LOOKED_UP = 12
_MOST = 8  # for a stretch
_LONGEST = 12  # syllables
_FAR = 1.3  # the most that the edits in a part of a word may cost
# The same for a whole unknown word. Among titles that is nearly always a name, and looking far takes long.
_FARTHEST_IN_PROSE, _FARTHEST_IN_TITLES = 2.6, 1.8
_LEAST_COST = 0.1  # of another spelling of the same sounds


class Spelling:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._cost_of = collection.finder.cost_of
        self._is_prose = collection.queries.is_prose
        self._farthest = _FARTHEST_IN_PROSE if self._is_prose else _FARTHEST_IN_TITLES
        self._near = lru_cache(maxsize=1 << 15)(self._find_near)

    def __call__(self, path: Path) -> Iterator[Candidate]:
        for stretch in stretches(path):
            for gain, cost, edit in islice(self._promising(stretch), _MOST):
                start, end = stretch.start + edit.start, stretch.start + edit.end
                features = _features(path.normalized.text[start:end], edit.text, cost, gain)
                yield Candidate(start, end, edit.text, "spelling", features)

    def _promising(self, stretch: Stretch) -> Iterator[tuple[float, float, Edit]]:
        """The edits whose word is likely enough alone, or makes a phrase that the collection holds more often."""
        occurrences = self._collection.occurrences
        found = sorted(self._edits(stretch), reverse=True)[:_MOST_LOOKED_UP]
        seen = {stretch.text}
        for gain, cost, edit in found:
            changed = spliced(stretch.text, edit)
            is_usual = cost <= _USUAL_COST or self._is_prose
            is_likely = is_usual or gain >= max(_ENOUGH_GAIN, found[0][0] - _BEAM / 2)
            is_likely &= len(edit.text) > 1
            if changed not in seen and (
                is_likely or occurrences(changed) > occurrences(stretch.text)
            ):
                yield gain, cost, edit
            seen.add(changed)

    def _edits(self, stretch: Stretch) -> Iterator[tuple[float, float, Edit]]:
        """Each with roughly what it takes off the path's cost, and its own cost."""
        text = stretch.text
        times = self._collection.occurrences(text)
        # A stretch that the collection holds is as likely as a word of that count, less what chance explains.
        most = self._cost_of(times - 0.7) if times else math.inf
        if most < _SURE or len(text) < 2:
            return
        cuts = {at - stretch.start for step in stretch.steps for at in (step.start, step.end)}
        for start in [0] if text.isascii() else sorted({0, *cuts}):
            ends = tuple(self._ends(stretch, start, most)) if 0 <= start < len(text) else ()
            if not ends:
                continue
            piece = text[start : start + ends[-1][0]]
            for gain, cost, length, word in self._near(piece, ends):
                yield gain, cost, Edit(start, start + length, word)

    def _ends(self, stretch: Stretch, start: int, most: float) -> Iterator[tuple[int, int, bool]]:
        """For each length that a word may have from here: what the path costs there now, and whether to look far."""
        text = stretch.text
        longest = len(text) if text.isascii() else min(start + _LONGEST, len(text))
        for end in range(len(text) if text.isascii() else start + 1, longest + 1):
            first, last = stretch.start + start, stretch.start + end
            steps = [step for step in stretch.steps if step.end > first and step.start < last]
            cost = sum(step.cost for step in steps)
            if end < len(text) and not any(step.end == last for step in steps):
                if text[end:] in TAILS:
                    cost -= GRAMMAR_COST * any(step.end > last for step in steps)
                elif self._is_prose:
                    cost -= _ENDING_COST * any(step.end > last for step in steps)
                else:
                    continue
            if self._is_prose and end == len(text):  # its ending may be what is wrong
                cost = max(cost, self._cost_of(self._collection.occurrences(text[start:]) + 0.1))
            is_broken = any(map(is_scrap, steps))
            if cost > _SURE and (len(steps) <= 3 or is_broken):
                is_word = start == 0 and (end == len(text) or text[end:] in TAILS)
                yield end - start, round(min(cost, most)), is_word and (is_broken or self._is_prose)

    def _find_near(
        self, piece: str, ends: tuple[tuple[int, int, bool], ...]
    ) -> list[tuple[float, float, int, str]]:
        if LOOSE_VOWEL.search(piece):  # keys in the wrong order leave jamo loose, which join up
            whole = compose(keystrokes(piece))
            offsets = {len(piece): len(encode([whole])[0])}
        else:
            whole = piece
            offsets = dict(enumerate(accumulate(sizes(piece)), start=1))
        limits = {}
        for length, cost, is_far in ends:
            if sounds := offsets.get(length):
                gain = (cost - self._cost_of(1) - _LEAST_GAIN) / NATS_PER_SLIP
                limits[
                    End(
                        sounds,
                        _budget(piece, length, sounds, self._farthest if is_far else _FAR),
                        gain,
                    )
                ] = length
        if not limits:
            return []
        lists = [self._collection.spellings]
        lists += [self._collection.inflections] if self._is_prose and not piece.isascii() else []
        return [near for words in lists for near in _near(words, piece, whole, limits)]


def respelt(typed: str, word: str, collection: Collection) -> Candidate:
    """The candidate for two given words of the collection."""
    spellings = collection.spellings
    near = spellings.trie.near(encode([typed])[0], _FAR)
    cost = next((each.cost for each in near if spellings.words[each.row] == word), _FAR)
    cost = max(cost, _LEAST_COST)
    gain = math.log(collection.count(word) / collection.count(typed)) - NATS_PER_SLIP * cost
    return Candidate(0, len(typed), word, "spelling", _features(typed, word, cost, gain))


def _budget(piece: str, length: int, sounds: int, most: float) -> float:
    """The longer a word is, the seldomer it lies near another by chance."""
    if piece.isascii():
        return min(0.2 * sounds, 1.25)
    return min(0.6 + 0.25 * sounds, most) if length > 1 else 0.75


def _near(
    spellings: Spellings, piece: str, whole: str, limits: dict[End, int]
) -> Iterator[tuple[float, float, int, str]]:
    lengths = {end.sounds: length for end, length in limits.items()}
    half_typed = "ㄱ" <= piece[-1] <= "ㅎ"
    found = spellings.trie.beginning(
        encode([whole])[0], list(limits), _BEAM / NATS_PER_SLIP, half_typed=half_typed
    )
    for merit, row, sounds, cost in found[:_MOST_LOOKED_UP]:
        word = spellings.words[row]
        if word != piece[: lengths[sounds]] and word.isascii() == piece.isascii():
            yield merit * NATS_PER_SLIP + _LEAST_GAIN, max(cost, _LEAST_COST), lengths[sounds], word


def _features(typed: str, word: str, cost: float, gain: float) -> Features:
    is_capitalised = typed[0].isupper()
    typed = typed.lower()
    keys = min(OSA.distance(spell(word), spell(typed)) for spell in (keystrokes, to_jamo))
    features = {
        "spelling": 1.0,
        "cost": cost,
        "rough_gain": min(gain, 15) / 5,
        "keystrokes": min(keys, 4),
        "is_longer": len(word) > len(typed),
        "is_shorter": len(word) < len(typed),
        "one_holds_the_other": word in typed or typed in word,
        "same_keys": sorted(keystrokes(word)) == sorted(keystrokes(typed)),
    }
    if typed.isascii():
        return features | {
            "latin": 1.0,
            "latin_length": math.log(len(typed) / 6),
            "latin_capitalised": is_capitalised,
            "latin_same_first": typed[0] == word[0],
            "latin_same_last": typed[-1] == word[-1],
        }
    if not is_korean(typed):
        return features | {"loose_jamo": 1.0, "loose_jamo_inside": not is_korean(typed[:-1])}
    changed = [pair for pair in zip(typed, word, strict=False) if pair[0] != pair[1]][:1]
    return features | {
        "same_initials": initials(word) == initials(typed),
        "consonants_changed": min(OSA.distance(consonants(word), consonants(typed)), 3),
        "typed_syllable_foreignness": sum(foreignness(old) for old, _ in changed) / 3,
        "offered_syllable_foreignness": sum(foreignness(new) for _, new in changed) / 3,
    }
