"""Running small real studies from tests."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from lrlm_core.study.corpus import SplitCorpus
from lrlm_core.study.jobs import corpora as preparing
from lrlm_core.study.running.user_files import corpus_files
from lrlm_core.text.artificial import Language

ROOT = Path(__file__).parents[1]
SPLIT = {"folds": 4, "evaluation_share": 0.1, "keep_repeats": False, "max_words": None, "seed": 1}
BARE = {
    "name": "t",
    "preset": "own",
    "report": False,
    "split": {"folds": 4, "rounds": 2},
    "ngram": {"orders": [1, 2]},
    "rnn": {"hidden": [4]},
    "interpolation": True,
    "final": {"seeds": 1, "resamples": 100},
}


def write_corpus(path, seed, words=3000):
    Path(path).write_text(Language("isolating", words, seed).text())


def planned_source(path):
    return {"files": corpus_files(str(path), Path("results/t")), "download": None, "member": None, "generate": None}


def copy_of_lrlm(folder):
    """One that a test may edit, and the environment in which it is the lrlm that runs."""
    for name in ("lrlm_core", "rules", "workflow", "reports", "envs", "profiles"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "Snakefile", folder)
    return os.environ | {"PYTHONPATH": str(folder)}


class Study:
    def __init__(self, folder, config, command=(sys.executable, "-m", "lrlm_core", "study"), env=None):
        self.folder, self.config, self.command, self.env = Path(folder), dict(config), list(command), env

    @property
    def results(self):
        return self.folder / "results" / self.config["name"]

    @property
    def record(self):
        return json.loads((self.results / "record.json").read_bytes())

    @property
    def page(self):
        return (self.results / "report" / "index.html").read_text()

    def arguments(self, *options):
        (self.folder / "study.yaml").write_text(yaml.safe_dump(self.config))
        return [*self.command, *map(str, options), "--configfile", "study.yaml"]

    def run(self, *options, fails=False, cores=2, **more):
        arguments = self.arguments(*options, "--cores", cores)
        done = subprocess.run(
            arguments,
            cwd=self.folder,
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **more,
        )
        assert bool(done.returncode) == fails, done.stdout[-6000:]
        return done.stdout

    def pending(self):
        """The first output of each job that a run would do, from the study's folder."""
        outputs = re.findall(r"^ +output: results/[^/]+/([^,\n]+)", self.run("--dry-run"), re.MULTILINE)
        return set(outputs)

    def table(self, name):
        return list(csv.DictReader((self.results / "tables" / f"{name}.csv").read_text().splitlines()))

    def repeatable_tables(self):
        return {
            file.name: file.read_text() for file in (self.results / "tables").glob("*.csv") if file.stem != "timings"
        }


def variants(folder, lines, test=(), by="sentence", valid=(), **settings):
    def sources(name, content):
        (folder / name).write_text("\n".join(content))
        return [planned_source(folder / name)] if content else []

    parts = sources("raw", lines), sources("valid", valid), sources("test", test)
    preparing.prepare(folder / "prepared", *parts, {}, None, [], {"case": "lower", "split_sentences": False})
    preparing.split(folder / "split", folder / "prepared", "x", by, **SPLIT | settings)
    for name in ("strip", "keep"):
        preparing.variant(folder / name, folder / "prepared", folder / "split", name)
    return SplitCorpus.load(folder / "strip"), SplitCorpus.load(folder / "keep")
