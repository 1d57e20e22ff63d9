import hashlib
import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import yaml
from lrlm_core.study.report.contents import TABLES

from lrlm_core import LrlmError
from lrlm_core.study.config import parsing as config
from lrlm_core.study.config import starter
from lrlm_core.study.jobs import sources
from lrlm_core.study.jobs.fetching import fetch, sha256_of
from lrlm_core.study.running import forecast
from lrlm_core.study.running.costs import Costs
from lrlm_core.study.running.plan import Plan
from studies import ROOT

MINE = {"name": "mine", "corpora": [{"name": "zul", "path": "zulu.txt"}]}
CONTENT = b"ngiya ekhaya\n" * 100
SHA256 = hashlib.sha256(CONTENT).hexdigest()


def test_a_name_and_a_path_get_the_full_design():
    plan = Plan(config.parse(MINE)).corpora["zul"]
    assert len(plan.tables["rnn"].inputs) == 12 * 10 and len(plan.tables["punctuation"].inputs) == 2 * 12 * 10
    assert {"ngram", "smoothing", "depth", "recipes", "interpolation", "data_size", "subwords", "final"} <= set(
        plan.tables
    )


def test_a_preset_fills_in_what_a_section_leaves_out():
    parsed = config.parse(
        MINE | {"preset": "quick", "depth": {"steps": 3}, "rnn": "False", "keyboard": {"suggestions": 5}}
    )
    assert (parsed.depth.steps, parsed.depth.hidden, parsed.rnn.enabled) == ([3], 30, False)
    assert (parsed.keyboard.enabled, parsed.keyboard.words, parsed.learning_curves.enabled) == (True, 150, False)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ngrams": {}}, "ngrams: there is no such key; did you mean ngram"),
        ({"rnn": {"hiden": [5]}}, "rnn.hiden: there is no such key; did you mean hidden"),
        ({"corpora": [{"name": "a", "pth": "x"}]}, r"corpora\[0\].pth: .* did you mean path"),
        ({"rnn": {"hidden": [5, 0]}}, r"rnn.hidden\[1\]: .* \(it is 0\)"),
        ({"ngram": {"orders": [99]}}, r"ngram.orders\[0\]: .*32"),
        ({"ngram": {"smoothing": "stupid-backoff"}}, "no perplexity"),
        ({"split": {"folds": 2}}, "split.folds"),
        ({"split": {"folds": 3, "rounds": 4}}, "at most 3 rounds"),
        ({"data_size": {"fractions": [25]}}, r"data_size.fractions\[0\]"),
        ({"name": "../other"}, "name:"),
        ({"preset": "fast"}, "preset:"),
        ({"corpora": []}, "corpora:"),
        ({"corpora": [{"name": "a", "url": "https://example.org/a"}]}, "url and sha256 go together"),
        ({"corpora": [{"name": "a", "path": "x"}, {"name": "A", "path": "y"}]}, "two corpora are called"),
        ({"corpora": [{"name": "a", "path": "x", "encoding": "ansi-ish"}]}, "no encoding"),
        ({"punctuation": {"corpora": ["xho"]}}, "'xho', which is not one of the corpora"),
        ({"neural": True, "subwords": False}, "neural needs subwords"),
    ],
)
def test_a_mistake_is_named(change, message):
    with pytest.raises(LrlmError, match=message):
        config.parse(MINE | change)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"rnn: false\nseed: 1\nrnn: true\n", "line 3: the key rnn is given twice"),
        (b"a:\n\tb: 1", "spaces"),
        ("a: 1".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_faulty_config_file_is_named(content, message, lrlm, tmp_path):
    (tmp_path / "c.yaml").write_bytes(content)
    assert message in lrlm("study", "--configfile", "c.yaml", fails=True, cwd=tmp_path).stderr


@pytest.mark.parametrize(
    "file", [ROOT / "config.yaml", *sorted(ROOT.glob("studies/*.yaml"))], ids=lambda file: file.name
)
def test_the_shipped_studies_are_valid_and_write_only_known_tables(file):
    plan = Plan(config.parse(yaml.safe_load(file.read_bytes())))
    assert {name for corpus in plan.corpora.values() for name in corpus.tables} <= set(TABLES)


def test_the_shipped_checksums_are_those_of_the_real_corpora(data):
    there = {sha256_of(file) for file in (data / "corpora").rglob("*") if file.is_file()}
    for file in ROOT.glob("studies/*.yaml"):
        assert set(Plan(config.parse(yaml.safe_load(file.read_bytes()))).downloads) <= there


def test_resources_grow_with_the_corpus_the_model_and_each_retry():
    def costs(words):
        parsed = config.parse(
            MINE | {"corpora": [{"name": "a", "generate": {"language": "isolating", "words": words}}]}
        )
        runs = list(Plan(parsed).corpora["a"].stages.rnn())
        return [Costs(parsed, parsed.corpora[0]).training(run) for run in (runs[0], runs[-1])]

    (_, small_corpus), (small_model, large) = costs(10**5), costs(10**7)
    for smaller in (small_corpus, small_model):
        assert smaller.mem_mb(1) < large.mem_mb(1) < large.mem_mb(2) and smaller.runtime(1) < large.runtime(
            1
        ) < large.runtime(2)


def test_init_writes_a_config_that_is_valid_and_never_overwrites(lrlm, tmp_path):
    (tmp_path / 'my "news"').mkdir()
    (tmp_path / 'my "news"' / "1.txt").write_text("Uya ekhaya. Uthe yebo. Siya kude.\n" * 3)
    lrlm("init", 'my "news"', cwd=tmp_path)
    (corpus,) = config.parse(yaml.safe_load((tmp_path / "study.yaml").read_bytes())).corpora
    assert (corpus.name, corpus.sources[0].path, corpus.split_sentences) == ('my "news"', 'my "news"', True)
    assert "already there" in lrlm("init", cwd=tmp_path, fails=True).stderr


@pytest.fixture
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(404 if self.path == "/missing" else 200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write({"/cut": CONTENT[:99], "/changed": CONTENT.upper()}.get(self.path, CONTENT))

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def test_a_download_is_checked(server, tmp_path):
    fetch(tmp_path / "out", f"{server}/whole", SHA256, None)
    assert (tmp_path / "out").read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("path", "message"), [("missing", "mirror=FOLDER"), ("cut", "could not download"), ("changed", "checksum")]
)
def test_a_bad_download_says_what_to_do_and_leaves_nothing(path, message, server, tmp_path):
    with pytest.raises(LrlmError, match=message):
        fetch(tmp_path / "out", f"{server}/{path}", SHA256, None)
    assert not list(tmp_path.iterdir())


def test_a_mirror_is_searched_by_checksum_before_the_network(server, tmp_path):
    (tmp_path / "mirror" / "deep").mkdir(parents=True)
    (tmp_path / "mirror" / "missing").write_bytes(b"the same name, but other text")
    (tmp_path / "mirror" / "deep" / "renamed").write_bytes(CONTENT)
    fetch(tmp_path / "out", f"{server}/missing", SHA256, str(tmp_path / "mirror"))
    assert (tmp_path / "out").read_bytes() == CONTENT


@pytest.mark.parametrize("kind", ["tar.gz", "zip"])
def test_an_archive_is_read_without_writing_anywhere(kind, tmp_path, monkeypatch):
    (folder := tmp_path / "inner").mkdir()
    monkeypatch.chdir(folder)
    if kind == "zip":
        with zipfile.ZipFile("a.zip", "w") as archive:
            archive.writestr("../escape.txt", CONTENT)
    else:
        with tarfile.open("a.tar.gz", "w:gz") as archive:
            entry = tarfile.TarInfo("../escape.txt")
            entry.size = len(CONTENT)
            archive.addfile(entry, io.BytesIO(CONTENT))
    source = {"generate": None, "url": None, "path": f"a.{kind}", "digest": sources.content_digest(f"a.{kind}")}
    assert sources.read(source | {"member": "*.txt"}, "utf-8", {})[0].text == CONTENT.decode()
    assert set(tmp_path.rglob("*")) == {folder, folder / f"a.{kind}"}
    for member, message in ((None, "is an archive"), ("other", "has no member")):
        with pytest.raises(LrlmError, match=message):
            sources.read(source | {"member": member}, "utf-8", {})


def test_the_forecast_uses_the_size_of_a_download_or_says_that_it_guesses():
    def planned(**size):
        study = config.parse({"name": "x", "corpora": [{"name": "a", "url": "https://a/b", "sha256": "0" * 64} | size]})
        return Costs(study, study.corpora[0]).words, forecast.announce({"job": 60}, 1, study)

    (words, message), (guessed, warning) = planned(bytes=70_000), planned()
    assert words == 10_000 < guessed and "bytes" not in message and "without `bytes`" in warning


def test_the_time_left_starts_at_the_estimate_and_moves_to_the_pace():
    assert forecast.seconds_left(60, 0.001, expected=1000) < 1300  # The pace alone would say 17 hours.
    assert forecast.seconds_left(500, 0.5, expected=1000) == pytest.approx(500)
    assert forecast.seconds_left(1600, 0.8, expected=1000) == pytest.approx(400, rel=0.11)


def test_init_splits_a_folder_of_many_articles_by_document(tmp_path):
    for count in (3, 30):
        (folder := tmp_path / f"{count}").mkdir()
        for number in range(count):
            (folder / f"{number}.txt").write_text("Ngiya ekhaya.")
    starter.write(str(tmp_path / "s.yaml"), [str(tmp_path / "3"), str(tmp_path / "30")])
    written = config.parse(yaml.safe_load((tmp_path / "s.yaml").read_text()))
    assert [corpus.split_by for corpus in written.corpora] == ["sentence", "document"]
