"""What an earlier release stored opens whole, and still means the same. Later releases may find more in the sources."""

import json
import shutil

import pytest
from conftest import ROOT
from guarded import guarded
from test_report import holds, records

STORED = ROOT / "tests/fixtures/release-0.1.0"
SOURCES = ["src", "samples", "third_party"]


@pytest.fixture
def project(tree):
    shutil.copytree(STORED, tree.root, dirs_exist_ok=True)
    return tree


def stored(name):
    return records((STORED / "reports" / f"{name}.jsonl").read_text())


def identities(report):
    fields = ("fingerprint", "rule", "severity", "file", "line")
    return {tuple(record[field] for field in fields) for record in report if record["type"] == "finding"}


@pytest.mark.parametrize(
    ("name", "status"),
    [("lint", 0), ("configured", 0), ("rank0", 0), ("rank1", 134), ("rank2", 3), ("rank3", 124), ("merged", 3)],
)
def test_a_report_is_read_whole_with_its_failure(cudaguard, project, name, status):
    options = ["--fail-on", "never", "--allow-incomplete"]
    merged = guarded(cudaguard, "--merge", f"reports/{name}.jsonl", *options, cwd=project.root)
    *findings, summary = stored(name)
    del summary["tool"], summary["version"]
    assert holds([*merged.findings, merged.summary], [*findings, summary])
    assert merged.status == status


def test_ranks_merge_as_they_did(cudaguard, project):
    merged = guarded(cudaguard, "--merge", "reports/rank0.jsonl", "reports/rank2.jsonl", cwd=project.root)
    assert holds(merged.findings, stored("merged")[:-1])


def test_shards_give_their_findings_and_say_what_is_lost(project):
    both = project.lint("--merge", "reports/shard1.jsonl", "reports/shard2.jsonl")
    assert holds(both.records[:-1], [stored("shard1")[0], stored("shard2")[0]])
    assert "the build of cudalint that wrote it" in both.gaps["reports/shard1.jsonl"]
    assert "shard 2/2 is not among" in project.lint("--merge", "reports/shard1.jsonl").gaps[""]


def test_fingerprints_and_the_baseline_of_cudalint_hold(project):
    known = identities(stored("lint"))
    assert len(known) == 13 and known <= identities(project.lint(*SOURCES).records)
    rest = project.lint(*SOURCES, "--baseline", "all-baseline.json")
    assert rest.summary["baselined"] == 13 and not known & identities(rest.records)
    assert project.lint("--merge", "reports/lint.jsonl", "--baseline", "all-baseline.json").summary["baselined"] == 13


def test_every_setting_keeps_its_meaning(project):
    result, expected = project.lint("--config", "config.ini"), stored("configured")
    assert identities(expected) <= identities(result.records)
    assert not {record["rule"] for record in result.records[:-1]} & {"memset-value", "free-non-cuda-memory"}
    assert not {record["function"] for record in result.records[:-1]} & {"sample", "vendored", "table_generated"}
    assert (result.summary["baselined"], result.summary["suppressed"]) == (3, 5)
    assert project.lint("--config", "config.ini", "--disable", "host-*,leak", "--allow-incomplete").status == 0


def test_fingerprints_the_baseline_and_suppressions_of_cudaguard_hold(cudaguard, project, nvcc):
    program = nvcc(project.root / "job/job.cpp")

    def run(*options):
        return guarded(cudaguard, "--simulate", *options, program, "well", cwd=project.root)

    assert identities(run().findings) == identities(stored("rank0"))
    accepted, suppressed = run("--baseline", "guard-baseline.json"), run("--config", "guard.ini")
    assert (accepted.status, accepted.summary["baselined"]) == (0, 2)
    assert (suppressed.status, suppressed.summary["suppressed"]) == (0, 2)


def test_a_baseline_is_written_as_it_was_but_for_long_lines(project):
    project.lint(*SOURCES, "--write-baseline", "new.json")
    old, new = (json.loads((project.root / name).read_text())["findings"] for name in ("all-baseline.json", "new.json"))
    assert [entry["file"] for entry in old if entry not in new] == ["src/long_line.cu"] * 2
    assert max(len(entry["code"]) for entry in new) < 300
    assert project.lint(*SOURCES, "--baseline", "new.json").summary["baselined"] == len(new)
