{# What the models of one dbt run know in common. #}

{# A notebook that lasts for one run. dbt hands every model the same `graph` object.
   Another thread's pre-hook can empty a page at any moment, so look a value up once and keep it. #}
{% macro vault_memo(page) %}
    {{ return(graph.setdefault('vaultdbt ' ~ invocation_id, {}).setdefault(page, {})) }}
{% endmacro %}

{% macro vault_node(name) %}
    {{ return(graph.nodes['model.' ~ project_name ~ '.' ~ name]) }}
{% endmacro %}

{# What `vaultdbt generate` says about a model. #}
{% macro vault_facts(name=none) %}
    {{ return((vault_node(name) if name else model).config.meta.vault) }}
{% endmacro %}

{% macro vault_primary_key(name) %}
    {{ return(vault_node(name).constraints[0].columns) }}
{% endmacro %}

{% macro vault_is_dry_run() %}
    {{ return(flags.EMPTY or invocation_args_dict.get('sample')) }}
{% endmacro %}

{# Only these commands may ask the warehouse what is new; compile and docs must work on an empty one. #}
{% macro vault_is_loading() %}
    {{ return(execute and flags.WHICH in ('run', 'build', 'retry') and model.resource_type == 'model' and not vault_is_dry_run()) }}
{% endmacro %}

{% macro vault_now() %}
    {{ return(vault_micros(run_started_at)) }}
{% endmacro %}

{% macro vault_clock() %}
    {{ return(vault_micros(modules.datetime.datetime.now(modules.pytz.utc))) }}
{% endmacro %}

{# Whether a var names a feed. It may be true, or a source, a source.table, or a list of these. #}
{% macro vault_var_names(name, feed) %}
    {% set value = var(name, false) %}
    {% if value is boolean or value | lower in ('true', 'false') %}
        {{ return(value | lower == 'true') }}
    {% endif %}
    {% set listed = value.split(',') | map('trim') | list if value is string else value %}
    {% set known = vault_feeds() %}
    {% for word in listed if word not in known and word not in known.values() %}
        {% do exceptions.raise_compiler_error(
            'The var ' ~ name ~ " names '" ~ word ~ "', which is no source or source.table. The sources are "
            ~ known.values() | unique | join(', ') ~ '.'
        ) %}
    {% endfor %}
    {{ return(feed in listed or known[feed] in listed) }}
{% endmacro %}

{% macro vault_is_left_out(feed) %}
    {{ return(var('vault_sources', none) is not none and not vault_var_names('vault_sources', feed)) }}
{% endmacro %}

{# Part of the model's transaction, where the engine has them. #}
{% macro vault_execute(sql, name=none) %}
    {% call statement(name) %}{{ sql }}{% endcall %}
{% endmacro %}

{% macro vault_commit() %}
    {% if target.type == 'duckdb' %}
        {% do vault_execute('select 1') %}{# dbt refuses to commit if nothing has begun #}
        {% do adapter.commit() %}
    {% endif %}
{% endmacro %}

{# What dbt prints for a model that ran no main statement. #}
{% macro vault_report(message) %}
    {% do store_raw_result('main', message=message, code='OK', rows_affected=0) %}
{% endmacro %}

{% macro vault_fail(message) %}
    {% do exceptions.raise_compiler_error(message) %}
{% endmacro %}
