"""Decoding a CTC recogniser's output, and tuning."""

import json
import math
import re
import unicodedata
from collections import defaultdict
from itertools import groupby, product
from pathlib import Path

import numpy as np
import pytest
from speech import LABELS, heard, write_speech

import lrlm_core
from lrlm_core import LrlmError
from lrlm_core.decoding.emissions import Emissions
from lrlm_core.decoding.labels import Labels
from lrlm_core.decoding.recognition import DecodeSettings, Recogniser

TINY = ["ab a", "a b ab", "ba", "ab ab", "b", "aa b"]
FOUR = ["a", "<pad>", "b", "|"]


def every_text(logits):
    """Each text's acoustic score, summed over every alignment."""
    probabilities, totals = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True), defaultdict(float)
    for path in product(range(4), repeat=len(logits)):
        spelt = "".join("a_b "[label] for label, _ in groupby(path)).replace("_", "")
        totals[" ".join(spelt.split())] += probabilities[np.arange(len(path)), path].prod()
    return {text: math.log(total) for text, total in totals.items()}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["char", "bpe:9", "word", "rnn", "mixture"])
def test_the_search_equals_an_exhaustive_one(kind, seed):
    models = {unit: lrlm_core.train("ngram", TINY, unit=unit, order=3) for unit in ("char", "bpe:9", "word")}
    models["rnn"] = lrlm_core.train("rnn", TINY, unit="char", hidden=4, epochs=3)
    model = models.get(kind) or lrlm_core.mix(list(models.values()), weights=[1, 2, 3, 4])
    logits = np.random.default_rng(seed).normal(0, 1, (6, 4))
    acoustic, known = every_text(logits), {word for line in TINY for word in line.split()}
    language = dict(zip(acoustic, lrlm_core.score(model, acoustic).sentence_log_probs * math.log(10), strict=True))
    speller = lrlm_core.train("ngram", known, unit="char", order=6)
    totals = {}
    for text in acoustic:
        unknown = [word for word in text.split() if word not in known]
        if kind == "word" and unknown:
            language[text] += lrlm_core.score(speller, unknown).log_prob * math.log(10)
            language[text] += len(unknown) * math.log(len(model.vocabulary))
        bonus = 0.5 * len(text.split()) + 0.7 * len(text.replace(" ", "")) - 0.2 * len(unknown)
        totals[text] = acoustic[text] + 0.4 * language[text] + bonus
    options = {"beam": 5000, "lm_weight": 0.4, "rescoring_share": 1}
    options |= {"word_bonus": 0.5, "letter_bonus": 0.7, "unknown_bonus": -0.2}
    assert lrlm_core.decode(model, {"u": logits}, FOUR, **options).best == {"u": max(totals, key=totals.get)}
    labels = Labels(FOUR)
    (found,), _ = Recogniser(model, labels).hypotheses(Emissions({"u": logits}, labels), DecodeSettings(**options))
    assert len(found.texts) == len(acoustic)
    assert found.features[:, 0] == pytest.approx([acoustic[text] for text in found.texts], abs=2e-3)
    assert found.features[:, 2] == pytest.approx([language[text] for text in found.texts], abs=1e-3)


@pytest.fixture(scope="module")
def letters(text):
    return lrlm_core.train("ngram", text.train, unit="char", order=6, prepare=True)


def test_tuning_lowers_the_error_rate_and_its_weights_can_be_given_again(letters, text, files, lrlm):
    write_speech(text)
    letters.save("m")
    command = ["decode", "m", "test.npz", "--labels", "vocab.json", "--references", "test.references.txt"]
    poor = [*command, "--lm-weight", 0.1, "--letter-bonus", -1]
    tuned = lrlm(*poor, "--tune", "tune.npz", "--references", "tune.references.txt")
    before, after = (float(re.search(r"word error rate ([\d.]+)", run.stderr)[1]) for run in (lrlm(*poor), tuned))
    assert after < 0.7 * before and re.search(r"-[\d.]+ points \[-[\d.]+, -[\d.]+\] against greedy", tuned.stderr)
    assert lrlm(*command, *tuned.stderr.splitlines()[0].split()[1:]).stdout == tuned.stdout
    assert [line.split()[0] for line in tuned.stdout.splitlines()] == [f"test{number}" for number in range(25)]


