"""What only Delta has: its change feed, restores, and clashes between writers."""

import re
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlparse

import pytest

from integration_tests import shop
from integration_tests.harness.project import day, read_yaml

STREAM = """
hubs: {order: {key: order_no}, customer: {key: customer_no}}
links: {buyer: {hubs: [order, customer], driving_key: order}}
sources: {erp: {tables: {orders: {
  delivery: change_feed, columns: {order_no: string, customer_no: string, status: string},
  keys: {order: order_no, customer: customer_no}, links: [buyer],
  satellites: {order: {parent: order, columns: [status]}}}}}}
"""
PARTS = """
hubs: {item: {key: code}}
sources: {erp: {tables: {items: {
  delivery: snapshot, snapshot_by: day, loaded_at: loaded, columns: {code: string, name: string, loaded: timestamp},
  keys: {item: code}, satellites: {item: {parent: item, columns: [name]}}}}}}
"""


class Orders:
    """A source table with a change feed. On DuckDB, this writes the rows that Delta would."""

    def __init__(self, project):
        self.project, self.rows, self.version = project, {}, 0

    def commit(self, **rows):
        """Each order's new customer and status, or None to delete it."""
        self.version += 1
        if self.project.engine.dialect == "duckdb":
            for key, row in rows.items():
                kinds = ("update_preimage", "update_postimage") if row and key in self.rows else ("delete", "insert")
                for image, kind in zip((self.rows.get(key), row), kinds, strict=True):
                    self.project.deliver(
                        "orders", [[key, *image, kind, self.version, day(self.version)]] if image else []
                    )
        else:
            values = ", ".join(
                f"('{key}', '{(row or '  ')[0]}', '{(row or '  ')[1]}', {not row})" for key, row in rows.items()
            )
            self.project.sql(
                f"merge into $orders o using (select * from values {values} as v (k, c, s, gone)) n on order_no = k"
                " when matched and gone then delete when matched then update set customer_no = c, status = s"
                " when not matched then insert (order_no, customer_no, status) values (k, c, s)"
            )
        self.rows = {key: row for key, row in (self.rows | rows).items() if row}


def statuses(project):
    found = {}
    for key, status in project.sql(
        "select order_no, status from $sat_order s join $hub_order using (order_hk) where order_no <> '' order by s.load_date"
    ):
        found.setdefault(key, []).append(status)
    return found


def buyers(project):
    return project.sql(
        "select order_no, customer_no, is_deleted from $sat_buyer_effectivity s join $link_buyer using (buyer_hk)"
        " join $hub_order using (order_hk) join $hub_customer using (customer_hk)"
        " where order_no <> '' order by order_no, s.load_date, is_deleted desc"
    )


def test_a_change_feed_streams_into_links_and_satellites(project):
    project.define(STREAM)
    orders = Orders(project)
    orders.commit(O1=("C1", "open"), O2=("C1", "open"))
    project.dbt("run")
    orders.commit(O1=("C2", "open"))
    orders.commit(O1=("C2", "paid"), O2=None, O3=("C1", "open"))
    orders.commit(O1=("C1", "open"))
    project.dbt("run")
    assert statuses(project) == {"O1": ["open", "paid", "open"], "O2": ["open", None], "O3": ["open"]}
    assert [row[1:] for row in buyers(project) if row[0] != "O3"] == [
        *[("C1", False), ("C1", True), ("C2", False), ("C2", True), ("C1", False)],
        *[("C1", False), ("C1", True)],
    ]
    ledger = project.contents("vault_ledger")
    assert project.dbt("run").messages["stg_erp_orders"] == "nothing new"
    assert project.contents("vault_ledger") == ledger


@pytest.mark.engines("spark")
def test_an_expired_change_feed_fails_clearly_and_can_go_on_from_a_full_read(project):
    model = read_yaml(STREAM)
    del model["links"], model["hubs"]["customer"], model["sources"]["erp"]["tables"]["orders"]["links"]
    del model["sources"]["erp"]["tables"]["orders"]["keys"]["customer"]
    project.define(model)
    orders = Orders(project)
    orders.commit(O1=("C1", "open"), O2=("C1", "open"))
    project.dbt("run")
    orders.commit(O1=("C1", "paid"), O2=None)
    project.sql("alter table $orders set tblproperties (delta.checkpointInterval = 1)")
    orders.commit(O3=("C1", "open"))
    # What log retention does after thirty days.
    log = Path(urlparse(project.sql("describe detail $orders")[0][4]).path) / "_delta_log"
    for version in range(4):
        for file in log.glob(f"{version:020}.*"):
            file.unlink()
    failure = project.dbt("run", may_fail=True).failures["stg_erp_orders"]
    assert re.search("after version 1 has expired.*vault_accept_gaps: erp.orders", failure)
    project.dbt("run", vault_accept_gaps="erp.orders")
    assert statuses(project) == {"O1": ["open", "paid"], "O2": ["open", None], "O3": ["open"]}


