{#  The third step: what to load. It sends no statement, reads no var or clock, and changes none of its arguments.
    `options` are those of `vault_options`. The answer is called `load` wherever it goes:
        refusal         why the load must stop; if there is one, there is nothing else
        action          skip, insert or merge
        feeds           by source table, what to read: see `vault_decide_feed`
        rows, since     how many rows are unread, and their earliest load date
        late            some unread rows are not later than all that was read before, so history may need mending
        withdraws       stored rows may have to go
        corrects        some of them because the source has corrected them
        backfills       or because `vault_backfill` has asked for it
        is_edited       some stored rows were made by an earlier model: see edits.sql
        doubts          see `vault_decide_doubts`
        rekeys          a cached stage has other columns now, or is backfilled, so it takes its rows and their keys anew
        retakes_from    only those from this load date on, if it is not none
        inherits        an effectivity satellite also opens the relationships that its link had before it
        ghost           add, if it may be missing; redo, if its values have changed; or none
        former_columns  those that the table had at its last load
        narrows         the delivery is small beside the table, so stored rows are first cut down to its keys
        is_long         the delivery is so large that the run may well be cancelled
        by_parts        a hub's stored keys are found by their business key, which is far smaller than its hash
        rewritten_from  the earliest load date of a stored row that may change, or none
        snapshots, redated, lost_until, guards_order    see `vault_decide_history`
        state           the table's ledger entry once it has loaded #}
{% macro vault_decide(table, stored, scans, options) %}
    {% if stored.has_former_hashes or (table.rehash and not stored.is_blank and stored.state.get('rehash') != table.rehash) %}
        {{ return({'refusal': table.name ~ ' still holds hashes of the former recipe. Run `dbt run-operation vault_rehash` first.'}) }}
    {% endif %}
    {% set state, feeds, news, reads = vault_copied(stored.state), {}, [], [] %}
    {% set is_stage, is_reshaped = table.kind == 'stage', state.get('columns', table.ids) != table.ids %}
    {% set read_before = state.setdefault('feeds', {}).values() | selectattr('newest', 'defined') | map(attribute='newest') | list %}
    {% do vault_note_columns(table, stored, state, options.now) %}
    {% do vault_note_doubts(table, stored, state) %}
    {% for name, feed in table.feeds.items() %}
        {% set progress = state.feeds.setdefault(name, {}) %}
        {% do vault_distrust(stored, progress) if not stored.trusted or (is_stage and is_reshaped) %}
        {% set read = vault_decide_feed(table, stored, state, feed, scans[name], is_reshaped, options) if name in scans else {'is_left_out': true} %}
        {% if read.refusal %}{{ return({'refusal': read.refusal}) }}{% endif %}
        {% do feeds.update({name: dict({'reads': [], 'news': [], 'rows': 0}, **read)}) %}
        {% do news.extend(feeds[name].news) %}
        {% do reads.extend(feeds[name].reads) %}
    {% endfor %}

    {% set rows, since = feeds.values() | map(attribute='rows') | sum, news | map('first') | min if news else options.now %}
    {% set newest = vault_latest([stored.newest] + (read_before if table.rereads_later_rows else [])) %}
    {% set late = rows > 0 and not is_stage and newest is not none and since <= newest %}
    {% set ghost_words, had_ghost = vault_ghost_words(table), state.get('ghost') and not stored.is_blank %}
    {% set ghost = none if not ghost_words else 'redo' if had_ghost and state.ghost != ghost_words else none if had_ghost and stored.trusted else 'add' %}
    {% set inherits = stored.is_blank and options.link_is_older and scans | length > 0 %}
    {% set backfills = feeds.values() | selectattr('backfill_from', 'defined') | list | length > 0 %}
    {% set rekeys = is_stage and (is_reshaped or backfills) and not stored.is_blank %}
    {% set corrects = rows > 0 and feeds.values() | selectattr('corrects') | list | length > 0 and (is_stage or late) %}
    {% set withdraws = rekeys or corrects or late or (rows > 0 and table.history == 'latest') %}
    {% set action = 'merge' if withdraws or ghost == 'redo' else 'insert' if rows or ghost or inherits else 'skip' %}
    {# Equal parts have equal hashes only as long as every stored row was hashed in this way. #}
    {% set hashing = table.get('hashing') if stored.is_blank or state.get('hashing') == table.get('hashing') else none %}
    {% set doubts = vault_decide_doubts(table, stored, state, feeds, options) %}
    {% set history = vault_decide_history(table, stored, state, feeds, since, late, options) %}

    {% do state.update(
        rehash=table.get('rehash'), hashing=hashing, ghost=ghost_words, newest=vault_latest(reads | map('last') | list + [stored.newest])
    ) %}
    {% for name, read in feeds.items() if 'slices' in read %}
        {% do read.update(slices=vault_copied(read.slices)) %}
        {% set forgotten = vault_compact_slices(state.feeds[name], options.now) %}
        {% do read.rows_read.dropped.extend(forgotten) if read.rows_read %}
        {% do state.setdefault('reader', table.name) if read.rows_read %}
    {% endfor %}
    {% do state.update(reset_at=options.clock) if not stored.trusted %}
    {% if action != 'skip' or not state.get('writes') or not stored.trusted %}
        {% do vault_note_write(state, since if stored.trusted else vault_start_of_time(), options.clock) %}
    {% endif %}
    {{ return(dict(
        history, action=action, feeds=feeds, rows=rows, since=since, late=late, withdraws=withdraws, corrects=corrects, rekeys=rekeys, inherits=inherits, ghost=ghost,
        retakes_from=feeds[table.feed].backfill_from if rekeys and not is_reshaped else none,
        backfills=backfills, doubts=doubts, is_edited=state.feeds.values() | selectattr('edited') | list | length > 0,
        former_columns=stored.state.get('columns', table.ids) | list, state=state,
        narrows=rows * 4 < stored.rows and not history.snapshots, is_long=rows > 5000000,
        by_parts=stored.trusted and hashing is not none,
        rewritten_from=none if action != 'merge' else vault_start_of_time() if ghost == 'redo' or is_reshaped else since,
    )) }}
{% endmacro %}

{# Has a feed read again from the start, whenever it is next read. #}
{% macro vault_distrust(stored, progress) %}
    {% do progress.update(reread_from=vault_start_of_time()) %}
    {% do progress.update(lacks_rows=true) if stored.has_lost_rows and not stored.is_blank %}
{% endmacro %}

{# The run's start (`now`), the `clock`, which of a table's feeds each var names, and whether its link is older than this run. #}
{% macro vault_options(table) %}
    {% set options = {'now': vault_now(), 'clock': vault_clock()} %}
    {% for name in ('reread', 'accept_gaps', 'accept_deletes', 'accept_corrections') %}{% do options.update({name: vault_var_feeds('vault_' ~ name, table.feeds)}) %}{% endfor %}
    {% do options.update(link_is_older=vault_state(table.link.table).get('born', 0) < options.now) if table.follows_whole_link and vault_find(ref(table.link.table)) %}
    {# Commits that Delta still lists may be unreadable all the same. They are skipped only for a feed that is named. #}
    {{ return(dict(options, skip_commits=[] if vault_is_switch(var('vault_accept_gaps', false)) else options.accept_gaps)) }}
{% endmacro %}

{% macro vault_ghost_words(table) %}
    {% set words = {} %}
    {% for column, value in table.get('ghost', {}).items() %}{% do words.update({table.ids[column]: value}) %}{% endfor %}
    {{ return(words) }}
{% endmacro %}

{#  Finds a feed's unread rows, and moves its progress past them.
        news, reads     ranges of load dates that are unread, and that are to be read
        rows            how many are unread
        may_lack_keys   some of them may have no key
        reads_undated   rows without a load date are read too
        slices, unread, exact, unsure, redated    see `vault_compare_slices`
        on_correction, corrected, replaced_snapshots, overrules    see `vault_decide_corrections`
        corrects        stored rows may be replaced
        recalled        the slices in which the write can ask `vault_rows_read` which rows are new or gone, by these `summed` columns
        old, old_unless_gained    see `vault_decide_old_rows`
        backfill_from   if it is backfilled
        shared          see `vault_shared_columns`
        sifted          ranges of load dates in which only the rows that it calls new are news
        rows_read       see `vault_decide_rows_read`
        first_changed   the date of the first slice that is new or differs, as against being merely read again #}
{% macro vault_decide_feed(table, stored, state, feed, scan, is_reshaped, options) %}
    {% set progress = state.feeds[feed.feed] %}
    {% set origins = feed.origins | map('tojson') | sort(case_sensitive=true) | list %}
    {% set is_remapped = progress.get('origins', feed.origins) | map('tojson') | sort(case_sensitive=true) | list != origins %}
    {% set backfill_from = vault_start_backfill(table, state, progress, scan) %}
    {% set asked_from = vault_earliest([progress.pop('reread_from', none), backfill_from]) %}
    {% set reread_from = vault_start_of_time() if is_remapped or feed.feed in options.reread or scan.comparison == 'reread' else asked_from %}
    {% set known = vault_known_slices(feed, progress) %}
    {% do progress.update(kind=feed.slices, origins=feed.origins, slices=known, record_sources=vault_with_record_sources(progress.get('record_sources', []), feed)) %}
    {% if scan.change_feed %}
        {{ return(vault_decide_change_feed(feed.feed, progress, scan.change_feed, stored.newest, is_remapped or is_reshaped or backfill_from is not none, options)) }}
    {% elif not feed.date %}
        {# A table without a load date is read whole, as one delivery that is dated by the run. #}
        {% do progress.update({'slices': [], 'newest': options.now} if scan.rows else {'slices': []}) %}
        {{ return({'reads': [[options.now, options.now]], 'news': [[options.now, options.now]], 'rows': scan.rows, 'first_changed': options.now} if scan.rows else {}) }}
    {% endif %}

    {% set read, rereads = vault_compare_slices(known, scan.slices, scan.get('changes', {})), reread_from is not none %}
    {% set changed = read.slices | selectattr('id', 'in', read.unread) | list %}
    {% do read.update(first_changed=vault_earliest(changed | map(attribute='from')), refusal=vault_delivery_refusal(feed, read.slices, changed, scan.undated, options.now)) %}
    {% for slice in read.slices if rereads and slice.to >= reread_from %}{% do read.unread.update({slice.id: true}) %}{% endfor %}
    {% do read.update(backfill_from=backfill_from) if backfill_from is not none %}
    {% do read.update(shared=vault_shared_columns(feed, progress)) if table.kind == 'stage' %}
    {% do read.update(vault_decide_corrections(table, feed, read, known, scan, rereads, options)) if not read.refusal %}
    {# A new mapping has read nothing yet, and a user may let the source win. #}
    {% if not (read.refusal or is_remapped or (rereads and feed.feed in options.accept_corrections)) and (table.history or table.payload or table.stand_ins) %}
        {% do read.update(vault_decide_old_rows(table, feed, progress, read, known, scan, options)) %}
    {% endif %}
    {% if read.refusal %}{{ return(read) }}{% endif %}
    {% do progress.pop('lacks_rows', none) %}
    {% do read.update(corrects=read.corrected or read.overrules or (table.rivalries and not feed.is_append_only and not stored.is_blank and (read.unsure or rereads))) %}
    {% if vault_remembers(table, feed) %}
        {% set can_recall = vault_can_recall(table, feed, progress, scan) %}
        {% do read.update(
            recalled=vault_copied(read.slices | selectattr('remembered') | list) if can_recall else [], summed=(progress.get('summed') or {}).get('columns'),
            sifted=[] if rereads or feed.quarantines else vault_ranges(read.slices, read.exact),
        ) %}
        {% do read.update(rows_read=vault_decide_rows_read(table, stored, feed, progress, read, scan, rereads)) %}
    {% endif %}
    {% set ranges, rows = vault_ranges(read.slices, read.unread), read.slices | selectattr('id', 'in', read.unread) | map(attribute='rows') | sum %}
    {% set keeps_undated = scan.undated > 0 and table.kind in ('stage', 'errors') %}
    {% set reads_undated = keeps_undated and (reread_from is not none or scan.undated != progress.get('undated') or ranges | length > 0) %}
    {% do read.update(may_lack_keys=scan.slices.values() | selectattr('id', 'in', read.unread) | rejectattr('has_all_keys') | list | length > 0) %}
    {% do progress.update(slices=read.slices, undated=scan.undated, summed=scan.get('summed'), delta=scan.get('delta')) %}
    {% do progress.update(corrected_at=scan.corrected_at) if scan.corrected_at %}
    {% do progress.update(newest=read.slices | map(attribute='to') | max) if read.slices %}
    {{ return(dict(read, reads=ranges, news=ranges, rows=rows + (scan.undated if reads_undated else 0), reads_undated=reads_undated)) }}
{% endmacro %}

{# Adds a feed's record sources of today to the `known` ones. A none stands for a column that names each row's. #}
{% macro vault_with_record_sources(known, feed) %}
    {{ return(vault_distinct(known + [feed.get('record_source_text')] + ([none] if feed.rows_name_their_source else []))) }}
{% endmacro %}

{#  A late row can turn a later repeat, which was never stored, into a version, so this widens the feeds' `reads` to the
    later rows. It returns
        snapshots    if the table follows snapshots: the `dates` of the whole ones, and `guarded_from`, the first that must
                     not end most keys
        redated      former dates of snapshots that have got an earlier first row, or that a corrected one replaces
        lost_until   a load date up to which the source has lost rows that this load may need
        guards_order    the source holds each key's latest row, so that row must not be older than a stored one #}
{% macro vault_decide_history(table, stored, state, feeds, since, late, options) %}
    {% set history, losses = {'snapshots': none, 'redated': []}, [] %}
    {% for name, read in feeds.items() if table.rereads_later_rows and feeds.values() | selectattr('rows') | list %}
        {% set progress, kind = state.feeds[name], table.feeds[name].slices %}
        {% set later = progress.get('slices', []) | selectattr('rows') | selectattr('to', 'ge', since) | list %}
        {% if late and later and read.is_left_out %}
            {% do progress.update(reread_from=vault_earliest([since, progress.get('reread_from')])) %}
        {% elif late and later %}
            {% do read.update(reads=[[since, later | map(attribute='to') | max]]) %}
        {% endif %}
        {% if table.follows_snapshots %}
            {# Of a snapshot that has lost rows, nobody can say who was absent. #}
            {% set whole = later | selectattr('from', 'ge', since) | rejectattr('lost') | list %}
            {% set may_end_many = stored.rows > 100 or (later | length > 1 and read.rows > 100) %}
            {% do history.update(snapshots={
                'dates': whole | map(attribute='from') | unique | list if table.feeds[name].date else [since],
                'guarded_from': read.first_changed if may_end_many and name not in options.accept_deletes else none,
            }) %}
        {% endif %}
        {% do history.redated.extend(read.get('redated', [])) if kind == 'grouped' %}
        {% do history.redated.extend(read.get('replaced_snapshots', [])) %}
        {% do losses.append(vault_lost_until(progress)) if late and name not in options.accept_gaps and not table.feeds[name].is_upserted %}
        {% do history.update(guards_order=true) if late and read.rows and name not in options.accept_gaps and table.feeds[name].is_upserted and table.feeds | length == 1 %}
    {% endfor %}
    {{ return(dict(history, lost_until=vault_latest(losses | reject('none') | select('ge', since) | select('le', options.now + vault_max_lead())))) }}
{% endmacro %}
