{# Checks of a whole delivery. They are a part of the write, so that they see the same rows as it does. #}
{% macro default__vault_step_refusals(table, load, rows) %}
    {% set guards = vault_survey_guards(table, load) %}
    {% for name, read in load.feeds.items() if read.reads and (read.slices or table.follows_snapshots) and not load.surveys %}
        {% set query, expected = vault_recount(table, table.feeds[name], read, 'staged' if table.kind == 'stage' else ref(table.feeds[name].stage)) %}
        {% set guard %}
    select 1 as refused
    from ({{ query }}) as counted
    where not {{ vault_assert('row_count < ' ~ expected, vault_text(table.name ~ ': ' ~ name ~ ' lost rows while it was being loaded. Run again.')) }}
        {% endset %}
        {% do guards.append(guard) %}
    {% endfor %}
    {% if load.snapshots and load.snapshots.guarded_from is not none and not (load.compares_first or load.is_unique) %}
        {% set guard %}
    select 1 as refused
    from (
        select _vault_next_snapshot, count(*) as open_keys, count_if(_vault_next_snapshot < _vault_next_seen) as ended_keys
        from presence
        where not {{ table.is_deleted }} and _vault_next_snapshot between {{ vault_instant(load.snapshots.guarded_from) }} and _vault_next_seen
        group by _vault_next_snapshot
    ) as counted
    where not {{ vault_assert_most_keys_stay(table, load, '_vault_next_snapshot') }}
        {% endset %}
        {% do guards.append(guard) %}
    {% endif %}
    {% if guards %}
-- Has no rows, or stops the load.
guards as (
{{ guards | join('\n    union all\n') }}
),
-- The same with the table's columns, so that it can be a part of what is written.
refusals as (
    select no_rows.* from guards left join (select * from {{ table.relation }} where false) as no_rows on true
)
    {% endif %}
{% endmacro %}

{# For rows that have a snapshot's `open_keys` and `ended_keys`. #}
{% macro vault_assert_most_keys_stay(table, load, date) %}
    {{ return(vault_assert('open_keys > 100 and 2 * ended_keys > open_keys', vault_message(
        table.name ~ ': the snapshot dated {} would end {} of {} open keys. If it is incomplete, complete or remove it. '
        ~ 'If they really are gone, run once with --vars "{vault_accept_deletes: ' ~ table.feeds | first
        ~ vault_accepted_corrections(load) ~ '}".', [date, 'ended_keys', 'open_keys']
    ))) }}
{% endmacro %}
