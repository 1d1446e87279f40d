"""Which builds an output folder keeps, and which of them can come back."""

import pandas as pd
import pytest

import malmoi
from conftest import TOKENISED
from malmoi.store.progress import Watcher


@pytest.fixture
def night(tmp_path):
    def build(word, rows=10, watcher=None, **settings):
        frame = pd.DataFrame({"text": [f"{word} 글 {n}" for n in range(rows)]})
        return malmoi.build(
            frame, out=tmp_path, only="terms", settings=TOKENISED | settings, watcher=watcher
        ).id

    return build


def states(out):
    return {build["build"]: build["state"] for build in malmoi.history(out)}


def test_a_build_that_was_rolled_back_does_not_return_by_itself(night, tmp_path):
    good, bad = night("가"), night("나")
    assert malmoi.rollback(tmp_path) == good and states(tmp_path)[bad] == "rolled back"
    (tmp_path / "malmoi.json").unlink()
    assert [fault["problem"] for fault in malmoi.verify(tmp_path)] == ["missing"]
    assert malmoi.load(tmp_path).id == good
    later = night("다", keep=2)
    assert states(tmp_path) == {later: "live", good: "kept"}
    assert malmoi.rollback(tmp_path) == good


def test_rolling_back_further_passes_over_the_builds_between(night, tmp_path):
    good, _, _ = night("가"), night("나"), night("다")
    malmoi.rollback(tmp_path, good)
    night("라")
    assert malmoi.rollback(tmp_path) == good


def test_a_held_build_cannot_be_accepted_after_a_later_run(night, tmp_path):
    good = night("가")
    with pytest.raises(malmoi.BuildHeldError):
        night("가", rows=2)
    assert night("가") == good
    with pytest.raises(malmoi.InputError, match="No build is held"):
        malmoi.accept(tmp_path)
    assert len(list(tmp_path.glob("stages/documents/*"))) == 1


def test_an_export_that_lost_its_letters_is_held_back(out, reviews):
    ruined = reviews.assign(text=reviews["text"].str.replace("[가-힣]", "?", regex=True))
    with pytest.raises(malmoi.BuildHeldError, match="its text has"):
        malmoi.build(ruined, out=out, text="text", only="terms")


def test_failing_nights_do_not_pile_up(night, tmp_path):
    class Fails(Watcher):
        def started(self, stage):
            if stage == "terms":
                raise OSError

    night("가")
    for word in "나다라마":
        with pytest.raises(OSError):
            night(word, watcher=Fails())
    assert len(list(tmp_path.glob("stages/documents/*"))) == 2
    night("가")
    assert len(list(tmp_path.glob("stages/documents/*"))) == 1


def test_prune_keeps_as_many_as_the_recipe(night, tmp_path):
    for word in "가나다라마":
        night(word, keep=5)
    assert malmoi.prune(tmp_path) == []


def test_a_damaged_earlier_build_is_reported_once_and_leaves_the_disk(night, tmp_path):
    night("가")
    (record,) = tmp_path.glob("stages/documents/*/output.json")
    live = night("나")
    record.write_text("{")
    assert malmoi.verify(tmp_path) == [{"file": str(record), "problem": "damaged"}]
    assert malmoi.verify(tmp_path) == [] and states(tmp_path) == {live: "live"}
    malmoi.prune(tmp_path)
    assert not record.parent.exists()


def test_a_file_that_is_only_named_like_ours_is_left_alone(night, tmp_path):
    (tmp_path / "malmoi.json").write_text('{"mine": 1}')
    for touch in (lambda: night("가"), lambda: malmoi.verify(tmp_path)):
        with pytest.raises(malmoi.InputError):
            touch()
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("malmoi.json", '{"mine": 1}')
    ]
