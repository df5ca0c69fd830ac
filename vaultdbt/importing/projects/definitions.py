"""What a project's models define, in the same terms for both packages. Texts may hold the sandbox's marks."""

from dataclasses import dataclass, field
from typing import Any, Literal

from vaultdbt.importing.readers.dbt_jinja import NotKnown

Names = list[str]


@dataclass
class Derived:
    name: str
    sql: str = ""
    text: str | None = None  # of a constant, which has no SQL
    type: str | None = None
    sees_derived: bool = False  # its SQL is worked out after the other derived columns, and not beside them
    lookup: tuple[tuple[str, ...], str] | None = None  # the origin and the column that it is looked up in


@dataclass
class Hashed:
    columns: Names
    is_hashdiff: bool = False
    excludes: bool = False  # it is of all columns but these
    is_irregular: bool = False  # it departs from the project's recipe


@dataclass
class OldStage:
    name: str
    origin: tuple[str, ...]  # a model's name, or a dbt source and its table
    derived: dict[str, Derived] = field(default_factory=dict)  # these two by lower-case name
    hashed: dict[str, Hashed] = field(default_factory=dict)
    where: str | None = None
    has_ghosts: bool = True

    def derive(self, column: Derived) -> None:
        self.derived[column.name.lower()] = column


@dataclass
class Feed:
    stage: str
    renamed: dict[str, str] = field(default_factory=dict)  # a table's column, in lower case: the stage's
    static_sources: Names = field(default_factory=list)  # what datavault4dbt stores as the record source when it tracks

    def column(self, name: str) -> str:
        return self.renamed.get(name.lower(), name)


@dataclass
class OldTable:
    """A hub, link, reference or satellite."""

    name: str
    kind: Literal["hub", "link", "reference", "satellite"]
    feeds: list[Feed]
    load_date: str
    record_source: str
    hash_key: str = ""  # its own, or its parent's. References and their satellites have none.
    keys: Names = field(default_factory=list)  # a business key; or a link's hash keys and dependent keys
    payload: Names = field(default_factory=list)
    excludes: bool = False  # the payload is all of the stage's other columns but these
    extra: Names = field(default_factory=list)
    needs_all_hubs: bool = False
    # The rest is of satellites.
    variety: Literal["standard", "multi_active", "first", "tracking", "effectivity"] = "standard"
    hashdiff: str = ""
    effective_from: str = ""
    driving_key: Names = field(default_factory=list)
    deleted_when: str = ""  # says of a stored row of an effectivity satellite that it ends its key
    end_date: str = ""  # the stage column by which a source row does so; without one, absence does


@dataclass
class OldPit:
    name: str
    anchor: str
    pointers: dict[str, Names]  # satellite: the columns for its key and its load date
    snapshot_date: str
    calendar: str  # the model that has its dates


@dataclass
class OldBridge:
    name: str
    anchor: str
    steps: list[tuple[str, str, str]]  # link, the hash key by which it is entered, and the one that it leads to
    snapshot_date: str
    calendar: str


@dataclass
class OldView:
    """A view that adds end dates to a satellite."""

    name: str
    satellite: str


@dataclass
class OldCalendar:
    name: str
    settings: dict[str, Any]  # as a PIT of the model has them
    basis: str | None = None  # the calendar that it thins


Definition = OldStage | OldTable | OldPit | OldBridge | OldView | OldCalendar


def names_in(value: Any) -> Names:
    """One name, or a list of names and lists."""
    if isinstance(value, list):
        return [name for item in value for name in names_in(item)]
    if isinstance(value, dict | bool):
        raise NotKnown(f"it has {value!r:.60} where a name belongs")
    return [str(value).strip().strip('"`')] if value not in (None, "") else []


def name_in(value: Any, what: str) -> str:
    names = names_in(value)
    if len(names) != 1:
        raise NotKnown(f"its {what} must be one name, and is {value!r:.60}")
    return names[0]


def origin_in(value: Any) -> tuple[str, ...]:
    if isinstance(value, dict) and len(value) == 1:
        ((source, table),) = value.items()
        return source, name_in(table, "source table")
    return (name_in(value, "source_model"),)


def derived_in(name: str, value: Any, separator: str = "||") -> Derived:
    """Both packages take `!text` for a constant, and a list for its items, joined."""
    if isinstance(value, list):
        parts = [derived_in(name, item) for item in value]
        texts = [f"cast({part.sql} as string)" if part.text is None else sql_text(part.text) for part in parts]
        return Derived(name, f"concat_ws({sql_text(separator)}, {', '.join(texts)})", type="string")
    if isinstance(value, dict) or value in (None, ""):
        raise NotKnown(f"its column {name} is derived from {value!r:.60}")
    text = str(value).strip()
    return Derived(name, text=text[1:], type="string") if text.startswith("!") else Derived(name, text)


def hashed_in(value: Any) -> Hashed:
    if not isinstance(value, dict):
        return Hashed(names_in(value))
    return Hashed(
        names_in(value.get("columns")), is_true(value.get("is_hashdiff")), is_true(value.get("exclude_columns"))
    )


def is_true(value: Any) -> bool:
    return str(value).lower() == "true"


def sql_text(text: str) -> str:
    """Both packages put a constant between quotes as it is."""
    return f"'{text}'"
