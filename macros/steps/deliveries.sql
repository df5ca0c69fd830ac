{# From each of a model's selects to the rows that this load reads. #}

{# The columns that each select gives. #}
{% macro vault_delivered_columns(table, load) %}
    {% set columns = table.columns | reject('in', table.get('computed', [])) | list + table.get('working', []) | list %}
    {{ return(columns + (['_is_new'] if load.late and table.rereads_later_rows else []) + vault_correction_flags(table, load) | list) }}
{% endmacro %}

{# Literal bounds let Delta skip files. They are repeated on the source's own column, as [name, type], where that has another type. #}
{% macro vault_arrived(date, ranges, source_date=none) %}
    {% if not (source_date and ranges) %}{{ return(vault_within(date, ranges)) }}{% endif %}
    {% set first, last = vault_moment(ranges | map('first') | min), vault_moment(ranges | map('last') | max) %}
    {% set column, type = source_date %}
    {{ return(vault_within(date, ranges) ~ '\n    and ' ~ vault_name(column) ~ ' between ' ~ vault_constant(first, type) ~ ' and ' ~ vault_constant(last, type)) }}
{% endmacro %}

{% macro vault_is_read(feed, read, date) %}
    {% if not feed.date %}{{ return(none) }}{% endif %}
    {% set condition = vault_arrived(date, read.reads, ['_vault_loaded_' ~ feed.source_date[1], feed.source_date[1]] if feed.source_date else none) %}
    {{ return(vault_indent(condition ~ ' or ' ~ date ~ ' is null' if read.reads_undated else condition, 4)) }}
{% endmacro %}

{% macro vault_is_new(feed, read, date) %}
    {{ return(vault_within(date, read.news) if feed.date and read.news != read.reads else 'true') }}
{% endmacro %}

{# Without further steps, `delivered` does this one's job. With `snapshot_by`, each row takes the date of its snapshot's first row. #}
{% macro default__vault_step_unread(table, load, rows, mapping) %}
    {% set feed = table.feeds[vault_meta(mapping.stage).feed] %}
    {% set read, date = load.feeds[feed.feed], table.load_date %}
    {% set is_compared = rows != mapping.label ~ '_mapped' %}
    {% set flags = vault_correction_flags(table, load, read, is_compared) %}
    {% set marks = (', ' ~ vault_select(flags, flags)) if flags else '' %}
    {% if feed.slices == 'grouped' %}
        {% set snapshots = [] %}
        {% for slice in read.slices if slice.rows and read.reads and slice.from >= read.reads[0][0] %}
            {% do snapshots.append('(' ~ vault_text(slice.id) ~ ', ' ~ vault_instant(slice.from) ~ ', ' ~ ('true' if slice.id in read.unread else 'false') ~ ')') %}
        {% endfor %}
{{ mapping.label }}_unread as (
    select {{ vault_sql('all_but', vault_names([date, table.hashdiff] if table.history else [date])) }}, _vault_first_date as {{ date }}{{ marks }}
    from {{ rows }}
    {{ 'left' if table.kind == 'errors' else 'inner' }} join (values
        {{ snapshots | join(',\n        ') or '(' ~ vault_null('string') ~ ', ' ~ vault_null('timestamp') ~ ', false)' }}
    ) as snapshots (_vault_snapshot, _vault_first_date, _is_new) using (_vault_snapshot)
    where {{ vault_is_read(feed, read, date) }}
)
    {% elif mapping.steps or is_compared or flags or vault_blanked_values(table, load, mapping) %}
{{ mapping.label }}_unread as (
    select {{ vault_sql('all_but', table.hashdiff) if table.history else '*' }}, {{ vault_is_new(feed, read, date) }}{{ ' and (_has_gained or not ' ~ vault_within(date, read.sifted) ~ ')' if is_compared and read.sifted }} as _is_new{{ marks }}
    from {{ rows }}
    {{ 'where ' ~ vault_is_read(feed, read, date) if feed.date }}
)
    {% endif %}
{% endmacro %}

{% macro default__vault_step_blanked(table, load, rows, mapping) %}
    {% set values = vault_blanked_values(table, load, mapping) %}
    {% if values %}
-- A column counts from the first delivery after it was added, and an erased key gets no personal data.
{{ mapping.label }}_blanked as (
    select {{ vault_sql('all_but', vault_names(values)) }}, {{ vault_select(values, values) }}
    from {{ rows }}
)
    {% endif %}
{% endmacro %}

{% macro vault_blanked_values(table, load, mapping) %}
    {% set since, values = load.state.feeds[vault_meta(mapping.stage).feed].get('since', {}), {} %}
    {% set is_erased = vault_is_erased(table.get('owners'), '_vault_link_' if table.link else '') %}
    {% for column in table.payload if (since or is_erased) and vault_mapped(mapping, column) %}
        {% set value = vault_unless_read_before(table, load, column, since) %}
        {% set value = vault_case([['not ' ~ is_erased, value]]) if is_erased and column in table.personal else value %}
        {% do values.update({column: value}) if value != vault_name(column) %}
    {% endfor %}
    {{ return(values) }}
{% endmacro %}

{# A column, but NULL on the load dates that `since` has for it. #}
{% macro vault_unless_read_before(table, load, column, since) %}
    {% set ranges = since.get(table.ids[column]) %}
    {% if not ranges or load.since > ranges | map('last') | max %}{{ return(vault_name(column)) }}{% endif %}
    {{ return(vault_case([['not ' ~ vault_within(table.load_date, ranges), vault_name(column)]])) }}
{% endmacro %}

{# Here `rows` has each mapping with the name of its last CTE. #}
{% macro default__vault_step_delivered(table, load, rows) %}
delivered as (
    {% for branch in rows %}
        {% set feed, values = table.feeds[vault_meta(branch.mapping.stage).feed], {} %}
        {% set read, is_unfiltered = load.feeds[feed.feed], branch.rows == branch.mapping.label ~ '_mapped' %}
        {% do values.update(_is_new=vault_is_new(feed, read, table.load_date)) if is_unfiltered %}
        {% do values.update(_is_opening='not ' ~ table.is_deleted) if table.driving_key and not branch.mapping.rank %}
    {{ 'union all' if not loop.first }}
    select {{ vault_select(vault_delivered_columns(table, load) + (['_is_opening'] if table.driving_key else []), values) }}
    from {{ branch.rows }}
    {{ 'where ' ~ vault_is_read(feed, read, table.load_date) if is_unfiltered and feed.date }}
    {{ vault_without_old_rows(table, branch.rows, table.relation) if not table.history and vault_reads_old_rows(load) }}
    {% endfor %}
)
{% endmacro %}
