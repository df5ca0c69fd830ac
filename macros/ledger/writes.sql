{#  How far back each write reached, so that PITs and bridges redo only what follows. `born` tells one life
    of a table from another, and `writes` has notes of the form [its number, the earliest date that it may have changed]. #}

{#  A note that reaches further back replaces the others. The clock numbers them, so the number of
    a note that was seen but never stored is not used again. #}
{% macro vault_note_write(state, since, clock) %}
    {% set before, writes = state.get('writes', []), [] %}
    {% for note in before if note[1] < since %}{% do writes.append(note) %}{% endfor %}
    {% do writes.append([[before[-1][0] + 1 if before else 1, clock] | max, since]) %}
    {% do state.update(writes=[[writes[1][0], writes[0][1]]] + writes[2:] if writes | length > 30 else writes) %}
    {% do state.setdefault('born', clock) %}
{% endmacro %}

{% macro vault_last_write(state) %}
    {{ return([state.born, state.writes[-1][0]] if state.get('writes') else none) }}
{% endmacro %}

{# The earliest date that a table may have changed since its write `seen`; none if it has not changed. #}
{% macro vault_changed_since(state, seen) %}
    {% set last = vault_last_write(state) %}
    {% if not last or not seen or seen[0] != last[0] or seen[1] > last[1] %}{{ return(vault_start_of_time()) }}{% endif %}
    {% for note in state.writes if note[0] > seen[1] %}{{ return(note[1]) }}{% endfor %}
    {{ return(none) }}
{% endmacro %}