def test_tuning_a_poor_model_ends_about_as_well_as_with_none(text, files):
    write_speech(text)
    model, given = lrlm_core.train("ngram", text.train, unit="char", order=1), {"references": "*.references.txt"}
    words = lrlm_core.decode(model, "test.npz", "vocab.json", tune="tune.npz", **given).words
    assert words.value < 1.1 * words.first_pass


@pytest.mark.parametrize("unit", ["bpe:60", "word"])
def test_a_lone_network_is_led_by_an_ngram_that_knows_its_word_order(unit):
    """The recogniser leans to the wrong second word, and the network itself is given no say."""
    model = lrlm_core.train("rnn", ["aa bb", "bb aa", "ab ab"] * 200, unit=unit, hidden=16, epochs=8)
    for first, second in (("aa", "bb"), ("ab", "ab")):
        frames = [label for letter in f"{first}|" for label in (letter, "<pad>")]
        logits = np.array([[9.0 * (label == own) for label in FOUR] for own in frames])
        unsure = [[9, 0, 9.5, 0] if letter == "a" else [9.5, 0, 9, 0] for letter in second]
        logits = np.vstack((logits, unsure[0], [0, 9, 0, 0], unsure[1]))
        assert lrlm_core.decode(model, {"u": logits}, FOUR, rescoring_share=0).best == {"u": f"{first} {second}"}


def test_a_word_model_spells_a_word_that_it_lacks(text):
    emissions, references = heard([f"{text.train[0]} ukukubala"], "u", noise=0.3)
    emissions["u0"] *= 2
    assert lrlm_core.decode(lrlm_core.train("ngram", text.train), emissions, LABELS).best == references


def test_emissions_and_labels_as_recognisers_save_them_give_one_result(letters, text, files):
    emissions, references = heard(text.test[:5], "u")
    clean = lrlm_core.decode(letters, emissions, LABELS, references=references)

    def decoded(change=lambda logits: logits, labels=LABELS, references=references, **options):
        np.savez_compressed("e.npz", **{name: change(logits) for name, logits in emissions.items()})
        result = lrlm_core.decode(letters, "e.npz", labels, references=references, **options)
        assert result.word_error_rate == clean.word_error_rate
        return result.best

    def softmax(logits):
        return np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)

    assert decoded(softmax) == decoded(lambda logits: np.log(softmax(logits))[None].astype(float)) == clean.best
    assert decoded(references={name: f"{words.capitalize()}." for name, words in references.items()}) == clean.best
    assert decoded(labels=[label.upper() for label in LABELS]) == {k: words.upper() for k, words in clean.best.items()}
    moved = {label: index for index, label in enumerate([*LABELS[1:], "[PAD]"])}
    Path("vocab.json").write_text(json.dumps({"eng": {"a": 0}, "zul": moved}))
    Path("added_tokens.json").write_text(json.dumps({"<s>": len(moved), "</s>": len(moved) + 1}))

    def padded(logits):
        return np.pad(np.roll(logits, -1, axis=1), ((0, 0), (0, 2)), constant_values=-np.inf)

    assert decoded(padded, "vocab.json", language="zul") == clean.best


