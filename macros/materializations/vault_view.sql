{# A view that --empty does not hollow out, and that a run for other sources does not touch. #}
{% materialization vault_view, default %}
    {% set relation, existing, facts = this.incorporate(type='view'), load_relation(this), vault_facts() %}
    {% if facts.get('feed') and vault_is_left_out(facts.feed) %}
        {% do vault_report('left out') %}
        {{ return({'relations': []}) }}
    {% elif existing and vault_is_dry_run() %}
        {% do vault_report('dry run') %}
        {{ return({'relations': [existing]}) }}
    {% elif existing and not existing.is_view %}
        {% if facts.kind == 'stage' %}
            {% do vault_fail(existing ~ ' is a table, and may hold rows that the source has lost. Keep `stage: cached`, or drop the table yourself.') %}
        {% endif %}
        {% do adapter.drop_relation(existing) %}
    {% endif %}

    {% do vault_run_hooks(pre_hooks, [false, true]) %}
    {% set comment = model.description if config.persist_relation_docs() else '' %}
    {% call statement('main') %}
        create or replace view {{ relation }}
        {% if target.type != 'duckdb' %}{{ 'comment ' ~ vault_text(comment) if comment }} {{ vault_properties_clause(config.get('tblproperties') or {}) }}{% endif %}
        as {{ compiled_code }}
    {% endcall %}
    {% if comment and target.type == 'duckdb' %}{% do vault_execute('comment on view ' ~ relation ~ ' is ' ~ vault_text(comment)) %}{% endif %}
    {% if target.type != 'duckdb' %}{% do apply_tags(relation, vault_escaped(config.get('databricks_tags') or {})) %}{% endif %}
    {% do apply_grants(relation, config.get('grants'), should_revoke=false) %}
    {% do vault_commit() %}
    {% do vault_run_hooks(post_hooks, [true, false]) %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}

{# The ledger's own model, which goes first and reads it for all the others. #}
{% materialization vault_ledger, default %}
    {% do vault_create_ledger() %}
    {% do vault_compact_ledger() %}
    {% do vault_commit() %}
    {% do vault_report(vault_ledger() | length ~ ' tables known') %}
    {{ return({'relations': [this.incorporate(type='table')]}) }}
{% endmaterialization %}
