{# Adds the rows of a query to an error table, each once, and warns of them. #}
{% macro vault_quarantine(errors, query) %}
    {% if errors.name != model.name and not vault_find(errors.relation) %}
        {% do vault_fail(model.name ~ ' needs its error table ' ~ errors.name ~ '. Run them together.') %}
    {% endif %}
    {% set hash = vault_row_hash({'source_row': 'string', '_vault_date': 'timestamp'}, {'_vault_date': errors.load_date}) %}
    {% set columns = vault_names([errors.load_date, errors.record_source, 'key_hashes', 'reason', 'source_row']) %}
    {% set unseen %}
        from (select distinct {{ hash }} as row_hash, {{ columns }} from ({{ query }}) as found) as rejected
        anti join (select row_hash from {{ errors.relation }} where rejected_by = {{ vault_text(model.name) }}) as known using (row_hash)
        qualify row_number() over (partition by row_hash order by {{ errors.record_source }}, reason) = 1
    {% endset %}
    {% set count = vault_count('select row_hash ' ~ unseen) %}
    {% if count %}
        {% do vault_execute('insert into ' ~ errors.relation ~ ' (rejected_by, row_hash, ' ~ columns ~ ') select ' ~ vault_text(model.name) ~ ', row_hash, ' ~ columns ~ unseen) %}
        {% do vault_scrub(errors, errors.relation) %}
        {% do vault_commit() %}
        {% do exceptions.warn(model.name ~ ': ' ~ count ~ (' bad rows' if count > 1 else ' bad row') ~ ' went to ' ~ errors.relation ~ '.') %}
    {% endif %}
{% endmacro %}

{% macro vault_quarantine_conflicts(table, load, chain) %}
    {% set conflicts %}
select
    {{ table.load_date }},
    {{ table.record_source }},
    _vault_hashes as key_hashes,
    {{ vault_message('key {} has rows that contradict each other, or belong to a set with a bad row.', ['_vault_key']) }} as reason,
    {{ vault_row_as_json(table, ['_vault_key'] + table.columns | reject('in', (table.hashdiff, table.member_no)) | list) }} as source_row
from ({{ vault_rejected_versions(table, load) if table.history else vault_rejected_relationships(table, load) }}) as rejected
    {% endset %}
    {% do vault_quarantine(vault_table(table.errors), vault_with(chain.ctes, [conflicts])) %}
{% endmacro %}

{% macro vault_row_as_json(table, columns, prefix='') %}
    {% set fields = {} %}
    {% for column in columns %}
        {% set type, value = table.types.get(column), prefix ~ vault_name(column) %}
        {% do fields.update({column: vault_value_text(value, type, vault_settings().row_recipe) if type in ('binary', 'timestamp') else value}) %}
    {% endfor %}
    {{ return(vault_sql('json', vault_struct(fields))) }}
{% endmacro %}

{# Lets an erasure find a key's rows in an error table, and among the withdrawn rows. #}
{% macro vault_key_hashes(columns, prefix='') %}
    {{ return("concat_ws(' ', " ~ vault_each(vault_hash_text(prefix ~ '{}'), columns, ', ') ~ ')' if columns else "''") }}
{% endmacro %}
