"""`where`, several columns in `by`, repeated sentences and rising words."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

import malmoi
from conftest import TOKENISED, run, run_json

NOTICE = "판매자 제품비 지원 후기"


def tokenised(frame, out, **options):
    settings = {**TOKENISED, "pmi.min_count": 1, **options.pop("settings", {})}
    return malmoi.build(frame, out=out, only="tfidf,pmi,topics", settings=settings, **options)


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(0)
    words = [f"w{n}" for n in range(30)]
    frame = pd.DataFrame(
        {
            "text": [" ".join(random.choice(words, 8)) for _ in range(300)],
            "product": random.choice(["수분 크림", "레드 앰플"], 300),
            "rating": random.choice([1, 5], 300),
            "date": random.choice(["2026-01-05", "2026-02-05", "2026-03-05"], 300),
        }
    )
    is_ampoule = frame["product"] == "레드 앰플"
    frame.loc[is_ampoule, "text"] += " 앰플"
    frame.loc[is_ampoule & (frame["rating"] == 1), "text"] += " 따갑다"
    frame.loc[frame["date"] == "2026-03-05", "text"] += " 3월 중동"
    frame.loc[frame.index[frame["rating"] == 5][:100], "text"] += f"\n{NOTICE}"
    frame.loc[frame.index[frame["rating"] == 5][-30:], "text"] += " 만족"
    return frame


@pytest.fixture(scope="module")
def built(rows, tmp_path_factory):
    return tokenised(rows, tmp_path_factory.mktemp("built"), label="rating", date="date")


def test_a_subset_answers_as_a_build_of_it_alone(built, rows, tmp_path):
    where = {"product": "레드 앰플"}
    alone = tokenised(rows[rows["product"] == "레드 앰플"], tmp_path, label="rating", date="date")
    questions = [
        lambda build, **where: build.pmi.associations("w1", 100, **where),
        lambda build, **where: build.pmi.associations("제품비", 100, **where),
        lambda build, **where: build.topics.words("1", 100, **where),
        lambda build, **where: build.trends(["w2", "따갑다"], **where),
        lambda build, **where: build.rising("2026-03", **where),
        lambda build, **where: build.concordance("w3", 1000, **where).drop(columns="id"),
        lambda build, **where: build.plot.cloud(**where).data[["term", "count"]],
    ]
    for ask in questions:
        answers = ask(built, where=where), ask(alone)
        assert len(answers[0])
        found, expected = (each.sort_values(list(each), ignore_index=True) for each in answers)
        pd.testing.assert_frame_equal(found, expected, check_dtype=False, atol=1e-4)


def test_what_one_star_reviews_of_a_product_complain_about(built):
    words = built.tfidf.keywords(where={"product": "레드 앰플", "rating": 1})["term"].tolist()
    assert words[0] == "따갑다" and "앰플" not in words
    table = built.tfidf.keywords(by=["product", "rating"], k=1)
    assert list(table) == ["product", "rating", "term", "weight"] and len(table) == 4
    assert table.iloc[0].tolist()[:3] == ["레드 앰플", "1", "따갑다"]
    assert "레드 앰플 / 1" in set(built.plot.keywords(["product", "label"]).data["group"])
    assert list(built.trends("w1", by=["product", "month"]))[:3] == ["product", "period", "term"]


def test_a_month_is_not_its_own_keyword(built):
    words = built.tfidf.keywords(by="month", label="2026-03")["term"].tolist()
    assert words[0] == "중동" and "3월" not in words


def test_topics_by_several_columns(rows, tmp_path):
    topics = tokenised(rows, tmp_path, settings={"topics.by": ["product", "rating"]}).topics
    assert topics.words("레드 앰플 / 1")["term"][0] == "따갑다"


def test_a_repeated_sentence_counts_once(built):
    assert built.topics.words("5")["term"][0] == "만족"
    assert built.tfidf.keywords(label="5")["term"][0] == "만족"
    assert built.pmi.associations("제품비")["count"].tolist() == [1, 1, 1]
    assert built.trends("제품비", by="year")["count"].tolist() == [100]


def test_a_short_sentence_is_no_notice(tmp_path):
    build = tokenised(pd.DataFrame({"text": ["배송 빠르다 좋다"] * 9}), tmp_path)
    assert build.pmi.associations("배송")["count"].tolist() == [9, 9]


def test_a_small_label_is_not_led_by_a_typo_posted_twice(tmp_path):
    small = ["michin michin 보통"] * 2 + ["트러블 보통"] * 6 + ["보통 크림"] * 4
    large = ["보통 크림"] * 300 + ["트러블 크림"] * 25
    frame = pd.DataFrame({"text": small + large, "label": ["1"] * 12 + ["5"] * 325})
    words = tokenised(frame, tmp_path, label="label").topics.words("1")
    assert words.iloc[0][["term", "documents"]].tolist() == ["트러블", 6]


def test_rising_words_by_the_g_test(built, rows):
    found = built.rising("2026-03")
    assert found["term"][0] == "중동" and "3월" not in set(found["term"])

    def size(part):
        """Each document's distinct terms, with the notice once."""
        own = part["text"].str.replace(NOTICE, "")
        return sum(len(set(text.split())) for text in own) + len(NOTICE.split())

    is_march = rows["date"] == "2026-03-05"
    count = is_march.sum()
    table = [[count, size(rows[is_march]) - count], [0, size(rows[~is_march])]]
    expected = chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
    assert found.iloc[0].tolist() == ["중동", count, 0, pytest.approx(expected)]
    assert built.rising("2026-W10", against=("2026-01", "2026-02")).equals(found)
    assert "중동" not in set(built.rising("2026-02", against="2026-03")["term"])


