"""Each of AutomateDV's cases agrees with vaultdbt, or differs by exactly the rules that it is listed under."""

from collections import Counter, defaultdict
from pathlib import Path

import pytest

from integration_tests.automate_dv import rules
from integration_tests.automate_dv.published import read_cases
from integration_tests.automate_dv.replay import Replay, ghost_source
from integration_tests.harness.project import read_yaml

pytestmark = [pytest.mark.engines("duckdb"), pytest.mark.slow]

CASE_COUNTS = {
    "hubs": 38,
    "links": 26,
    "sats": 98,
    "ma_sats": 95,
    "eff_sats": 51,
    "t_links": 17,
    "ref_tables": 5,
    "pit": 44,
    "bridge": 22,
}
DIFFERENCES = read_yaml(Path(__file__).with_name("differences.yml").read_text("utf-8"))
LISTED = sorted({case for difference in DIFFERENCES.values() for case in difference["cases"]})


@pytest.fixture(scope="module")
def cases(outside_data):
    return read_cases(outside_data / "automate-dv-cases")


@pytest.fixture(scope="module")
def comparisons(cases, new_project):
    projects = defaultdict(list)
    for case in cases:
        projects[ghost_source(case)].append(case)
    return {
        case: found for group in projects.values() for case, found in Replay(new_project(), group).comparisons().items()
    }


def differences(comparisons, rule_names=()):
    for name in rule_names:
        comparisons = map(getattr(rules, name), comparisons)
    return [line for comparison in comparisons for line in comparison.differences()]


def test_every_expectation_of_every_case_is_compared(cases, comparisons):
    assert Counter(case.kind for case in cases) == CASE_COUNTS
    assert {case: len(found) for case, found in comparisons.items()} == {
        case.id: len(case.steps_of("expect")) for case in cases
    }


@pytest.mark.parametrize("kind", CASE_COUNTS)
def test_unlisted_cases_agree(cases, comparisons, kind):
    unlisted = [case.id for case in cases if case.kind == kind and case.id not in LISTED]
    found = [line for case in unlisted for line in differences(comparisons[case])]
    assert unlisted
    assert not found, "\n".join(found)


@pytest.mark.parametrize("case", LISTED)
def test_listed_case_differs_by_just_its_rules(comparisons, case):
    own_rules = [name for name, difference in DIFFERENCES.items() if case in difference["cases"]]
    assert differences(comparisons[case]), "it agrees, so take it off the list"
    left_over = differences(comparisons[case], own_rules)
    assert not left_over, "\n".join(left_over)
    for name in own_rules:
        others = [other for other in own_rules if other != name]
        assert differences(comparisons[case], others), f"it does not need {name}"
