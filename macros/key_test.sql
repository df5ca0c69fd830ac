{#
    Neither engine enforces keys, so this checks every constraint in a model's YAML and returns a row for
    each that is broken. One test per table, not one per key, keeps dbt's parsing quick.
#}
{% test vault_keys(model, table) %}
    {% for key in (vault_node(table).constraints if execute else []) %}
        select {{ vault_text(key.name) }} as broken_constraint, count(*) as violations
        from (
            {% if key.type == 'foreign_key' %}
            {{ vault_orphans(model, key.columns, vault_relation(vault_facts(table).parents[key.name]), key.to_columns) }}
            {% else %}
            {{ vault_duplicates(model, key.columns, key.type == 'primary_key') }}
            {% endif %}
        ) as offending
        having count(*) > 0
        {{ 'union all' if not loop.last }}
    {% endfor %}
{% endtest %}

{% macro vault_duplicates(relation, columns, needs_values) %}
    select 1 from {{ relation }} group by {{ vault_quoted(columns) }}
    having count(*) > 1 {% for column in columns if needs_values %} or {{ vault_quote(column) }} is null{% endfor %}
{% endmacro %}

{% macro vault_orphans(relation, columns, parent, parent_columns) %}
    select 1 from {{ relation }} as child
    anti join {{ parent }} as parent
        on {% for column in columns %}{{ ' and ' if not loop.first }}child.{{ vault_quote(column) }} = parent.{{ vault_quote(parent_columns[loop.index0]) }}{% endfor %}
{% endmacro %}
