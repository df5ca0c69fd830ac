{# The part of the decision that is about source rows which have changed. Like the rest, it sends no statement. #}

{#  How a scan's checksums compare with the ledger's, after the model or the engine may have changed. `before` and `now` are
    `vault_summed`, and `lacking` are the former columns that the stage can no longer give.
        same        they are of the same columns
        former      the columns have changed, and the scan has a second checksum of the former ones
        reread      they cannot be compared, so all rows are read again. A wider type may also let bad rows in.
        baseline    one side has no checksums, so today's contents are the starting point #}
{% macro vault_comparison(before, now, lacking) %}
    {% if not before %}{{ return('baseline') }}{% endif %}
    {% if before.hasher and now.hasher %}
        {{ return('reread' if lacking or before.hasher != now.hasher else 'same' if before.columns == now.columns else 'former') }}
    {% endif %}
    {% set retyped = before.columns | reject('in', now.columns) | map('first') | select('in', now.columns | map('first') | list) | list %}
    {{ return('reread' if retyped else 'baseline') }}
{% endmacro %}

{# What the hashes of moments in `vault_rows_read` are made of. #}
{% macro vault_moment_recipe(table, feed) %}
    {{ return([feed.origins, table.get('rehash'), feed.get('sequence') if table.is_sequenced else none]) }}
{% endmacro %}

{% macro vault_can_recall(table, feed, progress, scan) %}
    {{ return(scan.comparison in ('same', 'former') and progress.get('moments') == vault_moment_recipe(table, feed)) }}
{% endmacro %}

{# What a feed's corrections do: replace, keep or fail; or none, to replace those that have only one reading. #}
{% macro vault_on_correction(feed, options) %}
    {{ return('replace' if feed.feed in options.accept_corrections else feed.get('on_correction')) }}
{% endmacro %}

{#  Settles the slices in which rows have given way to others, and adds to `read`:
        on_correction       see above
        corrected           the ids of the slices in which corrections replace stored rows
        replaced_snapshots  the dates of snapshots that were sent again, and take the place of the former ones whole
        overrules           ranges of load dates in which the source replaces stored rows, though nothing shows that it has changed
        refusal #}
{% macro vault_decide_corrections(table, feed, read, known, scan, rereads, options) %}
    {% set rule, corrected, snapshots = 'replace' if 'backfill_from' in read else vault_on_correction(feed, options), {}, [] %}
    {% set can_correct = table.history or table.payload %}
    {% for slice in read.slices if slice.id in read.exact %}
        {% set change = read.exact[slice.id] %}
        {% set is_other_snapshot = feed.is_snapshot and change.missing and change.gained[0] %}
        {% if can_correct and (change.replaced[0] or is_other_snapshot) %}
            {% set whole = 'snapshot' if feed.is_snapshot else 'set' if table.is_multi_active else 'delivery' if table.deduplicates else none %}
            {% if rule == 'fail' or (whole and not rule) %}
                {{ return({'refusal': table.name ~ ': ' ~ vault_correction_question(feed, change.example, whole)}) }}
            {% elif rule != 'keep' %}
                {% do corrected.update({slice.id: true}) %}
                {% do snapshots.append(slice.from) if feed.is_snapshot %}
                {% do vault_note_loss(slice, none if feed.is_snapshot else slice.get('whole'), change.missing_unreplaced and not feed.is_snapshot) %}
            {% endif %}
        {% endif %}
        {# The row that went may be the one that kept another in quarantine. #}
        {% do read.unread.update({slice.id: true}) if feed.quarantines and can_correct %}
    {% endfor %}
    {% set source_wins = rereads and feed.feed in options.accept_corrections %}
    {% set overruled = dict(read.unread if source_wins else read.unsure if rule == 'replace' else {}) %}
    {% set intact = known | rejectattr('lost') | map(attribute='id') | list if feed.is_snapshot and can_correct and not feed.is_append_only else [] %}
    {# Where `vault_rows_read` cannot say what became of a snapshot, its cached stage or the user must. #}
    {% for slice in read.slices if slice.rows and slice.id in intact and slice.id not in read.exact %}
        {% if (source_wins and slice.id in read.unread) or vault_was_corrected(slice, scan) %}
            {% for ids in (corrected, overruled, read.unread) %}{% do ids.update({slice.id: true}) %}{% endfor %}
            {% do snapshots.append(slice.from) %}
            {% do vault_note_loss(slice, none, false) %}
        {% elif slice.id in read.unsure and scan.comparison != 'baseline' and not (feed.hashed_from or rule == 'keep' or feed.feed in options.accept_gaps) %}
            {% set change = scan.get('changes', {}).get(slice.id) %}
            {# A run that died may have noted more rows than the ledger knows of. #}
            {% if not (change and change.remembered[0] and not change.missing) %}{{ return({'refusal': table.name ~ ': ' ~ vault_snapshot_question(feed, slice)}) }}{% endif %}
        {% endif %}
    {% endfor %}
    {% set overrules = vault_ranges(read.slices, overruled) + ([[read.backfill_from, read.slices | map(attribute='to') | max]] if 'backfill_from' in read else []) %}
    {{ return({'on_correction': rule, 'corrected': corrected, 'replaced_snapshots': snapshots, 'overrules': overrules if can_correct else []}) }}
{% endmacro %}

{# Whether a cached stage has replaced rows of a slice since the table last read it. #}
{% macro vault_was_corrected(slice, scan) %}
    {{ return(scan.get('corrected_dates', []) | select('ge', slice.from) | select('le', slice.to) | list | length > 0) }}
{% endmacro %}

{% macro vault_snapshot_question(feed, slice) %}
    {{ return(
        'the snapshot of ' ~ feed.feed ~ ' dated ' ~ vault_moment(slice.from) ~ ' has changed, and nothing shows how. If the source holds all of it, let it replace the former: run once with '
        ~ '--vars "{vault_accept_corrections: ' ~ feed.feed ~ ', vault_reread: ' ~ feed.feed ~ '}". If a part of it was purged, run once with --vars "{vault_accept_gaps: ' ~ feed.feed ~ '}".'
    ) }}
{% endmacro %}

{# For advice that names another var: the run that follows it must accept the same corrections as this one. #}
{% macro vault_accepted_corrections(load) %}
    {% set feeds = load.feeds.items() | selectattr('1.corrects') | selectattr('1.on_correction', 'eq', 'replace') | map('first') | list %}
    {{ return(', vault_accept_corrections: [' ~ feeds | join(', ') ~ ']' if feeds else '') }}
{% endmacro %}

{# `whole` names what has two readings, if anything has. #}
{% macro vault_correction_question(feed, example, whole) %}
    {{ return(
        'in ' ~ feed.feed ~ ', ' ~ example ~ ', and rows that were read for that load date are gone. '
        ~ ('The new rows may be a corrected ' ~ whole ~ ', or its next part. ' if whole else 'They may be corrected, or something that they look up may have changed. ')
        ~ 'To let them replace the stored rows, run once with --vars "{vault_accept_corrections: ' ~ feed.feed ~ '}". '
        ~ 'To settle it for good, set on_correction: replace, or on_correction: keep to keep what is stored' ~ (' and add the rest' if whole else '')
        ~ '. Or put the former rows back in the source.'
    ) }}
{% endmacro %}

{#  What must happen to `vault_rows_read` after the write. It also notes each slice's new totals.
        dropped, drops_all      the slices whose rows go, and whether all do
        corrected               the slices whose replaced rows go
        copied, grown           the slices that get all of the source's rows, and those that get the new ones #}
{% macro vault_decide_rows_read(table, stored, feed, progress, read, scan, rereads) %}
    {% set job = {'dropped': [], 'corrected': [], 'copied': [], 'grown': []} %}
    {% set starts_over = scan.comparison != 'same' or not vault_can_recall(table, feed, progress, scan) %}
    {% do job.update(drops_all=true) if starts_over and (stored.relation or stored.version) %}
    {% for slice in read.slices %}
        {% set change, is_sent_again = read.exact.get(slice.id), feed.is_snapshot and slice.id in read.corrected %}
        {% if starts_over and slice.pop('remembered', none) and slice.lost %}
            {% do slice.setdefault('whole', [0, 0]) %}{# no count can show that these rows are back #}
        {% endif %}
        {% if slice.rows and (is_sent_again or not slice.remembered) %}
            {% do job.copied.append(dict(slice)) %}
            {# A run that died may have left rows there. #}
            {% do job.dropped.append(dict(slice)) if not starts_over and (rereads or is_sent_again or slice.id in read.unsure) %}
            {% do slice.update(remembered=vault_added([0, 0], [slice.rows, slice.checksum], feed.origins | length)) %}
        {% elif change and change.gained[0] %}
            {% do job.grown.append(dict(slice)) %}
            {% do job.corrected.append(dict(slice)) if slice.id in read.corrected %}
            {% do slice.update(remembered=vault_added(vault_added(slice.remembered, change.gained), change.replaced, -1 if slice.id in read.corrected else 0)) %}
        {% endif %}
    {% endfor %}
    {% do progress.update(moments=vault_moment_recipe(table, feed)) %}
    {{ return(job) }}
{% endmacro %}
