#!/usr/bin/env python3
"""Score cudalint or cudaguard against annotated programs (testcases/README.md gives the markers).

    tests/score.py lint  build/bin testcases
    tests/score.py guard build/bin testcases              on a GPU
    tests/score.py guard build/bin testcases --simulate   without one

Prints each miss and false alarm, then the totals. Exits 0 when the totals meet --recall and --false-alarms.
"""

import argparse
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nvcc

TAG = re.compile(
    r"\b(expect-lint|expect-guard|expect|allow-anywhere|allow-simulated|allow):\s*([a-z-]+(?:\s*,\s*[a-z-]+)*)"
)
CATALOGUE = (Path(__file__).resolve().parents[1] / "rules/catalogue.c").read_text()
RULES = re.findall(r'\{"([a-z-]+)",\s*SEVERITY_(\w+),\s*(\w+),', CATALOGUE)
RULE_TOOLS = {
    name: {"lint", "guard"} if tools == "BOTH_TOOLS" else {tools.removeprefix("TOOL_").lower()}
    for name, _, tools in RULES
}
NOTE_RULES = {name for name, severity, _ in RULES if severity == "NOTE"}
PATIENCE_SECONDS = 60

Site = tuple[str, int, str]  # file name, line, rule


class NoResult(Exception):
    """The tool gave no usable report for a case."""


@dataclass
class Case:
    path: Path
    files: list[Path]
    expected: set[Site] = field(default_factory=set)
    allowed: set[Site] = field(default_factory=set)
    allowed_rules: set[str] = field(default_factory=set)
    link: list[str] = field(default_factory=list)
    lint_flags: list[str] = field(default_factory=list)
    gpus: int = 1
    lint_only: bool = False
    notes_count: bool = False


@dataclass
class Run:
    """Which tool judges the cases, and how."""

    tool: str
    bin: Path
    cache: Path
    simulate: bool = False
    # A copy, since pytest changes the real one while other threads start programs from it.
    environment: dict[str, str] = field(default_factory=os.environ.copy)


def read_case(path: Path, tool: str, simulated: bool = False) -> Case:
    files = sorted(f for f in path.rglob("*") if f.suffix in nvcc.SOURCES) if path.is_dir() else [path]
    case = Case(path, files)
    for file in files:
        for number, line in enumerate(file.read_text().splitlines(), 1):
            if m := re.match(r"// gpus: (\d+)", line):
                case.gpus = int(m[1])
            if m := re.match(r"// link: (.*)", line):
                case.link += shlex.split(m[1])
            if m := re.match(r"// lint: (.*)", line):
                case.lint_flags += shlex.split(m[1])
            case.lint_only |= line.startswith("// lint-only")
            case.notes_count |= line.startswith("// notes-count")
            for tag, rules in TAG.findall(line.partition("//")[2]):
                for rule in re.split(r"\s*,\s*", rules):
                    if rule not in RULE_TOOLS:
                        sys.exit(f"{file}:{number}: unknown rule {rule}")
                    if tag == "allow-anywhere":
                        case.allowed_rules.add(rule)
                    elif tag in ("expect", f"expect-{tool}") and tool in RULE_TOOLS[rule]:
                        case.expected.add((file.name, number, rule))
                    elif simulated or tag != "allow-simulated":
                        case.allowed.add((file.name, number, rule))
    return case


def find_cases(roots: list[Path]) -> list[Path]:
    def is_case(path: Path) -> bool:
        return bool(re.search(r"\.(bad|good)(\.cu)?$", path.name))

    return sorted(p for root in roots for p in [root.resolve(), *root.resolve().rglob("*")] if is_case(p))


def build(case: Case, run: Run) -> Path:
    try:
        return nvcc.build(case.files, case.link, run.cache, run.simulate or case.gpus > 1, run.environment)
    except nvcc.CompileError as error:
        raise NoResult(str(error)[:300]) from None


