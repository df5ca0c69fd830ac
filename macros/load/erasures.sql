{#
    Keys whose personal data was erased stay in a table of their own, by hash, so that no later load
    brings the data back. Until the first erasure the table does not exist, and none of this costs anything.
#}

{% macro vault_erasures() %}
    {{ return(vault_relation('vault_ledger').replace_path(identifier='vault_erasures')) }}
{% endmacro %}

{# A condition on rows with these keys, given as [hub table, hash key column] pairs. #}
{% macro vault_is_erased(keys) %}
    {% if not keys or (flags.WHICH != 'run-operation' and not vault_is_loading()) or not load_relation(vault_erasures()) %}
        {{ return('false') }}
    {% endif %}
    {% set tests = [] %}
    {% for hub, column in keys %}
        {% do tests.append(
            vault_hash_text(vault_quote(column)) ~ ' in (select erased_key from ' ~ vault_erasures() ~ ' where hub = ' ~ vault_text(hub) ~ ')'
        ) %}
    {% endfor %}
    {{ return('(' ~ tests | join(' or ') ~ ')') }}
{% endmacro %}

{# Blanks the personal columns of erased keys in a satellite, a cached stage, an error table or a copy of one. Returns how many rows. #}
{% macro vault_scrub(name, copy=none) %}
    {% set facts, relation, counts = vault_facts(name), copy or vault_relation(name), [] %}
    {% if not facts.get('scrubs') or not load_relation(vault_erasures()) %}{{ return(0) }}{% endif %}
    {% set key = vault_primary_key(name) %}
    {% for scrub in facts.scrubs %}
        {% set blanks, has_data = [], [] %}
        {% for column in scrub.columns %}
            {% do blanks.append(vault_quote(column) ~ ' = null') %}
            {% do has_data.append('holder.' ~ vault_quote(column) ~ ' is not null') %}
        {% endfor %}
        {% if 'hashdiff' in scrub %}
            {# The old hash would let a guess at the data be confirmed. #}
            {% do blanks.append(vault_quote(scrub.hashdiff) ~ ' = ' ~ vault_digest("'erased'")) %}
        {% endif %}
        {% set erased %}
            select distinct {{ vault_quoted(key, 'holder.') }} from {{ relation }} as holder
            {% if facts.kind == 'errors' %}
            semi join {{ vault_erasures() }} as erasure on instr(holder.key_hashes, erasure.erased_key) > 0
            {% elif 'link' in scrub %}
            semi join (select * from {{ vault_relation(scrub.link) }} where {{ vault_is_erased(scrub.owners) }}) as link using ({{ vault_quote(key[0]) }})
            {% endif %}
            where ({{ has_data | join(' or ') }}){{ ' and ' ~ vault_is_erased(scrub.owners) if 'owners' in scrub and 'link' not in scrub }}
        {% endset %}
        {% do counts.append(vault_count(erased)) %}
        {% do vault_execute(
            'merge into ' ~ relation ~ ' as stored using (' ~ erased ~ ') as change on ' ~ vault_same_key(key)
            ~ ' when matched then update set ' ~ blanks | join(', ')
        ) if counts[-1] %}
    {% endfor %}
    {{ return(counts | max) }}
{% endmacro %}
