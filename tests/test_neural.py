import subprocess
import sys

import numpy as np
import pytest
from helpers import distribution, stepwise_log_probs

import lrlm_core
from lrlm_core import LrlmError
from lrlm_core.text.tokens import BOS

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.xdist_group("neural")
SMALL = {"unit": "bpe:60", "hidden": 32, "layers": 2, "threads": 1}


@pytest.fixture(scope="module", params=["ffnn", "lstm", "transformer"])
def model(request, text):
    return lrlm_core.train(request.param, text.train[:300], valid=text.valid[:30], epochs=3, **SMALL)


def test_it_learns_from_context_and_sums_to_one(model, text):
    unigram = lrlm_core.train("ngram", text.train[:300], order=1, unit="bpe:60")
    assert lrlm_core.evaluate(model, text.test).perplexity < 0.6 * lrlm_core.evaluate(unigram, text.test).perplexity
    assert distribution(model, text.test[0]).sum() == pytest.approx(1, abs=1e-5)


def test_no_position_sees_its_future(model):
    tokens = torch.randint(3, 60, (1, 20), generator=torch.Generator().manual_seed(1)).to(model.network.biases.device)
    changed = tokens.clone()
    changed[0, 12] += 1
    difference = (model.network(tokens)[0] - model.network(changed)[0])[0].abs().amax(dim=1)
    assert not difference[:12].any() and difference[12] > 0


def test_batching_does_not_change_a_score(model, text):
    """The long line spans several segments."""
    lines = [text.test[0], " ".join(text.test[:12]), *text.test[1:40], text.test[0]]
    together = lrlm_core.score(model, lines)
    alone = np.concatenate([stepwise_log_probs(model, line) for line in lines[:3]])
    assert len(alone) > 600
    assert together.log_probs[: len(alone)] == pytest.approx(alone, abs=2e-4)
    assert together.sentence_log_probs[0] == together.sentence_log_probs[-1]


def test_it_is_saved_mixed_and_sampled_like_any_model(model, text, tmp_path):
    ngram = lrlm_core.train("ngram", text.train[:300], unit="bpe:60")
    lrlm_core.mix([model, ngram], valid=text.valid).save(tmp_path / "mixture.lm")
    mixture = lrlm_core.load(tmp_path / "mixture.lm")
    assert np.array_equal(
        lrlm_core.score(mixture.models[0], text.test).log_probs, lrlm_core.score(model, text.test).log_probs
    )
    assert lrlm_core.evaluate(mixture, text.valid).perplexity <= lrlm_core.evaluate(ngram, text.valid).perplexity
    assert all(suggestion.word.startswith("um") for suggestion in lrlm_core.predict(mixture, prefix="um"))
    assert len(list(lrlm_core.sample(mixture, 3))) == 3


@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu"])
def test_the_feed_forward_activation_is_the_one_asked_for(activation, text):
    model = lrlm_core.train("ffnn", text.train[:50], epochs=1, activation=activation, hidden=16)
    assert type(model.network.stack[1]).__name__.lower() == activation


