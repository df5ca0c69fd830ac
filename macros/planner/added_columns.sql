{#  A column counts from the first delivery after it was added, so loads blank it when older ones are read again.
    For that, the ledger keeps these, with columns given by their ids:
        feeds.columns     those that a feed gave when it was last read
        feeds.since       for each added one, the ranges of load dates that were read without it
        ever, compared    all that the table has had, and those that its hashdiff has now
        compared_since    for one that was stored before it was compared, the ranges that were read meanwhile #}
{% macro vault_note_columns(table, stored, state, now) %}
    {% do vault_note_edited_stand_ins(table, state, now) if table.kind == 'stage' %}
    {% if not table.key %}{{ return(none) }}{% endif %}
    {% set compared, present, ever, all_read = [], [], state.get('ever', []), [] %}
    {% for name, id in table.ids.items() if stored.present and (name | lower in stored.present or id in stored.present) %}{% do present.append(id) %}{% endfor %}
    {% for column in table.compared %}{% do compared.append(table.ids[column]) %}{% endfor %}
    {% set was_compared = state.get('compared', compared) | list %}
    {% for name, feed in table.feeds.items() %}
        {% set progress = state.feeds.setdefault(name, {}) %}
        {# A table that has rows but no ledger entry was read, up to its newest row, with the columns that it has. #}
        {% do progress.update(columns=present, newest=stored.newest) if present and stored.newest is not none %}
        {% set read = vault_dates_read(progress, now) %}
        {% for id in feed.columns if read and id not in progress.get('columns', feed.columns) %}
            {% if id not in ever %}
                {% do progress.setdefault('since', {}).update({id: read}) %}
            {% elif id in was_compared %}
                {% do was_compared.remove(id) %}
            {% endif %}
        {% endfor %}
        {% do vault_note_edits(feed, progress, read) %}
        {% do progress.update(columns=feed.columns) %}
        {% do all_read.extend(read) %}
    {% endfor %}
    {% for id in compared if all_read and id in ever and id not in was_compared %}
        {% do state.setdefault('compared_since', {}).update({id: all_read}) %}
    {% endfor %}
    {% do state.update(compared=compared, ever=(ever + table.ids.values() | list) | unique | list) %}
{% endmacro %}

{# A stray date in the future must not hide the deliveries that are still to come. #}
{% macro vault_dates_read(progress, now) %}
    {% if 'newest' not in progress %}{{ return([]) }}{% endif %}
    {% set slices = progress.get('slices', []) %}
    {% set past = slices | map(attribute='to') | select('le', now) | list if slices else [progress.newest] %}
    {% set ranges = [[vault_start_of_time(), past | max]] if past else [] %}
    {% for slice in slices if slice.to > now %}{% do ranges.append([slice.from, slice.to]) %}{% endfor %}
    {{ return(ranges) }}
{% endmacro %}
