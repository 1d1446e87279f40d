"""Finds what must not reach a model: URLs, e-mail addresses, telephone and resident registration numbers."""

import re

from malmoi.korean.jamo import SYLLABLES

_HOST = r"[A-Za-z0-9-]{1,63}(?:\.[A-Za-z0-9-]{1,63}){0,6}"
# Korean in a path follows a sign; after a letter or digit it is the sentence going on.
_PATH = rf"(?::\d{{1,5}})?(?:[/?#](?:[!#-&*-;=?-Z^-z|~]|(?<=[/=_#+-])[{SYLLABLES}]+)*)?"
_GAP = r"(?: {0,2}[-.\u2010-\u2015\u2212ㅡ_/~·)] {0,2}| {1,3})?"

_URL = (
    rf"(?i:https?|ftp)://(?:[^\s/@]{{1,64}}@)?(?:{_HOST}|[\w.-]{{1,100}}){_PATH}"
    rf"|(?<![A-Za-z0-9])(?i:www)\.{_HOST}{_PATH}"
    # Without a scheme only a path tells an address from a name such as ASP.NET.
    rf"|(?<![A-Za-z0-9.-]){_HOST}\.(?:com|net|org|kr|io|me|ly|be|gl|co)(?=/){_PATH}"
)
_EMAIL = rf"(?<![A-Za-z0-9._%+-])[A-Za-z0-9._%+-]{{1,64}}@{_HOST}\.[A-Za-z]{{2,24}}"
_RESIDENT = rf"(?!880\d{{10}})\d\d(?:0[1-9]|1[0-2])[0-3]\d{_GAP}[1-8](?:\d{{6}}|\*{{6}})"  # 880 begins a barcode
_AREA = r"(?:1[016789]|2|[3-6][1-5]|70|80|50\d?)"
_PHONE = rf"(?:\+?82{_GAP}\(?0?\)?|\(?0){_AREA}{_GAP}\d{{3,4}}{_GAP}\d{{4}}"
_SERVICE = r"(?P<service>15(?:22|33|44|51|66|77|88|99)|16(?:00|44|60|61|66|68|70|88)|18(?:00|11|33|55|77|99))"

_NUMBER = (
    rf"(?<!\d)(?<!\d[.,](?=0\d{{8}}))(?:{_RESIDENT}|{_PHONE}|{_SERVICE}-(?P<line>\d{{4}}))(?!\d)"
)
_MAY_BEGIN = r"(?=[A-Za-z\d._%+(-])"  # spares most characters the trial of every alternative

PRIVATE = re.compile(rf"{_MAY_BEGIN}(?:{_URL}|{_EMAIL}|{_NUMBER})")

# Far quicker to search for than PRIVATE, and found wherever that is.
MAY_BE_PRIVATE = re.compile(r"\d[\d*]{3}|[@/]|[wW]\.")


def mask(match: re.Match[str]) -> str:
    is_span_of_years = match["service"] and 0 < int(match["line"]) - int(match["service"]) < 120
    return match[0] if is_span_of_years else " "
