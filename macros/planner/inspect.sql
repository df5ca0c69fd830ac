{#  The first of a load's four steps (inspect, scan, decide, record): a table as it is now.
        relation    none if it does not exist; under its former name if it is about to be renamed
        rows        how many it has
        state, version    of its latest ledger entry
        trusted     false if it was dropped, emptied, restored, or written to by a run that then died
        is_blank    it has no rows but a ghost, and nothing that the ledger says of its feeds holds
        newest      no row has a later load date
        has_lost_rows    it is not trusted, and has no more rows than the ledger saw
        present, oldest  the columns that it has and its earliest load date, if the ledger does not know it #}
{% macro vault_inspect(table) %}
    {% set entry, relation = vault_entry(table), vault_find_table(table) %}
    {% set stored = {'relation': relation, 'rows': 0, 'state': vault_copied(entry.state), 'version': entry.version, 'trusted': false} %}
    {% if relation and relation.is_table %}
        {% set counted = vault_cache('row_counts').pop(table.name, none) %}
        {% do stored.update(rows=vault_count(relation) if counted is none else counted) %}
        {% do stored.update(trusted=vault_has_fingerprint(table, relation, stored.rows, entry)) %}
    {% endif %}
    {# A run that died has added rows. #}
    {% do stored.update(has_lost_rows=not stored.trusted and stored.rows <= entry.get('rows', 0)) %}
    {% do stored.update(is_blank=not stored.trusted and stored.rows <= (1 if table.ghost else 0)) %}
    {% if stored.is_blank %}
        {% for field in ('feeds', 'compared', 'compared_since', 'ever') %}{% do stored.state.pop(field, none) %}{% endfor %}
    {% elif stored.state.get('format') == 1 and not table.definition %}
        {% do vault_replace_format_1_digests(table, stored) %}
    {% elif 'feeds' not in stored.state and (table.payload or table.history or table.kind == 'stage') %}
        {% do vault_inspect_unknown(table, stored) %}
    {% endif %}
    {% do stored.update(newest=stored.state.newest if stored.trusted and 'newest' in stored.state else vault_newest_row(table, stored)) %}
    {{ return(stored) }}
{% endmacro %}

{# A table's latest ledger entry, and the table itself, under today's name or a former one. #}
{% macro vault_entry(table) %}
    {% set ledger = vault_ledger() %}
    {% for name in [table.name] + table.former_names | list if name in ledger %}{{ return(ledger[name]) }}{% endfor %}
    {{ return({'state': {}, 'version': 0}) }}
{% endmacro %}

{% macro vault_find_table(table) %}
    {% for name in [table.relation.identifier] + table.former_names | list %}
        {% set relation = vault_find(table.relation.replace_path(identifier=name)) %}
        {% if relation %}{{ return(relation) }}{% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}

{% macro vault_inspect_unknown(table, stored) %}
    {% set present = vault_describe(stored.relation) | list %}
    {% if table.kind == 'stage' %}
        {# A cached stage must work out the columns that it lacks. #}
        {% set ids = {} %}
        {% for name, id in table.ids.items() if name | lower in present %}{% do ids.update({name: id}) %}{% endfor %}
        {% do stored.state.setdefault('columns', ids) %}
    {% else %}
        {% do stored.update(present=present, oldest=vault_extreme_date('min', stored.relation, table.date, table.date ~ ' <> ' ~ vault_ghost_date()) if table.date | lower in present else none) %}
    {% endif %}
{% endmacro %}

{# The latest load date that a table holds. Its column may be about to be renamed. #}
{% macro vault_newest_row(table, stored) %}
    {% if not table.date or table.definition or not stored.rows %}{{ return(none) }}{% endif %}
    {% set names = [table.date, stored.state.get('date') or table.ids[table.date]] | map('lower') | unique | list %}
    {% set names = names | select('in', vault_describe(stored.relation)) | list if names | length > 1 or not stored.version else names %}
    {{ return(vault_extreme_date('max', stored.relation, names[0], vault_is_not_error_ghost(names[0])) if names else none) }}
{% endmacro %}

{% macro vault_copied(value) %}
    {{ return(fromjson(tojson(value))) }}
{% endmacro %}
