{# The last step of every load: one statement, which is all or nothing. #}

{% macro default__vault_step_write(table, load) %}
    {% if table.definition %}
        {% set conditions = [vault_is_one_of(table.date, load.dropped)] if load.dropped else [] %}
        {% do conditions.append(table.date ~ ' >= ' ~ vault_instant(load.since)) if load.since is not none and table.date %}
        {# A plain overwrite is quicker, but a session's setting can limit it to the partitions that get rows. #}
        {% set all_rows = table.date ~ ' >= ' ~ vault_instant(load.since) if config.get('partition_by') and table.date and load.since is not none else 'true' %}
        {% set replaced = all_rows if load.since == vault_start_of_time() or not table.date else conditions | join(' or ') %}
        {{ return(adapter.dispatch('vault_replace')(table.relation, replaced, vault_snapshot_query(table, load))) }}
    {% endif %}

    {% set chain = vault_cached_stage_chain(table, load) if table.kind == 'stage' else vault_chain(table, load) %}
    {% if table.kind == 'errors' %}
        {% do vault_quarantine(table, vault_with(chain.ctes, ['select * from ' ~ chain.rows])) %}
        {{ return(vault_report('OK')) }}
    {% elif table.errors and chain.rows %}
        {% do vault_quarantine_conflicts(table, load, chain) %}
    {% endif %}
    {% set actions, selects = {chain.rows: 'write'} if chain.rows else {}, [] %}
    {% for step, action in ([['withdrawn', 'withdraw'], ['refusals', 'write']] if chain.rows else []) + [['ghost', 'write']] %}
        {% do vault_add_steps(chain, [step], table, load) %}
        {% do actions.update({step: action}) if chain.rows == step %}
    {% endfor %}
    {% for rows, action in actions.items() %}
        {% set marked = {'_vault_action': "'" ~ action ~ "'"} if load.action == 'merge' else {} %}
        {% do selects.append(vault_final_select(table.columns + marked | list, marked, rows)) %}
    {% endfor %}
    {% set query = vault_with(chain.ctes, selects) %}
    {% set withdrawn = vault_keep_replaced_rows(table, load, chain, selects) if load.corrects or (load.backfills and load.rekeys) else 0 %}
    {% if load.action == 'merge' %}
        {% do vault_execute(vault_merge(table, query) | trim, 'main') %}
    {% else %}
        {% do load.update(inserted=vault_count_inserted(vault_insert(table, load, query))) %}
    {% endif %}
    {% do load.state.update(corrected_at=vault_clock()) if withdrawn and table.kind == 'stage' %}
    {% do exceptions.warn(
        table.name ~ ': ' ~ ('the backfill' if load.backfills else 'corrections in ' ~ load.feeds.items() | selectattr('1.corrects') | map('first') | join(', ')) ~ ' replaced ' ~ withdrawn
        ~ (' stored rows' if withdrawn > 1 else ' stored row') ~ '. What was there is kept in ' ~ vault_withdrawn_rows() ~ '.'
    ) if withdrawn %}
{% endmacro %}

{#  A sort makes Spark check every row before it opens a file: an error raised while it writes would
    reach the user without its message. A constant date would not sort. #}
{% macro vault_insert(table, load, query) %}
    {% set order = [table.date] + (table.primary_key[:1] if table.feeds.values() | rejectattr('date') | list else []) %}
    {% set cannot_fail = load.is_unique and not vault_copies_of(vault_reading_mappings(table, load)[0].stage) %}
    {% set sort = '' if table.never_conflicts or cannot_fail else vault_sql('sort_files', vault_names(order)) %}
    {{ return('insert into ' ~ table.relation ~ ' (' ~ vault_names(table.columns) ~ ')\n' ~ query ~ sort) }}
{% endmacro %}

{# Runs an insert, and returns its number of rows if the engine reports it. #}
{% macro vault_count_inserted(insert) %}
    {% do vault_execute(insert, 'main', fetch=true) %}
    {% set result = load_result('main') %}
    {% for name in (result.table.column_names if result.table and result.table.rows | length == 1 else []) if name in ('num_inserted_rows', 'Count') %}
        {{ return(result.table.rows[0][name] | int) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}

{% macro vault_merge(table, query) %}
merge into {{ table.relation }} as stored
using (
{{ query }}
) as change
on {{ vault_same_key(table.primary_key) }}
when matched and change._vault_action = 'withdraw' then delete
when matched then update set
    {{ vault_each('{} = change.{}', table.columns | reject('in', table.primary_key), ',\n    ') }}
when not matched and change._vault_action = 'write' then insert ({{ vault_names(table.columns) }})
    values ({{ vault_names(table.columns, 'change.') }})
{% endmacro %}
