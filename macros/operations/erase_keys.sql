{# Which hashes an erasure notes in `vault_erasures`. #}

{# A key's hash by today's recipe, and those that the hub's copies have for it. Empty if no table knows the key. #}
{% macro vault_hashes_of_key(hub, values, holders) %}
    {% set parts, typed, known = vault_key_columns(hub), [], [] %}
    {% for column, type in parts %}
        {% set text = values[loop.index0] %}
        {% do typed.append((vault_key_part(vault_text(text), 'string', hub.case_sensitive) if type == 'string' else vault_constant(text, type)) ~ ' as ' ~ vault_name(column)) %}
    {% endfor %}
    {% set given = '(select ' ~ typed | join(', ') ~ ') as given' %}
    {% set hash = run_query('select ' ~ vault_hash_text(vault_hash_key(parts, hub.separator, hub.width)) ~ ' from ' ~ given)[0][0] %}
    {% if modules.re.fullmatch('0+', hash) %}{{ return([]) }}{% endif %}
    {% for place in vault_places_of(hub) %}
        {% set types, tests = vault_describe(place), [] %}
        {% set stored_hash = vault_stored_hash_text(vault_stored_name(hub.key[0], types), types, 'stored.') %}
        {% for column, type in parts %}
            {% set stored = 'stored.' ~ vault_quote(vault_stored_name(column, types, loop.index)) %}
            {% do tests.append(stored ~ ' is not distinct from given.' ~ vault_name(column)) %}
        {% endfor %}
        {% do known.extend(run_query(
            'select distinct ' ~ stored_hash ~ ' from ' ~ place ~ ' as stored cross join ' ~ given ~ ' where (' ~ tests | join(' and ') ~ ') or ' ~ stored_hash ~ ' = ' ~ vault_text(hash)
        ).rows | map('first')) %}
    {% endfor %}
    {# A rewind may have taken the key out of the hub. #}
    {% set tests = [] %}
    {% for column, type in parts %}{% do tests.append('try_cast(stored.' ~ vault_name(column) ~ ' as ' ~ vault_type(type) ~ ') is not distinct from given.' ~ vault_name(column)) %}{% endfor %}
    {% do known.extend(run_query(
        'select distinct lower(' ~ hub.key[0] ~ ') from ' ~ vault_withdrawn_keys(hub, hub.key | list + parts | map('first') | list) ~ ' as stored cross join ' ~ given
        ~ ' where ' ~ hub.key[0] ~ ' is not null and ((' ~ tests | join(' and ') ~ ') or lower(' ~ hub.key[0] ~ ') = ' ~ vault_text(hash) ~ ')'
    ).rows | map('first')) %}
    {# A key whose rows were all set aside, or whose hub has not run, is not in the hub. #}
    {% for holder in holders if not known and holder.kind in ('errors', 'stage') %}
        {% for place in holder.places %}
            {% set types, tests = vault_describe(place), ['instr(key_hashes, ' ~ vault_text(hash) ~ ') > 0' if holder.kind == 'errors' else 'false'] %}
            {% for scrub in holder.scrubs %}
                {% for column, owner in scrub.owners.items() if owner == hub.name and column | lower in types %}{% do tests.append(vault_stored_hash_text(column, types) ~ ' = ' ~ vault_text(hash)) %}{% endfor %}
            {% endfor %}
            {% do known.append(hash) if vault_count('select 1 from ' ~ place ~ ' where ' ~ tests | join(' or ')) %}
        {% endfor %}
    {% endfor %}
    {{ return(([hash] + known) | unique | list if known else []) }}
{% endmacro %}

{# Adds the `erased_key`s of a query that are new, but no zero key. Returns how many. #}
{% macro vault_note_erasures(parent, query) %}
    {% set new = 'select distinct erased_key from (' ~ query ~ ') as found anti join ' ~ vault_erased_keys(parent) ~ ' as known using (erased_key) where not ' ~ vault_sql('matches', 'erased_key', "'^(0+|(30)+)$'") %}
    {% set count = vault_count(new) %}
    {% do vault_execute('insert into ' ~ vault_erasures() ~ ' select ' ~ vault_text(parent) ~ ', erased_key, ' ~ vault_run_date() ~ ' from (' ~ new ~ ') as new_keys') if count %}
    {% do vault_commit() %}
    {{ return(count) }}
{% endmacro %}

{# Notes the relationships of erased keys, and the keys that `erase_follows` leads to, until there are no more. #}
{% macro vault_follow_erasures(tables, parents) %}
    {% set followed = [] %}
    {% for link in tables.values() if link.kind == 'link' and link.name in parents %}
        {% set names = link.key | list + link.parents | map('last') | map('first') | list %}
        {% for place in vault_places_of(link) + [vault_withdrawn_keys(link, names)] %}
            {% set types, columns = vault_describe('select * from ' ~ place ~ ' as held' if place is string else place), [] %}
            {% for column in names %}
                {% do columns.append(vault_stored_hash_text(vault_stored_name(column, types, loop.index0), types)) %}
            {% endfor %}
            {% for hub, _ in link.parents %}
                {% set own, rows = loop.index, ' as erased_key from ' ~ place ~ ' as held where ' ~ columns[loop.index] ~ ' in ' ~ vault_erased_keys(hub) %}
                {% for other, _ in link.parents if hub in parents and link.name in tables[hub].get('erase_follows', []) %}
                    {% do followed.append(vault_note_erasures(other, 'select ' ~ columns[loop.index] ~ rows)) if loop.index != own %}
                {% endfor %}
                {% do vault_note_erasures(link.name, 'select ' ~ columns[0] ~ rows) if hub in parents %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% do vault_follow_erasures(tables, parents) if followed | sum %}
{% endmacro %}
