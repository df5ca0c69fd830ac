{# Where a model's table or view is, and whether it exists. #}

{# Unlike ref(), this is always the table itself in this target: --defer and --empty do not change it. #}
{% macro vault_relation(name) %}
    {% set node = vault_node(name) %}
    {{ return(api.Relation.create(node.database, node.schema, node.alias, type='table')) }}
{% endmacro %}

{% macro vault_existing(name) %}
    {{ return(vault_find(vault_relation(name))) }}
{% endmacro %}

{# dbt searches the whole schema for each relation, so one that was found is remembered, and a large run lists each schema once. #}
{% macro vault_find(relation) %}
    {% set found, name, schema = vault_cache('relations'), relation | string, relation.without_identifier() %}
    {% if vault_is_building() and selected_resources | length > 1000 and schema | string not in found %}
        {% do found.update({schema | string: true}) %}
        {% for row in adapter.dispatch('vault_list_relations')(schema) if row[1] in ('table', 'view') %}
            {% set listed = api.Relation.create(schema.database, schema.schema, row[0], type=row[1]) %}
            {% do found.setdefault(listed | string, listed) %}
        {% endfor %}
    {% endif %}
    {% set existing = found.get(name) or load_relation(relation) %}
    {% do found.update({name: existing}) if existing %}
    {{ return(existing) }}
{% endmacro %}

{# A table beside the ledger that many loads write to at once. Delta lets them if each has its own partition. #}
{% macro vault_own_table(name, columns) %}
    {% set relation = vault_relation('vault_ledger').replace_path(identifier=name) %}
    {% do vault_create_own_table(relation, columns, 'table_name') if not vault_find(relation) %}
    {{ return(relation) }}
{% endmacro %}

{# A table of ours that is no model, or whose model need not be in the run. #}
{% macro vault_create_own_table(relation, columns, partitions=none) %}
    {% do adapter.create_schema(relation) if not adapter.check_schema_exists(relation.database, relation.schema) %}
    {% do vault_execute('create table if not exists ' ~ relation ~ ' (' ~ columns ~ ')' ~ vault_storage_clauses({}, partitions)) %}
    {% do vault_commit() %}
    {% do adapter.cache_added(relation) %}
{% endmacro %}
