"""Real models from Hugging Face, against their own libraries. They need the `neural` extra."""

import json
import math
import os
import subprocess
import sys
import unicodedata

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from sentence_transformers import SentenceTransformer
from typer.testing import CliRunner

import malmoi
from conftest import SAMPLE, run_json
from malmoi.cli import app
from malmoi.models.embeddings.encoder import Encoder, resolve_revision
from malmoi.support.hub import model_folder

CAUSAL = "distilbert/distilgpt2"
MASKED = "FacebookAI/xlm-roberta-base"
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TEXTS = ["방이 깨끗하고 직원이 친절했어요.", "The room was clean.", "별로"]
LN_10 = math.log(10)


@pytest.fixture(autouse=True)
def without_gradients():
    with torch.no_grad():
        yield


@pytest.fixture(scope="module")
def causal():
    return malmoi.pretrained(CAUSAL)


@pytest.fixture(scope="module")
def gpt2():
    return transformers.pipeline("text-generation", CAUSAL, device="cpu")


@pytest.fixture(scope="module")
def masked():
    return malmoi.pretrained(MASKED)


@pytest.fixture(scope="module")
def roberta():
    return transformers.pipeline("fill-mask", MASKED, device="cpu")


@pytest.fixture(scope="module")
def encoder():
    return Encoder(ENCODER, resolve_revision(ENCODER))


@pytest.fixture(scope="module")
def minilm():
    return SentenceTransformer(ENCODER)


@pytest.fixture
def tiny(tmp_path):
    """A folder with a BERT of random weights, which reads 16 tokens."""
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "0", *"가나다라마", "##가"]
    transformers.BertTokenizer(
        {token: number for number, token in enumerate(tokens)}, do_lower_case=False
    ).save_pretrained(tmp_path)
    config = transformers.BertConfig(
        vocab_size=len(tokens),
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=8,
        max_position_embeddings=16,
        initializer_range=1.0,
    )
    torch.manual_seed(0)
    transformers.BertForMaskedLM(config).save_pretrained(tmp_path)
    return tmp_path


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def causal_log_prob(gpt2, ids):
    ids = torch.tensor([[gpt2.tokenizer.bos_token_id, *ids]])
    return -gpt2.model(ids, labels=ids).loss.item() * (ids.shape[1] - 1) / LN_10


def masked_log_prob(model, tokenizer, ids, position):
    ids = torch.tensor([ids])
    is_hidden = torch.arange(ids.shape[1]) == position
    hidden = ids.masked_fill(is_hidden, tokenizer.mask_token_id)
    return -model(hidden, labels=ids.masked_fill(~is_hidden, -100)).loss.item() / LN_10


def test_a_causal_score_is_the_models_loss(causal, gpt2):
    ids = [gpt2.tokenizer.encode(text) for text in TEXTS]
    expected = np.array([causal_log_prob(gpt2, tokens) for tokens in ids])
    scores = causal.score(TEXTS)
    assert scores["tokens"].tolist() == list(map(len, ids))
    np.testing.assert_allclose(scores["log_prob"], expected, rtol=1e-5)
    np.testing.assert_allclose(scores["perplexity"], 10 ** (-expected / scores["tokens"]), 1e-4)


def test_a_causal_window_slides_over_a_long_text(gpt2):
    text = "The room was clean, the staff were kind, and we would gladly stay there again in May."
    ids = gpt2.tokenizer.encode(text)
    assert len(ids) == 20
    expected = causal_log_prob(gpt2, ids[:8])
    for start in (4, 8, 12):
        expected += causal_log_prob(gpt2, ids[start : start + 8])
        expected -= causal_log_prob(gpt2, ids[start : start + 4])
    model = malmoi.pretrained(CAUSAL, window=8)
    assert model.score(text)["log_prob"][0] == pytest.approx(expected, rel=1e-5)
    pd.testing.assert_frame_equal(model.next(text), model.next(gpt2.tokenizer.decode(ids[-7:])))
    assert len(model.fill(f"{text} ___ {text}", k=3)) == 3


def test_a_text_may_be_longer_than_all_the_models_positions(causal):
    assert causal.score(" the" * 1100)["tokens"][0] == 1100


@pytest.mark.parametrize("text", ["The room was clean and the staff", ""])
def test_next_tokens_are_the_models(causal, gpt2, text):
    ids = torch.tensor([[gpt2.tokenizer.bos_token_id, *gpt2.tokenizer.encode(text)]])
    expected = gpt2.model(ids).logits[0, -1].softmax(0).topk(5)
    found = causal.next(f"{text} ", k=5)
    np.testing.assert_allclose(found["probability"], expected.values, rtol=1e-3)
    spelled = [gpt2.tokenizer.decode([i]).replace(" ", "▁") for i in expected.indices]
    assert found["token"].tolist() == spelled


