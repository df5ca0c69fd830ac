{#  A model says what is delivered, and the steps here know history. A step is a macro `vault_step_<name>(table, load, rows)`
    that writes CTEs, of which the last has the step's name. `rows` names the CTE before it. A step that this load does not
    need writes nothing. `table` is a `vault_table`, and `load` what `vault_decide` has answered.

    These working columns travel with the rows:
        _vault_key, _vault_hashes    the business key as text, for messages; the row's hash keys, for an error table
        _vault_link_<column>         a column of a satellite's link
        _is_correction, _is_next_part    its moment has lost rows: it replaces the stored ones; it adds to them
        _is_old                      it was read before an edit of the model
        _is_new, _is_stored          the row is unread; it comes from the table itself
        _is_bad, _is_set_aside       its stage has rejected it; it shows that its key was there, but is not loaded
        _is_tentative                it is a tombstone that gives way to a live row of the same moment
        _is_opening                  it opens a relationship #}

{# Adds steps to a `chain` of {ctes, rows}. The steps of one mapping get it as a fourth argument, and its label before their names. #}
{% macro vault_add_steps(chain, steps, table, load, mapping=none) %}
    {% set dispatcher = adapter %}{# dbt's parser takes only a constant name in `adapter.dispatch` itself #}
    {% for step in steps %}
        {% set write = dispatcher.dispatch('vault_step_' ~ step) %}
        {% set sql = (write(table, load, chain.rows, mapping) if mapping else write(table, load, chain.rows)) | trim %}
        {% do vault_add_cte(chain, (mapping.label ~ '_' if mapping else '') ~ step, vault_tidy(sql)) if sql %}
    {% endfor %}
{% endmacro %}

{% macro vault_add_cte(chain, name, sql) %}
    {% do chain.ctes.append(sql) %}
    {% do chain.update(rows=name) %}
{% endmacro %}

{% macro vault_with(ctes, selects) %}
    {{ return('with\n\n' ~ ctes | join(',\n\n') ~ '\n\n' ~ selects | join('\n\nunion all\n\n')) }}
{% endmacro %}

{% macro vault_final_select(columns, values, rows) %}
    {{ return(vault_tidy('select ' ~ vault_select(columns, values).replace('\n    ', '\n') ~ '\nfrom ' ~ rows)) }}
{% endmacro %}

{% macro vault_model_sql() %}
    {{ return(compiled_code.replace('\r\n', '\n') | trim) }}
{% endmacro %}

{#  The model's selects, each ready to stand in a CTE. They are taken apart, not filtered, because an engine
    opens every stage that a statement names: an idle one would cost time, and a broken one hold up the others. #}
{% macro vault_model_selects(count) %}
    {% set selects = [] %}
    {% for select in vault_model_sql().split('\nunion all\n') %}{% do selects.append('    ' ~ vault_indent(select | trim, 4)) %}{% endfor %}
    {% if selects | length != count %}
        {% do vault_fail(model.name ~ ' must have ' ~ count ~ ' selects, with `union all` on a line of its own between them. Check its template.') %}
    {% endif %}
    {{ return(selects) }}
{% endmacro %}

{# The chain of a load, from the model's selects to the rows to write. It is empty if no feed has rows to read. #}
{% macro vault_chain(table, load) %}
    {% set chain, branches, selects = {'ctes': [], 'rows': none}, [], vault_model_selects(table.mappings | length or 1) %}
    {% for mapping in table.mappings %}
        {% set read = load.feeds[vault_meta(mapping.stage).feed] %}
        {% if read.reads or read.reads_undated or (load.inherits and not read.is_left_out) %}
            {% do vault_add_cte(chain, mapping.label ~ '_mapped', mapping.label ~ '_mapped as (\n' ~ selects[loop.index0] ~ '\n)') %}
            {% do vault_add_steps(chain, ['changed_moments', 'unread', 'blanked'] + mapping.get('steps', []) | list, table, load, mapping) %}
            {% do branches.append({'mapping': mapping, 'rows': chain.rows}) %}
        {% endif %}
    {% endfor %}
    {% if branches %}
        {% do chain.update(rows=branches) %}
        {% do vault_add_steps(chain, ['delivered'] + vault_chosen_steps(table, load), table, load) %}
    {% endif %}
    {{ return(chain) }}
{% endmacro %}

{# The first rows of each group. Not QUALIFY, which Spark 4.2 fails to analyse in some MERGEs. #}
{% macro vault_first_rows(rows, group, order, place, ranking='row_number') %}
    select * from (
        select *, {{ ranking }}() over (partition by {{ group }} order by {{ order }}) as _vault_{{ place }}
        from {{ rows }}
    ) as placed
    where _vault_{{ place }} = 1
{% endmacro %}

{# Spares the stored rows a shuffle. A large delivery is left to the optimiser. #}
{% macro vault_broadcast(load, rows, most_rows=500000) %}
    {{ return('/*+ broadcast(' ~ rows ~ ') */ ' if load.rows <= most_rows else '') }}
{% endmacro %}

{#  Stored rows, cut down to the keys of a small delivery. A few more would do no harm, so Spark compares short hashes
    of binary keys. More of those fit into a broadcast, and they cost no file skipping: Delta has none for binary columns. #}
{% macro vault_stored_rows(load, columns, relation, delivered, key, is_hash) %}
    {% if load.narrows and is_hash and vault_settings().recipe.storage == 'binary' and vault_on_databricks() %}
    select {{ vault_broadcast(load, 'short_keys', 2000000) }}{{ columns }}
    from {{ relation }} as stored
    semi join (select xxhash64({{ vault_names(key) }}) as _vault_short_key from {{ delivered }}) as short_keys
        on _vault_short_key = xxhash64({{ vault_names(key, 'stored.') }})
    {% else %}
    select {{ vault_broadcast(load, delivered) if load.narrows }}{{ columns }}
    from {{ relation }} as stored
    {{ 'semi join ' ~ delivered ~ ' on ' ~ vault_same_parts(key, 'stored', delivered) if load.narrows }}
    {% endif %}
{% endmacro %}

{# A filter that holds for every row, or else stops the statement before it has written anything. #}
{% macro vault_assert(condition, message) %}
    {{ return(vault_indent(vault_case([[condition, vault_sql('fail', message)]], 'true'), 4)) }}
{% endmacro %}

{% macro vault_key_message(table, message, key, values=[]) %}
    {{ return(vault_message(table.name ~ ': key {} ' ~ message, [key] + values)) }}
{% endmacro %}
