{#  One key's withdrawn rows in a satellite, oldest first, and then the stored ones in the same JSON. It is empty if no row was ever
    withdrawn. `hash_key` and `shown` are as in rows_of_key.sql. #}
{% set table, withdrawn = vault_table(name), vault_relation('vault_ledger').replace_path(identifier='vault_withdrawn_rows') %}
{% if vault_find(withdrawn) %}
select load_date, reason, withdrawn_at, stored_row
from {{ withdrawn }}
where {{ vault_is_among('table_name', [name] + vault_former_names_of(table)) }} and instr(key_hashes, {{ vault_hash_text(hash_key) }}) > 0

union all

select {{ table.load_date }}, null, null, {{ vault_row_as_json(table, [table.is_deleted] + shown) }}
from {{ table.relation }}
where {{ vault_name(table.key[0]) }} = {{ hash_key }}

order by withdrawn_at nulls last
{% endif %}
