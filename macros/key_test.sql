{#
    Neither engine enforces keys, so this checks every constraint in a model's YAML and returns a row for
    each that is broken. One test per table, not one per key, keeps dbt's parsing quick.
#}
{% test vault_keys(model, table) %}
    {% if execute %}
        {% set parents = vault_facts(table).get('parents', {}) %}
        {% for key in vault_node(table).constraints %}
            {% set columns = vault_quoted(key.columns) %}
            select {{ vault_text(key.name) }} as broken_constraint, count(*) as violations
            from (
                {% if key.type == 'foreign_key' %}
                select 1 from (select * from {{ model }}) as child
                anti join {{ vault_relation(parents[key.name]) }} as parent
                    on {% for column in key.columns %}{{ ' and ' if not loop.first }}child.{{ vault_quote(column) }} = parent.{{ vault_quote(key.to_columns[loop.index0]) }}{% endfor %}
                {% else %}
                select 1 from {{ model }} group by {{ columns }}
                having count(*) > 1 {% for column in key.columns if key.type == 'primary_key' %} or {{ vault_quote(column) }} is null{% endfor %}
                {% endif %}
            ) as offending
            having count(*) > 0
            {{ 'union all' if not loop.last }}
        {% endfor %}
    {% endif %}
{% endtest %}
