{#  Delta's change feed, read by commit into the table's cached stage. It begins with a full read.
    On DuckDB a table with the same three change columns stands in, and is read like any other. #}

{# What a stage's model reads: the whole table, as if it had just been inserted. A load puts the unread commits in its place. #}
{% macro vault_change_feed(source_table, version=none, date=none) %}
    {% if not execute or not vault_on_databricks() %}{{ return('select * from ' ~ source_table) }}{% endif %}
    {{ return(
        "select *, 'insert' as _change_type, cast(" ~ (version or 0) ~ ' as bigint) as _commit_version, ' ~ vault_instant(date or vault_now()) ~ ' as _commit_timestamp'
        ~ '\n    from ' ~ source_table ~ ('' if version is none else ' version as of ' ~ version)
    ) }}
{% endmacro %}

{# The source's latest `version` and when it was `committed`, the last that was `loaded`, and whether those between are `gone`. #}
{% macro vault_scan_change_feed(table, stored, progress) %}
    {% set history = 'describe history ' ~ vault_origin_relation(table) ~ ' limit ' %}
    {% set latest, loaded = run_query(history ~ 1).rows[0], progress.get('version') %}
    {% if not stored.trusted %}
        {% set loaded = run_query('select max(source_commit_version) from ' ~ stored.relation)[0][0] if stored.rows else none %}
    {% endif %}
    {% set version, loaded = latest['version'] | int, none if loaded is none else loaded | int %}
    {% set gone = loaded is not none and (version < loaded or (version > loaded and run_query(history ~ (version - loaded)).rows[-1]['version'] | int > loaded + 1)) %}
    {{ return({'version': version, 'committed': vault_micros(latest['timestamp']), 'loaded': loaded, 'gone': gone}) }}
{% endmacro %}

{# As `vault_decide_feed`, with the `commits` to read as [first, last], and a `full_read` as {version, date, is_repeated}. #}
{% macro vault_decide_change_feed(name, progress, scan, newest, starts_over, options) %}
    {% set loaded, version = scan.loaded, scan.version %}
    {% set is_behind = loaded is not none and version > loaded %}
    {% set skips = scan.gone or (is_behind and name in options.skip_commits) %}
    {% if skips and name not in options.accept_gaps %}
        {{ return({'refusal':
            'The change feed of ' ~ name ~ ' after version ' ~ loaded ~ ' has expired, or the table was replaced. To go on from '
            ~ 'a full read, without the changes in between, run once with --vars "{vault_accept_gaps: ' ~ name ~ '}".'
        }) }}
    {% endif %}
    {% set read = {'commits': [loaded + 1, version]} if is_behind and not skips else {} %}
    {% if loaded is none or skips or starts_over %}
        {# A repeated full read is dated just after all that is known. #}
        {% set date = scan.committed if loaded is none else vault_latest([scan.committed, newest]) + 1 %}
        {% do read.update(full_read={'version': version, 'date': date, 'is_repeated': loaded is not none}) %}
    {% endif %}
    {% if read %}
        {# The size is unknown, so it counts as large. #}
        {% set dates = [[scan.committed if loaded is none else newest or vault_start_of_time(), read.full_read.date if read.full_read else scan.committed]] %}
        {% do read.update(reads=dates, news=dates, rows=1000000000) %}
    {% endif %}
    {% do progress.update(version=version, newest=scan.committed) %}
    {{ return(read) }}
{% endmacro %}
