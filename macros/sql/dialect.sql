{# All that differs by engine is in engines/. Everything else is written once, on top of it. #}

{# One of the engine's small expressions, with the arguments in place of {0}, {1} and {2}. #}
{% macro vault_sql(name) %}
    {{ return(adapter.dispatch('vault_dialect')()[name].format(*varargs)) }}
{% endmacro %}

{# Whether the engine has `change_feeds`, `masks`, `unity_keys`, `collated_types` or `short_hashes`. #}
{% macro vault_engine_has(feature) %}
    {{ return(feature in adapter.dispatch('vault_dialect')().features) }}
{% endmacro %}

{% macro default__vault_dialect() %}
    {% do exceptions.raise_compiler_error('vaultdbt runs on Databricks and DuckDB, not on ' ~ target.type ~ '.') %}
{% endmacro %}
