{# A cached stage keeps each delivered row once. Its model is that of a virtual stage. #}

{% macro vault_cached_stage_chain(table, load) %}
    {% set read, sql, chain, parts = load.feeds[table.feed], vault_model_sql(), {'ctes': []}, [] %}
    {% if read.commits %}
        {% do parts.append('select * from table_changes(' ~ vault_text(vault_origin_relation(table) | string) ~ ', ' ~ read.commits | join(', ') ~ ')') %}
    {% endif %}
    {% do parts.append(vault_change_feed(vault_origin_relation(table), read.full_read.version, read.full_read.date)) if read.full_read %}
    {% set sql = vault_replace_cte(sql, 'change_feed', parts | join('\n    union all\n    ')) if parts else sql %}
    {% do vault_add_cte(chain, 'staged', 'staged as (\n' ~ sql ~ '\n)') %}
    {% if load.rekeys %}
        {% do chain.ctes.append("-- The columns have changed, so the model's SQL gives the stored rows their keys anew.\nstored as (\n" ~ vault_rekeyed_rows(table) ~ '\n)') %}
    {% endif %}
    {% do vault_add_steps(chain, table.steps, table, load) %}
    {{ return(chain) }}
{% endmacro %}

{# What the model's SQL expects of stored rows where their column is missing or has another name. #}
{% macro vault_stored_stage_values(table) %}
    {{ return({table.is_deleted: 'coalesce(' ~ table.is_deleted ~ ', false)', '_vault_misfit': 'bad_row', '_vault_source_row': 'source_row'}) }}
{% endmacro %}

{% macro vault_rekeyed_rows(table) %}
    {% set typed = ['row_hash', table.date, table.record_source] + ([table.is_deleted] if table.has_deletes else []) + table.inputs | list %}
    {% set values, copies = vault_stored_stage_values(table), vault_copies_of(table.name) %}
    {% for name in copies %}{% do values.update({name: 'null'}) %}{% endfor %}
    {% set typed = vault_select(typed + (['_vault_misfit', '_vault_source_row'] if table.quarantines else []) + copies, values) %}
    {{ return(vault_replace_cte(vault_model_sql(), 'typed', 'select ' ~ typed ~ '\n    from ' ~ table.relation).rsplit('\nselect\n', 1) | join('\nselect\n    row_hash,\n')) }}
{% endmacro %}

{# What tells a stage's rows apart: the source's columns among `columns`, and how the row was delivered. #}
{% macro vault_stage_row_hash(table, columns, content_only=false) %}
    {% set types, values = {}, {'_vault_date': table.date} %}
    {% for column in table.inputs if column in columns and column not in table.get('change_columns', []) %}{% do types.update({column: table.types[column]}) %}{% endfor %}
    {% for name, type, value, applies in [
        ['_vault_date', 'timestamp', table.date, true],
        ['_vault_deleted', 'boolean', 'nullif(' ~ table.is_deleted ~ ', false)', table.has_deletes],
        ['_vault_commit', 'bigint', 'source_commit_version', table.follows_change_feed],
        ['_vault_bad', 'string', 'case when _vault_misfit is not null then source_row end', table.quarantines],
    ] if applies and not content_only %}
        {% do types.update({name: type}) %}
        {% do values.update({name: value}) %}
    {% endfor %}
    {{ return(vault_indent(vault_row_hash(types, values), 4)) }}
{% endmacro %}

{% macro default__vault_step_delivered_once(table, load, rows) %}
    {% set read, values = load.feeds[table.feed], vault_stored_stage_values(table) %}
    {% set columns = table.columns | reject('eq', 'row_hash') | list + (['_vault_misfit'] if table.quarantines else []) %}
    {% set is_bounded = not (read.commits or read.full_read) and table.has_load_date %}
    {% set ends_all = read.full_read and read.full_read.is_repeated %}
unread as (
    select {{ vault_select(columns) }}
    from {{ rows }}
    {{ 'where ' ~ vault_is_read(table.feeds[table.feed], read, table.date) if is_bounded }}
    {{ 'where false' if not is_bounded and not read.rows }}
),
    {% if not load.rekeys %}
stored as (
    select {{ vault_select(['row_hash'] + columns, values) if ends_all or load.corrects else 'row_hash' }}
    from {{ table.relation }}
    {{ 'where ' ~ table.date ~ ' >= ' ~ vault_instant(load.since) ~ (' or ' ~ table.date ~ ' is null' if table.quarantines else '') if not ends_all }}
),
    {% endif %}
    {% if ends_all %}
latest as (
    {{ vault_first_rows('stored', vault_stage_row_hash(table, table.columns, true), table.date ~ ' desc, ' ~ table.is_deleted, 'latest') }}
),
-- A repeated full read ends every live row, and brings back those that are still there.
resynced as (
    select * from unread
    union all
    select {{ vault_select(columns, {table.date: vault_instant(read.full_read.date), 'source_commit_version': read.full_read.version | string, table.is_deleted: 'true'}) }}
    from latest
    where not {{ table.is_deleted }}
),
    {% endif %}
hashed as (
    select {{ vault_stage_row_hash(table, table.columns) }} as row_hash, *
    from {{ 'resynced' if ends_all else 'unread' }}
),
delivered_once as (
    {{ vault_first_rows('hashed', 'row_hash', table.record_source, 'repeat') }}
)
{% endmacro %}

{% macro default__vault_step_former_rows(table, load, rows) %}
    {% if load.rekeys %}
        {% set read = load.feeds[table.feed] %}
-- A row that the source still has is taken again with its new columns, and its former self goes.
former_rows as (
    select
        *,
        (row_hash in (select {{ vault_stage_row_hash(table, load.former_columns) }} from unread)
        {% if read.shared %}
        -- An edit of a derived column changes a row's hash, but the source's own columns show that it is the same row.
        or _vault_same_row in (select {{ vault_same_row_hash(table, load) }} from unread)
        {% endif %}
        ){{ ' and ' ~ table.date ~ ' >= ' ~ vault_instant(load.retakes_from) if load.retakes_from is not none }} as _is_taken_again
    from {{ '(select *, ' ~ vault_same_row_hash(table, load) ~ ' as _vault_same_row from stored) as ' if read.shared }}stored
    anti join delivered_once using (row_hash)
)
    {% endif %}
{% endmacro %}

{% macro default__vault_step_copied(table, load, rows) %}
    {% set is_kept = load.corrects and load.feeds[table.feed].on_correction == 'keep' %}
copied as (
    select {{ vault_select(table.columns) }}
    from {{ vault_uncontradicted(table, 'delivered_once') }}
    {{ 'anti join stored using (row_hash)' if not load.rekeys }}
    {{ 'anti join (select row_hash from new_rows where _is_refused) as refused using (row_hash)' if is_kept }}
    {{ 'semi join new_rows using (row_hash)' if load.corrects and not load.rekeys }}
    {% if load.corrects and load.retakes_from is not none %}
    left join (select distinct row_hash, true as _is_new from new_rows) as new_rows using (row_hash)
    where _is_new or {{ table.date }} >= {{ vault_instant(load.retakes_from) }}
    {% endif %}
    {% if load.rekeys %}
    union all
    select {{ vault_select(table.columns) }} from former_rows{{ ' anti join corrections using (row_hash)' if load.corrects }} where not _is_taken_again
    {% endif %}
)
{% endmacro %}
