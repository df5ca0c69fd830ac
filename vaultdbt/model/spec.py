"""The model as the user writes it. These classes are the YAML's grammar, and the JSON Schema comes from them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from vaultdbt.model.decode import key
from vaultdbt.model.settings import BadRows, Caching, Constraints, Exemption, Settings, ViewKind

# A list of names, or a mapping from each name to something more: its type, its hub or its source column.
Names = list[str] | dict[str, str]
Period = Literal["hour", "day", "week", "month", "year"]
Delivery = Literal["changes", "upserts", "snapshot", "change_feed"]
OnCorrection = Literal["replace", "keep", "fail"]


@dataclass
class Described:
    description: str = key("Reaches the dbt docs and table comments.", "")
    meta: dict[str, Any] = key("dbt meta, passed through.", dict)


@dataclass
class Tested(Described):
    """A table or a column."""

    data_tests: list[str | dict[str, Any]] = key("dbt data tests, passed through.", list)


@dataclass
class Built(Tested):
    """Something that becomes a dbt model."""

    group: str = key("Fills `{group}` in name patterns.", "")
    config: dict[str, Any] = key("dbt config, passed through.", dict)


@dataclass
class Constrained(Built):
    """Something that has keys."""

    constraints: Constraints = key("Overrides the project's constraint settings.", Constraints)


@dataclass
class Stored(Constrained):
    """Something that becomes a table, which is kept from run to run."""

    renamed_from: str | None = key("The table's former full name. It is renamed in place.")


@dataclass
class TakeOver:
    columns: dict[str, str] = key("name: its name in the old table.", dict)


@dataclass
class SatelliteTakeOver(TakeOver):
    deleted_when: str | None = key("SQL condition on the old table's columns: the row ends its key.")


@dataclass
class Keyed(Stored):
    key_: Names = key("the business key's column names, or name: type to store it typed.", list, required=True)
    case_sensitive: bool = key("Keep the key's letter case.", False)
    take_over: TakeOver | None = key("How another loader's table is converted before the first write.")


@dataclass
class IntegrationKey:
    name: str | None = key("The stage column's name. Default: `<hub>_bk`.")
    separator: str = key("What joins the parts.", "||")
    width: int | None = key("Pad with spaces to this many characters.")
    foreign: bool = key("Also add it to the stages of tables that only refer to the hub.", False)


@dataclass
class Hub(Keyed):
    hash_key: str | None = key("The name of its hash key column, wherever that stands.")
    prefixed: bool = key("Put the source's `key_prefix` first in the key.", False)
    erase_follows: list[str] = key("Links through which an erasure also reaches the keys of other hubs.", list)
    integration_key: IntegrationKey | None = key("Hash one concatenated key, which the stages show.")
    views: list[ViewKind] = key("Views across all of its satellites.", list)


@dataclass
class Reference(Keyed):
    columns: list[str] = key("Makes it a reference table, in which the latest row per code wins.", list)


@dataclass
class EffectivitySatellite:
    name: str | None = key("Default: from `naming.effectivity`.")
    config: dict[str, Any] = key("dbt config, passed through.", dict)
    take_over: bool | SatelliteTakeOver = key("Convert another loader's table before the first write.", False)


@dataclass
class Link(Stored):
    hubs: Names = key("the hubs that it joins, or role: hub.", list, required=True)
    dependent_keys: Names = key("Further key columns, or name: type to store them typed.", list)
    driving_key: list[str] = key("The hubs, roles and dependent keys that have one relationship at a time.", list)
    effectivity: bool | list[str] | None = key(
        "Track when relationships hold; a list picks the tables to follow. Default: if a table has deletes."
    )
    effectivity_satellite: EffectivitySatellite = key("Settings of the satellite that tracks it.", EffectivitySatellite)
    hash_key: str | None = key("The name of its hash key column, wherever that stands.")
    role_keys: dict[str, str] = key("Hub or role: the name of its column in links, bridges and marts.", dict)
    take_over: TakeOver | None = key("How another loader's table is converted before the first write.")
    needs_all_hubs: bool = key("Leave out rows that lack the key of one of its hubs.", False)
    views: list[ViewKind] = key("Views across all of its satellites.", list)


@dataclass
class Column(Tested):
    type: str = key("a Databricks type.", "", required=True)
    personal: bool = key("Holds personal data.", False)


@dataclass
class Derived(Column):
    sql: str = key("the SQL expression that gives its value.", "", required=True)


@dataclass
class Satellite(Stored):
    parent: str = key("its hub, role, link or reference.", "", required=True)
    columns: Names = key("Source columns, or name: source column.", list)
    all_except: list[str] | None = key("Take all of the table's columns but these, its parent's key and load details.")
    ignore_changes: list[str] = key("Columns that are stored but make no new version.", list)
    hashdiff: str | None = key("The name of its hashdiff column.")
    hashed: list[str] = key("The source columns of its hashdiff in order, if they are not the stored ones.", list)
    take_over: bool | SatelliteTakeOver = key("Convert another loader's table before the first write.", False)
    multi_active: bool = key("Many rows per key, versioned as a set.", False)
    history: Literal["all", "first", "latest"] = key("Which versions are kept.", "all")
    record_tracking: bool = key("One row for each delivery that showed the key.", False)
    effective_from: str | None = key("The column that holds business time.")
    views: list[ViewKind] | None = key("Views over this satellite.")
    personal: bool | list[str] = key("All columns, or these, hold personal data.", False)
    renamed_columns: dict[str, str] = key("name: first name, for columns that are renamed in place.", dict)
    retired_columns: dict[str, str] = key("name: type, for columns that keep their data and get no more.", dict)


@dataclass
class Relationship:
    keys: dict[str, list[str]] = key("Hub or role: column(s), where they differ from the table's `keys`.", dict)
    dependent_keys: Names = key("Source columns in order, or name: source column.", list)
    payload: Names = key("Columns stored in the link itself, or name: source column.", list)
    hashed: list[str] = key("The source columns of its hash key in order, if they are not its keys.", list)


@dataclass
class RecordSource:
    column: str = key("the column that holds it.", "", required=True)


@dataclass
class Deduplication:
    column: str = key("the column that ranks a key's rows.", "", required=True)
    order: Literal["desc", "asc"] = key("`desc`: the greatest wins.", "desc")


@dataclass
class Age:
    count: int = key("how many periods.", 0, required=True)
    period: Literal["minute", "hour", "day"] = key("minute, hour or day.", "day", required=True)


@dataclass
class Freshness:
    warn_after: Age | None = key("`dbt source freshness` warns if the newest load date is older.")
    error_after: Age | None = key("It fails if the newest load date is older.")
    filter: str | None = key("SQL condition: only these rows count.")


@dataclass
class Table(Built):
    columns: dict[str, str | Column] = key("its columns, as name: type.", dict, required=True)
    derived: dict[str, Derived] = key("Computed or constant columns.", dict)
    keys: dict[str, list[str]] = key("Hub, role or reference: column(s).", dict)
    links: list[str] | dict[str, Relationship | list[Relationship]] = key("The links that it feeds.", list)
    satellites: dict[str, Satellite] = key("The satellites that it feeds.", dict)
    references: dict[str, dict[str, str]] = key("Reference table: {column: source column}, where they differ.", dict)
    loaded_at: str | None = key("The load date's column. Default: the start of the run.")
    delivery: Delivery = key("What one delivery holds.", "changes")
    snapshot_by: str | None = key("A column, `hour` or `day`: rows that share it are one snapshot, or one set.")
    on_correction: OnCorrection | None = key("What a load does when the source has changed rows that it read.")
    append_only: bool = key("Rows are only ever added, so loads need not look for changed ones.", False)
    deleted_when: str | None = key("SQL condition: the row announces a delete.")
    sequence_by: str | None = key("Orders one key's rows within a load date; all are kept.")
    deduplicate_by: str | Deduplication | None = key("Of one key's rows in a load date, the greatest wins.")
    record_source: str | RecordSource | None = key("Default: `<source>.<table>`.")
    key_prefix: str | None = key("Overrides the source's.")
    where: str | None = key("SQL condition: only these rows are read.")
    on_bad_rows: BadRows | None = key("Fail the load, or put such rows in an error table.")
    stage: Caching | None = key("A view, or a copy that outlives the source.")
    identifier: str | None = key("The table's real name.")
    schema: str | None = key("The table's schema, if not the source's.")
    ref: str | None = key("Read this dbt model or seed.")
    sql: str | None = key("Read this query, which may call ref() and source().")
    file: str | None = key("On DuckDB, read this CSV or Parquet file (or glob), relative to the project.")
    freshness: Freshness | None = key("Overrides the source's; null turns it off.", keeps_blank=True)
    loader_is_exempt: Exemption | None = key("Overrides the source's.")
    retired: bool = key("Stop reading it, and keep what it loaded.", False)


@dataclass
class Source(Described):
    tables: dict[str, Table] = key("its tables.", dict, required=True)
    catalog: str | None = key("Default: the target's.")
    schema: str | None = key("Default: the source's name.")
    layer: Literal["raw", "business"] = key("The vault that its tables feed.", "raw")
    key_prefix: str | None = key("First key part of prefixed hubs. Default: the source's name.")
    freshness: Freshness | None = key("How old the newest `loaded_at` of each table may be.")
    loader_is_exempt: Exemption = key(
        "Its masks and row filters hide nothing from whoever loads, or from these.", False
    )


@dataclass
class Snapshots(Stored):
    anchor: str = key("the hub or link that it starts from.", "", required=True)
    every: Literal["hour", "day", "week", "month", "change"] | None = key("How often a snapshot falls.")
    at: str | None = key("The time of day of each snapshot, in UTC, such as 06:30. Default: midnight.")
    start: datetime | None = key("The first snapshot is at or after this. Default: the first load.")
    end: datetime | None = key("The last snapshot is at or before this. Default: the coming boundary.")
    keep: Literal["all"] | dict[Period, int | Literal["all"]] | None = key(
        "Keep the first snapshot of each of the latest so many periods."
    )
    rebuild: bool = key("Write all of it on each run.", False)


@dataclass
class Pit(Snapshots):
    satellites: list[str] = key("Default: all of the anchor's that keep history.", list)
    mandatory: list[str] = key("A key has rows only once each of these satellites has a version of it.", list)
    pointers: dict[str, list[str]] = key("Satellite: the names of the columns for its key and its load date.", dict)


@dataclass
class Step:
    link: str = key("the link to follow.", "", required=True)
    from_: str | None = key("The link's hub or role by which it is entered.")
    to: list[str] = key("The hubs or roles that it reaches. Default: all others.", list)
    via: str | None = key("Which hub or role reached earlier to go on from, if several fit.")
    as_: str | None = key("A prefix for this step's columns, if their names are taken.")


@dataclass
class Bridge(Snapshots):
    path: list[str | Step] = key("The links to follow, in order.", list)


@dataclass
class Hierarchy(Built):
    link: str = key("a link from a hub to itself.", "", required=True)
    child: str = key("the link's role that is below.", "", required=True)
    parent: str = key("the link's role that is above.", "", required=True)


@dataclass
class Query(Built):
    sql: str = key("the query, which may call ref() and source().", "", required=True)
    columns: dict[str, str | Column] = key("Its columns, for the docs.", dict)
    stage: Caching = key("A view, or a table that each run rebuilds.", "virtual")


@dataclass
class Lookup:
    reference: str | None = key("The reference whose columns it adds.")
    by: list[str] = key("The mart's columns that hold the reference's key. Default: those named like the key.", list)
    link: str | None = key("A link with a driving key, whose open partner's columns it adds.")
    via: str | None = key("The mart's hub or role from which the link is followed, if several fit.")
    to: str | None = key("The link's hub or role that is the partner, if it has several others.")
    columns: Names = key("The columns to add, or name: column. Default: all.", list)


@dataclass
class SameAs:
    link: str = key("a link from the hub to itself.", "", required=True)
    master: str = key("the link's role that stays.", "", required=True)
    duplicate: str = key("the link's role that is folded into it.", "", required=True)


@dataclass
class Days:
    start: datetime | None = key("its first day.", required=True)
    end: datetime | None = key("its last day.", required=True)


@dataclass
class FactDimension:
    dimension: str | None = key("The dimension. Default: this entry's name.")
    via: str | None = key("The fact's hub or role that leads to it, if several fit. Default: this entry's name.")
    as_of: str | None = key("For a dimension with history: the fact's column that says which version it meets.")
    on: str | None = key("For a calendar: the fact's column that holds the day.")


@dataclass
class Mart(Constrained):
    satellites: list[str] | dict[str, Names] = key("Satellites, or satellite: the columns to take.", list)
    derived: dict[str, Derived] = key("Columns computed from the others.", dict)
    lookups: dict[str, Lookup] = key("Columns of references and of linked hubs, by the prefix that they get.", dict)
    pit: str | None = key("Shows what was known over time: a row for each snapshot of this PIT.")
    stage: Caching = key("A view, or a table that is rebuilt when its inputs have changed.", "virtual")


@dataclass
class Dimension(Mart):
    hub: str | None = key("The hub that it describes.")
    calendar: Days | None = key("Makes it a dimension of days, without a hub.")
    history: Literal["latest", "all"] = key("A row for each key, or for each change (type 2).", "latest")
    track: list[str] = key("The columns and lookups whose change makes a row. Default: all.", list)
    same_as: SameAs | None = key("Folds duplicates into their master.")
    prefer: dict[str, list[str]] = key("column: satellites, of which the first that has a value gives it.", dict)


@dataclass
class Fact(Mart):
    link: str | None = key("The link that gives its rows.")
    bridge: str | None = key("The bridge that gives its rows.")
    hub: str | None = key("The hub that gives its rows.")
    dimensions: list[str] | dict[str, FactDimension] = key("The dimensions that it meets.", list)


@dataclass
class Model:
    settings: Settings = key("Project-wide settings.", Settings)
    hubs: dict[str, Hub] = key("Business keys.", dict)
    links: dict[str, Link] = key("Relationships between hubs.", dict)
    references: dict[str, Reference] = key("Code lists, with unhashed keys.", dict)
    sources: dict[str, Source] = key("Source tables, and what each feeds.", dict)
    pits: dict[str, Pit] = key("Point-in-time tables.", dict)
    bridges: dict[str, Bridge] = key("Paths through links.", dict)
    hierarchies: dict[str, Hierarchy] = key("Self-links, flattened.", dict)
    composites: dict[str, Query] = key("Business vault queries.", dict)
    dimensions: dict[str, Dimension] = key("Mart dimensions.", dict)
    facts: dict[str, Fact] = key("Mart facts.", dict)
    outputs: dict[str, Query] = key("Free-form mart queries.", dict)


def pairs(names: Names) -> list[tuple[str, str]]:
    """Each name with what it maps to; in a list, that is the name itself."""
    return list(names.items()) if isinstance(names, dict) else [(name, name) for name in names]
