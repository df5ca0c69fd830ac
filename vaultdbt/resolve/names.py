"""Names of tables, columns and constraints, and the rules that they must obey."""

import re
import unicodedata
from collections.abc import Iterable

from vaultdbt.checksum import checksum
from vaultdbt.model.settings import Naming
from vaultdbt.problems import Problems, did_you_mean
from vaultdbt.resolve.reserved import BARE_NAME, is_bare

_PLAIN = re.compile(BARE_NAME)
_PLACEHOLDER = re.compile(r"\{(\w*)\}")
_FORBIDDEN_IN_COLUMN = re.compile(r"[\x00-\x1f\x7f]|\$\{")
_MAX_COLUMN_NAME = 255
# The loads use these for their own working columns, and Delta for its change feed.
WORKING_COLUMN = re.compile(r"_is_\w+|_vault_\w+|_change_type|_commit_version|_commit_timestamp", re.I)


def slug(text: str) -> str:
    """A plain lower-case identifier that resembles any text."""
    ascii_text = unicodedata.normalize("NFKD", text.casefold()).encode("ascii", "ignore").decode()
    word = re.sub(r"[^a-z0-9_]+", "_", ascii_text)
    word = word if _PLAIN.fullmatch(text) else word.strip("_")
    return word or f"x{checksum(text)}"


def is_plain(name: str) -> bool:
    return bool(_PLAIN.fullmatch(name))


def dbt_can_quote(name: str) -> bool:
    return not re.search(r'["`\x00-\x1f]|\$\{', name)


def dbt_source_names(source: str, own_schema: str | None, table: str) -> tuple[str, str]:
    """dbt gives a source one schema, so a table in another schema has a source of its own."""
    return f"{source}_{slug(own_schema)}" if own_schema else source, table if is_plain(table) else slug(table)


def check_object_name(name: str, what: str, problems: Problems) -> None:
    if not is_plain(name):
        problems.add(
            name,
            f"{what} name '{name}' cannot be part of a Databricks table name. Use letters, digits and "
            f"underscores, and no digit first. Did you mean '{re.sub('^(?=[0-9])', '_', slug(name))}'?",
        )


def check_column_name(name: str, problems: Problems) -> None:
    if not name.strip() or len(name) > _MAX_COLUMN_NAME or _FORBIDDEN_IN_COLUMN.search(name):
        problems.add(
            name,
            f"Databricks forbids the column name {name[:60]!r}: it must have 1 to {_MAX_COLUMN_NAME} characters, "
            "and no control character or '${'.",
        )


def check_letter_case(names: Iterable[str], what: str, problems: Problems) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if (earlier := seen.setdefault(name.lower(), name)) != name:
            problems.add(name, f"{what} '{name}' collides with '{earlier}': Databricks ignores letter case.")


class FreeNames:
    """Hands out names that differ from each other whatever their letter case."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.taken = {name.lower() for name in taken}

    def take(self, *wishes: str) -> str:
        name, number = next((wish for wish in wishes if wish.lower() not in self.taken), wishes[-1]), 1
        while name.lower() in self.taken:
            number += 1
            name = f"{wishes[-1]}_{number}"
        self.taken.add(name.lower())
        return name


def take_column_name(wish: str, free: FreeNames) -> str:
    """A source column's name, made to differ from the others and from the loads' working columns."""
    wish = f"source{wish}" if WORKING_COLUMN.fullmatch(wish) else wish
    return free.take(wish, f"source_{wish}")


class Namer:
    def __init__(self, naming: Naming, problems: Problems) -> None:
        self.naming, self.problems = naming, problems
        if not 30 <= naming.max_length <= 240:
            problems.add(naming, "'max_length' must be between 30 and 240.")
        for role, name in vars(naming).items():
            if isinstance(name, str) and not is_bare(_PLACEHOLDER.sub("x", name)):
                problems.add(name, f"'{name}' must be letters, digits, underscores and {{...}}, and no reserved word.")
            elif isinstance(name, str) and "{" not in getattr(Naming, role) and role != "hashdiff":
                self.column(name)

    def table(self, pattern: str, **values: str) -> str:
        """A name for a table or constraint: lower case, and cut to length in a way that never changes."""
        prefix = pattern.removesuffix("{name}")
        if "{" not in prefix and values.get("name", "").lower().startswith(prefix.lower()):
            pattern = "{name}"
        name = self.column(pattern, **values).lower()
        limit = self.naming.max_length
        return name if len(name) <= limit else f"{name[: limit - 9]}_{checksum(name)}"

    def given(self, name: str | None, pattern: str, /, **values: str) -> str:
        """A hash column's own name, which SQL must be able to carry without quotes; else its pattern's."""
        if name and not is_bare(name):
            self.problems.add(name, f"'{name}' must be letters, digits and underscores, and no reserved word.")
        return name or self.column(pattern, **values)

    def column(self, pattern: str, **values: str) -> str:
        for placeholder in _PLACEHOLDER.findall(pattern):
            if placeholder not in values:
                advice = did_you_mean(placeholder, values)
                self.problems.add(pattern, f"name pattern '{pattern}' cannot use {{{placeholder}}}.{advice}")
            elif not values[placeholder]:
                pattern = re.sub(rf"_\{{{placeholder}\}}|\{{{placeholder}\}}_?", "", pattern)
        return _PLACEHOLDER.sub(lambda match: values.get(match[1], ""), pattern)
