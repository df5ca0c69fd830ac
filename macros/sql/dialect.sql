{# The few expressions that differ by engine. Everything else is written once, on top of these. #}

{% macro vault_sql(name) %}
    {{ return(adapter.dispatch('vault_dialect')()[name].format(*varargs)) }}
{% endmacro %}

{% macro default__vault_dialect() %}
    {% do exceptions.raise_compiler_error('vaultdbt runs on Databricks and DuckDB, not on ' ~ target.type ~ '.') %}
{% endmacro %}

{% macro databricks__vault_dialect() %}
    {{ return({
        'md5': "md5({0})",
        'sha1': "sha1({0})",
        'sha256': "sha2({0}, 256)",
        'sha512': "sha2({0}, 512)",
        'upper': "upper({0})",
        'bytes': "cast({0} as binary)",
        'plain_text': "cast(cast(cast({0} as string) as binary) as string)",
        'fail': "raise_error({0})",
        'matches': "regexp_like({0}, {1})",
        'instant': "timestamp '{0}Z'",
        'micros': "unix_micros({0})",
        'from_micros': "timestamp_micros({0})",
        'zoned_type': "timestamp",
        'zoned_instant': "try_cast({0} as timestamp)",
        'zoned_text': "regexp_replace({0}, '([ T][0-9]+:[0-9]+) *([A-Za-z+-])', '$1:00$2')",
        'date_instant': "timestamp_seconds(unix_date({0}) * 86400L)",
        'wall_clock_instant': "cast(cast({0} as string) || 'Z' as timestamp)",
        'instant_wall_clock': "(timestamp_ntz '1970-01-01 00:00:00' + interval '0.000001' second * unix_micros({0}))",
        'each': "transform({0}, {1} -> {2})",
        'row_per_item': "select * from {0}, lateral explode_outer({1}) as items ({2})",
        'joined': "array_join({0}, {1})",
        'struct': "struct({0})",
        'field': "{1} as {0}",
        'json': "to_json({0})",
        'variant_json': "to_json({0})",
        'last_known': "last_value({0}) ignore nulls",
        'all_rows': "limit all",
        'inline': "",
        'sort_files': " sort by {0}",
        'add_column': "add columns ({0})",
    }) }}
{% endmacro %}

{# A `timestamp` is stored as UTC without a zone, so no session setting can shift it. #}
{% macro duckdb__vault_dialect() %}
    {{ return({
        'md5': "md5({0})",
        'sha1': "sha1({0})",
        'sha256': "sha256({0})",
        'sha512': "error('DuckDB has no SHA-512.' || {0})",
        'upper': "case when strlen({1}) = length({1}) then upper({0}) else " ~ vault_duckdb_full_upper() ~ " end",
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
        'all_rows': "",
        'inline': "not materialized ",
        'sort_files': "",
        'add_column': "add column {0}",
    }) }}
{% endmacro %}

{# DuckDB's upper() maps one letter to one letter. Unicode maps these 102 to several, as in ß to SS. #}
{% macro vault_duckdb_full_upper() %}
    {{ return(
        "array_to_string(list_transform(string_split({0}, ''), lambda letter: coalesce("
        "string_split('"
        "SS \u02bcN J\u030c \u0399\u0308\u0301 \u03a5\u0308\u0301 \u0535\u0552 H\u0331 T\u0308 W\u030a Y\u030a"
        " A\u02be \u03a5\u0313 \u03a5\u0313\u0300 \u03a5\u0313\u0301 \u03a5\u0313\u0342 \u1f08\u0399 \u1f09\u0399"
        " \u1f0a\u0399 \u1f0b\u0399 \u1f0c\u0399 \u1f0d\u0399 \u1f0e\u0399 \u1f0f\u0399 \u1f08\u0399 \u1f09\u0399"
        " \u1f0a\u0399 \u1f0b\u0399 \u1f0c\u0399 \u1f0d\u0399 \u1f0e\u0399 \u1f0f\u0399 \u1f28\u0399 \u1f29\u0399"
        " \u1f2a\u0399 \u1f2b\u0399 \u1f2c\u0399 \u1f2d\u0399 \u1f2e\u0399 \u1f2f\u0399 \u1f28\u0399 \u1f29\u0399"
        " \u1f2a\u0399 \u1f2b\u0399 \u1f2c\u0399 \u1f2d\u0399 \u1f2e\u0399 \u1f2f\u0399 \u1f68\u0399 \u1f69\u0399"
        " \u1f6a\u0399 \u1f6b\u0399 \u1f6c\u0399 \u1f6d\u0399 \u1f6e\u0399 \u1f6f\u0399 \u1f68\u0399 \u1f69\u0399"
        " \u1f6a\u0399 \u1f6b\u0399 \u1f6c\u0399 \u1f6d\u0399 \u1f6e\u0399 \u1f6f\u0399 \u1fba\u0399 \u0391\u0399"
        " \u0386\u0399 \u0391\u0342 \u0391\u0342\u0399 \u0391\u0399 \u1fca\u0399 \u0397\u0399 \u0389\u0399 \u0397"
        "\u0342 \u0397\u0342\u0399 \u0397\u0399 \u0399\u0308\u0300 \u0399\u0308\u0301 \u0399\u0342 \u0399\u0308"
        "\u0342 \u03a5\u0308\u0300 \u03a5\u0308\u0301 \u03a1\u0313 \u03a5\u0342 \u03a5\u0308\u0342 \u1ffa\u0399"
        " \u03a9\u0399 \u038f\u0399 \u03a9\u0342 \u03a9\u0342\u0399 \u03a9\u0399 FF FI FL FFI FFL ST ST \u0544"
        "\u0546 \u0544\u0535 \u0544\u053b \u054e\u0546 \u0544\u053d"
        "', ' ')[nullif(instr('"
        "\u00df\u0149\u01f0\u0390\u03b0\u0587\u1e96\u1e97\u1e98\u1e99\u1e9a\u1f50\u1f52\u1f54\u1f56\u1f80\u1f81\u1f82"
        "\u1f83\u1f84\u1f85\u1f86\u1f87\u1f88\u1f89\u1f8a\u1f8b\u1f8c\u1f8d\u1f8e\u1f8f\u1f90\u1f91\u1f92\u1f93"
        "\u1f94\u1f95\u1f96\u1f97\u1f98\u1f99\u1f9a\u1f9b\u1f9c\u1f9d\u1f9e\u1f9f\u1fa0\u1fa1\u1fa2\u1fa3\u1fa4"
        "\u1fa5\u1fa6\u1fa7\u1fa8\u1fa9\u1faa\u1fab\u1fac\u1fad\u1fae\u1faf\u1fb2\u1fb3\u1fb4\u1fb6\u1fb7\u1fbc"
        "\u1fc2\u1fc3\u1fc4\u1fc6\u1fc7\u1fcc\u1fd2\u1fd3\u1fd6\u1fd7\u1fe2\u1fe3\u1fe4\u1fe6\u1fe7\u1ff2\u1ff3"
        "\u1ff4\u1ff6\u1ff7\u1ffc\ufb00\ufb01\ufb02\ufb03\ufb04\ufb05\ufb06\ufb13\ufb14\ufb15\ufb16\ufb17"
        "', letter), 0)], upper(letter))), '')"
    ) }}
{% endmacro %}
