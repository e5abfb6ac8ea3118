"""Fails the test that causes a finding. The launcher judges, since it knows the suppressions and the baseline.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

from . import guard


def verdict(test: str) -> str:
    return bytes(guard.library.cudaguard_python_verdict(test.encode(errors="replace"))).decode(errors="replace")


def pytest_runtest_logstart() -> None:
    verdict("")  # what came before is no test's


def pytest_runtest_makereport(item: Any) -> Generator[None, Any, None]:
    outcome = yield
    findings, report = verdict(item.nodeid), outcome.get_result()
    if findings and report.failed:
        report.sections.append(("cudaguard", findings))
    elif findings:
        report.outcome, report.longrepr = "failed", findings
        vars(report).pop("wasxfail", None)


def attach(config: Any) -> None:
    config.hookimpl(hookwrapper=True, tryfirst=True)(pytest_runtest_makereport)
    config.default_plugins = (*config.default_plugins, __name__)
