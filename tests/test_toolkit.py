import json
import math
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from helpers import distribution

import lrlm_core
from lrlm_core import LrlmError
from lrlm_core._support.drawing import pick
from lrlm_core.decoding.keyboard import type_out
from lrlm_core.evaluation.error_rates import word_errors
from lrlm_core.text.vocabulary import read_tokens

TINY = ["ngiya ekhaya"] * 5 + ["ngiya esikoleni"] * 3 + ["uya emsebenzini", "ngiya khona"]


def test_the_commands_give_what_the_api_gives(lrlm, files, text):
    lrlm("train", "ngram", "train.txt", "-o", "a.arpa", "--order", "3")
    lrlm("convert", "a.arpa", "-o", "a.lm")
    expected = lrlm_core.evaluate(lrlm_core.train("ngram", text.train, order=3), text.test)
    assert json.loads(lrlm("eval", "a.lm", "test.txt", "--json").stdout) == pytest.approx(expected.summary())
    printed = np.loadtxt(lrlm("score", "a.lm", stdin=Path("test.txt").read_text()).stdout.splitlines())
    assert printed[:, 0] == pytest.approx(expected.sentence_log_probs, abs=1e-4)
    assert printed[:, 1:].sum(axis=0).tolist() == [len(expected.log_probs), expected.oov_tokens]
    assert lrlm("sample", "a.lm", "-n", "3", "--seed", "5").stdout.splitlines() == list(
        lrlm_core.sample("a.lm", 3, seed=5)
    )
    assert lrlm("predict", "a.lm", "--prefix", "um").stdout.split()[::2] == [
        word for word, _ in lrlm_core.predict("a.lm", prefix="um")
    ]
    assert "kept" in lrlm("prune", "a.lm", "-o", "small.arpa.gz", "--threshold", "1e-4").stderr
    weights = lrlm("mix", "a.lm", "small.arpa.gz", "--valid", "valid.txt", "-o", "mix.lm").stdout.split()[::2]
    assert list(map(float, weights)) == pytest.approx(lrlm_core.load("mix.lm").weights, abs=1e-6)


def test_score_keeps_blank_lines_and_names_each_token(lrlm, files):
    lrlm_core.train("ngram", TINY).save("m.lm")
    rows = [
        line.split("\t")[::2] for line in lrlm("score", "m.lm", "--tokens", stdin="ngiya zz\n\n").stdout.split("\n")
    ]
    assert rows == [["ngiya", "0"], ["zz", "1"], ["</s>", "0"], [""], ["</s>", "0"], [""], [""]]


def test_score_answers_each_line_before_the_next_is_sent(files):
    lrlm_core.train("ngram", TINY).save("m.lm")
    command = [sys.executable, "-m", "lrlm_core", "score", "m.lm"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as process:
        for line, tokens in (("ngiya", "2"), ("ngiya ekhaya", "3")):
            print(line, file=process.stdin)
            assert process.stdout.readline().split()[1] == tokens


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("eval nothing.lm test.txt", "nothing.lm: No such file"),
        ("eval test.txt test.txt", "not an lrlm model"),
        ("train ngram nothing.txt -o m", "no file at nothing.txt"),
        ("train ngram train.txt -o train.txt", "which is an input"),
        ("prepare train.txt -o ./train.txt", "which is an input"),
        ("train ngram train.txt -o no/folder/m", "folder no/folder is missing"),
        ("train ngram train.txt -o m --order 33", "from 1 to 32"),
        ("train ngram train.txt -o m --smoothing kneser", "choose from"),
        ("train ngram train.txt -o m --smoothing jelinek-mercer", "--valid"),
        ("train ngram train.txt -o m --case keep", "--prepare"),
        ("train ngram train.txt -o m --unit bpe:", "as in bpe:2000"),
        ("train ngram train.txt -o m --encoding klingon", "no encoding"),
        ("train rnn train.txt -o m", "--valid"),
        ("train rnn train.txt --valid valid.txt -o m.arpa", "only n-gram"),
    ],
)
def test_mistakes_get_one_line_and_lose_nothing(arguments, message, lrlm, files):
    before = {file: file.read_bytes() for file in files.iterdir()}
    error = lrlm(*arguments.split(), fails=True).stderr
    assert message in error and error.count("\n") == 1
    assert {file: file.read_bytes() for file in files.iterdir()} == before


@pytest.mark.parametrize("unit", ["word", "bpe:100"])
def test_raw_text_is_prepared_by_a_model_that_remembers_how_and_stopped_by_one_that_does_not(unit, text):
    raw = [f"{line.capitalize()}." for line in text.test]
    remembers, plain = (lrlm_core.train("ngram", text.train, unit=unit, prepare=flag) for flag in (True, False))
    assert lrlm_core.evaluate(remembers, raw).perplexity == lrlm_core.evaluate(plain, text.test).perplexity
    with pytest.raises(LrlmError, match="lrlm prepare"):
        lrlm_core.evaluate(plain, raw)
    assert lrlm_core.evaluate(plain, raw, as_is=True).scored_tokens
    trained_raw = lrlm_core.train("ngram", [f"{line.capitalize()}." for line in text.train], unit=unit)
    assert lrlm_core.evaluate(trained_raw, raw).scored_tokens


