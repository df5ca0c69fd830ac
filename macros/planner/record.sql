{#  The last step: the table's new fingerprint and state make a ledger entry. `rewritten_from` dates a write that may have
    changed rows that were there. A crash before the entry is stored leaves the table untrusted, which costs only time. #}
{% macro vault_record(table, stored, state, rewritten_from=none, at_once=false, inserted=none) %}
    {% set rows, sum = vault_take_fingerprint(table, stored, state, rewritten_from, inserted) %}
    {% do vault_commit() %}
    {% do state.update(date=table.get('date')) %}
    {# Without its entry, nothing would show that a table's history was mended if it has as many rows as before. #}
    {% set is_unseen = rewritten_from is not none and rows == stored.rows and table.history != 'latest' and not table.definition %}
    {% do vault_enter(table.name, {'state': state, 'version': stored.version + 1, 'rows': rows, 'sum': sum}, at_once or is_unseen) %}
{% endmacro %}

{# For a model that has no rows of its own. #}
{% macro vault_record_note(name, state) %}
    {% set before = vault_ledger().get(name, {'state': {}, 'version': 0}) %}
    {% do vault_enter(name, {'state': state, 'version': before.version + 1, 'rows': 0, 'sum': 0}, false) if dict(state, format=vault_ledger_format()) != before.state %}
{% endmacro %}

{% macro vault_enter(name, entry, at_once) %}
    {% set waiting = vault_cache('waiting') %}
    {% do entry.state.update(format=vault_ledger_format()) %}
    {% do entry.update(written_at=vault_clock()) %}
    {% do vault_ledger().update({name: entry}) %}
    {% do waiting.update({name: entry}) %}
    {# Each commit is slow on Delta, so entries wait for each other if a hook will store the last ones. #}
    {% set oldest = vault_earliest(dict(waiting).values() | map(attribute='written_at') | list + [entry.written_at]) %}
    {% set may_wait = not at_once and vault_has_end_hook() and waiting | length < 100 and entry.written_at - oldest < 60000000 %}
    {% do vault_store_entries(waiting) if vault_open_ledger(name) and not may_wait %}
{% endmacro %}

{% macro vault_store_entries(waiting) %}
    {% set insert = vault_insert_of_entries(waiting) %}
    {% if insert %}
        {% do vault_execute(insert) %}
        {% do vault_commit() %}
    {% endif %}
{% endmacro %}

{# For the project's `on-run-end`. #}
{% macro vault_end_run() %}
    {% do vault_erase_new_relatives() %}
    {{ return(vault_insert_of_entries(vault_cache('waiting')) if execute else '') }}
{% endmacro %}

{# Takes the waiting entries, and returns the statement that stores them, if there are any and the ledger exists. #}
{% macro vault_insert_of_entries(waiting) %}
    {% set rows = [] %}
    {% for name in (dict(waiting) if waiting and vault_existing('vault_ledger') else []) %}
        {% set entry = waiting.pop(name, none) %}{# another thread may have taken it #}
        {% do rows.append([vault_text(name), entry.version, vault_instant(entry.written_at), entry.rows, entry.sum, tojson(entry.state)]) if entry %}
    {% endfor %}
    {{ return(vault_insert_in_parts(vault_relation('vault_ledger'), rows) if rows else '') }}
{% endmacro %}

{# Only the first hook is sure to run. dbt 2.0 does not show its hooks, so there each entry is stored at once. #}
{% macro vault_has_end_hook() %}
    {% set package = vault_package() %}
    {% set hook = graph.nodes.get('operation.' ~ package ~ '.' ~ package ~ '-on-run-end-0') %}
    {{ return(hook and 'macro.' ~ package ~ '.vault_end_run' in hook.depends_on.macros) }}
{% endmacro %}
