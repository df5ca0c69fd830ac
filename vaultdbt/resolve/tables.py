"""The resolved vault: frozen, fully named tables. SQL, model YAML, plans and maps read these and nothing else."""

from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import Any, ClassVar, Literal

from vaultdbt.model.settings import Exemption, Layer, Naming, PersonalData
from vaultdbt.model.spec import Delivery, Freshness, OnCorrection, TakeOver
from vaultdbt.resolve.recipes import Recipe

Purpose = Literal["hash_key", "key", "payload", "audit"]
Cadence = Literal["hour", "day", "week", "month", "change"]


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    purpose: Purpose = "payload"
    description: str = ""
    origins: tuple[str, ...] = ()  # the source columns behind it, as source.table.column
    required: bool = False
    personal: bool = False
    inherits_mark: bool = False  # personal only through a column that it is made from, or that is made from it
    first_name: str | None = None  # before it was renamed in place; the hashdiff keeps this name
    ignored: bool = False  # stored, but left out of the hashdiff
    retired: bool = False  # keeps its data and gets no more
    ghost: Literal["null", "zero", "sentinel", "custom", "date"] = "null"
    ghost_value: str = ""

    @property
    def lasting_name(self) -> str:
        return (self.first_name or self.name).lower()


@dataclass(frozen=True)
class Constraint:
    type: Literal["primary_key", "unique", "foreign_key"]
    name: str
    columns: tuple[str, ...]
    parent: str = ""
    parent_columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Properties:
    """What the model hands on to dbt for one column."""

    data_tests: list[Any]
    meta: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Table:
    """Any generated dbt model."""

    template: ClassVar[str]
    name: str
    kind: str  # hub, link, satellite, reference, stage, errors, pit, bridge, view, ...
    subject: str  # its name in the model
    layer: Layer
    description: str = ""
    columns: tuple[Column, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    rely: bool = False
    reads: tuple[str, ...] = ()  # the dbt models that its SQL refers to
    materialized: Literal["vault_table", "vault_view", "vault_rebuilt", "vault_ledger"] = "vault_view"
    renamed_from: str | None = None
    config: dict[str, Any] = field(default_factory=dict)
    data_tests: list[Any] = field(default_factory=list)  # the user's own
    column_properties: dict[str, Properties] = field(default_factory=dict)  # by a column's name in the model

    def names(self, *purposes: Purpose) -> list[str]:
        return [c.name for c in self.columns if not c.retired and (not purposes or c.purpose in purposes)]

    @property
    def payload(self) -> list[Column]:
        return [column for column in self.columns if column.purpose == "payload" and not column.retired]

    @property
    def primary_key(self) -> tuple[str, ...]:
        return next((key.columns for key in self.constraints if key.type == "primary_key"), ())


@dataclass(frozen=True)
class Input:
    """A source column, as its stage names it."""

    name: str
    source_name: str
    type: str
    sql: str | None = None  # for a derived column


@dataclass(frozen=True)
class KeyPart:
    """One normalised part of a business key."""

    name: str
    input: Input
    type: str  # `string` for an untyped key
    case_sensitive: bool


@dataclass(frozen=True)
class KeyPrefix:
    """A constant first key part, which is NULL where the key is."""

    name: str
    text: str
    case_sensitive: bool
    parts: tuple[str, ...]


@dataclass(frozen=True)
class HashKey:
    name: str
    parts: tuple[tuple[str, str], ...]  # stage column and type, in hash order
    separator: str | None = None  # set for an integration key
    width: int | None = None
    shown_as: str | None = None  # the stage column that holds the hashed text


@dataclass(frozen=True)
class Origin:
    """Where a stage reads from."""

    source: str
    dbt_source: str
    dbt_name: str
    catalog: str | None
    schema: str
    identifier: str
    description: str
    ref: str | None
    sql: str | None
    file: str | None
    meta: dict[str, Any]
    freshness: Freshness | None
    loader_is_exempt: Exemption


@dataclass(frozen=True, kw_only=True)
class Stage(Table):
    template = "stage"
    feed_name: str  # source.table
    origin: Origin
    feeds_layer: Layer
    inputs: tuple[Input, ...]
    parts: tuple[KeyPart, ...]
    prefixes: tuple[KeyPrefix, ...]
    hashes: tuple[HashKey, ...]
    delivery: Delivery
    on_correction: OnCorrection | None  # without it, a correction that has one reading replaces the stored row
    append_only: bool
    marks_sets: bool  # the model says which rows form one multi-active set
    loaded_at: Input | None
    date_column: str | None  # the stage column that says when a row arrived
    snapshot_by: Input | Literal["hour", "day"] | None
    record_source: str  # the constant, or the stand-in where a column gives none
    record_source_column: Input | None
    where: str | None
    deleted_when: str | None
    sequence: Input | None
    rank: Input | None
    rank_order: Literal["asc", "desc"]
    cached: bool
    errors: str | None  # its error table, with `on_bad_rows: quarantine`

    @property
    def has_deletes(self) -> bool:
        return bool(self.deleted_when) or self.delivery == "change_feed"

    @property
    def source_date(self) -> Input | None:
        """A load date whose own type is no timestamp. Delta skips files only by a bound on that column itself."""
        return self.loaded_at if self.loaded_at and self.loaded_at.type in ("date", "timestamp_ntz") else None


@dataclass(frozen=True)
class Mapping:
    """How the columns of one stage fill a vault table. A source table may map to it more than once."""

    stage: Stage
    label: str  # names its CTE
    values: dict[str, str]  # column of the table, or of its link: stage column
    key_parts: tuple[str, ...]  # a row has a key if any of these stage columns has a value
    all_parts: tuple[str, ...]  # a delete is whole if all of these have one
    identity: dict[str, list[str]]  # each key column: the source columns and prefix behind it
    hashed: tuple[Input, ...] = ()  # the chosen columns of a link's hash key, or of a satellite's hashdiff
    dependent_parts: tuple[str, ...] = ()  # the stage columns of a link's dependent keys
    needed_parts: tuple[tuple[str, ...], ...] = ()  # with `needs_all_hubs`, the stage columns of each hub

    def unstored_inputs(self, table: Table) -> list[Input]:
        """Those of `hashed` that are neither a part of the key nor in a satellite's payload."""
        stored = {self.values.get(column.name) for column in table.payload if table.kind == "satellite"}
        stored |= {part.input.name for part in self.stage.parts if part.name in self.all_parts}
        return [column for column in self.hashed if column.name not in stored]

    def hash_key(self, column: str) -> HashKey:
        return next(key for key in self.stage.hashes if key.name == self.values[column])


@dataclass(frozen=True, kw_only=True)
class Loaded(Table):
    """A table that is filled from stages and keeps history."""

    key: tuple[str, ...]  # the hash key, or a reference's key columns
    mappings: tuple[Mapping, ...]
    has_ghost: bool = False
    errors: str | None = None  # where conflicting rows go; without it they fail the load
    hash_input: tuple[str, ...] = ()  # what its key is made of, in words
    case_sensitive: bool = False  # of a hub or reference
    take_over: TakeOver | None = None

    @property
    def has_own_hash(self) -> bool:
        """Whether a link's hash key or a satellite's hashdiff is of chosen columns, so that no rehash can redo it."""
        return any(mapping.hashed for mapping in self.mappings)

    @property
    def stages(self) -> list[Stage]:
        return list({mapping.stage.name: mapping.stage for mapping in self.mappings}.values())


@dataclass(frozen=True, kw_only=True)
class KeyedTable(Loaded):
    """One row per key, from its first sighting: hubs, links and reference hubs."""

    template = "keyed"
    hubs: dict[str, str] = field(default_factory=dict)  # for a link, each hub key column: the hub's table
    erase_follows: tuple[str, ...] = ()  # the links through which an erasure reaches other hubs
    separator: str | None = None  # of a hub's integration key
    width: int | None = None
    needs_all_hubs: bool = False


@dataclass(frozen=True)
class LinkShape:
    """What a link's satellite must know of the link."""

    table: str
    hub_keys: tuple[str, ...]
    dependent_keys: tuple[str, ...]
    has_payload: bool
    driving_key: tuple[str, ...]  # set for its effectivity satellite only


@dataclass(frozen=True, kw_only=True)
class VersionedTable(Loaded):
    """Rows per key over time: every kind of satellite, and reference tables."""

    template = "versioned"
    parent: str | None  # table name; a reference table has none
    hashdiff: str  # the column's name; a reference table does not store it
    history: Literal["all", "first", "latest", "deliveries"] = "all"
    multi_active: bool = False
    sequence_type: str | None = None
    effective_from: str | None = None
    link: LinkShape | None = None
    follows_whole_link: bool = False  # an effectivity satellite without a driving key, for all of its link's tables

    @property
    def takes_deletes(self) -> bool:
        return self.parent is not None and self.history in ("all", "latest")

    @property
    def follows_snapshots(self) -> bool:
        return self.takes_deletes and any(stage.delivery == "snapshot" for stage in self.stages)

    @property
    def resolves_deletes(self) -> bool:
        """Whether a delete that carries part of a link's key must be looked up in the link."""
        return bool(self.link) and self.takes_deletes_from(*self.stages)

    @property
    def driving_key(self) -> tuple[str, ...]:
        return self.link.driving_key if self.link else ()

    def rank_of(self, stage: Stage) -> tuple[Input, str] | None:
        """What picks one of a key's rows in a load date. A reference table keeps no sequence, so the last wins."""
        if stage.rank and self.history != "deliveries":
            return stage.rank, stage.rank_order
        return (stage.sequence, "desc") if stage.sequence and self.parent is None else None

    @property
    def deduplicates(self) -> bool:
        return any(self.rank_of(stage) for stage in self.stages)

    @property
    def infers_deletes(self) -> bool:
        """Whether it writes tombstones that no source row announces."""
        return self.follows_snapshots or self.resolves_deletes or bool(self.driving_key)

    def takes_deletes_from(self, *stages: Stage) -> bool:
        return self.takes_deletes and any(stage.has_deletes for stage in stages)

    @property
    def can_end_at_once(self) -> bool:
        """Whether a delete can come no later than the version before it begins."""
        has_deletes = self.follows_snapshots or self.takes_deletes_from(*self.stages)
        return has_deletes and bool(self.effective_from or self.sequence_type)

    @property
    def has_tentative_deletes(self) -> bool:
        """Whether a stored tombstone can turn out wrong when more of its delivery comes."""
        picks_rows = self.deduplicates or any(stage.delivery == "change_feed" for stage in self.stages)
        return self.infers_deletes or (picks_rows and self.takes_deletes_from(*self.stages))

    @property
    def sets_rows_aside(self) -> bool:
        """Whether a row can show that its key was there without being loaded."""
        return self.deduplicates or any(stage.errors for stage in self.stages)


@dataclass(frozen=True, kw_only=True)
class ErrorTable(Table):
    template = "errors"
    stage: Stage


@dataclass(frozen=True)
class Calendar:
    every: Cadence | None  # None for a table of the present
    start: datetime | None
    end: datetime | None
    keep: dict[str, int | str]  # period: how many of the latest keep their first snapshot, or `all`
    at: time | None = None  # of day, if it is not midnight


@dataclass(frozen=True, kw_only=True)
class SnapshotTable(Table):
    anchor: KeyedTable
    calendar: Calendar
    rebuild: bool

    @property
    def path(self) -> list[str]:
        """How its rows are joined, where its columns and inputs leave that open."""
        return []

    @property
    def definition(self) -> dict[str, Any]:
        """If any of this changes, `plan` says that the table is rebuilt, and the next run rebuilds it."""
        calendar = self.calendar
        traits = {
            "columns": self.names(),
            "inputs": list(self.reads),
            "path": self.path,
            "every": calendar.every,
            "start": calendar.start and calendar.start.isoformat(),
            "keep": calendar.keep,
            "at": calendar.at and calendar.at.isoformat(),
        }
        return {name: value for name, value in traits.items() if value}


@dataclass(frozen=True)
class Pointer:
    """The columns of a PIT that lead to one satellite."""

    satellite: VersionedTable
    key: str
    load_date: str
    sequence: str | None
    is_mandatory: bool = False  # a key has no row before this satellite has a version


@dataclass(frozen=True, kw_only=True)
class Pit(SnapshotTable):
    template = "pit"
    pointers: tuple[Pointer, ...]

    @property
    def mandatory(self) -> list[str]:
        return [pointer.satellite.name for pointer in self.pointers if pointer.is_mandatory]

    @property
    def path(self) -> list[str]:
        return [f"only with {name}" for name in self.mandatory]


@dataclass(frozen=True)
class Step:
    label: str
    link: KeyedTable
    effectivity: VersionedTable | None
    entry: str  # the link's column by which it is entered
    after: str  # the bridge's column that it continues from
    outputs: dict[str, str]  # bridge column: link column


@dataclass(frozen=True, kw_only=True)
class Bridge(SnapshotTable):
    template = "bridge"
    start: Step  # the anchor, as a step that is entered from nowhere
    steps: tuple[Step, ...]
    targets: dict[str, KeyedTable]  # each hash key column: the table that it leads to
    reached: dict[str, KeyedTable]  # each hub or role on its path, with the hub

    @property
    def path(self) -> list[str]:
        return [f"{s.after} = {s.link.name}.{s.entry} gives {', '.join(s.outputs.values())}" for s in self.steps]


@dataclass(frozen=True, kw_only=True)
class SatelliteView(Table):
    template = "satellite_view"
    satellite: VersionedTable
    history: bool


@dataclass(frozen=True)
class Attachment:
    """A satellite's columns, joined to the rows of a view or mart."""

    satellite: VersionedTable
    label: str
    on: tuple[str, ...]  # the columns that hold its parent's key
    outputs: dict[str, str]  # output column: satellite column
    as_list: str | None = None  # the column that holds a multi-active satellite's rows
    pit: Pit | None = None
    needs: str | None = None  # among a master and its duplicates, the first with a value in this column gives the rows

    @property
    def added(self) -> dict[str, str]:
        """Each output column, with the column of the attachment's own CTE that holds it."""
        return {self.as_list: self.as_list} if self.as_list else self.outputs


@dataclass(frozen=True, kw_only=True)
class ParentView(Table):
    template = "parent_view"
    parent: KeyedTable
    attachments: tuple[Attachment, ...]
    ended_by: tuple[str, ...]  # the key has ended if all of these attachments that know it say so
    history: bool


@dataclass(frozen=True, kw_only=True)
class Hierarchy(SnapshotTable):
    template = "hierarchy"
    link: KeyedTable
    effectivity: VersionedTable | None
    child: str
    parent: str

    @property
    def path(self) -> list[str]:
        return [f"from {self.parent} down to {self.child}", f"named by {', '.join(self.anchor.names('key'))}"]


@dataclass(frozen=True, kw_only=True)
class SameAs(Hierarchy):
    """Each duplicate (the link's `child`) with the master at the end of its chain."""

    template = "same_as"


@dataclass(frozen=True)
class Lookup:
    """Columns of a hub or link, joined to the rows of a mart."""

    table: KeyedTable
    label: str
    on: str
    outputs: dict[str, str]


@dataclass(frozen=True)
class Hop:
    """Gives the rows of a mart the hash key of their one open partner in a link."""

    label: str
    link: KeyedTable
    effectivity: VersionedTable
    after: str  # the mart's column that it starts from
    entry: str  # the link's column for the same
    exit: str  # the link's column for the partner
    output: str
    attachments: tuple[Attachment, ...] = ()  # the partner's columns that make versions of a dimension


@dataclass(frozen=True)
class Outrigger:
    """Gives the rows of a mart today's columns of a reference, or of the hub that a hop leads to."""

    label: str
    table: Loaded
    by: dict[str, Input]  # each key column of the table: the mart's column that holds it
    case_sensitive: bool
    outputs: dict[str, str]  # output column: the table's column
    attachments: tuple[Attachment, ...]

    @property
    def added(self) -> list[str]:
        return [*self.outputs, *(name for attachment in self.attachments for name in attachment.added)]


@dataclass(frozen=True)
class Fold:
    """Puts the master in the place of a duplicate's hash key."""

    same_as: SameAs
    key: str
    original: str  # the column that keeps the duplicate's key


@dataclass(frozen=True)
class Meeting:
    """Gives the rows of a fact the surrogate key of a calendar or of a dimension with history."""

    label: str
    dimension: Table
    key: str | None  # the fact's column with the hash key; a calendar needs none
    moment: Input
    output: str
    days: tuple[str, ...]  # a calendar's first and last


@dataclass(frozen=True, kw_only=True)
class Mart(Table):
    template = "mart"
    base: Table  # gives the rows
    base_columns: dict[str, str]
    calendar_pit: Pit | None  # repeats the base's rows for each snapshot
    effectivity: Attachment | None  # only open relationships count
    lookups: tuple[Lookup, ...]
    attachments: tuple[Attachment, ...]
    derived: tuple[Input, ...]
    ended_by: tuple[str, ...] = ()  # as in a parent's view
    preferred: dict[str, list[tuple[str, str]]] = field(default_factory=dict)  # column: (attachment's label, column)
    same_as: SameAs | None = None
    hops: tuple[Hop, ...] = ()
    outriggers: tuple[Outrigger, ...] = ()
    folds: tuple[Fold, ...] = ()
    meetings: tuple[Meeting, ...] = ()

    @property
    def own_key(self) -> str:
        """The column with its base's first hash key."""
        return next(iter(self.base_columns))

    @property
    def hubs(self) -> dict[str, str]:
        """Each column that holds a hub's hash key, with the hub's table."""
        base = self.base
        if isinstance(base, Bridge):
            hubs = {column: target.name for column, target in base.targets.items() if target.kind == "hub"}
        else:
            hubs = dict(base.hubs if isinstance(base, KeyedTable) and base.hubs else {self.own_key: base.name})
        hubs |= {hop.output: hop.link.hubs[hop.exit] for hop in self.hops}
        return hubs | {fold.original: hubs[fold.key] for fold in self.folds}


@dataclass(frozen=True, kw_only=True)
class VersionedDimension(Mart):
    """A row for each change of a key: Kimball's type 2."""

    template = "versioned_dimension"
    surrogate_key: str
    tracked: tuple[str, ...]  # the columns whose change makes a row


@dataclass(frozen=True, kw_only=True)
class CalendarDimension(Table):
    template = "calendar_dimension"
    start: str  # in ISO form, like the next
    end: str
    derived: tuple[Input, ...]

    @property
    def days(self) -> int:
        return (date.fromisoformat(self.end) - date.fromisoformat(self.start)).days + 1

    @property
    def first_weekday(self) -> int:
        """0 for Monday."""
        return date.fromisoformat(self.start).weekday()


@dataclass(frozen=True, kw_only=True)
class ResultView(Table):
    template = "result_view"
    table: Table


@dataclass(frozen=True, kw_only=True)
class Query(Table):
    template = "query"
    sql: str


@dataclass(frozen=True, kw_only=True)
class Ledger(Table):
    template = "ledger"


@dataclass(frozen=True)
class Vault:
    tables: dict[str, Table]
    naming: Naming
    recipe: Recipe
    schemas: dict[Layer, str]
    personal_data: PersonalData
    source_descriptions: dict[str, str]
    public: frozenset[str]  # what other projects may read
    loader_is_exempt: Exemption  # from the masks and row filters that others put on its tables
    job_trigger: tuple[Origin, ...] = ()  # the source tables whose updates start the job

    def column_ids(self, table: Table) -> dict[str, str]:
        """What each column is, whatever it is called now. A column whose identity stays is renamed in place."""
        audit = {name: role for role, name in vars(self.naming).items() if isinstance(name, str)}
        audit |= {table.hashdiff: "hashdiff"} if isinstance(table, VersionedTable) else {}
        positional = [] if isinstance(table, Stage | SnapshotTable) else table.names("hash_key", "key")
        ids = {c.name: audit.get(c.name, c.name) if c.purpose == "audit" else c.lasting_name for c in table.columns}
        if isinstance(table, Stage) and table.date_column:
            ids[table.date_column] = "load_date"
        return ids | {name: f"#{position}" for position, name in enumerate(positional)}
