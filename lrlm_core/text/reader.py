"""The options that every command has for its texts, and reading a text by them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from lrlm_core._support import notes
from lrlm_core._support.settings import Settings, option
from lrlm_core.errors import LrlmError
from lrlm_core.text import reading
from lrlm_core.text.preparation import Preparation
from lrlm_core.text.reading import Document, Source
from lrlm_core.text.tokens import Tokens
from lrlm_core.text.vocabulary import tokenise_lines, tokenise_sentences
lazy from lrlm_core.text import alphabet, findings, raw, tables
lazy from lrlm_core.text.raw import Prepared


@dataclass(frozen=True)
class Reader(Settings):
    encoding: str = option("utf-8", str, "of the text files")
    column: str | None = option(None, str, "of a table: its heading or its number; none if the file is not a table")
    alphabet: str | None = option(None, str, "a file of letters, or a vocab.json; other sentences are left out")
    language: str | None = option(None, str, "a code such as tr or zul, for its rules of case and its abbreviations")
    letters: str | None = option(None, str, "the marks that are letters, such as '!| (default: as the text shows)")
    told: dict[str, None] = field(default_factory=dict, compare=False)  # Each note is given once.
    columns_chosen: dict[str, None] = field(default_factory=dict, compare=False)  # The notes that say so.

    @classmethod
    def taken_from(cls, options: dict[str, object]) -> Reader:
        """Remove its options from among a call's."""
        given = cls.take(options)
        given |= {name: str(given[name]) for name in ("column", "alphabet") if given.get(name) is not None}
        return cls(**given)

    def _tell(self, note: str) -> None:
        if note not in self.told:
            self.told[note] = None
            notes.tell(f"note: {note}")

    def text_of(self, files: Sequence[Document], line_by_line: bool = False) -> list[Document]:
        """Each file or, of a table, each row. `line_by_line` makes a row one line, even if it is empty."""
        documents = []
        for file in files:
            name = file.name if len(files) == 1 else "a file"
            if (file.name == reading.GIVEN and not self.column) or not (table := tables.find(file, self.column)):
                if self.column and self.column.casefold() != tables.WHOLE_LINES:
                    self._tell(f"{name} is not a table, so its lines are read whole")
                documents.append(file)
                continue
            place = tables.choose(table, self.column, file.name)
            if not self.column and (table.headings or any(len(row) > 1 for row in table.rows)):
                label = repr(table.headings[place]) if table.headings else place + 1
                self._tell(note := f"{name} is {table.kind}; reading its column {label}")
                self.columns_chosen[note] = None
            cells = (row[place] if place < len(row) else "" for row in table.rows)
            lines = (
                (" ".join(reading.lines_of(cell)) + "\n" for cell in cells)
                if line_by_line
                else filter(str.strip, cells)
            )
            documents += [Document(file.name, text) for text in lines] or [Document(file.name, "")]
        return documents

    def documents(self, source: Source, line_by_line: bool = False) -> list[Document]:
        return self.text_of(reading.read(source, self.encoding), line_by_line)

    @cached_property
    def _alphabet(self) -> set[str]:
        return alphabet.read(self.alphabet or "", self.language)

    def spellable(self, tokens: Tokens, preparation: Preparation | None) -> tuple[Tokens, int, Counter[str]]:
        """The sentences that the alphabet can spell, how many it cannot, and how many each character cost."""
        if not self.alphabet:
            return tokens, 0, Counter()
        kept, lost, costs = alphabet.keep_spellable(tokens, self._alphabet, ignores_punctuation=bool(preparation))
        if lost:
            self._tell(
                f"left out {lost:,} of {len(tokens):,} sentences that the alphabet cannot spell. Sentences with each "
                f"character: {findings.tally(costs)}"
            )
        return kept, lost, costs

    def preparation(self, **options: object) -> Preparation:
        return Preparation.from_mapping({**options, "language": self.language, "letters": self.letters})

    def corpus(self, documents: Sequence[Document], preparation: Preparation) -> Prepared:
        """Prepare a text that decides its own spelling."""
        prepared = raw.prepare(documents, preparation)
        prepared.tokens = prepared.findings.tokens = self.spellable(prepared.tokens, preparation)[0]
        return prepared

    def _check(self, preparation: Preparation | None) -> None:
        """A model prepares all text as it prepared its corpus, so these can only repeat what it was trained with."""
        for name in ("language", "letters"):
            given, stored = getattr(self, name), getattr(preparation, name, None)
            if given is not None and given != stored and not (name == "language" and self.alphabet):
                fact = f"; this one was trained with {stored!r}" if stored else ""
                raise LrlmError(
                    f"{name} says how to prepare the text, so it needs a model trained with --prepare and with it{fact}"
                )

    def sentences(self, documents: Sequence[Document], preparation: Preparation | None) -> Tokens:
        """As a model sees a text to train or to be measured on: with no blank sentence."""
        self._check(preparation)
        return self.spellable(tokenise_sentences(documents, preparation), preparation)[0]

    def lines(self, documents: Sequence[Document], preparation: Preparation | None) -> Tokens:
        """As a model sees lines to score: each as one sentence."""
        self._check(preparation)
        return self.spellable(tokenise_lines(documents, preparation), preparation)[0]
