import csv
import os
import re
from types import SimpleNamespace

import pandas as pd
import pytest

import malmoi
from conftest import TOKENISED, run_json
from malmoi.errors import InputError
from malmoi.korean.analyzer import UserWord
from malmoi.queries import review_beside
from malmoi.queries.engines.nori import dictionary_lines
from malmoi.queries.rewrite.review import Decision, read_review
from malmoi.queries.rewrite.settings import RewriteSettings

HEADER = "decision,typed,replacement,kind\n"
GROUP = "초콜릿, 초코렛, 초콜렛"
TEXTS = [
    *[
        "게스트하우스 추천합니다.",
        "호텔 조식이 좋아요.",
        "초콜릿 맛이 진해요.",
        "여행가방을 샀어요.",
    ]
    * 6,
    *["초콜릿 향이 좋아요."] * 6,
    *["초콜렛 선물을 받았어요.", "초코렛 포장이 예뻐요."] * 2,
    "비회원으로 주문했어요.",
    "회원 가입을 했어요.",
    "무설탕 음료를 샀어요.",
    "무지개 색이 예뻐요.",
    "비회원주문이 편해요. 비회원주문을 했어요. 비회원주문은 빨라요.",
]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    out = tmp_path_factory.mktemp("shop")

    def build(**rewrite):
        return malmoi.build(
            pd.DataFrame({"text": TEXTS}), out=out, only="rewrite", settings={"rewrite": rewrite}
        )

    return build


@pytest.fixture
def export(tmp_path):
    """Gives the rules, and the review file's rows by their typed word."""

    def export(build, *queries):
        (tmp_path / "log.txt").write_text("\n".join(queries), encoding="utf-8")
        build.export("synonyms", tmp_path / "synonyms.txt", queries=tmp_path / "log.txt")
        rows = pd.read_csv(tmp_path / "synonyms.review.csv", dtype=str, keep_default_na=False)
        return entries(tmp_path / "synonyms.txt"), rows.set_index("typed", drop=False)

    return export


@pytest.fixture
def review(tmp_path):
    def write(*rows):
        (tmp_path / "decided.csv").write_text(HEADER + "\n".join(rows), encoding="utf-8")
        return tmp_path / "decided.csv"

    return write


def entries(path):
    return [
        line for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith("#")
    ]


def offered(result):
    words = [
        c["word"] for word in result["unknown"] + result["variants"] for c in word["candidates"]
    ]
    return " ".join([result["rewritten"], *words, *result["related"]])


def test_a_log_gives_one_way_rules_and_the_collection_two_way_groups(shop, export):
    rules, rows = export(
        shop(), "게스트하우수\t7", "게스트하우수에서 조식\t2", "ghxpf", "호텔", "유설탕"
    )
    assert rules == [
        "ghxpf => ghxpf, 호텔",
        "게스트하우수 => 게스트하우수, 게스트하우스",
        GROUP,
    ]
    first = rows.iloc[0]
    assert first[["decision", "typed", "exported", "searches"]].tolist() == [
        "",
        "게스트하우수",
        "yes",
        "9",
    ]
    assert first[["typed_hits", "replacement_hits"]].tolist() == ["0", "6"]
    assert rows.loc["초콜렛", "kind"] == "variant"


def test_an_unsure_rewrite_is_listed_but_not_exported(shop, export):
    rules, rows = export(shop(threshold=1), "게스트하 우스")
    assert rows.loc["게스트하 우스", ["replacement", "exported"]].tolist() == ["게스트하우스", "no"]
    assert rules == [GROUP]


def test_protected_words_are_not_exported(shop, export):
    rules, _ = export(shop(protected=["초코렛", "ghxpf"], rules={"ghxpf": "호텔"}), "ghxpf")
    assert rules == ["초콜릿, 초콜렛"]


