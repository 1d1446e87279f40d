"""Tells telephone, resident registration, card and account numbers from barcodes, prices and years."""

import re

MASKING_LIBRARIES = ("phonenumberslite", "python-stdnum")

_DASHES = r"-\u2010-\u2015\u2212ㅡ"
_GAP = rf"(?: {{0,2}}[{_DASHES}._/~·)] {{0,2}}| {{1,3}})?"

_AREA = r"(?:1[016789]|2|[3-6][1-5]|70|80|50\d?)"
_KOREA = rf"(?:\(?\+|00\d{{0,3}}{_GAP})?82{_GAP}\(?0?\)?"
_PHONE = rf"(?:{_KOREA}|\(?0){_AREA}{_GAP}\d{{3,4}}{_GAP}\d{{4}}"
_SERVICE_PREFIX = (
    "15(?:22|33|44|51|55|66|77|88|99)|16(?:00|11|22|33|44|55|60|61|66|68|70|77|88|99)"
    "|18(?:00|11|33|55|66|77|99)"
)
_SERVICE = rf"(?P<prefix>{_SERVICE_PREFIX})(?P<gap> ?[{_DASHES}] ?|[ .]?)(?P<line>\d{{4}})"
_FOREIGN = rf"\+[1-9](?:[{_DASHES} .()]{{0,2}}\d){{7,16}}"
_BIRTHDAY = r"\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_RESIDENT = rf"{_BIRTHDAY}{_GAP}[1-8](?:\d{{6}}|\*{{6}})"
_CARD = rf"\d{{4}}(?:(?:(?: ?[{_DASHES}] ?|[ .])?\d{{4}}){{3}}|[{_DASHES} ]?\d{{6}}[{_DASHES} ]?\d{{4,5}})"
_ACCOUNT = rf"\d{{2,7}}(?:[{_DASHES}]\d{{1,9}}){{1,4}}|\d{{3,6}}(?: \d{{2,8}}){{2,3}}|\d{{10,14}}"

# A run of digits with their signs. It may hold several numbers, private or not.
NUMBERS = rf"(?=[\d(+])(?<!\d)[(+]{{0,2}}\d(?:[\d*]|[{_DASHES}._/~·() +]{{1,5}}(?=\d)){{7,}}+"

_START = re.compile(r"\(?\+|\((?=0)|(?<!\d)\d")
_BANKS = "계좌|입금|송금|이체|은행|뱅크|농협|수협|신협|새마을|우체국|카뱅|토스|신한|(?<!\\w)(?:국민|우리|하나|기업)"
_BANK_BEFORE = re.compile(rf"(?:{_BANKS})\D{{0,12}}$")
_BANK_AFTER = re.compile(rf"\W{{0,3}}\w{{0,4}}(?:{_BANKS})")
_CALL_BEFORE = re.compile(r"(?i:전화|문의|센터|연락|상담|대표|번호|tel|☎|☏)\D{0,6}$")
# The fraction of 3.0212345678, or the end of a product code.
_PART_OF_MORE = re.compile(r"(?<!\d{4})\d\.$|[A-Za-z](?<![Tt][Ee][Ll])(?<![Hh][Pp])(?<!\b[TF])$")
_BARCODE_PREFIXES = ("880", "45", "49", "69")  # Korea, Japan and China
_CONTEXT = 20  # characters on each side of a number in which a word may say what it is


def without_private(run: re.Match[str]) -> str:
    """A match of NUMBERS, with a space for each private number in it."""
    text = run.string
    kept = []
    done = run.start()
    for start in _START.finditer(text, run.start(), run.end()):
        if start.start() < done:
            continue
        for pattern, is_private in _KINDS:
            number = pattern.match(text, start.start())
            if number and number.end() <= run.end() and is_private(number):
                kept += [text[done : number.start()], " "]
                done = number.end()
                break
    return "".join(kept) + text[done : run.end()]


