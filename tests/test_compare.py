import json
import math
from pathlib import Path

import numpy as np
import pytest

import lrlm_core
from lrlm_core import LrlmError
from lrlm_core.evaluation import scores as scoring
from lrlm_core.text.vocabulary import read_tokens


@pytest.fixture(scope="module")
def models(text):
    settings = {
        "words": {"order": 3},
        "unigrams": {"order": 1},
        "fewer words": {"unk_below": 2},
        "pieces": {"unit": "bpe:200"},
        "letters": {"unit": "char"},
    }
    return {name: lrlm_core.train("ngram", text.train, **options) for name, options in settings.items()}


def test_one_vocabulary_is_compared_in_perplexity_and_two_in_bits(models, text):
    for names, measure in ((["unigrams", "words"], "perplexity"), (["letters", "pieces"], "bits_per_character")):
        result = lrlm_core.compare({name: models[name] for name in names}, text.test)
        first, second = (getattr(lrlm_core.evaluate(models[name], text.test), measure) for name in names)
        assert result.measure == measure and [row.value for row in result.models] == pytest.approx([first, second])
        (difference,) = result.differences
        assert (difference.model, difference.percent) == (names[1], pytest.approx(100 * (second / first - 1)))
        assert difference.low < difference.percent < difference.high


def test_the_interval_is_that_of_a_plain_paired_bootstrap(models, text):
    first, second = (lrlm_core.score(models[name], text.test).sentence_log_probs for name in ("letters", "pieces"))
    draws = np.random.default_rng(7).integers(len(first), size=(4000, len(first)))
    plain = np.quantile(100 * (second[draws].sum(axis=1) / first[draws].sum(axis=1) - 1), [0.025, 0.975])
    (difference,) = lrlm_core.compare([models["letters"], models["pieces"]], text.test, resamples=4000).differences
    assert [difference.low, difference.high] == pytest.approx(plain, abs=0.05 * np.ptp(plain))


def test_documents_are_resampled_where_there_are_enough(models, text):
    for size, resampled in ((4, "documents"), (25, "sentences")):
        lines = [line for first in range(0, 100, size) for line in (*text.test[first : first + size], "")]
        assert lrlm_core.compare([models["letters"], models["pieces"]], lines).resampled == resampled


def test_a_word_model_that_knows_every_word_has_bits_per_character(models, text):
    seen = text.train[:50]
    result = lrlm_core.compare([models["words"], models["pieces"]], seen)
    bits = -lrlm_core.score(models["words"], seen).log_prob * math.log2(10) / sum(len(line) + 1 for line in seen)
    assert (result.measure, result.models[0].value) == ("bits_per_character", pytest.approx(bits))


@pytest.mark.parametrize(("other", "message"), [("pieces", "does not spell"), ("fewer words", "one --vocabulary")])
def test_a_word_model_that_skips_words_is_not_compared_with_another_vocabulary(other, message, models, text):
    with pytest.raises(LrlmError, match=message):
        lrlm_core.compare([models["words"], models[other]], text.test)


def test_other_things_that_cannot_be_compared(models, text):
    raw = [f"{line.capitalize()}." for line in text.test]
    stripping, keeping = (
        lrlm_core.train("ngram", raw, unit="char", prepare=True, punctuation=rule) for rule in ("strip", "keep")
    )
    zeros, scores_only = (
        lrlm_core.train("ngram", text.train, smoothing=name) for name in ("maximum-likelihood", "stupid-backoff")
    )
    for compared, lines, message in (
        ([stripping, keeping], raw, "do not score the same text"),
        ([models["words"], zeros], text.test, "probability of zero"),
        ([models["words"], scores_only], text.test, "needs probabilities"),
        ([models["words"], models["unigrams"]], text.test[:5], "has 5 sentences"),
        ([models["words"]], text.test, "two models or more"),
    ):
        with pytest.raises(LrlmError, match=message):
            lrlm_core.compare(compared, lines)


