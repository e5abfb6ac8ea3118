"""The part of cudaguard that runs inside Python. The guard's library loads it before the program starts.

It imports no framework. It waits for the program to do so, and then attaches to it.
"""

from __future__ import annotations

import sys
from types import ModuleType

TYPE_CHECKING = False  # every Python process of a run pays for what is imported here
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec

    Execute = Callable[[], None]

# A module that the program imports: ours for it, and what goes unchecked if that fails.
ATTACHMENTS = {
    "torch": ("torch_hooks", "PyTorch's tensors and operators"),
    "cupy.cuda.memory_hook": ("cupy_pool", "CuPy's arrays"),
    "cupy.cuda.compiler": ("cupy_kernels", "what CuPy's kernels read and write"),
    "cupy_backends.cuda.libs.cublas": ("cupy_libraries", "what CuPy's matrix products read and write"),
    "cupy.fft._fft": ("cupy_libraries", "what CuPy's Fourier transforms read and write"),
    "triton.compiler.compiler": ("triton_kernels", "what Triton's kernels read and write"),
    "_pytest.config": ("pytest_plugin", "which test each finding belongs to"),
}


def load(name: str) -> ModuleType:
    """Imports one of this package's modules, and leaves no bytecode in the installation."""
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        return __import__(f"{__name__}.{name}", fromlist=["_"])
    finally:
        sys.dont_write_bytecode = before


def attach(name: str, module: ModuleType, execute: Execute) -> None:
    """Runs the import of a module. A failure of ours leaves it unchecked, and the program none the worse."""
    ours, subject = ATTACHMENTS[name]
    try:
        hooks = load(ours)
    except Exception as problem:
        load("guard").lacks(f"{subject}, since cudaguard's part for it did not load: {problem!r}")
        return execute()
    getattr(hooks, "run_import", lambda _, run: run())(module, execute)
    try:
        hooks.attach(module)
    except Exception as problem:
        load("guard").lacks(f"{subject}, since this release lacks a hook: {problem!r}")


class Finder:
    """Lets the other finders find a module, and attaches to it once their loader has executed it."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in ATTACHMENTS or target:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (other.find_spec(name, path) for other in later if hasattr(other, "find_spec"))), None)
        if spec and spec.loader and hasattr(spec.loader, "exec_module") and not isinstance(spec.loader, type):
            self.intercept(name, getattr(spec.loader, "__dict__", {}), spec.loader.exec_module)
        return spec

    @staticmethod
    def intercept(name: str, loader: dict[str, object], execute: Callable[[ModuleType], None]) -> None:
        def exec_module(module: ModuleType) -> None:
            if module.__name__ != name:  # an archive's loader serves all its modules
                return execute(module)
            loader.pop("exec_module", None)
            attach(name, module, lambda: execute(module))

        loader.setdefault("exec_module", exec_module)


def start(library: str) -> None:
    guard = load("guard")
    guard.connect(library)
    try:
        load("frames").attach()
    except Exception as problem:
        guard.lacks(f"the Python lines of findings, and plain accesses to pinned memory: {problem!r}")
    sys.meta_path.insert(0, Finder())
