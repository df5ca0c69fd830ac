"""Catalogs, data files and dbt sources."""

import re

import duckdb
import pytest
import sqlglot

from vaultdbt.importing.readers.catalogs import read_catalog
from vaultdbt.importing.schema import ForeignKey
from vaultdbt.problems import UserError

# Unity Catalog's views, with the columns that its reference lists. DuckDB keeps the schema's real name for itself.
UNITY_CATALOG = """
create schema unity;
create table unity.tables as from (values ('erp', 'orders', 'All orders'), ('erp', 'lines', null), ('hr', 'x', null))
    t (table_schema, table_name, comment);
create table unity.columns as from (values
    ('erp', 'orders', 'no', 1, 'bigint', 'NO', 'Its number'), ('erp', 'orders', 'company', 0, 'varchar(4)', 'NO', null),
    ('erp', 'lines', 'o', 0, 'bigint', 'NO', null), ('erp', 'lines', 'c', 1, 'string', 'NO', null),
    ('erp', 'lines', 'tags', 2, 'map<string,decimal(9,2)>', 'YES', null), ('hr', 'x', 'id', 0, 'int', 'NO', null))
    t (table_schema, table_name, column_name, ordinal_position, full_data_type, is_nullable, comment);
create table unity.table_constraints as from (values
    ('erp', 'pk', 'PRIMARY KEY'), ('erp', 'fk', 'FOREIGN KEY'), ('erp', 'far', 'FOREIGN KEY'),
    ('hr', 'pk', 'PRIMARY KEY'))
    t (constraint_schema, constraint_name, constraint_type);
create table unity.key_column_usage as select 'main' as constraint_catalog, table_schema as constraint_schema, *
    from (values ('erp', 'orders', 'pk', 'no', 2, null), ('erp', 'orders', 'pk', 'company', 1, null),
    ('erp', 'lines', 'fk', 'o', 1, 2), ('erp', 'lines', 'fk', 'c', 2, 1), ('erp', 'lines', 'far', 'c', 1, 1),
    ('hr', 'x', 'pk', 'id', 1, null))
    t (table_schema, table_name, constraint_name, column_name, ordinal_position, position_in_unique_constraint);
create table unity.referential_constraints as from (values ('erp', 'fk', 'main', 'erp', 'pk'),
    ('erp', 'far', 'other', 'erp', 'pk'))
    t (constraint_schema, constraint_name, unique_constraint_catalog, unique_constraint_schema, unique_constraint_name);
"""


@pytest.fixture
def ask_unity():
    connection = duckdb.connect().execute(UNITY_CATALOG)

    def ask(sql):
        runnable = sqlglot.transpile(sql.replace("main.information_schema", "unity"), "databricks", "duckdb")[0]
        return connection.execute(runnable).fetchall()

    return ask


def test_unity_catalog(ask_unity):
    schema = read_catalog(ask_unity, "databricks", "main", "ERP")
    lines, orders = schema.tables
    assert (orders.description, orders.primary_key) == ("All orders", ("company", "no"))
    columns = [(c.name, c.type, c.description) for c in orders.columns]
    assert columns == [("company", "string", ""), ("no", "bigint", "Its number")]
    assert lines.column("tags").type == "map<string, decimal(9,2)>"
    assert lines.foreign_keys == [ForeignKey(("o", "c"), "orders", ("no", "company"), "erp")]
    assert schema.notes == ["lines: no link for c, as its parent is in another catalog, or hidden from you."]


@pytest.mark.parametrize("name", ["erpp", "erp' or '1' = '1"])
def test_an_unknown_schema_is_an_error(ask_unity, name):
    with pytest.raises(UserError, match="has no table that you may see.*erp"):
        read_catalog(ask_unity, "databricks", "main", name)


def test_duckdb_file(project):
    path = project.inputs / "shop.duckdb"
    with duckdb.connect(path) as connection:
        connection.execute(
            """create schema sales; use sales;
            create table orders (company text, no int, made timestamptz, primary key (company, no));
            create table notes (id uuid primary key, n int, c text, foreign key (c, n) references orders (company, no));
            comment on table orders is 'All orders'; comment on column orders.made is 'When';"""
        )
    assert "attach: [{path: " in project.run("duckdb", path)
    assert project.model()["sources"]["erp"].items() >= {"catalog": "shop", "schema": "sales"}.items()
    orders, notes = project.tables()["orders"], project.tables()["notes"]
    assert orders["description"] == "All orders"
    assert orders["columns"]["made"] == {"type": "timestamp", "description": "When"}
    assert notes["keys"] == {"note": "id", "order": ["c", "n"]}
    assert "not a valid DuckDB" in project.run("duckdb", project.input("junk.db", "junk" * 9000), fails=True)


