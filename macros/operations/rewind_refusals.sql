{# A rewind counts on the next run to read the later deliveries again. These stop it, before it changes anything, if that would lose some. #}

{% macro vault_refuse_lost_days(table, job) %}
    {% if job.feed not in table.feeds or table.kind == 'errors' %}{{ return(none) }}{% endif %}
    {% set feed, day = table.feeds[job.feed], 86400000000 %}
    {% set next_day = job.start - job.start % day + day %}
    {% set later = '(select * from (' ~ vault_rewind_changes(table, job) ~ ") as changes where _vault_action = 'withdraw' and " ~ job.undone[table.name]
        ~ ' and ' ~ table.date ~ ' >= ' ~ vault_instant(next_day) ~ (' and not ' ~ table.is_deleted if table.has_tentative_deletes else '') ~ ') as later' %}
    {% set lost = vault_lost_stage_rows(table, later) if table.kind == 'stage' else vault_lost_versions(table, feed, later) %}
    {% set first = vault_extreme_date('min', lost, table.date) %}
    {% do vault_fail(
        table.name ~ ' has rows dated ' ~ vault_moment(first) ~ ', and nothing shows that ' ~ job.feed ~ ' can deliver them again. Nothing was changed. '
        ~ 'Say which is the last bad load date with --until (until for the macro). If all are bad, give the latest.'
    ) if first is not none %}
{% endmacro %}

{% macro vault_lost_versions(table, feed, later) %}
    {% set columns = table.key | list + ([table.date] if table.history else []) %}
    {{ return(later ~ (' anti join ' ~ vault_shown_keys(table, feed) ~ ' using (' ~ vault_names(columns) ~ ')' if vault_existing(feed.stage) else '')) }}
{% endmacro %}

{# The keys that a feed shows, with the load dates that the table would give them. #}
{% macro vault_shown_keys(table, feed) %}
    {% set shown, columns = [], table.key | list + [table.date] %}
    {% for mapping in table.mappings if mapping.stage == feed.stage %}
        {% set values = {table.date: 'min(' ~ feed.date ~ ') over (partition by snapshot_id)' if feed.slices == 'grouped' else feed.date or vault_run_date()} %}
        {% for column in table.key %}{% do values.update({column: vault_name(vault_mapped(mapping, column))}) %}{% endfor %}
        {% do shown.append('select ' ~ vault_select(columns, values) ~ ' from ' ~ vault_relation(feed.stage)) %}
    {% endfor %}
    {{ return('(' ~ shown | join(' union all ') ~ ') as shown') }}
{% endmacro %}

{# An operation cannot run a cached stage's SQL. So its rows count as lost, unless the source has as many under a plain load date. #}
{% macro vault_lost_stage_rows(stage, later) %}
    {% set is_countable = stage.origin and stage.loaded_at and not stage.follows_change_feed and (vault_on_databricks() or not stage.file) %}
    {% set origin = vault_find(vault_origin_relation(stage)) if is_countable else none %}
    {% if not origin %}{{ return(later) }}{% endif %}
    {% set counts = 'select ' ~ vault_cast(stage.loaded_at, 'timestamp') ~ ' as _vault_date, count(*) as _vault_rows from ' ~ origin ~ ' group by 1' %}
    {{ return(
        '(select ' ~ stage.date ~ ', count(*) as _vault_cached from ' ~ later ~ ' group by 1) as cached anti join (' ~ counts ~ ') as shown on _vault_date = '
        ~ stage.date ~ ' and _vault_rows >= _vault_cached'
    ) }}
{% endmacro %}

{# A row that repeated an undone version or key was never stored, and would now be needed. #}
{% macro vault_refuse_lost_repeats(table, job, removes_rows) %}
    {% set state = job.stored[table.name].state %}
    {% set loses_keys = removes_rows and table.key and not table.history %}
    {% for name, progress in state.get('feeds', {}).items()
        if (name == job.feed or name not in job.feeds) and (table.history == 'all' or (loses_keys and not vault_feeds_a_child(table, name, job))) %}
        {% set feed = table.feeds.get(name) or {'feed': name, 'slices': progress.get('kind'), 'is_retired': true} %}
        {% set after = vault_undone_dates(name, job)[1] if name == job.feed else job.start %}
        {% do vault_refuse_edited_repeats(table, job, feed, progress, after) if table.history and not feed.is_retired and vault_existing(feed.stage) %}
        {% set is_accepted = vault_var_feeds('vault_accept_gaps', [name]) if not feed.is_retired else vault_var_is_true('vault_accept_gaps') %}
        {% if not (feed.is_upserted or is_accepted) and vault_has_lost_repeats(table, state, feed, progress, after) %}
            {% do vault_fail(
                table.name ~ ': rows of ' ~ name ~ ' that are dated after ' ~ vault_moment(after) ~ ' are gone from the source. If one repeated an undone row, '
                ~ 'it was not stored, and would be lost. Nothing was changed. Restore them, or accept the gap with --vars "{vault_accept_gaps: true}".'
            ) %}
        {% endif %}
    {% endfor %}
{% endmacro %}

{# A link or satellite of the same feed has a row for each key that the feed has shown, or else stops the rewind itself. #}
{% macro vault_feeds_a_child(table, feed, job) %}
    {% for child in job.tables.values() if table.name in child.parents | map('first') | list and child.history != 'first' %}
        {% if feed in vault_entry(child).state.get('feeds', {}) %}{{ return(true) }}{% endif %}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}

{# A load takes a row that was read before an edit for the version that is stored for it, so that version must not go. #}
{% macro vault_refuse_edited_repeats(table, job, feed, progress, after) %}
    {% set ranges, date, key = [], table.date, vault_names(table.key) %}
    {% for dates in progress.get('edited', {}).values() %}{% do ranges.extend(dates | selectattr('1', 'gt', after)) %}{% endfor %}
    {% set repeats %}
        (
            select shown.{{ date }} from {{ vault_shown_keys(table, feed) }}
            semi join (
                select *, {{ job.undone[table.name] }} as _is_undone, lead({{ date }}) over (partition by {{ key }} order by {{ date }}) as _vault_next from {{ table.relation }}
            ) as stored
                on {{ vault_same_key(table.key, 'stored', 'shown') }} and _is_undone
                and shown.{{ date }} > stored.{{ date }} and shown.{{ date }} < coalesce(_vault_next, {{ vault_end_of_time() }})
        ) as repeats
    {% endset %}
    {% set first = vault_extreme_date('min', repeats, date, date ~ ' > ' ~ vault_instant(after) ~ ' and ' ~ vault_within(date, ranges)) if ranges else none %}
    {% do vault_fail(
        table.name ~ ': a row of ' ~ feed.feed ~ ' dated ' ~ vault_moment(first) ~ ' repeats an undone version, and the model has changed since it was read. Nothing was changed. '
        ~ "Undo that date too, or first apply today's model: vaultdbt backfill " ~ feed.feed ~ ' --from "' ~ vault_moment(first) ~ '".'
    ) if first is not none %}
{% endmacro %}

{% macro vault_has_lost_repeats(table, state, feed, progress, after) %}
    {% if progress.get('purged_until', after) > after or (not feed.date and not feed.is_retired and progress.get('newest', after) > after) %}{{ return(true) }}{% endif %}
    {% set known, has_stage = progress.get('slices', []) | selectattr('to', 'gt', after) | list, not feed.is_retired and vault_existing(feed.stage) %}
    {% if not known %}{{ return(false) }}{% endif %}
    {% set is_own = vault_is_own_row(state.reader or '', feed) ~ ' and ' ~ vault_in_slices(feed, known, 'load_date') %}
    {% if known | rejectattr('remembered') | list or vault_count('select 1 from ' ~ vault_rows_read() ~ ' where ' ~ is_own) != known | map(attribute='remembered') | map('first') | sum %}
        {% set now = vault_scan_feed(feed, vault_relation(feed.stage), progress).slices if has_stage else {} %}
        {{ return(vault_compare_slices(known, now).slices | selectattr('lost') | list | length > 0) }}
    {% endif %}
    {# A moment that the source still shows, or that has a stored row, is not lost. #}
    {% set moments = [] %}
    {% do moments.append('select moment from (' ~ vault_shown_rows(table, feed, known, []) ~ ') as shown') if has_stage %}
    {% if feed.slices != 'grouped' %}
        {% set link = ' inner join ' ~ vault_drivers(table, vault_relation(table.link.table)) ~ ' as link using (' ~ vault_names(table.key) ~ ')' if table.driving_key else '' %}
        {% do moments.append('select ' ~ vault_moment_hash(table, feed) ~ ' as moment from ' ~ table.relation ~ ' as stored' ~ link) %}
    {% endif %}
    {{ return(vault_count(
        'select 1 from (select moment from ' ~ vault_rows_read() ~ ' where ' ~ is_own ~ ' and is_needed and load_date > ' ~ vault_instant(after) ~ ') as was_read'
        ~ (' anti join (' ~ moments | join(' union all ') ~ ') as kept using (moment)' if moments else '')
    ) > 0) }}
{% endmacro %}
