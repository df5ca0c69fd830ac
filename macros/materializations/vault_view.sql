{#
    Views, and tables that each run rebuilds. Unlike dbt's own, --empty does not hollow them out, a run for
    other sources does not touch them, and a backslash in a description stays text.
#}
{% materialization vault_view, default %}
    {{ return(vault_define('view')) }}
{% endmaterialization %}

{% materialization vault_rebuilt, default %}
    {{ return(vault_define('table')) }}
{% endmaterialization %}

{% macro vault_define(type) %}
    {% set relation, existing, facts = this.incorporate(type=type), vault_find(this), vault_facts() %}
    {% do vault_ledger() %}
    {% if facts.get('feed') and vault_is_left_out(facts.feed) %}
        {% do vault_report('left out') %}
        {{ return({'relations': []}) }}
    {% elif existing and vault_is_dry_run() %}
        {% do vault_report('dry run') %}
        {{ return({'relations': [existing]}) }}
    {% elif existing and existing.is_table and (facts.kind == 'stage' or model.name in vault_ledger()) %}
        {% do vault_fail(existing ~ ' is a table that may hold rows which its source has lost. Keep it as it was in the model, or drop it yourself.') %}
    {% elif existing and existing.is_view != relation.is_view %}
        {% do adapter.drop_relation(existing) %}
    {% endif %}

    {% do vault_run_hooks(pre_hooks, [false, true]) %}
    {% do vault_execute(
        'create or replace ' ~ type ~ ' ' ~ relation ~ adapter.dispatch('vault_definition_clauses')(type) ~ ' as\n' ~ compiled_code, 'main'
    ) %}
    {% if target.type != 'duckdb' %}
        {% do apply_tags(relation, vault_escaped(config.get('databricks_tags') or {})) %}
    {% elif vault_comment() %}
        {% do vault_execute('comment on ' ~ type ~ ' ' ~ relation ~ ' is ' ~ vault_text(vault_comment())) %}
    {% endif %}
    {% do apply_grants(relation, config.get('grants'), should_revoke=existing is not none) %}
    {% do vault_commit() %}
    {% do vault_run_hooks(post_hooks, [true, false]) %}
    {% do vault_look_ahead(facts.feed) if facts.get('feed') and vault_is_loading() %}
    {{ return({'relations': [relation]}) }}
{% endmacro %}

{% macro duckdb__vault_definition_clauses(type) %}
    {{ return('') }}
{% endmacro %}

{% macro databricks__vault_definition_clauses(type) %}
    {% set needed = vault_needed_properties(vault_column_types()) if type == 'table' else {} %}
    {{ vault_layout_clauses() if type == 'table' }}
    {{ 'comment ' ~ vault_text(vault_comment()) if vault_comment() }}
    {{ vault_properties_clause(dict(needed, **(vault_given_properties() if type == 'table' else config.get('tblproperties') or {}))) }}
{% endmacro %}

{# The ledger's own model, which reads it for all the tables. #}
{% materialization vault_ledger, default %}
    {% do vault_ledger() %}
    {% do vault_create_ledger() %}
    {% do vault_compact_ledger() %}
    {% do vault_commit() %}
    {% do vault_report(vault_ledger() | length ~ ' tables known') %}
    {{ return({'relations': [this.incorporate(type='table')]}) }}
{% endmaterialization %}
