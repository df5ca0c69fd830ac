{# Where a model's table or view is, and whether it exists. #}

{# Unlike ref(), this is always the table itself in this target: --defer and --empty do not change it. #}
{% macro vault_relation(name) %}
    {% set node = vault_node(name) %}
    {{ return(api.Relation.create(node.database, node.schema, node.alias, type='table')) }}
{% endmacro %}

{% macro vault_existing(name) %}
    {{ return(vault_find(vault_relation(name))) }}
{% endmacro %}

{# dbt searches the whole schema for each relation, so one that was found is remembered. #}
{% macro vault_find(relation) %}
    {% do vault_note_relations(relation.without_identifier()) if vault_is_loading() and selected_resources | length > vault_many_nodes() %}
    {% set found, name = vault_memo('relations'), relation | string %}
    {% set existing = found.get(name) or load_relation(relation) %}
    {% do found.update({name: existing}) if existing %}
    {{ return(existing) }}
{% endmacro %}

{# From here on, those searches take longer than one more statement. #}
{% macro vault_many_nodes() %}
    {{ return(1000) }}
{% endmacro %}

{# Remembers all of a schema's tables and views, once a run. #}
{% macro vault_note_relations(schema) %}
    {% set found, turn = vault_memo('relations'), [] %}
    {% if vault_memo('listed').setdefault(schema | string, turn) is not sameas turn %}{{ return(none) }}{% endif %}
    {% for name, type in adapter.dispatch('vault_list_relations')(schema) if type in ('table', 'view') %}
        {% set relation = api.Relation.create(schema.database, schema.schema, name, type=type) %}
        {% do found.setdefault(relation | string, relation) %}
    {% endfor %}
{% endmacro %}

{% macro duckdb__vault_list_relations(schema) %}
    {{ return(list_relations_without_caching(schema).select(['name', 'type']).rows) }}
{% endmacro %}

{% macro databricks__vault_list_relations(schema) %}
    {{ return([] if schema.is_hive_metastore() else get_uc_tables(schema).select(['table_name', 'table_type']).rows) }}
{% endmacro %}
