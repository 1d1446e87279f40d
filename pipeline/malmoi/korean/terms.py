"""The term rules: from the morphemes of one unspaced word to the content words a person would search for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from malmoi.korean.negation import NEGATING_AUXILIARIES, NEGATING_PREFIXES, negates
from malmoi.korean.tags import (
    BOUND_NOUN,
    COMMON_NOUN,
    LATIN,
    NO_TAG,
    NOUNS,
    NUMERAL,
    PREDICATES,
    PROPER_NOUN,
    ROOT,
    is_grammatical,
)

Morpheme = tuple[str, str]  # form, tag

LONGEST_TERM = 64  # characters; anything longer is noise

# The other tags of Kiwi that the rules name:
#   SN   digits                SH   Chinese characters    SW   other signs and scripts
#   VV   verb                  VA   adjective             VX   auxiliary       VCN  아니다
#   XSV  verb suffix           XSA  adjective suffix      XSM  adverb suffix
#   XSN  noun suffix           XPN  prefix
#   MAG  adverb                IC   interjection          UN   unknown
_CODE_TAGS = (LATIN, "SN")
_STEMS = (*NOUNS, ROOT)  # what affixes attach to
_DROPPED_SUFFIXES = {"들", "님", "분", "씨", "네", "끼리", "쯤", "씩", "짜리", "가량", "따위"}
_UNITS = frozenset(
    "개 명 원 년 월 일 시 초 주 달 개월 시간 주년 년대 세기 살 번 회 차 박 층 평 점 인분 마리 권 장 잔 병 "
    "벌 켤레 그릇 미터 센티 센티미터 밀리 밀리미터 킬로 킬로미터 그램 킬로그램 톤 리터 인치 퍼센트 프로 달러 엔 "
    "유로 위안".split()
)
_NEVER_UNITS = frozenset(
    "것 거 수 때문 뿐 듯 중 간 밖 만큼 대로 따위 등등 정도 외 내 씨 님".split()
)
_NOT_AFTER_NUMBERS = _NEVER_UNITS | (_DROPPED_SUFFIXES - {"분"})  # 10분 is ten minutes
# Kiwi gives 맛있/VA in one sentence and 맛/NNG + 있/VA in the next.
_FUSED_WITH_EXISTENCE = frozenset(
    "맛 멋 재미 잼 상관 어이 쓸데 형편 소용 뜬금 어처구니 틀림 변함 끊임".split()
)
_NOUNS_TAKEN_FOR_INTERJECTIONS = {"강추", "비추", "대박", "아이", "존맛", "존맛탱"}
_CODE_SIGNS = frozenset(["++", *"-+.,_&/:#%'’"])
_CODE = re.compile(
    r"[^\W_]{1,2}/[^\W_]{1,2}(?![\w/])"  # a/s, 1/2
    r"|[^\W_]+(?:(?:[-_&]|(?<=[a-z])['’](?=t\b)"  # sm-s928n, don't
    r"|(?<=\d)[.:+](?=\d)|(?<=\d),(?=\d{3}(?!\d)))[^\W_]+)*"  # 1+1, 3.5, 10,000
    r"(?:(?<=\d)%|(?:\+\+?|(?<![\w-]{2})(?<=[a-z])#)(?![\w+]))?"  # 50%, c++, s24+, c#
)
_JAMO = re.compile("[\u1100-\u11ff\u3131-\u318e]")


class Term(NamedTuple):
    text: str
    pos: str
    first: int  # its first and last morpheme
    last: int
    pieces: tuple[str, ...]  # what was joined to make it


class _Kind(Enum):
    NOUN = auto()
    PREFIX = auto()  # waits for the piece after it
    CODE = auto()
    CLOSED = auto()  # nothing joins it from behind


@dataclass
class _Draft:
    pieces: list[str]
    pos: str
    kind: _Kind
    first: int
    last: int

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    def join(self, piece: str, pos: str, kind: _Kind, last: int) -> None:
        self.pieces.append(piece)
        self.pos = pos
        self.kind = kind
        self.last = last

    def close(self, last: int) -> None:
        """Take in a morpheme that adds no text."""
        self.kind = _Kind.CLOSED
        self.last = last


@lru_cache(maxsize=1 << 16)
def terms_of(word: tuple[Morpheme, ...]) -> tuple[Term, ...]:
    drafts: list[_Draft] = []
    for form, tag, first, last in _with_whole_codes(word):
        if is_grammatical(tag):
            continue
        touches_draft = drafts and drafts[-1].last == first - 1
        noun_follows = last + 1 < len(word) and word[last + 1][1] in (*_STEMS, LATIN)
        if touches_draft and _extend(drafts[-1], form, tag, last, noun_follows):
            continue
        if beginning := _begin(form, tag, noun_follows):
            text, pos, kind = beginning
            drafts.append(_Draft([text], pos, kind, first, last))

    terms = []
    for draft in drafts:
        text = draft.text
        if draft.pos == NO_TAG or len(text) <= LONGEST_TERM:
            pos = COMMON_NOUN if draft.pos == ROOT else draft.pos
            terms.append(Term(text, pos, draft.first, draft.last, tuple(draft.pieces)))
    return tuple(terms)


def _with_whole_codes(word: Sequence[Morpheme]) -> Iterator[tuple[str, str, int, int]]:
    """Form, plain tag, first and last morpheme. Latin words, numbers and codes are found by pattern."""
    start = 0
    while start < len(word):
        form, tag = word[start]
        stop = start + 1
        if tag in _CODE_TAGS:
            while stop < len(word) and _continues_code(*word[stop]):
                stop += 1
            yield from _codes(word, start, stop)
        elif tag == NO_TAG:
            yield form, tag, start, start
        else:
            unspaced = "".join(form.lower().split())
            plain_tag = tag.partition("-")[0]  # VV-I, an irregular verb, is a VV
            yield unspaced, plain_tag, start, start
        start = stop


def _continues_code(form: str, tag: str) -> bool:
    return tag in _CODE_TAGS or form in _CODE_SIGNS


def _codes(word: Sequence[Morpheme], start: int, stop: int) -> Iterator[tuple[str, str, int, int]]:
    """The codes in a run of letters, digits and signs."""
    forms = [form.lower() for form, _ in word[start:stop]]
    morpheme_at = []  # by character
    for position, form in enumerate(forms, start):
        morpheme_at += [position] * len(form)
    for match in _CODE.finditer("".join(forms)):
        code = match[0].replace(",", "")
        tag = "SN" if code[0].isdigit() else LATIN
        yield code, tag, morpheme_at[match.start()], morpheme_at[match.end() - 1]


def _is_prefix(form: str, tag: str, noun_follows: bool) -> bool:
    # Kiwi's tag for the 무 of 무설탕 varies. Inside a word 비 and 부 are more often suffixes (숙박비, 영업부).
    return tag == "XPN" or (noun_follows and form in "무불미" and len(form) == 1)


def _begin(form: str, tag: str, noun_follows: bool) -> tuple[str, str, _Kind] | None:
    """The text, part of speech and kind of the term that a morpheme begins, if it begins one."""
    if tag == NO_TAG:
        return form, tag, _Kind.CLOSED
    if _is_prefix(form, tag, noun_follows) or (noun_follows and form in NEGATING_PREFIXES):
        return form, COMMON_NOUN, _Kind.PREFIX
    if tag in _CODE_TAGS:
        return form, tag, _Kind.CODE
    if tag == "VCN":
        return form + "다", "VA", _Kind.CLOSED
    if tag in PREDICATES or (tag == "VX" and form in NEGATING_AUXILIARIES):
        return form + "다", tag, _Kind.CLOSED
    if not any(map(str.isalnum, _JAMO.sub("", form))):  # only signs and loose letters, as in ㅋㅋ
        return None
    if tag in (*_STEMS, NUMERAL) or (tag == BOUND_NOUN and form in _UNITS):
        return form, tag, _Kind.NOUN
    if tag == "UN" or tag.startswith("USER"):
        return form, COMMON_NOUN, _Kind.NOUN
    if tag == "IC" and form in _NOUNS_TAKEN_FOR_INTERJECTIONS:
        return form, COMMON_NOUN, _Kind.NOUN
    if tag in ("MAG", "SH"):
        return form, tag, _Kind.CLOSED
    if tag == "SW" and form.isalpha():  # kana, Cyrillic and other scripts
        return form, LATIN, _Kind.CLOSED
    return None


def _extend(term: _Draft, form: str, tag: str, last: int, noun_follows: bool) -> bool:
    """Join a morpheme to the term that it touches, if a rule says so."""
    is_noun = term.kind in (_Kind.NOUN, _Kind.PREFIX)
    is_verb_suffix = tag in ("XSV", "XSA")
    is_light_verb = is_verb_suffix or (tag in ("VV", "VA", "VX") and form in ("하", "되"))
    is_adverb_with_hada = is_light_verb and form == "하" and term.pos == "MAG"
    predicate = "VA" if tag in ("XSA", "VA") else "VV"

    if is_adverb_with_hada and term.text == "못":
        term.join("하다", "VX", _Kind.CLOSED, last)
    elif is_adverb_with_hada and is_verb_suffix:
        if term.text == "안":
            term.last = last  # 안해요 is the negation and nothing else
        else:
            term.join("하다", predicate, _Kind.CLOSED, last)
    elif (is_noun and is_light_verb) or (is_verb_suffix and term.kind is _Kind.CODE):
        completes_root = term.pos == ROOT and form != "되"  # 깨끗하다
        derives_adjective = tag == "XSA" and form != "하"  # 사랑스럽다
        if completes_root or derives_adjective:
            term.join(form + "다", predicate, _Kind.CLOSED, last)
        else:  # 친절했다 → 친절
            term.close(last)
    elif is_noun and tag == "XSM":
        term.join(form, "MAG", _Kind.CLOSED, last)
    elif is_noun and form in ("있", "없") and term.text in _FUSED_WITH_EXISTENCE:
        term.pieces = [term.text + form + "다"]
        term.pos = "VA"
        term.close(last)
    elif term.pos == "SN" and term.kind is not _Kind.CLOSED and _is_unit(form, tag, term.text):
        term.join(form, "SN", _Kind.NOUN, last)
    elif term.kind is _Kind.PREFIX and tag in _CODE_TAGS:  # 제2차, 무msg
        pos = "SN" if tag == "SN" else COMMON_NOUN
        term.join(form, pos, _Kind.CODE, last)
    elif _joins_as_noun(term, form, tag, noun_follows):
        kind = _Kind.PREFIX if tag == "XPN" else _Kind.NOUN
        term.join(form, _compound_pos(term.pos, tag), kind, last)
    else:
        return False
    return True


def _compound_pos(pos: str, tag: str) -> str:
    """The part of speech of a term once a morpheme with this tag has joined it as a noun."""
    if tag == ROOT:
        return ROOT
    if pos == "SN":
        return "SN"
    if PROPER_NOUN in (pos, tag):
        return PROPER_NOUN
    return COMMON_NOUN


def _is_unit(form: str, tag: str, number: str) -> bool:
    follows_number = number[-1].isdigit() or number[-1] in "십백천만억조"
    is_bound = tag in (BOUND_NOUN, NUMERAL, "XSN") and form not in _NOT_AFTER_NUMBERS
    is_listed = tag == COMMON_NOUN and form in _UNITS
    return follows_number and (is_bound or is_listed)


def _joins_as_noun(term: _Draft, form: str, tag: str, noun_follows: bool) -> bool:
    if term.kind is _Kind.CLOSED or _JAMO.search(form):
        return False
    if term.kind is _Kind.PREFIX:
        return tag in (*_STEMS, BOUND_NOUN, "XPN", "XSN")
    if _is_prefix(form, tag, noun_follows) or form in _DROPPED_SUFFIXES:
        return False
    if tag == "XSN":
        return True
    is_joinable_bound_noun = tag == BOUND_NOUN and (form in _UNITS or form == "식")
    if tag not in (*_STEMS, NUMERAL) and not is_joinable_bound_noun:
        return False
    # Two nouns join only if one of them is a single syllable.
    return len(form) == 1 or (term.kind is _Kind.NOUN and len(term.text) == 1)


def searchable_parts(text: str, pieces: Sequence[str]) -> set[str]:
    """The parts by which a search finds a joined term: 만두 in 왕만두, but never 회원 in 비회원."""
    ends = list(accumulate(map(len, pieces)))
    parts: set[str] = set()
    for piece, end in zip(pieces, ends, strict=True):
        start = end - len(piece)
        parts.update(text[start:stop] for stop in ends if stop - start >= 2)
        if negates(piece):
            break
    return parts - {text, "하다"}
