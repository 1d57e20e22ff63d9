"""Exports, each in the program that it is for, where that is installed."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from speech import LABELS, heard

import lrlm_core
from lrlm_core import LrlmError
from lrlm_core.evaluation.error_rates import word_errors

CAPITALS = ["<pad>", "<s>", "</s>", "<unk>", *map(str.upper, LABELS[1:])]  # As wav2vec2-base-960h has them.


@pytest.fixture(scope="module")
def model(text):
    return lrlm_core.train("ngram", text.train, order=3, prepare=True)


def assert_it_mends_most_errors(decode, text):
    emissions, references = heard([line.upper() for line in text.train[:10]], "u", labels=CAPITALS)
    greedy = lrlm_core.decode(lrlm_core.train("ngram", text.train), emissions, CAPITALS, references=references)
    errors = 0
    for name, logits in emissions.items():
        errors += word_errors([decode(logits - np.log(np.exp(logits).sum(axis=1, keepdims=True)))], references[name])[0]
    assert errors / len(" ".join(references.values()).split()) < greedy.words.first_pass / 3


def test_pyctcdecode_and_transformers_open_the_folder(model, text, files, lrlm):
    pytest.importorskip("kenlm")
    pyctcdecode, transformers = pytest.importorskip("pyctcdecode"), pytest.importorskip("transformers")
    Path("vocab.json").write_text(json.dumps({label: index for index, label in enumerate(CAPITALS)}))
    transformers.Wav2Vec2CTCTokenizer("vocab.json").save_pretrained("recogniser")
    transformers.Wav2Vec2FeatureExtractor().save_pretrained("recogniser")
    model.save("m")
    lrlm("export", "m", "--for", "pyctcdecode", "-o", "recogniser")
    decoder = pyctcdecode.BeamSearchDecoderCTC.load_from_dir("recogniser")
    assert_it_mends_most_errors(decoder.decode, text)
    plain = transformers.Wav2Vec2Processor.from_pretrained("recogniser")
    assert not transformers.Wav2Vec2ProcessorWithLM.get_missing_alphabet_tokens(decoder, plain.tokenizer)
    processor = transformers.Wav2Vec2ProcessorWithLM(plain.feature_extractor, plain.tokenizer, decoder)
    assert_it_mends_most_errors(lambda log_probs: processor.decode(log_probs).text, text)


@pytest.mark.parametrize("order", [1, 3])
def test_flashlight_decodes_with_the_files(text, files, order):
    decoding = pytest.importorskip("flashlight.lib.text.decoder")
    from flashlight.lib.text.decoder.kenlm import KenLM
    from flashlight.lib.text.dictionary import Dictionary, create_word_dict, load_words

    lrlm_core.export(lrlm_core.train("ngram", text.train, order=order), "flashlight", "out", labels=CAPITALS)
    tokens, lexicon = Dictionary("out/tokens.txt"), load_words("out/lexicon.txt")
    words, space = create_word_dict(lexicon), tokens.get_index("|")
    language, trie = KenLM("out/lm.arpa", words), decoding.Trie(tokens.index_size(), space)
    for word, spellings in lexicon.items():
        _, score = language.score(language.start(False), index := words.get_index(word))
        for spelling in spellings:
            trie.insert(list(map(tokens.get_index, spelling)), index, score)
    trie.smear(decoding.SmearingMode.MAX)
    options = decoding.LexiconDecoderOptions(50, 50, 50, 2, 0, -np.inf, 0, False, decoding.CriterionType.CTC)
    decoder = decoding.LexiconDecoder(options, trie, language, space, 0, words.get_index("<unk>"), [], False)

    def decode(log_probs):
        frames = np.concatenate((log_probs, 20 * np.eye(len(CAPITALS))[[space]] - 20), dtype=np.float32)
        return " ".join(
            words.get_entry(i) for i in decoder.decode(frames.ctypes.data, *frames.shape)[0].words if i >= 0
        )

    assert_it_mends_most_errors(decode, text)


_COMPILE = """
import {createRequire} from 'node:module';
import {existsSync, readFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
const {LexicalModelCompiler} = await import(createRequire(`${process.env.NODE_PATH}/`).resolve('@keymanapp/kmc-model'));
const compiler = new LexicalModelCompiler();
const reportMessage = message => console.error(message.message);
const resolveFilename = (base, name) => join(dirname(base), name);
const callbacks = {loadFile: readFileSync, fs: {existsSync}, path: {join, dirname}, resolveFilename, reportMessage};
await compiler.init(callbacks, {});
const result = await compiler.run('out/lrlm.model.ts', 'out/lrlm.model.js');
process.stdout.write(result.artifacts.js.data);
"""


def test_keymans_compiler_takes_the_word_list(files):
    if not (shutil.which("node") and Path(os.environ.get("NODE_PATH", ""), "@keymanapp/kmc-model").is_dir()):
        pytest.skip("@keymanapp/kmc-model is not in NODE_PATH")
    lrlm_core.export(lrlm_core.train("ngram", ["ɗan ƙasa , ɗan #tag =1"], unit="char"), "keyman", "out")
    done = subprocess.run(["node", "--input-type=module", "-e", _COMPILE], capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    assert '"weight":2,"content":"ɗan"' in done.stdout and '"totalWeight":3' in done.stdout


def test_the_files_are_as_the_labels_spell_them(files):
    model = lrlm_core.train("ngram", ["ab ba ab", "b'a ab"], order=2)
    lrlm_core.export(model, "flashlight", "out", labels=["[PAD]", " ", "A", "B", "AB", "’"])
    assert Path("out/tokens.txt").read_text().split() == ["[PAD]", "|", "A", "B", "AB", "’"]
    assert Path("out/lexicon.txt").read_text() == "AB\tAB |\nBA\tB A |\nB’A\tB ’ A |\n"
    assert lrlm_core.score("out/lm.arpa", ["B’A AB"]).log_prob == pytest.approx(
        lrlm_core.score(model, ["b'a ab"]).log_prob
    )
    lrlm_core.export(model, "pyctcdecode", "own")
    assert json.loads(Path("own/alphabet.json").read_text())["labels"] == ["", " ", "'", "a", "b"]


def test_an_export_refuses_what_its_program_could_not_read_and_loses_nothing(model, text, files):
    for options, message in (({"unit": "char"}, "takes a word n-gram"), ({"order": 7}, "orders up to 6")):
        with pytest.raises(LrlmError, match=message):
            lrlm_core.export(lrlm_core.train("ngram", text.train, **options), "flashlight", "out")
    model.save("lm.arpa")
    with pytest.raises(LrlmError, match="which is an input"):
        lrlm_core.export("lm.arpa", "flashlight", ".", labels=LABELS)
    Path("old/language_model").mkdir(parents=True)
    Path("old/language_model/5gram.bin").touch()
    with pytest.raises(LrlmError, match=r"5gram\.bin"):
        lrlm_core.export(model, "pyctcdecode", "old")
    assert not any(map(os.path.exists, ["out", "tokens.txt", "old/alphabet.json"]))
