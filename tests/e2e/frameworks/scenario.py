"""Runs a file's scenarios one after the other. `# expect: RULE` marks a finding; every other line is correct."""

import sys
from collections.abc import Callable

Scenario = Callable[[], object]
scenarios: list[Scenario] = []


def scenario(function: Scenario) -> Scenario:
    scenarios.append(function)
    return function


def run_all(synchronise: Scenario) -> None:
    for function in scenarios:
        if function.__name__ in sys.argv[1:] or not sys.argv[1:]:
            function()
            synchronise()
