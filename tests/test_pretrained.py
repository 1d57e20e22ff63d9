"""The family `pretrained`, on tiny random models in folders, and on distilgpt2 where the Hub answers."""

import json
import math
import shutil

import numpy as np
import pytest

import lrlm_core
from lrlm_core import LrlmError
from studies import Study

torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
pytestmark = pytest.mark.xdist_group("pretrained")


def make_folder(folder, lines, kind):
    """GPT-2 with a byte-level tokeniser, Llama with one in sentencepiece's manner, or RoBERTa."""
    import tokenizers
    from tokenizers import decoders, pre_tokenizers

    own = tokenizers.Tokenizer(tokenizers.models.BPE())
    if kind == "llama":
        own.pre_tokenizer, own.decoder, alphabet = pre_tokenizers.Metaspace(), decoders.Metaspace(), ["\n"]
    else:
        own.pre_tokenizer, own.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
        alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = tokenizers.trainers.BpeTrainer(vocab_size=320, initial_alphabet=alphabet, special_tokens=["<|end|>"])
    own.train_from_iterator(lines, trainer)
    transformers.PreTrainedTokenizerFast(tokenizer_object=own, eos_token="<|end|>").save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    config = transformers.AutoConfig.for_model(kind, vocab_size=own.get_vocab_size(), initializer_range=0.1, **sizes)
    torch.manual_seed(1)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module", params=["gpt2", "llama"])
def folder(request, text, tmp_path_factory):
    return make_folder(tmp_path_factory.mktemp(request.param), text.train, request.param)


def own_bits_per_character(name, lines):
    """By Transformers' own loss."""
    tokeniser = transformers.AutoTokenizer.from_pretrained(name)
    model, nats = transformers.AutoModelForCausalLM.from_pretrained(name), 0
    for line in lines:
        ids = torch.tensor([[tokeniser.eos_token_id, *tokeniser.encode(f"{line}\n", add_special_tokens=False)]])
        nats += model(ids, labels=ids).loss.item() * (ids.shape[1] - 1)
    return nats / math.log(2) / sum(len(line) + 1 for line in lines)


