{#  Most keys of a snapshot are as they were. An aggregate over 64-bit hashes finds the others, and only those
    are sorted with their payload. #}

{% macro vault_can_compare_first(table, stored, load) %}
    {% set is_plain = table.history == 'all' and table.is_hashed and vault_has_plain_rows(table) and not table.is_sequenced and not table.tells_sources_apart %}
    {% set is_next = load.snapshots and load.snapshots.dates == [load.since] and stored.trusted and stored.rows > 1 and not load.late and not load.redated %}
    {% set unread = (load.feeds.values() | first).get('unread', {}) %}
    {{ return(is_plain and is_next and unread | length <= 1 and vault_takes_shortcut(load.rows >= 200000)) }}
{% endmacro %}

{% macro vault_of_changed_keys(table, load, rows) %}
    {% set is_small = load.stored_rows + load.rows <= 20000000 %}
    {{ return('select ' ~ ('/*+ broadcast(changed_keys) */ ' if is_small else '') ~ '* from ' ~ rows ~ ' semi join changed_keys on _vault_changed = ' ~ vault_sql('short_hash', vault_names(table.key))) }}
{% endmacro %}

{% macro default__vault_step_changed(table, load, rows) %}
    {% set key, is_deleted, is_guarded = vault_sql('short_hash', vault_names(table.key)), table.is_deleted, load.snapshots.guarded_from is not none %}
    {% set is_changed = 'times_shown > 1 or coalesce(shown, 0) is distinct from held' %}
-- What the snapshot shows of each key, and what the table holds. A tombstone is 0.
marks as (
    select key_hash, count(shown) as times_shown, max(shown) as shown, max_by(held, held_since) as held
    from (
        select
            {{ key }} as key_hash,
            case when {{ is_deleted }} then 0 else {{ vault_sql('short_hash', vault_indent(vault_delivered_hashdiff(table, load), 8)) }} end as shown,
            null as held,
            null as held_since
        from {{ rows }}
        union all
        select {{ key }}, null, case when {{ is_deleted }} then 0 else {{ vault_sql('short_hash', table.hashdiff) }} end, {{ vault_sql('micros', table.load_date) }}
        from {{ table.relation }}
        where {{ vault_names(table.key) }} <> {{ vault_zero_key() }}
    ) as both_sides
    group by key_hash
),
changed_keys as (
    {% if is_guarded %}
    select _vault_changed from (
        select
            case when {{ is_changed }} then key_hash end as _vault_changed,
            sum(count_if(held <> 0)) over () as open_keys,
            sum(count_if(held <> 0 and times_shown = 0)) over () as ended_keys
        from marks
        group by 1
    ) as counted
    where {{ vault_assert_most_keys_stay(table, load, vault_instant(load.since)) }}
    {% else %}
    select key_hash as _vault_changed from marks where {{ is_changed }}
    {% endif %}
),
changed as (
    {{ vault_of_changed_keys(table, load, rows) }}
)
{% endmacro %}
