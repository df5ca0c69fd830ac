{# Databricks' own statements. #}

{% macro databricks__vault_list_relations(schema) %}
    {{ return([] if schema.is_hive_metastore() else get_uc_tables(schema).select(['table_name', 'table_type']).rows) }}
{% endmacro %}

{% macro databricks__vault_replace(relation, condition, query) %}
    {% do vault_execute(('insert overwrite ' ~ relation if condition == 'true' else 'insert into ' ~ relation ~ ' replace where ' ~ condition) ~ '\n' ~ query, 'main') %}
{% endmacro %}

{#  Replacing a view drops the grants on it, so a view carries a checksum of its definition and stays while that
    is the same. A user's own query does not say its columns, and is replaced each time. #}
{% macro databricks__vault_define(relation, existing, query) %}
    {% set types = vault_column_types(model.name) %}
    {% set comment = ' comment ' ~ vault_text(vault_comment()) if vault_comment() else '' %}
    {% if relation.is_view %}
        {% set given = config.get('tblproperties') or {} %}
        {% set checksum = vault_checksum([query, comment, given, types]) %}
        {% set clauses = comment ~ ' ' ~ vault_properties_clause(dict(given, vaultdbt_definition=checksum)) %}
        {% set stays = existing and types and run_query('show tblproperties ' ~ relation ~ " ('vaultdbt_definition')").rows[0][-1] == checksum %}
    {% else %}
        {% set clauses = vault_layout_clauses() ~ comment ~ ' ' ~ vault_properties_clause(dict(vault_needed_properties(types), **vault_table_properties())) %}
    {% endif %}
    {% if stays %}
        {% do vault_report('unchanged') %}
    {% else %}
        {% do vault_execute('create or replace ' ~ relation.type ~ ' ' ~ relation ~ clauses ~ ' as\n' ~ query, 'main') %}
    {% endif %}
    {% do apply_tags(relation, vault_escaped(config.get('databricks_tags') or {})) %}
{% endmacro %}
