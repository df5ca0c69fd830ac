"""What a user who migrates would model for each case. Cases of equal shape share their tables.

A shape's `model` gives its objects, and a source table for each of the case's staging tables. Its `rows` gives
its table under AutomateDV's column names, with business keys in the place of hashes.
"""

from dataclasses import dataclass

from integration_tests.automate_dv.published import TYPES, column_name, hashed_columns

FAR_FUTURE = 9999


def source_table(columns, hubs, **more):
    """`hubs` maps each hub to its key columns."""
    names = [*(column for key in hubs.values() for column in key), *columns, "load_date", "source"]
    return {
        "columns": {name: TYPES.get(name, "string") for name in names},
        "keys": {hub: list(key) for hub, key in hubs.items()},
        "loaded_at": "load_date",
        "snapshot_by": "load_date",  # each load date is a whole delivery, however close to the next
        "record_source": {"column": "source"},
        **more,
    }


def one_hub_each(keys):
    return {key: [key] for key in keys}


def joins(hubs):
    """Left joins, so that a hash which its hub lacks cannot hide its row."""
    return " ".join(f"left join $hub_{hub} using ({hub}_hk)" for hub in hubs)


def audit(alias):
    return f"{alias}.load_date, {alias}.record_source as source"


def select(*columns):
    return "select " + ", ".join(columns)


@dataclass(frozen=True)
class Hub:
    """A hub has no extra columns here, so they go to a satellite that keeps the first row."""

    keys: tuple
    extras: tuple
    feeds: int

    def model(self, name):
        first = {"satellites": {name: {"parent": name, "columns": list(self.extras), "history": "first"}}}
        return {}, [source_table(self.extras, {name: self.keys}, **(first if self.extras else {}))] * self.feeds

    def rows(self, name, query, expected):
        extras = f"left join $sat_{name} using ({name}_hk)" if self.extras else ""
        return query(f"{select(*self.keys, *self.extras, audit('h'))} from $hub_{name} h {extras}")


@dataclass(frozen=True)
class Link:
    keys: tuple
    dependent_keys: tuple
    payload: tuple
    feeds: int

    def model(self, name):
        link = {"hubs": list(self.keys), "dependent_keys": {key: TYPES[key] for key in self.dependent_keys}}
        columns = self.dependent_keys + self.payload
        table = source_table(columns, one_hub_each(self.keys), links={name: {"payload": list(self.payload)}})
        return {"links": {name: link}}, [table] * self.feeds

    def rows(self, name, query, expected):
        columns = select(*self.keys, *self.dependent_keys, *self.payload, audit("l"))
        return query(f"{columns} from $link_{name} l {joins(self.keys)}")


@dataclass(frozen=True)
class Effectivity:
    """Ours stores no business dates, only whether the relationship holds. Extra columns go to the link."""

    keys: tuple
    driving_key: tuple
    extras: tuple = ()

    def model(self, name, hubs=None):
        hubs = hubs or one_hub_each(self.keys)
        tracking = {"driving_key": [hub for hub, [key] in hubs.items() if key in self.driving_key]}
        link = {"hubs": list(hubs), **(tracking if self.driving_key else {"effectivity": True})}
        table = source_table(
            ["end_date", *self.extras],
            hubs,
            links={name: {"payload": list(self.extras)}},
            deleted_when=f"year(end_date) < {FAR_FUTURE}",
        )
        return {"links": {name: link}}, [table]

    def rows(self, name, query, expected):
        return query(
            f"{select(*self.keys, *self.extras, 'is_deleted', audit('s'))} "
            f"from $sat_{name}_effectivity s left join $link_{name} using ({name}_hk) {joins(self.keys)}"
        )


