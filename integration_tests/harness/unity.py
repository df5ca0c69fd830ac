"""Stands in for what only Unity Catalog knows: keys, tags and masks.

A statement must match the grammar that Databricks documents, and obey its rules for keys.
"""

import re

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
    rf"alter (table|view) {_TABLE} ((alter column {_NAME} )?{_TAGS}|alter column {_NAME} set (mask [\w.]+|not null))",
    re.I,
)
_GONE = re.compile(r"(?:drop table (?:if exists )?|create or replace table )(?:\S+\.)?`?(\w+)`?\.`?(\w+)", re.I)
_RENAME = re.compile(rf"alter table ({_TABLE}) rename to ({_TABLE})")
_AGGREGATE_IN_QUALIFY = re.compile(
    r"\bqualify (?:(?!\b(?:select|from)\b).)*?\b(?:bool_\w+|min|max|count\w*|\w+_value)\("
)
_LISTING = re.compile(r"information_schema\.table_constraints where table_schema = '(\w+)' and table_name = '(\w+)'")


class Unity:
    def __init__(self):
        self.keys = {}  # (table, name): the match of the statement that added it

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
        if moved := _RENAME.fullmatch(statement):
            self.keys = {(moved[2] if t == moved[1] else t, name): key for (t, name), key in self.keys.items()}
        assert not _AGGREGATE_IN_QUALIFY.search(statement), "Databricks documents no aggregate function in QUALIFY"
        assert not re.match(r"merge into .*\bqualify\b", statement), "Spark 4.2 fails on QUALIFY in some MERGEs"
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
