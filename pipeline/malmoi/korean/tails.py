"""What may follow a noun without a space: particles, and forms of the copula."""

from typing import NamedTuple

from malmoi.korean.jamo import final_of
from malmoi.korean.terms import Morpheme

# Each is its spelling, then its morphemes. C- stands only after a consonant, and V- after a vowel.
_CASES = """
    C-이=이/JKS V-가=가/JKS C-을=을/JKO V-를=를/JKO 의=의/JKG 에=에/JKB 에서=에서/JKB 에게=에게/JKB
    C-으로=으로/JKB V-로=로/JKB C-과=과/JC V-와=와/JC C-이랑=이랑/JC V-랑=랑/JC 한테=한테/JKB
"""
_OTHER_PARTICLES = """
    C-은=은/JX V-는=는/JX 도=도/JX 만=만/JX 까지=까지/JX 부터=부터/JX 보다=보다/JKB 처럼=처럼/JKB
    마다=마다/JX 조차=조차/JX 밖에=밖에/JX 만큼=만큼/JKB C-이나=이나/JX V-나=나/JX
    C-이란=이란/JX V-란=란/JX C-으로서=으로서/JKB V-로서=로서/JKB C-으로써=으로써/JKB V-로써=로써/JKB
    엔=에/JKB+ᆫ/JX 에선=에서/JKB+ᆫ/JX 보단=보다/JKB+ᆫ/JX 들=들/XSN
"""
_COPULAS = """
    이다=다/EF 입니다=ᆸ니다/EF 인=ᆫ/ETM 인데=ᆫ데/EC 인데도=ᆫ데도/EC 인지=ᆫ지/EC 인가=ᆫ가/EF 임=ᆷ/EF
    이고=고/EC 이며=며/EC 이라=라/EC 이라서=라서/EC 이라고=라고/EC 이라는=라는/ETM 이라면=라면/EC
    이지만=지만/EC 이면=면/EC 이네=네/EF 이네요=네요/EF 이죠=죠/EF 이구요=구요/EF 이에요=에요/EF
    이예요=예요/EF 이었다=었/EP+다/EF 이었어요=었/EP+어요/EF 이었는데=었/EP+는데/EC
    V-였다=었/EP+다/EF V-였어요=었/EP+어요/EF V-였는데=었/EP+는데/EC V-예요=예요/EF V-에요=에요/EF
    V-라=라/EC V-라서=라서/EC V-라고=라고/EC V-라는=라는/ETM V-라면=라면/EC V-네요=네요/EF
"""
# 에서 takes 는, 도 and so on after it, and 들 takes any particle.
_STACKING = "에 에서 에게 으로 로 과 와 이랑 랑 한테 까지 부터 보다 만 들".split()
_STACKED = "은 는 도 만 의".split()


class Tail(NamedTuple):
    text: str
    morphemes: tuple[Morpheme, ...]
    after: str  # "C", "V", or "" for either
    case: str  # the tag of the case particle that it begins with, if any; only nouns take one

    @property
    def takes_more(self) -> bool:
        """Whether another particle may follow it, as in 영화만을."""
        return self.morphemes[-1][0] in _STACKING

    def may_follow(self, syllable: str) -> bool:
        final = final_of(syllable)
        # 로 also follows ㄹ.
        is_like_a_vowel = not final or (final == "ㄹ" and self.text.startswith(("로", "으로")))
        return self.after != ("C" if is_like_a_vowel else "V")


def _parsed(
    table: str, *, are_cases: bool = False, before: tuple[Morpheme, ...] = ()
) -> list[Tail]:
    tails = []
    for entry in table.split():
        spelling, _, analysis = entry.partition("=")
        after, _, text = spelling.rpartition("-")
        morphemes = [(form, tag) for form, tag in (m.split("/") for m in analysis.split("+"))]
        tails.append(Tail(text, (*before, *morphemes), after, morphemes[0][1] if are_cases else ""))
    return tails


def _all_tails() -> dict[str, Tail]:
    particles = _parsed(_CASES, are_cases=True) + _parsed(_OTHER_PARTICLES)
    tails = {tail.text: tail for tail in particles + _parsed(_COPULAS, before=(("이", "VCP"),))}
    for first in [tails[text] for text in _STACKING]:
        for second in particles if first.text == "들" else [tails[text] for text in _STACKED]:
            if second.text != first.text and second.may_follow(first.text[-1]):
                text = first.text + second.text
                morphemes = first.morphemes + second.morphemes
                tails.setdefault(text, first._replace(text=text, morphemes=morphemes))
    return tails


TAILS = _all_tails()
