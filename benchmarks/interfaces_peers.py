"""What people use instead of each method. Each takes a list of raw texts, as ours do, and so pays for Kiwi too."""

import bm25s
import kenlm
import numpy as np
from kiwipiepy import Kiwi
from sklearn.feature_extraction.text import TfidfVectorizer
from symspellpy_ko import KoSymSpell, Verbosity

from malmoi.korean.jamo import to_jamo

CONTENT = {"NNG", "NNP", "VV", "VA", "MAG", "XR", "SL", "SN"}


def peers(build, folder):
    kiwi = Kiwi()

    def tokens(texts):
        return [kiwi.tokenize(texts[0])] if len(texts) == 1 else kiwi.tokenize(iter(texts))

    def terms(texts):
        return [[token.lemma for token in found if token.tag in CONTENT] for found in tokens(texts)]

    build.export("arpa", folder / "lm.arpa")
    lm, vectors = kenlm.Model(str(folder / "lm.arpa")), build.word2vec.to_gensim()
    documents = build.table("terms").groupby("doc")["term"].agg(list).tolist()
    tfidf, bm25, speller = (
        TfidfVectorizer(analyzer=list).fit(documents),
        bm25s.BM25(backend="numba"),
        KoSymSpell(),
    )
    bm25.index(documents, show_progress=False)
    for term, count in build.table("vocabulary")[["term", "count"]].itertuples(index=False):
        speller.create_dictionary_entry(to_jamo(term), count)
    first, second, subwords = (
        vectors.index_to_key[0],
        vectors.index_to_key[1],
        build.fasttext.to_gensim(),
    )

    def indexed(found):
        """bm25s's numba backend can crash on a query without a known term."""
        return [term for term in found if term in bm25.vocab_dict] or [first]

    return {
        "analyze": lambda texts: [
            [(t.form, t.tag, t.start, t.len) for t in found] for found in tokens(texts)
        ],
        "rewrite": lambda texts: [
            [speller.lookup(to_jamo(t), Verbosity.TOP) for t in found] for found in terms(texts)
        ],
        "lm.score": lambda texts: [
            lm.score(" ".join(t.tagged_form for t in found)) for found in tokens(texts)
        ],
        "tfidf.search": lambda texts: bm25.retrieve(
            [indexed(found) for found in terms(texts)], show_progress=False
        ),
        "tfidf.transform": lambda texts: tfidf.transform(terms(texts)),
        "word2vec.similar": lambda words: vectors.most_similar(words[0]),
        "word2vec.similarity": lambda words: vectors.similarity(words[0], first),
        "word2vec.analogy": lambda words: vectors.most_similar([second, words[0]], [first]),
        "word2vec.embed": lambda texts: np.array(
            [vectors.get_mean_vector(found or [first]) for found in terms(texts)]
        ),
        "fasttext.vector": lambda words: subwords[words[0] + "뀨"],
    }
