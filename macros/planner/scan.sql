{#  The second step: what each of a table's feeds holds now. A feed that this run leaves out has no scan. The others have
        slices, undated     the slices by id (see ledger/slices.sql), and how many rows have no load date
        summed, comparison  how their checksums were taken, and how they compare with the ledger's: see `vault_comparison`
        changes             for known slices that differ: see `vault_scan_changes`
        delta               what the ledger is to keep of a Delta source: see delta_sources.sql
        corrected_at, corrected_dates    see `vault_scan_cached_corrections`
        rows                instead, for a source table without load dates
        change_feed         instead, for a stage that follows one (see change_feed.sql) #}
{% macro vault_scan(table, stored) %}
    {% set scans = {} %}
    {% for name, feed in table.feeds.items() if not vault_is_left_out(name) and name not in vault_cache('unsteady') %}
        {% set progress, rows = stored.state.get('feeds', {}).get(name, {}), vault_feed_rows(table, feed) %}
        {% if table.feeds | length > 1 and not vault_find(rows) %}
            {% do exceptions.warn(table.name ~ ' did not read ' ~ name ~ ', whose stage has not been built.') %}
        {% elif table.kind != 'stage' and vault_is_outdated(feed, table) %}
            {% do exceptions.warn(table.name ~ ' did not read ' ~ name ~ ', whose stage was built from an earlier model. Run ' ~ feed.stage ~ ' with it.') %}
        {% elif table.follows_change_feed and vault_on_databricks() %}
            {% do scans.update({name: {'change_feed': vault_scan_change_feed(table, stored, progress)}}) %}
        {% else %}
            {% do vault_require_source(feed) %}
            {# Run apart from its link, a satellite stops where the link did, or a busy source would keep it waiting for ever. #}
            {% set link_newest = vault_progress(table.link.table, name).get('newest') if vault_link_ran_apart(table) else none %}
            {% set until = none if link_newest is none else vault_latest([link_newest, progress.get('newest')]) %}
            {% set source = vault_origin_source(table) if table.kind == 'stage' else vault_cache('sources').get(feed.stage) %}
            {% set scan = vault_scan_feed(feed, rows, progress, source if until is none else none, until) %}
            {% do scans.update({name: vault_with_changes(table, feed, stored, progress, scan)}) %}
            {% do scans[name].update(vault_scan_cached_corrections(table, feed, progress, scan)) if feed.hashed_from %}
        {% endif %}
    {% endfor %}
    {{ return(scans) }}
{% endmacro %}

{#  When a cached stage last replaced rows. New columns give its rows new hashes, which hide the ones that it has
    replaced since the table last read it. Their load dates are then taken from the withdrawn rows. #}
{% macro vault_scan_cached_corrections(table, feed, progress, scan) %}
    {% set at, seen = vault_state(feed.stage).get('corrected_at'), progress.get('corrected_at') %}
    {% set is_hidden = at and at != seen and progress.slices and vault_remembers(table, feed) and not vault_can_recall(table, feed, progress, scan) %}
    {% set dates = run_query(
        'select distinct ' ~ vault_sql('micros', 'load_date') ~ ' from ' ~ vault_withdrawn_rows() ~ ' where table_name = ' ~ vault_text(feed.stage)
        ~ " and reason <> 'rewind' and load_date is not null and withdrawn_at > " ~ vault_instant(seen or vault_start_of_time())
    ).rows if is_hidden else [] %}
    {{ return({'corrected_at': at, 'corrected_dates': dates | map('first') | map('int') | list}) }}
{% endmacro %}

{# Whether a stage that is not in this run would give rows of another hash recipe, or without an edit. #}
{% macro vault_is_outdated(feed, reader) %}
    {% if vault_node(feed.stage).unique_id in selected_resources or not vault_existing(feed.stage) %}{{ return(false) }}{% endif %}
    {{ return(vault_state(feed.stage).get('stamp', none if reader.rehash else feed.stamp) != feed.stamp) }}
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
