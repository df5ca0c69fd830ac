{#  Unity Catalog's column masks and row filters, where they could hide something from a load. It would store a masked
    value as the truth, and take a filtered row for a deleted one. #}

{# Those of one table, each as {column, function}. A row filter has no column. One statement lists a whole catalog. #}
{% macro vault_protections(relation) %}
    {% if not vault_on_databricks() or relation.is_hive_metastore() %}{{ return([]) }}{% endif %}
    {% set cache, catalog = vault_cache('protections'), relation.database | lower %}
    {% set listed = cache.get(catalog) %}
    {% if listed is none %}
        {% set listed, condition = {}, ' where table_catalog = ' ~ vault_text(catalog) %}
        {% for row in run_query(
            'select table_schema, table_name, column_name, mask_name from system.information_schema.column_masks' ~ condition
            ~ ' union all select table_schema, table_name, null, filter_name from system.information_schema.row_filters' ~ condition
        ).rows %}
            {% do listed.setdefault((row[0] ~ '.' ~ row[1]) | lower, []).append({'column': row[2], 'function': row[3]}) %}
        {% endfor %}
        {% do cache.update({catalog: listed}) %}
    {% endif %}
    {{ return(listed.get((relation.schema ~ '.' ~ relation.identifier) | lower, [])) }}
{% endmacro %}

{% macro vault_protection_words(relation, protection) %}
    {% set table = vault_shown_name(relation) %}
    {{ return('the mask ' ~ protection.function ~ ' on ' ~ table ~ '.' ~ protection.column if protection.column else 'the row filter ' ~ protection.function ~ ' on ' ~ table) }}
{% endmacro %}

{# The sources and dbt models behind a stage, however indirectly. A vault table answers for itself and for what it read. #}
{% macro vault_nodes_behind(name) %}
    {% set nodes = {} %}
    {% do vault_add_parents(vault_node(name), nodes) %}
    {{ return(nodes.values() | list) }}
{% endmacro %}

{% macro vault_add_parents(node, nodes) %}
    {% for parent in vault_parents(node) if parent.unique_id not in nodes and parent.config.get('materialized') != 'vault_table' %}
        {% do nodes.update({parent.unique_id: parent}) %}
        {% do vault_add_parents(parent, nodes) if parent.resource_type in ('model', 'snapshot') %}
    {% endfor %}
{% endmacro %}

{# What stands between a stage and its rows, in words. A mask on a column that the stage does not use is left out. #}
{% macro vault_source_protections(name) %}
    {% set stage, origin, found = vault_meta(name), vault_origin_node(name), [] %}
    {% for node in vault_nodes_behind(name) %}
        {% set relation, is_origin = vault_node_relation(node), origin and origin.unique_id == node.unique_id %}
        {% for protection in vault_protections(relation) if not (is_origin and protection.column) or vault_uses_column(stage, protection.column) %}
            {% do found.append(vault_protection_words(relation, protection)) %}
        {% endfor %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{% macro vault_uses_column(stage, column) %}
    {% set words = modules.re.findall('\\w+', column | lower) %}
    {{ return(column | lower in stage.source_columns | map('lower') | list or not words | reject('in', stage.get('sql_words', '').split(' ')) | list) }}
{% endmacro %}

{# Those on a vault table that the model did not put there. Its own masks are tried by `vault_require_unmasked`. #}
{% macro vault_foreign_protections(table) %}
    {% set own, found = [], [] %}
    {% for function in vault_settings().personal_data.masks.values() if table.personal %}{% do own.append(function.split('.')[-1] | lower) %}{% endfor %}
    {% for protection in vault_protections(table.relation) if not protection.column or protection.function.split('.')[-1] | lower not in own %}
        {% do found.append(vault_protection_words(table.relation, protection)) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{# `exemption` is a `loader_is_exempt` of the model. #}
{% macro vault_is_exempt(exemption) %}
    {% if not exemption or exemption is boolean %}{{ return(true if exemption else false) }}{% endif %}
    {% set cache = vault_cache('loader') %}
    {% set loader = cache.get('name') or cache.setdefault('name', run_query('select current_user()')[0][0]) %}
    {{ return(loader | lower in exemption | map('lower') | list) }}
{% endmacro %}

{# Why a load may not read through some protections, as [cause, remedy]; or none. `place` is where the model can allow it. #}
{% macro vault_protection_refusal(reader, protections, exemption, place) %}
    {% if not protections or vault_is_exempt(exemption) %}{{ return(none) }}{% endif %}
    {{ return([
        reader ~ ' would be read through ' ~ protections | join(', ') ~ '. A masked value would be stored as the truth, and a filtered row taken for a missing one.',
        ('Run this as a principal that `loader_is_exempt` lists ' if exemption else 'Exempt whoever loads the vault, and say so with `loader_is_exempt: true` ') ~ place ~ '.',
    ]) }}
{% endmacro %}

{% macro vault_source_refusal(name) %}
    {% set stage = vault_meta(name) %}
    {{ return(vault_protection_refusal(stage.feed, vault_source_protections(name), stage.get('loader_is_exempt'), 'on the source or its table')) }}
{% endmacro %}

{% macro vault_require_unfiltered_source(name) %}
    {% set refusal = vault_source_refusal(name) if vault_on_databricks() else none %}
    {% do vault_fail(refusal | join(' ')) if refusal %}
{% endmacro %}

{# For a table that is about to be written. Its virtual stages may not be in this run, and still show today's source. #}
{% macro vault_require_unfiltered(table) %}
    {% if not vault_on_databricks() %}{{ return(none) }}{% endif %}
    {# This run may have changed the table's masks since they were listed. #}
    {% do vault_cache('protections').clear() if vault_foreign_protections(table) and not vault_settings().loader_is_exempt %}
    {% set refusal = vault_table_refusal(table) %}
    {% do vault_fail(refusal | join(' ')) if refusal %}
    {% for feed in table.feeds.values() if vault_is_building() and not feed.inputs and not vault_is_left_out(feed.feed) %}
        {% do vault_require_unfiltered_source(feed.stage) %}
    {% endfor %}
{% endmacro %}

{% macro vault_table_refusal(table) %}
    {{ return(vault_protection_refusal(table.name, vault_foreign_protections(table), vault_settings().loader_is_exempt, 'in the settings')) }}
{% endmacro %}
