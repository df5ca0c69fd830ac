{# The values of ghost rows, which stand in for a missing key or version so that joins can be inner joins. #}

{% macro vault_zero_key() %}
    {% set recipe = vault_settings().recipe %}
    {% if recipe.storage == 'binary' %}{{ return("unhex(repeat('" ~ recipe.zero_byte ~ "', " ~ recipe.zero_bytes ~ '))') }}{% endif %}
    {{ return("repeat('0', " ~ recipe.zero_bytes ~ ')') }}
{% endmacro %}

{% macro vault_ghost_date() %}
    {{ return(vault_instant(vault_settings().recipe.ghost_date)) }}
{% endmacro %}

{# What a column of this type holds where it must hold something. Nested types have no sentinel. #}
{% macro vault_sentinel(type) %}
    {% if vault_is_nested(type) %}{{ return(vault_null(type)) }}{% endif %}
    {% set moment = '1900-01-01' if type == 'date' or type.startswith('timestamp') else '0' %}
    {{ return(vault_constant({'string': '', 'binary': '', 'boolean': 'false'}.get(type, moment), type)) }}
{% endmacro %}

{% macro vault_constant(text, type) %}
    {% if type == 'timestamp' %}{{ return(vault_instant(vault_micros(modules.datetime.datetime.fromisoformat(text)))) }}{% endif %}
    {% set literal = vault_text(text) %}
    {{ return(literal if type == 'string' else vault_sql('bytes', literal) if type == 'binary' else 'cast(' ~ literal ~ ' as ' ~ vault_type(type) ~ ')') }}
{% endmacro %}
