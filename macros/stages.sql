{# How a stage types the columns of its source. One that has its declared type already is taken as it is. #}

{#  What the other macros of this file must know of a stage's source. `declared` is {column: type}, and `rows` the
    query that reads the source. Without `feed`, a value that does not fit is NULL instead of an error. #}
{% macro vault_origin(rows, declared, feed=none) %}
    {% if not execute %}{{ return({}) }}{% endif %}
    {% set exact, stage = {}, vault_meta() if model.resource_type == 'model' else none %}
    {% set is_read = stage and not vault_is_left_out(stage.feed) %}
    {% do vault_require_unfiltered_source(model.name) if is_read and vault_is_building() and not vault_is_dry_run() %}
    {% set asks = is_read and not vault_source_is_hidden(model) and (vault_is_building() or (stage.origin and vault_find(vault_origin_relation(stage)))) %}
    {% set found = vault_origin_columns(stage, rows) if asks else {} %}
    {# SQL that is compiled only to be read shows the case that the model declares. #}
    {% set assumes = not asks and not vault_is_building() and stage %}
    {% for column, type in declared.items() if not vault_is_nested(type) and (type != 'string' or vault_on_databricks()) %}
        {% do exact.update({column: type}) if assumes or found.get(column | lower) == vault_engine_type(type) %}
    {% endfor %}
    {{ return({'feed': feed, 'declared': declared, 'exact': exact, 'stage': stage, 'found': found}) }}
{% endmacro %}

{# A filter or a derived column that names a missing column would fail without saying why, so then the bare table is asked first. #}
{% macro vault_origin_columns(stage, rows) %}
    {% set asks_twice = stage.origin and stage.sql_words %}
    {% set source = vault_check_source(stage, vault_origin_relation(stage) if stage.origin else none, none if asks_twice else rows) %}
    {% do vault_fail(source.problem | join(' ')) if source.problem %}
    {{ return(vault_describe(rows) if asks_twice else source.columns) }}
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
