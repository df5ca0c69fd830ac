{#  The second step: what each of a table's feeds holds now. A feed that this run leaves out has no scan. The others have
        slices, undated     the slices by id (see ledger/slices.sql), and how many rows have no load date
        rows                instead, for a source table without load dates
        change_feed         instead, for a stage that follows one (see change_feed.sql) #}
{% macro vault_scan(table, stored) %}
    {% set scans = {} %}
    {% for name, feed in table.feeds.items() if not vault_is_left_out(name) %}
        {% set progress = stored.state.get('feeds', {}).get(name, {}) %}
        {% set rows = '(\n' ~ compiled_code ~ '\n)' if table.kind == 'stage' else ref(feed.stage) %}
        {% if table.feeds | length > 1 and not vault_find(rows) %}
            {% do exceptions.warn(table.name ~ ' did not read ' ~ name ~ ', whose stage has not been built.') %}
        {% elif table.follows_change_feed and vault_on_databricks() %}
            {% do scans.update({name: {'change_feed': vault_scan_change_feed(table, stored, progress)}}) %}
        {% else %}
            {# Run apart from its link, a satellite stops where the link did, or a busy source would keep it waiting for ever. #}
            {% set link_newest = vault_progress(table.link.table, name).get('newest') if vault_link_ran_apart(table) else none %}
            {% set until = none if link_newest is none else vault_latest([link_newest, progress.get('newest')]) %}
            {% do scans.update({name: vault_scan_feed(feed, rows, vault_known_slices(feed, progress), until)}) %}
        {% endif %}
    {% endfor %}
    {{ return(scans) }}
{% endmacro %}

{% macro vault_link_ran_apart(table) %}
    {{ return(table.reads_link and table.link.table not in vault_cache('loaded')) }}
{% endmacro %}

{# The tables of a run share the answer. The same statement also counts the rows of the tables in `counted`. #}
{% macro vault_scan_feed(feed, rows, known, until=none, counted=[]) %}
    {% set answers, newest, bounds = vault_cache('scans'), vault_cache('newest'), [] %}
    {% for slice in known if feed.slices == 'changes' %}{% do bounds.extend([slice.from, slice.to + 1]) %}{% endfor %}
    {% set question = tojson([rows | string, bounds, until]) %}
    {% set answer = answers.get(question) %}
    {% if answer is none %}
        {% set query = vault_scan_query(feed, rows, bounds, newest.get(rows | string) if until is none else until, vault_row_counts(counted)) %}
        {% set answer = answers.setdefault(question, run_query(query).rows | list) %}
        {% if counted %}
            {% set counts = answer[0] if answer else run_query('select ' ~ vault_row_counts(counted) | join(', '))[0] %}
            {% for name in counted %}{% do vault_cache('row_counts').update({name: counts[(counts | length) - loop.revindex] | int}) %}{% endfor %}
        {% endif %}
    {% endif %}
    {% if not feed.date %}{{ return({'rows': answer[0][0] | int}) }}{% endif %}

    {% set scan = {'slices': {}, 'undated': 0} %}
    {% for row in answer %}
        {% if row[1] is none %}
            {% do scan.update(undated=scan.undated + row[3] | int) %}
        {% else %}
            {% set is_known = feed.slices == 'changes' and (row[0] | int) % 2 == 1 %}
            {% set id = known[(row[0] | int) // 2].id if is_known else row[0] if feed.slices == 'grouped' else row[1] | int | string %}
            {% do scan.slices.update({id: {'id': id, 'from': row[1] | int, 'to': row[2] | int, 'rows': row[3] | int, 'sum': row[4] | int}}) %}
        {% endif %}
    {% endfor %}
    {# All tables of a run stop at the same row of a busy source, so a satellite is never ahead of its hub. #}
    {% do newest.setdefault(rows | string, vault_latest(scan.slices.values() | map(attribute='to') | list + [vault_start_of_time()])) if until is none %}
    {{ return(scan) }}
{% endmacro %}

{% macro vault_scan_query(feed, rows, bounds, until, counts) %}
    {% if not feed.date %}{{ return('select ' ~ (['count(*) as row_count'] + counts) | join(', ') ~ ' from ' ~ rows ~ ' as delivered') }}{% endif %}
    {# Squaring keeps different sets of dates from adding up alike. #}
    {% set checksum = 'coalesce(sum((micros % 2147483647) * (micros % 2147483647) % 1000000007), 0) as checksum' %}
    select slot, min(micros) as first_date, max(micros) as last_date, count(*) as row_count, {{ ([checksum] + counts) | join(', ') }}
    from (
        select
            micros,
            {% if feed.slices == 'changes' %}
            {# Odd slots are known slices. Rows between them form a new slice for each day. #}
            {{ vault_bisect('micros', bounds, range(bounds | length + 1) | list) }} as slot
            {% else %}
            {{ 'snapshot_id' if feed.slices == 'grouped' else 'micros' }} as slot
            {% endif %}
        from (
            select {{ vault_sql('micros', feed.date) }} as micros{{ ', snapshot_id' if feed.slices == 'grouped' }} from {{ rows }} as delivered
            {% if until is not none %}where {{ feed.date }} <= {{ vault_instant(until) }} or {{ feed.date }} is null{% endif %}
        ) as dated
    ) as slotted
    group by slot, micros is null{{ ', case when slot % 2 = 0 then floor(micros / 86400000000) end' if feed.slices == 'changes' }}
    {% if feed.slices != 'changes' %}order by first_date limit {{ vault_max_snapshots() + 1 }}{% endif %}
{% endmacro %}

{# A stage scans itself for the tables that read it in this run, and counts their rows. An idle one then sends no statement. #}
{% macro vault_scan_ahead(stage) %}
    {% set readers, asked, counted = vault_selected_readers().get(model.name), vault_cache('asked'), [] %}
    {% if not readers %}{{ return(none) }}{% endif %}
    {% for name in readers if name not in asked and vault_existing(name) %}{% do asked.update({name: true}) %}{% do counted.append(name) %}{% endfor %}
    {% set known = vault_known_slices(stage, vault_progress(readers[0], stage.feed)) if vault_existing(readers[0]) else [] %}
    {% do vault_scan_feed(stage, this, known, none, counted) %}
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
