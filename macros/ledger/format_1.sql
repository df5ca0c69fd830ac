{# Reads ledger entries of format 1. Each is written again in today's format by its table's next load. #}

{# Its slices have no checksum of their contents, so those of the next scan are the starting point. #}
{% macro vault_read_format_1_slices(state) %}
    {% for progress in state.get('feeds', {}).values() if 'periods' in progress %}
        {% do progress.update(slices=progress.pop('periods')) %}
        {% for slice in progress.slices if slice.whole %}{% do slice.update(lost=true) %}{% endfor %}
    {% endfor %}
{% endmacro %}

{#  Format 1 kept SHA-256 digests of how Python wrote a value. Where today's model gives the same digest, its words take
    the digest's place. Where it does not, the digest stays, and so counts as the change that it is. #}
{% macro vault_replace_format_1_digests(table, stored) %}
    {% set state, digests, pairs = stored.state, [], [] %}
    {% for name, progress in state.get('feeds', {}).items() if name in table.feeds and 'mapping' in progress %}
        {% set origins = table.feeds[name].origins %}
        {% set written = (origins[0] or 'None') if table.kind == 'stage' else origins | map('string') | sort(case_sensitive=true) | list | string %}
        {% do progress.update(origins=progress.pop('mapping') or origins) %}
        {% do digests.append([progress, 'origins', written, origins]) %}
    {% endfor %}
    {% for value in table.get('ghost', {}).values() %}{% do pairs.append('(' ~ ([value[0], value[1:] | join] | string)[1:-1] ~ ')') %}{% endfor %}
    {% do digests.append([state, 'ghost', '[' ~ pairs | join(', ') ~ ']', vault_ghost_words(table)]) if table.ghost %}

    {% set questions = ['0 as answer'] %}
    {% if state.get('hashing') and table.hashing and state.get('columns') == table.ids %}
        {% set key = vault_names(table.key) %}
        {% set questions = ['(select count(*) from ' ~ stored.relation ~ ' where ' ~ key ~ ' not in (' ~ vault_zero_key() ~ ', ' ~ vault_hash_key(table.hashes[0].parts, table.separator, table.width) ~ ')) as answer'] %}
    {% endif %}
    {% for digest in digests %}{% do questions.append(vault_sql('sha256', vault_text(digest[2])) ~ ' as answer_' ~ loop.index) %}{% endfor %}
    {% set answers = run_query('select ' ~ questions | join(', '))[0] %}
    {% do state.update(hashing=table.get('hashing') if state.get('hashing') and not answers[0] | int else none) %}
    {% for holder, field, written, words in digests %}
        {% do holder.update({field: words}) if holder.get(field) == answers[loop.index][:8] %}
    {% endfor %}
{% endmacro %}
