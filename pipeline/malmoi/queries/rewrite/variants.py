"""Finds the spellings of one word that the collection holds side by side: 메시지 and 메세지, 나이키 and nike."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from malmoi.corpus.term_ids import term_id_shards
from malmoi.korean.jamo import is_korean
from malmoi.korean.sounds import looks_foreign
from malmoi.korean.tags import is_noun
from malmoi.korean.transliteration import sound_alike
from malmoi.queries.rewrite.guard import Guard
from malmoi.queries.rewrite.settings import RewriteSettings
from malmoi.queries.rewrite.trie import Trie
from malmoi.store.tables import Tables
from malmoi.support.arrays import changes, top

_HEADS = 20_000  # only the commonest words head a group
_SAME_SOUND, _SAME_LOANWORD = 0.26, 0.5  # the greatest cost between variants
_PERSON = re.compile(
    "[김이박최정강조윤장임한오서신권황안송전홍유고문양손배백허남노하곽성차주우구민류진지엄채원천방공현].."
)


def variant_groups(
    tables: Tables, spellings: pa.Table, settings: RewriteSettings
) -> list[dict[str, Any]]:
    """A row for each word of each group. A group is named after its commonest Korean spelling."""
    counts = dict(zip(spellings["word"].to_pylist(), spellings["count"].to_pylist(), strict=True))
    guard = Guard(settings.antonyms, lambda word: counts.get(word, 0))
    members: dict[str, tuple[str, str]] = {}  # word: its group and the reason
    near_a_head: set[str] = set()
    for reason, pairs in (
        ("spelling", _close_spellings(spellings)),
        ("script", _transliterations(tables)),
    ):
        for paired, word in pairs:
            head = paired
            if reason == "script" or (
                looks_foreign(word) and head in near_a_head
            ):  # 초코렛, through 초콜렛
                head = members.get(head, (head,))[0]
            is_free = word not in members and members.get(head, (head,))[0] == head
            if is_free and head in counts and word in counts and not guard.objection(head, word):
                members.setdefault(head, (head, "spelling"))
                members[word] = (head, reason)
                near_a_head.update([word] if head == paired else [])
    rows = [
        {"group": group, "word": w, "count": counts[w], "reason": reason}
        for w, (group, reason) in members.items()
    ]
    return sorted(
        rows, key=lambda row: (-counts[row["group"]], row["group"], -row["count"], row["word"])
    )


def _close_spellings(spellings: pa.Table) -> Iterator[tuple[str, str]]:
    """Nouns of three or more syllables only: shorter ones that sound alike are mostly different words (결제, 결재)."""
    words, pos, sounds = (spellings[name].to_pylist() for name in ("word", "pos", "sounds"))
    counts = spellings["count"].to_numpy()
    trie = Trie(spellings["sounds"], np.zeros(len(words)))

    def may_vary(row: int) -> bool:
        word = words[row]
        is_person = pos[row] == "NNP" and _PERSON.fullmatch(word) and not looks_foreign(word)
        return len(word) > 2 and is_korean(word) and is_noun(pos[row]) and not is_person

    for head in filter(may_vary, top(counts, _HEADS).tolist()):
        is_loanword = looks_foreign(words[head])
        for row, cost in trie.near(
            sounds[head], _SAME_LOANWORD if is_loanword else _SAME_SOUND, beam=1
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


def _transliterations(tables: Tables) -> Iterator[tuple[str, str]]:
    """A Korean noun and a Latin word that stand side by side, as in 나이키(nike), and sound alike."""
    vocabulary = tables["vocabulary"].read("term", "pos")
    terms = vocabulary["term"].to_pylist()
    is_latin = np.array([len(term) > 2 and term.isascii() and term.isalpha() for term in terms])
    # Two consonants match by chance (비교, park), so a short noun must be a name or look like a loanword.
    may_be_borrowed = np.array(
        [
            pos == "NNP" or (pos == "NNG" and (len(term) > 2 or looks_foreign(term)))
            for term, pos in zip(terms, vocabulary["pos"].to_pylist(), strict=True)
        ]
    )
    pairs: Counter[tuple[int, int]] = Counter()
    for shard in term_id_shards(tables):
        before, after, touching = (
            shard.term[:-1],
            shard.term[1:],
            ~changes(shard.doc, shard.sentence)[1:],
        )
        for korean, latin in ((before, after), (after, before)):
            found = touching & may_be_borrowed[korean] & is_latin[latin]
            pairs.update(zip(korean[found].tolist(), latin[found].tolist(), strict=True))
    for (korean_id, latin_id), _ in sorted(pairs.items(), key=lambda entry: (-entry[1], entry[0])):
        if sound_alike(terms[korean_id], terms[latin_id]):
            yield terms[korean_id], terms[latin_id]
