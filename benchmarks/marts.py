"""Times a cached type-2 dimension and its fact at two sizes, and looks for nested loops in their plans."""

import json
import os
import re
import time
from pathlib import Path

import click

from benchmarks.engine import engine_options, started
from benchmarks.work import numbered_rows
from integration_tests.harness.project import Project

MODEL = """
hubs: {customer: {key: customer_no}}
links: {payment: {hubs: [customer], dependent_keys: {payment_no: bigint}}}
dimensions:
  customer: {hub: customer, history: all, track: [segment, city], stage: cached}
  date: {calendar: {start: 2020-01-01, end: 2025-12-31}}
facts:
  payments: {link: payment, stage: cached, dimensions: {customer: {as_of: paid_at}, date: {on: paid_at}}}
sources:
  erp:
    tables:
      customers:
        loaded_at: loaded_at
        append_only: true
        sequence_by: step
        columns: {customer_no: string, step: bigint, segment: string, city: string, name: string, since: timestamp, loaded_at: timestamp}
        keys: {customer: customer_no}
        satellites: {customer: {parent: customer, all_except: [], effective_from: since}}
      payments:
        loaded_at: loaded_at
        append_only: true
        columns: {payment_no: bigint, customer_no: string, amount: int, paid_at: timestamp, loaded_at: timestamp}
        keys: {customer: customer_no}
        links: {payment: {payload: [amount, paid_at]}}
"""  # noqa: E501
MARTS = ("dim_customer", "fact_payments")
_NESTED_LOOP = re.compile("NestedLoop|Cartesian|NESTED_LOOP|BLOCKWISE_NL|CROSS_PRODUCT", re.I)


def deliver(project: Project, rows: int, versions: int) -> None:
    """Each customer has that many versions and payments, scattered over five years."""
    keys, moment = rows // versions, "timestamp '2020-01-01' + interval '1' second * (n * {} % 157000000)"
    customers = f"'C' || n % {keys}, n, 'segment ' || n % 7, 'city ' || n % 997, 'name ' || n, {moment.format(7919)}"
    payments = f"n, 'C' || n % {keys}, cast(n % 1000 as int), {moment.format(104729)}"
    for table, columns in {"customers": customers, "payments": payments}.items():
        project.engine.run(f"insert into {project.table(table)} {numbered_rows(rows, 0, columns)}")


def cpu_seconds(server_pid: int | None) -> float:
    """Of this process, in which DuckDB runs, or of a Spark server on this Linux machine."""
    if server_pid is None:
        return time.process_time()
    user, system = Path(f"/proc/{server_pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure(project: Project, rows: int, versions: int, server_pid: int | None) -> None:
    project.define(MODEL)
    deliver(project, rows, versions)
    project.dbt("run", "--threads", "1", "--exclude", *MARTS)
    for title, selected in {**{name: [name] for name in MARTS}, "both, unchanged": list(MARTS)}.items():
        before = cpu_seconds(server_pid)
        project.dbt("run", "--threads", "1", "--write-json", "--select", *selected)
        cpu = cpu_seconds(server_pid) - before
        results = json.loads((project.folder / "target" / "run_results.json").read_text())["results"]
        seconds = sum(result["execution_time"] for result in results if result["relation_name"])
        click.echo(f"{rows:>12,} {title:16} {seconds:8.1f} s {cpu:8.1f} CPU s")
    for name in MARTS:
        (compiled,) = (project.folder / "target" / "compiled").rglob(f"{name}.sql")
        if loop := _NESTED_LOOP.search(str(project.engine.rows(f"explain {compiled.read_text()}"))):
            raise click.ClickException(f"The plan of {name} has a {loop[0]} join.")
    (met,) = project.sql("select count(*) from $fact_payments join $dim_customer using (customer_sk)")[0]
    if met != rows:
        raise click.ClickException(f"{rows:,} facts meet {met:,} rows of the dimension.")


@click.command()
@engine_options
@click.option("--server-pid", type=int, help="The process of that server, whose CPU time is then shown.")
@click.option("--rows", multiple=True, default=(1_000_000, 10_000_000), help="Of the satellite, and of the fact.")
@click.option("--versions", default=4, help="Of each customer.")
def marts(engine_name: str, server: str | None, server_pid: int | None, rows: tuple[int, ...], versions: int) -> None:
    """Time a type-2 dimension and its fact."""
    with started(engine_name, server) as (engine, scratch):
        for size in rows:
            measure(Project(engine, scratch / str(size)), size, versions, server_pid)


if __name__ == "__main__":
    marts()
