{#
    Casts that lose nothing. Engines round 1.5 to an int, cut the time off a date, and read a
    timestamp in the session's zone, all in silence. typeof() is known before any row is read,
    so a column that already has its type costs nothing here.
#}

{#
    The column as `type`. A value that does not fit stops the load, or is NULL if `feed` is not given.
    `found` is the answer of `vault_source_types`.
#}
{% macro vault_cast(column, type, feed=none, is_key=false, found={}) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set value = vault_cast_input(column, is_key) %}
    {% if type == 'string' %}
        {# A mere cast would keep the source's collation, under which different keys can be equal. #}
        {{ return(vault_sql('plain_text', value)) }}
    {% endif %}
    {% set cast = vault_conversion(value, type) %}
    {% if found.get(column | lower) == vault_engine_type(type) and not vault_is_nested(type) %}
        {% set refusal = vault_sql('fail', vault_text('The type of column ' ~ column ~ ' has changed. Run ' ~ model.name ~ ' again.')) %}
        {{ return('case when ' ~ cast.is_exact ~ ' then ' ~ cast.exact ~ ' else ' ~ refusal ~ ' end') }}
    {% endif %}
    {% set refusal = ' when ' ~ value ~ ' is not null then ' ~ vault_sql('fail', vault_message(
        feed ~ ": {} Mend the value, change the type, or set on_bad_rows: quarantine.", [vault_misfit_message(column, type)]
    )) if feed else '' %}
    {{ return(
        'case when ' ~ cast.is_exact ~ ' then ' ~ cast.exact ~ ' when ' ~ cast.fits ~ ' then ' ~ cast.converted ~ refusal ~ ' end'
    ) }}
{% endmacro %}

{#
    The types that a stage's source has now, if it can be asked. Conversions that no row needs still take time to plan,
    in each statement that reads the stage, so a stage with many of them asks first and leaves those out.
#}
{% macro vault_source_types(rows) %}
    {# A hook may be what makes the source, and an ephemeral model exists only inside the stage's own SQL. #}
    {% set can_ask = vault_is_loading() and not vault_is_left_out(vault_facts().feed) and not model.config['pre-hook'] and '__dbt__cte__' not in rows %}
    {{ return(vault_describe('(' ~ rows ~ ')', 'query') if can_ask else {}) }}
{% endmacro %}

{# A filter that holds unless a default collation makes different texts equal. It is decided before any row is read. #}
{% macro vault_texts_are_exact() %}
    {% if not execute %}{{ return('') }}{% endif %}
    {{ return(vault_assert_not(
        "'e' = 'E' or 'e' = 'e ' or 'e' = '\u00e9' or '\u00e9' = 'e\u0301'",
        vault_text(model.name ~ ': the default collation here can make different keys equal. Give the schema a binary one (UTF8_BINARY).')
    )) }}
{% endmacro %}

{# Why the first of these columns does not fit its type, or NULL if all do. #}
{% macro vault_misfit(types, is_key=false, found={}) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set reasons = [] %}
    {% for column, type in types if type != 'string' %}
        {% do reasons.append(
            'when ' ~ vault_cast_input(column, is_key) ~ ' is not null and ' ~ vault_cast(column, type, none, is_key, found) ~ ' is null'
            ~ ' then ' ~ vault_misfit_message(column, type)
        ) %}
    {% endfor %}
    {{ return('case ' ~ reasons | join(' ') ~ ' end' if reasons else vault_null('string')) }}
{% endmacro %}

{% macro vault_misfit_message(column, type) %}
    {{ return(vault_message("the value '{}' of column " ~ column ~ ' does not fit ' ~ type ~ '.', [vault_quote(column)])) }}
{% endmacro %}

{# A key that arrives as text is trimmed before it is cast, and a blank one is missing. #}
{% macro vault_cast_input(column, is_key) %}
    {{ return("nullif(" ~ vault_trim(vault_quote(column)) ~ ", '')" if is_key else vault_quote(column)) }}
{% endmacro %}

{% macro vault_conversion(value, type) %}
    {% set engine_type = vault_type(type) %}
    {% set text = 'try_cast(' ~ value ~ ' as string)' %}
    {% set cast = {
        'is_exact': 'typeof(' ~ value ~ ") = '" ~ vault_engine_type(type) ~ "'",
        'exact': 'try_cast(' ~ value ~ ' as ' ~ engine_type ~ ')',
        'converted': 'try_cast(' ~ text ~ ' as ' ~ engine_type ~ ')',
    } %}
    {% if vault_is_nested(type) %}
        {% set comparable = 'map<' not in type and 'variant' not in type %}
        {% do cast.update(is_exact=cast.exact ~ ' = ' ~ value if comparable else 'true', fits='false', converted=cast.exact) %}
        {% do cast.update({} if comparable else {'exact': 'cast(' ~ value ~ ' as ' ~ engine_type ~ ')'}) %}
    {% elif type == 'binary' %}
        {% do cast.update(converted=vault_sql('bytes', text), fits=text ~ ' is not null') %}
    {% elif type == 'boolean' %}
        {% do cast.update(fits=cast.converted ~ ' is not null') %}
    {% elif type in ('date', 'timestamp', 'timestamp_ntz') %}
        {% do cast.update(vault_moment_conversion(value, text, type)) %}
    {% elif type in ('float', 'double') %}
        {% set kept = 'cast(' ~ cast.converted ~ ' as string)' %}
        {% do cast.update(fits=
            cast.converted ~ ' is not null'
            ~ ' and try_cast(' ~ kept ~ ' as decimal(38,15)) is not distinct from try_cast(' ~ text ~ ' as decimal(38,15))'
            ~ ' and (lower(' ~ kept ~ ") not like '%inf%' or lower(" ~ text ~ ") like '%inf%')"
        ) %}
    {% else %}
        {% do cast.update(vault_number_conversion(value, text, type)) %}
    {% endif %}
    {{ return(cast) }}
{% endmacro %}

{% macro vault_number_conversion(value, text, type) %}
    {% set integers = ['tinyint', 'smallint', 'int', 'bigint'] %}
    {% set digits, scale = vault_digits(type) %}
    {% set exact_types = [vault_engine_type(type)] %}
    {% for integer in integers if vault_digits(integer)[0] <= digits and integer != type %}
        {% do exact_types.append(vault_engine_type(integer)) %}
    {% endfor %}
    {% set converted = 'try_cast(try_cast(' ~ text ~ ' as decimal(38,' ~ scale ~ ')) as ' ~ type ~ ')' %}
    {% set excess_digits = vault_sql('matches', text, vault_text('[.][0-9]{' ~ scale ~ '}[0-9]*[1-9][0-9]* *$')) %}
    {{ return({
        'is_exact': 'typeof(' ~ value ~ ") in ('" ~ exact_types | join("', '") ~ "')",
        'converted': converted,
        'fits': 'try_cast(cast(' ~ converted ~ ' as string) as double) = try_cast(' ~ text ~ ' as double) and not ' ~ excess_digits,
    }) }}
{% endmacro %}

{# The digits that an exact number has before and after the point; none for other types. #}
{% macro vault_digits(type) %}
    {% set decimal = modules.re.fullmatch('decimal[(]([0-9]+),([0-9]+)[)]', type) %}
    {% set integer = {'tinyint': 3, 'smallint': 5, 'int': 10, 'bigint': 19}.get(type) %}
    {{ return([decimal[1] | int - decimal[2] | int, decimal[2] | int] if decimal else [integer, 0] if integer else none) }}
{% endmacro %}

{# A moment without a zone counts as UTC. #}
{% macro vault_moment_conversion(value, text, type) %}
    {% set instant =
        'case when typeof(' ~ value ~ ") = '" ~ vault_sql('zoned_type') ~ "' then " ~ vault_sql('zoned_instant', value)
        ~ ' when ' ~ vault_sql('matches', text, "'[0-9]:[0-9]+([.][0-9]*)? *[A-Za-z+-]'") ~ ' then ' ~ vault_sql('zoned_instant', vault_sql('zoned_text', text))
        ~ ' else ' ~ vault_sql('wall_clock_instant', 'try_cast(' ~ text ~ ' as ' ~ vault_type('timestamp_ntz') ~ ')') ~ ' end'
    %}
    {% set wall_clock = vault_sql('instant_wall_clock', instant) %}
    {% set fits = '(typeof(' ~ value ~ ") = '" ~ vault_sql('zoned_type') ~ "' or "
        ~ vault_sql('matches', text, "'^ *[0-9]{4}-[0-9]+-[0-9]'")
        ~ ' and not ' ~ vault_sql('matches', text, "'[.][0-9]{6}[0-9]*[1-9]'") ~ ') and '
    %}
    {% if type == 'date' %}
        {{ return({'converted': 'cast(' ~ wall_clock ~ ' as date)', 'fits': fits ~ vault_sql('micros', instant) ~ ' % 86400000000 = 0'}) }}
    {% endif %}
    {{ return({'converted': instant if type == 'timestamp' else wall_clock, 'fits': fits ~ instant ~ ' is not null'}) }}
{% endmacro %}

{# A typed date or timestamp as a point in time. #}
{% macro vault_as_instant(value, type) %}
    {{ return(value if type == 'timestamp' else vault_sql('date_instant' if type == 'date' else 'wall_clock_instant', value)) }}
{% endmacro %}