def test_a_causal_model_weighs_both_sides_of_a_blank(causal, gpt2):
    found = causal.fill("I drank a cup of ___ with milk.", k=2)
    first, second = (
        causal_log_prob(gpt2, gpt2.tokenizer.encode(f"I drank a cup of {word} with milk."))
        for word in found["word"]
    )
    odds = found["probability"][0] / found["probability"][1]
    assert odds == pytest.approx(10 ** (first - second), rel=1e-3)


def test_a_pseudo_log_likelihood_is_the_loss_of_each_masked_token(masked, roberta):
    tokens = masked.score(TEXTS, per_token=True)
    for number, text in enumerate(TEXTS):
        ids = roberta.tokenizer.encode(text)
        expected = [
            masked_log_prob(roberta.model, roberta.tokenizer, ids, position)
            for position in range(1, len(ids) - 1)
        ]
        own = tokens[tokens["text"] == number]
        assert own["token"].tolist() == roberta.tokenizer.tokenize(text)
        np.testing.assert_allclose(own["log_prob"], expected, atol=1e-3)


def test_a_masked_model_reads_a_long_text_around_each_token(tiny):
    words = np.random.default_rng(0).choice(list("가나다라마"), 40).tolist()
    found = malmoi.pretrained(tiny).score(" ".join(words), per_token=True)
    assert found["token"].tolist() == words
    model = transformers.AutoModelForMaskedLM.from_pretrained(tiny)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny)
    for position, start in ((0, 0), (20, 13), (39, 26)):
        ids = tokenizer.encode(" ".join(words[start : start + 14]))
        expected = masked_log_prob(model, tokenizer, ids, position - start + 1)
        assert found["log_prob"][position] == pytest.approx(expected, abs=1e-4)


def test_fills_are_those_of_the_fill_mask_pipeline(masked, roberta):
    expected = roberta("배송이 <mask> 좋았어요.", top_k=4)
    found = masked.fill("배송이 ___ 좋았어요.", k=4)
    assert found["word"].tolist() == [row["token_str"].strip() for row in expected]
    np.testing.assert_allclose(found["probability"], [row["score"] for row in expected], 1e-3)


def test_a_particle_stays_attached_to_its_blank(masked, roberta):
    tokenizer = roberta.tokenizer
    ids = torch.tensor([tokenizer.encode("이 크림은 피부가 촉촉해져요.")])
    is_skin = ids == tokenizer.convert_tokens_to_ids("▁피부")
    logits = roberta.model(ids.masked_fill(is_skin, tokenizer.mask_token_id)).logits[is_skin][0]
    found = masked.fill("이 크림은 ___가 촉촉해져요.", k=1)
    assert found["word"][0] == "피부"
    assert found["probability"][0] == pytest.approx(logits.softmax(0).max().item(), rel=1e-3)


def test_the_answers_have_the_shapes_of_a_builds(causal, masked, build_texts):
    counted = build_texts(TEXTS, only="lm", settings={"morphemes.analyzer": "whitespace"}).lm
    questions = [
        lambda model: model.score(["방이 좋다", ""]),
        lambda model: model.score("방이 좋다", per_token=True),
        lambda model: model.fill("The ___ was clean."),
    ]
    for model in (causal, masked):
        for ask in questions:
            assert ask(model).dtypes.to_dict() == ask(counted).dtypes.to_dict()
        assert model.score([]).empty
        assert model.score("")["tokens"][0] == 0
    assert causal.next("The").dtypes.to_dict() == counted.next("The").dtypes.to_dict()


def test_users_text_stays_text(causal, masked):
    assert "".join(causal.score("a<|endoftext|>", per_token=True)["token"]) == "a<|endoftext|>"
    assert not {"<mask>", "</s>"} & set(masked.score("<mask></s>\ud800", per_token=True)["token"])
    scores = causal.score(["방이", unicodedata.normalize("NFD", "방이")])["log_prob"]
    assert scores[0] == pytest.approx(scores[1])


def test_the_commands_need_no_build(causal, tiny):
    rows = run_json("score", "--pretrained", CAUSAL, *TEXTS)
    assert [row["text"] for row in rows] == TEXTS
    assert [row["log_prob"] for row in rows] == pytest.approx(causal.score(TEXTS)["log_prob"])

    def invoke(*arguments, stdin=None):
        arguments = [*arguments, "--pretrained", str(tiny), "--json"]
        result = CliRunner().invoke(app, arguments, input=stdin, catch_exceptions=False)
        return [json.loads(line) for line in result.stdout.splitlines()]

    assert [row["token"] for row in invoke("score", "--per-token", stdin="가\n나\n")] == [
        "가",
        "나",
    ]
    assert invoke("score", "가 " * 200)[0]["tokens"] == 200
    assert invoke("next", "가", "___") == malmoi.pretrained(tiny).fill("가 ___").to_dict("records")
    with pytest.raises(malmoi.InputError, match="cannot continue a text"):
        invoke("next", "가")


