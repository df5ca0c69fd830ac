{# A multi-active satellite's rows become one row for each set, which the later steps treat as any other. #}
{% macro default__vault_step_sets(table, load, rows) %}
    {% set hashdiff, is_deleted, member = table.hashdiff, table.is_deleted, {} %}
    {% set one_set = vault_names(table.key | list + vault_moment_columns(table) + (['_is_set_aside'] if 'judged' in table.steps else [])) %}
    {% for column in [table.member_no, table.record_source] + table.payload | list %}{% do member.update({column: vault_name(column)}) %}{% endfor %}
    {% if table.deduplicates %}
intact as (
    select *, not bool_or(_is_stored and _is_set_aside) {{ vault_at_moment(table) }} as _is_intact
    from {{ rows }}
),
    {% endif %}
distinct_members as (
    {{ vault_first_rows('intact' if table.deduplicates else rows, one_set ~ ', ' ~ hashdiff, vault_preference(table, load), 'repeat') }}
),
members as (
    select *, row_number() over (partition by {{ one_set }} order by {{ hashdiff }}) as {{ table.member_no }}
    from distinct_members
),
sets as (
    select
        {{ one_set }},
        min({{ table.record_source }}) as {{ table.record_source }},
        bool_or({{ is_deleted }}) as {{ is_deleted }},
        case
            when bool_or({{ is_deleted }}) then {{ vault_zero_key() }}
    {% if not load.late %}
            -- A stored row has the hashdiff of its whole set.
            when bool_or(_is_stored) then max({{ hashdiff }})
    {% endif %}
            else {{ vault_set_hashdiff(hashdiff) }}
        end as {{ hashdiff }},
        count_if(not {{ is_deleted }}) as _vault_size,
        array_agg({{ vault_struct(member) }}) filter (where not {{ is_deleted }}) as _vault_members,
        max(_vault_key) as _vault_key,
        {{ 'bool_and(_is_tentative) as _is_tentative,' if table.has_tentative_deletes }}
        {{ 'bool_and' if load.late else 'bool_or' }}(_is_stored{{ ' and _is_intact' if table.deduplicates }}) as _is_stored
    from members
    group by {{ one_set }}
)
{% endmacro %}

{# And back again. A tombstone has no members, and is one row. #}
{% macro default__vault_step_new_members(table, load, rows) %}
    {% set values = {
        table.member_no: 'cast(coalesce(sets._vault_member.' ~ table.member_no ~ ', 0) as int)',
        table.record_source: 'coalesce(sets._vault_member.' ~ table.record_source ~ ', sets.' ~ table.record_source ~ ')',
    } %}
    {% for column in table.payload %}{% do values.update({column: 'sets._vault_member.' ~ vault_name(column)}) %}{% endfor %}
new_members as (
    select {{ vault_select(table.columns, values, 'sets.') }}
    from ({{ vault_sql('row_per_item', rows, '_vault_members', '_vault_member') }}) as sets
)
{% endmacro %}
