{# A row that differs from the one before it is a version. #}

{% macro default__vault_step_versions(table, load, rows) %}
    {% set key, hashdiff = vault_names(table.key), table.hashdiff %}
    {% set order = vault_names(vault_moment_columns(table)) ~ ', ' ~ vault_preference(table, load, not table.is_multi_active) %}
    {# What a stored tombstone ended may have been corrected away. #}
    {% set is_attested = '(_is_stored' ~ (' and ' ~ table.load_date ~ ' < ' ~ vault_instant(load.since) if load.corrects and table.history == 'all' else '') ~ ' or not _is_tentative)' %}
    {% set splits_sets = table.is_multi_active and table.feeds.values() | selectattr('has_load_date') | rejectattr('marks_sets') | rejectattr('is_snapshot') | list %}
timeline as (
    select
        *,
        lag({{ hashdiff }}) over in_order as _vault_previous_hash,
        coalesce({{ vault_is_same_moment(table, 'in_order') }}, false) as _is_simultaneous,
    {% if table.infers_deletes %}
        -- Rows so far that a source or the table stands behind, as against tombstones that this load has inferred.
        count(case when {{ is_attested }} then 1 end) over (partition by {{ key }} order by {{ order }} rows unbounded preceding) as _vault_attested,
    {% endif %}
    {% if vault_checks_gaps(table, load) and not table.follows_snapshots %}
        min(case when _is_stored then {{ table.load_date }} end) over (partition by {{ key }}) as _vault_first_stored,
    {% endif %}
    {% if load.guards_order %}
        max(case when _is_stored then {{ table.load_date }} end) over (partition by {{ key }}) as _vault_last_stored,
    {% endif %}
    {% if splits_sets %}
        lag(case when not {{ table.is_deleted }} then {{ table.load_date }} end) over in_order as _vault_previous_date,
        lag(_is_stored) over in_order as _is_after_stored,
    {% endif %}
        coalesce(_vault_key, lag(_vault_key) over in_order) as _vault_name
    from {{ rows }}
    {{ 'where not _is_set_aside' if 'judged' in table.steps }}
    window in_order as (partition by {{ key }} order by {{ order }})
),
versions as (
    select
        *,
    {% if table.history == 'deliveries' %}
        not _is_simultaneous as _is_version
    {% elif table.infers_deletes %}
        -- A tombstone that no source row announced can only end something.
        _vault_attested > 0 and ({{ hashdiff }} is distinct from _vault_previous_hash or (_vault_attested = 1 and {{ is_attested }})) as _is_version
    {% else %}
        {{ hashdiff }} is distinct from _vault_previous_hash as _is_version
    {% endif %}
    from timeline
    where {{ vault_assert('_is_simultaneous and ' ~ hashdiff ~ ' <> _vault_previous_hash', vault_key_message(
        table, 'has different rows for the load date {}. Say which counts with sequence_by or deduplicate_by, '
        ~ 'keep them all with multi_active, or set on_bad_rows: quarantine.', '_vault_name', [table.load_date]
    )) }}
    {% if splits_sets %}
    and {{ vault_assert(
        'not (_is_stored and _is_after_stored) and not ' ~ table.is_deleted ~ ' and ' ~ hashdiff ~ ' <> _vault_previous_hash and _vault_previous_date < ' ~ table.load_date
        ~ ' and ' ~ table.load_date ~ ' - interval 60 second <= _vault_previous_date',
        vault_key_message(
            table, 'has rows dated {} and {}, within a minute. If they are parts of one set, the later would replace the earlier. '
            ~ 'Set snapshot_by to a column that tells deliveries apart (the load date will do), or to hour or day.', '_vault_name', ['_vault_previous_date', table.load_date]
        )
    ) }}
    {% endif %}
)
{% endmacro %}

{# The rows that the table is to hold for the keys of this load. #}
{% macro default__vault_step_kept(table, load, rows) %}
    {% set key = vault_names(table.key) %}
    {% if table.history == 'first' %}
kept as (
    select * from {{ rows }} where _vault_previous_hash is null
)
    {% elif table.history == 'latest' %}
        {# A repeat gives the row its date. Without load dates it does not, or each run would rewrite all. #}
        {% set redates = table.feeds.values() | selectattr('has_load_date') | list %}
        {% set counts = ('(_is_stored or not _is_tentative)' if table.infers_deletes else none) if redates else '_is_stored' %}
candidates as (
    select * from {{ rows }} where _is_version or (not _is_simultaneous{{ ' and ' ~ counts if counts }})
),
kept as (
    {{ vault_first_rows('candidates', key, vault_moment_columns(table) | join(' desc, ') ~ ' desc', 'latest') }}
)
    {% elif load.late %}
-- A stored row that now repeats the one before stays, unless more of its own delivery has come{{ ' or it follows a correction' if load.corrects }}.
kept as (
    select * from (
        select *, bool_or(_is_version and not _is_stored) over (partition by {{ key }}, {{ table.load_date }}) as _is_redone
        from {{ rows }}
    ) as marked
    where _is_version or (_is_stored and not _is_redone{{ ' and ' ~ table.load_date ~ ' < ' ~ vault_instant(load.since) if load.corrects }})
)
    {% else %}
kept as (
    select * from {{ rows }} where _is_version
)
    {% endif %}
{% endmacro %}

{% macro vault_checks_gaps(table, load) %}
    {{ return(load.lost_until is not none and (table.history == 'all' or table.infers_deletes)) }}
{% endmacro %}

{# Stops the load at a changed row that is followed by deliveries which the source has lost. #}
{% macro vault_assert_no_gap(table, load, is_changed, key, date) %}
    {% set in_gap = date ~ (' <= ' if table.is_multi_active or table.deduplicates else ' < ') ~ vault_instant(load.lost_until) %}
    {{ return(vault_assert(is_changed ~ ' and ' ~ in_gap, vault_key_message(
        table, 'has a late row dated {}, but later deliveries are gone from the source, so its history after that is unknown. '
        ~ 'Restore them, or accept the gap with --vars "{vault_accept_gaps: true' ~ vault_accepted_corrections(load) ~ '}". '
        ~ 'If the source holds only the latest row of each key, set delivery: upserts.', key, [date]
    ))) }}
{% endmacro %}

{% macro default__vault_step_new_versions(table, load, rows) %}
new_versions as (
    select * from {{ rows }}
    {% if table.driving_key and table.deduplicates %}
    -- An ending that was worked out again is no news.
    anti join stored on {{ vault_same_key(table.key | list + vault_moment_columns(table) + [table.record_source, table.is_deleted], 'stored', rows) }}
    {% endif %}
    where not _is_stored
    {% if load.guards_order and table.history == 'all' %}
    and {{ vault_assert('not _is_stored and ' ~ rows ~ '.' ~ table.load_date ~ ' < _vault_last_stored', vault_key_message(
        table, 'has a row dated {}, which the source holds as its latest, but the vault has a later one. Mend the date, '
        ~ 'or load it as an earlier version with --vars "{vault_accept_gaps: true' ~ vault_accepted_corrections(load) ~ '}".', '_vault_name', [rows ~ '.' ~ table.load_date]
    )) }}
    {% endif %}
    {% set date, doubts = rows ~ '.' ~ table.load_date, load.doubts %}
    {% for until, condition, what, accept in [
        [doubts.deletes_until, rows ~ '.' ~ table.is_deleted ~ ' and _is_tentative', 'is absent from the snapshot', 'deletes'],
        [doubts.versions_until, '_vault_previous_hash is not null', 'has other rows than the vault in the delivery', 'gaps'],
    ] if until is defined %}
    and {{ vault_assert('not _is_stored and _is_version and ' ~ condition ~ ' and ' ~ date ~ ' <= ' ~ vault_instant(until), vault_key_message(
        table, what ~ ' dated {}. The ledger does not know this table, so a part of that may have been purged. Restore it, or purge the rest. '
        ~ 'If it is whole, run once with --vars "{vault_accept_' ~ accept ~ ': ' ~ doubts.feed ~ vault_accepted_corrections(load) ~ '}".', '_vault_name', [date]
    )) }}
    {% endfor %}
    {% if vault_checks_gaps(table, load) %}
        {# A correction may have taken the key's only stored row off the timeline. #}
        {% set was_known = '' if table.follows_snapshots or load.corrects else ' and _vault_first_stored <= ' ~ vault_instant(load.lost_until) %}
    and {{ vault_assert_no_gap(table, load, 'not _is_stored and _is_version' ~ was_known, '_vault_name', rows ~ '.' ~ table.load_date) }}
    {% endif %}
)
{% endmacro %}

{# The stored rows that go. A reference table has none, as its new row takes the place of the old. #}
{% macro default__vault_step_withdrawn(table, load, rows) %}
    {% if load.withdraws and table.kind == 'stage' %}
withdrawn as (
    {{ 'select ' ~ vault_select(table.columns) ~ ' from former_rows where _is_taken_again' if load.rekeys }}
    {{ 'union all' if load.rekeys and load.corrects }}
    {{ 'select ' ~ vault_select(table.columns) ~ ' from corrections' if load.corrects }}
)
    {% elif load.withdraws and table.history and table.parents %}
withdrawn as (
    select * from (
        select stored.*, kept._is_stored as _is_kept
        from stored
        left join kept
            on {{ vault_same_key(table.key | list + vault_moment_columns(table), 'kept', 'stored') }}
        {% if table.is_multi_active %}
            and (kept._is_stored or stored.{{ table.member_no }} between least(1, kept._vault_size) and kept._vault_size)
        {% endif %}
    ) as matched
    where _is_kept is null
        {% if vault_checks_gaps(table, load) and table.history == 'all' %}
    and {{ vault_assert_no_gap(table, load, '_is_kept is null', vault_hash_text(table.key[0]) if table.is_hashed else vault_name(table.key[0]), table.load_date) }}
        {% endif %}
)
    {% endif %}
{% endmacro %}
