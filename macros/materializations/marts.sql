{#  Defines a dimension or fact. A cached one is left alone while its definition and its inputs are as they were.
    Its ledger entry has these in its state:
        mart       a checksum of the definition, or `erased` if it must be rebuilt
        inputs     the last write that was seen of each input
        keys       what Unity Catalog was given
    A view has an entry only if a cached fact may need to know that its definition has changed. #}
{% macro vault_define_mart(relation, existing, meta) %}
    {% set before = vault_ledger().get(model.name, {'state': {}, 'version': 0}) %}
    {% do vault_cache('relations').pop(relation | string, none) if not existing %}
    {% set wanted = {'mart': vault_mart_checksum(relation)} %}
    {% do wanted.update(inputs=vault_mart_inputs(meta)) if relation.is_table %}
    {% set is_same = before.state.get('mart') == wanted.mart and before.state.get('inputs') == wanted.get('inputs') %}
    {% set stays = is_same and existing and relation.is_table and vault_mart_may_stay(relation, meta, wanted.inputs, before.rows) %}
    {% do vault_report('nothing new') if stays else adapter.dispatch('vault_define')(relation, existing, compiled_code) %}
    {% if vault_is_dry_run() or not (relation.is_table or meta.has_versions or before.version) %}{{ return(none) }}{% endif %}

    {% set state = dict(vault_copied(before.state), **wanted) %}
    {% do vault_note_write(state, vault_start_of_time(), vault_clock()) if not (stays if relation.is_table else is_same) %}
    {% do vault_keep_mart(relation, meta, state, stays) if relation.is_table %}
    {% for field in ('inputs', 'keys', 'key_stamp', 'privacy') if relation.is_view %}{% do state.pop(field, none) %}{% endfor %}
    {% if state != before.state %}
        {% set rows = before.rows if stays else vault_count(relation) if relation.is_table else 0 %}
        {% do vault_commit() %}
        {# If a new definition went unrecorded, a return to the old one would pass for no change. #}
        {% do vault_enter(model.name, {'state': state, 'version': before.version + 1, 'rows': rows, 'sum': 0}, before.version and before.state.get('mart') != wanted.mart) %}
    {% endif %}
    {% do vault_cache('loaded').update({model.name: true}) %}
{% endmacro %}

{% macro vault_mart_checksum(relation) %}
    {% set parts = [relation | string, relation.is_view, compiled_code, vault_comment()] %}
    {% for name in ('partition_by', 'liquid_clustered_by', 'auto_liquid_cluster', 'tblproperties', 'table_format', 'location_root', 'databricks_tags') %}
        {% do parts.append(config.get(name)) %}
    {% endfor %}
    {{ return(vault_checksum(parts)) }}
{% endmacro %}

{# The last write of each input; none for one that the ledger cannot vouch for. #}
{% macro vault_mart_inputs(meta) %}
    {% set writes = {} %}
    {% for name, entry in vault_scan_inputs({'name': model.name, 'definition': {'inputs': meta.get('made_from', [])}}).items() %}
        {% do writes.update({name: vault_last_write(entry.state)}) %}
    {% endfor %}
    {{ return(writes) }}
{% endmacro %}

{% macro vault_mart_may_stay(relation, meta, inputs, rows) %}
    {% if meta.can_move or inputs.values() | reject | list or vault_is_told_to_rebuild() %}{{ return(false) }}{% endif %}
    {% set counted = vault_cache('row_counts').pop(model.name, none) %}
    {{ return(rows == (vault_count(relation) if counted is none else counted)) }}
{% endmacro %}

{# Gives a cached mart its keys, and notes what an erasure must know of it even after it has left the model. #}
{% macro vault_keep_mart(relation, meta, state, stays) %}
    {% set table = dict(meta, relation=relation, primary_key=model.constraints[0].columns) %}
    {% set keys = vault_wanted_keys(table) if vault_on_databricks() else {} %}
    {% do vault_apply_keys(table, keys, state.get('keys', {}), false, state) if keys != state.get('keys', {}) or (keys and not stays) %}
    {% do state.update(keys=keys, privacy=vault_mart_privacy(model.name)) %}
{% endmacro %}
