import platform
import shutil
import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from helpers import distribution, stepwise_log_probs

import lrlm_core
from lrlm_core import LrlmError
from lrlm_core._support import parallel
from lrlm_core.model import Training
from lrlm_core.rnn import _softmax, classes, schedules
from lrlm_core.rnn._network import MASK_LENGTH, Runner
from lrlm_core.rnn.model import RnnModel, RnnSettings
from lrlm_core.rnn.recipes import RECIPES
from lrlm_core.rnn.streams import BatchShape
from lrlm_core.rnn.weights import Weights
from lrlm_core.text.vocabulary import read_tokens

WORDS, STARTS = 30, np.array([0, 1, 4, 9, 29], np.int32)


def plain_log_probs(learned, weights, inputs, targets, scales, frozen=None):
    """The network in float64, a token at a time. `frozen` = (step, states) cuts the gradient before that step."""
    embeddings, recurrent, output, biases = learned
    log_probs, states = np.zeros(inputs.shape), np.zeros((*inputs.shape, weights.hidden))
    for column in range(inputs.shape[1]):
        for step, (word, target) in enumerate(zip(inputs[:, column], targets[:, column], strict=True)):
            before = frozen[1] if frozen and step == frozen[0] else states
            state = np.full(weights.hidden, weights.start) if word == 1 else before[step - 1, column]
            states[step, column] = 1 / (1 + np.exp(-embeddings[word] * scales[0] - state @ recurrent)) - weights.centre
            logits = output @ (states[step, column] * scales[1]) + biases
            group = np.searchsorted(STARTS, target, "right") - 1
            for row, block in ((29 + group, logits[29:]), (target, logits[STARTS[group] : STARTS[group + 1]])):
                log_probs[step, column] += logits[row] - np.log(np.exp(block).sum())
    return log_probs, states


def plain_sgd(scales=(1, 1)):
    """At a rate of 1. `scales` stand in for the dropout masks of the inputs and outputs."""
    masks = [np.full(MASK_LENGTH + 32, scale, np.float32) for scale in scales]
    squares = np.zeros(40, np.float32)
    return SimpleNamespace(
        adaptive=False,
        rates=[1] * 5,
        embedding_squares=squares,
        output_squares=squares,
        input_masks=masks[0],
        output_masks=masks[1],
    )


@pytest.mark.parametrize(
    ("shape", "hidden", "centre"),
    [(BatchShape(1, 1, 4, 2, 64), 5, 0.0), (BatchShape(1, 6, 3, 0, 64), 17, 0.5), (BatchShape(2, 5, 2, 1, 64), 6, 0.5)],
)
def test_one_update_is_the_gradient_of_a_plain_reference(shape, hidden, centre):
    """Thin and BLAS products, dropout's scaling, resets, lookback and two threads. The second window is learned."""
    random, scales = np.random.default_rng(1), (0.8, 1.3)
    weights = Weights.zeros(hidden, np.insert(np.arange(29, dtype=np.int32), 1, -1), STARTS, centre, 1 - 2 * centre)
    for array in weights.learned.values():
        array[...] = random.normal(size=array.shape) * 0.6
    learned = [array.astype(float) for array in weights.learned.values()]
    inputs = random.choice([1, *range(3, WORDS), 1, 1, 1], (2 * shape.window, shape.columns)).astype(np.int32)
    inputs[0] = 1
    targets = random.integers(29, size=inputs.shape, dtype=np.int32)
    runner = Runner(weights, shape, plain_sgd(scales))
    log_probs = runner.load(inputs, targets)
    for window, rate in enumerate((0, 1)):
        parallel.run_together(
            lambda lane, window=window, rate=rate: runner.run(lane, window, window + 1, rate), shape.lanes
        )
    expected, states = plain_log_probs(learned, weights, inputs, targets, scales)
    assert log_probs == pytest.approx(expected, abs=1e-4)

    def objective():
        return plain_log_probs(learned, weights, inputs, targets, scales, (shape.window - shape.lookback, states))[0][
            shape.window :
        ].sum()

    for before, after in zip(learned, weights.learned.values(), strict=True):
        for _ in range(5):
            direction = random.normal(size=before.shape) * 1e-5
            before += direction
            higher = objective()
            before -= 2 * direction
            lower = objective()
            before += direction
            assert ((after - before) * direction).sum() * 1e5 == pytest.approx(
                (higher - lower) / 2e-5, rel=1e-3, abs=1e-3
            )


