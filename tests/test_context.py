"""Looking back over the document, and adapting to it."""

from importlib.util import find_spec
from itertools import pairwise

import numpy as np
import pytest

import lrlm_core
from lrlm_core.mixing import cache, reading
from lrlm_core.model import Passage, Scored
from lrlm_core.text.tokens import BOS, EOS

pytestmark = pytest.mark.xdist_group("context")
NETWORK = {"unit": "bpe:60", "hidden": 32, "layers": 1, "threads": 1, "epochs": 2}
MODELS = {
    "ngram": ("ngram", {"unit": "bpe:60", "order": 3}),
    "rnn": ("rnn", {"unit": "bpe:60", "hidden": 16, "epochs": 2}),
    "rnn-document": ("rnn", {"unit": "bpe:60", "hidden": 16, "epochs": 2, "context": "document"}),
    "lstm": ("lstm", NETWORK),
    "lstm-document": ("lstm", NETWORK | {"context": "document"}),
    "transformer-document": ("transformer", NETWORK | {"context": "document"}),
}


def in_documents(lines, size):
    return [line for first in range(0, len(lines), size) for line in [*lines[first : first + size], ""]]


@pytest.fixture(scope="module", params=[*MODELS, "mixture", "word-mixture"])
def model(request, text):
    def train(name, **changes):
        family, options = MODELS[name]
        if family in ("lstm", "transformer") and not find_spec("torch"):
            pytest.skip("PyTorch is not installed")
        return lrlm_core.train(family, in_documents(text.train[:200], 10), valid=text.valid[:20], **options | changes)

    if request.param in MODELS:
        return train(request.param)
    unit = "bpe:60" if request.param == "mixture" else "char"
    return lrlm_core.mix([train("ngram", unit=unit), train("rnn-document")], valid=text.valid[:20])


@pytest.mark.parametrize("adapt", [False, True])
def test_no_score_sees_what_follows_it_or_another_document(model, text, adapt):
    def words(lines):
        return lrlm_core.evaluate(model, lines, adapt=adapt).word_log_probs

    first, second = text.test[:4], text.test[4:8]
    alone, both = words(second), words([*first, "", *second])
    assert both[-len(alone) :] == pytest.approx(alone, abs=2e-3)
    assert lrlm_core.score(model, [*first, "", *second], adapt=adapt).word_log_probs[-len(alone) :] == pytest.approx(
        alone, abs=2e-3
    )
    *kept, last = second[-1].split()
    changed = words([*second[:-1], " ".join([*kept, f"{last}ka", "futhi"]), *first])
    assert changed[: len(alone) - 2] == pytest.approx(alone[:-2], abs=2e-3)
    joined = words([*first, *second])[-len(alone) :]
    assert (np.abs(joined - alone).max() > 2e-3) == (adapt or model.looks_back == "document")


def test_adapting_learns_a_repeated_sentence_and_leaves_the_model_as_it_was(model, text):
    lines = text.test[:2] * 8
    before = lrlm_core.evaluate(model, lines)
    adapted = lrlm_core.evaluate(model, lines, adapt=True)
    assert adapted.bits_per_character < 0.9 * before.bits_per_character
    assert adapted.signature == f"{before.signature}|adapt"
    assert np.array_equal(lrlm_core.evaluate(model, lines).log_probs, before.log_probs)


def test_a_saved_model_adapts_alike(model, text, tmp_path):
    model.save(tmp_path / "m")
    saved, own = (lrlm_core.evaluate(each, text.test[:5], adapt=True) for each in (tmp_path / "m", model))
    assert saved.log_probs == pytest.approx(own.log_probs, abs=1e-5) and saved.signature == own.signature


def test_adapted_scores_sum_to_one_and_give_the_boundarys_share(model, text):
    if model.family == "word-mixture":
        pytest.skip("its words are listed in test_word_mixture.py")
    vocabulary = model.vocabulary
    history = [*vocabulary.ids_of(text.test[0]), EOS] * 2
    history = history[:37]  # Past the first update of the weights.
    options = [token for token in range(len(vocabulary)) if token != BOS]
    ids = np.array([[*history, token, EOS] for token in options], np.int32)
    passage = Passage(ids.ravel(), np.arange(len(options) + 1) * ids.shape[1], vocabulary.boundary)
    for own in (passage._replace(boundary=None), passage):
        scored = reading.read(model, own, adapt=True)
        probabilities = 10.0 ** scored.log_probs.reshape(ids.shape)[:, -2]
        assert probabilities.sum() == pytest.approx(1, abs=2e-3)
    assert 10.0 ** scored.boundaries[len(history)] == pytest.approx(
        probabilities[vocabulary.boundary[options]].sum(), abs=2e-3
    )


