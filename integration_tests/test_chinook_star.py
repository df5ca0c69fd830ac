"""A star on Chinook (Luis Rocha, MIT), with invented changes, gives what SQL on the source tables gives."""

import csv
from datetime import datetime, timedelta

from integration_tests.harness.project import day

MODEL = """
hubs: {customer: {key: {customer_id: int}}, employee: {key: {employee_id: int}}, invoice: {key: invoice_id}, track: {key: track_id}}
references: {genre: {key: {genre_id: int}, columns: [name]}}
links:
  support: {hubs: [customer, employee], driving_key: customer}
  billing: {hubs: [invoice, customer], driving_key: invoice}
  line: {hubs: [invoice, track], dependent_keys: [invoice_line_id]}
  match: {hubs: {master: customer, duplicate: customer}, driving_key: duplicate}
dimensions:
  customer:
    hub: customer
    history: all
    track: [country]
    lookups: {rep: {link: support}}
    same_as: {link: match, master: master, duplicate: duplicate}
  track: {hub: track, lookups: {genre: {reference: genre}}}
  date: {calendar: {start: 2021-01-01, end: 2025-12-31}}
facts:
  sales:
    link: line
    satellites: [line, invoice]
    derived: {revenue: {sql: unit_price * quantity, type: "decimal(12,2)"}}
    dimensions: {customer: {as_of: invoice_date}, date: {on: invoice_date}, track: {}}
sources:
  chinook:
    tables:
      customer:
        loaded_at: loaded
        deleted_when: since is null
        columns: {loaded: timestamp, since: timestamp, customer_id: int, country: string, support_rep_id: int}
        keys: {customer: customer_id, employee: support_rep_id}
        links: [support]
        satellites: {customer: {parent: customer, columns: [country], effective_from: since}}
      matches:
        loaded_at: loaded
        columns: {loaded: timestamp, master: int, duplicate: int}
        keys: {master: master, duplicate: duplicate}
        links: [match]
      employee:
        loaded_at: loaded
        columns: {loaded: timestamp, employee_id: int, last_name: string}
        keys: {employee: employee_id}
        satellites: {employee: {parent: employee, all_except: []}}
      invoice:
        loaded_at: loaded
        columns: {loaded: timestamp, invoice_id: int, customer_id: int, invoice_date: timestamp}
        keys: {invoice: invoice_id, customer: customer_id}
        links: [billing]
        satellites: {invoice: {parent: invoice, all_except: [customer_id]}}
      invoice_line:
        loaded_at: loaded
        columns: {loaded: timestamp, invoice_line_id: int, invoice_id: int, track_id: int, unit_price: "decimal(10,2)", quantity: int}
        keys: {invoice: invoice_id, track: track_id}
        satellites: {line: {parent: line, all_except: []}}
      track:
        loaded_at: loaded
        columns: {loaded: timestamp, track_id: int, genre_id: int}
        keys: {track: track_id}
        satellites: {track: {parent: track, all_except: []}}
      genre:
        loaded_at: loaded
        columns: {loaded: timestamp, genre_id: int, name: string}
        keys: {genre: genre_id}
"""
STAR = """
select customer_id, country, rep_last_name, is_deleted or not is_current, genre_name, year, quarter, count(*), sum(revenue)
from $fact_sales join $dim_customer using (customer_sk) join $dim_track using (track_hk) join $dim_date using (date_sk)
group by all
"""
# The chains of duplicates are two steps long. Each customer's first row is older than all invoices.
SOURCE = """
with sales as (
    select invoice_line_id, coalesce(far.master, near.master, customer_id) as customer_id, invoice_date, track_id, unit_price * quantity as revenue
    from $invoice_line join $invoice using (invoice_id)
    left join $matches as near on near.duplicate = customer_id
    left join $matches as far on far.duplicate = near.master
),
moves as (
    select invoice_line_id, max(case when since <= invoice_date then since end) as since, bool_or(since is null or since > invoice_date) as is_past
    from sales join $customer using (customer_id) group by invoice_line_id
),
reps as (select customer_id, max_by(support_rep_id, loaded) as employee_id from $customer where since is not null group by customer_id)
select customer_id, country, last_name, is_past, name, year(invoice_date), quarter(invoice_date), count(*), sum(revenue)
from sales join moves using (invoice_line_id) join $customer using (customer_id, since)
join reps using (customer_id) join $employee using (employee_id) join $track using (track_id) join $genre using (genre_id)
group by all
"""


def test_the_star_reconciles_with_the_source(project, outside_data):
    tables, rows = project.define(MODEL)["sources"]["chinook"]["tables"], {}
    for name in tables.keys() - {"matches"}:
        with (outside_data / "chinook" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            given = [row | {"loaded": day(1), "since": datetime(2020, 1, 1)} for row in csv.DictReader(file)]
        rows[name] = [[row[column] for column in tables[name]["columns"]] for row in given]
        project.deliver(name, rows[name])
    for _, _, customer, _, rep in rows["customer"]:
        number, changes = int(customer), []
        if number % 2 == 0:  # moves, and gets another representative
            rep = int(rep) % 3 + 3
            changes.append([day(2), datetime(2023, 6, 1) + timedelta(days=9 * number), number, "Iceland", rep])
        if number % 3 == 0:  # the news of an earlier move comes later
            changes.append([day(3), datetime(2021, 6, 1) + timedelta(days=9 * number), number, "Peru", rep])
        if number % 7 == 0:  # leaves
            changes.append([day(4), None, number, None, None])
        project.deliver("customer", changes)
    project.deliver("matches", [[day(2), 6, 5], [day(2), 5, 4], [day(2), 14, 15]])
    project.dbt("build")
    found, expected = sorted(project.sql(STAR)), sorted(project.sql(SOURCE))
    assert found == expected
    assert sum(row[-2] for row in found) == len(rows["invoice_line"]) == 2240
    assert {"Iceland", "Peru"} < {row[1] for row in found} and not {4, 5, 15} & {row[0] for row in found}
