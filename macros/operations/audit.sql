{# Reconciles all that the sources hold with the vault. It shares no logic with the loads, and writes nothing. #}
{% macro vault_audit(as_json=false) %}
    {% set findings = [] %}
    {% for name, table in vault_lineage().items() if table.key %}
        {% set checks = vault_table_checks(name, table) if vault_existing(name) else [[none, 'table missing', 'select 1']] %}
        {% for feed, check, rows in checks %}
            {% set count = vault_count(rows) %}
            {% if count %}{% do findings.append({'table': name, 'feed': feed, 'finding': check, 'count': count}) %}{% endif %}
        {% endfor %}
    {% endfor %}
    {% do vault_show(findings, as_json, 'The vault agrees with its sources.') %}
    {% if not as_json and findings | rejectattr('finding', 'eq', 'rows without keys') | list %}
        {% do vault_fail('The vault does not agree with its sources.') %}
    {% endif %}
{% endmacro %}

{% macro vault_table_checks(name, table) %}
    {% set relation, facts, key = vault_relation(name), vault_facts(name), vault_quoted(table.key) %}
    {% set primary_key = vault_primary_key(name) %}
    {% set checks = [[none, 'duplicate keys', vault_duplicates(relation, primary_key, true)]] %}
    {% if facts.get('ghost') %}
        {% do checks.append([none, 'not exactly one ghost row', 'select 1 from ' ~ relation ~ ' where ' ~ key ~ ' = ' ~ vault_zero_key() ~ ' having count(*) <> 1']) %}
    {% endif %}
    {% for parent, columns, parent_key in table.parents if vault_existing(parent) %}
        {% set real = '(select * from ' ~ relation ~ (' where ' ~ vault_quote(columns[0]) ~ ' <> ' ~ vault_zero_key() if table.hashed else '') ~ ')' %}
        {% do checks.append([none, 'orphans of ' ~ parent, vault_orphans(real, columns, vault_relation(parent), parent_key)]) %}
    {% endfor %}
    {% for feed in table.feeds %}
        {% if not vault_existing(feed.stage) %}
            {% do checks.append([feed.name, 'stage missing', 'select 1']) %}
        {% else %}
            {% set rows = vault_audited_rows(table, feed) %}
            {% set keys = '(select distinct ' ~ key ~ ' from (' ~ rows ~ ') as source where not _is_deleted)' %}
            {% do checks.append([feed.name, 'missing keys', vault_orphans(keys, table.key, relation, table.key)]) %}
            {% if table.history not in ('first', 'deliveries') and (table.history or table.compared) %}
                {% do checks.append([feed.name, 'differing payloads', vault_differences(name, table, feed, rows)]) %}
            {% endif %}
            {% if facts.get('follows_snapshots') and vault_facts(feed.stage).get('periods') != 'grouped' and feed is sameas table.feeds[0] %}
                {% do checks.append([feed.name, 'missing deletes', vault_missed_deletes(name, table)]) %}
            {% endif %}
            {% if table.history and table.compared %}
                {% do checks.append([feed.name, 'rows without keys', 'select 1 from ' ~ vault_relation(feed.stage) ~ ' where ' ~ feed.keyless]) %}
            {% endif %}
        {% endif %}
    {% endfor %}
    {{ return(checks) }}
{% endmacro %}

{# The rows that should be found in the vault: winners, where rows are ranked. #}
{% macro vault_audited_rows(table, feed) %}
    select * from ({{ vault_feed_rows(feed) }}) as delivered
    {% if feed.rank %}
    qualify rank() over (
        partition by {{ vault_quoted(table.driving_key or table.key) }}, _vault_date{{ ', _vault_sequence' if table.sequence }}
        order by _vault_rank {{ feed.rank[1] }} nulls last
    ) = 1
    {% endif %}
{% endmacro %}

{# Source rows that the version which held at their load date does not agree with. #}
{% macro vault_differences(name, table, feed, rows) %}
    {% set load_date, key, state = vault_settings().load_date, vault_quoted(table.key), vault_ledger().get(name, {}).get('state', {}) %}
    {% set since = dict(state.get('feeds', {}).get(feed.name, {}).get('since', {}), **state.get('compared_since', {})) %}
    {% set ids, personal = vault_column_ids(name), vault_facts(name).get('personal', []) %}
    {% set sequence = vault_quote(table.sequence[0]) if table.sequence else '0' %}
    {% set own_sequence = 'coalesce(source._vault_sequence, ' ~ vault_sentinel(table.sequence[1]) ~ ')' if table.sequence else '0' %}
    with

    stored as (
        select *, {{ sequence }} as _vault_sequence, {{ vault_quote(table.is_deleted) if table.is_deleted else 'false' }} as _is_deleted
        from {{ vault_relation(name) }}
    ),

    moments as (
        select
            *,
            lead({{ load_date }}) over (partition by {{ key }} order by {{ load_date }}, _vault_sequence) as _vault_next_date,
            lead(_vault_sequence) over (partition by {{ key }} order by {{ load_date }}, _vault_sequence) as _vault_next_sequence
        from (select distinct {{ key }}, {{ load_date }}, _vault_sequence from stored) as versions
    ),

    source as (
        select * from ({{ rows }}) as source
        where not _is_deleted{{ ' or _is_whole' if feed.checks_deletes }}
    )

    select 1 from source
    semi join (select {{ key }}, min({{ load_date }}) as first_date from stored group by {{ key }}) as known
        on {{ vault_same_key(table.key, 'known', 'source') }}{{ ' and source._vault_date >= known.first_date' if table.history == 'latest' }}
    anti join (select * from stored inner join moments using ({{ key }}, {{ load_date }}, _vault_sequence)) as held
        on {{ vault_same_key(table.key, 'held', 'source') }}
        {% if table.history %}
        and (held.{{ load_date }} < source._vault_date or (held.{{ load_date }} = source._vault_date and {{ 'true' if table.history == 'latest' else 'held._vault_sequence <= ' ~ own_sequence }}))
        and (held._vault_next_date is null or source._vault_date < held._vault_next_date
            or (source._vault_date = held._vault_next_date and {{ own_sequence }} < held._vault_next_sequence))
        {% endif %}
        and (
            {% if table.history == 'latest' and table.sequence %}
            (held.{{ load_date }} = source._vault_date and held._vault_sequence > {{ own_sequence }}) or
            {% endif %}
            held._is_deleted = source._is_deleted and (source._is_deleted or (true
                {% for column, type in table.compared.items() if column in feed['values'] %}
                and (
                    {% set recipe = vault_settings().row_recipe %}
                    {{ vault_value_text('held.' ~ vault_quote(column), type, recipe) }} is not distinct from {{ vault_value_text('source.' ~ vault_quote(column), type, recipe) }}
                    or {{ vault_within('source._vault_date' if table.history else 'held.' ~ load_date, since.get(ids[column], [])) }}
                    {{ 'or source._is_erased' if column in personal }}
                )
                {% endfor %}
            ))
        )
{% endmacro %}

{# Keys that the vault had open at the last snapshot, which lacks them. #}
{% macro vault_missed_deletes(name, table) %}
    {% set load_date, key = vault_settings().load_date, vault_quoted(table.key) %}
    with

    source as (
        {% for feed in table.feeds %}
        {{ 'union all' if not loop.first }}
        select {% for column in table.key %}{{ vault_quote(feed['values'][column]) }} as {{ vault_quote(column) }}, {% endfor %}
            {{ vault_facts(feed.stage).get('date') or vault_instant(vault_now()) }} as _vault_date
        from {{ vault_relation(feed.stage) }}
        {% endfor %}
    )

    select 1 from (
        select * from {{ vault_relation(name) }}
        where {{ load_date }} <= (select max(_vault_date) from source){{ ' and ' ~ key ~ ' <> ' ~ vault_zero_key() if table.hashed }}
        qualify row_number() over (partition by {{ key }} order by {{ load_date }} desc{{ ', ' ~ vault_quote(table.sequence[0]) ~ ' desc' if table.sequence }}) = 1
    ) as latest
    anti join (select * from source where _vault_date = (select max(_vault_date) from source)) as shown using ({{ key }})
    where not {{ vault_quote(table.is_deleted) }}
{% endmacro %}
