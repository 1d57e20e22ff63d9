"""Preparing keeps every script's letters, and finds its words and sentences."""

import csv
import random
import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lrlm_core
from lrlm_core import LrlmError, prepare
from lrlm_core.text import damage, raw
from lrlm_core.text.preparation import Preparation
from lrlm_core.text.reading import Document


def as_the_model_sees(model, line):
    return raw.tokenise([Document("x", line)], model.vocabulary.preparation).lines()[0]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("'Yan sanda", "'yan sanda"),
        ("ja' pa ja", "ja' pa ja"),
        ("‘ai ka i‘a", "'ai ka i'a"),
        ("jaʼ kó꞉wa", "jaʼ kó꞉wa"),
        ("“Oʻzbek maʼno”", "oʻzbek maʼno"),
        ("He said 'hello there', ‘and so’ ''on''", "he said hello there and so on"),
        ('nia:wen EU:n col·lecció ինչո՞ւ ዶ/ር ዓ.ም ۱۲٫۵ צה"ל', 'nia:wen eu:n col·lecció ինչո՞ւ ዶ/ር ዓ.ም ۱۲٫۵ צה"ל'),
        ("\x1b[32muthe\x1b[0m:Yebo and/or a,b", "uthe yebo and or a b"),
        ("ខ្ញុំ\u200bស្រឡាញ់\u200bអ្នក ngi\u200bya", "ខ្ញុំ ស្រឡាញ់ អ្នក ngiya"),
        ("ማንም፡ሰው፡ቢሆን።", "ማንም ሰው ቢሆን"),
        ("နိုင်ငံ၏ ၌ ၍", "နိုင်ငံ ၏ ၌ ၍"),
        ("كتـــاب \ufedb\ufe98\ufe8e\ufe8f İyi ISPARTA ᏣᎳᎩ", "كتاب كتاب iyi isparta ᏣᎳᎩ"),
        ("[noise] yebo <laugh>, <b>x</b> [1]", "[noise] yebo <laugh> b x b 1"),
        ("ภาษาไทยเป็นภาษาที่สวยงาม", "ภาษา ไทย เป็น ภาษา ที่ สวยงาม"),
        ("我们喜欢学习中文。", "我们 喜欢 学习 中文"),
        ("我们 喜欢 学习中文 和 英文", "我们 喜欢 学习中文 和 英文"),  # Its maker's segmentation stands.
        ("ꊾꂷꈀꐥꌠꃅꄜꋊ", "ꊾ ꂷ ꈀ ꐥ ꌠ ꃅ ꄜ ꋊ"),
    ],
)
def test_words_by_default(line, expected):
    assert prepare([line]) == [expected]


@pytest.mark.parametrize(
    ("line", "options", "expected"),
    [
        ("!Nona |nona a!b nona!", {"letters": "!|"}, "!nona |nona a!b nona"),
        ("'yan ja' nia:wen", {"letters": ""}, "yan ja nia wen"),
        ("he said ‘ai ja’", {"letters": "'"}, "he said 'ai ja'"),
        ("ISPARTA İyi", {"language": "tr-TR"}, "ısparta iyi"),
        ("'yan, 'x y'", {"punctuation": "keep"}, "'yan , ' x y '"),
    ],
)
def test_words_by_option(line, options, expected):
    assert prepare([line], **options) == [expected]


@pytest.mark.parametrize(
    "sentences",
    [
        ["ሰላም ነው።", "እንዴት ነህ፡፡", "ደህና"],
        ["यह है।", "डॉ. राम है.", "ठीक है |", "हाँ"],
        ["یہ ہے۔", "کیا ہے؟", "وہ ہے"],
        ["Սա է։", "Նա է:", "Լավ"],
        ["ဒီ ၊ ရှိ။", "ဟို။"],
        ["他 说：“好。”", "她 走 了。"],
        ["ეს არის.", "ის არის."],
        ["UMnu. Dlamini uthe.", "ŉ Man lag.", "ʻO ia.", "ǃGâi tsēs.", "¿Qué?", "'Yan sanda"],
        ["in lower case.", "so dr. smith says.", "yes"],
    ],
)
def test_sentences_end_in_every_script(sentences):
    paragraphs = [" ".join(sentences)] * 3
    assert len(prepare(paragraphs, split_sentences=True)) == 3 * len(sentences)
    with pytest.raises(LrlmError, match="look like paragraphs"):
        prepare(paragraphs)


def test_a_language_adds_its_abbreviations_and_stops():
    for language, text, counts in (("sw", "Alisema Bw. Juma ni mzuri.", (2, 1)), ("ell", "Τι κάνεις; Καλά.", (1, 2))):
        assert tuple(len(prepare([text], split_sentences=True, language=code)) for code in (None, language)) == counts
    with pytest.raises(LrlmError, match="ISO 639"):
        prepare(["a"], language="Turkish")


@pytest.mark.parametrize("quotes", ["''", "‘’", "’’"])
@pytest.mark.parametrize("pattern", ["'{}", "{}'"])
def test_letters_stay_and_quotation_marks_go_in_one_corpus(pattern, quotes):
    """Seeded text in which a fifth of the stems also occur with the letter, and one line in five has a quotation."""
    chance = random.Random(1)
    stems = [f"{a}{b}{c}{d}" for a in "ytk" for b in "aiu" for c in "nlmw" for d in "aeo"]
    words = stems + [pattern.format(stem) for stem in stems if stem[0] == "y" and stem[-1] == "a"] * 2
    lines, written = [], []
    for number in range(600):
        lines.append(own := chance.choices(words, k=8))
        if number % 5 == 0:
            own = [own[0], quotes[0] + own[1], own[2], own[3] + quotes[1], *own[4:]]
        written.append(" ".join(own))
    pairs = list(zip(" ".join(prepare(written)).split(), (word for line in lines for word in line), strict=True))
    wrong = [pair for pair in pairs if pair[0] != pair[1]]
    # Only a quotation mark of the letter's own shape, on a word that also occurs with the letter, is beyond telling.
    assert all(got in words and got.strip("'") == truth for got, truth in wrong) and len(wrong) < 25


