{# The pieces of a load's SQL that depend on its plan. #}

{# The rows of a feed that this load reads, with their load date, and `_is_new` on those that are unread. #}
{% macro vault_rows(load, name, everything=false) %}
    {% if not execute %}{{ return('') }}{% endif %}
    {% set feed, load_date = load.feeds[name], vault_settings().load_date %}
    {% set reads = none if everything and not feed.get('is_left_out') else feed.reads %}
    {% set columns = ['delivered.*', vault_is_erased(feed.get('erasable')) ~ ' as _is_erased'] %}
    {% if reads == [] and not feed.get('reads_undated') and feed.stage != model.name %}
        {{ return(vault_no_rows(feed)) }}
    {% elif feed.kind == 'grouped' %}
        {{ return(vault_grouped_rows(feed, reads, columns)) }}
    {% elif not feed.date %}
        {% do columns.append(vault_instant(vault_now()) ~ ' as ' ~ (load_date if feed.stage != model.name else '_vault_date')) %}
    {% endif %}
    {% do columns.append((vault_arrived(feed, feed.news) if feed.news != reads else 'true') ~ ' as _is_new') %}
    {% set relation = feed.get('changes') or feed.relation %}
    {{ return('(select ' ~ columns | join(', ') ~ ' from ' ~ relation ~ ' as delivered where ' ~ vault_arrived(feed, reads) ~ ') as delivered') }}
{% endmacro %}

{# Literal bounds let Delta skip files. They are repeated on the source's own column where that has another type. #}
{% macro vault_arrived(feed, ranges) %}
    {% if ranges is none or (ranges and (not feed.date or 'changes' in feed)) %}{{ return('true') }}{% endif %}
    {% set condition = vault_within(vault_quote(feed.date), ranges) if feed.date else 'false' %}
    {% if feed.source_date and ranges %}
        {% set column, type = feed.source_date %}
        {% set first, last = vault_datetime(ranges | map('first') | min), vault_datetime(ranges | map('last') | max) %}
        {% set condition = condition ~ ' and ' ~ vault_quote(column) ~ ' between ' ~ vault_constant(first | string, type) ~ ' and ' ~ vault_constant(last | string, type) %}
    {% endif %}
    {{ return('(' ~ condition ~ ' or ' ~ vault_quote(feed.date) ~ ' is null)' if feed.get('reads_undated') else condition) }}
{% endmacro %}

{# Stands in for a feed with nothing to read, whose stage need not even exist. #}
{% macro vault_no_rows(feed) %}
    {% set types, columns = {vault_settings().load_date: 'timestamp', '_is_new': 'boolean', '_is_erased': 'boolean'}, [] %}
    {% for name, column in vault_node(feed.stage).columns.items() %}{% do types.update({name: column.data_type}) %}{% endfor %}
    {% for name, type in types.items() %}{% do columns.append(vault_null(type) ~ ' as ' ~ vault_quote(name)) %}{% endfor %}
    {{ return('(select ' ~ columns | join(', ') ~ ' where false) as delivered') }}
{% endmacro %}

{# With `snapshot_by`, each row takes the date of its snapshot's first row. #}
{% macro vault_grouped_rows(feed, reads, columns) %}
    {% set load_date, snapshots = vault_settings().load_date, [] %}
    {% set first = reads | map('first') | min if reads else vault_start_of_time() %}
    {% for period in feed.get('periods', []) if period.rows and period.from >= first %}
        {% do snapshots.append('(' ~ vault_text(period.id) ~ ', ' ~ vault_instant(period.from) ~ ', ' ~ (period.id in feed.changed) | lower ~ ')') %}
    {% endfor %}
    {% if snapshots %}
        {% set dates = '(values ' ~ snapshots | join(', ') ~ ') as snapshots (snapshot_id, first_date, is_new)' %}
    {% else %}
        {% set dates = '(select snapshot_id, min(' ~ feed.date ~ ') as first_date, true as is_new from ' ~ feed.relation ~ ' group by snapshot_id) as snapshots' %}
    {% endif %}
    {% set keeps_bad_rows = vault_facts().kind == 'errors' %}
    {{ return(
        '(select ' ~ columns | join(', ') ~ ', snapshots.first_date as ' ~ load_date ~ ', snapshots.is_new as _is_new from ' ~ feed.relation ~ ' as delivered '
        ~ ('left' if keeps_bad_rows else 'inner') ~ ' join ' ~ dates ~ ' on snapshots.snapshot_id = delivered.snapshot_id'
        ~ ' where ' ~ vault_arrived(feed, reads) ~ ') as delivered'
    ) }}
{% endmacro %}

{# Spares the stored rows a shuffle. A large delivery is left to the optimiser. #}
{% macro vault_broadcast(load, relation) %}
    {{ return('/*+ broadcast(' ~ relation ~ ') */ ' if load.small else '') }}
{% endmacro %}

{#
    Cuts `stored` down to the keys of a small delivery. A few more rows would do no harm, so Spark compares
    short hashes of binary keys, which is quicker and costs no file skipping: Delta has none for binary columns.
#}
{% macro vault_narrowed(load, stored, delivered, key, is_hash=true) %}
    {% if not load.narrows %}{{ return('') }}{% endif %}
    {% set left, right = vault_quoted(key, stored ~ '.'), vault_quoted(key, delivered ~ '.') %}
    {% set is_binary = is_hash and vault_settings().recipe.storage == 'binary' and target.type != 'duckdb' %}
    {{ return('semi join ' ~ delivered ~ ' on ' ~ ('xxhash64(' ~ left ~ ') = xxhash64(' ~ right ~ ')' if is_binary else vault_same_parts(key, stored, delivered))) }}
{% endmacro %}

{# The first whole snapshot after a date, among those that this load reads. #}
{% macro vault_next_snapshot(load, date) %}
    {% set snapshots = [] %}
    {% for micros in load.snapshots %}{% do snapshots.append(vault_instant(micros)) %}{% endfor %}
    {{ return(vault_bisect(date, snapshots, snapshots + [vault_null('timestamp')])) }}
{% endmacro %}

{% macro vault_is_any_of(date, dates) %}
    {% set instants = [] %}
    {% for micros in dates %}{% do instants.append(vault_instant(micros)) %}{% endfor %}
    {{ return(date ~ ' in (' ~ instants | join(', ') ~ ')' if dates else 'false') }}
{% endmacro %}
