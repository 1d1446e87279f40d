"""Amounts, and the other ways to write their units: 500미리 is 500ml."""

import re

_GROUPS = [
    group.split()
    for group in """
    ml 미리 밀리 밀리리터 cc 씨씨; mm 미리 밀리 밀리미터; l 리터; cm 센치 센티 센티미터; m 미터; km 킬로미터 킬로 키로
    g 그램 그람; kg 킬로그램 킬로 키로; mg 밀리그램; oz 온스; 인치 inch in; gb 기가 기가바이트; tb 테라 테라바이트
    mb 메가; w 와트; v 볼트; hz 헤르츠; k 케이; 캐럿 ct; 개 개입 ea pcs p; 매 장 매입; 세트 set; 인용 인
    데니아 데니어 d; 호; 돈; 켤레 족; 종; 단; 부; 구
    """.replace(";", "\n")
    .strip()
    .splitlines()
]
_UNITS = sorted({unit for group in _GROUPS for unit in group}, key=lambda unit: (-len(unit), unit))
# A unit of one syllable may only begin the next word, as in 3 개월 and 2 인조.
_LONG = "|".join(unit for unit in _UNITS if len(unit) > 1 or unit.isascii())
_SHORT = "".join(unit for unit in _UNITS if len(unit) == 1 and not unit.isascii())
AMOUNT = re.compile(rf"(\d+(?:\.\d+)?) ?((?:{_LONG})(?![a-z])|[{_SHORT}](?!\w))")


def spellings_of(amount: str) -> list[str]:
    """With the amount as given first."""
    match = AMOUNT.fullmatch(amount)
    if not match:
        return [amount]
    number, unit = match.groups()
    units = [unit, *(other for group in _GROUPS if unit in group for other in group)]
    return [number + other for other in dict.fromkeys(units)]