def test_a_model_stores_the_decision_and_prepares_one_line_as_it_prepared_its_corpus(tmp_path):
    hausa = ["'Yan sanda sun zo", "ya ce 'ba haka ba' ga 'yan wasa", "'yar gida da 'yancin kai"] * 3
    english = ["he said 'yes please' to them", "the 'young ones' came"] * 3
    for name, lines in (("hausa.arpa", hausa), ("english.lm", english)):
        lrlm_core.train("ngram", lines, prepare=True).save(tmp_path / name)
        assert [as_the_model_sees(lrlm_core.load(tmp_path / name), line) for line in lines] == prepare(lines)
    hausa_model, english_model = (lrlm_core.load(tmp_path / name) for name in ("hausa.arpa", "english.lm"))
    assert as_the_model_sees(hausa_model, "’Yammata da 'kowa' 'yana nan'") == "'yammata da kowa yana nan"
    assert as_the_model_sees(english_model, "'Yan sanda") == "yan sanda"
    assert lrlm_core.predict(hausa_model, "ga", prefix="’Y")[0].word == "'yan"
    assert as_the_model_sees(lrlm_core.mix([english_model, hausa_model], weights=[1, 1]), "'Yan sanda") == "'yan sanda"


def test_a_model_from_the_first_release_prepares_as_it_did():
    first = Preparation.restore({"punctuation": "strip", "case": "lower", "split_sentences": True})
    text = [Document("x", "'Yan jaʼ nia:wen [noise] İ። ሰው. UMnu. Dlamini")]
    assert raw.prepare(text, first).tokens.lines() == ["yan ja nia wen noise i̇ ሰው", "umnu", "dlamini"]


def test_a_mark_that_only_glues_words_and_an_editors_brackets_are_punctuation():
    lines = ["uthi:yebo uthi yebo", "bathi:cha bathi [cha] cha cha cha", "uthi:cha [noise]"]
    assert prepare(lines[:2] * 2 + lines[2:])[-2:] == ["bathi cha bathi cha cha cha cha", "uthi cha [noise]"]


def test_a_mark_that_recurs_inside_words_is_a_letter():
    assert prepare(["caaga/ mo/a ka/e jin ka/e", "mo/a gwa/ dhali"] * 6)[:2] == [
        "caaga/ mo/a ka/e jin ka/e",
        "mo/a gwa/ dhali",
    ]


def test_the_summary_says_what_was_decided_and_dropped_and_suggests_letters(lrlm):
    summary = lrlm("prepare", "-", stdin="'Yan !nona, |nona a/b.\n").stderr
    for line in ("' is a letter at the start", "inside words: / (1)", ", (1)", "keep them with --letters '!|'"):
        assert line in summary


def test_only_a_hyphen_that_ended_a_line_is_reported_as_a_break():
    lines = ["ngo-2014 ngo2014 ngo2014 iphepha-ndaba iphephandaba iphephandaba", "abantu aban-", "tu bonke"]
    found = damage.inspect(raw.prepare([Document("x", "\n".join(lines))], Preparation(split_sentences=False)))
    assert found["words broken at a line end"].examples == ["aban- tu"]


@given(st.text("aB'’ʼʻ :-.!።[]<>ไ好\u200b\u0301\n", max_size=40), st.booleans())
def test_no_letter_is_ever_lost(text, split):
    def letters(text):
        return re.sub("[^abไ好]", "", text.lower().replace("á", "a"))

    assert letters("".join(prepare(["x", text], split_sentences=split))) == letters(text)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("hau_NG", "'yanci 'yan-adam"),
        ("quc", "ruk' xuqe'"),
        ("cak", "chuqa'"),
        ("haw", "'ana 'ole"),
        ("ton", "'a 'oku"),
        ("nav", "bílaʼ"),
        ("mlt", "ta' 'l"),
        ("gla", "a' 's"),
        ("ztu", "na:a x:te:e'"),
        ("cat", "col·lectiva"),
        ("mya", "၏ ၌"),
        ("tha", "สิทธิ"),
        ("cmn_hans", "权利"),
        ("afr", "'n"),
    ],
)
def test_real_texts_keep_their_words(name, words, data):
    assert set(words.split()) <= set(" ".join(prepare(data / "scripts" / f"{name}.txt", split_sentences=True)).split())


@pytest.mark.parametrize("name", ["amh", "arb", "hin", "urd", "kat", "hye", "ike", "tam", "cmn_hans", "khm", "mya"])
def test_real_paragraphs_are_split(name, data):
    file = data / "scripts" / f"{name}.txt"
    assert len(prepare(file, split_sentences=True)) >= len(prepare(file, split_sentences=False)) + 4


def test_the_hausa_news_keeps_its_letter_and_loses_its_quotes(data):
    csv.field_size_limit(sys.maxsize)
    with (file := data / "tables" / "hau.dev.tsv").open() as table:
        text = " ".join(row["text"] for row in csv.DictReader(table, delimiter="\t"))
    words = " ".join(prepare(file, split_sentences=True)).split()
    assert words.count("'yan") == pytest.approx(len(re.findall(r"(?i)(?<!\w)['‘’]yan(?![\w-])", text)), rel=0.02)
    assert not [word for word in words if word[-1] == "'" or (word[0] == "'" and word[1] != "y" and word != "'n")]
