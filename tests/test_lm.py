import math
import re
from collections import Counter, defaultdict
from functools import partial

import hypothesis
import nltk.lm
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import malmoi
from conftest import TOKENISED, run_json
from malmoi.corpus.language import Language
from malmoi.corpus.settings import MorphemesSettings, TermsSettings
from malmoi.errors import InputError
from malmoi.models.lm import limits, unpacked
from malmoi.models.lm.model import LanguageModel
from malmoi.models.lm.settings import LmSettings
from malmoi.models.lm.stage import LM
from malmoi.store.machine import Machine
from malmoi.store.stage import Context
from malmoi.store.tables import MemoryTable


def textbook_kneser_ney(lines, order):
    """P(word | context), straight from the definition."""
    raw = Counter()
    for line in lines:
        words = ("<s>", *line.split(), "</s>")
        raw.update(words[i : i + n] for n in range(1, order + 1) for i in range(len(words) - n + 1))
    preceded = Counter(gram[1:] for gram in raw)
    counts = {
        g: c if len(g) == order or g[0] == "<s>" else preceded[g]
        for g, c in raw.items()
        if g != ("<s>",)
    }
    followers = defaultdict(dict)
    for gram, count in counts.items():
        followers[gram[:-1]][gram[-1]] = count
    discounts = {}
    for n in range(1, order + 1):
        t = Counter(count for gram, count in counts.items() if len(gram) == n)
        discounts[n] = [0] + [
            k - (k + 1) * t[1] / (t[1] + 2 * t[2]) * t[k + 1] / t[k] for k in (1, 2, 3)
        ]

    def probability(word, context):
        lower = probability(word, context[1:]) if context else 1 / (len(followers[()]) + 1)
        if not (seen := followers.get(context)):
            return lower
        discount, count = discounts[len(context) + 1], seen.get(word, 0)
        freed = sum(discount[min(c, 3)] for c in seen.values())
        return (count - discount[min(count, 3)] + freed * lower) / sum(seen.values())

    return probability


@pytest.mark.parametrize("order", [1, 2, 3])
def test_scores_follow_the_definition(sample, build_texts, tmp_path, order):
    sample.export("tokens", tmp_path / "tokens.txt")
    lines = (tmp_path / "tokens.txt").read_text(encoding="utf-8").splitlines()
    train, test = lines[:-30], lines[-30:]
    scores = build_texts(train, only="lm", settings={**TOKENISED, "lm.order": order}).lm.score(test)
    probability = textbook_kneser_ney(train, order)
    for line, row in zip(test, scores.itertuples(), strict=True):
        words = ("<s>", *line.split(), "</s>")
        steps = [
            probability(words[i], words[max(0, i - order + 1) : i]) for i in range(1, len(words))
        ]
        assert row.log_prob == pytest.approx(sum(map(math.log10, steps)), abs=1e-4)
        assert row.perplexity == pytest.approx(math.prod(steps) ** (-1 / len(steps)), rel=1e-4)
    assert scores["oov"].sum() > 0


def test_natural_order_scores_better(sample):
    natural, scrambled, empty = sample.lm.score(
        ["방이 깨끗하고 좋았어요", "좋았어요 깨끗하고 방이", ""]
    ).itertuples()
    assert natural.perplexity < scrambled.perplexity
    assert (empty.tokens, empty.log_prob) == (0, 0)


def test_a_tiny_corpus_gives_finite_perplexity(build_texts):
    built = build_texts(["가", "나 다", "<s> 라"], only="lm", settings={**TOKENISED, "lm.order": 6})
    scores = built.lm.score(["처음 보는 말", "나 다"])
    assert np.isfinite(scores["perplexity"]).all()
    assert scores["oov"].tolist() == [3, 0]


corpora = st.lists(
    st.lists(st.sampled_from("abcde"), min_size=1, max_size=7).map(" ".join),
    min_size=1,
    max_size=30,
)


def morphemes_of(lines):
    rows = [(doc, 0, word, "") for doc, line in enumerate(lines) for word in line.split()]
    return pa.table(list(zip(*rows, strict=True)), ["doc", "sentence", "form", "tag"])


def in_memory(lines, **options):
    morphemes = morphemes_of(lines)
    settings = LmSettings(**options)
    tables = {
        name: MemoryTable(table)
        for name, table in LM.in_memory({"morphemes": morphemes}, settings).items()
    }
    return LanguageModel(
        tables, settings, Language(MorphemesSettings(analyzer="whitespace"), TermsSettings())
    )


