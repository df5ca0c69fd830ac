"""A small model with every kind of stored table, for tests about how runs go."""

from integration_tests.harness.project import day, read_yaml

TABLES = [
    "hub_customer",
    "hub_order",
    "link_buyer",
    "sat_customer",
    "sat_order",
    "sat_buyer_effectivity",
    "pit_customer",
]
_MODEL = """
hubs: {customer: {key: customer_no}, order: {key: order_no}}
links: {buyer: {hubs: [order, customer], driving_key: order}}
pits: {customer: {anchor: customer, start: 2026-01-01, end: 2026-01-05}}
sources:
  crm:
    tables:
      customers:
        loaded_at: loaded
        delivery: snapshot
        columns: {customer_no: string, loaded: timestamp, name: string, points: int}
        keys: {customer: customer_no}
        satellites: {customer: {parent: customer, columns: [name, points], views: [current]}}
  erp:
    tables:
      orders:
        loaded_at: loaded
        columns: {order_no: string, loaded: timestamp, customer_no: string, status: string}
        keys: {order: order_no, customer: customer_no}
        links: [buyer]
        satellites: {order: {parent: order, columns: [status]}}
"""
DELIVERIES = {
    1: {"customers": [["C1", "Ann", 1], ["C2", "Bob", 2]], "orders": [["O1", "C1", "open"]]},
    2: {"customers": [["C1", "Anne", 1], ["C3", "Cy", 3]], "orders": [["O1", "C2", "paid"], ["O2", "C4", "open"]]},
    3: {"customers": [["C1", "Ann", 1], ["C2", "Bob", 2]], "orders": [["O1", "C1", "open"], ["O3", "C3", "open"]]},
}


def model():
    return read_yaml(_MODEL)


def deliver(project, *days, only=None):
    for number in days:
        for table, rows in DELIVERIES[number].items():
            if only in (None, table):
                project.deliver(table, [[key, day(number), *rest] for key, *rest in rows])


def loaded(project, *days, model_=None):
    project.define(model_ or model())
    deliver(project, *days)
    project.dbt("run")
    return project
