import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress

import httpx2
import numpy as np
import pandas
import pytest
import torch
import transformers

import connectives
from connectives import InputError, Scorer
from connectives.harness.models.loading import open_model
from connectives.harness.models.options import ModelOptions
from connectives.languages import LANGUAGES
from tests import tiny
from tests.conftest import SHARED
from tests.models.server import Reply, serving

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEMPLATE = "{{ bos_token }}user: {{ messages[0].content }}{{ eos_token }}{{ 'me:' if add_generation_prompt }}"
CLAIM, BOOK = "Cities should ban cars.", {"labels": {"noise": "It is about noise.", "money": "It is about money."}}
pytestmark = pytest.mark.usefixtures("own_cache")


@pytest.fixture
def any_answer(monkeypatch):
    """A random model answers with no letter."""
    monkeypatch.setattr("connectives.harness.models.questions.Question.begins_with_letter", lambda *_: True)


@pytest.fixture(scope="module")
def chat_model(tmp_path_factory):
    folder = tiny.save_causal(tmp_path_factory.mktemp("chat"), family="gpt2-bos", max_position_embeddings=256)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer.chat_template = TEMPLATE
    tokenizer.save_pretrained(folder)
    return folder


def plain_scores(folder, text, words):
    """Ask with transformers alone, one question at a time."""
    tokenizer, seq2seq = transformers.AutoTokenizer.from_pretrained(folder), "t5" in folder
    model = (transformers.AutoModelForSeq2SeqLM if seq2seq else transformers.AutoModelForCausalLM).from_pretrained(
        folder
    )
    spelt, scores = [tokenizer.decode([one]).strip() for one in range(len(tokenizer))], dict.fromkeys(words, 0.0)
    for turn in range(len(words)):
        options = dict(zip("ABC", words[turn:] + words[:turn], strict=True))
        lines = "\n".join(f"{letter}. {word}" for letter, word in options.items())
        question = LANGUAGES["en"].question.format(text=text.replace("[MASK]", "___"), options=lines)
        if tokenizer.chat_template:
            turns = [{"role": "user", "content": question}]
            inputs = tokenizer.apply_chat_template(turns, add_generation_prompt=True, return_tensors="pt")
        else:
            inputs = tokenizer(question, return_tensors="pt")
        logits = model(**inputs, **{"decoder_input_ids": torch.tensor([[0]])} if seq2seq else {}).logits[0, -1].detach()
        letters = torch.stack(
            [logits[torch.tensor([one == letter for one in spelt])].logsumexp(0) for letter in options]
        )
        for word, log_prob in zip(options.values(), letters.log_softmax(0).tolist(), strict=True):
            scores[word] += log_prob / len(words)
    return list(scores.values())


@pytest.mark.parametrize("kind", ["chat", "plain", "t5"])
def test_a_score_is_the_mean_over_rotations_of_a_letters_log_probability(kind, chat_model, tmp_path, any_answer):
    folder = chat_model if kind == "chat" else {"plain": tiny.save_causal, "t5": tiny.save_t5}[kind](tmp_path / kind)
    texts, words = (
        ["It rained, [MASK] we left.", "The river rose, [MASK] nobody was hurt."],
        ["as a result", "but", "so"],
    )
    scorer = Scorer.from_pretrained(folder, method="ask", dtype="float32")
    assert scorer.score(texts, words) == pytest.approx(
        np.array([plain_scores(folder, one, words) for one in texts]), abs=1e-4
    )


def test_a_long_text_loses_its_far_ends_and_never_ends_the_turn(chat_model, any_answer, passes):
    tokenizer = transformers.AutoTokenizer.from_pretrained(chat_model)
    text = f"{'Cities should ban cars. ' * 200}{tokenizer.eos_token} It rained, [MASK] we left."
    assert Scorer.from_pretrained(chat_model, method="ask").read([text], ["so", "but"]).trimmed.tolist() == [True]
    for one in passes:
        assert (len(one.ids) <= 256, one.ids.count(tokenizer.eos_token_id)) == (True, 2)  # it also starts a text
        assert "It rained, ___ we left." in tokenizer.decode(one.ids)


def test_token_counts_leave_no_figure_out(chat_model, any_answer):
    [result] = connectives.run(chat_model, method="ask", task="en", limit=4, so="as a result")
    assert result.headline == "preference_accuracy"
    assert "four_way_accuracy" in result.metrics
    assert not result.biased


def test_what_cannot_be_asked_is_refused(chat_model, tiny_model):
    with pytest.raises(InputError, match="cannot do the method ask"):
        Scorer.from_pretrained(tiny_model, method="ask")
    scorer = Scorer.from_pretrained(chat_model, method="ask")
    with pytest.raises(InputError, match="at least two"):
        scorer.score(["It rained, [MASK] we left."], ["so"])
    with pytest.raises(InputError, match="chose no option"):
        scorer.score(["It rained, [MASK] we left."], ["so", "but"])


def with_template(chat_model, folder, template):
    shutil.copytree(chat_model, folder, dirs_exist_ok=True)
    (folder / "chat_template.jinja").write_text(template)
    return str(folder)


