{# Unity Catalog's tags and masks on personal columns. #}

{# Whoever sees masked values would store, compare or back them up in place of the real ones. #}
{% macro vault_require_unmasked(table) %}
    {% do vault_require_unfiltered(table) %}
    {% set masks, seen = vault_settings().personal_data.masks, vault_cache('unmasked') %}
    {% for column in table.personal if masks and vault_on_databricks() %}
        {% set type = table.types[column] %}
        {% if type not in seen %}
            {% set sample, recipe = vault_sample(type), vault_settings().row_recipe %}
            {% do seen.update({type: run_query(
                'select 1 from (select ' ~ sample ~ ' as given, ' ~ masks[type] ~ '(' ~ sample ~ ') as shown) as probe'
                ~ ' where ' ~ vault_value_text('shown', type, recipe) ~ ' = ' ~ vault_value_text('given', type, recipe)
            ).rows | length > 0}) %}
        {% endif %}
        {% if not seen[type] %}
            {% do vault_fail('The mask ' ~ masks[type] ~ ' hides ' ~ table.name ~ '.' ~ column ~ ' from you. Run this as a principal that sees the real values.') %}
        {% endif %}
    {% endfor %}
{% endmacro %}

{# A value that a mask would change. #}
{% macro vault_sample(type) %}
    {% if type == 'variant' %}
        {{ return('parse_json(' ~ vault_text('{"name": "Some Text", "number": 4711}') ~ ')') }}
    {% elif vault_is_nested(type) %}
        {% set kind, members = vault_nested_type(type) %}
        {% set values = [] %}
        {% for _, member_type in members %}{% do values.append(vault_sample(member_type)) %}{% endfor %}
        {{ return('cast(' ~ kind ~ '(' ~ values | join(', ') ~ ') as ' ~ type ~ ')') }}
    {% endif %}
    {% set texts = {'string': 'Some Text 4711@example.org', 'binary': 'Some Bytes', 'boolean': 'true'} %}
    {% set number = '0.7' if (vault_digits(type) or [1])[0] == 0 else '7' %}
    {{ return(vault_constant('2001-02-03' if type == 'date' or type.startswith('timestamp') else texts.get(type, number), type)) }}
{% endmacro %}

{% macro vault_protect_personal_columns(table) %}
    {% set protection = vault_settings().personal_data %}
    {% do vault_refuse_second_mask(table) if table.personal and protection.tags and protection.masks %}
    {% for name in table.personal %}
        {% set column = name | replace('`', '``') %}
        {% set mask = protection.masks.get(table.types[name]) %}
        {% if protection.tags %}{% do vault_execute(alter_set_column_tags(table.relation, column, vault_escaped(protection.tags))) %}{% endif %}
        {% if mask %}{% do vault_execute(alter_set_column_mask(table.relation, column, {'function': mask}) | trim | trim(';')) %}{% endif %}
    {% endfor %}
{% endmacro %}

{#  A policy that masks by tag would give the column a second mask, and nobody could then read the table. Its owner may list
    the policies above it, but not which tags they match. #}
{% macro vault_refuse_second_mask(table) %}
    {% set names = [] if vault_var_is_true('vault_accept_policies') else vault_policies('table', table.relation) | selectattr('is_mask') | map(attribute='name') | list %}
    {% do vault_fail(
        table.name ~ ' would get both tags and masks, under the policy ' ~ names | join(', ') ~ '. If that matches one of the tags, the table '
        ~ 'cannot be read. Remove personal_data.masks and let the policy mask it. If it matches none, set the var `vault_accept_policies: true`.'
    ) if names %}
{% endmacro %}

{# The policies that may mask or filter a table, or those of a schema. Only its owner, or someone with READ METADATA or MANAGE, may ask. #}
{% macro vault_policies(kind, relation) %}
    {% set policies = [] %}
    {% if vault_on_databricks() and not relation.is_hive_metastore() and adapter.compare_dbr_version(16, 4) >= 0 %}
        {% for row in run_query('show effective policies on ' ~ kind ~ ' ' ~ relation).rows if modules.re.search('(?i)mask|filter', row[1]) %}
            {% do policies.append({'name': row[0], 'is_mask': 'mask' in row[1] | lower}) %}
        {% endfor %}
    {% endif %}
    {{ return(policies) }}
{% endmacro %}
