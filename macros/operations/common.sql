{# What the operations share. Each runs with `dbt run-operation`, so a job needs no vaultdbt. #}

{# Every stored table that is loaded from a source, by name, with parents before their children. #}
{% macro vault_tables() %}
    {% set tables = {} %}
    {% for name in vault_models('stage', 'errors', 'hub', 'reference', 'link', 'satellite') if vault_node(name).config.materialized == 'vault_table' %}
        {% do tables.update({name: vault_table(name)}) %}
    {% endfor %}
    {{ return(tables) }}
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

{# A mapping's usable rows under the names of the table that it feeds, dated by `_vault_date`. #}
{% macro vault_mapped_rows(table, mapping) %}
    {% set stage, owners = vault_meta(mapping.stage), {} %}
    {% for column, hub in table.get('owners', {}).items() %}{% do owners.update({vault_mapped(mapping, column): hub}) %}{% endfor %}
    select
        {% for column in table.key | list + table.payload | list + table.driving_key | list if vault_mapped(mapping, column) %}
        {{ vault_name(vault_mapped(mapping, column)) }} as {{ vault_name(column) }},
        {% endfor %}
        {{ stage.date or vault_run_date() }} as _vault_date,
        {{ table.record_source }},
        {{ table.is_deleted if stage.has_deletes else 'false' }} as _is_deleted,
        {{ mapping.is_whole or 'true' }} as _is_whole,
        {{ vault_is_erased(owners) or 'false' }} as _is_erased,
        {{ vault_name(stage.sequence) if stage.sequence else 'null' }} as _vault_sequence,
        {{ vault_name(mapping.rank.column) if mapping.rank else 'null' }} as _vault_rank
    from {{ vault_relation(mapping.stage) }}
    where {{ mapping.has_key }}{{ ' and bad_row is null' if stage.quarantines }}
{% endmacro %}

{% macro vault_copy(relation, rows, types, partitions=none) %}
    {% do vault_execute('create or replace table ' ~ relation ~ vault_storage_clauses(types, partitions) ~ ' as ' ~ rows) %}
    {% do vault_commit() %}
    {% do adapter.cache_added(relation) %}
{% endmacro %}

{% macro vault_beside(table, suffix) %}
    {{ return(table.relation.replace_path(identifier=table.relation.identifier ~ '__' ~ suffix)) }}
{% endmacro %}

{% macro vault_stage_of(feed) %}
    {% for stage in vault_models('stage') if vault_meta(stage).feed == feed %}{{ return(stage) }}{% endfor %}
    {% do vault_fail("'" ~ feed ~ "' is no source.table of this model.") %}
{% endmacro %}

{# dbt 2.0 reads a time only with its seconds. #}
{% macro vault_given_moment(given) %}
    {% set text = given | string %}
    {% set text = text[:16] ~ ':00' ~ text[16:] if text[13:14] == ':' and text[16:17] != ':' else text %}
    {{ return(vault_micros(modules.datetime.datetime.fromisoformat(text))) }}
{% endmacro %}

{# Gives a table the name and the columns that the model has now, as its next load would. Hashes keep their type until they are redone. #}
{% macro vault_catch_up(table, stored) %}
    {% do vault_fail(table.name ~ ' has not been taken over from its former loader yet. Run dbt first, with the model as it was before any rehash.') if (vault_foreign_table(table) or {}).get('converts') %}
    {% set is_renamed, keys = stored.relation.identifier | lower != table.relation.identifier | lower, stored.state.get('shape', {}).get('keys') %}
    {% if stored.relation.is_table and (is_renamed or stored.state.get('columns') != table.ids) %}
        {% do vault_rename_table(table, stored.relation) if is_renamed %}
        {% do vault_drop_changed_keys(table.relation, {}, keys) if keys %}
        {% do vault_alter_columns(table, stored.state.get('columns', {}), keeps_types=true) %}
        {% do vault_commit() %}
        {% do stored.update(relation=table.relation) %}
        {% do stored.state.update(shape={}, key_stamp=none) %}
    {% endif %}
{% endmacro %}

{# Writes a ledger entry for a table whose rows an operation has changed from a date on, or not at all. #}
{% macro vault_record_repair(table, stored, since) %}
    {% for progress in stored.state.get('feeds', {}).values() if not stored.trusted %}{% do vault_distrust(stored, progress) %}{% endfor %}
    {% set since = since if stored.trusted else vault_start_of_time() %}
    {% do vault_note_write(stored.state, since, vault_clock()) if since is not none %}
    {% do stored.state.update(reset_at=vault_clock()) if since is not none %}
    {% do stored.state.pop('newest', none) %}
    {% do vault_record(table, stored, stored.state, since, at_once=true) %}
{% endmacro %}