def shown_to(folder, passes):
    """Ask one question, and give the text of each pass."""
    passes.clear()
    with suppress(InputError):
        Scorer.from_pretrained(folder, method="ask").score(["It rained, [MASK] we left."], ["so", "but"])
    return [transformers.AutoTokenizer.from_pretrained(folder).decode(one.ids) for one in passes]


def test_the_date_is_pinned_a_thought_is_closed_and_a_reply_with_no_letter_gets_a_lead_in(chat_model, tmp_path, passes):
    folder = with_template(chat_model, tmp_path / "dated", "{{ strftime_now('%d %b %Y') }}" + TEMPLATE + "<think>")
    first, _, second, _ = shown_to(folder, passes)
    assert (first[:11], first.endswith("<think>\n</think>\n\n")) == ("26 Jul 2024", True)
    assert second.endswith("</think>\n\nThe answer is (")


def test_another_chat_template_gives_another_signature(chat_model, tmp_path, any_answer):
    signatures = set()
    for template in (TEMPLATE, f"Hello. {TEMPLATE}"):
        folder = with_template(chat_model, tmp_path / "model", template)
        signatures.add(connectives.run(folder, method="ask", task="en", limit=2, two_way=True)[0].signature)
    assert len(signatures) == 2


def test_a_local_model_labels_by_a_codebook_and_skips_what_is_too_long(tmp_path, any_answer):
    folder = tiny.save_causal(tmp_path / "model", family="gpt2-bos", max_position_embeddings=1024)
    table = pandas.DataFrame({"text": ["Cars are loud.", "Cars are loud. " * 900, "Buses are slow."], "label": "noise"})
    connectives.predict(
        table,
        claim=CLAIM,
        model=with_template(folder, tmp_path / "chat", TEMPLATE),
        codebook=BOOK,
        save=tmp_path / "saved",
    )
    rows = connectives.predict(table, tmp_path / "saved", claim=CLAIM).rows()
    assert (rows.skipped[1], list(rows.prediction.notna())) == ("too long", [True, False, True])
    with_template(folder, tmp_path / "chat", f"Hello. {TEMPLATE}")
    with pytest.raises(InputError, match="chat template"):
        connectives.predict(table, tmp_path / "saved", claim=CLAIM)


@pytest.fixture(scope="module")
def llama_server(tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("llama")
    if not (program := shutil.which("llama-server")):
        pytest.skip("needs llama-server, from llama.cpp, on the PATH (.ci/run installs it with micromamba)")
    if not (converter := SHARED / "to_gguf.py").is_file():
        pytest.skip("needs to_gguf.py under CONNECTIVES_SHARED (see CONTRIBUTING.md)")
    weights = tmp_path / "smol.gguf"
    subprocess.run([sys.executable, converter, SMOL, weights], check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = ["--host", "127.0.0.1", "--port", str(port), "--threads", "1", "--ctx-size", "2048"]
    process = subprocess.Popen([program, "--model", weights, *flags])
    try:
        for _ in range(600):
            assert process.poll() is None, "llama-server has stopped"
            with suppress(httpx2.TransportError):
                if httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success:
                    break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()
        weights.unlink()


@pytest.mark.real_model
def test_llama_server_agrees_with_the_local_model(llama_server):
    texts = ["It rained all day, [MASK] we left early.", "She studied for weeks. [MASK], she failed the exam."]
    local = Scorer.from_pretrained(SMOL, method="ask", dtype="float32")
    served = open_model("smol", ModelOptions(base_url=llama_server), "float32")
    for words in (["so", "but"], ["so", "but", "when", "in fact"]):
        wanted = local.score(texts, words)
        assert np.ptp(wanted) > 0.1
        assert served.score(texts, words) == pytest.approx(wanted, abs=0.02)
    with pytest.raises(InputError, match='method="ask"'):
        connectives.run("smol", base_url=llama_server, method="sentence", task="en", limit=2)


@pytest.mark.real_model
def test_llama_server_labels_by_a_codebook_with_and_without_log_probabilities(llama_server):
    def without_log_probs(body):
        fields = {name: value for name, value in body.items() if "logprobs" not in name}
        reply = httpx2.post(
            f"{llama_server}/chat/completions", json={"max_tokens": 12} | fields, trust_env=False, timeout=300
        )
        return Reply(reply.status_code, reply.json())

    table = pandas.DataFrame({"text": ["Cars are far too loud.", "Shops would lose money.", "Too loud. " * 1000]})
    asked = {"claim": CLAIM, "codebook": BOOK}
    local = connectives.predict(table[:2], model=SMOL, dtype="float32", **asked).rows()
    served = connectives.predict(table, base_url=llama_server, **asked).rows()
    with serving(without_log_probs) as proxy:
        in_text = connectives.predict(table, model="smol", base_url=proxy.url, **asked)
    assert list(served.p_noise[:2]) == pytest.approx(list(local.p_noise), abs=0.02)
    assert list(in_text.rows().prediction[:2]) == list(served.prediction[:2])
    assert (set(in_text.rows().p_noise[:2]) <= {0, 1}, "read from the text" in str(in_text)) == (True, True)
    assert served.skipped[2] == in_text.rows().skipped[2] == "too long"
