"""Running the report's notebook with papermill."""

import json
import os
import sys
from functools import partialmethod
from pathlib import Path
from tempfile import TemporaryDirectory

import papermill
from jupyter_client.manager import AsyncKernelManager

from lrlm_core._support import files


def execute(template: Path, output: Path, results: Path) -> None:
    """The kernel is this interpreter, whatever kernels are registered, and talks over files, so no ports collide."""
    with TemporaryDirectory(prefix="lrlm") as folder:
        kernel = Path(folder, "kernels", "lrlm")
        kernel.mkdir(parents=True)
        command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        (kernel / "kernel.json").write_text(json.dumps({"argv": command, "display_name": "lrlm", "language": "python"}))
        os.environ.update(JUPYTER_PATH=folder, IPYTHONDIR=folder)

        class OverFiles(AsyncKernelManager):
            __init__ = partialmethod(AsyncKernelManager.__init__, transport="ipc", ip=f"{folder}/socket")

        notebook = papermill.execute_notebook(
            template,
            None,
            {"results": str(results)},
            kernel_name="lrlm",
            progress_bar=False,
            kernel_manager_class=OverFiles,
        )
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook.metadata.papermill.input_path = template.name
    files.write_text(output, json.dumps(notebook, indent=1))
