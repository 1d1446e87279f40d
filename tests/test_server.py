"""The service, as a real process on the loopback address."""

import asyncio
import json
import os
import random
import re
import shutil
import signal
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import pandas as pd
import psutil
import pytest
from starlette.exceptions import HTTPException

import malmoi
from conftest import COLUMNS, SAMPLE, command, run, serving
from malmoi.server import replies, turns

MARKUP = "<img src=x onerror=\"document.title='broken'\">"


def workers_of(service):
    children = psutil.Process(service.pid).children()
    return [child for child in children if "spawn_main" in " ".join(child.cmdline())]


def open_tables(service):
    with suppress(OSError, psutil.Error):  # a connection closed meanwhile
        links = [
            link for each in workers_of(service) for link in Path(f"/proc/{each.pid}/fd").glob("*")
        ]
        return [file for link in links if ".parquet" in (file := str(link.readlink()))]
    return open_tables(service)


def eventually(is_reached):
    deadline = time.monotonic() + 90
    while not is_reached():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def rewrites_counted(client):
    return sum(
        map(float, re.findall(r"malmoi_queries_total{.*} (.*)", client.get("/metrics").text))
    )


def unknown_text(seed):
    choose = random.Random(seed)
    return " ".join(
        "".join(choose.choices("가고구기나다더도라로리마무바", k=2)) for _ in range(333)
    )


def start_costly_batch(client):
    """Gives the connection, once the service is at work on it."""
    before = rewrites_counted(client)
    body = json.dumps({"queries": [unknown_text(before + n) for n in range(30)]}).encode()
    head = f"POST /rewrite HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"
    connection = socket.create_connection((client.base_url.host, client.base_url.port))
    connection.sendall(f"{head}Content-Type: application/json\r\n\r\n".encode() + body)
    eventually(lambda: rewrites_counted(client) > before)
    return connection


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
    for typed in ("김치찌게+1%2B1", "%EC%88%99%FF", "a=b", ""):  # with and without the shortcut
        assert (
            client.get(f"/rewrite?q={typed}").text
            == client.get(f"/rewrite?q={typed}&related=1").text
        )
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


@pytest.mark.slow
def test_ctrl_c_twice_ends_it_quietly_and_leaves_no_files(sample, tmp_path):
    with subprocess.Popen(
        command("serve", sample.path, "--port", "0", "--workers", "1", "--json"),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, "TMPDIR": str(tmp_path)},
        start_new_session=True,
    ) as service:
        assert service.stdout.readline()
        assert list(tmp_path.iterdir())
        for _ in range(2):
            os.killpg(service.pid, signal.SIGINT)  # as a terminal does
            time.sleep(0.02)
        assert service.communicate()[1] == b""
    assert service.returncode == 0
    assert not list(tmp_path.iterdir())


def test_limits(service):
    client = service[0]
    refusals = [
        (422, client.get("/rewrite", params={"q": "a" * 1001})),
        (422, client.get("/rewrite")),
        (422, client.post("/rewrite", json={"queries": ["a"] * 1001})),
        (
            400,
            client.post(
                "/rewrite", content="[" * 100_000, headers={"content-type": "application/json"}
            ),
        ),
        (413, client.post("/rewrite", json={"queries": ["a" * 1000] * 1000})),
        (413, client.post("/rewrite", json={"queries": ["a" * 1000] * 31})),
        (404, client.get("/nowhere")),
        (405, client.post("/search")),
        (400, client.get("/search", params={"q": "숙소", "method": "meaning"})),
        (400, client.get("/similar", params={"q": "뀨뛟쁗"})),
        (421, client.get("/health", headers={"host": "shop.example"})),
    ]
    for status, reply in refusals:
        assert (reply.status_code, list(reply.json())) == (status, ["error"])
        assert len(reply.text) < 300


def test_a_query_that_rewriting_would_make_too_long_stays_as_typed(service):
    client, build, _ = service
    query = ("게스트하스 " + "숙소 " * 333)[:1000]
    assert len(build.rewrite(query[:990])["rewritten"]) == 991
    results = client.post("/rewrite", json={"queries": [query, "김치찌게"]}).json()["results"]
    assert [result["rewritten"] for result in results] == [query, "김치찌개"]
    assert client.get("/search", params={"q": query}).status_code == 200


def test_search_gives_each_words_hits(service):
    client, build, _ = service
    words = client.get("/search", params={"q": "제주도 이어폰"}).json()["words"]
    assert words == [
        {"text": "제주도", "start": 0, "end": 3, "hits": build.hits("제주도")},
        {"text": "이어폰", "start": 4, "end": 7, "hits": build.hits("이어폰")},
    ]


def test_the_workers_map_the_same_files(service):
    first, second = (
        {area.path for area in worker.memory_maps() if area.path.endswith(".npy")}
        for worker in workers_of(service[0].process)
    )
    assert any("letters" in path for path in first & second)


def test_a_batch_ends_when_its_client_leaves(service):
    client = service[0]
    before = rewrites_counted(client)
    start_costly_batch(client).close()
    counts = [-1]
    while counts[-1] != (count := rewrites_counted(client)):
        counts.append(count)
        time.sleep(2)
    assert counts[-1] - before < 30


def test_the_cache_is_bounded_in_bytes(sample, monkeypatch):
    async def run(work):
        worked.append(work)
        return work()

    async def ask(queries):
        for query in queries:
            await rewrites.get(query, True, run)

    monkeypatch.setattr(replies, "CACHED_BYTES", 20_000)
    rewrites, worked = replies.Rewrites(sample), []
    asyncio.run(ask(["숙소", "숙소"]))
    assert len(worked) == 1
    asyncio.run(ask([*(unknown_text(n)[:60] for n in range(8)), "숙소"]))
    assert len(worked) == 10


def test_too_many_long_requests_are_refused_at_once():
    lane = turns.Lane()
    with ExitStack() as waiting:
        for _ in range(turns.MOST_WAITING):
            waiting.enter_context(lane.admitted())
        with pytest.raises(HTTPException, match="503"), lane.admitted():
            pass
    with lane.admitted():
        pass


@pytest.mark.slow
def test_a_dead_worker_is_replaced_and_sigterm_ends_a_batch(sample, tmp_path):
    with serving(sample.path, tmp_path / "log") as client:
        first, second = workers_of(client.process)
        first.kill()

        def listening():
            with suppress(psutil.Error):
                workers = workers_of(client.process)
                return [
                    each
                    for each in workers
                    if "LISTEN" in {c.status for c in each.net_connections()}
                ]
            return []

        eventually(lambda: first not in listening() and len(listening()) == 2)
        assert second in listening()
        with start_costly_batch(client) as connection:
            client.process.terminate()
            assert b"503" in connection.recv(100)
        assert client.process.wait() == 0
    assert "Traceback" not in (tmp_path / "log").read_text(encoding="utf-8")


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
