"""Where a network runs, and in what precision it trains."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from lrlm_core._support import parallel
from lrlm_core.errors import LrlmError

# OpenMP's threads do not survive a fork, and a child that waited for them would hang.
os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


@contextmanager
def naming_memory_faults() -> Iterator[None]:
    """PyTorch reports a full device, or a full main memory, as a RuntimeError."""
    try:
        yield
    except RuntimeError as error:
        if not any(sign in str(error) for sign in ("out of memory", "can't allocate memory", "ALLOC_FAILED")):
            raise
        raise LrlmError(
            f"out of memory ({str(error).splitlines()[0].partition('. ')[0]}). Free some, use a smaller model, or "
            "hide a GPU from lrlm with CUDA_VISIBLE_DEVICES="
        ) from error


@contextmanager
def threads(count: int | None) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count or parallel.cores())
    try:
        yield
    finally:
        torch.set_num_threads(before)


class _Uninitialised(TorchFunctionMode):
    """Drawing random weights, even without memory for them, would import PyTorch's compiler."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        is_initialiser = getattr(func, "__module__", None) == torch.nn.init.__name__
        return kwargs["tensor"] if is_initialiser else func(*args, **kwargs or {})


@contextmanager
def shapes_only() -> Iterator[None]:
    """Networks are built with no memory for their weights."""
    with torch.device("meta"), _Uninitialised():
        yield


def choose(name: str) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        return torch.device(next(kind for kind, there in present.items() if there))
    if not present[name]:
        raise LrlmError(f"PyTorch finds no {name} device here; use --device cpu")
    return torch.device(name)


def training_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware multiplies in it. Weights and scores are float32 everywhere."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


@contextmanager
def scoring() -> Iterator[None]:
    """No gradients, and no cuDNN, whose reduced precision would make a score depend on its batch."""
    without_cudnn = torch.backends.cudnn.flags(enabled=False) if torch.cuda.is_initialized() else nullcontext()
    with torch.inference_mode(), without_cudnn, naming_memory_faults():
        yield
