{# A table that was out of the model while the others were rehashed has no mark, so the warehouse must say which hashes it holds. #}

{% macro vault_rehash_marks() %}
    {% set cache = vault_cache('rehashes') %}
    {% set marks = cache.get('marks') %}
    {% if marks is none %}
        {% set marks = [] %}
        {% for name in vault_models('hub', 'link') if vault_meta(name).rehash %}{% do marks.append(vault_meta(name).rehash) %}{% endfor %}
        {% set marks = cache.setdefault('marks', vault_checksum(marks | unique | sort | list) if marks else '') %}
    {% endif %}
    {{ return(marks) }}
{% endmacro %}

{# It sends a statement only at a table's first load after a rehash of others. #}
{% macro vault_has_missed_rehash(table, stored) %}
    {% if not table.is_hashed or stored.is_blank or stored.state.get('rehashes', '') == vault_rehash_marks() or not vault_rehash_marks() %}{{ return(false) }}{% endif %}
    {% for name, _ in table.parents %}
        {% set parent = vault_table(name) %}
        {% if parent.rehash and vault_find_table(parent) and vault_entry(parent).state.get('rehash') != parent.rehash %}{{ return(true) }}{% endif %}
    {% endfor %}
    {{ return(vault_fits_no_parent(table, stored.relation)) }}
{% endmacro %}

{# Whether none of a table's hashes are today's: those of its parents, or for a hub those of its business key. #}
{% macro vault_fits_no_parent(table, relation, parents={}) %}
    {% set types, found = vault_describe(relation), [] %}
    {% set key = vault_stored_name(table.key[0], types) %}
    {% set rows = 'select 1 from ' ~ relation ~ ' as stored' %}
    {% set is_real = ' where not ' ~ vault_is_old_zero(key, types) %}
    {% if table.kind == 'hub' and not vault_key_columns(table) | map('first') | map('lower') | reject('in', types) | list %}
        {% do found.append(rows ~ is_real ~ ' and ' ~ vault_stored_hash_text(key, types) ~ ' = ' ~ vault_hash_text(vault_hash_key(vault_key_columns(table), table.separator, table.width))) %}
    {% endif %}
    {% for name, columns in table.parents %}
        {% set parent, column = vault_table(name), key if table.history else columns[0] %}
        {% set held = parents.get(name) or vault_find(parent.relation) %}
        {% if held and column | lower in types and vault_count(held) > 1 %}
            {% set hashes = '(select ' ~ vault_stored_hash_text(parent.key[0], vault_describe(held)) ~ ' as _vault_hash from ' ~ held ~ ') as parent' %}
            {% do found.append(rows ~ ' semi join ' ~ hashes ~ ' on _vault_hash = ' ~ vault_stored_hash_text(column, types, 'stored.') ~ ' where not ' ~ vault_is_old_zero(column, types)) %}
        {% endif %}
    {% endfor %}
    {% for query in found if not vault_count(query ~ ' limit 1') %}{{ return(vault_count(rows ~ is_real ~ ' limit 1') > 0) }}{% endfor %}
    {{ return(false) }}
{% endmacro %}
