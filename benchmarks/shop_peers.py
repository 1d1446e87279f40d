"""The peers of search on the shop. Each takes the texts, and is a context that gives a search.

A search gives the first ten rows for a query. Indexes are kept under WORK, by the texts' hash.
Run as a script, it measures the peers that are named, or all of them.
"""

import hashlib
import os
import pickle
import shutil
import socket
import subprocess
import sys
import time
import unicodedata
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np

from common import WORK
from shop_measures import Shop, scores

JARS = Path(os.environ.get("LUCENE_JARS", "/usr/share/java"))
LOOPBACK = "127.0.0.1"


def folder_for(peer, texts):
    digest = hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
    folder = WORK.resolve() / "shop-peers" / f"{peer}-{digest}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def line_of(text):
    return " ".join(text.split()) + "\n"


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def lucene(texts):
    names = ("core", "analyzers-common", "analyzers-nori")
    jars = [max(JARS.glob(f"lucene-{name}-8*.jar"), default=None) for name in names]
    if not all(jars) or not shutil.which("java"):
        raise FileNotFoundError(
            f"Lucene needs java on PATH and Lucene 8's jars in {JARS}. Install Debian's "
            "liblucene8-java and default-jdk-headless, or set LUCENE_JARS to the jars' folder."
        )
    folder = folder_for("lucene", texts)
    (folder / "texts.txt").write_text("".join(map(line_of, texts)), encoding="utf-8")
    program = Path(__file__).with_name("ShopSearch.java")
    command = ["java", "-cp", os.pathsep.join(map(str, jars)), program, folder]
    with running(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as java:

        def answer():
            if not (line := java.stdout.readline()):
                raise RuntimeError(f"Lucene ended with status {java.wait()}.")
            return line

        def search(query):
            java.stdin.write(line_of(query))
            java.stdin.flush()
            return [int(row) for row in answer().split()]

        answer()  # "ready"
        yield search


@contextmanager
def meilisearch_server(program, folder):
    """Gives a function that sends a request to a server of our own, and returns the answer."""
    with socket.socket() as free:
        free.bind((LOOPBACK, 0))
        address = f"{LOOPBACK}:{free.getsockname()[1]}"
    command = [program, "--http-addr", address, "--no-analytics", "--log-level", "WARN"]
    with (
        (folder / "log.txt").open("w") as log,
        running(command, cwd=folder, stdout=log, stderr=log) as server,
        httpx.Client(base_url=f"http://{address}", timeout=120, trust_env=False) as client,
    ):

        def ask(method, path, body=None):
            return client.request(method, path, json=body).raise_for_status().json()

        while server.poll() is None:
            with suppress(httpx.ConnectError):
                ask("GET", "/health")
                break
            time.sleep(0.1)
        else:
            raise RuntimeError(f"Meilisearch did not start: see {log.name}.")
        yield ask


@contextmanager
def meilisearch(texts):
    name = os.environ.get("MEILISEARCH", "meilisearch")
    if not (program := shutil.which(name)):
        raise FileNotFoundError(
            f"There is no program {name}. Install conda-forge's meilisearch, "
            "and put it on PATH or set MEILISEARCH to the program's path."
        )
    folder = folder_for("meilisearch", texts)
    with meilisearch_server(Path(program).resolve(), folder) as ask:
        if not (folder / "indexed").exists():
            documents = [{"id": row, "text": text} for row, text in enumerate(texts)]
            number = ask("POST", "/indexes/shop/documents", documents)["taskUid"]
            while not (task := ask("GET", f"/tasks/{number}"))["finishedAt"]:
                time.sleep(0.5)
            if task["status"] != "succeeded":
                raise RuntimeError(f"Meilisearch did not index the texts: {task['error']}")
            (folder / "indexed").touch()

        def search(query):
            hits = ask("POST", "/indexes/shop/search", {"q": query, "limit": 10})["hits"]
            return [hit["id"] for hit in hits]

        yield search


def jamo_of(text):
    return unicodedata.normalize("NFD", "".join(text.lower().split()))


@contextmanager
def jamo_grams(texts):
    try:
        from sklearn.feature_extraction.text import TfidfVectorizer
    except ModuleNotFoundError as error:
        raise FileNotFoundError("Jamo 4-grams need scikit-learn: install it with pip.") from error
    path = folder_for("jamo", texts) / "index.pickle"
    if not path.exists():
        vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(4, 4), dtype=np.float32)
        postings = vectorizer.fit_transform(map(jamo_of, texts)).T.tocsr()
        partial = path.with_suffix(".partial")
        partial.write_bytes(pickle.dumps((vectorizer, postings)))
        partial.replace(path)
    vectorizer, postings = pickle.loads(path.read_bytes())

    def search(query):
        cosines = vectorizer.transform([jamo_of(query)]) @ postings
        return cosines.indices[np.lexsort((cosines.indices, -cosines.data))[:10]].tolist()

    yield search


PEERS = {"Lucene 8, nori": lucene, "Meilisearch": meilisearch, "jamo 4-grams": jamo_grams}


def main(names):
    if not set(names) <= set(PEERS):
        raise SystemExit(f"The peers are {list(PEERS)}.")
    shop = Shop("held-out", most=2000)
    for name in names or PEERS:
        with PEERS[name](shop.texts) as search:
            for measure, cases in shop.measures().items():
                figure = np.nanmean(scores(search, cases))
                print(f"{name}, {measure}: {figure:.1%} of {len(cases):,}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
