import csv
import random

import numpy as np
import plain_ngrams as plain
import pytest
from helpers import distribution, stepwise_log_probs
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime

import lrlm_core
from lrlm_core import LrlmError
from lrlm_core.model import Training
from lrlm_core.ngram.smoothing import METHODS, fitted
from lrlm_core.text.artificial import Language
from lrlm_core.text.vocabulary import read_tokens

NORMALISED = [name for name, method in METHODS.items() if method.normalised]
TINY = ["ngiya ekhaya", "uya ekhaya", "siya esikoleni"]
LINES = lrlm_core.prepare(Language("isolating", 3000, 1).text().splitlines())
TRAIN, VALID, TEST = LINES[12:], LINES[6:12], [*LINES[:6], "zz zz", LINES[20]]
PLAIN = {
    "modified-kneser-ney": lambda counts: plain.kneser_ney(counts, True, False),
    "modified-kneser-ney-backoff": lambda counts: plain.kneser_ney(counts, True, True),
    "kneser-ney": lambda counts: plain.kneser_ney(counts, False, False),
    "kneser-ney-backoff": lambda counts: plain.kneser_ney(counts, False, True),
    "absolute-0.6": lambda counts: plain.absolute(counts, 0.6),
    "witten-bell": plain.witten_bell,
    "jelinek-mercer": lambda counts: plain.jelinek_mercer(counts, VALID),
    "linear-interpolation": plain.linear,
    "katz": plain.katz,
    "good-turing": plain.good_turing,
    "additive-0.5": lambda counts: plain.additive(counts, 0.5),
    "maximum-likelihood": plain.maximum_likelihood,
    "stupid-backoff": plain.stupid_backoff,
}
sentences = st.lists(
    st.lists(st.sampled_from(["a", "b", "c", "<unk>"]), min_size=1, max_size=7).map(" ".join), min_size=1, max_size=25
)


@pytest.mark.parametrize("method", PLAIN)
def test_each_method_agrees_with_a_plain_reference(method):
    reference = PLAIN[method](plain.Counts(TRAIN, 3))
    model = lrlm_core.train("ngram", TRAIN, valid=VALID, order=3, smoothing=method)
    expected = [reference(word, history) for word, history in plain.events(TEST)]
    assert 10.0 ** lrlm_core.score(model, TEST).log_probs == pytest.approx(expected, rel=2e-5, abs=1e-12)


def test_a_hand_calculation():
    """Bigrams: c(a b)=2 of c(a)=3, two followers. Unigrams: b has 2 of 9 tokens; 4 kinds seen, 5 with <unk>."""
    model = lrlm_core.train("ngram", ["a b", "a b", "a c"], order=2, smoothing="absolute-0.5")
    unigram = 1.5 / 9 + (0.5 * 4 / 9) / 5
    assert 10 ** lrlm_core.score(model, ["a b"]).log_probs[1] == pytest.approx(1.5 / 3 + (0.5 * 2 / 3) * unigram)


@pytest.mark.parametrize("method", NORMALISED)
@given(lines=sentences, order=st.integers(1, 5), cutoffs=st.sampled_from(["1", "1,2", "1,1,3"]))
def test_each_method_sums_to_one_in_seen_and_unseen_contexts(method, lines, order, cutoffs):
    model = lrlm_core.train("ngram", lines, valid=["a b", "c z"], order=order, smoothing=method, min_counts=cutoffs)
    for context in ("", lines[0], lines[-1][:1].strip("<"), "z", "a z", "c c c c b a"):
        probabilities = distribution(model, context)
        assert probabilities.sum() == pytest.approx(1, abs=1e-5)
        assert probabilities[1] == 0
        assert method == "maximum-likelihood" or np.delete(probabilities, 1).all()


@pytest.mark.parametrize("order", range(1, 13))
@pytest.mark.parametrize(
    "lines",
    [TINY, TINY * 2, [" ".join(line.replace(" ", "_")) for line in TRAIN]],
    ids=["tiny", "doubled", "characters"],
)
def test_small_data_never_aborts(lines, order):
    model = lrlm_core.train("ngram", lines, order=order)
    assert distribution(model, lines[0].rpartition(" ")[0]).sum() == pytest.approx(1, abs=1e-5)
    assert np.isfinite(lrlm_core.score(model, ["ngiya never seen"]).log_probs).all()


