"""One tiny run of the real workflow with every stage, on names and text that try to be code."""

import csv
import json
import re
from html.parser import HTMLParser
from importlib.util import find_spec

import pytest

import lrlm_core
from lrlm_core.study.corpus import SplitCorpus
from studies import Study, write_corpus

pytestmark = pytest.mark.xdist_group("workflow")
ODD = "=1+1 <script>alert(1)</script> $(touch pwned) 5%_$x^$ {a}"
TABLES = """corpora cleaning cross_validation ngram smoothing rnn depth recipes punctuation interpolation mixtures
data_size subwords families learning_curves transfer final differences keyboard timings models verdict gains doubling"""
ONE = {"hidden": 6, "rounds": 1}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a study")
    write_corpus(folder / "it's $HOME.txt", 1)
    with (folder / "it's $HOME.txt").open("a") as corpus:
        corpus.write("=cmd() <script>alert(2)</script> <p>100% a_b</p>\n" * 2)
    generated = {"language": "agglutinating", "words": 4000}
    config = {
        "name": "tiny",
        "preset": "quick",
        "corpora": [{"name": "NA", "generate": generated}, {"name": ODD, "path": "it's $HOME.txt", "credit": ODD}],
        "split": {"folds": 4, "rounds": 2},
        "rnn": {"hidden": [4, 8]},
        "depth": ONE | {"steps": [2]},
        "recipes": ONE | {"steps": ["rnnlm", "tuned"]},
        "smoothing": {"methods": ["katz", "modified-kneser-ney", "maximum-likelihood"], "rounds": 1},
        "punctuation": {"corpora": ["NA"]},
        "data_size": {"fractions": [0.5, 1], "hidden": 8},
        "subwords": ONE | {"units": ["bpe:60", "char"]},
        "neural": {"enabled": bool(find_spec("torch")), "families": ["ffnn"], "epochs": 1},
        "learning_curves": {"fractions": [1]},
        "transfer": {
            "sources": ["NA"],
            "target": {"name": "target", "generate": generated | {"seed": 2}},
            "fractions": [0.5],
        },
        "models": [{"name": ODD, "family": "ngram", "order": 1}, {"family": "rnn", "hidden": 3, "corpora": "NA"}],
        "keyboard": {"words": 10},
    }
    study = Study(folder, config)
    study.output = study.run()
    return study


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += (value for name, value in attributes if name in ("src", "href"))

    def handle_data(self, data):
        self.text += data


def test_every_table_is_written_with_no_missing_figure(study):
    assert {file.stem for file in (study.results / "tables").iterdir()} == set(TABLES.split())
    for name in ("cross_validation", "final"):
        assert all(row["corpus"] and row["model"] and float(row["perplexity"]) > 1 for row in study.table(name))
    assert not re.search(r"\bnan\b", "".join(study.repeatable_tables().values()))


def test_the_user_is_told_how_long_it_will_take(study):
    assert re.search(r"\d+ training jobs to run, in about \d+ min", study.output)


def test_no_model_beats_the_generator(study):
    rows = {row["model"]: row for row in study.table("final") if row["corpus"] == "NA"}
    for name, row in rows.items():
        floor = rows["floor" if row["unit"] == "word" else "subword-floor"]
        assert name.endswith("floor") or float(row[row["measure"]]) > float(floor[row["measure"]])
        assert float(row["low"]) < float(row[row["measure"]]) < float(row["high"])
    assert rows["floor"]["scored_tokens"] == rows["rnn"]["scored_tokens"] == rows["ngram"]["scored_tokens"]


def test_the_report_stands_alone_leads_with_findings_and_hides_its_code(study):
    page = Page((study.results / "report" / "index.html").read_text())
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert page.text.index("This text is artificial") < page.text.index("Model to use") < page.text.index("Findings")
    assert page.text.index("Findings") < page.text.index("Table 2.") and "hidden 6" in page.text
    assert "report.section" not in page.text and not re.search(r"\bnan\b", page.text)
    for equivalent in (
        "Table 1",
        "Table 2",
        "Tables 3 and 4",
        "Table 5",
        "Table 6",
        "Table 7",
        "Figure 6",
        "Figures 7 and 8",
        "Figure 9",
        "Figure 10",
        "Figure 11",
    ):
        assert f"the thesis' {equivalent})" in page.text
    assert f"{float(study.table('final')[0]['perplexity']):,.1f} [" in page.text
    assert json.loads((study.results / "record.json").read_text())["sources"][1]["sha256"] in page.text
    made = [
        len(list((study.results / "report").glob(pattern)))
        for pattern in ("figures/*.pdf", "tables/*.tex", "tables/*.csv")
    ]
    assert made == [len(re.findall(rf"{kind} \d+\.", page.text)) for kind in ("Figure", "Table", "Table")]


