"""What benchmarks/interfaces.py times."""

from importlib.util import find_spec

import malmoi

BATCH = 10_000
HAS_NEURAL = find_spec("transformers") is not None
PRETRAINED = "distilbert/distilgpt2"
FORMATS = "sentences tokens arpa word2vec fasttext edges phrases dictionary synonyms nori".split()


def nouns_of(build):
    terms = build.table("vocabulary").query("pos == 'NNG'")["term"]
    return [term for term in terms[:300] if len(term) > 1 and term in build.word2vec.rows]


def a_condition(build):
    """The commonest value of the column that has the fewest."""
    rows = build.table("documents").drop(columns=["doc", "text", "date"], errors="ignore")
    counts = rows.nunique()
    column = counts[counts > 1].idxmin()
    return column, rows[column].mode()[0]


def last_month(build):
    dates = build.subsets.dates.drop_null().to_pylist()
    return f"{max(dates):%Y-%m}" if dates else None


def commands(build, texts, folder):
    """Name, arguments, and whether it needs Kiwi. None is for a command that has no aim."""
    out, word, text = build.path, nouns_of(build)[20], texts[0]
    (pairs := folder / "pairs.tsv").write_text(f"{word}\t{word}\n", encoding="utf-8")

    yield "--help", ["--help"], False
    for name in (
        "status",
        "verify",
        "prune",
        "keywords",
        "collocations",
        *["topics"] * build.has("topics"),
    ):
        yield name, [name, out], False
    yield "diff", ["diff", out, build.id, build.id], False
    for name in ("similar", "associations"):
        yield name, [name, out, word], False
    for name in ("themes", "duplicates"):
        yield name, [name, out], False
    yield "complete", ["complete", out, word[:1]], False
    column, value = a_condition(build)
    yield "keywords --where", ["keywords", out, "--where", f"{column}={value}"], False
    yield "keywords --csv k.xlsx", ["keywords", out, "--csv", folder / "k.xlsx"], False
    if month := last_month(build):
        yield "trends", ["trends", out, word], False
        yield "rising", ["rising", out, month], False
    for method in ("meaning", "hybrid"):
        yield f"search --method {method}", ["search", out, text, "--method", method], True
    for name in ("score", "next") if HAS_NEURAL else ():
        yield f"{name} --pretrained", [name, "--pretrained", PRETRAINED, text], None
    yield "analyze", ["analyze", text], True
    for name in (
        "rewrite",
        "search",
        "score",
        "next",
        "generate",
        *["classify"] * build.has("classifier"),
    ):
        yield name, [name, out, text], True
    yield "rewrite, one misspelt word", ["rewrite", out, f"{word} 게스트하우수"], True
    yield "evaluate", ["evaluate", out, "rewrite", pairs], True
    yield "new-words", ["new-words", out], True
    yield "report", ["report", out, "--output", folder / "report.html"], True
    for name in FORMATS:
        yield (
            f"export {name}",
            ["export", out, name, folder / name],
            name in ("dictionary", "synonyms", "nori"),
        )


