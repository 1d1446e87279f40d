"""The trainers that benchmarks/vectors.py compares with. Each gives its seconds and a vector for each term.

Each keeps its own default learning rate. gensim gets ready lists in memory, which is faster than its `corpus_file`.
"""

import subprocess
import tempfile

from gensim.models import FastText, KeyedVectors, Word2Vec

from common import timed
from malmoi.korean.jamo import to_jamo
from malmoi.store.machine import all_cores


def gensim(kind, sentences, terms, settings, spell=str, **options):
    lists = [line.split() for line in spell(sentences.read_text(encoding="utf-8")).splitlines()]
    options |= settings
    options["vector_size"] = options.pop("dim")
    options["sg"] = int(options.pop("architecture") == "skipgram")
    if options.pop("loss") == "hierarchical":
        options |= {"hs": 1, "negative": 0}
    seconds, model = timed(kind, lists, workers=all_cores(), **options)
    return seconds, model.wv[[spell(term) for term in terms]]


def gensim_word2vec(sentences, terms, settings):
    return gensim(Word2Vec, sentences, terms, settings)


def gensim_syllables(sentences, terms, settings):
    return gensim(FastText, sentences, terms, settings, min_n=1, max_n=3)


def gensim_jamo(sentences, terms, settings):
    return gensim(FastText, sentences, terms, settings, spell=to_jamo, min_n=3, max_n=6)


def fasttext_program(sentences, terms, settings):
    names = {
        "window": "ws",
        "epochs": "epoch",
        "negative": "neg",
        "min_count": "minCount",
        "sample": "t",
    }
    options = {names.get(name, name): value for name, value in settings.items()}
    architecture = options.pop("architecture")
    options["loss"] = "hs" if options["loss"] == "hierarchical" else "ns"
    with tempfile.TemporaryDirectory() as folder:
        options |= {
            "input": sentences,
            "output": f"{folder}/model",
            "minn": 1,
            "maxn": 3,
            "thread": all_cores(),
        }
        flags = [part for name, value in options.items() for part in (f"-{name}", str(value))]
        seconds, _ = timed(
            subprocess.run, ["fasttext", architecture, "-verbose", "0", *flags], check=True
        )
        return seconds, KeyedVectors.load_word2vec_format(f"{folder}/model.vec")[terms]


RIVALS = {
    rival.__name__: rival
    for rival in (gensim_word2vec, gensim_syllables, gensim_jamo, fasttext_program)
}
