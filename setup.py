"""Compile the Cython kernels, and put the workflow inside the wheel so that `lrlm study` works anywhere."""

import os
import runpy
import shutil
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_py import build_py

WORKFLOW = ["Snakefile", "config.yaml", "envs", "profiles", "reports", "rules", "studies", "workflow"]
CHECKED = os.environ.get("LRLM_BOUNDS_CHECK") == "1"
# What sums and clamps need to vectorise. -ffast-math would also drop NaN checks and change the process's FPU mode.
FLAGS = ["-O3", "-g0", "-fno-math-errno", "-fno-trapping-math", "-fassociative-math", "-fno-signed-zeros"]
if CHECKED:  # Cython checks memoryviews; the sanitizer checks raw pointers.
    FLAGS += ["-O1", "-fsanitize=address"]

kernel_digest = runpy.run_path("lrlm_core/_support/provenance.py")["kernel_digest"]
runtime = runpy.run_path("lrlm_core/_support/__init__.py")["CYTHON_RUNTIME"]


class BuildWithWorkflow(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        bundle = Path(self.build_lib, "lrlm_core", "study", "bundle")
        bundle.mkdir(exist_ok=True)
        for source in map(Path, WORKFLOW):
            if source.is_dir():
                shutil.copytree(source, bundle / source, dirs_exist_ok=True)
            else:
                shutil.copy(source, bundle)


kernels = [
    Extension(
        ".".join(source.with_suffix("").parts),
        [str(source)],
        extra_compile_args=FLAGS,
        define_macros=[("LRLM_SOURCE_DIGEST", f'"{kernel_digest(source)}"')],
    )
    for source in sorted(Path("lrlm_core").rglob("*.pyx"))
]
directives = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
}
setup(
    ext_modules=cythonize(
        [Extension(runtime, [], extra_compile_args=FLAGS), *kernels],
        build_dir="build/checked" if CHECKED else "build",
        compiler_directives=directives,
        shared_utility_qualified_name=runtime,  # Or each kernel would compile a copy of its own.
    ),
    cmdclass={"build_py": BuildWithWorkflow},
    options={"build_ext": {"parallel": os.cpu_count()}},
)