def test_discounts_fall_back_only_where_they_must_and_the_model_says_so():
    notes = lrlm_core.train("ngram", TRAIN * 2, order=3).info["notes"]
    assert [note[:8] for note in notes] == ["order 3:"]


def test_a_discount_of_a_whole_count_falls_back_only_when_backing_off():
    """No bigram is seen four times, so D3+ is 3."""
    lines = ["a", "b", "c", "d", "d", "e", "e", "e"]
    for method, falls_back in (("modified-kneser-ney", False), ("modified-kneser-ney-backoff", True)):
        model = lrlm_core.train("ngram", lines, order=2, smoothing=method)
        assert any(note.startswith("order 2") for note in model.info["notes"]) == falls_back
        assert np.isfinite(lrlm_core.score(model, ["e"]).log_probs).all()


def test_markers_and_unk_in_the_text():
    marked, bare = (lrlm_core.train("ngram", lines) for lines in (["a <unk> b", "<s> a b </s>"], ["a <unk> b", "a b"]))
    scores = lrlm_core.evaluate(marked, ["<s> a <unk> b z </s>"])
    assert (scores.scored_tokens, scores.oov_tokens) == (4, 1)
    assert scores.perplexity == lrlm_core.evaluate(bare, ["a <unk> b z"]).perplexity


def test_the_order_of_lines_does_not_matter(tmp_path):
    for name, lines in (("a", TRAIN), ("b", random.Random(1).sample(TRAIN, len(TRAIN)))):
        lrlm_core.train("ngram", lines).save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_one_line_of_a_million_tokens():
    line = " ".join(map(str, np.random.default_rng(1).integers(50, size=10**6)))
    scores = lrlm_core.evaluate(lrlm_core.train("ngram", [line], order=2), [line])
    assert scores.scored_tokens == 10**6 + 1
    assert scores.perplexity == pytest.approx(50, rel=0.01)


def test_batches_and_steps_give_the_same_scores():
    model = lrlm_core.train("ngram", TRAIN, order=4)
    expected = np.concatenate([stepwise_log_probs(model, line) for line in TEST])
    assert lrlm_core.score(model, TEST * 2000).log_probs.reshape(2000, -1) == pytest.approx(
        np.tile(expected, (2000, 1)), abs=1e-5
    )


def test_a_fixed_vocabulary():
    model = lrlm_core.train("ngram", TINY, vocabulary=["ngiya", "uya 12", "siya", "ekhaya", "unseen"])
    assert "esikoleni" not in model.vocabulary.words
    scores = lrlm_core.evaluate(model, ["siya esikoleni", "siya unseen"])
    assert (scores.scored_tokens, scores.oov_tokens) == (6, 1)
    assert -np.inf < scores.log_probs[4] < scores.log_probs[1]


def test_a_zero_probability_is_counted_not_skipped():
    scores = lrlm_core.evaluate(lrlm_core.train("ngram", TINY, smoothing="maximum-likelihood"), ["uya esikoleni"])
    assert (scores.perplexity, scores.summary()["zero_probability_tokens"]) == (np.inf, 1)


def test_stupid_backoff_has_no_perplexity():
    with pytest.raises(LrlmError, match="only scores"):
        lrlm_core.evaluate(lrlm_core.train("ngram", TINY, smoothing="stupid-backoff"), TINY)


def test_fitted_discounts_minimise_the_loss_that_the_model_then_has(monkeypatch):
    calls, loss = [], fitted._loss
    monkeypatch.setattr(fitted, "_PULL", 0)
    monkeypatch.setattr(fitted, "_loss", lambda *given: calls.append((given[0].copy(), given[1:])) or loss(*given))
    model = lrlm_core.train("ngram", TRAIN, valid=VALID, order=3, smoothing="fitted-kneser-ney")
    (first, rest), (last, _) = calls[0], calls[-1]
    assert loss(first, *rest)[1] == pytest.approx(approx_fprime(first, lambda x: loss(x, *rest)[0], 1e-7), abs=1e-4)
    assert loss(last, *rest)[0] == pytest.approx(-np.log(10) * lrlm_core.evaluate(model, VALID).log_prob, rel=1e-5)
    assert (
        model.info["valid_perplexity"] < lrlm_core.train("ngram", TRAIN, valid=VALID, order=3).info["valid_perplexity"]
    )


