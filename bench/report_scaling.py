#!/usr/bin/env python3
"""How the time to report grows with ten times the findings, in inputs shaped to expose any cost that is a product."""

import argparse
import json
import resource
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

FORMATS = ("text", "json", "sarif", "gitlab", "junit", "html")
CALL = "cudaFree(p); "
Shape = Callable[[Path, int], list[str]]


def write_report(folder: Path, findings: list[dict], **summary: object) -> list[str]:
    common = {"type": "finding", "rule": "leak", "severity": "warning", "message": "lost", "file": "a.cu"}
    records = [common | finding for finding in findings] + [{"type": "summary", "schema": 1} | summary]
    (folder / "report").write_text("".join(json.dumps(record) + "\n" for record in records))
    return ["--merge", "report"]


def equal_lines(folder: Path, count: int) -> list[str]:
    (folder / "a.cu").write_text("// NOLINTBEGIN(x)\n// NOLINTEND(x)\n" + f"{CALL}\n" * count)
    return write_report(folder, [{"line": i + 3, "column": 1} for i in range(count)], complete=True)


def one_line(folder: Path, count: int) -> list[str]:
    (folder / "a.cu").write_text("/* é */ " + CALL * count + "\n", encoding="utf-8")
    return write_report(folder, [{"line": 1, "column": 10 + i * len(CALL)} for i in range(count)], complete=True)


def gaps(folder: Path, count: int) -> list[str]:
    return write_report(folder, [], gaps=[{"file": f"{i:09}.cu", "message": "lost"} for i in range(count * 10, 0, -1)])


def suppressions(folder: Path, count: int) -> list[str]:
    lines = [f"leak = function:g{i}, path:old/{i}.cu\n" for i in range(count // 20)]
    (folder / ".cudalint.ini").write_text("[suppress]\n" + "".join(lines))
    return write_report(folder, [{"line": i + 1, "function": f"f{i}"} for i in range(count)], complete=True)


def processes(folder: Path, count: int) -> list[str]:
    findings = [{"line": i + 1, "run": {"process": i // 20}} for i in range(count)]
    return [*write_report(folder, findings, complete=True), "-o", "process%p.txt"]


def unchecked_calls(folder: Path, count: int) -> list[str]:
    check = "#include <cstdlib>\n#define CHECK(call) do { if ((call) != cudaSuccess) exit(1); } while (0)\n"
    body = "CHECK(cudaMemset(d, 0, 1));\n" + "cudaMemset(d, 0, 2);\n" * 50
    (folder / "a.cu").write_text(check + "".join(f"void f{i}(float *d) {{\n{body}}}\n" for i in range(count // 50)))
    return ["--cache-dir", "cache", "a.cu"]


def seconds(command: list[object], folder: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([*map(str, command)], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    if done.returncode in (2, 125) and b"incomplete" not in done.stderr:
        raise SystemExit(done.stderr.decode())
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(tool: Path, shape: Shape, options: list[str], count: int) -> float:
    with tempfile.TemporaryDirectory() as name:
        command: list[object] = [tool, *shape(Path(name), count)]
        if "--baseline" in options or "--diff" in options:  # this also fills the cache
            seconds([*command, "--write-baseline", "known.json"], Path(name))
        return seconds([*command, *options], Path(name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="the folder of cudalint and cudaguard")
    parser.add_argument("--findings", type=int, default=2000, help="in the smaller input")
    arguments = parser.parse_args()
    ways = [["--format", name] for name in FORMATS] + [["--baseline", "known.json"]]
    rows: list[tuple[Shape, list[str]]] = [(shape, way) for shape in (equal_lines, one_line) for way in ways]
    rows += [(gaps, []), (suppressions, []), (processes, []), (unchecked_calls, ["--diff"])]
    for shape, options in rows:
        tool = arguments.bin.resolve() / ("cudaguard" if shape is processes else "cudalint")
        small, large = (measure(tool, shape, options, arguments.findings * factor) for factor in (1, 10))
        print(
            f"{shape.__name__:16}{' '.join(options):24}{small:8.2f} s{large:8.2f} s{large / small:7.1f} x", flush=True
        )


if __name__ == "__main__":
    main()
