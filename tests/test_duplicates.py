import random
import unicodedata
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import connected_components
from typer.testing import CliRunner

import malmoi
from conftest import assert_same_tables, run_json, stages_in
from malmoi.cli import app
from malmoi.corpus.duplicates import dropping

NEAR = {"documents.duplicates": "near"}
SYLLABLES = [chr(code) for code in range(ord("가"), ord("가") + 200)]


def similarity_matrix(texts):
    padded = [f"  {text.replace(' ', '')}  " for text in texts]
    sets = [{text[at : at + 3] for at in range(len(text) - 2)} for text in padded]
    matrix = np.eye(len(sets))
    for a, b in combinations(range(len(sets)), 2):
        matrix[a, b] = matrix[b, a] = len(sets[a] & sets[b]) / len(sets[a] | sets[b])
        if padded[a] != padded[b]:  # 가가가 and 가가가가 have one set, and are not exact copies
            matrix[a, b] = matrix[b, a] = min(matrix[a, b], 0.999)
    return matrix


@pytest.fixture(scope="module")
def drifting():
    """Copies of copies, each with a small edit, and how similar each pair is."""
    rng = random.Random(0)
    texts = ["".join(rng.choices(SYLLABLES[:12], k=rng.randint(1, 70))) for _ in range(30)]
    while len(texts) < 400:
        text = rng.choice(texts)
        at = rng.randint(1, len(text))
        texts.append(
            text[:at] + rng.choice(["", " ", "가", "각간"]) + text[at + rng.randint(0, 2) :]
        )
    rng.shuffle(texts)
    return texts, similarity_matrix(texts)


def groups_of(found):
    return [[int(id) for id in ids] for _, ids in found.groupby("group", sort=False)["id"]]


def dropped(build):
    rejected = build.table("rejected")
    return dict(zip(rejected["raw"], rejected["reason"], strict=True))


def test_groups_are_those_of_comparing_every_pair(drifting, build_texts):
    texts, similarity = drifting
    build = build_texts(texts, only="documents")
    for threshold in (0.2, 0.5, 2 / 3, 0.8, 0.9, 1):
        count, labels = connected_components(similarity >= threshold)
        groups = [np.flatnonzero(labels == label).tolist() for label in range(count)]
        expected = sorted((rows for rows in groups if len(rows) > 1), key=len, reverse=True)
        assert groups_of(build.duplicates(threshold)) == expected


@pytest.mark.parametrize(
    ("first", "second", "least_threshold"),
    [
        ("정말 좋아요!!", "정말좋아요~ 👍", 1),
        ("<b>Good</b> &amp; 순해요", "ｇｏｏｄ " + unicodedata.normalize("NFD", "순해요"), 1),
        ("👍", "👍 ", 1),
        ("좋아요" * 3, "좋아요" * 4, 0.99),
        ("👍", "👎", None),
        ("3.5점", "35점", None),
        ("추천하고 싶어요", "비추천하고 싶어요", None),
        ("문의 010-1234-5678", "문의 010-8765-4321", None),
    ],
)
def test_what_counts_as_the_same(first, second, least_threshold, build_texts):
    build = build_texts([first, second], only="documents")
    matching = [each for each in (1, 0.99, 0.8) if len(build.duplicates(each))]
    assert next(iter(matching), None) == least_threshold


@pytest.mark.parametrize(("kind", "threshold"), [("exact", 1), ("near", 0.8)])
@pytest.mark.parametrize("in_blocks", [False, True])
def test_a_document_is_dropped_only_for_a_near_one_that_is_kept(
    kind, threshold, in_blocks, drifting, build_texts, monkeypatch
):
    texts, similarity = drifting
    kept, expected = [], {}
    for row in range(len(texts)):
        if near := [other for other in kept if similarity[row, other] >= threshold]:
            expected[str(row)] = f"duplicate of {near[0]}"
        else:
            kept.append(row)

    if in_blocks:
        monkeypatch.setattr(dropping, "_BLOCKS_IN_MEMORY", 50_000)
    settings = {"documents.duplicates": kind}
    build = build_texts(texts, only="documents", memory="1GB", settings=settings)
    assert dropped(build) == expected
    assert sorted(map(int, build.table("documents")["id"])) == kept
    assert build.duplicates(threshold).empty


