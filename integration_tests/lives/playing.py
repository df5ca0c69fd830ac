"""Plays many keys' lives through one dbt project, and does what each stop advises."""

import json
import re
from collections import Counter
from itertools import count
from pathlib import Path

from integration_tests.harness.dying import dying_when
from integration_tests.harness.project import day, read_yaml
from integration_tests.lives.sources import SETS, SNAPSHOTS, Source, rows_of
from integration_tests.properties.histories import DAYS
from integration_tests.properties.reference import ENDED, as_of, states, winners
from integration_tests.properties.test_histories import COLUMNS, Check, spread

_MODEL = (Path(__file__).parent / "model.yml").read_text()
OTHERS = [name for name in read_yaml(_MODEL)["sources"]["feed"]["tables"] if name != "plain"]
_EMPTYING = "{{ 'delete from ' ~ target.schema ~ '.plain' if var('emptied', false) }}"
_FED_ONLY_BY = {
    "queried": {"references": "label"},
    "driven": {"links": "driven", "bridges": "now"},
    "paid": {"links": "paid"},
}


class Life:
    def __init__(self, project, only=None):
        """`only` names the source tables to play. They must include `plain` and one more."""
        self.project, self.counts, self.written = project, Counter(), {}
        model = read_yaml(_MODEL)
        model["hubs"]["item"]["config"] = {"post_hook": _EMPTYING}
        tables = model["sources"]["feed"]["tables"]
        for name in tables.keys() - {*(only or tables)}:
            del tables[name]
            for section, part in _FED_ONLY_BY.get(name, {}).items():
                del model[section][part]
        if not tables.keys() & {"driven", "paid"}:
            del model["hubs"]["partner"]
        for table in tables.values():
            table.update(columns=COLUMNS | {"secret": "string"}, loaded_at="loaded")
            table["derived"] = {"hint": {"sql": "secret || '?'", "type": "string"}}  # personal, but not marked
            for satellite in table.get("satellites", {}).values():
                columns = (*satellite["columns"], "secret", "hint")
                satellite.update(columns={name: name for name in columns}, personal=["secret"])
        project.provide(model)
        if "queried" in tables:
            tables["queried"]["sql"] = f"select * from {project.table('queried')}"
        self.model, self.latest = project.define(model), "latest"  # that satellite gets renamed
        self.sources = {name: Source(name) for name in tables}
        self.seen = {name: set() for name in self.sources}  # each key and day that a source showed to a run

    def play(self, lives, schedule):
        for today, step in enumerate(schedule, 1):
            for source in self.sources.values():
                last_day = max(1, today - 1 - step.number % 3)
                source.upheave(step.upheaval, last_day)
                old = {key for seen in self.seen.values() for key, number in seen if number < last_day}
                for number, life in enumerate(lives):
                    if step.upheaval != "calm":
                        source.act(f"K{number}", life[today - 1], today)
                    elif f"K{number}" not in old and life[today - 1].kind != "rest":
                        source.act(f"K{number}", life[today - 1]._replace(kind="append"), today)
            self.counts.update([step.upheaval, step.mishap])
            self.write(re_create=step.upheaval == "re-create")
            self.suffer(step)
            self.run(loses_ledger=step.mishap == "killed at the end")
            self.check()
            self.operate(step, today)

    def operate(self, step, today):
        """A life with an owner who does nothing."""

    def write(self, re_create=False):
        for name, source in self.sources.items():
            rows, before = set(rows_of(source.shown)), self.written.get(name, set())
            if re_create:
                self.project.sql(f"drop table ${name}")
                self.project.engine.create(self.project.table(name), self.project.source_columns[name])
            elif before - rows:
                self.project.sql(f"delete from ${name}")
            new = sorted(rows if re_create or before - rows else rows - before, key=repr)
            self.project.deliver(
                name, [(c, r.partner, r.value, 0, r.sequence, r.deleted, day(r.day), f"secret_{c}_") for c, r in new]
            )
            self.written[name] = rows

    def suffer(self, step):
        """A run that does not get to the end. What it has loaded must not mislead the next."""
        variables = {"may_fail": True, "vault_accept_deletes": True}
        if step.mishap == "partial":
            self.project.dbt(
                "run", "--exclude", ["hub_thing", "tag:satellite", "tag:hub"][step.number % 3], **variables
            )
        elif step.mishap == "dry":
            self.project.dbt("run", "--empty", **variables)
        elif step.mishap == "misdated":
            self.project.deliver("plain", [("K0", None, "9", 0, 1, False, day(70_000), "secret_typo_")])
            self.project.dbt("run", "--select", "+sat_plain", **variables)
            self.project.sql("delete from $plain where value = 9")
        elif step.mishap == "killed":
            statements = count()
            with dying_when(lambda *_: next(statements) > 3 * step.number):
                self.project.dbt("run", "--threads", "1", **variables)  # so that it dies at the same place each time
        elif step.mishap == "emptied meanwhile" and "plain" in self.sources:
            self.project.dbt("run", "--select", "+sat_plain", f"+sat_{self.latest}", emptied=True, **variables)
            self.project.sql("delete from $plain")
            self.written["plain"] = set()
            self.write()

    def run(self, loses_ledger=False):
        variables = {"vault_accept_deletes": True}
        for _ in range(5):
            with dying_when(lambda node, _: loses_ledger and "on-run-end" in node):
                run = self.project.dbt("run", may_fail=True, **variables)
            failures = {name: message for name, message in run.failures.items() if "on-run-end" not in name}
            for name, source in self.sources.items():
                self.seen[name] |= {*source.shown}
            if not failures:
                break
            for name, message in failures.items():
                self.follow(name, message, variables)
            self.write()
        assert not failures, failures
        for source in self.sources.values():
            source.load()

    def follow(self, model, message, variables):
        advice = re.search(r'--vars "(\{.*?\})"', message)
        assert advice, f"{model} names no way on: {message}"
        if "Restore them" in message:
            self.sources[self.feed_of(model)].restore()
            self.counts["restored"] += 1
        else:
            for name, feeds in read_yaml(advice[1]).items():
                assert name == "vault_accept_corrections", f"{model}: {message}"
                variables.setdefault(name, []).append(feeds)
            self.counts["asked"] += 1

    def feed_of(self, model):
        others = {f"sat_{self.latest}": "plain", "ref_label": "queried", "sat_driven_effectivity": "driven"}
        return others.get(model) or model.removeprefix("stg_feed_").removeprefix("sat_").removeprefix("link_")

    def check(self):
        check = Check(self.project, {name: source.stored() for name, source in self.sources.items()}, exact=False)
        for name in (name for name, source in self.sources.items() if source.read):
            if name == "driven":
                self.check_bridge(check.link("driven", [name], driving=True))
            elif name == "paid":
                found = self.project.sql(
                    "select h.code, cast(value as string) from $link_paid join $hub_thing h using (thing_hk) where h.code <> ''"
                )
                assert dict(found) == {key: row.value for key, row in check.arrived[name]}
            else:
                kind = {"multi_active": name in SETS, "snapshots": name in SNAPSHOTS}
                parent, pick = "item" if name == "plain" else "thing", winners if name == "ranked" else list
                histories = check.satellite(name, [name], parent, pick, **kind)
                self.check_beside(name, check, histories)
        self.check_hubs()
        if self.project.engine.name == "duckdb":
            findings = json.loads(self.project.cli("audit", str(self.project.folder), "--json", may_fail=True).stdout)
            assert not [finding for finding in findings if finding["fails"]]

    def check_beside(self, name, check, histories):
        latest = (
            {key: states(rows)[-1] for key, rows in check.rows(name).items()} if name in ("plain", "queried") else {}
        )
        if name == "queried":
            found = self.project.sql("select code, cast(value as string) from $ref_label")
            assert dict(found) == {key: state for key, (_, state) in latest.items()}
        elif name == "plain":
            self.check_latest({key: row for key, (row,) in check.stored(self.latest, "item").items()}, latest)
            found = self.project.sql(
                f"select h.code, snapshot_date, snapshot_date + interval 1 day, case when s.is_deleted or s.record_source = 'SYSTEM' then '{ENDED}' else cast(s.value as string) end"
                " from $pit_daily p join $hub_item h on h.item_hk = p.item_hk left join $sat_plain s on s.item_hk = p.sat_plain_hk and s.load_date = p.sat_plain_load_date"
            )
            expected = [(k, d, str(as_of(h, d))) for k, h in histories.items() for d in DAYS if d >= h[0][0][0]]
            assert [row for row in spread(found) if row[2] != ENDED] == sorted(r for r in expected if r[2] != ENDED)

    def check_latest(self, found, expected):
        assert found == expected

    def check_bridge(self, histories):
        found = self.project.sql(
            "select t.code, p.code from $bridge_now join $hub_thing t using (thing_hk) join $hub_partner p using (partner_hk) where p.code <> ''"
        )
        assert sorted(found) == sorted(pair for pair, history in histories.items() if history[-1][1] != ENDED)

    def check_hubs(self):
        for hub, names in (("item", {"plain"}), ("thing", self.sources.keys() - {"plain"})):
            first = {}
            for key, number in sorted(moment for name in names & self.sources.keys() for moment in self.seen[name]):
                first.setdefault(key, day(number))
            assert dict(self.project.sql(f"select code, load_date from $hub_{hub} where code <> ''")) == first, hub
