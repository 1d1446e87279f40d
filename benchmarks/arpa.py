"""From the reviews' tokens to an ARPA file, beside an older checkout. Then KenLM, if installed, reads the file.

python benchmarks/arpa.py OLDER_CHECKOUT [ORDER ...]

The first run waits for Kiwi, unless $MALMOI_WORK/review-tokens.txt holds `export tokens` of the reviews.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import malmoi
from common import DATA, WORK, timed

REPEATS = int(os.environ.get("REPEATS", 3))
TOKENS = WORK / "review-tokens.txt"
TOKENISED = {"morphemes.analyzer": "whitespace"}


def write_tokens():
    out = WORK / "review-tokens"
    built = malmoi.build(DATA / "reviews.parquet", out=out, id="id", only="morphemes")
    built.export("tokens", TOKENS)


def measure(source, out, order):
    """Runs in a process of its own, with either version. Order 0 only prepares the morphemes."""
    if not int(order):
        malmoi.build(source, out=out, only="morphemes", settings=TOKENISED)
        return {}
    started = time.process_time()
    built = malmoi.build(source, out=out, only="lm", settings={**TOKENISED, "lm.order": int(order)})
    export, _ = timed(built.export, "arpa", Path(out, "lm.arpa"))
    stage = built.summary["stages"]["lm"]["seconds"]
    cpu = time.process_time() - started
    return {"stage": stage, "export": export, "both": stage + export, "processor": cpu}


def run(checkout, *arguments):
    environment = {**os.environ, "PYTHONPATH": str(checkout / "pipeline")}
    command = [sys.executable, __file__, "--measure", *map(str, arguments)]
    return json.loads(subprocess.check_output(command, env=environment))


def compare(checkouts, source, folder, order):
    runs = {name: [] for name in checkouts}
    for _ in range(REPEATS):
        for name, checkout in checkouts.items():
            shutil.rmtree(folder / "out", ignore_errors=True)
            shutil.copytree(folder / name, folder / "out")
            runs[name].append(run(checkout, source, folder / "out", order))
    both = {}
    for name, found in runs.items():
        medians = {key: statistics.median(one[key] for one in found) for key in found[0]}
        both[name] = medians["both"]
        print(f"order {order}, {name}:", ", ".join(f"{k} {s:.2f} s" for k, s in medians.items()))
    print(f"  {both['now'] / both['older']:.2f} of the time", flush=True)


def check_with_kenlm(out):
    import kenlm

    lines = TOKENS.read_text(encoding="utf-8").splitlines()[::500]
    lines += [" ".join(reversed(line.split())) for line in lines]  # these back off
    theirs = kenlm.Model(str(out / "lm.arpa"))
    ours = malmoi.load(out).lm.score(lines)["log_prob"]
    worst = max(abs(theirs.score(line) - score) for line, score in zip(lines, ours, strict=True))
    print(f"  KenLM's scores of {len(lines):,} sentences differ by at most {worst:.5f}")


def main(older, *orders):
    WORK.mkdir(parents=True, exist_ok=True)
    if not TOKENS.exists():
        write_tokens()
    checkouts = {"older": Path(older), "now": Path(__file__).resolve().parents[1]}
    with tempfile.TemporaryDirectory(dir=WORK) as path:
        folder = Path(path)
        for name, checkout in checkouts.items():
            run(checkout, TOKENS, folder / name, 0)
        for order in orders or (3, 5):
            compare(checkouts, TOKENS, folder, order)
            if find_spec("kenlm"):
                check_with_kenlm(folder / "out")


if __name__ == "__main__":
    if sys.argv[1] == "--measure":
        print(json.dumps(measure(*sys.argv[2:])))
    else:
        main(*sys.argv[1:])
