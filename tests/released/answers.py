"""The questions whose answers a released folder must go on giving."""


def answers(build):
    """As plain data. Search and rewriting may improve, so only what they must find is here."""
    text = "방이 깨끗하고 조식이 맛있어요"
    frames = {
        "analyze": build.analyze("귤잼이 정말 맛있는 게스트 하우스"),
        "lm.score": build.lm.score([text]),
        "lm.next": build.lm.next("방이", 3),
        "lm.ngrams": build.lm.ngrams(2).head(3),
        "tfidf.similar": build.tfidf.similar("r0001", 3)[["id", "score"]],
        "tfidf.keywords": build.tfidf.keywords(doc="r0001", k=3),
        "tfidf.search": build.tfidf.search("김치찌개", 3)[["id", "score"]],
        "pmi.collocations": build.pmi.collocations(k=3),
        "topics.score": build.topics.score([text]),
        "word2vec.similar": build.word2vec.similar("숙소", 3),
        "fasttext.similar": build.fasttext.similar("숙소방", 3),
        "classifier.predict": build.classifier.predict([text])[["label"]],
        "classifier.scores": build.classifier.scores(),
    }
    found = {name: frame.to_numpy().ravel().tolist() for name, frame in frames.items()}
    queries = ["게스트하우수", "tnrth", "겟하", "숙박업소", "숙쏘", "김치찌께", "비흡연 객실"]
    found["rewrite"] = [result["rewritten"] for result in build.rewrite(queries)]
    found["search"] = sorted(build.search("게스트하우수", k=100)["id"])
    found["concordance"] = build.concordance("김치찌개")["id"].tolist()
    return found
