"""Intervals cover what they claim to, and every claim follows from its table."""

import json
import math
import shutil
import subprocess
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lrlm_core
from lrlm_core.evaluation.bootstrap import Bootstrap
from lrlm_core.study.analysis.over_rounds import as_chosen, over_rounds
from lrlm_core.study.report import exports, wording
from lrlm_core.study.report.blocks import Table
from lrlm_core.study.stages.final.analysis import against
from lrlm_core.study.stages.verdict import answers
from lrlm_core.study.stages.verdict.jobs import objection
from lrlm_core.study.stages.verdict.jobs import verdict as verdict_of
from lrlm_core.text import copies
from lrlm_core.text.artificial import Language
from lrlm_core.text.vocabulary import read_tokens
from studies import BARE, Study, variants, write_corpus

RAW = Language("isolating", 12_000, 2).text().splitlines()
NAN = math.nan


def in_documents(sizes):
    starts = set(np.cumsum([0, *sizes]).tolist())
    return [f"\n{line}" if index in starts else line for index, line in enumerate(RAW[: sum(sizes)])]


@pytest.mark.parametrize(("documents", "inequality"), [(200, 0.3), (20, 0.3), (6, 0.1), (60, 1.0), (200, 1.5)], ids=str)
def test_intervals_cover_about_95_percent(documents, inequality):
    """Each document has an effect of its own, and each sentence more noise. The true ratio is one half."""
    random, covered = np.random.default_rng(1), []
    for trial in range(400):
        groups = np.repeat(np.arange(documents), np.ceil(6 * random.lognormal(0, inequality, documents)).astype(int))
        lengths = random.integers(5, 30, len(groups))
        costs = lengths * (0.5 + random.normal(0, 0.05, documents)[groups] + random.normal(0, 0.1, len(groups)))
        bootstrap = Bootstrap(groups, lengths, 200, trial)
        _, low, high = bootstrap.interval(bootstrap.ratios([costs], lengths)[0])
        covered += [] if math.isnan(low) else [low < 0.5 < high]
    assert len(covered) > 300 and 0.92 < np.mean(covered) < 0.98


def test_intervals_over_rounds_allow_for_shared_training_text():
    """Rounds that share training text are correlated by about the share that each tests on (Nadeau and Bengio)."""
    random, shared = np.random.default_rng(1), 1 / 9
    changes = random.normal(0, shared**0.5, (300, 1)) + random.normal(0, (1 - shared) ** 0.5, (300, 10))
    rows = pd.DataFrame(
        {"corpus": corpus, "model": model, "round": number, "folds": 10, "perplexity": 100 + model * change}
        for corpus, own in enumerate(changes)
        for model in (0, 1)
        for number, change in enumerate(own)
    )
    found = over_rounds(rows, "model", "first").dropna(subset="low")
    assert 0.92 < ((found["low"] < 0) & (found["high"] > 0)).mean() < 0.98


@pytest.mark.parametrize(
    ("other", "said"),
    [
        ([110, 111, 110.5], "is clear"),
        ([90, 125, 101], "is not clear"),
        ([90, 90.5, 91], "is not clear"),
        ([110], "no interval"),
    ],
)
def test_a_setting_is_chosen_on_validation_text_and_tested_on_the_test_folds(other, said):
    figures = [(1, 5, [100] * len(other)), (2, 6, other)]
    rows = pd.DataFrame(
        {"corpus": "c", "model": "m", "order": order, "round": number, "valid_perplexity": valid, "perplexity": test}
        for order, valid, tests in figures
        for number, test in enumerate(tests)
    )
    summary = over_rounds(rows.assign(folds=10), "order", "best").query("best").set_index("corpus")
    assert summary["order"].tolist() == [1] and as_chosen(rows).tolist() == [100]
    assert said in wording.support(summary["lead"])


@pytest.mark.parametrize(
    ("low", "high", "verdict", "duel", "saving"),
    [
        (-9, -1, "clearly better", "the clear winner is the RNN", "it is clearly the best"),
        (1, 9, "clearly worse", "the clear winner is the n-gram", "it is clearly behind the RNN"),
        (-9, 1, "not clearly different", "neither is clearly better", "no model is clearly the best"),
        (NAN, NAN, "not clearly different", "allows no verdict", "too little text"),
    ],
)
def test_each_claim_follows_from_its_interval(low, high, verdict, duel, saving):
    row = {"corpus": "c", "model": "rnn", "baseline": "ngram", "percent": -4.0, "low": low, "high": high}
    row |= {"objection": NAN, "measure": "perplexity", "ngram": "5-gram on words"}
    assert answers.gain(row).startswith(verdict) and answers.gain(row | {"objection": "Too little."}) == "no verdict"
    assert duel in wording.outcome(pd.Series(row))
    assert saving in wording.standing(pd.DataFrame([row]).set_index("corpus"), higher_is_better=True)["c"]


def test_a_difference_can_be_turned_round():
    pair = {"model": "a", "baseline": "b", "measure": "perplexity", "percent": 25, "low": 0, "high": 100}
    assert against([pair], "a") == [pair | {"model": "b", "baseline": "a", "percent": -20, "low": -50, "high": 0}]
    assert against([pair], "b") == [pair] and against([pair], "c") == []


@pytest.mark.parametrize(
    ("lines", "options", "said"),
    [
        (RAW[:30], {}, "too little"),
        (in_documents([8] * 80), {"test": RAW[700:], "by": "document"}, "too few or too unequal"),
        (in_documents([60] * 11), {"by": "document", "folds": 10}, "too few or too unequal"),
        (
            in_documents([700, *[3] * 60])[700:],
            {"test": in_documents([600, *[2] * 40]), "by": "document"},
            "too few or too unequal",
        ),
        (RAW, {"test": Language("agglutinating", 1000, 1).text().splitlines()}, "another language"),
        (in_documents([8] * 100), {"by": "document"}, None),
    ],
)
def test_there_is_no_verdict_without_evidence(lines, options, said, tmp_path):
    found = objection(variants(tmp_path, lines, **options)[0])
    assert said in found if said else found is None


