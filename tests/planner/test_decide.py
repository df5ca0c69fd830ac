"""What a load decides. A case is a series of runs, each with what the source then holds, as {day: rows}.

Rows are a number of them, or words such as "a1": the key a with the value 1.
"""

import copy
import zlib

import pytest

from tests.planner.macros import load_macros

macros = load_macros()
DAY, START = 86_400_000_000, macros.vault_start_of_time()
FEED = {
    "feed": "erp.t",
    "date": "load_date",
    "has_load_date": True,
    "slices": "changes",
    "origins": [["id"]],
    "summed": [["id", "string"]],
}
HUB = {"name": "t", "kind": "hub", "key": ["hk"], "ids": {"hk": "#0"}, "compared": {}, "ghost": {"hk": ["zero"]}}
SATELLITE = HUB | {"kind": "satellite", "history": "all", "rereads_later_rows": True}
SNAPSHOTS = SATELLITE | {"follows_snapshots": True, "feed": {"slices": "snapshots", "is_snapshot": True}}
SETS, RANKED = SATELLITE | {"is_multi_active": True}, SATELLITE | {"deduplicates": True}
UPSERTED = SATELLITE | {"feed": {"is_upserted": True}}
EDITED = {"feed": {"meanings": {"deleted_when": "gone"}}}
WITH_CITY = {"ids": {"hk": "#0", "city": "city"}, "compared": {"city": "string"}, "feed": {"columns": ["city"]}}

