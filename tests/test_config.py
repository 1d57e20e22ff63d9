import hashlib
import io
import queue
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml

from lrlm_core import LrlmError
from lrlm_core.study.config import parsing as config
from lrlm_core.study.jobs import sources
from lrlm_core.study.jobs.fetching import fetch, sha256_of
from lrlm_core.study.running import environment, forecast
from lrlm_core.study.running.plan import Plan
from studies import ROOT, planned_source

MINE = {"name": "mine", "corpora": [{"name": "zul", "path": "zulu.txt"}]}
CONTENT = b"ngiya ekhaya\n" * 100
SHA256 = hashlib.sha256(CONTENT).hexdigest()


def test_a_name_and_a_path_get_the_full_design(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "zulu.txt").write_bytes(CONTENT)
    plan = Plan(config.parse(MINE))
    inputs = {table: len(plan.jobs[str(parts["zul"])].inputs) for table, parts in plan.table_parts.items()}
    assert inputs["rnn"] == 12 * 10 and inputs["punctuation"] == 2 * 12 * 10
    assert {"ngram", "smoothing", "depth", "recipes", "interpolation", "data_size", "subwords", "final"} <= set(inputs)


def test_a_number_may_be_written_as_yaml_reads_text():
    assert config.parse(MINE | yaml.safe_load("prepare: {max_words: 1e5}")).prepare.max_words == 100_000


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
        (yaml.safe_load("name: no"), "name: YAML reads no.* put it in quotes"),
        ({"prepare": {"max_words": "350,000"}}, "digits alone"),
        ({"corpora": [{"name": "a", "path": "x", "valid": "y"}]}, "needs test as well"),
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
def test_the_shipped_studies_are_valid_and_plan_each_job_after_its_inputs(file):
    plan = Plan(config.parse(yaml.safe_load(file.read_bytes())))
    places = {output: place for place, output in enumerate(plan.jobs)}
    assert plan.training and all(places[path] < places[job.output] for job in plan.jobs.values() for path in job.inputs)


def test_the_shipped_checksums_are_those_of_the_real_corpora(data):
    there = {
        sha256_of(file) for folder in ("corpora", "tables") for file in (data / folder).rglob("*") if file.is_file()
    }
    for file in ROOT.glob("studies/*.yaml"):
        jobs = Plan(config.parse(yaml.safe_load(file.read_bytes()))).jobs
        assert (
            set() < {output.removeprefix("downloads/") for output in jobs if output.startswith("downloads/")} <= there
        )


def test_resources_grow_with_the_corpus_and_the_model():
    def jobs(words):
        corpora = [{"name": "a", "generate": {"language": "isolating", "words": words}}]
        plan = Plan(config.parse(MINE | {"corpora": corpora}))
        inputs = plan.jobs[str(plan.table_parts["rnn"]["a"])].inputs
        return plan.jobs[inputs[0]], plan.jobs[inputs[-1]]

    (_, small_corpus), (small_model, large) = jobs(10**5), jobs(10**7)
    for smaller in (small_corpus, small_model):
        assert smaller.mem_mb < large.mem_mb and smaller.runtime < large.runtime
    assert (small_corpus.group, large.group) == ("training", None)


def test_conda_builds_a_new_environment_for_new_source_or_extras_and_only_then(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def script(extras, digest):
        described = environment.conda(ROOT, ["numpy"], extras, digest)
        assert f"numpy=={described.versions['numpy']}\n" in (ROOT / "envs" / "constraints.txt").read_text()
        return Path(described.conda).with_suffix(".post-deploy.sh").read_text()

    assert script([], "a") == script([], "a") != script([], "b") and '".[neural]"' in script(["neural"], "a")


def test_init_writes_a_config_that_is_valid_and_never_overwrites(lrlm, tmp_path):
    (tmp_path / 'my "news"').mkdir()
    (tmp_path / 'my "news"' / "1.txt").write_text("Uya ekhaya. Uthe yebo. Siya kude.\n" * 3)
    lrlm("init", 'my "news"', cwd=tmp_path)
    (corpus,) = config.parse(yaml.safe_load((tmp_path / "study.yaml").read_bytes())).corpora
    assert (corpus.name, corpus.sources[0].path, corpus.split_sentences) == ('my "news"', 'my "news"', True)
    assert "already there" in lrlm("init", cwd=tmp_path, fails=True).stderr


@pytest.fixture
def server(monkeypatch):
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            busy = self.path == "/busy" and len(asked) < 3
            self.send_response(404 if self.path == "/missing" else 429 if busy else 200)
            self.send_header("Retry-After", "0")
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write({"/cut": CONTENT[:99], "/changed": CONTENT.upper()}.get(self.path, CONTENT))

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


@pytest.mark.parametrize("path", ["whole", "busy"])
def test_a_download_is_checked_and_a_busy_server_is_asked_again(path, server, tmp_path):
    fetch(tmp_path / "out", f"{server}/{path}", SHA256, None)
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
            archive.writestr("__MACOSX/._escape.txt", b"\0\5\26\7")
    else:
        with tarfile.open("a.tar.gz", "w:gz") as archive:
            entry = tarfile.TarInfo("../escape.txt")
            entry.size = len(CONTENT)
            archive.addfile(entry, io.BytesIO(CONTENT))
    source = planned_source(f"a.{kind}")
    assert [document.text for document in sources.read(source | {"member": "*.txt"}, "utf-8")] == [CONTENT.decode()]
    assert set(tmp_path.rglob("*")) == {folder, folder / f"a.{kind}"}
    for member, message in ((None, "is an archive"), ("other", "has no member")):
        with pytest.raises(LrlmError, match=message):
            sources.read(source | {"member": member}, "utf-8")


def test_the_forecast_uses_the_size_of_a_download_or_says_that_it_guesses():
    def planned(**size):
        study = config.parse({"name": "x", "corpora": [{"name": "a", "url": "https://a/b", "sha256": "0" * 64} | size]})
        return Plan(study).corpora["a"].costs.words, forecast.announce({"job": 60}, 1, study)

    (words, message), (guessed, warning) = planned(bytes=70_000), planned()
    assert words == 10_000 < guessed and "bytes" not in message and "without `bytes`" in warning


def test_progress_is_told_before_any_job_has_ended_and_after(tmp_path, monkeypatch):
    monkeypatch.setattr(forecast, "_EVERY_SECONDS", 0.01)
    short, long, told = tmp_path / "short", tmp_path / "long", queue.Queue()
    forecast.watch({str(short): 100, str(long): 300}, 2, told.put)
    assert "still running" in told.get(timeout=30)
    short.touch()
    while "still running" in (message := told.get(timeout=30)):
        pass
    long.touch()
    assert "25% of the training is done" in message


def test_the_time_left_starts_at_the_estimate_and_moves_to_the_pace():
    assert forecast.seconds_left(60, 0.001, expected=1000) < 1300  # The pace alone would say 17 hours.
    assert forecast.seconds_left(500, 0.5, expected=1000) == pytest.approx(500)
    assert forecast.seconds_left(1600, 0.8, expected=1000) == pytest.approx(400, rel=0.11)
