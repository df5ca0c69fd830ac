"""Column types: Databricks' names, and the synonyms that people bring from other databases."""

import re

from vaultdbt.problems import did_you_mean

MAX_NESTING = 8
MOMENT_TYPES = ("date", "timestamp", "timestamp_ntz")
INTEGER_DIGITS = {"tinyint": 3, "smallint": 5, "int": 10, "bigint": 19}
_SYNONYMS = {
    "string": "text, varchar, char, nvarchar, nchar, varchar2, nvarchar2, character, character varying, str, uuid",
    "boolean": "bool",
    "tinyint": "byte",
    "smallint": "short, int2",
    "int": "integer, int4",
    "bigint": "long, int8, int64",
    "decimal": "numeric, number, dec",
    "float": "real, float4",
    "double": "double precision, float8, float64",
    "date": "date",
    "timestamp": "timestamptz, timestamp_ltz, timestamp with time zone, datetime, datetime2",
    "timestamp_ntz": "timestamp without time zone",
    "binary": "blob, bytea, varbinary, bytes",
    "variant": "variant",
}
_CANONICAL = {word: name for name, words in _SYNONYMS.items() for word in (name, *words.split(", "))}
_SCALAR = re.compile(r"([a-z][a-z0-9_ ]*?) ?(?:\( ?(\d{1,9}|max) ?(?:, ?(\d{1,9}) ?)?\))?")
_NESTED = re.compile(r"(array|map|struct)\s*<(.*)>", re.I | re.S)
_FIELD = re.compile(r"\s*(?:`([\w -]+)`\s*:?|(\w+)(?:\s*:|\s))(.+)", re.S)


def canonical_type(text: str, depth: int = 0) -> str:
    """The one spelling of a type. Raises ValueError with the cause."""
    if depth > MAX_NESTING:
        raise ValueError(f"a type may be nested {MAX_NESTING} levels deep at most.")
    text = " ".join(text.split())
    if nested := _NESTED.fullmatch(text):
        return _nested_type(nested[1].lower(), _split_arguments(nested[2]), depth + 1)
    if text.count("(") > text.count(")") or text.count("<") > text.count(">"):
        raise ValueError(f"type '{text}' is cut short. Inside {{...}}, put quotes around a type that has a comma.")
    scalar = _SCALAR.fullmatch(text.lower())
    if not scalar or scalar[1] not in _CANONICAL:
        raise ValueError(f"unknown type '{text}'.{did_you_mean(text.partition('(')[0], _CANONICAL)}")
    name = _CANONICAL[scalar[1]]
    if name != "decimal":
        return name
    digits, scale = scalar[2] or "10", int(scalar[3] or 0)
    if digits == "max" or not 1 <= int(digits) <= 38 or scale > int(digits):
        raise ValueError(f"type '{text}' is out of range: a decimal has 1 to 38 digits, and no larger scale.")
    return f"decimal({int(digits)},{scale})"


def _nested_type(kind: str, arguments: list[str], depth: int) -> str:
    if kind == "struct":
        fields = [_FIELD.fullmatch(argument) for argument in arguments]
        if not all(fields):
            raise ValueError("a struct is written as struct<name: type, ...>.")
        return "struct<" + ", ".join(f"`{f[1] or f[2]}`: {canonical_type(f[3], depth)}" for f in fields if f) + ">"
    if len(arguments) != (2 if kind == "map" else 1):
        raise ValueError("an array is written as array<type>, and a map as map<key type, value type>.")
    return f"{kind}<{', '.join(canonical_type(argument, depth) for argument in arguments)}>"


def _split_arguments(text: str) -> list[str]:
    arguments, depth = [""], 0
    for character in text:
        depth += (character in "<(") - (character in ">)")
        if character == "," and not depth:
            arguments.append("")
        else:
            arguments[-1] += character
    return arguments


def is_nested(type_: str) -> bool:
    return "<" in type_ or type_ == "variant"


def can_be_key(type_: str) -> bool:
    """Floats and nested types have no text that every engine agrees on."""
    return not is_nested(type_) and type_ not in ("float", "double")


def digits_of(type_: str) -> tuple[int, int] | None:
    """How many digits an exact number has before and after the point."""
    if decimal := re.fullmatch(r"decimal\((\d+),(\d+)\)", type_):
        return int(decimal[1]) - int(decimal[2]), int(decimal[2])
    return (INTEGER_DIGITS[type_], 0) if type_ in INTEGER_DIGITS else None


def type_family(type_: str) -> str:
    """Types of one family give a value the same text, and so the same hash."""
    return "number" if digits_of(type_) else "timestamp" if type_.startswith("timestamp") else type_


def widens(old: str, new: str) -> bool:
    """Whether Delta can turn `old` into `new` in place, with every value and hash as it was."""
    before, after = digits_of(old), digits_of(new)
    if not before or not after or (new in INTEGER_DIGITS and old not in INTEGER_DIGITS):
        return False
    if old in INTEGER_DIGITS and new not in INTEGER_DIGITS:
        return after[0] >= (20 if old == "bigint" else 10)
    return after[0] >= before[0] and after[1] >= before[1]
