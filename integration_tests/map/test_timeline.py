"""The timeline gives the reason that the load had."""

import copy

import pytest
from playwright.sync_api import expect

from integration_tests.harness.project import day, read_yaml
from tests.map.models import content_of, mapped, run_map

pytestmark = pytest.mark.slow

DIGITS = "12345678901234567890123456789012345"
MODEL = read_yaml("""
hubs:
  item: {key: item_no}
  lot: {key: {plant: string, weight: "decimal(6,2)"}}
sources:
  erp:
    tables:
      counts:
        loaded_at: at
        on_bad_rows: quarantine
        columns: {id: int, at: timestamp, n: int}
        keys: {item: id}
        satellites:
          count: {parent: item, columns: [n]}
          counts: {parent: item, columns: [n], multi_active: true}
      phones:
        loaded_at: at
        snapshot_by: day
        columns: {id: int, at: timestamp, kind: string, phone: string}
        keys: {item: id}
        satellites:
          phones: {parent: item, columns: [kind, phone], multi_active: true}
      ranked:
        loaded_at: at
        deduplicate_by: {column: n, order: asc}
        columns: {id: int, at: timestamp, n: int, state: string, plant: string, weight: string}
        keys: {item: id, lot: [plant, weight]}
        satellites:
          ranked: {parent: item, columns: [state]}
      steps:
        loaded_at: at
        sequence_by: n
        columns: {id: int, at: timestamp, n: int, state: string}
        derived: {label: {sql: state, type: string}}
        keys: {item: id}
        satellites:
          steps: {parent: item, columns: [label]}
      payments:
        loaded_at: at
        columns: {id: int, at: timestamp, amount: "decimal(6,2)", paid: timestamp, payer: {type: string, personal: true}}
        keys: {item: id}
        satellites:
          payment: {parent: item, columns: [amount, paid, payer]}
""")


@pytest.fixture(scope="module")
def loaded(new_project):
    """Two runs, with corrections and an edit between them, and rows that come after the last."""
    project = new_project()
    model = project.define(copy.deepcopy(MODEL), physical={"counts": {"n": "string"}})
    counts = [(1, "1"), (2, "many"), (3, "2"), (3, "3"), (4, "1"), (4, "lots")]
    project.deliver("counts", [*([7, day(d), n] for d, n in counts), [7, None, "1"]])
    phones = [(1, "home", "1"), (1, "work", DIGITS), (2, "home", DIGITS), (2, "work", "1")]
    phones += [(3, "work", "1"), (3, "home", DIGITS)]
    project.deliver("phones", [[7, day(d, hours=n % 2), *row] for n, (d, *row) in enumerate(phones)])
    ranked = [(1, 1, "a"), (1, 2, "b"), (2, 1, "a"), (2, 2, "c")]
    project.deliver("ranked", [[7, day(d), n, state, "Bern", "7.5"] for d, n, state in ranked])
    project.deliver("steps", [[7, day(1), n, state] for n, state in enumerate("aab", 1)] + [[7, day(2), 1, "b"]])
    project.deliver("payments", [[7, day(1), "10.25", day(1), "Secret"], [7, day(3), "12.25", day(1), "Secret"]])
    project.dbt("run")
    project.sql("update $payments set amount = 11.25, payer = 'Secret Two' where amount = 10.25")
    project.sql("delete from $phones where kind = 'home' and phone = '1'")
    model["sources"]["erp"]["tables"]["steps"]["derived"]["label"]["sql"] = "upper(state)"
    project.define(model)
    project.dbt("run")
    project.deliver(
        "payments", [[7, day(d), amount, day(1), "Secret"] for d, amount in [(2, 1), (4, 2), (4, 3), (5, 4)]]
    )
    project.page = mapped(project.folder, "--data", "--key", "item= 007 ", "--key", "lot= bern\t, 007.50").rename(
        project.folder / "all.html"
    )
    project.content = content_of(project.page)
    return project


def story(content, satellite):
    """Each event's day and outcome, and the events."""
    [events] = [t["events"] for t in content["timelines"][0]["tracks"] if t["satellite"] == f"sat_{satellite}"]
    return ", ".join(f"{(event['date'] or '?')[:10][-1]} {event['outcome']}" for event in events), events


def test_a_key_is_taken_in_any_spelling_that_its_source_could_deliver(loaded):
    assert [timeline["key"] for timeline in loaded.content["timelines"]] == [["7"], ["BERN", "7.50"]]


def test_a_key_that_does_not_fit_its_type_is_no_other_key(loaded):
    result = run_map(loaded.folder, "--data", "--rows", "0", "--key", "lot=Bern,7.501")
    assert result.exit_code == 1 and "hub_lot has no key 'Bern,7.501'" in result.output


def test_quarantined_rows(loaded):
    told, events = story(loaded.content, "count")
    assert told == "1 first, 2 quarantined, 3 quarantined, 3 quarantined, 4 same, 4 quarantined, ? quarantined"
    assert "err_erp_counts: the value 'many' of column n does not fit int" in events[1]["why"]
    assert "another row for the same moment" in events[2]["why"]
    assert "load date is NULL" in events[-1]["why"]
    told, events = story(loaded.content, "counts")
    assert told == "1 first, 2 quarantined, 3 changed, 4 quarantined, 4 quarantined, ? quarantined"
    assert "whole set is held back" in events[3]["why"]


