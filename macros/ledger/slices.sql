{#  How new, late and changed rows are found. The ledger cuts a feed's load dates into slices, and one scan shows which are
    new or differ. A slice has
        id, from, to    its name, and its first and last load date
        rows, sum       how many rows the source has there, and a checksum of their load dates
        checksum        of their contents, unless the source is only appended to
        remembered      the count and checksum of its rows in `vault_rows_read` (see rows_read.sql)
        lost            true if the source lacks rows that were read
        whole           its `rows` and `sum` before a loss that `vault_rows_read` does not show
    The feed's `kind` says how they are cut:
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

{# `now` is a slice of a scan. Its `former` checksum is over the same columns as the ledger's, or none if there is no such. #}
{% macro vault_slice_differs(before, now) %}
    {{ return([now.rows, now.sum] != [before.rows, before.sum] or (now.get('former') is not none and now.former != before.get('checksum', now.former))) }}
{% endmacro %}

{# A slice never shrinks, so that a row that comes back falls into it again. #}
{% macro vault_spanning(before, now) %}
    {{ return(dict(before, **{'from': [before.from, now.from] | min, 'to': [before.to, now.to] | max})) }}
{% endmacro %}

{#  Compares the ledger's slices with a scan's, and with the `changes` that `vault_scan_changes` has found in them.
        slices      as they are now, oldest first
        unread      the ids of those that may have new rows
        exact       by id, the changes of those for which `vault_rows_read` can say which rows came and went
        unsure      the ids of the known ones that differ, and for which it cannot
        redated     the former dates of snapshots that have got an earlier first row #}
{% macro vault_compare_slices(known, found, changes={}) %}
    {% set compared, unknown = {'slices': [], 'unread': {}, 'exact': {}, 'unsure': {}, 'redated': []}, dict(found) %}
    {% for before in known %}
        {% set now, change = unknown.pop(before.id, none) or dict(before, rows=0, sum=0, checksum=0), changes.get(before.id) %}
        {% set slice = dict(vault_spanning(before, now), rows=now.rows, sum=now.sum, checksum=now.get('checksum', 0)) %}
        {% if not vault_slice_differs(before, now) %}
        {% elif before.remembered and not now.rows %}
            {% do slice.update(lost=true) %}
        {% elif change and change.remembered == before.get('remembered') %}
            {% do compared.exact.update({before.id: change}) %}
            {% do compared.unread.update({before.id: true}) if change.gained[0] %}
            {% do vault_note_loss(slice, before.get('whole'), change.missing) %}
        {% else %}
            {% set has_lost = before.lost or now.rows <= before.rows or now.from > before.from or now.to < before.to or (change and change.missing) %}
            {% do vault_note_loss(slice, before.get('whole') or ([before.rows, before.sum] if has_lost else none), false) %}
            {% do slice.pop('remembered', none) %}
            {% for ids in (compared.unread, compared.unsure) if now.rows %}{% do ids.update({before.id: true}) %}{% endfor %}
        {% endif %}
        {% do compared.redated.append(before.from) if now.from < before.from and not slice.lost %}
        {% do compared.slices.append(slice) %}
    {% endfor %}
    {% for id, now in unknown.items() %}
        {% do compared.unread.update({id: true}) %}
        {% do compared.slices.append({'id': id, 'from': now.from, 'to': now.to, 'rows': now.rows, 'sum': now.sum, 'checksum': now.get('checksum', 0)}) %}
    {% endfor %}
    {{ return(dict(compared, slices=compared.slices | sort(attribute='from') | list)) }}
{% endmacro %}

{# A loss that is known only by the count ends when the count and the load dates are as they were. #}
{% macro vault_note_loss(slice, whole, misses_rows) %}
    {% for field in ('whole', 'lost') %}{% do slice.pop(field, none) %}{% endfor %}
    {% do slice.update(whole=whole) if whole and whole != [slice.rows, slice.sum] %}
    {% do slice.update(lost=true) if misses_rows or slice.whole %}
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

{# The slices with rows that lie wholly within some ranges of load dates. #}
{% macro vault_slices_within(slices, ranges) %}
    {% set within = [] %}
    {% for first, last in ranges %}{% do within.extend(slices | selectattr('rows') | selectattr('from', 'ge', first) | selectattr('to', 'le', last)) %}{% endfor %}
    {{ return(within) }}
{% endmacro %}

{#  Keeps the ledger small, and returns the slices that it has forgotten. Of purged slices the newest stay, in case the source
    is restored, and `purged_until` is the last date of the others. Old slices are joined, each spanning an eighth of its age at most. #}
{% macro vault_compact_slices(progress, now) %}
    {% set purged = progress.slices | rejectattr('rows') | list %}
    {% set forgotten = purged[:-16] if purged | length > 24 else [] %}
    {% if forgotten %}
        {% do progress.update(purged_until=[forgotten[-1].to, progress.get('purged_until', forgotten[-1].to)] | max) %}
        {% do progress.update(slices=progress.slices | reject('in', forgotten) | list) %}
    {% endif %}
    {% if progress.kind != 'changes' or progress.slices | length <= 32 %}{{ return(forgotten) }}{% endif %}
    {% set present, joined = [progress.slices[-1].to, now] | min, [] %}
    {% for older in progress.slices | reverse %}
        {% set newer = joined[-1] if joined else none %}
        {% if newer and older | sort | list == newer | sort | list and 8 * (newer.to - older.from) <= present - newer.to %}
            {% do newer.update({'id': older.id, 'from': older.from}) %}
            {% for field in ('rows', 'sum', 'checksum') if field in newer %}{% do newer.update({field: older[field] + newer[field]}) %}{% endfor %}
            {% for field in ('whole', 'remembered') if field in newer %}{% do newer.update({field: vault_added(older[field], newer[field])}) %}{% endfor %}
        {% else %}
            {% do joined.append(dict(older)) %}
        {% endif %}
    {% endfor %}
    {% do progress.update(slices=joined | reverse | list) %}
    {{ return(forgotten) }}
{% endmacro %}

{# Adds `times` one [count, checksum] to another. #}
{% macro vault_added(totals, other, times=1) %}
    {{ return([totals[0] + times * other[0], totals[1] + times * other[1]]) }}
{% endmacro %}

{# The latest load date of which the source has lost rows; none if it still has all. #}
{% macro vault_lost_until(progress) %}
    {% set dates = progress.get('slices', []) | selectattr('lost') | map(attribute='from' if progress.kind == 'grouped' else 'to') | list %}
    {{ return(vault_latest(dates + [progress.get('purged_until')])) }}
{% endmacro %}