LAYOUTS = {
    "log10\n": lambda score: f"{score}",
    "\ufeffid,Nats\r\n": lambda score: f"x,{-score * math.log(10)}\r",
    "sentence\tbits\n": lambda score: f"a, b\t{-score * math.log2(10)}",
    "ln;id\n": lambda score: f"{score * math.log(10)};1",
    "": lambda score: f"a=3 2 -1.5\t</s>=2 1 -0.5\tTotal: {score} OOV: 0",  # KenLM's query.
}


@pytest.mark.parametrize("heading", LAYOUTS)
def test_a_file_of_scores_stands_for_its_model(heading, models, text, tmp_path):
    scores = lrlm_core.score(models["pieces"], text.test).sentence_log_probs.tolist()
    (tmp_path / "theirs").write_text(heading + "".join(f"{LAYOUTS[heading](score)}\n" for score in scores))
    direct, by_file = (
        lrlm_core.compare([models["letters"], other], text.test) for other in (models["pieces"], tmp_path / "theirs")
    )
    assert by_file.differences[0][2:] == pytest.approx(direct.differences[0][2:])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("-3.5\n" * 100, "does not say what its numbers are"),
        ("log10\n" + "-3.5\n" * 99, "has 99 scores, and the text has 100"),
        ("log10\n" + "3.5\n" * 100, "line 2: 3.5 is not a probability"),
        ("id;bits\n" + "1;3,5\n" * 100, "line 2: '3,5' is not a number"),
        ("log10\n" + "-3,5\n" * 100, "decimals with a point"),
        ("-3.500000\t4\t1\n" * 100, "100 unknown words"),
        ("", "has 0 scores"),
    ],
)
def test_a_doubtful_file_of_scores_is_refused(content, message, models, text, tmp_path):
    (tmp_path / "theirs").write_text(content)
    with pytest.raises(LrlmError, match=message):
        lrlm_core.compare([models["letters"], tmp_path / "theirs"], text.test)


def test_the_command_takes_what_lrlm_score_prints(models, lrlm, files):
    models["pieces"].save("pieces.lm")
    models["letters"].save("letters.arpa")
    Path("test.txt").write_text("\n" + Path("test.txt").read_text())
    Path("pieces.tsv").write_text(lrlm("score", "pieces.lm", "test.txt").stdout)
    arguments = "compare", "letters.arpa", "pieces.lm", "pieces.tsv", "--text", "test.txt"
    result = json.loads(lrlm(*arguments, "--json").stdout)
    assert result["models"][1]["value"] == pytest.approx(result["models"][2]["value"])
    first = result["differences"][0]
    better = "pieces.lm" if first["high"] < 0 else "letters.arpa" if first["low"] > 0 else "unclear"
    assert f"pieces.lm\tletters.arpa\t{first['percent']:+.2f}\t" in (printed := lrlm(*arguments).stdout)
    assert printed.splitlines()[6].endswith(better)


def test_saved_scores_line_up_at_words_whatever_the_unit(models, text, tmp_path):
    tokens = read_tokens(text.test, None)
    scoring.save(
        tmp_path / "s", {name: scoring.Scores.of(model, tokens).tied_to(tokens) for name, model in models.items()}, {}
    )
    saved = scoring.load(tmp_path / "s")[0]
    assert len({scores.wording for scores in saved.values()}) == 1
    assert {len(scores.word_log_probs) for scores in saved.values()} == {len(tokens.ids)}
    first_word = len(text.test[0].split()[0]) + 1  # Its letters, and the mark that starts it.
    assert saved["letters"].word_log_probs[0] == pytest.approx(saved["letters"].log_probs[:first_word].sum())
    assert (
        read_tokens(text.test[::-1], None).digest
        != tokens.digest
        == read_tokens(text.test + text.valid, None).select(np.arange(100)).digest
    )
