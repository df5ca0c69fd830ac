{#  A satellite of a link's effectivity may be younger than the link, and the source may have lost the link's first sightings since.
    Those relationships would never open, and so drop out of facts and bridges. #}
{% macro default__vault_step_inherited(table, load, rows) %}
    {% if load.inherits %}
        {% set key, columns, values = table.key[0], vault_delivered_columns(table, load), {table.is_deleted: 'false', '_vault_key': vault_null('string'), '_vault_hashes': "''"} %}
        {% for column in columns if column.startswith('_is_') %}{% do values.update({column: 'true' if column == '_is_new' else 'false'}) %}{% endfor %}
        {% do values.update({table.load_sequence: vault_sentinel(table.types[table.load_sequence])}) if table.is_sequenced %}
-- A relationship whose first row has left the source opens when the link first saw it.
inherited as (
    select {{ vault_select(columns) }} from {{ rows }}
    union all
    select {{ vault_select(columns, values) }}
    from {{ ref(table.link.table) }} as link
    anti join {{ rows }} on {{ vault_same_key([key, table.load_date], 'link', rows) }}
    where {{ key }} <> {{ vault_zero_key() }}
)
    {% endif %}
{% endmacro %}
