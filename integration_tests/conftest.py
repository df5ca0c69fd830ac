"""Tests that take `engine` or `project` run on DuckDB, and on the engines that --engine names instead."""

import os
from contextlib import nullcontext
from pathlib import Path

import pytest

from integration_tests.harness.engines import DuckDb, Spark, Workspace
from integration_tests.harness.project import Project
from integration_tests.harness.quick_dbt import quick_dbt

OUTSIDE_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session", autouse=True)
def quick_runs():
    with quick_dbt():
        yield


@pytest.fixture(scope="session")
def engine(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "duckdb":
        duckdb = DuckDb(folder, request.config.getoption("dbt"))
        duckdb.run("set threads = 1")  # on a handful of rows, more only wait for each other
        yield duckdb
    elif request.param == "databricks":
        yield Workspace()
    else:
        from integration_tests.harness.spark_server import FOR_TINY_DATA, spark_server
        from integration_tests.harness.spark_wire import SparkWire

        running = os.environ.get("VAULTDBT_SPARK")  # spares the start-up while you work on one test
        server = nullcontext(running) if running else spark_server(folder)
        with server as address, SparkWire(address, FOR_TINY_DATA).installed() as wire:
            yield Spark(wire)


@pytest.fixture(scope="module")
def new_project(engine, tmp_path_factory):
    made = []

    def make(example=None):
        made.append(Project(engine, tmp_path_factory.mktemp("project"), example))
        return made[-1]

    yield make
    for project in made if engine.name == "databricks" else []:
        engine.run(f"drop schema {project.schema} cascade")


@pytest.fixture
def project(new_project):
    return new_project()


@pytest.fixture(scope="session")
def outside_data():
    if not OUTSIDE_DATA.is_dir():
        pytest.skip(f"no public test data in {OUTSIDE_DATA}")
    return OUTSIDE_DATA
