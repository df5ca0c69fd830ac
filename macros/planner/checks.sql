{# What a table asks of the rows that it is about to load. #}

{# A query with the `row_count` that a feed has now in the slices that a load reads, and how many the scan saw there. #}
{% macro vault_recount(table, feed, read, rows) %}
    {% set slices = vault_slices_within(read.get('slices', []), read.reads) %}
    {% if not feed.date %}{{ return(['select count(*) as row_count from ' ~ rows ~ ' as delivered', read.rows]) }}{% endif %}
    {% set ranges = vault_ranges(read.get('slices', []), slices | map(attribute='id') | list) %}
    {{ return([
        'select count(*) as row_count from ' ~ rows ~ ' as delivered where ' ~ vault_arrived(feed.date, ranges, feed.get('source_date')), slices | map(attribute='rows') | sum,
    ]) }}
{% endmacro %}

{# The feeds that have lost rows since the scan. The rest of the run leaves them out, so that no table is ahead of its parent. #}
{% macro vault_unsteady_feeds(table, load) %}
    {% set unsteady = [] %}
    {% for name, read in load.feeds.items() if read.reads and read.slices %}
        {% set feed = table.feeds[name] %}
        {% set rows = vault_feed_rows(table, feed) %}
        {% set query, expected = vault_recount(table, feed, read, rows) %}
        {% if not vault_are_unchanged([feed.stage]) and run_query(query)[0][0] | int < expected %}
            {% do vault_refuse_moving_dates(feed, rows) %}
            {% do exceptions.warn(table.name ~ ' did not read ' ~ name ~ ', which has lost rows during this run. The next run reads it.') %}
            {% do vault_cache('unsteady').update({name: true}) %}
            {% do unsteady.append(name) %}
        {% endif %}
    {% endfor %}
    {{ return(unsteady) }}
{% endmacro %}

{# Rows that are dated by the clock are never where the scan saw them, so no run would load them. #}
{% macro vault_refuse_moving_dates(feed, rows) %}
    {% set dates = [] %}
    {% for attempt in range(3) %}
        {% do vault_commit() %}{# the clock stands still within a transaction #}
        {% do dates.append(vault_extreme_date('max', rows ~ ' as delivered', feed.date)) %}
    {% endfor %}
    {% do vault_fail(
        'The load dates of ' ~ feed.feed ~ ' move with the clock. Store the time in the source, or remove loaded_at so that each run dates its rows.'
    ) if dates | reject('none') | unique | list | length == 3 %}
{% endmacro %}

{# A stage's usable rows within some ranges of load dates. #}
{% macro vault_usable_rows(table, mapping, ranges) %}
    {% set stage = vault_meta(mapping.stage) %}
    {% set conditions = [vault_arrived(stage.date, ranges, stage.get('source_date')) if stage.date else 'true'] + (['bad_row is null'] if stage.quarantines else []) %}
    {{ return('select * from ' ~ ref(mapping.stage) ~ ' where ' ~ conditions | join(' and ')) }}
{% endmacro %}

{# A satellite has no place for a row without a key, so it says how many there were. #}
{% macro vault_warn_of_keyless_rows(table, load) %}
    {% for name, feed in table.feeds.items() if table.history and table.payload and load.feeds[name].rows and load.feeds[name].get('may_lack_keys', true) %}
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
