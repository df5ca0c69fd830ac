{# Blanks one key's personal columns everywhere, for good. `key` has a value for each key column of the hub. #}
{% macro vault_erase(hub, key, as_json=false) %}
    {% set tables, holders, typed, records = vault_tables(), [], [], [] %}
    {% set hubs = tables.values() | selectattr('kind', 'eq', 'hub') | list %}
    {% set named = hubs | selectattr('name', 'eq', hub) | list or hubs | selectattr('subject', 'eq', hub) | list %}
    {% do vault_fail("'" ~ hub ~ "' is no hub. The hubs are " ~ hubs | map(attribute='subject') | join(', ') ~ '.') if not named %}
    {% set table, values = named[0], [key] if key is string or key is not iterable else key %}
    {% set parts, hash_key = vault_key_columns(table), table.key[0] %}
    {% do vault_fail('The key of ' ~ table.name ~ ' has these parts: ' ~ parts | map('first') | join(', ') ~ '.') if values | length != parts | length %}
    {% for holder in tables.values() %}
        {% for scrub in holder.get('scrubs', []) if table.name in scrub.get('owners', {}).values() | list %}{% do holders.append(holder.name) %}{% endfor %}
    {% endfor %}
    {% do vault_fail('No satellite of ' ~ table.name ~ ' is marked as personal, so there is nothing to erase.') if not holders %}

    {% do vault_ledger() %}
    {% for holder in holders %}{% do vault_require_unmasked(tables[holder]) %}{% endfor %}
    {% for column, type in parts %}
        {% set text = values[loop.index0] | string %}
        {% do typed.append((vault_key_part(vault_text(text), 'string', table.case_sensitive) if type == 'string' else vault_constant(text, type)) ~ ' as ' ~ vault_name(column)) %}
    {% endfor %}
    {% set found = run_query(
        'select ' ~ vault_hash_text(hash_key) ~ ' from ' ~ table.relation ~ ' where ' ~ hash_key ~ ' <> ' ~ vault_zero_key()
        ~ ' and ' ~ hash_key ~ ' in (select ' ~ vault_hash_key(parts, table.separator, table.width) ~ ' from (select ' ~ typed | join(', ') ~ ') as typed)'
    ).rows %}
    {% do vault_fail(table.name ~ ' has no such key. Nothing was erased.') if not found | length %}

    {% do vault_create_own_table(vault_erasures(), 'hub string, erased_key string, erased_at timestamp') %}
    {% do vault_execute('insert into ' ~ vault_erasures() ~ ' values (' ~ vault_text(table.name) ~ ', ' ~ vault_text(found[0][0]) ~ ', ' ~ vault_run_date() ~ ')') %}
    {% do vault_commit() %}
    {% for holder in tables.values() if holder.name in holders or (holder.kind == 'errors' and holder.scrubs) %}
        {% set own = holder.relation.identifier %}
        {% for row in run_query('show tables from ' ~ holder.relation.without_identifier()).rows %}
            {% set name = row[1 if vault_on_databricks() else 0] %}
            {% if name == own or name.startswith(own ~ '__rewound_') %}
                {% do records.append({'table': name, 'rows_erased': vault_scrub(holder, holder.relation.replace_path(identifier=name)), 'note': none}) %}
                {% do vault_commit() %}
            {% elif name.startswith(own ~ '__before_rehash_') %}
                {% do records.append({'table': name, 'rows_erased': 0, 'note': 'has other hashes and still holds the data: drop it'}) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {% set withdrawn = vault_erase_withdrawn_rows(found[0][0], tables | reject('in', holders) | list) %}
    {% do records.append({'table': vault_withdrawn_rows().identifier, 'rows_erased': withdrawn, 'note': none}) if withdrawn %}
    {% do vault_show(records, as_json, 'No table holds its data yet.') %}
{% endmacro %}

{# A hub's business key, or a link's dependent keys, as [column, type] pairs. #}
{% macro vault_key_columns(table) %}
    {% set parts = [] %}
    {% for column in table.get('business_key', []) %}{% do parts.append([column, table.types[column]]) %}{% endfor %}
    {{ return(parts) }}
{% endmacro %}
