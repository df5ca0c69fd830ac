{#  Keys whose personal data was erased stay in a table of their own, by hash, so that no later load
    brings the data back. Until the first erasure the table does not exist, and none of this costs anything. #}

{% macro vault_erasures() %}
    {{ return(vault_relation('vault_ledger').replace_path(identifier='vault_erasures')) }}
{% endmacro %}

{# A condition on rows whose owners are given as {hash key column: hub}; none if no row can have been erased. #}
{% macro vault_is_erased(owners, prefix='') %}
    {% if not owners or not vault_find(vault_erasures()) %}{{ return(none) }}{% endif %}
    {% set tests = [] %}
    {% for column, hub in owners.items() %}
        {% do tests.append(
            vault_hash_text(vault_name(prefix ~ column)) ~ ' in (select erased_key from ' ~ vault_erasures() ~ ' where hub = ' ~ vault_text(hub) ~ ')'
        ) %}
    {% endfor %}
    {{ return('(' ~ tests | join(' or ') ~ ')') }}
{% endmacro %}

{# Blanks the personal columns of erased keys in a satellite, a cached stage, an error table or a copy of one. Returns how many rows. #}
{% macro vault_scrub(table, relation) %}
    {% if not table.scrubs or not vault_find(vault_erasures()) %}{{ return(0) }}{% endif %}
    {% set counts = [] %}
    {% for scrub in table.scrubs %}
        {# The old hash would let a guess at the data be confirmed. #}
        {% set blanks = vault_each('{} = null', scrub.columns, ', ') ~ (', ' ~ table.hashdiff ~ ' = ' ~ vault_digest("'erased'") if table.kind == 'satellite' else '') %}
        {% set erased %}
            select distinct {{ vault_names(table.primary_key, 'holder.') }} from {{ relation }} as holder
            {% if table.kind == 'errors' %}
            semi join {{ vault_erasures() }} as erasure on instr(holder.key_hashes, erasure.erased_key) > 0
            {% elif table.link %}
            semi join (select * from {{ vault_relation(table.link.table) }} where {{ vault_is_erased(scrub.owners) }}) as link using ({{ vault_names(table.key) }})
            {% endif %}
            where ({{ vault_each('holder.{} is not null', scrub.columns, ' or ') }}){{ ' and ' ~ vault_is_erased(scrub.owners) if scrub.owners and not table.link }}
        {% endset %}
        {% do counts.append(vault_count(erased)) %}
        {% do vault_execute(
            'merge into ' ~ relation ~ ' as stored using (' ~ erased ~ ') as change on ' ~ vault_same_key(table.primary_key)
            ~ ' when matched then update set ' ~ blanks
        ) if counts[-1] %}
    {% endfor %}
    {{ return(counts | max) }}
{% endmacro %}
