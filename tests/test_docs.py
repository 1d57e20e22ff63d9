"""The examples in the README and docs/ run. Blocks marked `console` install things; test_on_demand.py covers those."""

import doctest
import inspect
import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml
from speech import write_speech

import lrlm_core
from lrlm_core.model import Model, Settings, option
from lrlm_core.ngram.smoothing import METHODS
from lrlm_core.rnn.recipes import RECIPES
from lrlm_core.study.config import parsing as config
from lrlm_core.study.config import schema
from lrlm_core.text.artificial import Language
from studies import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    return re.findall(r"^```(sh|python|yaml)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_run(page, files, text):
    """Studies are only planned here, and `choose` has a few seconds."""
    Path("articles").mkdir()
    Path("articles/1.txt").write_text(Language("isolating", 3000, 1).text().replace(".\n", ". "))
    Path("nbest.txt").write_text("utt-1 ngiya ekhaya\nutt-2 ngiya\n")
    Path("ac_cost.txt").write_text("utt-1 10\nutt-2 12\n")
    Path("references.txt").write_text("utt ngiya ekhaya\n")
    Path("transcripts.tsv").write_text("path\tsentence\na.mp3\tIşık iyi.\n")
    Path("vocab.json").write_text(json.dumps(dict(zip("|ışkiy", range(6), strict=True))))
    if page.name == "speech.md":
        write_speech(text)
        rows = (f"{number}.mp3\t{line.capitalize()}.\n" for number, line in enumerate(text.train))
        Path("transcripts.tsv").write_text("path\tsentence\n" + "".join(rows))
    if page.name == "study.md":
        Path("study.yaml").write_text("name: mine\ncorpora: [{name: a, path: train.txt}]")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in examples(page):
        if language == "yaml":
            assert config.parse(yaml.safe_load(code)).corpora
            continue
        code = code.replace("--minutes 30", "--minutes 0.1")
        if "lstm" in code and not find_spec("torch"):
            pytest.skip("PyTorch is not installed")
        command = (
            [sys.executable, "-c", code]
            if language == "python"
            else ["bash", "-ec", code.replace("lrlm study", "lrlm study --dry-run")]
        )
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


def test_every_config_key_method_and_recipe_is_documented():
    config.parse({"name": "x", "corpora": [{"name": "a", "path": "a"}]})  # Imports every stage.
    sections = [schema.Section]
    for section in sections:
        sections += (kind for kind in section.__subclasses__() if kind.__module__.startswith("lrlm_core"))
    documented = set(
        re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", (ROOT / "docs" / "config.md").read_text())))
    )
    assert {key for section in sections for key in section.model_fields} - {"entries"} <= documented
    assert not [name for name in (*METHODS, *RECIPES) if f"`{name}`" not in (ROOT / "docs" / "models.md").read_text()]


@pytest.mark.parametrize(
    "call",
    [*(getattr(lrlm_core, name) for name in lrlm_core.__all__[1:]), Model.save, Model.begin, Model.advance, option],
)
def test_every_public_call_documents_its_parameters_its_result_and_an_example_that_runs(call, files):
    for name in set(inspect.signature(call).parameters) - {"self"}:
        assert re.search(rf"^ +\**{name}: \S", call.__doc__, re.MULTILINE), name
    assert "Returns:" in call.__doc__
    names = {"lrlm": lrlm_core, "__name__": "builtins", "dataclass": dataclass, "Settings": Settings, "option": option}
    test = doctest.DocTestParser().get_doctest(call.__doc__, names, call.__name__, None, 0)
    outcome = doctest.DocTestRunner().run(test)
    assert outcome.attempted and not outcome.failed


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r'(?:\]\(|src=")([^)#"]+)', page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


@pytest.mark.parametrize("folder", sorted(ROOT.glob("docs/studies/*")), ids=lambda folder: folder.name)
def test_a_published_summary_is_whole_and_names_its_commit(folder):
    record = json.loads((folder / "record.json").read_bytes())
    assert {file.name for file in folder.iterdir()} == {*record["summary"], "README.md", "record.json"}
    assert re.fullmatch("[0-9a-f]{40}", record["commit"]) and config.parse(record["config"]).name == folder.name
