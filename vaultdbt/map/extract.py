"""What `--data` takes from the warehouse: counts, sample rows and timelines."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from graphlib import TopologicalSorter
from typing import Any

from vaultdbt.map.privacy import Ancestors, Privacy
from vaultdbt.map.reader import Reader, as_text
from vaultdbt.map.timeline import Timeline, Timelines, chosen_keys
from vaultdbt.problems import UserError
from vaultdbt.resolve.tables import KeyedTable, Table, Vault
from vaultdbt.warehouse.dbt_session import Target


@dataclass(frozen=True)
class Sample:
    count: int
    columns: list[str]
    rows: list[list[str | None]]
    withheld: list[str]
    counts_only: bool


@dataclass
class Extract:
    taken_at: str
    samples: dict[str, Sample] = field(default_factory=dict)
    timelines: list[Timeline] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # not for the page: a warehouse's error can quote a value

    @contextmanager
    def attempt(self, what: str) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.failures.append(f"{what} could not be read: {str(error).partition(chr(10))[0]}")


def read_extract(vault: Vault, target: Target, row_count: int, keys: Iterable[str]) -> Extract:
    wanted = chosen_keys(vault, keys)
    extract = Extract(f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC")
    with target.connect() as warehouse:
        warehouse.query("select 1")  # a connection that fails should do so once, not for each table
        reader, privacy = Reader(warehouse), Privacy(vault, _ancestors(vault, warehouse.manifest))
        for table in vault.tables.values():
            with extract.attempt(table.name):
                extract.samples[table.name] = _sample(reader, privacy, table, row_count)
        if extract.failures and not extract.samples:
            raise UserError(f"--data found no table in the warehouse. Run `dbt build` first.\n{extract.failures[0]}")
        timelines = Timelines(vault, reader, privacy, set(extract.samples))
        for hub in vault.tables.values():
            if isinstance(hub, KeyedTable) and hub.kind == "hub" and row_count + len(wanted):
                hashes = [timelines.find(hub, values) for values in wanted.get(hub.name, [])]
                with extract.attempt(f"The timeline of {hub.name}"):
                    hashes = hashes if wanted else timelines.busiest(hub)
                    extract.timelines += [timelines.of(hub, hash_key) for hash_key in hashes]
    return extract


def _sample(reader: Reader, privacy: Privacy, table: Table, row_count: int) -> Sample:
    """Withheld columns are never selected."""
    count = reader.rows(f"select count(*) as row_count from {reader.relation(table)}")[0]["row_count"]
    readable_first = sorted(table.columns, key=lambda column: column.purpose not in ("key", "payload"))
    shown = [column.name for column in readable_first if privacy.shows(table, column.name)]
    withheld = [column.name for column in table.columns if column.name not in shown]
    rows = reader.select(table, shown, f"limit {row_count}") if row_count and privacy.shows_rows(table) else []
    values = [[as_text(value) for value in row.values()] for row in rows]
    return Sample(count, list(rows[0]) if rows else [], values, withheld, not privacy.shows_rows(table))


def _ancestors(vault: Vault, manifest: Any) -> Ancestors:
    """Only dbt knows what the user's own models read."""
    nodes = manifest.nodes | manifest.sources
    parents = {key: [p for p in node.depends_on_nodes if p in nodes] for key, node in nodes.items()}
    names = {
        key: node.name if node.resource_type == "model" and node.name in vault.tables else node.relation_name or key
        for key, node in nodes.items()
    }
    found: dict[str, set[str]] = {}
    for key in TopologicalSorter(parents).static_order():
        # A cached stage also reads the ledger, which holds no source values and would make all of them kin.
        read = [parent for parent in parents[key] if nodes[parent].name != "vault_ledger"]
        found[key] = {names[parent] for parent in read}.union(*(found[parent] for parent in read))
    return {names[key]: ancestors for key, ancestors in found.items() if names[key] in vault.tables}
