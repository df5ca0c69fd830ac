"""Spares the many dbt runs of one process the work that is the same each time, or that no test looks at."""

import gc
from contextlib import ExitStack, contextmanager
from functools import cache
from unittest import mock

import jinja2
import parsedatetime
from dbt_common.behavior_flags import BehaviorFlagRendered
from dbt_common.events.base_types import BaseEvent, EventLevel
from dbt_common.events.event_manager import EventManager
from dbt_common.tests import enable_test_caching

_compile, _fire, _build = jinja2.Environment.compile, EventManager.fire_event, BaseEvent.__init__
_compiled = {}


def _compile_once(environment, source, *arguments, **options):
    if not isinstance(source, str):
        return _compile(environment, source, *arguments, **options)
    syntax = (type(environment), environment.block_start_string, environment.trim_blocks, environment.autoescape)
    key = (syntax, *environment.extensions, source, arguments, *options.items())
    if key not in _compiled:
        _compiled[key] = _compile(environment, source, *arguments, **options)
    return _compiled[key]


def _build_unless_debug(event, *arguments, **fields):
    if event.level_tag() == EventLevel.DEBUG:
        vars(event)["given"] = arguments, fields
    else:
        _build(event, *arguments, **fields)


def _fire_unless_debug(manager, event, level=None, *arguments, **options):
    if (level or event.level_tag()) != EventLevel.DEBUG:
        if given := vars(event).pop("given", None):
            _build(event, *given[0], **given[1])
        _fire(manager, event, level, *arguments, **options)


@contextmanager
def quick_dbt():
    enable_test_caching()
    gc.freeze()
    gc.set_threshold(100_000)
    with ExitStack() as stack:
        for owner, name, replacement in [
            (jinja2.Environment, "compile", _compile_once),
            (BaseEvent, "__init__", _build_unless_debug),
            (EventManager, "fire_event", _fire_unless_debug),
            (BehaviorFlagRendered, "_default_source", lambda _: "dbt"),  # it reads the call stack
            (parsedatetime, "Constants", cache(parsedatetime.Constants)),
        ]:
            stack.enter_context(mock.patch.object(owner, name, replacement))
        yield
