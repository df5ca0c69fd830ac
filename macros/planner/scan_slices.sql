{# The statement that cuts a feed into slices, and the ways to spare it. #}

{# How a feed's rows are hashed today. DuckDB's quick hash can change with its version, so a sample of it is a part of that. #}
{% macro vault_summed(feed) %}
    {% set cache = vault_cache('hasher') %}
    {% set sample = 'xxhash64' if vault_on_databricks() else cache.get('sample') or cache.setdefault('sample', run_query(
        "select cast(hash('a text of some length', 'b', 7, 0.5, 0.5e0, date '2001-02-03', timestamp '2001-02-03', true, null) as string)"
    )[0][0]) %}
    {{ return({'columns': feed.summed, 'hasher': none if feed.is_append_only else [sample, feed.get('hashed_from')] | join(' ')}) }}
{% endmacro %}

{# The tables of a run share the answers. The first statement also counts the rows of the tables in `counted`. #}
{% macro vault_scan_feed(feed, rows, progress, source=none, until=none, counted=[]) %}
    {% if not feed.date %}{{ return({'rows': vault_scan_once(feed, rows, [], {}, counted)[0][0] | int}) }}{% endif %}
    {% set known, summed, newest = vault_known_slices(feed, progress), vault_summed(feed), vault_cache('newest') %}
    {% set before = progress.get('summed') %}
    {% set lacking = vault_unsummable(feed, before.columns) if before and before.hasher and summed.hasher else [] %}
    {% set scan = {'summed': summed, 'comparison': vault_comparison(before, summed, lacking)} %}
    {% set change, delta = vault_delta_change(source, progress) if source else ['unknown', none] %}
    {% if change == 'unchanged' and before == summed %}
        {% do scan.update(vault_as_last_scanned(progress)) %}
        {% do vault_note_row_counts(counted) %}
    {% else %}
        {% set job = {'known': known, 'until': newest.get(rows | string) if until is none else until, 'summed': [summed.columns] if summed.hasher else []} %}
        {% do job.summed.append(before.columns) if job.summed and scan.comparison == 'former' %}
        {% set is_appended = change == 'appended' and known and before == summed %}
        {% do scan.update(vault_scan_appended(feed, rows, progress, job, counted) if is_appended else vault_scan_slices(feed, rows, job, counted)) %}
        {% for slice in scan.slices.values() if scan.comparison not in ('same', 'former') %}{% do slice.update(former=none) %}{% endfor %}
    {% endif %}
    {# All tables of a run stop at the same row of a busy source, so a satellite is never ahead of its hub. #}
    {% do newest.setdefault(rows | string, vault_latest(scan.slices.values() | map(attribute='to') | list + [vault_start_of_time()])) if until is none %}
    {{ return(dict(scan, delta=dict(delta, rows=scan.slices.values() | map(attribute='rows') | sum) if delta else none)) }}
{% endmacro %}

{% macro vault_as_last_scanned(progress) %}
    {% set slices = {} %}
    {% for slice in progress.slices if slice.rows %}{% do slices.update({slice.id: dict(slice)}) %}{% endfor %}
    {{ return({'slices': slices, 'undated': progress.undated}) }}
{% endmacro %}

{#  For a source to which rows were only added. If those with later load dates account for its whole count, which Delta knows
    without a scan, none is late and the old ones are not read. Otherwise an old slice with the same load dates has the same contents. #}
{% macro vault_scan_appended(feed, rows, progress, job, counted) %}
    {% set hashed_from, known, unsure = job.known | map(attribute='to') | max + 1, {}, [] %}
    {% for slice in job.known %}{% do known.update({slice.id: slice}) %}{% endfor %}
    {% set scan, later = vault_as_last_scanned(progress), vault_scan_slices(feed, rows, dict(job, known=[], since=hashed_from), counted) %}
    {% do scan.slices.update(later.slices) %}
    {% set is_accounted_for = later.get('all_rows') == scan.undated + scan.slices.values() | map(attribute='rows') | sum %}
    {% if is_accounted_for and not later.slices | select('in', known) | list %}{{ return(scan) }}{% endif %}

    {% if not job.summed %}{{ return(vault_scan_slices(feed, rows, job, [])) }}{% endif %}
    {% set scan = vault_scan_slices(feed, rows, dict(job, hashed_from=hashed_from), []) %}
    {% for id, slice in scan.slices.items() if slice.from < hashed_from %}
        {% do unsure.append(slice.from) if id not in known or [slice.rows, slice.sum] != [known[id].rows, known[id].sum] %}
    {% endfor %}
    {% set hashed_from = unsure | min if unsure else hashed_from %}
    {% set scan = vault_scan_slices(feed, rows, dict(job, hashed_from=hashed_from), []) if unsure else scan %}
    {% for id, slice in scan.slices.items() if slice.from < hashed_from and id in known %}{% do slice.update(checksum=known[id].checksum, former=none) %}{% endfor %}
    {{ return(scan) }}
{% endmacro %}

{#  `job` has the `known` slices; the last load date to look at (`until`); one or two lists of `summed` columns, today's and the
    former ones; and the load date from which rows are hashed (`hashed_from`), if not all are. With `since`, earlier rows are left out,
    and the answer also has the number of `all_rows`. #}
{% macro vault_scan_slices(feed, rows, job, counted) %}
    {% set scan, bounds = {'slices': {}, 'undated': 0}, [] %}
    {% for slice in job.known if feed.slices == 'changes' %}{% do bounds.extend([slice.from, slice.to + 1]) %}{% endfor %}
    {% for row in vault_scan_once(feed, rows, bounds, job, counted) %}
        {% do scan.update(all_rows=row['all_rows'] | int) if 'since' in job %}
        {% if row[1] is none %}
            {% do scan.update(undated=scan.undated + row[3] | int) %}
        {% else %}
            {% set is_known = feed.slices == 'changes' and (row[0] | int) % 2 == 1 %}
            {% set id = job.known[(row[0] | int) // 2].id if is_known else row[0] if feed.slices == 'grouped' else row[1] | int | string %}
            {% do scan.slices.update({id: {
                'id': id, 'from': row[1] | int, 'to': row[2] | int, 'rows': row[3] | int, 'sum': row[4] | int,
                'checksum': row[6] | int if job.summed else 0, 'former': row[5 + job.summed | length] | int if job.summed else none, 'has_all_keys': row[5] | int == 0,
            }}) %}
        {% endif %}
    {% endfor %}
    {{ return(scan) }}
{% endmacro %}

{# The rows of a scan's answer. Writing its query is slow too, so that is left to the first table that asks. #}
{% macro vault_scan_once(feed, rows, bounds, job, counted) %}
    {% set until = none if job.get('until') == vault_cache('newest').get(rows | string) else job.get('until') %}
    {% set answers, question = vault_cache('scans'), tojson([rows | string, bounds, job.get('summed'), job.get('hashed_from'), job.get('since'), until]) %}
    {% set answer = answers.get(question) %}
    {% if answer is none %}
        {% set items, rest = vault_scan_query(feed, rows, bounds, job) if feed.date else ['select count(*) as row_count', 'from ' ~ rows ~ ' as delivered'] %}
        {% set answer = answers.setdefault(question, run_query(([items] + vault_row_counts(counted)) | join(', ') ~ '\n' ~ rest).rows | list) %}
        {% do vault_note_row_counts(counted, answer[0] if answer else none) %}
    {% endif %}
    {{ return(answer) }}
{% endmacro %}

{# The counts are the last values of `row`. Without one they take a statement of their own. #}
{% macro vault_note_row_counts(counted, row=none) %}
    {% set row = run_query('select ' ~ vault_row_counts(counted) | join(', '))[0] if counted and row is none else row %}
    {% for name in counted %}{% do vault_cache('row_counts').update({name: row[(row | length) - loop.revindex] | int}) %}{% endfor %}
{% endmacro %}

{# Gives [the select list, the rest], so that row counts can go between. #}
{% macro vault_scan_query(feed, rows, bounds, job) %}
    {# Squaring keeps different sets of dates from adding up alike. #}
    {% set totals, hashed_from = [vault_checksum_of('(micros % 2147483647) * (micros % 2147483647)') ~ ' as date_sum', 'count_if(may_lack_key) as suspects'], job.get('hashed_from') %}
    {% for columns in job.summed %}{% do totals.append(vault_checksum_of('hash_' ~ loop.index) ~ ' as checksum_' ~ loop.index) %}{% endfor %}
    {% do totals.append('(select count(*) from ' ~ rows ~ ' as whole) as all_rows') if 'since' in job %}
    {% set rest %}
    from (
        select
            *,
            {% if feed.slices == 'changes' %}
            {# Odd slots are known slices. Rows between them form a new slice for each day. #}
            {{ vault_bisect('micros', bounds, range(bounds | length + 1) | list) }} as slot
            {% else %}
            {{ 'snapshot_id' if feed.slices == 'grouped' else 'micros' }} as slot
            {% endif %}
        from (
            {% for is_hashed in ([true] if hashed_from is none else [true, false]) %}
            {{ 'union all' if not loop.first }}
            select {{ vault_sql('micros', feed.date) }} as micros, {{ vault_may_lack_key(feed) if is_hashed and job.summed else 'true' }} as may_lack_key{{ ', snapshot_id' if feed.slices == 'grouped' }}
                {%- for columns in job.summed %}, {{ vault_source_row_hash(feed, columns) if is_hashed else 0 }} as hash_{{ loop.index }}{% endfor %}
            from {{ rows }} as delivered
            where {{ 'true' if job.until is none else '(' ~ feed.date ~ ' <= ' ~ vault_instant(job.until) ~ ' or ' ~ feed.date ~ ' is null)' }}
                {% if 'since' in job %}
                and {{ vault_arrived(feed.date, [[job.since, vault_last_moment()]], feed.get('source_date')) }}
                {% elif hashed_from is not none %}
                and ({{ feed.date }} {{ '>=' if is_hashed else '<' }} {{ vault_instant(hashed_from) }}{{ ' or ' ~ feed.date ~ ' is null' if not is_hashed }})
                {% endif %}
            {% endfor %}
        ) as dated
    ) as slotted
    group by slot, micros is null{{ ', case when slot % 2 = 0 then floor(micros / 86400000000) end' if feed.slices == 'changes' }}
    {% if feed.slices != 'changes' %}order by first_date limit {{ vault_max_snapshots() + 1 }}{% endif %}
    {% endset %}
    {{ return(['select slot, min(micros) as first_date, max(micros) as last_date, count(*) as row_count, ' ~ totals | join(', '), rest]) }}
{% endmacro %}

{# A quick test that misses no row without a key. It converts nothing, and so cannot fail. #}
{% macro vault_may_lack_key(feed) %}
    {% set tests = [] %}
    {% for column in feed.get('key_inputs', []) %}
        {% set value = vault_summed_value(feed, column) %}
        {% do tests.append('coalesce(' ~ value ~ " between '!' and '~', false)" if column[1] == 'string' else value ~ ' is not null') %}
    {% endfor %}
    {{ return('not (' ~ tests | join(' and ') ~ ')' if tests and not feed.quarantines else 'true') }}
{% endmacro %}
