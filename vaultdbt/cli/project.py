"""Commands that work on the project's files."""

from pathlib import Path

import click

from vaultdbt.cli.options import FOLDER, folder_argument, json_option
from vaultdbt.cli.output import counted, print_json, print_table
from vaultdbt.problems import ModelError, UserError


@click.command()
@click.argument("folder", metavar="[DIR]", type=FOLDER, default="vaultdbt-demo")
def demo(folder: Path) -> None:
    """Build and load an example vault on DuckDB."""
    from vaultdbt.generate import prepare
    from vaultdbt.resolve import load_vault
    from vaultdbt.scaffold import scaffold
    from vaultdbt.warehouse.dbt_session import Target

    if not (folder / "seeds" / "erp_order_lines.csv").exists():  # running the demo again is no mistake
        scaffold(folder, example="wholesale")
    prepare(folder).write()
    click.echo(f"Wrote the wholesale example to {folder}. Running dbt build on DuckDB...\n")
    target = Target(folder, "local")
    target.invoke(["build"])
    tables = [table for table in load_vault(folder).tables.values() if table.kind not in ("stage", "view")]
    with target.connect() as warehouse:
        counts = [warehouse.query(f"select count(*) from {warehouse.relations[t.name]}")[1][0][0] for t in tables]
    ghosts = [int(getattr(table, "has_ghost", False)) for table in tables]
    rows = [(t.name, count - ghost, t.description) for t, count, ghost in zip(tables, counts, ghosts, strict=True)]
    print_table(["table", "rows", "holds"], rows)
    click.echo(
        f"\nHubs, links and satellites also hold one ghost row each. Try next:\n\n  cd {folder}\n"
        "  vaultdbt query --file queries/customer_history.sql\n"
        "  vaultdbt map --data --output map.html\n"
        "  dbt build                # loads nothing twice\n\n"
        "The model is in vault/, and the SQL that was generated from it in models/vault/."
    )


@click.command()
@folder_argument
@click.option("--example", type=click.Choice(["wholesale"]), help="Start from an example model, with its data.")
@click.option("--existing", is_flag=True, help="Add a vault to the dbt project in DIR, and change none of its files.")
def init(folder: Path, example: str | None, existing: bool) -> None:
    """Make a dbt project, with the model in DIR/vault."""
    from vaultdbt.scaffold import scaffold

    written = scaffold(folder, example, existing)
    first = "" if example else "describe your vault in vault/ (or use `vaultdbt import`), then "
    click.echo(
        f"Wrote {counted(len(written), 'file')} to {folder}. There, {first}run `vaultdbt generate` and `dbt build`."
    )


@click.command()
@folder_argument
@json_option
def validate(folder: Path, as_json: bool) -> None:
    """Check the model, and report every error with its place."""
    from collections import Counter

    from vaultdbt.resolve import load_vault

    try:
        kinds = Counter(table.kind for table in load_vault(folder).tables.values())
    except ModelError as error:
        if not as_json:
            raise
        print_json({"valid": False, "errors": [{**p.place._asdict(), "message": p.message} for p in error.problems]})
        raise SystemExit(1) from None
    if as_json:
        print_json({"valid": True, "errors": [], "models": kinds})
    else:
        shown = [counted(kinds[kind], kind) for kind in ("stage", "hub", "link", "satellite")]
        click.echo(f"The model is valid: {', '.join(shown)}; {counted(kinds.total(), 'dbt model')} in all.")


@click.command()
@folder_argument
@json_option
def plan(folder: Path, as_json: bool) -> None:
    """Say what the edits since the last generate do to stored data."""
    from vaultdbt.changes.lock import lock_of, read_lock
    from vaultdbt.changes.plan import plan as compare
    from vaultdbt.resolve import load_vault

    vault = load_vault(folder)
    changes = compare(vault, read_lock(folder), lock_of(vault))
    if as_json:
        splits = any(change.effect == "splits_history" for change in changes)
        print_json({"splits_history": splits, "changes": [change.as_json() for change in changes]})
    else:
        click.echo("\n".join(map(str, changes)) or "Nothing changes for stored data.")


@click.command()
@folder_argument
@click.option("--check", is_flag=True, help="Write nothing; fail if a generated file is out of date.")
@click.option(
    "--accept", multiple=True, metavar="TABLE", help="Accept a change that splits this table's history, or `all`."
)
@click.option(
    "--rehash", is_flag=True, help="Hold changed tables back until `vaultdbt rehash` has redone their hashes."
)
@click.option("--overwrite", is_flag=True, help="Replace generated files that were edited by hand.")
def generate(folder: Path, check: bool, accept: tuple[str, ...], rehash: bool, overwrite: bool) -> None:
    """Write the dbt models, model YAML and macros."""
    from vaultdbt.generate import prepare

    generation = prepare(folder, accept, rehash)
    if check and generation.outdated:
        raise UserError(
            "\n".join([*(f"{path} is out of date." for path in generation.outdated), "Run `vaultdbt generate`."])
        )
    if not check:
        generation.write(overwrite)
    waits = "waits for `vaultdbt rehash` in each warehouse."
    for line in dict.fromkeys(
        f"{change.table}: {waits if rehash and change.can_rehash else change.what}"
        for change in generation.changes
        if change.effect != "new_table"
    ):
        click.echo(line)
    files = generation.files
    written = counted(len(files.write) + len(generation.unstamped), "file")
    click.echo(
        f"Wrote {written}, removed {len(files.remove)}, left {files.unchanged} as they were."
        if generation.outdated
        else "Up to date."
    )


COMMANDS = [demo, init, validate, plan, generate]
