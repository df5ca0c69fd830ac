{#
    Delta's change feed, read by commit into the table's cached stage. It begins with a full read.
    On DuckDB a table with the same three change columns stands in, and is read like any other.
#}
{% macro vault_plan_change_feed(load, feed, is_remapped) %}
    {% set table, progress = feed.table, feed.progress %}
    {% set latest = run_query('describe history ' ~ table ~ ' limit 1')[0] %}
    {% set version, committed = latest['version'] | int, vault_micros(latest['timestamp']) %}
    {% set loaded = progress.get('version') %}
    {% if not load.table.trusted %}
        {% set loaded = run_query('select max(source_commit_version) from ' ~ load.table.relation)[0][0] if load.table.rows else none %}
        {% set loaded = none if loaded is none else loaded | int %}
    {% endif %}

    {% set accepts = vault_var_names('vault_accept_gaps', feed.name) %}
    {% set has_gap = loaded is not none and (version < loaded or (version > loaded and (
        (accepts and var('vault_accept_gaps') | lower != 'true')
        or run_query('describe history ' ~ table ~ ' limit ' ~ (version - loaded)).rows[-1]['version'] | int > loaded + 1
    ))) %}
    {% if has_gap and not accepts %}
        {% do vault_fail(
            'The change feed of ' ~ feed.name ~ ' after version ' ~ loaded ~ ' has expired, or the table was replaced. To go on from '
            ~ 'a full read, without the changes in between, run once with --vars "{vault_accept_gaps: ' ~ feed.name ~ '}".'
        ) %}
    {% endif %}

    {% set parts = [] %}
    {% if loaded is not none and version > loaded and not has_gap %}
        {% do parts.append(
            'select *, _commit_timestamp as _vault_date from table_changes(' ~ vault_text(table | string) ~ ', ' ~ (loaded + 1) ~ ', ' ~ version ~ ')'
        ) %}
    {% endif %}
    {% if loaded is none or has_gap or is_remapped or load.reshaped %}
        {# A repeated full read is dated just after all that is known, and first ends every row of the copy. #}
        {% set date = committed if loaded is none else [committed, load.table.newest or committed] | max + 1 %}
        {% do load.update(resync=none if loaded is none else {'date': date, 'version': version}) %}
        {% do parts.append(
            "select *, 'insert' as _change_type, cast(" ~ version ~ ' as bigint) as _commit_version, ' ~ vault_instant(date) ~ ' as _commit_timestamp, '
            ~ vault_instant(date) ~ ' as _vault_date from ' ~ table ~ ' version as of ' ~ version
        ) %}
    {% endif %}
    {% if parts %}
        {# The size is unknown, so it counts as large. #}
        {% set start = committed if loaded is none else load.table.newest or vault_start_of_time() %}
        {% do feed.update(changes='(' ~ parts | join(' union all ') ~ ')', reads=[[start, committed]], news=[[start, committed]], rows=10 ** 9) %}
    {% endif %}
    {% do progress.update(version=version, newest=committed) %}
{% endmacro %}
