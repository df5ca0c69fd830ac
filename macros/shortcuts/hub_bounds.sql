{#  A key's hub row is no later than its rows in links and satellites. So the earliest hub row of a delivery's keys gives a
    load date before which no stored row matters, and Delta skips those files.

    That fails for rows that were loaded without their hub, or by another tool, or once either table was repaired.
    So a table's ledger entry has `within_hubs`, and there for each hub key column:
        resets      the `reset_at` of the hub and of the table, when the rest was written
        unproven    the range of load dates whose rows have yet to be compared with the hub, or none
        exception   the earliest row that was found to lie before its hub row, or none #}

{# The hubs of a link or a satellite, by hash key column. #}
{% macro vault_hubs_of(table) %}
    {% set hubs = {} %}
    {% for hub, columns in (vault_meta(table.link.table) if table.link else table).parents %}{% do hubs.update({columns[0]: hub}) %}{% endfor %}
    {{ return(hubs) }}
{% endmacro %}

{# The `stored_from` of some surveys, and the `key_range` that cuts the hub itself down. None if that would spare little. #}
{% macro vault_bound_by_hub(hub, stored, load, surveys) %}
    {% set parts, key_range = hub.business_key | list, vault_key_range(hub, surveys) %}
    {% set query %}
        with delivered as ({{ surveys | map(attribute='query') | join(' union all ') }})
        select
            (
                select {{ vault_broadcast(load, 'delivered') }}min({{ vault_sql('micros', 'stored.' ~ hub.date) }})
                from (select * from {{ hub.relation }} where {{ key_range | join(' and ') or 'true' }}) as stored
                semi join delivered on {{ vault_same_parts(parts, 'stored', 'delivered') }}
            ) as first_date,
            (select {{ vault_checksum_of('_vault_hash') }} from delivered) as checksum
    {% endset %}
    {% set row = run_query(query)[0] %}
    {% if row[1] | int != surveys | map(attribute='checksum') | sum %}{{ return(none) }}{% endif %}
    {% set bound, last = load.since if row[0] is none else row[0] | int, load.state.get('last_bound') %}
    {# A bound that is no earlier than the last useful one is useful too. #}
    {% if (last is none or bound < last) and not vault_takes_shortcut(false) %}
        {% if 2 * vault_count('select 1 from ' ~ hub.relation ~ ' where ' ~ hub.date ~ ' >= ' ~ vault_instant(bound)) > stored.rows %}
            {{ return(load.state.update(survey_pause=0 if last is not none else 7, last_bound=none)) }}
        {% endif %}
    {% endif %}
    {% do load.state.update(last_bound=bound) %}
    {{ return({'stored_from': bound, 'key_range': key_range}) }}
{% endmacro %}

{# Conditions that every delivered key meets. Only plain values are used, whose text and order are the same everywhere. #}
{% macro vault_key_range(hub, surveys) %}
    {% set conditions = [] %}
    {% for part in hub.business_key if hub.types[part] in ('string', 'int', 'bigint') %}
        {% for extreme, comparison, place in [['min', ' >= ', 0], ['max', ' <= ', -1]] %}
            {% set texts = [] %}
            {% for survey in surveys %}{% do texts.append(survey.extremes.get(extreme ~ '_' ~ hub.ids[part][1:]) or '') %}{% endfor %}
            {% if '' not in texts and modules.re.fullmatch('[ -~]+', texts | join) %}
                {% set value = vault_text((texts | sort(case_sensitive=true))[place]) if hub.types[part] == 'string' else (texts | map('int') | sort)[place] %}
                {% set test = vault_name(part) ~ comparison ~ value %}
                {% do conditions.append('(' ~ test ~ ' or ' ~ vault_name(part) ~ ' is null)' if hub.business_key | length > 1 else test) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(conditions) }}
{% endmacro %}

{# Before a load: all stored rows are unproven, unless the ledger has followed both tables since they were last compared. #}
{% macro vault_carry_hub_proofs(table, stored, load) %}
    {% set proofs = {} %}
    {% for column, hub in vault_hubs_of(table).items() %}
        {% set resets, before = [vault_state(hub).get('reset_at'), load.state.get('reset_at')], load.state.get('within_hubs', {}).get(column) %}
        {% set unproven = none if stored.is_blank or stored.newest is none else [vault_start_of_time(), stored.newest] %}
        {% do proofs.update({column: before if before and before.resets == resets else {'resets': resets, 'unproven': unproven, 'exception': none}}) %}
    {% endfor %}
    {% do load.state.update(within_hubs=proofs) %}
{% endmacro %}

{#  After a write: its rows are proven if the hub has read the same ones. A survey shows that. So does a Delta source
    that has not changed since the scan that both tables have used. That takes a statement, which small loads go without. #}
{% macro vault_note_unproven_rows(table, load) %}
    {% set mappings, reads = vault_reading_mappings(table, load), [] %}
    {% for read in load.feeds.values() %}{% do reads.extend(read.reads) %}{% endfor %}
    {% set written = [vault_start_of_time() if load.inherits or not reads else reads | map('first') | min, load.state.newest] %}
    {% set is_large = load.stored_rows + load.rows >= 100000 %}
    {% set unsurveyed = load.state.within_hubs | reject('eq', load.get('surveyed')) | list %}
    {% set is_steady = unsurveyed and not load.inherits and vault_takes_shortcut(is_large) and vault_are_unchanged(mappings | map(attribute='stage') | unique | list) %}
    {% for column in unsurveyed if written[1] is not none and not (is_steady and vault_hub_has_read(vault_hubs_of(table)[column], column, mappings, load)) %}
        {% set before = load.state.within_hubs[column].unproven or written %}
        {% do load.state.within_hubs[column].update(unproven=[[before[0], written[0]] | min, [before[1], written[1]] | max]) %}
    {% endfor %}
{% endmacro %}

{% macro vault_hub_has_read(hub, column, mappings, load) %}
    {% set meta = vault_meta(hub) %}
    {% for mapping in mappings %}
        {% set feed, columns = vault_meta(mapping.stage).feed, [] %}
        {% for own in meta.get('mappings', []) if own.stage == mapping.stage %}{% do columns.append(vault_mapped(own, meta.key[0])) %}{% endfor %}
        {% set stamp = (vault_progress(hub, feed).get('delta') or {}).get('stamp') %}
        {% if hub not in vault_cache('loaded') or vault_mapped(mapping, column) not in columns or not stamp or stamp != (load.state.feeds[feed].get('delta') or {}).get('stamp') %}
            {{ return(false) }}
        {% endif %}
    {% endfor %}
    {{ return(true) }}
{% endmacro %}

{# The hub's bound, or an earlier one if the table has exceptions. It first compares the unproven rows with the hub. #}
{% macro vault_proven_bound(table, load, column, bound) %}
    {% set proof, hub, key = load.state.within_hubs[column], vault_hubs_of(table)[column], vault_name(table.key[0]) %}
    {% if proof.unproven %}
        {% set rows %}(
            select stored.{{ table.date }} from {{ table.relation }} as stored
            {{ 'left join ' ~ vault_relation(table.link.table) ~ ' as link on link.' ~ key ~ ' = stored.' ~ key if table.link }}
            anti join {{ vault_relation(hub) }} as hub
                on hub.{{ vault_name(vault_meta(hub).key[0]) }} = {{ 'link.' if table.link else 'stored.' }}{{ vault_name(column) }} and hub.{{ table.date }} <= stored.{{ table.date }}
            where {{ vault_within('stored.' ~ table.date, [proof.unproven]) }}
                and {{ ('link.' if table.link else 'stored.') ~ vault_name(column) }} is distinct from {{ vault_zero_key() }} and stored.{{ key }} <> {{ vault_zero_key() }}
        ) as exceptions{% endset %}
        {% do proof.update(exception=vault_earliest([proof.exception, vault_extreme_date('min', rows, table.date)]), unproven=none) %}
    {% endif %}
    {{ return(vault_earliest([bound, proof.exception])) }}
{% endmacro %}
