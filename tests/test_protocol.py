"""The rules that keep the study's numbers right."""

import json
import math
from dataclasses import replace
from itertools import pairwise
from uuid import uuid4

import numpy as np
import pandas as pd
import pytest
from helpers import distribution
from hypothesis import given
from hypothesis import strategies as st

import lrlm_core
from lrlm_core import LrlmError
from lrlm_core.evaluation import scores as scoring
from lrlm_core.evaluation.bootstrap import Bootstrap
from lrlm_core.evaluation.interpolation import fit_weights, interpolate
from lrlm_core.evaluation.scores import END, PUNCTUATION, SCORED, Scores
from lrlm_core.families import TRAINABLE
from lrlm_core.study import trials
from lrlm_core.study.analysis.mixtures import mixtures
from lrlm_core.study.analysis.over_rounds import over_rounds, standard_error
from lrlm_core.study.jobs import training
from lrlm_core.study.jobs.data_size import FullVocabulary
from lrlm_core.study.stages.corpora.analysis import corpora, shared_share
from lrlm_core.study.stages.final import selection
from lrlm_core.study.trials import Trial
from lrlm_core.text import splits
from lrlm_core.text.artificial import Language
from lrlm_core.text.vocabulary import read_tokens
from studies import SPLIT, variants

RAW = Language("agglutinating", 6000, 2).text().splitlines()


def cross_validate(folder, corpus, family, settings, unit="word", fraction=1):
    corpus.save(folder / "corpus")
    recipe = {"family": TRAINABLE[family], "units": {"unit": unit}, "word_list": None, "inputs": []}
    training.cross_validate(output := folder / f"{uuid4()}", folder / "corpus", recipe, [settings], 1, fraction)
    return trials.load([output])[0]


def given_scores(*probabilities):
    return Scores(
        np.log10(np.array(probabilities, np.float32)), np.full(len(probabilities), SCORED + END, np.uint8), "s", "t"
    )


def test_perplexity_counts_words_and_sentence_ends_and_leaves_out_unknown_words():
    model = lrlm_core.train("ngram", ["a b", "a"], order=1, smoothing="maximum-likelihood")
    scores = lrlm_core.evaluate(model, ["a z b"])
    assert (scores.scored_tokens, scores.oov_tokens, scores.oov_rate) == (3, 1, 1 / 3)
    assert scores.perplexity == pytest.approx((0.4 * 0.2 * 0.4) ** (-1 / 3))


@pytest.mark.parametrize(("rule", "words", "unk"), [({"unk_below": 3}, ["a"], 3), ({"unk_first": True}, ["a", "b"], 3)])
def test_the_other_rules_score_unknown_words(rule, words, unk):
    model = lrlm_core.train("ngram", ["a b a", "a b c"], order=1, smoothing="maximum-likelihood", **rule)
    scores = lrlm_core.evaluate(model, ["z"])
    assert model.vocabulary.words[3:] == words and "oov:unk" in scores.signature
    assert (scores.scored_tokens, 10 ** scores.log_probs[0]) == (2, pytest.approx(unk / 8))


def test_families_score_the_same_tokens_and_other_signatures_do_not_mix_or_rank(text):
    ngram, rnn, smaller, other_text = (
        lrlm_core.evaluate(lrlm_core.train(family, train, **options), test)
        for family, train, test, options in (
            ("ngram", text.train, text.test, {}),
            ("rnn", text.train, text.test, {"epochs": 1, "hidden": 4}),
            ("ngram", text.train[:99], text.test, {}),
            ("ngram", text.train, text.valid, {}),
        )
    )
    assert ngram.signature == rnn.signature and np.array_equal(ngram.scored, rnn.scored)
    assert smaller.perplexity < ngram.perplexity  # Which is why it must not be ranked with it.
    for other in (smaller, other_text):
        with pytest.raises(LrlmError, match="cannot be compared or mixed"):
            interpolate([ngram, other], [0.5, 0.5])
        with pytest.raises(LrlmError, match="cannot be compared or mixed"):
            fit_weights([ngram, other])


