"""A published split, the user's own models, and another tool's scores."""

import json
import math
from importlib.util import find_spec

import pytest

import lrlm_core
from lrlm_core import LrlmError
from lrlm_core.study.config import parsing
from lrlm_core.study.running.plan import Plan
from lrlm_core.text.artificial import Language
from studies import Study

pytestmark = pytest.mark.xdist_group("own")
LINES = Language("isolating", 5000, 4).text().splitlines()  # With capitals and punctuation, which must stay.
PARTS = {"train": [*LINES[80:], *LINES[100:110], LINES[0]], "valid": LINES[40:80], "test": LINES[:40]}
CORPUS = {"name": "x", "path": "train.txt", "valid": "valid.txt", "test": "test.txt", "prepare": False}
NEURAL = [{"family": "lstm", "unit": "char", "hidden": 16, "epochs": 1}] if find_spec("torch") else []


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    for name, lines in PARTS.items():
        (folder / f"{name}.txt").write_text("\n".join(lines) + "\n")
    (folder / "words.txt").write_text("\n".join(sorted(set(" ".join(LINES).split()))))
    theirs = lrlm_core.score(lrlm_core.train("ngram", PARTS["train"], unit="char", order=2), PARTS["test"])
    (folder / "theirs.tsv").write_text("\n".join(["log10", *map(str, theirs.sentence_log_probs)]))
    models = [
        {"family": "ngram", "unit": "bpe:80", "order": [2, 4], "smoothing": "fitted-kneser-ney"},
        {"name": "closed", "family": "ngram", "vocabulary": "words.txt", "min-counts": 1},
        {"name": "my RNN", "family": "rnn", "hidden": 8, "learning_rate": "5e-2"},
        {"name": "theirs", "scores": "theirs.tsv"},
        *NEURAL,
    ]
    config = {"name": "t", "preset": "own", "corpora": [CORPUS], "models": models, "final": {"seeds": 1}}
    study = Study(folder, config | {"ngram": {"orders": [1, 2, 3]}})
    study.run()
    study.rows, study.theirs = {row["model"]: row for row in study.table("models")}, theirs
    return study


@pytest.mark.parametrize(
    ("name", "family", "options"),
    [
        (
            "ngram-bpe80-order4-fitted-kneser-ney",
            "ngram",
            {"unit": "bpe:80", "order": 4, "smoothing": "fitted-kneser-ney"},
        ),
        ("my RNN", "rnn", {"hidden": 8, "learning_rate": 0.05}),
        ("closed", "ngram", {"vocabulary": " ".join(LINES).split()}),
    ],
)
def test_a_published_split_gives_just_what_the_toolkit_gives(name, family, options, study):
    model = lrlm_core.train(family, PARTS["train"], valid=PARTS["valid"], **options)
    expected = lrlm_core.evaluate(model, PARTS["test"]).perplexity
    final = {row["model"]: row for row in study.table("final")}
    assert [float(rows[name]["perplexity"]) for rows in (study.rows, final)] == pytest.approx([expected] * 2, rel=1e-7)


def test_there_is_one_round_nothing_is_dropped_and_what_the_parts_share_is_reported(study):
    assert {row["round"] for row in study.rows.values()} == {"1"} and len(study.table("models")) == 5 + len(NEURAL)
    assert int(study.table("corpora")[0]["sentences"]) == sum(map(len, PARTS.values()))
    assert [(row["kind"], row["count"]) for row in study.table("cleaning")] == [("kept, as published", "1")]


def test_every_choice_is_made_on_the_validation_text(study):
    on_valid = {row["order"]: float(row["valid_perplexity"]) for row in study.table("ngram")}
    assert next(row for row in study.table("final") if row["model"] == "ngram")["order"] == min(
        on_valid, key=on_valid.get
    )
    spelt = {
        name: float(row["valid_bits_per_character"])
        for name, row in study.rows.items()
        if row["valid_bits_per_character"]
    }
    assert [row["model"] for row in study.table("final") if row["best"] == "True"] == [min(spelt, key=spelt.get)]
    best = lrlm_core.evaluate(study.results / "models" / "x" / "best.lm", PARTS["test"])
    assert best.perplexity == pytest.approx(float(study.rows[min(spelt, key=spelt.get)]["perplexity"]))


