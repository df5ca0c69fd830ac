{# Which rows a rewind removes, and which it gives another date. `job` is that of `vault_rewind`. #}

{% macro vault_rewind_changes(table, job) %}
    {{ return('select * from (' ~ vault_rewound_rows(table, job) ~ ') as rewound where _vault_action is not null') }}
{% endmacro %}

{# By feed, each record source that a table's rows may have from it, today or earlier. A none stands for any. #}
{% macro vault_record_sources(table, state) %}
    {% set sources = {} %}
    {% for name, progress in state.get('feeds', {}).items() %}{% do sources.update({name: progress.get('record_sources', [name])}) %}{% endfor %}
    {% for name, feed in table.feeds.items() %}{% do sources.update({name: vault_with_record_sources(sources.get(name, []), feed)}) %}{% endfor %}
    {{ return(sources) }}
{% endmacro %}

{# A condition: the row came from an undone delivery. It stops rather than guess whose a row is. #}
{% macro vault_is_undone(table, job) %}
    {% set date, source, state, tests = table.date or table.load_date, table.record_source, job.stored[table.name].state, [] %}
    {% set is_real = ' and ' ~ table.key[0] ~ ' <> ' ~ vault_zero_key() if table.is_hashed else '' %}
    {% set sources = vault_record_sources(table, state) %}
    {% for name in table.feeds if name in job.feeds %}
        {% set in_dates, others, unsure = vault_within(date, [vault_undone_dates(name, job)]) ~ is_real, [], [] %}
        {% for other, texts in sources.items() if other not in job.feeds %}
            {% do others.extend(texts) %}
            {# A ledger of format 1 did not say what a feed's record source was. #}
            {% do unsure.append(other) if other not in table.feeds and 'record_sources' not in state.feeds[other] %}
        {% endfor %}
        {% set own, is_given = sources[name], job.record_sources and name == job.feed %}
        {% set is_own = 'not ' ~ vault_is_among(source, others) if none in own else vault_is_among(source, own) %}
        {% set named = [] %}
        {% for texts in sources.values() %}{% do named.extend(texts) %}{% endfor %}
        {% set is_unclear = [vault_is_among(source, own | select('in', others) | list)] %}
        {% do is_unclear.append('not ' ~ vault_is_among(source, named)) if (none in own and (none in others or unsure)) or none not in named %}
        {% set unclear = run_query('select min(' ~ source ~ ') from ' ~ table.relation ~ ' where ' ~ in_dates ~ ' and (' ~ is_unclear | join(' or ') ~ ')')[0][0] if table.key and not is_given else none %}
        {% do vault_fail(
            table.name ~ " has rows with the record source '" ~ unclear ~ "', and cannot tell whether they came from " ~ name ~ '. '
            ~ 'Name each record source to undo with --record-source (record_sources for the macro).'
        ) if unclear is not none %}
        {% do tests.append(in_dates ~ (' and ' ~ vault_is_among(source, job.record_sources) if is_given else ' and ' ~ is_own if table.key else '')) %}
    {% endfor %}
    {{ return('((' ~ tests | join(') or (') ~ '))') }}
{% endmacro %}

{# A table's rows, each with `_vault_action` (null if it stays as it is) and the date and source that it will have. #}
{% macro vault_rewound_rows(table, job) %}
    {% set undone, key, date = job.undone.get(table.name), vault_names(table.get('key', [])), table.date or table.load_date %}
    {% set witnesses = vault_witnesses(table, job) if table.key and not table.history and undone else [] %}
    {% if witnesses %}
        select
            stored.*,
            case when {{ undone }} then case when _vault_seen is null then 'withdraw' else 'write' end end as _vault_action,
            case when {{ undone }} then _vault_seen else {{ date }} end as _vault_date,
            case when {{ undone }} then _vault_seen_by else {{ table.record_source }} end as _vault_source
        from {{ table.relation }} as stored
        left join ({{ vault_first_rows('(' ~ witnesses | join(' union all ') ~ ') as sightings', key, '_vault_seen, _vault_seen_by', 'sighting') }}) as first_sightings using ({{ key }})
    {% elif undone and table.history == 'all' %}
        {{ vault_rewound_versions(table, undone) }}
    {% else %}
        select *, case when {{ undone or 'false' }} then 'withdraw' end as _vault_action, {{ date }} as _vault_date, {{ table.record_source }} as _vault_source
        from {{ table.relation }}
    {% endif %}
{% endmacro %}

{#  With the undone versions go the rows that were written only because of them: a return to an old value, or the end of what never began.
    A relationship that an undone one has ended now ends with the next. #}
{% macro vault_rewound_versions(table, undone) %}
    {% set key, date, is_deleted, order = vault_names(table.key), table.load_date, table.is_deleted, vault_names(vault_moment_columns(table)) %}
    {% set by_key, ahead = 'over (partition by ' ~ key ~ ' order by ' ~ order, ' rows between current row and unbounded following)' %}
    {% set rows = '(select *, ' ~ undone ~ ' as _is_undone from ' ~ table.relation ~ ') as stored' %}
    {% set opening, by_driver = 'case when not _is_undone and not ' ~ is_deleted ~ ' then ' ~ date ~ ' end', 'over (partition by ' ~ vault_names(vault_driver(table)) ~ ' order by ' ~ order ~ ahead %}
    {# A hashdiff alone would not do: an erasure makes them all the same. #}
    {% set content = 'concat(' ~ vault_hash_text(table.hashdiff) ~ (', hex(' ~ vault_row_hash(table.compared) ~ ')' if table.compared else '') ~ ')' %}
    {% set previous = 'lag(_vault_content) over (partition by ' ~ key ~ ', _is_undone and not _is_moved order by _vault_date, ' ~ order ~ ')' %}
    select
        *,
        case
            when _is_moved then 'write'
            when _is_undone then 'withdraw'
            when _vault_undone_so_far > 0{{ ' and ' ~ is_deleted if table.is_multi_active }}
                and coalesce(_vault_content = {{ previous }}, {{ is_deleted if table.driving_key or table.follows_snapshots else 'false' }}) then 'withdraw'
        end as _vault_action
    from (
        select
            *,
            case when _is_moved then _vault_next_opening else {{ date }} end as _vault_date,
            case when _is_moved then _vault_next_source else {{ table.record_source }} end as _vault_source
        from (
            select
                stored.*,
                {{ content }} as _vault_content,
                count(case when _is_undone then 1 end) {{ by_key }}) as _vault_undone_so_far,
    {% if table.driving_key %}
                min({{ opening }}) {{ by_driver }} as _vault_next_opening,
                min_by({{ table.record_source }}, {{ opening }}) {{ by_driver }} as _vault_next_source,
                coalesce(
                    _is_undone and {{ is_deleted }} and not lag(_is_undone or {{ is_deleted }}) {{ by_key }})
                    and min({{ opening }}) {{ by_driver }} < coalesce(min(case when not _is_undone then {{ date }} end) {{ by_key ~ ahead }}, {{ vault_end_of_time() }}),
                    false
                ) as _is_moved
            from {{ rows }}
            left join {{ vault_drivers(table, vault_relation(table.link.table)) }} as link using ({{ key }})
    {% else %}
                {{ date }} as _vault_next_opening, {{ table.record_source }} as _vault_next_source, false as _is_moved
            from {{ rows }}
    {% endif %}
        ) as marked
    ) as dated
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
