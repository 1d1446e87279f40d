import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import normalized_mutual_info_score

import malmoi
from conftest import TOKENISED, run_json, shared_data


def agreement(build, column, k):
    themes = build.table("documents").merge(build.themes_of(k), on="id")
    return normalized_mutual_info_score(themes[column], themes["theme"])


def test_themes_find_planted_groups_and_a_notice_makes_none(tmp_path):
    random = np.random.default_rng(0)
    kinds = random.choice(list("abc"), 600)
    texts = [" ".join(f"{kind}{n}" for n in random.choice(40, 6)) + " 공통" for kind in kinds]
    texts[:300] = [f"{text}\n판매자 제품비 일부 지원 솔직 후기 작성" for text in texts[:300]]
    frame = pd.DataFrame({"text": texts, "kind": kinds})
    build = malmoi.build(frame, out=tmp_path, only="word2vec", settings=TOKENISED)
    assert agreement(build, "kind", 3) > 0.9
    for theme in build.themes(3).itertuples():
        assert {word[0] for word in theme.words.split(", ")} == {theme.example[0]}


def test_themes_repeat_and_agree_with_their_documents(sample):
    themes = sample.themes(6)
    assert list(themes) == ["theme", "documents", "words", "example"]
    assert themes["documents"].is_monotonic_decreasing
    assert run_json("themes", sample.path, "-k", 6) == themes.to_dict("records")

    documents = sample.table("documents").merge(sample.themes_of(6), on="id")
    assert themes["documents"].tolist() == [sum(documents["theme"] == n) for n in range(6)]
    assert documents.set_index("text").loc[themes["example"], "theme"].tolist() == list(range(6))


def test_themes_of_a_subset(sample):
    documents = sample.table("documents")
    found = sample.themes_of(3, where={"category": "숙소"})
    assert set(found["id"]) == set(documents["id"][documents["category"] == "숙소"])
    assert sample.themes(1, where={"id": "r0001"})["documents"].tolist() == [1]
    with pytest.raises(malmoi.InputError, match="Too few documents for k=3"):
        sample.themes(3, where={"id": "r0001"})
    with pytest.raises(malmoi.InputError, match="from 1 to 100"):
        sample.themes(0)


@pytest.mark.slow
def test_themes_follow_the_ministries(tmp_path):
    press = pd.read_parquet(shared_data("press.parquet"), columns=["title", "ministry"])
    largest = press[press["ministry"].isin(press["ministry"].value_counts().index[:12])]
    build = malmoi.build(largest, out=tmp_path, text="title", only="fasttext")
    assert agreement(build, "ministry", 12) > 0.34  # seeds and processors move it by 0.01
