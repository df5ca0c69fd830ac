{#  An edit counts from the next delivery. Where a load reads earlier rows again, they only show that their key was there,
    and the version that was stored for them stands in. For that, the ledger keeps for each feed:
        meanings        what turned its rows into stored ones when it was last read
        edited          for each of those that has changed, the ranges of load dates that were read before
        lacks_rows      the table has lost rows, so a row that was read may have no version
        backfill_from   a load date from which the next load applies today's model all the same #}

{# The names of the meanings that differ from the ledger's. A column that only one side has was added or removed. #}
{% macro vault_edited_meanings(feed, progress) %}
    {% set before, now, names = progress.get('meanings', feed.get('meanings', {})), feed.get('meanings', {}), [] %}
    {% for name in (before | list + now | list) | unique if feed.date and before.get(name) != now.get(name) %}
        {% do names.append(name) if not name.startswith('column ') or (name[7:] in feed.columns and name[7:] in progress.get('columns', [])) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}

{% macro vault_note_edits(feed, progress, dates_read) %}
    {% for name in vault_edited_meanings(feed, progress) if dates_read %}{% do progress.setdefault('edited', {}).update({name: dates_read}) %}{% endfor %}
    {% do progress.update(meanings=feed.get('meanings', {})) %}
{% endmacro %}

{# The slices with rows that were read before an edit. #}
{% macro vault_edited_slices(progress, slices) %}
    {% set found = {} %}
    {% for ranges in progress.get('edited', {}).values() %}
        {% for first, last in ranges %}
            {% for slice in slices | selectattr('rows') | selectattr('to', 'ge', first) | selectattr('from', 'le', last) %}{% do found.update({slice.id: slice}) %}{% endfor %}
        {% endfor %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{# Only `vault_rows_read` can tell old rows from late ones, so a source that is only appended to gets it while it holds old ones. #}
{% macro vault_watch_edited_feeds(table, state) %}
    {% for name, feed in table.feeds.items() if feed.is_append_only and feed.has_load_date and not feed.follows_change_feed and (table.history or table.payload) %}
        {% set progress = state.get('feeds', {}).get(name, {}) %}
        {% do feed.update(is_append_only=false) if vault_edited_meanings(feed, progress) or vault_edited_slices(progress, progress.get('slices', [])) %}
    {% endfor %}
{% endmacro %}

{#  Which of the rows that a load may read are old, or a refusal:
        old, old_unless_gained    ranges of load dates in which all are; and those whose moment has no new row
        edits_deletes             even what counts as a delete was another thing then #}
{% macro vault_decide_old_rows(table, feed, progress, read, known, scan, options) %}
    {# The checksums are of a column that the source has dropped. A cached stage answers for its own rows. #}
    {% set is_unchecked = scan.comparison == 'reread' and progress.summed.hasher and scan.summed.hasher and not feed.hashed_from %}
    {% set old, partly, known_ids = {}, {}, known | map(attribute='id') | list %}
    {% for id, slice in vault_edited_slices(progress, read.slices).items() if id in known_ids and not (feed.is_snapshot and id in read.corrected) %}
        {% set is_redated = feed.slices == 'grouped' and slice.from < known[known_ids.index(id)].from %}
        {% set is_changed = progress.lacks_rows or is_redated or vault_was_corrected(slice, scan) %}
        {% if is_changed or ((id in read.unsure or is_unchecked) and feed.feed not in options.accept_gaps) %}
            {{ return({'refusal':
                table.name ~ ': the model has changed (' ~ progress.edited | list | join(', ') ~ ') since the rows of ' ~ feed.feed ~ ' dated ' ~ vault_moment(slice.from) ~ ' were read. '
                ~ ('The table has lost rows since' if progress.lacks_rows else 'Some may have changed too') ~ ", and nothing shows which. To load them by today's model: vaultdbt backfill "
                ~ feed.feed ~ ' --from "' ~ vault_moment(slice.from) ~ '".'
                ~ ('' if is_changed else ' If the source has not corrected any, run once with --vars "{vault_accept_gaps: ' ~ feed.feed ~ '}".')
            }) }}
        {% endif %}
        {% do (partly if id in read.exact else old).update({id: true}) %}
    {% endfor %}
    {% set edits_deletes = [] %}
    {% for name in progress.get('edited', {}) if name == 'deleted_when' or name.startswith('derived ') %}{% do edits_deletes.append(name) %}{% endfor %}
    {{ return({'old': vault_ranges(read.slices, old), 'old_unless_gained': vault_ranges(read.slices, partly), 'edits_deletes': edits_deletes}) }}
{% endmacro %}

{# Takes a backfill out of the ledger, with all that kept edits and added columns from its dates. Returns its first date, or none. #}
{% macro vault_start_backfill(table, state, progress, scan) %}
    {% set asked = progress.pop('backfill_from', none) %}
    {% set held = scan.get('slices', {}).values() | selectattr('to', 'ge', asked) | map(attribute='from') | list if asked is not none else [] %}
    {% if not held %}{{ return(asked if scan.change_feed else none) }}{% endif %}
    {# A snapshot is taken whole. What the source no longer holds stays as it was read. #}
    {% set start = [asked, held | min] | max if progress.get('kind') == 'changes' else held | min %}
    {% set has_earlier = 'purged_until' in progress or progress.get('slices', []) | selectattr('from', 'lt', start) | list %}
    {% for by_name in [progress.get('since', {}), progress.get('edited', {})] + ([state.get('compared_since', {})] if table.feeds | length == 1 else []) %}
        {% for name, ranges in by_name.items() | list %}
            {% set kept = [] %}
            {% for first, last in ranges if has_earlier and first < start %}{% do kept.append([first, [last, start - 1] | min]) %}{% endfor %}
            {% do by_name.update({name: kept}) if kept else by_name.pop(name) %}
        {% endfor %}
    {% endfor %}
    {{ return(start) }}
{% endmacro %}

{# The source columns that a cached stage stores, and that it had when it last read its source too. #}
{% macro vault_shared_columns(feed, progress) %}
    {{ return(feed.summed | rejectattr('1', 'eq', 'any') | select('in', (progress.get('summed') or {}).get('columns', feed.summed)) | list) }}
{% endmacro %}

{# A cached stage's meanings are its `stand_ins`. One that is a new column, or is no longer compared, is no edit. #}
{% macro vault_note_edited_stand_ins(table, state, now) %}
    {% set feed, progress, before = table.feeds[table.feed], state.feeds.setdefault(table.feed, {}), {} %}
    {% for name, meaning in feed.meanings.items() %}
        {% do before.update({name: progress.get('meanings', feed.meanings).get(name) if name in state.get('columns', []) else meaning}) %}
    {% endfor %}
    {% do progress.update(meanings=before) %}
    {% do vault_note_edits(feed, progress, vault_dates_read(progress, now)) %}
{% endmacro %}
