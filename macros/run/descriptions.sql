{# What `vaultdbt generate` says of each model, under `meta.vault` in its YAML. Loads and operations read the same. #}

{# The project's own name is not enough, since the vault may be installed as a package of another. #}
{% macro vault_node(name) %}
    {{ return(graph.nodes.get('model.' ~ vault_package() ~ '.' ~ name) or graph.nodes['model.' ~ project_name ~ '.' ~ name]) }}
{% endmacro %}

{% macro vault_meta(name=none) %}
    {{ return(vault_node(name or model.name).config.meta.vault) }}
{% endmacro %}

{# The names of the models of these kinds, in the order of the kinds. #}
{% macro vault_models() %}
    {% set cache, names = vault_cache('models'), [] %}
    {% set by_kind = cache.get('by_kind') or {} %}
    {% if not by_kind %}
        {% for node in graph.nodes.values() | selectattr('package_name', 'eq', vault_node('vault_ledger').package_name) %}
            {% do by_kind.setdefault(node.config.meta.vault.kind, []).append(node.name) if node.resource_type == 'model' and 'vault' in node.config.meta %}
        {% endfor %}
        {% do cache.update(by_kind=by_kind) %}
    {% endif %}
    {% for kind in varargs %}{% do names.extend(by_kind.get(kind, []) | sort) %}{% endfor %}
    {{ return(names) }}
{% endmacro %}

{% macro vault_column_types(name) %}
    {% set types = {} %}
    {% for column in vault_node(name).columns.values() %}{% do types.update({column.name: column.data_type}) %}{% endfor %}
    {{ return(types) }}
{% endmacro %}

{#  A stored table: its `meta.vault`, the names of the audit columns (`load_date` and so on), and
        relation      the table itself in this target
        types         each column's type
        columns       those that loads write, which leaves out retired ones
        ids           each column's lasting identity, which a rename leaves alone
        compared      the payload columns whose change makes a version, with their types
        primary_key
        feeds         by source table: its `vault_feed`, with the `origins` of its keys, its `meanings` (see planner/edits.sql),
                      and the ids of the payload `columns` that it gives #}
{% macro vault_table(name) %}
    {% set meta, types, ids, compared, feeds = vault_meta(name), vault_column_types(name), {}, {}, {} %}
    {% set table = dict(vault_settings().audit, payload=[], ignored=[], retired=[], personal=[], mappings=[], parents=[], steps=[], driving_key=[], former_names=[]) %}
    {% do table.update(meta) %}
    {% set keys = vault_node(name).constraints %}
    {% for column in types %}{% do ids.update({column: meta.get('ids', {}).get(column, column.lower())}) %}{% endfor %}
    {% for column in table.payload if column not in table.ignored %}{% do compared.update({column: types[column]}) %}{% endfor %}
    {% for mapping in table.mappings %}
        {% set stage = vault_meta(mapping.stage) %}
        {% set feed = feeds.get(stage.feed) or feeds.setdefault(stage.feed, dict(vault_feed(mapping.stage), origins=[], columns=[], meanings={})) %}
        {% do feed.meanings.update(mapping.get('meanings', {})) %}
        {% do feed.origins.append(mapping.origins) %}
        {% for column in table.payload if vault_mapped(mapping, column) and ids[column] not in feed.columns %}{% do feed.columns.append(ids[column]) %}{% endfor %}
    {% endfor %}
    {% if meta.kind == 'stage' %}
        {# A cached stage reads its source, where rows have not yet been given the run's date. #}
        {% do feeds.update({meta.feed: dict(meta, stage=name, origins=[meta.get('where')], meanings=meta.get('stand_ins', {}), date=meta.date if meta.has_load_date else none, source_date=none)}) %}
    {% endif %}
    {% do table.update(
        name=name, relation=vault_relation(name), types=types, ids=ids, compared=compared, feeds=feeds,
        columns=types | reject('in', table.retired) | list, primary_key=keys[0].columns | list if keys else [],
    ) %}
    {{ return(table) }}
{% endmacro %}

{#  A source table as the tables that read its stage see it: the stage's `meta.vault`, and its name as `stage`. A cached stage has
    hashed its rows already, and an erasure does not change those hashes. #}
{% macro vault_feed(stage) %}
    {% set meta = vault_meta(stage) %}
    {{ return(dict(meta, stage=stage, summed=[['row_hash', 'binary']], hashed_from=vault_checksum([vault_column_types(stage) | list, meta.summed])) if meta.inputs else dict(meta, stage=stage)) }}
{% endmacro %}

{# The stage column from which a mapping fills a column, or none. #}
{% macro vault_mapped(mapping, column) %}
    {{ return(mapping.get('columns', {}).get(column, column)) }}
{% endmacro %}
