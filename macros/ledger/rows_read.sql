{#  A table does not store a row that repeats the one before, so it cannot say which source rows it has read. `vault_rows_read`
    can: it has a short hash of each. That tells a correction from a late row, and shows a loss that new rows would hide.
    It is believed only where its count and checksum are those of the ledger's slice, so it may be emptied or out of date. #}

{% macro vault_rows_read() %}
    {{ return(vault_own_table(
        'vault_rows_read', 'table_name string, feed string, load_date timestamp, snapshot_id string, moment bigint, row_hash bigint, is_needed boolean'
    )) }}
{% endmacro %}

{# A hub or link keeps only first sightings, so it simply reads a slice again. With upserts that would be most slices, on each run. #}
{% macro vault_remembers(table, feed) %}
    {{ return(true if table.key and not feed.is_append_only and (table.history or table.payload or feed.is_upserted) else false) }}
{% endmacro %}

{# `values` are [SQL, type]. Spark skips a NULL, so a number follows each value and keeps its place. #}
{% macro vault_short_hash(values) %}
    {% set arguments = [] %}
    {% for value, type in values %}
        {% do arguments.append(vault_value_text(value, type, vault_settings().row_recipe) if vault_is_nested(type) else value) %}
        {% do arguments.append(loop.index | string) if vault_on_databricks() and not loop.last %}
    {% endfor %}
    {{ return(vault_sql('short_hash', arguments | join(', '))) }}
{% endmacro %}

{# The hash of a stage's row. `summed` has its columns as [name, type]. #}
{% macro vault_source_row_hash(feed, summed) %}
    {% set values = [[feed.date, 'timestamp']] %}
    {% for column in summed %}{% do values.append([vault_copy_name(column) if vault_needs_copy(feed, column) else vault_summed_value(feed, column), column[1]]) %}{% endfor %}
    {{ return(vault_short_hash(values)) }}
{% endmacro %}

{# A declared column, or its lenient copy if the stage has one. #}
{% macro vault_summed_value(feed, column) %}
    {% set lenient = feed.get('lenient', {}).get(column[0]) %}
    {{ return(lenient if lenient and lenient in vault_copies_of(feed.stage) else vault_name(column[0])) }}
{% endmacro %}

{% macro vault_checksum_of(hash, condition=none) %}
    {{ return('coalesce(sum(' ~ hash ~ ' % 1000000007)' ~ (' filter (where ' ~ condition ~ ')' if condition else '') ~ ', 0)') }}
{% endmacro %}

{#  Rows that share a moment are rivals, or one set: they have the same key or driving key, load date and sequence. With a
    `mapping` the hash is of its stage's columns, and without one of those that the model gives. #}
{% macro vault_moment_hash(table, feed, mapping=none) %}
    {% set values, is_grouped = [], feed.slices == 'grouped' %}
    {% for column in table.driving_key or table.key %}
        {% set name = vault_name(vault_mapped(mapping, column) if mapping else '_vault_link_' ~ column if table.driving_key else column) %}
        {% do values.append(['coalesce(' ~ name ~ ", '')" if table.types.get(column) == 'string' else name, 'key']) %}
    {% endfor %}
    {% do values.append([('snapshot_id' if is_grouped else feed.date) if mapping else ('_vault_snapshot' if is_grouped else table.load_date), 'date']) %}
    {% if table.is_sequenced and feed.sequence %}
        {% set type = table.types[table.load_sequence] %}
        {% do values.append(['coalesce(' ~ vault_name(feed.sequence) ~ ', ' ~ vault_sentinel(type) ~ ')' if mapping else table.load_sequence, type]) %}
    {% endif %}
    {{ return(vault_short_hash(values)) }}
{% endmacro %}

{% macro vault_in_slices(feed, slices, date) %}
    {% set ranges, ids = [], [] %}
    {% for slice in slices %}{% do ranges.append([slice.from, slice.to]) %}{% do ids.append(vault_text(slice.id or '')) %}{% endfor %}
    {% set span = vault_within(date, [[ranges | map('first') | min, ranges | map('last') | max]]) %}
    {% if feed.slices == 'grouped' %}{{ return(span ~ " and coalesce(snapshot_id, '') in (" ~ ids | join(', ') ~ ')') }}{% endif %}
    {% if feed.slices == 'snapshots' %}{{ return(vault_within(date, ranges)) }}{% endif %}
    {% set bounds, results = [], ['false'] %}
    {% for first, last in ranges | sort %}{% do bounds.extend([vault_instant(first), vault_instant(last + 1)]) %}{% do results.extend(['true', 'false']) %}{% endfor %}
    {# A long list of `or` would exhaust an engine's stack. #}
    {{ return(vault_within(date, ranges) if ranges | length <= 8 else span ~ ' and ' ~ vault_bisect(date, bounds, results)) }}
{% endmacro %}

{% macro vault_is_own_row(reader, feed, prefix='') %}
    {{ return(prefix ~ 'table_name = ' ~ vault_text(reader) ~ ' and ' ~ prefix ~ 'feed = ' ~ vault_text(feed.feed)) }}
{% endmacro %}

{# What the source shows in some slices, with a row for each mapping. Losing a row that is not needed loses nothing. #}
{% macro vault_shown_rows(table, feed, slices, summed) %}
    {% for mapping in table.mappings if mapping.stage == feed.stage %}
        {{ 'union all' if not loop.first }}
        select
            {{ feed.date }} as load_date,
            {{ 'snapshot_id' if feed.slices == 'grouped' else vault_null('string') ~ ' as snapshot_id' }},
            {{ vault_moment_hash(table, feed, mapping) }} as moment,
            {{ vault_source_row_hash(feed, summed) }} as row_hash,
            {{ mapping.has_key }}{{ ' and bad_row is null' if feed.quarantines and not feed.is_snapshot }} as is_needed,
            concat_ws(', ', {{ vault_each('cast({} as string)', mapping.named_by, ', ') }}) as business_key
        from {{ ref(feed.stage) }}
        where {{ vault_in_slices(feed, slices, feed.date) }}
    {% endfor %}
{% endmacro %}

{# Each distinct row of some slices that was read, or that the source shows now. `reader` is the table's name in `vault_rows_read`. #}
{% macro vault_compared_rows(table, feed, reader, slices, summed) %}
    select
        *,
        is_missing and bool_or(is_gained) over (partition by moment) as is_replaced,
        is_gained and bool_or(is_missing) over (partition by moment) as is_correction
    from (
        select
            moment,
            row_hash,
            min(load_date) as load_date,
            min(snapshot_id) as snapshot_id,
            max(business_key) as business_key,
            count_if(was_read) as times_read,
            count_if(not was_read) as times_shown,
            bool_and(not was_read) as is_gained,
            bool_and(was_read and is_needed) as is_missing
        from (
            select load_date, snapshot_id, moment, row_hash, is_needed, null as business_key, true as was_read
            from {{ vault_rows_read() }}
            where {{ vault_is_own_row(reader, feed) }} and {{ vault_in_slices(feed, slices, 'load_date') }}
            union all
            select *, false as was_read from ({{ vault_shown_rows(table, feed, slices, summed) }}    ) as shown
        ) as both_sides
        group by moment, row_hash
    ) as distinct_rows
{% endmacro %}

{#  What has happened in some known slices, by id:
        remembered, gained, replaced    the [count, checksum] of the rows that were read; are new; have given way to a new one
        missing, missing_unreplaced     whether the source lacks rows that were read; and whether some of them have no successor
        example                         the key and load date of a new row, a correction if there is one #}
{% macro vault_scan_changes(table, feed, reader, slices, summed) %}
    {% set changes, example = {}, "concat('key ', business_key, ' has another row for ', cast(" ~ vault_sql('instant_wall_clock', 'load_date') ~ ' as string))' %}
    {% set slot = vault_bisect('load_date', vault_instants(slices[1:] | map(attribute='from')), range(slices | length) | list) %}
    {% set query %}
        select
            {{ 'snapshot_id' if feed.slices == 'grouped' else slot }} as slot,
        {% for times in ('times_read', 'if(is_gained, times_shown, 0)', 'if(is_replaced, times_read, 0)') %}
            sum({{ times }}) as count_{{ loop.index }},
            sum({{ times }} * (row_hash % 1000000007)) as checksum_{{ loop.index }},
        {% endfor %}
            count_if(is_missing) as missing,
            count_if(is_missing and not is_replaced) as missing_unreplaced,
            coalesce(min(if(is_correction, {{ example }}, null)), min(if(is_gained, {{ example }}, null))) as example
        from ({{ vault_compared_rows(table, feed, reader, slices, summed) }}) as compared
        group by 1
    {% endset %}
    {% for row in run_query(query).rows %}
        {% set numbers = (row | list)[1:9] | map('int') | list %}
        {% do changes.update({row[0] if feed.slices == 'grouped' else slices[row[0] | int].id: {
            'remembered': numbers[0:2], 'gained': numbers[2:4], 'replaced': numbers[4:6],
            'missing': numbers[6] > 0, 'missing_unreplaced': numbers[7] > 0, 'example': row[9],
        }}) %}
    {% endfor %}
    {{ return(changes) }}
{% endmacro %}

{% macro vault_forget_rows(reader, feed, condition) %}
    {% do vault_execute('delete from ' ~ vault_rows_read() ~ ' where ' ~ vault_is_own_row(reader, feed) ~ ' and (' ~ condition ~ ')') %}
{% endmacro %}

{# Brings `vault_rows_read` in line with a load, as `vault_decide_rows_read` has laid down. #}
{% macro vault_remember(table, load) %}
    {% for name, read in load.feeds.items() if read.rows_read %}
        {% set feed, reader, job = table.feeds[name], load.state.reader, read.rows_read %}
        {% set is_own, dropped = vault_is_own_row(reader, feed), [vault_in_slices(feed, job.dropped, 'load_date')] if job.dropped else [] %}
        {% do dropped.append('true') if job.drops_all %}
        {% do vault_forget_rows(reader, feed, dropped | join(' or ')) if dropped %}
        {% do vault_execute(
            'merge into ' ~ vault_rows_read() ~ ' as stored using (select moment, row_hash from (' ~ vault_compared_rows(table, feed, reader, job.corrected, feed.summed)
            ~ ') as compared where is_replaced) as change on ' ~ vault_is_own_row(reader, feed, 'stored.') ~ ' and ' ~ vault_same_key(['moment', 'row_hash'])
            ~ ' when matched then delete'
        ) if job.corrected %}
        {% set known = 'select moment, row_hash from ' ~ vault_rows_read() ~ ' where ' ~ is_own ~ ' and ' ~ vault_in_slices(feed, job.grown, 'load_date') if job.grown else none %}
        {% do vault_execute(
            'insert into ' ~ vault_rows_read() ~ ' select ' ~ vault_text(reader) ~ ', ' ~ vault_text(name) ~ ', load_date, snapshot_id, moment, row_hash, is_needed from ('
            ~ vault_shown_rows(table, feed, job.copied + job.grown, feed.summed) ~ ') as shown' ~ (' anti join (' ~ known ~ ') as known using (moment, row_hash)' if known else '')
        ) if job.copied or job.grown %}
    {% endfor %}
{% endmacro %}
