{#  Shortcuts spare a large load some work, and change no row. Each costs a statement or a step of its own, so small loads go without.
    They add to `load`:
        surveys         what was found out about the delivered keys, which the write checks again: see surveys.sql
        is_unique       the table is empty and no key repeats, so each delivered row is written as it is
        stored_from     no earlier stored row has a delivered key: see hub_bounds.sql
        compares_first  only the keys that differ from a snapshot go on the timeline: see changed_keys.sql #}

{# The var `vault_shortcuts` is false to take none, and `always` to take them at any size. #}
{% macro vault_takes_shortcut(is_worth=true) %}
    {% set setting = var('vault_shortcuts', true) | string | lower %}
    {% do vault_fail("The var vault_shortcuts must be true, false or always, not '" ~ setting ~ "'.") if setting not in ('true', 'false', 'always') %}
    {{ return(setting == 'always' or (setting == 'true' and is_worth)) }}
{% endmacro %}

{% macro vault_choose_shortcuts(table, stored, load) %}
    {% set is_routine = load.action == 'insert' and not load.inherits and not vault_reads_old_rows(load) and vault_reading_mappings(table, load) %}
    {% do load.update(stored_rows=stored.rows, surveys=[]) %}
    {% if table.kind == 'hub' %}
        {% do vault_survey(table, stored, load) if is_routine %}
    {% elif table.is_hashed %}
        {% do vault_carry_hub_proofs(table, stored, load) %}
        {% do vault_use_surveys(table, stored, load) if is_routine %}
    {% endif %}
    {% do load.update(compares_first=true) if is_routine and vault_can_compare_first(table, stored, load) %}
{% endmacro %}

{# The mappings whose source table has rows to read. #}
{% macro vault_reading_mappings(table, load) %}
    {% set reading = [] %}
    {% for mapping in table.mappings if load.feeds[vault_meta(mapping.stage).feed].reads %}{% do reading.append(mapping) %}{% endfor %}
    {{ return(reading) }}
{% endmacro %}

{# Whether a key that has one row, and no stored one, gets just that row. #}
{% macro vault_has_plain_rows(table) %}
    {{ return(not (table.errors or table.is_multi_active or table.driving_key or table.mappings | selectattr('steps') | list)) }}
{% endmacro %}

{# The steps that follow `delivered`. #}
{% macro vault_chosen_steps(table, load) %}
    {% if load.is_unique %}{{ return(['only_rows', 'hashdiffs'] if table.history else table.steps | select('eq', 'hashed') | list) }}{% endif %}
    {{ return((['changed'] if load.compares_first else []) + table.steps | list) }}
{% endmacro %}

{# The stored rows that a load must look at. #}
{% macro vault_relevant_rows(table, load) %}
    {% if load.compares_first %}{{ return('(' ~ vault_of_changed_keys(table, load, table.relation) ~ ')') }}{% endif %}
    {% if 'stored_from' not in load %}{{ return(table.relation) }}{% endif %}
    {{ return('(select * from ' ~ table.relation ~ ' where ' ~ ([table.date ~ ' >= ' ~ vault_instant(load.stored_from)] + load.get('key_range', [])) | join(' and ') ~ ')') }}
{% endmacro %}

{% macro default__vault_step_only_rows(table, load, rows) %}
-- The table is empty and no key repeats, so each row is a version.
only_rows as (
    select *, null as _vault_stored_hash from {{ rows }}
)
{% endmacro %}