@pytest.mark.parametrize("unit", ["char", "word"])
def test_accents_may_be_labels_of_their_own(unit):
    model, labels = lrlm_core.train("ngram", ["bá ab"] * 9, unit=unit), ["<pad>", "|", "a", "b", "\u0301"]
    emissions, _ = heard([unicodedata.normalize("NFD", "bá ab")], "u", noise=0, labels=labels)
    emissions["u0"][4, 0] = 6  # The accent is missed.
    assert lrlm_core.decode(model, emissions, labels).best == {"u0": "bá ab"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"labels": LABELS[:-1]}, r"29 labels need \(frames, 29\)"),
        ({"labels": ["?", *LABELS[1:-1], "+"]}, "no blank"),
        ({"labels": ["<pad>", "?", *LABELS[2:]]}, "to end a word"),
        ({"labels": ["<pad>", "|", *map(chr, range(0x1200, 0x121C))]}, "can spell 0% of the model's text"),
        ({"labels": LABELS[::-1]}, "wins most frames"),
        ({"labels": ["<pad>", "▁ab", *LABELS[2:]]}, "word pieces"),
        ({"labels": {"<pad>": 0, "|": 2}}, "numbered from 0"),
        ({"emissions": {"u": np.zeros((30, 7))}}, "Transpose"),
        ({"emissions": {"u": np.full((3, 30), np.nan)}}, "not numbers"),
        ({"emissions": {"a b": np.zeros((3, 30))}}, "no spaces"),
        ({"emissions": {}}, "no utterance"),
        ({"emissions": "train.txt"}, "an .npz file"),
        ({"references": {"u1": "a"}}, "lack the utterance u0"),
        ({"tune": {"v": np.zeros((3, 30))}}, "--references"),
        ({"tune": {"u0": np.zeros((3, 30))}, "references": {"u0": "a"}}, "also among those to tune on"),
    ],
)
def test_what_does_not_fit_gets_a_clear_error(letters, text, files, change, message):
    emissions = {name: np.concatenate((own, own[1::2])) for name, own in heard(text.test[:5], "u")[0].items()}
    with pytest.raises(LrlmError, match=message):
        lrlm_core.decode(letters, **{"emissions": emissions, "labels": LABELS} | change)


def test_silence_and_impossible_words_still_decode():
    model = lrlm_core.train("ngram", ["a a"], unit="char", smoothing="maximum-likelihood")
    emissions = {"none": np.zeros((0, 4)), "b": [[-np.inf, -np.inf, 0, -np.inf]] * 100}
    assert lrlm_core.decode(model, emissions, FOUR, lm_weight=0.1).best == {"none": "", "b": "b"}


def test_rescoring_keeps_the_graphs_own_costs_at_full_weight():
    new, old = (lrlm_core.train("ngram", lines, order=1) for lines in (["a a a b"], ["a b b"]))
    nbest = {"u-1": "a", "u-2": "b"}
    new_costs, old_costs = (lrlm_core.rescore(model, nbest).costs for model in (new, old))
    lead = (new_costs["u-2"] - new_costs["u-1"] + old_costs["u-2"] - old_costs["u-1"]) / 2
    for extra, best in ((0.9 * lead, "a"), (1.1 * lead, "b")):
        graph = {"u-1": extra, "u-2": 0}
        whole = {key: old_costs[key] + graph[key] for key in nbest}
        for given in ({"graph_cost": graph}, {"old_lm": old}):
            assert lrlm_core.rescore(new, nbest, lm_cost=whole, **given).best == {"u": best}


def test_rescoring_is_tuned_on_other_lists(text):
    random, lists, costs, truth = np.random.default_rng(1), {"tune": {}, "test": {}}, {}, {}
    for part, lines in (("tune", text.valid), ("test", text.test)):
        for number, line in enumerate(lines):
            truth[f"{part}{number}"], words = line, line.split()
            for rank, each in enumerate([[word[::-1] for word in words], words, words[:-1]], 1):
                lists[part][key := f"{part}{number}-{rank}"] = " ".join(each)
                costs[key] = random.normal(0, 10)
    model = lrlm_core.train("ngram", text.train, unit="char")
    plain = lrlm_core.rescore(model, lists["test"], ac_cost=costs, references=list(map(" ".join, truth.items()))[100:])
    tuned = lrlm_core.rescore(model, lists["test"], ac_cost=costs, references=truth, tune=lists["tune"])
    assert tuned.weights["word_penalty"] < -1 and tuned.word_error_rate < 0.5 * plain.word_error_rate
    assert tuned.words.change_low < tuned.words.change < tuned.words.change_high < 0
    assert lrlm_core.rescore(model, lists["test"], ac_cost=costs, **tuned.weights).best == tuned.best


def test_real_speech(data):
    folder = data / "speech"
    model = lrlm_core.train("ngram", folder / "train.txt", unit="char", order=6)
    result = lrlm_core.decode(
        model,
        folder / "test.npz",
        folder / "vocab.json",
        references=folder / "*.references.txt",
        tune=folder / "tune.npz",
        beam=30,
    )
    assert (result.words.first_pass, result.characters.first_pass) == pytest.approx((0.678, 0.225), abs=6e-4)
    assert result.word_error_rate < 0.467  # flashlight's, with the same model and a beam of 100.
