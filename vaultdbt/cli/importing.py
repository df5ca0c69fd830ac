"""`vaultdbt import`: one subcommand for each kind of input."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vaultdbt.cli.options import project_option
from vaultdbt.cli.output import counted, printable

if TYPE_CHECKING:
    from vaultdbt.importing.choices import Choices
    from vaultdbt.importing.memory import Memory
    from vaultdbt.importing.missing_types import TypeSource
    from vaultdbt.importing.proposal import Proposal
    from vaultdbt.importing.schema import Schema
    from vaultdbt.model.spec import Model

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
_DIALECT = click.Choice(["postgres", "mysql", "tsql", "oracle", "databricks", "snowflake"], case_sensitive=False)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)


def _all_of(*decorators: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


_encoding_option = click.option("--encoding", help="Of the DDL, if it is neither UTF-8 nor UTF-16.")
_target_option = click.option("--target", "-t", help="The dbt target. Default: the profile's.")
_type_options = _all_of(
    click.option("--ddl", type=_FILE, multiple=True, help="Take missing types from this DDL file."),
    click.option("--warehouse", is_flag=True, help="Take missing types from the warehouse of the dbt target."),
    click.option("--dialect", type=_DIALECT, default="databricks", show_default=True, help="Of the types and the DDL."),
    _encoding_option,
    _target_option,
)
_proposal_options = _all_of(
    click.option("--catalog", help="The catalog in which the tables lie."),
    click.option("--schema", help="The schema in which the tables lie."),
    click.option("--table", "tables", multiple=True, metavar="PATTERN", help="Only these tables, as in 'sales_*'."),
    click.option("--exclude", "excluded", multiple=True, metavar="PATTERN", help="Not these tables."),
    click.option("--key", "keys", multiple=True, metavar="TABLE=COLUMN,...", help="A table's business key."),
    click.option("--foreign-key", "foreign_keys", multiple=True, metavar="TABLE.COLUMN,...=PARENT", help="A relation."),
    click.option("--hub", "hubs", multiple=True, metavar="TABLE=HUB", help="Feed this hub, old or new."),
    click.option("--loaded-at", multiple=True, metavar="[TABLE=]COLUMN", help="The load date's column."),
    click.option("--integration-keys/--no-integration-keys", "ik_enabled", default=None, help="Concatenated keys."),
    click.option("--ik-name", metavar="PATTERN", help="Their name. Default: {table}_bk."),
    click.option("--ik-separator", help="What joins their parts. Default: ||."),
    click.option("--ik-prefix/--no-ik-prefix", default=None, help="Put the source's key_prefix first."),
    click.option("--ik-width", type=click.IntRange(0, 4000), help="Pad them to this width; 0 for none."),
    click.option("--ik-foreign/--no-ik-foreign", default=None, help="Carry them to child tables."),
)


@dataclass
class _Job:
    folder: Path
    model: Model
    memory: Memory
    choices: Choices

    def propose(self, schema: Schema) -> Proposal:
        from vaultdbt.importing.propose import propose

        return propose(schema, self.model, self.choices, self.memory)


def _writes_model(command: Callable[..., Proposal], **source: Any) -> Callable[..., None]:
    """Turns the shared options into a `job` argument, and the proposal that comes back into files."""

    @click.option(
        "--source", metavar="NAME", help="The source's name. Writes vault/NAME.yml.", **source or {"required": True}
    )
    @click.option("--dry-run", is_flag=True, help="Show the diff, and write nothing.")
    @project_option
    @wraps(command)
    def run(folder: Path, dry_run: bool, **options: Any) -> None:
        from vaultdbt.importing.choices import Choices
        from vaultdbt.importing.draft import current_model, draft_of
        from vaultdbt.importing.memory import read_memory
        from vaultdbt.model.settings import IntegrationKeys
        from vaultdbt.problems import UserError

        keys = IntegrationKeys(**{name[3:]: options.pop(name) for name in [*options] if name.startswith("ik_")})
        chosen = {name: options.pop(name) for name in [*options] if name in Choices.__dataclass_fields__}
        choices = Choices(**chosen, integration_keys=keys)
        model = current_model(folder, choices.source)
        proposal = command(_Job(folder, model, read_memory(folder, choices.source), choices), **options)
        for note in dict.fromkeys(proposal.notes):
            click.echo(printable(note))
        draft = draft_of(folder, model, choices.source, proposal)
        if not draft.files and not proposal.memory:
            raise UserError("No table could be imported. Nothing was written.")
        if dry_run:
            click.echo("\n".join(draft.diff()) or "The model has all of it already.")
            return
        draft.write()
        added = ", ".join(counted(count, noun) for noun, count in draft.added.items())
        done = (
            f"Wrote {', '.join(draft.files)}: {added or 'further settings'}. Review it, then run `vaultdbt generate`."
        )
        click.echo(done if draft.files else "The model has all of it already.")

    return run


@contextmanager
def _catalog_reader(job: _Job, target: str | None) -> Iterator[Callable[[str | None, str | None], Schema]]:
    from vaultdbt.importing.missing_types import TARGET_SCHEMA
    from vaultdbt.importing.readers.catalogs import read_catalog
    from vaultdbt.warehouse.dbt_session import Target

    with Target(job.folder, target).connect() as warehouse:

        def read(catalog: str | None, schema: str | None) -> Schema:
            own = warehouse.adapter.config.credentials
            schema = schema and schema.replace(TARGET_SCHEMA, own.schema)
            found = read_catalog(
                lambda sql: warehouse.query(sql)[1], warehouse.dialect, catalog or own.database, schema
            )
            found.catalog = catalog  # the target's own stays unsaid, so that it can differ by environment
            return found

        yield cache(read)


@contextmanager
def _type_source(
    job: _Job, ddl: tuple[Path, ...], warehouse: bool, dialect: str, encoding: str | None, target: str | None
) -> Iterator[TypeSource | None]:
    from vaultdbt.importing.readers.ddl import read_ddl

    if ddl and warehouse:
        raise click.UsageError("Give --ddl or --warehouse, not both.")
    if warehouse:
        with _catalog_reader(job, target) as read:
            yield lambda catalog, table: read(catalog, table.schema)
    elif ddl:
        schema = read_ddl(ddl, dialect, encoding)
        for note in schema.notes:
            click.echo(printable(note))
        yield lambda catalog, table: schema
    else:
        yield None


@click.group("import")
def import_() -> None:
    """Write a model from an existing schema or vault, or add what is new in it."""


@import_.command()
@click.argument("files", metavar="FILE...", type=_FILE, nargs=-1, required=True)
@click.option("--dialect", type=_DIALECT, required=True)
@_encoding_option
@_writes_model
@_proposal_options
def ddl(job: _Job, files: tuple[Path, ...], dialect: str, encoding: str | None) -> Proposal:
    """From SQL scripts or dumps."""
    from vaultdbt.importing.readers.ddl import read_ddl

    return job.propose(read_ddl(files, dialect, encoding))


@import_.command()
@click.argument("place", metavar="[[CATALOG.]SCHEMA]", required=False)
@click.option("--target", "-t", default="databricks", show_default=True, help="The dbt target.")
@_writes_model
@_proposal_options
def databricks(job: _Job, place: str | None, target: str) -> Proposal:
    """From a Unity Catalog schema, by default the one named like the source."""
    catalog, _, schema = (place or job.choices.schema or job.choices.source).replace("`", "").rpartition(".")
    with _catalog_reader(job, target) as read:
        return job.propose(read(catalog or job.choices.catalog, schema))


@import_.command()
@click.argument("file", type=_FILE)
@_writes_model
@_proposal_options
def duckdb(job: _Job, file: Path) -> Proposal:
    """From a DuckDB database file: all of it, or one --schema."""
    from vaultdbt.importing.readers.catalogs import read_duckdb

    return job.propose(read_duckdb(file, job.choices.schema, job.folder))


@import_.command()
@click.argument("paths", metavar="PATH...", type=_FILE_OR_FOLDER, nargs=-1, required=True)
@_writes_model
@_proposal_options
def files(job: _Job, paths: tuple[Path, ...]) -> Proposal:
    """From CSV and Parquet files, which the local target then loads."""
    from vaultdbt.importing.readers.data_files import read_data_files

    return job.propose(read_data_files(paths, job.folder, job.choices, job.model))


@import_.command()
@click.argument("path", type=_FILE_OR_FOLDER)
@click.option("--dbt-source", metavar="NAME", help="Which dbt source, if there are several.")
@_writes_model
@_type_options
@_proposal_options
def dbt(job: _Job, path: Path, dbt_source: str | None, **type_options: Any) -> Proposal:
    """From the sources of a dbt project or YAML file, with their constraints and tests."""
    from vaultdbt.importing.missing_types import complete
    from vaultdbt.importing.readers.dbt_sources import read_dbt_sources

    schema = read_dbt_sources(path, dbt_source, type_options["dialect"], job.choices.source)
    with _type_source(job, **type_options) as types:
        for table in schema.tables:
            table.schema = job.choices.schema or table.schema
        complete(dict.fromkeys(schema.tables, job.choices.catalog or schema.catalog), types, schema.notes)
    return job.propose(schema)


@import_.command()
@click.argument("file", type=_FILE)
@_writes_model
@_type_options
def turbovault(job: _Job, file: Path, **type_options: Any) -> Proposal:
    """From TurboVault's Excel workbook or JSON export."""
    from vaultdbt.importing.turbovault import translate

    path = file.absolute()  # a warehouse connection changes the working directory
    with _type_source(job, **type_options) as types:
        return translate(path, job.model, job.choices.source, job.memory, type_options["dialect"], types)


@import_.command()
@click.argument("path", type=click.Path(exists=True, file_okay=False, path_type=Path))
@partial(_writes_model, default="raw", show_default=True)
@_type_options
def project(job: _Job, path: Path, **type_options: Any) -> Proposal:
    """From a dbt project that loads a vault with AutomateDV or datavault4dbt, to continue that vault."""
    from vaultdbt.importing.projects.translate import import_project

    root, folder = path.absolute(), job.folder.absolute()  # a warehouse connection changes the working directory
    with _type_source(job, **type_options) as types:
        return import_project(root, folder, job.model, job.choices.source, job.memory, type_options["dialect"], types)


COMMANDS: list[click.Command] = [import_]