def test_nothing_private_is_exported(shop, export, tmp_path):
    rules, _ = export(shop(), "게스트하 010-2345-6789 우스", "ghxpf kim@example.com 900101-1234567")
    assert rules == ["ghxpf => ghxpf, 호텔", GROUP]
    for name in ("synonyms.txt", "synonyms.review.csv"):
        assert not re.search(
            "2345|kim|example|900101", (tmp_path / name).read_text(encoding="utf-8")
        )


def test_signs_stay_text_in_rules_and_cells(shop, export):
    rules, rows = export(shop(rules=[("#a,b", "c=>d\\"), ("=sum(a1)", "@호텔"), ("^^", "웃음")]))
    assert rules[:-1] == [r"\#a\,b => \#a\,b, c\=>d\\", "=sum(a1) => =sum(a1), @호텔"]
    assert rows.loc["'=sum(a1)", "replacement"] == "'@호텔"
    assert rows.loc["^^", "exported"] == "no"


def test_decisions_come_back_from_korean_excel_and_outlast_the_next_export(shop, export, tmp_path):
    _, rows = export(shop(rules={"+조식": "조식"}), "게스트하우수", "ghxpf")
    rows.loc[["'+조식", "ghxpf", "게스트하우수"], "decision"] = ["승인", "Accept ", "X"]
    path = tmp_path / "synonyms.review.csv"
    rows[rows.columns[::-1]].assign(메모="똠").to_csv(
        path, index=False, encoding="cp949", lineterminator="\r\n"
    )

    before = (tmp_path / "synonyms.txt").read_bytes(), path.read_bytes()
    with pytest.raises(InputError, match="decisions that this build lacks"):
        export(shop())
    assert ((tmp_path / "synonyms.txt").read_bytes(), path.read_bytes()) == before

    decisions = read_review(path)
    build = malmoi.load(shop(review=path).path)
    assert build.rewrite("+조식")["rewritten"] == "조식"
    rules, _ = export(build, "게스트하우수")
    assert rules[:-1] == ["+조식 => +조식, 조식", "ghxpf => ghxpf, 호텔"]
    assert read_review(path) == decisions
    assert Decision("게스트하우수", "게스트하우스", "rewrite", False) in decisions


@pytest.mark.parametrize(
    ("query", "row"),
    [
        ("게스트하우수에서", "게스트하우수,게스트하우스,rewrite"),
        ("GHXPF", "ghxpf,호텔,rewrite"),
        ("게스트하 우스", "게스트하 우스,게스트하우스,rewrite"),
        ("여관", "여관,호텔,rewrite"),
        ("초콜렛", "초콜렛,초콜릿,variant"),
        ("초콜릿", "초콜릿,초콜렛,rewrite"),
        ("초코렛", "초콜렛,초코렛,variant"),
    ],
)
def test_a_refused_pair_is_not_replaced_offered_or_exported(shop, export, review, query, row):
    pair = row.split(",")[:2]
    (other,) = (word for word in pair if word not in query.lower())

    def is_exported(build):
        return any(all(word in rule for word in pair) for rule in export(build, query)[0])

    build = shop(rules={"여관": "호텔"})
    assert other in offered(build.rewrite(query))
    assert is_exported(build)
    build = shop(rules={"여관": "호텔"}, review=review(f"refuse,{row}"))
    assert other not in offered(build.rewrite(query))
    assert not is_exported(build)


def test_a_refusal_spares_a_longer_word_that_was_accepted(shop, review):
    build = shop(review=review("refuse,제쥬도,제주,", "accept,제쥬도,제주도,"))
    assert build.rewrite("제쥬도")["rewritten"] == "제주도"


def test_the_nori_dictionary_lists_no_noun_with_its_particle(build_texts, tmp_path):
    texts = ["반전 전이 밀도 비밀"] * 30 + ["반전이 비밀도"] * 4 + ["비회원 회원"]
    build_texts(texts, only="rewrite", settings=TOKENISED).export("nori", tmp_path / "nori.txt")
    assert entries(tmp_path / "nori.txt") == ["비회원"]


