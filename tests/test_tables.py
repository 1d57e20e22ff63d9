"""Tables and transcripts give up their text, or name their columns. They are never read as prose."""

import gzip
import json
from pathlib import Path

import pytest
import yaml

import lrlm_core
from lrlm_core import LrlmError, prepare
from lrlm_core.text.reader import Reader
from studies import BARE, Study

pytestmark = pytest.mark.usefixtures("files")
SENTENCES = ["Ọmọ náà, ó dé", 'Ó ní "bẹ́ẹ̀ ni" lónìí', "A ó lọ sí ilé"]
EXPECTED = ["ọmọ náà ó dé", "ó ní bẹ́ẹ̀ ni lónìí", "a ó lọ sí ilé"]


def rows(template, quoted=False, end="\n"):
    cells = ['"' + text.replace('"', '""') + '"' if quoted else text for text in SENTENCES]
    return "".join(template.format(n=number, text=text) + end for number, text in enumerate(cells, 1))


JSON_LINES = "".join(
    json.dumps({"id": n, "meta": {"a": "b c d"}, "text": text}) + "\n" for n, text in enumerate(SENTENCES)
)
UNBALANCED = 'client_id\tpath\tsentence\tup_votes\na1\tc_1.mp3\t"Ọmọ náà, ó dé\t2\na1\tc_2.mp3\tÓ ní bẹ́ẹ̀ ni lónìí"\t2\n'
SAVED = {
    "plain.tsv": "id\ttext\n" + rows("{n}\t{text}"),
    "voice.tsv": UNBALANCED + "a2\tc_3.mp3\tA ó lọ sí ilé\t3\n",
    "tabs.txt": "id\tSentence \n" + rows("{n}\t{text}"),
    "commas.csv": "id,text\n" + rows("{n},{text}", quoted=True),
    "commas.txt": "id,text\n" + rows("{n},{text}", quoted=True),
    "excel.CSV": "\ufeffsep=;\r\nMy corpus;;\r\n;;\r\nID;TEXT;\r\n" + rows("{n};{text};", True, "\r\n") + ";;\r\n",
    "line ends.csv": "id,text\n" + '1,"Ọmọ náà, ó dé\r\nÓ ní ""bẹ́ẹ̀ ni"" lónìí"\n2,A ó lọ sí ilé\n',
    "one column.csv": "Sentence\n" + rows("{text}", quoted=True),
    "no header.csv": rows("{text}", quoted=True),
    "other heading.csv": "Title\n\nnumber,gbólóhùn\n" + rows("{n},{text}", quoted=True),
    "leipzig.txt": rows("{n}\t{text}"),
    "metadata.csv": rows("LJ-00{n}|{text}"),
    "rows.jsonl": JSON_LINES,
    "rows.txt": f"# Exported today\n```jsonl\n{JSON_LINES}```\n",
    "rows.json": json.dumps([{"id": 1, "sentence": text} for text in SENTENCES], indent=1),
    "text": rows("spk1_utt0{n} {text}") + "spk1_utt09\n",
    "transcripts.txt": rows("A-000{n}  {text}"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_gives_its_text_however_it_was_saved(name):
    Path(name).write_bytes(SAVED[name].encode())
    Path(f"{name}.gz").write_bytes(gzip.compress(SAVED[name].encode()))
    assert prepare(name) == prepare(f"{name}.gz") == EXPECTED


@pytest.mark.parametrize(
    "prose",
    [
        "1. First of all\n2. Second of all\n3. Third of all\n",
        "Yes, text, and more\nNo, thanks, I said\nWell, then, go\n",
        "\tIndented line one\n\tIndented line two\n",
        "text\nis a word\nlike any other\n",
        "w1 w2 w3\nw2 w3 w1\nw3 w1 w1\n",
        "2010 was a year\n2011 was another\n",
        "{laughs} so it goes\n",
    ],
)
def test_prose_is_not_taken_for_a_table(prose):
    Path("a.txt").write_text(prose)
    assert prepare("a.txt") == prepare(prose.splitlines())


def test_a_doubtful_table_names_its_columns_and_a_column_can_be_named():
    Path("a.tsv").write_text("id\tzulu\tenglish\n1\tngiya ekhaya\ti go home\n2\tuya kude\tshe goes far\n")
    with pytest.raises(LrlmError, match=r"columns id, zulu, english\. Name the one"):
        prepare("a.tsv")
    with pytest.raises(LrlmError, match="no column 'xhosa'; its columns are id, zulu, english"):
        prepare("a.tsv", column="xhosa")
    assert prepare("a.tsv", column="Zulu") == prepare("a.tsv", column=2) == ["ngiya ekhaya", "uya kude"]
    assert prepare("a.tsv", column="none")[0] == "id zulu english"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,yes, and no\n2,so\n", "row 1 under the header has 3 cells"),
        ("a.csv", 'id,text\n1,"yes\n2,so\n', "quotes do not balance"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "line 3: this is not valid JSON"),
        ("a.csv", "id,text\n", "empty"),
    ],
)
def test_a_broken_table_is_refused(name, content, message):
    Path(name).write_text(content)
    with pytest.raises(LrlmError, match=message):
        prepare(name)


