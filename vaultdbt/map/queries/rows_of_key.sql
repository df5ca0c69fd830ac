{#  One key's stored and delivered rows in a satellite, in order. The delivered ones come from the satellite's own model, through
    the steps of its load. `Row` in story.py says what each column means.
        hash_key    as a literal
        stages      those that can be read, each with whether its reasons for bad rows may be shown
        shown       the columns whose values may be selected #}
{% set table, feeds = vault_table(name), {} %}
{% for feed in table.feeds %}{% do feeds.update({feed: vault_progress(name, feed)}) %}{% endfor %}
{% set load = {'state': dict(vault_state(name), feeds=feeds), 'since': vault_start_of_time()} %}
{% set key, date, hashdiff, moment = vault_name(table.key[0]), table.load_date, table.hashdiff, vault_moment_columns(table) %}
{% set plain = {
    '_vault_role': "'stored'", '_vault_feed': vault_null('string'), '_vault_rank': vault_null('string'), '_vault_flaw': vault_null('string'),
    '_is_bad': 'false', '_is_unread': 'false', '_is_edited': 'false', '_is_partial': 'false', '_vault_as_stored': 'null', '_vault_stored_hash': 'null',
} %}
{% set columns = (table.key | list + moment + [table.record_source, table.is_deleted] + table.payload | list + plain | list) | unique | list %}
{% set chain, selects = {'ctes': [], 'rows': none}, vault_model_selects(table.mappings | length or 1) %}
{% set branches = [
    'select ' ~ vault_select(columns, dict(plain, _vault_as_stored=hashdiff)) ~ ' from ' ~ table.relation ~ ' where ' ~ key ~ ' = ' ~ hash_key
] %}

{% for mapping in table.mappings %}
    {% set feed, label, stage = vault_feed(mapping.stage), mapping.label, ref(mapping.stage) %}
    {% set progress, steps = feeds[feed.feed], mapping.get('steps', []) %}
    {% set partial = vault_known_slices(feed, progress) | selectattr('lost') | list %}
    {% if feed.date and mapping.stage in stages %}
        {% set own_rows %}
{{ label }}_own as (
    select
        {{ vault_sql('all_but', vault_names([date, hashdiff]) ~ (', _vault_first_date' if feed.slices == 'grouped' else '')) }},
        {{ date }} as _vault_arrived,
        {{ 'coalesce(_vault_first_date, ' ~ date ~ ')' if feed.slices == 'grouped' else date }} as {{ date }}
    from ({{ selects[loop.index0] }}) as mapped
        {% if feed.slices == 'grouped' %}
    -- A snapshot is dated by its first row, which the source may have lost.
    left join (
        select snapshot_id as _vault_snapshot, min({{ feed.date }}) as _vault_first_date
        from (
            select snapshot_id, {{ feed.date }} from {{ stage }}
            {% for slice in partial if slice.rows %}union all select {{ vault_text(slice.id) }}, {{ vault_instant(slice.from) }} {% endfor %}
        ) as dates
        group by snapshot_id
    ) as snapshots using (_vault_snapshot)
        {% endif %}
    where {{ key }} = {{ hash_key }}
)
        {% endset %}
        {% do vault_add_cte(chain, label ~ '_own', own_rows) %}
        {% do vault_add_steps(chain, ['blanked'] + steps | reject('eq', 'ranked') | list, table, load, mapping) %}
        {% set roles = {'delivered': chain.rows} %}
        {% if 'ranked' in steps %}
            {% set roles = {'rival': chain.rows} %}
            {% do vault_add_steps(chain, ['ranked'], table, load, mapping) %}
            {% do roles.update(delivered=chain.rows) %}
        {% endif %}

        {% set edited, lost = [], [] %}
        {% for ranges in progress.get('edited', {}).values() | list + load.state.get('compared_since', {}).values() | list %}{% do edited.extend(ranges) %}{% endfor %}
        {% for slice in partial if slice.rows and (table.is_multi_active or table.deduplicates) %}{% do lost.append([slice.from, slice.to]) %}{% endfor %}
        {% set flaws %}(
            select {{ vault_sql('joined', 'array_sort(array_agg(distinct bad_row))', "' '") }} as _vault_reasons, {{ feed.date }} as _vault_flawed
            from {{ stage }}
            where {{ vault_name(vault_mapped(mapping, table.key[0])) }} = {{ hash_key }} and bad_row is not null
            group by {{ feed.date }}
        ){% endset %}
        {% set tells_flaws = feed.quarantines and stages[mapping.stage] %}
        {% set values = dict(
            plain,
            _vault_feed=vault_text(feed.feed),
            _vault_rank='cast(' ~ mapping.rank.working ~ ' as string)' if mapping.rank else plain['_vault_rank'],
            _vault_flaw='_vault_reasons' if tells_flaws else plain['_vault_flaw'],
            _is_bad='_is_bad' if feed.quarantines else 'false',
            _is_unread='_vault_arrived > ' ~ vault_instant(progress.newest) if 'newest' in progress else 'true',
            _is_edited=vault_within(date, edited),
            _is_partial=vault_within('_vault_arrived', lost),
        ) %}
        {% for role, rows in roles.items() %}
            {% do branches.append(
                'select ' ~ vault_select(columns, dict(values, _vault_role=vault_text(role))) ~ ' from ' ~ rows
                ~ (' left join ' ~ flaws ~ ' as flaws on _vault_flawed is not distinct from _vault_arrived' if tells_flaws else '')
            ) %}
        {% endfor %}
    {% endif %}
{% endfor %}

{# Stored rows are hashed again, as a load does when it mends history: the columns may have changed. #}
{% do vault_add_cte(chain, 'both_sides', 'both_sides as (\n' ~ branches | join('\nunion all\n') ~ '\n)') %}
{% do vault_add_steps(chain, ['hashdiffs'], table, load) %}
{% set final %}
select
    dense_rank() over (order by {{ vault_names(moment) }}), {{ date }}, {{ table.is_deleted }}, _vault_role, _vault_feed,
    {{ 'coalesce(_vault_set_hash, ' ~ hashdiff ~ ')' if table.is_multi_active else hashdiff }}, {{ hashdiff }}, _vault_as_stored, _vault_rank,
    _is_bad, _vault_flaw, _is_unread, _is_edited, _is_partial, {{ vault_is_erased(table.get('owners')) or 'false' }}
    {{ ', ' ~ vault_names(shown) if shown }}
from {{ chain.rows }}
{% if table.is_multi_active %}
left join (
    select {{ vault_names(moment) }}, _vault_role, {{ vault_set_hashdiff(hashdiff) }} as _vault_set_hash
    from (select distinct {{ vault_names(moment) }}, _vault_role, {{ hashdiff }} from {{ chain.rows }} where not {{ table.is_deleted }}) as members
    group by {{ vault_names(moment) }}, _vault_role
) as sets using ({{ vault_names(moment) }}, _vault_role)
{% endif %}
{% endset %}
{{ vault_with(chain.ctes, [final]) }}