def test_a_word_scores_alike_alone_among_others_and_when_asked_again(model, text):
    words = ["</s>", "a", *text.test[1].split(), *text.test[2].split()]
    state = model.begin()
    for word in text.test[0].split()[:3]:
        alone, (expected, _) = [model.whole_words(state, [each])[0] for each in words], model.advance(state, word)
        assert model.whole_words(state, words) == pytest.approx(alone, abs=1e-4)
        assert model.whole_words(state, words[2:3]) == pytest.approx(alone[2:3], abs=1e-4)
        log_prob, state = model.advance(state, word)
        assert log_prob == pytest.approx(expected, abs=1e-4)


def test_stepping_through_a_document_gives_its_scores(model, text):
    if model.family == "word-mixture" or model.looks_back == "sentence":
        pytest.skip("it has no tokens that run on from one sentence to the next")
    ids = [BOS, *(token for line in text.test[:8] for token in [*model.vocabulary.ids_of(line), EOS])]
    states, stepped = [None], []
    for token, following in pairwise(ids):
        states, log_probs = model.step(states, [token])
        stepped.append(log_probs[0, following])
    assert lrlm_core.evaluate(model, text.test[:8]).log_probs == pytest.approx(stepped, abs=3e-4)


def test_advancing_word_by_word_gives_the_scores_and_states_can_be_hashed(model, text):
    def walked(lines):
        state, log_probs = model.begin(), []
        for word in " </s> ".join([*lines, ""]).split():
            log_prob, state = model.advance(state, word)
            log_probs.append(log_prob)
        return log_probs, state

    lines = [*text.test[:4], "ǃxõo"]
    log_probs, state = walked(lines)
    assert log_probs == pytest.approx(lrlm_core.score(model, lines).word_log_probs, abs=1e-3)
    assert {state: "seen"}[walked(lines)[1]] == "seen"
    assert (state == model.begin()) == (model.looks_back == "sentence")


def test_a_whole_words_probability_is_that_of_its_pieces_and_its_end(model, text):
    """A mixture that gives the model all the weight computes the same from whole texts."""
    other = lrlm_core.train("ngram", text.train[:50], order=1)
    reference = model if model.family == "word-mixture" else lrlm_core.mix([model, other], weights=[1, 0])
    first, *words = text.test[0].split()[:4]
    for context, state in (([], model.begin()), ([first], model.advance(model.begin(), first)[1])):
        expected = [lrlm_core.score(reference, [[*context, word]]).log_probs[-2] for word in words]
        assert model.whole_words(state, words) == pytest.approx(expected, abs=1e-3)


def test_prediction_and_sampling_use_earlier_sentences_but_rescoring_does_not(model, text):
    alone, after = (lrlm_core.predict(model, context) for context in ("", f"{text.test[0]}\n"))
    assert (alone != after) == (model.looks_back == "document")
    assert lrlm_core.predict(model, f"{text.test[0]}\n\n") == alone
    assert list(lrlm_core.sample(model, 3, max_tokens=30))[:2] == list(lrlm_core.sample(model, 2, max_tokens=30))
    costs = lrlm_core.rescore(model, [f"u-{rank} {text.test[line]}" for rank, line in enumerate([0, 1, 0], 1)]).costs
    assert costs["u-1"] == pytest.approx(costs["u-3"], abs=1e-3)


def test_the_cache_equals_a_plain_one(monkeypatch):
    monkeypatch.setattr(cache, "_RECENT", 40)
    random = np.random.default_rng(1)
    ids, offsets = random.integers(3, 6, 200).astype(np.int32), np.array([0, 130, 200])
    weights = random.uniform(0, 0.5, cache.usual_weights().shape)
    expected = []
    for start, stop in pairwise(offsets):
        for place in range(start, stop):
            probability = 0.25
            distant = [(length, [share] * 8, 200) for length, share in enumerate(cache._DISTANT) if place - start > 40]
            for length, row, reach in (*distant, *((length, row, 40) for length, row in enumerate(weights))):
                earlier = range(max(start + length, place - reach), place)
                after = [ids[i] for i in earlier if list(ids[i - length : i]) == list(ids[place - length : place])]
                if after:
                    probability += row[int(np.log2(len(after)))] * (after.count(ids[place]) / len(after) - probability)
            expected.append(probability)
    scored = cache.interpolate(Scored(np.full(200, np.log10(0.25))), Passage(ids, offsets), weights)
    assert 10.0**scored.log_probs == pytest.approx(expected, rel=1e-5)


def test_the_command_line_adapts(files, lrlm):
    lrlm("train", "ngram", "train.txt", "--valid", "valid.txt", "-o", "m")
    (files / "twice.txt").write_text((files / "test.txt").read_text() * 2)
    plain, adapted = (lrlm("eval", "m", "twice.txt", *flag).stdout.split() for flag in ([], ["--adapt"]))
    assert float(adapted[1]) < float(plain[1]) and adapted[-1].endswith("|adapt")


def test_a_comparison_says_which_models_saw_earlier_sentences(text, caplog):
    models = {
        context: lrlm_core.train("rnn", text.train[:200], hidden=4, epochs=1, context=context)
        for context in ("sentence", "document")
    }
    assert lrlm_core.compare(models, text.test).measure == "perplexity"
    assert caplog.messages == ["earlier sentences of the document are seen only by document"]