# The table, what the source holds in each run but the last, the last run, and what that must decide.
CASES = {
    "a first load inserts all, and the ghost": (HUB, [], {"source": {1: 2, 2: 3}}, {"action": "insert", "ghost": "add", "reads": [[1, 2]], "rows": 5}),
    "an empty source still gives the ghost": (HUB, [], {"source": {}}, {"action": "insert", "ghost": "add", "reads": []}),
    "nothing new": (HUB, [{1: 2}], {"source": {1: 2}}, {"action": "skip", "ghost": None, "reads": []}),
    "a purge is nothing new": (HUB, [{1: 2, 2: 1}], {"source": {2: 1}}, {"action": "skip"}),
    "only a new day is read": (HUB, [{1: 2}], {"source": {1: 2, 2: 1}}, {"action": "insert", "late": False, "reads": [[2, 2]]}),
    "a small delivery narrows": (HUB, [{1: 9}], {"source": {1: 9, 2: 2}}, {"narrows": True, "is_long": False}),
    "a large one does not": (HUB, [{1: 9}], {"source": {1: 9, 2: 6_000_000}}, {"narrows": False, "is_long": True}),
    "more of the last day is late": (HUB, [{1: 2}], {"source": {1: 3}}, {"action": "merge", "late": True, "rewritten_from": DAY}),
    "a hub reads only the late day": (HUB, [{1: 1, 3: 1}], {"source": {1: 1, 2: 1, 3: 1}}, {"late": True, "reads": [[2, 2]]}),
    "a satellite reads the later days too": (SATELLITE, [{1: 1, 3: 1}], {"source": {1: 1, 2: 1, 3: 1}}, {"reads": [[2, 3]], "news": [[2, 2]], "lost_until": None}),
    "a late row before a purge meets a gap": (SATELLITE, [{1: 1, 3: 1}], {"source": {2: 1}}, {"lost_until": 3 * DAY}),
    "unless that is accepted": (SATELLITE, [{1: 1, 3: 1}], {"source": {2: 1}, "accept_gaps": ["erp.t"]}, {"lost_until": None}),
    "a restored source has no gap": (SATELLITE, [{1: 1, 3: 1}, {}], {"source": {1: 1, 2: 1, 3: 1}}, {"lost_until": None}),
    "an untrusted table reads all again": (HUB, [{1: 1, 2: 1}], {"source": {1: 1, 2: 1}, "trusted": False}, {"action": "merge", "ghost": "add", "reads": [[1, 2]]}),
    "so does vault_reread": (HUB, [{1: 1}], {"source": {1: 1}, "reread": ["erp.t"]}, {"reads": [[1, 1]]}),
    "and a key from another column": (HUB, [{1: 1}], {"source": {1: 1}, "edit": {"feed": {"origins": [["id"], ["other"]]}}}, {"reads": [[1, 1]]}),
    "a feed that is left out is not read": (HUB, [{1: 1}], {"source": None}, {"action": "skip"}),
    "nor forgotten": (HUB, [{1: 1}, None], {"source": {1: 1, 2: 1}}, {"reads": [[2, 2]]}),
    "a changed ghost is redone": (HUB, [{1: 1}], {"source": {1: 1}, "edit": {"ghost": {"hk": ["sentinel"]}}}, {"action": "merge", "ghost": "redo", "withdraws": False, "rewritten_from": START}),
    "history: latest always merges": (SATELLITE | {"history": "latest"}, [{1: 1}], {"source": {1: 1, 2: 1}}, {"action": "merge", "late": False, "withdraws": True}),
    "a hub is searched by business key": (HUB | {"hashing": {"key": "a"}}, [{1: 1}], {"source": {2: 1}}, {"by_parts": True}),
    "but not after another recipe": (HUB | {"hashing": {"key": "a"}}, [{1: 1}], {"source": {2: 1}, "edit": {"hashing": {"key": "b"}}}, {"by_parts": False}),
    "a pending rehash stops it": (HUB, [{1: 1}], {"source": {1: 1}, "edit": {"rehash": "mark"}}, {"refusal": "vault_rehash"}),
    "a NULL load date stops it": (HUB, [], {"source": {1: 1}, "undated": 2}, {"refusal": "2 rows whose load date is NULL"}),
    "snapshots minutes apart stop it": (SNAPSHOTS, [], {"source": {1: 1, 1.001: 1}}, {"refusal": "within ten minutes"}),
    "a large snapshot is guarded": (SNAPSHOTS, [{1: 200}], {"source": {2: 1}}, {"narrows": False, "snapshots": {"dates": [2 * DAY], "guarded_from": 2 * DAY}}),
    "unless its deletes are accepted": (SNAPSHOTS, [{1: 200}], {"source": {2: 1}, "accept_deletes": ["erp.t"]}, {"snapshots": {"dates": [2 * DAY], "guarded_from": None}}),
    "a partly purged snapshot ends nothing": (SNAPSHOTS, [{1: 5}], {"source": {1: 3}}, {"action": "skip"}),
    "a changed value is a correction": (SATELLITE, [{1: "a1 b1"}], {"source": {1: "a2 b1"}}, {"action": "merge", "corrects": True, "lost_until": None}),
    "a hub only reads that day again": (HUB, [{1: "a1"}], {"source": {1: "b1"}}, {"reads": [[1, 1]], "corrects": False}),
    "one row going and another coming is none": (SATELLITE, [{1: "a1"}], {"source": {1: "b1"}}, {"reads": [[1, 1]], "corrects": False, "lost_until": DAY}),
    "a correction may come after the loss": (SATELLITE, [{1: "a1"}, {}], {"source": {1: "a2"}}, {"corrects": True, "lost_until": None}),
    "and be taken back": (SATELLITE, [{1: "a1"}, {1: "a2"}], {"source": {1: "a1"}}, {"corrects": True}),
    "new rows do not hide a loss": (SATELLITE, [{1: "a1", 3: "a1"}, {3: "b1 c1"}], {"source": {2: "a2", 3: "b1 c1"}}, {"lost_until": 3 * DAY}),
    "a cut day is not read again": (SETS, [{1: "a1 a2"}], {"source": {1: "a2"}}, {"action": "skip"}),
    "a changed set asks": (SETS, [{1: "a1"}], {"source": {1: "a2 a3"}}, {"refusal": "corrected set, or its next part"}),
    "so does a new rival": (RANKED, [{1: "a1"}], {"source": {1: "a2"}}, {"refusal": "vault_accept_corrections: erp.t"}),
    "and a snapshot with other keys": (SNAPSHOTS, [{1: "a1"}], {"source": {1: "b1"}}, {"refusal": "corrected snapshot"}),
    "which may replace the former": (SNAPSHOTS, [{1: "a1"}], {"source": {1: "b1"}, "accept_corrections": ["erp.t"]}, {"redated": [DAY], "lost_until": None}),
    "or be its next part": (SNAPSHOTS, [{1: "a1"}], {"source": {1: "b1"}, "edit": {"feed": SNAPSHOTS["feed"] | {"on_correction": "keep"}}}, {"corrects": False, "snapshots": {"dates": [], "guarded_from": None}}),
    "on_correction: fail asks always": (SATELLITE | {"feed": {"on_correction": "fail"}}, [{1: "a1"}], {"source": {1: "a2"}}, {"refusal": "look up"}),
    "upserts leave no gap": (UPSERTED, [{1: "a1", 3: "b1"}], {"source": {2: "a2", 4: "b2"}}, {"lost_until": None, "guards_order": True}),
    "and a hub does not read their old days": (HUB | {"feed": {"is_upserted": True}}, [{1: "a1 b1"}], {"source": {1: "a1", 2: "b2"}}, {"reads": [[2, 2]]}),
    "a date far ahead stops it": (HUB, [], {"source": {108: 1}}, {"refusal": "more than a week"}),
    "a column that the source has dropped reads all again": (HUB, [{1: 1}], {"source": {1: 1}, "edit": {"feed": {"dropped": True}}}, {"reads": [[1, 1]]}),
    "and asks about rows from before an edit": (SATELLITE, [{1: "a1"}], {"source": {1: "a1"}, "edit": {"feed": EDITED["feed"] | {"dropped": True}}}, {"refusal": "has not corrected any"}),
    "so does a snapshot that has changed meanwhile": (SNAPSHOTS, [{1: "a1"}], {"source": {1: "b1 c1"}, "edit": {"feed": SNAPSHOTS["feed"] | {"dropped": True}}}, {"refusal": "nothing shows how"}),
    "an added source column reads nothing again": (HUB, [{1: 1}], {"source": {1: 1}, "edit": {"feed": {"summed": [["id", "string"], ["city", "string"]]}}}, {"action": "skip"}),
    "rows that were read before an edit are old": (SATELLITE, [{1: "a1", 3: "a1"}], {"source": {1: "a1", 2: "a2", 3: "a1 b1"}, "edit": EDITED}, {"old": [[1, 1]], "old_unless_gained": [[3, 3]]}),
    "and a table that has lost some asks": (SATELLITE, [{1: "a1"}], {"source": {1: "a1"}, "edit": EDITED, "trusted": False}, {"refusal": "vaultdbt backfill erp.t"}),
    "an added column counts from the next day": (SATELLITE, [{1: 1, 2: 1}], {"source": {3: 1}, "edit": WITH_CITY}, {"blanked": {"city": [[START, 2 * DAY]]}}),
}  # fmt: skip


