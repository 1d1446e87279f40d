"""The service, as a real process on the loopback address."""

import re
import shutil
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

import httpx
import pandas as pd
import psutil
import pytest

import malmoi
from conftest import COLUMNS, SAMPLE, command, run, serving

MARKUP = "<img src=x onerror=\"document.title='broken'\">"


def open_tables(process):
    with suppress(FileNotFoundError):  # a connection closed meanwhile
        files = (str(link.readlink()) for link in Path(f"/proc/{process.pid}/fd").glob("*"))
        return [file for file in files if ".parquet" in file]
    return open_tables(process)


@pytest.fixture(scope="module")
def service(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("service")
    more = pd.DataFrame(
        {
            "id": ["2401021000001", "https://shop.example.com/p/1"],
            "text": ["오카리나 문의 010-1234-5678 kim@example.com", f"오카리나 {MARKUP}"],
        }
    )
    out = shutil.copytree(sample.path, folder / "out")
    build = malmoi.build(pd.concat([pd.read_csv(SAMPLE), more]), out=out, **COLUMNS)
    with serving(out, folder / "log") as client:
        yield client, build, folder / "log"


def test_the_routes_answer_as_the_library_does(service):
    client, build, _ = service
    assert client.base_url.host == "127.0.0.1"
    queries = ["제주도 게스트하우수", "", "숙소"]
    assert client.get("/rewrite", params={"q": queries[0]}).json() == build.rewrite(queries[0])
    assert client.post("/rewrite", json={"queries": queries}).json()["results"] == build.rewrite(
        queries
    )
    assert client.get("/similar", params={"q": "숙소"}).json()["results"] == build.word2vec.similar(
        "숙소"
    ).to_dict("records")
    found = client.get("/search", params={"q": "김치찌게", "k": 3}).json()
    assert (found["rewritten"], found["results"]) == (
        "김치찌개",
        build.search("김치찌게", 3).to_dict("records"),
    )
    assert (
        client.get("/health").json().items()
        >= {"status": "ok", "build": build.id, "documents": 802}.items()
    )
    assert {"/rewrite", "/search", "/similar"} <= client.get("/openapi.json").json()["paths"].keys()
    assert 'malmoi_queries_total{outcome="recovered"}' in client.get("/metrics").text


def test_nothing_private_is_in_a_reply_and_no_query_in_the_log(service):
    client, _, log = service
    for route in ("/rewrite", "/search", "/similar"):
        reply = client.get(route, params={"q": "오카리나 010-1234-5678"}).text
        assert "오카리나" in reply and "1234-5678" not in reply and "kim@" not in reply
    assert not any(
        text in log.read_text("utf-8") + client.get("/metrics").text for text in ("오카리나", "%EC")
    )


def test_an_id_comes_back_whole(service):
    results = service[0].get("/search", params={"q": "오카리나"}).json()["results"]
    assert {row["id"] for row in results} == {"2401021000001", "https://shop.example.com/p/1"}


def test_the_metrics_count_every_worker_and_the_port_is_not_shared(service):
    client, build, _ = service

    def without_hits():
        line = re.search(r'outcome="no_hits"} (\d+)', client.get("/metrics").text)
        return int(line[1]) if line else 0

    before = without_hits()
    for _ in range(20):  # a connection each, so that both workers get some
        client.get("/rewrite", params={"q": "뀨뛟쁗"}, headers={"connection": "close"})
    assert without_hits() == before + 20
    second = run("serve", build.path, "--port", client.base_url.port)
    assert second.returncode == 1 and "Cannot listen" in second.stderr


@pytest.mark.slow
def test_the_workers_end_with_a_killed_service(sample):
    with psutil.Popen(
        command("serve", sample.path, "--port", 0), stdout=subprocess.PIPE
    ) as service:
        service.stdout.readline()
        workers = service.children()
        service.kill()
    deadline = time.monotonic() + 30
    with suppress(psutil.NoSuchProcess):
        while workers[-1].status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.1)


def test_limits(service):
    client = service[0]
    refusals = [
        (422, client.get("/rewrite", params={"q": "a" * 1001})),
        (422, client.get("/rewrite")),
        (422, client.post("/rewrite", json={"queries": ["a"] * 1001})),
        (
            422,
            client.post(
                "/rewrite", content="[" * 100_000, headers={"content-type": "application/json"}
            ),
        ),
        (413, client.post("/rewrite", json={"queries": ["a" * 1000] * 1000})),
        (400, client.get("/similar", params={"q": "뀨뛟쁗"})),
        (421, client.get("/health", headers={"host": "shop.example"})),
    ]
    for status, reply in refusals:
        assert reply.status_code in (status, 400) and len(reply.text) < 300


@pytest.mark.slow
def test_it_follows_the_live_build_without_losing_a_request(sample, out, reviews, tmp_path):
    def health_once(is_reached):
        deadline = time.monotonic() + 60
        while not is_reached(health := client.get("/health").json()):
            assert time.monotonic() < deadline, health
            time.sleep(0.1)
        return health

    def ask():
        while not done.wait(0.01):
            try:
                statuses.append(
                    client.get("/search", params={"q": "숙소", "method": "cosine"}).status_code
                )
            except httpx.HTTPError as error:
                statuses.append(error)

    statuses, done = [], threading.Event()
    with serving(out, tmp_path / "log") as client:
        (asker := threading.Thread(target=ask)).start()
        try:
            # A damaged build goes live, and the one being served is pruned.
            aside = shutil.copytree(out, tmp_path / "aside")
            damaged = malmoi.build(reviews[1:], out=aside, settings={"keep": 1}, **COLUMNS)
            Path(damaged.files["spellings"][0]).write_bytes(b"PAR1")
            shutil.rmtree(out)
            aside.rename(out)
            assert health_once(lambda health: health["status"] == "stale")["build"] == sample.id
            assert (
                client.get("/similar", params={"q": "숙소", "model": "fasttext"}).status_code == 200
            )
            good = malmoi.build(reviews[2:], out=out, **COLUMNS)
            assert health_once(lambda health: health["build"] == good.id)["status"] == "ok"
            # The replaced build lets go of its files, and with them of its memory.
            health_once(
                lambda _: not any("(deleted)" in file for file in open_tables(client.process))
            )
        finally:
            done.set()
            asker.join()
    assert len(statuses) > 20 and set(statuses) == {200}
