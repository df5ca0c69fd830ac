"""Chooses the engines. A test runs on all of them unless its `engines` mark names some."""

import os

import pytest

from integration_tests.harness.engines import Workspace

pytest.register_assert_rewrite("integration_tests.lives.playing", "integration_tests.lives.operating")
pytest.register_assert_rewrite("integration_tests.properties.marts")

ENGINES = ("duckdb", "spark", "databricks")


def pytest_addoption(parser):
    parser.addoption("--engine", choices=ENGINES, help="Run only the tests that use a warehouse, on this one.")
    parser.addoption("--dbt", help="Run the loads on DuckDB with this dbt program, such as dbt 2.0.")
    parser.addoption("--histories", type=int, default=120, help="How many histories the property tests draw.")
    parser.addoption("--schedules", type=int, default=3, help="How many schedules of 100 lives the life test plays.")


def pytest_configure(config):
    config.addinivalue_line("markers", "engines(*names): the engines that a test is for")
    config.addinivalue_line("markers", "slow: left out of the README's test command, and run by CI")


def pytest_generate_tests(metafunc):
    if "engine" in metafunc.fixturenames:
        mark = metafunc.definition.get_closest_marker("engines")
        metafunc.parametrize("engine", mark.args if mark else ENGINES, indirect=True, scope="session")


def pytest_collection_modifyitems(config, items):
    chosen = config.getoption("engine")
    workspace = ["databricks"] if all(map(os.environ.get, Workspace.VARIABLES)) else []
    wanted = {chosen} if chosen else {None, "duckdb", *workspace}
    items[:] = [
        item for item in items if getattr(getattr(item, "callspec", None), "params", {}).get("engine") in wanted
    ]
