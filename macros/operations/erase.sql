{#  Blanks one key's personal columns everywhere, for good. `key` has a value for each key column of the hub.
    It first notes every hash that the key has had in `vault_erasures`, and then blanks all that is noted there. So it can be run again. #}
{% macro vault_erase(hub, key, as_json=false) %}
    {% set tables, values = vault_tables(), [key] if key is string or key is not iterable else key %}
    {% set hubs = tables.values() | selectattr('kind', 'eq', 'hub') | list %}
    {% set named = hubs | selectattr('name', 'eq', hub) | list or hubs | selectattr('subject', 'eq', hub) | list %}
    {% do vault_fail("'" ~ hub ~ "' is no hub. The hubs are " ~ hubs | map(attribute='subject') | join(', ') ~ '.') if not named %}
    {% set table = named[0] %}
    {% set parts = vault_key_columns(table) %}
    {% do vault_fail('The key of ' ~ table.name ~ ' has these parts: ' ~ parts | map('first') | join(', ') ~ '.') if values | length != parts | length %}
    {% do vault_fail("Put each part of the key in quotes, as in key: ['0010']. Without them YAML reads 0010 as 8.") if values | reject('string') | list %}

    {% set parents = vault_reached_parents(table, tables) %}
    {% set holders = vault_holders(tables, parents) %}
    {% do vault_fail('No satellite of ' ~ table.name ~ ' is marked as personal, so there is nothing to erase.') if not holders | rejectattr('kind', 'eq', 'errors') | list %}
    {% do vault_require_unmasked_holders(tables, holders) %}
    {% set hashes = vault_hashes_of_key(table, values, holders) %}
    {% do vault_fail(table.name ~ ' has no such key. Nothing was erased.') if not hashes %}

    {% do vault_open_erasures() %}
    {% for hash in hashes %}{% do vault_note_erasures(table.name, 'select ' ~ vault_text(hash) ~ ' as erased_key') %}{% endfor %}
    {% do vault_follow_erasures(tables, parents) %}
    {% do vault_show(vault_blank_holders(tables, parents, holders) + vault_not_erased(tables, parents, holders), as_json, 'No table holds its data yet.') %}
{% endmacro %}

{#  A load may bring an erased key a new relationship that `erase_follows` leads through. The ledger notes how many erased keys
    there were when all had last been blanked, so a run that dies here leaves the rest to the next. #}
{% macro vault_erase_new_relatives() %}
    {% if not vault_is_building() or vault_is_dry_run() %}{{ return(none) }}{% endif %}
    {% set hubs, parents = [], [] %}
    {% for name in vault_models('hub') if vault_meta(name).erase_follows %}{% do hubs.append(name) %}{% endfor %}
    {% if not hubs or not vault_find(vault_erasures()) %}{{ return(none) }}{% endif %}
    {% set tables = vault_tables() %}
    {% for name in hubs %}{% do parents.extend(vault_reached_parents(tables[name], tables)) %}{% endfor %}
    {% do vault_cache('listings').clear() %}{# the run may have made tables #}
    {% do vault_follow_erasures(tables, parents) %}
    {% set count = vault_count(vault_erasures()) %}
    {% if count != vault_state('vault_erasures').get('blanked') %}
        {% set holders = vault_holders(tables, parents) %}
        {% do vault_require_unmasked_holders(tables, holders) %}
        {% do vault_blank_holders(tables, parents, holders) %}
        {% do vault_record_note('vault_erasures', {'blanked': count}) %}
    {% endif %}
{% endmacro %}

{% macro vault_require_unmasked_holders(tables, holders) %}
    {% for holder in holders if holder.name in tables %}{% do vault_require_unmasked(tables[holder.name]) %}{% endfor %}
{% endmacro %}

{# Blanks every erased key wherever it lies, and returns a record for each place. #}
{% macro vault_blank_holders(tables, parents, holders) %}
    {% set records = [] %}
    {% for holder in holders %}
        {% for place in holder.places %}
            {% do records.append({'table': place.identifier, 'rows_erased': vault_erase_in(holder, place), 'note': none}) %}
            {% do vault_commit() %}
        {% endfor %}
    {% endfor %}
    {% do vault_outdate_marts() %}
    {% set spared = ["''"] %}
    {% for name in tables | reject('in', holders | map(attribute='name') | list) %}{% do spared.append(vault_text(name)) %}{% endfor %}
    {% set withdrawn = vault_blank_by_key_hashes(vault_withdrawn_rows(), ['stored_row'], 'table_name not in (' ~ spared | join(', ') ~ ')', parents) %}
    {% do vault_commit() %}
    {% do records.append({'table': vault_withdrawn_rows().identifier, 'rows_erased': withdrawn, 'note': none}) if withdrawn %}
    {{ return(records) }}
{% endmacro %}

{# A hub's business key, or a link's dependent keys, as [column, type] pairs. #}
{% macro vault_key_columns(table) %}
    {% set parts = [] %}
    {% for column in table.get('business_key', []) %}{% do parts.append([column, table.types[column]]) %}{% endfor %}
    {{ return(parts) }}
{% endmacro %}

{# A column that neither the model nor the ledger knows may be personal, so it is blanked too. #}
{% macro vault_erase_in(holder, place) %}
    {% set types, columns = vault_describe(place), [] %}
    {% set key = vault_stored_name(holder.key, types) %}
    {% for column in types if holder.personal and column != key and not column.startswith('_vault_') %}
        {# A stage's scrubs say whose each of today's columns is. #}
        {% do columns.append(column) if holder.personal.get(column, true) and not (holder.kind == 'stage' and column in holder.columns) %}
    {% endfor %}
    {% if holder.kind not in ('satellite', 'link') %}{{ return(vault_scrub(holder, place, columns) + vault_scrub_masters(holder, place)) }}{% endif %}
    {# The old hashdiff would let a guess at the data be confirmed. #}
    {% set hashdiff, is_copy = holder.get('hashdiff', vault_settings().audit.hashdiff), place.identifier | lower != holder.place[2] | lower %}
    {% set also = {hashdiff: 'stored.' ~ vault_quote(key) if is_copy else vault_digest("'erased'")} if hashdiff | lower in types else {} %}
    {{ return(vault_blank(place, types, key, holder.parent, columns, also)) }}
{% endmacro %}

{# Personal columns that are linked to the key, and that an erasure does not reach. #}
{% macro vault_not_erased(tables, parents, holders) %}
    {% set records, linked, held = [], [], holders | map(attribute='name') | list %}
    {% for name in parents %}{% do linked.extend(tables[name].parents | map('first')) %}{% endfor %}
    {% for name, table in tables.items() if name not in held %}
        {% set parent = table.parents[0][0] if table.kind == 'satellite' else name %}
        {% if table.personal and parent in parents %}
            {% do records.append({'table': name, 'rows_erased': 0, 'note': 'not erased, as a key: ' ~ table.personal | join(', ')}) %}
        {% elif table.personal and parent in linked %}
            {% do records.append({'table': name, 'rows_erased': 0, 'note': 'not erased: ' ~ table.personal | join(', ') ~ '. To reach it, set erase_follows.'}) %}
        {% elif table.payload and parent in parents and table.feeds.values() | selectattr('reads_feeds') | list %}
            {% do records.append({'table': name, 'rows_erased': 0, 'note': 'not erased: a rule makes it from the vault, and it has no personal mark'}) %}
        {% endif %}
    {% endfor %}
    {% for node in vault_rebuilt_nodes() if node.name not in held and (not node.columns or node.config.meta.vault.scrubs) %}
        {% do records.append({'table': node.name, 'rows_erased': 0, 'note': 'not erased until the next run rebuilds it'}) %}
    {% endfor %}
    {{ return(records) }}
{% endmacro %}
