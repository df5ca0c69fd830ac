{# Which snapshots a PIT or bridge holds. They fall on UTC boundaries, and weeks begin on Monday. #}

{# Periods are numbered, so that "the latest 35" is a range. #}
{% macro vault_period_number(unit, micros) %}
    {% if unit in ('month', 'year') %}
        {% set date = vault_datetime(micros) %}
        {{ return(date.year if unit == 'year' else date.year * 12 + date.month - 1) }}
    {% endif %}
    {% set hours = micros // 3600000000 %}
    {{ return(hours if unit == 'hour' else hours // 24 if unit == 'day' else (hours // 24 + 3) // 7) }}
{% endmacro %}

{% macro vault_period_start(unit, number) %}
    {% if unit in ('month', 'year') %}
        {% set year, month = (number, 0) if unit == 'year' else (number // 12, number % 12) %}
        {{ return(vault_micros(modules.datetime.datetime(year, month + 1, 1))) }}
    {% endif %}
    {{ return((number if unit == 'hour' else 24 * number if unit == 'day' else 24 * (7 * number - 3)) * 3600000000) }}
{% endmacro %}

{% macro vault_boundary_from(unit, micros) %}
    {% set number = vault_period_number(unit, micros) %}
    {{ return(micros if vault_period_start(unit, number) == micros else vault_period_start(unit, number + 1)) }}
{% endmacro %}

{# The first snapshot of each period that `keep` keeps, between two boundaries. #}
{% macro vault_calendar(calendar, first, last) %}
    {% set snapshots = {} %}
    {% for unit, count in calendar.keep.items() if first is not none and first <= last %}
        {% set newest, oldest = vault_period_number(unit, last), vault_period_number(unit, first) %}
        {% set oldest = oldest if count == 'all' else [oldest, newest - count + 1] | max %}
        {% if newest - oldest >= vault_max_snapshots() %}
            {% do vault_fail(model.name ~ ' would have more than ' ~ vault_max_snapshots() ~ ' snapshots. Set a later start, keep fewer, or use every: change.') %}
        {% endif %}
        {% for number in range(oldest, newest + 1) %}
            {% set start = [vault_period_start(unit, number), first] | max %}
            {% do snapshots.update({start if unit == calendar.every else vault_boundary_from(calendar.every, start): true}) %}
        {% endfor %}
    {% endfor %}
    {{ return(snapshots | sort) }}
{% endmacro %}

{#
    Plans the load of a PIT, bridge or hierarchy. It writes the snapshots that are
    new, and those at or after the earliest date that an input has changed. `replaces` picks the rows to go,
    and `base` is a moment before all that is written, for which the table still holds the right rows.
#}
{% macro vault_snapshots(anchor) %}
    {% set load = {
        'idle': true, 'snapshots': [], 'since': vault_start_of_time(), 'rewritten_from': vault_start_of_time(),
        'table': none, 'state': {}, 'replaces': 'true', 'base': none, 'is_long': true,
    } %}
    {% if not execute %}{{ return(load) }}{% endif %}
    {% do vault_memo('loads').update({model.name: load}) %}
    {% if not vault_is_loading() %}
        {% do load.update(snapshots=[vault_boundary_from('day', vault_now())]) %}
        {{ return(load) }}
    {% endif %}

    {% set facts, table = vault_facts(), vault_inspect(model.name) %}
    {% set before, calendar = table.state, facts.calendar %}
    {% set state = dict(before, inputs={}, recipe=local_md5(model.raw_code ~ tojson([dict(calendar, end=none), vault_settings().recipe]))) %}
    {% set starts_over = facts.get('rebuild') or flags.FULL_REFRESH or var('vault_reread', false) | lower == 'true'
        or not table.trusted or before.get('recipe') != state.recipe or before.get('columns') != vault_column_ids() %}
    {% set changes = [vault_start_of_time()] if starts_over else [] %}
    {% set sizes = [] %}
    {% for name in facts.inputs %}
        {% do sizes.append(vault_ledger().get(name, {}).get('rows')) %}
        {% do state.inputs.update({name: vault_last_write(name)}) %}
        {% do changes.append(vault_changed_since(name, before.get('inputs', {}).get(name))) %}
    {% endfor %}
    {% do load.update(fits_in_memory=none not in sizes and sizes | max <= 20000000) %}
    {% set since = changes | reject('none') | min | default(none) %}
    {% do load.update(table=table, state=state, idle=since is none, since=vault_now() if since is none else since) %}

    {% if calendar.every == 'change' %}
        {% do load.update(replaces=vault_quote(facts.date) ~ ' >= ' ~ vault_instant(load.since)) %}
        {% do load.update(base=load.since - 1) if load.since > vault_start_of_time() %}
    {% elif calendar.every %}
        {% set start = calendar.start if calendar.start is not none
            else before.first if since is none or (before.get('first') is not none and since > before.get('first', since))
            else vault_first_load(anchor, facts.anchor_key) %}
        {% set end = vault_boundary_from(calendar.every, vault_now()) if calendar.end is none
            else vault_period_start(calendar.every, vault_period_number(calendar.every, calendar.end)) %}
        {% do state.update(first=none if start is none else vault_boundary_from(calendar.every, start), last=end) %}
        {% set wanted = vault_calendar(calendar, state.first, end) %}
        {% set held = [] if starts_over else wanted if [before.first, before.last] == [state.first, end] else vault_calendar(calendar, before.first, before.last) %}
        {% set unaffected = set_strict(held if since is none else held | select('lt', since)) %}
        {% set written = wanted | reject('in', unaffected) | list %}
        {% set earlier = (unaffected.difference(wanted) | list) + (written if since is none else written | select('lt', since) | list) %}
        {% do load.update(base=unaffected.intersection(wanted) | select('lt', written[0]) | max | default(none) if written else none) %}
        {% do load.update(snapshots=written, idle=not (starts_over or written or set_strict(held).difference(wanted))) %}
        {% do load.update(replaces=vault_is_any_of(vault_quote(facts.date), earlier | sort) ~ (
            '' if since is none else ' or ' ~ vault_quote(facts.date) ~ ' >= ' ~ vault_instant(since)
        )) %}
    {% endif %}
    {# A plain overwrite is quicker, but a session's setting can limit it to the partitions that get rows. #}
    {% if load.since == vault_start_of_time() and not config.get('partition_by') %}{% do load.update(replaces='true') %}{% endif %}
    {% do load.update(rewritten_from=load.since if calendar.every == 'change' else load.snapshots | first | default(vault_start_of_time())) %}
    {{ return(load) }}
{% endmacro %}

{% macro vault_first_load(anchor, key) %}
    {% set first = run_query(
        'select min(' ~ vault_sql('micros', vault_settings().load_date) ~ ') from ' ~ anchor ~ ' where ' ~ vault_quote(key) ~ ' <> ' ~ vault_zero_key()
    )[0][0] %}
    {{ return(none if first is none else first | int) }}
{% endmacro %}

{# Spares Spark two sorts. Its hash joins cannot spill, so large tables go without. A select has one comment for all its hints. #}
{% macro vault_hash_join(load, relation, other_hints=[]) %}
    {% set hints = other_hints + (['shuffle_hash(' ~ relation ~ ')'] if load.get('fits_in_memory') else []) %}
    {{ return('/*+ ' ~ hints | join(', ') ~ ' */ ' if hints else '') }}
{% endmacro %}

{# The rows of a satellite that the base snapshot does not account for: later ones, and those of keys that came later. #}
{% macro vault_versions_after_base(load, satellite, new_keys) %}
    {% if load.base is none %}{{ return(satellite) }}{% endif %}
    {% set is_later = vault_settings().load_date ~ ' > ' ~ vault_instant(load.base) %}
    {{ return(
        '(select * from ' ~ satellite ~ ' where ' ~ is_later ~ ' union all select * from ' ~ satellite ~ ' as earlier semi join ' ~ new_keys
        ~ ' on ' ~ vault_same_key([vault_facts().anchor_key], 'earlier', new_keys) ~ ' where not earlier.' ~ is_later ~ ') as versions'
    ) }}
{% endmacro %}

{# The snapshots that this load writes, as a table of one column. #}
{% macro vault_snapshot_dates(load, column) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set rows = [] %}
    {% for micros in load.snapshots %}{% do rows.append('(' ~ vault_instant(micros) ~ ')') %}{% endfor %}
    {% if not rows %}{{ return('(select ' ~ vault_null('timestamp') ~ ' as ' ~ column ~ ' where false) as dates') }}{% endif %}
    {{ return('(values ' ~ rows | join(', ') ~ ') as dates (' ~ column ~ ')') }}
{% endmacro %}
