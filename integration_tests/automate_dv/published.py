"""Reads the published cases. Their hashes are written as md5('key'), so each gives back its business key."""

import json
import re
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal

KINDS = ("hubs", "links", "sats", "ma_sats", "eff_sats", "t_links", "ref_tables", "pit", "bridge")
GHOST_DATE = datetime(1900, 1, 1)

# Every other column is text.
TYPES = {
    **dict.fromkeys(["load_date", "effective_from", "end_date", "last_login_date", "as_of_date"], "timestamp"),
    **dict.fromkeys(["customer_dob", "transaction_date"], "date"),
    **dict.fromkeys(["extension", "transaction_number"], "bigint"),
    "amount": "decimal(38,2)",
}
_PARSERS = {"timestamp": datetime.fromisoformat, "date": date.fromisoformat, "bigint": int, "decimal(38,2)": Decimal}
_NULLS = ("<null>", "NULL")  # they load their rows as dbt seeds, which read the word as NULL


@dataclass
class Expected:
    table: str
    rows: list
    as_of: list


@dataclass
class Load:
    """One dbt run: the rows delivered before it, by staging table, and what is expected after it."""

    deliveries: dict
    expected: list = field(default_factory=list)


def listed(value):
    return [value] if isinstance(value, str) else list(value or [])


def column_name(written):
    return written.lower().replace("load_datetime", "load_date")


def hashed_columns(definition):
    return [column_name(name) for name in listed(definition["columns"] if isinstance(definition, dict) else definition)]


def _value(column, text):
    type_ = "timestamp" if column.endswith("_ldts") else TYPES.get(column)
    if text in _NULLS or (type_ and not text):
        return None
    return _PARSERS[type_](text) if type_ else text


def _hashed_text(digest):
    """None for the ghost's key, which is a run of zeros."""
    return re.fullmatch(r"\w+\('(.*)'\)", digest)[1] if digest.strip("0") else None


class Case:
    def __init__(self, kind, written, fixtures):
        self.kind, self.id, self.steps = kind, written["id"], written["steps"]
        tags = [fixtures[tag] for tag in written["fixtures"]]
        self.options = {name: value for tag in tags for name, value in tag.get("options", {}).items()}
        [self.fixture] = [tag for tag in tags if "options" not in tag]
        self.stages = list(dict.fromkeys(step["table"] for step in self.steps_of("hash")))
        self.target = self._target()
        self.hashes = {
            column_name(name): hashed_columns(parts)
            for stage in self.stages
            for name, parts in self.fixture.get("hashed_columns", {}).get(stage, {}).items()
        }
        self.loads = self._loads()

    def steps_of(self, kind):
        return [step for step in self.steps if step["kind"] == kind]

    def columns(self, *settings, table=None):
        """The columns that these settings of a table name."""
        definition = self.fixture["tables"][table or self.target]
        return tuple(column_name(name) for setting in settings for name in listed(definition.get(setting)))

    def keys(self, *settings, table=None):
        """As `columns`, with each hash replaced by the business keys that it is made of."""
        names = self.columns(*settings, table=table)
        return tuple(dict.fromkeys(part for name in names for part in self.hashes.get(name, [name])))

    def _target(self):
        """The table under test. A PIT's case may look at its satellites too."""
        tables = [step["table"] for step in self.steps_of("expect")]
        return next((table for table in tables if table.startswith("PIT")), tables[0])

    def _loads(self):
        loads, raw, staged, as_of = [], {}, {}, []
        for step in self.steps:
            match step["kind"]:
                case "existing":
                    loads.append(Load({self.stages[0]: self._vault_rows(step)}))
                case "stage":
                    raw[step["table"]] = self._rows(step)
                case "as_of":
                    as_of = [row["as_of_date"] for row in self._rows(step)]
                case "hash":
                    staged[step["table"]] = self._with_derived(raw[step["from"]], step["table"])
                case "load" | "load_vault":
                    loads.append(Load(dict(staged)))
                case "expect":
                    loads[-1].expected.append(Expected(step["table"], self._vault_rows(step), as_of))
        return loads

    def _rows(self, step):
        names = [column_name(name) for name in step["columns"]]
        return [{name: _value(name, text) for name, text in zip(names, row, strict=True)} for row in step["rows"]]

    def _with_derived(self, rows, stage):
        derived = self.fixture.get("derived_columns", {}).get(stage, {})
        copies = {column_name(new): column_name(old) for new, old in derived.items()}
        return [row | {new: _value(new, str(row[old])) for new, old in copies.items()} for row in rows]

    def _vault_rows(self, step):
        return [self._unhashed(row) for row in self._rows(step)]

    def _unhashed(self, row):
        keys, rest = {}, {}
        for name, value in row.items():
            if name.endswith("hashdiff"):
                continue
            if parts := self.hashes.get(name.removeprefix("link_")):
                text = _hashed_text(value)
                texts = text.split("||") if text else [None] * len(parts)
                keys |= {part: text and _value(part, text) for part, text in zip(parts, texts, strict=True)}
            else:
                rest[name] = _hashed_text(value) if name.startswith("sat_") and name.endswith("_pk") else value
        return keys | rest


def read_cases(folder):
    fixtures = json.loads((folder / "fixtures.json").read_text("utf-8"))
    return [
        Case(kind, written, fixtures)
        for kind in KINDS
        for path in sorted((folder / kind).glob("*.json"))
        for written in json.loads(path.read_text("utf-8"))
    ]
