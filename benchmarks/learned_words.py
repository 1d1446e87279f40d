"""How often a brand or a trade word is a term, and a sample of the learned words to label.

python benchmarks/learned_words.py CORPUS [OUT] [--soynlp]
"""

import random
import re
import sys
from collections import Counter
from pathlib import Path

import pandas as pd

import malmoi
from common import DATA, WORK

COLUMNS = {
    "shop": {"text": ["brand", "title"], "id": "id"},
    "cosmetics": {"text": "text"},
    "press": {"text": ["title", "lead"], "date": "date"},
    "reviews": {"text": "text", "id": "id"},
}
PARTICLES = (
    "이 가 을 를 은 는 의 에 에서 도 만 과 와 으로 로 이랑 랑 보다 까지 부터 에게 에는 에도".split()
)
ENOUGH = 0.95


def trade_words(corpus):
    lines = Path(__file__).with_name("trade_words.tsv").read_text(encoding="utf-8").splitlines()
    return dict(line.split("\t") for line in lines[1:])[corpus].split()


def expected_counts(corpus, texts):
    """A brand's products, or how often a trade word stands alone or before a particle."""
    if corpus == "shop":
        products = pd.read_parquet(DATA / "shop.parquet")["brand"].value_counts()
        return products[(products >= 20) & products.index.str.fullmatch("[가-힣]{2,}")].to_dict()
    runs = Counter(run for text in texts for run in re.findall(r"(?<!\w)[가-힣]+(?!\w)", text))
    counts = {
        word: sum(runs[word + end] for end in ["", *PARTICLES]) for word in trade_words(corpus)
    }
    return {word: count for word, count in counts.items() if count}


def with_soynlp(texts):
    """Its nouns, and how often its tokenizer gives each."""
    from soynlp.noun import LRNounExtractor_v2
    from soynlp.tokenizer import LTokenizer

    lines = [re.sub(r"[^\w\s]", " ", text) for text in texts]
    nouns = LRNounExtractor_v2(verbose=False).train_extract(lines, min_noun_frequency=5)
    tokenizer = LTokenizer({word: noun.score for word, noun in nouns.items()})
    counts = Counter(token for line in lines for token in tokenizer.tokenize(line))
    return [word for word in nouns if re.fullmatch("[가-힣]{2,}", word)], counts


def main(corpus, out=None):
    if out:
        build = malmoi.load(out)
    else:
        source = DATA / f"{corpus}.parquet"
        build = malmoi.build(source, out=WORK / f"words-{corpus}", only="terms", **COLUMNS[corpus])
    texts = build.arrow("documents")["text"].to_pylist()
    if "--soynlp" in sys.argv:
        words, counts = with_soynlp(texts)
    else:
        words = build.tables["learned_words"].read()["word"].to_pylist()
        counts = build.table("vocabulary").set_index("term")["count"].to_dict()
    expected = expected_counts(corpus, texts)
    missed = [
        f"{word} {counts.get(word, 0)}/{count}"
        for word, count in expected.items()
        if counts.get(word, 0) < ENOUGH * count
    ]
    share = 1 - len(missed) / len(expected)
    print(f"{corpus}: {len(words):,} words; {share:.1%} of {len(expected)} are terms often enough")
    print("missed:", ", ".join(missed[:40]))
    print("sample:", *random.Random(1).sample(sorted(words), min(200, len(words))))


if __name__ == "__main__":
    main(*(argument for argument in sys.argv[1:] if not argument.startswith("--")))
