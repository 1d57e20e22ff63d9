"""Another tool's scores of a text: a number for each sentence."""

import math
import re
from pathlib import Path

import numpy as np

from lrlm_core._support.files import StrPath
from lrlm_core.errors import LrlmError
from lrlm_core.evaluation.scores import END, SCORED, Scores
from lrlm_core.text import reading
from lrlm_core.text.tokens import EOS, Tokens

# A heading, and what turns the numbers under it into base-10 log-probabilities.
_UNITS = {
    "log10": 1,
    "ln": math.log10(math.e),
    "log2": math.log10(2),
    "nats": -math.log10(math.e),
    "bits": -math.log10(2),
}
_HEADING = (
    "Add a first line that names the unit: log10, ln or log2 for log-probabilities, and nats or bits for costs, "
    "which are positive"
)
_LRLM_LINE = re.compile(r"(-?\d+\.\d{6}|-inf)\t\d+\t(\d+)\s*")
_KENLM_LINE = re.compile(r".*Total: (\S+) OOV: (\d+)\s*")
_KENLM_SUMMARY = re.compile(r"(Perplexity (in|ex)cluding OOVs|OOVs|Tokens):\t")


def _rows(path: StrPath) -> tuple[float, list[tuple[int, str, str]]]:
    """The unit's factor, and each row's line number, score and count of unknown words."""
    lines = enumerate(reading.lines_of(reading.read_file(path).text), 1)
    filled = [(number, line) for number, line in lines if line.strip("\t,; ") and not _KENLM_SUMMARY.match(line)]
    for layout in (_LRLM_LINE, _KENLM_LINE):
        matches = [(number, match) for number, line in filled if (match := layout.fullmatch(line))]
        if len(matches) == len(filled):
            return 1, [(number, match[1], match[2]) for number, match in matches]
    separator = "\t" if any("\t" in line for _, line in filled) else ";" if ";" in filled[0][1] else ","
    headings = [heading.strip(' "').lower() for heading in filled[0][1].split(separator)]
    units = [heading for heading in headings if heading in _UNITS]
    if len(units) != 1:
        raise LrlmError(f"{path} is not a model, and does not say what its numbers are. {_HEADING}")
    rows = []
    for number, line in filled[1:]:
        cells = [cell.strip(' "') for cell in line.split(separator)]
        if len(cells) != len(headings):
            raise LrlmError(
                f"{path}, line {number}: {len(cells)} fields stand under {len(headings)} headings; separate fields "
                "with tabs, and write decimals with a point"
            )
        row = dict(zip(headings, cells, strict=True))
        rows.append((number, row[units[0]], row.get("oov") or "0"))
    return _UNITS[units[0]], rows


def read(path: StrPath, text: Tokens, filled: np.ndarray | None = None) -> Scores:
    """Scores of each sentence of `text`, with its end. `filled` marks the lines of its file that were not blank."""
    factor, rows = _rows(path)
    if filled is not None and len(rows) == len(filled):  # `lrlm score` scores blank lines too.
        rows = [row for row, kept in zip(rows, filled, strict=True) if kept]
    if len(rows) != len(text):
        raise LrlmError(f"{path} has {len(rows):,} scores, and the text has {len(text):,} sentences")
    totals, unknown = [], 0
    for number, score, count in rows:
        try:
            totals.append(factor * float(score))
            unknown += int(count)
        except ValueError:
            raise LrlmError(f"{path}, line {number}: {score!r} is not a number such as -12.5") from None
        if not totals[-1] <= 0:
            raise LrlmError(f"{path}, line {number}: {score} is not a probability in the heading's unit. {_HEADING}")
    if unknown:
        raise LrlmError(
            f"{path} counts {unknown:,} unknown words, which its model did not spell, so its scores cannot be "
            "compared with any others. Give the model itself, or scores from a subword model"
        )
    ends = text.ids == EOS
    log_probs = np.zeros(len(ends))
    log_probs[ends] = totals  # Only their sum is known, so a sentence's end bears its whole cost.
    flags = (SCORED + END * ends).astype(np.uint8)
    return Scores(log_probs, flags, f"sentence-scores:{Path(path).name}", text.digest).tied_to(text)