def test_mixing_is_token_by_token():
    mixed = interpolate([given_scores(0.5, 0.1), given_scores(0.1, 0.5)], [0.75, 0.25])
    assert mixed.perplexity == pytest.approx((0.4 * 0.2) ** -0.5)


@pytest.mark.parametrize("family", ["ngram", "rnn"])
def test_the_data_size_curve_keeps_one_vocabulary(family, tmp_path):
    corpus, settings = variants(tmp_path, RAW)[0], {"order": 2} if family == "ngram" else {"hidden": 8}
    curve = [cross_validate(tmp_path, corpus, family, settings, fraction=fraction) for fraction in (0.25, 0.5, 1)]
    scoring.require_same_tokens([trial.test for trial in curve])
    assert curve[0].test.perplexity > curve[2].test.perplexity
    assert curve[0].conditions["missing_share"] > curve[1].conditions["missing_share"] > 0


def test_the_rule_for_words_that_a_subset_lacks_by_hand():
    """c and d are missing, and are 2 of the 5 validation tokens: (2 + 0.5) / (5 + 1) is theirs to share."""
    part, whole = (lrlm_core.train("ngram", lines, order=1) for lines in (["a b"], ["a b", "c d"]))
    valid, test = (read_tokens([line], None) for line in ("a b c c z", "a b c d"))
    rule = FullVocabulary(whole.vocabulary, part.vocabulary, valid, test)
    probabilities = 10.0 ** rule.extend(Scores.of(part, test).log_probs).log_probs
    assert probabilities[2:4] == pytest.approx([2.5 / 12] * 2)
    assert probabilities.sum() + distribution(part, "")[0] * 3.5 / 6 == pytest.approx(1)


@pytest.mark.parametrize("keep_repeats", [False, True])
def test_no_sentence_sits_on_both_sides_and_the_variants_share_a_split(keep_repeats, tmp_path):
    stripped, kept = variants(
        tmp_path, [*RAW, *(line.upper().replace(".", "!") for line in RAW)], keep_repeats=keep_repeats
    )
    assert lrlm_core.prepare(kept.tokens.lines(), split_sentences=False) == stripped.tokens.lines()
    assert len(stripped.tokens) == len(RAW) * (1 + keep_repeats)
    assert corpora(tmp_path / "strip", tmp_path / "split")[0]["repeat_rate"] == 0.5
    for number in range(1, 5):
        parts = [set(part.lines()) for part in (*stripped.round(number), stripped.evaluation)]
        assert sum(map(len, parts)) == len(set().union(*parts)) == len(RAW)
    assert sorted(line for number in range(1, 5) for line in stripped.round(number)[2].lines()) == sorted(
        stripped.development.lines()
    )


