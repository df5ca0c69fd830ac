"""What an import writes beyond plain keys, proved by the rows that it loads."""

import hashlib
from datetime import datetime
from decimal import Decimal

import duckdb
import pytest

from tests.importing.turbovault_samples import TYPES, save_workbook
from vaultdbt.problems import UserError

pytestmark = pytest.mark.slow


def test_integration_keys_are_what_is_hashed_and_children_carry_the_same(imported):
    imported.sql(
        """create schema erp; use erp;
        create table customers (company text, no text, name text, primary key (company, no));
        create table orders (company text, no int, ship_to_no text, bill_to_no text, primary key (company, no),
            foreign key (company, ship_to_no) references customers (company, no),
            foreign key (company, bill_to_no) references customers (company, no));
        insert into customers values ('ch', ' a~1 ', 'Ann');
        insert into orders values ('ch', 7, ' a~1 ', null);"""
    )
    options = ["--ik-separator", "~", "--ik-prefix", "--ik-width", "16", "--ik-foreign"]
    imported.run("databricks", "erp", "--target", "local", *options)  # through the project's dbt profile
    imported.load()
    key = r"ERP~CH~A\~1".ljust(16)
    assert imported.sql("select customers_bk from stg_erp_customers") == [(key,)]
    assert imported.sql("select customer_hk from $hub_customer") == [(hashlib.sha256(key.encode()).digest(),)]
    foreign = imported.sql("select orders_bk, ship_to_customers_bk, bill_to_customers_bk from stg_erp_orders")
    assert foreign == [("ERP~CH~7".ljust(16), key, None)]  # (ch, NULL) is no customer


def test_files_load_with_a_flagged_key_and_again_after_they_change(imported):
    people = imported.input(
        "data/people.csv", "id;E-Mail;zip;load_date\n1;ann@example.org;0171;x\n2;bob@example.org;3;y\n"
    )
    orders = people.with_name("orders.parquet")
    duckdb.sql(f"copy (select 1 as id, 2 as person_id, 9.5::decimal(9,2) as total) to '{orders}'")
    imported.run("files", people.parent, "--key", "people=E-Mail")
    imported.load()
    buyers = """select id, e_mail from $link_order_person
        join $hub_order using (order_hk) join $hub_person using (person_hk)"""
    assert imported.sql(buyers) == [("1", "BOB@EXAMPLE.ORG")]
    assert imported.rows("select id, zip, source_load_date from $sat_person_erp") == [(1, "0171", "x"), (2, "3", "y")]

    duckdb.sql(f"copy (select 1 as id, 2 as person_id, 9.5::decimal(9,2) as total, 'rush' as \"a note\") to '{orders}'")
    imported.run("files", people.parent)
    imported.load()
    versions = imported.sql("select total, a_note from $sat_order_erp order by load_date")
    assert versions == [(Decimal("9.5"), None), (Decimal("9.5"), "rush")]

    people.write_text(people.read_text() + "2;cy@example.org;4;z\n")
    with pytest.raises(UserError, match="gives more than one E-Mail"):
        imported.load()


def test_change_events_awkward_names_and_jinja_in_comments(imported):
    script = """
        create table "Order Details" ("no" int primary key, "größe {{ x }}" text, "select" text,
            __ts_ms bigint, __lsn bigint, __deleted text);
        comment on table "Order Details" is '{{ 1 / 0 }} {% raw %} it''s';
        create table synced (id int primary key, name text, _fivetran_synced timestamp, _fivetran_deleted boolean);"""
    imported.ddl(script)
    imported.sql(
        f"""create schema erp; use erp; {script.replace(" primary key", "")};
        insert into "Order Details" values (1, 'a', 's', 1767225600000, 1, 'false'),
            (1, 'b', 's', 1767225600000, 2, 'false'), (1, null, null, 1767312000000, 3, 'true');
        insert into synced values (1, 'a', '2026-01-01', false), (1, 'a', '2026-01-02', false),
            (1, 'a', '2026-01-03', true);"""
    )
    imported.load()
    first, second, third = (datetime(2026, 1, day) for day in (1, 2, 3))
    versions = imported.sql("select load_date, grosse_x, is_deleted from $sat_order_detail_erp order by load_sequence")
    assert versions == [(first, "a", False), (first, "b", False), (second, None, True)]
    assert imported.rows("select load_date, is_deleted from $sat_synced_erp") == [(first, False), (third, True)]


