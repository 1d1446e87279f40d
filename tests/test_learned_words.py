import itertools
import pickle

import pandas as pd
import pytest

import malmoi
from conftest import assert_same_tables, shared_data

TRADE_WORDS = ["앰플", "세럼", "아이크림", "수부지"]
BRANDS = ["에잇세컨즈", "커버낫", "예일"]
OPENINGS = ["이번에 산", "요즘 쓰는", "친구가 준", "새로 나온", "어제 받은", "할인하던"]
REVIEWS = {
    ("이", "가"): "정말 좋아요",
    ("을", "를"): "매일 사용합니다",
    ("은", "는"): "처음 봤어요",
    ("도", "도"): "괜찮네요",
    ("", ""): "추천합니다",
}
GOODS = ["반팔 티셔츠", "와이드 데님 팬츠", "후드 집업", "로고 볼캡", "니트 가디건", "체크 셔츠"]


def has_final(word):
    return (ord(word[-1]) - ord("가")) % 28 > 0


def reviews_of(words):
    return [
        f"{opening} {word}{particles[not has_final(word)]} {ending}"
        for word, opening, (particles, ending) in itertools.product(
            words, OPENINGS, REVIEWS.items()
        )
    ]


def built(texts, out, **options):
    return malmoi.build(pd.DataFrame({"text": texts}), out=out, **{"only": "terms", **options})


def counts_in(build):
    return build.table("vocabulary").set_index("term")["count"].to_dict()


def learned_in(build):
    return set(build.table("learned_words")["word"])


@pytest.fixture(scope="module")
def prose(tmp_path_factory):
    others = [*reviews_of(["크림"]), "기타 앰프 소리가 커요", "세럼크림팩트"]
    texts = reviews_of(TRADE_WORDS) + others
    return built(texts, tmp_path_factory.mktemp("prose"), only="tfidf,pmi,rewrite")


@pytest.mark.parametrize("word", TRADE_WORDS)
def test_a_trade_word_is_its_own_term_in_documents_and_in_new_text(prose, word):
    assert counts_in(prose)[word] >= len(reviews_of([word]))
    assert word in set(prose.table("morphemes")["form"])
    assert word in malmoi.Tokenizer(prose)(f"어제 {word} 샀어요")
    assert len(prose.search(word, k=100)) >= len(reviews_of([word]))


def test_inflections_and_nouns_with_their_particles_are_not_learned(prose):
    assert learned_in(prose) <= set(TRADE_WORDS)


def test_a_word_that_a_learned_one_was_mistaken_for_stays(prose):
    assert counts_in(prose)["앰프"] == 1


def test_a_learned_compound_answers_to_its_parts(prose):
    assert sum("아이크림" in text for text in prose.search("크림", k=100)["text"]) == 30


def test_a_pickled_tokenizer_keeps_the_learned_words(prose):
    tokenizer = pickle.loads(pickle.dumps(malmoi.Tokenizer(prose)))
    assert tokenizer("수부지 앰플 추천") == ["수부지", "앰플", "추천"]


def test_new_words_and_the_dictionary_come_from_the_learned_words(prose, tmp_path):
    new = prose.pmi.new_words()
    assert "수부지" in set(new["word"]) <= learned_in(prose)
    assert all(word in example for word, example in zip(new["word"], new["example"], strict=True))
    prose.export("dictionary", tmp_path / "words.txt")
    assert "수부지" in (tmp_path / "words.txt").read_text(encoding="utf-8")


def test_brands_are_learned_from_titles_which_have_no_particles(tmp_path):
    titles = [f"{brand} {goods}" for brand, goods in itertools.product(BRANDS, GOODS)]
    build = built([*titles, "원예일지 노트"], tmp_path)
    assert {brand: counts_in(build)[brand] for brand in BRANDS} == dict.fromkeys(BRANDS, len(GOODS))


def test_a_notice_that_is_pasted_into_every_document_teaches_nothing(tmp_path):
    notice = "본 후기는 체험단 뷰티메이트랩을 통해 제품을 받아 작성했습니다"
    texts = [f"{text}\n{notice}" for text in reviews_of(["크림"])]
    assert learned_in(built(texts, tmp_path)) == set()


def test_learning_can_be_turned_off_without_analysing_again(tmp_path):
    texts = reviews_of(TRADE_WORDS)
    assert counts_in(built(texts, tmp_path))["수부지"] == 30
    build = built(texts, tmp_path, settings={"morphemes.learn_words": False}, accept=True)
    assert learned_in(build) == set()
    assert counts_in(build).get("수부지", 0) < 30
    assert build.summary["analyzed"] == 0


def test_the_users_dictionary_wins(tmp_path):
    settings = {"morphemes.dictionary": ["수부지 NNG 10", "아이 NNG 10"]}
    build = built(reviews_of(TRADE_WORDS), tmp_path, settings=settings)
    assert learned_in(build).isdisjoint({"수부지", "아이크림"})
    assert counts_in(build)["수부지"] == counts_in(build)["아이"] == 30


def test_a_night_that_learns_a_word_equals_a_first_build_and_analyses_only_its_new_texts(tmp_path):
    old = [*reviews_of(["앰플"]), "저는 수부지라서 좋아요"]
    new = reviews_of(["수부지"])
    assert "수부지" not in learned_in(built(old, tmp_path / "nightly"))
    night = built(old + new, tmp_path / "nightly")
    assert counts_in(night)["수부지"] == len(new) + 1
    assert night.summary["analyzed"] == len(new)
    assert_same_tables(night, built(old + new, tmp_path / "first"))


@pytest.mark.parametrize(
    ("text", "terms"),
    [("가격ㄱㅊ 배송ㅇㅋ", ["가격", "배송"]), ("부엌ㅋㅋ", ["부엌"]), ("최곸ㅋㅋ", ["최고"])],
)
def test_loose_letters_take_no_final_consonant_from_a_word(text, terms):
    assert malmoi.Tokenizer()(text) == terms


@pytest.mark.slow
def test_real_reviews_are_cut_alike_as_documents_and_as_new_text(tmp_path):
    texts = pd.read_parquet(shared_data("cosmetics.parquet"))["text"][::12].tolist()
    build = built(texts, tmp_path)
    assert set(TRADE_WORDS) <= learned_in(build)
    stored = build.table("terms").groupby("doc")["term"].agg(list)
    tokenizer = malmoi.Tokenizer(build)
    for doc, text in enumerate(build.table("documents")["text"][:300]):
        assert tokenizer(text) == stored.get(doc, [])