@pytest.mark.parametrize("sign", [1, -1])
def test_plain_sgd_clips_exploding_errors_by_hand(sign):
    """One unit, balanced at 1/2 where its slope is 1/4, so each step back multiplies an error by 40/4."""
    weights = Weights.zeros(1, np.array([0, -1, 1, 1, 1, 1], np.int32), np.array([0, 1, 2], np.int32), 0.0, 0.5)
    embeddings, recurrent, output, _ = weights.learned.values()
    embeddings[:], recurrent[:], output[2:, 0] = -20, 40, (sign, -sign)
    words = np.array([[1], [3], [4], [5]], np.int32)
    runner = Runner(weights, BatchShape(1, 1, 4, 0, 64), plain_sgd())
    runner.load(words, np.zeros_like(words))
    runner.run(0, 0, 1, 1)
    own = 2 / (1 + np.exp(sign))  # The size of each step's error from the output layer.
    expected = [(own + 15) / 4, (own + 15) / 4, (own + 10 * own) / 4, own / 4]
    assert sign * (embeddings[words[:, 0], 0] + 20) == pytest.approx(expected, rel=1e-3)


def test_frequency_classes_by_hand():
    rows, starts = classes.by_frequency(np.arange(5), np.array([1, 36, 1, 9, 1]), 3)
    assert (rows.tolist(), starts.tolist()) == ([1, 3, 0, 2, 4], [0, 1, 2, 5])  # Roots 6, 3, 1, 1, 1, in thirds.
    assert classes.by_frequency(np.arange(2), np.array([5, 5]), 100).starts.tolist() == [0, 1, 2]


def members(model):
    ranked = [model.vocabulary.words[index] for index in np.argsort(model.weights.ranks)[1:]]
    return [part.tolist() for part in np.split(np.array(ranked), model.weights.class_starts[1:-1])]


@pytest.mark.parametrize(("recipe", "rare"), [("rnnlm", ["c", "a", "b"]), ("rnnlm+classes", ["a", "b", "c"])])
def test_equal_counts_go_by_the_text_in_rnnlm_and_by_spelling_after_it(recipe, rare):
    model = lrlm_core.train("rnn", ["c z a z", "z b"], recipe=recipe, hidden=2, epochs=1, classes=1)
    assert members(model) == [["z", "</s>", *rare, "<unk>"]]


def test_pieces_are_classed_by_their_first_letter_unless_classes_are_asked_for():
    options = {"unit": "bpe:60", "hidden": 2, "epochs": 1}
    rest, *lettered = members(lrlm_core.train("rnn", ["ab ac ba bab"] * 9, **options))
    firsts = [{piece[: 1 + piece.startswith("▁")] for piece in pieces} for pieces in lettered]
    assert firsts == [{"a"}, {"b"}, {"c"}, {"▁"}, {"▁a"}, {"▁b"}] and len(rest) == 2 + 256
    assert len(members(lrlm_core.train("rnn", ["ab ac ba bab"] * 9, classes=2, **options))) == 2


@pytest.fixture(scope="module")
def model(text):
    return lrlm_core.train("rnn", text.train, valid=text.valid, hidden=24)


@pytest.mark.parametrize("recipe", RECIPES)
def test_each_recipe_learns_from_context_and_sums_to_one(recipe):
    lines = [f"w{n} x w{n + 10}" for n in range(4)] * 150
    model = lrlm_core.train("rnn", lines, valid=lines[:4], hidden=16, recipe=recipe)
    assert lrlm_core.evaluate(model, lines[:4]).perplexity < 1.6  # The floor is 4 ** (1/4); a bigram gets 2.
    assert distribution(model, "w1 unknown").sum() == pytest.approx(1, abs=1e-5)


def test_batches_steps_and_a_saved_copy_agree(model, text, tmp_path):
    model.save(tmp_path / "rnn.lm")
    scores = lrlm_core.score(tmp_path / "rnn.lm", text.test[:9]).log_probs
    assert scores == pytest.approx(
        np.concatenate([stepwise_log_probs(model, line) for line in text.test[:9]]), abs=1e-5
    )
    assert lrlm_core.evaluate(model, text.valid).perplexity == pytest.approx(model.info["valid_perplexity"], rel=1e-5)


def test_a_sentence_scores_the_same_to_the_last_bit_in_any_company(model, text):
    alone = lrlm_core.score(model, text.test[:1]).sentence_log_probs[0]
    for others in (0, 3, 600):
        lines = [text.test[0], *text.train[:others]] * 3
        assert lrlm_core.score(model, lines).sentence_log_probs[:: others + 1].tolist() == [alone] * 3


def test_a_sentence_with_an_unknown_word_is_scored_and_pays_for_it(model):
    word = model.vocabulary.words[int(np.argmax(model.weights.ranks == 5))]
    scores = lrlm_core.score(model, [f"{word} qqq {word}", f"{word} {word} {word}"])
    assert (scores.oov_tokens, scores.scored_tokens) == (1, 7)
    assert -np.inf < scores.sentence_log_probs[0] < scores.sentence_log_probs[1]


