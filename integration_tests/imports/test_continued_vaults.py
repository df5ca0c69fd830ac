"""Tables as AutomateDV and datavault4dbt leave them are taken over: unchanged data adds no row, and a change its own."""

import hashlib
import json
from datetime import date, datetime

import pytest

from integration_tests.harness.project import day, read_yaml
from tests.importing import old_projects
from vaultdbt.dbt_project import read_dbt_project

pytestmark = pytest.mark.slow

D1, D2, D3, D4 = (date(2026, 1, number) for number in range(1, 5))
NEVER = date(9999, 12, 31)


def adv(*values):
    return hashlib.md5("||".join(map(str, values)).upper().encode()).hexdigest().upper()


def d4d(*values):
    return hashlib.md5("||".join(f'"{value}"' for value in values).encode()).hexdigest()


def store(project, name, columns, *rows):
    """`columns` is like `id int, name`, where a name alone is text."""
    types = {name: (type_ or ["string"])[0] for name, *type_ in map(str.split, columns.split(", "))}
    project.engine.create(project.table(name), types)
    project.engine.insert(project.table(name), types, rows)


def import_in_place(project, files, tables):
    old_projects.write(project.folder, files(read_dbt_project(project.folder).name, project.schema))
    project.provide({"sources": {"old": {"tables": {name: {"columns": columns} for name, columns in tables.items()}}}})
    project.cli("import", "project", str(project.folder), "--project-dir", str(project.folder))
    model = read_yaml(path := project.folder / "vault" / "raw.yml")
    for snapshots in [*model.get("pits", {}).values(), *model.get("bridges", {}).values()]:
        snapshots["end"] = "2026-01-05"
    path.write_text(json.dumps(model))
    (project.folder / "packages.yml").unlink(missing_ok=True)
    project.cli("generate", str(project.folder))


def counts(project, *names):
    return dict(
        zip(names, project.sql(f"select {', '.join(f'(select count(*) from ${n})' for n in names)}")[0], strict=True)
    )


