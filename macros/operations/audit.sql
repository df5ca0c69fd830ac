{# Reconciles all that the sources hold with the vault. It shares no SQL with the loads, and writes nothing. #}
{% macro vault_audit(as_json=false) %}
    {% set findings = [] %}
    {% for name, table in vault_tables().items() if table.key %}
        {# An edit counts from the next delivery, also if no load has noted it yet. #}
        {% set state = vault_copied(dict({'feeds': {}}, **vault_state(name))) %}
        {% do vault_note_columns(table, {}, state, vault_now()) %}
        {% for check in vault_table_checks(dict(table, state=state)) %}
            {% set count = vault_count(check.rows) %}
            {% do findings.append({'table': name, 'feed': check.feed, 'finding': check.finding, 'count': count, 'fails': check.fails}) if count %}
        {% endfor %}
    {% endfor %}
    {% do vault_show(findings, as_json, 'The vault agrees with its sources.') %}
    {% do vault_fail('The vault does not agree with its sources.') if not as_json and findings | selectattr('fails') | list %}
{% endmacro %}

{% macro vault_check(finding, rows, feed=none, fails=true) %}
    {{ return({'finding': finding, 'rows': rows, 'feed': feed, 'fails': fails}) }}
{% endmacro %}

{% macro vault_table_checks(table) %}
    {% if not vault_find(table.relation) %}{{ return([vault_check('table missing', 'select 1')]) }}{% endif %}
    {% set relation, key = table.relation, vault_names(table.key) %}
    {% set checks = [vault_check('duplicate keys', vault_duplicates(relation, table.primary_key, true))] %}
    {% do checks.append(vault_check('not exactly one ghost row', 'select 1 from ' ~ relation ~ ' where ' ~ key ~ ' = ' ~ vault_zero_key() ~ ' having count(*) <> 1')) if table.ghost %}
    {% for parent, columns in table.parents if vault_existing(parent) %}
        {% set real = '(select * from ' ~ relation ~ (' where ' ~ columns[0] ~ ' <> ' ~ vault_zero_key() if table.is_hashed else '') ~ ')' %}
        {% do checks.append(vault_check('orphans of ' ~ parent, vault_orphans(real, columns, vault_relation(parent), vault_meta(parent).key))) %}
    {% endfor %}
    {% for mapping in table.mappings %}
        {% set stage = vault_meta(mapping.stage) %}
        {% if not vault_existing(mapping.stage) %}
            {% do checks.append(vault_check('stage missing', 'select 1', stage.feed)) %}
        {% else %}
            {# Where rows are ranked, only the winners should be found in the vault. #}
            {% set rows = 'select * from (' ~ vault_mapped_rows(table, mapping) ~ ') as delivered' ~ (
                ' qualify rank() over (partition by ' ~ vault_names(table.driving_key or table.key) ~ ', _vault_date' ~ (', _vault_sequence' if table.is_sequenced else '')
                ~ ' order by _vault_rank ' ~ mapping.rank.order ~ ' nulls last) = 1' if mapping.rank else ''
            ) %}
            {# If a winner has left the source, another row would pass for it. #}
            {% set lost = vault_known_slices(stage, table.state.feeds[stage.feed]) | selectattr('lost') | list %}
            {% set ranges = vault_ranges(lost, lost | map(attribute='id') | list) %}
            {% set rows = 'select * from (' ~ rows ~ ') as ranked where not ' ~ vault_within('_vault_date', ranges) if mapping.rank and ranges else rows %}
            {# Before these edits, other rows were deletes or winners. #}
            {% set edited = [] %}
            {% for name, dates in table.state.feeds[stage.feed].get('edited', {}).items() if not (name.startswith('column ') or 'record_source' in name) %}{% do edited.extend(dates) %}{% endfor %}
            {% set rows = 'select * from (' ~ rows ~ ') as unedited where not ' ~ vault_within('_vault_date', edited) if edited else rows %}
            {% set is_last_cut = ranges and ranges[-1][1] >= vault_latest(vault_known_slices(stage, table.state.feeds[stage.feed]) | selectattr('rows') | map(attribute='to')) %}
            {% set keys = '(select distinct ' ~ key ~ ' from (' ~ rows ~ ') as source where not _is_deleted)' %}
            {% do checks.append(vault_check('missing keys', vault_orphans(keys, table.key, relation, table.key), stage.feed)) %}
            {% if table.history not in ('first', 'deliveries') and (table.history or table.compared) %}
                {% do checks.append(vault_check('differing payloads', vault_differences(table, mapping, rows), stage.feed)) %}
            {% endif %}
            {% if table.follows_snapshots and stage.slices != 'grouped' and loop.first and not is_last_cut %}
                {% do checks.append(vault_check('missing deletes', vault_missed_deletes(table), stage.feed)) %}
            {% endif %}
            {% if table.history and table.compared %}
                {% do checks.append(vault_check('rows without keys', 'select 1 from ' ~ vault_relation(mapping.stage) ~ ' where not (' ~ mapping.has_key ~ ')', stage.feed, false)) %}
            {% endif %}
        {% endif %}
    {% endfor %}
    {{ return(checks) }}
{% endmacro %}

{# Source rows that the version which held at their load date does not agree with. #}
{% macro vault_differences(table, mapping, rows) %}
    {% set load_date, key, stage = table.load_date, vault_names(table.key), vault_meta(mapping.stage) %}
    {% set since = dict(table.state.feeds[stage.feed].get('since', {}), **table.state.get('compared_since', {})) %}
    {% for name, ranges in table.state.feeds[stage.feed].get('edited', {}).items() if name.startswith('column ') %}
        {% do since.update({name[7:]: since.get(name[7:], []) + ranges}) %}
    {% endfor %}
    {% set own_sequence = 'coalesce(source._vault_sequence, ' ~ vault_sentinel(table.types[table.load_sequence]) ~ ')' if table.is_sequenced else '0' %}
    {# Elsewhere a delete may rightly have given way to a live row of the same moment. #}
    {% set checks_deletes = table.kind == 'satellite' and not table.is_multi_active and not stage.follows_change_feed %}
    with

    stored as (
        select *, {{ table.load_sequence if table.is_sequenced else '0' }} as _vault_sequence, {{ table.is_deleted if table.kind == 'satellite' else 'false' }} as _is_deleted
        from {{ table.relation }}
    ),

    moments as (
        select
            *,
            lead({{ load_date }}) over (partition by {{ key }} order by {{ load_date }}, _vault_sequence) as _vault_next_date,
            lead(_vault_sequence) over (partition by {{ key }} order by {{ load_date }}, _vault_sequence) as _vault_next_sequence
        from (select distinct {{ key }}, {{ load_date }}, _vault_sequence from stored) as versions
    ),

    source as (
        select * from ({{ rows }}) as source
        where not _is_deleted{{ ' or _is_whole' if checks_deletes }}
    )

    select 1 from source
    semi join (select {{ key }}, min({{ load_date }}) as first_date from stored group by {{ key }}) as known
        on {{ vault_same_key(table.key, 'known', 'source') }}{{ ' and source._vault_date >= known.first_date' if table.history == 'latest' }}
    anti join (select * from stored inner join moments using ({{ key }}, {{ load_date }}, _vault_sequence)) as held
        on {{ vault_same_key(table.key, 'held', 'source') }}
        {% if table.history %}
        and (held.{{ load_date }} < source._vault_date or (held.{{ load_date }} = source._vault_date and {{ 'true' if table.history == 'latest' else 'held._vault_sequence <= ' ~ own_sequence }}))
        and (held._vault_next_date is null or source._vault_date < held._vault_next_date
            or (source._vault_date = held._vault_next_date and {{ own_sequence }} < held._vault_next_sequence))
        {% endif %}
        and (
            {% if table.history == 'latest' and table.is_sequenced %}
            (held.{{ load_date }} = source._vault_date and held._vault_sequence > {{ own_sequence }}) or
            {% endif %}
            held._is_deleted = source._is_deleted and (source._is_deleted or (true
                {% for column, type in table.compared.items() if vault_mapped(mapping, column) %}
                and (
                    {% set recipe = vault_settings().row_recipe %}
                    {{ vault_value_text('held.' ~ vault_name(column), type, recipe) }} is not distinct from {{ vault_value_text('source.' ~ vault_name(column), type, recipe) }}
                    or {{ vault_within('source._vault_date' if table.history else 'held.' ~ load_date, since.get(table.ids[column], [])) }}
                    {{ 'or source._is_erased' if column in table.personal }}
                )
                {% endfor %}
            ))
        )
{% endmacro %}

{# Keys that the vault had open at the last snapshot, which lacks them. #}
{% macro vault_missed_deletes(table) %}
    {% set load_date, key = table.load_date, vault_names(table.key) %}
    with

    source as (
        {% for mapping in table.mappings %}
        {{ 'union all' if not loop.first }}
        select {% for column in table.key %}{{ vault_name(vault_mapped(mapping, column)) }} as {{ vault_name(column) }}, {% endfor %}
            {{ vault_meta(mapping.stage).date or vault_run_date() }} as _vault_date
        from {{ vault_relation(mapping.stage) }}
        {% endfor %}
    )

    select 1 from (
        select * from {{ table.relation }}
        where {{ load_date }} <= (select max(_vault_date) from source){{ ' and ' ~ key ~ ' <> ' ~ vault_zero_key() if table.is_hashed }}
        qualify row_number() over (partition by {{ key }} order by {{ vault_moment_columns(table) | join(' desc, ') }} desc) = 1
    ) as latest
    anti join (select * from source where _vault_date = (select max(_vault_date) from source)) as shown using ({{ key }})
    where not {{ table.is_deleted }}
{% endmacro %}
