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
        {% set entries = {} %}
        {% for row in (run_query(vault_ledger_query()) if vault_existing('vault_ledger') else []) %}
            {% do entries.update({row[0]: {
                'state': fromjson(row[1]), 'version': row[2] | int, 'rows': row[3] | int, 'sum': row[4] | int, 'written_at': row[5] | int,
            }}) %}
            {% do memo.update(size=row[6] | int) %}
            {% if entries[row[0]].state.format > vault_ledger_format() %}
                {% do vault_fail('The ledger was written by a newer vaultdbt. Upgrade it and run `vaultdbt generate`.') %}
            {% endif %}
        {% endfor %}
        {% do memo.setdefault('entries', entries) %}
    {% endif %}
    {{ return(memo.entries) }}
{% endmacro %}

{% macro vault_ledger_query() %}
    select table_name, state, version, row_count, checksum, {{ vault_sql('micros', 'written_at') }} as micros, count(*) over () as size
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

{# An aggregate over microseconds. Squaring keeps different sets of dates from adding up alike. #}
{% macro vault_checksum(micros) %}
    {% set small = '(' ~ micros ~ ' % 2147483647)' %}
    {{ return('coalesce(sum(' ~ small ~ ' * ' ~ small ~ ' % 1000000007), 0)') }}
{% endmacro %}

{% macro vault_fingerprint(relation, date) %}
    {% set micros = vault_sql('micros', vault_quote(date)) if date else none %}
    select
        count(*) as row_count,
        {{ vault_checksum(micros) if date else 0 }} as checksum,
        {{ 'max(' ~ micros ~ ')' if date else vault_null('bigint') }} as newest
    from {{ relation }}
{% endmacro %}

{#
    A table as it is now. It is `trusted` only if it looks as the ledger last saw it: one that was
    dropped, emptied, restored, or written to by a run that then died, is not.
#}
{% macro vault_inspect(name) %}
    {% set facts, ledger = vault_facts(name), vault_ledger() %}
    {% set entry = ledger.get(name) or ledger.get(facts.get('renamed_from')) or {'state': {}, 'version': 0} %}
    {% set relation = vault_existing(name) %}
    {% if not relation and facts.get('renamed_from') %}
        {% set relation = load_relation(vault_relation(name).replace_path(identifier=facts.renamed_from)) %}
    {% endif %}
    {% set table = {'relation': relation, 'state': entry.state, 'version': entry.version, 'rows': 0, 'newest': none, 'trusted': false} %}
    {% if relation and relation.is_table %}
        {% set date = facts.get('date') %}
        {% if date and date != entry.state.get('date', date) and date | lower not in vault_describe(relation) %}
            {% set date = entry.state.date %}
        {% endif %}
        {% set row = vault_memo('fingerprints').pop(name, none) or run_query(vault_fingerprint(relation, date))[0] %}
        {% do table.update(rows=row[0] | int, newest=none if row[2] is none else row[2] | int) %}
        {% if 'rows' in entry %}
            {# Other models add to an error table. #}
            {% do table.update(trusted=table.rows >= entry.rows if facts.kind == 'errors' else [table.rows, row[1] | int] == [entry.rows, entry.sum]) %}
        {% endif %}
    {% endif %}
    {{ return(table) }}
{% endmacro %}

{# Written after the load. A crash in between leaves the table untrusted, which costs only time. #}
{% macro vault_record(name, state, version) %}
    {% set date = vault_facts(name).get('date') %}
    {% do state.update(format=vault_ledger_format(), date=date) %}
    {% do vault_execute(
        'insert into ' ~ vault_relation('vault_ledger') ~ ' select ' ~ vault_text(name) ~ ', ' ~ (version + 1) ~ ', '
        ~ vault_instant(vault_micros(modules.datetime.datetime.now(modules.pytz.utc))) ~ ', row_count, checksum, '
        ~ vault_text(tojson(state)) ~ ' from (' ~ vault_fingerprint(vault_relation(name), date) ~ ') as fingerprint'
    ) %}
    {% do vault_commit() %}
    {% do vault_ledger().update({name: {'state': state, 'version': version + 1}}) %}
{% endmacro %}

{#
    Notes that rows dated `since` or later may have changed, so that PITs and bridges redo only what
    follows. Each note is [its number, since]; one that reaches further back replaces the others.
#}
{% macro vault_note_write(state, since) %}
    {% set writes = state.get('writes', []) %}
    {% set writes = writes | selectattr(1, 'lt', since) | list + [[writes[-1][0] + 1 if writes else 1, since]] %}
    {% do state.update(writes=[[writes[1][0], writes[0][1]]] + writes[2:] if writes | length > 30 else writes) %}
    {% do state.setdefault('born', invocation_id) %}
{% endmacro %}

{% macro vault_last_write(name) %}
    {% set state = vault_ledger().get(name, {}).get('state', {}) %}
    {{ return([state.born, state.writes[-1][0]] if state.get('writes') else none) }}
{% endmacro %}

{# The earliest date that a table may have changed since its write `seen`; none if it has not changed. #}
{% macro vault_changed_since(name, seen) %}
    {% set last = vault_last_write(name) %}
    {% if not last or not seen or seen[0] != last[0] or seen[1] > last[1] %}
        {{ return(vault_start_of_time()) }}
    {% endif %}
    {% set later = vault_ledger()[name].state.writes | selectattr(0, 'gt', seen[1]) | list %}
    {{ return(later[0][1] if later else none) }}
{% endmacro %}
