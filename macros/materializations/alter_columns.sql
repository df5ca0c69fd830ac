{# Changes to the columns of a table that exists. #}

{# Renames, adds and widens columns. It never drops one. #}
{% macro vault_alter_columns(table, former_ids, keeps_types=false) %}
    {% set relation, former_names, wanted = table.relation, {}, table.types | map('lower') | list %}
    {% set present = vault_describe(relation) %}
    {% do vault_require_exact_texts(relation, present) %}
    {% for name, id in former_ids.items() %}{% do former_names.update({id: name | lower}) %}{% endfor %}
    {% for name, type in table.types.items() %}
        {% set former = former_names.get(table.ids[name], table.ids[name]) %}
        {% if name | lower not in present and former in present and former not in wanted %}
            {% do vault_allow(relation, {'delta.columnMapping.mode': 'name'}) %}
            {% do vault_execute('alter table ' ~ relation ~ ' rename column ' ~ vault_quote(former) ~ ' to ' ~ vault_quote(name)) %}
            {% do present.update({name | lower: present.pop(former)}) %}
        {% endif %}
        {% if name | lower not in present %}
            {% do vault_refuse_unknown_rename(table, name, present) if not former_ids %}
            {% do vault_add_column(table, name, type) %}
        {% elif not keeps_types and present[name | lower] != vault_engine_type(type) and not vault_gives_type(relation, name, '{}', type) %}
            {% do vault_widen_column(relation, name, present[name | lower], type) %}
        {% endif %}
    {% endfor %}
{% endmacro %}

{# A column may have taken a collation from its schema, or from whoever built the table. #}
{% macro vault_require_exact_texts(relation, types) %}
    {% for name, type in types.items() if type.startswith('string collate') and type != 'string collate UTF8_BINARY' %}
        {% do vault_fail(
            relation ~ ' holds ' ~ name ~ ' as ' ~ type ~ ', under which different keys can be equal. A vault needs the collation UTF8_BINARY: '
            ~ 'make it the default of the schema, and change the column or drop the table if it is empty.'
        ) %}
    {% endfor %}
{% endmacro %}

{# Only the ledger knows what a column was called. Adding it instead would leave the stored values behind. #}
{% macro vault_refuse_unknown_rename(table, name, present) %}
    {% set id, wanted, others = table.ids[name], table.types | map('lower') | list, [] %}
    {% for column, type in present.items() if column not in wanted and type == vault_engine_type(table.types[name]) %}{% do others.append(column) %}{% endfor %}
    {% set is_vital = id.startswith('#') or id in ('load_date', 'record_source') %}
    {% if (is_vital or (others and (id != name | lower or id == 'hashdiff'))) and vault_count(table.relation) %}
        {% do vault_fail(
            table.relation ~ ' has no column ' ~ name ~ ', and the ledger does not know the table. Give the column its stored name in the model'
            ~ (' (' ~ others | join(' or ') ~ '?)' if others else '') ~ ', run once, and rename it then. If it is new, add it with ALTER TABLE.'
        ) %}
    {% endif %}
{% endmacro %}

{% macro vault_add_column(table, name, type) %}
    {% set relation = table.relation %}
    {% do vault_allow(relation, vault_needed_properties({name: type})) %}
    {# A new table gets this feature by itself. #}
    {% do vault_allow(relation, {'delta.feature.variantType-preview': 'supported'}) if modules.re.search('(^|[ <])variant($|[,>])', type) %}
    {% do vault_execute('alter table ' ~ relation ~ ' ' ~ vault_sql('add_column', vault_quote(name) ~ ' ' ~ vault_type(type))) %}
    {% if vault_node(table.name).columns[name].constraints %}
        {# An audit column that the table lacked, as when another tool built it. #}
        {% do vault_execute('update ' ~ relation ~ ' set ' ~ vault_quote(name) ~ ' = ' ~ vault_sentinel(type)) %}
        {% do vault_commit() %}
    {% endif %}
{% endmacro %}

{# Whether an expression, in which {} stands for a stored column, has a type. `describe` would cut a long struct short. #}
{% macro vault_gives_type(relation, name, expression, type) %}
    {% set value = expression.replace('{}', '(select ' ~ vault_quote(name) ~ ' from ' ~ relation ~ ' where false)') %}
    {{ return(vault_count("select 1 where replace(lower(typeof(" ~ value ~ ")), ' collate utf8_binary', '') = lower(typeof(" ~ vault_null(type) ~ '))') > 0) }}
{% endmacro %}

{# `vaultdbt generate` says which edits are allowed. A table may come from elsewhere, so the engine must agree that the new type holds the old. #}
{% macro vault_widen_column(relation, name, found, type) %}
    {% if not (vault_digits(type) and modules.re.search('int|decimal', found | lower) and vault_gives_type(relation, name, 'coalesce({}, ' ~ vault_null(type) ~ ')', type)) %}
        {% do vault_fail(
            relation ~ ' holds ' ~ name ~ ' as ' ~ found ~ ', and the model says ' ~ type ~ '. Only whole and decimal numbers can be widened in place. '
            ~ 'Keep the type, or retire the column and add one under a new name.'
        ) %}
    {% endif %}
    {% do vault_allow(relation, {'delta.enableTypeWidening': 'true'}) %}
    {% do vault_execute('alter table ' ~ relation ~ ' alter column ' ~ vault_quote(name) ~ ' type ' ~ type) %}
{% endmacro %}
