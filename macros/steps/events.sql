{# Every satellite and reference table puts its delivered and stored rows on one timeline for each key. #}

{# The columns that say when a row holds. #}
{% macro vault_moment_columns(table) %}
    {{ return([table.load_date] + ([table.load_sequence] if table.is_sequenced else [table.record_source] if table.tells_sources_apart else [])) }}
{% endmacro %}

{% macro vault_at_moment(table, key=none) %}
    {{ return('over (partition by ' ~ vault_names((key or table.key) | list + vault_moment_columns(table)) ~ ')') }}
{% endmacro %}

{% macro vault_is_same_moment(table, window) %}
    {{ return(vault_each('lag({}) over ' ~ window ~ ' = {}', vault_moment_columns(table), ' and ')) }}
{% endmacro %}

{# The working columns of the driving key, or of these of its columns. A table without one has its own key. #}
{% macro vault_driver(table, among=none) %}
    {% set columns = [] %}
    {% for column in table.driving_key if among is none or column in among %}{% do columns.append('_vault_link_' ~ column) %}{% endfor %}
    {{ return(columns or table.key | list) }}
{% endmacro %}

{# A subquery with each key of a satellite's link, and those working columns. #}
{% macro vault_drivers(table, link) %}
    {% set renamed = {} %}
    {% for column in table.driving_key %}{% do renamed.update({'_vault_link_' ~ column: vault_name(column)}) %}{% endfor %}
    {{ return('(select ' ~ vault_select(table.key | list + renamed | list, renamed) ~ ' from ' ~ link ~ ')') }}
{% endmacro %}

{# Which of a moment's equal rows comes first, and so is kept. In an orderly load a stored row always is. #}
{% macro vault_preference(table, load, by_ignored=true) %}
    {% set order = [] if load.late and not vault_continues_a_vault() else ['_is_stored desc'] %}
    {% for column in table.ignored if by_ignored %}
        {# Maps and variants have no order, but their text has. #}
        {% set type = table.types[column] %}
        {% do order.append((vault_value_text(vault_name(column), type, vault_settings().row_recipe) if vault_is_nested(type) else vault_name(column)) ~ ' desc nulls last') %}
    {% endfor %}
    {{ return((order + ([] if table.tells_sources_apart else [table.record_source]) + (['_is_stored desc'] if load.late else [])) | join(', ')) }}
{% endmacro %}

{% macro vault_event_columns(table, load) %}
    {% set columns = vault_delivered_columns(table, load) | reject('in', ['_is_new', '_is_tentative', '_is_correction', '_is_next_part', '_is_old']) | list + ['_is_stored'] %}
    {{ return(columns + (['_is_tentative'] if table.has_tentative_deletes else []) + (['_is_opening'] if table.driving_key else [])) }}
{% endmacro %}

{% macro default__vault_step_events(table, load, rows) %}
    {# Rows can affect each other only if they share these columns. #}
    {% set scope, key = vault_driver(table, table.link.hub_keys if table.link else none), vault_names(table.key) %}
    {% set keys, is_widened = rows, load.late and table.rereads_later_rows and not load.snapshots %}
    {% if is_widened %}
        {% set keys = 'new_keys' %}
new_keys as (
    select distinct {{ vault_names(scope) }} from {{ rows }} where _is_new
),
    {% endif %}
    {% if table.driving_key %}
relationships as (
    {{ vault_stored_rows(load, '*', vault_drivers(table, ref(table.link.table)), keys, scope, true) }}
),
stored as (
    select {{ vault_broadcast(load, 'relationships') if load.narrows }}*
    from {{ vault_relevant_rows(table, load) }} as stored
    inner join relationships using ({{ key }})
    where {{ key }} <> {{ vault_zero_key() }}
),
    {% else %}
stored as (
    {{ vault_stored_rows(load, '*', vault_relevant_rows(table, load), keys, table.key, table.is_hashed) }}
    {{ 'where stored.' ~ key ~ ' <> ' ~ vault_zero_key() if table.is_hashed }}
),
    {% endif %}
    {% set columns = vault_event_columns(table, load) + ['_vault_stored_hash'] %}
    {% set of_delivered = dict({} if '_is_tentative' in table.working else {'_is_tentative': 'false'}, _is_stored='false', _vault_stored_hash='null') %}
    {% set flags, is_new_key = vault_correction_flags(table, load), 'inner join new_keys using (' ~ vault_names(scope) ~ ')' if is_widened else '' %}
    {% set stand_ins = flags | select('in', ['_is_next_part'] + (['_is_old'] if table.history == 'all' else [])) | list %}
    {{ vault_held_versions(table, load, rows ~ ' ' ~ is_new_key, stand_ins) if stand_ins }}
-- Delivered and stored rows share one timeline for each key.
events as (
    select {{ '/*+ repartition(' ~ key ~ ') */ ' if not table.driving_key }}* from (
        select {{ vault_indent(vault_select(columns, of_delivered), 4) }}
        from {{ rows }}
        {{ is_new_key }}
        {{ ('where not _is_old' if table.history == 'all' else vault_without_old_rows(table, rows, 'stored')) if '_is_old' in flags }}
    {% if stand_ins %}
        union all
        select {{ vault_indent(vault_select(columns), 4) }} from held_versions
    {% endif %}
        union all
        select {{ vault_indent(vault_select(columns, vault_stored_values(table, load)), 4) }}
        from {{ vault_uncorrected(table, load, rows) }}
        {{ 'where not ' ~ table.load_date ~ ' in (' ~ vault_instants(load.redated) | join(', ') ~ ')' if load.redated and table.history == 'all' }}
    ) as both_sides
)
{% endmacro %}

{# The stored version that held at the moment of each row with one of these `flags`, as if it had been delivered then. #}
{% macro vault_held_versions(table, load, rows, flags) %}
    {% set moment, source, columns = vault_moment_columns(table), table.record_source, vault_event_columns(table, load) + ['_vault_stored_hash'] %}
    {% set at, values = vault_names(table.key | list + moment), {'_is_stored': 'false', '_vault_key': 'shown._vault_key'} %}
    {% for column in moment %}{% do values.update({column: 'shown.' ~ column}) %}{% endfor %}
    {% do values.update({source: vault_case([['held.' ~ moment[0] ~ ' = shown.' ~ moment[0], 'held.' ~ source]], 'shown.' ~ source)}) %}
earlier_versions as (
    select {{ vault_select(columns, values, 'held.') }},
        held.{{ moment[0] }} as _vault_held_date, held.{{ moment[-1] }} as _vault_held_last, shown._is_old
    from (select {{ vault_select(columns, vault_stored_values(table, load)) }} from stored) as held
    inner join (
        select {{ at }}, min({{ source }}) as {{ source }}, max(_vault_key) as _vault_key, {{ 'bool_or(_is_old)' if '_is_old' in flags else 'false' }} as _is_old
        from {{ rows }}
        where {{ flags | join(' or ') }}
        group by {{ at }}
    ) as shown
        on {{ vault_same_key(table.key, 'held', 'shown') }}
        and (held.{{ moment[0] }} < shown.{{ moment[0] }} or (held.{{ moment[0] }} = shown.{{ moment[0] }} and held.{{ moment[-1] }} <= shown.{{ moment[-1] }}))
),
-- What held stands in for a row that was read before an edit, and for the first part of a set. Either may have been a repeat, and so not stored.
held_versions as (
    {{ vault_first_rows('earlier_versions', at, '_vault_held_date desc, _vault_held_last desc', 'recency', 'rank') }}
    and (_is_old or not {{ table.is_deleted }})
),
{% endmacro %}

{# The payload of stored rows is read only when history is mended. They are then hashed again, as the columns may have changed. #}
{% macro vault_stored_values(table, load) %}
    {% set is_deleted = table.is_deleted if table.parents else 'false' %}
    {% set values = {
        '_is_stored': 'true', '_is_bad': 'false', '_is_tentative': is_deleted, '_is_opening': 'not ' ~ is_deleted,
        '_vault_key': vault_null('string'), '_vault_hashes': vault_null('string'), '_vault_stored_hash': 'null',
    } %}
    {% do values.update({table.is_deleted: 'false'}) if not table.parents %}
    {% do values.update(_vault_own_hash=table.hashdiff) if table.has_own_hash %}
    {# Only its latest row is left, so a key of a replaced snapshot counts as having been there just before. #}
    {% do values.update({table.load_date: vault_case([[
        'not ' ~ is_deleted ~ ' and ' ~ table.load_date ~ ' in (' ~ vault_instants(load.redated) | join(', ') ~ ')', table.load_date ~ " - interval '0.000001' second"
    ]], table.load_date)}) if load.redated and load.snapshots and table.history == 'latest' %}
    {% if table.parents and not load.late %}
        {% do values.update(_vault_stored_hash=table.hashdiff) %}
        {% for column in table.payload %}{% do values.update({column: vault_null(table.types[column])}) %}{% endfor %}
    {% endif %}
    {{ return(values) }}
{% endmacro %}

{#  The model's own hashdiff is worked out again here, where it stays out of the shuffle and knows of blanked columns. If its
    result named only columns that go on, Spark's time to plan would double with each of them; `_vault_stored_hash` ends here. #}
{% macro default__vault_step_hashdiffs(table, load, rows) %}
hashdiffs as (
    select
        {{ vault_sql('all_but', '_vault_stored_hash') }},
        coalesce(_vault_stored_hash, {{ vault_indent(vault_delivered_hashdiff(table, load), 4) }}) as {{ table.hashdiff }}
    from {{ rows }}
)
{% endmacro %}

{% macro vault_delivered_hashdiff(table, load) %}
    {% set values = {} %}
    {% for column in table.compared %}{% do values.update({column: vault_unless_read_before(table, load, column, load.state.get('compared_since', {}))}) %}{% endfor %}
    {{ return('_vault_own_hash' if table.has_own_hash else vault_hashdiff(table.compared, table.ids, values, table.is_deleted)) }}
{% endmacro %}
