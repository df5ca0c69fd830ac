{# Living with what Databricks does to a table in the background. #}

{#  Predictive optimization rewrites files at any time, and a statement that has read them then fails with nothing written.
    Jinja cannot catch that, so where it is on, a write goes as a script that sends it once more. A very long one goes alone. #}
{% macro vault_with_retry(sql) %}
    {% set written = modules.re.match('(?:insert into|insert overwrite|merge into|delete from|update|optimize) (`[^`]+`[.]`[^`]+`)[.]', sql) %}
    {% if not written or sql | length > vault_statement_size() or not vault_may_clash(written.group(1)) %}{{ return(sql) }}{% endif %}
    {{ return("begin\n-- This state is Delta's for a clash with another writer.\ndeclare exit handler for sqlstate '2D521'\n" ~ sql ~ '\n;\n\n' ~ sql ~ '\n;\nend') }}
{% endmacro %}

{# Scripts came with Databricks Runtime 16.3. #}
{% macro vault_may_clash(schema) %}
    {% set cache = vault_cache('optimized_schemas') %}
    {% if var('vault_retry', true) | string | lower == 'false' or adapter.compare_dbr_version(16, 3) < 0 %}{{ return(false) }}{% endif %}
    {% set known = cache.get(schema) %}
    {% if known is not none %}{{ return(known) }}{% endif %}
    {% set settings = {} %}
    {% for row in run_query('describe schema extended ' ~ schema).rows %}{% do settings.update({row[0] | lower: row[1] | string | lower}) %}{% endfor %}
    {{ return(cache.setdefault(schema, settings.get('predictive optimization', '').startswith('enable'))) }}
{% endmacro %}

{#  As the adapter's `optimize`. Databricks can give a table liquid clustering by itself, and then keeps it in order.
    Delta refuses Z-order for a table that has or had it. #}
{% macro vault_optimize(relation) %}
    {% set switches = [config.get('skip_optimize'), var('databricks_skip_optimize', false), var('DATABRICKS_SKIP_OPTIMIZE', false)] %}
    {% set is_wanted = config.get('zorder') or config.get('liquid_clustered_by') or config.get('auto_liquid_cluster') %}
    {% if not is_wanted or 'true' in switches | map('string') | map('lower') | list %}{{ return(none) }}{% endif %}
    {% for row in (run_query('show tblproperties ' ~ relation).rows if config.get('zorder') else []) %}
        {% if row[0] in ('clusteringColumns', 'delta.feature.clustering') or [row[0], row[1] | string | lower] == ['clusterByAuto', 'true'] %}
            {{ return(log(model.name ~ ' has liquid clustering, so its zorder was left out. Use liquid_clustered_by instead.', info=true)) }}
        {% endif %}
    {% endfor %}
    {% do vault_execute(get_optimize_sql(relation) | trim) %}
{% endmacro %}
