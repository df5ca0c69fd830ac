{#  Gives another loader's table the shape that loads write, once, with all of its rows. The old table is kept as a copy.
    Each of the two statements is all or nothing, and the first changes nothing, so an interrupted run starts over. #}
{% macro vault_convert(table, found) %}
    {% set moment = table.primary_key | reject('in', [table.member_no, table.load_sequence]) | list %}
    {% if found.recomputes and not table.is_multi_active and vault_count(vault_duplicates(vault_foreign_rows(table, found) ~ ' as stored', moment, false)) %}
        {% do vault_refuse_take_over(table, table, 'has several rows for one ' ~ moment | join(' and ') ~ ', so their order is unknown. Remove or redate those that are not to count.') %}
    {% endif %}
    {% set old = vault_keep_old_table(table, found) %}
    {% do vault_copy(found.relation, vault_converted_rows(table, found, old), vault_describe(old), config.get('partition_by')) %}
    {% do vault_cache('row_counts').pop(table.name, none) %}
{% endmacro %}

{% macro vault_keep_old_table(table, found, number=1) %}
    {% set old = vault_beside(table, 'before_take_over_' ~ number) %}
    {% if load_relation(old) %}{{ return(vault_keep_old_table(table, found, number + 1)) }}{% endif %}
    {% do vault_require_unmasked(table) %}
    {% do vault_copy(old, 'select * from ' ~ found.relation, vault_describe(found.relation)) %}
    {% do log(table.name ~ ' is taken over in another shape. The old table is kept as ' ~ old ~ '.', info=true) %}
    {{ return(old) }}
{% endmacro %}

{% macro vault_converted_rows(table, found, old) %}
    {% set deleted_when, values = table.get('take_over', {}).get('deleted_when'), {} %}
    {% for name in table.columns if name in found['values'] and not (found.recomputes and name == table.hashdiff) %}{% do values.update({name: found['values'][name]}) %}{% endfor %}
    {# Columns that said when a row ended would get no more values, and so mislead whoever reads them. #}
    {% for name, column in found.columns.items() if name not in found.stored_as.values() | list and not deleted_when %}
        {% do values.update({column.name: vault_quote(column.name)}) %}
    {% endfor %}
    {% if not found.recomputes %}{{ return('select ' ~ vault_select(values, values) ~ ' from ' ~ old) }}{% endif %}

    {% set columns, hashed = values | list + [table.hashdiff] + ([table.member_no] if table.is_multi_active else []), {} %}
    {% set is_ghost = found['values'][table.key[0]] ~ ' = ' ~ vault_zero_key() if table.is_hashed else 'false' %}
    {% do values.update({table.is_deleted: 'coalesce((' ~ (deleted_when or 'false') ~ '\n) and not (' ~ is_ghost ~ '), false)', '_is_ghost': is_ghost}) %}
    {% do columns.append(table.is_deleted) if table.is_deleted not in columns %}
    {% for name, type in table.compared.items() %}{% do hashed.update({name: 'cast(' ~ vault_name(name) ~ ' as ' ~ vault_type(type) ~ ')' if vault_digits(type) else vault_name(name)}) %}{% endfor %}
    {% set final = {table.hashdiff: vault_case([['_is_ghost or ' ~ table.is_deleted, vault_zero_key()]], '_vault_set_hash' if table.is_multi_active else '_vault_hash')} %}
    {% for name in table.payload %}{% do final.update({name: vault_case([['not ' ~ table.is_deleted, vault_name(name)]])}) if deleted_when %}{% endfor %}
    {% set one_set = table.key | list + [table.load_date] %}
    {% do final.update({table.member_no: 'cast(' ~ vault_case(
        [['_is_ghost or ' ~ table.is_deleted, '0']], 'row_number() over (partition by ' ~ vault_names(one_set) ~ ' order by _vault_repeat, _vault_hash)'
    ) ~ ' as int)'}) %}
    with

    renamed as (
        select {{ vault_select(values, values) }} from {{ old }}
    ),

    hashed as (
        select {{ vault_hashdiff(table.compared, table.ids, hashed) }} as _vault_hash, * from renamed
    )

    select {{ vault_select(columns, final) }}
    {% if table.is_multi_active %}
    from (select *, row_number() over (partition by {{ vault_names(one_set) }}, _vault_hash order by {{ table.record_source }}) as _vault_repeat from hashed) as members
    left join (
        select {{ vault_names(one_set) }}, {{ vault_set_hashdiff('_vault_hash') }} as _vault_set_hash
        from (select distinct {{ vault_names(one_set) }}, _vault_hash from hashed) as distinct_members
        group by {{ vault_names(one_set) }}
    ) as sets using ({{ vault_names(one_set) }})
    {% else %}
    from hashed
    {% endif %}
{% endmacro %}
