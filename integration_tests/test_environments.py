"""A second target cannot write into the tables of the first."""

import json

import pytest

from integration_tests import shop


@pytest.mark.engines("duckdb")
def test_targets_are_apart_and_a_ledger_refuses_a_second_one(project):
    silver, path = f"{project.schema}_silver", project.folder / "profiles.yml"
    profiles = json.loads(path.read_text())
    (outputs,) = (profile["outputs"] for profile in profiles.values())
    outputs["prod"] = outputs["test"] | {"schema": f"{project.schema}_prod"}
    path.write_text(json.dumps(profiles))
    project.define(shop.model() | {"settings": {"schemas": {"raw": silver}}})

    def orders(schema):
        return project.sql(f"select count(*) from {schema}.hub_order where order_no <> ''")[0][0]

    run = ("run", "--select", "+hub_order")
    shop.deliver(project, 1)
    project.dbt(*run, "--target", "prod")
    shop.deliver(project, 2)
    project.dbt(*run)
    assert (orders(silver), orders(f"{project.schema}_{silver}")) == (1, 2)

    assert "Their rows would mix" in project.dbt(*run, may_fail=True, production=True).failures["vault_ledger"]
    assert orders(silver) == 1
    project.dbt(*run, production=True, vault_accept_target=True)
    project.dbt(*run, production=True)
    assert orders(silver) == 2


@pytest.mark.engines("duckdb", "spark")
def test_targets_with_a_ledger_each_cannot_share_another_schema(project):
    path = project.folder / "profiles.yml"
    profiles = json.loads(path.read_text())
    (outputs,) = (profile["outputs"] for profile in profiles.values())
    outputs["other"] = outputs["test"] | {"schema": f"{project.schema}_other"}
    path.write_text(json.dumps(profiles))
    project.define(shop.model() | {"settings": {"schemas": {"business": f"{project.schema}_gold"}}})
    shop.deliver(project, 1)
    project.dbt("run", production=True)
    refused = project.dbt("run", "--target", "other", may_fail=True, production=True)
    assert "belong to the ledger" in refused.failures["vault_ledger"] and "pit_customer" not in refused.failures
    project.dbt("run", "--target", "other", production=True, vault_accept_target=True)
    project.dbt("run", "--target", "other", production=True)
