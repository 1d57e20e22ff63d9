"""Mixtures of models with different units."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

import lrlm_core
from lrlm_core import LrlmError
from lrlm_core.decoding.sampling import draw_word
from lrlm_core.evaluation.interpolation import fit_weights, interpolate
from lrlm_core.evaluation.scores import Scores
from lrlm_core.mixing import gate
from lrlm_core.model import Model, Passage
from lrlm_core.text.vocabulary import read_tokens

WORDS = ["".join(letters) for length in range(1, 11) for letters in product("ab", repeat=length)]


@pytest.fixture(scope="module")
def tiny():
    """Models of a language of two letters, and text to fit their weights on."""
    random = np.random.default_rng(1)
    lines = [" ".join(random.choice(WORDS[:12], random.integers(1, 6))) for _ in range(900)]
    units = {"char": 2, "bpe:9": 3, "word": 2}
    return [lrlm_core.train("ngram", lines[:800], unit=unit, order=order) for unit, order in units.items()], lines[800:]


def after(model, context):
    """The probability of each short word, and of the sentence's end."""
    scores = lrlm_core.score(model, [f"{context} {word}".strip() for word in [*WORDS, ""]])
    return 10.0 ** scores.log_probs[scores.offsets[:-1] + len(context.split())].astype(float)


@pytest.mark.parametrize("context", ["", "ab", "b bbb aab"])
@pytest.mark.parametrize("fitted", [False, True])
def test_every_short_word_together_has_nearly_all_the_probability_and_no_more(tiny, context, fitted):
    models, valid = tiny
    mixture = lrlm_core.mix(models, valid=valid) if fitted else lrlm_core.mix(models, weights=[3, 1, 1])
    assert 0.97 < after(mixture, context).sum() < 1 + 1e-5


def test_a_model_with_all_the_weight_keeps_its_sentence_scores(tiny):
    models, valid = tiny
    for index in (0, 1):
        mixture = lrlm_core.mix(models, weights=np.eye(3)[index])
        own = lrlm_core.score(models[index], valid).sentence_log_probs
        assert lrlm_core.score(mixture, valid).sentence_log_probs == pytest.approx(own, abs=1e-4)


def test_prediction_and_sampling_agree_with_the_scores(tiny):
    models, valid = tiny
    mixture = lrlm_core.mix(models, valid=valid)
    expected = dict(zip([*WORDS, ""], after(mixture, "b bbb aab"), strict=True))
    suggested = lrlm_core.predict(mixture, "b bbb aab", top=4)
    assert [word for word, _ in suggested] == sorted(WORDS, key=expected.get, reverse=True)[:4]
    assert all(probability == pytest.approx(expected[word], rel=1e-3) for word, probability in suggested)
    state, random = mixture.begin(), np.random.default_rng(1)
    for word in ("b", "bbb", "aab"):
        state = mixture.advance(state, word)[1]
    drawn = Counter(draw_word(mixture, state, random, 1) for _ in range(3000))
    assert max(abs(drawn[word] / 3000 - probability) for word, probability in expected.items()) < 0.03


@pytest.mark.parametrize("smoothing", ["modified-kneser-ney", "katz", "witten-bell"])
def test_an_ngrams_boundaries_equal_those_of_its_whole_distributions(text, smoothing):
    model = lrlm_core.train("ngram", text.train, unit="bpe:80", order=4, smoothing=smoothing)
    tokens = read_tokens(text.test[:30], None)
    passage = Passage.of(tokens, model.vocabulary.encode(tokens).ids, model.vocabulary.boundary)
    assert 10 ** model.boundaries(passage) == pytest.approx(10 ** Model.boundaries(model, passage), abs=1e-5)


def test_it_beats_its_models_and_is_saved_and_compared_like_any(text, files, lrlm):
    for name, options in {"a": "--unit char", "b": "", "c": "--unit bpe:200", "d": "--unit char --order 2"}.items():
        lrlm("train", "ngram", "train.txt", "-o", name, *options.split())
    printed = dict(
        line.split()[::-1] for line in lrlm("mix", *"abcd", "--valid", "valid.txt", "-o", "m").stdout.splitlines()
    )
    assert list(printed) == list("abcd") and lrlm_core.load("m").weights == pytest.approx(
        list(map(float, printed.values())), abs=1e-6
    )
    assert sum(map(float, printed.values())) == pytest.approx(1, abs=1e-5) and float(printed["d"]) < float(printed["a"])
    differences = lrlm_core.compare([*"acm"], "test.txt").differences
    assert [row.high < 0 for row in differences if row.model == "m"] == [True, True]
    assert lrlm("score", "m", "--tokens", stdin="ingekho\n").stdout.split()[::3] == ["ingekho", "</s>"]
    assert len(lrlm("sample", "m", "-n", 2).stdout.splitlines()) == 2
    with pytest.raises(LrlmError, match="in one command"):
        lrlm_core.mix(["m", "a"], weights=[1, 1])
    with pytest.raises(LrlmError, match="not prepared like"):
        lrlm_core.evaluate("m", [line.upper() for line in text.test])


def test_the_weights_follow_the_model_that_did_well_on_the_last_word():
    good = np.repeat(np.random.default_rng(1).integers(0, 2, 300), 10)
    parts, first = np.where(np.eye(2)[good], -1.0, -3.0), np.arange(3000) % 50 == 0
    features = gate.features(parts, first)
    weights = gate.weights(gate.fit(parts, features), features)
    assert weights[np.arange(3000), np.roll(good, 1)][~first].mean() > 0.85
    parts[20] = parts[20, ::-1]
    assert np.flatnonzero((gate.features(parts, first) != features).any(axis=1)).tolist() == [21, 22]


def test_saved_scores_mix_across_units_as_their_models_do(text):
    recipes = (("bpe:80", 2), ("char", 5), ("bpe:80", 4))
    models = [lrlm_core.train("ngram", text.train, unit=unit, order=order) for unit, order in recipes]
    tokens = read_tokens(text.test, None)
    parts = [Scores.with_boundaries(model, tokens).tied_to(tokens) for model in models]
    for weights in ([0.2, 0.5, 0.3], [0, 1, 0], fitted := fit_weights(parts)):
        expected = lrlm_core.score(lrlm_core.mix(models, weights=weights), text.test).log_probs
        assert interpolate(parts, weights).log_probs == pytest.approx(expected, abs=1e-4)
    assert sum(fitted) == pytest.approx(1)
    assert interpolate(parts, fitted).log_prob > max(part.log_prob for part in parts)
