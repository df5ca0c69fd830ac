{# Which rows of one moment are set aside, and which tombstones give way. #}

{% macro vault_differ(value, among, window) %}
    {% set picked = '(case when ' ~ among ~ ' then ' ~ value ~ ' end) ' ~ window %}
    {{ return('min' ~ picked ~ '\n                <> max' ~ picked) }}
{% endmacro %}

{# Whether the rows of a moment contradict each other. Without an error table, `versions` stops the load instead. #}
{% macro vault_contradicts(table, among) %}
    {% if table.is_multi_active %}{{ return('bool_or(_is_bad) ' ~ vault_at_moment(table)) }}{% endif %}
    {% if not table.errors %}{{ return('false') }}{% endif %}
    {% set rivals = vault_differ(vault_names(table.key), among ~ ' and _is_opening', vault_at_moment(table, vault_driver(table))) %}
    {{ return(vault_differ(table.hashdiff, among, vault_at_moment(table)) ~ ('\n                or ((_is_opening or _is_stored) and ' ~ rivals ~ ')' if table.driving_key else '')) }}
{% endmacro %}

{% macro default__vault_step_judged(table, load, rows) %}
    {% set counts = 'not _is_bad' ~ (' and not _is_tentative' if table.has_tentative_deletes else '') %}
judged as (
    select
        *,
        coalesce(case
            when _is_bad then true
            when not _is_stored then {{ vault_contradicts(table, counts ~ (' and not _is_stored' if table.deduplicates else '')) }}
    {% if table.deduplicates %}
            -- More of the same delivery may have brought another winner.
            when bool_or(not _is_stored) {{ vault_at_moment(table, vault_driver(table)) }}
                {{ 'and not ' ~ table.is_deleted if not table.is_multi_active and not table.driving_key }}
                and bool_and(_is_stored) {{ vault_at_moment(table, table.key | list + [table.hashdiff]) }} then true
    {% endif %}
    {% if table.history == 'all' %}
            else {{ vault_contradicts(table, counts ~ ' and not _is_stored') }}
    {% endif %}
        end, false) as _is_set_aside
    from {{ rows }}
)
{% endmacro %}

{# A delivered tombstone can meet a live row in any load, a stored one only when history is mended. #}
{% macro default__vault_step_standing(table, load, rows) %}
    {% set is_deleted, is_judged = table.is_deleted, 'judged' in table.steps %}
    {% set may_be_shown = table.follows_snapshots and (table.is_sequenced or is_judged) %}
    {% if load.late or '_is_tentative' in table.working or (table.is_multi_active and table.feeds.values() | selectattr('has_deletes') | list) %}
-- A tombstone gives way to a live row of the same moment.
standing as (
    select * from (
        select
            *,
        {% if may_be_shown %}
            bool_or(not _is_stored and not {{ is_deleted }}) over (partition by {{ vault_names(table.key) }}, {{ table.load_date }}) as _is_shown,
        {% endif %}
            bool_or(not {{ is_deleted }}{{ ' and not _is_set_aside' if is_judged }}) {{ vault_at_moment(table) }} as _is_live
        from {{ rows }}
    ) as marked
    where not ({{ is_deleted if table.is_multi_active else '_is_tentative' }} and _is_live)
        {% if may_be_shown %}
        -- The key was not absent from that snapshot after all.
        and not (_is_stored and {{ is_deleted }} and _is_shown{{ ' and ' ~ table.load_sequence ~ ' = ' ~ vault_sentinel(table.types[table.load_sequence]) if table.is_sequenced }})
        {% endif %}
)
    {% endif %}
{% endmacro %}

{% macro vault_rejected_versions(table, load) %}
    select {{ vault_names(table.columns | reject('in', table.computed)) }}, _vault_key, _vault_hashes
    from judged
    where _is_set_aside and not _is_stored and not _is_bad{{ ' and not _is_tentative' if table.has_tentative_deletes }}
{% endmacro %}
