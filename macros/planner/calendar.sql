{# Which snapshots a PIT or bridge holds. They fall on UTC boundaries, or `at` microseconds after them. Weeks begin on Monday. #}

{# Periods are numbered, so that "the latest 35" is a range. #}
{% macro vault_period_number(unit, micros) %}
    {% if unit in ('month', 'year') %}
        {% set year, month = vault_moment(micros).split('-')[:2] | map('int') | list %}
        {{ return(year if unit == 'year' else year * 12 + month - 1) }}
    {% endif %}
    {% set hours = micros // 3600000000 %}
    {{ return(hours if unit == 'hour' else hours // 24 if unit == 'day' else (hours // 24 + 3) // 7) }}
{% endmacro %}

{% macro vault_period_start(unit, number) %}
    {% if unit in ('month', 'year') %}
        {% set year, month = (number, 0) if unit == 'year' else (number // 12, number % 12) %}
        {{ return(vault_micros(modules.datetime.datetime(year, month + 1, 1))) }}
    {% endif %}
    {{ return((number if unit == 'hour' else 24 * number if unit == 'day' else 24 * (7 * number - 3)) * 3600000000) }}
{% endmacro %}

{% macro vault_boundary_from(unit, micros) %}
    {% set number = vault_period_number(unit, micros) %}
    {{ return(micros if vault_period_start(unit, number) == micros else vault_period_start(unit, number + 1)) }}
{% endmacro %}

{# The first snapshot at or after a moment, and the last at or before it. #}
{% macro vault_snapshot_from(calendar, micros) %}
    {{ return(vault_boundary_from(calendar.every, micros - calendar.get('at', 0)) + calendar.get('at', 0)) }}
{% endmacro %}

{% macro vault_snapshot_until(calendar, micros) %}
    {{ return(vault_period_start(calendar.every, vault_period_number(calendar.every, micros - calendar.get('at', 0))) + calendar.get('at', 0)) }}
{% endmacro %}

{# The first snapshot of each period that `keep` keeps, between two snapshots; none if there would be too many. #}
{% macro vault_calendar(calendar, first, last) %}
    {% set snapshots = [] %}
    {% for unit, count in calendar.keep.items() if first is not none and first <= last %}
        {% set newest, oldest = vault_period_number(unit, last), vault_period_number(unit, first) %}
        {% set oldest = oldest if count == 'all' else [oldest, newest - count + 1] | max %}
        {% if newest - oldest >= vault_max_snapshots() %}{{ return(none) }}{% endif %}
        {% for number in range(oldest, newest + 1) %}
            {% do snapshots.append(vault_snapshot_from(calendar, [vault_period_start(unit, number), first] | max)) %}
        {% endfor %}
    {% endfor %}
    {{ return(snapshots | unique | sort | list) }}
{% endmacro %}
