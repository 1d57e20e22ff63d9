"""Everything between text and a model's ids: preparation, the unit, the word list and the rule for unknown words."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import xxhash

from lrlm_core._support.arrays import Floats, Ids, Ints, Mask, offsets_of, ranges
from lrlm_core._support.imports import resolve
from lrlm_core._support.settings import Settings, option
from lrlm_core._support.storage import Arrays, Header
from lrlm_core.errors import LrlmError
from lrlm_core.text import reading
from lrlm_core.text._lexicon import Lexicon
from lrlm_core.text.preparation import Preparation
from lrlm_core.text.subwords import OWN_UNIT, Subwords, parse_unit
from lrlm_core.text.tokens import (
    EOS,
    KALDI_UNK,
    MARKERS,
    UNK,
    Tokens,
    lexicon_of,
    sentence_offsets,
    sorted_subset,
    words_of,
)
from lrlm_core.text.word_list import WordList
lazy from lrlm_core.text import raw

_REMEMBERED_WORDS = 1 << 16


@dataclass(frozen=True)
class VocabularySettings(Settings):
    unit: str = option("word", str, "word, char, bpe or unigram; bpe:N and unigram:N give the number of pieces")
    unk_below: int = option(1, int, "map words seen fewer times than this to <unk>, and score unknown words", low=1)
    unk_first: bool = option(False, bool, "map each word's first occurrence to <unk>, and score unknown words")

    def __post_init__(self) -> None:
        super().__post_init__()
        parse_unit(self.unit)
        if self.unit != "word" and (self.unk_below > 1 or self.unk_first):
            raise LrlmError("subword units have no unknown words, so unk_below and unk_first do not apply")


class Encoded(NamedTuple):
    ids: Ids
    unknown: Mask  # Tokens outside the vocabulary. Their id is UNK.
    scored: Mask  # Tokens that perplexity counts.


def read_tokens(source: reading.Source, preparation: Preparation | None, encoding: str = "utf-8") -> Tokens:
    """A source's sentences, none of them blank."""
    return tokenise_sentences(reading.read(source, encoding), preparation)


def tokenise_sentences(documents: Sequence[reading.Document], preparation: Preparation | None) -> Tokens:
    if preparation:
        return raw.prepare(documents, preparation).tokens
    tokens = Tokens.split(documents)
    if not tokens.lengths.any():
        raise LrlmError(f"{documents[0].name} is empty: it holds no words")
    return tokens.without_blanks()


def tokenise_lines(documents: Sequence[reading.Document], preparation: Preparation | None) -> Tokens:
    """Exactly one sentence for each line, however blank or long."""
    if preparation:
        return raw.tokenise(documents, preparation)
    return Tokens.split(documents)


def read_word_list(source: reading.Source, preparation: Preparation | None, encoding: str = "utf-8") -> list[str]:
    """The first field of each line, so that a pronouncing dictionary or Kaldi's words.txt serves as it is."""
    entries = (line.split() for document in reading.read(source, encoding) for line in reading.lines_of(document.text))
    words = [entry[0] for entry in entries if entry and entry[0] not in ("<s>", "</s>", "<eps>", "#0")]
    if not words:
        raise LrlmError("the vocabulary lists no words")
    return tokenise_lines(reading.read(words), preparation).words + [KALDI_UNK] * (KALDI_UNK in words)


def _place_of_kaldi_unk(lexicon: Lexicon) -> int:
    return int(lexicon.intern(KALDI_UNK.encode(), grow=False, line_ends=False)[0])


def _settled(preparation: Preparation | None) -> Preparation | None:
    """If the training text had a sentence on each line, so has any later text, however it looks."""
    return preparation and replace(preparation, split_sentences=bool(preparation.split_sentences))


