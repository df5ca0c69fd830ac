{#  Neither engine enforces keys, so this checks every constraint in a model's YAML and returns a row for each that is
    broken. One test per table, not one per key, keeps dbt's parsing quick. A parent that --defer has left in another
    target may rightly lack this target's keys. #}
{% test vault_keys(model, table) %}
    {% set parents = vault_meta(table).get('foreign_keys', {}) if execute else {} %}
    {% for key in (vault_node(table).constraints if execute else []) if key.name not in parents or vault_existing(parents[key.name]) %}
        {{ 'union all' if not loop.first }}
        select {{ vault_text(key.name) }} as broken_constraint, count(*) as violations
        from (
            {% if key.name in parents %}
            {{ vault_orphans(model, key.columns, vault_relation(parents[key.name]), key.to_columns) }}
            {% else %}
            {{ vault_duplicates(model, key.columns, key.type == 'primary_key') }}
            {% endif %}
        ) as offending
        having count(*) > 0
    {% endfor %}
{% endtest %}
