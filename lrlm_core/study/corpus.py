"""One variant of a prepared and split corpus, as the training jobs read it."""

from dataclasses import asdict, dataclass

from lrlm_core._support import storage
from lrlm_core._support.files import StrPath
from lrlm_core.text.preparation import Preparation
from lrlm_core.text.splits import Split
from lrlm_core.text.tokens import Tokens


@dataclass(frozen=True)
class SplitCorpus:
    tokens: Tokens  # In the split's order.
    split: Split
    preparation: Preparation | None  # None if the text is taken as it is.
    in_documents: bool = False  # Whether each document's sentences are still together, in order.

    def round(self, number: int) -> tuple[Tokens, Tokens, Tokens]:
        train, valid, test = map(self.tokens.select, self.split.round(number))
        return train, valid, test

    @property
    def development(self) -> Tokens:
        return self.tokens.select(self.split.development)

    @property
    def evaluation(self) -> Tokens:
        return self.tokens.select(self.split.evaluation)

    def save(self, path: StrPath) -> None:
        header = {"preparation": self.preparation and asdict(self.preparation), "in_documents": self.in_documents}
        storage.write(path, "corpus", header, self.tokens.arrays() | storage.nested("split", vars(self.split)))

    @classmethod
    def load(cls, path: StrPath) -> SplitCorpus:
        with storage.reading(path, "corpus") as (header, arrays):
            preparation = Preparation.restore(header["preparation"]) if header["preparation"] else None
            split = Split(**storage.part("split", arrays))
            return cls(Tokens.restore(arrays), split, preparation, header["in_documents"])
