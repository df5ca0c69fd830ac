"""Writes a project and its DuckDB vault into a zip file, with the vaultdbt of the current folder.

In a checkout of the release to be sampled: python <this file> <the zip file>
"""

import shutil
import sys
import tempfile
from pathlib import Path

import duckdb

sys.path.insert(0, ".")
from integration_tests import shop
from integration_tests.harness.engines import DuckDb
from integration_tests.harness.project import Project, day, read_yaml

MORE = """
hubs: {person: {key: person_no}}
links: {boss: {hubs: {worker: person, manager: person}, driving_key: worker}}
hierarchies: {staff: {link: boss, child: worker, parent: manager}}
bridges: {bosses: {anchor: person, path: [{link: boss, from: worker}], every: day, start: 2026-01-01, end: 2026-01-04}}
references: {grade: {key: code, columns: [title]}}
sources:
  hr:
    tables:
      people:
        loaded_at: loaded
        stage: cached
        on_bad_rows: quarantine
        where: person_no <> 'Z'
        columns: {person_no: string, loaded: timestamp, boss_no: string, name: string, age: int, deputy_no: string}
        keys: {worker: person_no, manager: boss_no}
        links: [boss]
        satellites: {person: {parent: worker, columns: [name, age], personal: [name]}}
      phones:
        loaded_at: loaded
        columns: {person_no: string, loaded: timestamp, phone: string, kind: string, payer_no: string}
        keys: {person: person_no}
        satellites: {phones: {parent: person, columns: [phone], multi_active: true}}
      grades:
        delivery: change_feed
        columns: {code: string, title: string}
        keys: {grade: code}
"""


def load(project):
    """Leaves a late row, an added column, a purge, quarantined rows, a rewind and an erasure behind."""
    model = shop.model()
    for section, entries in read_yaml(MORE).items():
        model[section] = model.get(section, {}) | entries
    project.define(model, physical={"people": {"age": "string"}})
    shop.deliver(project, 1, 3)
    project.deliver("people", [["A", day(1), None, "Ann", "30"], ["B", day(1), "A", "Bob", "old"]])
    project.deliver("people", [["C", day(1), "A", "Cy", "1"], ["C", day(1), "A", "Cy", "2"], ["D", day(1), "C", "Di"]])
    project.deliver("phones", [["A", day(1), "1", "home", "P"], ["A", day(1), "2", "work"]])
    project.deliver("grades", [["G1", "Cook", "insert", 1, day(1)]])
    project.dbt("run")
    model["sources"]["hr"]["tables"]["phones"]["satellites"]["phones"]["columns"].append("kind")
    project.define(model)
    shop.deliver(project, 2)
    project.deliver("phones", [["D", day(2), "3", "home"], ["D", day(3), "wrong", "home"]])
    project.dbt("run")
    project.sql("delete from $phones where phone = 'wrong'; delete from $orders where loaded = '2026-01-03'")
    for command in (["rewind", "hr.phones", "--from", "2026-01-03"], ["erase", "person", "A"]):
        project.cli(*command, "--yes", "--project-dir", str(project.folder))
    project.dbt("run")


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch) / "sample"
    folder.mkdir()
    # An older DuckDB, as dbt 2.0 may have, can open this too.
    duckdb.connect(folder / "warehouse.duckdb", config={"storage_compatibility_version": "v1.4.0"}).close()
    engine = DuckDb(folder)
    load(Project(engine, folder / "shop"))
    engine.run("checkpoint")
    unwanted = shutil.ignore_patterns("target", "logs", "profiles.yml", ".user.yml", "*.wal")
    copy = shutil.copytree(folder, Path(scratch) / "copy", ignore=unwanted)
    shutil.make_archive(sys.argv[1].removesuffix(".zip"), "zip", copy)
