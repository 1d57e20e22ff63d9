"""Reading another tool's scores, and the rows of the user's own models."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lrlm_core.errors import LrlmError
from lrlm_core.evaluation import score_files
from lrlm_core.study import trials
from lrlm_core.study.analysis.rounds import figures, row_of
from lrlm_core.study.corpus import SplitCorpus
from lrlm_core.study.csv_files import Row
from lrlm_core.study.jobs.sources import PlannedSource, UserFile, as_planned, read
from lrlm_core.study.trials import Trial
from lrlm_core.text.reader import Reader
from lrlm_core.text.tokens import Tokens


def take_scores(
    output: Path, corpus: Path, scores: UserFile, test: Sequence[PlannedSource], reading: Mapping[str, Any]
) -> None:
    """The scores are of the test text as its files have it, so the study's models must score just that."""
    split = SplitCorpus.load(corpus)
    reader = Reader(**reading)
    as_written = Tokens.split(reader.text_of([file for source in test for file in read(source, reader.encoding)]))
    if as_written.without_blanks().digest != split.evaluation.digest:
        raise LrlmError(
            f"{scores['path']} cannot be compared with the study's models, because they score the test text as it is "
            "once prepared. Set `prepare: false` for the corpus; or run `lrlm prepare` on the test text, score the "
            "result with the other tool, and give it as `test`"
        )
    with as_planned([scores]) as (file,):
        taken = score_files.read(file, split.evaluation, as_written.lengths > 0)
    # The scores are of the evaluation set, which is the first round's test text only in a fixed split.
    conditions = {"family": "external", "unit": None, "round": 1 if split.split.is_fixed else None}
    trials.save(output, [Trial(conditions, {"scores": scores["path"]}, taken)])


def rows(scores: Mapping[str, Sequence[Path]], word_lists: Mapping[str, str]) -> list[Row]:
    listed = []
    for name, files in scores.items():
        for trial in trials.load(files):
            made = trial.conditions
            row = (
                {"model": name, "family": made["family"]} | made.get("units", {}) | {"vocabulary": word_lists.get(name)}
            )
            if trial.valid is None:
                listed.append(row | trial.settings | {"round": made["round"]} | figures(trial.test))
            else:
                listed.append(row | row_of(trial) | row | {"epochs_kept": made["epochs_kept"]})
    return [{name.rstrip("_"): value for name, value in row.items()} for row in listed]  # As in `from`.
