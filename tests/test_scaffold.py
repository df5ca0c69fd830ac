"""The profile and the bundle that a new project gets. Nothing here opens a connection."""

import jinja2
import pytest
import yaml
from databricks.sdk.service.jobs import JobRunAs, JobSettings
from dbt.adapters.databricks.credentials import DatabricksCredentials

PLACE = {"DATABRICKS_HOST": "127.0.0.1", "DATABRICKS_HTTP_PATH": "/unused", "DATABRICKS_CATALOG": "sales"}


def credentials(folder, target, **environment):
    def env_var(name, *default):
        return environment.get(name, *default) if default else environment[name]

    output = yaml.safe_load(folder.files()["profiles.yml"])["shop_vault"]["outputs"][target]
    given = {name: jinja2.Template(str(value)).render(env_var=env_var) for name, value in output.items()}
    del given["type"], given["threads"]
    return DatabricksCredentials.from_dict(DatabricksCredentials.translate_aliases(given))


@pytest.mark.parametrize(
    ("method", "variables"),
    [
        ("external_browser", {}),
        ("pat", {"DATABRICKS_TOKEN": "unused"}),
        ("oauth_m2m", {"DATABRICKS_CLIENT_ID": "loader", "DATABRICKS_CLIENT_SECRET": "dose-unused"}),
    ],
)
def test_the_profile_signs_in_people_and_service_principals(folder, monkeypatch, method, variables):
    monkeypatch.setattr("dbt.adapters.databricks.credentials.Config", lambda **options: options)
    options = credentials(folder, "databricks", **PLACE, **variables).authenticate().config
    assert options.get("auth_type", "pat") == method.replace("_", "-")
    assert set(variables.values()) <= set(options.values())


def test_developers_and_the_job_have_schemas_of_their_own_and_no_catalog_is_assumed(folder):
    bundle = yaml.safe_load(folder.files()["databricks.yml"])
    dev, prod = (bundle["targets"][name]["variables"] for name in ("dev", "prod"))
    assert credentials(folder, "databricks", **PLACE, USER="Ann.Lee").schema == "dev_ann_lee"
    assert credentials(folder, "prod", **PLACE, DATABRICKS_SCHEMA="mine").schema == prod["schema"] != dev["schema"]
    assert prod["production"] == "true" and "production" not in dev and "default" not in bundle["variables"]["catalog"]
    with pytest.raises(KeyError, match="DATABRICKS_CATALOG"):
        credentials(folder, "databricks")


def test_the_bundles_job_and_its_trigger_have_only_fields_that_databricks_knows(folder):
    folder.edit("hubs:\n", "settings: {job_trigger: true}\nhubs:\n")
    folder.run("generate")
    bundle = yaml.safe_load(folder.files()["databricks.yml"])
    (file,) = folder.path.glob(*bundle["include"])
    added = yaml.safe_load(file.read_text())["targets"]["prod"]["resources"]["jobs"]
    job, run_as = bundle["resources"]["jobs"]["load_vault"] | added["load_vault"], bundle["targets"]["prod"]["run_as"]
    assert JobSettings.from_dict(job).as_dict() == job and JobRunAs.from_dict(run_as).as_dict() == run_as
    assert job["max_concurrent_runs"] == 1 and "--threads 4" in job["tasks"][0]["dbt_task"]["commands"][0]
    assert job["trigger"]["table_update"]["table_names"] == ["${var.catalog}.erp.orders"]

    more = "".join(f"      t{n}: {{columns: {{no: string}}, keys: {{customer: no}}}}\n" for n in range(10))
    folder.edit("    tables:\n", f"    catalog: landing\n    tables:\n{more}")
    assert "a trigger watches 1 to 10 tables, and 'job_trigger' gives 11" in folder.run("generate").stderr
    folder.edit("job_trigger: true", "job_trigger: erp.t3")
    folder.run("generate")
    assert file.read_text().endswith('table_names:\n                - "landing.erp.t3"\n')
    folder.edit("job_trigger: erp.t3", "job_trigger: false")
    folder.run("generate")
    assert not file.exists()
