"""Reads CSV and Parquet files through DuckDB, and suggests keys from what they hold."""

import os
import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from itertools import combinations, product
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from sqlglot import exp

from vaultdbt.importing.choices import Choices
from vaultdbt.importing.column_types import type_or_text
from vaultdbt.importing.deliveries import is_bookkeeping, load_date_of
from vaultdbt.importing.naming import KEY_SUFFIX, singular, snake
from vaultdbt.importing.readers.catalogs import duckdb_errors
from vaultdbt.importing.schema import ForeignKey, Schema, SourceColumn, SourceTable
from vaultdbt.model import spec
from vaultdbt.model.types import can_be_key
from vaultdbt.problems import UserError
from vaultdbt.render.sources import CSV_OPTIONS, CSV_TIDYING, is_plain_csv

_DATA_FILE = re.compile(r"\.(parquet|(csv|tsv|txt)(\.gz)?)$", re.I)
_MOMENT = r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d(\.\d{1,6})?)?"
# A column gets a type only if every value has that one reading: 007 and 01/02/2024 stay text.
_TEXT_TYPES = {
    "bigint": r"0|-?[1-9]\d{0,17}",
    "decimal(38,10)": r"-?(0|[1-9]\d{0,17})(\.\d{1,10})?",
    "boolean": "(?i)true|false",
    "date": r"\d{4}-\d\d-\d\d",
    "timestamp_ntz": _MOMENT,
    "timestamp": rf"{_MOMENT}(Z|[+-]\d\d(:?\d\d)?)",
}
_NAMELESS = re.compile(r"column\d+")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NEAR_NUMBER = rf"(?i)[^a-z]*({_MONTH})?[^a-z]*\d(e[+-]?\d)?[^a-z]*"
_MAX_KEY_CANDIDATES = 6


def read_data_files(paths: Sequence[Path], project: Path, choices: Choices, model: spec.Model) -> Schema:
    with TemporaryDirectory() as scratch, duckdb.connect() as connection:
        files = _DataFiles(paths, project, connection, Path(scratch))
        choices.amend(files.schema)
        modelled = model.sources.get(choices.source, spec.Source()).tables
        settled = {table.identifier or name for name, table in modelled.items()}
        files.suggest_keys(choices.chosen_tables(files.schema), choices.business_keys(files.schema), settled)
    return files.schema


def _reading(path: Path) -> AbstractContextManager[None]:
    return duckdb_errors(path, is_csv=path.suffix.lower() != ".parquet")


