{#
    Redoes the hashes of the tables that `vaultdbt generate --rehash` has marked, from their stored business keys.
    All new tables are built and verified before any is swapped in, and each old one is kept as a copy.
    If it is interrupted, run it again.
#}
{% macro vault_rehash(as_json=false) %}
    {% set lineage, pending, records = vault_lineage(), {}, [] %}
    {% for name in lineage if vault_facts(name).get('rehash') and vault_existing(name) %}
        {% set table = vault_inspect(name) %}
        {% if table.state.get('rehash') != vault_facts(name).rehash %}
            {% do vault_require_unmasked(name) %}
            {% set old = vault_rehash_copy(name, table) %}
            {% do pending.update({name: dict(table, old=old, source=load_relation(old) or table.relation)}) %}
        {% endif %}
    {% endfor %}

    {% for name, table in pending.items() %}
        {% set types = vault_describe(table.source) %}
        {% set columns = [] %}
        {% for column in types %}{% do columns.append(vault_spelling(name, column)) %}{% endfor %}
        {% do table.update(types=types, columns=columns | reject('in', lineage[name].get('stale', [])) | list) %}
        {% do vault_copy(vault_beside(name, 'rehashed'), vault_rehashed_rows(name, table), types) %}
        {% do records.append({'table': name, 'rows': vault_verify_rehash(name, table.source, pending), 'old_table': table.old.identifier}) %}
    {% endfor %}

    {% for name, table in pending.items() %}
        {% set new = vault_beside(name, 'rehashed') %}
        {% if not load_relation(table.old) %}{% do vault_copy(table.old, 'select * from ' ~ table.relation, table.types) %}{% endif %}
        {% if lineage[name].get('hub') and load_relation(vault_erasures()) %}
            {% do vault_execute(
                'insert into ' ~ vault_erasures() ~ ' select hub, ' ~ vault_hash_text(vault_quote(lineage[name].key[0])) ~ ', erased_at from ' ~ vault_erasures()
                ~ ' inner join ' ~ new ~ ' on erased_key = _vault_old_text where hub = ' ~ vault_text(name)
            ) %}
        {% endif %}
        {% do vault_copy(vault_relation(name), 'select ' ~ vault_quoted(table.columns) ~ ' from ' ~ new, table.types, vault_node(name).config.get('partition_by')) %}
        {% do table.state.update(rehash=vault_facts(name).rehash, rehashed_from=table.old.identifier, hashing=vault_facts(name).get('hashing'), shape={}) %}
        {# A cached stage gets its hashes back on the next run, as if they were new columns. #}
        {% for column in lineage[name].get('stale', []) %}{% do table.state.get('columns', {}).pop(column, none) %}{% endfor %}
        {% do vault_record_repair(name, table, vault_start_of_time()) %}
    {% endfor %}
    {% for name in lineage if vault_facts(name).get('rehash') and load_relation(vault_beside(name, 'rehashed')) %}
        {% do adapter.drop_relation(vault_beside(name, 'rehashed')) %}
        {% do vault_commit() %}
    {% endfor %}
    {% do vault_show(records, as_json, 'No table waits to be rehashed.') %}
{% endmacro %}

{# Where the old table is kept: under a free name, or in the copy that an interrupted run has made. #}
{% macro vault_rehash_copy(name, table, number=1) %}
    {% set copy, next = vault_beside(name, 'before_rehash_' ~ number), vault_beside(name, 'before_rehash_' ~ (number + 1)) %}
    {% set was_interrupted = load_relation(copy) and not load_relation(next) and load_relation(vault_beside(name, 'rehashed'))
        and table.state.get('rehashed_from') != copy.identifier and vault_count(copy) == table.rows %}
    {{ return(copy if was_interrupted or not load_relation(copy) else vault_rehash_copy(name, table, number + 1)) }}
{% endmacro %}

{% macro vault_spelling(name, lower_case) %}
    {% for column in vault_node(name).columns if column | lower == lower_case %}{{ return(column) }}{% endfor %}
    {{ return(lower_case) }}
{% endmacro %}

{# A parent's rows with `_vault_old`, the key by which its children still know them. #}
{% macro vault_rehashed_parent(name) %}
    {{ return(load_relation(vault_beside(name, 'rehashed')) or
        '(select *, ' ~ vault_quote(vault_lineage()[name].key[0]) ~ ' as _vault_old from ' ~ vault_relation(name) ~ ')') }}
{% endmacro %}

{% macro vault_old_hash_text(column, table) %}
    {% set value = vault_quote(column) %}
    {{ return('lower(' ~ ('hex(' ~ value ~ ')' if table.types[column | lower] | lower in ('blob', 'binary') else value) ~ ')') }}
{% endmacro %}

{% macro vault_is_old_zero(column, table) %}
    {{ return(vault_sql('matches', vault_old_hash_text(column, table), "'^(0+|(30)+)$'")) }}
{% endmacro %}

{% macro vault_rehashed_rows(name, table) %}
    {% set lineage, load_date = vault_lineage()[name], vault_settings().load_date %}
    {% set key, values, extras, joins = lineage.key and lineage.key[0], {}, [], [] %}
    {% set is_ghost = vault_is_old_zero(key, table) if lineage.hashed else 'false' %}
    {% set hashed_parts = [] %}

    {% for parent, columns, parent_key in lineage.parents if lineage.hashed %}
        {% set alias = '_vault_parent_' ~ loop.index %}
        {% set parts = vault_lineage()[parent].get('parts', []) if not lineage.history else [] %}
        {% set picked = ['_vault_old as ' ~ alias ~ '_old', vault_quote(parent_key[0]) ~ ' as ' ~ alias ~ '_new'] %}
        {% for column, type in parts %}
            {% do picked.append('case when ' ~ vault_quote(parent_key[0]) ~ ' <> ' ~ vault_zero_key() ~ ' then ' ~ vault_quote(column) ~ ' end as ' ~ alias ~ '_' ~ loop.index) %}
            {% do hashed_parts.append([alias ~ '_' ~ loop.index, type]) %}
        {% endfor %}
        {% do joins.append('left join (select ' ~ picked | join(', ') ~ ' from ' ~ vault_rehashed_parent(parent) ~ ' as parent) as ' ~ alias ~ ' on ' ~ alias ~ '_old = ' ~ vault_quote(columns[0])) %}
        {% do values.update({columns[0]: 'case when ' ~ vault_is_old_zero(columns[0], table) ~ ' then ' ~ vault_zero_key() ~ ' else ' ~ alias ~ '_new end'}) %}
    {% endfor %}

    {% for column, type in lineage.get('parts', []) %}
        {% do extras.append((vault_key_part(vault_quote(column), type, lineage.case_sensitive) if type == 'string' else vault_quote(column)) ~ ' as _vault_part_' ~ loop.index) %}
        {% do hashed_parts.append(['_vault_part_' ~ loop.index, type]) %}
        {% do values.update({column: 'case when ' ~ is_ghost ~ ' then ' ~ vault_quote(column) ~ ' else _vault_part_' ~ loop.index ~ ' end'}) %}
    {% endfor %}
    {% if lineage.hashed and not lineage.history %}
        {% do values.update({key: 'case when ' ~ is_ghost ~ ' then ' ~ vault_zero_key() ~ ' else ' ~ vault_hash_key(hashed_parts, lineage.separator, lineage.width) ~ ' end'}) %}
    {% endif %}
    {% if lineage.get('hashdiff') %}
        {% set hash = vault_hashdiff(lineage.compared, lineage.first_names) %}
        {% if lineage.member_no %}
            {% set moment = vault_quoted(vault_primary_key(name) | reject('eq', lineage.member_no)) %}
            {% do joins.append(
                'inner join (select ' ~ moment ~ ', ' ~ vault_set_hashdiff('_vault_hash') ~ ' as _vault_set_hash from (select distinct ' ~ moment ~ ', ' ~ hash
                ~ ' as _vault_hash from ' ~ table.source ~ ') as members group by ' ~ moment ~ ') as sets using (' ~ moment ~ ')'
            ) %}
        {% endif %}
        {% do values.update({lineage.hashdiff: 'case when ' ~ is_ghost ~ ' or ' ~ lineage.is_deleted ~ ' then ' ~ vault_zero_key() ~ ' else ' ~ ('_vault_set_hash' if lineage.member_no else hash) ~ ' end'}) %}
    {% endif %}
    {% if lineage.hashed %}{% do values.update({load_date: 'case when ' ~ is_ghost ~ ' then ' ~ vault_ghost_date() ~ ' else ' ~ load_date ~ ' end'}) %}{% endif %}

    select
        {% for column in table.columns %}{{ values.get(column) or vault_quote(column) }} as {{ vault_quote(column) }}{{ ',' if not loop.last }}
        {% endfor %}
        {% if lineage.hashed %}, stored.{{ vault_quote(key) }} as _vault_old, _vault_old_text{% endif %}
    from (
        select {{ (extras + ([vault_old_hash_text(key, table) ~ ' as _vault_old_text'] if lineage.hashed else []) + ['*']) | join(', ') }} from {{ table.source }}
    ) as stored
    {{ joins | join('\n    ') }}
{% endmacro %}

{# Returns the number of rows. #}
{% macro vault_verify_rehash(name, source, pending) %}
    {% set new, lineage = vault_beside(name, 'rehashed'), vault_lineage()[name] %}
    {% set rows = vault_count(source) %}
    {% set faults = {
        'another number of rows': 'select 1 from ' ~ new ~ ' having count(*) <> ' ~ rows,
        'keys that collide or are lost': vault_duplicates(new, vault_primary_key(name), true),
    } %}
    {% for parent, columns, _ in lineage.parents %}
        {% do faults.update({'rows whose ' ~ columns[0] ~ ' is not in ' ~ parent: 'select 1 from ' ~ new ~ ' where ' ~ vault_quote(columns[0]) ~ ' is null'}) %}
    {% endfor %}
    {% for fault, query in faults.items() if vault_count(query) %}
        {% for other, table in pending.items() if table.source == table.relation and load_relation(vault_beside(other, 'rehashed')) %}
            {% do adapter.drop_relation(vault_beside(other, 'rehashed')) %}
        {% endfor %}
        {% do vault_commit() %}
        {% do vault_fail('Rehashing ' ~ name ~ ' gives ' ~ fault ~ '. No table was swapped in this run.') %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}
