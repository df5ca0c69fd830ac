"""Chinook (Luis Rocha, MIT) and Northwind (Microsoft, Ms-PL): from DDL to a reconciled vault, with no edit."""

import pytest

from vaultdbt.importing.naming import snake

CHINOOK = {"hubs": 10, "links": 10}
NORTHWIND = {"hubs": 11, "links": 10}
# On DuckDB the model's timestamp_ntz is called timestamp.
DUCKDB_TYPES = {"timestamp_ntz": "timestamp"}


@pytest.mark.parametrize(
    ("script", "dialect", "counts", "command"),
    [
        ("chinook/schema.sql", "postgres", CHINOOK, "build"),
        ("chinook/schema.sqlserver.sql", "tsql", CHINOOK, "run"),
        ("chinook/schema.mysql.sql", "mysql", CHINOOK, "run"),
        ("chinook/schema.oracle.sql", "oracle", CHINOOK, "run"),
        ("northwind/schema.sql", "postgres", NORTHWIND, "run"),
    ],
)
@pytest.mark.slow
def test_every_source_row_can_be_rebuilt_from_the_vault(imported, outside_data, script, dialect, counts, command):
    imported.run("ddl", outside_data / script, "--dialect", dialect)
    model, tables = imported.model(), imported.tables()
    files = {path.stem: path for path in (outside_data / script).parent.glob("*.csv")}
    assert {kind: len(model[kind]) for kind in counts} == counts
    assert set(map(snake, tables)) == set(files)
    imported.sql("create schema erp")
    for name, table in tables.items():
        columns = ", ".join(f'"{column}" {DUCKDB_TYPES.get(t, t)}' for column, t in table["columns"].items())
        imported.sql(f"create table erp.{name} ({columns}); copy erp.{name} from '{files[snake(name)]}' (header)")

    imported.load(command)

    for name, table in tables.items():
        source = imported.rows(f"from erp.{name}")
        assert imported.rows(rebuilt(model, table)) == source, name
        assert source or name in ("customer_demographics", "customer_customer_demo")


def rebuilt(model, table):
    """A query for the source table that reads only hubs, links and satellites, joined by their hashes."""
    links = {name: model["links"][name] for name in table.get("links", [])}
    hubs = {role: role for role in table["keys"]}
    for link in links.values():
        hubs |= link["hubs"] if isinstance(link["hubs"], dict) else {}
    own = next(iter(table["keys"]))
    is_hub = all(link.get("driving_key") == own for link in links.values())
    anchor = own if is_hub else next(iter(links))
    joins = [f"${'hub' if is_hub else 'link'}_{anchor} as anchor"]
    values = {}
    hash_keys = {role: f"anchor.{role}_hk" for role in hubs}
    for name, link in links.items() if is_hub else []:
        joins.append(f"join $link_{name} as l_{name} on l_{name}.{own}_hk = anchor.{own}_hk")
        hash_keys |= {role: f"l_{name}.{role}_hk" for role in link["hubs"] if role != own}
    for role, column in table["keys"].items():
        joins.append(f"left join $hub_{hubs[role]} as h_{role} on h_{role}.{hubs[role]}_hk = {hash_keys[role]}")
        values[column] = f"h_{role}.{model['hubs'][hubs[role]]['key']}"
    for name, satellite in table.get("satellites", {}).items():
        joins.append(f"join $sat_{name} as details on details.{anchor}_hk = anchor.{anchor}_hk")
        values |= {column: f'details."{column}"' for column in satellite.get("columns", [])}
    columns = (f"cast({values[column]} as {DUCKDB_TYPES.get(t, t)})" for column, t in table["columns"].items())
    return f"select {', '.join(columns)} from {' '.join(joins)}"
