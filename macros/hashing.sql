{# Hash keys and hashdiffs. The recipe is data, in vault_settings(). #}

{# The text of a value, the same on every engine, in every time zone and ANSI mode. #}
{% macro vault_value_text(value, type, recipe, depth=0) %}
    {% if type == 'string' %}
        {{ return(value) }}
    {% elif type.startswith('decimal') %}
        {# Unlike cast, try_cast never writes an exponent. DuckDB leaves the 0 out of 0.5 in a decimal(2,2). #}
        {% set digits, scale = vault_digits(type) %}
        {% set text = 'try_cast(' ~ value ~ ' as string)' %}
        {% set text = "replace(replace(" ~ text ~ ", '0.', '.'), '.', '0.')" if digits == 0 else text %}
        {{ return("trim(trailing '.' from trim(trailing '0' from " ~ text ~ '))' if scale and not recipe.engine_text else text) }}
    {% elif recipe.engine_text %}
        {{ return('cast(' ~ value ~ ' as string)') }}
    {% elif type.startswith('timestamp') %}
        {{ return('cast(' ~ vault_sql('micros', vault_as_instant(value, type)) ~ ' as string)') }}
    {% elif type == 'binary' %}
        {{ return('hex(' ~ value ~ ')') }}
    {% elif type == 'variant' %}
        {{ return('case when ' ~ value ~ ' is not null then ' ~ vault_sql('variant_json', value) ~ ' end') }}
    {% elif '<' in type %}
        {{ return(vault_nested_text(value, type, recipe, depth)) }}
    {% endif %}
    {{ return('cast(' ~ value ~ ' as string)') }}
{% endmacro %}

{# Each member, escaped and followed by a bar. A map's entries are sorted. #}
{% macro vault_nested_text(value, type, recipe, depth) %}
    {% set kind, members = vault_nested_type(type) %}
    {% set item, pieces = '_vault_item_' ~ depth, [] %}
    {% for name, member_type in members %}
        {% set member = item if kind == 'array' else (value if kind == 'struct' else item) ~ '.' ~ vault_quote(name) %}
        {% set text = vault_escape(vault_value_text(member, member_type, recipe, depth + 1), recipe.escapes) %}
        {% do pieces.append('coalesce(' ~ text ~ ', ' ~ vault_text('\\N') ~ ") || '|'") %}
    {% endfor %}
    {% set text = pieces | join(' || ') %}
    {% if kind == 'array' %}
        {% set text = vault_sql('joined', vault_sql('each', value, item, text), "''") %}
    {% elif kind == 'map' %}
        {% set text = vault_sql('joined', 'array_sort(' ~ vault_sql('each', 'map_entries(' ~ value ~ ')', item, text) ~ ')', "''") %}
    {% endif %}
    {{ return('case when ' ~ value ~ ' is not null then ' ~ text ~ ' end') }}
{% endmacro %}

{% macro vault_escape(text, escapes) %}
    {% if not escapes %}{{ return(text) }}{% endif %}
    {% set old, new = escapes[-1] %}
    {{ return('replace(' ~ vault_escape(text, escapes[:-1]) ~ ', ' ~ vault_text(old) ~ ', ' ~ vault_text(new) ~ ')') }}
{% endmacro %}

{% macro vault_trim(text) %}
    {{ return('trim(both ' ~ vault_text(vault_settings().recipe.trim) ~ ' from ' ~ text ~ ')') }}
{% endmacro %}

{# By Unicode's full mapping. `whole` is a text that holds this one, and is cheaper to look at. #}
{% macro vault_upper(text, whole=none) %}
    {{ return('upper(' ~ text ~ ')' if vault_on_databricks() else vault_full_upper(text, whole or text).replace('\r', '') | trim) }}
{% endmacro %}

{# An untyped key as hubs store and hash it: trimmed, upper-cased, and NULL if blank. #}
{% macro vault_key_part(value, type='string', case_sensitive=false) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set recipe = vault_settings().recipe %}
    {% set trimmed = vault_trim(value) if type == 'string' else vault_value_text(value, type, recipe) %}
    {% set has_letters = type in ('string', 'boolean') %}
    {% set text = vault_upper(trimmed, value if type == 'string' else none) if has_letters and recipe.upper_case_keys and not case_sensitive else trimmed %}
    {% if type != 'string' or not recipe.blank_is_null %}{{ return(vault_indent(text, 8)) }}{% endif %}
    {# Spark works a key out once more to filter on it. In this form, the filter mostly needs only the first comparison. #}
    {{ return(vault_indent(vault_case([[value ~ " between '!' and '~' or " ~ trimmed ~ " <> ''", 'coalesce(' ~ text ~ ", '')"]]), 8)) }}
{% endmacro %}

{# What is hashed for a key: its parts, given as [column, type] pairs, escaped and joined. NULL if all are. #}
{% macro vault_key_text(parts, separator=none, width=none) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set recipe = vault_settings().recipe %}
    {% set escapes, texts, pieces, columns = [], [], [], [] %}
    {% for old, new in recipe.escapes %}{% do escapes.append([old, new | upper if recipe.upper_case_keys else new]) %}{% endfor %}
    {% for mark in (separator or '') | unique if mark != '|' %}{% do escapes.append([mark, '\\' ~ mark]) %}{% endfor %}
    {% for column, type in parts %}
        {% set value = vault_name(column) %}
        {% set text = vault_key_part(value, type) if type == 'boolean' else vault_value_text(value, type, recipe) %}
        {% do columns.append(value ~ ' is not null') %}
        {% do texts.append(vault_enclose(vault_escape(text, escapes) if type == 'string' or separator else text, recipe)) %}
        {% do pieces.append('coalesce(' ~ texts[-1] ~ ', ' ~ vault_text(recipe.null_token) ~ ')') %}
    {% endfor %}
    {% set text = vault_strip(texts[0] if texts | length == 1 else
        vault_case([[columns | join(' or '), vault_join(pieces, separator or recipe.separator)]]), recipe
    ) %}
    {% if width %}
        {% set too_long = vault_message("the key '{}' is longer than its integration key's width of " ~ width ~ '.', [text]) %}
        {{ return(vault_case([['length(' ~ text ~ ') > ' ~ width, vault_sql('fail', too_long)]], 'rpad(' ~ text ~ ', ' ~ width ~ ", ' ')")) }}
    {% endif %}
    {{ return(text) }}
{% endmacro %}

{% macro vault_hash_key(parts, separator=none, width=none) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {{ return(vault_indent(vault_call('coalesce', [vault_digest(vault_key_text(parts, separator, width)), vault_zero_key()]), 8)) }}
{% endmacro %}

{#  The hash of a payload, given as {column: type}. `names` holds the first names of renamed columns, and `values`
    other SQL to take a column's value from. Where the column `deleted` is true, it is the zero key. #}
{% macro vault_hashdiff(payload, names={}, values={}, deleted=none, recipe=none) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set recipe = recipe or vault_settings().recipe %}
    {% set named = [] %}
    {% for column, type in payload.items() %}{% do named.append([names.get(column, column).lower(), values.get(column) or vault_name(column), type]) %}{% endfor %}
    {{ return(vault_hash_of_values(named | sort(attribute='0', case_sensitive=true) if recipe.sorted_payload else named, deleted, recipe)) }}
{% endmacro %}

{# The hashdiff of a satellite with `hashed`: of these [column, type] pairs, in this order. #}
{% macro vault_hashdiff_of(columns, deleted=none) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set named = [] %}
    {% for column, type in columns %}{% do named.append([column, vault_name(column), type]) %}{% endfor %}
    {{ return(vault_hash_of_values(named, deleted, vault_settings().recipe)) }}
{% endmacro %}

{% macro vault_hash_of_values(named, deleted, recipe) %}
    {% set pieces, present = [], [] %}
    {% for name, value, type in named %}
        {% set text = vault_value_text(value, type, recipe) %}
        {% set text = vault_trim(text) if recipe.trim_payload else text %}
        {% set text = vault_escape(text, recipe.escapes) if type == 'string' or vault_is_nested(type) else text %}
        {% set text = vault_upper(text) if recipe.upper_case_payload else text %}
        {% if recipe.named_payload %}
            {% do pieces.append(vault_text(name ~ '=') ~ ' || ' ~ text) %}
        {% else %}
            {% set text = 'nullif(' ~ text ~ ", '')" if recipe.blank_is_null else vault_enclose(text, recipe) %}
            {% do pieces.append('coalesce(' ~ text ~ ', ' ~ vault_text(recipe.null_token) ~ ')') %}
        {% endif %}
        {% do present.append(value ~ ' is not null') %}
    {% endfor %}
    {% set hash = vault_digest(vault_strip(vault_join(pieces, recipe.separator), recipe), recipe) %}
    {% set hash = vault_case([[present | join(' or '), hash]], vault_zero_key()) if recipe.empty_payload_is_zero and present else hash %}
    {{ return(vault_indent(vault_case([[deleted, vault_zero_key()]], hash) if deleted else hash, 4)) }}
{% endmacro %}

{# Tells rows apart by every byte, whatever recipe the vault's own hashes follow. #}
{% macro vault_row_hash(columns, values={}) %}
    {{ return(vault_hashdiff(columns, values=values, recipe=vault_settings().row_recipe)) }}
{% endmacro %}

{# An aggregate: the hash of a multi-active set, from the hashdiffs of its distinct rows. #}
{% macro vault_set_hashdiff(hashdiff) %}
    {% set texts = 'array_sort(array_agg(' ~ vault_hash_text(hashdiff) ~ '))' %}
    {{ return(vault_digest(vault_sql('joined', texts, "'||'"))) }}
{% endmacro %}

{% macro vault_hash_text(hash) %}
    {{ return('lower(' ~ ('hex(' ~ hash ~ ')' if vault_settings().recipe.storage == 'binary' else hash) ~ ')') }}
{% endmacro %}

{% macro vault_digest(text, recipe=none) %}
    {% set recipe = recipe or vault_settings().recipe %}
    {% set hex = vault_sql(recipe.algorithm, text) %}
    {{ return('unhex(' ~ hex ~ ')' if recipe.storage == 'binary' else 'upper(' ~ hex ~ ')' if recipe.upper_hex else hex) }}
{% endmacro %}

{# Leaves NULL pieces out. #}
{% macro vault_join(pieces, separator) %}
    {{ return(vault_call('concat_ws', [vault_text(separator)] + pieces) if pieces else "''") }}
{% endmacro %}

{% macro vault_enclose(text, recipe) %}
    {{ return(vault_text(recipe.quote) ~ ' || ' ~ text ~ ' || ' ~ vault_text(recipe.quote) if recipe.quote else text) }}
{% endmacro %}

{% macro vault_strip(text, recipe) %}
    {{ return('translate(' ~ text ~ ', ' ~ vault_text(recipe.removed) ~ ", '')" if recipe.removed else text) }}
{% endmacro %}
