"""Runs NoriSearch.java on a folder of exported files."""

import os
import subprocess
from pathlib import Path

JARS = Path(os.environ.get("LUCENE_JARS", "/usr/share/java"))
# The clauses of the query in docs/engines.md. A document is found if any of them finds it.
CLAUSES = ("korean", "korean_respelt", "korean_search")


def search(folder, texts, queries, indexes):
    """Gives an index, a query, and the numbers of the texts that each search analyzer finds.

    `indexes` has the search analyzers for each index analyzer.
    """
    _write_lines(texts, folder / "documents.txt")
    _write_lines(queries, folder / "queries.txt")
    arguments = [f"{index}:{','.join(analyzers)}" for index, analyzers in indexes.items()]
    program = Path(__file__).with_name("NoriSearch.java")
    command = ["java", "-cp", _class_path(), program, folder, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as java:
        for index, analyzers in indexes.items():
            for query in queries:
                yield index, query, {analyzer: _numbers(java) for analyzer in analyzers}


def _write_lines(texts, path):
    path.write_text("".join(" ".join(text.split()) + "\n" for text in texts), encoding="utf-8")


def _class_path():
    names = ("core", "analyzers-common", "analyzers-nori")
    jars = [max(JARS.glob(f"lucene-{name}-8*.jar"), default=None) for name in names]
    if not all(jars):
        raise FileNotFoundError(
            f"{JARS} lacks Lucene 8: install liblucene8-java, or set LUCENE_JARS."
        )
    return os.pathsep.join(map(str, jars))


def _numbers(java):
    line = java.stdout.readline()
    if not line:
        raise RuntimeError(f"Lucene ended with status {java.wait()}.")
    return set(map(int, line.split()))
