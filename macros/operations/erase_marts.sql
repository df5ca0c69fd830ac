{# What an erasure does about cached marts, besides blanking the rows that hold an erased key. #}

{# As `vault_privacy`. `same_as` has the hub of a dimension that folds duplicates, and the place of its same-as table. #}
{% macro vault_mart_privacy(name) %}
    {% set meta = vault_meta(name) %}
    {% if not meta.scrubs %}{{ return(none) }}{% endif %}
    {% set same_as = dict(meta.same_as, place=vault_place_of(meta.same_as.table)) if meta.same_as else none %}
    {{ return({'kind': 'mart', 'place': vault_place_of(name), 'scrubs': meta.scrubs, 'same_as': same_as}) }}
{% endmacro %}

{% macro vault_place_of(name) %}
    {% set node = vault_node(name) %}
    {{ return([node.database, node.schema, node.alias]) }}
{% endmacro %}

{# A master's row may hold the values of its duplicates. Returns how many rows it has blanked. #}
{% macro vault_scrub_masters(holder, relation) %}
    {% set same_as = holder.same_as and vault_find(api.Relation.create(*holder.same_as.place, type='table')) %}
    {% if not same_as %}{{ return(0) }}{% endif %}
    {% set types, its_types = vault_describe(relation), vault_describe(same_as) %}
    {% set masters = '(select distinct ' ~ vault_stored_hash_text('master_hk', its_types) ~ ' as erased_key from ' ~ same_as
        ~ ' semi join ' ~ vault_erased_keys(holder.same_as.hub) ~ ' as erased on ' ~ vault_stored_hash_text('duplicate_hk', its_types) ~ ' = erased.erased_key)' %}
    {% set columns = holder.scrubs[0].columns | map('lower') | select('in', types) | list %}
    {{ return(vault_blank(relation, types, holder.same_as.key, none, columns, erased=masters) if holder.same_as.key | lower in types else 0) }}
{% endmacro %}

{# An erasure changes satellites without a load, so the cached marts must be told to rebuild. #}
{% macro vault_outdate_marts() %}
    {% for name, entry in dict(vault_ledger()).items() if entry.state.get('mart', 'erased') != 'erased' and 'inputs' in entry.state %}
        {% do vault_enter(name, dict(entry, state=dict(entry.state, mart='erased'), version=entry.version + 1), true) %}
    {% endfor %}
{% endmacro %}
