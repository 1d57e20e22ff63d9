"""Taking stale and unwanted results off show as a run starts. `work/` stays, as a cache."""

import json
import re
import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from lrlm_core.study.running import paths
from lrlm_core.study.running.ledger import Ledger

_PARTIAL = re.compile(r"\..+\.\d+\.partial")

# What lrlm 0.1 wrote, before there was a ledger.
_OLD_TABLES = (
    "corpora cleaning cross_validation ngram smoothing rnn depth recipes punctuation interpolation mixtures data_size "
    "subwords families learning_curves transfer final differences keyboard timings"
)
_OLD_EXPORTS = (
    f"{_OLD_TABLES} credits ngram_order smoothing_best rnn_small rnn_size units family_weights quality_and_time "
    "overtaking final_subwords differences_subwords against_ngram keystrokes next_word"
)
_OLD_MODELS = r"(subword-)?(ngram|rnn|ffnn|lstm|transformer|mixture)\.lm|ngram\.arpa|words\.txt|README\.md"


def _written_without_a_ledger(root: Path) -> Iterator[str]:
    """The names that an older lrlm used. Their user may have edited or replaced any of them, so none is deleted."""
    yield from (f"{paths.TABLES}/{name}.csv" for name in _OLD_TABLES.split())
    yield from (f"{paths.REPORT}/{name}" for name in ("index.html", "report.ipynb"))
    for name in _OLD_EXPORTS.split():
        yield from (
            f"{paths.REPORT}/{place}" for place in (f"tables/{name}.csv", f"tables/{name}.tex", f"figures/{name}.pdf")
        )
    corpora = {folder.name for folder in (root / paths.WORK).glob("*")}  # A user's copy has no folder there.
    with suppress(OSError, ValueError, LookupError, TypeError):
        sources = json.loads((root / paths.RECORD).read_bytes())["sources"]
        corpora |= {paths.slug(source["corpus"]) for source in sources}
    for file in (root / paths.MODELS).glob("*/*"):
        if file.parent.name in corpora and re.fullmatch(_OLD_MODELS, file.name):
            yield str(file.relative_to(root))


def sweep(root: Path, planned: Collection[str], outdated: Collection[str], started: str) -> None:
    """`planned` has the outputs that the config asks for, and `outdated` those that are stale or will be redone."""
    ledger = Ledger(root)
    if not (root / paths.LEDGER).exists():
        for name in list(_written_without_a_ledger(root)):
            ledger.set_aside(name, started)
        (root / paths.LEDGER).mkdir()
    for path in list(root.rglob(".*.partial")):  # What killed jobs left.
        if _PARTIAL.fullmatch(path.name) and path.is_dir():
            shutil.rmtree(path)
        elif _PARTIAL.fullmatch(path.name):
            path.unlink(missing_ok=True)
    unwanted = [output for output in ledger.outputs_on_show() if output not in planned]
    for output in [*unwanted, *filter(paths.is_on_show, outdated)]:
        ledger.withdraw(output, started)
