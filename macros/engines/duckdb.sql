{# DuckDB's expressions and statements. A `timestamp` is stored as UTC without a zone, so no session setting can shift it. #}

{% macro duckdb__vault_dialect() %}
    {{ return({
        'features': [],
        'quote_mark': '"',
        'md5': "md5({0})",
        'sha1': "sha1({0})",
        'sha256': "sha256({0})",
        'sha512': "error('DuckDB has no SHA-512.' || {0})",
        'bytes': "encode({0})",
        'plain_text': "decode(encode(cast({0} as string)))",
        'fail': "error({0})",
        'matches': "regexp_matches({0}, {1})",
        'instant': "timestamp '{0}'",
        'micros': "epoch_us({0})",
        'from_micros': "make_timestamp({0})",
        'zoned_type': "TIMESTAMP WITH TIME ZONE",
        'zoned_instant': "make_timestamp(epoch_us(try_cast({0} as timestamptz)))",
        'zoned_text': "regexp_replace({0}, '([ T][0-9]+:[0-9]+) *([A-Za-z+-])', '\\1:00\\2')",
        'date_instant': "cast({0} as timestamp)",
        'wall_clock_instant': "{0}",
        'instant_wall_clock': "{0}",
        'each': "list_transform({0}, lambda {1}: {2})",
        'row_per_item': "select *, unnest(coalesce({1}, [null])) as {2} from {0}",
        'joined': "coalesce(array_to_string({0}, {1}), '')",
        'struct': "struct_pack({0})",
        'field': "{0} := {1}",
        'json': "cast(to_json({0}) as string)",
        'variant_json': "cast(cast({0} as json) as string)",
        'last_known': "last_value({0} ignore nulls)",
        'all_but': "* exclude ({0})",
        'all_rows': "",
        'inline': "not materialized ",
        'sort_files': "",
        'describe_table': "describe {0}",
        'describe_query': "describe ({0})",
        'add_column': "add column {0}",
        'new_name': "{1}",
        'shown_table': "0",
    }) }}
{% endmacro %}

{% macro duckdb__vault_text(text) %}
    {% set literal = duckdb_vault_literal(text) %}
    {% set escaped = vault_one_line(literal.replace('\\', '\\\\')) %}
    {{ return(literal if escaped == literal else 'e' ~ escaped) }}
{% endmacro %}

{# `comment on` takes no escapes. #}
{% macro duckdb_vault_literal(text) %}
    {{ return("'" ~ text.replace("'", "''") ~ "'") }}
{% endmacro %}

{# DuckDB knows the simple types by Databricks' names. #}
{% macro duckdb__vault_type(type) %}
    {% if '<' not in type %}{{ return('timestamp' if type == 'timestamp_ntz' else type) }}{% endif %}
    {% set kind, members = vault_nested_type(type) %}
    {% set written = [] %}
    {% for name, member_type in members %}
        {% do written.append((vault_quote(name) ~ ' ' if kind == 'struct' else '') ~ vault_type(member_type)) %}
    {% endfor %}
    {{ return(written[0] ~ '[]' if kind == 'array' else kind ~ '(' ~ written | join(', ') ~ ')') }}
{% endmacro %}

{% macro duckdb__vault_engine_type(type) %}
    {{ return({'string': 'varchar', 'int': 'integer', 'binary': 'blob', 'timestamp_ntz': 'timestamp'}.get(type, type) | upper) }}
{% endmacro %}

{# upper() maps one letter to one letter, and Unicode maps these 102 to several. A text is ASCII if `whole` is. #}
{% macro duckdb__vault_upper(text, whole) %}
    {% set letters = [
        "\u00df\u0149\u01f0\u0390\u03b0\u0587\u1e96\u1e97\u1e98\u1e99\u1e9a\u1f50\u1f52\u1f54\u1f56\u1f80\u1f81",
        "\u1f82\u1f83\u1f84\u1f85\u1f86\u1f87\u1f88\u1f89\u1f8a\u1f8b\u1f8c\u1f8d\u1f8e\u1f8f\u1f90\u1f91\u1f92",
        "\u1f93\u1f94\u1f95\u1f96\u1f97\u1f98\u1f99\u1f9a\u1f9b\u1f9c\u1f9d\u1f9e\u1f9f\u1fa0\u1fa1\u1fa2\u1fa3",
        "\u1fa4\u1fa5\u1fa6\u1fa7\u1fa8\u1fa9\u1faa\u1fab\u1fac\u1fad\u1fae\u1faf\u1fb2\u1fb3\u1fb4\u1fb6\u1fb7",
        "\u1fbc\u1fc2\u1fc3\u1fc4\u1fc6\u1fc7\u1fcc\u1fd2\u1fd3\u1fd6\u1fd7\u1fe2\u1fe3\u1fe4\u1fe6\u1fe7\u1ff2",
        "\u1ff3\u1ff4\u1ff6\u1ff7\u1ffc\ufb00\ufb01\ufb02\ufb03\ufb04\ufb05\ufb06\ufb13\ufb14\ufb15\ufb16\ufb17",
    ] | join %}
    {% set capitals = [
        "SS \u02bcN J\u030c \u0399\u0308\u0301 \u03a5\u0308\u0301 \u0535\u0552 H\u0331 T",
        "\u0308 W\u030a Y\u030a A\u02be \u03a5\u0313 \u03a5\u0313\u0300 \u03a5\u0313\u0301 \u03a5\u0313",
        "\u0342 \u1f08\u0399 \u1f09\u0399 \u1f0a\u0399 \u1f0b\u0399 \u1f0c\u0399 \u1f0d\u0399 \u1f0e\u0399 \u1f0f",
        "\u0399 \u1f08\u0399 \u1f09\u0399 \u1f0a\u0399 \u1f0b\u0399 \u1f0c\u0399 \u1f0d\u0399 \u1f0e\u0399 \u1f0f",
        "\u0399 \u1f28\u0399 \u1f29\u0399 \u1f2a\u0399 \u1f2b\u0399 \u1f2c\u0399 \u1f2d\u0399 \u1f2e\u0399 \u1f2f",
        "\u0399 \u1f28\u0399 \u1f29\u0399 \u1f2a\u0399 \u1f2b\u0399 \u1f2c\u0399 \u1f2d\u0399 \u1f2e\u0399 \u1f2f",
        "\u0399 \u1f68\u0399 \u1f69\u0399 \u1f6a\u0399 \u1f6b\u0399 \u1f6c\u0399 \u1f6d\u0399 \u1f6e\u0399 \u1f6f",
        "\u0399 \u1f68\u0399 \u1f69\u0399 \u1f6a\u0399 \u1f6b\u0399 \u1f6c\u0399 \u1f6d\u0399 \u1f6e\u0399 \u1f6f",
        "\u0399 \u1fba\u0399 \u0391\u0399 \u0386\u0399 \u0391\u0342 \u0391\u0342\u0399 \u0391\u0399 \u1fca\u0399 ",
        "\u0397\u0399 \u0389\u0399 \u0397\u0342 \u0397\u0342\u0399 \u0397\u0399 \u0399\u0308\u0300 \u0399\u0308\u0301 ",
        "\u0399\u0342 \u0399\u0308\u0342 \u03a5\u0308\u0300 \u03a5\u0308\u0301 \u03a1\u0313 \u03a5\u0342 \u03a5\u0308\u0342",
        " \u1ffa\u0399 \u03a9\u0399 \u038f\u0399 \u03a9\u0342 \u03a9\u0342\u0399 \u03a9\u0399 FF F",
        "I FL FFI FFL ST ST \u0544\u0546 \u0544\u0535",
        " \u0544\u053b \u054e\u0546 \u0544\u053d",
    ] | join %}
    {{ return([
        "case",
        "    when strlen(" ~ whole ~ ") = length(" ~ whole ~ ")",
        "        then upper(" ~ text ~ ")",
        "    -- The capital of some letters is several letters, which upper() does not know.",
        "    else array_to_string(list_transform(",
        "        string_split(" ~ text ~ ", ''), lambda letter: coalesce(",
        "            string_split(",
        "                '" ~ capitals[:82] ~ "'",
        "                || '" ~ capitals[82:163] ~ "'",
        "                || '" ~ capitals[163:244] ~ "'",
        "                || '" ~ capitals[244:] ~ "', ' '",
        "            )[nullif(instr(",
        "                '" ~ letters[:51] ~ "'",
        "                || '" ~ letters[51:] ~ "', letter",
        "            ), 0)],",
        "            upper(letter)",
        "        )",
        "    ), '')",
        "end",
    ] | join('\n')) }}
{% endmacro %}

{% macro duckdb__vault_commit() %}
    {% do vault_execute('select 1') %}{# dbt refuses to commit if nothing has begun #}
    {% do adapter.commit() %}
{% endmacro %}

{% macro duckdb__vault_list_relations(schema) %}
    {{ return(run_query(
        "select table_name, case when table_type = 'VIEW' then 'view' else 'table' end from system.information_schema.tables"
        ~ ' where table_catalog = ' ~ vault_text(schema.database) ~ ' and lower(table_schema) = ' ~ vault_text(schema.schema | lower)
    ).rows) }}
{% endmacro %}

{# Here `dbt clone` makes a view of the other target's table. A load needs a table of its own, so it copies the rows. #}
{% macro duckdb__vault_own_clone(view) %}
    {% set shows_namesake = '(?i) as select [*] from [^ ]+[.]"?' ~ view.identifier ~ '"?;$' %}
    {% if not vault_count(
        'select 1 from duckdb_views() where database_name = ' ~ vault_text(view.database) ~ ' and schema_name = ' ~ vault_text(view.schema)
        ~ ' and view_name = ' ~ vault_text(view.identifier) ~ ' and ' ~ vault_sql('matches', 'sql', vault_text(shows_namesake))
    ) %}
        {{ return(view) }}
    {% endif %}
    {% set table, copy = view.incorporate(type='table'), view.replace_path(identifier=view.identifier ~ '__copy') %}
    {% do vault_execute('create or replace table ' ~ copy ~ ' as select * from ' ~ view) %}
    {% do vault_execute('drop view ' ~ view) %}
    {% do vault_execute('alter table ' ~ copy ~ ' rename to ' ~ vault_quote(view.identifier)) %}
    {% do vault_commit() %}
    {% do adapter.cache_dropped(view) %}
    {% do vault_note_relation(table) %}
    {{ return(table) }}
{% endmacro %}

{% macro duckdb__vault_create_table(relation) %}
    {% do vault_execute('create table ' ~ relation ~ ' (' ~ vault_column_definitions() ~ ')') %}
{% endmacro %}

{% macro duckdb__vault_storage_clauses(types, partitions) %}{{ return('') }}{% endmacro %}
{% macro duckdb__vault_allow(relation, properties) %}{% endmacro %}
{% macro duckdb__vault_optimize(relation, always) %}{% endmacro %}

{% macro duckdb__vault_apply_shape(table, wanted, before, is_new, state) %}
    {% if wanted.comments != before.get('comments') %}
        {% set statements = ['comment on table ' ~ table.relation ~ ' is ' ~ duckdb_vault_literal(vault_comment())] %}
        {% for name, comment in vault_column_comments().items() %}
            {% do statements.append('comment on column ' ~ table.relation ~ '.' ~ vault_quote(name) ~ ' is ' ~ duckdb_vault_literal(comment)) %}
        {% endfor %}
        {% do vault_execute(statements | join(';\n')) %}
    {% endif %}
{% endmacro %}

{% macro duckdb__vault_define(relation, existing, query) %}
    {% do vault_execute('create or replace ' ~ relation.type ~ ' ' ~ relation ~ ' as\n' ~ query, 'main') %}
    {% do vault_execute('comment on ' ~ relation.type ~ ' ' ~ relation ~ ' is ' ~ duckdb_vault_literal(vault_comment())) if vault_comment() %}
{% endmacro %}

{#
    The query may read the rows that it replaces, or fail, so they go last. Row ids tell them from the new ones only within
    a transaction. dbt 2.0 opens none, so there the new rows wait in a table beside.
#}
{% macro duckdb__vault_replace(relation, condition, query) %}
    {% if dbt_version.startswith('1.') %}
        {% do vault_execute('set variable vault_last_row = (select max(rowid) from ' ~ relation ~ ')') %}
        {% do vault_execute('insert into ' ~ relation ~ '\n' ~ query, 'main') %}
        {% do vault_execute('delete from ' ~ relation ~ ' where (' ~ condition ~ ") and rowid <= getvariable('vault_last_row')") %}
    {% else %}
        {% set next = relation.replace_path(identifier=relation.identifier ~ '__next') %}
        {% do vault_execute('create or replace table ' ~ next ~ ' as\n' ~ query, 'main') %}
        {% do vault_execute('delete from ' ~ relation ~ ' where ' ~ condition) %}
        {% do vault_execute('insert into ' ~ relation ~ ' select * from ' ~ next) %}
        {% do vault_execute('drop table ' ~ next) %}
    {% endif %}
{% endmacro %}
