{# What Delta and Unity Catalog are told about a table. #}

{% macro databricks__vault_create_table(relation) %}
    {% set properties = dict(vault_needed_properties(vault_column_types(model.name)), **vault_table_properties()) %}
    {% do vault_execute(
        'create table if not exists ' ~ relation ~ ' (' ~ vault_column_definitions(vault_column_comments()) ~ ')' ~ vault_layout_clauses()
        ~ ('comment ' ~ vault_text(vault_comment()) ~ ' ' if vault_comment() else '') ~ vault_properties_clause(properties)
    ) %}
    {% do vault_require_exact_texts(relation, vault_describe(relation)) %}
{% endmacro %}

{# For a table that is no model, such as a copy. #}
{% macro vault_storage_clauses(types, partitions) %}
    {% set partitioned = 'partitioned by (' ~ ([partitions] if partitions is string else partitions) | join(', ') ~ ') ' if partitions else '' %}
    {{ return(' using delta ' ~ partitioned ~ vault_properties_clause(vault_needed_properties(types)) if vault_on_databricks() else '') }}
{% endmacro %}

{% macro vault_layout_clauses() %}
    using delta {{ partition_cols(label='partitioned by') }} {{ liquid_clustered_cols() }} {{ location_clause(adapter.build_catalog_relation(config.model)) }}
{% endmacro %}

{#  Two loads of one table must clash, not both insert a key. Each reads the table that it writes, which is enough as long as Delta compares
    whole commits: deletion vectors would make it compare rows. `table_format: iceberg` makes a Delta table that Iceberg clients can read. #}
{% macro vault_table_properties() %}
    {% set catalog_relation = adapter.build_catalog_relation(config.model) %}
    {% set own = {'delta.isolationLevel': 'Serializable', 'delta.enableDeletionVectors': 'false'} if config.get('materialized') == 'vault_table' else {} %}
    {% if catalog_relation.table_format == 'iceberg' and adapter.behavior.use_managed_iceberg.no_warn %}
        {% do vault_fail(model.name ~ ' must be a Delta table. Turn the flag use_managed_iceberg off, and Iceberg clients can read it all the same.') %}
    {% elif catalog_relation.file_format | lower != 'delta' %}
        {% do vault_fail(model.name ~ ' must be a Delta table, not ' ~ catalog_relation.file_format ~ ': loads need its keys, MERGE and atomic commits.') %}
    {% endif %}
    {% do own.update({'delta.enableIcebergCompatV2': 'true', 'delta.universalFormat.enabledFormats': 'iceberg'}) if catalog_relation.table_format == 'iceberg' %}
    {{ return(dict(own, **(config.get('tblproperties') or {}))) }}
{% endmacro %}

{% macro vault_needed_properties(types) %}
    {% set properties = {} %}
    {% for name, type in types.items() %}
        {% do properties.update({'delta.columnMapping.mode': 'name'}) if modules.re.search('[ ,;{}()=]', name) or modules.re.search('`[^`:]* [^`]*`:', type) %}
        {% if 'timestamp_ntz' in type %}{% do properties.update({'delta.feature.timestampNtz': 'supported'}) %}{% endif %}
    {% endfor %}
    {{ return(properties) }}
{% endmacro %}

{# The adapter's macros put quotes around keys and values, but do not escape them. #}
{% macro vault_escaped(pairs) %}
    {% set escaped = {} %}
    {% for key, value in pairs.items() %}
        {% do escaped.update({vault_text(key)[1:-1]: vault_text(value | lower if value is boolean else value | string)[1:-1]}) %}
    {% endfor %}
    {{ return(escaped) }}
{% endmacro %}

{% macro vault_properties_clause(properties) %}
    {% set pairs = [] %}
    {% for key, value in vault_escaped(properties).items() %}{% do pairs.append("'" ~ key ~ "' = '" ~ value ~ "'") %}{% endfor %}
    {{ return('tblproperties (' ~ pairs | join(', ') ~ ')' if pairs else '') }}
{% endmacro %}

{# Switches on the table features that a change needs. #}
{% macro vault_allow(relation, properties) %}
    {% do vault_execute('alter table ' ~ relation ~ ' set ' ~ vault_properties_clause(properties)) if properties and vault_on_databricks() %}
{% endmacro %}

{% macro databricks__vault_apply_shape(table, wanted, before, is_new, state) %}
    {% set relation = table.relation %}
    {% if wanted.comments != before.get('comments') and not is_new %}
        {% do vault_execute('comment on table ' ~ relation ~ ' is ' ~ vault_text(vault_comment())) %}
        {% set described, comments = vault_described('describe table ' ~ relation), vault_column_comments() %}
        {% for name in table.types if config.persist_column_docs() and name | lower in described and comments.get(name, '') != (described[name | lower][2] or '') %}
            {% do vault_execute('alter table ' ~ relation ~ ' alter column ' ~ vault_quote(name) ~ ' comment ' ~ vault_text(comments.get(name, ''))) %}
        {% endfor %}
    {% endif %}
    {% if wanted.layout != before.get('layout') and not is_new %}
        {% do vault_allow(relation, vault_table_properties()) %}
        {% set clustering = liquid_clustered_cols() | trim %}
        {% do vault_execute('alter table ' ~ relation ~ ' ' ~ (clustering or 'cluster by none')) if clustering or state.get('is_clustered') %}
    {% endif %}
    {% do state.update(is_clustered=liquid_clustered_cols() | trim != '') %}
    {% if wanted.tags != before.get('tags') %}
        {% do apply_tags(relation, vault_escaped(config.get('databricks_tags') or {})) %}
        {% do vault_protect_personal_columns(table) %}
    {% endif %}
    {% do vault_apply_keys(table, wanted['keys'], before.get('keys', {}), is_new, state) if wanted['keys'] != before.get('keys', {}) %}
{% endmacro %}
