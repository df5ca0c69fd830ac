{#  Production uses the schemas of `settings.schemas` as they are written. Every other target gets dbt's <target schema>_<schema>,
    so that its test rows stay out of production. That is the target named `prod`, or a run with the var `production: true`. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {%- set is_production = target.name == 'prod' or var('production', false) | string | lower == 'true' -%}
    {{ custom_schema_name | trim if custom_schema_name and is_production else default__generate_schema_name(custom_schema_name, node) }}
{%- endmacro %}
