"""A real OpenSearch loads the synonyms. docs/engines.md has the set-up."""

import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest
from engine_files import MISSPELT, export_files

from conftest import ROOT

LOOPBACK = "127.0.0.1"
SYNONYMS = {"type": "synonym_graph", "synonyms_path": "synonyms.txt", "lenient": False}
MAPPING = {"type": "mapping", "mappings_path": "synonyms.mapping.txt"}
ANALYSIS = {
    "char_filter": {"malmoi": MAPPING},
    "filter": {"malmoi": SYNONYMS},
    "analyzer": {
        "with_synonyms": {"tokenizer": "standard", "filter": ["lowercase", "malmoi"]},
        "with_signs": {"tokenizer": "whitespace", "filter": ["malmoi"]},
        "respelt": {"tokenizer": "keyword", "char_filter": ["malmoi"]},
    },
}


class Client:
    def __init__(self, port):
        self.port = port

    def __call__(self, method, path, *lines):
        with closing(HTTPConnection(LOOPBACK, self.port, timeout=60)) as connection:
            body = "".join(json.dumps(line) + "\n" for line in lines)
            connection.request(method, path, body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            answer = json.load(response)
        assert response.status in (200, 201), answer
        return answer

    def found(self, query, analyzer):
        match = {"text": {"query": query, "analyzer": analyzer, "operator": "and"}}
        answer = self("POST", "/reviews/_search", {"size": 1000, "query": {"match": match}})
        return {hit["_id"] for hit in answer["hits"]["hits"]}


@pytest.fixture(scope="module")
def home():
    """A scratch copy of the installation, with the modules that are needed."""
    installed = Path(os.environ["OPENSEARCH_PREFIX"]) / "libexec" / "opensearch"
    with tempfile.TemporaryDirectory() as folder:  # pytest's own folders are closed to other users
        modules = (
            f"modules/{name}" for name in ("analysis-common", "lang-painless", "transport-netty4")
        )
        for part in ("agent", "bin", "config", "lib", *modules):
            shutil.copytree(installed / part, Path(folder, part))
        for part in ("logs", "plugins"):
            Path(folder, part).mkdir()
        yield Path(folder)


@pytest.fixture(scope="module")
def opensearch(home, tmp_path_factory):
    texts = export_files(tmp_path_factory.mktemp("out"), home / "config")
    client = Client(free_port())
    with start(home, client.port) as server:
        try:
            wait_for(client, server, home / "console.log")
            client("PUT", "/reviews", {"settings": {"number_of_replicas": 0, "analysis": ANALYSIS}})
            documents = [
                line
                for text in [*texts, "핸드폰", "휴대폰"]
                for line in ({"index": {}}, {"text": text})
            ]
            assert not client("POST", "/reviews/_bulk?refresh=true", *documents)["errors"]
            yield client
        finally:
            server.kill()


def free_port():
    with socket.create_server((LOOPBACK, 0)) as listener:
        return listener.getsockname()[1]


def start(home, port):
    user = "nobody" if os.geteuid() == 0 else None  # OpenSearch does not run as root
    if user:
        for path in (home, *home.rglob("*")):
            shutil.chown(path, user)
    settings = {
        "network.host": LOOPBACK,
        "http.port": port,
        "transport.port": 0,
        "discovery.type": "single-node",
        "cluster.routing.allocation.disk.threshold_enabled": "false",
    }
    environment = {
        "PATH": os.environ["PATH"],
        "OPENSEARCH_JAVA_HOME": str(
            Path(os.environ["OPENSEARCH_PREFIX"]).resolve() / "lib" / "jvm"
        ),
        "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1",
        "OPENSEARCH_TMPDIR": str(home / "logs"),
    }
    command = [
        home / "bin" / "opensearch",
        *(f"-E{name}={value}" for name, value in settings.items()),
    ]
    with (home / "console.log").open("wb") as log:
        return subprocess.Popen(
            command, cwd=home, env=environment, user=user, stdout=log, stderr=log
        )


def wait_for(client, server, log):
    for _ in range(360):
        try:
            client("GET", "/_cluster/health?wait_for_status=green")
            return
        except ConnectionError:
            if server.poll() is not None:
                break
            time.sleep(0.5)
    pytest.fail(f"OpenSearch did not start:\n{log.read_text()[-3000:]}")


@pytest.mark.parametrize(("typed", "meant"), MISSPELT.items())
def test_a_misspelt_query_that_found_nothing_finds_its_documents(opensearch, typed, meant):
    assert not opensearch.found(typed, "standard")
    assert opensearch.found(typed, "with_synonyms") >= opensearch.found(meant, "standard") > set()


def test_variants_find_each_other(opensearch):
    first, second = opensearch.found("핸드폰", "standard"), opensearch.found("휴대폰", "standard")
    assert first != second
    assert (
        opensearch.found("핸드폰", "with_synonyms")
        == opensearch.found("휴대폰", "with_synonyms")
        == first | second
    )


@pytest.mark.parametrize(("typed", "replacement"), [("#숙소,방", "객실=>룸"), ("a\\b", "역슬래시")])
def test_signs_in_a_rule_are_read_as_text(opensearch, typed, replacement):
    answer = opensearch("POST", "/reviews/_analyze", {"analyzer": "with_signs", "text": typed})
    assert {token["token"] for token in answer["tokens"]} == {typed, replacement}
    answer = opensearch("POST", "/reviews/_analyze", {"analyzer": "respelt", "text": typed})
    assert [token["token"] for token in answer["tokens"]] == [replacement]


def test_the_documented_settings_and_query_work_but_for_nori(opensearch):
    page = (ROOT / "docs" / "engines.md").read_text(encoding="utf-8")
    index, query = map(json.loads, re.findall(r"```json\n(.*?)```", page, re.DOTALL))
    analysis = index["settings"]["analysis"]
    analysis["tokenizer"]["nori_malmoi"] = {"type": "standard"}
    analysis["filter"]["nori_part_of_speech"] = {"type": "trim"}
    opensearch("PUT", "/documented", index)
    opensearch("PUT", "/documented/_doc/1?refresh=true", {"text": "호텔에서 조식"})

    typed = json.loads(json.dumps(query).replace("QUERY", "GHXPF에서"))
    assert opensearch("POST", "/documented/_search", typed)["hits"]["total"]["value"] == 1
