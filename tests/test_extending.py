"""The stage and the family of docs/architecture.md, each added to a copy of lrlm as one module and one line."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import lrlm_core
from lrlm_core import families
from lrlm_core.model import Model
from lrlm_core.text.tokens import BOS
from studies import ROOT, Study, copy_of_lrlm, write_corpus

pytestmark = pytest.mark.xdist_group("extending")
PAGE = (ROOT / "docs" / "architecture.md").read_text()


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extended")
    environment = copy_of_lrlm(folder / "lrlm")
    for source, name in re.findall(r"```python\n(# (lrlm_core/\S+)\n.*?)```", PAGE, re.DOTALL):
        (folder / "lrlm" / name).write_text(source)
    stage, family = re.findall(r'`("\w+": "lrlm_core\.\S+")`', PAGE)
    for name, before, line in (("study/stages/__init__.py", '"depth":', stage), ("families.py", '"rnn":', family)):
        file = folder / "lrlm" / "lrlm_core" / name
        file.write_text(file.read_text().replace(before, f"{line}, {before}"))
    write_corpus(folder / "a.txt", 1)
    config = {
        "name": "t",
        "preset": "own",
        "corpora": [{"name": "a", "path": "a.txt"}],
        "split": {"folds": 4, "rounds": 2},
        "cutoffs": {"counts": [1, 3]},
        "models": [{"family": "unigram", "unit": "char", "pseudocount": [0.1, 50]}],
    }
    study = Study(folder, config, env=environment)
    study.run()
    return study


def test_a_new_stage_has_a_key_a_target_a_table_statistics_and_a_section(study):
    rows = study.table("cutoffs")
    assert [(row["min_counts"], row["round"]) for row in rows] == [
        ("1,1", "1"),
        ("1,3", "1"),
        ("1,1", "2"),
        ("1,3", "2"),
    ]
    assert "Nothing to be done" in study.run("cutoffs")
    assert "1,3" in (study.results / "statistics" / "cutoffs.csv").read_text()
    assert "Count cut-offs" in study.page and (study.results / "report" / "figures" / "cutoffs.pdf").exists()


def test_a_new_family_runs_in_a_study_with_its_options(study):
    figures = {(row["family"], row["pseudocount"], row["round"]): row for row in study.table("models")}
    for number in "12":
        light, heavy = (float(figures["unigram", count, number]["bits_per_character"]) for count in ("0.1", "50.0"))
        assert light < heavy
    assert [row["best"] for row in study.table("final")] == ["True", "False"] and "pseudocount 50" in study.page


def test_and_on_the_command_line(study, lrlm):
    where = {"cwd": study.folder, "env": study.env}
    assert "added to each token's count" in lrlm("train", "unigram", "--help", **where).stdout
    (study.folder / "tiny.txt").write_text("a a b\n")
    lrlm("train", "unigram", "tiny.txt", "--pseudocount", "2", "-o", "u.lm", **where)
    perplexity = json.loads(lrlm("eval", "u.lm", "tiny.txt", "--json", **where).stdout)["perplexity"]
    assert perplexity == pytest.approx((4 * 4 * 3 * 3 / 12**4) ** -0.25)  # Of 12 counts: a has 4, b and the end 3.
    assert "bits_per_character" in lrlm("eval", "results/t/models/a/best.lm", "a.txt", **where).stdout


class Uniform(Model):
    """The least that a family must give."""

    family = "uniform"

    @classmethod
    def fit(cls, training, settings):
        return cls(training.vocabulary, info={})

    def log_probs(self, ids):
        return np.where(ids == BOS, -np.inf, -np.log10(len(self.vocabulary) - 1)).astype(np.float32)

    def step(self, states, tokens):
        return list(states), np.tile(self.log_probs(np.arange(len(self.vocabulary))), (len(states), 1))

    def arrays(self):
        return {}

    @classmethod
    def restore(cls, vocabulary, info, arrays):
        return cls(vocabulary, info)


class Counting(Uniform):
    """Scores each token by how many it has been given before it."""

    family, looks_back = "counting", "document"

    def log_probs(self, ids):
        return -np.arange(len(ids), dtype=np.float32)


def test_a_family_with_no_options_can_be_registered_by_a_program(monkeypatch, tmp_path):
    monkeypatch.setitem(families.TRAINABLE, "uniform", f"{__name__}:Uniform")
    lrlm_core.train("uniform", ["a b"]).save(tmp_path / "m")
    assert lrlm_core.evaluate(tmp_path / "m", ["b a"]).perplexity == pytest.approx(4)


def test_a_model_that_looks_back_is_given_one_document_at_a_time(monkeypatch, tmp_path):
    monkeypatch.setitem(families.TRAINABLE, "counting", f"{__name__}:Counting")
    model = lrlm_core.train("counting", ["a b"])
    scores = lrlm_core.evaluate(model, ["a", "b", "", "a b"])
    assert (-scores.log_probs).tolist() == [0, 1, 2, 3, 0, 1, 2] and scores.signature.endswith("|context:document")
    for name, text in (("1.txt", "a\n\nb\n"), ("2.txt", "a\n")):  # In a folder, only a file starts a document.
        Path(tmp_path, name).write_text(text)
    assert (-lrlm_core.evaluate(model, tmp_path).log_probs).tolist() == [0, 1, 2, 3, 0, 1]
    mixture = lrlm_core.mix([model, lrlm_core.train("ngram", ["a b"])], weights=[1, 0])
    assert -lrlm_core.evaluate(mixture, tmp_path).log_probs == pytest.approx([0, 1, 2, 3, 0, 1], abs=1e-6)
