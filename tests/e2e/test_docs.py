"""The manual agrees with the product."""

import re
import subprocess

import pytest
from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_every_link_leads_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http|#)([^)#\s]+)", page.read_text())]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize(("tool", "column"), [("cudalint", 2), ("cudaguard", 3)])
def test_the_table_of_rules_is_the_catalogue(build_dir, tool, column):
    listed = subprocess.check_output([build_dir / "bin" / tool, "--list-rules"], text=True).splitlines()
    rows = re.findall(
        r"^\| \[(.*?)\].*? \| (\w+) \| (.*?) \| (.*?) \|$", (ROOT / "docs/rules.md").read_text(), re.MULTILINE
    )
    assert sorted(row[:2] for row in rows if row[column] == "yes") == sorted(tuple(line.split()[:2]) for line in listed)


def test_the_example_configuration_is_accepted(cudalint, tmp_path):
    examples = re.findall(r"```ini\n(.*?)```", (ROOT / "docs/configuration.md").read_text(), re.DOTALL)
    assert examples
    (tmp_path / ".cudalint.ini").write_text("".join(examples))
    (tmp_path / "empty.cu").write_text("int main() {}\n")
    for options in (["--write-baseline", "cudalint-baseline.json"], []):
        subprocess.run([cudalint, "--no-cache", *options], cwd=tmp_path, check=True)
