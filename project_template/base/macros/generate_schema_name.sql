{# Uses the schemas of `settings.schemas` as they are written. Delete this file to get dbt's <target>_<schema>. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ (custom_schema_name or target.schema) | trim }}
{%- endmacro %}
