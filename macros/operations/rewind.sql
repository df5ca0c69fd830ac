{#  Undoes what a source table delivered from a date on, and what the business vault made of it.
    Without `confirm` it only counts. Rows that it removes or changes are first copied to a table beside their own. #}
{% macro vault_rewind(feed, since, confirm=false, as_json=false) %}
    {% set job, rewound, records = {'feeds': [], 'start': vault_micros(modules.datetime.datetime.fromisoformat(since | string)), 'tables': vault_tables()}, [], [] %}
    {% for stage in vault_models('stage') if feed in [vault_meta(stage).feed] + vault_meta(stage).get('reads_feeds', []) | list %}
        {% do job.feeds.append(vault_meta(stage).feed) %}
    {% endfor %}
    {% do vault_fail("'" ~ feed ~ "' is no source.table of this model.") if feed not in job.feeds %}
    {% for table in job.tables.values() if table.feeds | select('in', job.feeds) | list %}
        {% do vault_require_unmasked(table) %}
        {% do rewound.append(table) if vault_find(table.relation) %}
    {% endfor %}
    {# Children go first, since a key stays as long as a row needs it. #}
    {% for table in rewound | reverse %}
        {% set changes = 'select * from (' ~ vault_rewound_rows(table, job) ~ ') as rewound where _vault_action is not null' %}
        {% set counts = run_query("select count_if(_vault_action = 'withdraw') as removed, count_if(_vault_action = 'write') as redated from (" ~ changes ~ ') as changes')[0] %}
        {% set record = {'table': table.name, 'rows_removed': (counts[0] or 0) | int, 'rows_redated': (counts[1] or 0) | int, 'copy': none} %}
        {% if confirm %}
            {% set stored, copy = vault_inspect(table), vault_beside(table, 'rewound_' ~ vault_moment(vault_now()) | replace('-', '') | replace(':', '') | replace(' ', '_') | replace('.', '_')) %}
            {% if record.rows_removed or record.rows_redated %}
                {% do record.update(copy=copy.identifier) %}
                {% do vault_copy(copy, changes, vault_describe(table.relation)) %}
                {% do vault_execute(
                    'merge into ' ~ table.relation ~ ' as stored using ' ~ copy ~ ' as change on ' ~ vault_same_key(table.primary_key)
                    ~ " when matched and change._vault_action = 'withdraw' then delete when matched then update set "
                    ~ (table.date or table.load_date) ~ ' = change._vault_date, ' ~ table.record_source ~ ' = change._vault_source'
                ) %}
            {% endif %}
            {% do vault_forget_deliveries(table, stored.state, job) %}
            {% do vault_record_repair(table, stored, job.start) %}
        {% endif %}
        {% do records.append(record) %}
    {% endfor %}
    {% do vault_show(records, as_json, 'Nothing was loaded from ' ~ feed ~ '.') %}
    {% do log('Nothing was changed. Add `confirm: true` to do it.', info=true) if not confirm and not as_json %}
{% endmacro %}

{# A condition: the row came from an undone delivery. None if no row of the table did. #}
{% macro vault_is_undone(table, job) %}
    {% set own, others = table.feeds.values() | selectattr('feed', 'in', job.feeds) | list, table.feeds.values() | rejectattr('feed', 'in', job.feeds) | list %}
    {% if not own %}{{ return(none) }}{% endif %}
    {% set tests, sources = [(table.date or table.load_date) ~ ' >= ' ~ vault_instant(job.start)], [] %}
    {% do tests.append(table.key[0] ~ ' <> ' ~ vault_zero_key()) if table.is_hashed %}
    {% set is_named_by_rows = own | selectattr('rows_name_their_source') | list %}
    {% if table.key and not is_named_by_rows and (others or vault_state(table.name).get('feeds', {}) | reject('in', job.feeds) | list) %}
        {% for feed in own %}{% do sources.append(vault_text(feed.record_source_text)) %}{% endfor %}
        {% do tests.append(table.record_source ~ ' in (' ~ sources | join(', ') ~ ')') %}
    {% endif %}
    {% for other in others %}
        {% if (is_named_by_rows if other.rows_name_their_source else other.record_source_text in own | map(attribute='record_source_text') | list) %}
            {% do vault_fail(table.name ~ ' cannot tell the rows of ' ~ other.feed ~ ' from those to undo: they share their record source.') %}
        {% endif %}
        {% do tests.append(table.record_source ~ ' <> ' ~ vault_text(other.record_source_text)) if is_named_by_rows %}
    {% endfor %}
    {{ return('(' ~ tests | join(' and ') ~ ')') }}
{% endmacro %}

{# A table's rows, each with `_vault_action` (null if it stays as it is) and the date and source that it will have. #}
{% macro vault_rewound_rows(table, job) %}
    {% set undone, key, date = vault_is_undone(table, job), vault_names(table.get('key', [])), table.date or table.load_date %}
    {% set witnesses = vault_witnesses(table, job) if table.key and not table.history and undone else [] %}
    {% if witnesses %}
        select
            stored.*,
            case when {{ undone }} then case when _vault_seen is null then 'withdraw' else 'write' end end as _vault_action,
            case when {{ undone }} then _vault_seen else {{ date }} end as _vault_date,
            case when {{ undone }} then _vault_seen_by else {{ table.record_source }} end as _vault_source
        from {{ table.relation }} as stored
        left join (
            select * from ({{ witnesses | join(' union all ') }}) as sightings
            qualify row_number() over (partition by {{ key }} order by _vault_seen, _vault_seen_by) = 1
        ) as first_sightings using ({{ key }})
    {% else %}
        {% set goes = [undone or 'false'] %}
        {% if table.history == 'all' and not table.is_multi_active and undone and table.feeds | reject('in', job.feeds) | list %}
            {# What another feed wrote only because of the undone rows: a return to an old value, or the end of what never began. #}
            {% set previous = 'lag(' ~ table.hashdiff ~ ') over (partition by ' ~ key ~ ', ' ~ undone ~ ' order by ' ~ vault_names(vault_moment_columns(table)) ~ ')' %}
            {% do goes.append(date ~ ' >= ' ~ vault_instant(job.start) ~ ' and bool_or(' ~ undone ~ ') over (partition by ' ~ key ~ ') and coalesce('
                ~ table.hashdiff ~ ' = ' ~ previous ~ ', ' ~ (table.is_deleted if table.driving_key else 'false') ~ ')') %}
        {% endif %}
        select *, case when {{ goes | join(' or ') }} then 'withdraw' end as _vault_action, {{ date }} as _vault_date, {{ table.record_source }} as _vault_source
        from {{ table.relation }}
    {% endif %}
{% endmacro %}

{# Everywhere else that a key was seen: in the other feeds, and in the rows that stay in its links and satellites. #}
{% macro vault_witnesses(table, job) %}
    {% set witnesses = [] %}
    {% for mapping in table.mappings if vault_meta(mapping.stage).feed not in job.feeds and vault_existing(mapping.stage) %}
        {% do witnesses.append(
            'select ' ~ vault_names(table.key) ~ ', _vault_date as _vault_seen, ' ~ table.record_source ~ ' as _vault_seen_by from ('
            ~ vault_mapped_rows(table, mapping) ~ ') as delivered where _is_whole or not _is_deleted'
        ) %}
    {% endfor %}
    {% for child in job.tables.values() %}
        {% for parent, columns in child.parents if parent == table.name and vault_find(child.relation) %}
            {% set renamed = [] %}
            {% for column in columns %}{% do renamed.append(vault_name(column) ~ ' as ' ~ vault_name(table.key[loop.index0])) %}{% endfor %}
            {% do witnesses.append(
                'select ' ~ renamed | join(', ') ~ ', _vault_date as _vault_seen, _vault_source as _vault_seen_by from ('
                ~ vault_rewound_rows(child, job) ~ ") as child where _vault_action is distinct from 'withdraw'"
            ) %}
        {% endfor %}
    {% endfor %}
    {{ return(witnesses) }}
{% endmacro %}

{# The undone deliveries were never read, and their going from the source is no loss. All feeds are read again from there. #}
{% macro vault_forget_deliveries(table, state, job) %}
    {% for feed, progress in state.get('feeds', {}).items() %}
        {% do progress.update(reread_from=vault_earliest([vault_start_of_time() if table.history == 'latest' else job.start, progress.get('reread_from')])) %}
        {% if feed in job.feeds %}
            {% set slices = progress.get('slices', []) %}
            {% set lost = slices | selectattr('lost') | selectattr('from', 'lt', job.start) | selectattr('to', 'ge', job.start) | list %}
            {% do progress.update(purged_until=job.start - 1) if lost or progress.get('purged_until', job.start - 1) >= job.start %}
            {% do progress.update(forget_from=vault_earliest(slices | selectattr('to', 'ge', job.start) | map(attribute='from') | list + [progress.get('forget_from')])) %}
            {% do progress.update(slices=slices | selectattr('to', 'lt', job.start) | list) %}
            {% do progress.update(newest=[progress.newest, job.start - 1] | min) if 'newest' in progress %}
            {# A change feed cannot be read again without its bad commits, so it goes on from a full read, as after an edit. #}
            {% do progress.update(origins=[]) if 'version' in progress %}
        {% endif %}
    {% endfor %}
{% endmacro %}
