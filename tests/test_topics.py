import pandas as pd
import pytest

import malmoi
from conftest import SAMPLE, TOKENISED, run_json


def test_the_likelihood_of_a_text(tmp_path):
    text = " ".join(["text"] * 10 + ["mining"] * 5 + ["clustering"] + ["other"] * 34)
    frame = pd.DataFrame({"text": [text, "food text"], "label": ["a", "b"]})

    def likelihoods(smoothing):
        built = malmoi.build(
            frame,
            out=tmp_path,
            label="label",
            only="topics",
            settings={**TOKENISED, "topics.smoothing": smoothing},
        )
        return (10 ** built.topics.score("text mining clustering")["log_prob"]).tolist()

    assert likelihoods(0) == pytest.approx([0.0004, 0])
    assert likelihoods(0.5)[1] == pytest.approx((0.25 + 11 / 104) * (5 / 104) * (1 / 104))


def test_any_kept_column_gives_topics_without_the_background(tmp_path):
    topics = malmoi.build(
        SAMPLE, out=tmp_path, only="topics", settings={"topics.by": "category"}
    ).topics
    assert "운동화" in set(topics.words("쇼핑", k=5)["term"])
    assert not {"하다", "있다"} & {
        term for label in topics.labels for term in topics.words(label)["term"]
    }
    scores = topics.score(["침대가 편한 호텔", "😀"])
    assert scores.loc[scores["probability"][:3].idxmax(), "label"] == "숙소"
    assert scores["probability"][3:].tolist() == pytest.approx([1 / 3] * 3, abs=0.01)


def test_without_a_label_the_stage_says_how_to_name_one(build_texts):
    assert (
        "--label COL"
        in build_texts(["좋아요"], only="topics").summary["stages"]["topics"]["reason"]
    )
    with pytest.raises(malmoi.InputError, match='no column "brand"'):
        build_texts(["좋아요"], only="topics", settings={"topics.by": "brand"})


def test_the_command_lists_every_label(sample):
    assert [row["label"] for row in run_json("topics", sample.path, "-k", 2)] == [
        "negative"
    ] * 2 + ["positive"] * 2