@dataclass(frozen=True)
class Satellite:
    """Several hash keys make it the satellite of a link."""

    keys: tuple
    columns: tuple
    ignored: tuple
    multi_active: bool

    def model(self, name, hub=None):
        on_link = len(self.keys) > 1
        satellite = {
            "parent": name if on_link else hub or self.keys[0],
            "columns": {self._stored(column): column for column in self.columns},
            "ignore_changes": list(self.ignored),
            "multi_active": self.multi_active,
        }
        hubs = {hub: self.keys} if hub else one_hub_each(self.keys)
        table = source_table(self.columns, hubs, satellites={name: satellite}, links=[name] if on_link else [])
        return {"links": {name: {"hubs": list(self.keys)}} if on_link else {}}, [table]

    def rows(self, name, query, expected):
        link = f"left join $link_{name} using ({name}_hk)" if len(self.keys) > 1 else ""
        columns = select(*self.keys, *map(self._stored, self.columns), audit("s"))
        rows = query(f"{columns} from $sat_{name} s {link} {joins(self.keys)}")
        for row in rows:
            for key in set(self.keys) & set(self.columns):
                assert row.pop(self._stored(key)) == row[key]
        return rows

    def _stored(self, column):
        return f"copy_of_{column}" if column in self.keys else column


@dataclass(frozen=True)
class Reference:
    key: tuple
    columns: tuple
    audited: bool

    def model(self, name):
        table = source_table(self.columns, {name: self.key})
        if not self.audited:
            table = {"columns": dict.fromkeys(self.key + self.columns, "string"), "keys": table["keys"]}
        return {"references": {name: {"key": list(self.key), "columns": list(self.columns)}}}, [table]

    def rows(self, name, query, expected):
        return query(f"{select(*self.key, *self.columns, *[audit('r')] * self.audited)} from $ref_{name} r")


@dataclass(frozen=True)
class Pit:
    """Their as-of dates fall anywhere, so they are looked up in the ranges of an `every: change` PIT.

    A daily PIT must give the same answers for those that fall on midnight.
    """

    satellites: tuple  # a name and a shape for each staging table

    def model(self, name):
        tables = [sat.model(f"{name}_{part}", hub=name)[1][0] for part, sat in self.satellites]
        daily = {"every": "day", "start": "2017-01-01", "end": "2019-06-30", "keep": "all"}
        pits = {name: {"anchor": name, "every": "change"}, f"{name}_daily": {"anchor": name, **daily}}
        return {"pits": pits}, tables

    def rows(self, name, query, expected):
        if expected.table.startswith("SAT_"):
            part = satellite_name(expected.table)
            sat = dict(self.satellites)[part]
            return query(f"{select(*sat.keys, *sat.columns, audit('s'))} from $sat_{name}_{part} s {joins([name])}")
        pointers = [
            f"(select customer_id from $hub_{name} where {name}_hk = sat_{name}_{part}_hk) as {part}_pk, "
            f"sat_{name}_{part}_load_date as {part}_ldts"
            for part, _ in self.satellites
        ]
        start = f"{select('customer_id', 'as_of_date', *pointers)} from {as_of_dates(expected)} join"
        ranges = f"{start} $pit_{name} on as_of_date >= snapshot_date and as_of_date < snapshot_end {joins([name])}"
        midnights = f"{ranges} where as_of_date = date_trunc('day', as_of_date)"
        daily = f"{start} $pit_{name}_daily on as_of_date = snapshot_date {joins([name])}"
        assert sorted(map(repr, query(daily))) == sorted(map(repr, query(midnights))), "the two PITs disagree"
        return query(ranges)


