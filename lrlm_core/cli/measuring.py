"""The commands that measure a model: `eval`, `score` and `compare`."""

import json
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from lrlm_core import api
from lrlm_core.api.inputs import lines
from lrlm_core.cli.command import Command, add_text_options, finite, show, show_figures, tell
from lrlm_core.evaluation.scores import UNKNOWN, Scores
from lrlm_core.text import reading, tables
from lrlm_core.text.reader import Reader
from lrlm_core.text.reading import Document


def _add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--adapt", action="store_true", help="learn from each document, and forget it at the next")
    add_text_options(parser)


def _eval_arguments(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("model")
    parser.add_argument("text")
    parser.add_argument("--json", action="store_true", dest="as_json")
    _add_options(parser)


def _eval(model: str, text: str, as_json: bool = False, **options: Any) -> None:
    show_figures(api.evaluate(model, text, **options).summary(), as_json)


def _score_arguments(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("model")
    parser.add_argument("text", nargs="?", default="-", help="default: standard input, answered line by line")
    parser.add_argument("--tokens", action="store_true", help="a line for each token, and a blank after each sentence")
    _add_options(parser)


def _batches(text: str, reader: Reader, can_stream: bool) -> Iterator[list[Document]]:
    """Standard input is answered as it comes, unless it is a table, whose rows need its header."""
    if text != "-" or not can_stream or reader.alphabet or reader.column not in (None, tables.WHOLE_LINES):
        yield reader.documents(text, line_by_line=True)
        return
    arriving = reading.read_as_it_comes(reader.encoding)
    for first in islice(arriving, 1):
        if not reader.column and tables.may_be_table(first):
            whole = first._replace(text=first.text + "".join(document.text for document in arriving))
            yield reader.text_of([whole], line_by_line=True)
        else:
            yield [first]
    yield from ([document] for document in arriving)


def _score(
    model: str, text: str, tokens: bool = False, adapt: bool = False, as_is: bool = False, **options: Any
) -> None:
    loaded, reader = api.load(model), Reader.taken_from(options)
    vocabulary = loaded.vocabulary
    for documents in _batches(text, reader, can_stream=loaded.looks_back == "sentence" and not adapt):
        sentences = lines(vocabulary, documents, reader, as_is)
        scores = Scores.of(loaded, sentences, adapt=adapt)
        unknown = scores.having(UNKNOWN)
        if tokens:
            pieces = vocabulary.subwords is not None
            names, ids = (
                (vocabulary.words, vocabulary.encode(sentences).ids) if pieces else (sentences.words, sentences.ids)
            )
            endings = ["\t0", "\t1", "\t0\n"]
            kinds = unknown + 2 * (ids == names.index("</s>"))
            rows = zip(ids.tolist(), scores.log_probs.tolist(), kinds.tolist(), strict=True)
            show(f"{names[index]}\t{log_prob:.6f}{endings[kind]}" for index, log_prob, kind in rows)
        else:
            columns = scores.sentence_log_probs, scores.offsets[1:] - scores.offsets[:-1], scores.by_sentence(unknown)
            show(map("{:.6f}\t{}\t{:.0f}".format, *(column.tolist() for column in columns), strict=True))


def _compare_arguments(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("models", nargs="+", metavar="MODEL_OR_SCORES", help="models, or files of sentence scores")
    parser.add_argument("--text", required=True, help="the text that they all score")
    parser.add_argument("--json", action="store_true", dest="as_json")
    parser.add_argument("--resamples", type=int, metavar="N", help="of the bootstrap (default: 1000)")
    parser.add_argument("--seed", type=int, help="default: 1")
    _add_options(parser)


def _compare(models: Sequence[str], as_json: bool = False, **options: Any) -> None:
    result = api.compare(models, **options)
    if as_json:
        rows: dict[str, Any] = {"models": result.models, "differences": result.differences}
        show([json.dumps(vars(result) | {name: [finite(row._asdict()) for row in own] for name, own in rows.items()})])
        return
    show([f"model\t{result.measure}\tlow\thigh"])
    show(f"{row.model}\t{row.value:.4f}\t{row.low:.4f}\t{row.high:.4f}" for row in result.models)
    show(["", "model\tbaseline\tpercent\tlow\thigh\tbetter"])
    for row in result.differences:
        better = row.model if row.high < 0 else row.baseline if row.low > 0 else "unclear"
        show([f"{row.model}\t{row.baseline}\t{row.percent:+.2f}\t{row.low:+.2f}\t{row.high:+.2f}\t{better}"])
    tell(f"95% intervals from a paired bootstrap over {result.resampled}; the text has {result.sentences:,} sentences")


COMPARE = Command(_compare_arguments, _compare, ("models", "text"))
EVAL = Command(_eval_arguments, _eval, ("model", "text"))
SCORE = Command(_score_arguments, _score, ("model", "text"))
