{# Adds rejected rows to an error table, each once, and warns of them. #}
{% macro vault_quarantine(name, rows) %}
    {% set errors, names = vault_relation(name), vault_settings() %}
    {% if not vault_existing(name) and name != model.name %}
        {% do vault_fail(model.name ~ ' needs its error table ' ~ name ~ '. Run them together.') %}
    {% endif %}
    {% set hash = vault_row_hash({'source_row': 'string', '_vault_date': 'timestamp'}, {'_vault_date': names.load_date}) %}
    {% set unseen %}
        from (select distinct {{ hash }} as row_hash, {{ names.load_date }}, {{ names.record_source }}, key_hashes, reason, source_row from {{ rows }}) as rejected
        anti join (select row_hash from {{ errors }} where rejected_by = {{ vault_text(model.name) }}) as known using (row_hash)
        qualify row_number() over (partition by row_hash order by {{ names.record_source }}, reason) = 1
    {% endset %}
    {% set count = vault_count('select row_hash ' ~ unseen) %}
    {% if count %}
        {% set columns = 'row_hash, ' ~ names.load_date ~ ', ' ~ names.record_source ~ ', key_hashes, reason, source_row' %}
        {% do vault_execute('insert into ' ~ errors ~ ' (rejected_by, ' ~ columns ~ ') select ' ~ vault_text(model.name) ~ ', ' ~ columns ~ ' ' ~ unseen) %}
        {% do vault_scrub(name) %}
        {% do vault_commit() %}
        {% do exceptions.warn(model.name ~ ': ' ~ count ~ ' bad row' ~ ('s' if count > 1) ~ ' went to ' ~ errors ~ '.') %}
    {% endif %}
{% endmacro %}

{# The rows that a load's SQL has marked as conflicting, in the shape of an error table. #}
{% macro vault_conflicting_rows(rows, columns) %}
    {% set facts, names, fields = vault_facts(), vault_settings(), {'_vault_key': '_vault_key'} %}
    {% for column in columns if column not in facts.get('derived', []) %}
        {% set type = model.columns[column].data_type %}
        {% do fields.update({column: vault_value_text(vault_quote(column), type, names.row_recipe) if type in ('binary', 'timestamp') else vault_quote(column)}) %}
    {% endfor %}
    (
        select
            {{ names.load_date }},
            {{ names.record_source }},
            _vault_hashes as key_hashes,
            {{ vault_message('key {} has rows that contradict each other, or belong to a set with a bad row.', ['_vault_key']) }} as reason,
            {{ vault_sql('json', vault_struct(fields)) }} as source_row
        from {{ rows }}
        where _vault_action = 'reject'
    ) as conflicts
{% endmacro %}

{# Lets an erasure find a key's rows in an error table. #}
{% macro vault_key_hashes(columns) %}
    {% set texts = [] %}
    {% for column in columns %}{% do texts.append(vault_hash_text(vault_quote(column))) %}{% endfor %}
    {{ return("concat_ws(' ', " ~ texts | join(', ') ~ ')' if texts else "''") }}
{% endmacro %}

{# A source row as JSON, with each value as it was delivered. #}
{% macro vault_row_json(columns) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set fields = {} %}
    {% for column in columns %}{% do fields.update({column: vault_quote(column)}) %}{% endfor %}
    {{ return(vault_sql('json', vault_struct(fields))) }}
{% endmacro %}