class _DataFiles:
    def __init__(
        self, paths: Sequence[Path], project: Path, connection: duckdb.DuckDBPyConnection, scratch: Path
    ) -> None:
        self.schema, self.connection, self.scratch = Schema(), connection, scratch
        self.readers: dict[SourceTable, str] = {}
        self.paths: dict[SourceTable, Path] = {}
        self.keys: dict[SourceTable, list[tuple[str, ...]]] = {}  # flagged and suggested
        for path in [file for given in paths for file in self._files_in(given)]:
            name = _DATA_FILE.sub("", path.name)
            if other := self.schema.find(name):
                raise UserError(f"{path} and {self.paths[other]} would both be the table '{name}'. Name only one.")
            if set(str(path.resolve())) & set("*?["):
                raise UserError(f"{path}: DuckDB would read this name as a pattern. Rename it without * ? and [.")
            table = self.schema.add(SourceTable(name, file=Path(os.path.relpath(path, project)).as_posix()))
            self.paths[table] = path
            with _reading(path):
                (self._read_parquet if path.suffix.lower() == ".parquet" else self._read_csv)(table, path)

    def _files_in(self, path: Path) -> list[Path]:
        if not path.is_dir():
            if not _DATA_FILE.search(path.name):
                raise UserError(f"{path}: the name of a data file ends in .csv, .tsv, .txt or .parquet.")
            return [path]
        entries = sorted(path.glob("[!.]*"))
        files = [e for e in entries if e.is_file() and _DATA_FILE.search(e.name) and e.suffix.lower() != ".txt"]
        if not files:
            raise UserError(f"{path} holds no CSV or Parquet file.")
        if others := [entry.name for entry in entries if entry not in files]:
            self.schema.notes.append(f"{path}: not read, as they are no CSV or Parquet files: {', '.join(others)}.")
        return files

    def _read_parquet(self, table: SourceTable, path: Path) -> None:
        self.readers[table] = f"read_parquet({_text(path)}, union_by_name = true)"
        for name, written, *_ in self.connection.execute(f"describe from {self.readers[table]}").fetchall():
            type_ = type_or_text(written, "duckdb", f"{table.name}.{name}", self.schema.notes)
            table.columns.append(SourceColumn(name, type_))

    def _read_csv(self, table: SourceTable, path: Path) -> None:
        if not path.stat().st_size:
            raise UserError(f"{path} is empty. It needs a header line at least.")
        options = f"{_text(self._tidy(path))}, {CSV_OPTIONS}"
        reader = self.readers[table] = f"read_csv({options}, union_by_name = true)"
        names = [row[0] for row in self.connection.execute(f"describe from {reader}").fetchall()]
        while _NAMELESS.fullmatch(names[-1]) and not self._row(f"select count({_name(names[-1])}) from {reader}")[0]:
            names.pop()  # lines that end in a separator
            if not names:
                raise UserError(f"{path} has no header line.")
        self._check_layout(path, options, names)
        types = self._row(f"select {', '.join(map(_fitting_type, names))} from {reader}")
        table.columns = [SourceColumn(name, str(type_)) for name, type_ in zip(names, types, strict=True)]
        self._report_near_numbers(table)

    def _tidy(self, path: Path) -> Path:
        """The file, or the copy that a load would read in its place."""
        if not is_plain_csv(path.name) or path.stat().st_size > CSV_TIDYING["max_bytes"]:
            return path
        if not self.connection.execute(CSV_TIDYING["find"].format(_text(path))).fetchall():
            return path
        name = f"tidy_{len(self.readers)}_"
        self.connection.execute(CSV_TIDYING["copy"].format("", _text(path), _text(self.scratch), f"'{name}'"))
        return self.scratch / f"{name}0.csv"

    def _report_near_numbers(self, table: SourceTable) -> None:
        texts = [column.name for column in table.columns if column.type == "string"]
        if not texts:
            return
        examples = self._row(f"select {', '.join(map(_odd_number, texts))} from {self.readers[table]}")
        if odd := [f"{name} ({value!r:.40})" for name, value in zip(texts, examples, strict=True) if value]:
            cause = "not every value is a plain number or an ISO date"
            self.schema.notes.append(f"{table.name}: stored as text, as {cause}: {', '.join(odd)}.")

    def _check_layout(self, path: Path, options: str, names: list[str]) -> None:
        """Faced with uneven lines, DuckDB's reader drops the first ones or stops splitting, and says nothing."""
        skipped, comment = self._row(f"select SkipRows, Comment from sniff_csv({options})")
        rule = "The header must be the first line, and every line must have as many fields."
        if skipped:
            raise UserError(f"{path}: line {int(str(skipped)) + 1} would be taken as the header. {rule}")
        unsplit = f"select avg(regexp_matches({_name(names[0])}, '[,;|\t]')::int) > 0.5 from read_csv({options})"
        if len(names) == 1 and (re.search("[,;|\t]", names[0]) or self._row(unsplit)[0]):
            raise UserError(f"{path}: its lines cannot be split into the same columns. {rule}")
        if comment == "#":
            raise UserError(f"{path}: lines that begin with # would be dropped as comments. Remove or quote them.")
        if nameless := [name for name in names if _NAMELESS.fullmatch(name)]:
            raise UserError(f"{path}: line 1 has no name for field {names.index(nameless[0]) + 1}. {rule}")
        if re.fullmatch(r"[-\d.,: /]+", names[0]):
            raise UserError(f"{path}: line 1 holds the value '{names[0]}' where a column name belongs. {rule}")

    def suggest_keys(
        self, chosen: list[SourceTable], flagged: dict[SourceTable, tuple[str, ...]], settled: set[str]
    ) -> None:
        for table in self.schema.tables:
            with _reading(self.paths[table]):
                suggested = self._unique_columns(table)
                self.keys[table] = [key for key in (flagged.get(table), suggested) if key]
                if table in flagged and not self._is_unique(table, flagged[table]):
                    key = ", ".join(flagged[table])
                    self.schema.notes.append(f"{table.name}: the key {key} repeats or is empty in some rows.")
            if suggested and table in chosen and table not in flagged and table.name not in settled:
                table.primary_key, key = suggested, ", ".join(suggested)
                self.schema.notes.append(f"{table.name}: its key is taken to be {key}, which is unique today.")
        for child, parent in product(chosen, self.schema.tables):
            for parent_key in self.keys[parent]:
                if parent is not child and len(parent_key) == 1:
                    self._suggest_foreign_key(child, parent, parent_key[0], child.name in settled)

    def _unique_columns(self, table: SourceTable) -> tuple[str, ...]:
        """Any column can be unique by chance, so only the first and those named like keys are tried."""
        load_date = load_date_of(table)
        columns = [c for c in table.columns if c is not load_date and not is_bookkeeping(c.name)]
        exact = [column.name for column in columns if can_be_key(column.type or "")]
        first = [name for name in exact if name == columns[0].name]
        names = [name for name in exact if _is_key_name(name)][:_MAX_KEY_CANDIDATES]
        own = [name for name in names if snake(name) in _key_names(table)]
        tries: list[tuple[str, ...]] = [(name,) for name in own]
        for lead in dict.fromkeys([*first, *names[:1]]):
            others = [name for name in names if name != lead]
            tries += [(lead, *more) for count in range(3) for more in combinations(others, count)]
        if not self._row(f"select count(*) from {self.readers[table]}")[0]:
            return ()
        return next((key for key in tries if self._is_unique(table, key)), ())

    def _is_unique(self, table: SourceTable, key: tuple[str, ...]) -> bool:
        parts = [_key_text(name) for name in key]
        present = " and ".join(f"{part} <> ''" for part in parts)
        parts += [_name(load_date.name)] if (load_date := load_date_of(table)) else []
        distinct = f"count(distinct row({', '.join(parts)})) filter ({present})"
        filled = " or ".join(f"{_name(column.name)} is not null" for column in table.columns)
        return bool(self._row(f"select {distinct} = count(*) from {self.readers[table]} where {filled}")[0])

    def _suggest_foreign_key(self, child: SourceTable, parent: SourceTable, key: str, is_settled: bool) -> None:
        """A column that is named after another file's key, and holds only values of that key."""
        wanted = f"{singular(snake(parent.name))}_{snake(key)}" if KEY_SUFFIX.fullmatch(snake(key)) else snake(key)
        name = next((column.name for column in child.columns if snake(column.name) == wanted), None)
        if not name or (name,) in self.keys[child] or any(name in known.columns for known in child.foreign_keys):
            return
        own = _key_text(name)
        strays = f"select {own} from {self.readers[child]} where {own} <> '' except select {_key_text(key)}"
        if self._row(f"select count(*) from ({strays} from {self.readers[parent]})")[0]:
            option = f"--foreign-key {child.name}.{name}={parent.name}.{key}"
            self.schema.notes.append(f"{child.name}: {name} has values that {parent.name} lacks. To link: {option}")
            return
        child.foreign_keys.append(ForeignKey((name,), parent.name, (key,)))
        if not is_settled:
            self.schema.notes.append(f"{child.name}: {name} is taken to refer to {parent.name}.")

    def _row(self, sql: str) -> tuple[object, ...]:
        return self.connection.execute(sql).fetchall()[0]


