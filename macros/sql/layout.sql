{# Lays SQL out for the people who read it. #}

{# Unlike Jinja's filter, this takes nothing but a newline for a line end. #}
{% macro vault_indent(sql, width) %}
    {{ return(sql.replace('\n', '\n' ~ ' ' * width)) }}
{% endmacro %}

{% macro vault_is_short(sql) %}
    {{ return(sql | length <= 90 and '\n' not in sql) }}
{% endmacro %}

{% macro vault_call(function, arguments) %}
    {% set line = function ~ '(' ~ arguments | join(', ') ~ ')' %}
    {{ return(line if vault_is_short(line) else function ~ '(\n    ' ~ vault_indent(arguments | join(',\n'), 4) ~ '\n)') }}
{% endmacro %}

{# `branches` are [condition, result] pairs. #}
{% macro vault_case(branches, otherwise=none) %}
    {% set lines = [] %}
    {% for condition, result in branches %}
        {% set line = 'when ' ~ condition ~ ' then ' ~ result %}
        {% do lines.append(line if vault_is_short(line) else vault_indent('when ' ~ condition ~ '\nthen ' ~ result, 4)) %}
    {% endfor %}
    {% do lines.append('else ' ~ otherwise) if otherwise %}
    {% set line = 'case ' ~ lines | join(' ') ~ ' end' %}
    {{ return(line if vault_is_short(line) else 'case\n    ' ~ vault_indent(lines | join('\n'), 4) ~ '\nend') }}
{% endmacro %}

{# A select list, with a line for each column if it is long. `values` has the SQL of those that are not just passed on. #}
{% macro vault_select(columns, values={}, prefix='') %}
    {% set items = [] %}
    {% for column in columns %}{% do items.append(values[column] ~ ' as ' ~ vault_name(column) if column in values else prefix ~ vault_name(column)) %}{% endfor %}
    {{ return(items | join(', ') if vault_is_short(items | join(', ')) else vault_indent('\n' ~ items | join(',\n'), 8)) }}
{% endmacro %}

{# Takes out the empty lines that Jinja's tags leave, and puts one after each CTE. #}
{% macro vault_tidy(sql) %}
    {{ return(modules.re.sub(' *\n([ ]*\n)*', '\n', sql).replace('\n),\n', '\n),\n\n') | trim) }}
{% endmacro %}

{# A model's SQL with another body for one of its CTEs. Users' own SQL, which might use the name too, comes before it. #}
{% macro vault_replace_cte(sql, name, body) %}
    {% set before, rest = sql.rsplit('\n' ~ name ~ ' as (\n', 1) %}
    {{ return(before ~ '\n' ~ name ~ ' as (\n    ' ~ body | trim ~ '\n)' ~ rest.split('\n)', 1)[1]) }}
{% endmacro %}
