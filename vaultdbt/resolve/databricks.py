"""Refuses the Databricks settings that a workspace would refuse, or that would change stored values."""

from vaultdbt.model.types import is_nested
from vaultdbt.resolve.context import Context
from vaultdbt.resolve.names import is_plain
from vaultdbt.resolve.tables import Origin, Stage, Table

LAYOUT_SETTINGS = ("liquid_clustered_by", "zorder", "partition_by")
MAX_CLUSTERING_KEYS = 4
MAX_TRIGGER_TABLES = 10


def layout_columns(table: Table, setting: str) -> list[str]:
    listed = table.config.get(setting) or []
    return [str(name) for name in (listed if isinstance(listed, list) else [listed])]


def check_databricks_settings(context: Context) -> None:
    for function in context.settings.personal_data.masks.values():
        if not all(map(is_plain, function.split("."))):
            context.problems.add(function, f"'{function}' is no function name like catalog.schema.name.")
    for tag in context.settings.personal_data.tags:
        _check_tag(context, tag, tag)
    for table in context.tables.values():
        written = context.written_at[table.name]
        for tag in table.config.get("databricks_tags") or ():
            _check_tag(context, str(tag), written)
        if table.materialized == "vault_table":
            for problem in [*_layout_problems(table), *_unmasked_columns(context, table)]:
                context.problems.add(written, problem)


def _check_tag(context: Context, key: str, written: str) -> None:
    """A dot is left to the workspace, since Databricks' own tags have one, as in class.email_address."""
    if key != key.strip() or set(key) & set(",-=/:"):
        context.problems.add(written, f"Databricks takes no tag '{key}': a key has none of , - = / : or outer spaces.")


def job_trigger(context: Context) -> tuple[Origin, ...]:
    wanted, problems = context.settings.job_trigger, context.problems
    stages = (table for table in context.tables.values() if isinstance(table, Stage))
    origins = {stage.feed_name: stage.origin for stage in stages if not (stage.origin.ref or stage.origin.sql)}
    if isinstance(wanted, list):
        known = [*dict.fromkeys(origin.source for origin in origins.values()), *origins]
        for name in wanted:
            if name not in known:
                problems.unknown(name, "'job_trigger' names no source or source table that it can watch:", known)
        origins = {feed: origin for feed, origin in origins.items() if feed in wanted or origin.source in wanted}
    watched = {(o.catalog, o.schema, o.identifier): o for o in origins.values() if wanted}
    if len(watched) > MAX_TRIGGER_TABLES or (wanted is True and not watched):
        problems.add(
            context.settings,
            f"a trigger watches 1 to {MAX_TRIGGER_TABLES} tables, and 'job_trigger' gives {len(watched)}. "
            "List those that arrive last, as source.table.",
        )
    return tuple(watched.values())


def _layout_problems(table: Table) -> list[str]:
    clusters, zorder, partitions = ({n.lower() for n in layout_columns(table, s)} for s in LAYOUT_SETTINGS)
    problems = []
    if (clusters or table.config.get("auto_liquid_cluster")) and (partitions or zorder):
        problems.append(
            f"{table.name} cannot have both liquid clustering and {'partitions' if partitions else 'zorder'}."
        )
    if len(clusters) > MAX_CLUSTERING_KEYS:
        problems.append(f"{table.name} can be clustered by {MAX_CLUSTERING_KEYS} columns at most.")
    problems += [
        f"{table.name} cannot use '{name}' for both partitions and zorder." for name in sorted(zorder & partitions)
    ]
    columns = {column.name.lower(): column for column in table.columns}
    for setting in LAYOUT_SETTINGS:
        for name in layout_columns(table, setting):
            where, column = f"'{setting}' of {table.name}", columns.get(name.lower())
            if not column:
                problems.append(f"{where} names '{name}', which it does not have.")
            elif is_nested(column.type):
                problems.append(f"{where} cannot use '{name}', which is of a nested type.")
            elif setting != "partition_by" and column.type == "binary":
                problems.append(
                    f"{where} cannot use '{name}': Delta keeps no statistics for binary columns. "
                    "Use the load date or a business key, or set 'hashing: {storage: text}'."
                )
            elif setting == "partition_by" and column.personal:
                problems.append(f"{where} cannot use '{name}': its personal data would stand in the names of folders.")
            elif setting == "partition_by" and column.type in ("string", "binary") and not column.required:
                problems.append(
                    f"{where} cannot use '{name}': Delta reads an empty partition value back as NULL. "
                    "Use a date, a number or the record source, or liquid_clustered_by."
                )
            elif setting == "partition_by" and column.purpose == "hash_key":
                problems.append(f"{where} cannot use '{name}': each key would get a folder of its own.")
    return problems


def _unmasked_columns(context: Context, table: Table) -> list[str]:
    masks = context.settings.personal_data.masks
    return [
        f"'masks' has no function for the personal {column.type} '{column.name}'."
        for column in table.columns
        if masks and column.personal and column.type not in masks
    ]
