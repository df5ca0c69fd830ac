{#  Redoes the hashes of the tables that `vaultdbt generate --rehash` has marked, from their stored business keys.
    All new tables are built and verified before any is swapped in, and each old one is kept as a copy.
    If it is interrupted, run it again. #}
{% macro vault_rehash(as_json=false) %}
    {% set tables, pending, records = vault_tables().values() | selectattr('name' if vault_rehash_marks() else 'rehash') | list, [], [] %}
    {% for table in tables if (table.rehash or table.is_hashed) and vault_find_table(table) %}
        {% set stored = vault_inspect(table) %}
        {% do vault_catch_up(table, stored) %}
        {% if (table.rehash and stored.state.get('rehash') != table.rehash) or vault_has_missed_rehash(table, stored) %}
            {% do vault_require_unmasked(table) %}
            {% set old = vault_rehash_copy(table, stored) %}
            {% do pending.append({'table': table, 'stored': stored, 'old': old, 'is_copied': load_relation(old) is not none}) %}
        {% endif %}
    {% endfor %}

    {% for job in pending %}
        {% set table, source, spelling, columns = job.table, job.old if job.is_copied else job.stored.relation, {}, [] %}
        {% set types = vault_describe(source) %}
        {% for column in table.types %}{% do spelling.update({column | lower: column}) %}{% endfor %}
        {% for column in types if spelling.get(column) not in table.get('hash_columns', []) %}{% do columns.append(spelling.get(column, column)) %}{% endfor %}
        {% set parents = {} %}
        {% for other in pending if other.source %}{% do parents.update({other.table.name: other.source}) %}{% endfor %}
        {% do job.update(source=source, types=types, columns=columns, is_behind=table.parents and table.is_hashed and vault_fits_no_parent(table, source, parents)) %}
        {% do vault_copy(vault_beside(table, 'rehashed'), vault_rehashed_rows(job), types) %}
        {% do records.append({'table': table.name, 'rows': vault_verify_rehash(job, pending), 'old_table': job.old.identifier}) %}
    {% endfor %}

    {% for job in pending %}
        {% set table, state, new = job.table, job.stored.state, vault_beside(job.table, 'rehashed') %}
        {% do vault_copy(job.old, 'select * from ' ~ table.relation, job.types) if not job.is_copied %}
        {% do vault_execute(
            'insert into ' ~ vault_erasures() ~ ' select hub, ' ~ vault_hash_text(table.key[0]) ~ ', erased_at from ' ~ vault_erasures()
            ~ ' inner join ' ~ new ~ ' on erased_key = _vault_old_text where hub = ' ~ vault_text(table.name)
        ) if table.kind == 'hub' and vault_find(vault_erasures()) %}
        {% do vault_rehash_withdrawn_rows(table, new) if table.kind == 'hub' %}
        {% do vault_copy(table.relation, 'select ' ~ vault_names(job.columns) ~ ' from ' ~ new, job.types, vault_node(table.name).config.get('partition_by')) %}
        {% do state.update(rehash=table.get('rehash'), rehashes=vault_rehash_marks(), stamp=none, key_stamp=none, rehashed_from=job.old.identifier, hashing=table.get('hashing'), shape={}) %}
        {# A cached stage gets its hashes back on the next run, as if they were new columns. #}
        {% for column in table.get('hash_columns', []) %}{% do state.get('columns', {}).pop(column, none) %}{% endfor %}
        {% do vault_record_repair(table, job.stored, vault_start_of_time()) %}
    {% endfor %}
    {% for table in tables %}{% do vault_drop_rehashed(table) %}{% endfor %}
    {% do vault_show(records, as_json, 'No table waits to be rehashed.') %}
{% endmacro %}

{% macro vault_drop_rehashed(table) %}
    {% if load_relation(vault_beside(table, 'rehashed')) %}
        {% do adapter.drop_relation(vault_beside(table, 'rehashed')) %}
        {% do vault_commit() %}
    {% endif %}
{% endmacro %}

{# Where the old table is kept: under a free name, or in the copy that an interrupted run has made. #}
{% macro vault_rehash_copy(table, stored, number=1) %}
    {% set copy, next = vault_beside(table, 'before_rehash_' ~ number), vault_beside(table, 'before_rehash_' ~ (number + 1)) %}
    {% set was_interrupted = load_relation(copy) and not load_relation(next) and load_relation(vault_beside(table, 'rehashed'))
        and stored.state.get('rehashed_from') != copy.identifier and vault_count(copy) == stored.rows %}
    {{ return(copy if was_interrupted or not load_relation(copy) else vault_rehash_copy(table, stored, number + 1)) }}
{% endmacro %}

{% macro vault_is_old_zero(column, types) %}
    {{ return(vault_sql('matches', vault_stored_hash_text(column, types), "'^(0+|(30)+)$'")) }}
{% endmacro %}

{# A parent's keys with their new hashes and old ones. A table that has missed a rehash finds its own in the parent's copies. #}
{% macro vault_rehashed_parent(parent, with_copies) %}
    {% set columns, key = parent.key | list + parent.get('business_key', []) | list, parent.key[0] %}
    {% set selects = [load_relation(vault_beside(parent, 'rehashed')) or '(select *, ' ~ vault_hash_text(key) ~ ' as _vault_old_text from ' ~ parent.relation ~ ')'] %}
    {% for copy in (vault_places_of(parent) if with_copies else []) if '__before_rehash_' in copy.identifier %}
        {% set found, values, types = vault_describe(copy), {}, {} %}
        {% for column, id in parent.ids.items() if id.startswith('#') %}
            {% set stored = vault_stored_name(column, found, id[1:] | int) %}
            {% do values.update({column: vault_quote(stored)}) %}
            {% do types.update({column | lower: found[stored]}) %}
        {% endfor %}
        {% set source = '(select ' ~ vault_select(values, values) ~ ' from ' ~ copy ~ ') as former' %}
        {% do selects.append('(' ~ vault_rehashed_rows({'table': parent, 'source': source, 'types': types, 'columns': columns, 'is_behind': true}) ~ ')') %}
    {% endfor %}
    {% set select = 'select ' ~ vault_names(columns) ~ ', _vault_old_text from ' %}
    {{ return('(' ~ select ~ selects | join(' as held union ' ~ select) ~ ' as held)') }}
{% endmacro %}

{# A table's rows with their new hashes, and with `_vault_old_text`, the key by which its children still know them. #}
{% macro vault_rehashed_rows(job) %}
    {% set table, values, extras, joins, hashed_parts = job.table, {}, [], [], [] %}
    {% set key = table.key[0] if table.is_hashed else none %}
    {% set is_ghost, zero = vault_is_old_zero(key, job.types) if key else 'false', vault_zero_key() %}

    {% for name, columns in table.parents if key %}
        {% set parent, alias = vault_table(name), '_vault_parent_' ~ loop.index %}
        {% set rows = vault_rehashed_parent(parent, job.is_behind) %}
        {% set picked = ['_vault_old_text as ' ~ alias ~ '_old', parent.key[0] ~ ' as ' ~ alias ~ '_new'] %}
        {% for column, type in vault_key_columns(parent) if not table.history %}
            {% do picked.append(vault_case([[parent.key[0] ~ ' <> ' ~ zero, vault_name(column)]]) ~ ' as ' ~ alias ~ '_' ~ loop.index) %}
            {% do hashed_parts.append([alias ~ '_' ~ loop.index, type]) %}
        {% endfor %}
        {% do joins.append('left join (select ' ~ picked | join(', ') ~ ' from ' ~ rows ~ ' as parent) as ' ~ alias ~ ' on ' ~ alias ~ '_old = ' ~ vault_stored_hash_text(columns[0], job.types, 'stored.')) %}
        {% do values.update({columns[0]: vault_case([[vault_is_old_zero(columns[0], job.types), zero]], alias ~ '_new')}) %}
    {% endfor %}
    {% for column, type in vault_key_columns(table) %}
        {% do extras.append((vault_key_part(vault_name(column), type, table.case_sensitive) if type == 'string' else vault_name(column)) ~ ' as _vault_part_' ~ loop.index) %}
        {% do hashed_parts.append(['_vault_part_' ~ loop.index, type]) %}
        {% do values.update({column: vault_case([[is_ghost, vault_name(column)]], '_vault_part_' ~ loop.index)}) %}
    {% endfor %}
    {% if key %}
        {% do values.update({key: vault_case([[is_ghost, zero]], vault_hash_key(hashed_parts, table.separator, table.width))}) if not table.history %}
        {% do values.update({table.load_date: vault_case([[is_ghost, vault_ghost_date()]], table.load_date)}) %}
        {% do extras.append(vault_stored_hash_text(key, job.types) ~ ' as _vault_old_text') %}
    {% endif %}
    {% if table.kind == 'satellite' %}
        {% set hash, moment = vault_hashdiff(table.compared, table.ids), vault_names(table.primary_key | reject('eq', table.member_no)) %}
        {% do joins.append(
            'inner join (select ' ~ moment ~ ', ' ~ vault_set_hashdiff('_vault_hash') ~ ' as _vault_set_hash from (select distinct ' ~ moment ~ ', ' ~ hash
            ~ ' as _vault_hash from ' ~ job.source ~ ') as members group by ' ~ moment ~ ') as sets using (' ~ moment ~ ')'
        ) if table.is_multi_active %}
        {% do values.update({table.hashdiff: vault_case([[is_ghost ~ ' or ' ~ table.is_deleted, zero]], '_vault_set_hash' if table.is_multi_active else hash)}) %}
    {% endif %}
    select {{ vault_select(job.columns, values) }}{{ ', _vault_old_text' if key }}
    from (select {{ (extras + ['*']) | join(', ') }} from {{ job.source }}) as stored
    {{ joins | join('\n    ') }}
{% endmacro %}

{# Returns the number of rows. #}
{% macro vault_verify_rehash(job, pending) %}
    {% set table, new, rows = job.table, vault_beside(job.table, 'rehashed'), vault_count(job.source) %}
    {% set faults = {
        'another number of rows': 'select 1 from ' ~ new ~ ' having count(*) <> ' ~ rows,
        'keys that collide or are lost': vault_duplicates(new, table.primary_key, true),
    } %}
    {% for parent, columns in table.parents %}
        {% do faults.update({'rows whose ' ~ columns[0] ~ ' is not in ' ~ parent: 'select 1 from ' ~ new ~ ' where ' ~ vault_name(columns[0]) ~ ' is null'}) %}
    {% endfor %}
    {% for fault, query in faults.items() if vault_count(query) %}
        {% for other in pending if not other.is_copied %}{% do vault_drop_rehashed(other.table) %}{% endfor %}
        {% do vault_fail('Rehashing ' ~ table.name ~ ' gives ' ~ fault ~ '. No table was swapped in this run.') %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}
