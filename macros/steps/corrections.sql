{# What a load does where the source has changed rows that were read. See planner/corrections.sql for what is decided first. #}

{#  Marks each row by what has become of its moment. What is left of a set, or of the rivals under `deduplicate_by`, would pass for
    a new version, so it is left out. So is a correction that is not to count. #}
{% macro default__vault_step_changed_moments(table, load, rows, mapping) %}
    {% set feed = table.feeds[vault_meta(mapping.stage).feed] %}
    {% set read, label, slices = load.feeds[feed.feed], mapping.label, [] %}
    {% set needs_whole = table.is_multi_active or table.deduplicates or read.on_correction == 'keep' %}
    {% for slice in read.recalled or [] if slice.rows and (slice.id in read.exact or (slice.lost and needs_whole)) %}
        {% do slices.append(slice) if read.reads | selectattr('0', 'le', slice.to) | selectattr('1', 'ge', slice.from) | list %}
    {% endfor %}
    {% if slices and (table.history or table.payload) %}
        {% set counts = read.corrected or (read.on_correction == 'keep' and table.is_multi_active) %}
{{ label }}_compared as (
    {{ vault_compared_rows(table, feed, load.state.reader, slices, read.summed) }}
),
{{ label }}_moments as (
    select moment as _vault_moment, bool_or(is_gained) as _vault_gained, bool_or(is_missing) as _vault_lost
    from {{ label }}_compared
    where is_gained or is_missing
    group by moment
),
{{ label }}_changed_moments as (
    select {{ rows }}.*, coalesce(_vault_gained, false) as _has_gained, coalesce(_vault_lost, false) as _has_lost
    from {{ rows }}
    left join {{ label }}_moments on _vault_moment = {{ vault_moment_hash(table, feed) }}
        {% if needs_whole %}
    where not coalesce(_vault_lost{{ ' and not _vault_gained' if counts }}, false)
        {{ 'or ' ~ vault_within(table.load_date, vault_ranges(read.slices, read.corrected)) if read.replaced_snapshots }}
        {% endif %}
)
    {% endif %}
{% endmacro %}

{# The working columns that this load needs for corrections, and with `read` their SQL for one feed's rows. #}
{% macro vault_correction_flags(table, load, read={}, is_compared=false) %}
    {% set flags, changed = {}, '(_has_gained and _has_lost)' %}
    {% set overruled = [vault_within(table.load_date, read.overrules)] if read.overrules else [] %}
    {% if vault_reads_old_rows(load) %}
        {# A row that has gone may have kept another in quarantine, and a delete by part of a key also ends what has come since. #}
        {% set is_untouched = ' and not _has_gained' ~ (' and not _has_lost' if table.errors else '') if is_compared else '' %}
        {% set is_taken_as_is = overruled + (['_is_bad'] if '_is_bad' in table.working else []) + (['_is_tentative'] if '_is_tentative' in table.working and not read.edits_deletes else []) %}
        {% set is_old = vault_within(table.load_date, read.old or []) ~ (' or (' ~ vault_within(table.load_date, read.old_unless_gained) ~ is_untouched ~ ')' if read.old_unless_gained else '') %}
        {% do flags.update(_is_old=(['(' ~ is_old ~ ')'] + is_taken_as_is) | join(' and not ')) %}
    {% endif %}
    {% if load.corrects %}
        {% set tests = ([changed] if is_compared and read.corrected else []) + overruled %}
        {% do flags.update(_is_correction=tests | join(' or ') or 'false') %}
    {% endif %}
    {% if load.late and table.is_multi_active and load.feeds.values() | selectattr('on_correction', 'eq', 'keep') | list %}
        {% do flags.update(_is_next_part=changed if is_compared and read.on_correction == 'keep' else 'false') %}
    {% endif %}
    {{ return(flags) }}
{% endmacro %}

{% macro vault_reads_old_rows(load) %}
    {% for read in load.feeds.values() if read.reads %}
        {% if ((read.old or []) + (read.old_unless_gained or [])) | selectattr('1', 'ge', read.reads[0][0]) | list %}{{ return(true) }}{% endif %}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}

{# A table that keeps no versions needs an old row only if a rewind has taken the key's own. #}
{% macro vault_without_old_rows(table, rows, stored) %}
    {{ return('anti join ' ~ stored ~ ' as held on ' ~ vault_same_key(table.key, 'held', rows) ~ ' and _is_old') }}
{% endmacro %}

{# The rows of `stored` that no correction among `rows` replaces. #}
{% macro vault_uncorrected(table, load, rows) %}
    {% set moment = vault_driver(table) + vault_moment_columns(table) %}
    {% if not load.corrects %}{{ return('stored') }}{% endif %}
    {{ return(
        '(\n        select * from stored\n        anti join (select ' ~ vault_names(moment) ~ ' from ' ~ rows ~ ' where _is_correction) as corrections\n            on '
        ~ vault_same_key(moment, 'stored', 'corrections', 'is not distinct from' if table.driving_key else '=') ~ '\n    ) as stored'
    ) }}
{% endmacro %}

{#  Stops at a stored row that the source has changed although nothing shows when: before an upgrade, say, or while the ledger was lost.
    Rivals that are both in the source are for a later step, and so is another winner under `deduplicate_by` if the ledger vouches for it. #}
{% macro default__vault_step_accounted(table, load, rows) %}
    {% if load.late and (load.doubts or not table.deduplicates) %}
        {% set moment, same_row = vault_at_moment(table), vault_at_moment(table, table.key | list + [table.hashdiff]) %}
        {% set counts = ('not _is_tentative' if table.has_tentative_deletes else 'true') ~ (' and not _is_bad' if '_is_bad' in table.working else '') %}
sides as (
    select *, {{ counts }} and bool_and(_is_stored) {{ same_row }} as _is_only_stored, {{ counts }} and not bool_or(_is_stored) {{ same_row }} as _is_only_delivered
    from {{ rows }}
),
accounted as (
    select {{ vault_sql('all_but', '_is_only_stored, _is_only_delivered, _is_unaccounted') }} from (
        select *, _is_only_delivered and bool_or(_is_only_stored) {{ moment }} as _is_unaccounted from sides
    ) as marked
    where {{ vault_assert('_is_unaccounted', vault_key_message(
        table, 'has different rows for the load date {} in the source and in the vault. ' ~ vault_source_wins_advice(table)
        ~ ' Otherwise mend the source' ~ (', or say which counts with sequence_by.' if table.feeds | length > 1 else '.'),
        '_vault_key', [table.load_date]
    )) }}
)
    {% endif %}
{% endmacro %}

{% macro vault_source_wins_advice(table) %}
    {% set feeds = '[' ~ table.feeds | list | join(', ') ~ ']' %}
    {{ return('To let the source replace what is stored, run once with --vars "{vault_accept_corrections: ' ~ feeds ~ ', vault_reread: ' ~ feeds ~ '}".') }}
{% endmacro %}
