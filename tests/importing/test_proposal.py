"""From tables and keys to hubs, links and satellites."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.importing.project import ImportProject
from vaultdbt.importing.naming import singular

SHOP = """
create table customers (id int primary key, email text, name text, referred_by int references customers);
create table products (sku text primary key);
create table orders (company text, order_no int, ship_to_id int references customers,
    bill_to_customer_id int references customers, primary key (company, order_no));
create table order_lines (line_no int, order_no int, company text, sku text references products, quantity int,
    primary key (company, order_no, line_no), foreign key (order_no, company) references orders (order_no, company));
create table favourites (customer_id int references customers, sku text references products,
    primary key (customer_id, sku));
create table log (message text);
create table alerts (id int primary key, message text references log (message));
"""


def test_each_shape_of_table(project):
    printed = project.ddl(SHOP)
    model, tables = project.model(), project.tables()
    assert model["hubs"] == {
        "customer": {"key": "id"},
        "product": {"key": "sku"},
        "order": {"key": ["company", "order_no"]},
        "alert": {"key": "id"},
    }
    assert model["links"] == {
        "customer_referred_by": {
            "hubs": {"customer": "customer", "referred_by_customer": "customer"},
            "driving_key": "customer",
        },
        "order_ship_to_customer": {"hubs": {"order": "order", "ship_to_customer": "customer"}, "driving_key": "order"},
        "order_bill_to_customer": {"hubs": {"order": "order", "bill_to_customer": "customer"}, "driving_key": "order"},
        "order_line": {
            "hubs": ["order", "product"],
            "dependent_keys": ["line_no"],
            "driving_key": ["order", "line_no"],
        },
        "favourite": {"hubs": ["customer", "product"], "effectivity": True},
    }
    assert tables["customers"]["satellites"] == {"customer_erp": {"parent": "customer", "columns": ["email", "name"]}}
    assert tables["order_lines"]["keys"]["order"] == ["company", "order_no"]  # the parent's order, not the child's
    assert tables["order_lines"]["satellites"] == {"order_line_erp": {"parent": "order_line", "columns": ["quantity"]}}
    assert "satellites" not in tables["favourites"]
    assert "log" not in tables and "log: skipped, as it has no key" in printed
    assert "alerts: no link for message -> log" in printed
    assert tables["alerts"]["satellites"]["alert_erp"]["columns"] == ["message"]
    assert project.model_file.read_text().startswith("# yaml-language-server: $schema=../vault.schema.json\n")


def test_a_line_item_that_is_referred_to_is_a_hub(project):
    project.ddl(
        SHOP
        + "create table r (id int primary key, c text, o int, l int, foreign key (c, o, l) references order_lines);"
    )
    assert project.model()["hubs"]["order_line"] == {"key": ["company", "order_no", "line_no"]}
    assert project.tables()["r"]["keys"]["order_line"] == ["c", "o", "l"]


def test_a_flagged_key_is_never_hashed_from_a_surrogate(project):
    dated = SHOP.replace("bill_to_customer_id int", "_loaded_at timestamp, bill_to_customer_id int")
    printed = project.ddl(dated, "--key", "customers=EMAIL", "--key", "log=message")
    tables = project.tables()
    assert project.model()["hubs"]["customer"] == {"key": "email"}
    assert "id" in tables["customers"]["satellites"]["customer_erp"]["columns"]
    assert tables["favourites"]["keys"]["customer"] in tables["favourites"]["derived"]
    assert "orders: no link for ship_to_id -> customers" in printed and "links" not in tables["orders"]
    assert tables["alerts"]["links"] == ["alert_log"]


def test_a_flagged_foreign_key_refers_to_the_flagged_key_unless_it_names_columns(project):
    script = "create table a (id int primary key, code text); create table b (id int primary key, x text, y int);"
    project.ddl(script, "--key", "a=code", "--foreign-key", "b.x=a", "--foreign-key", "b.y=a.id")
    assert project.tables()["b"]["keys"] == {"b": "id", "x_a": "x", "y_a": "y_a_code"}
    assert "select id as _match_1, code as _found" in project.tables()["b"]["derived"]["y_a_code"]["sql"]


@pytest.mark.parametrize(
    ("columns", "loaded_at", "deleted_when"),
    [
        ("_fivetran_synced timestamptz, _fivetran_deleted bool", "_fivetran_synced", "_fivetran_deleted"),
        ("_airbyte_raw_id text, _airbyte_extracted_at timestamptz", "_airbyte_extracted_at", None),
        ("_airbyte_emitted_at timestamptz, _ab_cdc_deleted_at text", "_airbyte_emitted_at", "_ab_cdc_deleted_at"),
        ("_ingest_timestamp timestamp, _source_file text", "_ingest_timestamp", None),
        ("__source_ts_ms bigint, __op text", "_loaded_at", "__op"),
    ],
)
def test_load_dates_of_ingestion_tools(project, columns, loaded_at, deleted_when):
    project.ddl(f"create table t (id int primary key, name text, {columns});")
    table = project.tables()["t"]
    assert table["loaded_at"] == loaded_at
    assert table.get("delivery") == ("upserts" if loaded_at == "_fivetran_synced" else None)
    assert deleted_when in table["deleted_when"] if deleted_when else "deleted_when" not in table
    assert table["satellites"]["t_erp"]["columns"] == ["name"]


def test_without_a_load_date_a_table_is_a_snapshot(project):
    script = (
        "create table a (id int primary key, seen date); create table b (id int, seen date, primary key (id, seen));"
    )
    project.ddl(script, "--loaded-at", "b=seen")
    assert project.tables()["a"]["delivery"] == "snapshot"
    assert project.tables()["b"]["loaded_at"] == "seen" and project.tables()["b"]["keys"] == {"b": "id"}


def test_a_second_source_shares_a_hub_only_when_told(project):
    project.ddl(SHOP)
    crm = "create table orders (order_no int, company text, primary key (order_no, company));"
    assert "--hub orders=order" in project.ddl(crm, source="web")
    assert list(project.model("web")["hubs"]) == ["web_order"]
    project.ddl(crm, "--hub", "orders=order", source="crm")
    assert "hubs" not in project.model("crm")
    assert project.tables("crm")["orders"]["keys"] == {"order": ["company", "order_no"]}
    assert "Flag matching columns" in project.ddl(crm, "--hub", "orders=customer", source="x", fails=True)


def test_a_hub_may_wait_for_its_first_table(project):
    project.write("model.yml", "hubs: {party: {key: party_no}}")
    assert "nothing feeds hub 'party'" in project.ddl(SHOP, fails=True)
    project.ddl(SHOP, "--hub", "customers=party")
    assert project.tables()["orders"]["keys"]["ship_to_party"] == "ship_to_id"


def test_where_the_tables_lie(project):
    project.ddl("create table public.a (id int primary key);", source="one")
    assert "schema" not in project.model("one")["sources"]["one"]
    project.ddl("create table c.s.a (id int primary key);", dialect="databricks", source="two")
    assert project.model("two")["sources"]["two"].items() >= {"catalog": "c", "schema": "s"}.items()
    script = "create table x.t (id int primary key); create table y.t (id int primary key, x int references x.t);"
    project.ddl(script)
    assert project.model()["sources"]["erp"]["schema"] == "x"
    assert project.tables()["y_t"].items() >= {"identifier": "t", "schema": "y"}.items()
    assert "has all of it" in project.ddl(script)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--key", "custmers=id"], "Did you mean 'customers'?"),
        (["--key", "customers=emial"], "Did you mean 'email'?"),
        (["--key", "customers"], "write it as TABLE=COLUMN"),
        (["--table", "nothing*"], "no table has such a name"),
        (["--loaded-at", "customers=id"], "customers.id is a int"),
        (["--foreign-key", "orders=customers"], "write it as TABLE.COLUMN"),
        (["--hub", "customers=a b"], "no free name"),
        (["--ik-name", "{tabel}_bk"], "can use only {table}"),
        (["--ik-separator", "x"], "a separator is 1 to 8 punctuation marks"),
    ],
)
def test_a_wrong_option_names_its_cause(project, options, message):
    assert message in project.ddl(SHOP, *options, fails=True)


def test_too_many_tables_are_refused(project):
    script = "".join(f"create table t{number} (id int primary key);" for number in range(2501))
    assert "2,500 tables at most" in project.ddl(script, fails=True)


def test_a_source_name_is_no_path(project):
    assert "cannot be part of" in project.ddl(SHOP, source="../erp", fails=True)


def test_integration_keys_are_off_by_default_and_layered(project):
    project.ddl(SHOP, source="plain")
    assert "integration_key" not in project.model_file.with_stem("plain").read_text()
    project.input("shared.yml", "integration_keys: {enabled: true, separator: '~', width: 30, name: '{hub}_ik'}")
    project.write("model.yml", "settings: {extends: ../../shared.yml, integration_keys: {width: 40, separator: '#'}}")
    script = "create table parts (id int primary key);"
    project.ddl(script, "--ik-separator", "^", "--ik-prefix")
    first = {"key": "id", "prefixed": True, "integration_key": {"name": "part_ik", "separator": "^", "width": 40}}
    assert project.model()["hubs"] == {"part": first}

    project.write("model.yml", "settings: {integration_keys: {enabled: true, foreign: true}}")
    project.ddl(script + "create table bins (id int primary key);")
    second = {"key": "id", "integration_key": {"name": "bins_bk", "separator": "||", "foreign": True}}
    assert project.model()["hubs"] == {"part": first, "bin": second}
    project.ddl("create table rooms (id int primary key);", "--no-integration-keys", source="off")
    assert project.model("off")["hubs"] == {"room": {"key": "id"}}


def test_plurals():
    pairs = "statuses:status addresses:address categories:category boxes:box status:status warehouses:warehouse"
    assert all(singular(pair.split(":")[0]) == pair.split(":")[1] for pair in pairs.split())


AWKWARD = st.sampled_from(
    [
        *("no", "on", "null", "010", "select", "a", "a_b", "b", "as", "A b", "größe", "名前", "{{ x }}", "a: b", "#"),
        *("load_date", "hashdiff", "a_hk", "b_hk", "_is_x", "hub_a", "link_a_b", "a_erp", "a_effectivity", "x'y"),
    ]
)


@st.composite
def schemas(draw):
    names = draw(st.lists(AWKWARD, min_size=1, max_size=5, unique=True))
    columns = {name: draw(st.lists(AWKWARD, min_size=2, max_size=5, unique=True)) for name in names}
    widths = {name: draw(st.integers(1, 2)) for name in names}

    def listed(words):
        return ", ".join(f'"{word}"' for word in words)

    statements = []
    for name in names:
        parts = [*(f'"{c}" int' for c in columns[name]), f"primary key ({listed(columns[name][: widths[name]])})"]
        for parent in draw(st.lists(st.sampled_from(names), max_size=3)):
            own = draw(st.permutations(columns[name]))[: widths[parent]]
            parts.append(f'foreign key ({listed(own)}) references "{parent}"')
        statements.append(f'create table "{name}" ({", ".join(parts)});')
    return statements


@settings(max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
@given(schemas())
def test_any_names_and_keys_give_a_valid_model_that_a_second_import_leaves_alone(tmp_path_factory, statements):
    project = ImportProject(tmp_path_factory.mktemp("drawn"))
    project.ddl(statements[0])
    project.ddl("\n".join(statements))
    assert len(project.tables()) == len(statements)
    before = project.files()
    project.ddl("\n".join(statements))
    assert project.files() == before
    project.ddl("\n".join(statements), source="twin")


def test_a_key_loses_only_what_tells_its_versions_apart(project):
    printed = project.ddl(
        """create table stats (day date, _fivetran_id text, _fivetran_synced timestamp, primary key (day, _fivetran_id));
        create table tags (_sdc_source_key_id int, _sdc_level_0_id int, _sdc_batched_at timestamp,
            unique (_sdc_source_key_id, _sdc_level_0_id, _sdc_batched_at));
        create table accounts (id int, name text, _fivetran_start timestamp, _fivetran_active boolean,
            _fivetran_synced timestamp, primary key (id, _fivetran_start));"""
    )
    tables = project.tables()
    assert [table["keys"] for table in tables.values()] == [
        {"stat": ["day", "_fivetran_id"]},
        {"tag": ["_sdc_source_key_id", "_sdc_level_0_id"]},
        {"account": "id"},
    ]
    assert tables["accounts"]["sequence_by"] == tables["accounts"]["satellites"]["account_erp"]["effective_from"]
    assert "its key is id, as _fivetran_start only tells" in printed and "_fivetran_active" in printed


def test_a_table_of_foreign_keys_without_a_key_is_a_link(project):
    printed = project.ddl(
        """create table shops (id int primary key); create table items (code text not null, label text);
        create table sales (shop int references shops, item text references items (code), sold_on date not null,
            till_no int, amount numeric(9,2));"""
    )
    sale = {"hubs": ["shop", "item"], "dependent_keys": ["sold_on", "till_no"], "effectivity": True}
    assert project.model()["links"] == {"sale": sale}
    assert project.tables()["sales"]["satellites"] == {"sale_erp": {"parent": "sale", "columns": ["amount"]}}
    assert "a link of (shop, item, sold_on, till_no)" in printed and "code, which others refer to" in printed
