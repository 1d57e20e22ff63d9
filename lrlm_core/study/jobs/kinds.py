"""The kinds of job that stages share, each with its output. A stage declares any kinds of its own."""

from lrlm_core.study.jobs import corpora, fetching, record, tables, training
from lrlm_core.study.report import notebook, summary
from lrlm_core.study.running import paths
from lrlm_core.study.running.kind import Kind

CORPUS = f"{paths.WORK}/{{corpus}}"

# Compute nodes are often offline. A download is named by its checksum, so one that is there is right.
FETCH = Kind("fetch", fetching.fetch, f"{paths.DOWNLOADS}/{{sha256}}", local=True, priority=2, redone="if missing")

# These go first, so that any fault in a corpus shows before training starts.
PREPARE = Kind("prepare", corpora.prepare, f"{CORPUS}/prepared", priority=2, bundle="preparing")
SPLIT = Kind("split", corpora.split, f"{CORPUS}/split", priority=2, bundle="preparing")
VARIANT = Kind("variant", corpora.variant, f"{CORPUS}/{{variant}}.corpus", priority=1, bundle="preparing")

_SCORES = f"{CORPUS}/scores/{{family}}/{{setting}}/round{{round}}.scores"
TRAIN = Kind("train", training.cross_validate, _SCORES, bundle="training", trains=True)

ANALYSE = Kind("analyse", tables.analyse, f"{CORPUS}/tables/{{table}}.json", bundle="analysis")
TABLE = Kind("table", tables.join, f"{paths.TABLES}/{{table}}.csv", local=True)
STATISTICS = Kind("statistics", tables.statistics, f"{paths.STATISTICS}/index.csv", local=True)

RECORD = Kind("record", record.write, paths.RECORD, local=True, priority=3)
REPORT = Kind("notebook", notebook.execute, f"{paths.REPORT}/index.html", local=True, all_code=True)
# It always runs when it is asked for, so that a committed summary never passes for a finished study.
SUMMARY = Kind("summarise", summary.write, f"{paths.WORK}/summary", local=True, redone="always")
