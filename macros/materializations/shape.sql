{#
    Brings a table's columns, keys, comments, tags and layout in line with its model YAML. The ledger
    remembers what was applied, so a routine run sends none of this.
#}
{% macro vault_shape_table(relation, table, state) %}
    {% set wanted, before, existing = vault_wanted_shape(), state.get('shape', {}), table.relation %}
    {% if existing and table.trusted and wanted == before and existing.identifier | lower == relation.identifier | lower %}
        {{ return(none) }}
    {% elif existing and not existing.is_table %}
        {% if vault_facts().kind != 'stage' %}{% do vault_fail(existing ~ ' exists and is no table. Drop or rename it.') %}{% endif %}
        {% do adapter.drop_relation(existing) %}
        {% set existing = none %}
    {% elif existing and 'calendar' in vault_facts() and not vault_is_dry_run() and not vault_has_model_columns(existing) %}
        {# A PIT, bridge or hierarchy holds nothing that cannot be worked out again. #}
        {% do adapter.drop_relation(existing) %}
        {% set existing = none %}
    {% endif %}

    {% if not existing %}
        {% do vault_execute(adapter.dispatch('vault_create_table')(relation)) %}
        {% do vault_require_exact_texts(relation, vault_describe(relation)) if target.type != 'duckdb' %}
        {% set before = {'comments': wanted.comments if target.type != 'duckdb' else none, 'layout': wanted.layout} %}
    {% elif 'calendar' not in vault_facts() or existing.identifier | lower != relation.identifier | lower %}
        {% do vault_rename_table(existing, relation) %}
        {% if before.get('keys') and state.get('columns') != vault_column_ids() %}{# a key must not outlive its column's name #}
            {% do vault_drop_changed_keys(relation, wanted['keys'], before['keys']) %}
        {% endif %}
        {% do vault_alter_columns(relation, state.get('columns', {})) %}
    {% endif %}
    {% do adapter.dispatch('vault_apply_shape')(relation, wanted, before, not existing, state) %}
    {% if wanted.grants != before.get('grants') %}
        {% do apply_grants(relation, config.get('grants'), should_revoke=existing is not none) %}
    {% endif %}
    {% do vault_commit() %}
    {% do state.update(shape=wanted, columns=vault_column_ids()) %}
{% endmacro %}

{# A column may have taken a collation from its schema, or from whoever built the table. #}
{% macro vault_require_exact_texts(relation, types) %}
    {% for name, type in types.items() if type.startswith('string collate') %}
        {% do vault_fail(
            relation ~ ' holds ' ~ name ~ ' as ' ~ type ~ ', under which different keys can be equal. A vault needs the collation UTF8_BINARY: '
            ~ 'make it the default of the schema, and change the column or drop the table if it is empty.'
        ) %}
    {% endfor %}
{% endmacro %}

{% macro vault_has_model_columns(relation) %}
    {% set wanted = [] %}
    {% for name, column in model.columns.items() %}{% do wanted.append((name | lower, vault_engine_type(column.data_type))) %}{% endfor %}
    {{ return(vault_describe(relation).items() | list == wanted) }}
{% endmacro %}

{% macro vault_wanted_shape() %}
    {% set parts = {
        'types': model.columns.values() | map(attribute='data_type') | list + model.columns | list,
        'comments': [vault_comment(), vault_column_comments()],
        'layout': [config.get('tblproperties'), config.get('liquid_clustered_by'), config.get('auto_liquid_cluster'), config.get('table_format')],
        'tags': [config.get('databricks_tags'), vault_facts().get('personal'), vault_settings().personal_data if vault_facts().get('personal')],
        'grants': config.get('grants'),
    } %}
    {% set shape = {'keys': vault_wanted_keys() if target.type != 'duckdb' else {}} %}
    {% for name, part in parts.items() %}{% do shape.update({name: local_md5(part | string)[:10]}) %}{% endfor %}
    {{ return(shape) }}
{% endmacro %}

{% macro vault_comment() %}
    {{ return(model.description if config.persist_relation_docs() else '') }}
{% endmacro %}

{% macro vault_column_comments() %}
    {% set comments = {} %}
    {% for name, column in model.columns.items() if column.description and config.persist_column_docs() %}
        {% do comments.update({name: column.description}) %}
    {% endfor %}
    {{ return(comments) }}
{% endmacro %}

{# Keys are left out: DuckDB would enforce them with costly indexes, and Unity Catalog gets them afterwards. #}
{% macro vault_column_definitions(comments={}) %}
    {% for name, column in model.columns.items() %}
        {{ vault_quote(name) }} {{ vault_type(column.data_type) }}{{ ' not null' if column.constraints }}
        {{- ' comment ' ~ vault_text(comments[name]) if name in comments }}{{ ',' if not loop.last }}
    {%- endfor %}
{% endmacro %}

{% macro vault_rename_table(existing, relation) %}
    {% if existing.identifier | lower != relation.identifier | lower %}
        {% if load_relation(vault_erasures()) %}
            {% do vault_execute(
                'insert into ' ~ vault_erasures() ~ ' select ' ~ vault_text(model.name) ~ ', erased_key, erased_at from ' ~ vault_erasures()
                ~ ' where hub = ' ~ vault_text(vault_facts().renamed_from)
            ) %}
        {% endif %}
        {% do vault_execute('alter table ' ~ existing ~ ' rename to ' ~ (vault_quote(relation.identifier) if target.type == 'duckdb' else relation)) %}
        {% do adapter.cache_renamed(existing, relation) %}
    {% endif %}
{% endmacro %}

{% macro duckdb__vault_create_table(relation) %}
    create table {{ relation }} ({{ vault_column_definitions() }}
    )
{% endmacro %}

{% macro duckdb__vault_apply_shape(relation, wanted, before, is_new, state) %}
    {% if wanted.comments != before.get('comments') %}
        {% set statements = ['comment on table ' ~ relation ~ ' is ' ~ vault_text(vault_comment())] %}
        {% for name, comment in vault_column_comments().items() %}
            {% do statements.append('comment on column ' ~ relation ~ '.' ~ vault_quote(name) ~ ' is ' ~ vault_text(comment)) %}
        {% endfor %}
        {% do vault_execute(statements | join(';\n')) %}
    {% endif %}
{% endmacro %}