@given(
    corpora,
    st.integers(1, 6),
    st.sampled_from(["kneser_ney", "add_k", "mle"]),
    st.integers(1, 3),
    st.text("abcz", max_size=5),
)
def test_each_contexts_probabilities_sum_to_one(lines, order, smoothing, min_count, context):
    model = in_memory(lines, order=order, smoothing=smoothing, k=0.3, min_count=min_count)
    following = model.next(" ".join(context), k=100)
    assert following["probability"].sum() == pytest.approx(1, abs=1e-5) or (
        smoothing == "mle" and following.empty
    )
    for token, probability in zip(following["token"], following["probability"], strict=True):
        if context or token != "</s>":
            scores = model.score(" ".join([*context, token.replace("</s>", "")]), per_token=True)
            assert 10 ** scores["log_prob"][len(context)] == pytest.approx(probability, rel=1e-5)


@given(corpora, corpora, st.integers(1, 4), st.sampled_from(["mle", "add_k", "backoff"]))
def test_the_simple_estimators_agree_with_nltk(train, test, order, smoothing):
    train = [*train, "a b c d e"]
    sentences = [["<s>", *line.split(), "</s>"] for line in train]
    # <s> is never predicted, so it is no word of the vocabulary, and NLTK sees it as its own unknown word.
    options = {"order": order, "vocabulary": nltk.lm.Vocabulary([*"abcde", "</s>"])}
    kinds = {
        "mle": nltk.lm.MLE,
        "add_k": partial(nltk.lm.Lidstone, 0.5),
        "backoff": partial(nltk.lm.StupidBackoff, 0.3),
    }
    theirs = kinds[smoothing](**options)
    theirs.fit(
        [gram for gram in nltk.everygrams(words, max_len=order) if gram != ("<s>",)]
        for words in sentences
    )
    ours = in_memory(train, order=order, smoothing=smoothing, k=0.5, weight=0.3).score(
        test, per_token=True
    )
    expected = [
        theirs.score(words[i], words[max(0, i - order + 1) : i])
        for words in (["<s>", *line.split(), "</s>"] for line in test)
        for i in range(1, len(words))
    ]
    assert (10 ** ours["log_prob"]).tolist() == pytest.approx(expected, rel=1e-5)


@hypothesis.settings(max_examples=30)
@given(
    lines=corpora,
    order=st.integers(1, 6),
    smoothing=st.sampled_from(["kneser_ney", "add_k", "backoff", "mle"]),
    min_count=st.integers(1, 3),
    memory=st.integers(1, 60_000),  # blocks of 1 to 12 rows, and nearly everything on disk
    workers=st.integers(1, 2),
)
def test_the_budget_and_the_workers_change_no_table(
    tmp_path_factory, lines, order, smoothing, min_count, memory, workers
):
    settings = LmSettings(order=order, smoothing=smoothing, min_count=min_count)
    morphemes = morphemes_of(lines)
    context = Context(None, tmp_path_factory.getbasetemp(), Machine(workers, memory))
    batches = LM.batches({"morphemes": MemoryTable(morphemes)}, settings, context)
    ngrams = pa.concat_tables(batch for name, batch in batches if name == "lm_ngrams")
    assert ngrams.equals(LM.in_memory({"morphemes": morphemes}, settings)["lm_ngrams"])


@pytest.mark.parametrize(
    ("lines", "cause"),
    [(["a " * 13], "occurrences of one token"), (["a b c d e"], "n-grams. Raise lm.min_count")],
)
def test_more_than_the_columns_hold_is_refused(monkeypatch, lines, cause):
    monkeypatch.setattr(limits, "MOST", 12)
    with pytest.raises(InputError, match=f"more than 12 {cause}"):
        in_memory(lines)


def test_a_model_larger_than_memory_gives_the_same_answers(sample, tmp_path, monkeypatch):
    def answers(build):
        build.export("arpa", tmp_path / "lm.arpa")
        lm = build.lm
        frames = lm.score(["방이 깨끗했어요"]), lm.next("방이"), lm.fill("방이 ___ 좋았어요")
        texts = lm.generate("방이"), (tmp_path / "lm.arpa").read_bytes()
        return *texts, *(frame.to_dict() for frame in frames)

    expected = answers(sample)
    monkeypatch.setattr(unpacked, "_MOST_IN_MEMORY", 0)
    mapped = malmoi.load(sample.path)
    assert answers(mapped) == expected
    assert not mapped.lm.table.token.flags.owndata


def test_the_arpa_file_holds_every_ngram_with_its_probability(build_texts, tmp_path):
    texts = ["가 a 열여섯바이트보다훨씬더긴낱말입니다", "a 가 a", "b"]
    built = build_texts(texts, only="lm", settings=TOKENISED)
    built.export("arpa", tmp_path / "lm.arpa")
    lines = (tmp_path / "lm.arpa").read_text(encoding="utf-8").splitlines()
    fields = [line.split("\t") for line in lines if "\t" in line]
    expected = {}
    for order in (1, 2, 3):
        expected.update(built.lm.ngrams(order)[["ngram", "probability"]].to_numpy())
    assert {row[1]: 10 ** float(row[0]) for row in fields} == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("smoothing", ["kneser_ney", "add_k", "backoff", "mle"])
