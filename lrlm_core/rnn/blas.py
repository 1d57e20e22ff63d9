"""SciPy's BLAS, for the kernels."""

import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

import scipy

_MODULE = "scipy.linalg.cython_blas"


def sgemm_capsule() -> object:
    """The pointer that `cimport scipy.linalg.cython_blas` would give.

    Only that extension is loaded: the rest of scipy.linalg takes longer to import than a small model takes to train.
    """
    module = sys.modules.get(_MODULE)
    if module is None:
        spec = PathFinder.find_spec(_MODULE, [f"{folder}/linalg" for folder in scipy.__path__])
        assert spec is not None and spec.loader is not None
        module = module_from_spec(spec)
        spec.loader.exec_module(module)
        sys.modules.pop(_MODULE, None)  # Cython registers it, which would hide it from a later import's parent.
    return module.__pyx_capi__["sgemm"]
