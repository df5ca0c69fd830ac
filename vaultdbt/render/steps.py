"""Which steps a table's load takes, and which working columns its model must give them. See macros/steps."""

from vaultdbt.render.keys import hub_parts
from vaultdbt.resolve.names import slug
from vaultdbt.resolve.recipes import Recipe
from vaultdbt.resolve.tables import Input, KeyedTable, Loaded, Mapping, Stage, VersionedTable


def chosen(**candidates: object) -> list[str]:
    return [name for name, is_needed in candidates.items() if is_needed]


def hashes_last(table: KeyedTable, recipe: Recipe) -> bool:
    """Whether first sightings are found by the key's parts. Some recipes can give different parts one hash."""
    return bool(table.mappings) and not table.payload and not table.has_own_hash and recipe.tells_keys_apart


def finds_by_parts(table: KeyedTable, recipe: Recipe) -> bool:
    """Whether a stored row with a key's parts is that key's row. A ghost must not pass for one."""
    has_plain_ghost = recipe.blank_is_null and all(c.ghost != "custom" for c in table.columns if c.purpose == "key")
    return table.kind == "hub" and hashes_last(table, recipe) and has_plain_ghost


def keyed_steps(table: KeyedTable, recipe: Recipe) -> list[str]:
    return chosen(
        unseen_keys=finds_by_parts(table, recipe),
        agreed=table.payload,
        first_sightings=True,
        hashed=hashes_last(table, recipe) and table.names("hash_key"),
        unseen=True,
    )


def keyed_parts(table: KeyedTable, mapping: Mapping, recipe: Recipe) -> dict[str, str]:
    """The working columns that hold the business keys of a link's hubs, with their stage columns."""
    hubs = table.hubs if hashes_last(table, recipe) else {}
    return {name: source for hub in hubs for name, (source, _) in hub_parts(mapping, hub).items()}


def versioned_steps(table: VersionedTable) -> list[str]:
    # An error table takes the contradictions of single rows.
    meets_contradictions = table.multi_active or (table.payload and not table.errors)
    return chosen(
        inherited=table.follows_whole_link,
        events=True,
        hashdiffs=True,
        accounted=meets_contradictions,
        judged=table.sets_rows_aside,
        standing=table.has_tentative_deletes or (table.multi_active and table.takes_deletes_from(*table.stages)),
        sets=table.multi_active,
        handovers=table.driving_key,
        absences=table.follows_snapshots,
        versions=True,
        kept=True,
        new_versions=True,
        new_members=table.multi_active,
    )


def mapping_steps(table: VersionedTable, stage: Stage) -> list[str]:
    deletes = table.takes_deletes_from(stage)
    return chosen(
        resolved=deletes and table.link,
        netted=deletes and stage.delivery == "change_feed",
        ranked=table.rank_of(stage),
    )


def needed_link_columns(table: VersionedTable) -> list[str]:
    """The columns of a satellite's link that its load looks relationships up by, or that say whose data a row is."""
    if not table.link:
        return []
    if table.resolves_deletes:
        return [*table.link.hub_keys, *table.link.dependent_keys]
    owners = table.link.hub_keys if any(column.personal for column in table.payload) else ()
    return list(dict.fromkeys((*table.driving_key, *owners)))


def rank_column(rank: Input) -> str:
    """A union needs one type for each column, and source tables may rank by different ones."""
    return f"_vault_rank_{slug(rank.type)}"


def stage_extras(table: Loaded | None, stage: Stage) -> dict[str, tuple[str, str]]:
    """The working columns that only some source tables have: each with its stage column and its type."""
    extras = {}
    if stage.snapshot_by:
        extras["_vault_snapshot"] = "snapshot_id", "string"
    if date := stage.source_date:
        extras[f"_vault_loaded_{date.type}"] = date.name, date.type
    if isinstance(table, VersionedTable) and "netted" in mapping_steps(table, stage):
        extras["_vault_commit"] = "source_commit_version", "bigint"
    if isinstance(table, VersionedTable) and (rank := table.rank_of(stage)):
        extras[rank_column(rank[0])] = rank[0].name, rank[0].type
    return extras
