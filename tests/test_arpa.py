import gzip
import re
import shutil
import subprocess
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from helpers import distribution

import lrlm_core
from lrlm_core import LrlmError
from studies import ROOT

ARPA = """\\data\\
ngram 1=5
ngram 2=3

\\1-grams:
-99\t<s>\t-0.25
-1.5\t<unk>\t0
-0.5\t</s>\t0
-0.75\ta\t-0.125
-1\tb\t0

\\2-grams:
-0.1\t<s> a
-0.2\ta b
-3e-1\tb </s>

\\end\\
"""
BY_HAND = [-0.1, -0.2, -0.3, -0.25 - 1, -0.75, -0.125 - 0.5]
FORMS = {
    "as it is": ARPA,
    "preamble": "made by some tool\n\n" + ARPA,
    "spaces": ARPA.replace("\t", "  ").replace("=", " = "),
    "crlf and bom": "\ufeff" + ARPA.replace("\n", "\r\n"),
    "Kaldi's <UNK>": ARPA.replace("<unk>", "<UNK>"),
    "no back-offs": ARPA.replace("\t0\n", "\n"),
    "empty top order": ARPA.replace("2=3", "2=3\nngram 3=0").replace("\\end", "\\3-grams:\n\n\\end"),
    "no <unk>": ARPA.replace("1=5", "1=4").replace("-1.5\t<unk>\t0\n", ""),
    "blank lines, no last newline": ARPA.replace("a b\n", "a b\n\n\n").strip(),
    "another order of lines": ARPA.replace("-0.1\t<s> a\n", "").replace("b </s>\n", "b </s>\n-0.1\t<s> a\n"),
}


def read(tmp_path, content):
    (tmp_path / "model.arpa").write_bytes(content.encode())
    return lrlm_core.load(tmp_path / "model.arpa")


@pytest.mark.parametrize("form", FORMS)
def test_arpa_is_read_in_every_form(form, tmp_path):
    model = read(tmp_path, FORMS[form])
    assert lrlm_core.score(model, ["a b", "b a"]).log_probs == pytest.approx(BY_HAND)
    assert -np.inf < lrlm_core.score(model, ["z"]).log_probs[0] < -1.5


def test_an_ngram_whose_context_is_not_listed_is_still_used(tmp_path):
    content = ARPA.replace("2=3", "2=3\nngram 3=1").replace("\\end", "\\3-grams:\n-0.05\tb a b\n\\end")
    assert lrlm_core.score(read(tmp_path, content), ["b a b"]).log_probs == pytest.approx([-1.25, -0.75, -0.05, -0.3])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ARPA[: ARPA.index("a b") + 2], "line 14: the file is cut short"),
        (ARPA.replace("2=3", "2=4"), "line 17: the header promises 4 2-grams, but 3"),
        (ARPA.replace("1=5", "1=99999999999999"), "line 12: the header promises"),
        (ARPA.replace("a b", "a c"), "line 14: .*not among the 1-grams"),
        (ARPA.replace("a b", "a"), "line 14: .*too few words"),
        (ARPA.replace("a b", "a b a"), "line 14: .*too many words"),
        (ARPA.replace("-0.2\t", "nan\t"), "line 14: .*log-probability"),
        (ARPA.replace("-0.2\t", "0.2\t"), "line 14: the log-probability is positive"),
        (
            ARPA.replace("a\t-0.125", "a\t50"),
            r"line 9: the back-off weight \+50 gives a word a probability of 3.16e\+49",
        ),
        (ARPA.replace("b </s>", "a b"), "line 15: .*twice"),
        ("some text\n", "not an ARPA file"),
    ],
)
def test_a_faulty_file_gets_an_error_with_its_line(content, message, tmp_path):
    with pytest.raises(LrlmError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize("name", ["model.arpa", "model.arpa.gz", "model.lm"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"order": 1},
        {"unk_below": 2},
        {"prepare": True},
        {"unit": "bpe:80"},
        {"smoothing": "stupid-backoff"},
        {"min_counts": "1,2"},
    ],
    ids=str,
)
def test_a_saved_model_scores_the_same(name, options, text, tmp_path):
    model = lrlm_core.train("ngram", [*text.train, "a\\b \\end\\ " + "é" * 5000], **options)
    model.save(tmp_path / name)
    loaded = lrlm_core.load(tmp_path / name)
    before, after = (lrlm_core.score(each, text.test) for each in (model, loaded))
    assert after.log_probs == pytest.approx(before.log_probs, abs=2e-6)
    assert (after.signature, loaded.normalised) == (before.signature, model.normalised)


