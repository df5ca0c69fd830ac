{# Small queries that loads, tests and operations share. #}

{# `rows` is a relation, or the text of a query. #}
{% macro vault_count(rows) %}
    {{ return(run_query('select count(*) from ' ~ ('(' ~ rows ~ ')' if rows is string else rows) ~ ' as counted')[0][0] | int) }}
{% endmacro %}

{% macro vault_same_key(key, left='stored', right='change', equals='=') %}
    {{ return(vault_each(left ~ '.{} ' ~ equals ~ ' ' ~ right ~ '.{}', key, ' and ')) }}
{% endmacro %}

{# A business key of several parts may lack some. #}
{% macro vault_same_parts(parts, left, right) %}
    {{ return(vault_same_key(parts, left, right, 'is not distinct from' if parts | length > 1 else '=')) }}
{% endmacro %}

{% macro vault_is_among(column, texts) %}
    {% set literals = [] %}
    {% for text in texts if text is not none %}{% do literals.append(vault_text(text)) %}{% endfor %}
    {{ return('(' ~ column ~ ' in (' ~ literals | join(', ') ~ '))' if literals else 'false') }}
{% endmacro %}

{% macro vault_duplicates(relation, columns, needs_values) %}
    select 1 from {{ relation }} group by {{ vault_names(columns) }}
    having count(*) > 1 {% for column in columns if needs_values %} or {{ vault_name(column) }} is null{% endfor %}
{% endmacro %}

{% macro vault_orphans(relation, columns, parent, parent_columns) %}
    select 1 from {{ relation }} as child
    anti join {{ parent }} as parent
        on {% for column in columns %}{{ ' and ' if not loop.first }}child.{{ vault_name(column) }} = parent.{{ vault_name(parent_columns[loop.index0]) }}{% endfor %}
{% endmacro %}

{# Each column's type, by lower-case name. `rows` is as for `vault_count`. #}
{% macro vault_describe(rows) %}
    {% set columns, statement = {}, vault_sql('describe', 'query', '(' ~ rows ~ ')') if rows is string else vault_sql('describe', 'table', rows) %}
    {% for name, row in vault_described(statement).items() %}{% do columns.update({name: row[1]}) %}{% endfor %}
    {{ return(columns) }}
{% endmacro %}

{# The rows of a `describe` statement, by the lower-case name of their column. #}
{% macro vault_described(statement) %}
    {% set rows, ends = {}, [] %}
    {% for row in run_query(statement).rows %}
        {% do ends.append(true) if not row[1] %}{# headings follow the columns #}
        {% do rows.update({row[0] | lower: row}) if not ends %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}

{# The least or greatest date of a table's rows, or none. #}
{% macro vault_extreme_date(extreme, relation, column, condition='true') %}
    {% set date = run_query('select ' ~ extreme ~ '(' ~ vault_sql('micros', vault_name(column)) ~ ') from ' ~ relation ~ ' where ' ~ condition)[0][0] %}
    {{ return(none if date is none else date | int) }}
{% endmacro %}
