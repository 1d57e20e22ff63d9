"""What each `lrlm` command does with its arguments, and what it prints. Results go to standard output, as UTF-8."""

import json
import math
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from lrlm_core import api
from lrlm_core._support import storage
from lrlm_core.errors import LrlmError
from lrlm_core.evaluation.scores import UNKNOWN, Scores
from lrlm_core.model import is_arpa
from lrlm_core.text import reading
from lrlm_core.text.preparation import Preparation


def _print(lines: Iterable[str]) -> None:
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
    sys.stdout.buffer.flush()


def _tell(message: str) -> None:
    print(message, file=sys.stderr)


def _check_output(output: str, *texts: str | None) -> None:
    storage.check_writable(output)
    for text in texts:
        if text and Path(output).is_file() and Path(text).is_file() and Path(output).samefile(text):
            raise LrlmError(f"the output would replace {text}, which is an input; choose another name")


def run_study(options: Sequence[str]) -> int:
    from lrlm_core.study.running import launcher

    return launcher.launch(options)


def run_init(corpora: Sequence[str] = (), output: str = "study.yaml") -> None:
    from lrlm_core.study.config import starter

    starter.write(output, corpora)
    _tell(f"Wrote {output}. Edit it, then run: lrlm study --configfile {output}")


def run_prepare(raw: Sequence[str], output: str = "-", encoding: str = "utf-8", **options: Any) -> None:
    from lrlm_core.text.raw import prepare

    documents = [document for source in raw for document in reading.read(source, encoding)]
    if output != "-":
        _check_output(output, *(document.name for document in documents))
    prepared = prepare(documents, Preparation(**options))
    if output == "-":
        _print(prepared.tokens.lines())
    else:
        storage.write_text(output, prepared.tokens.text())
    _tell(prepared.summary())


def run_train(family: str, text: str, output: str, quiet: bool = False, **options: Any) -> None:
    _check_output(output, text, options.get("valid"), options.get("vocabulary"))
    if is_arpa(output) and family != "ngram":
        raise LrlmError(f"only n-gram models can be written as ARPA; choose another name than {output}")
    model = api.train(family, text, progress=not quiet, **options)
    model.save(output)
    asked, unit = options.get("unit", "word"), model.vocabulary.unit
    for note in [*model.info.get("notes", []), *([f"the text gave {unit} for {asked}"] if unit != asked else [])]:
        _tell(f"note: {note}")
    if not quiet and (perplexity := model.info.get("valid_perplexity")):
        _tell(f"validation perplexity {perplexity:.2f}")


def run_eval(model: str, text: str, as_json: bool = False, **options: Any) -> None:
    summary = api.evaluate(model, text, **options).summary()
    if as_json:  # JSON has no infinity.
        _print([json.dumps({name: None if figure == math.inf else figure for name, figure in summary.items()})])
    else:
        _print(
            f"{name}\t{round(figure, 4) if isinstance(figure, float) else figure}" for name, figure in summary.items()
        )


def run_score(model: str, text: str = "-", tokens: bool = False, encoding: str = "utf-8", as_is: bool = False) -> None:
    loaded = api.load(model)
    vocabulary = loaded.vocabulary
    for document in reading.read_as_it_comes(encoding) if text == "-" else reading.read(text, encoding):
        sentences = api.lines(vocabulary, [document], as_is)
        scores = Scores.of(loaded, sentences)
        unknown = scores.having(UNKNOWN)
        if tokens:
            pieces = vocabulary.subwords is not None
            names, ids = (
                (vocabulary.words, vocabulary.encode(sentences).ids) if pieces else (sentences.words, sentences.ids)
            )
            endings = ["\t0", "\t1", "\t0\n"]
            kinds = unknown + 2 * (ids == names.index("</s>"))
            rows = zip(ids.tolist(), scores.log_probs.tolist(), kinds.tolist(), strict=True)
            _print(f"{names[index]}\t{log_prob:.6f}{endings[kind]}" for index, log_prob, kind in rows)
        else:
            columns = scores.sentence_log_probs, scores.offsets[1:] - scores.offsets[:-1], scores.by_sentence(unknown)
            _print(map("{:.6f}\t{}\t{:.0f}".format, *(column.tolist() for column in columns)))


def run_predict(model: str, **options: Any) -> None:
    _print(f"{word}\t{probability:.6g}" for word, probability in api.predict(model, **options))


def run_sample(model: str, **options: Any) -> None:
    for sentence in api.sample(model, **options):
        _print([sentence])


def run_rescore(model: str, nbest: str, costs: bool = False, **options: Any) -> None:
    result = api.rescore(model, nbest, **options)
    chosen = {key: f"{cost:.6f}" for key, cost in result.costs.items()} if costs else result.best
    _print(f"{key} {value}".rstrip() for key, value in chosen.items())
    if result.word_error_rate is not None:
        _tell(
            f"word error rate {result.word_error_rate:.2%} "
            f"(first pass {result.first_pass_error_rate:.2%}, oracle {result.oracle_error_rate:.2%})"
        )


def run_mix(models: Sequence[str], output: str, **options: Any) -> None:
    _check_output(output, options.get("valid"))
    mixture = api.mix(models, **options)
    mixture.save(output)
    _print(f"{weight:.6f}\t{model}" for weight, model in zip(mixture.info["weights"], models, strict=True))


def run_prune(model: str, output: str, **options: Any) -> None:
    _check_output(output, model)
    pruned = api.prune(model, **options)
    pruned.save(output)
    _tell("kept " + ", ".join(f"{len(level):,} {order}-grams" for order, level in enumerate(pruned.levels, 1)))


def run_convert(model: str, output: str) -> None:
    _check_output(output)
    api.load(model).save(output)