def test_every_command_reads_tables(text, lrlm):
    for name, lines in text._asdict().items():
        Path(f"{name}.tsv").write_text(
            "path\twords\tgloss\n" + "".join(f"c{n}.mp3\t{line}\tx y\n" for n, line in enumerate(lines))
        )
    column = "--column", "words"
    lrlm("train", "ngram", "train.tsv", "--valid", "valid.tsv", "-o", "table.lm", *column)
    lrlm("train", "ngram", "train.txt", "--order", "2", "-o", "prose.lm")
    assert lrlm_core.load("table.lm").vocabulary.words == lrlm_core.load("prose.lm").vocabulary.words
    for command in (
        ["eval", "table.lm"],
        ["score", "table.lm"],
        ["compare", "table.lm", "prose.lm", "--text"],
        ["mix", "table.lm", "prose.lm", "-o", "m", "--valid"],
    ):
        assert lrlm(*command, "test.tsv", *column).stdout == lrlm(*command, "test.txt").stdout
    piped = lrlm("score", "table.lm", stdin=f"utt-1 {text.test[0]}\nutt-2\n")
    assert piped.stdout == lrlm("score", "table.lm", stdin=f"{text.test[0]}\n\n").stdout and "Kaldi" in piped.stderr


@pytest.mark.parametrize(
    "content",
    [
        "a\nb\nc\nẹ\n'\n",
        "a, b, c, ẹ, ’",
        "abcẹ'",
        "# a comment\nabce\n\u0323\n'",
        '{"<pad>": 0, "|": 1, "A": 2, "B": 3, "C": 4, "Ẹ": 5, "\'": 6}',
    ],
)
def test_an_alphabet_leaves_out_what_it_cannot_spell_and_says_what_each_character_cost(content, caplog):
    Path("letters").write_text(content)
    lines = ["Ab, cẹ [noise]!", "a'b", "a x", "x 2 x"]
    assert prepare(lines, alphabet="letters") == ["ab cẹ [noise]", "a'b"]
    assert "left out 2 of 4 sentences" in caplog.text and "x (2)  2 (1)" in caplog.text
    assert "x" not in lrlm_core.train("ngram", ["a b", "a x"], alphabet="letters").vocabulary.words


def test_a_study_reads_a_table_by_row_and_reports_what_it_decided(text, lrlm, tmp_path):
    lines = [f"'Yan {line.capitalize()}." for line in text.train[:300]]
    articles = (" ".join(lines[first : first + 5]) for first in range(0, 300, 5))
    Path("news.csv").write_text("headline;story\n" + "".join(f"A B;{article}\n" for article in articles) + "A B;Q\n")
    Path("letters.txt").write_text("abdefghiklmnoprstuvwyzc'")
    assert "columns headline, story" in lrlm("init", "news.csv", fails=True).stderr
    lrlm("init", "news.csv", "--column", "story", "--alphabet", "letters.txt", "-o", "mine.yaml")
    (corpus,) = yaml.safe_load(Path("mine.yaml").read_text())["corpora"]
    assert (corpus["split_sentences"], corpus["split_by"], corpus["column"]) == (True, "auto", "story")
    study = Study(tmp_path, BARE | {"corpora": [corpus], "rnn": False})
    study.run()
    found = {row["reason"]: row for row in study.table("cleaning")}
    assert found["characters beside words"]["examples"] == ". (300)" and study.table("corpora")[0]["sentences"] == "300"
    assert found["sentences that the alphabet cannot spell"]["examples"] == "q (1)"
    assert any("is a letter at the start" in reason for reason in found)
    assert lrlm_core.evaluate(study.results / "models" / "news" / "best.lm", ["‘Yan"]).oov_tokens == 0


def test_real_tables_give_each_article_as_a_document(data):
    counts = [len(Reader().documents(data / "tables" / f"{name}.dev.tsv")) for name in ("xho", "hau", "amh")]
    assert counts == [147, 317, 188]