@pytest.mark.parametrize("name", ["model.lm", "model.lm.gz", "model.arpabo"])
def test_arpa_is_read_by_its_contents(name, tmp_path):
    (tmp_path / name).write_bytes(gzip.compress(ARPA.encode()) if name.endswith("gz") else ARPA.encode())
    assert lrlm_core.score(tmp_path / name, ["a b", "b a"]).log_probs == pytest.approx(BY_HAND)


@pytest.mark.parametrize(
    "options", [{"text": ["a <UNK> b", "b a"]}, {"text": ["a z b", "b a"], "vocabulary": ["a", "b", "<UNK>"]}]
)
def test_kaldis_unknown_word_is_the_unknown_word_and_keeps_its_spelling(options, tmp_path):
    model = lrlm_core.train("ngram", **options)
    model.save(tmp_path / "first.arpa")
    lrlm_core.load(tmp_path / "first.arpa").save(tmp_path / "second.arpa")
    written = (tmp_path / "second.arpa").read_text()
    assert "a <UNK> b" in written and "<unk>" not in written
    scores = [
        lrlm_core.score(each, [f"a {word} b"]).log_probs
        for each in (model, tmp_path / "second.arpa")
        for word in ("<UNK>", "q")
    ]
    assert np.ptp(scores, axis=0).max() < 1e-6 and scores[0][1] > -1


@pytest.mark.parametrize("options", [{"order": 1}, {"min_counts": "1,9"}])
def test_a_model_of_text_with_unk_keeps_its_perplexity(options, tmp_path):
    (model := lrlm_core.train("ngram", ["a <unk> b", "b a"] * 3, **options)).save(tmp_path / "m.arpa")
    before, after = (lrlm_core.evaluate(each, ["a <unk> z b"]).perplexity for each in (model, tmp_path / "m.arpa"))
    assert after == pytest.approx(before)


def test_a_missing_suffix_is_written_with_no_change_in_scores(tmp_path):
    content = ARPA.replace("2=3", "2=3\nngram 3=1").replace("\\end", "\\3-grams:\n-0.05\ta b a\n\\end")
    (model := read(tmp_path, content)).save(tmp_path / "whole.arpa")
    assert "-0.7500000\tb a\n" in (tmp_path / "whole.arpa").read_text()
    lines = ["a b a", "b a b", "a b a b"]
    expected = lrlm_core.score(model, lines).log_probs
    assert lrlm_core.score(tmp_path / "whole.arpa", lines).log_probs == pytest.approx(expected)
    if find_spec("kenlm"):
        theirs = import_module("kenlm").Model(str(tmp_path / "whole.arpa"))
        assert [score for line in lines for score, _, _ in theirs.full_scores(line)] == pytest.approx(expected)


def test_a_subword_models_comment_has_short_lines(text, files):
    lrlm_core.train("ngram", text.train, unit="bpe:3000", order=2).save("m.arpa")
    assert max(map(len, Path("m.arpa").read_bytes().splitlines())) < 1024
    if shutil.which("irstlm"):
        subprocess.run("irstlm compile-lm m.arpa m.blm", shell=True, check=True, capture_output=True)


SRILM_ROWS = re.findall(
    r"(?m)^\| `ngram-count( -[^`]*|)` \| `(--order[^`]*)` \|", (ROOT / "docs" / "toolkit.md").read_text()
)


@pytest.mark.skipif(not shutil.which("ngram-count"), reason="SRILM is not on PATH")
@pytest.mark.parametrize(("theirs", "ours"), SRILM_ROWS)
def test_each_row_of_the_manual_gives_srilms_perplexity(theirs, ours, data, lrlm, tmp_path):
    train, test = (data / "splits" / f"tso.{part}.txt" for part in ("train", "test"))
    subprocess.run(["ngram-count", "-text", train, "-lm", tmp_path / "s", *theirs.split()], check=True)
    report = subprocess.check_output(["ngram", "-order", "9", "-lm", tmp_path / "s", "-ppl", test], text=True)
    lrlm("train", "ngram", train, "-o", tmp_path / "m", *ours.split())
    assert lrlm_core.evaluate(tmp_path / "m", test).perplexity == pytest.approx(
        float(re.findall(r"ppl= (\S+)", report)[0]), rel=2e-4
    )


def test_every_unigram_has_three_fields(text, tmp_path):
    lrlm_core.train("ngram", text.train, order=2).save(tmp_path / "model.arpa")
    unigrams = (tmp_path / "model.arpa").read_text().split("\\1-grams:\n")[1].split("\n\n")[0].splitlines()
    assert {line.count("\t") for line in unigrams} == {2}