def test_a_vault_of_automate_dv(project):
    import_in_place(project, old_projects.hotel, old_projects.HOTEL_TABLES)
    # G2 has no room, so the old loader had no relationship for her.
    project.deliver("guests", [["g1", "Ann", 5, 1, D1], ["G2", "Bo", 0, None, D1], ["g1", "Ann", 6, 2, D2]])
    project.deliver("phones", [["g1", "home", "1", D1], ["g1", "work", "2", D1], ["g1", "home", "1", D2]])
    project.deliver("charges", [["g1", 1, "c1", "2.50"]])
    g1, g2, audit = adv("g1"), adv("G2"), "LOAD_DATE date, RECORD_SOURCE"
    store(project, "hub_guest", f"GUEST_HK, guest_no, {audit}", [g1, "g1", D1, "desk"], [g2, "G2", D1, "desk"])
    store(project, "hub_room", f"ROOM_HK, room int, {audit}", [adv(1), 1, D1, "desk"], [adv(2), 2, D2, "desk"])
    stays = [[adv(room, "g1"), g1, adv(room)] for room in (1, 2)]
    store(
        project, "link_stay", f"STAY_HK, GUEST_HK, ROOM_HK, {audit}", [*stays[0], D1, "desk"], [*stays[1], D2, "desk"]
    )
    store(
        project,
        "link_charge",
        f"CHARGE_HK, PAYER_GUEST_HK, ROOM_HK, charge_no, amount decimal(9,2), {audit}",
        [adv("g1", "c1"), g1, adv(1), "c1", "2.50", D1, "bar"],
    )
    store(
        project,
        "sat_guest",
        f"GUEST_HK, GUEST_HASHDIFF, full_name, EFFECTIVE_FROM date, {audit}",
        ["0" * 32, "0" * 32, None, date(1900, 1, 1), date(1900, 1, 1), "AUTOMATE_DV_SYSTEM"],
        [g1, adv("Ann", "g1", 5), "Ann", D1, D1, "desk"],
        [g2, adv("Bo", "G2", 0), "Bo", D1, D1, "desk"],
        [g1, adv("Ann", "g1", 6), "Ann", D2, D2, "desk"],
    )
    phones = [("home", "1", D1), ("work", "2", D1), ("home", "1", D2)]
    rows = ([g1, adv("g1", kind, phone), kind, phone, seen, "phones"] for kind, phone, seen in phones)
    store(project, "sat_phone", "GUEST_HK, HASHDIFF, kind, phone, LOADED date, RECORD_SOURCE", *rows)
    store(
        project,
        "sat_stay",
        f"STAY_HK, GUEST_HK, ROOM_HK, START_DATE date, END_DATE date, EFFECTIVE_FROM date, {audit}",
        [*stays[0], D1, NEVER, D1, D1, "desk"],
        [*stays[0], D1, D2, D2, D2, "desk"],
        [*stays[1], D2, NEVER, D2, D2, "desk"],
    )
    store(project, "pit_guest", "GUEST_HK, AS_OF_DATE date", [g1, D1])
    names = ("hub_guest", "hub_room", "link_stay", "link_charge", "sat_guest", "sat_phone", "sat_stay")
    before, old = counts(project, *names), project.contents("sat_phone", "sat_stay", "pit_guest")

    project.dbt("build")
    ghosts = {"sat_phone": 1, "sat_stay": 1}  # AutomateDV gives these none
    assert counts(project, *names) == (before := {name: rows + ghosts.get(name, 0) for name, rows in before.items()})
    assert [*project.contents(*(f"{name}__before_take_over_1" for name in old)).values()] == [*old.values()]
    # `bar` shows g1 on the same day, and would win the tie in a new vault.
    assert project.sql("select guest_no, record_source from $hub_guest order by 1") == [("G2", "desk"), ("g1", "desk")]
    assert project.sql("select guests from $guest_count") == [(2,)]

    project.deliver("guests", [["g1", "Ann", 7, 1, D3], ["G2", "Bo", 0, None, D3], ["g1", "Ann", 7, 1, D4]])
    project.deliver("phones", [["g1", "home", "1", D3], ["g1", "home", "3", D4]])
    project.deliver("charges", [["g1", 1, "c2", "4.00"]])
    project.dbt("run", day="2026-01-03")
    added = {"link_charge": 1, "sat_guest": 1, "sat_phone": 1, "sat_stay": 2}
    assert counts(project, *names) == {name: rows + added.get(name, 0) for name, rows in before.items()}
    new = "where load_date > date '2026-01-02' + interval 1 hour"
    assert project.sql(f"select charge_hk, load_date from $link_charge {new}") == [(adv("g1", "c2"), day(3))]
    assert project.sql(f"select guest_hashdiff, load_date from $sat_guest {new}") == [(adv("Ann", "g1", 7), day(3))]
    assert project.sql(f"select phone, load_date from $sat_phone {new}") == [("3", day(4))]
    assert project.sql(f"select stay_hk, is_deleted from $sat_stay {new} order by 2") == [
        (stays[0][0], False),
        (stays[1][0], True),
    ]
    pointed = f"select max(sat_guest_ldts) from $pit_guest where sat_guest_pk = '{g1}'"
    assert project.sql(pointed) == [(day(3),)]
    rooms = project.sql(
        f"select distinct room_hk from $bridge_rooms where guest_hk = '{g1}' and as_of_date > date '2026-01-04'"
    )
    assert rooms == [(adv(1),)]


