"""Many drawn histories go through one dbt project, and after every run it must agree with the reference model."""

from collections import defaultdict
from pathlib import Path

import pytest

from integration_tests.harness.project import day, read_yaml
from integration_tests.properties.histories import DAYS, deal, draw_histories, in_parts, shuffled
from integration_tests.properties.marts import check_marts
from integration_tests.properties.reference import ENDED, as_of, relationships, states, versions, winners

COLUMNS = {
    "code": "string",
    "partner": "string",
    "value": "int",
    "noise": "int",
    "sequence": "int",
    "deleted": "boolean",
    "loaded": "timestamp",
}


def define(project):
    model = read_yaml((Path(__file__).parent / "model.yml").read_text())
    tables = model["sources"]["feed"]["tables"]
    for table in tables.values():
        table.update(columns=COLUMNS, loaded_at="loaded")
    project.define(model, physical={name: {"value": "string"} for name in tables})


def arrivals_of(count, schedule):
    """For each run and source table, the rows that arrive, each with its key as it is spelt."""
    arrivals = defaultdict(lambda: defaultdict(list))
    for number, history in enumerate(draw_histories(count)):
        for table, events in deal(history).items():
            for event in events:
                code = event.spelling.format(number)
                # Without a driving key, partners that lack a key would mix the histories.
                for run in schedule(event) if code.strip() or "driven" in table or not event.row.partner else []:
                    arrivals[run][table].append((code, event.row))
    return arrivals


def deliver(project, tables, arrived):
    for table, rows in tables.items():
        project.deliver(table, [(c, r.partner, r.value, r.noise, r.sequence, r.deleted, day(r.day)) for c, r in rows])
        arrived.setdefault(table, []).extend(rows)


