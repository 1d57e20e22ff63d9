"""A model as other programs take it. Each export is a mapping from a file's name to its text, or to an n-gram."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from lrlm_core._support import files, notes
from lrlm_core._support.settings import Settings, option
from lrlm_core.decoding.known import known_words, ngrams_in
from lrlm_core.decoding.labels import Labels
from lrlm_core.errors import LrlmError
from lrlm_core.mixing.mixture import Mixture
from lrlm_core.model import Model
from lrlm_core.ngram.model import KENLM_ORDER, NgramModel
from lrlm_core.text import alphabet
from lrlm_core.text.tokens import MARKERS, lexicon_of
from lrlm_core.text.vocabulary import Vocabulary
from lrlm_core.text.words import is_word

Contents = dict[str, str | NgramModel]

PROGRAMS = "pyctcdecode", "flashlight", "keyman"
_LABELS = "vocab.json"
_KEYMAN_SOURCE = """const source: LexicalModelSource = {
  format: 'trie-1.0',
  wordBreaker: 'default',
  sources: ['wordlist.tsv'],
};
export default source;
"""


@dataclass(frozen=True)
class ExportSettings(Settings):
    lm_weight: float = option(0.5, float, "pyctcdecode's alpha", low=0)
    word_bonus: float = option(1.0, float, "pyctcdecode's beta")
    unknown_bonus: float = option(-5.0, float, "pyctcdecode's unk_score_offset")
    language: str | None = option(None, str, "a code that chooses among the languages of MMS's vocab.json")


def _lines(lines: object) -> str:
    return "".join(f"{line}\n" for line in lines)  # type: ignore[attr-defined]


def _word_ngram(model: Model, program: str) -> NgramModel:
    parts = [(part, weight) for part, weight in ngrams_in(model) if not part.vocabulary.subwords]
    if not parts:
        raise LrlmError(f"{program} takes a word n-gram, and this model has none. Train one, or use `lrlm decode`")
    if len(parts) < len(list(model.parts())):
        notes.tell(f"note: {program} gets only the mixture's word n-gram; `lrlm decode` uses all of it")
    models, weights = zip(*parts, strict=True)
    ngram = Mixture(models, weights if any(weights) else None).as_ngram() if parts[1:] else models[0]
    if ngram.order > KENLM_ORDER:
        raise LrlmError(
            f"{program} reads orders up to {KENLM_ORDER}, and this is {ngram.order}; train with a lower --order"
        )
    return ngram.for_kenlm()


def _respelt(ngram: NgramModel, spellings: Mapping[str, str]) -> NgramModel:
    """With its words as the recogniser writes them, and nothing that only lrlm reads."""
    as_heard = {word: spelling for spelling, word in spellings.items()}
    words = [
        as_heard.get(word, f"<{word}>" if word in spellings else word)
        for word in ngram.vocabulary.words[len(MARKERS) :]
    ]
    return NgramModel(Vocabulary(lexicon_of(words)), ngram.info, ngram.levels)


def _for_pyctcdecode(
    ngram: NgramModel, words: list[str], labels: Labels, settings: ExportSettings, folder: Path
) -> Contents:
    """In the layout of its `save_to_dir`, which is also that of Wav2Vec2ProcessorWithLM."""
    names = dict(enumerate(labels.names)) | {labels.spaces[0]: " "}
    bare = {index: names[index].strip("<>[]").lower() for index in labels.silent}
    names |= {index: "⁇" for index in bare if bare[index] == "unk"}
    names[min(bare, key=lambda index: (bare[index] != "pad", bare[index] not in ("", "blank", "blk")))] = ""
    weights = {"alpha": settings.lm_weight, "beta": settings.word_bonus, "unk_score_offset": settings.unknown_bonus}
    contents: Contents = {
        "alphabet.json": json.dumps({"labels": list(names.values()), "is_bpe": False}),
        "language_model/attrs.json": json.dumps(
            {name: float(value) for name, value in weights.items()} | {"score_boundary": True}
        ),
        "language_model/unigrams.txt": _lines(words),
        "language_model/lm.arpa": ngram,
    }
    for file in folder.glob("language_model/[!.]*"):
        if f"language_model/{file.name}" not in contents:
            raise LrlmError(f"pyctcdecode would refuse the folder with {file} in it; move that file away")
    return contents


def _for_flashlight(ngram: NgramModel, words: list[str], labels: Labels) -> Contents:
    """As torchaudio's `ctc_decoder` takes them."""
    names = ["|" if name == " " else name or "<blank>" for name in labels.names]
    lexicon = (f"{word}\t{' '.join(letters)} |" for word in words if (letters := labels.split(word)))
    return {"tokens.txt": _lines(names), "lexicon.txt": _lines(lexicon), "lm.arpa": ngram}


def _for_keyman(model: Model) -> Contents:
    if not (known := known_words(model)):
        raise LrlmError(
            "this subword model holds no list of its words; train it again, and save it in lrlm's own format"
        )
    # Keyman would read # as a comment, and a spreadsheet the others as a formula.
    words = [word for word in known.words if is_word(word) and word[0] not in '#=+-@"' and not alphabet.is_tag(word)]
    words.sort(key=known.counted.__getitem__, reverse=True)
    return {"wordlist.tsv": _lines(f"{word}\t{known.counted[word]}" for word in words), "lrlm.model.ts": _KEYMAN_SOURCE}


def contents_for(program: str, model: Model, labels: Labels | None, settings: ExportSettings, folder: Path) -> Contents:
    if program not in PROGRAMS:
        raise LrlmError(f"lrlm exports for {', '.join(PROGRAMS)}, and not for {program!r}")
    if program == "keyman":
        return _for_keyman(model)
    ngram, own = _word_ngram(model, program), Contents()
    known = known_words(ngram)
    assert known is not None
    if labels is None and (folder / _LABELS).is_file():
        labels = Labels(folder / _LABELS, settings.language)
    elif labels is None:
        letters = {letter for word in known.words if is_word(word) and not alphabet.is_tag(word) for letter in word}
        labels = Labels(["<pad>", "|", *sorted(letters - {"|"})])
        own[_LABELS] = json.dumps({name: index for index, name in enumerate(labels.names)}, ensure_ascii=False)
        notes.tell(
            f"note: the labels are the model's own letters, as in {folder / _LABELS}; give a recogniser's with --labels"
        )
    spellings = labels.spellings(known.counted)
    ngram, words = _respelt(ngram, spellings), sorted(spellings)
    if program == "flashlight":
        return own | _for_flashlight(ngram, words, labels)
    return own | _for_pyctcdecode(ngram, words, labels, settings, folder)


def write(contents: Contents, folder: Path, inputs: list[files.StrPath]) -> list[Path]:
    paths = [folder / name for name in contents]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
    files.keep_apart(paths, inputs)
    for path, content in zip(paths, contents.values(), strict=True):
        if isinstance(content, str):
            files.write_text(path, content)
        else:
            content.save(path)
    return paths