def test_only_maximum_likelihood_gives_an_unknown_word_no_chance(smoothing):
    perplexity = in_memory(["a b", "b c"], smoothing=smoothing).score("a z")["perplexity"][0]
    assert np.isinf(perplexity) == (smoothing == "mle")


@pytest.mark.parametrize("settings", [{"order": 1}, {"order": 3}, {"order": 5, "min_count": 2}])
def test_kenlm_reads_the_arpa_file_and_gives_our_scores(
    sample, build_texts, tmp_path, settings, kenlm
):
    sample.export("tokens", tmp_path / "tokens.txt")
    lines = (tmp_path / "tokens.txt").read_text(encoding="utf-8").splitlines()
    built = build_texts(lines[:-100], only="lm", settings={**TOKENISED, "lm": settings})
    built.export("arpa", tmp_path / "lm.arpa")
    theirs = kenlm.Model(str(tmp_path / "lm.arpa"))
    assert built.lm.score(lines[-200:])["log_prob"].tolist() == pytest.approx(
        list(map(theirs.score, lines[-200:])), abs=1e-3
    )


def test_bigrams_of_words(build_texts):
    settings = {"lm": {"order": 2, "unit": "words", "smoothing": "mle"}}
    texts = ["이제 식사를 할 시간이다"] * 2 + ["할 일이 많다"] * 339
    bigrams = build_texts(texts, only="lm", settings=settings).lm.ngrams().set_index("ngram")
    assert bigrams.loc["할 시간이다"].tolist() == pytest.approx([2, 2 / 341])
    bigrams = build_texts(
        ["안녕하세요 만나서 진심으로 반가워요"], only="lm", settings=settings
    ).lm.ngrams()["ngram"]
    assert set(bigrams[~bigrams.str.contains("s>")]) == {
        "안녕하세요 만나서",
        "만나서 진심으로",
        "진심으로 반가워요",
    }


@pytest.mark.parametrize("unit", ["morphemes", "words", "syllables"])
def test_generation_writes_korean_and_no_private_details(build_texts, unit):
    texts = ["방이 정말 깨끗했어요. 문의 010-1234-5678 kim@example.com"] * 5
    model = build_texts(texts, only="lm", settings={"lm": {"unit": unit, "order": 4}}).lm
    assert model.generate("방이  정말", temperature=0) == "방이  정말 깨끗했어요."
    assert not re.search("1234|kim", " ".join(model.ngrams(1)["ngram"]))


def test_generation_follows_its_seed(sample):
    texts = [sample.lm.generate("숙소가", seed=seed) for seed in (0, 0, 1, 2, 3)]
    assert texts[0] == texts[1] and len(set(texts)) > 2
    assert all(text.startswith("숙소가") and "/" not in text for text in texts)
    assert sample.lm.generate("숙소가", seed=1, top_k=1) == sample.lm.generate(
        "숙소가", seed=2, temperature=0
    )


def test_generation_draws_the_seen_followers_by_their_probabilities():
    model = in_memory(["a b c"] * 6 + ["a b d"] * 2 + ["e b f"] * 3)
    odds = model.next("a b", k=100).set_index("token")["probability"][["c", "d", "f"]]
    drawn = Counter(model.generate("a b", seed=seed, max_tokens=1)[-1] for seed in range(500))
    shares = {token: times / 500 for token, times in drawn.items()}
    assert shares == pytest.approx((odds / odds.sum()).to_dict(), abs=0.05)


def test_a_blank_is_filled_from_both_sides(build_texts):
    texts = ["아이스크림을 먹었는데 배가 아파서 누웠다"] * 6 + [
        "빙수를 먹었는데 이가 시려서 혼났다"
    ] * 3
    model = build_texts(texts, only="lm").lm
    assert model.next("아이스크림을 먹었는데")["form"][0] == "배"
    assert model.fill("아이스크림을 먹었는데 ___ 시려서")["word"][0] == "이가"
    assert model.fill("아이스크림을 먹었는데 ___ 아파서")["word"][0] == "배가"


def test_the_commands(sample, tmp_path):
    assert run_json("next", sample.path, "배송이") == sample.lm.next("배송이").to_dict("records")
    assert run_json("generate", sample.path, "방이", "--seed", 3)[0]["text"] == sample.lm.generate(
        "방이", seed=3
    )
    (tmp_path / "test.txt").write_text("방이 깨끗해요\n뀨뛟쁗 최고\n", encoding="cp949")
    (figures,) = run_json("evaluate", sample.path, "perplexity", tmp_path / "test.txt")
    scores = sample.lm.score(["방이 깨끗해요", "뀨뛟쁗 최고"]).sum()
    assert figures["perplexity"] == pytest.approx(10 ** (-scores["log_prob"] / scores["tokens"]))
    assert figures["oov"] == scores["oov"] > 0
