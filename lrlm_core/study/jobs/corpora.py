"""The jobs that take a corpus from its sources to a split in each variant (thesis 3.2 and 3.6)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from lrlm_core._support import storage
from lrlm_core.errors import LrlmError
from lrlm_core.study.corpus import SplitCorpus
from lrlm_core.study.jobs.sources import PlannedSource, UserFile, as_planned, read, references
from lrlm_core.text import copies, damage, raw, splits, words
from lrlm_core.text.findings import Finding, tally
from lrlm_core.text.preparation import Preparation
from lrlm_core.text.reader import Reader
from lrlm_core.text.reading import Document
from lrlm_core.text.splits import EVALUATION, UNASSIGNED, VALIDATION
from lrlm_core.text.tokens import Tokens
from lrlm_core.text.vocabulary import tokenise_sentences

_PARTS = {UNASSIGNED: "sentences", VALIDATION: "validation sentences", EVALUATION: "test sentences"}


def _without_punctuation(tokens: Tokens, fold_case: bool = False) -> Tokens:
    return tokens.rewrite(lambda word: words.fold(word, lower=fold_case) if words.is_word(word) else "")


def _findings(kind: str, found: Mapping[str, Finding]) -> list[dict[str, Any]]:
    return [{"kind": kind, "reason": reason, **asdict(finding)} for reason, finding in found.items()]


def _reported(prepared: raw.Prepared) -> list[dict[str, Any]]:
    found = prepared.findings
    characters = {
        f"characters {where}": Finding(counts.total(), [tally(counts)]) for where, counts in found.characters().items()
    }
    advice = {suggestion: Finding() for suggestion in [found.suggestion()] if suggestion}
    return [
        *_findings("decided", found.decisions()),
        *_findings("dropped", found.left_out | characters),
        *_findings("to check", advice),
        *_findings("looks damaged", damage.inspect(prepared)),
    ]


def _joined(texts: Sequence[Tokens]) -> Tokens:
    if len(texts) == 1:
        return texts[0]
    tokens = Tokens.split([Document("the corpus", text.text()) for text in texts])
    firsts = np.cumsum([0, *(text.documents[-1] + 1 for text in texts)])
    tokens.documents = np.concatenate([text.documents + first for text, first in zip(texts, firsts, strict=False)])
    return tokens


def _without(text: Tokens, lines: Iterable[str], preparation: Preparation | None) -> tuple[Tokens, int]:
    """The text less any sentences of these lines, whatever their case and punctuation; and how many those were."""
    unwanted = tokenise_sentences(
        [Document("the references", f"{line}\n") for line in lines],
        preparation and replace(preparation, split_sentences=bool(preparation.split_sentences)),
    )
    keys = set(_without_punctuation(unwanted, fold_case=True).lines())
    kept = np.array([line not in keys for line in _without_punctuation(text, fold_case=True).lines()])
    if not kept.any():
        raise LrlmError("every sentence of the corpus is among the speech references; give other text to train on")
    return text.select(kept), int((~kept).sum())


def prepare(
    output: Path,
    sources: Sequence[PlannedSource],
    valid: Sequence[PlannedSource],
    test: Sequence[PlannedSource],
    reading: Mapping[str, Any],
    alphabet: UserFile | None,
    delete: Sequence[str],
    preparing: Mapping[str, Any] | None,
    spoken: Sequence[UserFile] = (),
) -> None:
    """Tokenise the corpus and any fixed parts, with punctuation kept. Without `preparing`, only split at spaces.

    `spoken` has the references of a speech test, which no model may be trained on.
    """
    reader = Reader(**reading, alphabet=alphabet and alphabet["path"])
    preparation = reader.preparation(punctuation="keep", **preparing) if preparing else None
    texts: dict[int, Tokens] = {}
    findings: list[dict[str, Any]] = []
    for part, listed in ((UNASSIGNED, sources), (VALIDATION, valid), (EVALUATION, test)):
        if not listed:
            continue
        documents = reader.text_of([file for source in listed for file in read(source, reader.encoding)])
        for unwanted in delete:
            documents = [each._replace(text=each.text.replace(unwanted, "")) for each in documents]
        if preparation:
            prepared = raw.prepare(documents, preparation)
            tokens, preparation = prepared.tokens, prepared.preparation  # The corpus' spelling serves its fixed parts.
            print(*prepared.findings.lines(), sep="\n")
            findings += _reported(prepared) if part == UNASSIGNED else []
        else:
            tokens = tokenise_sentences(documents, None)
        with as_planned([alphabet] if alphabet else []):
            texts[part], lost, costs = reader.spellable(tokens, preparation)
        reason = f"{_PARTS[part]} that the alphabet cannot spell"
        findings += _findings("dropped", {reason: Finding(lost, [tally(costs)])} if lost else {})
    if spoken:
        texts[UNASSIGNED], heard = _without(texts[UNASSIGNED], references(spoken).values(), preparation)
        findings += _findings("dropped", {"sentences of the speech references": Finding(heard)} if heard else {})
    findings += _findings("decided", {note: Finding(len(texts[UNASSIGNED])) for note in reader.columns_chosen})
    header = {"preparation": preparation and asdict(preparation), "findings": findings}
    given = np.repeat(list(texts), list(map(len, texts.values())))
    storage.write(output, "prepared text", header, _joined(list(texts.values())).arrays() | {"given_parts": given})


def split(
    output: Path,
    prepared: Path,
    name: str,
    by: str,
    folds: int,
    evaluation_share: float,
    keep_repeats: bool,
    max_words: int | None,
    seed: int,
    holdout: bool = False,
) -> None:
    with storage.reading(prepared, "prepared text") as (header, arrays):
        tokens, given = Tokens.restore(arrays), arrays["given_parts"]
    bare = _without_punctuation(tokens, fold_case=True)
    keys = (
        [key or line for key, line in zip(bare.lines(), tokens.lines(), strict=True)]
        if 0 in bare.lengths
        else bare.lines()
    )
    order, everything = splits.precedence(given), np.arange(len(tokens))
    leaders = copies.first_near_copies(bare, firsts := copies.first_copies(keys, order), order)
    by_document = by == "document" or (by == "auto" and splits.suits_documents(tokens.documents, tokens.lengths, given))
    groups = tokens.documents if by_document else everything
    is_fixed, words_in = VALIDATION in given, (bare if header["preparation"] else tokens).lengths
    as_published = is_fixed and not header["preparation"]
    try:
        if is_fixed:
            exact, near = (everything, everything) if as_published else (firsts, leaders)
            chosen = splits.fixed(groups, exact, near, words_in, given, keep_repeats, max_words, seed)
        else:
            chosen = splits.split(
                groups, firsts, words_in, given == EVALUATION, folds=folds, evaluation_share=evaluation_share,
                keep_repeats=keep_repeats, max_words=max_words, seed=seed, leaders=leaders, holdout=holdout,
            )  # fmt: skip
    except LrlmError as error:
        raise LrlmError(f"{name}: {error}") from None
    dropped: dict[str, Finding] = {}
    shared: dict[str, Finding] = {}
    copied = {EVALUATION: "copies of test sentences", VALIDATION: "copies of validation sentences"}
    crosses, is_repeat = given[leaders] != given, firsts != everything
    for index in np.setdiff1d(everything, chosen.sentences).tolist():
        reason = "repeats" if is_repeat[index] and not (keep_repeats or as_published) else "sentences beyond max_words"
        reason = copied[given[leaders[index]]] if crosses[index] and not as_published else reason
        dropped.setdefault(reason, Finding()).add(keys[index])
    for index in chosen.sentences[crosses[chosen.sentences]].tolist():
        shared.setdefault(copied[given[leaders[index]]], Finding()).add(keys[index])
    findings = header["findings"] + _findings("dropped", dropped) + _findings("kept, as published", shared)
    made = {"findings": findings, "repeat_rate": is_repeat.mean(), "in_documents": is_fixed or by_document}
    storage.write(output, "split", made | {"sentences_read": len(tokens)}, vars(chosen))


def variant(output: Path, prepared: Path, split: Path, punctuation: str) -> None:
    with (
        storage.reading(prepared, "prepared text") as (header, arrays),
        storage.reading(split, "split") as (made, parts),
    ):
        chosen = splits.Split(**parts)
        tokens = Tokens.restore(arrays).select(chosen.sentences)
    if not made["in_documents"]:  # Shuffled sentences are each a document of their own.
        tokens.documents = np.arange(len(tokens))
    preparation = (
        Preparation.restore(header["preparation"] | {"punctuation": punctuation}) if header["preparation"] else None
    )
    tokens = _without_punctuation(tokens) if preparation and punctuation == "strip" else tokens
    SplitCorpus(tokens, chosen, preparation, made["in_documents"]).save(output)
