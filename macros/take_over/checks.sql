{# Whether a load would give the rows of another loader's table the names, types and hashes that they have. None of this writes. #}

{% macro vault_take_over_sample() %}
    {{ return(1000) }}
{% endmacro %}

{% macro vault_check_take_over(table, found) %}
    {% do vault_check_foreign_columns(table, table, found) %}
    {% set accepted = modules.re.findall('[a-z0-9_]+', var('vault_accept_hashes', false) | string | lower) %}
    {% if 'true' in accepted or table.name in accepted %}{{ return(none) }}{% endif %}

    {# A model does not wait for its parents, and would be written under new keys while they stop. #}
    {% set chain = [table] %}
    {% for name, _ in table.parents %}{% do chain.append(vault_table(name)) %}{% endfor %}
    {% for name, _ in (chain[1].parents if table.link else []) %}{% do chain.append(vault_table(name)) %}{% endfor %}
    {% for checked in chain %}
        {% set stored = found if loop.first else vault_foreign_table(checked) %}
        {% if stored and not vault_cache('taken_over').get(checked.name) %}
            {% do vault_check_foreign_columns(table, checked, stored) if not loop.first %}
            {% do vault_check_foreign_hashes(table, checked, stored) %}
            {% do vault_cache('taken_over').update({checked.name: true}) if checked.kind != 'link' %}
        {% endif %}
    {% endfor %}
    {% do vault_check_shared_keys(table, found) if vault_continues_a_vault() or table.kind == 'satellite' %}
{% endmacro %}

{% macro vault_refuse_take_over(table, checked, cause) %}
    {% do vault_fail(
        table.name ~ ' was left as it is. ' ~ ('It' if checked.name == table.name else 'Its parent ' ~ checked.name) ~ ' was filled by another loader, and ' ~ cause
    ) %}
{% endmacro %}

{% macro vault_check_foreign_columns(table, checked, found) %}
    {% set supplied = [checked.is_deleted, checked.load_sequence] + ([checked.hashdiff, checked.member_no] if found.recomputes else []) %}
    {% set missing, others, retyped = checked.columns | reject('in', found['values']) | reject('in', supplied) | list, [], [] %}
    {% for name, column in found.columns.items() if name not in found.stored_as.values() | list %}{% do others.append(column.name) %}{% endfor %}
    {% do vault_refuse_take_over(table, checked,
        'has no column ' ~ missing | join(', ') ~ '. ' ~ ('It has ' ~ others | join(', ') ~ ': give the model those names. ' if others else '')
        ~ ('To have hashdiffs worked out from the stored rows, say take_over. ' if checked.hashdiff in missing else '') ~ 'If a column is new, add it with ALTER TABLE.'
    ) if missing %}
    {% for name, stored in found.stored_as.items() if name != checked.date or found['values'][name] == vault_quote(found.columns[stored].name) %}
        {% set type, held = checked.types[name], found.columns[stored].type %}
        {% set may_widen = vault_digits(type) and modules.re.search('int|decimal', held | lower) %}
        {% if held != vault_engine_type(type) and not vault_gives_type(found.relation, stored, 'coalesce({}, ' ~ vault_null(type) ~ ')' if may_widen else '{}', type) %}
            {% do retyped.append(name ~ ' as ' ~ held | lower ~ ', not ' ~ type) %}
        {% endif %}
    {% endfor %}
    {% do vault_refuse_take_over(table, checked, 'holds ' ~ retyped | join('; ') ~ '. Give the model the stored types, and check settings.hashing.') if retyped %}
{% endmacro %}

{# Each of the queries below gives `_is_same` for every row that it could compare. #}
{% macro vault_check_foreign_hashes(table, checked, found) %}
    {% set rows = '(select * from ' ~ vault_foreign_rows(checked, found) ~ ' as stored where ' ~ vault_is_real_row(checked) ~ ')' %}
    {% if checked.kind == 'link' %}
        {% set query, advice = vault_compared_link_keys(checked, rows, table), 'List the hubs and dependent keys in the order in which they were hashed, or name the columns under `hashed`' %}
    {% elif checked.kind != 'satellite' %}
        {% set query, advice = vault_compared_keys(checked, rows), 'Check settings.hashing, case_sensitive and the order of the key' %}
    {% elif found.recomputes or checked.is_multi_active or checked.history == 'deliveries' %}
        {{ return(none) }}
    {% else %}
        {% set query, advice = vault_compared_hashdiffs(checked, rows, found), 'Check settings.hashing, and name the columns of the old hashdiff under `hashed`, or say `take_over: true` to have them worked out anew' %}
    {% endif %}
    {% set counts = run_query('select count(*), count(case when not _is_same then 1 end) from (' ~ query ~ ') as compared')[0] %}
    {% set compared, differing = counts[0] | int, counts[1] | int %}
    {# A hashed column that is not stored may have changed since. #}
    {% do vault_refuse_take_over(table, checked,
        differing ~ ' of ' ~ compared ~ ' sampled ' ~ ('hashdiffs' if checked.kind == 'satellite' else 'keys') ~ ' are not what the model gives, so a load would store unchanged rows again. '
        ~ advice ~ '. To load it all the same, run once with --vars "{vault_accept_hashes: ' ~ table.name ~ '}".'
    ) if differing > (compared / 2 if checked.hashes_unstored else 0) %}
    {% do exceptions.warn(
        table.name ~ ': its source holds none of the rows that another loader has stored, so their hashes could not be checked.'
    ) if not compared and checked.name == table.name and vault_continues_a_vault() and vault_count('select 1 from ' ~ rows ~ ' as stored limit 1') %}
{% endmacro %}

{# Not a ghost. Those of references are known only by their dates. #}
{% macro vault_is_real_row(table) %}
    {% set is_dated = table.date ~ ' > ' ~ vault_ghost_date() ~ ' + interval 1 day and ' ~ vault_is_not_error_ghost(table.date) %}
    {{ return(is_dated ~ (' and not ' ~ vault_sql('matches', vault_hash_text(vault_name(table.key[0])), "'^(0+|(30)+|f+)$'") if table.is_hashed else '')) }}
{% endmacro %}

{# The business key columns of a hub, link or reference, as a load would store them. #}
{% macro vault_normalised_keys(table) %}
    {% set values = {} %}
    {% for column in table.business_key or ([] if table.is_hashed else table.key) %}
        {% do values.update({column: vault_key_part(vault_name(column), 'string', table.case_sensitive) if table.types[column] == 'string' else vault_name(column)}) %}
    {% endfor %}
    {{ return(values) }}
{% endmacro %}

{# A hub's hash follows from its own business key. A reference has none, so its key itself must be as a load writes it. #}
{% macro vault_compared_keys(table, rows) %}
    {% set values, items, parts, tests = vault_normalised_keys(table), [], [], [] %}
    {% for column, value in values.items() %}
        {% do items.append(value ~ ' as _vault_part_' ~ loop.index) %}
        {% do parts.append(['_vault_part_' ~ loop.index, table.types[column]]) %}
        {% do tests.append('coalesce(_vault_part_' ~ loop.index ~ ' = ' ~ vault_name(column) ~ ', true)') %}
    {% endfor %}
    select {{ vault_name(table.key[0]) ~ ' = ' ~ vault_hash_key(parts, table.separator, table.width) if table.is_hashed else tests | join(' and ') }} as _is_same
    from (select {{ items | join(', ') }}, * from {{ rows }} as stored limit {{ vault_take_over_sample() }}) as sampled
    where {{ vault_each('{} is not null', parts | map('first') | list, ' or ') }}
{% endmacro %}

{# These columns of the rows that a table's stages hold, under its own names, and their load date as `_vault_date`. #}
{% macro vault_staged_columns(table, columns) %}
    {% set selects = [] %}
    {% for mapping in table.mappings if not vault_is_left_out(vault_meta(mapping.stage).feed) %}
        {% set values = {} %}
        {% for column in columns %}{% do values.update({column: vault_name(vault_mapped(mapping, column))}) %}{% endfor %}
        {% do selects.append(
            'select ' ~ vault_select(columns, values) ~ ', ' ~ (vault_meta(mapping.stage).date or vault_run_date()) ~ ' as _vault_date from ' ~ ref(mapping.stage) ~ ' where ' ~ mapping.has_key
        ) %}
    {% endfor %}
    {{ return('(' ~ selects | join(' union all ') ~ ')' if selects else none) }}
{% endmacro %}

{# A delivered relationship that the link holds, by its hubs or by its hash, must be there by both. `reader` is the link or its satellite. #}
{% macro vault_compared_link_keys(link, rows, reader) %}
    {% set key, values, parts = vault_name(link.key[0]), vault_normalised_keys(link), [] %}
    {% for _, columns in link.parents %}{% do parts.append(columns[0]) %}{% endfor %}
    {% do parts.extend(values | list) %}
    {% set staged = vault_staged_columns(reader, link.key | list + parts) %}
    {% if not staged %}{{ return('select true as _is_same where false') }}{% endif %}
    select by_hash.{{ key }} is not null{{ ' and _is_related is not null' if not link.has_own_hash }} as _is_same
    from {{ staged }} as delivered
    cross join (select max({{ link.date }}) as _vault_newest from {{ rows }} as stored) as dates
    left join (select distinct {{ key }} from {{ rows }} as stored) as by_hash on by_hash.{{ key }} = delivered.{{ key }}
    left join (select distinct {{ vault_select(parts, values) }}, true as _is_related from {{ rows }} as stored) as by_parts
        on {{ vault_same_key(parts, 'by_parts', 'delivered', 'is not distinct from') }}
    {% if link.hashes_unstored %}
        -- A later row may be a new relationship between the same hubs.
        and _vault_date <= _vault_newest
    {% endif %}
    where by_hash.{{ key }} is not null or _is_related
    limit {{ vault_take_over_sample() }}
{% endmacro %}

{# Only a key's latest version is ever compared by its hashdiff. One of other columns than the stored ones needs its source row. #}
{% macro vault_compared_hashdiffs(table, rows, found) %}
    {% set key, hashdiff, live = vault_names(table.key), table.hashdiff, 'not coalesce(' ~ table.is_deleted ~ ', false)' if table.is_deleted in found['values'] else 'true' %}
    {% set selects = [] %}
    {% for select in (vault_model_selects(table.mappings | length) if table.has_own_hash and table.mappings else []) %}
        {% set is_read = not vault_is_left_out(vault_meta(table.mappings[loop.index0].stage).feed) %}
        {% do selects.append('select ' ~ key ~ ', ' ~ hashdiff ~ ', ' ~ vault_row_hash(table.compared) ~ ' as _vault_payload from (' ~ select ~ '\n) as mapped') if is_read %}
    {% endfor %}
    {% if table.has_own_hash and not selects %}{{ return('select true as _is_same where false') }}{% endif %}
    {% set delivered = '(' ~ selects | join(' union all ') ~ ') as delivered' %}
    {% set keys = 'select ' ~ key ~ ' from ' ~ (delivered if selects else rows ~ ' as stored') ~ ' limit ' ~ vault_take_over_sample() %}
    {% set versions = '(select * from ' ~ rows ~ ' as stored semi join (' ~ keys ~ ') as sampled using (' ~ key ~ ')) as versions' %}
    {% set latest = '(select *, ' ~ vault_row_hash(table.compared) ~ ' as _vault_payload from (' ~ vault_first_rows(versions, key, table.date ~ ' desc', 'recency') ~ ') as newest where ' ~ live ~ ') as latest' %}
    {% if selects %}
    select bool_or(latest.{{ hashdiff }} is not distinct from delivered.{{ hashdiff }}) as _is_same
    from {{ latest }}
    inner join {{ delivered }} on {{ vault_same_key(table.key | list + ['_vault_payload'], 'latest', 'delivered') }}
    group by {{ vault_names(table.key, 'latest.') }}
    {% else %}
    select {{ hashdiff }} is not distinct from {{ vault_hashdiff(table.compared, table.ids) }} as _is_same from {{ latest }}
    {% endif %}
{% endmacro %}

{# Source rows that the old loader must have read, of which it stored no key at all, are keyed by other columns than its own were. #}
{% macro vault_check_shared_keys(table, found) %}
    {% set staged, rows, key = vault_staged_columns(table, table.key), vault_foreign_rows(table, found), vault_names(table.key) %}
    {% if not staged or not table.is_hashed %}{{ return(none) }}{% endif %}
    {# Not joins: DuckDB 1.5 can lose the matches of an outer join that a semi join follows. #}
    {% set read = 'select 1 from ' ~ staged ~ ' as delivered where _vault_date in (select ' ~ table.date ~ ' from ' ~ rows ~ ' as stored)' %}
    {% set held = read ~ ' and ' ~ key ~ ' in (select ' ~ key ~ ' from ' ~ rows ~ ' as stored)' %}
    {% do vault_refuse_take_over(table, table,
        'holds none of the keys that the model gives to the source rows of its own load dates. Check the key columns, their types and settings.hashing. '
        ~ 'To load it all the same, run once with --vars "{vault_accept_hashes: ' ~ table.name ~ '}".'
    ) if not vault_count(held ~ ' limit 1') and vault_count(read ~ ' limit 1') %}
{% endmacro %}
