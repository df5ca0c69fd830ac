{#
    Loads a vault table. The table is created empty and then filled, so the first load and all later ones
    are the same statement. --full-refresh never drops history, and --empty only creates or widens the table.
#}
{% materialization vault_table, default %}
    {% set relation = this.incorporate(type='table') %}
    {% do vault_ledger() %}
    {% do vault_create_ledger() %}
    {% do vault_run_hooks(pre_hooks, [false, true]) %}
    {% if pre_hooks %}
        {# A hook may have brought rows, so what was planned before it is void. #}
        {% for page in ('surveys', 'newest', 'counts', 'row_counts', 'relations') %}{% do vault_memo(page).clear() %}{% endfor %}
    {% endif %}
    {% set query = render(model.raw_code) if pre_hooks else compiled_code %}
    {% set load = vault_memo('loads').pop(model.name) %}
    {% set table = load.table or vault_inspect(model.name) %}
    {% set state = load.state if load.table else table.state.copy() %}

    {% do vault_shape_table(relation, table, state) %}
    {% if not load.idle %}
        {% do vault_store_entries() if load.is_long %}{# long loads are the ones that get cancelled #}
        {% do vault_write(relation, query, load) %}
    {% else %}
        {% do vault_report('dry run' if not load.table else 'waiting' if load.get('waits') else 'nothing new') %}
    {% endif %}
    {% if load.table and not load.get('waits') %}
        {% if not (load.idle and table.trusted and state == table.state) %}
            {% do vault_record(model.name, table, state, none if load.idle else load.rewritten_from) %}
        {% endif %}
        {% do vault_memo('loaded').update({model.name: true}) %}
    {% endif %}

    {% do vault_run_hooks(post_hooks, [true, false]) %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}

{% macro vault_run_hooks(hooks, order) %}
    {% for inside_transaction in order if hooks %}
        {% do run_hooks(hooks, inside_transaction=inside_transaction) %}
        {% do vault_commit() %}
    {% endfor %}
{% endmacro %}

{% macro vault_write(relation, query, load) %}
    {% set facts = vault_facts() %}
    {% set columns = model.columns | reject('in', facts.get('retired', [])) | list %}
    {% set rows = '(\n' ~ query ~ '\n) as result' %}
    {% do vault_require_unmasked(model.name) %}
    {% if facts.kind == 'errors' %}
        {% do vault_quarantine(model.name, rows) %}
        {% do vault_report('OK') %}
        {{ return(none) }}
    {% elif facts.get('errors') %}
        {% do vault_quarantine(facts.errors, vault_conflicting_rows(rows, columns)) %}
        {% set rows = '(select * from ' ~ rows ~ " where _vault_action <> 'reject') as result" %}
    {% endif %}

    {% if 'replaces' in load %}
        {% do vault_replace(relation, load.replaces, 'select ' ~ vault_quoted(columns) ~ ' from ' ~ rows) %}
    {% elif load.merges %}
        {% do vault_execute(vault_merge(relation, rows, columns), 'main') %}
    {% else %}
        {#
            A sort makes Spark check every row before it opens a file: an error raised while it writes would
            reach the user without its message. A constant date would not sort.
        #}
        {% set order = [facts.date] + (vault_primary_key(model.name)[:1] if load.feeds.values() | rejectattr('date') | list else []) %}
        {% set sort = '' if facts.get('never_conflicts') else vault_sql('sort_files', vault_quoted(order)) %}
        {% do vault_execute('insert into ' ~ relation ~ ' (' ~ vault_quoted(columns) ~ ')\nselect ' ~ vault_quoted(columns) ~ ' from ' ~ rows ~ sort, 'main') %}
    {% endif %}
    {% if facts.kind == 'stage' %}{% do vault_scrub(model.name) %}{% endif %}
    {% if target.type != 'duckdb' %}{% do optimize(relation) %}{% endif %}
{% endmacro %}

{# One atomic statement adds, replaces and withdraws rows. #}
{% macro vault_merge(relation, rows, columns) %}
    {% set key = vault_primary_key(model.name) %}
    merge into {{ relation }} as stored
    using (select * from {{ rows }}) as change
    on {{ vault_same_key(key) }}
    when matched and change._vault_action = 'withdraw' then delete
    when matched then update set
        {% for column in columns if column not in key %}{{ vault_quote(column) }} = change.{{ vault_quote(column) }}{{ ', ' if not loop.last }}{% endfor %}
    when not matched and change._vault_action = 'write' then insert ({{ vault_quoted(columns) }})
        values ({{ vault_quoted(columns, 'change.') }})
{% endmacro %}

{% macro vault_replace(relation, condition, query) %}
    {{ return(adapter.dispatch('vault_replace')(relation, condition, query)) }}
{% endmacro %}

{% macro databricks__vault_replace(relation, condition, query) %}
    {% do vault_execute(('insert overwrite ' ~ relation if condition == 'true' else 'insert into ' ~ relation ~ ' replace where ' ~ condition) ~ '\n' ~ query, 'main') %}
{% endmacro %}

{# The query may read the rows that it replaces, so they go last. #}
{% macro duckdb__vault_replace(relation, condition, query) %}
    {% do vault_execute('set variable vault_last_row = (select max(rowid) from ' ~ relation ~ ')') %}
    {% do vault_execute('insert into ' ~ relation ~ '\n' ~ query, 'main') %}
    {% do vault_execute('delete from ' ~ relation ~ ' where (' ~ condition ~ ") and rowid <= getvariable('vault_last_row')") %}
{% endmacro %}
