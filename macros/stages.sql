{# How a stage types the columns of its source. One that has its declared type already is taken as it is. #}

{#  What the other macros of this file must know of a stage's source. `declared` is {column: type}, and `rows` the
    query that reads the source. Without `feed`, a value that does not fit is NULL instead of an error. #}
{% macro vault_origin(rows, declared, feed=none) %}
    {% if not execute %}{{ return({}) }}{% endif %}
    {% set exact, stage = {}, vault_meta() if model.resource_type == 'model' else none %}
    {# A hook may be what makes the source, and an ephemeral model exists only inside the stage's own SQL. #}
    {% set hidden = [true] if not stage or config.get('pre-hook') or config.get('pre_hook') or vault_is_left_out(stage.feed) else [] %}
    {% for id in model.depends_on.nodes if id in graph.nodes and graph.nodes[id].config.materialized == 'ephemeral' %}{% do hidden.append(id) %}{% endfor %}
    {% set asks = not hidden and (vault_is_building() or (stage.origin and vault_find(vault_origin_relation(stage)))) %}
    {% do vault_check_files(stage) if asks and stage.file and not vault_on_databricks() %}
    {% set found = vault_describe(rows) if asks else {} %}
    {% for column in declared if asks and column | lower not in found %}
        {% do vault_fail(stage.feed ~ ' has no column ' ~ column ~ '. It has: ' ~ found | join(', ') ~ '. Mend the source, or the model.') %}
    {% endfor %}
    {# SQL that is compiled only to be read shows the case that the model declares. #}
    {% set assumes = not asks and not vault_is_building() and stage %}
    {% for column, type in declared.items() if not vault_is_nested(type) and (type != 'string' or vault_on_databricks()) %}
        {% do exact.update({column: type}) if assumes or found.get(column | lower) == vault_engine_type(type) %}
    {% endfor %}
    {{ return({'feed': feed, 'declared': declared, 'exact': exact, 'stage': stage, 'found': found}) }}
{% endmacro %}

{% macro vault_origin_relation(stage) %}
    {{ return(source(*stage.origin) if stage.origin | length == 2 else ref(stage.origin[0])) }}
{% endmacro %}

{# A source column as `type`, or else as its declared type. #}
{% macro vault_value(origin, column, type=none) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set type = type or origin.declared[column] %}
    {{ return(vault_name(column) if origin.exact.get(column) == type else vault_cast(column, type, origin.feed)) }}
{% endmacro %}

{# The same, for a select list. #}
{% macro vault_typed(origin, column, name=none, type=none) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set value, alias = vault_value(origin, column, type), vault_name(name or column) %}
    {{ return(value if value == alias else value ~ ' as ' ~ alias) }}
{% endmacro %}

{# Why a row's first bad value does not fit, or NULL. #}
{% macro vault_first_misfit(origin) %}
    {% set converted = {} %}
    {% for column, type in origin.get('declared', {}).items() if column not in origin.exact %}{% do converted.update({column: type}) %}{% endfor %}
    {{ return(vault_misfit(converted)) }}
{% endmacro %}

{# A row as JSON, with each value as it was delivered. #}
{% macro vault_row_json(origin) %}
    {% set fields = {} %}
    {% for column in origin.get('declared', {}) %}{% do fields.update({column: vault_name(column)}) %}{% endfor %}
    {{ return(vault_sql('json', vault_struct(fields))) }}
{% endmacro %}

{#  A filter that holds while texts compare exactly and the source keeps its types. It is decided before any row is read.
    Each column has a condition of its own: Spark's time to plan doubles with each column that one condition names. #}
{% macro vault_is_as_compiled(origin) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set tests = [vault_case([[
        "'e' = 'E' or 'e' = 'e ' or 'e' = '\u00e9' or '\u00e9' = 'e\u0301'",
        vault_sql('fail', vault_text('The default collation can make different keys equal. Give the schema UTF8_BINARY.')),
    ]], 'true')] %}
    {% for column, type in origin.exact.items() %}
        {% set refusal = vault_sql('fail', vault_text('The type of column ' ~ column ~ ' has changed. Run ' ~ model.name ~ ' again.')) %}
        {% do tests.append(vault_case([['typeof(' ~ vault_name(column) ~ ") = '" ~ vault_engine_type(type) ~ "'", 'true']], refusal)) %}
    {% endfor %}
    {{ return(vault_indent(tests | join('\nand '), 8)) }}
{% endmacro %}
