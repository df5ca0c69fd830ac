{# What `vaultdbt doctor` asks. It calls these one by one, because Jinja cannot go on after a statement has failed. #}

{# As a load's first step: the known hash, the ledger's format, and whose vault it is. #}
{% macro vault_doctor_ledger() %}
    {% do vault_refuse_other_targets(vault_ledger()) %}
    {{ return(vault_ledger() | length) }}
{% endmacro %}

{# As `vault_check_source`, or why it is `unchecked`. `sql` is the query of a source that is one. #}
{% macro vault_doctor_source(name, sql=none) %}
    {% set node, origin = vault_node(name), vault_origin_node(name) %}
    {% if vault_source_is_hidden(node) %}{{ return({'unchecked': 'it has a pre-hook or an ephemeral source'}) }}{% endif %}
    {% for parent in vault_parents(node) if parent.resource_type != 'source' and not vault_find(vault_node_relation(parent)) %}
        {{ return({'unchecked': parent.name ~ ' has not been built'}) }}
    {% endfor %}
    {% set stage, relation = vault_meta(name), vault_node_relation(origin) if origin else none %}
    {% set source = vault_check_source(stage, relation, '\n' ~ render(sql) ~ '\n' if sql else none) %}
    {% if relation and not source.problem and vault_on_databricks() %}
        {% do run_query('select * from ' ~ relation ~ ' limit 0') %}{# `describe` may need no right to read #}
        {% set switch = run_query('show tblproperties ' ~ relation ~ " ('delta.enableChangeDataFeed')")[0][-1] if stage.follows_change_feed else 'true' %}
        {% do source.update(lacks_change_feed=switch | string | lower != 'true') %}
    {% endif %}
    {{ return(source) }}
{% endmacro %}

{# The `protections` in a stage's way, the `refusal` that a load would give, and the `relations` whose policies matter. #}
{% macro vault_doctor_source_protections(name) %}
    {% set relations = [] %}
    {% for node in vault_nodes_behind(name) if node.resource_type == 'source' %}{% do relations.append(vault_node_relation(node)) %}{% endfor %}
    {{ return({'protections': vault_source_protections(name), 'refusal': vault_source_refusal(name), 'relations': relations}) }}
{% endmacro %}

{# The first two for a vault table, or none if it does not exist. It fails if a mask hides the table or its values. #}
{% macro vault_doctor_table(name) %}
    {% if not vault_existing(name) %}{{ return(none) }}{% endif %}
    {% set table = vault_table(name) %}
    {% set refusal = vault_table_refusal(table) %}
    {% do vault_require_unmasked(table) if not refusal %}
    {% do run_query('select * from ' ~ table.relation ~ ' limit 0') if table.personal or vault_protections(table.relation) %}
    {{ return({'protections': vault_foreign_protections(table), 'refusal': refusal}) }}
{% endmacro %}

{# The statements that take the direct masks off a table. #}
{% macro vault_doctor_unmasking(name) %}
    {% set relation, statements = vault_relation(name), [] %}
    {% for mask in vault_protections(relation) if mask.column %}
        {% do statements.append('alter table ' ~ relation ~ ' alter column ' ~ vault_quote(mask.column) ~ ' drop mask') %}
    {% endfor %}
    {{ return(statements) }}
{% endmacro %}

{# The tables and views of a schema that belong neither to the caller nor to one of their groups. #}
{% macro vault_doctor_foreign_tables(schema) %}
    {{ return(run_query(
        'select table_name from system.information_schema.tables where table_catalog = ' ~ vault_text(schema.database | lower)
        ~ ' and table_schema = ' ~ vault_text(schema.schema | lower) ~ ' and table_owner <> current_user() and not is_account_group_member(table_owner)'
    ).rows | map('first') | list if vault_on_databricks() and not schema.is_hive_metastore() else []) }}
{% endmacro %}

{% macro vault_doctor_has_schema(schema) %}
    {{ return(adapter.check_schema_exists(schema.database, schema.schema)) }}
{% endmacro %}