def findings(case: Case, run: Run) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.jsonl")
        command: list[str | Path] = [run.bin.resolve() / f"cuda{run.tool}", "--format", "json", "-o", report]
        if run.tool == "lint":
            command += ["--cache-dir", run.cache.resolve() / "cudalint", case.path, "--", "-DNO_MAIN", *case.lint_flags]
        else:
            command += ["--simulate"] if run.simulate else []
            command += ["--virtual-gpus", str(case.gpus)] if case.gpus > 1 else []
            command += ["--", build(case, run)]
        try:
            process = subprocess.Popen(
                command,
                cwd=scratch,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                env={**run.environment, "G_DEBUG": "fatal-warnings"},  # a misuse of GLib ends the tool or its worker
            )
            status = process.wait(timeout=PATIENCE_SECONDS)
            records = [json.loads(line) for line in report.read_text().splitlines()]
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise NoResult(f"no answer in {PATIENCE_SECONDS} s") from None
        except (OSError, ValueError) as error:
            raise NoResult(str(error)) from None
    if not records or records[-1].get("type") != "summary":
        raise NoResult(f"the report does not end in a summary (exit {status})")
    found = [r for r in records if r.get("type") == "finding"]
    if status != 1 and any(f["severity"] != "note" for f in found):
        raise NoResult(f"findings, but exit {status}")
    if ".good" in case.path.name and not run.simulate and not records[-1].get("complete"):
        raise NoResult("a correct program was not checked completely")
    return found


def judge(case: Case, run: Run) -> tuple[set[Site], set[Site], str]:
    """Return the case's misses, its false alarms, and why it gave no result, if so."""
    try:
        found = [
            ((Path(f.get("file") or "").name, f.get("line") or 0, f["rule"]), f["severity"])
            for f in findings(case, run)
        ]
    except NoResult as why:
        return case.expected, set(), str(why)
    failing = {site for site, severity in found if severity != "note"}
    counted = failing | {site for site, _ in found if case.notes_count or site[2] in NOTE_RULES}
    alarms = {site for site in failing if site[2] not in case.allowed_rules}
    return case.expected - counted, alarms - case.expected - case.allowed, ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tool", choices=["lint", "guard"])
    parser.add_argument("bin", type=Path, help="the folder that holds cudalint and cudaguard")
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("--simulate", action="store_true")
    parser.add_argument("--one-gpu", action="store_true", help="skip the cases that need several devices")
    parser.add_argument("--recall", type=float, default=100, help="least share of expectations found, in percent")
    parser.add_argument("--false-alarms", type=int, default=0, help="most false alarms")
    parser.add_argument("--cache", type=Path, help="where programs are kept; the default is BIN/../programs")
    args = parser.parse_args()
    run = Run(args.tool, args.bin, args.cache or args.bin.resolve().parent / "programs", args.simulate)

    cases = [read_case(path, args.tool, args.simulate) for path in find_cases(args.cases)]
    if args.tool == "guard":
        cases = [c for c in cases if not c.lint_only and not (args.one_gpu and c.gpus > 1)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda case: judge(case, run), cases))
    for case, (misses, alarms, failure) in zip(cases, results, strict=True):
        name = f"{case.path.parent.name}/{case.path.name}"
        if failure:
            print(f"NO RESULT    {name}: {failure}")
            continue
        for label, sites in (("MISSED", misses), ("FALSE ALARM", alarms)):
            for file, line, rule in sorted(sites):
                print(f"{label:<12} {name}{'/' + file if case.path.is_dir() else ''}:{line} {rule}")

    expected = sum(len(case.expected) for case in cases)
    found = expected - sum(len(misses) for misses, _, _ in results)
    false_alarms = sum(len(alarms) for _, alarms, _ in results)
    failures = sum(bool(failure) for _, _, failure in results)
    print(
        f"cuda{args.tool}: found {found} of {expected}, {false_alarms} false alarms, "
        f"{failures} of {len(cases)} programs without a result"
    )
    met = found * 100 >= args.recall * expected and false_alarms <= args.false_alarms and not failures
    return 0 if cases and met else 1


if __name__ == "__main__":
    sys.exit(main())
