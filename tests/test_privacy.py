"""Private details reach no model or reply, and what only looks like one stays."""

import random

import pytest
from stdnum import ean, luhn
from stdnum.kr import rrn

import malmoi

PRIVATE = [
    "01012345678,01098765432",
    "010-1234-5678/010-9876-5432 02)123-4567",
    "8801011234567",
    "880101-1234567",
    "1588 1234",
    "1588.1234",
    "0082-10-1234-5678",
    "+1 415-555-2671",
    "+44 (20) 7946 0958",
    "홍길동@naver.com",
    "홍길동77@naver.com",
    "hong.gil.me@mail.example.co.kr",
    "hong123.tistory.com",
    "linktr.ee/hong",
    "https://map.example.com/search/강남맛집1번지?token=SECRET",
    "https://example.com/wiki/서울_(도시)2층",
    "https://example.com/list?ids[]=1&token=SECRET",
    "https://example.com/it's?token=SECRET",
    "example.com?token=SECRET",
    "4111-1111-1111-1111",
    "4111 1111 1111 1111",
    "4111111111111111",
    "3782-822463-10005",
]
PUBLIC = [
    "8801043014809",
    "8801062518517",  # a valid barcode, whose first digits could be a birthday
    "4901234567894",
    "GMP00841P00118350792",
    "15,000원",
    "1592-1598",
    "1600 1200",
    "2021 2022 2023 2024",
    "230 240 250 260",
    "3.0212345678",
    "I0324678902",
    "ASP.NET",
    "1.5kg/box",
    "입금 2024-01-02 10",
    "입금 1500000000원",
]


def forms(build, text):
    return "".join(build.analyze(text)["form"])


@pytest.mark.parametrize("detail", PRIVATE)
def test_a_private_detail_goes(sample, detail):
    assert forms(sample, f"숙소 {detail} 추천").replace(",", "").replace("/", "") == "숙소추천"


@pytest.mark.parametrize("text", PUBLIC)
def test_what_only_looks_private_stays(sample, text):
    assert forms(sample, f"숙소 {text} 추천") == f"숙소{text}추천".replace(" ", "")


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("계좌 110-123-456789", "계좌"),
        ("국민 123456 01 123456 홍", "국민홍"),
        ("3333011234567 카카오뱅크", "카카오뱅크"),
        ("카드 1234-5678-9012-3456", "카드"),
        ("고객센터 16001234", "고객센터"),
        ("2024 2025 010 1234 5678 270", "20242025270"),
        ("https://a.com/x에서", "에서"),
    ],
)
def test_the_words_around_a_detail_stay(sample, text, left):
    assert forms(sample, text) == left


def test_every_valid_resident_and_card_number_goes(sample):
    choose = random.Random(0)

    def digits(count):
        return "".join(choose.choices("0123456789", k=count))

    numbers = []
    for _ in range(300):
        start = f"88{choose.randint(1, 12):02}{choose.randint(1, 28):02}{choose.choice('12')}"
        resident = start + digits(5)
        card = choose.choice("3459") + digits(14)
        numbers += [resident + rrn.calc_check_digit(resident), card + luhn.calc_check_digit(card)]
    assert any(ean.is_valid(number) for number in numbers)
    assert sample.analyze(numbers).empty


def test_nothing_private_reaches_a_table_or_an_export(build_texts, tmp_path):
    texts = [f"숙소 {detail} 추천" for detail in PRIVATE]
    built = build_texts(texts, only="lm,rewrite", settings={"lm.unit": "words"})
    assert set(built.table("vocabulary")["term"]) == {"숙소", "추천"}
    built.export("tokens", tmp_path / "tokens.txt")
    exported = (tmp_path / "tokens.txt").read_text(encoding="utf-8")
    assert set(exported.split()) <= {"숙소", "추천", ",", "/"}
    assert sorted(malmoi.load(built.path).table("documents")["text"]) == sorted(texts)