PEOPLE = "person_id,name,zip,joined,amount\n1,Zoë,0171,2024-01-05,12.50\n2,Ann,3000,2024-02-13,7\n"
PEOPLE_TYPES = {"person_id": "bigint", "name": "string", "zip": "string", "joined": "date", "amount": "decimal(38,10)"}


@pytest.mark.parametrize(
    "content",
    [
        PEOPLE,
        "\ufeff" + PEOPLE.replace("\n", "\r\n"),
        PEOPLE.replace(",", ";"),
        PEOPLE.replace("\n", ",\n"),
        PEOPLE + ",,,,\n\n",
        PEOPLE.replace("\n", "\r\n", 1),
        PEOPLE.replace("\n", "\r", 1).replace("\n", "\n \t \r\n"),
    ],
)
def test_a_csv_as_people_save_it(project, content):
    project.run("files", project.input("people.csv", content))
    people = project.tables()["people"]
    assert (people["file"], people["columns"], people["keys"]) == (
        "../people.csv",
        PEOPLE_TYPES,
        {"person": "person_id"},
    )


def test_an_ambiguous_value_stays_text_and_is_named(project):
    content = PEOPLE.replace("2024-01-05", "01/05/2024").replace("12.50", '"1,234"')
    assert "joined ('01/05/2024'), amount ('1,234')" in project.run("files", project.input("people.csv", content))
    assert project.tables()["people"]["columns"] == PEOPLE_TYPES | {"joined": "string", "amount": "string"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("Report\nof today\n" + PEOPLE, "header must be the first line"),
        (PEOPLE + "3,cut\n4,Cy,1,2024-01-01,1\n", "as many fields"),
        (PEOPLE.partition("\n")[2], "holds the value '1'"),
        (PEOPLE.encode("cp1252"), "(?i)utf-8"),
        (PEOPLE.encode("utf-16"), "(?i)utf-8"),
    ],
)
def test_a_csv_that_would_be_misread_is_refused(project, content, message):
    assert re.search(message, project.run("files", project.input("people.csv", content), fails=True))


def test_keys_and_relationships_of_files(project):
    folder = project.input("data/people.csv", PEOPLE).parent
    project.input("data/visits.csv", "person_id,visit_no,room\n1,1,a\n1,2,b\n2,1,c\n")
    project.input("data/log.csv", "text,person_id\nx,9\nx,9\n")
    duckdb.sql(f"copy (select 'a' as label, 1.5::float as size, 2 as keeper) to '{folder}/rooms.parquet'")
    printed = project.run("files", folder, "--key", "rooms=label", "--foreign-key", "rooms.keeper=people")
    assert project.model()["links"] == {
        "room_person": {"hubs": ["room", "person"], "driving_key": "room"},
        "visit": {"hubs": ["person"], "dependent_keys": ["visit_no"], "effectivity": True},
    }
    assert project.tables()["rooms"]["columns"] == {"label": "string", "size": "float", "keeper": "int"}
    assert "visits: its key is taken to be person_id, visit_no" in printed and "log: skipped" in printed


DBT_SOURCES = """
version: 2
sources:
  - name: shop
    database: "{{ env_var('RAW') }}"
    schema: raw_shop
    tables:
      - name: customers
        identifier: tbl_customer
        description: People {{ doc('x') }}
        config: {loaded_at_field: synced}
        columns:
          - {name: email, data_type: varchar(80), tests: [unique]}
          - {name: id, data_type: bigint, data_tests: [unique, not_null]}
      - name: orders
        columns:
          - {name: id, data_type: int, constraints: [{type: primary_key}]}
          - name: customer_id
            data_tests:
              - relationships: {arguments: {to: "source('shop', 'customers')", field: id}}
          - name: shop_id
            tests:
              - relationships: {to: ref('shops'), field: id}
      - name: lines
        tests:
          - dbt_utils.unique_combination_of_columns: {combination_of_columns: [order_id, line]}
        constraints:
          - {type: foreign_key, columns: [order_id], to: "source('shop', 'orders')", to_columns: [id]}
        columns: [{name: order_id, data_type: int}, {name: line, data_type: int}]
      - name: drafts
        columns: [{name: id, tests: [{unique: {config: {where: live}}}]}]
"""


