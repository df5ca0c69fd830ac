{#
    The ledger has a row for each load of each table: how far it has read its feeds, as JSON, and a
    fingerprint of the table at that moment. Rows are only appended, so loads never wait for each other.
#}

{% macro vault_ledger_format() %}
    {{ return(1) }}
{% endmacro %}

{# The latest entry of every table, read once a run. #}
{% macro vault_ledger() %}
    {% set memo = vault_memo('ledger') %}
    {% if 'entries' not in memo %}
        {% set entries, sizes = {}, [] %}
        {% set rows = run_query(vault_ledger_query()).rows if vault_existing('vault_ledger') else [] %}
        {% do vault_require_known_hash(rows[0][7] if rows else run_query('select ' ~ vault_sample_hashes())[0][0]) %}
        {% for row in rows %}
            {% do entries.update({row[0]: {
                'state': fromjson(row[1]), 'version': row[2] | int, 'rows': row[3] | int, 'sum': row[4] | int, 'written_at': row[5] | int,
            }}) %}
            {% do sizes.append(row[6] | int) %}
            {% if entries[row[0]].state.format > vault_ledger_format() %}
                {% do vault_fail('The ledger was written by a newer vaultdbt. Upgrade it and run `vaultdbt generate`.') %}
            {% endif %}
        {% endfor %}
        {% do memo.update(size=sizes | sum) %}
        {% do memo.setdefault('entries', entries) %}
    {% endif %}
    {{ return(memo.entries) }}
{% endmacro %}

{# How far a table had read one of its feeds at its latest entry. #}
{% macro vault_progress(name, feed_name) %}
    {{ return(vault_ledger().get(name, {}).get('state', {}).get('feeds', {}).get(feed_name, {})) }}
{% endmacro %}

{% macro vault_ledger_query() %}
    select table_name, state, version, row_count, checksum, {{ vault_sql('micros', 'written_at') }} as micros, count(*) over (partition by table_name) as entries,
        {{ vault_sample_hashes() }} as sample_hashes
    from {{ vault_relation('vault_ledger') }}
    qualify row_number() over (partition by table_name order by version desc, written_at desc) = 1
{% endmacro %}

{# Models that are run without the ledger's own model may get here at once. One creates it, and the others wait. #}
{% macro vault_create_ledger() %}
    {% set memo, ledger = vault_memo('ledger'), vault_relation('vault_ledger') %}
    {% if vault_existing('vault_ledger') %}
        {{ return(none) }}
    {% elif memo.setdefault('creator', thread_id) == thread_id %}
        {% do vault_create_own_table(ledger, 'table_name string, version bigint, written_at timestamp, row_count bigint, checksum bigint, state string') %}
        {% do memo.update(created=true) %}
    {% endif %}
    {% for attempt in range(1000) if not memo.get('created') %}{% do run_query('select 1') %}{% endfor %}
{% endmacro %}

{% macro vault_create_own_table(relation, columns) %}
    {% if not adapter.check_schema_exists(relation.database, relation.schema) %}
        {% do adapter.create_schema(relation) %}
    {% endif %}
    {% do vault_execute('create table if not exists ' ~ relation ~ ' (' ~ columns ~ ')' ~ (' using delta' if target.type != 'duckdb' else '')) %}
    {% do vault_commit() %}
    {% do adapter.cache_added(relation) %}
{% endmacro %}

{# Keeps the ledger quick to read. #}
{% macro vault_compact_ledger() %}
    {% set ledger, tables = vault_relation('vault_ledger'), vault_ledger() | length %}
    {% if vault_memo('ledger').get('size', 0) > 2 * tables + 100 %}
        {% do vault_execute(
            'merge into ' ~ ledger ~ ' as entry using (select table_name, max(version) as version from ' ~ ledger ~ ' group by table_name) as latest'
            ~ ' on entry.table_name = latest.table_name and entry.version < latest.version when matched then delete'
        ) %}
        {% if target.type != 'duckdb' %}{% do vault_execute('optimize ' ~ ledger) %}{% endif %}
    {% endif %}
{% endmacro %}

{#
    Follows a write, which `rewritten_from` dates if it may have changed rows that were there. A crash before
    the entry is stored leaves the table untrusted, which costs only time.
#}
{% macro vault_record(name, table, state, rewritten_from=none) %}
    {% set rows, sum = vault_take_fingerprint(name, table, state, rewritten_from) %}
    {% do vault_commit() %}
    {% do state.update(format=vault_ledger_format(), date=vault_facts(name).get('date')) %}
    {% set entry = {'state': state, 'version': table.version + 1, 'rows': rows, 'sum': sum, 'written_at': vault_clock()} %}
    {% do vault_ledger().update({name: entry}) %}
    {% set waiting = vault_memo('waiting_entries') %}
    {% do waiting.update({name: entry}) %}
    {# Each commit is slow on Delta, so entries wait for each other if a hook will store the last ones. #}
    {% set oldest = waiting.copy().values() | map(attribute='written_at') | min | default(entry.written_at) %}
    {% if not vault_has_end_hook() or waiting | length >= 100 or entry.written_at - oldest > 60000000 %}
        {% do vault_store_entries() %}
    {% endif %}
{% endmacro %}

{% macro vault_store_entries() %}
    {% set insert = vault_insert_of_entries() %}
    {% if insert %}
        {% do vault_execute(insert) %}
        {% do vault_commit() %}
    {% endif %}
{% endmacro %}

{# For the project's `on-run-end`. #}
{% macro vault_end_run() %}
    {{ return(vault_insert_of_entries() if execute else '') }}
{% endmacro %}

{# Takes the waiting entries, and returns the statement that stores them, if there are any. #}
{% macro vault_insert_of_entries() %}
    {% set waiting, rows = vault_memo('waiting_entries'), [] %}
    {% for name in waiting.copy() %}
        {% set entry = waiting.pop(name, none) %}{# another thread may have taken it #}
        {% do rows.append('(' ~ [
            vault_text(name), entry.version, vault_instant(entry.written_at), entry.rows, entry.sum, vault_text(tojson(entry.state))
        ] | join(', ') ~ ')') if entry %}
    {% endfor %}
    {{ return('insert into ' ~ vault_relation('vault_ledger') ~ ' values ' ~ rows | join(',\n') if rows else '') }}
{% endmacro %}

{% macro vault_has_end_hook() %}
    {% set memo = vault_memo('ledger') %}
    {% if 'has_end_hook' not in memo %}
        {% set hooks = graph.nodes.values() | selectattr('resource_type', 'eq', 'operation') %}
        {% set first = hooks | selectattr('name', 'eq', project_name ~ '-on-run-end-0') | map(attribute='raw_code') | first | default('') %}
        {# After a hook that fails, dbt skips the others. #}
        {% do memo.update(has_end_hook='vault_end_run()' in first) %}
    {% endif %}
    {{ return(memo.has_end_hook) }}
{% endmacro %}
