"""--merge accounts for every rank and shard, keeps their failures, and takes no damaged report."""

import json
import os
import subprocess

import pytest
from conftest import ROOT
from guarded import guarded
from lint_project import BUG, OWNER, READER

OPEN_MPI = "OMPI_COMM_WORLD_RANK={0} OMPI_COMM_WORLD_SIZE={1}"


@pytest.fixture
def run_rank(cudaguard, tmp_path):
    """Runs a shell script as one rank, and returns its report."""

    def run(rank, size, script="true", launcher=OPEN_MPI, options=()):
        variables = dict(pair.split("=") for pair in launcher.format(rank, size).split())
        command = [cudaguard, "--format", "json", "-o", tmp_path / "rank%r.json", *options, "sh", "-c", script]
        subprocess.run(command, env=os.environ | variables, capture_output=True, check=False)
        return tmp_path / f"rank{rank}.json"

    return run


@pytest.fixture
def merge(cudaguard):
    return lambda *arguments: guarded(cudaguard, "--merge", *arguments)


def attempt(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False)


def messages(outcome):
    return [gap["message"] for gap in outcome.summary["gaps"]]


@pytest.mark.parametrize(
    "launcher",
    [
        OPEN_MPI + " SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=2",
        "PMI_RANK={0} PMI_SIZE={1}",
        "MV2_COMM_WORLD_RANK={0} MV2_COMM_WORLD_SIZE={1}",
        "RANK={0} WORLD_SIZE={1} SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2",
        "PMIX_RANK={0} SLURM_PROCID={0} SLURM_STEP_NUM_TASKS={1}",
        "SLURM_PROCID={0} SLURM_STEP_NUM_TASKS={1} SLURM_NTASKS=64 RANK=high",
        "SLURM_PROCID={0} SLURM_NTASKS={1}",
        "FLUX_TASK_RANK={0} FLUX_JOB_SIZE={1}",
        "JSM_NAMESPACE_RANK={0} JSM_NAMESPACE_SIZE={1} PMIX_RANK={0}",
    ],
)
def test_absent_ranks_are_named(run_rank, merge, launcher):
    reports = [run_rank(rank, 5, launcher=launcher) for rank in range(5)]
    assert all(json.loads(report.read_text())["complete"] for report in reports)
    assert merge(*reports).status == 0
    some = merge(reports[1], reports[2])
    assert (some.status, messages(some)) == (125, ["ranks 0, 3-4 of 5 are not among the reports"])


def test_a_batch_script_is_not_one_of_its_tasks(run_rank, merge):
    assert merge(run_rank(0, 8, launcher="SLURM_JOB_ID=7 SLURM_PROCID={0} SLURM_NTASKS={1}")).status == 0


def test_without_a_size_only_holes_can_be_named(run_rank, merge):
    outcome = merge(*[run_rank(rank, 0, launcher="PMIX_RANK={0}") for rank in (0, 2)])
    assert messages(outcome) == ["rank 1 is not among the reports"]
    assert "not told the size" in outcome.summary["remarks"][0]


def test_a_file_left_by_an_earlier_job_does_not_stand_in(run_rank, merge):
    reports = [run_rank(rank, 2, launcher=f"{OPEN_MPI} PMIX_NAMESPACE={job}") for rank, job in enumerate("ba")]
    assert "rank 1 of 2 in job b is not among the reports" in messages(merge(*reports))


def test_hosts_that_each_saw_some_ranks_add_up(cudaguard, merge, tmp_path):
    for host, ranks in (("a", "0 1"), ("b", "2 3")):
        script = f"for r in {ranks}; do RANK=$r WORLD_SIZE=4 /bin/true; done"
        done = attempt(cudaguard, "--format", "json", "-o", tmp_path / host, "sh", "-c", script)
        assert (done.returncode, "of 4 ran on another host" in done.stderr) == (125, True)
    assert merge(tmp_path / "a", tmp_path / "b").status == 0
    assert messages(merge(tmp_path / "a")) == ["ranks 2-3 of 4 are not among the reports"]


def test_merged_reports_merge_like_their_parts(cudaguard, run_rank, merge, tmp_path):
    reports = [run_rank(rank, 4, "exit 3" if rank % 2 else "true") for rank in range(4)]
    for name, half in (("low", reports[:2]), ("high", reports[2:])):
        assert attempt(cudaguard, "--merge", *half, "--format", "json", "-o", tmp_path / name).returncode == 125
    (tmp_path / "joined").write_text("".join(report.read_text() for report in reports))
    whole = merge(*reports)
    assert merge(tmp_path / "low", tmp_path / "high") == merge(tmp_path / "joined") == whole
    assert (whole.status, whole.summary["complete"]) == (3, True)
    assert "ranks 1, 3 ended with status 3" in whole.summary["remarks"]


