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
    {% do vault_note_relations(relation.without_identifier()) if vault_is_building() and selected_resources | length > vault_many_nodes() %}
    {% set found, name = vault_cache('relations'), relation | string %}
    {% set existing = found.get(name) or load_relation(relation) %}
    {% do found.update({name: existing}) if existing %}
    {{ return(existing) }}
{% endmacro %}

{% macro vault_note_relation(relation) %}
    {% do adapter.cache_added(relation) %}
    {% do vault_cache('relations').update({relation | string: relation}) %}
{% endmacro %}

{# From here on, those searches take longer than one more statement. #}
{% macro vault_many_nodes() %}
    {{ return(1000) }}
{% endmacro %}

{# Remembers all of a schema's tables and views, once a run. #}
{% macro vault_note_relations(schema) %}
    {% set found, listed = vault_cache('relations'), vault_cache('listed') %}
    {% if schema | string in listed %}{{ return(none) }}{% endif %}
    {% do listed.update({schema | string: true}) %}
    {% for row in adapter.dispatch('vault_list_relations')(schema) if row[1] in ('table', 'view') %}
        {% set relation = api.Relation.create(schema.database, schema.schema, row[0], type=row[1]) %}
        {% do found.setdefault(relation | string, relation) %}
    {% endfor %}
{% endmacro %}

{# A table of ours that is no model, or whose model need not be in the run. #}
{% macro vault_create_own_table(relation, columns) %}
    {% do adapter.create_schema(relation) if not adapter.check_schema_exists(relation.database, relation.schema) %}
    {% do vault_execute('create table if not exists ' ~ relation ~ ' (' ~ columns ~ ')' ~ adapter.dispatch('vault_storage_clauses')({}, none)) %}
    {% do vault_commit() %}
    {% do vault_note_relation(relation) %}
{% endmacro %}
