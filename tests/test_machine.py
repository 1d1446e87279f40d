"""How a build uses its machine: its limits, and stages side by side."""

import threading

import numpy as np
import pytest

import malmoi
from conftest import COLUMNS, TOKENISED, assert_same_tables
from malmoi.recipe import make_recipe
from malmoi.store import cgroups, mapped
from malmoi.store.progress import Watcher

GB = 10**9
UNIT = "system.slice/malmoi.service"
LIMITS = {
    "a systemd unit": (
        f"0::/{UNIT}",
        {
            "system.slice/memory.max": "max",
            f"{UNIT}/memory.max": 3 * GB,
            f"{UNIT}/cpu.max": "50000 100000",
        },
    ),
    "the slice above it": (
        f"0::/{UNIT}",
        {
            "system.slice/memory.high": 3 * GB,
            "system.slice/cpu.max": "100000 100000",
            f"{UNIT}/memory.max": 8 * GB,
            f"{UNIT}/cpu.max": "max 100000",
        },
    ),
    "a container of version 1": (
        "4:memory:/docker/ab12\n2:cpu,cpuacct:/docker/ab12\n0::/",
        {
            "memory/memory.limit_in_bytes": 3 * GB,
            "cpu,cpuacct/cpu.cfs_quota_us": 100000,
            "cpu,cpuacct/cpu.cfs_period_us": 100000,
        },
    ),
}


@pytest.mark.parametrize(("groups", "files"), LIMITS.values(), ids=LIMITS)
def test_the_defaults_follow_the_own_cgroup(tmp_path, monkeypatch, groups, files):
    for name, content in {"own": groups, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(cgroups, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(cgroups, "ROOT", tmp_path)
    run = make_recipe(None, {}).run
    assert (run.memory, run.workers) == (1.5 * GB, 1)


class Counting(Watcher):
    def __init__(self):
        self.running = set()
        self.most = 0

    def started(self, stage):
        self.running.add(stage)
        self.most = max(self.most, len(self.running))

    def finished(self, stage, result):
        self.running.discard(stage)


def test_stages_run_side_by_side_where_the_memory_allows(reviews, tmp_path):
    builds = []
    for memory, expected in (("2GB", 1), ("6GB", 3)):
        watcher = Counting()
        options = {"workers": 4, "memory": memory, "watcher": watcher, "settings": TOKENISED}
        builds.append(malmoi.build(reviews, out=tmp_path / memory, **options, **COLUMNS))
        assert watcher.most == expected
    assert_same_tables(*builds)
    assert list(builds[0].summary["stages"]) == list(builds[1].summary["stages"])


def test_a_failing_stage_stops_the_others(reviews, tmp_path):
    class Failing(Watcher):
        def started(self, stage):
            if stage == "tfidf":
                raise LookupError

    settings = TOKENISED | {"word2vec.epochs": 10**6}
    options = {"workers": 4, "memory": "8GB", "watcher": Failing(), "settings": settings}
    with pytest.raises(LookupError):
        malmoi.build(reviews, out=tmp_path, only="word2vec,tfidf", **options)
    assert not [each for each in threading.enumerate() if each.name.startswith("malmoi")]
    assert malmoi.build(reviews, out=tmp_path, only="tfidf", settings=TOKENISED).id


def test_an_index_in_temporary_files_gives_the_same_answers(sample, monkeypatch):
    monkeypatch.setattr(mapped, "half_the_memory", lambda: 0)
    with malmoi.load(sample.path) as in_files:
        assert in_files.search("제주도숙소").equals(sample.search("제주도숙소"))
        assert isinstance(in_files.index.letters.letters.base, np.memmap)
