"""Times every command, Python method and HTTP route on some builds, and lists the gaps, the worst first.

python benchmarks/interfaces.py [OUT]... [--only commands,methods,routes]

Without OUT it builds the sample, the press releases and the shop. `--peers` needs Python 3.13, kenlm and symspellpy-ko.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean, median

import httpx
import psutil

import malmoi
from common import DATA, WORK, run_python, shared_memory, timed
from interfaces_calls import BATCH, commands, methods, routes

gaps = []  # how many times over its limit, and what


def questions():
    articles = json.loads((DATA / "KorQuAD_v1.0_dev.json").read_text(encoding="utf-8"))["data"]
    found = [
        qa["question"]
        for article in articles
        for paragraph in article["paragraphs"]
        for qa in paragraph["qas"]
    ]
    return [*found, *(question.partition(" ")[2] for question in found)][:BATCH]


def best_of_two(*arguments):
    """A slow command runs once: the noise is small beside it."""
    first = run_python(*arguments)[:2]
    return first if first[0] > 1.5 else min(first, run_python(*arguments)[:2])


def time_commands(out, folder):
    kiwi, _ = best_of_two("-c", "from kiwipiepy import Kiwi; Kiwi().tokenize('글')")
    print(f"Kiwi's own loading takes {kiwi:.2f} s\n{'command':<34}{'s':>8}{'limit':>8}{'MB':>8}")
    for name, arguments, needs_kiwi in commands(malmoi.load(out), questions(), folder):
        seconds, peak = best_of_two("-m", "malmoi", *arguments)
        limit = math.inf if needs_kiwi is None else 1 + kiwi * needs_kiwi
        print(f"{name:<34}{seconds:8.2f}{limit:8.2f}{peak:8.0f}", flush=True)
        gaps.append((seconds / limit, f"{out.name}: malmoi {name} takes {seconds:.2f} s"))


def time_methods(out, folder):
    texts = questions()
    print(f"load takes {timed(malmoi.load, out)[0]:.3f} s")
    print(
        f"{'method':<26}{'first s':>9}{'warm ms':>9}{'peer':>9}{'batch ms':>9}{'peer':>9}{'MB':>7}"
    )
    rivals = {}
    if options.peers:
        from interfaces_peers import peers

        rivals = peers(malmoi.load(out), folder)
    for name, call, inputs, takes_many in methods(malmoi.load(out), texts):
        build = malmoi.load(out)
        first, _ = timed(call, build, inputs[0])
        call(build, inputs[1])
        singles = inputs[2 :: max(1, len(inputs) // 300)]
        warm = 1000 * mean(timed(call, build, one)[0] for one in singles)
        batch = 1000 * timed(call, build, inputs)[0] / len(inputs) if takes_many else None
        peer_warm = peer_batch = None
        if peer := rivals.get(name):
            peer(inputs[:1])
            peer_warm = 1000 * mean(timed(peer, [one])[0] for one in singles)
            gaps.append((warm / peer_warm, f"{out.name}: {name} against its peer, one at a time"))
        if peer and batch:
            peer_batch = 1000 * timed(peer, inputs)[0] / len(inputs)
            gaps.append((batch / peer_batch, f"{out.name}: {name} against its peer, in a batch"))
        if batch:
            gaps.append((batch / warm, f"{out.name}: {name} in a batch against one at a time"))
        cells = "".join(
            f"{ms:9.3f}" if ms else " " * 9 for ms in (first, warm, peer_warm, batch, peer_batch)
        )
        print(f"{name:<26}{cells}{psutil.Process().memory_info().rss / 1e6:7.0f}", flush=True)


def time_routes(out, folder):
    serve = [sys.executable, "-m", "malmoi", "serve", out, "--port", "0", "--json"]
    with psutil.Popen(serve, stdout=subprocess.PIPE) as service:
        try:
            seconds, line = timed(service.stdout.readline)
            print(
                f"the service starts in {seconds:.1f} s\n{'route':<26}{'first ms':>9}{'warm ms':>9}{'MB':>7}"
            )
            with httpx.Client(
                base_url=json.loads(line)["url"], trust_env=False, timeout=120
            ) as client:
                for name, requests in routes(malmoi.load(out), questions()):
                    first, *later = (
                        1000 * timed(lambda r=r: client.request(**r).raise_for_status())[0]
                        for r in requests
                    )
                    print(
                        f"{name:<26}{first:9.1f}{median(later):9.1f}{shared_memory(service):7.0f}"
                    )
        finally:
            service.terminate()


def usual_builds():
    yield malmoi.build(
        Path(__file__).parents[1] / "corpora" / "sample.toml", out=WORK / "sample"
    ).path
    press = {"text": ["title", "lead"], "date": "date"}
    yield malmoi.build(DATA / "press.parquet", out=WORK / "press", **press).path
    shop = {"id": "id", "text": ["brand", "title"]}
    yield malmoi.build(DATA / "shop.parquet", out=WORK / "shop", **shop).path


parser = argparse.ArgumentParser()
parser.add_argument("out", nargs="*", type=Path)
parser.add_argument("--only", default="commands,methods,routes")
parser.add_argument("--peers", action="store_true")
options = parser.parse_args()
for out in options.out or list(usual_builds()):
    for kind in options.only.split(","):
        print(f"\n{out.name}: {kind}")
        with tempfile.TemporaryDirectory() as folder:
            {"commands": time_commands, "methods": time_methods, "routes": time_routes}[kind](
                out, Path(folder)
            )
print(
    "\nGaps:",
    *(f"{ratio:5.1f}× {what}" for ratio, what in sorted(gaps, reverse=True) if ratio > 1),
    sep="\n",
)
