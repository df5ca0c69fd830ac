{# What Delta and Unity Catalog are told about a table. #}

{% macro databricks__vault_create_table(relation) %}
    create table if not exists {{ relation }} ({{ vault_column_definitions(vault_column_comments()) }}
    )
    {{ vault_layout_clauses() }}
    {{ 'comment ' ~ vault_text(vault_comment()) if vault_comment() }}
    {{ vault_properties_clause(dict(vault_needed_properties(vault_column_types()), **vault_table_properties())) }}
{% endmacro %}

{% macro vault_layout_clauses() %}
    {% set catalog_relation = adapter.build_catalog_relation(config.model) %}
    {{ file_format_clause(catalog_relation) }}
    {{ partition_cols(label='partitioned by') }}
    {{ liquid_clustered_cols() }}
    {{ location_clause(catalog_relation) }}
{% endmacro %}

{% macro vault_column_types() %}
    {% set types = {} %}
    {% for name, column in model.columns.items() %}{% do types.update({name: column.data_type}) %}{% endfor %}
    {{ return(types) }}
{% endmacro %}

{#
    Two loads of one table must clash, not both insert a key. Each reads the table that it writes,
    which is enough as long as Delta compares whole commits: deletion vectors would make it compare rows.
#}
{% macro vault_table_properties() %}
    {% set own = {'delta.isolationLevel': 'Serializable', 'delta.enableDeletionVectors': 'false'} %}
    {% set given = adapter.update_tblproperties_for_uniform_iceberg(config, none) if adapter.is_uniform(config) else config.get('tblproperties') %}
    {{ return(dict(own, **(given or {}))) }}
{% endmacro %}

{% macro vault_needed_properties(types) %}
    {% set properties = {} %}
    {% for name, type in types.items() %}
        {% if modules.re.search('[ ,;{}()=]', name) or modules.re.search('`[^`:]* [^`]*`:', type) %}
            {% do properties.update({'delta.columnMapping.mode': 'name'}) %}
        {% endif %}
        {% if 'timestamp_ntz' in type %}{% do properties.update({'delta.feature.timestampNtz': 'supported'}) %}{% endif %}
        {% if 'variant' in type %}{% do properties.update({'delta.feature.variantType': 'supported'}) %}{% endif %}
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

{% macro vault_allow(relation, property, value) %}
    {% if target.type != 'duckdb' %}
        {% do vault_execute('alter table ' ~ relation ~ ' set ' ~ vault_properties_clause({property: value})) %}
    {% endif %}
{% endmacro %}

{% macro databricks__vault_apply_shape(relation, wanted, before, is_new, state) %}
    {% if wanted.comments != before.get('comments') %}
        {% do vault_execute('comment on table ' ~ relation ~ ' is ' ~ vault_text(vault_comment())) %}
        {% set described, comments = {}, vault_column_comments() %}
        {% for row in run_query('describe table ' ~ relation) %}{% do described.setdefault(row[0] | lower, row[2] or '') %}{% endfor %}
        {% for name in model.columns if config.persist_column_docs() and comments.get(name, '') != described.get(name | lower, '') %}
            {% do vault_execute('alter table ' ~ relation ~ ' alter column ' ~ vault_quote(name) ~ ' comment ' ~ vault_text(comments.get(name, ''))) %}
        {% endfor %}
    {% endif %}
    {% if wanted.layout != before.get('layout') %}
        {% do vault_execute('alter table ' ~ relation ~ ' set ' ~ vault_properties_clause(vault_table_properties())) %}
        {% set clustering = liquid_clustered_cols() | trim %}
        {% if clustering or state.get('is_clustered') %}
            {% do vault_execute('alter table ' ~ relation ~ ' ' ~ (clustering or 'cluster by none')) %}
        {% endif %}
    {% endif %}
    {% do state.update(is_clustered=liquid_clustered_cols() | trim != '') %}
    {% if wanted.tags != before.get('tags') %}
        {% do apply_tags(relation, vault_escaped(config.get('databricks_tags') or {})) %}
        {% do vault_protect_personal_columns(relation) %}
    {% endif %}
    {% if wanted['keys'] != before.get('keys', {}) %}
        {% do vault_apply_keys(relation, wanted['keys'], before.get('keys', {}), is_new, state) %}
    {% endif %}
{% endmacro %}

{% macro vault_protect_personal_columns(relation) %}
    {% set protection = vault_settings().personal_data %}
    {% for name in vault_facts().get('personal', []) %}
        {% set column = name | replace('`', '``') %}
        {% set mask = protection.masks.get(model.columns[name].data_type) %}
        {% if protection.tags %}{% do vault_execute(alter_set_column_tags(relation, column, vault_escaped(protection.tags))) %}{% endif %}
        {% if mask %}{% do vault_execute(alter_set_column_mask(relation, column, {'function': mask}) | trim | trim(';')) %}{% endif %}
    {% endfor %}
{% endmacro %}

{#
    Each key as [its definition, the stamp of its parent's primary key]. A foreign key dies with that
    primary key, and a new stamp is how its table finds out.
#}
{% macro vault_wanted_keys() %}
    {% set keys, parents = {}, vault_facts().get('parents', {}) %}
    {% set rely = ' rely' if vault_facts().get('rely') else '' %}
    {% for key in model.constraints if not this.is_hive_metastore() %}
        {% set columns = ' (' ~ vault_quoted(key.columns) ~ ')' %}
        {% if key.type == 'primary_key' %}
            {% do keys.update({key.name: ['primary key' ~ columns ~ rely, none]}) %}
        {% elif key.type == 'unique' and var('vault_unique_constraints', false) | lower == 'true' %}
            {% do keys.update({key.name: ['unique' ~ columns ~ rely, none]}) %}
        {% elif key.type == 'foreign_key' %}
            {% set parent = parents[key.name] %}
            {% set stamp = vault_ledger().get(parent, {}).get('state', {}).get('key_stamp') %}
            {% if stamp and vault_existing(parent) %}
                {% set target_key = vault_relation(parent) ~ ' (' ~ vault_quoted(key.to_columns) ~ ')' %}
                {% do keys.update({key.name: ['foreign key' ~ columns ~ ' references ' ~ target_key ~ rely, stamp]}) %}
            {% endif %}
        {% endif %}
    {% endfor %}
    {{ return(keys) }}
{% endmacro %}

{# Keys that someone else added are left alone. #}
{% macro vault_apply_keys(relation, wanted, applied, is_new, state) %}
    {% set present = {} if is_new else vault_constraints_of(relation) %}
    {% for name in applied if name in present and applied[name] != wanted.get(name) %}
        {% do vault_execute('alter table ' ~ relation ~ ' drop constraint if exists ' ~ name ~ (' cascade' if present.pop(name) == 'PRIMARY KEY' else '')) %}
    {% endfor %}
    {% for name, (definition, _) in wanted.items() if name not in present %}
        {% set is_primary = definition.startswith('primary key') %}
        {% if not (is_primary and 'PRIMARY KEY' in present.values()) %}
            {% if is_primary and not is_new %}{% do vault_require_values(relation) %}{% endif %}
            {% do vault_execute('alter table ' ~ relation ~ ' add constraint ' ~ name ~ ' ' ~ definition) %}
            {% do state.pop('key_stamp', none) if is_primary %}
        {% endif %}
    {% endfor %}
    {% do state.setdefault('key_stamp', invocation_id[:8]) %}
{% endmacro %}

{# A primary key needs NOT NULL columns, which a table that another tool built may lack. #}
{% macro vault_require_values(relation) %}
    {% for name in vault_primary_key(model.name) %}
        {% do vault_execute('alter table ' ~ relation ~ ' alter column ' ~ vault_quote(name) ~ ' set not null') %}
    {% endfor %}
{% endmacro %}

{% macro vault_constraints_of(relation) %}
    {% set found = {} %}
    {% for row in run_query(
        'select constraint_name, constraint_type from ' ~ vault_quote(relation.database) ~ '.information_schema.table_constraints'
        ~ ' where table_schema = ' ~ vault_text(relation.schema | lower) ~ ' and table_name = ' ~ vault_text(relation.identifier | lower)
    ) %}
        {% do found.update({row[0] | lower: row[1]}) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}
