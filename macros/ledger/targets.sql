{# A ledger belongs to one target, and a vault's tables to one ledger. #}

{% macro vault_target() %}
    {{ return({'ledger': vault_relation('vault_ledger') | string | lower, 'schema': target.schema | lower}) }}
{% endmacro %}

{# The target that loaded a table last. #}
{% macro vault_last_target(entries) %}
    {% set loaded = entries.values() | selectattr('state.target') | sort(attribute='written_at') | list %}
    {{ return(loaded[-1].state.target if loaded else vault_target()) }}
{% endmacro %}

{# Two targets can reach one ledger through `settings.schemas`. A clone's entries name another ledger, and are free to take. #}
{% macro vault_refuse_other_targets(entries) %}
    {% set own, last = vault_target(), vault_last_target(entries) %}
    {% do vault_fail(
        own.ledger ~ ' is loaded by the target with the schema ' ~ last.schema ~ ', and this one has ' ~ own.schema ~ '. ' ~ vault_target_advice()
    ) if last.ledger == own.ledger and last.schema != own.schema and not vault_var_is_true('vault_accept_target') %}
    {% for marker in vault_unclaimed_markers(entries.get('vault_ledger', {}).get('state', {})) if load_relation(marker) and not vault_var_is_true('vault_accept_target') %}
        {% set owner = run_query('select ledger from ' ~ marker)[0][0] %}
        {% do vault_fail(
            'The tables in ' ~ marker.without_identifier() ~ ' belong to the ledger ' ~ owner ~ ', and this target has ' ~ own.ledger ~ '. ' ~ vault_target_advice()
        ) if owner != own.ledger %}
    {% endfor %}
{% endmacro %}

{# `dbt clone` copies only models, so a clone fetches the erased keys before its first load. #}
{% macro vault_inherit_erasures(entries) %}
    {% set ledger, mark = vault_last_target(entries).ledger, vault_sql('quote_mark') %}
    {% set path = ledger[1:-1].split(mark ~ '.' ~ mark) if ledger != vault_target().ledger else [] %}
    {% set original = load_relation(api.Relation.create(path[0], path[1], 'vault_erasures')) if path | length == 3 else none %}
    {% if original %}
        {% do vault_open_erasures() %}
        {% do vault_execute('insert into ' ~ vault_erasures() ~ ' select * from ' ~ original) %}
        {% do vault_commit() %}
    {% endif %}
{% endmacro %}

{% macro vault_target_advice() %}
    {{ return(
        'Their rows would mix. Give each target its own schemas in generate_schema_name. '
        ~ 'If this target has taken the place of the other, run once with --vars "{vault_accept_target: true}".'
    ) }}
{% endmacro %}

{#  Two targets with a ledger each can still share another schema. So each other schema has a small view that names its ledger.
    These are the views that the ledger's own entry does not list yet. #}
{% macro vault_unclaimed_markers(state) %}
    {% set ledger, markers = vault_relation('vault_ledger'), {} %}
    {% set claimed = state.get('markers', []) if state.get('ledger') == vault_target().ledger else [] %}
    {% for name in vault_models('stage', 'errors', 'hub', 'reference', 'link', 'satellite', 'pit', 'bridge', 'hierarchy') %}
        {% set node = vault_node(name) %}
        {% do markers.update({tojson([node.database, node.schema]): node}) if [node.database, node.schema] != [ledger.database, ledger.schema] %}
    {% endfor %}
    {% set unclaimed = [] %}
    {% for node in markers.values() %}
        {% set marker = api.Relation.create(node.database, node.schema, 'vault_owner_' ~ vault_package() | lower, type='view') %}
        {% do unclaimed.append(marker) if marker | string not in claimed %}
    {% endfor %}
    {{ return(unclaimed) }}
{% endmacro %}

{% macro vault_claim_schemas() %}
    {% set state, ledger, markers = vault_state('vault_ledger'), vault_target().ledger, [] %}
    {% for marker in vault_unclaimed_markers(state) if adapter.check_schema_exists(marker.database, marker.schema) %}
        {% do vault_execute('create or replace view ' ~ marker ~ ' as select ' ~ vault_text(ledger) ~ ' as ledger') %}
        {% do vault_commit() %}
        {% do markers.append(marker | string) %}
    {% endfor %}
    {% do vault_record_note('vault_ledger', {'ledger': ledger, 'markers': (state.markers if state.get('ledger') == ledger else []) + markers}) if markers %}
{% endmacro %}
