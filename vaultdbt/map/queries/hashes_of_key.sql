{#  The hash that a hub has for a key that was typed as `texts`. It is cast, normalised and hashed as a stage would.
    `arrivals` lists the types in which the parts come from each source, since 042 is the key 42 only as a number. #}
{% set hub = vault_table(name) %}
{% set parts, hash_key, given = vault_key_columns(hub), vault_name(hub.key[0]), {} %}
{% for column, _ in parts %}{% do given.update({column: 'nullif(' ~ vault_text(texts[loop.index0]) ~ ", '')"}) %}{% endfor %}
with

given as (
    select {{ vault_select(given, given) }}
)

{% for types in arrivals %}
    {% set arrived, typed, normalised = {}, {}, {} %}
    {% for column, stored_type in parts %}
        {% set type = types[loop.index0] %}
        {% do arrived.update({column: type}) %}
        {% do typed.update({column: vault_cast(column, type, is_key=true)}) if type != 'string' %}
        {% do normalised.update({column: vault_key_part(vault_name(column), type, hub.case_sensitive)}) if stored_type == 'string' %}
    {% endfor %}
{{ 'union all' if not loop.first }}
select {{ hash_key }}, {{ loop.index }} as _vault_choice
from {{ hub.relation }}
where {{ hash_key }} <> {{ vault_zero_key() }} and {{ hash_key }} in (
    select {{ vault_hash_key(parts, hub.separator, hub.width) }}
    from (
        select {{ vault_select(given, normalised) }}
        from (select {{ vault_select(given, typed) }} from given where {{ vault_misfit(arrived, is_key=true) }} is null) as typed
    ) as normalised
)
{% endfor %}
order by _vault_choice
