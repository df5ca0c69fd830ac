"""Stands in for what only Unity Catalog knows: keys, tags, masks, row filters, policies, owners and grants.

A statement must match the grammar that Databricks documents, and obey its rules for keys.
"""

import re
from collections import Counter

import sqlglot

_NAME = r"`(?:[^`]|``)+`"
_TABLE = rf"{_NAME}\.{_NAME}\.{_NAME}"
_COLUMNS = rf"\({_NAME}(?:, {_NAME})*\)"
_TEXT = r"'(?:[^'\\]|\\.)*'"
_TAGS = rf"set tags \( ?{_TEXT} = {_TEXT}(?: ?, {_TEXT} = {_TEXT})* ?\)"
_ONLY_UNITY = re.compile(
    rf"alter (table|view) {_TABLE} ((add|drop) constraint|(alter column {_NAME} )?set (tags|mask|not null))", re.I
)
_ADD = re.compile(
    rf"alter table (?P<table>{_TABLE}) add constraint (?P<name>\w+) "
    rf"(?:(?P<own>primary key|unique) (?P<columns>{_COLUMNS})"
    rf"|foreign key (?P<child_columns>{_COLUMNS}) references (?P<parent>{_TABLE}) (?P<parent_columns>{_COLUMNS}))(?: rely)?"
)
_DROP = re.compile(rf"alter table (?P<table>{_TABLE}) drop constraint if exists (?P<name>\w+)(?P<cascade> cascade)?")
_LABEL = re.compile(
    rf"alter (table|view) {_TABLE} ((alter column {_NAME} )?{_TAGS}|alter column {_NAME} set not null)",
    re.I,
)
_GONE = re.compile(r"(?:drop table (?:if exists )?|create or replace table )(?:\S+\.)?`?(\w+)`?\.`?(\w+)", re.I)
_RENAME = re.compile(rf"alter table ({_TABLE}) rename to ({_TABLE})")
_AGGREGATE_IN_QUALIFY = re.compile(
    r"\bqualify (?:(?!\b(?:select|from)\b).)*?\b(?:bool_\w+|min|max|count\w*|\w+_value)\("
)
_LISTING = re.compile(r"information_schema\.table_constraints where table_schema = '(\w+)' and table_name = '(\w+)'")
_KEY_COUNTS = re.compile(r"select constraint_type, count\(\*\) from .*table_constraints where table_schema = '(\w+)'")
_PLACE = r"`spark_catalog`\.`(\w+)`(?:\.`(\w+)`)?"
_PROTECT = re.compile(
    rf"alter table {_PLACE} (?:alter column `([^`]+)` )?(?:set (?:mask|row filter) ([\w.]+)(?: on \(.*\))?|drop (?:mask|row filter))",
    re.I,
)
_PROTECTIONS = re.compile(r"select .* from system\.information_schema\.column_masks .*\.row_filters where .*")
_POLICIES = re.compile(rf"show effective policies on (?:table|schema) {_PLACE}")
_OWNERS = re.compile(
    r"select table_name from system\.information_schema\.tables .* table_schema = '(\w+)' and table_owner .*"
)


class Unity:
    def __init__(self):
        self.keys = {}  # (table, name): the match of the statement that added it
        self.protections = {}  # (schema, table, column or None): the function of a mask or row filter, which is never applied
        # These are for tests to set.
        self.policies = {}  # schema: [(name, type)]
        self.foreign_tables = {}  # schema: the tables that someone else owns
        self.optimized_schemas = ()  # the beginnings of the names of those with predictive optimization
        self.refusals = {}  # a pattern of statements: the error that they get

    def govern(self, statement):
        """Column names and rows for a statement about who may see and do what, or None for any other."""
        for pattern, error in self.refusals.items():
            if re.search(pattern, statement):
                raise PermissionError(error)
        statement = " ".join(statement[:2000].split())
        if change := _PROTECT.fullmatch(statement):
            self.protections[change[1], change[2], change[3]] = change[4]
            return [], []
        if _PROTECTIONS.fullmatch(statement):
            rows = [(*place, function) for place, function in self.protections.items() if function]
            return ["table_schema", "table_name", "column_name", "mask_name"], rows
        if asked := _POLICIES.fullmatch(statement):
            return ["Policy Name", "Policy Type"], self.policies.get(asked[1], [])
        if asked := _OWNERS.fullmatch(statement):
            return ["table_name"], [(name,) for name in self.foreign_tables.get(asked[1], [])]
        asked = re.fullmatch(rf"describe schema extended {_PLACE}", statement)
        if asked and asked[1].startswith(self.optimized_schemas):
            return ["item", "value"], [("Predictive Optimization", "ENABLE (inherited from METASTORE main)")]
        if asked := _KEY_COUNTS.match(statement):
            kinds = [
                (key["own"] or "foreign key").upper() for (t, _), key in self.keys.items() if f".`{asked[1]}`." in t
            ]
            return ["constraint_type", "count"], list(Counter(kind for kind in kinds if kind != "UNIQUE").items())
        return None

    def answer(self, statement):
        """The rows for a statement that is Unity Catalog's alone, or None if Spark is to run it."""
        statement = " ".join(statement.split())
        if listing := _LISTING.search(statement):
            ending = f".`{listing[1]}`.`{listing[2]}`"
            return [
                (n, (key["own"] or "foreign key").upper()) for (t, n), key in self.keys.items() if t.endswith(ending)
            ]
        if "information_schema" in statement:  # what the adapter asks about row filters and tags
            return []
        if gone := _GONE.match(statement):
            table = f"`spark_catalog`.`{gone[1]}`.`{gone[2]}`"
            self.keys = {at: key for at, key in self.keys.items() if table not in (at[0], key["parent"])}
            self.protections = {at: name for at, name in self.protections.items() if at[:2] != gone.groups()}
        if moved := _RENAME.fullmatch(statement):
            self.keys = {(moved[2] if t == moved[1] else t, name): key for (t, name), key in self.keys.items()}
        assert not _AGGREGATE_IN_QUALIFY.search(statement), "Databricks documents no aggregate function in QUALIFY"
        assert not re.match(r"(begin .*)?merge into .*\bqualify\b", statement), (
            "Spark 4.2 fails on QUALIFY in some MERGEs"
        )
        if not _ONLY_UNITY.match(statement):
            return None
        if key := _ADD.fullmatch(statement):
            self._add(key, statement)
        elif key := _DROP.fullmatch(statement):
            dropped = self.keys.pop((key["table"], key["name"]), None)
            if dropped and dropped["own"] == "primary key":
                children = [at for at, other in self.keys.items() if other["parent"] == dropped["table"]]
                assert key["cascade"] or not children, f"foreign keys depend on {key['name']}"
                self.keys = {at: other for at, other in self.keys.items() if at not in children}
        else:
            assert _LABEL.fullmatch(statement), f"not Databricks' grammar: {statement}"
        return []

    def _add(self, key, statement):
        parsed = sqlglot.parse_one(statement.removesuffix(" rely"), "databricks")
        assert isinstance(parsed, sqlglot.exp.Alter), f"sqlglot cannot parse: {statement}"
        schema = key["table"].rpartition(".")[0]
        known = list(self.keys.items())
        assert not any(t.startswith(schema) and n == key["name"] for (t, n), _ in known), f"{key['name']} exists"
        primary = {table: other["columns"] for (table, _), other in known if other["own"] == "primary key"}
        assert key["own"] != "primary key" or key["table"] not in primary, "a table has one primary key"
        assert not key["parent"] or primary.get(key["parent"]) == key["parent_columns"], "the parent's key must exist"
        self.keys[key["table"], key["name"]] = key
