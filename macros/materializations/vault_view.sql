{#  Views, and tables that are written whole. Unlike dbt's own, --empty does not hollow them out, a run for
    other sources does not touch them, and a backslash in a description stays text. #}
{% materialization vault_view, default %}
    {{ return(vault_define('view')) }}
{% endmaterialization %}

{% materialization vault_rebuilt, default %}
    {{ return(vault_define('table')) }}
{% endmaterialization %}

{% macro vault_define(type) %}
    {% set relation, existing, meta, ledger = this.incorporate(type=type), vault_find(this), vault_meta(), vault_ledger() %}
    {% if meta.kind == 'stage' and vault_is_left_out(meta.feed) %}
        {% do vault_report('left out') %}
        {{ return({'relations': []}) }}
    {% elif existing and vault_is_dry_run() %}
        {% do vault_report('dry run') %}
        {{ return({'relations': [existing]}) }}
    {% elif existing and existing.is_table and (meta.kind == 'stage' or (model.name in ledger and 'mart' not in ledger[model.name].state)) %}
        {% do vault_fail(existing ~ ' is a table that may hold rows which its source has lost. Keep it as it was in the model, or drop it yourself.') %}
    {% elif existing and existing.is_view != relation.is_view %}
        {% do adapter.drop_relation(existing) %}
        {% set existing = none %}
    {% endif %}

    {% do vault_run_hooks(pre_hooks, [false, true]) %}
    {% do vault_define_mart(relation, existing, meta) if meta.kind in ('dimension', 'fact') else adapter.dispatch('vault_define')(relation, existing, compiled_code) %}
    {% do apply_grants(relation, config.get('grants'), should_revoke=existing is not none) %}
    {% do vault_commit() %}
    {% do vault_run_hooks(post_hooks, [true, false]) %}
    {% do vault_record_note(model.name, {'stamp': meta.stamp}) if meta.kind == 'stage' and not vault_is_dry_run() %}
    {% do vault_scan_ahead(meta) if meta.kind == 'stage' and not vault_is_dry_run() %}
    {{ return({'relations': [relation]}) }}
{% endmacro %}

{# The ledger's own model, which reads it for all the tables. #}
{% materialization vault_ledger, default %}
    {% set known = vault_ledger() | length %}
    {% do vault_open_ledger(model.name) %}
    {% do vault_compact_ledger() %}
    {% do vault_claim_schemas() %}
    {# Made here, before the tables that share them run side by side. #}
    {% do vault_rows_read() %}
    {% do vault_withdrawn_rows() %}
    {% do vault_erase_new_relatives() if not vault_has_end_hook() %}
    {% do vault_report(known ~ ' tables known') %}
    {{ return({'relations': [this.incorporate(type='table')]}) }}
{% endmaterialization %}
