{#  Undoes what a source table delivered between two dates, and what the business vault made of it. `until` is inclusive, and a
    date stands for its whole day. `record_sources` names the table's rows if nothing else can. Without `confirm` it only counts. #}
{% macro vault_rewind(feed, since, until=none, record_sources=[], confirm=false, as_json=false) %}
    {% set day_end = 86400000000 - 1 if until | string | length <= 10 else 0 %}
    {% set job = {
        'feed': feed, 'feeds': [feed], 'stage': vault_stage_of(feed), 'tables': {}, 'stored': {}, 'undone': {}, 'record_sources': [record_sources] if record_sources is string else record_sources,
        'start': vault_given_moment(since), 'end': vault_given_moment(until) + day_end if until else none,
    } %}
    {% do vault_fail('The rewind would end before it begins.') if until and job.end < job.start %}
    {% for name, table in vault_tables().items() if vault_find_table(table) %}{% do job.tables.update({name: table}) %}{% endfor %}
    {% set records = vault_count_rewound_rows(job) %}
    {% for record in records if record.rows_removed or record.rows_redated %}
        {% do vault_refuse_lost_days(job.tables[record.table], job) if not until %}
        {% do vault_refuse_lost_repeats(job.tables[record.table], job, record.rows_removed > 0) %}
    {% endfor %}
    {% for record in records if confirm %}
        {% set table = job.tables[record.table] %}
        {% set stored, changes = job.stored[table.name], vault_rewind_changes(table, job) %}
        {% if record.rows_removed or record.rows_redated %}
            {% do vault_keep_withdrawn_rows(table, changes, 'rewind') %}
            {% do vault_execute(
                'merge into ' ~ table.relation ~ ' as stored using (' ~ changes ~ ') as change on ' ~ vault_same_key(table.primary_key)
                ~ " when matched and change._vault_action = 'withdraw' then delete when matched then update set "
                ~ (table.date or table.load_date) ~ ' = change._vault_date, ' ~ table.record_source ~ ' = change._vault_source'
            ) %}
        {% endif %}
        {% do vault_note_doubts(table, stored, stored.state) %}
        {% do vault_forget_deliveries(table, stored.state, job) %}
        {% do vault_record_repair(table, stored, job.start) %}
    {% endfor %}
    {% do vault_show(records, as_json, 'Nothing was loaded from ' ~ feed ~ '.') %}
    {% do log('Nothing was changed. Add `confirm: true` to do it.', info=true) if not confirm and not as_json %}
{% endmacro %}

{#  What would change in each table, children first: a key stays as long as a row needs it.
    A rule joins the job's `feeds` if it reads a table that changes, and then all is counted again. #}
{% macro vault_count_rewound_rows(job) %}
    {% set rewound, records, changed = [], [], [job.stage] %}
    {% for table in job.tables.values() if table.feeds | select('in', job.feeds) | list %}
        {% if table.name not in job.stored %}
            {% do job.stored.update({table.name: vault_inspect(table)}) %}
            {% do vault_fail(table.name ~ ' must be rehashed first: `dbt run-operation vault_rehash`.') if table.rehash and job.stored[table.name].state.get('rehash') != table.rehash %}
            {% do vault_catch_up(table, job.stored[table.name]) %}
            {% do vault_require_unmasked(table) %}
        {% endif %}
        {% do job.undone.update({table.name: vault_is_undone(table, job)}) %}
        {% do rewound.append(table) %}
    {% endfor %}
    {% for table in rewound | reverse %}
        {% set counts = run_query(
            "select count_if(_vault_action = 'withdraw') as removed, count_if(_vault_action = 'write') as redated from (" ~ vault_rewind_changes(table, job) ~ ') as changes'
        )[0] %}
        {% do records.append({'table': table.name, 'rows_removed': (counts[0] or 0) | int, 'rows_redated': (counts[1] or 0) | int}) %}
        {% do changed.append(table.name) if counts[0] or counts[1] %}
    {% endfor %}
    {% set rules = [] %}
    {% for stage in vault_models('stage') if vault_meta(stage).feed not in job.feeds and vault_meta(stage).reads_feeds and vault_reads_any(vault_node(stage), changed, {}) %}
        {% do rules.append(vault_meta(stage).feed) %}
    {% endfor %}
    {% do job.feeds.extend(rules) %}
    {{ return(vault_count_rewound_rows(job) if rules else records) }}
{% endmacro %}

{# Whether a model reads one of these, itself or through views, PITs and models of the team's own. #}
{% macro vault_reads_any(node, names, seen) %}
    {% for id in node.depends_on.nodes if id in graph.nodes and id not in seen %}
        {% set input = graph.nodes[id] %}
        {% set is_loaded = input.config.materialized == 'vault_table' and not input.config.meta.vault.definition %}
        {% do seen.update({id: true}) %}
        {% if input.name in names or (not is_loaded and input.resource_type == 'model' and vault_reads_any(input, names, seen)) %}{{ return(true) }}{% endif %}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}

{# The load dates of a feed that are undone. What a rule made of the bad rows may lie in any later run. #}
{% macro vault_undone_dates(feed, job) %}
    {{ return([job.start, job.end if feed == job.feed and job.end is not none else vault_last_moment()]) }}
{% endmacro %}

{# The undone deliveries were never read, and their going from the source is no loss. All feeds are read again from there. #}
{% macro vault_forget_deliveries(table, state, job) %}
    {% for name, progress in state.get('feeds', {}).items() %}
        {% do progress.update(reread_from=vault_earliest([vault_start_of_time() if table.history == 'latest' else job.start, progress.get('reread_from')])) %}
        {% if name in job.feeds and name in table.feeds %}
            {% set first, last = vault_undone_dates(name, job) %}
            {% set feed, kept, gone, losses = table.feeds[name], [], [], [progress.pop('purged_until', none)] %}
            {% set losses = [first - 1] if losses[0] is not none and first <= losses[0] and losses[0] <= last else losses %}
            {% for slice in progress.get('slices', []) %}
                {% set end = slice.to if feed.slices == 'changes' else slice.from %}
                {% if end < first or slice.from > last %}
                    {% do kept.append(slice) %}
                {% elif slice.remembered and (slice.from < first or end > last) %}
                    {% do kept.append(vault_forget_part(state.reader, feed, slice, first, last)) %}
                {% else %}
                    {% do gone.append(slice) %}
                    {% do losses.append(end if end > last else first - 1 if slice.from < first else none) if slice.lost %}
                {% endif %}
            {% endfor %}
            {% do vault_forget_rows(state.reader, feed, vault_in_slices(feed, gone, 'load_date')) if gone and state.reader %}
            {% do progress.update(slices=kept, delta=none) %}
            {% do progress.update(purged_until=vault_latest(losses)) if vault_latest(losses) is not none %}
            {% do progress.update(newest=first - 1) if 'newest' in progress and first <= progress.newest and progress.newest <= last %}
            {# A change feed cannot be read again without its bad commits, so it goes on from a full read, as after an edit. #}
            {% do progress.update(origins=[]) if 'version' in progress %}
        {% endif %}
    {% endfor %}
{% endmacro %}

{# A slice without its rows between two dates. No scan gives its sum, so the next one asks `vault_rows_read` what is new. #}
{% macro vault_forget_part(reader, feed, slice, first, last) %}
    {% do vault_forget_rows(reader, feed, vault_within('load_date', [[[first, slice.from] | max, [last, slice.to] | min]])) %}
    {% set left = run_query(
        'select count(*), ' ~ vault_checksum_of('row_hash') ~ ' from ' ~ vault_rows_read() ~ ' where ' ~ vault_is_own_row(reader, feed) ~ ' and ' ~ vault_in_slices(feed, [slice], 'load_date')
    )[0] %}
    {{ return(dict(slice, sum=-1, remembered=[left[0] | int, left[1] | int])) }}
{% endmacro %}