@pytest.mark.parametrize(
    ("script", "options", "status", "remark"),
    [
        ("kill -SEGV $$", [], 139, "rank 1 ended with status 139"),
        ("exit 7", [], 7, "rank 1 ended with status 7"),
        ("exec sleep 60", ["--timeout", "0.1"], 124, "rank 1 ran into --timeout"),
    ],
)
def test_a_failure_is_kept_and_its_cause_wins(cudalint, run_rank, merge, script, options, status, remark):
    reports = [run_rank(0, 3, "kill -TERM $$"), run_rank(1, 3, script, options=options), run_rank(2, 3)]
    outcome = merge("--allow-incomplete", *reports)
    assert outcome.status == status and remark in outcome.summary["remarks"]
    assert attempt(cudalint, "--merge", *reports).returncode == 3


def test_a_forgotten_file_name_costs_no_rank_its_report(cudaguard, run_rank, tmp_path):
    reports = [run_rank(rank, 3) for rank in range(3)]
    before = reports[0].read_text()
    for option in ("-o", "--write-baseline"):
        assert "a report that this merge lacks" in attempt(cudaguard, "--merge", option, *reports).stderr
    assert reports[0].read_text() == before
    for some, complete in ((reports, True), (reports[1:], False)):
        attempt(cudaguard, "--merge", "--format", "json", "-o", tmp_path / "all", *some)
        assert json.loads((tmp_path / "all").read_text())["complete"] == complete


def values_of(holder):
    """Each value in a record, as its holder and its key there."""
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield holder, key
        if isinstance(value, dict | list):
            yield from values_of(value)


def test_a_wrong_type_anywhere_is_refused(cudaguard, run_rank, tmp_path):
    stored = [(ROOT / "tests/fixtures/version-1" / name).read_text() for name in ("lint.jsonl", "guard.jsonl")]
    records = [json.loads(line) for line in "".join([*stored, run_rank(1, 2, "exit 3").read_text()]).splitlines()]
    accepted = []
    for holder, key in [place for record in records for place in values_of(record)]:
        sound, holder[key] = holder[key], 1 if isinstance(holder[key], str) else "1"
        (tmp_path / "damaged").write_text("".join(json.dumps(record) + "\n" for record in records))
        if "damaged:" not in attempt(cudaguard, "--merge", tmp_path / "damaged").stderr:
            accepted.append(key)
        holder[key] = sound
    assert accepted == []


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lines: lines[1:], "number of errors as 1, but it holds 0"),
        (lambda lines: [lines[1], *lines], "number of warnings as 1, but it holds 2"),
        (lambda lines: [lines[0][:90], *lines[1:]], "report:1: the line is damaged or cut short"),
        (lambda lines: [*lines[:-1], lines[-1][:90]], "report:3: the line is damaged or cut short"),
        (lambda lines: [*lines, lines[0]], "does not end in a summary"),
        (lambda lines: [lines[0].replace('"line":9', '"line":-9'), *lines[1:]], "'line'"),
        (lambda lines: [line.replace('"complete":false', '"complete":true') for line in lines], "yet has gaps"),
        (lambda lines: ['{"type":"finding"}', '{"type":"summary","schema":2}'], "not 2"),
        (lambda lines: ['{"type":"summary","schema":1,"jobs":[{"name":"","size":2,"ranks":[2]}]}'], "outside its job"),
    ],
)
def test_a_damaged_report_is_refused(cudaguard, tmp_path, damage, cause):
    lines = (ROOT / "tests/fixtures/version-1/lint.jsonl").read_text().splitlines()
    (tmp_path / "report").write_text("\n".join(damage(lines)))
    done = attempt(cudaguard, "--merge", tmp_path / "report", "--allow-incomplete")
    [line] = done.stderr.splitlines()
    assert done.returncode == 125 and cause in line


def test_unknown_records_and_fields_pass(merge, tmp_path):
    (tmp_path / "report").write_text(
        '{"type":"later","line":"x"}\r\n{"type":"summary","schema":1,"complete":true,"later":[null]}\r\n'
    )
    assert merge(tmp_path / "report").status == 0


def test_shards_merge_in_stages_and_damage_shows(tree, merge, tmp_path):
    tree.write({"a/owner.cu": OWNER, "b/bug.cu": BUG, "c/reader.c": READER})
    reports = [tmp_path / f"{i}.json" for i in range(1, 4)]
    for i, report in enumerate(reports, 1):
        tree.lint("--shard", f"{i}/3", "-o", report)
    tree.lint("--merge", *reports[:2], "-o", tmp_path / "most")
    assert tree.lint("--merge", tmp_path / "most").gaps[""] == "shard 3/3 is not among the reports"
    assert tree.lint("--merge", reports[2], tmp_path / "most") == tree.lint()
    assert "a report that this merge lacks" in tree.lint("--merge", "-o", *reports).stderr
    unlinked = merge(reports[0], reports[2])
    assert unlinked.status == 125 and "shard 2/3" in unlinked.gaps and "span this shard" in unlinked.gaps

    shard, unit, summary = reports[2].read_text().splitlines()
    altered = json.loads(unit) | {"ir": json.loads(reports[0].read_text().splitlines()[-2])["ir"]}
    for lines in ([shard, summary], [unit, summary], [shard, json.dumps(altered), summary]):
        reports[2].write_text("\n".join(lines))
        outcome = tree.lint("--merge", *reports)
        assert outcome.status == 2 and "damaged" in outcome.stderr
