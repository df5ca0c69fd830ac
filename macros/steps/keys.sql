{#  The steps of hubs, links and reference hubs, which keep each key's first sighting. None has an anti join: Spark would
    copy it into each feed's branch, with all the feeds inside it. #}

{# Keeps the rows whose key is not stored, or is stored with a later sighting. #}
{% macro vault_unless_stored(table, load, rows, name, key) %}
    {% set date, source = table.load_date, table.record_source %}
    {% if not table.payload %}
stored as (
    {{ vault_stored_rows(load, vault_names(key | list + [date, source]), vault_relevant_rows(table, load), rows, key, table.is_hashed and not load.by_parts) }}
),
    {% endif %}
{{ name }} as (
    select {{ vault_broadcast(load, 'stored') if load.narrows }}{{ rows }}.*
    from {{ rows }}
    left join {{ vault_uncorrected(table, load, 'delivered') }}
        on {{ vault_same_parts(key, 'stored', rows) if load.by_parts else vault_same_key(key, 'stored', rows) }}
    {% if load.late and (load.is_edited or vault_continues_a_vault()) %}
        -- An earlier sighting replaces a later one. The record source may have been edited or picked by another loader, so it settles no tie.
        and stored.{{ date }} <= {{ rows }}.{{ date }}
    {% elif load.late %}
        -- An earlier sighting replaces a later one.
        and (stored.{{ date }} < {{ rows }}.{{ date }} or (stored.{{ date }} = {{ rows }}.{{ date }} and stored.{{ source }} <= {{ rows }}.{{ source }}))
    {% endif %}
    where stored.{{ date }} is null
)
{% endmacro %}

{% macro default__vault_step_unseen_keys(table, load, rows) %}
    {{ vault_unless_stored(table, load, rows, 'unseen_keys', table.parts) if load.by_parts }}
{% endmacro %}

{% macro default__vault_step_first_sightings(table, load, rows) %}
    {% set key = vault_names(table.parts or table.key) %}
    {# Sorting out repeats before the shuffle would be wasted if there are hardly any. #}
    {% set rows = '(select /*+ repartition(' ~ key ~ ') */ * from ' ~ rows ~ ') as by_key' if table.rarely_repeats and not load.by_parts else rows %}
first_sightings as (
    {{ vault_first_rows(rows, key, table.load_date ~ ', ' ~ table.record_source, 'sighting') }}
)
{% endmacro %}

{% macro default__vault_step_hashed(table, load, rows) %}
-- Only the rows that are left get their hashes, which keeps those out of the shuffle.
hashed as (
    select
    {% for hash in table.hashes %}
        {{ vault_hash_key(hash.parts, hash.get('separator'), hash.get('width')) }} as {{ hash.name }},
    {% endfor %}
        *
    from {{ rows }}
)
{% endmacro %}

{% macro default__vault_step_unseen(table, load, rows) %}
    {{ vault_unless_stored(table, load, rows, 'unseen', table.key) if not load.by_parts }}
{% endmacro %}

{# A link's payload is compared across load dates, so columns that older rows lack must stay out. #}
{% macro vault_link_payload_hash(table, load) %}
    {% set compared, added = {}, dict(load.state.get('compared_since', {})) %}
    {% for name in table.feeds %}{% do added.update(load.state.feeds[name].get('since', {})) %}{% endfor %}
    {% for column in table.payload if table.ids[column] not in added %}{% do compared.update({column: table.types[column]}) %}{% endfor %}
    {{ return(vault_indent(vault_row_hash(compared), 4)) }}
{% endmacro %}

{% macro default__vault_step_agreed(table, load, rows) %}
    {% set key, date, hash = vault_names(table.key), table.load_date, vault_link_payload_hash(table, load) %}
stored as (
    {{ vault_stored_rows(load, vault_select(table.columns), vault_relevant_rows(table, load), rows, table.key, true) }}
),
-- A relationship has one payload for good: that of its first sighting.
compared as (
    select
        *,
        first_value(_vault_payload) over (partition by {{ key }} order by {{ date }}, {{ table.record_source }}, _vault_payload) as _vault_first_payload,
        min({{ date }}) over (partition by {{ key }}) as _vault_first_date
    from (select *, {{ hash }} as _vault_payload from {{ rows }}) as hashed
    left join (select {{ key }}, {{ hash }} as _vault_stored_payload, {{ date }} as _vault_stored_date from {{ vault_uncorrected(table, load, rows) }}) as known using ({{ key }})
),
    {% if table.errors %}
judged as (
    select
        *,
        coalesce(
            case when _vault_stored_date <= _vault_first_date then _vault_payload <> _vault_stored_payload end,
            _vault_payload <> _vault_first_payload
            or bool_or(_vault_payload <> _vault_first_payload and {{ date }} = _vault_first_date) over (partition by {{ key }})
        ) as _is_rejected
    from compared
),
agreed as (
    select * from judged where not _is_rejected
)
    {% else %}
agreed as (
    select * from compared
    where {{ vault_assert(
        '_vault_payload <> coalesce(_vault_stored_payload, _vault_first_payload)',
        vault_key_message(table, 'has two different payloads. Add what tells them apart to dependent_keys, or move the payload to a satellite. If the stored one is wrong, mend the source and run once with --vars "{vault_accept_corrections: true, vault_reread: true}".', '_vault_key')
    ) }}
)
    {% endif %}
{% endmacro %}

{% macro vault_rejected_relationships(table, load) %}
    select {{ vault_names(table.columns) }}, _vault_key, _vault_hashes from judged where _is_rejected
    {% if load.late %}
    union all
    select {{ vault_names(table.columns, 'stored.') }}, _vault_key, _vault_hashes
    from stored
    inner join first_sightings
        on {{ vault_same_key(table.key, 'first_sightings', 'stored') }} and first_sightings._vault_payload <> first_sightings._vault_stored_payload
    {% endif %}
{% endmacro %}
