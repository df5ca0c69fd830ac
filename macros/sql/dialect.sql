{# The small expressions that differ by engine. Whole statements that do are in engines/. All else is written once. #}

{#  An expression, as [Databricks', DuckDB's], with the arguments in place of {0}, {1} and {2}.
    DuckDB stores a `timestamp` as UTC without a zone, so no session setting can shift it. #}
{% macro vault_sql(name) %}
    {{ return({
        'md5': ["md5({0})", "md5({0})"],
        'sha1': ["sha1({0})", "sha1({0})"],
        'quote_mark': ["`", '"'],
        'sha256': ["sha2({0}, 256)", "sha256({0})"],
        'sha512': ["sha2({0}, 512)", "error('DuckDB has no SHA-512.' || {0})"],
        'short_hash': ["xxhash64({0})", "cast(hash({0}) >> 1 as bigint)"],
        'bytes': ["cast({0} as binary)", "encode({0})"],
        'plain_text': ["cast(cast(cast({0} as string) as binary) as string)", "decode(encode(cast({0} as string)))"],
        'fail': ["raise_error({0})", "error({0})"],
        'matches': ["regexp_like({0}, {1})", "regexp_matches({0}, {1})"],
        'digits': ["regexp_replace(cast({0} as string), '[^1-9]', '')", "regexp_replace(cast({0} as string), '[^1-9]', '', 'g')"],
        'instant': ["timestamp '{0}Z'", "timestamp '{0}'"],
        'micros': ["unix_micros({0})", "epoch_us({0})"],
        'from_micros': ["timestamp_micros({0})", "make_timestamp({0})"],
        'zoned_type': ["timestamp", "TIMESTAMP WITH TIME ZONE"],
        'zoned_instant': ["try_cast({0} as timestamp)", "make_timestamp(epoch_us(try_cast({0} as timestamptz)))"],
        'zoned_text': ["regexp_replace({0}, '([ T][0-9]+:[0-9]+) *([A-Za-z+-])', '$1:00$2')", "regexp_replace({0}, '([ T][0-9]+:[0-9]+) *([A-Za-z+-])', '\\1:00\\2')"],
        'date_instant': ["timestamp_seconds(unix_date({0}) * 86400L)", "cast({0} as timestamp)"],
        'wall_clock_instant': ["cast(cast({0} as string) || 'Z' as timestamp)", "{0}"],
        'instant_wall_clock': ["(timestamp_ntz '1970-01-01 00:00:00' + interval '0.000001' second * unix_micros({0}))", "{0}"],
        'each': ["transform({0}, {1} -> {2})", "list_transform({0}, lambda {1}: {2})"],
        'row_per_item': ["select * from {0}, lateral explode_outer({1}) as items ({2})", "select *, unnest(coalesce({1}, [null])) as {2} from {0}"],
        'words': ["split({0}, ' ')", "string_split({0}, ' ')"],
        'joined': ["array_join({0}, {1})", "coalesce(array_to_string({0}, {1}), '')"],
        'struct': ["struct({0})", "struct_pack({0})"],
        'field': ["{1} as {0}", "{0} := {1}"],
        'json': ["to_json({0})", "cast(to_json({0}) as string)"],
        'json_field': ["get_json_object({0}, {1})", "json_extract_string({0}, {1})"],
        'variant_json': ["to_json({0})", "cast(cast({0} as json) as string)"],
        'last_known': ["last_value({0}) ignore nulls", "last_value({0} ignore nulls)"],
        'all_but': ["* except ({0})", "* exclude ({0})"],
        'all_rows': ["limit all", ""],
        'inline': ["", "not materialized "],
        'sort_files': ["\nsort by {0}", ""],
        'add_column': ["add columns ({0})", "add column {0}"],
        'new_name': ["{0}", "{1}"],
        'describe': ["describe {0} {1}", "describe {1}"],
    }[name][0 if vault_on_databricks() else 1].format(*varargs)) }}
{% endmacro %}

{% macro vault_on_databricks() %}
    {% do vault_fail('vaultdbt runs on Databricks and DuckDB, not on ' ~ target.type ~ '.') if target.type not in ('databricks', 'duckdb') %}
    {{ return(target.type == 'databricks') }}
{% endmacro %}