def test_dbt_sources(project):
    types = project.input("types.sql", "create table orders (id int, customer_id bigint, total decimal(9,2));")
    printed = project.run("dbt", project.input("other/sources.yml", DBT_SOURCES).parent, "--ddl", types)
    tables = project.tables()
    assert project.model()["sources"]["erp"]["schema"] == "raw_shop"
    assert tables["tbl_customer"].items() >= {"keys": {"tbl_customer": "id"}, "loaded_at": "synced"}.items()
    assert tables["orders"]["columns"] == {
        "id": "int",
        "customer_id": "bigint",
        "shop_id": "string",
        "total": "decimal(9,2)",
    }
    assert list(project.model()["links"]) == ["order_tbl_customer", "line"]
    for note in ("'database' is Jinja", "ref('shops') is no table", "drafts: skipped", "want of a type: shop_id"):
        assert note in printed


def test_a_dbt_source_is_not_declared_twice(project):
    (project.folder / "models").mkdir()
    (project.folder / "models" / "sources.yml").write_text(DBT_SOURCES)
    assert "--source shop_raw" in project.run("dbt", project.folder, source="shop", fails=True)
    assert "Did you mean 'shop'" in project.run("dbt", project.folder, "--dbt-source", "shp", fails=True)


def test_a_source_in_other_model_paths_is_not_declared_twice(project):
    settings = project.folder / "dbt_project.yml"
    settings.write_text(settings.read_text() + "model-paths: [transform]\n")
    project.input("project/transform/sources.yml", DBT_SOURCES)
    assert "--source shop_raw" in project.run("dbt", project.folder, source="shop", fails=True)
    assert "--source shop_raw" in project.ddl("create table orders (id int primary key);", source="shop", fails=True)


PACKAGE_SOURCES = """
sources:
  - name: desk
    schema: "{{ var('desk_schema', 'desk') }}"
    database: "{% if target.type != 'spark' %}{{ var('desk_database', target.database) }}{% endif %}"
    loader: a tool
    config: {loaded_at_field: _fivetran_synced}
    tables:
      - name: ticket
        identifier: "{{ var('ticket_identifier', 'tickets') }}"
        columns:
          - {name: id}
          - {name: "no", description: "{{ doc('number') }}"}
          - {name: no, data_type: int, tests: [accepted_values]}
          - {name: _fivetran_synced}
          - {name: _fivetran_deleted}
      - name: agent
        loaded_at_field: null
        columns: [{name: agent_id}]
      - name: chat
        config: {enabled: "{{ var('using_chat', False) }}"}
        columns: [{name: id}]
      - name: stats
        columns: [{name: id}, {name: _fivetran_id}]
"""


def test_the_sources_of_a_package_with_vars_and_without_types_or_keys(project):
    project.input("package/dbt_project.yml", "name: package\nvars: {package: {desk_schema: landed}}")
    project.input("package/models/docs.md", "{% docs number %}\nAs printed.\n{% enddocs %}")
    printed = project.run("dbt", project.input("package/models/src.yml", PACKAGE_SOURCES))
    source, tables = project.model()["sources"]["erp"], project.tables()
    assert (source["schema"], "catalog" in source, list(tables)) == ("landed", False, ["tickets", "agent"])
    assert tables["tickets"]["columns"] == {
        "id": "string",
        "no": {"type": "int", "description": "As printed."},
        "_fivetran_synced": "timestamp",
        "_fivetran_deleted": "boolean",
    }
    assert (tables["tickets"]["delivery"], tables["agent"]["delivery"]) == ("upserts", "snapshot")
    for note in ("taken to be agent_id", "chat: skipped, as the dbt", "stats: skipped", "accepted_values, loader"):
        assert note in printed


def test_keys_of_a_dump_reach_the_tables_where_they_have_landed(project):
    listed = "sources: [{name: crm, schema: landing, tables: [{name: town}, {name: shop}]}]"
    dump = """create table public.town (id int, code text unique); create table other.town (id int primary key;
        create table public.shop (id int primary key, town text references public.town (code));"""
    types = ["--ddl", project.input("dump.sql", dump), "--dialect", "postgres"]
    assert "skipped 'create table other.town'" in project.run("dbt", project.input("src.yml", listed), *types)
    assert project.tables()["shop"]["keys"] == {"shop": "id", "town": "town"}
