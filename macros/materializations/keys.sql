{# Primary, unique and foreign keys in Unity Catalog. #}

{#  Each key as [its definition, the stamp of its parent's primary key]. A foreign key dies with that
    primary key, and a new stamp is how its table finds out. #}
{% macro vault_wanted_keys(table) %}
    {% set keys, parents = {}, table.get('foreign_keys', {}) %}
    {% set rely = ' rely' if table.rely else '' %}
    {% for key in model.constraints if not this.is_hive_metastore() %}
        {% set columns = ' (' ~ vault_quoted(key.columns) ~ ')' %}
        {% if key.type == 'primary_key' %}
            {% do keys.update({key.name: ['primary key' ~ columns ~ rely, none]}) %}
        {% elif key.type == 'unique' and vault_var_is_true('vault_unique_constraints') %}
            {% do keys.update({key.name: ['unique' ~ columns ~ rely, none]}) %}
        {% elif key.type == 'foreign_key' %}
            {% set parent = parents[key.name] %}
            {% set stamp = vault_state(parent).get('key_stamp') %}
            {% if stamp and vault_existing(parent) %}
                {% set target_key = vault_relation(parent) ~ ' (' ~ vault_quoted(key.to_columns) ~ ')' %}
                {% do keys.update({key.name: ['foreign key' ~ columns ~ ' references ' ~ target_key ~ rely, stamp]}) %}
            {% endif %}
        {% endif %}
    {% endfor %}
    {{ return(keys) }}
{% endmacro %}

{# Returns the keys that remain. Those that someone else added are left alone. #}
{% macro vault_drop_changed_keys(relation, wanted, applied) %}
    {% set present = {} %}
    {% for row in run_query(
        'select constraint_name, constraint_type from ' ~ vault_quote(relation.database) ~ '.information_schema.table_constraints'
        ~ ' where table_schema = ' ~ vault_text(relation.schema | lower) ~ ' and table_name = ' ~ vault_text(relation.identifier | lower)
    ).rows %}{% do present.update({row[0] | lower: row[1]}) %}{% endfor %}
    {% for name in applied if name in present and applied[name] != wanted.get(name) %}
        {% do vault_execute('alter table ' ~ relation ~ ' drop constraint if exists ' ~ name ~ (' cascade' if present.pop(name) == 'PRIMARY KEY' else '')) %}
    {% endfor %}
    {{ return(present) }}
{% endmacro %}

{% macro vault_apply_keys(table, wanted, applied, is_new, state) %}
    {% set relation = table.relation %}
    {% set present = {} if is_new else vault_drop_changed_keys(relation, wanted, applied) %}
    {% for name in wanted if name not in present %}
        {% set definition = wanted[name][0] %}
        {% set is_primary = definition.startswith('primary key') %}
        {% if not (is_primary and 'PRIMARY KEY' in present.values()) %}
            {# A primary key needs NOT NULL columns, which a table that another tool built may lack. #}
            {% for column in table.primary_key if is_primary and not is_new %}{% do vault_execute('alter table ' ~ relation ~ ' alter column ' ~ vault_quote(column) ~ ' set not null') %}{% endfor %}
            {% do vault_execute('alter table ' ~ relation ~ ' add constraint ' ~ name ~ ' ' ~ definition) %}
            {% do state.pop('key_stamp', none) if is_primary %}
        {% endif %}
    {% endfor %}
    {% do state.update(key_stamp=state.get('key_stamp') or invocation_id[:8]) %}
{% endmacro %}
