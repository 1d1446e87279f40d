"""The morphemes stage, storing included, beside bare `Kiwi.tokenize` on the same texts and threads.

python benchmarks/morphemes.py reviews [REPEATS]
"""

import sys
import tempfile

import pyarrow.parquet as pq
from kiwipiepy import Kiwi, Match

from common import DATA, run_malmoi, timed
from malmoi.store.machine import all_cores


def bare(texts, *, as_malmoi):
    """Loads Kiwi, tokenises and throws the tokens away."""
    kiwi, options = Kiwi(num_workers=all_cores(), load_multi_dict=not as_malmoi), {}
    if as_malmoi:
        kiwi.global_config.cutoff_threshold = 5
        options = {"match_options": Match.EMOJI}
    for _ in kiwi.tokenize(iter(texts), **options):
        pass


source = DATA / f"{sys.argv[1]}.parquet"
texts = pq.read_table(source)["text"].drop_null().to_pylist()
for _ in range(int(sys.argv[2]) if len(sys.argv) > 2 else 1):
    with tempfile.TemporaryDirectory() as out:
        ours = run_malmoi("build", source, "--out", out, "--only", "morphemes")[2]["stages"][
            "morphemes"
        ]["seconds"]
    default, same = (timed(bare, texts, as_malmoi=flag)[0] for flag in (False, True))
    print(
        f"malmoi {ours:.1f} s; Kiwi's defaults {default:.1f} s ({default / ours:.2f}×); "
        f"Kiwi with malmoi's options {same:.1f} s ({same / ours:.2f}×)"
    )
