import gzip
import textwrap
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lrlm_core
from lrlm_core import LrlmError
from lrlm_core._support import limits
from lrlm_core.text import damage, reading
from lrlm_core.text.artificial import Language
from lrlm_core.text.preparation import Preparation
from lrlm_core.text.raw import prepare
from lrlm_core.text.reading import Document
from lrlm_core.text.tokens import Tokens, lexicon_of, words_of
from lrlm_core.text.vocabulary import read_tokens

CORPUS = "Ḓuvha ḽa ṅwaha.\nngiya ekhaya\nuya ekhaya\n"
SAVED = {
    "crlf.txt": CORPUS.replace("\n", "\r\n").encode(),
    "cr.txt": CORPUS.replace("\n", "\r").encode(),
    "bom.txt": CORPUS.encode("utf-8-sig"),
    "utf16.txt": CORPUS.replace("\n", "\r\n").encode("utf-16"),
    "utf16be.txt": ("\ufeff" + CORPUS).encode("utf-16-be"),
    "unended.txt": CORPUS.strip().encode(),
    "blanks.txt": ("\n" + CORPUS.replace("\n", " \n\t\n\n")).encode(),
    "packed.txt.gz": gzip.compress(CORPUS.encode()),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(name, tmp_path):
    (tmp_path / name).write_bytes(SAVED[name])
    assert read_tokens(tmp_path / name, None).text() == CORPUS
    assert lrlm_core.prepare(tmp_path / name) == ["ḓuvha ḽa ṅwaha", "ngiya ekhaya", "uya ekhaya"]


def test_a_wrong_encoding_names_the_file_the_line_and_the_setting(tmp_path):
    (file := tmp_path / "afr.txt").write_bytes("een\r\ntwee\r\nwêreld\r\n".encode("cp1252"))
    with pytest.raises(LrlmError, match=r"afr\.txt, line 3.*encoding: windows-1252"):
        lrlm_core.prepare(file)
    assert lrlm_core.prepare(file, encoding="latin-1")[2] == "wêreld"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"PK\x03\x04\x00\x00\xff\xfe", "binary"),
        ("abc".encode("utf-16-le"), "utf-16-le"),
        (b"\n\\data\\\nngram 1=3\n\n\\1-grams:\n", "ARPA"),
        (b"a b\nc <s> d\n", "line 2"),
    ],
)
@pytest.mark.parametrize("preparing", [False, True])
def test_what_is_not_a_corpus_is_named(content, cause, preparing, tmp_path):
    (tmp_path / "corpus").write_bytes(content)
    with pytest.raises(LrlmError, match=cause):
        lrlm_core.train("ngram", tmp_path / "corpus", prepare=preparing)


@pytest.mark.parametrize(
    ("raw", "kept"),
    [
        *((f"Dit is {article} huis", "dit is 'n huis") for article in ("'n", "’n", "‘n", "ʼn", "ŉ", "' n")),
        ("'n Man se foto's", "'n man se foto's"),
        ("n'wana rin’wana 'N'wana'", "n'wana rin'wana ' n'wana '"),
        ("u te ' n'wana '", "u te ' n'wana '"),
        ("i-ANC ngo-2010 eGoli, 2,5 R1.50.", "i-anc ngo-2010 egoli , 2,5 r1.50 ."),
        ("ekhaya.Uthe", "ekhaya . uthe"),
        ("Šoma (kudu)...", "šoma ( kudu ) ..."),
        ("bona www.gov.za. <unk>", "bona www.gov.za . <unk>"),
        ("w&ecirc;reld&nbsp;wyd o\u00ador ﬁets", "wêreld wyd oor fiets"),
    ],
)
def test_tokenising(raw, kept):
    assert lrlm_core.prepare([raw], punctuation="keep") == [kept]
    assert lrlm_core.prepare([raw]) == [" ".join(word for word in kept.split() if any(map(str.isalnum, word)))]


def test_composed_and_decomposed_letters_are_the_same():
    forms = [read_tokens([unicodedata.normalize(form, "Ḓuvha ḽa ṅwaha")], Preparation()) for form in ("NFC", "NFD")]
    assert [(form.lines(), form.characters().tolist()) for form in forms] == [(["ḓuvha ḽa ṅwaha"], [15])] * 2


