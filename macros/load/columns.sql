{#
    A column counts from the first delivery after it was added. The ledger keeps, for each such column,
    the load dates that were read without it, and these macros blank it when those are read again.
#}

{% macro vault_note_columns(load, facts, is_blank) %}
    {% set state, ids = load.state, vault_column_ids() %}
    {% if 'feeds' not in load.table.state and not is_blank and facts.kind != 'stage' %}
        {% do vault_adopt_columns(load, ids) %}
    {% endif %}
    {% set all_read = [] %}
    {% for feed in load.feeds.values() if 'columns' in feed %}
        {% set progress = state.feeds.setdefault(feed.name, {}) %}
        {% set read = vault_dates_read(progress) %}
        {% for id in feed.columns if id not in progress.get('columns', feed.columns) and id not in state.get('ever', []) and read %}
            {% do progress.setdefault('since', {}).update({id: read}) %}
        {% endfor %}
        {% for id in feed.columns if id not in progress.get('columns', feed.columns) and id in state.get('ever', []) and read %}
            {% do state.get('compared', []).remove(id) if id in state.get('compared', []) %}
        {% endfor %}
        {% do progress.update(columns=feed.columns) %}
        {% do all_read.extend(read) %}
    {% endfor %}
    {# A column that was stored before, but not compared, is blanked in the hashdiff alone, for stored rows too. #}
    {% for id in facts.get('compared', []) if id not in state.get('compared', facts.compared) and id in state.get('ever', []) and all_read %}
        {% do state.setdefault('compared_since', {}).update({id: all_read}) %}
    {% endfor %}
    {% if 'compared' in facts %}
        {% do state.update(compared=facts.compared, ever=(state.get('ever', []) + ids.values() | list) | unique | list) %}
    {% endif %}
{% endmacro %}

{# A table that has rows but no ledger entry was read, up to its newest row, with the columns that it has. #}
{% macro vault_adopt_columns(load, ids) %}
    {% set present, known = vault_describe(load.table.relation), [] %}
    {% for name, id in ids.items() if name | lower in present or id in present %}{% do known.append(id) %}{% endfor %}
    {% for feed in load.feeds.values() if 'columns' in feed and load.table.newest is not none %}
        {% do load.state.feeds.update({feed.name: {'columns': known, 'newest': load.table.newest}}) %}
    {% endfor %}
{% endmacro %}

{# A stray date in the future must not hide the deliveries that are still to come. #}
{% macro vault_dates_read(progress) %}
    {% if 'newest' not in progress %}{{ return([]) }}{% endif %}
    {% set now, periods = vault_now(), progress.get('periods', []) %}
    {% set past = periods | map(attribute='to') | select('le', now) | list if periods else [progress.newest] %}
    {% set ranges = [[vault_start_of_time(), past | max]] if past else [] %}
    {% for period in periods if period.to > now %}{% do ranges.append([period.from, period.to]) %}{% endfor %}
    {{ return(ranges) }}
{% endmacro %}

{# Each column's lasting identity, which a rename leaves alone. #}
{% macro vault_column_ids(name=none) %}
    {% set special, ids = vault_facts(name).get('ids', {}), {} %}
    {% for column in (vault_node(name) if name else model).columns %}
        {% do ids.update({column: special.get(column, column.lower())}) %}
    {% endfor %}
    {{ return(ids) }}
{% endmacro %}

{% macro vault_blanked(value, load, ranges) %}
    {% set applies = ranges and load.since is not none and load.since <= ranges | map('last') | max %}
    {{ return('case when not ' ~ vault_within(vault_settings().load_date, ranges) ~ ' then ' ~ value ~ ' end' if applies else value) }}
{% endmacro %}

{# The select list of a feed's payload. `sources` maps each column that the feed has to its stage column. #}
{% macro vault_payload(load, feed, payload, sources, unless=none) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set since, ids, items = load.feeds[feed].progress.get('since', {}), vault_column_ids(), [] %}
    {% set erased = vault_facts().get('personal', []) if vault_is_erased(load.feeds[feed].get('erasable')) != 'false' else [] %}
    {% for column, type in payload.items() %}
        {% set value = vault_null(type) %}
        {% if column in sources %}
            {% set value = vault_blanked(vault_quote(sources[column]), load, since.get(ids.get(column))) %}
            {% set value = 'case when not ' ~ unless ~ ' then ' ~ value ~ ' end' if unless else value %}
            {% set value = 'case when not _is_erased then ' ~ value ~ ' end' if column in erased else value %}
        {% endif %}
        {% do items.append(value ~ ' as ' ~ vault_quote(column)) %}
    {% endfor %}
    {{ return(items | join(',\n        ')) }}
{% endmacro %}

{# The payload of stored rows is read only when history is mended. #}
{% macro vault_stored_payload(payload, is_needed) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set items = [] %}
    {% for column, type in payload.items() %}{% do items.append(vault_quote(column) if is_needed else vault_null(type)) %}{% endfor %}
    {{ return(items | join(', ')) }}
{% endmacro %}

{% macro vault_payload_hashdiff(load, payload, ignored=[], first_names={}) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set compared, values, ids = {}, {}, vault_column_ids() %}
    {% for column, type in payload.items() if column not in ignored %}
        {% do compared.update({column: type}) %}
        {% do values.update({column: vault_blanked(vault_quote(column), load, load.state.get('compared_since', {}).get(ids.get(column)))}) %}
    {% endfor %}
    {{ return(vault_hashdiff(compared, first_names, values)) }}
{% endmacro %}

{# A link's payload is compared across load dates, so columns that older rows lack must stay out. #}
{% macro vault_link_payload_hash(load, payload) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set compared, added = {}, load.state.get('compared_since', {}).copy() %}
    {% for feed in load.feeds.values() %}{% do added.update(feed.progress.get('since', {})) %}{% endfor %}
    {% for column, type in payload.items() if column.lower() not in added %}{% do compared.update({column: type}) %}{% endfor %}
    {{ return(vault_row_hash(compared)) }}
{% endmacro %}

{# The columns that a table had when it was last loaded. #}
{% macro vault_former_columns(load, columns) %}
    {% set former, had = {}, load.table.state.get('columns', columns) %}
    {% for column, type in columns.items() if column in had or column.startswith('_vault_') %}{% do former.update({column: type}) %}{% endfor %}
    {{ return(former) }}
{% endmacro %}
