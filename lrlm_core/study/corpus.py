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
    preparation: Preparation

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
        storage.write(
            path, "corpus", asdict(self.preparation), self.tokens.arrays() | storage.nested("split", vars(self.split))
        )

    @classmethod
    def load(cls, path: StrPath) -> "SplitCorpus":
        with storage.reading(path, "corpus") as (header, arrays):
            return cls(Tokens.restore(arrays), Split(**storage.part("split", arrays)), Preparation(**header))
