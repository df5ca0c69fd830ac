"""Kills a dbt run that is in this process."""

from contextlib import contextmanager
from functools import wraps
from unittest import mock

from dbt.adapters.base import BaseAdapter
from dbt_common.events.contextvars import get_node_info
from dbt_common.exceptions import DbtRuntimeError


@contextmanager
def dying_when(is_fatal):
    """Lets dbt run until `is_fatal(node, sql)` holds for a statement of a model or hook. Nothing gets through after that."""
    died, execute = [], BaseAdapter.execute

    @wraps(execute)
    def execute_until_death(adapter, sql, *arguments, **options):
        node = get_node_info().get("node_name")
        if node and (died or is_fatal(node, sql)):
            died.append(node)
            raise DbtRuntimeError("killed")
        return execute(adapter, sql, *arguments, **options)

    with mock.patch.object(BaseAdapter, "execute", execute_until_death):
        yield died
