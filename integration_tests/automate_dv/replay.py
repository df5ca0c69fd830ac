"""Loads many cases in one project: load n of every case shares dbt run n.

Keys and record sources get their case's number as a prefix, which keeps the cases apart and says whose a row is.
"""

import re
from collections import defaultdict
from functools import cache

from integration_tests.automate_dv.comparison import Comparison
from integration_tests.automate_dv.published import GHOST_DATE
from integration_tests.automate_dv.shapes import FAR_FUTURE, Bridge, Pit, shape_of
from integration_tests.harness.engines import plain

_PREFIX = re.compile(r"(\d+)~")


def ghost_source(case):
    """A project-wide setting, so cases that differ in it cannot share a project."""
    return case.options.get("system_record_value", "AUTOMATE_DV_SYSTEM")


class Replay:
    def __init__(self, project, cases):
        self.project, self.cases = project, cases
        self.shapes = [shape_of(case) for case in cases]
        self.names = {shape: f"{type(shape).__name__.lower()}{n}" for n, shape in enumerate(dict.fromkeys(self.shapes))}
        self.tables = {}
        self.delivered = [defaultdict(list) for _ in cases]
        project.define(self._model())

    def comparisons(self):
        found = defaultdict(list)
        for step in range(max(len(case.loads) for case in self.cases)):
            loads = {number: case.loads[step] for number, case in enumerate(self.cases) if step < len(case.loads)}
            self._deliver(loads)
            self._run({self.shapes[number] for number in loads} if step else None)
            query = cache(self._query)
            for number, load in loads.items():
                found[self.cases[number].id] += [self._compare(number, expected, query) for expected in load.expected]
        return found

    def _model(self):
        model = {"hubs": {}, "links": {}, "references": {}, "pits": {}, "bridges": {}}
        for shape, name in self.names.items():
            objects, tables = shape.model(name)
            self.tables[shape] = {f"{name}_{n}": table for n, table in enumerate(tables)}
            for kind, named in objects.items():
                model[kind] |= named
            if "references" not in objects:
                model["hubs"] |= {hub: {"key": key} for table in tables for hub, key in table["keys"].items()}
        ghosts = {
            "load_date": GHOST_DATE,
            "record_source": ghost_source(self.cases[0]),
            "values": {"effective_from": GHOST_DATE},
        }
        tables = {name: table for of_shape in self.tables.values() for name, table in of_shape.items()}
        settings = {"ghosts": ghosts, "defaults": {"on_bad_rows": "quarantine"}}
        return model | {"settings": settings, "sources": {"raw": {"tables": tables}}}

    def _deliver(self, loads):
        batches = defaultdict(list)
        for number, load in loads.items():
            tables = dict(zip(self.cases[number].stages, self.tables[self.shapes[number]].items(), strict=True))
            for stage, rows in load.deliveries.items():
                name, table = tables[stage]
                prefixed = {"source", *(column for key in table["keys"].values() for column in key)}
                self.delivered[number][stage] += rows
                batches[name] += [
                    [f"{number}~{row[c]}" if c in prefixed and row[c] else row[c] for c in table["columns"]]
                    for row in rows
                ]
        for name, rows in batches.items():
            self.project.deliver(name, rows)

    def _run(self, shapes):
        """Builds everything, or only what these shapes' sources feed."""
        selected = ["vault_ledger"]
        for shape in shapes or []:
            selected += [f"stg_raw_{table}+1" for table in self.tables[shape]]
            if isinstance(shape, Pit | Bridge):
                selected.append(f"hub_{self.names[shape]}+")
        self.project.dbt("run", *(["--select", *selected] if shapes else []))

    def _query(self, statement):
        """The rows of each case, without their prefixes. Ghost rows, which are nobody's, come under None."""
        cursor = self.project.engine.connection.execute(statement.replace("$", f"{self.project.schema}."))
        names, owned = [column[0] for column in cursor.description], defaultdict(list)
        for values in cursor.fetchall():
            [owner] = {int(found[1]) for v in values if isinstance(v, str) and (found := _PREFIX.match(v))} or [None]
            values = [_PREFIX.sub("", value) or None if isinstance(value, str) else plain(value) for value in values]
            owned[owner].append(dict(zip(names, values, strict=True)))
        return owned

    def _compare(self, number, expected, query):
        case, shape = self.cases[number], self.shapes[number]
        with_ghost = case.options.get("ghost_records") and expected.table.startswith("SAT")

        def own_rows(statement):
            owned = query(statement)
            assert len(owned[None]) <= 1, f"more than the ghost is without a key: {owned[None]}"
            return [dict(row) for row in owned[number] + (owned[None] if with_ghost else [])]

        ours = shape.rows(self.names[shape], own_rows, expected)
        errors = [f"select load_date, record_source as source from $err_raw_{table}" for table in self.tables[shape]]
        rejected = [row for statement in errors for row in query(statement)[number]]
        theirs = [_in_our_terms(row) for row in expected.rows]
        delivered = [list(self.delivered[number][stage]) for stage in case.stages]
        return Comparison(case, shape, expected, delivered, theirs, ours, rejected)


def _in_our_terms(row):
    """An end date before the far future says that the relationship ended."""
    row = {re.sub(r"_ts(?=_pk$|_ldts$)", "", name): value for name, value in row.items()}
    if "end_date" in row:
        row["is_deleted"] = row["end_date"].year < FAR_FUTURE
        for business_date in ("start_date", "end_date", "effective_from"):
            del row[business_date]
    return row
