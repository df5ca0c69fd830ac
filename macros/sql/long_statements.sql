{# A Databricks warehouse takes 16 MiB of text in one statement. These keep those that grow with a vault's age well below that. #}

{# In characters. #}
{% macro vault_statement_size() %}
    {{ return(1000000) }}
{% endmacro %}

{#  Inserts rows whose last value is a text of any length, and whose other values are SQL. The last statement is
    returned and not sent, since a hook must give one. #}
{% macro vault_insert_in_parts(relation, rows) %}
    {% set batch, start = {'rows': [], 'size': 0}, 'insert into ' ~ relation ~ ' values ' %}
    {% for row in rows %}
        {% set values, text = row[:-1] | join(', '), row[-1] %}
        {% if text | length > vault_statement_size() and vault_on_databricks() %}
            {% do vault_insert_long_row(relation, values, text) %}
        {% else %}
            {% if batch.rows and batch.size + text | length > vault_statement_size() %}
                {% do vault_execute(start ~ batch.rows | join(',\n')) %}
                {% do vault_commit() %}
                {% do batch.update(rows=[], size=0) %}
            {% endif %}
            {% do batch.update(rows=batch.rows + ['(' ~ values ~ ', ' ~ vault_text(text) ~ ')'], size=batch.size + text | length) %}
        {% endif %}
    {% endfor %}
    {{ return(start ~ batch.rows | join(',\n') if batch.rows else '') }}
{% endmacro %}

{#  The text travels in temporary views, so the row still arrives whole or not at all. DuckDB has no limit, and under
    dbt 2.0 it would forget them between statements. #}
{% macro vault_insert_long_row(relation, values, text) %}
    {% set views, size = [], vault_statement_size() %}
    {% for start in range(0, text | length, size) %}
        {% do views.append('vault_piece_' ~ vault_checksum([values, start])) %}
        {% do vault_execute('create or replace temporary view ' ~ views[-1] ~ ' as select ' ~ vault_text(text[start:start + size]) ~ ' as piece') %}
    {% endfor %}
    {% do vault_execute('insert into ' ~ relation ~ ' select ' ~ values ~ ', ' ~ vault_each('(select piece from {})', views, ' || ')) %}
    {% for view in views %}{% do vault_execute('drop view ' ~ view) %}{% endfor %}
{% endmacro %}

{# Many dates are listed as numbers, which are half as long. Their bounds still let Delta skip files. #}
{% macro vault_is_one_of(date, moments) %}
    {% if moments | length <= 8 %}{{ return(date ~ ' in (' ~ vault_instants(moments) | join(', ') ~ ')') }}{% endif %}
    {{ return('(' ~ vault_within(date, [[moments | min, moments | max]]) ~ ' and ' ~ vault_sql('micros', date) ~ ' in (' ~ moments | join(',') ~ '))') }}
{% endmacro %}
