{# Whether a source table is there, with the columns that the model declares. Loads, `status` and `doctor` ask the same. #}

{# The dbt sources and models that a model reads, as nodes of the graph. #}
{% macro vault_parents(node) %}
    {% set parents = [] %}
    {% for id in node.depends_on.nodes %}{% do parents.append(graph.sources.get(id) or graph.nodes[id]) %}{% endfor %}
    {{ return(parents | rejectattr('name', 'eq', 'vault_ledger') | list) }}
{% endmacro %}

{# The one that a stage's `origin` names. #}
{% macro vault_origin_node(name) %}
    {% set origin = vault_meta(name).get('origin') %}
    {% for node in vault_parents(vault_node(name)) if origin == ([node.source_name, node.name] if node.resource_type == 'source' else [node.name]) %}{{ return(node) }}{% endfor %}
    {{ return(none) }}
{% endmacro %}

{% macro vault_node_relation(node) %}
    {{ return(api.Relation.create(node.database, node.schema, node.identifier if node.resource_type == 'source' else node.alias)) }}
{% endmacro %}

{% macro vault_shown_name(relation) %}
    {{ return([relation.database, relation.schema, relation.identifier] | join('.')) }}
{% endmacro %}

{# A hook may be what makes the source, and an ephemeral model exists only inside the stage's own SQL. #}
{% macro vault_source_is_hidden(node) %}
    {{ return(node.config.get('pre-hook') or node.config.get('pre_hook') or vault_parents(node) | selectattr('config.materialized', 'eq', 'ephemeral') | list) }}
{% endmacro %}

{#  The `problem` that keeps a stage from its source, as [cause, remedy]; and the source's `columns`. A source that is a query
    has no `relation`. `query` reads the source, and is by default all of the table. #}
{% macro vault_check_source(stage, relation, query=none) %}
    {% set is_file = stage.file and not vault_on_databricks() %}
    {% do vault_check_files(stage) if is_file %}
    {% set problem = vault_missing_table(stage, relation) if relation and not is_file else none %}
    {% if problem %}{{ return({'problem': problem, 'columns': {}}) }}{% endif %}
    {% set found = vault_describe(query or 'select * from ' ~ (stage.file.reader.replace('{}', vault_text(stage.file.path)) if is_file else relation)) %}
    {{ return({'problem': vault_missing_columns(stage, found), 'columns': found}) }}
{% endmacro %}

{# Why a stage that has been built cannot read its table any more, or none. #}
{% macro vault_feed_problem(name) %}
    {% set origin = vault_origin_node(name) %}
    {% if not origin or not vault_existing(name) or vault_source_is_hidden(vault_node(name)) %}{{ return(none) }}{% endif %}
    {% set problem = vault_check_source(vault_meta(name), vault_node_relation(origin)).problem %}
    {{ return(problem | join(' ') if problem else none) }}
{% endmacro %}

{# A virtual stage that is not in this run has not looked at its source. #}
{% macro vault_require_source(feed) %}
    {% if feed.inputs or not vault_is_building() or vault_node(feed.stage).unique_id in selected_resources %}{{ return(none) }}{% endif %}
    {% set sound = vault_cache('sound_sources') %}
    {% set problem = none if feed.stage in sound else vault_feed_problem(feed.stage) %}
    {% do vault_fail(problem) if problem else sound.update({feed.stage: true}) %}
{% endmacro %}

{% macro vault_missing_table(stage, relation) %}
    {% if vault_on_databricks() and vault_find(relation) %}{{ return(none) }}{% endif %}
    {% set listings, name = vault_cache('source_tables'), relation.identifier | lower %}
    {% set schema = api.Relation.create(relation.database, relation.schema) %}
    {% set names = listings.get(schema | string, {}) %}
    {% set names = names if name in names else vault_table_names(schema) %}
    {% do listings.update({schema | string: names}) %}
    {% if name in names %}{{ return(none) }}{% endif %}
    {% set cause = stage.feed ~ ' reads ' ~ vault_shown_name(relation) ~ ', which does not exist or is hidden from you.' %}
    {% if stage.origin | length == 1 %}{{ return([cause, 'Build ' ~ stage.origin[0] ~ ' first.']) }}{% endif %}
    {{ return([cause ~ vault_did_you_mean(name, names), "Check the source's catalog and schema, the table's identifier, and your right to read it."]) }}
{% endmacro %}

{# Unlike dbt's own lookup, this ignores letter case on DuckDB, and sees the tables of a foreign catalog on Databricks. #}
{% macro vault_table_names(schema) %}
    {% set names = {} %}
    {% if not vault_on_databricks() %}
        {% for row in run_query(
            'select table_name from system.information_schema.tables where lower(table_catalog) = ' ~ vault_text(schema.database | lower)
            ~ ' and lower(table_schema) = ' ~ vault_text(schema.schema | lower)
        ).rows %}{% do names.update({row[0] | lower: true}) %}{% endfor %}
    {% elif adapter.check_schema_exists(schema.database, schema.schema) %}
        {% for row in run_query('show tables in ' ~ schema).rows %}{% do names.update({row[1] | lower: true}) %}{% endfor %}
    {% endif %}
    {{ return(names) }}
{% endmacro %}

{# `found` is what `vault_describe` gives. #}
{% macro vault_missing_columns(stage, found) %}
    {% set declared, missing, sentences = {}, [], [] %}
    {% for name in stage.source_columns %}
        {% do declared.update({name | lower: true}) %}
        {# Delta adds these when its change feed is read. #}
        {% set is_implied = stage.follows_change_feed and vault_on_databricks() and name in ('_change_type', '_commit_version', '_commit_timestamp') %}
        {% do missing.append(name) if name | lower not in found and not is_implied %}
    {% endfor %}
    {% if not missing %}{{ return(none) }}{% endif %}
    {% set others = found | reject('in', declared) | list %}
    {% for name in missing[:10] %}{% do sentences.append(stage.feed ~ ' has no column ' ~ name ~ '.' ~ vault_did_you_mean(name, others)) %}{% endfor %}
    {% do sentences.append('It lacks ' ~ (missing | length - 10) ~ ' more.') if missing | length > 10 %}
    {% do sentences.append('Its other columns are: ' ~ others[:20] | join(', ') ~ (', ...' if others | length > 20 else '.')) if others %}
    {{ return([
        sentences | join(' '),
        'Mend the source, or the model. A renamed column takes its new name in the table, and a satellite keeps the stored one with `columns: {stored_name: new_name}`.',
    ]) }}
{% endmacro %}

{# The name that shares most pairs of letters with `word`, if that is enough. #}
{% macro vault_did_you_mean(word, names) %}
    {% set own, best = vault_letter_pairs(word), {'share': 0.3} %}
    {% for name in names %}
        {% set other = vault_letter_pairs(name) %}
        {% set share = 2.0 * (own | select('in', other) | list | length) / ((own | length) + (other | length)) %}
        {% do best.update(share=share, name=name) if share > best.share %}
    {% endfor %}
    {{ return(" Did you mean '" ~ best.name ~ "'?" if 'name' in best else '') }}
{% endmacro %}

{% macro vault_letter_pairs(name) %}
    {% set text, pairs = ' ' ~ name | lower | replace('_', ' ') ~ ' ', [] %}
    {% for place in range((text | length) - 1) %}{% do pairs.append(text[place:place + 2]) %}{% endfor %}
    {{ return(pairs) }}
{% endmacro %}