@pytest.mark.slow
@pytest.mark.parametrize(("schedule", "shortcuts"), [(in_parts, "always"), (shuffled, False)])
def test_the_vault_agrees_with_the_reference_model(project, schedule, shortcuts, request):
    project.variables["vault_shortcuts"] = shortcuts
    on_spark = project.engine.name != "duckdb"
    if on_spark and schedule is in_parts:
        pytest.skip("the shuffled schedule takes both the routine and the late path, and Spark is slow")
    define(project)
    count, runs_in_one = request.config.getoption("histories"), 3 if on_spark else 1
    arrivals, arrived = arrivals_of(count, lambda event: [run // runs_in_one for run in schedule(event)]), {}
    for run in sorted(arrivals):
        deliver(project, arrivals[run], arrived)
        project.dbt("run", vault_accept_deletes=True)
        if not on_spark or run == max(arrivals):
            Check(project, arrived, exact=schedule is in_parts).everything()
    if not on_spark:
        stored = [name for name, status in project.dbt("build").statuses.items() if status == "success"]
        before = project.contents(*(name for name in stored if name != "vault_ledger"))
        project.dbt("run", "--full-refresh", vault_reread=True)
        assert project.contents(*before) == before


class Check:
    """`exact` compares row for row. Otherwise a repeat may remain, and every as-of answer must agree."""

    def __init__(self, project, arrived, exact):
        self.project, self.arrived, self.exact = project, arrived, exact

    def rows(self, *tables):
        by_key = defaultdict(list)
        for table in tables:
            for code, row in self.arrived[table]:
                if code.strip():
                    by_key[code.strip().upper()].append(row if len(tables) > 1 else row._replace(table=""))
        return by_key

    def days(self, table):
        return {row.day for _, row in self.arrived[table]}

    def stored(self, satellite, parent="thing", value="s.value", sequenced=False, multi_active=False):
        is_link = parent not in ("thing", "item")
        joins = f"join $link_{parent} using ({parent}_hk) join $hub_thing h using (thing_hk) join $hub_partner p using (partner_hk)"
        found = defaultdict(lambda: defaultdict(list))
        for code, partner, loaded, sequence, deleted, value_ in self.project.sql(
            f"select h.code, {'p.code' if is_link else 's.partner' if multi_active else 'null'}, s.load_date,"
            f" {'s.load_sequence' if sequenced else '0 + 0'}, s.is_deleted, cast({value} as string) from $sat_{satellite} s "
            + (joins if is_link else f"join $hub_{parent} h using ({parent}_hk)")
            + " where h.code <> ''"
        ):
            state = ENDED if deleted else (partner, value_) if multi_active else value_
            found[(code, partner or None) if is_link else code][loaded.day, sequence].append(state)

        def combined(rows):
            assert len(rows) == len(set(rows)) and (multi_active or len(rows) == 1), (satellite, rows)
            return frozenset(rows) if multi_active and rows != [ENDED] else rows[0]

        return {key: [(at, combined(rows)) for at, rows in sorted(history.items())] for key, history in found.items()}

    def agree(self, name, found, expected, by_key):
        for key in found.keys() | expected.keys():
            have, want = found.get(key, []), expected.get(key, [])
            if not self.exact:
                have, want = (versions([((0, 0), ENDED), *history]) for history in (have, want))
            rows = sorted(by_key[key[0] if isinstance(key, tuple) else key], key=lambda row: row[:2])
            assert have == want, f"{name} of {key}, from\n" + "\n".join(map(str, rows))
        assert expected, name
        return expected

    def satellite(self, name, tables, parent="thing", pick=list, snapshots=False, **kind):
        by_key, days = self.rows(*tables), self.days(tables[0]) if snapshots else ()
        expected = {key: versions(states(pick(rows), snapshots=days, **kind)) for key, rows in by_key.items()}
        return self.agree(name, self.stored(name, parent, **kind), expected, by_key)

    def link(self, name, tables, snapshots=False, **kind):
        by_key, days = self.rows(*tables), self.days(tables[0]) if snapshots else ()
        histories = {key: relationships(rows, snapshots=days, **kind) for key, rows in by_key.items()}
        expected = {(key, partner): one for key, all_ in histories.items() for partner, one in all_.items()}
        satellite, value = (name, "s.value") if kind.get("with_value") else (f"{name}_effectivity", "'open'")
        return self.agree(satellite, self.stored(satellite, name, value, kind.get("sequenced")), expected, by_key)

    def everything(self):
        items = {
            "plain": self.satellite("plain", ["plain_a", "plain_b"], "item"),
            "sequenced": self.satellite("sequenced", ["sequenced"], "item", sequenced=True),
            "snapshot": self.satellite("snapshot", ["snapshot"], "item", snapshots=True),
            "sets": self.satellite("sets", ["sets"], "item", multi_active=True),
        }
        self.satellite("own_hash", ["sequenced"], sequenced=True)
        self.satellite("snapshot_own_hash", ["snapshot"], snapshots=True)
        self.satellite("doubtful", ["doubtful"])
        self.satellite("doubtful_set", ["doubtful"], multi_active=True)
        self.satellite("deduplicated", ["deduplicated"], pick=winners)
        self.satellite("deduplicated_set", ["deduplicated"], pick=winners, multi_active=True)
        self.satellite("doubtful_snapshot", ["doubtful_snapshot"], snapshots=True)
        self.satellite("sequenced_snapshot", ["sequenced_snapshot"], snapshots=True, sequenced=True)
        self.satellite("set_snapshot", ["set_snapshot"], snapshots=True, multi_active=True)
        driven = self.link("driven", ["driven_a", "driven_b"], driving=True)
        self.link("sequenced", ["sequenced"], driving=True, sequenced=True)
        self.link("deduplicated", ["deduplicated"], driving=True, deduplicated=True)
        self.link("listed", ["snapshot"], snapshots=True, driving=True)
        self.link("member", ["set_snapshot"], snapshots=True, driving=False)
        self.link("line", ["lines"], driving=False, with_value=True)
        self.link("doubtful", ["doubtful_driven"], driving=True)
        self.single_rows(items)
        first_days = self.hub()
        self.ties()
        self.pits(items, first_days)
        self.views(items, first_days)
        self.bridges(driven)
        check_marts(self.project, driven)

    def single_rows(self, items):
        live = {key: [row for row in rows if not row.deleted] for key, rows in self.rows("sequenced").items()}
        first = {key: states(rows, sequenced=True)[:1] for key, rows in live.items() if rows}
        assert self.stored("first", sequenced=True) == first
        latest = {key: states(rows, sequenced=True)[-1:] for key, rows in self.rows("sequenced").items()}
        assert self.stored("latest", sequenced=True) == latest
        tracked = {
            key: [((d, 0), "seen") for d in sorted({row.day for row in rows})] for key, rows in live.items() if rows
        }
        assert self.stored("tracked", value="'seen'") == tracked
        found = {key: state for key, ((_, state),) in self.stored("snapshot_latest").items()}
        assert found == {key: history[-1][1] for key, history in items["snapshot"].items()}
        labels = {
            key: states([r for r in rows if not r.deleted]) for key, rows in self.rows("plain_a", "plain_b").items()
        }
        assert sorted(self.project.sql("select code, load_date, cast(value as string) from $ref_label")) == sorted(
            (key, day(said[-1][0][0]), said[-1][1]) for key, said in labels.items() if said
        )

    def hub(self):
        sightings = defaultdict(list)
        for table in ("plain_a", "plain_b", "sequenced", "snapshot", "sets"):
            for key, rows in self.rows(table).items():
                sightings[key] += [(day(row.day), f"feed.{table}") for row in rows]
        found = self.project.sql("select code, load_date, record_source from $hub_item where code <> ''")
        assert sorted(found) == sorted((key, *min(seen)) for key, seen in sightings.items())
        return {key: min(seen)[0].day for key, seen in sightings.items()}

    def ties(self):
        """Of rows that agree, the one with the greatest ignored value is stored, and then the least source."""
        by_key = self.rows("plain_a", "plain_b")
        for code, loaded, source, noise in self.project.sql(
            "select code, s.load_date, s.record_source, noise from $sat_plain s join $hub_item using (item_hk) where code <> ''"
        ):
            rivals = [(0 if row.deleted else -row.noise, row.table) for row in by_key[code] if row.day == loaded.day]
            assert (-(noise or 0), source[-1]) == min(rivals) or not self.exact, (code, loaded)

    def pits(self, items, first_days):
        joins = " ".join(
            f"join $sat_{name} {name}_ on {name}_.item_hk = p.sat_{name}_hk and {name}_.load_date = p.sat_{name}_load_date"
            + (" and sequenced_.load_sequence = p.sat_sequenced_load_sequence" if name == "sequenced" else "")
            for name in ("plain", "sequenced", "snapshot")
        )
        shown = ", ".join(
            f"case when {name}_.is_deleted or {name}_.record_source = 'SYSTEM' then '{ENDED}' else cast({name}_.value as string) end"
            for name in ("plain", "sequenced", "snapshot")
        )
        size = "(select count_if(m.member_no > 0) from $sat_sets m where m.item_hk = p.sat_sets_hk and m.load_date = p.sat_sets_load_date)"
        query = (
            f"select h.code, {{}}, {shown}, {size} from $pit_{{}} p join $hub_item h on h.item_hk = p.item_hk {joins}"
        )
        expected = self.daily_states(items, first_days)
        daily = self.project.sql(query.format("snapshot_date", "daily"))
        assert sorted((code, at.day, *map(str, rest)) for code, at, *rest in daily) == expected
        spans = self.project.sql(query.format("snapshot_date, snapshot_end", "changes"))
        assert spread(spans) == expected

    def daily_states(self, items, first_days, ended=ENDED):
        def on(key, d):
            *plain, members = (as_of(histories.get(key, []), d) for histories in items.values())
            return *(ended if state == ENDED else state for state in plain), 0 if members == ENDED else len(members)

        return sorted((key, d, *map(str, on(key, d))) for key, first in first_days.items() for d in DAYS if d >= first)

    def views(self, items, first_days):
        plain = items["plain"]
        current = self.project.sql(
            "select code, cast(value as string) from $sat_plain_current join $hub_item using (item_hk)"
        )
        assert sorted(current) == sorted((key, h[-1][1]) for key, h in plain.items() if h[-1][1] != ENDED)
        spans = self.project.sql(
            f"select code, valid_from, valid_to, case when is_deleted then '{ENDED}' else cast(value as string) end"
            " from $sat_plain_history join $hub_item using (item_hk)"
        )
        assert spread(spans) == sorted(
            (k, d, str(as_of(h, d))) for k, h in plain.items() for d in DAYS if d >= h[0][0][0]
        )
        values = "plain_value, sequenced_value, snapshot_value, sets"
        merged = self.project.sql(f"select code, valid_from, valid_to, {values} from $hub_item_history")
        expected = self.daily_states(items, first_days, ended=None)
        assert spread([(*row[:-1], len(row[-1] or [])) for row in merged]) == expected
        alive = {key for histories in items.values() for key, h in histories.items() if h and h[-1][1] != ENDED}
        now = self.project.sql(f"select code, {values} from $hub_item_current")
        assert sorted((code, DAYS[-1], *map(str, rest), str(len(sets or []))) for code, *rest, sets in now) == [
            row for row in expected if row[1] == DAYS[-1] and row[0] in alive
        ]

    def bridges(self, driven):
        partners = defaultdict(list)
        for (key, partner), history in driven.items():
            for d in DAYS:
                partners[key, d] += [partner or ""] if as_of(history, d) != ENDED else []
        things = self.project.sql("select code, load_date from $hub_thing where code <> ''")
        expected = sorted(
            (k, d, p) for k, first in things for d in DAYS if d >= first.day for p in partners[k, d] or [""]
        )
        query = "select t.code, {}, p.code from $bridge_{} join $hub_thing t using (thing_hk) join $hub_partner p using (partner_hk)"
        assert sorted(self.project.sql(query.format("day(snapshot_date)", "then"))) == expected
        assert sorted(self.project.sql(query.format(DAYS[-1], "now"))) == [
            row for row in expected if row[1] == DAYS[-1]
        ]


def spread(spans):
    """A row for each day of each span."""
    return sorted(
        (code, d, *map(str, rest)) for code, begin, end, *rest in spans for d in DAYS if begin <= day(d) < end
    )
