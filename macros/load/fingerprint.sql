{#
    Whether a table is as the ledger last saw it. While it has more rows than ever before, their number
    tells it from each earlier version, and Delta knows that number without a scan. After a write that
    changed rows and did not add to them, the state's `summed` says which rows also get a checksum.
#}

{% macro vault_row_checksum(relation, summed) %}
    {{ return(run_query(
        'select coalesce(sum(hash(' ~ vault_quoted(summed.columns) ~ ') % 1000000007), 0) from ' ~ relation
        ~ (' where ' ~ vault_quote(summed.date) ~ ' >= ' ~ vault_instant(summed.from) if summed.date else '')
    )[0][0] | int) }}
{% endmacro %}

{# The row count and checksum after a write. Notes in `state` how they were taken. #}
{% macro vault_take_fingerprint(name, table, state, rewritten_from) %}
    {% set relation, facts, before = vault_relation(name), vault_facts(name), state.get('summed') %}
    {% set rows = vault_count(relation) %}
    {% set most_rows = [state.get('most_rows', 0), table.rows] | max if table.relation else 0 %}
    {% set starts = [rewritten_from, before.from if before else none, none if table.trusted else vault_start_of_time()] | reject('none') | list %}
    {% set columns = [] %}
    {% for column in vault_node(name).columns.values() if column.name in state.get('columns', []) and column.name not in facts.get('personal', []) %}
        {% do columns.append(column.name) if not vault_is_nested(column.data_type) %}
    {% endfor %}
    {% set is_ambiguous = starts and columns and 0 < rows <= most_rows and facts.kind != 'errors' %}
    {% do state.update(
        most_rows=[most_rows, rows] | max,
        summed={'columns': columns, 'date': facts.get('date'), 'from': starts | min} if is_ambiguous else none,
    ) %}
    {{ return([rows, vault_row_checksum(relation, state.summed) if is_ambiguous else 0]) }}
{% endmacro %}

{# A table as it is now. One that was dropped, emptied, restored, or written to by a run that then died, is not `trusted`. #}
{% macro vault_inspect(name) %}
    {% set facts, ledger = vault_facts(name), vault_ledger() %}
    {% set entry = ledger.get(name) or ledger.get(facts.get('renamed_from')) or {'state': {}, 'version': 0} %}
    {% set relation, summed = vault_existing(name), entry.state.get('summed') %}
    {% if not relation and facts.get('renamed_from') %}
        {% set relation = load_relation(vault_relation(name).replace_path(identifier=facts.renamed_from)) %}
    {% endif %}
    {% set table = {'relation': relation, 'state': entry.state, 'version': entry.version, 'rows': 0, 'trusted': false} %}
    {% if relation and relation.is_table %}
        {% set counted = vault_memo('row_counts').pop(name, none) %}
        {% do table.update(rows=vault_count(relation) if counted is none else counted) %}
        {# Other models add to an error table. #}
        {% if 'rows' in entry and (table.rows >= entry.rows if facts.kind == 'errors' else table.rows == entry.rows) %}
            {% do table.update(trusted=not summed or (
                vault_has_summed_columns(name, relation, entry.state) and vault_row_checksum(relation, summed) == entry.sum
            )) %}
        {% endif %}
    {% endif %}
    {{ return(table) }}
{% endmacro %}

{# A run that died may have renamed them. #}
{% macro vault_has_summed_columns(name, relation, state) %}
    {{ return(state.columns == vault_column_ids(name) or not state.summed.columns | map('lower') | reject('in', vault_describe(relation)) | list) }}
{% endmacro %}

{# The table's latest load date. Its column may be about to be renamed. #}
{% macro vault_newest_date(table) %}
    {% set date = vault_facts().get('date') %}
    {% if not date or not table.rows %}{{ return(none) }}{% endif %}
    {% set former = table.state.get('date', date) %}
    {% set date = former if former != date and date | lower not in vault_describe(table.relation) else date %}
    {% set newest = run_query('select max(' ~ vault_sql('micros', vault_quote(date)) ~ ') from ' ~ table.relation)[0][0] %}
    {{ return(none if newest is none else newest | int) }}
{% endmacro %}