def test_a_vault_of_datavault4dbt(project):
    import_in_place(project, old_projects.shop, old_projects.SHOP_TABLES)
    project.deliver("shelves", [["s1", "A", day(1)], ["s2", "B", day(1)]])
    project.deliver(
        "items", [[1, "a-b", "s1", "red", day(1)], [2, "c", "s2", "Blue", day(1)], [1, "a-b", "s1", "red", day(2)]]
    )
    project.deliver("tags", [[1, "new", 5, day(1)], [1, "big", 5, day(1)]])

    def with_ghosts(name, columns, *rows):
        """Each row lacks its record source, and has its load date last."""
        ghosts = []
        for digit, text, moment in (
            ("0", "(unknown)", datetime(1, 1, 1, 0, 0, 1)),
            ("f", "(error)", datetime(8888, 12, 31)),
        ):
            ghost = [
                -1 - (digit == "f")
                if "int" in c
                else False
                if "boolean" in c
                else digit * 32
                if c[:2] in ("hk", "hd")
                else text
                for c in columns.split(", ")
            ]
            ghosts.append([*ghost, moment, "SYSTEM" if digit == "0" else "ERROR"])
        store(project, name, f"{columns}, ldts timestamp, rsrc", *ghosts, *([*row, "store"] for row in rows))

    one, two, stocked = d4d(1), d4d(2), [d4d(1, "A"), d4d(2, "B")]
    with_ghosts("item_h", "hk_item_h, item_no int", [one, 1, day(1)], [two, 2, day(1)])
    with_ghosts("aisle_h", "hk_aisle_h, aisle", [d4d("A"), "A", day(1)], [d4d("B"), "B", day(1)])
    links = [stocked[0], one, d4d("A"), day(1)], [stocked[1], two, d4d("B"), day(1)]
    with_ghosts("item_aisle_l", "hk_item_aisle_l, hk_item_h, hk_aisle_h", *links)
    versions = [one, d4d("s1", "a b"), "a b", "s1", day(1)], [two, d4d("s2", "c"), "c", "s2", day(1)]
    with_ghosts("item_s", "hk_item_h, hd_item_s, label, shelf", *versions)
    with_ghosts("item_ns", "hk_item_h, colour", [one, "red", day(1)], [two, "Blue", day(1)])
    with_ghosts("item_ts", "hk_item_h, stg", [one, "X", day(1)], [two, "X", day(1)], [one, "X", day(2)])
    flags = [stocked[0], True, day(1)], [stocked[1], True, day(1)], [stocked[1], False, day(2)]
    with_ghosts("item_aisle_es", "hk_item_aisle_l, is_active boolean", *flags)
    with_ghosts(
        "tag_ms", "hk_tagged, hd_tag_ms, tag, weight int", [one, "x", "new", 5, day(1)], [one, "x", "big", 5, day(1)]
    )
    with_ghosts("colour_rh", "colour", ["red", day(1)], ["Blue", day(1)])
    with_ghosts(
        "colour_rs", "colour, hd_colour_rs, shelf", ["red", d4d("s1"), "s1", day(1)], ["Blue", d4d("s2"), "s2", day(1)]
    )
    names = (
        "item_h",
        "aisle_h",
        "item_aisle_l",
        "item_s",
        "item_ns",
        "item_ts",
        "item_aisle_es",
        "tag_ms",
        "colour_rh",
        "colour_rs",
    )
    before = counts(project, *names)

    project.dbt("build")
    assert counts(project, *names) == before

    project.deliver("items", [[1, "a b", "s1", "red", day(3)], [2, "d", "s2", "Blue", day(3)]])
    project.deliver("tags", [[1, "big", 5, day(2)], [1, "new", 5, day(2)], [1, "big", 5, day(3)]])
    project.dbt("run")
    added = {"item_s": 1, "item_ts": 2, "item_aisle_es": 1, "tag_ms": 1}
    assert counts(project, *names) == {name: rows + added.get(name, 0) for name, rows in before.items()}
    assert project.sql("select hd_item_s, ldts from $item_s where label = 'd'") == [(d4d("s2", "d"), day(3))]
    history = f"select is_deleted from $item_aisle_es where hk_item_aisle_l = '{stocked[1]}' order by ldts"
    assert project.sql(history) == [(False,), (True,), (False,)]
    # The error ghost's date does not make a delivery late.
    assert "merge into" not in next((project.folder / "target" / "run").rglob("item_s.sql")).read_text()


MISFITS = """
settings: {hashing: {profile: automate_dv}, naming: {hashdiff: "{name}_hd"}}
hubs: {guest: {key: guest_no}, room: {key: [floor, room]}, club: {key: club}}
links:
  charge: {hubs: [guest, club], dependent_keys: [charge_no]}
  stay: {hubs: [guest, room]}
sources:
  erp:
    tables:
      guests:
        loaded_at: at_
        columns: {guest_no: string, floor: string, room: string, club: string, charge_no: string, name: string, age: int, at_: timestamp}
        keys: {guest: guest_no, room: [floor, room], club: club}
        links: [charge, stay]
        satellites:
          fine: {parent: guest, columns: [name], hashed: [guest_no, name]}
          with_key: {parent: guest, columns: [name]}
          renamed: {parent: guest, columns: [name]}
          retyped: {parent: guest, columns: [age]}
          of_charge: {parent: charge, columns: [name], constraints: {foreign_keys: false}}  # so dbt does not skip it
          of_club: {parent: club, columns: [name]}
"""