def _key_names(table: SourceTable) -> list[str]:
    return ["id", *(f"{singular(snake(table.name))}_{suffix}" for suffix in ("id", "key", "no", "number", "code"))]


def _is_key_name(name: str) -> bool:
    return bool(KEY_SUFFIX.search(snake(name)))


def _fitting_type(column: str) -> str:
    """SQL for the first type that all values of a text column have."""
    cell = _name(column)
    fits = (
        f"when bool_and(regexp_full_match({cell}, '{pattern}') and try_cast({cell} as {type_.removesuffix('_ntz')}) "
        f"is not null) filter ({cell} is not null) then '{type_}'"
        for type_, pattern in _TEXT_TYPES.items()
    )
    return f"case {' '.join(fits)} else 'string' end"


def _odd_number(column: str) -> str:
    """SQL for a value that keeps a column of mostly numbers or dates from being one."""
    cell, plain = _name(column), "|".join(rf"(?:{pattern})" for pattern in (r"\d+", *_TEXT_TYPES.values()))
    mostly = f"avg(regexp_full_match({cell}, '{_NEAR_NUMBER}')::int) > 0.5"
    return f"case when {mostly} then min({cell}) filter (not regexp_full_match({cell}, '{plain}')) end"


def _key_text(column: str) -> str:
    return f"upper(trim(cast({_name(column)} as string)))"


def _name(column: str) -> str:
    return exp.to_identifier(column, quoted=True).sql("duckdb")


def _text(path: Path) -> str:
    return exp.Literal.string(str(path.resolve())).sql("duckdb")
