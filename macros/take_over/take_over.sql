{#  Before its first write to a table that another loader has filled, a load checks the table against the model
    (checks.sql), and converts it if its shape is another (conversion.sql). Returns whether the table must be left alone. #}
{% macro vault_take_over(table) %}
    {# After a rehash, the load's own checks say which tables still hold former hashes. #}
    {% set found = none if table.rehash or (table.kind != 'satellite' and vault_rehash_marks()) else vault_foreign_table(table) %}
    {% if not found or vault_is_dry_run() %}{{ return(found is not none) }}{% endif %}
    {% if table.definition %}
        {% do vault_keep_old_table(table, found) %}
    {% else %}
        {% do vault_check_take_over(table, found) %}
        {% do vault_convert(table, found) if found.converts %}
    {% endif %}
    {{ return(false) }}
{% endmacro %}

{# Whether the hash recipe is another loader's. Stored rows then win a tie, as that loader chose among equals in its own way. #}
{% macro vault_continues_a_vault() %}
    {{ return(vault_settings().recipe.engine_text) }}
{% endmacro %}

{# datavault4dbt dates its error ghost in the year 8888, which would make every delivery a late one. #}
{% macro vault_is_not_error_ghost(date) %}
    {{ return(vault_name(date) ~ ' < ' ~ vault_constant('8888-01-01', 'timestamp') if vault_continues_a_vault() else 'true') }}
{% endmacro %}

{#  None, unless the table exists and neither the ledger nor the table itself shows that vaultdbt has loaded it. Else:
        relation
        columns      by lower-case name: its `name` as spelt, `type` and `comment`
        values       for each column of the model that the table has: the SQL that reads it
        stored_as    and its name there
        recomputes   its hashdiffs are to be worked out anew
        converts     that, or it has other names or types than a load can write #}
{% macro vault_foreign_table(table) %}
    {% if table.kind in ('stage', 'errors') or vault_entry(table).version %}{{ return(none) }}{% endif %}
    {% set relation = vault_find_table(table) %}
    {% if not relation or not relation.is_table %}{{ return(none) }}{% endif %}
    {% set columns, given = vault_stored_columns(relation), table.get('take_over', {}) %}
    {% set stored_as, values = {}, {} %}
    {% for name in table.columns %}
        {% for stored in [given.get('columns', {}).get(name, name), name, table.ids[name]] | map('lower') if stored in columns %}{% do stored_as.setdefault(name, stored) %}{% endfor %}
    {% endfor %}
    {% if vault_shows_own_load(table, columns, stored_as) %}{{ return(none) }}{% endif %}

    {% set changed = [] %}
    {% for name, stored in stored_as.items() %}
        {% set value, type = vault_quote(columns[stored].name), columns[stored].type | lower %}
        {% if name == table.date and type in ('date', 'timestamp_ntz', 'timestamp with time zone') %}
            {% set value = vault_sql('zoned_instant', value) if 'zone' in type else vault_as_instant(value, type) %}
            {% do changed.append(name) %}
        {% elif name in given.get('columns', {}) and stored != name | lower %}
            {% do changed.append(name) %}
        {% endif %}
        {% do values.update({name: value}) %}
    {% endfor %}
    {% set has_other_shape = table.member_no not in values if table.is_multi_active else table.history == 'deliveries' and table.hashdiff not in values %}
    {# A run that died after the conversion has left `is_deleted` behind. #}
    {% set recomputes = table.kind == 'satellite' and (has_other_shape or (given and table.is_deleted not in values and not table.has_own_hash)) %}
    {{ return({'relation': relation, 'columns': columns, 'values': values, 'stored_as': stored_as, 'recomputes': recomputes, 'converts': recomputes or changed}) }}
{% endmacro %}

{#  A load comments the load date's column. Without that comment, as in a copy, a table under vaultdbt's own recipe still passes for
    its own if it is a satellite with `is_deleted`, or has nothing that could be checked. #}
{% macro vault_shows_own_load(table, columns, stored_as) %}
    {% set node = vault_node(table.name) %}
    {% if node.columns[table.date or table.columns[0]].description in columns.values() | map(attribute='comment') | list %}{{ return(true) }}{% endif %}
    {% set is_commented = node.config.persist_docs.get('columns') %}
    {% if table.kind == 'satellite' %}{{ return(table.is_deleted in stored_as and not (vault_continues_a_vault() and is_commented)) }}{% endif %}
    {{ return(not (vault_continues_a_vault() or table.take_over) and (table.definition or stored_as | length < table.columns | length)) }}
{% endmacro %}

{% macro vault_stored_columns(relation) %}
    {% set columns = {} %}
    {% set place = [relation.database, relation.schema, relation.identifier] | join('.') | lower %}
    {% for name, row in vault_described('describe table ' ~ relation if vault_on_databricks() else
        "select column_name, data_type, comment from duckdb_columns() where lower(concat_ws('.', database_name, schema_name, table_name)) = " ~ vault_text(place) ~ ' order by column_index'
    ).items() %}
        {% do columns.update({name: {'name': row[0], 'type': row[1], 'comment': row[2]}}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}

{# The stored rows under the model's names, with the types that it gives them. #}
{% macro vault_foreign_rows(table, found) %}
    {% set typed = {} %}
    {% for name, value in found['values'].items() %}
        {% do typed.update({name: 'cast(' ~ value ~ ' as ' ~ vault_type(table.types[name]) ~ ')' if vault_digits(table.types[name]) else value}) %}
    {% endfor %}
    {{ return('(select ' ~ vault_select(typed, typed) ~ ' from ' ~ found.relation ~ ')') }}
{% endmacro %}