def test_a_table_that_does_not_fit_is_left_as_it_is(project):
    model = project.define(MISFITS)
    project.deliver("guests", [["G1", "1", "2", "K", "C1", "Ann", 30, day(1)]])

    def old(name, columns, *row):
        store(project, name, f"{columns}, load_date timestamp, record_source", [*row, day(1), "old"])

    old("hub_guest", "guest_hk, guest_no", adv("G1"), "G1")
    old("hub_room", "room_hk, floor, room", adv(2, 1), "1", "2")
    old("link_stay", "stay_hk, guest_hk, room_hk", adv("G1", 2, 1), adv("G1"), adv(2, 1))
    old("link_charge", "charge_hk, guest_hk, club_hk, charge_no", adv("G1", "C1"), adv("G1"), adv("K"), "C1")
    old("sat_fine", "guest_hk, fine_hd, name", adv("G1"), adv("G1", "Ann"), "Ann")
    old("sat_with_key", "guest_hk, with_key_hd, name", adv("G1"), adv("G1", "Ann"), "Ann")
    old("sat_renamed", "guest_hk, checksum, name", adv("G1"), adv("Ann"), "Ann")
    old("sat_retyped", "guest_hk, retyped_hd, age", adv("G1"), adv(30), "30")
    old("sat_of_charge", "charge_hk, of_charge_hd, name", adv("G1", "C1"), adv("Ann"), "Ann")
    old("sat_of_club", "club_hk, of_club_hd, name", adv("another column"), adv("Ann"), "Ann")
    causes = {
        "hub_room": "1 of 1 sampled keys",
        "link_stay": "Its parent hub_room",
        "link_charge": "under `hashed`",
        "sat_with_key": "1 of 1 sampled hashdiffs",
        "sat_renamed": "has no column renamed_hd. It has checksum",
        "sat_retyped": "holds age as",
        "sat_of_charge": "Its parent link_charge",
        "sat_of_club": "holds none of the keys",
    }
    before = project.contents(*causes)
    project.dbt("run", "--empty")
    failures = project.dbt("run", may_fail=True).failures
    assert {name: cause in " ".join(failures.get(name, "").split()) for name, cause in causes.items()} == dict.fromkeys(
        failures, True
    )
    assert project.contents(*causes) == before
    assert project.sql("select fine_hd, is_deleted from $sat_fine") == [(adv("G1", "Ann"), False)]

    # Without `hashed`, a rehash gives the satellite ordinary hashdiffs, and no version.
    satellites = model["sources"]["erp"]["tables"]["guests"]["satellites"]
    satellites["fine"]["hashed"] = ["name", "guest_no"]
    (project.folder / "vault" / "model.yml").write_text(json.dumps(model))
    assert "remove its 'hashed'" in project.cli("generate", str(project.folder), "--rehash", may_fail=True).output
    del satellites["fine"]["hashed"]
    project.define(model, "--rehash")
    project.dbt("run-operation", "vault_rehash")
    project.deliver("guests", [["G1", "1", "2", "K", "C1", "Ann", 31, day(2)]])
    project.dbt("run", "--select", "+sat_fine", "sat_with_key", vault_accept_hashes="sat_with_key")
    assert project.sql("select fine_hd from $sat_fine") == [(adv("Ann"),)]
    assert project.sql("select name from $sat_with_key") == [("Ann",)]


def test_a_lost_ledger_is_no_other_loader(project):
    model = read_yaml(MISFITS)
    table = model["sources"]["erp"]["tables"]["guests"]
    table["satellites"] = {"guest": {"parent": "guest", "columns": ["name"], "personal": True}}
    table["links"] = {"charge": {}, "stay": {"payload": ["name"]}}
    project.define(model)
    project.deliver("guests", [["G1", "1", "2", "K", "C1", "Ann", 30, day(1)]])
    project.dbt("run")
    project.dbt("run-operation", "vault_erase", "--args", "{hub: guest, key: 'G1'}")
    assert project.sql("select name, guest_hd from $sat_guest") == [(None, hashlib.md5(b"erased").hexdigest().upper())]
    project.sql("drop table $vault_ledger")
    project.sql("delete from $guests")
    project.deliver("guests", [["G2", "1", "3", "K", "C2", "Bo", 40, day(1)]])
    table["satellites"]["guest"]["columns"].append("age")
    table["links"]["stay"]["payload"].append("age")
    project.define(model)
    project.dbt("run")
    assert counts(project, "hub_guest", "link_stay", "sat_guest") == {"hub_guest": 2, "link_stay": 2, "sat_guest": 2}
