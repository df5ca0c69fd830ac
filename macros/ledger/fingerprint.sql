{#  Whether a table is as the ledger last saw it. While it has more rows than ever before (`most_rows`), their number
    tells it from each earlier version, and Delta knows that number without a scan. After a write that changed rows and
    did not add to them, `summed` says which rows also get a checksum: its `columns`, where `date` is at least `from`. #}

{% macro vault_row_checksum(relation, summed) %}
    {{ return(run_query(
        'select coalesce(sum(hash(' ~ vault_quoted(summed.columns) ~ ') % 1000000007), 0) from ' ~ relation
        ~ (' where ' ~ vault_quote(summed.date) ~ ' >= ' ~ vault_instant(summed['from']) if summed.date else '')
    )[0][0] | int) }}
{% endmacro %}

{# The row count and checksum after a write. Notes in `state` how they were taken. `inserted` is what the engine has reported, or none. #}
{% macro vault_take_fingerprint(table, stored, state, rewritten_from, inserted) %}
    {% set rows, before, columns = vault_count(table.relation) if inserted is none else stored.rows + inserted, state.get('summed'), [] %}
    {% set most_rows = [state.get('most_rows', 0), stored.rows] | max if stored.relation else 0 %}
    {% set starts = [rewritten_from, before['from'] if before else none, none if stored.trusted else vault_start_of_time()] | reject('none') | list %}
    {% for column, type in table.types.items() if column in state.get('columns', []) and column not in table.personal and not vault_is_nested(type) %}
        {% do columns.append(column) %}
    {% endfor %}
    {% set is_ambiguous = starts and columns and 0 < rows and rows <= most_rows and table.kind != 'errors' %}
    {% do state.update(
        most_rows=[most_rows, rows] | max,
        summed={'columns': columns, 'date': table.get('date'), 'from': starts | min} if is_ambiguous else none,
    ) %}
    {{ return([rows, vault_row_checksum(table.relation, state.summed) if is_ambiguous else 0]) }}
{% endmacro %}

{% macro vault_has_fingerprint(table, relation, rows, entry) %}
    {% set summed = entry.state.get('summed') %}
    {# Other models add to an error table. #}
    {% if 'rows' not in entry or (rows < entry.rows if table.kind == 'errors' else rows != entry.rows) %}{{ return(false) }}{% endif %}
    {% if not summed %}{{ return(true) }}{% endif %}
    {# A run that died may have renamed the columns. #}
    {% set has_columns = entry.state.columns == table.ids or not summed.columns | map('lower') | reject('in', vault_describe(relation)) | list %}
    {{ return(has_columns and vault_row_checksum(relation, summed) == entry.sum) }}
{% endmacro %}

{# Select items that count tables' rows. Delta answers these from its log; in a union, it would open every file. #}
{% macro vault_row_counts(names) %}
    {% set counts = [] %}
    {% for name in names %}{% do counts.append('(select count(*) from ' ~ vault_relation(name) ~ ') as count_' ~ loop.index) %}{% endfor %}
    {{ return(counts) }}
{% endmacro %}
