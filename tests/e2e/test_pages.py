"""The wrong example of each rule's page is reported on the line that it marks, and the right one is clean."""

import re
import subprocess

import pytest
import score
from conftest import ROOT


def tool_for(rule):
    return "lint" if "lint" in score.RULE_TOOLS[rule] else "guard"


def page(rule):
    return (ROOT / "rules/pages" / f"{rule}.md").read_text()


def example(rule, heading):
    return re.search(rf"## {heading}\n\n```cuda\n(.*?)```", page(rule), re.DOTALL)[1]


@pytest.fixture
def findings(build_dir, program_cache):
    def run(rule, heading):
        # A fixed place lets the compiled program be reused by later runs.
        source = program_cache / "pages" / f"{rule}.{'good' if heading == 'Right' else 'bad'}.cu"
        source.parent.mkdir(parents=True, exist_ok=True)
        source.write_text(example(rule, heading))
        tool = tool_for(rule)
        how = score.Run(tool, build_dir / "bin", program_cache, simulate=tool == "guard")
        return score.findings(score.read_case(source, tool), how)

    return run


@pytest.mark.parametrize("rule", score.RULE_TOOLS)
def test_wrong_example_is_reported(findings, rule):
    marks = ("// reported here", f"// cuda{tool_for(rule)} reports this")
    marked = [number for number, line in enumerate(example(rule, "Wrong").splitlines(), 1) if line.endswith(marks)]
    assert len(marked) == 1
    assert [finding["line"] for finding in findings(rule, "Wrong") if finding["rule"] == rule] == marked


@pytest.mark.parametrize("rule", score.RULE_TOOLS)
def test_right_example_is_clean(findings, rule):
    assert findings(rule, "Right") == []


def test_both_tools_explain_with_the_page(cudalint, cudaguard):
    for tool in (cudalint, cudaguard):
        text = subprocess.check_output([tool, "--explain", "double-free"], text=True)
        assert all(line.strip() in text for line in example("double-free", "Wrong").splitlines())
