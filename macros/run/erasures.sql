{#  Keys whose personal data was erased stay in a table of their own, by hash, so that no later load
    brings the data back. Until the first erasure the table does not exist, and none of this costs anything. #}

{% macro vault_erasures() %}
    {{ return(vault_relation('vault_ledger').replace_path(identifier='vault_erasures')) }}
{% endmacro %}

{% macro vault_open_erasures() %}
    {% do vault_create_own_table(vault_erasures(), 'hub string, erased_key string, erased_at timestamp') %}
{% endmacro %}

{# A condition on rows whose owners are given as {hash key column: hub}; none if no row can have been erased. #}
{% macro vault_is_erased(owners, prefix='') %}
    {% if not owners or not vault_find(vault_erasures()) %}{{ return(none) }}{% endif %}
    {% set tests = [] %}
    {% for column, hub in owners.items() %}
        {% do tests.append(
            vault_hash_text(vault_name(prefix ~ column)) ~ ' in (select erased_key from ' ~ vault_erasures() ~ ' where hub = ' ~ vault_text(hub) ~ ')'
        ) %}
    {% endfor %}
    {{ return('(' ~ tests | join(' or ') ~ ')') }}
{% endmacro %}

{# A key column's name among a table's `types`. It may have been renamed since the table was written, but has kept its place. #}
{% macro vault_stored_name(column, types, place=0) %}
    {{ return(column | lower if column | lower in types else (types | list)[place]) }}
{% endmacro %}

{# A stored hash as the text that `vault_erasures` has. `types` are the relation's own, since a copy may be of another recipe. #}
{% macro vault_stored_hash_text(column, types, prefix='') %}
    {% set name = prefix ~ vault_quote(column) %}
    {{ return('lower(' ~ ('hex(' ~ name ~ ')' if types[column | lower] | lower in ('blob', 'binary') else name) ~ ')') }}
{% endmacro %}

{% macro vault_erased_keys(parent) %}
    {{ return('(select distinct erased_key from ' ~ vault_erasures() ~ ' where hub = ' ~ vault_text(parent) ~ ')') }}
{% endmacro %}

{#  Blanks columns in the rows whose `key` is an erased key of `parent`, and returns how many held a value.
    `also` has the SQL for other columns of those rows, and `erased` is a query for other keys than the erased ones. #}
{% macro vault_blank(relation, types, key, parent, columns, also={}, erased=none) %}
    {% set erased = erased or vault_erased_keys(parent) %}
    {% set is_erased = vault_stored_hash_text(key, types, 'stored.') ~ ' = erased_key' %}
    {% set has_value = '(' ~ vault_each('stored.{} is not null', columns, ' or ') ~ ')' %}
    {% set blanks = [vault_each('{} = null', columns, ', ')] %}
    {% for column, value in also.items() %}{% do blanks.append(vault_name(column) ~ ' = ' ~ value) %}{% endfor %}
    {% set count = vault_count('select 1 from ' ~ relation ~ ' as stored semi join ' ~ erased ~ ' as erased on ' ~ is_erased ~ ' where ' ~ has_value) if columns else 0 %}
    {% do vault_execute(
        'merge into ' ~ relation ~ ' as stored using ' ~ erased ~ ' as erased on ' ~ is_erased
        ~ ' when matched and ' ~ has_value ~ ' then update set ' ~ blanks | join(', ')
    ) if count %}
    {{ return(count) }}
{% endmacro %}

{# Blanks columns in the rows whose `key_hashes` hold an erased key of these hubs, or of any. Returns how many. #}
{% macro vault_blank_by_key_hashes(relation, columns, condition='true', hubs=none) %}
    {% set names, has_value = [], '(' ~ vault_each('{} is not null', columns, ' or ') ~ ') and ' ~ condition %}
    {% for hub in hubs or [] %}{% do names.append(vault_text(hub)) %}{% endfor %}
    {% set rows = relation ~ ' as holder semi join ' ~ vault_erasures() ~ ' on instr(key_hashes, erased_key) > 0' ~ (' and hub in (' ~ names | join(', ') ~ ')' if hubs else '') ~ ' where ' ~ has_value %}
    {% set count = vault_count('select 1 from ' ~ rows) %}
    {% do vault_execute(
        'merge into ' ~ relation ~ ' as stored using (select distinct key_hashes as erased_hashes from ' ~ rows ~ ') as erased on stored.key_hashes = erased_hashes'
        ~ ' when matched and ' ~ has_value ~ ' then update set ' ~ vault_each('{} = null', columns, ', ')
    ) if count %}
    {{ return(count) }}
{% endmacro %}

{# Blanks erased keys in an error table, a cached stage or a mart, or in a copy of one. `unknown` columns go with each of its scrubs. #}
{% macro vault_scrub(table, relation, unknown=[]) %}
    {% if not table.scrubs or not vault_find(vault_erasures()) %}{{ return(0) }}{% endif %}
    {% if table.kind == 'errors' %}{{ return(vault_blank_by_key_hashes(relation, ['reason', 'source_row'])) }}{% endif %}
    {% set types, counts = vault_describe(relation), [0] %}
    {# `bad_row` may quote the value, but without its mark the row would be loaded. #}
    {% set also = {'bad_row': "case when bad_row is not null then 'erased' end"} if table.kind == 'stage' and 'bad_row' in types else {} %}
    {% for scrub in table.scrubs %}
        {% set columns = (scrub.columns | list + unknown + (['source_row'] if also else [])) | map('lower') | unique | select('in', types) | list %}
        {% for key, hub in scrub.get('owners', {}).items() if key | lower in types %}{% do counts.append(vault_blank(relation, types, key, hub, columns, also)) %}{% endfor %}
    {% endfor %}
    {{ return(counts | max) }}
{% endmacro %}

{#  What an erasure must know of a table, also once the table or a column has left the model; none if it never held personal data.
    `personal` says of each column that it has ever had whether it is, and `columns` are those that it has now. #}
{% macro vault_privacy(table, before) %}
    {% if not table.scrubs and not before %}{{ return(none) }}{% endif %}
    {% set personal, scrubs = dict(before.personal if before else {}), vault_copied(table.get('scrubs', [])) %}
    {% for column in table.types %}
        {% set is_marked = column in table.personal and (column in table.payload or column in table.retired or column in table.get('inputs', [])) %}
        {% do personal.update({column | lower: is_marked or (column in table.retired and personal.get(column | lower, false))}) %}
    {% endfor %}
    {{ return({
        'kind': table.kind, 'place': [table.relation.database, table.relation.schema, table.relation.identifier], 'personal': personal,
        'hashdiff': table.hashdiff, 'key': table.primary_key[0] | lower, 'columns': table.types | map('lower') | list,
        'parent': table.parents[0][0] if table.kind == 'satellite' else table.name,
        'scrubs': scrubs or (before.scrubs if before else []),
    }) }}
{% endmacro %}
