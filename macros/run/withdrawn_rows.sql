{# What a correction, a backfill or a rewind takes out of a table is kept, as JSON, in one table for the whole vault. #}

{% macro vault_withdrawn_rows() %}
    {{ return(vault_own_table(
        'vault_withdrawn_rows', 'table_name string, reason string, withdrawn_at timestamp, load_date timestamp, key_hashes string, stored_row string'
    )) }}
{% endmacro %}

{# The hash keys that say whose data a row is. They are kept whether or not a column is marked as personal yet. #}
{% macro vault_owner_columns(table) %}
    {% if table.kind == 'stage' or not table.is_hashed %}{{ return(table.get('hash_keys', [])) }}{% endif %}
    {{ return(table.link.hub_keys if table.link else table.parents | map('last') | map('first') | list) }}
{% endmacro %}

{# A subquery with the withdrawn rows of a hub or link: each of these columns as text, or NULL if it had another name then. #}
{% macro vault_withdrawn_keys(table, columns) %}
    {% set values = {} %}
    {% for column in columns %}{% do values.update({column: vault_sql('json_field', 'stored_row', vault_text('$.' ~ column))}) %}{% endfor %}
    {{ return(
        '(select ' ~ vault_select(columns, values) ~ ' from ' ~ vault_withdrawn_rows() ~ ' where ' ~ vault_is_among('table_name', [table.name] + vault_former_names_of(table)) ~ ')'
    ) }}
{% endmacro %}

{# Adds a hub's new hashes to the old ones, so that an erasure still finds the rows. `rehashed` has both. #}
{% macro vault_rehash_withdrawn_rows(hub, rehashed) %}
    {% set old_hashes = "(select distinct key_hashes, " ~ vault_sql('words', 'key_hashes') ~ ' as words from ' ~ vault_withdrawn_rows() ~ ') as held' %}
    {% do vault_execute(
        'merge into ' ~ vault_withdrawn_rows() ~ ' as stored using (select key_hashes, ' ~ vault_sql('joined', 'array_agg(distinct ' ~ vault_hash_text(hub.key[0]) ~ ')', "' '")
        ~ ' as added from (' ~ vault_sql('row_per_item', old_hashes, 'words', 'word') ~ ') as old inner join (select ' ~ hub.key[0] ~ ', _vault_old_text from ' ~ rehashed
        ~ ") as new on word = _vault_old_text group by key_hashes) as change on stored.key_hashes = change.key_hashes when matched then update set key_hashes = concat_ws(' ', stored.key_hashes, added)"
    ) if vault_count(vault_withdrawn_rows()) %}
{% endmacro %}

{# Keeps the stored rows that a write is about to remove or change, and returns how many. #}
{% macro vault_keep_replaced_rows(table, load, chain, selects) %}
    {% set types = {} %}
    {% for column in table.columns if column not in (table.hashdiff, table.member_no) %}{% do types.update({column: table.types[column]}) %}{% endfor %}
    {% set content = vault_row_hash(types) %}
    {% set changes = 'select ' ~ vault_names(table.primary_key) ~ ', _vault_action, ' ~ content ~ ' as _vault_content from (' ~ selects | join(' union all ') ~ ') as written' %}
    {% set rows %}
        select stored.* from (select *, {{ content }} as _vault_content from {{ table.relation }}) as stored
        inner join ({{ changes }}) as change on {{ vault_same_key(table.primary_key) }}
        where change._vault_action = 'withdraw' or change._vault_content <> stored._vault_content
    {% endset %}
    {% set of_stage = (['corrections'] if load.corrects else []) + (['former_rows where _is_taken_again'] if load.backfills else []) %}
    {% set select = 'select ' ~ vault_names(table.columns) ~ ' from ' %}
    {% set rows = select ~ of_stage | join(' union all ' ~ select) if table.kind == 'stage' else rows %}
    {{ return(vault_keep_withdrawn_rows(table, rows, 'backfill' if load.backfills else 'correction', chain.ctes)) }}
{% endmacro %}

{# Copies a query's rows of a table, and returns how many. It comes before they go, so a crash loses none. #}
{% macro vault_keep_withdrawn_rows(table, rows, reason, ctes=[]) %}
    {% set at, owners, columns = vault_instant(vault_clock()), vault_owner_columns(table), table.columns | list %}
    {# Columns that have left the model still hold their data. #}
    {% do columns.extend(vault_describe(table.relation) | reject('in', columns | map('lower') | list)) if table.kind != 'stage' or not ctes %}
    {% set copy %}
        select
            {{ vault_text(table.name) }}, {{ vault_text(reason) }}, {{ at }}, withdrawn.{{ table.date or table.load_date }},
            {{ 'withdrawn.key_hashes' if table.kind == 'errors' else vault_key_hashes(owners | list, 'link.' if table.link else 'withdrawn.') }},
            {{ vault_row_as_json(table, columns, 'withdrawn.') }}
        from ({{ rows }}) as withdrawn
        {{ 'left join ' ~ vault_relation(table.link.table) ~ ' as link on ' ~ vault_same_key(table.key, 'link', 'withdrawn') if table.link and owners }}
    {% endset %}
    {% do vault_protect_personal_columns({'relation': vault_withdrawn_rows(), 'personal': ['stored_row'], 'types': {'stored_row': 'string'}}) if table.personal and vault_on_databricks() %}
    {% do vault_execute('insert into ' ~ vault_withdrawn_rows() ~ '\n' ~ (vault_with(ctes, [copy]) if ctes else copy)) %}
    {{ return(vault_count('select 1 from ' ~ vault_withdrawn_rows() ~ ' where table_name = ' ~ vault_text(table.name) ~ ' and withdrawn_at = ' ~ at)) }}
{% endmacro %}
