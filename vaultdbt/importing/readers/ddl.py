"""Reads the tables, keys and comments of a DDL script."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from vaultdbt.importing.column_types import ANY_NUMBER, type_or_text
from vaultdbt.importing.readers.select_types import columns_of_query
from vaultdbt.importing.readers.sql_script import Script, Statement
from vaultdbt.importing.readers.sql_words import Unreadable, Words, spelling, words_of
from vaultdbt.importing.readers.text_file import read_text
from vaultdbt.importing.schema import ForeignKey, Schema, SourceColumn, SourceTable
from vaultdbt.problems import UserError
from vaultdbt.resolve.names import slug

_WANTED = re.compile(
    r"(?P<table>create\s+(?:(?!view\b|index\b|as\b|function\b|trigger\b|publication\b|stream\b|type\b)\w+\s+){0,5}?table\b)"
    r"|(?P<alter>alter\s+table\b)|(?P<index>create\s+unique\b)|(?P<type>create\s+(?:domain|type)\b)"
    r"|(?P<comment>comment\s+(?:if\s+exists\s+)?on\s+(?:table|column)\b)|(?P<use>use\b|set\s+search_path\b)"
    r"|(?P<schema>create\s+(?:or\s+replace\s+)?schema\b)"
    r"|exec\w*\s+(?:\S+\.)?\[?(?:(?P<property>sp_addextendedproperty)|(?P<alias>sp_addtype))\]?",
    re.I,
)
_AFTER_TYPE = frozenset(
    """NOT NULL DEFAULT CONSTRAINT PRIMARY UNIQUE REFERENCES FOREIGN CHECK COMMENT COLLATE GENERATED IDENTITY AS
    AUTO_INCREMENT AUTOINCREMENT ROWGUIDCOL SPARSE MASK MASKED ON USING FIRST AFTER ENABLE CHARSET""".split()  # noqa: SIM905
)
_NO_COLUMN = ("PERIOD FOR", "SUPPLEMENTAL LOG", "EXCLUDE USING", "EXCLUDE (", "CHECK", "DEFAULT")
# What scripts have in place of a catalog or schema, for a tool to fill in: @x, ${x}, $(x), {{ x }}, &x., :x, <x>, %x%.
_PLACEHOLDER = r"""(?:[@:$]\w+|&&?\w+\.?|\$?\{+[^{}\n]*\}+|\$\(\w+\)|<\w+>|%\w+%)"""
_QUALIFIERS = re.compile(
    rf"""\b(?:table|exists|only|references|on|column|like)\s+(?:(?:[\["`]?{_PLACEHOLDER}[\]"`]?|\w+)\.)+""", re.I
)
_NAME_WITH_PLACEHOLDER = re.compile(
    r"""\s*(?:if\s+not\s+exists\s+)?(?:\w+\.)*\w*(\$?\{+[^{}\n]*\}+|\$\(\w+\)|[@&]+\w+)""", re.I
)
_PROPERTY_ARGUMENTS = ("name", "value", *(f"level{n}{part}" for n in range(3) for part in ("type", "name")))


def read_ddl(paths: Sequence[Path], dialect: str, encoding: str | None = None) -> Schema:
    reader = _Reader(dialect)
    for path in paths:
        for statement in Script(read_text(path, encoding), dialect, str(path), reader.schema.notes).statements():
            reader.read(statement, f"{path}:{statement.line}")
    schema = reader.finish()
    if not schema.tables:
        files = ", ".join(map(str, paths))
        raise UserError("\n".join([*schema.notes, f"{files}: found no CREATE TABLE that reads as {dialect} SQL."]))
    return schema


class _Reader:
    def __init__(self, dialect: str) -> None:
        self.dialect = dialect
        self.schema = Schema(in_warehouse=dialect == "databricks")
        self.current_schema: str | None = None
        self.user_types: dict[str, str] = {}
        self.partitions: dict[SourceTable, list[str]] = {}  # with the parent's name
        # Keys and comments wait for the end, since a folder of scripts may give them before their table.
        self.waiting: list[tuple[Statement, str, str | None]] = []
        self.finishing = False
        self.placeholders: dict[str, str] = {}  # the name that stands for each: how it is written

    def read(self, statement: Statement, place: str) -> None:
        wanted = _WANTED.match(statement.text)
        if not wanted:
            return
        kind = wanted.lastgroup
        if kind in ("alter", "index", "comment", "property") and not self.finishing:
            self.waiting.append((statement, place, self.current_schema))
            return
        text = _QUALIFIERS.sub(self._without_placeholders, statement.text)
        try:
            if kind == "table" and (found := _NAME_WITH_PLACEHOLDER.match(text, wanted.end())):
                raise Unreadable(f"its name holds the placeholder {found[1]}. Fill that in")
            # The opening words go first: sqlglot takes all that follows some of them as one token.
            getattr(self, f"_read_{kind}")(words_of(text[wanted.end() :], self.dialect), wanted[0].upper())
        except (Unreadable, RecursionError) as cause:
            opening = " ".join(re.split("[(']", statement.text)[0].split())[:100]
            self.schema.notes.append(f"{place}: skipped '{opening}': {cause}.")

    def _without_placeholders(self, qualifiers: re.Match[str]) -> str:
        def name(found: re.Match[str]) -> str:
            self.placeholders[word := slug(found[0])] = found[0]
            return word

        return re.sub(_PLACEHOLDER + r"""(?=[\]"`]?\.)""", name, qualifiers[0])

    def _forget_placeholders(self) -> None:
        """They tell namesakes apart while a script is read, but do not say where a table lies."""
        if self.schema.catalog in self.placeholders:
            self.schema.catalog = None
        homes = {table.schema for table in self.schema.tables}
        if len(homes) == 1 and homes <= self.placeholders.keys():
            for table in self.schema.tables:
                table.schema = None
        listed = ", ".join(self.placeholders.values())
        self.schema.notes.append(f"The script has placeholders: {listed}. Say where the tables lie with --schema.")

    def finish(self) -> Schema:
        self.finishing = True
        for statement, place, self.current_schema in self.waiting:  # noqa: B020
            self.read(statement, place)
        for partition, parent_name in self.partitions.items():
            self.schema.remove(partition)
            self.schema.notes.append(f"{partition.full_name}: skipped, as it is a partition of {parent_name[-1]}.")
            if parent := self._find(parent_name):
                parent.primary_key = parent.primary_key or partition.primary_key
                parent.foreign_keys += partition.foreign_keys
        if self.placeholders:
            self._forget_placeholders()
        unsized = sum(column.type == ANY_NUMBER for table in self.schema.tables for column in table.columns)
        if unsized and self.dialect in ("oracle", "postgres"):
            self.schema.notes.append(f"Numbers of no stated size became {ANY_NUMBER}. A longer value stops the load.")
        return self.schema

    def _find(self, name: list[str]) -> SourceTable | None:
        return self.schema.find(name[-1], _schema_in(name), self.current_schema)

    def _known(self, name: list[str]) -> SourceTable:
        if table := self._find(name):
            return table
        raise Unreadable(f"no table {'.'.join(name)} was read")

    def _read_use(self, words: Words, opening: str) -> None:
        if self.dialect == "databricks" and words.take("CATALOG"):
            self.schema.catalog = words.next().text
        elif self.dialect != "tsql" and not words.take("ROLE", "WAREHOUSE", "CATALOG"):
            words.take("SCHEMA", "DATABASE", "=", "TO")
            if words.peek().text == "$user":
                words = words.items()[-1]
            self.current_schema = words.dotted_name()[-1] or None

    def _read_schema(self, words: Words, opening: str) -> None:
        if self.dialect == "snowflake":  # where a new schema becomes the current one
            words.take("IF NOT EXISTS")
            self.current_schema = words.dotted_name()[-1]

    def _read_type(self, words: Words, opening: str) -> None:
        name = words.dotted_name()[-1].lower()
        if words.take("AS", "FROM") or "DOMAIN" in opening:
            self.user_types[name] = self._type_text(words)

    def _read_alias(self, words: Words, opening: str) -> None:
        arguments = [item.words[-1].text for item in words.items()]
        if arguments[1:]:
            self.user_types[arguments[0].lower()] = arguments[1]

    def _read_table(self, words: Words, opening: str) -> None:
        is_local = self.dialect == "tsql" and words.peek().text.startswith("#")
        if is_local or re.search(r"\b(TEMP|TEMPORARY|VOLATILE)\b", opening):
            raise Unreadable("it is a temporary table")
        keeps_first = words.take("IF NOT EXISTS")
        name = words.dotted_name()
        table = SourceTable(name[-1], _schema_in(name) or self.current_schema)
        if self.dialect == "databricks" and len(name) == 3:
            if self.schema.catalog not in (None, name[0]):
                raise Unreadable(f"a source has one catalog, and this one's is {self.schema.catalog}")
            self.schema.catalog = name[0]
        if words.take("PARTITION OF"):
            self.partitions[table] = words.dotted_name()
        elif words.take("LIKE", "CLONE"):
            self._copy_columns(table, words.dotted_name(), with_keys=True)
        else:
            self._table_body(table, words)
        earlier = self._find([table.schema or "", table.name])
        if earlier and earlier.full_name == table.full_name and earlier not in self.partitions:
            if keeps_first:
                return
            self.schema.remove(earlier)
            self.schema.notes.append(f"{table.full_name} is defined more than once. The last definition counts.")
        self.schema.add(table)

    def _table_body(self, table: SourceTable, words: Words) -> None:
        if words.take("CLUSTER BY"):  # Snowflake's GET_DDL puts it before the columns
            words.take("LINEAR")
            words.bracket()
        items = words.bracket()
        query = words.rest()
        if query.seek("AS SELECT") and not (items and items[0].words[1:]):
            self._selected_columns(table, [item.next().text for item in items], query)
            return
        if not items:
            raise Unreadable("it does not list its columns with their types")
        for item in items:
            self._element(table, item)
        if (rest := words.rest()).seek("INHERITS"):
            for parent in rest.bracket():
                self._copy_columns(table, parent.dotted_name(), with_keys=False)
        if self.dialect == "databricks" and (rest := words.rest()).seek("PARTITIONED BY"):
            for item in rest.bracket():
                if item.peek(1).keyword not in ("", "("):
                    self._column(table, item)
        table.description = _comment_in(words)

    def _selected_columns(self, table: SourceTable, names: list[str], query: Words) -> None:
        """Of CREATE TABLE ... AS SELECT, if the query itself says their types, as `cast(null as int) as id` does."""
        items = [spelling(item.words) for item in Words(query.until(frozenset({"FROM", "WHERE"}))).items()]
        states_types = all(re.search(r"cast\s*\(|::", item, re.I) for item in items)
        columns = columns_of_query(f"select {', '.join(items)}", self.dialect, {}) if states_types else {}
        if not columns or not all(columns.values()) or len(names) not in (0, len(columns)):
            raise Unreadable("it does not list its columns with their types")
        table.columns = [*map(SourceColumn, names or columns, columns.values(), strict=True)]

    def _copy_columns(self, table: SourceTable, name: list[str], with_keys: bool) -> None:
        model = self._known(name)
        table.columns += [replace(column) for column in model.columns if not table.column(column.name)]
        table.primary_key = model.primary_key if with_keys else table.primary_key

    def _element(self, table: SourceTable, words: Words) -> None:
        """One item of a table's definition: a column, a constraint or an index."""
        named = words.take("CONSTRAINT")
        if named and words.peek().keyword not in ("PRIMARY", "FOREIGN", "UNIQUE", "CHECK"):
            words.next()
        if words.take("PRIMARY KEY"):
            table.primary_key = _key_columns(words)
        elif words.take("UNIQUE"):
            table.unique_keys.append(_key_columns(words))
        elif words.take("FOREIGN KEY"):
            _add_foreign_key(table, _key_columns(words), words)
        elif words.take("LIKE"):
            self._copy_columns(table, words.dotted_name(), words.seek("INCLUDING ALL"))
        elif not named and not words.take(*_NO_COLUMN) and not self._is_index(words):
            self._column(table, words)

    def _is_index(self, words: Words) -> bool:
        starts = {"mysql": ("KEY", "INDEX", "FULLTEXT", "SPATIAL"), "tsql": ("INDEX",)}
        return words.peek().keyword in starts.get(self.dialect, ())

    def _column(self, table: SourceTable, words: Words) -> None:
        name = words.next().text
        while words.peek().keyword in ("#", "$"):  # Oracle's ORDER#
            name += words.next().text
        column = SourceColumn(name, self._type(table, name, words), _comment_in(words), words.rest().seek("NOT NULL"))
        table.columns.append(column)
        if words.rest().seek("PRIMARY KEY"):
            table.primary_key = (name,)
        elif words.rest().seek("UNIQUE"):
            table.unique_keys.append((name,))
        _add_foreign_key(table, (name,), words)

    def _type(self, table: SourceTable, column: str, words: Words) -> str:
        return type_or_text(self._type_text(words), self.dialect, f"{table.name}.{column}", self.schema.notes)

    def _type_text(self, words: Words) -> str:
        written = Words(words.until(_AFTER_TYPE))
        if not written:
            return ""
        name = written.dotted_name()[-1]
        return f"{self.user_types.get(name.lower(), name)} {spelling(written.rest().words)}".strip()

    def _read_alter(self, words: Words, opening: str) -> None:
        words.take("IF EXISTS")
        words.take("ONLY")
        name = words.dotted_name()
        words.take("WITH CHECK", "WITH NOCHECK")
        if words.take("ATTACH PARTITION"):
            self.partitions[self._known(words.dotted_name())] = name
            return
        verb = ""
        for action in words.items():
            if action.peek().keyword in ("ADD", "DROP", "ALTER", "MODIFY", "CHANGE", "RENAME"):
                verb = action.next().keyword
            elif self.dialect not in ("tsql", "snowflake"):  # those say ADD once for a whole list
                verb = ""
            if verb == "ADD" and not action.take("PARTITION", "ROW ACCESS", "SEARCH OPTIMIZATION"):
                self._add(self._known(name), action)
            elif verb and (table := self._find(name)):
                self._change(table, verb, action)

    def _add(self, table: SourceTable, action: Words) -> None:
        # Oracle chains several ADDs without a comma.
        while action:
            part = Words(action.until(frozenset({"ADD"})))
            action.take("ADD")
            part.take("COLUMN", "COLUMNS")
            if not (part.take("IF NOT EXISTS") and table.column(part.peek().text)):
                for item in part.bracket() or [part]:
                    self._element(table, item)

    def _change(self, table: SourceTable, verb: str, action: Words) -> None:
        if verb in ("RENAME", "CHANGE") and not action.take("CONSTRAINT", "INDEX", "KEY"):
            raise Unreadable("renames are not applied. Import a dump of the schema as it is now")
        action.take("COLUMN")
        action.take("IF EXISTS")
        for item in action.bracket() or [action]:
            if not item or not (column := table.column(item.next().text)):
                continue
            if verb == "DROP":
                table.columns.remove(column)
            elif item.rest().seek("PRIMARY KEY"):
                table.primary_key = (column.name,)
            elif item.take("SET NOT NULL", "NOT NULL"):
                column.required = True
            elif item.take("TYPE", "SET DATA TYPE") or (
                (verb == "MODIFY" or self.dialect == "tsql") and item.peek().keyword not in {*_AFTER_TYPE, "ADD", "SET"}
            ):
                column.type = self._type(table, column.name, item)

    def _read_index(self, words: Words, opening: str) -> None:
        if words.seek("ON"):
            words.take("ONLY")
            table = self._find(words.dotted_name())
            words.until(frozenset({"("}))
            parts = words.bracket()
            is_plain = all(part.peek(1).keyword in ("", "ASC", "DESC") for part in parts)
            if table and parts and is_plain and not words.seek("WHERE"):
                table.unique_keys.append(tuple(part.next().text for part in parts))

    def _read_comment(self, words: Words, opening: str) -> None:
        name = words.dotted_name()
        text = "".join(word.text for word in words.rest().words if not word.keyword)
        column = name.pop() if opening.endswith("COLUMN") and name[1:] else None
        self._describe(name, column, text)

    def _read_property(self, words: Words, opening: str) -> None:
        given = {}
        for default_name, item in zip(_PROPERTY_ARGUMENTS, words.items(), strict=False):
            name = spelling(item.until(frozenset({"="}))).strip("@ ").lower()
            given[name if item.take("=") else default_name] = item.words[-1].text
        level = given.get("level2type", "NULL").upper()
        if given.get("name") == "MS_Description" and level in ("NULL", "COLUMN"):
            table = [given.get("level0name", ""), given.get("level1name", "")]
            self._describe(table, given.get("level2name") if level == "COLUMN" else None, given.get("value", ""))

    def _describe(self, name: list[str], column: str | None, text: str) -> None:
        table = self._find(name)
        if described := table.column(column) if table and column else table:
            described.description = text


def _schema_in(name: list[str]) -> str | None:
    return name[-2] or None if name[1:] else None


def _key_columns(words: Words) -> tuple[str, ...]:
    words.until(frozenset({"("}))  # CLUSTERED, an index name, and the like
    if columns := words.names():
        return columns
    raise Unreadable("a key does not list its columns")


def _add_foreign_key(table: SourceTable, columns: tuple[str, ...], words: Words) -> None:
    if words.seek("REFERENCES"):
        parent = words.dotted_name()
        table.foreign_keys.append(ForeignKey(columns, parent[-1], words.names(), _schema_in(parent)))


def _comment_in(words: Words) -> str:
    rest = words.rest()
    if not rest.seek("COMMENT"):
        return ""
    rest.take("=")
    return rest.peek().text
