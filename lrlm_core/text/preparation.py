"""How raw text is to be prepared. A model keeps this, to prepare whatever it is later given in the same way."""

from dataclasses import dataclass

from lrlm_core._support.settings import Settings, option


@dataclass(frozen=True)
class Preparation(Settings):
    punctuation: str = option("strip", str, "drop punctuation, or keep it as tokens", choices=("strip", "keep"))
    case: str = option("lower", str, "lower-case the text, or keep its case", choices=("lower", "keep"))
    split_sentences: bool | None = option(None, bool, "split paragraphs into sentences, or take each line as one")
