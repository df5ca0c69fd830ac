{# The steps of one mapping into a satellite that settle its deletes and rivals. #}

{# A delete that carries part of a link's key stands for every relationship that has that part. #}
{% macro default__vault_step_resolved(table, load, rows, mapping) %}
    {% set label, link, key, is_netted = mapping.label, table.link, vault_name(table.key[0]), 'netted' in mapping.steps %}
    {% set columns = vault_delivered_columns(table, load) + (['_vault_commit'] if is_netted else []) + ([mapping.rank.working] if mapping.rank else []) %}
    {% set hubs, found = link.hub_keys | select('in', table.driving_key) | list or link.hub_keys, {table.key[0]: 'link.' ~ key} %}
    {% for column in table.driving_key %}{% do found.update({'_vault_link_' ~ column: 'link.' ~ vault_name(column)}) %}{% endfor %}
-- A delete that carries part of the key stands for every relationship that has that part.
{{ label }}_matches as (
    {% for hub in hubs %}
        {% set searched = hubs[:loop.index0] %}
    {{ 'union all' if not loop.first }}
    select {{ vault_broadcast(load, 'deleted') }}{{ vault_select(columns, found, 'deleted.') }},
        deleted.{{ key }} as _vault_deleted
    from {{ rows }} as deleted
    inner join {{ ref(link.table) }} as link
        on link.{{ hub }} = deleted._vault_link_{{ hub }}
        {% for other in link.hub_keys if other != hub %}
        and deleted._vault_link_{{ other }} in ({{ vault_zero_key() }}{{ ', link.' ~ other if other not in searched }})
        {% endfor %}
        {% for other in link.dependent_keys %}
        and (deleted.{{ vault_name('_vault_link_' ~ other) }} is null or deleted.{{ vault_name('_vault_link_' ~ other) }} = link.{{ vault_name(other) }})
        {% endfor %}
    where deleted._is_tentative and deleted._vault_link_{{ hub }} <> {{ vault_zero_key() }}
    {% endfor %}
),
    {% set matches = label ~ ('_shown' if table.feeds | length > 1 else '_matches') %}
    {% if table.feeds | length > 1 %}
-- Only those that this source table has shown.
{{ label }}_shown as (
    select * from {{ label }}_matches as deleted
    semi join (
        select {{ vault_mapped(mapping, table.key[0]) }} as {{ key }}, {{ vault_meta(mapping.stage).date or vault_run_date() }} as {{ table.load_date }}, null as _vault_source
        from {{ ref(mapping.stage) }} where not {{ table.is_deleted }}
        union all
        select {{ key }}, {{ table.load_date }}, {{ table.record_source }} from {{ table.relation }} where not {{ table.is_deleted }}
    ) as shown
        on shown.{{ key }} = deleted.{{ key }}
        and shown.{{ table.load_date }} <= deleted.{{ table.load_date }}
        and coalesce(shown._vault_source = deleted.{{ table.record_source }}, true)
),
    {% endif %}
    {% if is_netted and not table.driving_key %}
-- A change feed gives whole rows, so a relationship that matches exactly is the one that is meant.
{{ label }}_meant as (
    {{ vault_first_rows(matches, '_vault_deleted, ' ~ table.load_date, key ~ ' <> _vault_deleted', 'match', 'rank') }}
),
        {% set matches = label ~ '_meant' %}
    {% endif %}
{{ label }}_resolved as (
    select {{ vault_select(columns) }}
    from {{ rows }}
    where not _is_tentative
    union all
    select {{ vault_select(columns) }}
    from {{ matches }}
)
{% endmacro %}

{% macro default__vault_step_netted(table, load, rows, mapping) %}
-- An update is the delete of the old row and the insert of the new one, in one commit.
{{ mapping.label }}_netted as (
    {{ vault_first_rows(rows, vault_names(table.key | list + [table.load_date, '_vault_commit']), table.is_deleted, 'commit_place', 'rank') }}
)
{% endmacro %}

{# Of one key's rows in a load date, `deduplicate_by` picks the winner. #}
{% macro default__vault_step_ranked(table, load, rows, mapping) %}
    {% set order = ('_vault_commit desc, ' ~ table.is_deleted ~ ', ' if 'netted' in mapping.steps else '') ~ mapping.rank.working ~ ' ' ~ mapping.rank.order ~ ' nulls last' %}
    {% if table.driving_key %}
-- A relationship that began and ended within one load date still ends the one before it.
{{ mapping.label }}_openings as (
    select *, bool_or(not {{ table.is_deleted }}) {{ vault_at_moment(table) }} as _is_opening
    from {{ rows }}
),
    {% endif %}
{{ mapping.label }}_ranked as (
    {{ vault_first_rows(mapping.label ~ '_openings' if table.driving_key else rows, vault_names(vault_driver(table) + vault_moment_columns(table)), order, 'place', 'rank') }}
)
{% endmacro %}