@dataclass(frozen=True)
class Bridge:
    """Their as-of dates all fall on the hour."""

    steps: tuple

    def _hubs(self, name, step):
        return {name if key == "customer_id" else key: [key] for key in step.keys}

    def model(self, name):
        parts = [step.model(f"{name}_step{n}", self._hubs(name, step)) for n, step in enumerate(self.steps)]
        links = {link: definition for objects, _ in parts for link, definition in objects["links"].items()}
        hourly = {"every": "hour", "start": "2018-05-30", "end": "2018-06-05", "keep": "all"}
        bridge = {"anchor": name, "path": list(links), **hourly}
        return {"links": links, "bridges": {name: bridge}}, [table for _, [table] in parts]

    def rows(self, name, query, expected):
        hubs = {hub: key for step in self.steps for hub, [key] in self._hubs(name, step).items()}
        # The link hashes are checked too: each must be that of the two hubs beside it, or zero with the far one.
        links_fit = " and ".join(
            f"exists (select 1 from $link_{name}_step{n} l where l.{name}_step{n}_hk = b.{name}_step{n}_hk "
            f"and l.{far}_hk = b.{far}_hk and (l.{near}_hk = b.{near}_hk or {hubs[far]} = ''))"
            for n, (near, far) in enumerate(self._hubs(name, step) for step in self.steps)
        )
        rows = query(
            f"{select(*hubs.values(), 'as_of_date')}, {links_fit} as links_fit "
            f"from {as_of_dates(expected)} join $bridge_{name} b on as_of_date = snapshot_date {joins(hubs)}"
        )
        for row in rows:
            assert row.pop("links_fit"), row
        return rows


def as_of_dates(expected):
    values = ", ".join(f"(timestamptz '{moment}Z')" for moment in set(expected.as_of))
    return f"(values {values}) as as_of (as_of_date)"


def satellite_name(table):
    """A table with timestamps has the same shape as its twin with dates."""
    return table.lower().removesuffix("_ts")


def _satellite(case, table, stage):
    keys, child_keys = case.keys("src_pk", table=table), case.columns("src_cdk", table=table)
    payload = case.columns("src_payload", table=table)
    for step in case.steps_of("payload_exclude"):
        left_out = {*map(column_name, step["columns"]), "load_date", "source"}
        payload = tuple(name for name in case.loads[-1].deliveries[stage][0] if name not in left_out)
    columns = sorted({*child_keys, *payload, *case.columns("src_extra_columns", "src_eff", table=table)})
    [hashdiff] = [hash_ for hash_ in case.fixture["hashed_columns"][stage].values() if isinstance(hash_, dict)]
    # They compare a set's child keys beside its hashdiffs, so those count even where the hashdiff lacks them.
    compared = {*hashed_columns(hashdiff), *child_keys}
    return Satellite(keys, tuple(columns), tuple(c for c in columns if c not in compared), bool(child_keys))


def _effectivity(case, table, keys):
    driving_key = case.keys("src_dfk", table=table) if case.options.get("auto_end_date") else ()
    return Effectivity(keys, driving_key, case.columns("src_extra_columns", table=table))


def shape_of(case):
    extras, feeds = case.columns("src_extra_columns"), len(case.stages)
    definition = case.fixture["tables"][case.target]
    match case.kind:
        case "hubs":
            return Hub(case.keys("src_pk", "src_nk"), extras, feeds)
        case "links" | "t_links":
            keys = case.keys("src_fk")
            dependent_keys = tuple(key for key in case.keys("src_pk") if key not in keys)
            payload = case.columns("src_payload") if case.options.get("payload", True) else ()
            stored = (*payload, *extras, *case.columns("src_eff"))
            return Link(keys, dependent_keys, tuple(c for c in stored if c not in dependent_keys), feeds)
        case "sats" | "ma_sats":
            return _satellite(case, case.target, case.stages[0])
        case "eff_sats":
            return _effectivity(case, case.target, tuple(sorted(case.keys("src_dfk", "src_sfk"))))
        case "ref_tables":
            return Reference(case.keys("src_pk"), extras, "src_ldts" in definition)
        case "pit":
            by_stage = {case.fixture["tables"][table]["source_model"]: table for table in definition["satellites"]}
            return Pit(tuple((satellite_name(by_stage[s]), _satellite(case, by_stage[s], s)) for s in case.stages))
        case "bridge":
            steps = definition["bridge_walk"].values()
            assert [case.fixture["tables"][step["link_table"]]["source_model"] for step in steps] == case.stages
            return Bridge(
                tuple(
                    _effectivity(case, step["eff_sat_table"], case.keys("src_fk", table=step["link_table"]))
                    for step in steps
                )
            )