@dataclass(frozen=True, eq=False)
class Vocabulary:
    lexicon: Lexicon  # The markers, then words in code-point order, or pieces in sentencepiece's order.
    unit: str = "word"
    scores_unknown: bool = False  # Whether perplexity counts an unknown word, as <unk>, or leaves it out.
    unk_is_word: bool = False  # Whether the training text itself had <unk>, which is then a word like any other.
    subwords: Subwords | None = None
    preparation: Preparation | None = None
    unk_spelling: str = MARKERS[UNK]  # In an ARPA file: as the word list or the training text had it.
    known: WordList | None = None  # An ARPA file, a mixture and a model in format 1 have none.

    @classmethod
    def fit(
        cls,
        tokens: Tokens,
        settings: VocabularySettings,
        preparation: Preparation | None = None,
        fixed: Iterable[str] | None = None,
    ) -> tuple[Vocabulary, Ids]:
        """The vocabulary of a training text, or of a `fixed` word list, and that text's ids."""
        preparation = _settled(preparation)
        if settings.unit != "word":
            if fixed is not None:
                raise LrlmError("a fixed vocabulary needs the unit `word`")
            subwords = Subwords.fit(tokens, settings.unit)
            kind, _ = parse_unit(settings.unit)
            unit = kind if kind == "char" else f"{kind}:{subwords.size}"
            return cls.of_subwords(subwords, unit, preparation, tokens), subwords.encode(tokens)
        kaldi_unk = _place_of_kaldi_unk(tokens.lexicon)
        in_capitals = kaldi_unk >= 0 and tokens.counts[kaldi_unk] > tokens.counts[UNK]
        if kaldi_unk >= 0:
            tokens = Tokens(tokens.lexicon, np.where(tokens.ids == kaldi_unk, np.int32(UNK), tokens.ids))
        if settings.unk_first:
            seen, first = np.unique(tokens.ids, return_index=True)
            tokens = Tokens(tokens.lexicon, tokens.ids.copy())
            tokens.ids[first[seen != EOS]] = UNK
        if fixed is None:
            lexicon, chosen = sorted_subset(tokens.lexicon, tokens.counts >= settings.unk_below)
            own = np.full(len(tokens.counts), UNK, np.int32)
            own[chosen] = np.arange(len(chosen))
        else:
            listed = set(fixed)
            lexicon = lexicon_of(sorted(listed.difference(MARKERS, [KALDI_UNK])))
            own = np.maximum(lexicon.intern(tokens.lexicon.text(), grow=False, line_ends=False), UNK)
            in_capitals = in_capitals or KALDI_UNK in listed
        maps = fixed is not None or settings.unk_first or settings.unk_below > 1
        spelling = KALDI_UNK if in_capitals else MARKERS[UNK]
        vocabulary = cls(lexicon, "word", maps, bool(tokens.counts[UNK]), None, preparation, spelling)
        counts = np.bincount(own, tokens.counts, len(vocabulary)).clip(min=1).astype(np.int32)
        return replace(vocabulary, known=WordList(vocabulary.lexicon, counts)), own.take(tokens.ids)

    @classmethod
    def of_subwords(cls, subwords: Subwords, unit: str, preparation: Preparation | None, text: Tokens) -> Vocabulary:
        return cls(
            lexicon_of(subwords.pieces[len(MARKERS) :]),
            unit,
            subwords=subwords,
            preparation=_settled(preparation),
            known=WordList(text.lexicon, text.counts),
        )

    @property
    def spells(self) -> bool:
        """Whether a model of it pays for every character of any text."""
        return self.subwords is not None

    def __getstate__(self) -> dict[str, object]:
        """For pickling, without what is cached."""
        return {entry.name: getattr(self, entry.name) for entry in fields(self)}

    def __len__(self) -> int:
        return len(self.lexicon)

    @cached_property
    def words(self) -> list[str]:
        return words_of(self.lexicon)

    @cached_property
    def signature(self) -> str:
        """Perplexities can be compared only where this is equal."""
        variant = f"{self.preparation.punctuation}+{self.preparation.case}" if self.preparation else "as-given"
        rule = "unk" if self.scores_unknown else "none" if self.spells else "skip"
        digest = xxhash.xxh3_64_hexdigest(self.lexicon.text(), seed=self.unk_is_word)[:12]
        return f"unit:{self.unit}|vocabulary:{digest}|oov:{rule}|variant:{variant}"

    def find(self, other: Lexicon) -> Ids:
        """The id here of each word of another lexicon, or -1."""
        return self.lexicon.intern(other.text(), grow=False, line_ends=False)

    def encode(self, tokens: Tokens) -> Encoded:
        if self.subwords:
            ids = self.subwords.encode(tokens)
            return Encoded(ids, np.zeros(len(ids), bool), np.ones(len(ids), bool))
        found = self.find(tokens.lexicon)
        found[UNK] = UNK if self.unk_is_word else -1
        if (kaldi_unk := _place_of_kaldi_unk(tokens.lexicon)) >= 0 and found[kaldi_unk] < 0:
            found[kaldi_unk] = found[UNK]
        ids = found.take(tokens.ids)
        unknown = ids < 0
        ids[unknown] = UNK
        return Encoded(ids, unknown, ~unknown | self.scores_unknown)

    @property
    def arpa_lexicon(self) -> Lexicon:
        """The same ids, with the unknown word spelt as an ARPA file has it."""
        if self.unk_spelling == MARKERS[UNK] or _place_of_kaldi_unk(self.lexicon) >= 0:
            return self.lexicon
        return Lexicon(self.lexicon.text().replace(MARKERS[UNK].encode(), KALDI_UNK.encode(), 1))

    @cached_property
    def boundary(self) -> Mask:
        """The tokens that say that the word before them has ended."""
        if not self.subwords:
            return np.ones(len(self), bool)
        starts = np.fromiter((spelt.startswith(b" ") for spelt in self.subwords.spellings), bool)
        starts[EOS] = True
        return starts

    def log_ending(self, log_probs: Floats) -> Floats:
        """Of the last axis' distributions: the log-probability that the word before ends there."""
        return np.log10(np.maximum(np.exp(log_probs * np.float32(np.log(10))) @ self.boundary, 1e-37))

    def word_starts(self, ids: Ids) -> Mask:
        """The tokens that begin a word, or end a sentence."""
        return self.boundary[ids] | (np.roll(ids, 1) == EOS)

    def ids_of(self, words: str, first: bool = True) -> list[int]:
        """The ids of prepared words, with no sentence end. They come `first` in their sentence, or later."""
        if not first and self.subwords and not self.subwords.first_space:
            return self.ids_of(f"a {words}")[len(self.ids_of("a")) :]
        return self.encode(Tokens.split([reading.Document("the given text", f"{words}\n")])).ids[:-1].tolist()

    @cached_property
    def letters(self) -> set[str]:
        """The letters and accents of the training text."""
        characters = set("".join(self.subwords.fitted_pieces if self.subwords else self.words[len(MARKERS) :]))
        return {character for character in characters if unicodedata.category(character)[0] in "LM"}

    def lacks(self, word: str) -> bool:
        """Whether a prepared word is <unk> to it."""
        return not self.subwords and self.lexicon.intern(word.encode(), grow=False, line_ends=False)[0] <= UNK

    def prepared(self, word: str) -> list[str]:
        """A word as the training text would have it, where it may be none or several."""
        plain = self.preparation and self.letters.issuperset(word) and unicodedata.is_normalized("NFC", word)
        if word and (plain or word == MARKERS[EOS] or (not self.preparation and word.isalpha())):
            return [word]
        return tokenise_lines(reading.read([word]), self.preparation).lines()[0].split()

    @cached_property
    def ids_of_word(self) -> Callable[..., tuple[int, ...]]:
        """Like `ids_of`, quickly, for a word that may not be prepared, or for </s>."""

        @lru_cache(_REMEMBERED_WORDS)
        def ids(word: str, first: bool = True) -> tuple[int, ...]:
            if word == MARKERS[EOS]:
                return (EOS,)
            words = self.prepared(word)
            if self.subwords and self.unit != OWN_UNIT:
                return tuple(piece for each in words for piece in self.subwords.pieces_of(each))
            return tuple(self.ids_of(" ".join(words), first)) if words else ()

        return ids

    @cached_property
    def _known_ids(self) -> dict[bool, tuple[Ids, Ints]]:
        return {}

    def ids_of_known(self, first: bool) -> tuple[Ids, Ints]:
        """The pieces of the known words, end to end, and their offsets."""
        assert self.known and self.subwords
        before = "" if first or self.subwords.first_space else "a "
        if bool(before) not in self._known_ids:
            ids = self.encode(Tokens.split(reading.read(before + word for word in self.known.words))).ids
            starts = sentence_offsets(ids)[:-1] + (len(self.ids_of("a")) if before else 0)
            lengths = np.flatnonzero(ids == EOS) - starts
            self._known_ids[bool(before)] = ids[ranges(starts, lengths)], offsets_of(lengths).astype(np.int64)
        return self._known_ids[bool(before)]

    def decode(self, ids: Iterable[int]) -> str:
        return self.subwords.decode(ids) if self.subwords else " ".join(self.words[index] for index in ids)

    def packed(self) -> tuple[Header, Arrays]:
        header = {
            "unit": self.unit,
            "scores_unknown": self.scores_unknown,
            "unk_is_word": self.unk_is_word,
            "preparation": asdict(self.preparation) if self.preparation else None,
            "unk_spelling": self.unk_spelling,
        }
        if not self.subwords:
            words = {"words": np.frombuffer(self.lexicon.text(), np.uint8)}
            return header, words | ({"known_counts": self.known.counts} if self.known else {})
        arrays: Arrays = (
            dict(zip(("known_words", "known_counts"), self.known.arrays(), strict=True)) if self.known else {}
        )
        name = "tokenizer" if self.unit == OWN_UNIT else "sentencepiece"
        return header, {name: np.frombuffer(self.subwords.proto, np.uint8)} | arrays

    @classmethod
    def restore(cls, header: Header, arrays: Arrays) -> Vocabulary:
        subwords = None
        if header["unit"] == OWN_UNIT:
            subwords = resolve("lrlm_core.text.tokenisers:Tokeniser")(arrays["tokenizer"].tobytes())
        elif header["unit"] != "word":
            subwords = Subwords(arrays["sentencepiece"].tobytes())
        lexicon = lexicon_of(subwords.pieces[len(MARKERS) :]) if subwords else Lexicon(arrays["words"].tobytes())
        if not lexicon.text().decode().startswith("\n".join([*MARKERS, ""])):
            raise ValueError("the vocabulary lacks its markers")
        preparation = Preparation.restore(header["preparation"]) if header["preparation"] else None
        flags = bool(header["scores_unknown"]), bool(header["unk_is_word"])
        spelling = KALDI_UNK if header.get("unk_spelling") == KALDI_UNK else MARKERS[UNK]
        known = None
        if "known_counts" in arrays:
            size = np.count_nonzero(arrays["known_words"] == ord("\n")) if subwords else len(lexicon)
            if arrays["known_counts"].shape != (size,):
                raise ValueError("the known words do not fit their counts")
            known = WordList(arrays["known_words"] if subwords else lexicon, arrays["known_counts"])
        return cls(lexicon, header["unit"], *flags, subwords, preparation, spelling, known)


@dataclass(frozen=True, eq=False)
class OpenVocabulary(Vocabulary):
    """Every word there could be. A text keeps the ids of its own lexicon."""

    spelling: Vocabulary | None = None  # The subwords that show what the training text was like.

    @classmethod
    def like(cls, spelling: Vocabulary) -> OpenVocabulary:
        return cls(lexicon_of(), preparation=spelling.preparation, spelling=spelling)

    @property
    def spells(self) -> bool:
        return True

    def encode(self, tokens: Tokens) -> Encoded:
        return Encoded(tokens.ids, np.zeros(len(tokens.ids), bool), np.ones(len(tokens.ids), bool))