def test_the_round_s_model_is_not_trained_again(study):
    assert "validation perplexity" in next(study.results.glob("logs/x/scores/rnn/*/round1.scores.log")).read_text()
    assert "epoch" not in next(study.results.glob("logs/x/final/myRNN*/run1.scores.log")).read_text()


def test_the_tables_and_the_report_have_the_settings_that_ran(study):
    rnn = study.rows["my RNN"]
    assert (rnn["family"], rnn["hidden"], rnn["depth"], rnn["learning_rate"]) == ("rnn", "8", "8", "0.05")
    assert float(rnn["epochs"]) >= 1 and "depth 8" in study.page and "vocabulary words.txt" in study.page
    for row in (row for row in study.rows.values() if row["family"] == "lstm"):
        assert (row["hidden"], row["layers"], float(row["dropout"])) == ("16", "2", pytest.approx(0.17 / 18))
    assert parsing.parse(json.loads((study.results / "record.json").read_bytes())["config"]).models.entries


def test_another_tool_s_scores_reach_the_tables_the_intervals_and_the_report(study):
    assert float(study.rows["theirs"]["bits_per_character"]) == pytest.approx(study.theirs.bits_per_character)
    words = sum(len(line.split()) + 1 for line in PARTS["test"])
    assert math.log10(float(study.rows["theirs"]["perplexity"])) == pytest.approx(-study.theirs.log_prob / words)
    pairs = [row for row in study.table("differences") if "theirs" in (row["model"], row["baseline"])]
    assert {row["measure"] for row in pairs} == {"bits_per_character"} and len(pairs) == 3 + len(NEURAL)
    assert not [row for row in pairs if "my RNN" in row.values()]  # It leaves unknown words out.
    assert "theirs" in (study.results / "report" / "tables" / "models_differences.csv").read_text()


def test_scores_of_text_that_the_study_would_prepare_are_refused(study):
    config = study.config | {"name": "prepared", "corpora": [CORPUS | {"prepare": True}], "ngram": False}
    other = Study(study.folder, config | {"models": [{"name": "theirs", "scores": "theirs.tsv"}]})
    assert "Set `prepare: false`" in other.run(fails=True)


MINE = {"name": "m", "corpora": [{"name": "a", "path": "a.txt"}]}


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ([{"family": "lstm", "hiden": 3}], r"models\[0\]: lstm has no option hiden; did you mean hidden"),
        ([{"family": "lstn"}], "no model family 'lstn'"),
        ([{"family": "rnn", "hidden": [8, 0]}], "hidden is 0"),
        ([{"family": "rnn", "unit": "bpe:"}], "as in bpe:2000"),
        ([{"family": "lstm", "checkpoint": "c"}], "no place in a study"),
        ([{"family": "rnn"}, {"family": "rnn"}], "two are called"),
        ([{"family": "rnn", "name": "best"}], "uses the name 'best' itself"),
        ([{"name": "theirs", "scores": "s.tsv"}], "fixed test set"),
        ([{"scores": "s.tsv"}], "take a name"),
        ([{"family": "rnn", "corpora": "b"}], "'b', which is not one of the corpora"),
        ([{"family": "rnn", "hidden": list(range(1, 99)), "seed": list(range(99))}], "the limit is 1,000"),
    ],
)
def test_a_mistake_in_the_models_is_named(models, message):
    with pytest.raises(LrlmError, match=message):
        parsing.parse(MINE | {"models": models})


@pytest.mark.parametrize(("listed", "gpus"), [("gpu:a100:4", 1), ("(null)", 0)])
def test_a_job_asks_for_a_gpu_only_where_the_cluster_has_one(listed, gpus, tmp_path, monkeypatch):
    (tmp_path / "sinfo").write_text(f"#!/bin/sh\necho '{listed}'\n")
    (tmp_path / "sinfo").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    corpora = [{"name": "a", "generate": {"language": "isolating"}}]
    models = [{"family": "lstm", "device": ["auto", "cpu"]}, {"family": "rnn"}]

    def asked(**more):
        plan = Plan(parsing.parse({"name": "m", "preset": "own", "corpora": corpora, "models": models} | more))
        return [job.gpus for output, job in plan.jobs.items() if output.endswith("round1.scores")]

    assert asked() == [gpus, 0, 0] and asked(gpus=False) == [0, 0, 0] and asked(gpus=True) == [1, 0, 0]