@pytest.mark.engines("spark")
def test_a_change_feed_knows_its_table_and_its_retention(project):
    model = read_yaml(STREAM)
    table = model["sources"]["erp"]["tables"]["orders"]
    del model["links"], model["hubs"]["customer"], table["links"], table["keys"]["customer"]
    project.define(model)
    orders = Orders(project)
    orders.commit(O1=("C1", "open"))
    project.dbt("run")
    orders.commit(O1=("C1", "paid"))
    retention = "alter table $orders set tblproperties (delta.deletedFileRetentionDuration = 'interval 1 {}')"
    project.sql(retention.format("second"))
    time.sleep(1)  # the unread commit must be older than that
    assert (
        "raise its delta.deletedFileRetentionDuration" in project.dbt("run", may_fail=True).failures["stg_erp_orders"]
    )
    project.sql(retention.format("week"))
    project.dbt("run")
    assert statuses(project) == {"O1": ["open", "paid"]}

    project.sql("drop table $orders")
    del project.source_columns["orders"]
    project.provide(model)
    for number in range(5):  # past the version that was loaded
        orders.commit(O2=("C1", f"step {number}"))
    assert "the table was replaced" in project.dbt("run", may_fail=True).failures["stg_erp_orders"]
    project.dbt("run", vault_accept_gaps="erp.orders")
    assert statuses(project) == {"O1": ["open", "paid", None], "O2": ["step 4"]}


@pytest.mark.engines("spark")
def test_the_log_of_a_delta_source_spares_scans_and_hides_no_change(project):
    def scans_of_a_run():
        project.engine.wire.log.clear()
        project.dbt("run", vault_accept_corrections=True)
        return [sql for sql, _ in project.engine.wire.log if sql.startswith("select slot, min(micros)")]

    project.variables["vault_shortcuts"] = "always"
    customers_only(project)
    shop.deliver(project, 1, only="customers")
    project.dbt("run")
    assert not scans_of_a_run()
    project.sql("insert into $customers (customer_no, loaded, name) values ('C9', timestamp '2026-01-05', 'Nine')")
    project.sql("optimize $customers")
    (scan,) = scans_of_a_run()
    assert "as all_rows" in scan  # old rows are not read
    assert not re.search(r"FileScan.*PushedFilters: \[\]", project.engine.run(f"explain {scan}")[0][0])
    rows = "('C8', timestamp '2026-01-03', 'Late'), ('C7', timestamp '2026-01-06', 'Seven')"
    project.sql(f"insert into $customers (customer_no, loaded, name) values {rows}")
    assert "0 as hash_1" in scans_of_a_run()[1]  # beside a late row, the old ones are only counted
    project.sql("update $customers set name = 'Mended' where loaded < timestamp '2026-01-02'")
    (scan,) = scans_of_a_run()
    assert "0 as hash_1" not in scan
    assert {*project.sql("select name from $sat_customer")} == {("Mended",), ("Nine",), ("Late",), ("Seven",), (None,)}


@pytest.mark.engines("spark", "databricks")
def test_parts_appended_to_a_delta_source_join_their_snapshot(project):
    def load(rows):
        project.sql(f"insert into $items (code, loaded) values {rows}")
        project.dbt("run")
        return sorted(
            project.sql(
                "select code, day(s.load_date), is_deleted from $sat_item s join $hub_item using (item_hk) where code <> ''"
            )
        )

    project.variables["vault_shortcuts"] = "always"
    project.define(PARTS)
    load("('A', '2026-01-01 08:00'), ('B', '2026-01-01 08:00')")
    opened = [("A", 1, False), ("B", 1, False)]
    assert load("('A', '2026-01-02 08:00')") == [*opened, ("B", 2, True)]
    assert load("('B', '2026-01-02 09:00')") == opened  # later than every known row, yet no new snapshot


def customers_only(project):
    model = shop.model()
    project.define({"hubs": {"customer": model["hubs"]["customer"]}, "sources": {"crm": model["sources"]["crm"]}})