@pytest.mark.parametrize("threads", [1, 2, 3])
def test_a_seed_repeats_exactly_from_a_generator_too(threads, text):
    def weights(lines, seed):
        return lrlm_core.train("rnn", lines, hidden=20, epochs=2.5, threads=threads, seed=seed).weights.output

    assert np.array_equal(weights(text.train, 1), weights(iter(text.train), 1))
    assert not np.array_equal(weights(text.train, 1), weights(text.train, 2))


@pytest.mark.parametrize("recipe", ["tuned", "rnnlm"])
def test_divergence_is_noticed_and_undone(recipe, text):
    model = lrlm_core.train("rnn", text.train, valid=text.valid, hidden=50, recipe=recipe, learning_rate=10)
    assert "diverged" in model.info["notes"][0]
    assert lrlm_core.evaluate(model, text.test).perplexity < 10 * len(model.vocabulary)
    with pytest.raises(LrlmError, match="diverged"):
        lrlm_core.train("rnn", text.train, valid=text.valid, recipe=recipe, learning_rate=1e12)


def test_following_a_models_schedule_gives_that_model(model, text):
    ids = model.vocabulary.encode(read_tokens(text.train, None)).ids
    again = RnnModel.fit(Training(model.vocabulary, ids, schedule=model.info["schedule"]), RnnSettings(hidden=24))
    assert np.array_equal(again.weights.output, model.weights.output)


def test_the_rnnlm_schedule_undoes_halves_and_stops():
    weights = Weights.zeros(1, np.array([0, -1, 1], np.int32), np.array([0, 2], np.int32), 0, 1)
    rates, costs = [], iter([6, 5, 5.1, 4.5, 4.49, 1])

    def train(share, rate):
        rates.append(rate)
        weights.biases[0] += 1

    kept, schedule = schedules.halving(SimpleNamespace(weights=weights, train=train), lambda _: next(costs), 1, 100)
    assert rates == [1, 1, 1, 0.5, 0.25]
    assert (schedule, kept.biases[0]) == ([(1, 1), (1, 1), (1, 0.5), (1, 0.25)], 4)


def test_training_replaces_an_older_model_and_shows_progress(lrlm, files):
    def train(*options):
        done = lrlm("train", "rnn", "train.txt", "--valid", "valid.txt", "-o", "rnn.lm", "--hidden", "8", *options)
        assert "validation perplexity" in done.stderr
        return (files / "rnn.lm").read_bytes()

    first = train("--epochs", "1")
    assert train("--epochs", "2") != first == train("--epochs", "1")


@pytest.mark.skipif(
    sys.platform != "linux" or platform.machine() != "x86_64" or not shutil.which("nm"), reason="x86-64 Linux only"
)
def test_the_vector_width_is_chosen_at_run_time():
    symbols = subprocess.run(["nm", _softmax.__file__], capture_output=True, text=True, check=True).stdout
    assert len({line for line in symbols.splitlines() if "_to_errors." in line}) >= 4  # Three builds and a resolver.


@pytest.mark.parametrize(("corpus", "bound"), [("tso", 0.95 * 74.66), ("zul", 2006)])
def test_defaults_beat_rnnlm_on_xitsonga_and_the_5gram_on_isizulu(corpus, bound, data):
    train, valid, test = (data / "splits" / f"{corpus}.{part}.txt" for part in ("train", "valid", "test"))
    model = lrlm_core.train("rnn", train, valid=valid)
    assert lrlm_core.evaluate(model, test).perplexity < bound
    assert distribution(model, "ku qqq").sum() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    ("costs", "epochs"),
    [
        ([5, 4.9, 4.87, 4.861, 4.858], 4),  # Gains of 0.009 and then a third as much each time add up to under 0.007.
        ([5, 4.9, 4.885, 4.875, 4.867, 4.861, 4.8], 6),
        ([5, 4.9, 4.95, 4], 2),
    ],
)
def test_training_stops_once_little_gain_is_in_store(costs, epochs):
    trainer, given = Mock(), iter(costs)
    assert len(schedules.until_flat(trainer, lambda _: next(given), 1, patience=1)[1]) == epochs


@pytest.mark.on_demand
def test_the_default_batches_cost_a_wide_network_little_on_punctuated_isizulu(data, monkeypatch):
    """A large vocabulary calls for large batches, and very frequent tokens make those unsteady."""
    lines = list(dict.fromkeys(lrlm_core.prepare(data / "corpora" / "nchlt" / "zul.txt", punctuation="keep")))
    np.random.default_rng(1).shuffle(lines)
    train, valid = lines[2000:15000], lines[:2000]

    def perplexity():
        model = lrlm_core.train("rnn", train, hidden=300, classes=100, epochs=3, threads=1)
        return lrlm_core.evaluate(model, valid).perplexity

    default = perplexity()
    monkeypatch.setattr("lrlm_core.rnn.recipes._batch_shape", lambda window, *_: BatchShape(1, 96, window, 0, 128))
    assert default < 1.02 * perplexity()