def _before(number: re.Match[str]) -> str:
    return number.string[max(number.start() - _CONTEXT, 0) : number.start()]


def _after(number: re.Match[str]) -> str:
    return number.string[number.end() : number.end() + _CONTEXT]


def _digits(number: re.Match[str]) -> str:
    return re.sub(r"\D", "", number[0])


def _is_phone(number: re.Match[str]) -> bool:
    is_mobile = number[0].startswith("010") and len(number[0]) == 11
    return is_mobile or not _is_part_of_more(number)


def _is_part_of_more(number: re.Match[str]) -> bool:
    return number[0].isdigit() and _PART_OF_MORE.search(_before(number)) is not None


def _is_service_line(number: re.Match[str]) -> bool:
    """Unless it is a span of years (1592-1598), or two sizes (1600 1200)."""
    if _CALL_BEFORE.search(_before(number)):
        return True
    if not number["gap"] or 0 < int(number["line"]) - int(number["prefix"]) < 120:
        return False
    return number["gap"] not in " ." or not number["prefix"].endswith("0")


def _is_foreign_phone(number: re.Match[str]) -> bool:
    import phonenumbers

    try:
        parsed = phonenumbers.parse(number[0])
    except phonenumbers.NumberParseException:
        return False
    is_a_sum = _before(number)[-1:].isalnum() and _before(number)[-1].isascii()  # 500+100 2024
    return not is_a_sum and phonenumbers.is_possible_number(parsed)


def _is_resident_number(number: re.Match[str]) -> bool:
    """Thirteen digits in a row may be a barcode: those of Korea begin with 880, as a birthday in 1988 does."""
    from stdnum import ean
    from stdnum.kr import rrn

    digits = number[0]
    if not digits.isdigit() or "주민" in _before(number):
        return True
    if digits[6] in "3478" and int(digits[:2]) > 35:  # born after 2035
        return False
    # Numbers issued since 2020 have no check digit, so only a barcode's own can clear one.
    is_barcode = digits.startswith(_BARCODE_PREFIXES) and ean.is_valid(digits)
    counts_up = digits[6:] in "0123456789"  # no barcode does, but many a number typed into a form
    offset = 2 if digits[6] in "5678" else 0  # of a foreign resident's check digit
    is_valid = (int(rrn.calc_check_digit(digits[:-1])) + offset) % 10 == int(digits[-1])
    return is_valid or counts_up or not is_barcode


def _is_card(number: re.Match[str]) -> bool:
    from stdnum import ean, luhn

    digits = _digits(number)
    is_years = re.fullmatch(r"(?:(?:19|20)\d\d)+", digits)
    if "카드" in _before(number) and not number[0].isdigit():
        return not is_years
    if is_years or digits[0] not in "234569":  # as the issuers' numbers begin
        return False
    is_barcode = number[0].isdigit() and ean.is_valid(digits)
    return luhn.is_valid(digits) and not (is_barcode or _is_part_of_more(number))


def _is_account(number: re.Match[str]) -> bool:
    """Banks have no common form and no public check digit, so a word beside it must say so."""
    is_dates = re.match(r"(?:19|20)\d\d\D[01]?\d\D[0-3]?\d(?!\d)", number[0])
    has_bank = _BANK_BEFORE.search(_before(number)) or _BANK_AFTER.match(_after(number))
    is_amount = _after(number).startswith(("원", "달러"))
    return bool(has_bank) and 10 <= len(_digits(number)) <= 16 and not (is_dates or is_amount)


_KINDS = [
    (re.compile(rf"(?:{pattern})(?!\d)"), is_private)
    for pattern, is_private in (
        (_CARD, _is_card),
        (_ACCOUNT, _is_account),
        (_RESIDENT, _is_resident_number),
        (_PHONE, _is_phone),
        (_SERVICE, _is_service_line),
        (_FOREIGN, _is_foreign_phone),
    )
]