def test_mistakes_are_named(built, build_texts):
    mistakes = {
        'No document has the product "레드앰플".*레드 앰플': lambda: built.tfidf.keywords(
            where={"product": "레드앰플"}
        ),
        'no column "prodcut"': lambda: built.tfidf.keywords(by=["prodcut", "label"]),
        "run from 2026-01-05 to 2026-03-05": lambda: built.rising("2027"),
        "no document to compare 2026-01 with": lambda: built.rising("2026-01"),
        "no dates": lambda: build_texts(["방"], only="terms", settings=TOKENISED).rising("2026"),
    }
    for message, call in mistakes.items():
        with pytest.raises(malmoi.InputError, match=message):
            call()


def test_a_cloud_leaves_out_empty_nouns_and_takes_a_label_first(sample):
    assert {"때", "전"} <= set(sample.table("vocabulary")["term"][:300])
    assert not {"때", "전", "정도"} & set(sample.plot.cloud().data["term"])
    assert sample.plot.cloud("negative", 10).data.equals(
        sample.plot.cloud(label="negative", k=10).data
    )


def test_the_commands(built):
    ampoule = ("--where", "product=레드 앰플")
    assert run_json("rising", built.path, "2026-03", *ampoule)[0]["term"] == "중동"
    assert run_json("topics", built.path, "1", *ampoule)[0]["term"] == "따갑다"
    assert run_json("trends", built.path, "따갑다", "--where", "rating=5")[0]["count"] == 0
    assert "따갑다" in run("keywords", built.path, "--by", "product,rating").stdout


@pytest.mark.parametrize(
    ("period", "months"),
    [
        ("2026-Q1", ["2026-01", "2026-02", "2026-03"]),
        (pd.Period("2026Q1"), ["2026-01", "2026-02", "2026-03"]),
        ("..202602", ["2026-01", "2026-02"]),
        ("..260201", ["2026-01"]),
    ],
)
def test_a_period_ends_on_its_last_day(built, period, months):
    assert built.trends("w1", where={"date": period})["period"].tolist() == months


def test_columns_with_gaps_or_with_the_names_of_an_answer(rows, tmp_path):
    frame = rows.assign(term=rows["product"], rating=rows["rating"].where(rows.index > 20))
    build = tokenised(frame, tmp_path, label="rating", date="date")
    for answer in build.trends("w1", ["month", "term"]), build.tfidf.keywords(by="term"):
        assert set(answer["source_term"]) == set(rows["product"])
    assert set(build.plot.keywords("term").data["group"]) == set(rows["product"])

    unrated = sum(text.split().count("w1") for text in rows["text"][:21])
    for missing in None, np.nan, pd.NA:
        assert build.trends("w1", where={"rating": missing})["count"].sum() == unrated


def test_odd_arguments_are_named(built):
    with pytest.raises(malmoi.InputError, match="k must be a whole number"):
        built.rising("2026-03", k=None)
    with pytest.raises(malmoi.InputError, match="seed must be a whole number"):
        built.themes(2, seed=-1)
    with pytest.raises(malmoi.InputError, match="is not a period"):
        built.plot.trends("w1", ["month", "product"])


def test_the_date_column_takes_a_range_under_its_own_name(rows, tmp_path):
    build = tokenised(rows.rename(columns={"date": "작성일"}), tmp_path, date="작성일")
    periods = build.trends("w1", where={"작성일": ("2026-01-01", "2026-02-28")})["period"]
    assert periods.tolist() == ["2026-01", "2026-02"]