def test_pruning_shrinks_a_model_keeps_it_normalised_and_drops_the_least_useful_first():
    model = lrlm_core.train("ngram", TRAIN, order=3, smoothing="katz")
    models = [lrlm_core.prune(model, threshold) for threshold in (0, 1e-4, 1e-3)]
    sizes = [sum(map(len, each.levels)) for each in models]
    perplexities = [lrlm_core.evaluate(each, TRAIN).perplexity for each in (model, *models)]
    assert sizes[0] > sizes[1] > sizes[2]
    assert perplexities[0] == pytest.approx(perplexities[1], rel=0.01) and perplexities[1:] == sorted(perplexities[1:])
    for line in TEST:
        assert distribution(models[1], line[:5]).sum() == pytest.approx(1, abs=1e-4)


def test_pruning_uses_the_relative_entropy_of_dropping_one_ngram():
    """Dropping `a c`, the least useful bigram, is worked out in full; the threshold on either side of it decides."""
    model = lrlm_core.train("ngram", ["a b"] * 6 + ["a c", "c", "c c"], order=2, smoothing="witten-bell")
    index, before, unigrams = model.vocabulary.words.index, distribution(model, "a"), 10.0 ** model.levels[0].log_probs
    after = unigrams * (1 - before[index("b")]) / (1 - unigrams[index("b")])
    after[index("b")] = before[index("b")]
    rise = np.expm1(unigrams[index("a")] * (before[before > 0] * np.log(before[before > 0] / after[before > 0])).sum())
    assert distribution(lrlm_core.prune(model, rise * 1.01), "a") == pytest.approx(after, rel=1e-4)
    assert distribution(lrlm_core.prune(model, rise * 0.99), "a") == pytest.approx(before, rel=1e-4)


@pytest.mark.parametrize("corpus", ["ptb", "zul", "tso"])
def test_real_text_gives_srilms_and_kenlms_figures_and_fitted_discounts_beat_them(corpus, data):
    train, valid, test = (data / "splits" / f"{corpus}.{part}.txt" for part in ("train", "valid", "test"))
    rows = [
        row
        for row in csv.DictReader((data / "reference" / "ngram.csv").read_text().splitlines())
        if row["corpus"] == corpus
    ]
    for row in rows:
        cutoffs = f"1,1,{row['min_count_from_order_3']}"
        model = lrlm_core.train("ngram", train, order=int(row["order"]), smoothing=row["method"], min_counts=cutoffs)
        scores = lrlm_core.evaluate(model, test)
        tolerance = 1e-4 if (row["method"], cutoffs) == ("modified-kneser-ney", "1,1,1") else 1e-3
        assert scores.perplexity == pytest.approx(float(row["perplexity"]), rel=tolerance), row
        assert (scores.scored_tokens, scores.oov_tokens) == (int(row["scored_tokens"]), int(row["oov_tokens"]))
    best = lrlm_core.evaluate(lrlm_core.train("ngram", train, valid=valid, smoothing="fitted-kneser-ney"), test)
    assert best.perplexity < min(float(row["perplexity"]) for row in rows)


@pytest.mark.parametrize("smoothing", ["fitted-kneser-ney", "jelinek-mercer"])
def test_a_fitted_method_can_be_trained_again_without_validation_text(smoothing, text):
    first = lrlm_core.train("ngram", text.train, valid=text.valid, smoothing=smoothing)
    ids = first.vocabulary.encode(read_tokens(text.train, None)).ids
    again = type(first).fit(
        Training(first.vocabulary, ids, schedule=first.info["schedule"]), first.settings(smoothing=smoothing)
    )
    assert np.array_equal(*(lrlm_core.score(model, text.test).log_probs for model in (first, again)))
