"""Putting the report's notebook together from the stages' sections, and running it with papermill."""

import inspect
import json
import os
import re
import sys
import textwrap
from collections.abc import Callable, Mapping
from functools import partialmethod
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

lazy import papermill
lazy from jupyter_client.manager import AsyncKernelManager

from lrlm_core._support import files
from lrlm_core._support.imports import resolve


def cells_of(section: Callable[[Any], None]) -> list[str]:
    """A section's body, parted at each `# %%`. The base stage's is a docstring alone, and gives none."""
    _, body = re.split(r"def \w+\(.*\).*:\n", inspect.getsource(section), maxsplit=1)
    body = re.sub(r'\A""".*?"""', "", textwrap.dedent(body), flags=re.DOTALL)
    return [cell.strip() for cell in re.split(r"(?m)^# %%$", body) if cell.strip()]


def assemble(frame: str, stages: Mapping[str, str]) -> dict[str, Any]:
    """The sections go before the last cell of the `frame`, which is reports/report.ipynb."""
    notebook = json.loads(frame)
    notebook["cells"][-1:-1] = [
        {
            "cell_type": "code",
            "id": f"{name}-{number}",
            "source": source,
            "metadata": {},
            "outputs": [],
            "execution_count": None,
        }
        for name, address in stages.items()
        for number, source in enumerate(cells_of(resolve(address).section), 1)
    ]
    return notebook


def execute(output: Path, frame: str, record: Path, statistics: Path, stages: Mapping[str, str]) -> None:
    """The notebook writes `output` and its exports from the `statistics`, and is then saved beside them.

    The kernel is this interpreter, whatever kernels are registered, and talks over files, so no ports collide.
    """
    with TemporaryDirectory(prefix="lrlm") as folder:
        kernel, source = Path(folder, "kernels", "lrlm"), Path(folder, "report.ipynb")
        kernel.mkdir(parents=True)
        command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        (kernel / "kernel.json").write_text(json.dumps({"argv": command, "display_name": "lrlm", "language": "python"}))
        source.write_text(json.dumps(assemble(frame, stages)))
        os.environ.update(JUPYTER_PATH=folder, IPYTHONDIR=folder)

        class OverFiles(AsyncKernelManager):
            __init__ = partialmethod(AsyncKernelManager.__init__, transport="ipc", ip=f"{folder}/socket")

        notebook = papermill.execute_notebook(
            source,
            None,
            {"results": str(record.parent)},
            kernel_name="lrlm",
            progress_bar=False,
            cwd=output.parent,
            kernel_manager_class=OverFiles,
        )
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook.metadata.papermill.input_path = source.name
    files.write_text(output.with_name(source.name), json.dumps(notebook, indent=1))
