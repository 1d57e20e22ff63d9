"""`lrlm choose`, and the speech test of a study."""

import csv
import json
from importlib.util import find_spec
from pathlib import Path

import pytest
from speech import write_speech

import lrlm_core
from lrlm_core import LrlmError
from lrlm_core.study.config import starter
from lrlm_core.study.corpus import SplitCorpus
from lrlm_core.study.stages.choose import planning
from lrlm_core.study.stages.choose.lanes import Lane
from lrlm_core.study.stages.choose.sizes import Sizes
from lrlm_core.text.artificial import Language
from studies import BARE, Study, variants

LINES = Language("isolating", 8000, 4).text().splitlines()


def table(name):
    return list(csv.DictReader(Path("results/news/tables", f"{name}.csv").read_text().splitlines()))


def test_one_command_takes_a_table_of_articles_to_a_verdict_and_a_model(tmp_path, monkeypatch, lrlm):
    monkeypatch.chdir(tmp_path)
    articles = (" ".join(LINES[first : first + 8]) for first in range(0, len(LINES), 8))
    Path("news.tsv").write_text("id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(articles)))
    said = lrlm("choose", "news.tsv", "--minutes", 0.42).stdout
    assert "with document context" in said and "With --adapt" in said and "clearly better" in said
    assert said.endswith(" results/news/models/news/best.lm\n")
    final = {row["model"]: row for row in table("final")}
    text = SplitCorpus.load("results/news/work/news/strip.corpus").evaluation
    Path("test").mkdir()
    for number in set(text.documents):
        Path(f"test/{number}.txt").write_text(
            ". ".join(map(str.capitalize, text.select(text.documents == number).lines()))
        )
    own, baseline = (
        lrlm_core.evaluate(f"results/news/models/news/{name}.lm", "test").bits_per_character
        for name in ("best", "chosen-ngram")
    )
    assert own == pytest.approx(float(final["chosen-mixture"]["bits_per_character"]))
    assert f"−{100 - 100 * own / baseline:.1f}% [" in said
    mixed = {row["family"] for row in table("choose") if row["weight"]}
    assert mixed == {"ngram", *(["lstm", "transformer"] if find_spec("torch") else ["rnn"])}
    usual = [row for row in table("choose") if row["smoothing"] == "modified-kneser-ney" and row["unit"] != "word"]
    best = min(usual, key=lambda row: float(row["valid_bits_per_character"]))
    assert (final["kneser-ney"]["unit"], final["kneser-ney"]["order"]) == (best["unit"], best["order"])
    again = lrlm("choose", "news.tsv", "--minutes", 0.42)
    assert "Nothing to be done" in again.stderr and again.stdout == said


def test_too_little_text_and_time_are_said_first(tmp_path, lrlm):
    (tmp_path / "a.txt").write_text("\n".join(LINES[:30]))
    first, second, *rest = lrlm("choose", "a.txt", "--minutes", 0.01, cwd=tmp_path).stdout.splitlines()
    assert "too little for a verdict" in first and "too short for a network" in second and "clearly" not in str(rest)
    page = (tmp_path / "results" / "a" / "report" / "index.html").read_text()
    assert page.index("too little for a verdict") < page.index("<table") and "nan" not in page.partition("<img")[0]


def test_only_the_minutes_of_a_config_are_ever_replaced(files):
    starter.write_for_choosing(None, ["train.txt"], 5)
    assert starter.write_for_choosing(None, ["train.txt"], 7.5)[1].choose.minutes == 7.5
    Path("train.yaml").write_text(edited := Path("train.yaml").read_text() + "seed: 2\n")
    for output in (None, "valid.txt"):
        with pytest.raises(LrlmError, match="already there"):
            starter.write_for_choosing(output, ["train.txt"], 5)
    with pytest.raises(LrlmError, match="minutes"):
        starter.write_for_choosing("other.yaml", ["train.txt"], -1)
    assert Path("train.yaml").read_text() == edited and not Path("other.yaml").exists()


@pytest.mark.parametrize("networks", [["transformer", "lstm"], ["rnn"]])
def test_the_plan_keeps_within_its_minutes_and_does_more_with_more(networks, tmp_path):
    variants(tmp_path, Language("agglutinating", 100_000, 1).text().splitlines(), holdout=True, folds=10)
    work = []
    for minutes in (0.1, 1, 2, 5, 15):
        planning.plan(tmp_path / "plan", tmp_path / "strip", 60 * minutes, networks, 1, [])
        plan = json.loads((tmp_path / "plan").read_bytes())
        assert {"word", "shared"} <= plan["ngrams"].keys()
        said = "".join(plan["cautions"])
        assert ("too short" in said) == (minutes < 1) and ("could be used" in said) == (
            minutes > 5 and "rnn" in networks
        )
        lanes = [Lane(Sizes(**plan["sizes"]), **lane) for lane in plan["lanes"]]
        assert all(lane.left < 60 * minutes for lane in lanes)
        trained = [network for lane in lanes for network in lane]
        assert minutes < 1 or all(lane.left >= 0 for lane in lanes)
        work.append(sum(network.share * network.epochs * network.hidden for network in trained))
        assert not plan["sizes"]["has_documents"]  # Shuffled sentences have none.
    assert work == sorted(work) and len(set(work[:4])) == 4


@pytest.mark.parametrize("family", ["transformer", "lstm"])
@pytest.mark.parametrize("words", [10_000, 100_000, 3_000_000])
@pytest.mark.parametrize("seconds", [300, 3600])
def test_a_lane_fills_its_time_even_where_runs_stop_early(family, words, seconds):
    sizes = Sizes(words, 7 * words, 30, 1000, 2 * words, words // 10, words // 10, min(words // 10, 6000), True)
    lane, counts = Lane(sizes, family, 1000, seconds), []
    counts.append(len(list(lane)))
    assert 0 <= lane.left < 0.25 * seconds
    lane = Lane(sizes, family, 1000, seconds)
    counts.append(len([lane.refund(network, 3) for network in lane]))
    assert lane.left >= 0 and (counts[1] > counts[0] or words > 100_000)


def test_a_study_decodes_speech_and_trains_on_none_of_its_references(text, files):
    write_speech(text)
    Path("all.txt").write_text("\n".join([*text.train, *(f"{line.upper()}!" for line in text.test[:25])]))
    speech = {"emissions": "test.npz", "labels": "vocab.json", "tune": "tune.npz"}
    speech["references"] = ["test.references.txt", "tune.references.txt"]
    models = [{"name": f"order{order}", "family": "ngram", "unit": "char", "order": order} for order in (1, 6)]
    stages = {"ngram": False, "rnn": False, "report": True, "models": models}
    study = Study(files, BARE | stages | {"corpora": [{"name": "a", "path": "all.txt", "speech": speech}]})
    assert "tables/speech.csv" in study.pending()  # A dry run also checks the bundles for a cluster.
    study.run()
    assert {row["reason"]: row["count"] for row in study.table("cleaning")}[
        "sentences of the speech references"
    ] == "25"
    poor, good = study.table("speech")
    given = {"references": "*.references.txt", "tune": "tune.npz"}
    alone = lrlm_core.decode(study.results / "models" / "a" / "order6.lm", "test.npz", "vocab.json", **given)
    assert float(good["word_error_rate"]) == pytest.approx(alone.word_error_rate) and float(poor["low"]) > 0
    assert "In words wrong, it is clearly the best" in study.page and "makes fewer errors in 1 of 1" in study.page