def test_a_set_is_compared_member_by_member(loaded):
    told, events = story(loaded.content, "phones")
    assert told == "1 first, 1 differs, 2 changed, 3 same"
    assert "lost rows of this delivery" in events[1]["why"]
    assert events[2]["why"] == "The hashdiff differs from that of the version before."
    assert events[2]["difference"]["left"] == ["kind: home, phone: 1", f"kind: work, phone: {DIGITS}"]
    assert events[2]["difference"]["joined"] == [f"kind: home, phone: {DIGITS}", "kind: work, phone: 1"]


def test_rivals_under_deduplicate_by(loaded):
    told, events = story(loaded.content, "ranked")
    assert told == "1 first, 1 outranked, 2 same, 2 outranked"
    assert "the least n" in events[3]["why"] and events[3]["difference"]["changes"] == [["state", "a", "c"]]


def test_rows_that_were_read_before_an_edit(loaded):
    told, events = story(loaded.content, "steps")
    assert told == "1 first, 1 differs, 1 skipped, 1 changed, 1 differs, 2 skipped"
    assert [event["sequence"] for event in events] == ["1", "1", "2", "3", "3", "1"]
    assert "before an edit" in events[-1]["why"]


def test_corrections_and_rows_that_are_still_to_load(loaded):
    told, events = story(loaded.content, "payment")
    assert told == "1 corrected, 1 first, 2 unread, 3 changed, 4 refused, 4 refused, 5 unread"
    assert events[0]["difference"]["changes"] == [["amount", "10.25", "11.25"]]
    assert "secret" in repr(loaded.sql("select stored_row from $vault_withdrawn_rows")).lower()
    assert "secret" not in loaded.page.read_text(encoding="utf-8").lower()


def test_a_rewind_and_an_erasure(loaded):
    loaded.sql("delete from $payments where amount < 5")
    loaded.deliver("payments", [[7, day(d), "12.25", day(1), f"Secret {d}"] for d in (4, 5)])
    loaded.dbt("run", "--select", "sat_payment")
    loaded.cli("rewind", "erp.payments", "--from", "2026-01-05", "--yes", "--project-dir", str(loaded.folder))
    before = content_of(mapped(loaded.folder, "--data", "--rows", "0", "--key", "item=7"))
    loaded.cli("erase", "item", "7", "--yes", "--project-dir", str(loaded.folder))
    after = content_of(mapped(loaded.folder, "--data", "--rows", "0", "--key", "item=7"))
    told, events = story(before, "payment")
    assert told == "1 corrected, 1 first, 3 changed, 4 changed, 5 rewound, 5 unread"
    assert events[4]["difference"]["left"] == ["amount: 12.25, paid: 2026-01-01 00:00:00"]
    assert "personal columns are erased" in story(after, "payment")[1][3]["why"]


def test_a_satellite_leads_to_its_timeline_and_values_are_whole(loaded, visit):
    page = visit(loaded.page, "table=sat_phones")
    page.get_by_role("button", name="Rows").click()
    expect(page.locator(".rows")).to_contain_text(DIGITS)
    hashes = [
        value.hex() for (value,) in loaded.sql("select hashdiff from $sat_phones order by load_date") if any(value)
    ]
    expect(page.locator(".rows")).to_contain_text(hashes[0])
    page.locator("#details").get_by_role("button", name="Timeline").click()
    expect(page.locator('#tracks [data-table="sat_phones"]')).to_be_in_viewport()
    page.locator(".hash", has_text=hashes[0]).click()
    assert page.evaluate("getSelection().toString()") == hashes[0]


def test_the_timeline_is_readable_on_a_phone(loaded, visit):
    page = visit(loaded.page, "view=timeline", width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert min(page.locator("dd, .what p").evaluate_all("all => all.map((one) => one.clientWidth)")) > 250


@pytest.mark.engines("duckdb")
def test_other_kinds_of_satellite_under_another_recipe(project):
    project.define("""
    settings: {hashing: {profile: automate_dv}}
    hubs:
      item: {key: item_no, prefixed: true}
    sources:
      erp:
        tables:
          names:
            loaded_at: at
            deleted_when: name is null
            on_correction: keep
            columns: {id: string, at: timestamp, name: string}
            keys: {item: id}
            satellites:
              all: {parent: item, columns: [name]}
              first: {parent: item, columns: [name], history: first}
              latest: {parent: item, columns: [name], history: latest}
              seen: {parent: item, record_tracking: true}
          changes:
            delivery: change_feed
            columns: {id: string, name: string}
            keys: {item: id}
            satellites:
              fed: {parent: item, columns: [name]}
              seen: {parent: item, record_tracking: true}
    """)
    project.deliver("names", [["k", day(n), name] for n, name in enumerate(["a", "A", "b", None, None], 1)])
    changes = [("a", "insert", 1), ("a", "update_preimage", 2), ("b", "update_postimage", 2), ("b", "delete", 3)]
    project.deliver("changes", [["k", name, kind, n, day(n)] for name, kind, n in changes])
    project.dbt("run")
    project.sql("update $names set name = 'c' where name = 'b'")
    content = content_of(mapped(project.folder, "--data", "--key", "item=erp, k"))
    told, events = story(content, "all")
    assert told == "1 first, 2 same, 3 changed, 3 differs, 4 deleted, 5 same"
    assert "recipe evens out" in events[1]["why"] and "on_correction: keep" in events[3]["why"]
    assert story(content, "first")[0] == "1 first, 2 skipped, 3 skipped"
    assert story(content, "latest")[0] == "1 skipped, 2 skipped, 3 skipped, 4 skipped, 5 deleted"
    assert story(content, "seen")[0] == "1 seen, 1 seen, 2 seen, 2 seen, 3 seen"
    assert story(content, "fed")[0] == "1 first, 2 changed, 3 deleted"