def test_an_accepted_variant_goes_both_ways_and_replaces_nothing(shop, export, review):
    build = shop(
        review=review(
            "accept,초콜릿,초콜렛,variant",
            "refuse,초코렛,초콜릿,variant",
            "o,캐리어,여행가방,variant",
        )
    )
    assert [set(rule.split(", ")) for rule in export(build)[0]] == [
        {"여행가방", "캐리어"},
        {"초콜릿", "초콜렛"},
    ]
    assert build.rewrite("초콜릿")["rewritten"] == "초콜릿"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["maybe,가,나,"], 'line 2: "maybe" is not a decision'),
        (["accept,가,나,both"], 'line 2: "both" is not a kind'),
        (["refuse,가,,"], "line 2: a decision needs a word"),
        (["refuse,caf?,카페,"], "CP949"),
        (["accept,가,나,", "accept,다,라,", "refuse,마,바"], "line 4: 3 fields"),
        (["accept,가,나,", "refuse,나,가,variant"], "lines 2 and 3 accept and refuse"),
        (["accept,가,나,", "accept,가,다,"], "two replacements"),
    ],
)
def test_a_review_that_is_unclear_is_an_error(review, rows, message):
    with pytest.raises(ValueError, match=message):
        RewriteSettings(review=review(*rows))


def test_a_review_without_its_columns_is_an_error(tmp_path):
    (tmp_path / "other.csv").write_text("typed,replacement,kind\n가,나,rewrite\n", encoding="utf-8")
    with pytest.raises(InputError, match='no column "decision"'):
        read_review(tmp_path / "other.csv")


def test_the_command_names_the_review_file(shop, tmp_path):
    (tmp_path / "log.txt").write_text("ghxpf\n", encoding="cp949")
    (result,) = run_json(
        "export", shop().path, "synonyms", tmp_path / "s.txt", "--queries", tmp_path / "log.txt"
    )
    assert result["review"] == str(tmp_path / "s.review.csv")
    assert entries(tmp_path / "s.txt")[0] == "ghxpf => ghxpf, 호텔"


def test_the_mapping_leads_to_the_usual_spelling_and_spares_longer_words(shop, export, tmp_path):
    rules = {
        "초콜": "Choco",
        "#a=>b": "c\\",
        "초코렛": "사탕",
        "긴말": "-".join(map(str, range(100, 170))),
    }
    export(shop(rules=rules, protected=["초콜렛공장"]), "ghxpf")
    assert entries(tmp_path / "synonyms.mapping.txt") == [
        r"\u0023a\u003d>b => c\u005c",
        "ghxpf => 호텔",
        "초코렛 => 사탕",
        "초콜 => choco",
        "초콜렛 => 초콜릿",
        "초콜렛공장 => 초콜렛공장",
        "초콜릿 => 초콜릿",
    ]


SAVERS = {
    "cp949.csv": lambda rows, path: rows.to_csv(path, index=False, sep=";", encoding="cp949"),
    "unicode.txt": lambda rows, path: rows.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "workbook.xlsx": lambda rows, path: rows.to_excel(path, index=False),
    "records.json": lambda rows, path: rows.to_json(path, orient="records"),
    "table.parquet": lambda rows, path: rows.to_parquet(path, index=False),
}