def test_a_duckdb_file_loads_once_it_is_attached_as_the_import_says(imported):
    path = imported.inputs / "shop.duckdb"
    with duckdb.connect(path) as connection:
        connection.execute("create table items (id int primary key, tags text[]); insert into items values (1, ['a'])")
    attach = imported.run("duckdb", path).splitlines()[0].partition("profiles.yml: ")[2]
    profiles = imported.folder / "profiles.yml"
    profiles.write_text(profiles.read_text().replace("type: duckdb", f"type: duckdb\n      {attach}"))
    imported.load()
    assert imported.sql("select id, tags from $hub_item join $sat_item_erp using (item_hk)") == [("1", ["a"])]


def test_a_turbovault_workbook_with_types_from_the_warehouse(imported):
    imported.sql(
        f"""create schema erp; use erp; {TYPES};
        insert into customers values (1, 'n', 'c1', 'Ann', '2026-01-01'), (2, 's', 'c2', 'Bob', '2026-01-01');
        insert into orders values (7, 1, 1, 's', 'c2', 9.5);
        insert into phones values ('n', 'c1', 'home', '1'), ('n', 'c1', 'work', '2');
        insert into countries values ('ch', 'Switzerland');"""
    )
    imported.run("turbovault", save_workbook(imported.inputs / "vault.xlsx"), "--warehouse")
    imported.load()
    parties = """select buyer.cust_no, payer.cust_no, line from $link_order_line
        join $hub_customer buyer on buyer.customer_hk = buyer_hk
        join $hub_customer payer on payer.customer_hk = payer_hk"""
    assert imported.sql(parties) == [("C1", "C2", "1")]
    assert imported.sql("select amount from $link_charge") == [(Decimal("9.5"),)]
    assert imported.rows("select kind, number from $sat_customer_phones") == [("home", "1"), ("work", "2")]
    assert imported.sql("select code, name from sat_country_current") == [("CH", "Switzerland")]


def test_an_untidy_csv_and_a_history_table_load(imported):
    notes = imported.input("notes.csv", 'id,note\r\n1,"two\r\n  \nlines"\n   \r\n2,"5"" pipe"\r3,c\n')
    script = """create schema erp; create table erp.accounts (id text, name text, _fivetran_start timestamp,
        _fivetran_active boolean, _fivetran_synced timestamp, primary key (id, _fivetran_start));"""
    imported.sql(
        f"""{script} insert into erp.accounts values
        ('a', 'Old', '2026-01-01', false, '2026-01-03'), ('a', 'New', '2026-01-02', true, '2026-01-03')"""
    )
    imported.ddl(script)
    imported.run("files", notes, source="desk")
    imported.load()
    assert imported.rows("select note from $sat_note_desk") == [('5" pipe',), ("c",), ("two\r\n  \nlines",)]

    # A new version closes the one before, which is then synced again.
    imported.sql(
        """update erp.accounts set _fivetran_active = false, _fivetran_synced = '2026-01-05' where name = 'New';
        insert into erp.accounts values ('a', 'Newer', '2026-01-04', true, '2026-01-05')"""
    )
    notes.write_bytes(notes.read_bytes() + b" \r\n4,d")
    imported.load()
    versions = imported.sql("select name from $sat_account_erp order by load_date, load_sequence")
    assert versions == [("Old",), ("New",), ("Newer",)]
    assert imported.sql("select count(*), max(note) filter (note < 'e') from $sat_note_desk") == [(4, "d")]
