{#  Columns that a stage has only so that loads can hash them, and so notice changed rows:
        _vault_lenient_<n>    a converted column again, with NULL where a value does not fit. Such a value then stops only the tables that store it.
        _vault_summed_<id>    an undeclared column that a computed one uses; or a column as an earlier model had it, while a table's checksums are of that #}

{# More items for a select list. #}
{% macro vault_copies(origin, indent, with_values=false) %}
    {% set stage, copies, items = origin.get('stage') or {}, {}, [] %}
    {% for column, type in origin.get('declared', {}).items() %}
        {% do copies.update({'_vault_lenient_' ~ loop.index: vault_cast(column, type)}) if stage.lenient and type != 'string' and column not in origin.exact %}
    {% endfor %}
    {% for column in stage.get('summed', []) | list + (vault_formerly_summed(stage.feed) if origin.found and vault_is_building() else []) %}
        {% set name = column[2] if column | length > 2 else column[0] %}
        {% if column[0] == '_vault_words' %}
            {% do copies.update({vault_copy_name(column): vault_hash_of_named_columns(name.split(' '), origin.found)}) %}
        {% elif vault_needs_copy(stage, column) and (column in stage.summed or name | lower in origin.found) %}
            {% do copies.update({vault_copy_name(column): vault_sql('short_hash', 'cast(' ~ vault_name(name) ~ ' as string)') if column[1] == 'any' else vault_cast(name, column[1])}) %}
        {% endif %}
    {% endfor %}
    {% for name, value in copies.items() %}{% do items.append(',\n' ~ ' ' * indent ~ (value ~ ' as ' if with_values else '') ~ name) %}{% endfor %}
    {{ return(items | join) }}
{% endmacro %}

{# A NULL counts as no column, so one that the source adds later changes no hash. #}
{% macro vault_hash_of_named_columns(words, found) %}
    {% set values = [] %}
    {% for word in words if word in found %}{% do values.append(vault_text(word ~ '=') ~ ' || cast(' ~ vault_quote(word) ~ ' as string)') %}{% endfor %}
    {{ return(vault_sql('short_hash', "concat_ws('|', " ~ (values | join(', ') or "''") ~ ')')) }}
{% endmacro %}

{# `column` is one of those in a checksum: see vaultdbt/render/source_changes.py. #}
{% macro vault_needs_copy(feed, column) %}
    {{ return(column[1] == 'any' or column not in feed.summed) }}
{% endmacro %}

{% macro vault_copy_name(column) %}
    {{ return('_vault_summed_' ~ vault_checksum(column)) }}
{% endmacro %}

{# The columns of a feed that are in the checksums of the tables that have read it. #}
{% macro vault_formerly_summed(feed) %}
    {% set cache = vault_cache('summed') %}
    {% set by_feed = cache.get('by_feed') %}
    {% if by_feed is none %}
        {% set by_feed = {} %}
        {% for name in vault_models('stage', 'errors', 'hub', 'reference', 'link', 'satellite') %}
            {% for read, progress in vault_entry({'name': name, 'former_names': vault_meta(name).get('former_names', [])}).state.get('feeds', {}).items() %}
                {% do by_feed.setdefault(read, {}).update({tojson(progress.summed.columns): progress.summed.columns}) if progress.summed and progress.summed.hasher %}
            {% endfor %}
        {% endfor %}
        {% do cache.update(by_feed=by_feed) %}
    {% endif %}
    {% set columns = [] %}
    {% for summed in by_feed.get(feed, {}).values() %}{% do columns.extend(summed) %}{% endfor %}
    {{ return(columns) }}
{% endmacro %}

{# The copies that a stage has now. One that has just run knows them from its own SQL. #}
{% macro vault_copies_of(stage) %}
    {% set cache, is_load = vault_cache('copies'), vault_is_building() %}
    {% set text = compiled_code if is_load and model.name == stage else cache.get(stage) or vault_describe(ref(stage) if is_load else vault_relation(stage)) | join(' ') %}
    {% do cache.update({stage: text}) %}
    {{ return(modules.re.findall('_vault_(?:lenient|summed)_[0-9a-f]+', text) | unique | list) }}
{% endmacro %}

{# Those of a former checksum's columns that a stage can no longer give. #}
{% macro vault_unsummable(feed, columns) %}
    {% set lacking = [] %}
    {% for column in columns if column not in feed.summed and (feed.hashed_from or vault_copy_name(column) not in vault_copies_of(feed.stage)) %}{% do lacking.append(column) %}{% endfor %}
    {{ return(lacking) }}
{% endmacro %}
