"""`begin` and `advance` on n-grams, and the keyboard that is built on them. test_context.py has the other families."""

import json
import pickle
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import lrlm_core
from lrlm_core import LrlmError
from lrlm_core.decoding.known import known_words


def walk(model, words):
    state, log_probs = model.begin(), []
    for word in words:
        log_prob, state = model.advance(state, word)
        log_probs.append(log_prob)
    return log_probs, state


@pytest.mark.parametrize("unit", ["word", "char", "bpe:80"])
@pytest.mark.parametrize("options", [{"order": 1}, {"order": 4}, {"smoothing": "katz", "min_counts": "1,1,2"}])
def test_advancing_gives_the_scores(text, unit, options):
    model = lrlm_core.train("ngram", text.train, unit=unit, **options)
    for each in (model, lrlm_core.prune(model, 1e-4)):
        log_probs, _ = walk(each, " </s> ".join([*text.test, "<unk>", ""]).split())
        assert log_probs == pytest.approx(lrlm_core.score(each, [*text.test, "<unk>"]).word_log_probs, abs=1e-4)


def test_a_mixture_of_different_word_lists_advances_as_it_scores(text):
    parts = [
        lrlm_core.train("ngram", text.train[:100]),
        lrlm_core.train("rnn", text.train[100:300], epochs=1, hidden=4),
    ]
    mixture = lrlm_core.mix(parts, weights=[1, 2])
    log_probs, _ = walk(mixture, " </s> ".join([*text.test[:9], ""]).split())
    assert log_probs == pytest.approx(lrlm_core.score(mixture, text.test[:9]).log_probs, abs=1e-4)


def test_states_are_equal_just_where_the_futures_are():
    model = lrlm_core.train("ngram", ["a b c a", "b b a c", "c a b", "a b c c"], order=3, smoothing="witten-bell")
    futures = defaultdict(set)
    for history in (each for length in range(4) for each in product("abcz", repeat=length)):
        lines = [[*history, *future] for future in product("abc", repeat=2)]
        scores = lrlm_core.score(model, lines).log_probs.reshape(9, -1)[:, -3:]
        futures[walk(model, history)[1]].add(tuple(scores.astype(float).round(4).ravel()))
    assert all(len(own) == 1 for own in futures.values())
    assert walk(model, "zab")[1] == walk(model, "cab")[1] and walk(model, "zc")[1] == walk(model, "aczc")[1]
    assert walk(model, "cb")[1] == walk(model, "zb")[1]  # Neither bigram was seen.
    assert len(futures) <= len(set.union(*futures.values())) + 1  # Two of these contexts happen to have equal counts.


def test_a_word_is_prepared_and_a_state_outlives_its_process(text):
    model = lrlm_core.train("ngram", text.train, prepare=True)
    words = text.train[0].split()[:4]
    log_probs, state = walk(model, words[:3])
    assert walk(model, [words[0].upper(), f"{words[1]},", "...", words[2]]) == (
        [*log_probs[:2], 0, log_probs[2]],
        state,
    )
    assert pickle.loads(pickle.dumps(model)).advance(state, words[3]) == model.advance(state, words[3])
    for wrong in (-1, 63, 1 << 40, (1 << 40) + 1):
        with pytest.raises(LrlmError, match="not one of this model's"):
            model.advance(wrong, "a")


@pytest.fixture(scope="module", params=["ngram", "rnn", "mixture"])
def pieces(request, text):
    options = {"ngram": {"order": 4}, "rnn": {"hidden": 16, "epochs": 3}}
    models = [
        lrlm_core.train(name, text.train, unit="bpe:100", **own)
        for name, own in options.items()
        if request.param in (name, "mixture")
    ]
    return lrlm_core.mix(models, weights=[3, 1]) if models[1:] else models[0]


def test_suggestions_are_the_likeliest_known_words(pieces, text, tmp_path):
    pieces.save(tmp_path / "m")
    known = sorted({word for line in text.train for word in line.split()})
    for line in text.test[:6]:
        context, word = line.split()[:2]
        for prefix in (word[:length] for length in (0, 1, 3, 30)):
            listed = [each for each in known if each.startswith(prefix)]
            scores = pieces.whole_words(walk(pieces, [context])[1], listed) if listed else np.zeros(0)
            suggested = lrlm_core.predict(tmp_path / "m", context, prefix=prefix, top=2)
            assert [each.word for each in suggested] == [listed[index] for index in np.argsort(-scores)[:2]]
            assert [each.probability for each in suggested] == pytest.approx(10 ** -np.sort(-scores)[:2], rel=1e-3)


def test_other_words_are_spelt_only_when_asked_for(pieces):
    assert lrlm_core.predict(pieces, prefix="kkk") == []
    assert [word[:3] for word, _ in lrlm_core.predict(pieces, prefix="kkk", any_word=True)] == ["kkk"] * 3


def test_a_model_that_looks_back_offers_a_new_word_of_the_document(text):
    model = lrlm_core.train("rnn", text.train[:100], unit="char", hidden=4, epochs=1, context="document")
    assert [word for word, _ in lrlm_core.predict(model, "kkkuba\n", prefix="kk")] == ["kkkuba"]
    assert lrlm_core.predict(model, "kkkuba\n\n", prefix="kk") == []


def test_a_model_stores_no_word_that_it_was_not_trained_on(files):
    Path("letters").write_text("a b")
    for options in ({"unit": "char", "alphabet": "letters"}, {"unk_below": 2}):
        lrlm_core.train("ngram", ["ab ba", "ab ba", "ab secret"], **options).save("m")
        assert b"secret" not in Path("m").read_bytes() and known_words(lrlm_core.load("m")).words == ["ab", "ba"]


def test_the_keyboard_command(lrlm, files):
    lrlm("train", "ngram", "train.txt", "-o", "m", "--unit", "bpe:100")
    one, three = (json.loads(lrlm("keyboard", "m", "test.txt", "--json", "--suggestions", n).stdout) for n in (1, 3))
    assert 0 < one["low"] < one["keystrokes_saved"] < one["high"] < three["keystrokes_saved"] < 1
    assert one["words"] == len(Path("test.txt").read_text().split())


@pytest.mark.parametrize(("unit", "name"), [("word", "small.lm"), ("word", "small.arpa.gz"), ("bpe:100", "small.lm")])
def test_pruning_fills_a_budget(lrlm, files, unit, name):
    lrlm_core.train("ngram", "train.txt", unit=unit).save("m")
    lrlm("prune", "m", "-o", name, "--megabytes", 0.15)
    assert 0.14e6 < Path(name).stat().st_size <= 0.15e6
    unigram = lrlm_core.train("ngram", "train.txt", unit=unit, order=1)
    assert lrlm_core.evaluate(name, "test.txt").perplexity < lrlm_core.evaluate(unigram, "test.txt").perplexity
    assert "vocabulary alone takes" in lrlm("prune", "m", "-o", name, "--megabytes", 0.001, fails=True).stderr