def test_what_cannot_be_answered_is_refused(tiny):
    with pytest.raises(malmoi.InputError, match="not a sentence encoder"):
        malmoi.pretrained(ENCODER)
    with pytest.raises(malmoi.InputError, match="8 to 16 tokens"):
        malmoi.pretrained(tiny, window=17)
    with pytest.raises(malmoi.InputError, match="Mark one blank"):
        malmoi.pretrained(tiny).fill("___ 가 ___")
    with pytest.raises(malmoi.InputError, match="neither a folder nor a model"):
        malmoi.pretrained(tiny / "absent")
    (tiny / "model.safetensors").write_bytes(b"cut off")
    with pytest.raises(malmoi.InputError, match="cannot be loaded"):
        malmoi.pretrained(tiny)


@pytest.mark.parametrize("load", [malmoi.pretrained, lambda folder: Encoder(str(folder), "")])
def test_neither_code_nor_a_pickle_is_loaded(tiny, load):
    edit_config(tiny, attn_implementation="its-own-kernel")
    load(tiny)

    (tiny / "own.py").write_text(f"open({str(tiny / 'ran')!r}, 'w')")
    edit_config(tiny, model_type="own", auto_map={"AutoConfig": "own.Config"})
    with pytest.raises(malmoi.InputError, match="code of its own"):
        load(tiny)
    assert not (tiny / "ran").exists()

    (tiny / "model.safetensors").rename(tiny / "pytorch_model.bin")
    with pytest.raises(malmoi.InputError, match="safetensors"):
        load(tiny)


def test_the_encoder_gives_what_sentence_transformers_gives(encoder, minilm):
    texts = [*pd.read_csv(SAMPLE)["text"][:60], *TEXTS, *TEXTS, ""]
    vectors = encoder.encode(texts)
    assert (vectors.shape, vectors.dtype) == ((len(texts), encoder.dim), np.float32)
    np.testing.assert_allclose(vectors, minilm.encode(texts, normalize_embeddings=True), atol=1e-5)
    np.testing.assert_allclose(encoder.encode(texts[3:4])[0], vectors[3], atol=1e-5)
    assert encoder.encode([]).shape == (0, encoder.dim)


def test_a_long_text_is_the_mean_of_its_pieces(encoder, minilm):
    halves = [" ".join([word] * 100) for word in ("여행", "학교")]
    assert [len(minilm.tokenizer.tokenize(half)) for half in halves] == [100, 100]
    mean = minilm.encode(halves, normalize_embeddings=True).mean(axis=0)
    whole = encoder.encode([" ".join(halves)])[0]
    np.testing.assert_allclose(whole, mean / np.linalg.norm(mean), atol=1e-5)
    unspaced = encoder.encode(["가나다" * 100 + ending * 20 for ending in ("여행", "학교")])
    assert unspaced[0] @ unspaced[1] < 0.999


def test_queries_and_documents_get_their_prompts(tiny):
    model = SentenceTransformer(str(tiny), prompts={"query": "가 ", "document": "나 다 "})
    model.save(str(tiny / "prompted"), create_model_card=False)
    encoder = Encoder(str(tiny / "prompted"), "")
    texts = ["라 마", "마"]
    queries = model.encode_query(texts, normalize_embeddings=True)
    documents = model.encode_document(texts, normalize_embeddings=True)
    assert not np.allclose(queries, documents, atol=1e-3)
    np.testing.assert_allclose(encoder.encode_queries(texts), queries, atol=1e-5)
    np.testing.assert_allclose(encoder.encode(texts), documents, atol=1e-5)


def test_a_folders_revision_follows_its_files(tiny):
    before = resolve_revision(str(tiny))
    (tiny / ".DS_Store").touch()
    assert resolve_revision(str(tiny)) == before
    edit_config(tiny, layer_norm_eps=0.1)
    assert resolve_revision(str(tiny)) != before


def test_a_cached_model_needs_neither_the_hub_nor_torch_to_be_found():
    folder = model_folder(ENCODER)
    code = f"""
import sys
from malmoi.models.embeddings.encoder import resolve_revision
from malmoi.support.hub import model_folder
print(resolve_revision({ENCODER!r}), model_folder({ENCODER!r}), "torch" in sys.modules)
"""
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=offline, text=True)
    assert printed.strip() == f"{folder.name} {folder} False"
