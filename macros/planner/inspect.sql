{#  The first of a load's four steps (inspect, scan, decide, record): a table as it is now.
        relation    none if it does not exist; under its former name if it is about to be renamed
        rows        how many it has
        state, version    of its latest ledger entry
        trusted     false if it was dropped, emptied, restored, or written to by a run that then died
        is_blank    it has no rows but a ghost, and nothing that the ledger says of its feeds holds
        newest      no row has a later load date
        present     the columns that it has, if the ledger does not know them #}
{% macro vault_inspect(table) %}
    {% set ledger = vault_ledger() %}
    {% set entry = ledger.get(table.name) or ledger.get(table.get('renamed_from', '')) or {'state': {}, 'version': 0} %}
    {% set relation = vault_find(table.relation) or (load_relation(table.relation.replace_path(identifier=table.renamed_from)) if table.renamed_from else none) %}
    {% set stored = {'relation': relation, 'rows': 0, 'state': vault_copied(entry.state), 'version': entry.version, 'trusted': false} %}
    {% if relation and relation.is_table %}
        {% set counted = vault_cache('row_counts').pop(table.name, none) %}
        {% do stored.update(rows=vault_count(relation) if counted is none else counted) %}
        {% do stored.update(trusted=vault_has_fingerprint(table, relation, stored.rows, entry)) %}
    {% endif %}
    {% do stored.update(is_blank=not stored.trusted and stored.rows <= (1 if table.ghost else 0)) %}
    {% if stored.is_blank %}
        {% for field in ('feeds', 'compared', 'compared_since', 'ever') %}{% do stored.state.pop(field, none) %}{% endfor %}
    {% elif stored.state.get('format') == 1 and not table.definition %}
        {% do vault_replace_format_1_digests(table, stored) %}
    {% elif 'feeds' not in stored.state and table.payload %}
        {% do stored.update(present=vault_describe(relation) | list) %}
    {% endif %}
    {% do stored.update(newest=stored.state.newest if stored.trusted and 'newest' in stored.state else vault_newest_row(table, stored)) %}
    {{ return(stored) }}
{% endmacro %}

{# The latest load date that a table holds. Its column may be about to be renamed. #}
{% macro vault_newest_row(table, stored) %}
    {% if not table.date or table.definition or not stored.rows %}{{ return(none) }}{% endif %}
    {% set former = stored.state.get('date') or table.date %}
    {% set is_renamed = former != table.date and table.date | lower not in vault_describe(stored.relation) %}
    {{ return(vault_extreme_date('max', stored.relation, former if is_renamed else table.date)) }}
{% endmacro %}

{% macro vault_copied(value) %}
    {{ return(fromjson(tojson(value))) }}
{% endmacro %}
