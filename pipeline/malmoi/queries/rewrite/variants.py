"""Finds the spellings of one word that the collection holds side by side: 메시지 and 메세지, 나이키 and nike."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from malmoi.corpus.term_ids import TermIds, term_id_shards
from malmoi.korean.jamo import is_korean
from malmoi.korean.origins import looks_foreign, looks_like_a_person
from malmoi.korean.scripts import in_hangul_among
from malmoi.korean.tags import is_noun
from malmoi.queries.rewrite.guard import Guard
from malmoi.queries.rewrite.settings import RewriteSettings
from malmoi.queries.rewrite.trie import Trie
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, count_distinct, sum_by_key, top

_HEADS = 20_000  # only the commonest words head a group
_SAME_SOUND, _SAME_LOANWORD = 0.45, 0.7  # the greatest cost between variants
# The least probability of a pair across scripts.
_SAME_WORD = 0.5
_INSEPARABLE = 0.25  # if the Latin word is seldom without the Korean one
_SECOND_SPELLING = (
    0.9  # if the Korean word has a likelier match: gray after grey, not night after knit
)
_REACH = 8  # terms; in a long document, those further apart meet by chance


def variant_groups(
    tables: Tables, spellings: pa.Table, settings: RewriteSettings
) -> list[dict[str, Any]]:
    """A row for each word of each group. A group is named after its commonest Korean spelling.

    Only a word in another script has a `confidence`: the probability that it is the same word.
    """
    counts = dict(zip(spellings["word"].to_pylist(), spellings["count"].to_pylist(), strict=True))
    guard = Guard(settings.antonyms, lambda word: counts.get(word, 0))
    groups = _spelling_groups(spellings, guard)
    confidences = {}
    # The guard is not asked: it compares letters, and finds a negation in 다미아니 that damiani lacks.
    for korean, latin, probability in _transliterations(tables, counts):
        groups[latin] = groups.setdefault(korean, korean)
        confidences[latin] = probability
    rows: list[dict[str, Any]] = [
        {
            "group": group,
            "word": word,
            "count": counts[word],
            "reason": "script" if word in confidences else "spelling",
            "confidence": confidences.get(word),
        }
        for word, group in groups.items()
    ]
    return sorted(
        rows, key=lambda row: (-counts[row["group"]], row["group"], -row["count"], row["word"])
    )


def _spelling_groups(spellings: pa.Table, guard: Guard) -> dict[str, str]:
    """The group of each Korean word that has another spelling."""
    groups: dict[str, str] = {}
    near_a_head: set[str] = set()
    for paired, word in _close_spellings(spellings):
        head = paired
        if looks_foreign(word) and head in near_a_head:  # 초코렛, through 초콜렛
            head = groups[head]
        is_free = word not in groups and groups.get(head, head) == head
        if is_free and not guard.objection(head, word):
            groups[head] = groups[word] = head
            if head == paired:
                near_a_head.add(word)
    return groups


def _close_spellings(spellings: pa.Table) -> Iterator[tuple[str, str]]:
    """Nouns of three or more syllables only: shorter ones that sound alike are mostly different words (결제, 결재)."""
    words, pos, sounds = (spellings[name].to_pylist() for name in ("word", "pos", "sounds"))
    counts = spellings["count"].to_numpy()
    trie = Trie(spellings["sounds"], np.zeros(len(words)))

    def may_vary(row: int) -> bool:
        word = words[row]
        is_person = pos[row] == "NNP" and looks_like_a_person(word)
        return len(word) > 2 and is_korean(word) and is_noun(pos[row]) and not is_person

    for head in filter(may_vary, top(counts, _HEADS).tolist()):
        is_loanword = looks_foreign(words[head])
        for _, row, _, cost in trie.near(
            sounds[head], _SAME_LOANWORD if is_loanword else _SAME_SOUND
        ):
            a, b = words[head], words[row]
            # 마리아 and 마리오 are two names, and 드라마틱 is not 드라마.
            is_other_word = cost > _SAME_SOUND and (len(a) == 3 and "NNP" in (pos[head], pos[row]))
            if (
                row != head
                and counts[row] <= counts[head]
                and may_vary(row)
                and not (is_other_word or a in b or b in a)
            ):
                yield a, b


def _transliterations(tables: Tables, counts: dict[str, int]) -> Iterator[tuple[str, str, float]]:
    """For each Latin word, the Korean noun in its company that probably is the same word."""
    vocabulary = tables["vocabulary"].read("term", "pos")
    terms, tags = vocabulary["term"].to_pylist(), vocabulary["pos"].to_pylist()
    is_offered = np.array([term in counts for term in terms])
    is_ascii = np.array([term.isascii() for term in terms])
    is_a_noun = np.array([is_noun(tag) for tag in tags])
    lengths = np.array([len(term) for term in terms])
    is_latin = is_offered & is_ascii & (lengths > 2)
    is_korean_noun = is_offered & ~is_ascii & is_a_noun

    company: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for pair, meetings in _companions(tables, is_latin, is_korean_noun):
        company[terms[pair >> 32]][terms[pair & 0xFFFFFFFF]] = meetings

    matched = set()
    for probability, korean, latin in sorted(_best_matches(company, counts), reverse=True):
        if korean in matched:
            least = _SECOND_SPELLING
        elif company[latin][korean] >= counts[latin]:
            least = _INSEPARABLE
        else:
            least = _SAME_WORD
        if probability > least:
            matched.add(korean)
            yield korean, latin, probability


def _best_matches(
    company: dict[str, dict[str, int]], counts: dict[str, int]
) -> Iterator[tuple[float, str, str]]:
    size = sum(counts.values())
    for latin, nouns in company.items():
        ranked = in_hangul_among(latin, {noun: counts[noun] for noun in nouns}, size)
        for korean, probability in ranked[:1]:
            # Rounded, because the last digits depend on the processor.
            yield round(probability, 2), korean, latin


def _companions(
    tables: Tables, is_latin: Array, is_korean_noun: Array
) -> Iterator[tuple[int, int]]:
    """The pairs that touch once, as in 나이키(nike), or are near twice, and how often they meet.

    A pair is one integer: the Latin term in the high half, the Korean term in the low half.
    """
    pairs = meetings = np.zeros(0, np.int64)
    for shard in term_id_shards(tables):
        found, times = count_distinct(_meetings(shard, is_latin, is_korean_noun))
        pairs, meetings = sum_by_key(np.append(pairs, found), np.append(meetings, times))
    is_kept = meetings >= 2
    return zip(pairs[is_kept].tolist(), meetings[is_kept].tolist(), strict=True)


def _meetings(shard: TermIds, is_latin: Array, is_korean_noun: Array) -> Array:
    """A pair for each time that two terms are near in a document, and two if they touch."""
    latin = np.flatnonzero(is_latin[shard.term])
    docs, high_halves = shard.doc[latin], shard.term[latin].astype(np.int64) << 32
    # Padded, so that no step leaves the shard. -1 is no document.
    docs_of_nouns = np.where(is_korean_noun[shard.term], shard.doc, -1)
    docs_of_nouns = np.pad(docs_of_nouns, _REACH, constant_values=-1)
    pairs = []
    for step in (-1, 1, *range(-_REACH, _REACH + 1)):
        meets = docs_of_nouns[latin + _REACH + step] == docs
        pairs.append(high_halves[meets] | shard.term[latin[meets] + step])
    return np.concatenate(pairs)
