{# Small queries that loads, tests and operations share. #}

{# `rows` is a relation, or the text of a query. #}
{% macro vault_count(rows) %}
    {{ return(run_query('select count(*) from ' ~ ('(' ~ rows ~ ')' if rows is string else rows) ~ ' as counted')[0][0] | int) }}
{% endmacro %}

{% macro vault_same_key(key, left='stored', right='change', equals='=') %}
    {% set tests = [] %}
    {% for column in key %}{% do tests.append(left ~ '.' ~ vault_quote(column) ~ ' ' ~ equals ~ ' ' ~ right ~ '.' ~ vault_quote(column)) %}{% endfor %}
    {{ return(tests | join(' and ')) }}
{% endmacro %}

{# A business key of several parts may lack some. #}
{% macro vault_same_parts(parts, left, right) %}
    {{ return(vault_same_key(parts, left, right, 'is not distinct from' if parts | length > 1 else '=')) }}
{% endmacro %}

{% macro vault_duplicates(relation, columns, needs_values) %}
    select 1 from {{ relation }} group by {{ vault_quoted(columns) }}
    having count(*) > 1 {% for column in columns if needs_values %} or {{ vault_quote(column) }} is null{% endfor %}
{% endmacro %}

{% macro vault_orphans(relation, columns, parent, parent_columns) %}
    select 1 from {{ relation }} as child
    anti join {{ parent }} as parent
        on {% for column in columns %}{{ ' and ' if not loop.first }}child.{{ vault_quote(column) }} = parent.{{ vault_quote(parent_columns[loop.index0]) }}{% endfor %}
{% endmacro %}

{# Each column's type, by lower-case name. #}
{% macro vault_describe(relation, kind='table') %}
    {% set columns, ends = {}, [] %}
    {% for row in run_query('describe ' ~ (kind ~ ' ' if target.type != 'duckdb' else '') ~ relation) %}
        {% do ends.append(true) if not row[1] %}{# headings follow the columns #}
        {% if not ends %}{% do columns.update({row[0] | lower: row[1] | replace(' collate UTF8_BINARY', '')}) %}{% endif %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}
