{# Changes to the columns of a table that exists. #}

{# Renames, adds and widens columns. It never drops one. #}
{% macro vault_alter_columns(relation, former_ids) %}
    {% set present, former_names, alter = vault_describe(relation), {}, 'alter table ' ~ relation ~ ' ' %}
    {% set wanted = model.columns | map('lower') | list %}
    {% do vault_require_exact_texts(relation, present) %}
    {% for name, id in former_ids.items() %}{% do former_names.update({id: name | lower}) %}{% endfor %}
    {% for name, id in vault_column_ids().items() %}
        {% set type, former = model.columns[name].data_type, former_names.get(id, id) %}
        {% if name | lower not in present and former in present and former not in wanted %}
            {% do vault_allow(relation, 'delta.columnMapping.mode', 'name') %}
            {% do vault_execute(alter ~ 'rename column ' ~ vault_quote(former) ~ ' to ' ~ vault_quote(name)) %}
            {% do present.update({name | lower: present.pop(former)}) %}
        {% endif %}
        {% if name | lower not in present %}
            {% do vault_add_column(relation, name, type) %}
        {% elif not vault_is_same_type(relation, name, present[name | lower], type) %}
            {% do vault_widen_column(relation, name, present[name | lower], type) %}
        {% endif %}
    {% endfor %}
{% endmacro %}

{% macro vault_add_column(relation, name, type) %}
    {% for key, value in vault_needed_properties({name: type}).items() %}{% do vault_allow(relation, key, value) %}{% endfor %}
    {# A new table gets this feature by itself. #}
    {% do vault_allow(relation, 'delta.feature.variantType-preview', 'supported') if modules.re.search('(^|[ <])variant($|[,>])', type) %}
    {% do vault_execute('alter table ' ~ relation ~ ' ' ~ vault_sql('add_column', vault_quote(name) ~ ' ' ~ vault_type(type))) %}
    {% if model.columns[name].constraints %}
        {# An audit column that the table lacked, as when another tool built it. #}
        {% do vault_execute('update ' ~ relation ~ ' set ' ~ vault_quote(name) ~ ' = ' ~ vault_sentinel(type)) %}
        {% do vault_commit() %}
    {% endif %}
{% endmacro %}

{% macro vault_is_same_type(relation, name, found, type) %}
    {% if '<' in type %}{# `describe` cuts a long struct short #}
        {% set stored = '(select ' ~ vault_quote(name) ~ ' from ' ~ relation ~ ' where false)' %}
        {{ return(run_query('select 1 where lower(typeof(' ~ stored ~ ')) = lower(typeof(' ~ vault_null(type) ~ '))').rows | length > 0) }}
    {% endif %}
    {{ return(found | lower == vault_engine_type(type) | lower or (type == 'string' and 'char(' in found | lower)) }}
{% endmacro %}

{% macro vault_widen_column(relation, name, found, type) %}
    {% set old, new = vault_digits('int' if found == 'INTEGER' else found | lower), vault_digits(type) %}
    {% if not (old and new and new[0] >= old[0] and new[1] >= old[1]) %}
        {% do vault_fail(
            relation ~ ' holds ' ~ name ~ ' as ' ~ found ~ ', and the model says ' ~ type ~ '. Only whole and decimal numbers can be widened in place. '
            ~ 'Keep the type, or retire the column and add one under a new name.'
        ) %}
    {% endif %}
    {% do vault_allow(relation, 'delta.enableTypeWidening', 'true') %}
    {% do vault_execute('alter table ' ~ relation ~ ' alter column ' ~ vault_quote(name) ~ ' type ' ~ type) %}
{% endmacro %}
