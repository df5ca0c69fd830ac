"""The engine that a benchmark runs on."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import click

from integration_tests.harness.engines import DuckDb, Spark
from integration_tests.harness.spark_server import spark_server
from integration_tests.harness.spark_wire import SparkWire

SPARK_SETTINGS = {"spark.sql.shuffle.partitions": "4"}


def engine_options(command: Callable[..., None]) -> Callable[..., None]:
    engine = click.option("--engine", "engine_name", type=click.Choice(["spark", "duckdb"]), default="spark")
    server = click.option("--server", help="A running Spark Connect server, instead of a new one.")
    return engine(server(command))


@contextmanager
def started(name: str, server: str | None) -> Iterator[tuple[Any, Path]]:
    """The engine, and a scratch folder."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if name == "duckdb":
            yield DuckDb(scratch), scratch
            return
        running = nullcontext(server) if server else spark_server(scratch, "14g")
        with running as address, SparkWire(address, SPARK_SETTINGS).installed() as wire:
            yield Spark(wire), scratch
