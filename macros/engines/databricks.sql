{# Databricks' expressions and statements. #}

{% macro databricks__vault_dialect() %}
    {{ return({
        'features': ['change_feeds', 'masks', 'unity_keys', 'collated_types', 'short_hashes'],
        'quote_mark': "`",
        'md5': "md5({0})",
        'sha1': "sha1({0})",
        'sha256': "sha2({0}, 256)",
        'sha512': "sha2({0}, 512)",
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
        'all_but': "* except ({0})",
        'all_rows': "limit all",
        'inline': "",
        'sort_files': "\nsort by {0}",
        'describe_table': "describe table {0}",
        'describe_query': "describe query ({0})",
        'add_column': "add columns ({0})",
        'new_name': "{0}",
        'shown_table': "1",
    }) }}
{% endmacro %}

{# Spark reads backslashes in a literal, and fills in ${...} from its configuration. #}
{% macro databricks__vault_text(text) %}
    {{ return("'" ~ vault_one_line(text.replace('\\', '\\\\').replace("'", "\\'").replace('${', '$\\{')) ~ "'") }}
{% endmacro %}

{% macro databricks__vault_type(type) %}{{ return(type) }}{% endmacro %}
{% macro databricks__vault_engine_type(type) %}{{ return(type) }}{% endmacro %}
{% macro databricks__vault_upper(text, whole) %}{{ return('upper(' ~ text ~ ')') }}{% endmacro %}
{% macro databricks__vault_commit() %}{% endmacro %}
{% macro databricks__vault_own_clone(view) %}{{ return(view) }}{% endmacro %}

{% macro databricks__vault_list_relations(schema) %}
    {{ return([] if schema.is_hive_metastore() else get_uc_tables(schema).select(['table_name', 'table_type']).rows) }}
{% endmacro %}

{# `always` also compacts a table that has no clustering. #}
{% macro databricks__vault_optimize(relation, always) %}
    {% do vault_execute('optimize ' ~ relation) if always else optimize(relation) %}
{% endmacro %}

{% macro databricks__vault_replace(relation, condition, query) %}
    {# A plain overwrite is quicker, but a session's setting can limit it to the partitions that get rows. #}
    {% set overwrites = condition == 'true' and not config.get('partition_by') %}
    {% do vault_execute(('insert overwrite ' ~ relation if overwrites else 'insert into ' ~ relation ~ ' replace where ' ~ condition) ~ '\n' ~ query, 'main') %}
{% endmacro %}

{#
    Replacing a view drops the grants on it, so a view carries a checksum of its definition and stays while that
    is the same. A user's own query does not say its columns, and is replaced each time.
#}
{% macro databricks__vault_define(relation, existing, query) %}
    {% set types = vault_column_types(model.name) %}
    {% set comment = ' comment ' ~ vault_text(vault_comment()) if vault_comment() else '' %}
    {% if relation.is_view %}
        {% set given = config.get('tblproperties') or {} %}
        {% set checksum = vault_checksum([query, comment, given, types]) %}
        {% set clauses = comment ~ ' ' ~ vault_properties_clause(dict(given, vaultdbt_definition=checksum)) %}
        {% set stays = existing and types and run_query('show tblproperties ' ~ relation ~ " ('vaultdbt_definition')").rows[0][-1] == checksum %}
    {% else %}
        {% set clauses = vault_layout_clauses() ~ comment ~ ' ' ~ vault_properties_clause(dict(vault_needed_properties(types), **vault_given_properties())) %}
    {% endif %}
    {% if stays %}
        {% do vault_report('unchanged') %}
    {% else %}
        {% do vault_execute('create or replace ' ~ relation.type ~ ' ' ~ relation ~ clauses ~ ' as\n' ~ query, 'main') %}
    {% endif %}
    {% do apply_tags(relation, vault_escaped(config.get('databricks_tags') or {})) %}
{% endmacro %}
