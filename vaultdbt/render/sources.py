"""dbt `sources`: the tables that the stages read, and the vault as other projects read it."""

from dataclasses import asdict, dataclass, field
from pathlib import PurePosixPath
from typing import Any

from vaultdbt.render.escaping import jinja_literal, sql_code, sql_name
from vaultdbt.resolve.names import slug
from vaultdbt.resolve.tables import Column, Stage, Vault

# All is read as text, since a guessed type would turn 007 into 7. Left to guess, DuckDB takes apostrophes for quotes.
CSV_OPTIONS = "header = true, all_varchar = true, quote = '\"', escape = '\"'"
# DuckDB refuses a file with mixed line ends or a line of spaces, and its lenient modes lose values, so it reads a
# tidy copy. {0} is a list of files, {1} one file, and {2} and {3} the copy's folder and its name before `0.csv`.
_IS_UNTIDY = (
    r"(regexp_matches(TEXT, '(^|[\r\n])[ \t]+([\r\n]|$)') or contains(TEXT, chr(13))"
    r" and contains(TEXT, chr(10)) and regexp_matches(TEXT, '\r([^\n]|$)|(^|[^\r])\n'))"
)
CSV_TIDYING: dict[str, Any] = {
    "max_bytes": 200_000_000,  # a file is tidied in memory
    "find": "select filename from read_text([{0}]) where case when "
    + _IS_UNTIDY.replace("TEXT", "content")
    + " then "
    + _IS_UNTIDY.replace("TEXT", """regexp_replace(content, '"[^"]*"', 'x', 'g')""")
    + " end",
    "copy": r"""copy (select array_to_string(list_filter(regexp_extract_all(content, '(?:"[^"]*"|[^\r\n])+'), """
    r"lambda line: regexp_matches(line, '[^ \t]')), chr(10)) from read_text({1})) to {2} "
    "(format csv, header false, quote '', escape '', per_thread_output, filename_pattern {3}, overwrite_or_ignore)",
}


@dataclass(frozen=True)
class SourceTable:
    name: str
    identifier: str
    description: str
    columns: tuple[Column, ...]
    location: str | None = None  # how DuckDB reads its file
    meta: dict[str, Any] = field(default_factory=dict)
    freshness: dict[str, Any] = field(default_factory=dict)
    loaded_at_query: str | None = None


@dataclass(frozen=True)
class Source:
    name: str
    description: str
    database: str  # Jinja
    schema: str  # Jinja
    tables: list[SourceTable] = field(default_factory=list)


def stage_sources(vault: Vault) -> list[Source]:
    sources: dict[str, Source] = {}
    for stage in vault.tables.values():
        if not isinstance(stage, Stage) or stage.origin.ref or stage.origin.sql:
            continue
        origin = stage.origin
        catalog = "target.database"
        if origin.catalog:  # the same project runs on DuckDB, where that catalog exists only if it is attached
            name = jinja_literal(origin.catalog)
            catalog = f"{name} if target.type != 'duckdb' or {name} in target.get('attach') | string else {catalog}"
        source = Source(
            origin.dbt_source,
            vault.source_descriptions[origin.source],
            _var(f"{origin.source}_catalog", catalog),
            _var(f"{origin.dbt_source}_schema", jinja_literal(origin.schema)),
        )
        notes = {column.name: column.description for column in stage.columns}
        columns = tuple(Column(c.source_name, c.type, description=notes[c.name]) for c in stage.inputs if not c.sql)
        table = SourceTable(
            origin.dbt_name,
            origin.identifier,
            origin.description,
            columns,
            _location(stage),
            origin.meta,
            *_freshness(stage),
        )
        sources.setdefault(source.name, source).tables.append(table)
    return list(sources.values())


def exported_sources(vault: Vault, name: str, places: dict[str, tuple[str, str, str]]) -> list[Source]:
    """`places` has each public table's catalog, schema and identifier. A dbt source covers one schema."""
    sources: dict[tuple[str, str], Source] = {}
    several = len({place[:2] for place in places.values()}) > 1
    for table_name, (catalog, schema, identifier) in places.items():
        table, source_name = vault.tables[table_name], f"{name}_{slug(schema)}" if several else name
        database = _var(f"{name}_catalog", jinja_literal(catalog))
        source = Source(source_name, "", database, _var(f"{source_name}_schema", jinja_literal(schema)))
        entry = SourceTable(table.name, identifier, table.description, table.columns)
        sources.setdefault((catalog, schema), source).tables.append(entry)
    return list(sources.values())


def _var(name: str, default: str) -> str:
    return f"{{{{ var('{name}', {default}) }}}}"


def _freshness(stage: Stage) -> tuple[dict[str, Any], str | None]:
    """The rules, and the query for the newest load date. dbt's `loaded_at_field` would take no date, text or file."""
    rules = stage.origin.freshness
    if not rules or not stage.loaded_at:
        return {}, None
    derived = "".join(f"({sql_code(c.sql)}) as {sql_name(c.source_name)}, " for c in stage.inputs if c.sql)
    # On dbt 2.0, `this` does not lead to a file.
    table = f"source({jinja_literal(stage.origin.dbt_source)}, {jinja_literal(stage.origin.dbt_name)})"
    conditions = " and ".join(f"({sql_code(code)})" for code in (stage.where, rules.filter) if code)
    return {name: age for name, age in asdict(rules).items() if isinstance(age, dict)}, (
        f"select max({{{{ vault_cast({jinja_literal(stage.loaded_at.source_name)}, 'timestamp') }}}}) "
        f"from (select {derived}* from {{{{ {table} }}}}{conditions and f' where {conditions}'}) as source_rows"
    )


def _location(stage: Stage) -> str | None:
    if not stage.origin.file:
        return None
    path = "'" + stage.origin.file.replace("'", "''").replace("$", "$$") + "'"
    return file_reader(stage.origin.file, path)


def is_plain_csv(file: str) -> bool:
    return not {".parquet", ".gz", ".zst"} & {*PurePosixPath(file.lower()).suffixes}


def file_reader(file: str, path: str) -> str:
    """How DuckDB reads a file of this kind. `path` is SQL."""
    if ".parquet" in PurePosixPath(file.lower()).suffixes:
        return f"read_parquet({path}, union_by_name = true)"
    return f"read_csv({path}, {CSV_OPTIONS}, union_by_name = true, comment = '')"  # a leading # is data
