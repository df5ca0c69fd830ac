{#
    How new and late rows are found. The ledger splits a feed's load dates into periods, and keeps the
    row count and a checksum of each. One scan of the load dates shows which periods are new or differ.
    A period is {id, from, to, rows, sum}; one that has lost rows also keeps `whole`, its count and
    checksum from before. Each snapshot is a period of its own.
#}

{# Periods of another kind of delivery say nothing. #}
{% macro vault_known_periods(feed, progress) %}
    {{ return(progress.get('periods', []) if progress.get('kind') == feed.kind else []) }}
{% endmacro %}

{# `extras` are other values to select in the same statement. They come back with it, unless the feed has no rows. #}
{% macro vault_survey(feed, known, until=none, extras=[]) %}
    {% set memo, newest = vault_memo('surveys'), vault_memo('newest') %}
    {% set bounds = [] %}
    {% for period in known if feed.kind == 'changes' %}{% do bounds.extend([period.from, period.to + 1]) %}{% endfor %}
    {% set key = tojson([feed.origin, bounds, until]) %}
    {% set answer = memo.get(key) %}
    {% if answer is none %}
        {% set answer = memo.setdefault(key, run_query(vault_survey_query(feed, bounds, newest.get(feed.origin) if until is none else until, extras)).rows) %}
    {% endif %}
    {% set survey = {'periods': {}, 'undated': 0, 'extras': answer[0][5:] if answer else []} %}
    {% for row in answer %}
        {% set slot, first, last, rows, sum = row[:5] %}
        {% if first is none %}
            {% do survey.update(undated=survey.undated + rows | int) %}
        {% else %}
            {% set is_known = feed.kind == 'changes' and slot | int is odd %}
            {% set id = known[slot | int // 2].id if is_known else slot if feed.kind == 'grouped' else first | int | string %}
            {% do survey.periods.update({id: {'id': id, 'from': first | int, 'to': last | int, 'rows': rows | int, 'sum': sum | int}}) %}
        {% endif %}
    {% endfor %}
    {# All tables of a run stop at the same row of a busy source, so a satellite is never ahead of its hub. #}
    {% do newest.setdefault(feed.origin, survey.periods.values() | map(attribute='to') | max | default(vault_start_of_time())) if until is none %}
    {{ return(survey) }}
{% endmacro %}

{% macro vault_survey_query(feed, bounds, newest, extras) %}
    {% set date = vault_quote(feed.date) %}
    select slot, min(micros) as first_date, max(micros) as last_date, count(*) as row_count, {{ vault_checksum('micros') }} as checksum
        {% for extra in extras %}, {{ extra }}{% endfor %}
    from (
        select
            micros,
            {% if feed.kind == 'changes' %}
            {# Odd slots are known periods. Rows between them form a new period for each day. #}
            {{ vault_bisect('micros', bounds, range(bounds | length + 1) | list) }} as slot
            {% else %}
            {{ 'snapshot_id' if feed.kind == 'grouped' else 'micros' }} as slot
            {% endif %}
        from (
            select *, {{ vault_sql('micros', date) }} as micros from (select {{ date }}{{ ', snapshot_id' if feed.kind == 'grouped' }} from {{ feed.relation }} as delivered) as dates
            {% if newest is not none %}where {{ date }} <= {{ vault_instant(newest) }} or {{ date }} is null{% endif %}
        ) as dated
    ) as slotted
    group by slot, micros is null{{ ', case when slot % 2 = 0 then floor(micros / 86400000000) end' if feed.kind == 'changes' }}
    {% if feed.kind != 'changes' %}order by first_date limit {{ vault_max_snapshots() + 1 }}{% endif %}
{% endmacro %}

{# An aggregate over microseconds. Squaring keeps different sets of dates from adding up alike. #}
{% macro vault_checksum(micros) %}
    {% set small = '(' ~ micros ~ ' % 2147483647)' %}
    {{ return('coalesce(sum(' ~ small ~ ' * ' ~ small ~ ' % 1000000007), 0)') }}
{% endmacro %}

{% macro vault_max_snapshots() %}
    {{ return(50000) }}
{% endmacro %}

{# The periods as they are now, oldest first; which of them hold unread rows; and snapshots whose date has moved. #}
{% macro vault_compare_periods(known, found) %}
    {% set periods, changed, redated, unknown = [], {}, [], found.copy() %}
    {% for before in known %}
        {% set now = unknown.pop(before.id, {'from': before.from, 'to': before.to, 'rows': 0, 'sum': 0}) %}
        {% set period = {'id': before.id, 'from': [before.from, now.from] | min, 'to': [before.to, now.to] | max, 'rows': now.rows, 'sum': now.sum} %}
        {% set differs = [now.rows, now.sum] != [before.rows, before.sum] %}
        {% set has_lost = differs and (now.rows <= before.rows or now.from > before.from or now.to < before.to) %}
        {% set whole = before.get('whole') or [before.rows, before.sum] %}
        {% if (has_lost or 'whole' in before) and whole != [now.rows, now.sum] %}
            {% do period.update(whole=whole) %}
        {% elif now.from < before.from %}
            {% do redated.append(before.from) %}
        {% endif %}
        {% if differs and now.rows %}{% do changed.update({before.id: true}) %}{% endif %}
        {% do periods.append(period) %}
    {% endfor %}
    {% do changed.update(unknown) %}
    {{ return({'periods': (periods + unknown.values() | list) | sort(attribute='from'), 'changed': changed, 'redated': redated}) }}
{% endmacro %}

{# The chosen periods as date ranges, with neighbours joined. #}
{% macro vault_ranges(periods, chosen) %}
    {% set ranges = [] %}
    {% for period in periods if period.rows %}
        {% if period.id in chosen and not loop.first and loop.previtem.id in chosen %}
            {% set first, last = ranges.pop() %}
            {% do ranges.append([first, [last, period.to] | max]) %}
        {% elif period.id in chosen %}
            {% do ranges.append([period.from, period.to]) %}
        {% endif %}
    {% endfor %}
    {{ return(ranges) }}
{% endmacro %}

{#
    Keeps the ledger small. Of purged periods the newest stay, in case the source is restored.
    Old periods are joined, each spanning an eighth of its age at most.
#}
{% macro vault_compact_periods(progress) %}
    {% set forgotten = (progress.periods | selectattr('rows', 'eq', 0) | list)[:-16] %}
    {% if forgotten %}
        {% set until = forgotten[-1].to %}
        {% do progress.update(purged_until=[until, progress.get('purged_until', until)] | max) %}
        {% do progress.update(periods=progress.periods | reject('in', forgotten) | list) %}
    {% endif %}
    {% if progress.kind != 'changes' or progress.periods | length <= 32 %}
        {{ return(none) }}
    {% endif %}
    {% set present, joined = [progress.periods[-1].to, vault_now()] | min, [] %}
    {% for older in progress.periods | reverse %}
        {% set newer = joined[-1] if joined else none %}
        {% if newer and ('whole' in older) == ('whole' in newer) and 8 * (newer.to - older.from) <= present - newer.to %}
            {% do newer.update({'id': older.id, 'from': older.from, 'rows': older.rows + newer.rows, 'sum': older.sum + newer.sum}) %}
            {% if 'whole' in newer %}{% do newer.update(whole=[older.whole[0] + newer.whole[0], older.whole[1] + newer.whole[1]]) %}{% endif %}
        {% else %}
            {% do joined.append(older.copy()) %}
        {% endif %}
    {% endfor %}
    {% do progress.update(periods=joined | reverse | list) %}
{% endmacro %}

{# The latest load date of which the source has lost rows; none if it still has all. #}
{% macro vault_lost_until(progress) %}
    {% set dates = progress.periods | selectattr('whole', 'defined') | map(attribute='from' if progress.kind == 'grouped' else 'to') | list %}
    {{ return((dates + ([progress.purged_until] if 'purged_until' in progress else [])) | max | default(none)) }}
{% endmacro %}
