{# What is checked of a delivery before it is loaded. #}

{% macro vault_check_deliveries(feed, found, undated_rows) %}
    {% if undated_rows and not feed.quarantines %}
        {% do vault_fail(
            feed.name ~ ' has ' ~ undated_rows ~ ' rows whose load date is NULL. Give them one, or set on_bad_rows: quarantine.'
        ) %}
    {% endif %}
    {% for period in found.periods if feed.kind == 'snapshots' and feed.is_timed %}
        {% set previous = loop.previtem %}
        {% if not loop.first and period.from - previous.from <= 600000000 and period.rows and (period.id in found.changed or previous.id in found.changed) %}
            {% do vault_fail(
                feed.name ~ ' has snapshots dated ' ~ vault_datetime(previous.from) ~ ' and ' ~ vault_datetime(period.from)
                ~ ', within ten minutes. If they are parts of one, each would delete the keys of the other. '
                ~ 'Set snapshot_by to a column that tells snapshots apart (the load date will do), or to hour or day.'
            ) %}
        {% endif %}
    {% endfor %}
    {% if feed.kind != 'changes' and found.periods | length > vault_max_snapshots() %}
        {% do vault_fail(feed.name ~ ' holds more than ' ~ vault_max_snapshots() ~ ' snapshots. Check snapshot_by, or purge loaded ones.') %}
    {% endif %}
{% endmacro %}

{# A satellite has no place for a row without a key, so it says how many there were. #}
{% macro vault_warn_of_keyless_rows(feed) %}
    {% if not feed.get('keyless') or not feed.rows %}{{ return(none) }}{% endif %}
    {% set memo = vault_memo('keyless') %}
    {% set arrived = vault_arrived(feed, feed.news) ~ (' and bad_row is null' if feed.quarantines else '') %}
    {% set rows = 'from ' ~ feed.relation ~ ' where (' ~ feed.keyless ~ ')' %}
    {% set query = 'select 1 ' ~ rows ~ ' and ' ~ arrived %}
    {% if query not in memo %}{% do memo.update({query: vault_count(query)}) %}{% endif %}
    {% if memo[query] %}
        {% do exceptions.warn(
            model.name ~ ' left out ' ~ memo[query] ~ ' row' ~ ('s' if memo[query] > 1) ~ ' of ' ~ feed.name
            ~ ' without a key. To list them: select * ' ~ rows
        ) %}
    {% endif %}
{% endmacro %}

{% macro vault_key_message(message, key, values=[]) %}
    {{ return(vault_message(model.name ~ ': key {} ' ~ message, [key] + values)) }}
{% endmacro %}

{% macro vault_conflict(key, date) %}
    {{ return(vault_key_message(
        'has different rows for the load date {}. Say which counts with sequence_by or deduplicate_by, '
        'keep them all with multi_active, or set on_bad_rows: quarantine.', key, [date]
    )) }}
{% endmacro %}

{% macro vault_rival_partners(one, other, date) %}
    {{ return(vault_message(
        model.name ~ ': one driving key has different rows for the load date {}: the relationships ({}) and ({}). '
        'Say which counts with sequence_by or deduplicate_by, drop the driving_key if both hold, or set on_bad_rows: quarantine.', [date, other, one]
    )) }}
{% endmacro %}

{% macro vault_gap(key, date) %}
    {{ return(vault_key_message(
        'has a late row dated {}, but later deliveries are gone from the source, so its history after that is unknown. '
        'Restore them, or accept the gap with --vars "{vault_accept_gaps: true}".', key, [date]
    )) }}
{% endmacro %}

{% macro vault_mass_delete(feed, date, ended, open) %}
    {{ return(vault_message(
        model.name ~ ': the snapshot dated {} would end {} of {} open keys. If it is incomplete, complete or remove it. '
        'If they really are gone, run once with --vars "{vault_accept_deletes: ' ~ feed ~ '}".', [date, ended, open]
    )) }}
{% endmacro %}
