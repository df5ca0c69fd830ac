{# Names, texts, moments and types, written so that they mean the same on each engine. #}

{% macro vault_quote(name) %}
    {% set mark = '"' if target.type == 'duckdb' else '`' %}
    {{ return(mark ~ name.replace(mark, mark ~ mark) ~ mark) }}
{% endmacro %}

{% macro vault_quoted(names, prefix='') %}
    {% set quoted = [] %}
    {% for name in names %}{% do quoted.append(prefix ~ vault_quote(name)) %}{% endfor %}
    {{ return(quoted | join(', ')) }}
{% endmacro %}

{# Spark reads backslashes in a literal, and fills in ${...} from its configuration. #}
{% macro vault_text(text) %}
    {% if target.type == 'duckdb' %}
        {{ return("'" ~ text.replace("'", "''") ~ "'") }}
    {% endif %}
    {% set escaped = text.replace('\\', '\\\\').replace("'", "\\'").replace('${', '$\\{') %}
    {{ return("'" ~ escaped.replace('\n', '\\n').replace('\r', '\\r').replace('\t', '\\t') ~ "'") }}
{% endmacro %}

{# Inside macros, a moment is a whole number of microseconds since 1970 UTC. #}
{% macro vault_datetime(micros) %}
    {{ return(modules.datetime.datetime(1970, 1, 1) + modules.datetime.timedelta(microseconds=micros)) }}
{% endmacro %}

{% macro vault_micros(moment) %}
    {% set in_utc = moment.replace(tzinfo=none) - (moment.utcoffset() or modules.datetime.timedelta()) %}
    {{ return((in_utc - vault_datetime(0)) // modules.datetime.timedelta(microseconds=1)) }}
{% endmacro %}

{% macro vault_instant(micros) %}
    {{ return(vault_sql('instant', vault_datetime(micros))) }}
{% endmacro %}

{% macro vault_start_of_time() %}
    {{ return(-62135596800000000) }}
{% endmacro %}

{% macro vault_end_of_time() %}
    {{ return(vault_sql('instant', '9999-12-31 00:00:00')) }}
{% endmacro %}

{# The model's types are Databricks'. DuckDB knows the simple ones by the same names. #}
{% macro vault_type(type) %}
    {% if target.type != 'duckdb' %}
        {{ return(type) }}
    {% elif '<' not in type %}
        {{ return('timestamp' if type == 'timestamp_ntz' else type) }}
    {% endif %}
    {% set kind, members = vault_nested_type(type) %}
    {% set written = [] %}
    {% for name, member_type in members %}
        {% do written.append((vault_quote(name) ~ ' ' if kind == 'struct' else '') ~ vault_type(member_type)) %}
    {% endfor %}
    {{ return(written[0] ~ '[]' if kind == 'array' else kind ~ '(' ~ written | join(', ') ~ ')') }}
{% endmacro %}

{% macro vault_is_nested(type) %}
    {{ return('<' in type or type == 'variant') }}
{% endmacro %}

{# Splits `map<string, int>` into 'map' and [['key', 'string'], ['value', 'int']]. #}
{% macro vault_nested_type(type) %}
    {% set kind, _, inner = type[:-1].partition('<') %}
    {% set members, pending = [], [] %}
    {% for piece in inner.split(', ') %}
        {% do pending.append(piece) %}
        {% set member = pending | join(', ') %}
        {% if member.count('<') == member.count('>') %}
            {% do members.append(member[1:].split('`: ', 1) if kind == 'struct' else [['key', 'value'][members | length], member]) %}
            {% do pending.clear() %}
        {% endif %}
    {% endfor %}
    {{ return([kind, members]) }}
{% endmacro %}

{# What typeof() and `describe` call a simple type. #}
{% macro vault_engine_type(type) %}
    {% set renamed = {'string': 'varchar', 'int': 'integer', 'binary': 'blob', 'timestamp_ntz': 'timestamp'} %}
    {{ return(renamed.get(type, type) | upper if target.type == 'duckdb' else type) }}
{% endmacro %}

{% macro vault_null(type) %}
    {{ return('cast(null as ' ~ vault_type(type) ~ ')') }}
{% endmacro %}

{% macro vault_struct(fields) %}
    {% set written = [] %}
    {% for name, value in fields.items() %}{% do written.append(vault_sql('field', vault_quote(name), value)) %}{% endfor %}
    {{ return(vault_sql('struct', written | join(', '))) }}
{% endmacro %}

{# A text for people: each {} in `message` is filled with the value of one SQL expression. #}
{% macro vault_message(message, values=[]) %}
    {% set pieces = [] %}
    {% for piece in message.split('{}', values | length) %}
        {% do pieces.append(vault_text(piece)) %}
        {% if not loop.last %}
            {% do pieces.append("coalesce(cast(" ~ values[loop.index0] ~ " as string), 'NULL')") %}
        {% endif %}
    {% endfor %}
    {{ return('concat(' ~ pieces | join(', ') ~ ')') }}
{% endmacro %}

{# A filter that holds for every row, or else stops the statement before it has written anything. #}
{% macro vault_assert_not(condition, message) %}
    {{ return('case when ' ~ condition ~ ' then ' ~ vault_sql('fail', message) ~ ' else true end') }}
{% endmacro %}

{# Picks results[n], where n bounds are at or below `value`, by halving. #}
{% macro vault_bisect(value, bounds, results) %}
    {% if not bounds %}
        {{ return(results[0]) }}
    {% endif %}
    {% set middle = bounds | length // 2 %}
    {{ return(
        'case when ' ~ value ~ ' < ' ~ bounds[middle]
        ~ ' then ' ~ vault_bisect(value, bounds[:middle], results[:middle + 1])
        ~ ' else ' ~ vault_bisect(value, bounds[middle + 1:], results[middle + 1:]) ~ ' end'
    ) }}
{% endmacro %}

{% macro vault_within(date, ranges) %}
    {% set tests = [] %}
    {% for first, last in ranges %}
        {% do tests.append(date ~ ' between ' ~ vault_instant(first) ~ ' and ' ~ vault_instant(last)) %}
    {% endfor %}
    {{ return('(' ~ tests | join(' or ') ~ ')' if tests else 'false') }}
{% endmacro %}
