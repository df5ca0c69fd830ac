{# Load dates that no table may be loaded from. #}

{# How far a load date may lie in the future. It allows for any time zone, and for a file that is dated ahead. #}
{% macro vault_max_lead() %}
    {{ return(7 * 86400000000) }}
{% endmacro %}

{# Why a feed's slices must not be loaded, or none. `changed` are those that are new or have new rows. #}
{% macro vault_delivery_refusal(feed, slices, changed, undated_rows, now) %}
    {% if undated_rows and not feed.quarantines %}
        {{ return(feed.feed ~ ' has ' ~ undated_rows ~ ' rows whose load date is NULL. Give them one, or set on_bad_rows: quarantine.') }}
    {% endif %}
    {% for slice in changed if slice.to > now + vault_max_lead() %}
        {{ return(
            feed.feed ~ ' has rows whose load date is ' ~ vault_moment(slice.to) ~ ', more than a week from now. They would count as the latest until then. '
            ~ 'Mend the date in the source, or leave them out with `where`.'
        ) }}
    {% endfor %}
    {% if feed.slices != 'changes' and slices | length > vault_max_snapshots() %}
        {{ return(feed.feed ~ ' holds more than ' ~ vault_max_snapshots() ~ ' snapshots. Check snapshot_by, or purge loaded ones.') }}
    {% endif %}
    {% set ids, by_clock = changed | map(attribute='id') | list, feed.is_snapshot and feed.is_grouped_by_clock %}
    {% for slice in slices[1:] if by_clock or (feed.slices == 'snapshots' and feed.has_load_date) %}
        {% set previous = slices[loop.index0] %}
        {% if slice.from - previous.to <= (60000000 if by_clock else 600000000) and slice.rows and (slice.id in ids or previous.id in ids) %}
            {{ return(
                feed.feed ~ ' has snapshots with rows dated ' ~ vault_moment(previous.to) ~ ' and ' ~ vault_moment(slice.from) ~ ', within '
                ~ ('a minute' if by_clock else 'ten minutes') ~ '. If they are parts of one, each would delete the keys of the other. '
                ~ 'Set snapshot_by to a column that tells snapshots apart' ~ (', or mend the dates.' if by_clock else ' (the load date will do), or to hour or day.')
            ) }}
        {% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}
