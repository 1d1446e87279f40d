"""The particles that follow a noun, and their two forms."""

from collections.abc import Iterator

from malmoi.korean.jamo import final_of, is_korean

# After a consonant, and after a vowel.
_CHANGING = (
    "이/가 을/를 은/는 과/와 과의/와의 이랑/랑 이나/나 이라고/라고 이라는/라는 이에요/예요 이었다/였다 "
    "은요/는요 을요/를요 이라도/라도 이랑은/랑은 이랑도/랑도 과는/와는 과도/와도 으로만/로만 으로의/로의 "
    "으로/로 으로는/로는 으로도/로도 으로서/로서 으로부터/로부터"
)
_UNCHANGING = (
    "의 에 에서 에는 에도 에서는 에서도 에게 한테 도 만 까지 부터 보다 처럼 하고 "
    "이다 입니다 들 들이 들은 들을 들의"
)
_FORMS = [pair.split("/") for pair in _CHANGING.split()]
_FORMS_OF = {form: forms for forms in _FORMS for form in forms}
PARTICLES = frozenset([*_UNCHANGING.split(), *_FORMS_OF])
_LONGEST = max(map(len, PARTICLES))


def stems_of(word: str, shortest: int = 2) -> Iterator[str]:
    """The word without each particle that it may end in, the shortest stem first."""
    for cut in range(max(shortest, len(word) - _LONGEST), len(word)):
        if word[cut:] in PARTICLES:
            yield word[:cut]


def agreeing(noun: str, particle: str) -> str:
    """The particle's form after this noun: 초콜릿 and 를 give 을."""
    if particle not in _FORMS_OF or not is_korean(noun[-1:]):
        return particle
    after_consonant, after_vowel = _FORMS_OF[particle]
    final = final_of(noun[-1])
    if not final:
        return after_vowel
    if final == "ㄹ" and after_vowel[0] == "로":  # 서울로, not 서울으로
        return after_vowel
    return after_consonant
