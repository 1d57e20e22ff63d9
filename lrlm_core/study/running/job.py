"""Doing one job of a saved plan, and giving its receipt."""

import os
import shutil
import time
from pathlib import Path

from lrlm_core._support.imports import resolve
from lrlm_core.errors import LrlmError
from lrlm_core.study.running import code, saved_plan
from lrlm_core.study.running.ledger import Ledger, Receipt, Written


def run(plan_file: str, output_file: str) -> None:
    """The job's function writes into an empty folder. All that it leaves there is delivered beside the real output."""
    plan, output = saved_plan.SavedPlan(Path(plan_file)), Path(output_file)
    job, ledger = plan.job(str(output.relative_to(plan.root))), Ledger(plan.root)
    function, inputs = resolve(job.function), ledger.digest_of(job.inputs)
    code.code_in_use(plan.code, job.all_code)  # Now, and not only after an hour of training.
    code.versions_in_use(plan.versions)
    staging = output.with_name(f".{output.name}.{os.getpid()}.partial")
    staging.mkdir(parents=True)
    start = time.process_time()
    try:
        function(staging / output.name, **saved_plan.decode(job.arguments, plan.root))
        folder = Path(job.output).parent
        staged = {
            str(folder / file.relative_to(staging)): file for file in sorted(staging.rglob("*")) if file.is_file()
        }
        used = code.code_in_use(plan.code, job.all_code), code.versions_in_use(plan.versions)
        receipt = Receipt(job.signature, inputs, *used, {name: Written.of(file) for name, file in staged.items()})
        plan.require_running()
        ledger.deliver(job.output, receipt, staged, plan.started)
    except LrlmError as problem:
        raise LrlmError(str(problem).replace(str(staging), str(output.parent))) from problem
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    print(f"processor seconds: {start:.3f} to start, {time.process_time() - start:.3f} to work")
