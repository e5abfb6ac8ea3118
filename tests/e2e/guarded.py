"""Runs a program under cudaguard and reads its report."""

import json
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
from nvcc import toolkit_root

HERE = Path(__file__).resolve().parent
HAS_GPU = bool(shutil.which("nvidia-smi")) and subprocess.run(["nvidia-smi", "-L"], check=False).returncode == 0
needs_gpu = pytest.mark.gpu


@dataclass
class Outcome:
    status: int
    output: str
    errors: str
    findings: list[dict[str, Any]]
    summary: dict[str, Any]

    @property
    def failures(self) -> set[tuple[str, int, str]]:
        """The file, line and rule of each error and warning."""
        return {(Path(f["file"]).name, f["line"], f["rule"]) for f in self.findings if f["severity"] != "note"}

    @property
    def rules(self) -> set[str]:
        return {finding["rule"] for finding in self.findings if finding["severity"] != "note"}

    @property
    def gaps(self) -> str:
        return json.dumps(self.summary["gaps"])


def guarded(cudaguard: Path, *arguments: object, **options: Any) -> Outcome:
    with tempfile.NamedTemporaryFile("r", suffix=".jsonl") as report:
        command = [str(word) for word in (cudaguard, "--format", "json", "-o", report.name, *arguments)]
        done = subprocess.run(command, capture_output=True, errors="replace", timeout=120, check=False, **options)
        *findings, summary = [json.loads(line) for line in Path(report.name).read_text().splitlines()]
    return Outcome(done.returncode, done.stdout, done.stderr, findings, summary)


def scenarios(folder: str) -> list[Any]:
    """For each scenario in a folder's headers: its name, the findings that it marks, and the rest of its first line."""
    listed = []
    for file in sorted((HERE / folder).glob("*.cuh")):
        text = file.read_text()
        for found in re.finditer(r"^SCENARIO\((\w+)\)(.*)\n(?s:.*?)^}", text, re.MULTILINE):
            marks = re.finditer(r"// finds: ([a-z-]+)", found[0])
            sites = {(file.name, text.count("\n", 0, found.start() + mark.start()) + 1, mark[1]) for mark in marks}
            listed.append(pytest.param(found[1], sites, found[2], id=found[1]))
    return listed


def driver_flags(build_dir: Path) -> list[str]:
    """Without a driver the simulator is linked in its place, after the runtime so that this keeps its own symbols."""
    if HAS_GPU:
        return ["-L", str(toolkit_root() / "lib64/stubs"), "-lcuda"]
    return ["-L", str(build_dir / "lib/cudaguard/simulate"), "-lcudart", "-lcuda"]
