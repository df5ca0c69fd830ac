{# What the operations share. Each runs with `dbt run-operation`, so a job needs no vaultdbt. #}

{# Each loaded table's feeds, keys and parents, with parents before children. #}
{% macro vault_lineage() %}
    {% set memo = vault_memo('lineage') %}
    {% for entry in (vault_lineage_entries() if not memo else []) %}{% do memo.update(fromjson(entry)) %}{% endfor %}
    {{ return(memo) }}
{% endmacro %}

{% macro vault_show(records, as_json, nothing) %}
    {% if as_json %}{{ return(log(tojson(records), info=true)) }}{% endif %}
    {% for record in records %}
        {% set fields = [] %}
        {% for name, value in record.items() if value is not none %}{% do fields.append(name ~ ': ' ~ value) %}{% endfor %}
        {% do log(fields | join(', '), info=true) %}
    {% else %}
        {% do log(nothing, info=true) %}
    {% endfor %}
{% endmacro %}

{# A feed's usable rows under the names of the table that it feeds, dated by `_vault_date`. #}
{% macro vault_feed_rows(feed) %}
    {% set stage, names = vault_facts(feed.stage), vault_settings() %}
    select
        {% for column, source in feed['values'].items() %}{{ vault_quote(source) }} as {{ vault_quote(column) }}, {% endfor %}
        {{ stage.date if 'date' in stage else vault_instant(vault_now()) }} as _vault_date,
        {{ names.record_source }},
        {{ feed.deleted or 'false' }} as _is_deleted,
        {{ feed.whole }} as _is_whole,
        {{ vault_is_erased(feed.get('erasable')) }} as _is_erased,
        {{ feed.sequence and vault_quote(feed.sequence) or 'null' }} as _vault_sequence,
        {{ feed.rank and vault_quote(feed.rank[0]) or 'null' }} as _vault_rank
    from {{ vault_relation(feed.stage) }}
    where not ({{ feed.keyless }}){{ ' and bad_row is null' if stage.get('quarantines') }}
{% endmacro %}

{% macro vault_copy(relation, rows, types, partitions=none) %}
    {% set partitioned = 'partitioned by (' ~ ([partitions] if partitions is string else partitions) | join(', ') ~ ') ' if partitions else '' %}
    {% set layout = '' if target.type == 'duckdb' else ' using delta ' ~ partitioned ~ vault_properties_clause(vault_needed_properties(types)) %}
    {% do vault_execute('create or replace table ' ~ relation ~ layout ~ ' as ' ~ rows) %}
    {% do vault_commit() %}
    {% do adapter.cache_added(relation) %}
{% endmacro %}

{% macro vault_beside(name, suffix) %}
    {% set relation = vault_relation(name) %}
    {{ return(relation.replace_path(identifier=relation.identifier ~ '__' ~ suffix)) }}
{% endmacro %}

{# Writes a ledger entry for a table that an operation has changed. #}
{% macro vault_record_repair(name, table, since) %}
    {% for progress in table.state.get('feeds', {}).values() if not table.trusted %}
        {% do progress.update(reread_from=vault_start_of_time()) %}
    {% endfor %}
    {% do vault_note_write(table.state, since) %}
    {% do vault_create_ledger() %}
    {% do table.state.pop('newest', none) %}
    {% do vault_record(name, table, table.state, since) %}
    {% do vault_store_entries() %}
{% endmacro %}