def test_the_earliest_is_kept_however_the_files_arrive(drifting, tmp_path):
    texts, _ = drifting
    days = pd.date_range("2026-01-01", periods=len(texts))[::-1].astype(str)
    rows = pd.DataFrame({"id": range(len(texts)), "text": texts, "date": days})
    rows.loc[:20, "date"] = ""
    options = {"id": "id", "date": "date", "only": "documents", "settings": NEAR}
    (tmp_path / "days").mkdir()
    for name, part in (("b.csv", rows[::2]), ("a.csv", rows[1::2])):
        part.to_csv(tmp_path / "days" / name, index=False)
        nightly = malmoi.build(tmp_path / "days", out=tmp_path / "nightly", workers=1, **options)
    whole = malmoi.build(rows[::-1], out=tmp_path / "whole", **options)

    assert_same_tables(nightly, whole)
    assert dropped(nightly) == dropped(whole) != {}
    day_of = rows["date"].replace("", "9999")
    for id, reason in dropped(whole).items():
        assert day_of[int(reason.removeprefix("duplicate of "))] <= day_of[int(id)]


def test_a_deleted_or_corrected_document_displaces_no_other(read, tmp_path):
    lines = ["id,text,gone", "1,최고,", "2,최고,", "3,최고,", "4,최고!,", "1,,true", "2,별로,"]
    (tmp_path / "a.csv").write_text("\n".join(lines), encoding="utf-8")
    settings = NEAR | {"documents.repeated_ids": "latest", "documents.deleted": "gone"}
    build = read(tmp_path / "a.csv", id="id", text="text", settings=settings)
    assert sorted(build.table("documents")["id"]) == ["2", "3"]
    last = build.table("rejected").iloc[-1]
    assert last.tolist() == ["a.csv", lines.index("4,최고!,") + 1, "duplicate of 3", "4"]


def test_huge_groups_are_no_faulty_input(build_texts):
    notice = "".join(SYLLABLES)
    texts = ["최고"] * 5000 + [f"{notice} {number}" for number in range(3000)] + ["최악"]
    found = build_texts(texts, only="documents").duplicates()
    assert groups_of(found) == [list(range(5000)), list(range(5000, 8000))]
    documents = build_texts(texts, only="documents", settings=NEAR).table("documents")
    assert sorted(documents["id"]) == ["0", "5000", "8000"]


def test_the_default_is_no_part_of_the_fingerprint(tmp_path):
    frame = pd.DataFrame({"text": ["최고", "최고"]})
    first = malmoi.build(frame, out=tmp_path, only="documents")
    assert "duplicates" not in first.manifest.stages["documents"].settings
    for kind, state in (("keep", "reused"), ("exact", "built")):
        settings = {"documents.duplicates": kind}
        again = malmoi.build(frame, out=tmp_path, only="documents", settings=settings)
        assert stages_in(state, again) == {"documents"}


@pytest.mark.parametrize("threshold", [0, 80, float("nan"), "0.8"])
def test_a_threshold_is_a_share(threshold, build_texts):
    with pytest.raises(malmoi.InputError, match="above 0 and at most 1"):
        build_texts(["최고"], only="documents").duplicates(threshold)


def test_the_command_shows_the_texts(build_texts):
    texts = ["별로", "최고!", "최고", "별로", "최고", "보통"]
    out = build_texts(texts, only="documents").path
    shown = CliRunner().invoke(app, ["duplicates", str(out)])
    assert "5 of 6 documents" in shown.stderr
    assert [line.split() for line in shown.stdout.splitlines()[1:]] == [
        ["1", "3", "2", "2", "최고"],
        ["1", "1", "최고!"],
        ["2", "2", "2", "0", "별로"],
    ]
    assert run_json("duplicates", out, "-k", 1) == [
        {"id": str(row), "group": 1, "text": texts[row]} for row in (1, 2, 4)
    ]