def methods(build, texts):
    """Name, a call on a build, its inputs, and whether it takes many at once."""
    words, ids = nouns_of(build), build.stored("documents").read("id")["id"][:30].to_pylist()
    queries, few = list(dict.fromkeys(" ".join(text.split()[:3]) for text in texts)), texts[:20]
    yield "table", lambda b, name: b.table(name), ["vocabulary"] * 4, False
    yield "analyze", lambda b, x: b.analyze(x), texts, True
    yield "rewrite", lambda b, x: b.rewrite(x), queries, True
    yield "search", lambda b, x: b.search(x), queries, False
    yield "concordance", lambda b, x: b.concordance(x), words[:4], False
    column, value = a_condition(build)
    where = {column: value}
    yield "search, where", lambda b, x: b.search(x, where=where), queries, False
    yield "search, meaning", lambda b, x: b.search(x, method="meaning"), queries[:50], False
    yield "search, hybrid", lambda b, x: b.search(x, method="hybrid"), queries[:50], False
    yield "hits", lambda b, x: b.hits(x), queries, False
    yield "word_hits", lambda b, x: b.word_hits(x), queries, False
    yield "complete", lambda b, x: b.complete(x[:2]), queries, False
    yield "embed", lambda b, x: b.embed(x), texts, True
    yield "themes", lambda b, k: b.themes(k), [12, 11, 10], False
    yield "themes_of", lambda b, k: b.themes_of(k), [12, 11, 10], False
    yield "duplicates", lambda b, x: b.duplicates(x), [0.8, 1, 0.9], False
    yield "keywords, by", lambda b, x: b.tfidf.keywords(by=x), [column] * 3, False
    yield "keywords, where", lambda b, x: b.tfidf.keywords(where=x), [where] * 3, False
    yield "associations, where", lambda b, x: b.pmi.associations(x, where=where), words[:30], False
    if month := last_month(build):
        yield "trends", lambda b, x: b.trends(x), words[:30], False
        yield "rising", lambda b, x: b.rising(x), [month] * 3, False
    if HAS_NEURAL:
        model = malmoi.pretrained(PRETRAINED)
        yield "pretrained.score", lambda _, x: model.score(x), few, True
        yield "pretrained.next", lambda _, x: model.next(x), few[:5], False
    yield "lm.score", lambda b, x: b.lm.score(x), texts, True
    yield "lm.next", lambda b, x: b.lm.next(x), queries, False
    yield "lm.generate", lambda b, x: b.lm.generate(x), queries[:20], False
    yield "lm.fill", lambda b, x: b.lm.fill(x.replace(" ", " ___ ", 1)), few, False
    yield "tfidf.search", lambda b, x: b.tfidf.search(x), texts, False
    yield "tfidf.transform", lambda b, x: b.tfidf.transform(x), texts, True
    yield "tfidf.keywords", lambda b, x: b.tfidf.keywords(doc=x), ids, False
    yield "tfidf.similar", lambda b, x: b.tfidf.similar(x), ids, False
    yield "tfidf.matrix", lambda b, _: b.tfidf.matrix(), ids[:4], False
    yield "pmi.associations", lambda b, x: b.pmi.associations(x), words, False
    yield "pmi.collocations", lambda b, x: b.pmi.collocations(x), words, False
    yield "word2vec.similar", lambda b, x: b.word2vec.similar(x), words, False
    yield "word2vec.similarity", lambda b, x: b.word2vec.similarity(x, words[0]), words, False
    yield "word2vec.analogy", lambda b, x: b.word2vec.analogy(*words[:2], x), words, False
    yield "word2vec.embed", lambda b, x: b.word2vec.embed(x), texts, True
    yield "fasttext.vector", lambda b, x: b.fasttext.vector(x + "뀨"), words, False
    if build.has("topics"):
        yield "topics.words", lambda b, x: b.topics.words(x), build.topics.labels * 4, False
        yield "topics.score", lambda b, x: b.topics.score(x), texts, True
    if build.has("classifier"):
        yield "classifier.predict", lambda b, x: b.classifier.predict(x), texts, True


def routes(build, texts):
    """Name, and the arguments of each request."""
    queries = list(dict.fromkeys(" ".join(text.split()[:3]) for text in texts))
    for path, inputs in (
        ("/rewrite", queries[:200]),
        ("/search", queries[200:400]),
        ("/complete", [query[:2] for query in queries[:200]]),
        ("/similar", nouns_of(build)),
    ):
        yield f"GET {path}", [{"method": "GET", "url": path, "params": {"q": q}} for q in inputs]
    long_texts = [text for text in texts if len(text) > 24][:100]
    yield (
        "GET /rewrite, a sentence",
        [{"method": "GET", "url": "/rewrite", "params": {"q": q}} for q in long_texts],
    )
    batches = [queries[at : at + 100] for at in range(400, 1400, 100)]
    yield (
        "POST /rewrite, 100",
        [{"method": "POST", "url": "/rewrite", "json": {"queries": b}} for b in batches],
    )
    for path in ("/health", "/metrics", "/openapi.json", "/"):
        yield f"GET {path}", [{"method": "GET", "url": path}] * 20
