"""Tells the guard which matrices CuPy's products read and write. cuBLAS hides them in its kernels' arguments."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable
from typing import Any

from . import guard

# The positions of C, A and B.
PRODUCTS = {
    **{f"{letter}gemm": (12, 7, 9) for letter in "sdcz"},
    **{f"{letter}gemmStridedBatched": (14, 7, 10) for letter in "sdcz"},
    "sgemmEx": (14, 7, 10),
    "gemmEx": (14, 7, 10),
    "gemmStridedBatchedEx": (16, 7, 11),
}


def declared(name: str, product: Callable[..., Any], positions: tuple[int, ...]) -> Callable[..., Any]:
    label = ctypes.create_string_buffer(f"cuBLAS's {name}".encode())

    @functools.wraps(product)
    def run(*arguments: Any, **options: Any) -> Any:
        matrices = [arguments[at] for at in positions if at < len(arguments) and isinstance(arguments[at], int)]
        if len(matrices) != len(positions):
            return product(*arguments, **options)
        guard.library.cudaguard_python_begin(label, (ctypes.c_size_t * len(matrices))(*matrices), len(matrices))
        try:
            return product(*arguments, **options)
        finally:
            guard.library.cudaguard_python_end(label)

    return run


def attach(cublas: Any) -> None:
    for name, positions in PRODUCTS.items():
        if hasattr(cublas, name):
            setattr(cublas, name, declared(name, getattr(cublas, name), positions))
