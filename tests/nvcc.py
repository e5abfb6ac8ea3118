"""Compiles CUDA test programs, keeping each under a name made from everything that shapes it."""

import fcntl
import functools
import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

UNITS = {".cu", ".cpp", ".cc", ".c"}
SOURCES = UNITS | {".h", ".cuh", ".hpp"}


class CompileError(Exception):
    """nvcc is missing, or refused a program."""


@functools.cache
def find_nvcc() -> Path:
    """The compiler of $CUDA_ROOT if that is set, or else the one on the PATH or in the usual place."""
    folders = [f"{os.environ['CUDA_ROOT']}/bin"] if "CUDA_ROOT" in os.environ else []
    found = shutil.which("nvcc", path=os.pathsep.join([*folders, *os.get_exec_path(), "/usr/local/cuda/bin"]))
    if not found:
        raise CompileError("nvcc not found: put it on the PATH, or set CUDA_ROOT")
    return Path(found).resolve()


def toolkit_root() -> Path:
    """The folder that holds include/cuda_runtime.h. In a conda prefix that is below targets/."""
    prefix = find_nvcc().parents[1]
    return next(root for root in [prefix, *prefix.glob("targets/*")] if (root / "include/cuda_runtime.h").exists())


def runtime_flags(shared: bool) -> list[str]:
    folders = [folder for name in ("lib64", "lib") if (folder := toolkit_root() / name).is_dir()]
    search = [flag for folder in folders for flag in (f"-L{folder}", "-Xlinker", f"-rpath={folder}")]
    return [f"-cudart={'shared' if shared else 'static'}", *search]


def with_includes(files: Sequence[Path]) -> list[Path]:
    """The files, and those that they include by a relative name."""
    found = list(files)
    for file in found:
        for name in re.findall(rb'#\s*include\s*"([^"]+)"', file.read_bytes()):
            header = (file.parent / os.fsdecode(name)).resolve()
            if header.is_file() and header not in found:
                found.append(header)
    return found


def build(
    files: Sequence[Path],
    flags: Sequence[str],
    cache: Path,
    shared: bool = True,
    environment: dict[str, str] | None = None,
) -> Path:
    """Builds the units among `files`. Raises CompileError."""
    # PTX alone saves running ptxas, and the driver can compile it for any current card.
    target = [] if any(flag.startswith(("-arch", "-gencode")) for flag in flags) else ["-arch=compute_75"]
    units = [str(file) for file in files if file.suffix in UNITS]
    command = [str(find_nvcc()), *units, "-std=c++17", "-g", "-w", *target, *flags, *runtime_flags(shared)]
    contents = [file.read_bytes() for file in with_includes(files)]
    key = hashlib.sha256(repr((command, contents)).encode()).hexdigest()[:20]
    program = cache.resolve() / key / Path(units[0]).name.partition(".")[0]
    program.parent.mkdir(parents=True, exist_ok=True)
    with open(program.parent / ".lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not program.exists():
            partial = program.with_suffix(".partial")
            done = subprocess.run(
                [*command, "-o", partial], capture_output=True, text=True, check=False, env=environment
            )
            if done.returncode:
                raise CompileError(f"nvcc failed: {done.stderr}")
            partial.rename(program)
    return program
