{# Whatever the target is, all goes into the scratch schema. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ var('trial_schema') }}
{%- endmacro %}

{# Each row is an order, its customer, its status and a day of January 2026. #}
{% macro trial_rows(rows) %}
    {% for order, customer, status, day in rows %}
        ('{{ order }}', '{{ customer }}', '{{ status }}', {{ vault_constant('2026-01-0' ~ day ~ ' 00:00:00', 'timestamp') }}){{ ',' if not loop.last }}
    {% endfor %}
{% endmacro %}

{# A query with the number and the hash of each vector. #}
{% macro trial_hashes(vectors) %}
    {% for vector in vectors %}
        {% set types, given, parts, key = {}, [], [], [] %}
        {% for name, column in vector.columns.items() %}
            {% set type, value = column %}
            {% set literal = vault_null(type) if value is none else "unhex('" ~ value ~ "')" if type == 'binary' else vault_constant(value | string, type) %}
            {% do types.update({name: type}) %}
            {% do given.append(literal ~ ' as ' ~ name) %}
            {% do parts.append(vault_key_part(name, type) ~ ' as ' ~ name if vector.is_key else name) %}
            {% do key.append([name, 'string']) %}
        {% endfor %}
        {{ 'union all' if not loop.first }}
        select {{ loop.index0 }} as number, {{ vault_hash_text(vault_hash_key(key) if vector.is_key else vault_hashdiff(types)) }} as hash
        from (select {{ parts | join(', ') }} from (select {{ given | join(', ') }}) as given) as prepared
    {% endfor %}
{% endmacro %}
