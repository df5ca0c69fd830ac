"""Other databases' column types, as the model's type that holds every value of theirs."""

import re
from functools import cache

from sqlglot import exp
from sqlglot.errors import SqlglotError

from vaultdbt.model.types import canonical_type

# What Spark gives a number of unstated size. The stage refuses a value that does not fit.
ANY_NUMBER = "decimal(38,10)"
_COMMON = {
    "string": "string text varchar char character nvarchar nchar varchar2 nvarchar2 national ntext clob nclob tinytext "
    "mediumtext longtext bpchar citext name sysname uuid uniqueidentifier enum set json jsonb xml xmltype time timetz "
    "interval inet cidr macaddr tsvector rowid urowid varbit bit",
    "boolean": "boolean bool",
    "tinyint": "tinyint",
    "smallint": "smallint int2 smallserial year utinyint",
    "int": "int integer int4 mediumint serial usmallint",
    "bigint": "bigint int8 int64 bigserial long uinteger oid",
    "decimal(20,0)": "ubigint",
    "decimal(38,0)": "hugeint uhugeint",
    "decimal(19,4)": "money smallmoney",
    "float": "real float4 binary_float",
    "double": "double float float8 float64 binary_double",
    "date": "date",
    "timestamp": "timestamptz timestamp_tz timestamp_ltz datetimeoffset",
    "timestamp_ntz": "timestamp timestamp_ntz datetime datetime2 smalldatetime timestamp_s timestamp_ms timestamp_ns",
    "binary": "binary varbinary blob tinyblob mediumblob longblob bytea image raw rowversion",
    "variant": "variant",
}
_BY_DIALECT = {
    "mysql": {"timestamp": "timestamp", "double": "real", "decimal(20,0)": "serial", "binary": "bit"},
    "tsql": {"boolean": "bit", "smallint": "tinyint", "binary": "timestamp"},
    "oracle": {"timestamp_ntz": "date", "decimal(38,0)": "int integer smallint", "string": "long", "double": "real"},
    "snowflake": {
        "decimal(38,0)": "int integer bigint smallint tinyint byteint",
        "double": "real float4",
        "variant": "object array",
    },
    "duckdb": {"float": "float"},
}
_UNSIZED_NUMBER = {"postgres": ANY_NUMBER, "oracle": ANY_NUMBER, "snowflake": "decimal(38,0)", "tsql": "decimal(18,0)"}
_UNSIGNED = {"tinyint": "smallint", "smallint": "int", "int": "bigint", "bigint": "decimal(20,0)"}
_SIZE = re.compile(r"\(\s*(\d+|\*)\s*(?:,\s*(-? ?\d+)\s*)?\)")


@cache
def model_type(written: str, dialect: str) -> str | None:
    """None if the model has no type like it."""
    try:
        return canonical_type(_translated(" ".join(written.split()), dialect))
    except ValueError, SqlglotError:
        return None


def _translated(written: str, dialect: str) -> str:
    text = written.lower()
    if element := re.fullmatch(r"(.*\S) ?(?:\[ ?\d* ?\]| array)", written, re.I):
        return f"array<{_translated(element[1], dialect)}>"
    word = re.split(r"\W", text)[0]
    if word in ("array", "map", "struct") and text != word:
        return _nested(exp.DataType.build(written, dialect=dialect), dialect)
    if dialect == "databricks" and word not in ("interval", "time"):
        return text.partition(" collate ")[0]
    size = _SIZE.search(text)
    if word in ("decimal", "numeric", "number", "dec"):
        if not size:
            return _UNSIZED_NUMBER.get(dialect, "decimal(18,3)" if dialect == "duckdb" else "decimal(10,0)")
        digits, scale = int(size[1].replace("*", "38")), int((size[2] or "0").replace(" ", ""))
        return f"decimal({max(digits - min(scale, 0), scale)},{max(scale, 0)})"
    if word == "timestamp" and re.search(r"\bwith (local )?time zone", text):
        return "timestamp"
    if text.startswith("long raw"):
        return "binary"
    if dialect == "mysql" and word == "bit" and (not size or size[1] == "1"):
        return "boolean"
    listed = [*_BY_DIALECT.get(dialect, {}).items(), *_COMMON.items()]
    found = next((type_ for type_, words in listed if word in words.split()), "")
    return _UNSIGNED.get(found, found) if re.search(r"\b(unsigned|zerofill)\b", text) else found


def _nested(parsed: exp.DataType, dialect: str) -> str:
    parts = [
        f"`{part.name}`: {_translated(part.args['kind'].sql(dialect), dialect)}"
        if isinstance(part, exp.ColumnDef)
        else _translated(part.sql(dialect), dialect)
        for part in parsed.expressions
    ]
    return f"{parsed.this.name.lower()}<{', '.join(parts)}>"


def type_or_text(written: str, dialect: str, column: str, notes: list[str]) -> str:
    found = model_type(written, dialect)
    if not found:
        cause = f"the model has no type like {written}" if written else "no type is stated"
        notes.append(f"{column}: stored as text, as {cause}.")
    return found or "string"
