{# The SQL of PITs, bridges and hierarchies. `load` is what `vault_decide_snapshots` has answered. #}

{# Snapshot dates, as a query. A bridge's model reads the coming day, and a load puts the dates to write in its place. #}
{% macro vault_snapshot_dates(dates=none) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set column, dates = vault_settings().audit.snapshot_date, [vault_boundary_from('day', vault_now())] if dates is none else dates %}
    {% if not dates %}{{ return('select ' ~ vault_null('timestamp') ~ ' as ' ~ column ~ ' where false') }}{% endif %}
    {% if dates | length > 1000 %}{# as numbers they are half as long #}
        {{ return('select ' ~ vault_sql('from_micros', 'micros') ~ ' as ' ~ column ~ ' from (values (' ~ dates | join('),(') ~ ')) as dates (micros)') }}
    {% endif %}
    {{ return('select * from (\n        values\n            (' ~ vault_instants(dates) | join('),\n            (') ~ ')\n    ) as dates (' ~ column ~ ')') }}
{% endmacro %}

{% macro vault_snapshot_query(table, load) %}
    {% set sql = vault_model_sql() %}
    {% if table.kind == 'pit' %}
        {% set chain, selects = {'ctes': []}, vault_model_selects(table.definition.inputs | length) %}
        {% for name in table.definition.inputs %}{% do vault_add_cte(chain, name, name ~ '_events as (\n' ~ selects[loop.index0] ~ '\n)') %}{% endfor %}
        {% do vault_add_steps(chain, table.steps, table, load) %}
        {{ return(vault_with(chain.ctes, [vault_final_select(table.columns, {}, chain.rows)])) }}
    {% endif %}
    {% set sql = vault_replace_cte(sql, table.first_link.label, vault_tidy(vault_open_links_from_bridge(table, load))) if load.stands_in else sql %}
    {# Spark's hash joins spare it two sorts, but cannot spill, so large tables go without. #}
    {% set sql = sql if load.fits_in_memory else modules.re.sub('/[*][+] shuffle_hash[(]\\w+[)] [*]/ |, shuffle_hash[(]\\w+[)]', '', sql) %}
    {% set sql = sql.replace('(select min(snapshots.' ~ table.snapshot_date ~ ') from snapshots)', vault_instant(load.rewritten_from)) %}
    {{ return(vault_replace_cte(sql, 'snapshots', vault_snapshot_dates(load.snapshots)) if table.calendar.every else sql) }}
{% endmacro %}

{# An event sets some of a key's pointers, and leaves the others as they were. #}
{% macro default__vault_step_pit_events(table, load, rows) %}
    {% set key, base = table.anchor_key, vault_instant(load.base) if load.base is not none else none %}
    {% set anchor, held = table.definition.inputs[0] ~ '_events', {'_vault_begin': table.snapshot_date, '_is_known': 'true'} %}
    {% for pointer in table.pointers %}
        {% for column in [pointer.load_date, pointer.sequence] if column %}{% do held.update({column: vault_case([[pointer.key ~ ' = ' ~ key, column]])}) %}{% endfor %}
    {% endfor %}
    {% if base %}
new_keys as (
    select * from {{ anchor }} where _vault_begin > {{ base }}
),
    {% endif %}
pit_events as (
    select * from {{ 'new_keys' if base else anchor }}
    {% for name in table.definition.inputs[1:] %}
    union all
    select * from {{ name }}_events{{ ' where _vault_begin > ' ~ base if base }}
        {% if base %}
    union all
    select * from {{ name }}_events semi join new_keys using ({{ key }}) where _vault_begin <= {{ base }}
        {% endif %}
    {% endfor %}
    {% if base %}
    union all
    -- An earlier snapshot stands in for all the history before it.
    select {{ vault_select([key] + held | list, held) }}
    from {{ table.relation }}
    where {{ table.snapshot_date }} {{ '<= ' ~ base ~ ' and ' ~ table.snapshot_end ~ ' > ' if table.calendar.every == 'change' else '= ' }}{{ base }}
    {% endif %}
)
{% endmacro %}

{% macro default__vault_step_spans(table, load, rows) %}
-- One span for each stretch of time in which none of a key's satellites changed.
spans as (
    select
        {{ table.anchor_key }},
        _vault_begin,
        coalesce(lead(_vault_begin) over in_order, {{ vault_end_of_time() }}) as _vault_end,
    {% for pointer in table.pointers %}
        max({{ pointer.load_date }}) over in_order as _vault_date_{{ loop.index }},
        {{ vault_sql('last_known', pointer.sequence) ~ ' over in_order as _vault_sequence_' ~ loop.index ~ ',' if pointer.sequence }}
    {% endfor %}
        max(_is_known) over in_order as _is_existing
    from {{ rows }}
    window in_order as (
        partition by {{ table.anchor_key }} order by _vault_begin{% for pointer in table.pointers if pointer.sequence %}, {{ pointer.sequence }} nulls first{% endfor %}
    )
)
{% endmacro %}

{% macro default__vault_step_pointers(table, load, rows) %}
    {% set key, by_change = table.anchor_key, table.calendar.every == 'change' %}
    {% set values = {table.snapshot_date: '_vault_begin', table.snapshot_end: '_vault_end'} if by_change else {} %}
    {% for pointer in table.pointers %}
        {% set date, sequence = '_vault_date_' ~ loop.index, '_vault_sequence_' ~ loop.index %}
        {% do values.update({
            pointer.key: vault_case([[date ~ ' is not null', key]], vault_zero_key() if pointer.has_ghost else none),
            pointer.load_date: 'coalesce(' ~ date ~ ', ' ~ vault_ghost_date() ~ ')' if pointer.has_ghost else date,
        }) %}
        {% do values.update({pointer.sequence: 'coalesce(' ~ sequence ~ ', ' ~ vault_sentinel(table.types[pointer.sequence]) ~ ')' if pointer.has_ghost else sequence}) if pointer.sequence %}
    {% endfor %}
    {% if not by_change %}
snapshots as (
    {{ vault_snapshot_dates(load.snapshots) }}
),
    {% endif %}
pointers as (
    select {{ '/*+ broadcast(snapshots) */ ' if not by_change }}{{ vault_select(table.columns, values) }}
    from {{ rows }}
    {{ 'inner join snapshots on ' ~ table.snapshot_date ~ ' >= _vault_begin and ' ~ table.snapshot_date ~ ' < _vault_end' if not by_change }}
    where {{ key }} <> {{ vault_zero_key() }} and _is_existing and _vault_begin < _vault_end
    {% for pointer in table.pointers %}
        {{ 'and _vault_date_' ~ loop.index ~ ' is not null' if pointer.is_mandatory }}
    {% endfor %}
        {{ 'and _vault_end >= ' ~ vault_instant(load.since) if by_change }}
)
{% endmacro %}
