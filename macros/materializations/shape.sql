{#  Brings a table's columns, keys, comments, tags and layout in line with its model YAML. The ledger remembers
    what was applied, as the state's `shape` and `columns`, so a routine run sends none of this. #}
{% macro vault_shape_table(table, stored, state) %}
    {% set relation, existing, wanted = table.relation, stored.relation, vault_wanted_shape(table) %}
    {# A clone in another schema has the rows, but not the keys and tags. #}
    {% set before = state.get('shape', {}) if state.get('shape', {}).get('schema', wanted.schema) == wanted.schema else {} %}
    {% set is_renamed = existing and existing.identifier | lower != relation.identifier | lower %}
    {% if existing and stored.trusted and wanted == before and not is_renamed %}
        {{ return(none) }}
    {% elif existing and not existing.is_table and table.kind != 'stage' %}
        {% do vault_fail(existing ~ ' exists and is no table. Drop or rename it.') %}
    {% elif existing and (not existing.is_table or (table.definition and not vault_is_dry_run() and not vault_has_columns(existing, table.types))) %}
        {# A virtual stage, PIT, bridge or hierarchy holds nothing that cannot be worked out again. #}
        {% do adapter.drop_relation(existing) %}
        {% set existing = none %}
    {% endif %}

    {% if not existing %}
        {% do adapter.dispatch('vault_create_table')(relation) %}
        {% do vault_cache('relations').pop(relation | string, none) %}
        {% set before = {} %}
    {% elif not table.definition or is_renamed %}
        {% do vault_rename_table(table, existing) if is_renamed %}
        {% if before.get('keys') and state.get('columns') != table.ids %}{# a key must not outlive its column's name #}
            {% do vault_drop_changed_keys(relation, wanted['keys'], before['keys']) %}
        {% endif %}
        {% do vault_alter_columns(table, state.get('columns', {})) %}
    {% endif %}
    {% do adapter.dispatch('vault_apply_shape')(table, wanted, before, not existing, state) %}
    {% do apply_grants(relation, config.get('grants'), should_revoke=existing is not none) if wanted.grants != before.get('grants') %}
    {% do vault_commit() %}
    {% do state.update(shape=wanted, columns=table.ids) %}
{% endmacro %}

{% macro vault_has_columns(relation, types) %}
    {% set wanted, found = [], vault_describe(relation) %}
    {% for name, type in types.items() %}{% do wanted.append(name | lower ~ ' ' ~ vault_engine_type(type)) %}{% endfor %}
    {{ return(found.items() | map('join', ' ') | map('replace', ' collate UTF8_BINARY', '') | list == wanted) }}
{% endmacro %}

{% macro vault_wanted_shape(table) %}
    {{ return({
        'schema': table.relation.without_identifier() | string,
        'keys': vault_wanted_keys(table) if vault_on_databricks() else {},
        'types': vault_checksum(table.types),
        'comments': vault_checksum([vault_comment(), vault_column_comments()]),
        'layout': vault_checksum([config.get('tblproperties'), config.get('liquid_clustered_by'), config.get('auto_liquid_cluster'), config.get('table_format')]),
        'tags': vault_checksum([config.get('databricks_tags'), table.personal, vault_settings().personal_data if table.personal else none]),
        'grants': vault_checksum(config.get('grants') or {}),
    }) }}
{% endmacro %}

{% macro vault_comment() %}
    {{ return(model.description if config.persist_relation_docs() else '') }}
{% endmacro %}

{% macro vault_column_comments() %}
    {% set comments = {} %}
    {% for column in model.columns.values() if column.description and config.persist_column_docs() %}
        {% do comments.update({column.name: column.description}) %}
    {% endfor %}
    {{ return(comments) }}
{% endmacro %}

{# Keys are left out: DuckDB would enforce them with costly indexes, and Unity Catalog gets them afterwards. #}
{% macro vault_column_definitions(comments={}) %}
    {% for column in model.columns.values() %}
        {{ vault_quote(column.name) }} {{ vault_type(column.data_type) }}{{ ' not null' if column.constraints }}
        {{- ' comment ' ~ vault_text(comments[column.name]) if column.name in comments }}{{ ',' if not loop.last }}
    {%- endfor %}
{% endmacro %}

{% macro vault_rename_table(table, existing) %}
    {% if vault_find(vault_erasures()) %}
        {% do vault_execute(
            'insert into ' ~ vault_erasures() ~ ' select ' ~ vault_text(table.name) ~ ', erased_key, erased_at from ' ~ vault_erasures()
            ~ ' where hub = ' ~ vault_text(existing.identifier | lower)
        ) %}
    {% endif %}
    {% do vault_execute('alter table ' ~ existing ~ ' rename to ' ~ vault_sql('new_name', table.relation, vault_quote(table.relation.identifier))) %}
    {% do adapter.cache_renamed(existing, table.relation) %}
    {% do vault_cache('relations').pop(table.relation.replace_path(identifier=existing.identifier) | string, none) %}
{% endmacro %}
