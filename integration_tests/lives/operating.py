"""A life in which the vault's owner edits the model, runs the operations, and loses or restores tables."""

import json
import re

from integration_tests.harness.project import day
from integration_tests.lives.playing import Life

# The first two keep a set's earlier members as they were, so the reference model would need an edition for each row.
_UNEDITED = ("cached_sets", "parts", "driven", "queried")
_SHARED_SCHEMA = """{% macro generate_schema_name(custom_schema_name, node) -%}
{{ target.schema if node.name.startswith('stg_') else 'shared' }}
{%- endmacro %}"""


class OperatedLife(Life):
    def __init__(self, project, only=None):
        super().__init__(project, only)
        self.tables, self.erased = self.model["sources"]["feed"]["tables"], set()
        self.overruled = {}  # by feed, the first day to which the next load applies today's model
        if "cached_snapshot" in self.tables:  # a new column would give its cached rows another edition
            self.tables["cached_snapshot"]["derived"]["edited"] = {"sql": "value", "type": "int"}
            project.define(self.model)
        self.is_unsure = False  # the ledger or a table was replaced since the last load

    def command(self, *words, may_fail=False):
        return self.project.cli(*words, "--yes", "--project-dir", str(self.project.folder), may_fail=may_fail)

    def operate(self, step, today):
        self.counts[step.operation] += 1
        if step.operation == "edit":
            self.edit()  # it meets the next step's rows
        elif step.operation != "none":
            getattr(self, step.operation.replace(" ", "_"))(1 + step.number % today)
            self.run()
            self.check()

    def edit(self):
        for name, table in self.tables.items():
            if name not in _UNEDITED:
                self.sources[name].edition += 1
                table["derived"]["edited"] = {"sql": f"value + {10 * self.sources[name].edition}", "type": "int"}
                for satellite in table.get("satellites", {}).values():
                    satellite["columns"]["value"] = "edited"
                if name == "paid":
                    table["links"]["paid"]["payload"] = {"value": "edited"}
            if table.get("stage") != "cached":  # an unused column leaves the model, and comes back
                table["columns"] = {
                    column: type_
                    for column, type_ in self.project.source_columns[name].items()
                    if column != "noise" or self.counts["edit"] % 2 == 0
                }
            table["record_source"] = f"{name} {self.counts['edit']}"
        self.project.define(self.model)

    def restore_sources(self, *only):
        """As the messages advise. Nothing keeps the earlier rows of an upserted table."""
        for name, source in self.sources.items():
            source.restore() if name != "upserted" and name in (only or self.sources) else None
        self.write()

    def backfill(self, first_day):
        for name in self.sources:
            self.mark_backfill(name, first_day)

    def mark_backfill(self, name, first_day):
        arguments = {"feed": f"feed.{name}", "since": str(day(first_day)), "confirm": True}
        self.project.dbt("run-operation", "vault_backfill", "--args", json.dumps(arguments))
        self.overruled[name] = min(first_day, self.overruled.get(name, first_day))

    def rewind(self, number):
        """A table that keeps only each key's latest row needs the earlier ones from its source."""
        self.restore_sources("plain", "queried")
        self.run()
        for name, source in self.sources.items():
            if name == "upserted":
                self.rewind_upserts(number)
            else:
                dates = ("--from", str(day(number).date()), "--until", str(day(number).date()))
                while (refused := self.command("rewind", f"feed.{name}", *dates, may_fail=True)).exit_code:
                    assert self.counts["asked"] + self.counts["restored"] < 99, refused.output
                    if "--record-source" in refused.output:  # a lost ledger has taken the former ones with it
                        assert self.counts["lose ledger"] and "--record-source" not in dates, refused.output
                        for text in (f"feed.{name}", *(f"{name} {n + 1}" for n in range(self.counts["edit"]))):
                            dates += ("--record-source", text)
                        continue
                    if "Restore them" in refused.output and source.shown == source.once_read():
                        dates += ("--vars", "{vault_accept_gaps: true}")
                    self.follow(name, refused.output, {})
                    self.write()
                    self.run()
                first = dict(sorted(self.seen[name], reverse=True))
                source.rewind(number)
                self.seen[name] = {m for m in self.seen[name] if m[1] != number and first[m[0]] != number} | {
                    *source.read
                }
                self.write()

    def rewind_upserts(self, number):
        """Without --until. It may refuse, but must not take versions of later days that the source has overwritten."""
        source = self.sources["upserted"]
        later = self.project.sql(
            "select code, day(s.load_date) from $sat_upserted s join $hub_thing using (thing_hk)"
            f" where not is_deleted and s.load_date > timestamp '{day(number)}'"
        )
        if not self.command("rewind", "feed.upserted", "--from", str(day(number).date()), may_fail=True).exit_code:
            assert {*later} <= source.shown.keys()
            source.read = {moment: rows for moment, rows in source.read.items() if moment[1] < number}
            self.seen["upserted"] = {moment for moment in self.seen["upserted"] if moment[1] < number}

    def erase(self, number):
        keys = [key for key in (f"K{number}", f"K{10 + number}") if all(key in dict(s) for s in self.seen.values())]
        for key in keys[:1]:
            has_secrets = self.sources.keys() - {"plain", "driven", "paid"}
            for hub in ("item", "thing") if has_secrets else ("item",):
                self.command("erase", hub, key)
            self.erased.add(key)

    def rehash(self, _):
        """With two renames, all in one deployment, and a run that leaves out the stages. One satellite misses it."""
        self.restore_sources()  # a rehash forgets which rows the source has lost
        self.run()
        satellites = self.tables["plain"]["satellites"]
        for _ in range(2):
            former, self.latest = self.latest, f"{self.latest}x"
            satellites[self.latest] = satellites.pop(former) | {"renamed_from": f"sat_{former}"}
            self.project.define(self.model)
        recipes = [{"algorithm": "sha256"}, {"algorithm": "md5", "storage": "text"}, {"algorithm": "sha1"}]
        self.model["settings"] = {"hashing": recipes[self.counts["rehash"] % 3]}
        away = satellites.pop("plain"), self.model.pop("pits")
        self.project.define(self.model, "--rehash")
        self.project.cli("rehash", str(self.project.folder))
        satellites["plain"], self.model["pits"] = away
        self.project.define(self.model)
        self.is_unsure = True
        self.project.dbt("run", "--select", "hub_item", f"sat_{self.latest}", vault_reread=True)

    def lose_ledger(self, _):
        """A snapshot that was cut stays so."""
        self.restore_sources(*(self.sources.keys() - {"snapshot"}))
        self.run()
        self.project.sql("drop table $vault_ledger")
        self.is_unsure = True

    def restore(self, first_day):
        """A satellite as it was before some days were loaded."""
        self.restore_sources()
        self.run()
        oldest = min((number for _, number in self.sources["plain"].read), default=0)
        self.project.sql(f"delete from $sat_plain where load_date >= timestamp '{day(max(first_day, oldest + 1))}'")
        self.is_unsure = True

    def second_target(self, number):
        """It has schemas of its own, or shares all but those of its stages."""
        path = self.project.folder / "profiles.yml"
        profiles = json.loads(path.read_text())
        for profile in profiles.values():
            profile["outputs"]["second"] = profile["outputs"]["test"] | {"schema": f"{self.project.schema}_second"}
        path.write_text(json.dumps(profiles))
        before = self.everything()
        naming = self.project.folder / "macros" / "generate_schema_name.sql"
        apart = naming.read_text()
        self.project.deliver("plain", [("TEST", None, "9", 0, 1, False, day(1))])
        naming.write_text(_SHARED_SCHEMA.replace("shared", self.project.schema) if number % 2 else apart)
        run = self.project.dbt("run", "--target", "second", "--select", "+pit_daily", may_fail=True)
        assert self.everything() == before and run.succeeded != number % 2
        naming.write_text(apart)
        self.project.sql("delete from $plain where code = 'TEST'")
        self.project.engine.run(f"drop schema if exists {self.project.schema}_second cascade")

    def run(self, loses_ledger=False):
        super().run(loses_ledger)
        for name, first_day in self.overruled.items():
            self.sources[name].backfill(first_day)
        self.overruled, self.is_unsure = {}, False

    def follow(self, model, message, variables):
        # Each of these can make a table forget the single rows that its source has lost.
        has_forgotten = any(self.counts[name] for name in ("edit", "rehash", "lose ledger", "killed"))
        source = self.sources.get(self.feed_of(model))
        if self.is_unsure and "vault_rehash" in message:
            self.project.cli("rehash", str(self.project.folder))
        elif backfill := re.search(r'vaultdbt backfill feed.(\w+) --from "2026-01-(\d+)', message):
            self.restore_sources()
            self.mark_backfill(backfill[1], int(backfill[2]))
            self.counts["asked"] += 1
        elif self.is_unsure and "may have been purged" in message and source.shown != source.once_read():
            self.restore_sources(source.name)
        elif has_forgotten and "Restore them" in message and source.shown == source.once_read():
            variables["vault_accept_gaps"] = True
        elif (self.is_unsure or has_forgotten) and "vault_reread" in message:
            self.restore_sources(source.name)
            for name in ("vault_accept_corrections", "vault_reread"):
                variables.setdefault(name, []).append(f"feed.{self.feed_of(model)}")
            self.overruled[self.feed_of(model)] = 1
        else:
            super().follow(model, message, variables)

    def check_latest(self, found, expected):
        """After a rewind it takes an earlier row again, and only today's model can make that."""
        if self.counts["rewind"]:
            found, expected = ({key: (at, v and v[-1]) for key, (at, v) in side.items()} for side in (found, expected))
        super().check_latest(found, expected)

    def everything(self):
        names = self.project.sql(f"select table_name from duckdb_tables() where schema_name = '{self.project.schema}'")
        return self.project.contents(*(name for (name,) in names if name not in self.sources))

    def check(self):
        super().check()
        for name, rows in self.everything().items():
            assert not self.erased & {*re.findall(r"secret_(\w+?)_", str(rows))}, name
        for name, table in self.tables.items():
            for satellite, spec in table.get("satellites", {}).items():
                blank = self.project.sql(
                    f"select code from $sat_{satellite} join $hub_{spec['parent']} using ({spec['parent']}_hk)"
                    " where secret is null and not is_deleted and code <> ''"
                )
                assert {key for (key,) in blank} <= self.erased, name