@pytest.mark.engines("spark", "databricks")
def test_a_restored_table_loads_again(project):
    customers_only(project)
    shop.deliver(project, 1, only="customers")
    project.dbt("run")
    version = project.sql("describe history $sat_customer limit 1")[0][0]
    shop.deliver(project, 2, only="customers")
    project.dbt("run")
    before = project.contents("sat_customer")
    project.sql(f"restore table $sat_customer to version as of {version}")
    project.dbt("run")
    assert project.contents("sat_customer") == before


@pytest.mark.engines("spark")
def test_two_loads_at_once_leave_no_duplicate_key(project):
    """Both runs planned the same insert. Sent together, one fails; sent after each other, the second adds nothing."""
    customers_only(project)
    log = project.engine.wire.log
    for days in ([1], [2]):
        shop.deliver(project, *days, only="customers")
        log.clear()
        project.dbt("run")
        for table in ("hub_customer", "sat_customer"):
            (insert,) = [sql for sql, _ in log if re.match(rf"insert into \S+`{table}`", sql)]
            once = project.contents(table)
            project.engine.run(insert)
            assert project.contents(table) == once
            project.sql(f"delete from ${table} where load_date = timestamp '{day(days[0])}'")
            together = threading.Barrier(2)

            def send(_, insert=insert, together=together):
                together.wait()
                try:
                    project.engine.run(insert)
                except Exception as error:
                    return str(error)

            with ThreadPoolExecutor(2) as pool:
                errors = list(filter(None, pool.map(send, range(2))))
            assert all("CONCURRENT" in text for text in errors) and len(errors) < 2
            assert project.contents(table) == once


@pytest.mark.engines("duckdb")
def test_on_duckdb_a_second_run_cannot_start(project):
    shop.loaded(project, 1)  # this process holds the database, as a running dbt would
    shop.deliver(project, 2)
    before = project.contents(*shop.TABLES)
    second = subprocess.run(
        [sys.executable, "-m", "dbt.cli.main", "run"], cwd=project.folder, capture_output=True, text=True
    )
    assert second.returncode != 0 and "lock" in second.stdout
    assert project.contents(*shop.TABLES) == before


@pytest.mark.engines("spark")
def test_a_load_scans_each_feed_a_fixed_number_of_times(project):
    """Spark copies an anti or semi join into each branch of a union, which would square the number of scans."""
    feed = {
        "loaded_at": "loaded",
        "columns": {"a": "string", "b": "string", "loaded": "timestamp"},
        "keys": {"a": "a", "b": "b"},
        "links": ["pair"],
        "satellites": {"a": {"parent": "a", "columns": ["b"]}},
    }
    tables = {f"feed_{n}": feed for n in range(3)}
    hubs, links = {"a": {"key": "a"}, "b": {"key": "b"}}, {"pair": {"hubs": ["a", "b"]}}
    project.define({"hubs": hubs, "links": links, "sources": {"erp": {"tables": tables}}})
    project.deliver("feed_0", [[f"A{n}", "B", day(2)] for n in range(40)])
    project.dbt("run", "--exclude", "hub_b")
    for number, name in enumerate(tables):
        project.deliver(name, [[f"late {number}", "B", day(1)]])
    project.engine.wire.log.clear()
    project.dbt("run", "--exclude", "hub_b")
    for table in ("hub_a", "link_pair", "sat_a"):
        (merge,) = [sql for sql, _ in project.engine.wire.log if re.match(rf"merge into \S+`{table}`", sql)]
        rows = re.search(r"using \((.*)\) as change", merge, re.S)[1]
        plan = project.engine.run(f"explain {rows}")[0][0]
        assert 1 <= len(re.findall(r"FileScan \S+ \S+feed_1\[", plan)) <= (8 if table == "sat_a" else 3), table


@pytest.mark.engines("spark")
def test_a_run_sends_five_statements_a_model_at_most_and_two_if_idle(project):
    shop.loaded(project, 1)
    log = project.engine.wire.log
    for days, most in (([2], 5), ([], 2)):
        shop.deliver(project, *days)
        log.clear()
        models = project.dbt("run", "--threads", "4").statuses
        assert len(log) <= most * len(models), [sql[:60] for sql, _ in log]
    counts = [sql for sql, _ in log if "count(*) from" in sql]
    assert len(counts) == 3  # of two stages and the PIT
    for sql in counts:
        assert not re.search(r"FileScan \S+ \S+\.(hub|link|sat|pit)_", project.engine.run(f"explain {sql}")[0][0])
