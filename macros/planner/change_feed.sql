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
    {% set source, loaded = vault_origin_relation(table), progress.get('version') %}
    {% set detail, latest = vault_delta_detail(source), vault_delta_commits(source, 1)[0] %}
    {% if not stored.trusted %}
        {% set loaded = run_query('select max_by(source_commit_version, ' ~ table.date ~ ') from ' ~ stored.relation)[0][0] if stored.rows else none %}
    {% endif %}
    {% set loaded = none if loaded is none else loaded | int %}
    {% set unread = vault_delta_commits(source, latest.version - loaded) if loaded is not none and latest.version > loaded else [] %}
    {% set is_replaced = loaded is not none and (latest.version < loaded or progress.get('table_id', detail.id) != detail.id) %}
    {% set gone = is_replaced or (unread and (unread[-1].version > loaded + 1 or (unread | length > 1 and unread[-1].at < vault_clock() - detail.retention))) %}
    {{ return({'version': latest.version, 'committed': latest.at, 'loaded': loaded, 'gone': true if gone else false, 'table_id': detail.id}) }}
{% endmacro %}

{# As `vault_decide_feed`, with the `commits` to read as [first, last], and a `full_read` as {version, date, is_repeated}. #}
{% macro vault_decide_change_feed(name, progress, scan, newest, starts_over, options) %}
    {% set loaded, version = scan.loaded, scan.version %}
    {% set is_behind = loaded is not none and version > loaded %}
    {% set skips = scan.gone or (is_behind and name in options.skip_commits) %}
    {% if skips and name not in options.accept_gaps %}
        {{ return({'refusal':
            'The change feed of ' ~ name ~ ' after version ' ~ loaded ~ ' has expired, or the table was replaced. To go on from '
            ~ 'a full read, without the changes in between, run once with --vars "{vault_accept_gaps: ' ~ name ~ '}". '
            ~ 'If it has expired and no VACUUM has run since, raise its delta.deletedFileRetentionDuration instead, and no change is lost.'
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
    {% do progress.update(version=version, newest=scan.committed, table_id=scan.get('table_id')) %}
    {{ return(read) }}
{% endmacro %}
