"""Attaches the guard to PyTorch's dispatcher and to its backward pass."""

from __future__ import annotations

import ctypes
import os
from typing import Any

from . import guard
from .torch_layout import add_observer, find_layout

REPORT_BLOCK = "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE"


def attach(torch: Any) -> None:
    library = ctypes.CDLL(torch._C.__file__, os.RTLD_NOLOAD)  # and through it, the libraries that it links
    if not hasattr(library, REPORT_BLOCK):
        raise LookupError("cannot find where the allocator reports its blocks")
    layout = find_layout(torch, library)
    layout.observer = add_observer(library._ZN2at17addGlobalCallbackENS_22RecordFunctionCallbackE)
    library._ZN2at15disableCallbackEm(ctypes.c_uint64(layout.observer))
    guard.library.cudaguard_torch_attach(ctypes.byref(layout))
    if hasattr(torch.autograd, "_engine_run_backward"):
        run_backward = torch.autograd._engine_run_backward
        torch.autograd._engine_run_backward = guard.library.cudaguard_python_lending_frames(run_backward)