def test_as_it_is_it_scores_as_transformers_does_and_opens_without_its_folder(folder, text, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    lrlm_core.train("pretrained", text.train[:5], from_=str(copy), epochs=0).save(tmp_path / "m")
    shutil.rmtree(copy)
    bits = lrlm_core.evaluate(tmp_path / "m", text.test[:20]).bits_per_character
    assert bits == pytest.approx(own_bits_per_character(folder, text.test[:20]), rel=1e-5)


def test_fine_tuned_it_gains_and_serves_like_any_model(folder, text):
    options = {"from_": folder, "learning_rate": 0.01, "threads": 1, "context": "document"}
    before, tuned = (
        lrlm_core.train("pretrained", text.train[:200], valid=text.valid[:10], epochs=n, **options) for n in (0, 2)
    )
    assert lrlm_core.compare([before, tuned], text.test).differences[0].high < -5
    plain, adapted = (lrlm_core.evaluate(tuned, text.test[:3] * 5, adapt=flag).log_prob for flag in (False, True))
    assert adapted > plain
    mixture = lrlm_core.mix([tuned, lrlm_core.train("ngram", text.train[:200], unit="char")], weights=[1, 0])
    scores = lrlm_core.evaluate(mixture, text.test[:2])
    assert scores.sentence_log_probs == pytest.approx(lrlm_core.evaluate(tuned, text.test[:2]).sentence_log_probs)
    for context in ("", text.test[0].split()[0]):
        (word, probability), *_ = lrlm_core.predict(mixture, context, prefix="u")
        scored = lrlm_core.evaluate(mixture, [f"{context} {word}"]).log_probs[len(context.split())]
        assert word.startswith("u") and np.log10(probability) == pytest.approx(scored, abs=1e-3)
    assert len(list(lrlm_core.sample(tuned, 2, max_tokens=20))) == 2


def test_text_that_the_tokeniser_would_lose_is_refused_and_special_tokens_are_text(folder, text):
    model = lrlm_core.train("pretrained", text.train[:5], from_=folder, epochs=0)
    if model.vocabulary.subwords.first_space:
        with pytest.raises(LrlmError, match="would not pay for every character"):
            lrlm_core.evaluate(model, ["ngiya ሰላም"], as_is=True)
    else:
        assert model.vocabulary.decode(ids := model.vocabulary.ids_of("ሰላም <|end|>")) == "ሰላም <|end|>"
        assert len(ids) > 12


def test_a_models_own_code_is_never_run(text, tmp_path):
    folder = make_folder(tmp_path / "model", text.train, "gpt2")
    (tmp_path / "model" / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = json.loads((file := tmp_path / "model" / "config.json").read_text())
    config["auto_map"] = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
    file.write_text(json.dumps(config))
    assert "auto_map" not in str(lrlm_core.train("pretrained", ["a"], from_=folder, epochs=0).network.model.config)
    file.write_text(json.dumps(config | {"model_type": "its-own"}))
    with pytest.raises(LrlmError, match="needs code of its own"):
        lrlm_core.train("pretrained", ["a"], from_=folder, epochs=0)
    assert not (tmp_path / "ran").exists()


def test_what_cannot_be_used_is_named(text, tmp_path):
    masked = make_folder(tmp_path / "masked", text.train, "roberta")
    cases = {
        "not a causal model": {"from_": masked},
        "cannot be opened": {"from_": str(tmp_path)},
        "say which model": {},
        "its own tokeniser": {"from_": masked, "unit": "char"},
    }
    for message, options in cases.items():
        with pytest.raises(LrlmError, match=message):
            lrlm_core.train("pretrained", ["a"], epochs=0, **options)


def test_the_output_is_never_one_of_the_models_own_files(folder, files, lrlm):
    arguments = "train", "pretrained", "train.txt", "--from", folder, "--epochs", 0, "-o", f"{folder}/config.json"
    assert "input" in lrlm(*arguments, fails=True).stderr


def test_it_runs_in_a_study_and_again_when_its_folder_changes(files, text):
    folder = make_folder(files / "tiny", text.train, "gpt2")
    corpus = {"name": "a", "path": "train.txt", "valid": "valid.txt", "test": "test.txt", "prepare": False}
    models = [{"family": "pretrained", "from": "./tiny", "epochs": 0}, {"family": "ngram", "unit": "bpe"}]
    study = Study(files, {"name": "own", "preset": "own", "report": False, "corpora": [corpus], "models": models})
    study.run()
    row = next(row for row in study.table("models") if row["family"] == "pretrained")
    assert row["from"] == "./tiny"
    assert float(row["bits_per_character"]) == pytest.approx(own_bits_per_character(folder, text.test), rel=1e-4)
    assert not study.pending()
    make_folder(files / "tiny", text.valid, "gpt2")
    assert {"pretrained" in file for file in study.pending() if "round" in file} == {True}


def test_distilgpt2_from_the_hub(files, lrlm):
    name, lines = "distilbert/distilgpt2", ["The café was closed on Sunday.", "Ngiya ekhaya manje."]
    try:
        expected = own_bits_per_character(name, lines)
    except OSError:
        pytest.skip("the Hub does not answer")
    (files / "two.txt").write_text("\n".join(lines))
    said = lrlm("train", "pretrained", "two.txt", "--from", name, "--epochs", 0, "-o", "m").stderr
    assert "leaked" not in said  # Triton, which comes with PyTorch, looks for leaks as the process ends.
    assert lrlm_core.evaluate("m", "two.txt").bits_per_character == pytest.approx(expected, rel=1e-4)
    assert lrlm_core.predict("m", "He lives in New", top=1, any_word=True)[0].word.startswith("York")
    assert lrlm_core.predict("m", "He lives in New", top=1)[0].word in " ".join(lines).split()
    (files / "m").unlink()
