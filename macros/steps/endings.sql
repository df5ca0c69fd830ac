{# The tombstones that no source row announces: they follow from a new partner, or from absence. #}

{# Adds a tombstone after each row that meets `condition`, without reading the rows twice. `given` has its own values. #}
{% macro vault_with_tombstones(table, load, rows, condition, given) %}
    {% set columns = vault_event_columns(table, load) | reject('eq', '_is_opening') | list + [table.hashdiff] + (['_is_set_aside'] if 'judged' in table.steps else []) %}
    {% if table.is_multi_active %}
        {% set columns = columns | reject('in', table.payload | list + ['_vault_hashes', '_is_bad']) | list + ['_vault_size', '_vault_members'] %}
    {% endif %}
    {% set ending, values = {'_is_stored': 'false', '_is_tentative': 'true', '_is_set_aside': 'false', '_vault_size': '0'}, {} %}
    {% do ending.update({table.is_deleted: 'true', table.hashdiff: vault_zero_key()}) %}
    {% do ending.update(given) %}
    {% for column in columns %}
        {% do values.update({column: vault_case([['_is_ending', ending[column]]], vault_name(column))}) if column in ending %}
        {% do values.update({column: vault_case([['not _is_ending', vault_name(column)]])}) if column in table.payload or column == '_vault_members' %}
    {% endfor %}
    select {{ vault_select(columns, values) }}
    from {{ rows }}
    cross join (values (false), (true)) as copies (_is_ending)
    where (not _is_ending or ({{ condition }}))
{% endmacro %}

{% macro default__vault_step_handovers(table, load, rows) %}
    {% set key, opens = vault_names(table.key), '_is_opening' ~ (' and not _is_set_aside' if 'judged' in table.steps else '') %}
partners as (
    select
        *,
        case when {{ opens }} then lag({{ key }}) over by_driver end as _vault_previous,
        coalesce(_vault_key, 'a stored one') as _vault_name,
        coalesce(lag(_vault_key) over by_driver, 'a stored one') as _vault_rival,
        {{ vault_is_same_moment(table, 'by_driver') }} as _is_simultaneous
    from {{ rows }}
    window by_driver as (partition by {{ vault_names(vault_driver(table)) }}, {{ opens }} order by {{ vault_names(vault_moment_columns(table)) }}, {{ table.record_source }}, {{ key }})
),
-- A driving key has one relationship at a time, so a new partner ends the one before.
handovers as (
    {{ vault_with_tombstones(table, load, 'partners', '_vault_previous <> ' ~ key, {table.key[0]: '_vault_previous'}) }}
    and {{ vault_assert('_is_simultaneous and _vault_previous <> ' ~ key, vault_message(
        table.name ~ ': one driving key has different rows for the load date {}: the relationships ({}) and ({}). '
        ~ 'Say which counts with sequence_by or deduplicate_by, drop the driving_key if both hold, or set on_bad_rows: quarantine.' ~ (' ' ~ vault_source_wins_advice(table) if load.late else ''),
        [table.load_date, '_vault_rival', '_vault_name']
    )) }}
)
{% endmacro %}

{% macro default__vault_step_absences(table, load, rows) %}
    {% set feed, is_judged, dates = table.feeds.values() | first, 'judged' in table.steps, vault_instants(load.snapshots.dates if load.snapshots else []) %}
    {% set given = {table.load_date: '_vault_next_snapshot', table.record_source: vault_text(feed.record_source_text)} %}
    {% do given.update({table.load_sequence: vault_sentinel(table.types[table.load_sequence])}) if table.is_sequenced %}
presence as (
    select
        *,
        {{ vault_indent(vault_bisect(table.load_date, dates, dates + [vault_null('timestamp')]), 8) }} as _vault_next_snapshot,
        coalesce(
            lead({{ table.load_date }}) over (partition by {{ vault_names(table.key) }} order by {{ vault_names(vault_moment_columns(table)) }}{{ ', _is_set_aside desc' if is_judged }}),
            {{ vault_end_of_time() }}
        ) as _vault_next_seen
    from {{ rows }}
    {{ 'where not (_is_set_aside and _is_stored)' if is_judged }}
),
    {% set is_open = '(not ' ~ table.is_deleted ~ ' or _is_set_aside)' if is_judged else 'not ' ~ table.is_deleted %}
-- A key that the next snapshot does not show ends there.
absences as (
    {{ vault_with_tombstones(table, load, 'presence', is_open ~ ' and _vault_next_snapshot < _vault_next_seen', given) }}
)
{% endmacro %}