@pytest.mark.parametrize("saver", SAVERS)
def test_added_columns_stay_on_their_pairs(shop, export, tmp_path, saver):
    _, rows = export(shop(), "게스트하우수", "ghxpf")
    rows.insert(0, "담당", "")
    rows["메모"] = ""
    rows.loc["게스트하우수", ["담당", "메모"]] = ["007", '물어볼 것,\n"내일"']
    rows.loc["ghxpf", "메모"] = "@김"
    rows.loc["초콜렛", ["decision", "메모"]] = ["refuse", "상표"]
    path = tmp_path / f"synonyms.review.{saver.split('.')[1]}"
    SAVERS[saver](rows[::-1], path)

    build = shop(review=path)
    for _ in range(2):
        rules, rows = export(build, "게스트하우수")
        assert rows.iloc[:, -2:].T.to_dict("list") == {
            "게스트하우수": ["007", '물어볼 것,\n"내일"'],
            "초코렛": ["", ""],
            "초콜렛": ["", "상표"],
            "ghxpf": ["", "'@김"],  # no longer in the log
        }
        assert list(rows.columns[-2:]) == ["담당", "메모"]
        assert "ghxpf" not in "".join(rules)


def test_notes_outlast_odd_rows_and_columns(shop, export, tmp_path):
    path = tmp_path / "synonyms.review.csv"
    lines = [
        "decision,typed,replacement,kind,메모,메모,,",
        ",초콜릿,초콜렛,variant,하나,둘,셋,",
        ",초콜렛,초콜릿,variant,다시",
        ",,,,=1+1",
        ",여관,호텔,",
    ]
    path.write_text("\n".join(lines), encoding="utf-8")
    for _ in range(2):
        export(shop())
        rows = csv.reader(path.read_text(encoding="utf-8-sig").splitlines())
        assert [[row[1], *row[10:]] for row in rows] == [
            ["typed", "메모", "메모", ""],
            ["초코렛", "", "", ""],
            ["초콜렛", "하나", "둘", "셋"],
            ["초콜렛", "다시", "", ""],
            ["", "'=1+1", "", ""],
        ]


def test_the_copy_that_was_saved_last_has_the_note(shop, export, tmp_path):
    _, rows = export(shop())
    workbook = tmp_path / "synonyms.review.xlsx"
    rows.assign(메모="어제", 담당="김").to_excel(workbook, index=False)
    os.utime(workbook, (0, 0))
    rows.assign(메모="오늘").to_csv(tmp_path / "synonyms.review.csv", index=False)
    assert export(shop())[1].loc["초콜렛", ["메모", "담당"]].tolist() == ["오늘", "김"]


def test_a_workbook_is_not_written_over(shop, tmp_path):
    with pytest.raises(InputError, match="written as CSV"):
        shop().export("synonyms", tmp_path / "synonyms.txt", review=tmp_path / "review.xlsx")


def test_a_device_gets_no_review_file():
    assert review_beside(os.devnull) is None


def test_the_nori_dictionary_keeps_negating_prefixes(shop, tmp_path):
    shop().export("nori", tmp_path / "nori.txt")
    lines = entries(tmp_path / "nori.txt")
    assert {"비회원", "무설탕", "비회원주문 비회원 주문", "여행가방 여행 가방"} <= set(lines)
    assert not {"무지개", "회원"} & set(lines)


def test_the_nori_dictionary_is_well_formed(sample, tmp_path):
    sample.export("nori", tmp_path / "nori.txt")
    lines = [line.split(" ") for line in entries(tmp_path / "nori.txt")]
    words = [word for word, *_ in lines]
    assert len(set(words)) == len(words)
    assert all("".join(parts) == word for word, *parts in lines if parts)


def test_the_nori_dictionary_takes_long_new_words_and_the_users_nouns_that_it_can_spell():
    own = [
        UserWord("c++"),
        UserWord("c#"),
        UserWord("IT"),
        UserWord("비회원"),
        UserWord("해리 포터"),
        UserWord("킹받", "VV"),
    ]
    lexicon = SimpleNamespace(compounds={}, terms=[], pos=[], count=len)
    lines = dictionary_lines(lexicon, None, ["비회원", "숨숨집", "꿀잼"], own)
    assert [line for line in lines if not line.startswith("#")] == [
        "C++",
        "c++",
        "비회원",
        "숨숨집",
    ]
