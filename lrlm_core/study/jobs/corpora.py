"""The jobs that take a corpus from its sources to a split in each variant (thesis 3.2 and 3.6)."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from lrlm_core._support import storage
from lrlm_core.errors import LrlmError
from lrlm_core.study.corpus import SplitCorpus
from lrlm_core.study.jobs import sources
from lrlm_core.text import damage, splits, words
from lrlm_core.text.preparation import Preparation
from lrlm_core.text.raw import Finding, Prepared
from lrlm_core.text.raw import prepare as prepare_documents
from lrlm_core.text.reading import Document
from lrlm_core.text.tokens import Tokens


def _without_punctuation(tokens: Tokens, fold_case: bool = False) -> Tokens:
    return tokens.rewrite(lambda word: words.fold(word, lower=fold_case) if words.is_word(word) else "")


def _findings(kind: str, found: Mapping[str, Finding]) -> list[dict[str, Any]]:
    return [{"kind": kind, "reason": reason, **asdict(finding)} for reason, finding in found.items()]


def prepare(output: Path, downloads: Sequence[Path], corpus: Mapping[str, Any], case: str) -> None:
    """Tokenise the corpus, and its fixed test set if it has one, with punctuation kept."""
    preparation = Preparation("keep", case, corpus["split_sentences"])

    def read(listed: Sequence[Mapping[str, Any]]) -> Prepared:
        by_checksum = {path.name: path for path in downloads}
        documents = [each for source in listed for each in sources.read(source, corpus["encoding"], by_checksum)]
        for unwanted in corpus["delete"]:
            documents = [Document(each.name, each.text.replace(unwanted, "")) for each in documents]
        prepared = prepare_documents(documents, preparation)
        print(prepared.summary())
        return prepared

    main = read(corpus["sources"])
    tokens, documents = main.tokens, main.documents
    if corpus["test"]:
        test = read(corpus["test"])
        tokens = Tokens.split([Document("the corpus", part.tokens.text()) for part in (main, test)])
        documents = np.concatenate((documents, test.documents + documents[-1] + 1))
    findings = _findings("dropped", main.dropped) + _findings("looks damaged", damage.inspect(main))
    header = {"preparation": asdict(preparation), "findings": findings}
    arrays = {"documents": documents, "fixed_test": np.arange(len(tokens)) >= len(main.tokens)}
    storage.write(output, "prepared text", header, tokens.arrays() | arrays)


def split(output: Path, prepared: Path, name: str, by: str, **settings: Any) -> None:
    with storage.reading(prepared, "prepared text") as (header, arrays):
        tokens, documents, fixed_test = Tokens.restore(arrays), arrays["documents"], arrays["fixed_test"]
    bare = _without_punctuation(tokens, fold_case=True)
    keys = bare.lines()
    firsts, everything = splits.first_copies(keys, fixed_test), np.arange(len(tokens))
    try:
        chosen = splits.split(
            documents if by == "document" else everything, firsts, bare.lengths, fixed_test, **settings
        )
    except LrlmError as error:
        raise LrlmError(f"{name}: {error}") from None
    dropped: dict[str, Finding] = {}
    for index in np.setdiff1d(everything, chosen.sentences).tolist():
        reason = "repeats" if firsts[index] != index and not settings["keep_repeats"] else "sentences beyond max_words"
        dropped.setdefault("copies of test sentences" if fixed_test[firsts[index]] else reason, Finding()).add(
            keys[index]
        )
    findings = header["findings"] + _findings("dropped", dropped)
    storage.write(output, "split", {"findings": findings, "repeat_rate": (firsts != everything).mean()}, vars(chosen))


def variant(output: Path, prepared: Path, split_file: Path, punctuation: str) -> None:
    with (
        storage.reading(prepared, "prepared text") as (header, arrays),
        storage.reading(split_file, "split") as (_, parts),
    ):
        chosen = splits.Split(**parts)
        tokens = Tokens.restore(arrays).select(chosen.sentences)
    preparation = Preparation(**header["preparation"] | {"punctuation": punctuation})
    SplitCorpus(_without_punctuation(tokens) if punctuation == "strip" else tokens, chosen, preparation).save(output)
