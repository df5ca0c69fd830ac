{# The scan and the decision for a PIT, bridge or hierarchy, whose rows are worked out from other tables. #}

{#  The ledger entry of each input. It is empty for one that the ledger cannot vouch for, such as one that --defer has put
    in another target. An input that is in this run, but is not known to have loaded, is counted. The same statement
    counts the table's own rows, for `vault_inspect`. #}
{% macro vault_scan_inputs(table) %}
    {% set ledger, loaded, inputs, counted = vault_ledger(), vault_cache('loaded'), {}, [table.name] if vault_existing(table.name) else [] %}
    {% for name in table.definition.inputs %}
        {% set is_own = name in ledger and ref(name) | string == vault_relation(name) | string and vault_existing(name) %}
        {% do inputs.update({name: ledger[name] if is_own else {'state': {}}}) %}
        {% do counted.append(name) if is_own and name not in loaded and vault_node(name).unique_id in selected_resources %}
    {% endfor %}
    {% set counts = run_query('select ' ~ vault_row_counts(counted) | join(', '))[0] if counted else [] %}
    {% for name in counted %}
        {% do vault_cache('row_counts').update({name: counts[loop.index0] | int}) if name == table.name %}
        {% do inputs.update({name: {'state': {}}}) if name != table.name and counts[loop.index0] | int != inputs[name].rows %}
    {% endfor %}
    {{ return(inputs) }}
{% endmacro %}

{# The earliest date from which the table may be out of date; none if it is not. #}
{% macro vault_outdated_since(table, stored, inputs, rebuilds) %}
    {% set before, changes = stored.state, [] %}
    {% if rebuilds or table.rebuild or not stored.trusted or before.get('definition') != table.definition or before.get('types') != table.types %}
        {{ return(vault_start_of_time()) }}
    {% endif %}
    {% for name, entry in inputs.items() %}{% do changes.append(vault_changed_since(entry.state, before.inputs.get(name))) %}{% endfor %}
    {{ return(vault_earliest(changes)) }}
{% endmacro %}

{# Where a calendar begins. The anchor's first load is asked for only if it may have moved. #}
{% macro vault_scan_start(table, stored, since) %}
    {% set first = stored.state.get('first') %}
    {% if table.calendar.every in (none, 'change') or table.calendar.start is not none %}{{ return(table.calendar.start) }}{% endif %}
    {% if since is none or (first is not none and since > first) %}{{ return(first) }}{% endif %}
    {{ return(vault_extreme_date('min', ref(table.definition.inputs[0]), table.load_date, vault_name(table.anchor_key) ~ ' <> ' ~ vault_zero_key())) }}
{% endmacro %}

{#  It writes the snapshots that are new, and those at or after `since`. Like `vault_decide`, this sends no statement.
        refusal, action, state, rewritten_from, is_long    as there; the action is skip or replace
        snapshots        the dates to write
        dropped, since   the rows to go are those of these dates, and all from this date on
        base             a moment before all that is written, for which the table still holds the right rows of every key; or none
        fits_in_memory   no input is too large for a hash join
    The state has the `definition` and `types` that the rows follow, the last write that was seen of each of the `inputs`,
    and the `first` and `last` boundary of the calendar. #}
{% macro vault_decide_snapshots(table, stored, inputs, since, start, now) %}
    {% set calendar, before, seen = table.calendar, stored.state, {} %}
    {% for name, entry in inputs.items() %}{% do seen.update({name: vault_last_write(entry.state)}) %}{% endfor %}
    {% set state = dict(vault_copied(before), inputs=seen, definition=table.definition, types=table.types) %}
    {% set starts_over, written, dropped, kept = since == vault_start_of_time(), [], [], [] %}
    {% if calendar.every not in (none, 'change') %}
        {% set last = vault_snapshot_from(calendar, now) if calendar.end is none else vault_snapshot_until(calendar, calendar.end) %}
        {% do state.update(first=none if start is none else vault_snapshot_from(calendar, start), last=last) %}
        {% set wanted = vault_calendar(calendar, state.first, last) %}
        {% if wanted is none %}
            {{ return({'refusal': table.name ~ ' would have more than ' ~ vault_max_snapshots() ~ ' snapshots. Set a later start, keep fewer, or use every: change.'}) }}
        {% endif %}
        {% set held = [] if starts_over else wanted if [before.first, before.last] == [state.first, last] else vault_calendar(calendar, before.first, before.last) %}
        {% set sound = {} %}
        {% for date in held if since is none or date < since %}{% do sound.update({date | string: date}) %}{% endfor %}
        {% for date in wanted %}{% do (written if sound.pop(date | string, none) is none else kept).append(date) %}{% endfor %}
        {% do dropped.extend(sound.values() | list + (written if since is none else written | select('lt', since) | list)) %}
        {% set is_outdated = starts_over or written or dropped or held | length > kept | length %}
    {% else %}
        {% set is_outdated = since is not none %}
    {% endif %}
    {% set is_spans = calendar.every == 'change' and since is not none and not starts_over %}
    {{ return({
        'action': 'replace' if is_outdated else 'skip',
        'state': state, 'snapshots': written, 'dropped': dropped | sort | list, 'since': since, 'is_long': true,
        'base': none if table.lacks_keys else since - 1 if is_spans else vault_latest(kept | select('lt', written[0])) if written else none,
        'rewritten_from': since if is_spans else written[0] if written else vault_start_of_time(),
        'fits_in_memory': inputs.values() | selectattr('rows', 'defined') | selectattr('rows', 'le', 20000000) | list | length == inputs | length,
    }) }}
{% endmacro %}
