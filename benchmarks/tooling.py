"""Times the command line, and dbt's parsing of what it generates."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

BIN = Path(sys.executable).parent


def timed(command: list[str | Path], folder: Path) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def schema(tables: int) -> str:
    """Each table gives a hub, a link and a satellite of twelve columns."""
    payload = ", ".join(f"column_{n} {('varchar(40)', 'integer', 'numeric(12,2)', 'date')[n % 4]}" for n in range(12))
    return "\n".join(
        f"create table table_{n} (id integer primary key, parent_id integer references table_{n // 2} (id),"
        f" {payload}, _loaded_at timestamp);"
        for n in range(tables)
    )


@click.command()
@click.option("--tables", default=100)
@click.option("--repeats", default=3)
def tooling(tables: int, repeats: int) -> None:
    """Time the commands."""
    results: dict[str, list[tuple[float, float]]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        root, vaultdbt = Path(scratch), BIN / "vaultdbt"
        (root / "schema.sql").write_text(schema(tables))
        timed([vaultdbt, "init", "example", "--example", "wholesale"], root)
        commands: dict[str, list[str | Path]] = {
            'python -c "import click"': [sys.executable, "-c", "import click"],
            "--help": [vaultdbt, "--help"],
            "validate the example": [vaultdbt, "validate", "../example"],
            "import": [vaultdbt, "import", "ddl", "../schema.sql", "--dialect", "postgres", "--source", "erp"],
            "generate": [vaultdbt, "generate"],
            "generate again": [vaultdbt, "generate"],
            "plan": [vaultdbt, "plan"],
            "map": [vaultdbt, "map", "--output", "map.html"],
            "dbt parse": [BIN / "dbt", "parse", "--no-partial-parse"],
        }
        for _ in range(repeats):
            shutil.rmtree(root / "project", ignore_errors=True)
            timed([vaultdbt, "init", "project"], root)
            for name, command in commands.items():
                results.setdefault(name, []).append(timed(command, root / "project"))
        nodes = json.loads((root / "project" / "target" / "manifest.json").read_text())["nodes"]
    for name, runs in results.items():
        click.echo(f"{name}: {statistics.median(run[0] for run in runs):.2f} s, {max(run[1] for run in runs):.0f} MB")
    click.echo(f"{tables} tables gave {len(nodes)} dbt models and tests.")


if __name__ == "__main__":
    tooling()
