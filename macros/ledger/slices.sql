{#  How new and late rows are found. The ledger cuts a feed's load dates into slices, and one scan shows which are new
    or differ. A slice is {id, from, to, rows, sum}: its first and last load date, its row count and a checksum. One that
    has lost rows also keeps `whole`, its count and checksum from before. The feed's `kind` says how they are cut:
        changes      by day, and old ones are joined
        snapshots    one for each load date
        grouped      one for each value of `snapshot_by` #}

{# Slices that were cut in another way say nothing. #}
{% macro vault_known_slices(feed, progress) %}
    {{ return(progress.get('slices', []) if progress.get('kind') == feed.slices else []) }}
{% endmacro %}

{% macro vault_max_snapshots() %}
    {{ return(50000) }}
{% endmacro %}

{# The `slices` as they are now, oldest first; the ids of the `unread` ones; and the former dates of `redated` snapshots. #}
{% macro vault_compare_slices(known, found) %}
    {% set slices, unread, redated, unknown = [], {}, [], dict(found) %}
    {% for before in known %}
        {% set now = unknown.pop(before.id, none) or dict(before, rows=0, sum=0) %}
        {% set slice = {'id': before.id, 'from': [before.from, now.from] | min, 'to': [before.to, now.to] | max, 'rows': now.rows, 'sum': now.sum} %}
        {% set differs = [now.rows, now.sum] != [before.rows, before.sum] %}
        {% set has_lost = differs and (now.rows <= before.rows or now.from > before.from or now.to < before.to) %}
        {% set whole = before.get('whole') or [before.rows, before.sum] %}
        {% if (has_lost or 'whole' in before) and whole != [now.rows, now.sum] %}
            {% do slice.update(whole=whole) %}
        {% elif now.from < before.from %}
            {% do redated.append(before.from) %}
        {% endif %}
        {% do unread.update({before.id: true}) if differs and now.rows %}
        {% do slices.append(slice) %}
    {% endfor %}
    {% for id, slice in unknown.items() %}{% do unread.update({id: true}) %}{% do slices.append(dict(slice)) %}{% endfor %}
    {{ return({'slices': slices | sort(attribute='from') | list, 'unread': unread, 'redated': redated}) }}
{% endmacro %}

{# The chosen slices as [first, last] ranges of load dates, with neighbours joined. #}
{% macro vault_ranges(slices, chosen) %}
    {% set ranges, filled = [], slices | selectattr('rows') | list %}
    {% for slice in filled %}
        {% if slice.id in chosen %}
            {% set before = ranges.pop() if not loop.first and filled[loop.index0 - 1].id in chosen else [slice.from, slice.to] %}
            {% do ranges.append([before[0], [before[1], slice.to] | max]) %}
        {% endif %}
    {% endfor %}
    {{ return(ranges) }}
{% endmacro %}

{#  Keeps the ledger small. Of purged slices the newest stay, in case the source is restored, and `purged_until` is the
    last date of the others. Old slices are joined, each spanning an eighth of its age at most. #}
{% macro vault_compact_slices(progress, now) %}
    {% set forgotten = (progress.slices | rejectattr('rows') | list)[:-16] %}
    {% if forgotten %}
        {% do progress.update(purged_until=[forgotten[-1].to, progress.get('purged_until', forgotten[-1].to)] | max) %}
        {% do progress.update(slices=progress.slices | reject('in', forgotten) | list) %}
    {% endif %}
    {% if progress.kind != 'changes' or progress.slices | length <= 32 %}{{ return(none) }}{% endif %}
    {% set present, joined = [progress.slices[-1].to, now] | min, [] %}
    {% for older in progress.slices | reverse %}
        {% set newer = joined[-1] if joined else none %}
        {% if newer and ('whole' in older) == ('whole' in newer) and 8 * (newer.to - older.from) <= present - newer.to %}
            {% do newer.update({'id': older.id, 'from': older.from, 'rows': older.rows + newer.rows, 'sum': older.sum + newer.sum}) %}
            {% do newer.update(whole=[older.whole[0] + newer.whole[0], older.whole[1] + newer.whole[1]]) if 'whole' in newer %}
        {% else %}
            {% do joined.append(dict(older)) %}
        {% endif %}
    {% endfor %}
    {% do progress.update(slices=joined | reverse | list) %}
{% endmacro %}

{# The latest load date of which the source has lost rows; none if it still has all. #}
{% macro vault_lost_until(progress) %}
    {% set dates = progress.slices | selectattr('whole', 'defined') | map(attribute='from' if progress.kind == 'grouped' else 'to') | list %}
    {{ return(vault_latest(dates + [progress.get('purged_until')])) }}
{% endmacro %}