@pytest.mark.parametrize(("sizes", "by_document"), [([8] * 60, True), ([60] * 11, False), ([600, *[2] * 60], False)])
def test_text_is_split_by_document_where_that_leaves_enough_evidence(sizes, by_document, tmp_path):
    corpus = variants(tmp_path, in_documents(sizes), by="auto", holdout=True, folds=10)[0]
    assert corpus.in_documents == by_document and objection(corpus) is None
    assert len(corpus.round(1)[0]) > 0.7 * sum(sizes) and sum(map(len, corpus.round(1))) == len(corpus.tokens)


@pytest.mark.parametrize("ending", ["{}", " {}", " item-{}"])
def test_near_copies_stay_on_one_side(ending, tmp_path):
    stems = [line for line in dict.fromkeys(lrlm_core.prepare(RAW)) if line.count(" ") > 1][:200]
    corpus = variants(tmp_path, [stem + ending.format(digit) for digit in range(3) for stem in stems])[0]
    assert (
        len(corpus.tokens) == 600
        and len(set(zip(corpus.split.sentences % 200, corpus.split.parts, strict=True))) == 200
    )


@given(st.lists(st.lists(st.sampled_from(["a", "b", "7"]), min_size=1, max_size=9), min_size=2, max_size=8))
def test_near_copies_are_those_that_a_plain_search_finds(sentences):
    def forms(words):
        places = (place for place, word in enumerate(words) if len(words) >= (3 if word == "7" else 7))
        return {tuple(words), *((*words[:place], *words[place + 1 :]) for place in places)}

    lines, order = list(map(" ".join, sentences)), np.arange(len(sentences))[::-1]
    expected = list(range(len(sentences)))
    for earlier, later in combinations(range(len(sentences)), 2):
        expected[earlier] = later if forms(sentences[earlier]) & forms(sentences[later]) else expected[earlier]
    for place in order:
        expected[place] = expected[expected[place]]
    found = copies.first_near_copies(read_tokens(lines, None), copies.first_copies(lines, order), order)
    assert found.tolist() == expected


def test_the_best_smoothing_ships_and_a_unigram_has_the_order_that_kenlm_needs(tmp_path):
    write_corpus(tmp_path / "a.txt", 1)
    smoothing = {"methods": ["additive", "fitted-kneser-ney"], "order": 1, "fractions": 1, "rounds": 1}
    stages = {"ngram": {"orders": 3, "smoothing": "additive"}, "smoothing": smoothing, "rnn": False}
    study = Study(tmp_path, BARE | stages | {"corpora": [{"name": "a", "path": "a.txt"}]})
    study.run()
    chosen = json.loads((study.results / "work" / "a" / "selection.json").read_bytes())["models"]["ngram"]["settings"]
    best = min(study.table("smoothing"), key=lambda row: float(row["perplexity"]))
    assert (chosen["order"], chosen["smoothing"]) == (1, best["smoothing"])
    assert lrlm_core.load(study.results / "models" / "a" / "ngram.arpa").order == 2


@pytest.mark.parametrize(
    ("name", "engine"), [("Français", "pdflatex"), ("Tshivenḓa", "lualatex"), ("አማርኛ", "lualatex")]
)
def test_latex_tables_fit_a_two_column_article_with_the_engine_that_they_name(name, engine, tmp_path):
    cells = pd.DataFrame({f"Column {number}": ["−1,234.5 [1,200.0, 1,300.0] ±0.5"] for number in range(6)}, [name])
    tables = [exports.latex(Table("t", "A caption.", own.rename_axis("corpus"))) for own in (cells, cells.iloc[:, :1])]
    assert all(table.lower().startswith(f"% compile with {engine}") for table in tables)
    if not shutil.which(engine):
        pytest.skip(f"{engine} is not installed")
    packages = tables[0][tables[0].index("\\usepackage") : tables[0].index("}") + 1]
    body = "\\begin{document}\nText.\n" + "".join(tables) + "\\end{document}"
    (tmp_path / "a.tex").write_text(f"\\documentclass[twocolumn]{{article}}{packages}{body}")
    subprocess.run([engine, "-halt-on-error", "a.tex"], cwd=tmp_path, check=True, capture_output=True)
    log = (tmp_path / "a.log").read_text(errors="replace")
    assert "Overfull" not in log and "Missing character" not in log


@pytest.mark.parametrize(("value", "shown"), [(-0.04, "0.0%"), (0.04, "0.0%"), (-0.06, "−0.1%"), (0.06, "+0.1%")])
def test_a_change_that_rounds_to_nothing_has_no_sign(value, shown):
    assert wording.signed_percent(value) == shown


@pytest.mark.parametrize(("damaged", "is_said"), [(10, False), (50, True)])
def test_damage_is_weighed_against_all_the_text_that_was_read(damaged, is_said, tmp_path):
    lines = Language("isolating", 30_000, 1).text().splitlines()[:1000]
    marked = [f"{line} &amp;" if number < damaged else line for number, line in enumerate(lines)]
    variants(tmp_path, marked, max_words=1500)
    (tmp_path / "used").write_text('{"row": {}}')
    (row,) = verdict_of(tmp_path / "strip", tmp_path / "split", tmp_path / "used", {})
    assert (f"HTML tags or entities ({damaged})" in (row["cautions"] or "")) == is_said
