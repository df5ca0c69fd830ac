{#  Casts that lose nothing. Engines round 1.5 to an int, cut the time off a date, and read a
    timestamp in the session's zone, all in silence. typeof() is known before any row is read,
    so a column that already has its type costs nothing here. #}

{# The column as `type`. A value that does not fit stops the load, or is NULL if `feed` is not given. #}
{% macro vault_cast(column, type, feed=none, is_key=false) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set value = vault_cast_input(column, is_key) %}
    {% if type == 'string' %}
        {# A mere cast would keep the source's collation, under which different keys can be equal. #}
        {{ return(vault_sql('plain_text', value)) }}
    {% endif %}
    {% set cast = vault_conversion(value, type) %}
    {% set branches = [[cast.is_exact, cast.exact], [cast.fits, cast.converted]] %}
    {% do branches.append([value ~ ' is not null', vault_sql('fail', vault_message(
        feed ~ ': {} Mend the value, change the type, or set on_bad_rows: quarantine.', [vault_misfit_message(column, type)]
    ))]) if feed %}
    {{ return(vault_indent(vault_case(branches), 8)) }}
{% endmacro %}

{# Why the first of these columns, given as {column: type}, does not fit its type; NULL if all do. #}
{% macro vault_misfit(types, is_key=false) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set reasons = [] %}
    {% for column, type in types.items() if type != 'string' %}
        {% do reasons.append([
            vault_cast_input(column, is_key) ~ ' is not null and ' ~ vault_cast(column, type, none, is_key) ~ ' is null', vault_misfit_message(column, type)
        ]) %}
    {% endfor %}
    {{ return(vault_indent(vault_case(reasons), 8) if reasons else vault_null('string')) }}
{% endmacro %}

{% macro vault_misfit_message(column, type) %}
    {{ return(vault_message("the value '{}' of column " ~ column ~ ' does not fit ' ~ type ~ '.', [vault_name(column)])) }}
{% endmacro %}

{# A key that arrives as text is trimmed before it is cast, and a blank one is missing. #}
{% macro vault_cast_input(column, is_key) %}
    {{ return("nullif(" ~ vault_trim(vault_name(column)) ~ ", '')" if is_key else vault_name(column)) }}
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
        {% do cast.update(vault_nested_conversion(value, type, cast.exact)) %}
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
            ~ '\nand try_cast(' ~ kept ~ ' as decimal(38,15)) is not distinct from try_cast(' ~ text ~ ' as decimal(38,15))'
            ~ '\nand (lower(' ~ kept ~ ") not like '%inf%' or lower(" ~ text ~ ") like '%inf%')"
        ) %}
    {% else %}
        {% do cast.update(vault_number_conversion(value, text, type)) %}
    {% endif %}
    {{ return(cast) }}
{% endmacro %}

{# Spark cannot compare maps or variants. A variant holds any value, and a map has lost nothing if it has kept its digits, zeros aside. #}
{% macro vault_nested_conversion(value, type, lenient) %}
    {% set cast = {'is_exact': lenient ~ ' = ' ~ value, 'fits': 'false', 'converted': lenient} %}
    {% if 'map<' in type or 'variant' in type %}
        {% set strict = 'cast(' ~ value ~ ' as ' ~ vault_type(type) ~ ')' %}
        {% set is_same = 'typeof(' ~ value ~ ') = typeof(' ~ vault_null(type) ~ ') or ' ~ vault_sql('digits', strict) ~ ' = ' ~ vault_sql('digits', value) %}
        {% do cast.update(exact=strict, is_exact='true' if 'variant' in type else is_same) %}
    {% endif %}
    {{ return(cast) }}
{% endmacro %}

{% macro vault_number_conversion(value, text, type) %}
    {% set digits, scale = vault_digits(type) %}
    {% set exact_types = [vault_engine_type(type)] %}
    {% for integer, its_digits in vault_settings().integer_digits.items() if its_digits <= digits and integer != type %}
        {% do exact_types.append(vault_engine_type(integer)) %}
    {% endfor %}
    {% set converted = 'try_cast(try_cast(' ~ text ~ ' as decimal(38,' ~ scale ~ ')) as ' ~ type ~ ')' %}
    {% set excess_digits = vault_sql('matches', text, vault_text('[.][0-9]{' ~ scale ~ '}[0-9]*[1-9][0-9]* *$')) %}
    {{ return({
        'is_exact': 'typeof(' ~ value ~ ") in ('" ~ exact_types | join("', '") ~ "')",
        'converted': converted,
        'fits': 'try_cast(cast(' ~ converted ~ ' as string) as double) = try_cast(' ~ text ~ ' as double)\nand not ' ~ excess_digits,
    }) }}
{% endmacro %}

{# The digits that an exact number has before and after the point; none for other types. #}
{% macro vault_digits(type) %}
    {% set decimal = type[8:-1].split(',') | map('int') | list if type.startswith('decimal(') else none %}
    {% set integer = vault_settings().integer_digits.get(type) %}
    {{ return([decimal[0] - decimal[1], decimal[1]] if decimal else [integer, 0] if integer else none) }}
{% endmacro %}

{# A moment without a zone counts as UTC. #}
{% macro vault_moment_conversion(value, text, type) %}
    {% set instant = vault_case([
        ['typeof(' ~ value ~ ") = '" ~ vault_sql('zoned_type') ~ "'", vault_sql('zoned_instant', value)],
        [vault_sql('matches', text, "'[0-9]:[0-9]+([.][0-9]*)? *[A-Za-z+-]'"), vault_sql('zoned_instant', vault_sql('zoned_text', text))],
    ], vault_sql('wall_clock_instant', 'try_cast(' ~ text ~ ' as ' ~ vault_type('timestamp_ntz') ~ ')')) %}
    {% set wall_clock = vault_sql('instant_wall_clock', instant) %}
    {% set fits = '(typeof(' ~ value ~ ") = '" ~ vault_sql('zoned_type') ~ "' or "
        ~ vault_sql('matches', text, "'^ *[0-9]{4}-[0-9]+-[0-9]'")
        ~ '\nand not ' ~ vault_sql('matches', text, "'[.][0-9]{6}[0-9]*[1-9]'") ~ ')\nand '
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