def test_documents_stay_whole_and_too_few_are_refused(tmp_path):
    tagged = [f"<fn>{index}</fn>\n{line}" if index % 20 == 0 else line for index, line in enumerate(RAW)]
    split = variants(tmp_path, tagged, by="document")[0].split
    assert (
        len(set(zip(split.sentences // 20, split.parts, strict=True)))
        == len(set(split.groups))
        == math.ceil(len(RAW) / 20)
    )
    with pytest.raises(LrlmError, match="split_by: sentence"):
        variants(tmp_path, RAW, by="document")
    with pytest.raises(LrlmError, match=r"x: 4 folds .* 3 distinct sentences"):
        variants(tmp_path, RAW[:3] * 5)


def test_a_fixed_test_set_is_the_evaluation_set_and_is_kept_out_of_training(tmp_path):
    test = [*RAW[:5], "Ngiya ekhaya."]
    corpus = variants(tmp_path, RAW, test, keep_repeats=True, max_words=2000)[0]
    assert corpus.evaluation.lines() == lrlm_core.prepare(test)
    assert not set(corpus.development.lines()) & set(corpus.evaluation.lines())
    assert 1900 < corpus.development.lengths.sum() <= 2000


def test_a_fixed_split_that_is_prepared_keeps_its_order_and_shares_no_sentence(tmp_path):
    corpus = variants(tmp_path, [*RAW[5:100], RAW[50]], RAW[:10], valid=RAW[8:20])[0]
    assert [part.lines() for part in corpus.round(1)] == [
        lrlm_core.prepare(RAW[a:b]) for a, b in ((20, 100), (10, 20), (0, 10))
    ]
    assert corpus.development.lines() == corpus.round(1)[0].lines()
    assert (
        400
        < variants(tmp_path, RAW[20:], RAW[:10], valid=RAW[10:20], max_words=500)[0].development.lengths.sum()
        <= 500
    )


def test_a_blank_line_starts_a_document_in_one_file_of_sentences(tmp_path):
    parted = [f"\n{line}" if index % 20 == 0 else line for index, line in enumerate(RAW)]
    corpus = variants(tmp_path, parted, by="document")[0]
    assert corpus.tokens.documents.tolist() == (corpus.split.sentences // 20).tolist()


@given(st.integers(30, 300), st.integers(3, 10), st.integers(0, 5))
def test_parts_have_their_shares_and_subsets_nest(count, folds, seed):
    each = np.arange(count)
    split = splits.split(each, each, np.ones(count, int), each < 0, **SPLIT | {"folds": folds, "seed": seed})
    sizes = np.bincount(split.parts + 1)
    assert abs(sizes[0] - count / 10) < 2 and np.ptp(sizes[1:]) <= 1 and sorted(split.sentences) == each.tolist()
    subsets = [set(splits.leading(split.round(1)[0], fraction)) for fraction in (0.25, 0.5, 1)]
    assert all(smaller < larger for smaller, larger in pairwise(subsets))


@pytest.mark.parametrize(
    ("family", "settings", "unit"),
    [
        ("ngram", {"smoothing": "fitted-kneser-ney"}, "word"),
        ("rnn", {"hidden": 8}, "word"),
        ("rnn", {"hidden": 8}, "bpe:80"),
    ],
)
def test_nothing_is_fitted_on_the_text_that_it_is_scored_on(family, settings, unit, tmp_path):
    """Replacing the test fold and the evaluation set changes nothing about the model."""
    corpus = variants(tmp_path, RAW)[0]
    held_out = {*corpus.split.round(1)[2], *corpus.split.evaluation}
    lines = ["qq xx qq" if index in held_out else line for index, line in enumerate(corpus.tokens.lines())]
    real, fake = (
        cross_validate(tmp_path, each, family, settings, unit)
        for each in (corpus, replace(corpus, tokens=read_tokens(lines, None)))
    )
    assert real.valid.signature == fake.valid.signature and np.array_equal(real.valid.log_probs, fake.valid.log_probs)
    assert real.test.perplexity != fake.test.perplexity


def test_a_round_chooses_on_its_validation_fold_and_only_the_final_choice_pools(tmp_path):
    def trial(family, size, valid, test, number=1, epochs=1):
        facts = {
            "family": family,
            "unit": "word",
            "variant": "strip",
            "round": number,
            "fraction": 1,
            "words": 9,
            "epochs_kept": epochs,
            "schedule": [[1, 1]] * epochs,
        }
        return Trial(facts, {"hidden": size}, given_scores(test), given_scores(valid))

    trials.save(tmp_path / "s", [trial("rnn", 1, 0.5, 0.1), trial("rnn", 2, 0.4, 0.9), trial("ngram", None, 0.1, 0.8)])
    rnn, _, mixture = mixtures([tmp_path / "s"])
    assert (rnn["hidden"], rnn["weight"], mixture["perplexity"]) == (1, pytest.approx(1), pytest.approx(10, rel=1e-4))
    rounds = [
        trial("rnn", size, 0.5, size / 4, number, epochs) for size in (1, 2) for number, epochs in enumerate((9, 2, 4))
    ]
    trials.save(tmp_path / "rounds", rounds)
    selection.select(tmp_path / "chosen", {"rnn": [tmp_path / "rounds"]}, {})
    chosen = json.loads((tmp_path / "chosen").read_bytes())["models"]["rnn"]
    assert (chosen["settings"], len(chosen["schedule"])) == ({"hidden": 2}, 4)


def test_punctuated_models_can_be_scored_on_the_words_of_the_stripped_variant(tmp_path):
    stripped, kept = (cross_validate(tmp_path, corpus, "ngram", {}).test for corpus in variants(tmp_path, RAW))
    assert kept.scored_tokens > kept.without(PUNCTUATION).scored_tokens == stripped.scored_tokens
    assert kept.signature != stripped.signature


def test_shared_8grams_by_hand():
    both = read_tokens(["a b c d e f g h i", "x a b c d e f g h", "b c d e f g h"], None)
    assert shared_share(both.select(np.array([0])), both.select(np.array([1, 2]))) == 8 / 16


def test_the_standard_error_is_the_thesis():
    assert standard_error([1, 3, 1, 3]) == 1 / 2


def test_the_bootstrap_is_paired_and_as_wide_as_theory_says():
    costs = np.random.default_rng(1).normal(2, 0.5, 2000)
    first, second = given_scores(*10**-costs), given_scores(*10**-costs / 2)
    bootstrap = Bootstrap(np.arange(2000), np.ones(2000, int), 1000, 1)
    of_first, of_second = bootstrap.each("perplexity", [[first], [second]])
    _, low, high = bootstrap.interval(np.log10(of_first))
    assert high - low == pytest.approx(2 * 1.96 * costs.std() / math.sqrt(2000), rel=0.1)
    assert of_second / of_first == pytest.approx(2)
    documents = Bootstrap(np.argsort(np.argsort(costs)) // 100, np.ones(2000, int), 1000, 1)
    assert np.ptp(documents.interval(np.log10(documents.each("perplexity", [[first]])[0]))) > 5 * (high - low)


@pytest.mark.parametrize("kind", ["agglutinating", "isolating"])
def test_the_generators_probabilities_are_those_of_its_text(kind):
    """Under the true p, the mean of q(x) / p(x) is one for any q. This q is p given a small vocabulary."""
    language = Language(kind, 200_000, 1)
    lines = lrlm_core.prepare(language.text().splitlines())
    tokens = np.array(" </s> ".join([*lines, ""]).split())
    words, counts = np.unique(tokens[tokens != "</s>"], return_counts=True)
    common = words[np.argsort(-counts)[:30]]
    ratios = 10.0 ** (language.log_probs(lines, common) - language.log_probs(lines))
    assert (ratios * np.isin(tokens, [*common, "</s>"])).mean() == pytest.approx(1, abs=0.03)


def test_paired_changes_by_hand():
    figures = {1: [100, 200, 400], 2: [90, 160, 280], 3: [99, 176, 308]}
    rows = pd.DataFrame(
        {"corpus": "c", "order": order, "round": number, "perplexity": value, "folds": 10}
        for order, values in figures.items()
        for number, value in enumerate(values)
    )
    first, second, third = over_rounds(rows, "order", "previous").to_dict("records")
    assert pd.isna(first["against"]) and (second["against"], third["against"]) == (1, 2)
    # The changes are -10%, -20% and -30%. Student's t has two degrees of freedom, and a round trains on eight folds.
    reach = 4.3027 * 10 * (1 / 3 + 1 / 8) ** 0.5
    assert [second[key] for key in ("percent", "low", "high")] == pytest.approx([-20, -20 - reach, -20 + reach], 1e-4)
    assert third["percent"] == pytest.approx(10) and pd.isna(third["low"])  # An interval never has zero width.
    assert over_rounds(rows, "order", "best")["against"].fillna(0).tolist() == [2, 0, 2]
    on_valid = rows.assign(valid_perplexity=1 + rows["order"] % 3)
    assert over_rounds(on_valid, "order", "best")["best"].tolist() == [False, False, True]
