{# Names, texts, moments and types, written so that they mean the same on each engine. #}

{% macro vault_quote(name) %}
    {% set mark = vault_sql('quote_mark') %}
    {{ return(mark ~ name.replace(mark, mark ~ mark) ~ mark) }}
{% endmacro %}

{# For SQL that people read: a name has quotes only if it needs them. #}
{% macro vault_name(name) %}
    {% set bare = vault_bare_names() %}
    {{ return(name if modules.re.fullmatch(bare.pattern, name) and ' ' ~ name | lower ~ ' ' not in bare.reserved else vault_quote(name)) }}
{% endmacro %}

{# A piece of SQL for each column, whose name takes the place of {}. #}
{% macro vault_each(pattern, columns, separator) %}
    {% set pieces = [] %}
    {% for column in columns %}{% do pieces.append(pattern.replace('{}', vault_name(column))) %}{% endfor %}
    {{ return(pieces | join(separator)) }}
{% endmacro %}

{% macro vault_names(names, prefix='') %}
    {{ return(vault_each(prefix ~ '{}', names, ', ')) }}
{% endmacro %}

{% macro vault_quoted(names) %}
    {% set quoted = [] %}
    {% for name in names %}{% do quoted.append(vault_quote(name)) %}{% endfor %}
    {{ return(quoted | join(', ')) }}
{% endmacro %}

{# A literal never spans lines, so the SQL around it can be laid out freely. Spark would fill in ${...} from its configuration. #}
{% macro vault_text(text) %}
    {% set escaped = text.replace('\\', '\\\\').replace('\n', '\\n').replace('\r', '\\r').replace('\t', '\\t') %}
    {% if vault_on_databricks() %}{{ return("'" ~ escaped.replace("'", "\\'").replace('${', '$\\{') ~ "'") }}{% endif %}
    {{ return(('' if escaped == text else 'e') ~ vault_plain_literal(escaped)) }}
{% endmacro %}

{# Inside macros, a moment is a whole number of microseconds since 1970 UTC. #}
{% macro vault_micros(moment) %}
    {% set since = moment.replace(tzinfo=none) - (moment.utcoffset() or modules.datetime.timedelta(days=0)) - modules.datetime.datetime(1970, 1, 1) %}
    {{ return((since.days * 86400 + since.seconds) * 1000000 + since.microseconds) }}
{% endmacro %}

{% macro vault_moment(micros) %}
    {{ return((modules.datetime.datetime(1970, 1, 1) + modules.datetime.timedelta(microseconds=micros)).isoformat().replace('T', ' ')) }}
{% endmacro %}

{% macro vault_instant(micros) %}
    {{ return(vault_sql('instant', vault_moment(micros))) }}
{% endmacro %}

{% macro vault_start_of_time() %}
    {{ return(-62135596800000000) }}
{% endmacro %}

{# The end of a range of load dates that is open, in microseconds. #}
{% macro vault_last_moment() %}
    {{ return(vault_micros(modules.datetime.datetime(9999, 12, 31, 12))) }}
{% endmacro %}

{% macro vault_end_of_time() %}
    {{ return(vault_sql('instant', '9999-12-31 00:00:00')) }}
{% endmacro %}

{# The model's types are Databricks'. DuckDB knows the simple ones by the same names. #}
{% macro vault_type(type) %}
    {% if vault_on_databricks() %}{{ return(type) }}{% endif %}
    {% if '<' not in type %}{{ return('timestamp' if type == 'timestamp_ntz' else type) }}{% endif %}
    {% set kind, members = vault_nested_type(type) %}
    {% set written = [] %}
    {% for name, member_type in members %}{% do written.append((vault_quote(name) ~ ' ' if kind == 'struct' else '') ~ vault_type(member_type)) %}{% endfor %}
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
    {{ return(type if vault_on_databricks() else {'string': 'varchar', 'int': 'integer', 'binary': 'blob', 'timestamp_ntz': 'timestamp'}.get(type, type) | upper) }}
{% endmacro %}

{% macro vault_null(type) %}
    {{ return('cast(null as ' ~ vault_type(type) ~ ')') }}
{% endmacro %}

{% macro vault_struct(fields) %}
    {% set written = [] %}
    {% for name, value in fields.items() %}{% do written.append(vault_sql('field', vault_name(name), value)) %}{% endfor %}
    {{ return(vault_sql('struct', written | join(', '))) }}
{% endmacro %}

{# A text for people: each {} in `message` is filled with the value of one SQL expression. #}
{% macro vault_message(message, values=[]) %}
    {% set pieces = [] %}
    {% for piece in message.split('{}', values | length) %}
        {% do pieces.extend([vault_text(piece)] + ([] if loop.last else ['coalesce(cast(' ~ values[loop.index0] ~ " as string), 'NULL')"])) %}
    {% endfor %}
    {{ return(vault_call('concat', pieces)) }}
{% endmacro %}

{# Picks results[n], where n bounds are at or below `value`, by halving. #}
{% macro vault_bisect(value, bounds, results) %}
    {% set middle, branches = bounds | length // 2, [] %}
    {% if middle > 4 %}
        {% set lower, upper = vault_bisect(value, bounds[:middle], results[:middle + 1]), vault_bisect(value, bounds[middle + 1:], results[middle + 1:]) %}
        {% set picked = vault_case([[value ~ ' < ' ~ bounds[middle], lower]], upper) %}
        {# Indentation would be half of a long one. #}
        {{ return(modules.re.sub('\n *', ' ', picked) if middle > 50 else picked) }}
    {% endif %}
    {% for bound in bounds %}{% do branches.append([value ~ ' < ' ~ bound, results[loop.index0]]) %}{% endfor %}
    {{ return(vault_case(branches, results[-1] | string) if bounds else results[0] | string) }}
{% endmacro %}

{% macro vault_instants(dates) %}
    {% set instants = [] %}
    {% for micros in dates %}{% do instants.append(vault_instant(micros)) %}{% endfor %}
    {{ return(instants) }}
{% endmacro %}

{% macro vault_within(date, ranges) %}
    {% set tests, moments = [], [] %}
    {% for first, last in ranges %}
        {% do moments.append(first) if first == last and ranges | length > 8 else tests.append(date ~ ' between ' ~ vault_instant(first) ~ ' and ' ~ vault_instant(last)) %}
    {% endfor %}
    {% do tests.append(vault_is_one_of(date, moments)) if moments %}
    {{ return('(' ~ tests | join('\n    or ') ~ ')' if tests | length > 1 else tests[0] if tests else 'false') }}
{% endmacro %}

{# Jinja's `unique` would take texts that differ in letter case for one. #}
{% macro vault_distinct(values) %}
    {% set found = [] %}
    {% for value in values %}{% do found.append(value) if value not in found %}{% endfor %}
    {{ return(found) }}
{% endmacro %}

{# The earliest and the latest of some moments, leaving none out. Without any, they are none. #}
{% macro vault_earliest(moments) %}
    {{ return((moments | reject('none') | sort | list + [none])[0]) }}
{% endmacro %}

{% macro vault_latest(moments) %}
    {{ return(([none] + moments | reject('none') | sort | list)[-1]) }}
{% endmacro %}
