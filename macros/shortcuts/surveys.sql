{#  Before a hub loads, it may survey the delivered keys, for itself and for the links and satellites that follow in the run.
    There is a survey for each mapping, with
        query, rows, checksum    the keys as a query, and what that gave
        lacks_keys               some rows have no key
        is_unique                no key repeats
        stored_from              no stored row of the hub that is earlier has one of these keys #}

{% macro vault_survey(table, stored, load) %}
    {% set mappings = vault_reading_mappings(table, load) %}
    {% set is_first = not stored.rows and table.hashing and table.rarely_repeats and mappings | length == 1 and vault_takes_shortcut(load.is_long) %}
    {% set is_bounded = stored.rows and load.by_parts and not load.late and vault_takes_shortcut(load.narrows and stored.rows >= 3000000) %}
    {# With `snapshot_by`, a row is stored under another date than its own. #}
    {% set feeds = table.feeds.values() | selectattr('stage', 'in', mappings | map(attribute='stage') | list) | list %}
    {% if not (is_first or is_bounded) or feeds | selectattr('slices', 'eq', 'grouped') | list %}{{ return(none) }}{% endif %}
    {% set pause = load.state.pop('survey_pause', 0) %}
    {% if is_bounded and pause and not vault_takes_shortcut(false) %}{{ return(load.state.update(survey_pause=pause - 1)) }}{% endif %}

    {% set queries, surveys = [], [] %}
    {% for mapping in mappings %}{% do queries.append(vault_delivered_keys(table, mapping, load)) %}{% endfor %}
    {% set found = vault_scan_keys(table, queries, is_first) %}
    {% for mapping in mappings %}
        {# A source that has changed since the scan may well change again before the write. #}
        {% if found[loop.index0].rows != load.feeds[vault_meta(mapping.stage).feed].rows %}{{ return(none) }}{% endif %}
        {% do surveys.append(dict(found[loop.index0], query=queries[loop.index0], feed=vault_meta(mapping.stage).feed)) %}
    {% endfor %}
    {% set bound = vault_bound_by_hub(table, stored, load, surveys) if is_bounded else {'is_unique': true} if surveys[0].is_unique else none %}
    {% if bound %}
        {% do load.update(bound, surveys=surveys) %}
        {% for mapping in mappings %}
            {% do vault_cache('surveys').update({vault_survey_name(table.name, mapping, table.key[0], load): dict(surveys[loop.index0], **bound)}) %}
        {% endfor %}
    {% endif %}
{% endmacro %}

{% macro vault_survey_name(hub, mapping, column, load) %}
    {{ return(tojson([hub, mapping.stage, vault_mapped(mapping, column), load.feeds[vault_meta(mapping.stage).feed].reads])) }}
{% endmacro %}

{% macro vault_delivered_keys(hub, mapping, load) %}
    {% set stage, values = vault_meta(mapping.stage), {} %}
    {% set parts, reads = hub.business_key | list, load.feeds[stage.feed].reads %}
    {% for part in parts %}{% do values.update({part: vault_name(vault_mapped(mapping, part))}) %}{% endfor %}
    {{ return(
        'select *, ' ~ vault_sql('short_hash', vault_names(parts)) ~ ' as _vault_hash from (select ' ~ vault_select(parts, values) ~ ' from ' ~ ref(mapping.stage)
        ~ (' where ' ~ vault_arrived(stage.date, reads, stage.get('source_date')) if stage.date else '') ~ ') as parts'
    ) }}
{% endmacro %}

{# For each query, the fields of its survey. `extremes` has the least and the greatest value of each part. #}
{% macro vault_scan_keys(hub, queries, counts_keys) %}
    {% set extremes, selects, found = {}, [], [] %}
    {% for part in hub.business_key if not counts_keys %}
        {% for extreme in ('min', 'max') %}{% do extremes.update({extreme ~ '_' ~ hub.ids[part][1:]: 'cast(' ~ extreme ~ '(' ~ vault_name(part) ~ ') as string)'}) %}{% endfor %}
    {% endfor %}
    {% for query in queries %}
        {% do selects.append(
            'select ' ~ loop.index ~ ' as place, count(*) as row_count, ' ~ vault_checksum_of('_vault_hash') ~ ' as checksum, '
            ~ 'count_if(' ~ vault_each('{} is null', hub.business_key, ' and ') ~ ') as keyless, '
            ~ ('count(distinct _vault_hash)' if counts_keys else vault_sql('json', vault_struct(extremes))) ~ ' as answer from (' ~ query ~ ') as delivered'
        ) %}
    {% endfor %}
    {% for row in run_query(selects | join('\nunion all\n')).rows | sort(attribute='place') %}
        {% set more = {'is_unique': row[4] | int == row[1] | int} if counts_keys else {'extremes': fromjson(row[4])} %}
        {% do found.append(dict(more, rows=row[1] | int, checksum=row[2] | int, lacks_keys=(row[3] or 0) | int > 0)) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{# A link or satellite takes what the hubs of this run have found out about all of its delivered rows. #}
{% macro vault_use_surveys(table, stored, load) %}
    {% set mappings = vault_reading_mappings(table, load) %}
    {% for column, hub in vault_hubs_of(table).items() if hub in vault_cache('loaded') and not load.surveys %}
        {% set surveys = [] %}
        {% for mapping in mappings %}
            {% set survey = vault_cache('surveys').get(vault_survey_name(hub, mapping, column, load)) %}
            {# A relationship may lack this hub, and is then not bounded by it. #}
            {% do surveys.append(survey) if survey and not (survey.lacks_keys and (table.link or table.kind == 'link')) %}
        {% endfor %}
        {% if surveys | length < mappings | length %}
        {% elif surveys[0].is_unique %}
            {% set is_plain = mappings | length == 1 and vault_has_plain_rows(table) and not (load.snapshots and load.snapshots.dates | length > 1) %}
            {% do load.update(surveys=surveys, surveyed=column, is_unique=true) if is_plain and not stored.rows %}
        {% elif stored.trusted and not load.late and not load.snapshots and (not table.driving_key or column in table.driving_key) %}
            {% do load.update(surveys=surveys, surveyed=column, stored_from=vault_proven_bound(table, load, column, surveys[0].stored_from)) %}
        {% endif %}
    {% endfor %}
{% endmacro %}

{# Parts of the write that stop it unless the keys are those that were surveyed, and no other run has written meanwhile. #}
{% macro vault_survey_guards(table, load) %}
    {% set guards = [] %}
    {% for survey in load.get('surveys', []) %}
        {% set guard %}
    select /*+ repartition(1) */ 1 as refused
    from (select count(*) as row_count, {{ vault_checksum_of('_vault_hash') }} as checksum from ({{ survey.query }}) as surveyed) as counted
    where not {{ vault_assert(
        'row_count <> ' ~ survey.rows ~ ' or checksum <> ' ~ survey.checksum
        ~ ' or (select count(*) from ' ~ table.relation ~ (' where ' ~ table.date ~ ' > ' ~ vault_instant(vault_start_of_time()) if load.is_unique else '') ~ ') <> ' ~ load.stored_rows,
        vault_text(table.name ~ ': ' ~ survey.feed ~ ' or the table itself has changed while it was being loaded. Run again.')
    ) }}
        {% endset %}
        {% do guards.append(guard) %}
    {% endfor %}
    {{ return(guards) }}
{% endmacro %}
