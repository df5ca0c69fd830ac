{# The expressions of dimensions and facts. #}

{#  The surrogate key of a version, from its hub's hash key and when it begins. `since` is NULL for a key's first version,
    which so keeps its key when earlier history arrives. The ghost's is the zero key. #}
{% macro vault_version_key(hash_key, since) %}
    {% set text = vault_join([vault_hash_text(hash_key), 'cast(' ~ vault_sql('micros', since) ~ ' as string)'], '||') %}
    {{ return(vault_indent(vault_case([[hash_key ~ ' = ' ~ vault_zero_key(), hash_key]], vault_digest(text)), 8)) }}
{% endmacro %}

{# When a first version begins: in 1900, since many clients cannot show the year 1, unless it has ended by then. #}
{% macro vault_first_begin(end) %}
    {% set usual = vault_sentinel('timestamp') %}
    {{ return(vault_indent(vault_case([[end ~ ' <= ' ~ usual, vault_instant(vault_start_of_time())]], usual), 8)) }}
{% endmacro %}

{# A moment's day in UTC as yyyymmdd, or 0 unless it lies between a calendar's first and last day. #}
{% macro vault_day_key(value, type, first, last) %}
    {% set day = value if type == 'date' else 'cast(' ~ (vault_sql('instant_wall_clock', value) if type == 'timestamp' else value) ~ ' as date)' %}
    {% set number = 'cast(year(' ~ day ~ ') * 10000 + month(' ~ day ~ ') * 100 + day(' ~ day ~ ') as int)' %}
    {{ return(vault_indent(vault_case([[day ~ " between date '" ~ first ~ "' and date '" ~ last ~ "'", number]], '0'), 8)) }}
{% endmacro %}

{# A column as a reference stores its key. One that does not fit the key's type is NULL, and finds nothing. #}
{% macro vault_code(column, type, key_type, case_sensitive=false, is_part=false) %}
    {% if key_type != 'string' %}{{ return(vault_name(column) if type == key_type else vault_cast(column, key_type, none, type == 'string')) }}{% endif %}
    {% set code = vault_key_part(vault_name(column), type, case_sensitive) %}
    {{ return('coalesce(' ~ code ~ ", '')" if is_part else code) }}
{% endmacro %}
