"""Times dbt runs of vaultdbt and of other loaders' projects, in turn, on the same data and server."""

import json
import statistics
import tempfile
import uuid
from collections import defaultdict
from pathlib import Path
from typing import Any

import click
from dbt.cli.main import dbtRunner

from benchmarks.engine import engine_options, started
from benchmarks.extremes import EXTREMES
from benchmarks.tpch import TPCH
from benchmarks.work import Step, Work
from benchmarks.works import COMPARED
from integration_tests.harness.engines import Spark
from vaultdbt.generate import prepare
from vaultdbt.scaffold import scaffold

WORKS = COMPARED | TPCH | EXTREMES
PLAIN = "without shortcuts"
GHOST_ROWS = 30  # loaders differ in them: up to two a table, in each snapshot


class Tool:
    """A dbt project, with a schema of its own."""

    def __init__(self, name: str, folder: Path, engine: Any, scratch: Path) -> None:
        self.name, self.folder, self.engine = name, folder, engine
        self.schema, self.scratch = f"bench_{uuid.uuid4().hex[:8]}", scratch / f"{name}_{uuid.uuid4().hex[:8]}"
        self.scratch.mkdir()
        profile = {"target": "only", "outputs": {"only": engine.output(self.schema) | {"threads": 4}}}
        (self.scratch / "profiles.yml").write_text(json.dumps({"benchmark": profile}))

    def run(self, step: Step, variables: dict[str, Any]) -> tuple[float, int]:
        """dbt's own measure of the run, which leaves out start-up and parsing; and how many models ran."""
        places = {
            "project-dir": self.folder,
            "profiles-dir": self.scratch,
            "target-path": self.scratch,
            "log-path": self.scratch,
        }
        arguments = ["run", "--profile", "benchmark", "--log-level", "none", "--vars", json.dumps(variables)]
        arguments += [f"--{name}={path}" for name, path in places.items()]
        outcome: Any = dbtRunner().invoke(arguments + (["--select", step.select] if step.select else []))
        if not outcome.success:
            messages = [result.message for result in outcome.result or [] if result.status == "error"]
            raise click.ClickException(f"{self.name}: {outcome.exception or messages[0]}")
        return outcome.result.elapsed_time, sum(r.node.resource_type == "model" for r in outcome.result)


def measure(name: str, work: Work, engine: Any, scratch: Path, peers: dict[str, Path], options: dict[str, Any]) -> None:
    source, own = f"bench_{uuid.uuid4().hex[:8]}", Path(tempfile.mkdtemp(dir=scratch))
    scaffold(own)
    engine.run(f"create schema {source}")
    folders = {"vaultdbt": own, **({PLAIN: own} if options["without_shortcuts"] else {}), **peers}
    tools = [Tool(tool, folder, engine, scratch) for tool, folder in folders.items()]
    log = engine.wire.log if isinstance(engine, Spark) else []
    seconds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    statements, delivered = {}, set()
    for number, step in enumerate(work.steps(options["scale"], options["warm_ups"] + options["repeats"])):
        for table, rows in step.deliver.items():
            appends = (options["keep_history"] or step.appends) and table in delivered
            engine.run(
                f"insert into {source}.{table} {rows}"
                if appends
                else f"create or replace table {source}.{table} as {rows}"
            )
            delivered.add(table)
        (own / "vault" / "model.yml").write_text(json.dumps(work.model(step.size)))
        prepare(own).write()
        variables = {"work": work.peer_work or name, "bench_schema": source, "src_schema": source}
        for_peers = {"snapshots": step.size, "since": str(step.since)}
        for tool in tools[number % len(tools) :] + tools[: number % len(tools)]:
            for table in step.drop if number else ():
                engine.run(f"drop table if exists {tool.schema}.{table}")
            log.clear()
            more = for_peers if tool.name in peers else {"vault_shortcuts": tool.name != PLAIN}
            taken, models = tool.run(step, variables | more)
            if step.measure:
                seconds[step.measure][tool.name].append(taken)
                statements[step.measure, tool.name] = len(log) / models
                click.echo(f"{step.measure}: {tool.name} {taken:.2f} s", err=True)  # a long work may be cut short
            for sql, duration in log if options["verbose"] and step.measure else ():
                click.echo(f"    {tool.name} {duration:6.2f} {' '.join(sql.split())[:110]}", err=True)
    for table in work.compared:
        counts = {tool.name: engine.run(f"select count(*) from {tool.schema}.{table}")[0][0] for tool in tools}
        if max(counts.values()) - min(counts.values()) > GHOST_ROWS:
            raise click.ClickException(f"{table} differs, so the times do not compare: {counts}")
    for title, by_tool in seconds.items():
        for tool in tools:
            times = by_tool[tool.name][-options["repeats"] :]
            sent = f", {statements[title, tool.name]:.2f} statements a model" if log else ""
            click.echo(
                f"{title}: {tool.name} {statistics.median(times):.2f} s ({', '.join(f'{t:.1f}' for t in times)}){sent}"
            )
    for schema in [source, *(tool.schema for tool in tools)] * (not options["verbose"]):
        engine.run(f"drop schema {schema} cascade")


@click.command()
@click.argument("works", nargs=-1, required=True, type=click.Choice(list(WORKS)))
@engine_options
@click.option("--peer", "peers", multiple=True, type=(str, Path), help="A name, and the folder of a ready dbt project.")
@click.option("--scale", default=1.0, help="Multiplies the number of stored keys, or of what else the work is about.")
@click.option("--repeats", default=3)
@click.option("--warm-ups", default=2, help="Repeats that come first and do not count, while the JVM compiles.")
@click.option("--keep-history", is_flag=True, help="Append deliveries to the source instead of replacing it.")
@click.option("--without-shortcuts", is_flag=True, help="Also time vaultdbt with its shortcuts off.")
@click.option("--verbose", is_flag=True, help="Print each statement's time, and keep the tables.")
def loads(
    works: list[str], engine_name: str, peers: list[tuple[str, Path]], server: str | None, **options: Any
) -> None:
    """Time loads through dbt."""
    with started(engine_name, server) as (engine, scratch):
        for name in works:
            measure(name, WORKS[name], engine, scratch, dict(peers), options)


if __name__ == "__main__":
    loads()