@pytest.mark.parametrize("unit", ["word", "char", "bpe:40"])
def test_predicting_words(unit):
    model = lrlm_core.train("ngram", TINY, order=10, unit=unit, prepare=True)
    assert [word for word, _ in lrlm_core.predict(model, "Ngiya", top=2)] == ["ekhaya", "esikoleni"]
    (word, probability), *_ = lrlm_core.predict(model, "Ngiya", prefix="Es")
    assert word == "esikoleni" and 0.15 < probability < 0.4


def test_keystrokes_by_hand():
    """With one suggestion: ngiya is offered at once; esikoleni after `es`; zz never."""
    typing, _ = type_out(lrlm_core.train("ngram", TINY), read_tokens(["ngiya esikoleni", "zz"], None), suggestions=1)
    assert np.array(typing).tolist() == [[2, 1], [1, 0], [1, 0], [16, 3], [1 + 3, 3]]


@pytest.mark.parametrize("kind", ["ngram", "rnn", "mixture"])
def test_draws_have_the_distribution_that_a_step_gives(kind):
    lines = [f"a w{n % 9} w{n % 4}" for n in range(20)]
    rnn = lrlm_core.train("rnn", lines, hidden=4, epochs=3, classes=4)
    ngram = lrlm_core.train("ngram", ["a b w1", "a c d", "e a w2"], order=3, smoothing="additive")
    model = {"ngram": ngram, "rnn": rnn, "mixture": lrlm_core.mix([ngram, rnn], weights=[0.7, 0.3])}[kind]
    states, token = model.step([None], [1])[0], model.vocabulary.ids_of("a")
    after, drawn = model.draw(states * 20_000, token * 20_000, np.random.default_rng(1).random(20_000))
    stepped, log_probs = model.step(states, token)
    assert np.bincount(drawn, minlength=len(model.vocabulary)) / 20_000 == pytest.approx(10 ** log_probs[0], abs=0.008)
    assert model.step(after[:1], token)[1] == pytest.approx(model.step(stepped, token)[1], abs=1e-5)


@pytest.mark.parametrize("size", [7, 3000])
def test_picking_inverts_the_running_sum(size):
    random = np.random.default_rng(size)
    logits, uniforms = random.normal(size=size), np.array([0, *random.random(300), 1 - 2**-53])
    logits[::3] = logits[-1] = -np.inf
    totals = np.cumsum(np.exp(logits))
    chosen, rest = pick(np.tile(logits, (len(uniforms), 1)), uniforms)
    assert chosen[:-1].tolist() == np.searchsorted(totals, uniforms[:-1] * totals[-1], "right").tolist()
    assert np.isfinite(logits[chosen]).all()
    assert totals[chosen] - (1 - rest) * np.exp(logits[chosen]) == pytest.approx(uniforms * totals[-1], abs=1e-6)


def test_samples_follow_the_model_and_the_seed():
    model = lrlm_core.train("ngram", TINY, order=2)
    drawn = list(lrlm_core.sample(model, 3000, seed=2))
    first = distribution(model, "")
    expected = first[model.vocabulary.words.index("ngiya")] / (1 - first[0])
    assert Counter(line.partition(" ")[0] for line in drawn)["ngiya"] / 3000 == pytest.approx(expected, abs=0.03)
    assert drawn[:40] == list(lrlm_core.sample(model, 40, seed=2)) != list(lrlm_core.sample(model, 40, seed=3))
    assert not any("<" in line for line in drawn)


def test_fitted_weights_are_the_best_of_a_fine_grid(text):
    parts = [lrlm_core.train("ngram", text.train, order=2), lrlm_core.train("rnn", text.train, epochs=2, hidden=16)]
    grid = [lrlm_core.evaluate(lrlm_core.mix(parts, weights=[w, 50 - w]), text.valid).perplexity for w in range(51)]
    mixture = lrlm_core.mix(parts, valid=text.valid)
    assert mixture.weights[0] == pytest.approx(np.argmin(grid) / 50, abs=0.02)
    assert lrlm_core.evaluate(mixture, text.valid).perplexity <= min(grid) * (1 + 1e-6)


def test_rescoring(lrlm, files):
    lrlm_core.train("ngram", TINY).save("m.lm")
    Path("nbest").write_text("a-b-1 ngiya qqq\na-b-2 ngiya ekhaya\na-b-3\nc-1 ngiya ekhaya\nc-2 uya emsebenzini\n")
    Path("ac").write_text("a-b-1 0\na-b-2 5\na-b-3 500\nc-1 100\nc-2 0\n")
    Path("truth").write_text("a-b ngiya ekhaya\nc uya khona manje\n")
    done = lrlm("rescore", "m.lm", "nbest", "--ac-cost", "ac", "--references", "truth")
    assert done.stdout == "a-b ngiya ekhaya\nc uya emsebenzini\n"
    assert "40.00% (first pass 80.00%, oracle 40.00%)" in done.stderr
    result = lrlm_core.rescore("m.lm", "nbest", lm_cost="ac", old_lm_share=1)
    assert result.best["a-b"] == "ngiya qqq"
    assert result.costs["c-1"] == pytest.approx(-math.log(10) * lrlm_core.score("m.lm", ["ngiya ekhaya"]).log_prob)
    with pytest.raises(LrlmError, match="no number for the hypothesis a-b-2"):
        lrlm_core.rescore("m.lm", "nbest", ac_cost=["a-b-1 0"])


def test_edit_distance():
    assert word_errors(["k i t t e n", "", "i s t t i n g"], "s i t t i n g") == [3, 7, 2]