def test_each_figure_in_the_notebook_names_its_table_in_its_own_cell(study):
    cells = json.loads((study.results / "report" / "report.ipynb").read_bytes())["cells"]
    drawing = [cell["source"] for cell in cells if "report.figure(" in cell["source"]]
    assert len(drawing) > 10 and all(re.search(r'report.read\("statistics/\w+\.csv"', source) for source in drawing)
    assert not [cell for cell in cells for output in cell.get("outputs", ()) if output["output_type"] == "stream"]


def test_names_and_text_stay_text(study):
    page = Page((study.results / "report" / "index.html").read_text())
    assert "script" not in page.tags and ODD in page.text and "<script>alert(2)" in page.text
    assert not list(study.folder.rglob("pwned"))
    assert study.table("corpora")[1]["corpus"] == f"'{ODD}"
    for file in study.results.rglob("*.csv"):
        assert not re.search(r'(^|,)"?=', file.read_text(), re.MULTILINE), file
    latex = (study.results / "report" / "tables" / "corpora.tex").read_text()
    assert (
        r"\textless{}script\textgreater{}" in latex and r"\$(touch pwned) 5\%\_\$x\textasciicircum{}\$ \{a\}" in latex
    )
    assert all("<script>" not in card.read_text() for card in study.results.glob("models/*/README.md"))


def test_the_final_models_take_raw_text(study):
    folder = study.results / "models" / "NA"
    words = (folder / "words.txt").read_text().split()
    raw = [f"{words[0].upper()}, {words[1]}!"]
    for file in (*folder.glob("*.lm"), folder / "ngram.arpa"):
        assert lrlm_core.evaluate(file, raw).oov_tokens == 0
        assert file.name in (folder / "README.md").read_text()
    assert (folder / "best.lm").read_bytes() == (folder / "subword-mixture.lm").read_bytes()


def test_each_family_takes_its_best_unit_and_the_published_mixture_has_the_reported_figure(study):
    final = {row["model"]: row for row in study.table("final") if row["corpus"] == "NA"}
    for model in ("subword-ngram", "subword-rnn"):
        tried = [row for row in study.table("subwords") if (row["corpus"], row["model"]) == ("NA", model)]
        assert {row["unit"] for row in tried} == {"bpe:60", "char"}
        assert final[model]["unit"] == min(tried, key=lambda row: float(row["bits_per_character"]))["unit"]
    text = SplitCorpus.load(study.results / "work" / "NA" / "strip.corpus").evaluation.lines()
    mixture = final["subword-mixture"]
    bits = lrlm_core.evaluate(study.results / "models" / "NA" / "subword-mixture.lm", text).bits_per_character
    assert mixture["unit"] == "several"
    assert abs(bits - float(mixture["bits_per_character"])) == pytest.approx(float(mixture["seed_spread"]), abs=1e-5)


def test_with_nothing_changed_nothing_is_done(study):
    assert "Nothing to be done" in study.run()


def test_the_summary_matches_the_tables_and_replaces_only_its_own_files(study):
    folder = study.folder / "docs" / "studies" / "tiny"
    folder.mkdir(parents=True)
    (folder / "README.md").write_text("mine")
    assert "not a study's summary" in study.run("summary", fails=True)
    assert (folder / "README.md").read_text() == "mine"
    (folder / "README.md").unlink()
    (folder / "record.json").write_text(json.dumps({"summary": ["gone.csv", "../../kept.txt"]}))
    for name in ("gone.csv", "notes.txt", "../../kept.txt"):
        (folder / name).touch()
    study.run("summary")
    assert [(folder / name).exists() for name in ("gone.csv", "notes.txt", "../../kept.txt")] == [False, True, True]
    rounds = [float(row["perplexity"]) for row in study.table("rnn") if (row["corpus"], row["hidden"]) == ("NA", "8")]
    summary = list(csv.DictReader((folder / "rnn.csv").read_text().splitlines()))
    assert float(summary[1]["perplexity"]) == pytest.approx(sum(rounds) / 2, rel=1e-5)
    assert (summary[1]["against"], summary[2]["corpus"]) == ("4", f"'{ODD}")
    assert json.loads((folder / "record.json").read_bytes())["config"]["rnn"]["hidden"] == [4, 8]
    page = (folder / "README.md").read_text()
    assert "<script>" not in page and all((folder / link).exists() for link in re.findall(r"\]\((.*?)\)", page))
    assert not [file for file in folder.iterdir() if b"alert(2)" in file.read_bytes()]  # It is in the corpus.
    (folder / "README.md").write_text(f"{page}My own words.")
    assert "README.md was edited" in study.run("summary", fails=True)
    assert (folder / "README.md").read_text().endswith("My own words.")


def test_a_pretrained_model_is_tuned_at_each_rate(study):
    tuned = {row["rate_share"]: row["perplexity"] for row in study.table("transfer") if row["pretrained"]}
    assert list(tuned) == ["0.05", "0.25", "1.0"] and len(set(tuned.values())) == 3
