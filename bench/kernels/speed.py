#!/usr/bin/env python3
"""Times five kernels under cudaguard --simulate with all checks on, beside scalar C and Oclgrind, and prints Markdown.

Oclgrind gets smaller problems. Its time for a unit of work is the difference between two sizes, which leaves out its start.
"""

import argparse
import os
import random
import resource
import shutil
import subprocess
import tempfile
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent
ROUNDS = 5


def build(folder: Path) -> Path:
    subprocess.run(["cc", "-O2", "-fno-tree-vectorize", "-c", HERE / "scalar.c", "-o", folder / "scalar.o"], check=True)
    subprocess.run(
        ["nvcc", "-O2", "-lineinfo", HERE / "kernels.cu", folder / "scalar.o", "-o", folder / "kernels"], check=True
    )
    return folder / "kernels"


def simulate(cudaguard: str, cores: list[int], *command: object) -> list[list[str]]:
    words = ["taskset", "-c", ",".join(map(str, cores)), cudaguard, "--simulate", *map(str, command)]
    return [
        line.split() for line in subprocess.run(words, capture_output=True, text=True, check=True).stdout.splitlines()
    ]


def best_times(cudaguard: str, cores: list[int], program: Path) -> list[dict[str, list[float]]]:
    """On one core and on two, for each kernel: its work and least times. The runs alternate, since a host's speed drifts."""
    best: list[dict[str, list[float]]] = [{}, {}]
    for _ in range(ROUNDS):
        for count, times in enumerate(best, 1):
            for name, *words in simulate(cudaguard, cores[:count], program):
                figures = list(map(float, words))
                times[name] = list(map(min, figures, times.get(name, figures)))
    return best


def collatz_steps(n: int) -> int:
    steps = 0
    while n != 1:
        n, steps = 3 * n + 1 if n % 2 else n // 2, steps + 1
    return steps


def problem(name: str, scale: int) -> tuple[float, str]:
    """Its units of work, and its sizes and arguments as oclgrind-kernel reads them."""
    count, side, starts = 32768 * scale, 32 * scale, 1024 * scale
    values = f"<size={4 * count} int> {' '.join(str(random.randrange(1 << 20)) for _ in range(count))}"

    def filled(elements: int, value: int = 1, kind: str = "int") -> str:
        return f"<size={4 * elements} {kind} fill={value}>"

    work, *lines = {
        "stream": [count, f"{count} 1 1", "256 1 1", *[filled(count, 1, "float")] * 2, filled(1, count)],
        "product": [side**3, f"{side} {side} 1", "16 16 1", *[filled(side * side, 1, "float")] * 3, filled(1, side)],
        "collatz": [sum(map(collatz_steps, range(1, starts + 1))), f"{starts} 1 1", "256 1 1", filled(starts)],
        "reduce": [count, f"{count} 1 1", "256 1 1", values, filled(count // 256)],
        "histogram": [count, f"{count // 32} 1 1", "256 1 1", values, filled(256), filled(1, count)],
    }[name]
    return float(str(work)), "\n".join(map(str, lines))


def oclgrind_seconds_for_a_unit(name: str, folder: Path) -> float:
    points = []
    for scale in (1, 3):
        work, text = problem(name, scale)
        (folder / "run.sim").write_text(f"{HERE / 'kernels.cl'}\n{name}\n{text}\n")
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(
            ["oclgrind-kernel", "--data-races", "--uninitialized", "--num-threads", "1", folder / "run.sim"], check=True
        )
        points.append((work, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before))
    return (points[1][1] - points[0][1]) / (points[1][0] - points[0][0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cudaguard")
    cudaguard, cores = parser.parse_args().cudaguard, sorted(os.sched_getaffinity(0))
    if len(cores) < 2 or not shutil.which("oclgrind-kernel"):
        parser.error("this needs two cores, and Oclgrind (Debian's oclgrind)")
    with tempfile.TemporaryDirectory() as scratch:
        program = build(Path(scratch))
        rows = {}
        alone, paired = best_times(cudaguard, cores, program)
        for name, (work, scalar, cpu, wall) in alone.items():
            peer = oclgrind_seconds_for_a_unit(name, Path(scratch)) * work
            rows[name] = [cpu / scalar, peer / scalar, peer / cpu, wall / paired[name][-1]]
        rows["geometric mean"] = [geometric_mean(column) for column in zip(*rows.values(), strict=True)]
        print(
            "| kernel | CPU time over scalar C's | Oclgrind's over scalar C's | share of Oclgrind's | speed on two cores |"
        )
        print("|---|---|---|---|---|")
        for name, (own, peer, share, gain) in rows.items():
            print(f"| {name} | {own:.1f} | {peer:,.0f} | 1/{share:,.0f} | {gain:.2f} |")
        for name in ("stream", "smooth"):
            [[touched, taken]] = simulate(cudaguard, cores[:2], program, name)
            print(f"\n{name}: {int(taken) / int(touched):.2f} times the {int(touched) >> 20} MiB that it touches")


if __name__ == "__main__":
    main()
