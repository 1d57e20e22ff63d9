import math

import pytest
import sentencepiece
from hypothesis import given
from hypothesis import strategies as st

import lrlm_core
from lrlm_core.text.artificial import Language
from lrlm_core.text.vocabulary import Vocabulary, VocabularySettings, read_tokens

UNITS = ["char", "bpe:120", "unigram:120"]
ODD = ["ŉ … a▁b ▁ ▁▁x", "ǂa ḓuvha <unk> <0x41>", "x" * 10_000, "a\u00a0b \u200b"]


@pytest.fixture(scope="module", params=UNITS)
def vocabulary(request, text):
    return Vocabulary.fit(read_tokens([*text.train, "a▁b <unk> …"], None), VocabularySettings(request.param))[0]


@pytest.mark.parametrize("line", ODD, ids=range(len(ODD)))
def test_odd_text_round_trips(vocabulary, line):
    ids = vocabulary.ids_of(line)
    assert vocabulary.decode(ids) == line and min(ids) > 2


ANY_WORD = st.text(st.characters(min_codepoint=33, exclude_categories=["Cs"]), min_size=1)


@given(st.lists(ANY_WORD.filter(lambda word: word not in ("<s>", "</s>")), min_size=1))
def test_any_text_round_trips(vocabulary, words):
    assert vocabulary.decode(vocabulary.ids_of(" ".join(words))) == " ".join(words)


@pytest.mark.parametrize("family", ["ngram", "rnn"])
@pytest.mark.parametrize("unit", UNITS)
def test_bits_per_character_pay_for_everything_and_count_line_ends(family, unit, text, tmp_path):
    lrlm_core.train(family, text.train, valid=text.valid, unit=unit, **({"hidden": 8} if family == "rnn" else {})).save(
        tmp_path / "m"
    )
    lines = [*text.test, "ǂé"]
    scores = lrlm_core.evaluate(tmp_path / "m", lines)
    bits = -float(scores.log_probs.astype(float).sum()) / math.log10(2)
    assert scores.oov_tokens == 0 and math.isfinite(bits)
    assert scores.bits_per_character == pytest.approx(bits / len("\n".join([*lines, ""])))


def test_word_models_have_no_bits_per_character(text):
    assert "bits_per_character" not in lrlm_core.evaluate(lrlm_core.train("ngram", text.train), text.test).summary()


def test_the_size_asked_for_leaves_out_the_bytes(text):
    vocabulary = lrlm_core.train("ngram", text.train, unit="bpe:120").vocabulary
    assert (vocabulary.unit, len(vocabulary)) == ("bpe:120", 120 + 256)


@pytest.mark.parametrize("unit", ["bpe:8000", "unigram:8000", "bpe:2"])
def test_a_size_that_does_not_fit_is_changed_and_reported(unit, lrlm, files, text):
    done = lrlm("train", "ngram", "-", "-o", "m.lm", "--unit", unit, stdin="\n".join(text.train[:50]))
    assert f"gave {lrlm_core.load('m.lm').vocabulary.unit} for {unit}" in done.stderr


@pytest.mark.parametrize("unit", ["bpe:300", "unigram:300"])
def test_fitting_on_counts_gives_the_pieces_of_the_running_text(unit, monkeypatch):
    lines = lrlm_core.prepare(Language("agglutinating", 5000, 1).text().splitlines())
    from_counts = lrlm_core.train("ngram", lines, unit=unit, order=1).vocabulary.words
    train, words = sentencepiece.SentencePieceTrainer.train, [f" {word}" for word in sorted(" ".join(lines).split())]
    running = {"sentence_iterator": iter(words), "input_format": "text"}
    monkeypatch.setattr(sentencepiece.SentencePieceTrainer, "train", lambda **options: train(**options | running))
    assert lrlm_core.train("ngram", lines, unit=unit, order=1).vocabulary.words == from_counts
