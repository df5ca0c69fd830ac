"""Names for new objects: close to the source's words, and free in the whole model."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from vaultdbt.model import spec
from vaultdbt.problems import Problems
from vaultdbt.resolve.names import FreeNames, Namer, is_plain, slug, take_column_name

_WORD_EDGE = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_PLURALS = (
    (r"(series|species|news|ss|us|is|alias|gas|ics|^\w{1,2}s|_\w{1,2}s)$", r"\1"),
    (r"(movie|cookie|_tie|^tie|house|cause|cache|niche)s$", r"\1"),
    (r"ies$", "y"),
    (r"(ss|us|x|ch|sh|alias)es$", r"\1"),
    (r"people$", "person"),
    (r"s$", ""),
)
_AUDIT = ("load_date", "record_source", "hashdiff", "is_deleted", "load_sequence", "member_no", "key_prefix")
KEY_SUFFIX = re.compile(r"(^|_)(id|key|no|nr|num|number|code|cd|fk|sk|uuid)$")


@cache
def snake(name: str) -> str:
    """`InvoiceLine` and `Invoice Line` give `invoice_line`."""
    return re.sub(r"^(?=\d)", "_", slug(_WORD_EDGE.sub("_", name.strip("_") or name)))


def loses_letters(name: str) -> bool:
    """Whether `snake` drops more than accents."""
    return any(letter.isalnum() and not letter.isascii() for letter in unicodedata.normalize("NFKD", name.casefold()))


@cache
def singular(name: str) -> str:
    return next((re.sub(plural, single, name) for plural, single in _PLURALS if re.search(plural, name)), name)


def role_for(columns: Iterable[str], parent_columns: Iterable[str], hub: str) -> str:
    """`ship_to_id` and `ship_to_customer_no` both give `ship_to_customer`."""
    pairs = [(snake(own), snake(theirs)) for own, theirs in zip(columns, parent_columns, strict=True)]
    own, theirs = next((pair for pair in reversed(pairs) if pair[0] != pair[1]), pairs[-1])
    stem = KEY_SUFFIX.sub("", re.sub(rf"(^|_){re.escape(theirs)}$", "", own))
    stem = re.sub(rf"(^|_){re.escape(hub)}(?=_|$)", "", stem).strip("_")
    return snake(f"{stem}_{hub}") if stem else hub


def hubs_by_role(model: spec.Model) -> dict[str, str]:
    roles = {role: hub for link in model.links.values() for role, hub in spec.pairs(link.hubs)}
    return roles | {hub: hub for hub in model.hubs}


class ModelNames:
    def __init__(self, model: spec.Model) -> None:
        self.naming = model.settings.naming
        self.namer = Namer(self.naming, Problems())
        self.roles = hubs_by_role(model)
        self.entities = {name.lower() for name in [*self.roles, *model.links, *model.references]}
        self.built: set[str] = set()  # tables and foreign key constraints
        for name in model.hubs:
            self.built.add(self._table("hub", name))
        for name, link in model.links.items():
            self.built |= self._link_names(name, link.hubs)
        for source_name, source in model.sources.items():
            for name, table in source.tables.items():
                self.built |= {self._stage(source_name, name), *(self._table("satellite", s) for s in table.satellites)}

    def hub(self, *wishes: str) -> str:
        name = next(n for n in _candidates(wishes) if self._is_new(n) and self._claim({self._table("hub", n)}))
        self.entities.add(name.lower())
        self.roles[name] = name
        return name

    def link(self, roles: Iterable[str], *wishes: str) -> str:
        name = next(n for n in _candidates(wishes) if self._is_new(n) and self._claim(self._link_names(n, roles)))
        self.entities.add(name.lower())
        return name

    def role(self, wish: str, hub: str, in_use: Iterable[str]) -> str:
        """A role may be shared with other tables, as long as it names the same hub."""
        used = set(in_use)
        name = next(n for n in _candidates([wish]) if n not in used and (self.roles.get(n) == hub or self._is_new(n)))
        self.entities.add(name.lower())
        self.roles[name] = hub
        return name

    def satellite(self, *wishes: str) -> str:
        return next(name for name in _candidates(wishes) if self._claim({self._table("satellite", name)}))

    def table(self, source: str, *wishes: str) -> str:
        return next(name for name in _candidates(wishes) if self._claim({self._stage(source, name)}))

    def columns_beside(self, parents: Iterable[str], taken: Iterable[str] = ()) -> FreeNames:
        """The free column names of a vault table that holds the hash keys of `parents`."""
        patterns = (self.naming.hash_key, self.naming.role_key)
        hash_keys = [self.namer.column(p, name=n, kind=k) for n in parents for p in patterns for k in ("hub", "link")]
        return FreeNames([*(getattr(self.naming, audit) for audit in _AUDIT), *hash_keys, *taken])

    def _is_new(self, name: str) -> bool:
        return name.lower() not in self.entities

    def _claim(self, names: set[str]) -> bool:
        if free := self.built.isdisjoint(names):
            self.built |= names
        return free

    def _table(self, kind: str, name: str) -> str:
        return self.namer.table(getattr(self.naming, kind), name=name, group="")

    def _stage(self, source: str, table: str) -> str:
        return self.namer.table(self.naming.stage, source=slug(source), table=slug(table), group="")

    def _link_names(self, name: str, roles: Iterable[str]) -> set[str]:
        table = self._table("link", name)
        effectivity = self._table("satellite", self.namer.column(self.naming.effectivity, name=name))
        return {table, effectivity, *(self.namer.table(self.naming.foreign_key, model=table, name=r) for r in roles)}


def stored_name(column: str, free: FreeNames) -> str:
    """A source column's name in the vault: its own, unless that is taken or would need Delta's column mapping."""
    return take_column_name(column if is_plain(column) else snake(column), free)


def stored_names(columns: Iterable[str], free: FreeNames) -> dict[str, str]:
    """name: source column. Columns that can keep their name choose first."""
    listed = list(columns)
    first = sorted(listed, key=lambda column: not is_plain(column) or column.lower() in free.taken)
    names = {column: stored_name(column, free) for column in first}
    return {names[column]: column for column in listed}


def _candidates(wishes: Iterable[str]) -> Iterable[str]:
    listed = list(wishes)
    yield from listed
    number = 1
    while number := number + 1:
        yield f"{listed[-1]}_{number}"
