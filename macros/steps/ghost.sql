{% macro default__vault_step_ghost(table, load, rows) %}
    {% set values = {} %}
    {% for column in table.columns if load.ghost %}
        {% set how, type = table.ghost.get(column, ['null']), table.types[column] %}
        {% do values.update({column:
            vault_zero_key() if how[0] == 'zero' else vault_ghost_date() if how[0] == 'date' else vault_sentinel(type) if how[0] == 'sentinel'
            else vault_constant(how[1], type) if how[0] == 'custom' else vault_null(type)
        }) %}
    {% endfor %}
    {% if values %}
ghost as (
    select {{ vault_select(values, values) }}
    {{ 'where not exists (select 1 from ' ~ table.relation ~ ' where ' ~ table.key[0] ~ ' = ' ~ vault_zero_key() ~ ')' if load.ghost == 'add' }}
)
    {% endif %}
{% endmacro %}