def test_a_mixture_of_different_orders_and_vocabularies_exports_a_normalised_file(text, tmp_path):
    parts = [lrlm_core.train("ngram", text.train[:300], order=2), lrlm_core.train("ngram", text.train[300:], order=4)]
    mixture = lrlm_core.mix(parts, valid=text.valid)
    mixture.save(tmp_path / "mixture.arpa")
    merged = lrlm_core.load(tmp_path / "mixture.arpa")
    assert set(merged.vocabulary.words) == {word for part in parts for word in part.vocabulary.words}
    for model in (mixture, merged):
        for line in (*text.test[:5], text.train[0], text.train[-1]):
            assert distribution(model, " ".join(line.split()[:3])).sum() == pytest.approx(1, abs=1e-4)
    listed = text.train[-20:]
    assert lrlm_core.score(merged, listed).log_probs == pytest.approx(
        lrlm_core.score(mixture, listed).log_probs, abs=1e-5
    )


@pytest.mark.parametrize("order", range(2, 7))
@pytest.mark.parametrize("change", ["none", "pruned", "cut off", "mixed", "prepared"])
def test_kenlm_gives_our_scores(order, change, text, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    cutoffs = "1,1,2" if change == "cut off" else "1"
    model = lrlm_core.train("ngram", text.train, order=order, prepare=change == "prepared", min_counts=cutoffs)
    model = lrlm_core.prune(model, 1e-5) if change == "pruned" else model
    model = (
        lrlm_core.mix([model, lrlm_core.train("ngram", text.valid, order=2)], weights=[3, 1])
        if change == "mixed"
        else model
    )
    model.save(path := str(tmp_path / "model.arpa"))
    theirs = [score for line in text.test for score, _, _ in kenlm.Model(path).full_scores(line)]
    assert lrlm_core.score(path, text.test).log_probs == pytest.approx(theirs, abs=1e-5)


def test_pyctcdecode_decodes_with_our_file(text, tmp_path):
    pytest.importorskip("kenlm")
    pyctcdecode = pytest.importorskip("pyctcdecode")
    model = lrlm_core.train("ngram", ["ab ba"] * 5, order=3, prepare=True)
    model.save(path := str(tmp_path / "model.arpa"))
    assert pyctcdecode.language_model.load_unigram_set_from_arpa(path) == set(model.vocabulary.words)
    sounds = np.log(
        np.array([[0, 0, 45, 55], [0, 0, 55, 45], [0, 100, 0, 0], [0, 0, 0, 100], [0, 0, 100, 0]]) / 100 + 1e-9
    )
    assert pyctcdecode.build_ctcdecoder(["", " ", "a", "b"], path, alpha=2).decode(sounds) == "ab ba"


@pytest.mark.parametrize("order", [2, 3, 5])
def test_pocketsphinx_gives_our_scores(order, text, tmp_path):
    pocketsphinx = pytest.importorskip("pocketsphinx")
    model = lrlm_core.train("ngram", text.train, order=order, prepare=True)
    model.save(path := str(tmp_path / "model.arpa"))
    logs = pocketsphinx.LogMath()
    theirs, words = pocketsphinx.NGramModel(pocketsphinx.Config(), logs, path), text.train[0].split()[:4]
    ours = lrlm_core.score(model, [" ".join(words)]).log_probs[3]
    assert logs.log_to_log10(theirs.prob([*words[::-1], "<s>"][:order])) == pytest.approx(ours, abs=0.01)


@pytest.mark.skipif(not shutil.which("lmplz"), reason="KenLM is not on PATH")
def test_a_file_from_lmplz_scores_like_our_own_model(text, files):
    subprocess.run("lmplz -o 3 -S 50M -T . < train.txt > theirs.arpa", shell=True, check=True, capture_output=True)
    ours = lrlm_core.evaluate(lrlm_core.train("ngram", text.train, order=3), text.test)
    assert lrlm_core.evaluate("theirs.arpa", text.test).perplexity == pytest.approx(ours.perplexity, rel=1e-3)


@pytest.mark.skipif(not shutil.which("irstlm"), reason="IRSTLM is not on PATH")
def test_a_file_from_irstlm_has_the_perplexity_that_irstlm_reports(text, files):
    Path("marked.txt").write_text("".join(f"<s> {line} </s>\n" for line in text.train))
    command = "irstlm tlm -tr=marked.txt -n=3 -lm=wb -o=theirs.arpa && irstlm compile-lm theirs.arpa --eval=marked.txt"
    report = subprocess.run(command, shell=True, check=True, capture_output=True, text=True).stdout
    theirs = float(report.split("PP=")[1].split()[0])
    assert lrlm_core.evaluate("theirs.arpa", "marked.txt").perplexity == pytest.approx(theirs, abs=0.01)
