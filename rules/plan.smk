"""Planning the study or, on a cluster's node, reading the plan; and what happens around a run."""

import os
import sys
from pathlib import Path

# A node starts Snakemake with its working folder on the import path, where an unbuilt clone would hide the installed lrlm.
sys.path[:] = [
    folder
    for folder in sys.path
    if not Path(folder, "lrlm_core").is_dir() or any(Path(folder, "lrlm_core").glob("*/*.so"))
]

from lrlm_core.study.running import saved_plan, snakemake_insides

BASE = Path(workflow.basedir)

if saved_plan.VARIABLE in os.environ:
    session, plan = None, saved_plan.inherited()
else:
    from lrlm_core.study.running.session import Session

    options = snakemake_insides.options(workflow)
    if not options.configfiles:  # A config on the command line replaces the sample's.

        configfile: f"{BASE}/config.yaml"

    if not (options.lists_jobs or options.dry_run):
        snakemake_insides.keep_to_progress(logger)
    session = Session(config, options, BASE)
    plan = session.saved
    os.environ.update({saved_plan.VARIABLE: str(plan.file), "LRLM_SOURCE": str(BASE), "PYTHONSAFEPATH": "1"})


envvars:
    saved_plan.VARIABLE,


onstart:
    snakemake_insides.keep_scheduling_linear(workflow)
    session.start(snakemake_insides.outputs_to_make(workflow))


onsuccess:
    session.finish(succeeded=True)


onerror:
    session.finish(succeeded=False)
