{#  A cached stage keeps a row that has left the source, unless the source now contradicts it: its tables could never load both.
    Each of its `rivalries` says which rows one of those tables compares (see vaultdbt/render/source_changes.py). #}

{% macro vault_rivalry_hashes(table, rivalry) %}
    {% set key, payload = [], [] %}
    {% for column in rivalry.key | list + ['snapshot_id' if table.slices == 'grouped' else table.date] %}{% do key.append([vault_name(column), table.types[column]]) %}{% endfor %}
    {% for column in rivalry.payload %}{% do payload.append([vault_name(column), table.types[column]]) %}{% endfor %}
    {{ return([vault_short_hash(key), vault_short_hash(payload) if payload else '0']) }}
{% endmacro %}

{# Tells a source row from others, whatever has been edited or erased since it was cached. #}
{% macro vault_same_row_hash(table, load) %}
    {% set read, values = load.feeds[table.feed], [[table.date, 'timestamp']] %}
    {% for column in read.shared or vault_shared_columns(table, {}) %}{% do values.append([vault_unless_erased(table, column[0]), column[1]]) %}{% endfor %}
    {% for name, stand_in in table.get('stand_ins', {}).items() if name in load.former_columns %}
        {% set value = vault_unless_erased(table, name) %}
        {% do values.append([vault_case([['not ' ~ vault_within(table.date, read.old), value]]) if read.old else value, stand_in[0]]) %}
    {% endfor %}
    {{ return(vault_short_hash(values)) }}
{% endmacro %}

{% macro vault_unless_erased(table, column) %}
    {% set owners = {} %}
    {% for scrub in table.get('scrubs', []) if column in scrub.columns or column == 'source_row' %}{% do owners.update(scrub.owners) %}{% endfor %}
    {% set is_erased = vault_is_erased(owners) %}
    {{ return(vault_case([['not ' ~ is_erased, vault_name(column)]]) if is_erased else vault_name(column)) }}
{% endmacro %}

{% macro vault_rival_name(rivalry) %}
    {{ return("concat_ws(', ', " ~ vault_each('cast({} as string)', rivalry.named_by, ', ') ~ ')') }}
{% endmacro %}

{% macro default__vault_step_corrections(table, load, rows) %}
    {% if load.corrects %}
        {% set read, rivalries = load.feeds[table.feed], table.rivalries | list %}
        {% set source_hash = vault_same_row_hash(table, load) %}
        {% set is_good, rule = 'bad_row is null' if table.quarantines else 'true', read.on_correction %}
        {% set gone = 'former_rows where not _is_taken_again and' if load.rekeys else 'stored anti join delivered_once using (row_hash) where' %}
        {% do rivalries.append({'key': [], 'payload': [], 'where': 'true', 'named_by': rivalries[0].named_by, 'has_two_readings': true}) if table.is_snapshot %}
-- An edit of a derived column changes a row's hash, but the source's own columns show that it is the same row.
left_rows as (
    select * from (select *, {{ source_hash }} as _vault_source_hash from {{ gone }} {{ vault_within(table.date, read.reads) }}) as gone
    anti join (select {{ source_hash }} as _vault_source_hash from delivered_once) as shown using (_vault_source_hash)
),
shown_rows as (
    select shown.*, known._vault_known is null and same._vault_source_hash is null as _is_new
    from (select *, {{ source_hash }} as _vault_source_hash from delivered_once) as shown
    left join (select row_hash as _vault_known from stored) as known
        on _vault_known = {{ vault_stage_row_hash(table, load.former_columns) if load.rekeys else 'row_hash' }}
    left join (select distinct {{ source_hash }} as _vault_source_hash from stored) as same on same._vault_source_hash = shown._vault_source_hash
),
        {% for rivalry in rivalries %}
            {% set moment, payload = vault_rivalry_hashes(table, dict(rivalry, payload=rivalry.payload | list + rivalry.get('behind', []) | list)) %}
rivals_{{ loop.index }} as (
    select left_rows.row_hash, _vault_moment, _vault_new_key, {{ table.date }}, {{ is_good }} as _is_good
    from left_rows
    inner join (
        select
            {{ moment }} as _vault_moment,
            min({{ payload }}) as _vault_least,
            max({{ payload }}) as _vault_greatest,
            min(case when _is_new then {{ vault_rival_name(rivalry) }} end) as _vault_new_key
        from shown_rows
        where {{ rivalry.where }}
        group by 1
    ) as moments on _vault_moment = {{ moment }}
    where {{ rivalry.where }}
        and ({{ '_vault_new_key is not null' if rivalry.has_two_readings else payload ~ ' <> _vault_least or _vault_least <> _vault_greatest' }} or not ({{ is_good }}))
),
        {% endfor %}
new_rows as (
    select row_hash, false
        {%- for rivalry in rivalries if rule == 'keep' %}
            {{- ' or ' ~ vault_rivalry_hashes(table, rivalry)[0] ~ ' in (select _vault_moment from rivals_' ~ loop.index ~ ' where _is_good)' if not rivalry.has_two_readings }}
        {%- endfor %} as _is_refused
    from shown_rows
    where _is_new
),
corrections as (
    select * from left_rows
    semi join (
        {% for rivalry in rivalries %}
            {% set whole = none if not rivalry.has_two_readings else 'delivery' if rivalry.key else 'snapshot' %}
            {% set is_changed = '(_is_good and _vault_new_key is not null)' %}
        {{ 'union all' if not loop.first }}
        select row_hash from rivals_{{ loop.index }}
            {% if rule == 'keep' %}
        where not {{ is_changed }}
            {% elif rule == 'fail' or (whole and not rule) %}
        where {{ vault_assert(is_changed, vault_message(
            table.name ~ ': ' ~ vault_correction_question(table, 'key {} has another row for {}', whole), ['_vault_new_key', table.date]
        )) }}
            {% endif %}
        {% endfor %}
    ) as contradicted using (row_hash)
)
    {% endif %}
{% endmacro %}

{# Rows that are dated by the run never come again, so no mending of the source would take back two that contradict each other. #}
{% macro vault_uncontradicted(table, rows) %}
    {% set windows, tests = [], [] %}
    {% for rivalry in table.rivalries or [] if not (table.has_load_date or table.quarantines or rivalry.has_two_readings) %}
        {% set moment, payload = vault_rivalry_hashes(table, rivalry) %}
        {% set counts = rivalry.where ~ (' and not ' ~ table.is_deleted if table.has_deletes else '') %}
        {% do windows.append(counts ~ ' and ' ~ vault_differ(payload, counts, 'over (partition by ' ~ moment ~ ')') ~ ' as _vault_differs_' ~ loop.index) %}
        {% do tests.append(vault_assert('_vault_differs_' ~ loop.index, vault_key_message(
            table, 'has different rows in one delivery. Say which counts with sequence_by or deduplicate_by, keep them all with multi_active, or set on_bad_rows: quarantine.',
            vault_rival_name(rivalry)
        ))) %}
    {% endfor %}
    {{ return('(select * from (select *, ' ~ windows | join(', ') ~ ' from ' ~ rows ~ ') as marked where ' ~ tests | join(' and ') ~ ') as ' ~ rows if tests else rows) }}
{% endmacro %}
