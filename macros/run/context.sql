{# What a macro can know of the dbt run that it is part of. #}

{#  One page of what the models of a run have found out. dbt hands every model the same `graph` object.
    It is only a cache, which may be emptied at any moment, so look a value up once and keep it. #}
{% macro vault_cache(page) %}
    {{ return(graph.setdefault('vaultdbt ' ~ vault_package() ~ ' ' ~ invocation_id, {}).setdefault(page, {})) }}
{% endmacro %}

{# Orders a model after one that only its load reads. dbt learns of it while it parses, so a unit test need not mock it. #}
{% macro vault_run_after(name) %}
    {% do ref(name) if not execute %}
    {{ return('') }}
{% endmacro %}

{% macro vault_is_dry_run() %}
    {{ return(flags.EMPTY or invocation_args_dict.get('sample')) }}
{% endmacro %}

{# Whether all that is worked out from other tables is to be written anew. #}
{% macro vault_is_told_to_rebuild() %}
    {{ return(flags.FULL_REFRESH or vault_var_is_true('vault_reread')) }}
{% endmacro %}

{# Other commands, such as compile and docs, must work on an empty warehouse. #}
{% macro vault_is_building() %}
    {{ return(execute and flags.WHICH in ('run', 'build', 'retry')) }}
{% endmacro %}

{% macro vault_now() %}
    {{ return(vault_micros(run_started_at)) }}
{% endmacro %}

{# The load date of a source table that has none of its own. #}
{% macro vault_run_date() %}
    {{ return(vault_instant(vault_now()) if execute else '') }}
{% endmacro %}

{% macro vault_clock() %}
    {{ return(vault_micros(modules.datetime.datetime.now(modules.pytz.utc))) }}
{% endmacro %}

{# Those of `feeds` that a var names. It may be true, or a source, a source.table, or a list of these. #}
{% macro vault_var_feeds(name, feeds) %}
    {% set value, known = var(name, false), {} %}
    {% if vault_is_switch(value) %}{{ return(feeds | list if value | string | lower == 'true' else []) }}{% endif %}
    {% set listed = value.split(',') | map('trim') | list if value is string else value %}
    {% for stage in vault_models('stage') %}{% do known.update({vault_meta(stage).feed: vault_meta(stage).source}) %}{% endfor %}
    {% for word in listed if word not in known and word not in known.values() | list %}
        {% do vault_fail('The var ' ~ name ~ " names '" ~ word ~ "', which is no source or source.table. The sources are " ~ known.values() | unique | join(', ') ~ '.') %}
    {% endfor %}
    {% set named = [] %}
    {% for feed in feeds if feed in listed or known[feed] in listed %}{% do named.append(feed) %}{% endfor %}
    {{ return(named) }}
{% endmacro %}

{% macro vault_var_is_true(name) %}
    {{ return(var(name, false) | string | lower == 'true') }}
{% endmacro %}

{% macro vault_is_switch(value) %}
    {{ return(value | string | lower in ('true', 'false')) }}
{% endmacro %}

{% macro vault_is_left_out(feed) %}
    {{ return(var('vault_sources', none) is not none and not vault_var_feeds('vault_sources', [feed])) }}
{% endmacro %}

{# Part of the model's transaction, where the engine has them. The `main` statement is also written to target/run. #}
{% macro vault_execute(sql, name=none, fetch=false) %}
    {% set sent = vault_with_retry(sql) if vault_on_databricks() else sql %}
    {% call statement(name, fetch_result=fetch) %}{{ sent }}{% endcall %}
    {% do write(sql) if name == 'main' and sent != sql %}
{% endmacro %}

{% macro vault_commit() %}
    {% if not vault_on_databricks() %}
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

{# Tells whether a value has changed, where the value itself is too long to keep. #}
{% macro vault_checksum(value) %}
    {{ return(local_md5(tojson(value, sort_keys=true))[:12]) }}
{% endmacro %}
