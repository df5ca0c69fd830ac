{#  A bridge of the present holds all open relationships of its first link. So it can stand in for that link's history,
    and only the later rows need reading. For that, its ledger entry has
        newest_seen       by input, its latest load date at the last write
        anchored_until    up to this load date, each of the link's rows had its hub when the bridge took it in #}

{# Adds `stands_in` to `load` if the bridge can: the `link_from` and `effectivity_from` of the rows to read. #}
{% macro vault_choose_stand_in(table, stored, inputs, load) %}
    {% set step, before, seen = table.first_link, stored.state, {} %}
    {% set link, effectivity, anchored_until = step.link, step.effectivity, load.state.pop('anchored_until', vault_start_of_time()) %}
    {% for name in (link, effectivity) %}{% do seen.update({name: inputs[name].state.get('newest')}) %}{% endfor %}
    {% do load.state.update(newest_seen=seen) %}
    {% if load.since == vault_start_of_time() or not vault_takes_shortcut(inputs[effectivity].rows >= 3 * stored.rows and inputs[effectivity].rows >= 1000000) %}{{ return(none) }}{% endif %}
    {% for name in (link, effectivity) %}
        {# A write that reached back may have taken rows out. #}
        {% set newest, since = before.get('newest_seen', {}).get(name), vault_changed_since(inputs[name].state, before.inputs.get(name)) %}
        {% if newest is none or (since is not none and since <= newest) %}{{ return(none) }}{% endif %}
    {% endfor %}
    {% set from_dates = {'link_from': before.newest_seen[link] + 1, 'effectivity_from': before.newest_seen.values() | min + 1} %}
    {% set found = run_query(vault_stand_in_checks(table, from_dates, anchored_until))[0] %}
    {% if not found[0] and not found[2] %}
        {% do load.update(stands_in=dict(from_dates, link_from=vault_start_of_time()) if found[1] else from_dates) %}
        {% do load.state.update(anchored_until=before.newest_seen[link]) %}
    {% endif %}
{% endmacro %}

{# Counts new relationships whose effectivity may be older; older ones that have opened again; and ones that the bridge took in without their hub. #}
{% macro vault_stand_in_checks(table, from_dates, anchored_until) %}
    {% set step, key, date = table.first_link, vault_name(table.first_link.key), table.load_date %}
    select
        count_if(is_new and not has_changed) as unopened,
        count_if(is_opened and not is_new) as reopened,
    {% if step.entry %}
        (
            select count(*) from {{ ref(step.link) }} as link
            anti join {{ table.relation }} as bridge on bridge.{{ vault_name(step.anchor) }} = link.{{ vault_name(step.entry) }}
            where {{ vault_within('link.' ~ date, [[anchored_until + 1, from_dates.link_from - 1]]) }} and link.{{ vault_name(step.entry) }} <> {{ vault_zero_key() }}
        ) as unanchored
    {% else %}
        0 as unanchored
    {% endif %}
    from (
        select bool_or(is_new) as is_new, bool_or(not is_new) as has_changed, bool_or(is_opened) as is_opened
        from (
            select {{ key }}, true as is_new, false as is_opened from {{ ref(step.link) }} where {{ date }} >= {{ vault_instant(from_dates.link_from) }}
            union all
            select {{ key }}, false, not {{ table.is_deleted }} from {{ ref(step.effectivity) }} where {{ date }} >= {{ vault_instant(from_dates.effectivity_from) }}
        ) as later_rows
        group by {{ key }}
    ) as relationships
{% endmacro %}

{# What takes the place of the first link's CTE in the bridge's model. #}
{% macro vault_open_links_from_bridge(table, load) %}
    {% set step, key, date, values = table.first_link, vault_name(table.first_link.key), table.load_date, {} %}
    {% for column, name in step.columns.items() %}{% do values.update({column: vault_name(name)}) %}{% endfor %}
    {% set changes = '(select * from ' ~ ref(step.effectivity) ~ ' where ' ~ date ~ ' >= ' ~ vault_instant(load.stands_in.effectivity_from) ~ ') as changes' %}
    -- The bridge stands in for the history that it has seen.
    select * from (
        select {{ 'distinct ' if step.is_repeated }}{{ vault_select(values, values) }} from {{ table.relation }} where {{ values[step.key] }} <> {{ vault_zero_key() }}
    ) as held
    anti join {{ changes }} using ({{ key }})
    union all
    select {{ vault_names(values) }} from {{ ref(step.link) }} as link
    semi join ({{ vault_first_rows(changes, key, step.moment | join(' desc, ') ~ ' desc', 'latest') }} and not {{ table.is_deleted }}) as opened using ({{ key }})
    where {{ date }} >= {{ vault_instant(load.stands_in.link_from) }} and {{ key }} <> {{ vault_zero_key() }}
{% endmacro %}