def test_a_resumed_run_equals_an_unbroken_one_and_is_never_resumed_unasked(text, tmp_path, monkeypatch):
    from lrlm_core.neural.training import Trainer

    def train(**options):
        return lrlm_core.train(
            "lstm", text.train[:80], valid=text.valid[:10], **SMALL | {"epochs": 3, "device": "cpu"} | options
        )

    unbroken, checkpoint, epoch, passes = train(), str(tmp_path / "state"), Trainer._epoch, []

    def interrupted(self, progress):
        passes.append(self.history.epochs)
        if len(passes) == 3:
            raise KeyboardInterrupt
        epoch(self, progress)

    monkeypatch.setattr(Trainer, "_epoch", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(checkpoint=checkpoint)
    assert torch.equal(train(checkpoint=checkpoint, resume=True).network.embeddings, unbroken.network.embeddings)
    with pytest.raises(LrlmError, match="other text or settings"):
        train(checkpoint=checkpoint, resume=True, seed=2)
    train(checkpoint=checkpoint)
    assert passes == [0, 1, 2, 2, 0, 1, 2]


def test_training_stops_early_and_keeps_the_best_epoch(text):
    model = lrlm_core.train("ffnn", text.train[:30], valid=text.valid, epochs=200, hidden=64, dropout=0, threads=1)
    assert model.info["schedule"][1] < 50
    assert lrlm_core.evaluate(model, text.valid).perplexity == pytest.approx(model.info["valid_perplexity"], rel=1e-4)


def test_divergence_fails_the_run(text):
    with pytest.raises(LrlmError, match="diverged"):
        lrlm_core.train("lstm", text.train, valid=text.valid, learning_rate=10, **SMALL)


def test_without_torch_the_rest_works_and_these_say_how_to_install_it(files):
    program = "import sys; sys.modules['torch'] = None; from lrlm_core.cli import main; main()"
    ngram, lstm = (
        subprocess.run(
            [sys.executable, "-c", program, "train", family, "train.txt", "-o", "m"], capture_output=True, text=True
        )
        for family in ("ngram", "lstm")
    )
    assert (ngram.returncode, lstm.returncode) == (0, 1)
    assert 'pip install ".[neural]"' in lstm.stderr


def test_a_full_device_is_not_taken_for_a_damaged_file(text, tmp_path, monkeypatch):
    lrlm_core.train("lstm", text.train[:30], **SMALL | {"epochs": 1}).save(tmp_path / "m")

    def full(*_):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 MiB")

    monkeypatch.setattr(torch.nn.Module, "to", full)
    with pytest.raises(LrlmError, match=r"^the model cannot be put on the \w+ device: CUDA out of memory"):
        lrlm_core.load(tmp_path / "m")


def test_all_of_training_keeps_to_its_threads(text, monkeypatch):
    from lrlm_core.neural import devices, network

    seen, predict = set(), network.Backbone.predict
    monkeypatch.setattr(
        network.Backbone, "predict", lambda *given: seen.add(torch.get_num_threads()) or predict(*given)
    )
    with devices.threads(2):
        lrlm_core.train("lstm", text.train[:30], valid=text.valid[:5], epochs=1, **SMALL)
        assert seen == {1} and torch.get_num_threads() == 2


def test_a_model_that_was_used_still_works_after_a_fork(files):
    program = """
import os, signal, lrlm_core as l
model = l.train("lstm", "valid.txt", epochs=1, hidden=128, threads=2, device="cpu")
first = l.evaluate(model, "test.txt").perplexity
if not os.fork():
    signal.alarm(30)
    os._exit(abs(l.evaluate(model, "test.txt").perplexity / first - 1) > 1e-4)
raise SystemExit(os.wait()[1] != 0)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_default_unit_is_subwords_and_the_run_says_how_long_it_will_take(text, capsys):
    options = {"epochs": 1, "hidden": 16, "layers": 1, "threads": 1}
    assert lrlm_core.train("lstm", text.train[:200], progress=True, **options).vocabulary.unit == "bpe:200"
    assert "training will take about 1 min" in capsys.readouterr().err
    assert lrlm_core.train("lstm", text.train[:20], unk_below=2, **options).vocabulary.unit == "word"


def test_the_fused_loss_and_its_gradients_equal_pytorchs():
    from lrlm_core.neural.loss import cross_entropy

    torch.manual_seed(1)
    given = [torch.randn(shape, requires_grad=True) for shape in ((700, 8), (5000, 8), (5000,))]
    targets = torch.randint(5000, (700,))
    ours = cross_entropy(*given, targets)
    theirs = torch.nn.functional.cross_entropy(torch.nn.functional.linear(*given), targets, reduction="sum")
    assert ours.item() == pytest.approx(theirs.item(), rel=1e-5)
    for own, other in zip(*(torch.autograd.grad(loss / 7, given) for loss in (ours, theirs)), strict=True):
        assert torch.allclose(own, other, atol=1e-4)


def test_a_pointers_loss_and_its_gradients_equal_those_of_the_whole_distribution():
    from lrlm_core.neural.lstm import Lstm

    torch.manual_seed(1)
    network = Lstm.build(12, reach=5, hidden=8, layers=1, dropout=0).eval()
    tokens, targets = torch.randint(3, 7, (2, 3, 9))
    prediction, _ = network.predict(tokens)
    whole = prediction.copies.mixed_with(network.logits(prediction.features).softmax(dim=2))
    assert torch.allclose(whole.sum(dim=2), torch.ones(()))
    losses = network.loss(prediction, targets), -whole.gather(2, targets[..., None]).log().sum()
    fused, plain = (torch.autograd.grad(loss, list(network.parameters()), retain_graph=True) for loss in losses)
    assert torch.allclose(*losses) and all(torch.allclose(a, b, atol=1e-4) for a, b in zip(fused, plain, strict=True))


def test_training_in_windows_sees_just_what_scoring_does():
    """Each document of a row is predicted as if it were alone, whichever window it starts in."""
    from lrlm_core.neural.transformer import Transformer

    torch.manual_seed(1)
    network = Transformer.build(12, reach=9, hidden=32, layers=2, dropout=0, span=6)
    documents = [torch.cat((torch.tensor([BOS]), torch.randint(3, 12, (length,))))[None] for length in (9, 2, 16)]

    def probabilities(tokens, memory=None):
        prediction, memory = network.predict(tokens, memory)
        return prediction.copies.mixed_with(network.logits(prediction.features).softmax(dim=2)), memory

    memory, parts = None, []
    for window in torch.cat(documents, dim=1).split(4, dim=1):
        part, memory = probabilities(window, memory)
        parts.append(part)
    network.eval()
    alone = torch.cat([probabilities(document)[0] for document in documents], dim=1)
    assert torch.allclose(torch.cat(parts, dim=1), alone, atol=1e-5)


def test_adamw_takes_the_steps_of_pytorchs_own_and_leaves_weights_without_a_gradient():
    from lrlm_core.neural.optimisers import AdamW

    start, *gradients = torch.randn(4, 5, 3, generator=torch.Generator().manual_seed(1))
    own, unused, theirs = (start.clone().requires_grad_() for _ in range(3))
    optimiser, reference = (
        AdamW([unused, own], 0.1, 0.7),
        torch.optim.AdamW([theirs], betas=(0.9, 0.99), weight_decay=0.7),
    )
    for share, gradient in zip((1, 0.5, 0.2), gradients, strict=True):
        own.grad, theirs.grad, reference.param_groups[0]["lr"] = gradient.clone(), gradient, 0.1 * share
        optimiser.step(share)
        reference.step()
    assert torch.allclose(own, theirs, atol=1e-6) and own.grad is None and torch.equal(unused, start)


def test_no_network_waits_for_pytorchs_compiler_to_be_imported(tmp_path):
    program = f"""
import sys, lrlm_core
text = ["a b c a b"] * 20
for family in ("ffnn", "lstm", "transformer"):
    lrlm_core.train(family, text, valid=text, epochs=1, device="cpu", **{SMALL | {"unit": "word"}}).save("m")
    lrlm_core.evaluate("m", text, adapt=True)
assert not {{"torch._dynamo", "sympy"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