def test_nchlt_headers_are_left_out_and_counted_and_tags_mark_documents():
    raw = (
        "License: CC\nURL: http://x\n\nAttribute work to: "
        "DAC\n______\n<fn>a.txt</fn>\nEen\nTwee\n<fn>b.txt</fn>\nDrie\n***\n"
    )
    prepared = prepare([Document("x", raw)], Preparation())
    assert prepared.tokens.lines() == ["een", "twee", "drie"]
    assert prepared.tokens.documents.tolist() == [0, 0, 1]
    assert "4 licence lines; left out 2 <fn> tags" in next(prepared.findings.lines())


def test_paragraphs_are_split_on_request_and_asked_about_otherwise():
    paragraphs = ["Kusho uMnu. Dlamini noJ. Zuma. Uthe “Yebo.” Sahamba ekhaya.Uthe cha! 'n Man lag."] * 3
    expected = ["kusho umnu dlamini noj zuma", "uthe yebo", "sahamba ekhaya", "uthe cha", "'n man lag"]
    assert lrlm_core.prepare(paragraphs, split_sentences=True) == expected * 3
    assert len(lrlm_core.prepare(paragraphs, split_sentences=False)) == 3
    with pytest.raises(LrlmError, match="split_sentences"):
        lrlm_core.prepare(paragraphs)


def test_damage_is_reported_with_examples():
    lines = ["die wÃªreld", "ekhaya.Uthe", "abantu abantu aban- tu", "<p>een</p>", "skoon"]
    found = damage.inspect(prepare([Document("x", "\n".join(lines))], Preparation(split_sentences=False)))
    assert [finding.examples for finding in found.values()] == [[lines[0]], [lines[3]], [lines[1]], ["aban- tu"]]


def test_a_folder_is_read_in_order_without_hidden_files(tmp_path):
    for name in ("b.txt", "a.txt", ".DS_Store", "~$a.txt"):
        (tmp_path / name).write_text(name[-5])
    assert lrlm_core.prepare(tmp_path) == lrlm_core.prepare(f"{tmp_path}/[ab].txt") == ["a", "b"]


def test_text_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as stream:
        stream.truncate(limits.TEXT_BYTES + 1)
    with pytest.raises(LrlmError, match="limit"):
        reading.read(tmp_path / "huge")


@given(st.text("ab é\t\r\nlongerthan8", max_size=120))
def test_interning_agrees_with_plain_splitting(raw):
    expected = [b" ".join(line.split()).decode() for line in raw.encode().splitlines()]
    tokens = Tokens.split([Document("x", raw)])
    assert tokens.lines() == expected
    if expected:
        assert np.array_equal(tokens.characters(), [len(line) + 1 for line in expected])


@given(st.text("aB'’ -.,1n\u0301ŉ", max_size=30))
def test_preparing_twice_changes_nothing(raw):
    once = lrlm_core.prepare([f"x {raw}"])
    assert lrlm_core.prepare(once) == once


@pytest.mark.parametrize("gap", ["\n\n", "\n"])
@pytest.mark.parametrize("width", [50, 72, 100])
def test_paragraphs_wrapped_at_a_margin_give_the_same_sentences(width, gap, tmp_path):
    lines = Language("agglutinating", 3000, 1).text().splitlines()
    paragraphs = ["A heading", *(" ".join(lines[first : first + 7]) for first in range(0, len(lines), 7))]
    (tmp_path / "a.txt").write_text(gap.join(textwrap.fill(text, width, break_on_hyphens=False) for text in paragraphs))
    expected = lrlm_core.prepare(paragraphs, split_sentences=True)
    assert lrlm_core.prepare(tmp_path / "a.txt", split_sentences=True) == expected
    with pytest.raises(LrlmError, match="look like paragraphs"):
        lrlm_core.prepare(tmp_path / "a.txt")


def test_even_lines_that_are_not_paragraphs_stay_apart():
    prompts = [f"please read the number {number} aloud now" for number in range(100, 200)]
    assert lrlm_core.prepare(prompts, split_sentences=True) == prompts


@pytest.mark.parametrize("count", [0, 5, 3000])
def test_a_lexicon_sorts_its_words_by_code_point(count):
    random = np.random.default_rng(count)
    endings = ("".join(random.choice(list("ab!é中😀"), random.integers(1, 9))) for _ in range(count))
    words = list(dict.fromkeys("a" * random.choice([0, 6, 20]) + ending for ending in endings))
    lexicon = lexicon_of(words)
    assert words_of(lexicon.subset(lexicon.in_order(np.arange(3, len(lexicon))))) == sorted(words)
