{#  The second step: what each of a table's feeds holds now. A feed that this run leaves out has no scan. The others have
        slices, undated     the slices by id (see ledger/slices.sql), and how many rows have no load date
        summed, comparison  how their checksums were taken, and how they compare with the ledger's: see `vault_comparison`
        changes             for known slices that differ: see `vault_scan_changes`
        delta               what the ledger is to keep of a Delta source: see delta_sources.sql
        rows                instead, for a source table without load dates
        change_feed         instead, for a stage that follows one (see change_feed.sql) #}
{% macro vault_scan(table, stored) %}
    {% set scans = {} %}
    {% for name, feed in table.feeds.items() if not vault_is_left_out(name) and name not in vault_cache('unsteady') %}
        {% set progress, rows = stored.state.get('feeds', {}).get(name, {}), vault_feed_rows(table, feed) %}
        {% if table.feeds | length > 1 and not vault_find(rows) %}
            {% do exceptions.warn(table.name ~ ' did not read ' ~ name ~ ', whose stage has not been built.') %}
        {% elif table.follows_change_feed and vault_on_databricks() %}
            {% do scans.update({name: {'change_feed': vault_scan_change_feed(table, stored, progress)}}) %}
        {% else %}
            {# Run apart from its link, a satellite stops where the link did, or a busy source would keep it waiting for ever. #}
            {% set link_newest = vault_progress(table.link.table, name).get('newest') if vault_link_ran_apart(table) else none %}
            {% set until = none if link_newest is none else vault_latest([link_newest, progress.get('newest')]) %}
            {% set source = vault_origin_source(table) if table.kind == 'stage' else vault_cache('sources').get(feed.stage) %}
            {% set scan = vault_scan_feed(feed, rows, progress, source if until is none else none, until) %}
            {% do scans.update({name: vault_with_changes(table, feed, stored, progress, scan)}) %}
        {% endif %}
    {% endfor %}
    {{ return(scans) }}
{% endmacro %}

{% macro vault_feed_rows(table, feed) %}
    {{ return('(\n' ~ compiled_code ~ '\n)' if table.kind == 'stage' else ref(feed.stage)) }}
{% endmacro %}

{% macro vault_origin_source(stage) %}
    {{ return(vault_delta_source(stage, vault_origin_relation(stage), compiled_code) if stage.is_steady and stage.has_load_date else none) }}
{% endmacro %}

{% macro vault_link_ran_apart(table) %}
    {{ return(table.reads_link and table.link.table not in vault_cache('loaded')) }}
{% endmacro %}

{% macro vault_with_changes(table, feed, stored, progress, scan) %}
    {% set differing = [] %}
    {% for slice in vault_known_slices(feed, progress) if vault_remembers(table, feed) and vault_can_recall(table, feed, progress, scan) %}
        {% set now = scan.slices.get(slice.id) %}
        {% do differing.append(vault_spanning(slice, now)) if now and slice.remembered and vault_slice_differs(slice, now) %}
    {% endfor %}
    {{ return(dict(scan, changes=vault_scan_changes(table, feed, stored.state.reader, differing, progress.summed.columns) if differing else {})) }}
{% endmacro %}

{# How a feed's rows are hashed today. DuckDB's quick hash can change with its version, so a sample of it is a part of that. #}
{% macro vault_summed(feed) %}
    {% set cache = vault_cache('hasher') %}
    {% set sample = 'xxhash64' if vault_on_databricks() else cache.get('sample') or cache.setdefault('sample', run_query(
        "select cast(hash('a text of some length', 'b', 7, 0.5, 0.5e0, date '2001-02-03', timestamp '2001-02-03', true, null) as string)"
    )[0][0]) %}
    {{ return({'columns': feed.summed, 'hasher': none if feed.is_append_only else [sample, feed.get('hashed_from')] | join(' ')}) }}
{% endmacro %}

{# The tables of a run share the answers. The first statement also counts the rows of the tables in `counted`. #}
{% macro vault_scan_feed(feed, rows, progress, source=none, until=none, counted=[]) %}
    {% if not feed.date %}
        {{ return({'rows': vault_ask_once(['select count(*) as row_count', 'from ' ~ rows ~ ' as delivered'], counted)[0][0] | int}) }}
    {% endif %}
    {% set known, summed, newest = vault_known_slices(feed, progress), vault_summed(feed), vault_cache('newest') %}
    {% set scan = {'summed': summed, 'comparison': vault_comparison(progress.get('summed'), summed)} %}
    {% set change, delta = vault_delta_change(source, progress) if source else ['unknown', none] %}
    {% if change == 'unchanged' %}
        {% do scan.update(slices={}, undated=progress.undated) %}
        {% for slice in known if slice.rows %}{% do scan.slices.update({slice.id: slice}) %}{% endfor %}
        {% do vault_ask_once(['select 1 as one', ''], counted) if counted %}
    {% else %}
        {% set job = {'known': known, 'until': newest.get(rows | string) if until is none else until, 'summed': [summed.columns] if summed.hasher else []} %}
        {% do job.summed.append(progress.summed.columns) if job.summed and scan.comparison == 'former' %}
        {% set skips_old_rows = change == 'appended' and job.summed and known and scan.comparison == 'same' %}
        {% do scan.update(vault_scan_appended(feed, rows, job, counted) if skips_old_rows else vault_scan_slices(feed, rows, job, counted)) %}
        {% for slice in scan.slices.values() if scan.comparison not in ('same', 'former') %}{% do slice.update(former=none) %}{% endfor %}
    {% endif %}
    {# All tables of a run stop at the same row of a busy source, so a satellite is never ahead of its hub. #}
    {% do newest.setdefault(rows | string, vault_latest(scan.slices.values() | map(attribute='to') | list + [vault_start_of_time()])) if until is none %}
    {{ return(dict(scan, delta=dict(delta, rows=scan.slices.values() | map(attribute='rows') | sum) if delta else none)) }}
{% endmacro %}

{# Where rows were only added, an old slice with the same load dates has the same contents. #}
{% macro vault_scan_appended(feed, rows, job, counted) %}
    {% set hashed_from, known, unsure = job.known | map(attribute='to') | max + 1, {}, [] %}
    {% for slice in job.known %}{% do known.update({slice.id: slice}) %}{% endfor %}
    {% set scan = vault_scan_slices(feed, rows, dict(job, hashed_from=hashed_from), counted) %}
    {% for id, slice in scan.slices.items() if slice.from < hashed_from %}
        {% do unsure.append(slice.from) if id not in known or [slice.rows, slice.sum] != [known[id].rows, known[id].sum] %}
    {% endfor %}
    {% set hashed_from = unsure | min if unsure else hashed_from %}
    {% set scan = vault_scan_slices(feed, rows, dict(job, hashed_from=hashed_from), []) if unsure else scan %}
    {% for id, slice in scan.slices.items() if slice.from < hashed_from and id in known %}{% do slice.update(checksum=known[id].checksum, former=none) %}{% endfor %}
    {{ return(scan) }}
{% endmacro %}

{#  `job` has the `known` slices; the last load date to look at (`until`); one or two lists of `summed` columns, today's and the
    former ones; and the load date from which rows are hashed (`hashed_from`), if not all are. #}
{% macro vault_scan_slices(feed, rows, job, counted) %}
    {% set scan, bounds = {'slices': {}, 'undated': 0}, [] %}
    {% for slice in job.known if feed.slices == 'changes' %}{% do bounds.extend([slice.from, slice.to + 1]) %}{% endfor %}
    {% set question = tojson([rows | string, bounds, job.summed, job.get('hashed_from'), none if job.until == vault_cache('newest').get(rows | string) else job.until]) %}
    {% for row in vault_ask_once(vault_scan_query(feed, rows, bounds, job), counted, question) %}
        {% if row[1] is none %}
            {% do scan.update(undated=scan.undated + row[3] | int) %}
        {% else %}
            {% set is_known = feed.slices == 'changes' and (row[0] | int) % 2 == 1 %}
            {% set id = job.known[(row[0] | int) // 2].id if is_known else row[0] if feed.slices == 'grouped' else row[1] | int | string %}
            {% do scan.slices.update({id: {
                'id': id, 'from': row[1] | int, 'to': row[2] | int, 'rows': row[3] | int, 'sum': row[4] | int,
                'checksum': row[5] | int if job.summed else 0, 'former': row[4 + job.summed | length] | int if job.summed else none,
            }}) %}
        {% endif %}
    {% endfor %}
    {{ return(scan) }}
{% endmacro %}

{# `query` is [its select list, the rest], so that the row counts of the `counted` tables can go between. #}
{% macro vault_ask_once(query, counted, question=none) %}
    {% set answers, question, counts = vault_cache('scans'), question or (query + counted[:1 if not query[1] else 0]) | join, vault_row_counts(counted) %}
    {% set answer = answers.get(question) %}
    {% if answer is none %}
        {% set answer = answers.setdefault(question, run_query(([query[0]] + counts) | join(', ') ~ '\n' ~ query[1]).rows | list) %}
        {% set row = [] if not counted else answer[0] if answer else run_query('select ' ~ counts | join(', '))[0] %}
        {% for name in counted %}{% do vault_cache('row_counts').update({name: row[(row | length) - loop.revindex] | int}) %}{% endfor %}
    {% endif %}
    {{ return(answer) }}
{% endmacro %}

{% macro vault_scan_query(feed, rows, bounds, job) %}
    {# Squaring keeps different sets of dates from adding up alike. #}
    {% set totals, hashed_from = [vault_checksum_of('(micros % 2147483647) * (micros % 2147483647)') ~ ' as date_sum'], job.get('hashed_from') %}
    {% for columns in job.summed %}{% do totals.append(vault_checksum_of('hash_' ~ loop.index) ~ ' as checksum_' ~ loop.index) %}{% endfor %}
    {% set rest %}
    from (
        select
            *,
            {% if feed.slices == 'changes' %}
            {# Odd slots are known slices. Rows between them form a new slice for each day. #}
            {{ vault_bisect('micros', bounds, range(bounds | length + 1) | list) }} as slot
            {% else %}
            {{ 'snapshot_id' if feed.slices == 'grouped' else 'micros' }} as slot
            {% endif %}
        from (
            {% for is_hashed in ([true] if hashed_from is none else [true, false]) %}
            {{ 'union all' if not loop.first }}
            select {{ vault_sql('micros', feed.date) }} as micros{{ ', snapshot_id' if feed.slices == 'grouped' }}
                {%- for columns in job.summed %}, {{ vault_source_row_hash(feed, columns) if is_hashed else 0 }} as hash_{{ loop.index }}{% endfor %}
            from {{ rows }} as delivered
            where {{ 'true' if job.until is none else '(' ~ feed.date ~ ' <= ' ~ vault_instant(job.until) ~ ' or ' ~ feed.date ~ ' is null)' }}
                {% if hashed_from is not none %}
                and ({{ feed.date }} {{ '>=' if is_hashed else '<' }} {{ vault_instant(hashed_from) }}{{ ' or ' ~ feed.date ~ ' is null' if not is_hashed }})
                {% endif %}
            {% endfor %}
        ) as dated
    ) as slotted
    group by slot, micros is null{{ ', case when slot % 2 = 0 then floor(micros / 86400000000) end' if feed.slices == 'changes' }}
    {% if feed.slices != 'changes' %}order by first_date limit {{ vault_max_snapshots() + 1 }}{% endif %}
    {% endset %}
    {{ return(['select slot, min(micros) as first_date, max(micros) as last_date, count(*) as row_count, ' ~ totals | join(', '), rest]) }}
{% endmacro %}

{# A stage scans itself for the tables that read it in this run, and counts their rows. An idle one then sends no statement. #}
{% macro vault_scan_ahead(stage) %}
    {% set readers, asked, counted = vault_selected_readers().get(model.name), vault_cache('asked'), [] %}
    {% if not readers %}{{ return(none) }}{% endif %}
    {% for name in readers if name not in asked and vault_existing(name) %}{% do asked.update({name: true}) %}{% do counted.append(name) %}{% endfor %}
    {% set feed = vault_feed(model.name) %}
    {% set source = vault_delta_source(stage, this) if stage.inputs else vault_origin_source(stage) %}
    {% do vault_cache('sources').update({model.name: source}) %}
    {% do vault_scan_feed(feed, this, vault_progress(readers[0], stage.feed) if vault_existing(readers[0]) else {}, source, none, counted) %}
{% endmacro %}

{# For each stage, the tables that read it in this run. #}
{% macro vault_selected_readers() %}
    {% set cache = vault_cache('readers') %}
    {% if 'by_stage' not in cache %}
        {% set by_stage = {} %}
        {% for id in selected_resources | sort if id.startswith('model.' ~ model.package_name ~ '.') %}
            {% set node = graph.nodes[id] %}
            {% for stage in node.config.meta.get('vault', {}).get('mappings', []) | map(attribute='stage') | unique %}
                {% do by_stage.setdefault(stage, []).append(node.name) %}
            {% endfor %}
        {% endfor %}
        {% do cache.update(by_stage=by_stage) %}
    {% endif %}
    {{ return(cache.by_stage) }}
{% endmacro %}
