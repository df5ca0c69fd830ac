{# What a satellite asks of the rows that it is about to load. #}

{# A stage's usable rows within some ranges of load dates. #}
{% macro vault_usable_rows(table, mapping, ranges) %}
    {% set stage = vault_meta(mapping.stage) %}
    {% set conditions = [vault_arrived(stage.date, ranges, stage.get('source_date')) if stage.date else 'true'] + (['bad_row is null'] if stage.quarantines else []) %}
    {{ return('select * from ' ~ ref(mapping.stage) ~ ' where ' ~ conditions | join(' and ')) }}
{% endmacro %}

{# A satellite has no place for a row without a key, so it says how many there were. #}
{% macro vault_warn_of_keyless_rows(table, load) %}
    {% for name, feed in table.feeds.items() if table.history and table.payload and load.feeds[name].rows %}
        {% set mappings, counts = table.mappings | selectattr('stage', 'eq', feed.stage) | list, vault_cache('keyless') %}
        {% set keyless = 'not (' ~ mappings | map(attribute='has_key') | join(' or ') ~ ')' %}
        {% set query = vault_usable_rows(table, mappings[0], load.feeds[name].news) ~ ' and ' ~ keyless %}
        {% set count = counts[query] if query in counts else counts.setdefault(query, vault_count(query)) %}
        {% do exceptions.warn(
            table.name ~ ' left out ' ~ count ~ (' rows' if count > 1 else ' row') ~ ' of ' ~ name ~ ' without a key. To list them: select * from ' ~ ref(feed.stage) ~ ' where ' ~ keyless
        ) if count %}
    {% endfor %}
{% endmacro %}

{# Whether a link lacks relationships that its satellite is about to load, as when the satellite is run alone. #}
{% macro vault_link_is_behind(table, load) %}
    {% for mapping in table.mappings if vault_link_ran_apart(table) %}
        {% set stage, link = vault_meta(mapping.stage), ref(table.link.table) %}
        {% set read = load.feeds[stage.feed] %}
        {% set rows = '(' ~ vault_usable_rows(table, mapping, read.reads) ~ ' and ' ~ mapping.has_key ~ (' and not ' ~ table.is_deleted if stage.has_deletes else '') ~ ')' %}
        {% if read.rows and (not vault_find(link) or vault_count(vault_orphans(rows, [vault_mapped(mapping, table.key[0])], link, table.key))) %}
            {{ return(true) }}
        {% endif %}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}