def scan(feed, progress, source, undated, read):
    """What the scan step would find. `read` stands for vault_rows_read, and is brought up to date."""
    slices, changes, summed = {}, {}, {"columns": feed["summed"], "hasher": "sum"}

    def totals(rows):
        return [len(rows), sum(zlib.crc32(row.encode()) for row in rows)]

    for day, rows in source.items():
        at, shown = int(day * DAY), {*rows.split()} if isinstance(rows, str) else None
        count, checksum = totals(shown) if shown else (rows, rows)
        slices[str(at)] = {"id": str(at), "from": at, "to": at, "rows": count, "sum": at * count}
        slices[str(at)] |= {"checksum": checksum, "former": checksum}
        before, shown = read.get(at, set()), shown or set()
        replaced = {row for row in before - shown if row[0] in {new[0] for new in shown - before}}
        changes[str(at)] = {"remembered": totals(before), "gained": totals(shown - before), "example": "key a"}
        changes[str(at)] |= {"replaced": totals(replaced), "missing": bool(before - shown)}
        changes[str(at)] |= {"missing_unreplaced": bool(before - shown - replaced)}
        read[at] = before - replaced | shown
        if isinstance(rows, int):  # too many to list: the first ones stay
            had = next((s.get("remembered", [0])[0] for s in progress.get("slices", []) if s["from"] == at), 0)
            changes[str(at)] |= {"remembered": [had, had], "gained": [max(0, rows - had)] * 2, "missing": rows < had}
    comparison = macros.vault_comparison(progress.get("summed"), summed, feed.get("dropped"))
    found = {"slices": slices, "undated": undated, "summed": summed, "comparison": comparison}
    return found | {"changes": changes if "moments" in progress and comparison != "reread" else {}}


def decide(table, stored, read, source, edit=None, trusted=True, undated=0, **named):
    table = table | (edit or {})
    table["feeds"] = {"erp.t": (feed := FEED | {"columns": []} | table.get("feed", {}))}
    progress = stored["state"].get("feeds", {}).get("erp.t", {})
    scans = {} if source is None else {"erp.t": scan(feed, progress, source, undated, read)}
    options = {"now": 100 * DAY, "clock": 1, "reread": [], "accept_gaps": [], "accept_deletes": []}
    options |= {"accept_corrections": []} | named
    stored = stored | {"trusted": stored["trusted"] and trusted, "has_lost_rows": not trusted}
    arguments = [table, stored, scans, options]
    before = copy.deepcopy(arguments)
    load = macros.vault_decide(*arguments)
    assert arguments == before
    return load


