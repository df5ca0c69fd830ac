"""Spares the many dbt runs of one process the work that is the same each time, or that no test looks at."""

import gc
import os
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from functools import cache
from pathlib import Path
from unittest import mock

import jinja2
import parsedatetime
from dbt.adapters.factory import get_adapter
from dbt.context import base as base_context
from dbt.context.query_header import generate_query_header_context
from dbt.parser.manifest import ManifestLoader
from dbt_common.behavior_flags import BehaviorFlagRendered
from dbt_common.clients.jinja import BaseMacroGenerator
from dbt_common.events.base_types import BaseEvent, EventLevel
from dbt_common.events.event_manager import EventManager
from dbt_common.tests import enable_test_caching

_compile, _fire, _build = jinja2.Environment.compile, EventManager.fire_event, BaseEvent.__init__
_parse, _bind = ManifestLoader.get_full_manifest, BaseMacroGenerator.get_macro
_compiled, _last_parse = {}, {}


def _parse_inputs(config):
    """Vars of vaultdbt's own are read only while models run, though dbt would parse again for each."""
    files = {}
    for folder, subfolders, names in Path(config.project_root).walk(follow_symlinks=True):
        subfolders[:] = set(subfolders) - {"target", "logs"}
        files |= {folder / name: (folder / name).stat().st_ctime_ns for name in names}
    variables = {name: value for name, value in config.cli_vars.items() if not name.startswith("vault_")}
    return files, variables, config.to_target_dict(), os.environ | {"PYTEST_CURRENT_TEST": ""}


def _parse_once(config, **options):
    inputs = _parse_inputs(config)
    if _last_parse.get("inputs") != inputs:
        manifest = _parse(config, **options)
        _last_parse.update(inputs=inputs, manifest=manifest, nodes=deepcopy(manifest.nodes))
        return manifest
    manifest, adapter = _last_parse["manifest"], get_adapter(config)
    manifest.nodes = deepcopy(_last_parse["nodes"])  # a run writes into its nodes
    manifest.build_flat_graph()
    adapter.set_macro_resolver(manifest)
    adapter.connections.set_query_header(generate_query_header_context(config, manifest))
    return manifest


def _bind_once(generator):
    """dbt would copy a model's whole context for each call of a macro."""
    context = generator.context
    bound, key = context.setdefault("_bound_macros", {}), (id(context), generator.get_template())
    if key not in bound:
        bound[key] = _bind(generator)
    return bound[key]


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
            (ManifestLoader, "get_full_manifest", _parse_once),
            (BaseMacroGenerator, "get_macro", _bind_once),
            (base_context, "get_context_modules", cache(base_context.get_context_modules)),
            (BaseEvent, "__init__", _build_unless_debug),
            (EventManager, "fire_event", _fire_unless_debug),
            (BehaviorFlagRendered, "_default_source", lambda _: "dbt"),  # it reads the call stack
            (parsedatetime, "Constants", cache(parsedatetime.Constants)),
        ]:
            stack.enter_context(mock.patch.object(owner, name, replacement))
        yield
