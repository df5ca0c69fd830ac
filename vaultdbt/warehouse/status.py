"""`vaultdbt status`, also where a source makes the macro fail."""

from typing import Any

from vaultdbt.problems import UserError
from vaultdbt.warehouse.dbt_session import Target


def read_status(target: Target) -> Any:
    try:
        return target.operation("vault_status")
    except UserError:
        if not (problems := _unreadable_stages(target)):
            raise
    return target.operation("vault_status", problems=problems)


def _unreadable_stages(target: Target) -> dict[str, str]:
    problems = {}
    with target.connect() as warehouse:
        warehouse.call("vault_ledger")  # a lost connection is no fault of a source
        for node in warehouse.manifest.nodes.values():
            if (meta := node.config.meta.get("vault", {})).get("kind") == "stage":
                try:
                    warehouse.call("vault_try_feed", name=node.name)
                except UserError as error:
                    problems[node.name] = f"{meta['feed']} cannot be read: {str(error).splitlines()[0]}"
    return problems