@pytest.mark.parametrize(("table", "earlier", "last", "expected"), CASES.values(), ids=CASES)
def test_decision(table, earlier, last, expected):
    stored = {"state": {}, "rows": 0, "trusted": False, "is_blank": True, "newest": None}
    rows_read = {}
    for source in earlier:
        load = decide(table, stored, rows_read, source)
        rows = stored["rows"] + load["feeds"]["erp.t"]["rows"]
        stored = {"state": load["state"], "rows": rows, "trusted": True, "newest": load["state"]["newest"]}
    load = decide(table, stored, rows_read, **last)
    if "refusal" in expected:
        assert expected["refusal"] in load["refusal"]
        return
    read = load["feeds"]["erp.t"]
    ranges = ("reads", "news", "old", "old_unless_gained")
    found = load | {name: [[at / DAY for at in dates] for dates in read.get(name, [])] for name in ranges}
    found |= {"rows": read["rows"], "blanked": load["state"]["feeds"]["erp.t"].get("since")}
    assert {name: found[name] for name in expected} == expected


COMMITS = {
    "it begins with a full read": ({"loaded": None}, {}, {"full_read": {"version": 7, "date": 50, "is_repeated": False}}),
    "it goes on after the last commit": ({"loaded": 5}, {}, {"commits": [6, 7]}),
    "nothing new": ({"loaded": 7}, {}, {}),
    "expired commits stop it": ({"loaded": 5, "gone": True}, {}, {"refusal": True}),
    "or are skipped": ({"loaded": 5, "gone": True}, {"accept_gaps": ["erp.t"]}, {"full_read": {"version": 7, "date": 61, "is_repeated": True}}),
    "sound ones are not, for `true`": ({"loaded": 5}, {"accept_gaps": ["erp.t"]}, {"commits": [6, 7]}),
}  # fmt: skip


@pytest.mark.parametrize(("scan", "named", "expected"), COMMITS.values(), ids=COMMITS)
def test_change_feed(scan, named, expected):
    scan, options = (
        {"version": 7, "committed": 50, "gone": False} | scan,
        {"accept_gaps": [], "skip_commits": []} | named,
    )
    read = macros.vault_decide_change_feed("erp.t", {}, scan, 60, False, options)
    found = {name: read[name] for name in ("commits", "full_read") if name in read}
    assert found | ({"refusal": True} if "refusal" in read else {}) == expected


@pytest.mark.parametrize(
    ("rows", "limit", "is_broadcast"),
    [(2, [], True), (500_000, [], True), (500_001, [], False), (500_001, [2_000_000], True), (6_000_000, [2_000_000], False)],
)  # fmt: skip
def test_only_a_small_delivery_is_broadcast(rows, limit, is_broadcast):
    hint = macros.vault_broadcast({"rows": rows}, "delivered", *limit)
    assert hint == ("/*+ broadcast(delivered) */ " if is_broadcast else "")


# A daily PIT holds days 1 to 4. Its calendar now, the day from which its inputs have changed, and what it must do.
CALENDARS = {
    "nothing new": ({"end": 4}, None, {"action": "skip"}),
    "a change after the end": ({"end": 4}, 9, {"action": "skip"}),
    "one more day grows from the last": ({"end": 5}, None, {"snapshots": [5], "base": 4}),
    "a late row redoes the days from it on": ({"end": 4}, 2.5, {"snapshots": [3, 4], "base": 2}),
    "an earlier end drops a day": ({"end": 3}, None, {"action": "replace", "snapshots": [], "dropped": [4]}),
    "starting over": ({"end": 4}, START / DAY, {"snapshots": [1, 2, 3, 4], "base": None}),
}


@pytest.mark.parametrize(("calendar", "since", "expected"), CALENDARS.values(), ids=CALENDARS)
def test_snapshots(calendar, since, expected):
    table = {
        "definition": {},
        "types": {},
        "calendar": {"every": "day", "keep": {"day": "all"}, "end": calendar["end"] * DAY},
    }
    stored = {"state": {"first": DAY, "last": 4 * DAY}}
    load = macros.vault_decide_snapshots(table, stored, {}, since and int(since * DAY), DAY, 100 * DAY)
    found = {name: [at // DAY for at in load[name]] for name in ("snapshots", "dropped")}
    found |= {"action": load["action"], "base": load["base"] and load["base"] // DAY}
    assert {name: found[name] for name in expected} == expected


def test_snapshots_at_a_time_of_day_are_thinned_by_their_own_day():
    calendar, at = {"every": "day", "at": DAY // 4, "keep": {"day": 2, "month": "all"}}, DAY // 4
    first, last = macros.vault_snapshot_from(calendar, DAY // 2), macros.vault_snapshot_until(calendar, 40 * DAY)
    assert macros.vault_calendar(calendar, first, last) == [number * DAY + at for number in (1, 31, 38, 39)]
