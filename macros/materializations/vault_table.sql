{#  Loads a vault table. The table is created empty and then filled, so the first load and all later ones
    are the same statement. --full-refresh never drops history, and --empty only creates or widens the table. #}
{% materialization vault_table, default %}
    {% do vault_ledger() %}
    {% do vault_run_hooks(pre_hooks, [false, true]) %}
    {# A hook may have brought rows. #}
    {% for page in ('scans', 'sources', 'newest', 'row_counts', 'relations', 'surveys') if pre_hooks %}{% do vault_cache(page).clear() %}{% endfor %}

    {% set table = vault_table(model.name) %}
    {% set existing = vault_find(table.relation) %}
    {% do vault_own_clone(existing) if existing and existing.is_view %}
    {% if vault_take_over(table) %}
        {% do vault_report('dry run') %}
    {% elif vault_is_dry_run() %}
        {% set stored = vault_inspect(table) %}
        {% do vault_shape_table(table, stored, stored.state) %}
        {% do vault_report('dry run') %}
    {% else %}
        {% do vault_load(table) %}
    {% endif %}

    {% do vault_run_hooks(post_hooks, [true, false]) %}
    {% do vault_scan_ahead(vault_meta()) if table.kind == 'stage' and not vault_is_dry_run() and not vault_is_left_out(table.feed) %}
    {{ return({'relations': [this.incorporate(type='table')]}) }}
{% endmaterialization %}

{% macro vault_load(table) %}
    {% set stored, load = vault_prepare_snapshots(table) if table.definition else vault_prepare_deliveries(table) %}
    {% do vault_fail(load.refusal) if load.refusal %}
    {% set privacy = vault_privacy(table, stored.state.get('privacy')) %}
    {% do load.state.update({'target': vault_target(), 'privacy': privacy} if privacy else {'target': vault_target()}) %}
    {% do load.state.update(stamp=table.stamp) if table.kind == 'stage' and not vault_is_left_out(table.feed) %}
    {% do load.state.update(rehashes=vault_rehash_marks()) if table.is_hashed and vault_rehash_marks() %}
    {% do vault_shape_table(table, stored, load.state) %}
    {% if vault_link_is_behind(table, load) %}
        {% do exceptions.warn(table.name ~ ' was not loaded: it needs ' ~ table.link.table ~ ' to be up to date. Run them together.') %}
        {{ return(vault_report('waiting')) }}
    {% elif load.action == 'skip' %}
        {% do vault_report('nothing new') %}
    {% else %}
        {% do vault_warn_of_keyless_rows(table, load) %}
        {% do vault_choose_shortcuts(table, stored, load) if table.key %}
        {% do vault_require_unmasked(table) %}
        {% do vault_store_entries(vault_cache('waiting')) if load.is_long %}
        {% do adapter.dispatch('vault_step_write')(table, load) %}
        {% do vault_note_unproven_rows(table, load) if table.key and 'within_hubs' in load.state %}
        {% do vault_scrub(table, table.relation) if table.kind == 'stage' %}
        {% do vault_optimize(table.relation) if vault_on_databricks() %}
    {% endif %}
    {% if load.action != 'skip' or not stored.trusted or load.state != stored.state or stored.state.format != vault_ledger_format() %}
        {% do vault_remember(table, load) if not table.definition %}
        {# Only its entry says which repeats a satellite has read, so that is stored before the model reports success. #}
        {% do vault_record(table, stored, load.state, none if load.action == 'skip' else load.rewritten_from, at_once=((table.history or table.payload) and table.key and load.action != 'skip') or load.corrects, inserted=0 if load.action == 'skip' and stored.trusted and table.kind != 'errors' else load.get('inserted')) %}
    {% endif %}
    {% do vault_cache('loaded').update({table.name: true}) %}
{% endmacro %}

{% macro vault_prepare_deliveries(table) %}
    {% set stored, options = vault_inspect(table), vault_options(table) %}
    {% do stored.update(has_former_hashes=vault_has_missed_rehash(table, stored)) %}
    {% do vault_watch_edited_feeds(table, stored.state) %}
    {% set scans = vault_scan(table, stored) %}
    {% set load = vault_decide(table, stored, scans, options) %}
    {% set unsteady = [] if load.refusal else vault_unsteady_feeds(table, load) %}
    {% for name in unsteady %}{% do scans.pop(name) %}{% endfor %}
    {% set load = vault_decide(table, stored, scans, options) if unsteady else load %}
    {% if load.late and stored.trusted and not table.rereads_later_rows %}
        {# The ledger knows the latest date that was read. If the table's own rows end before it, an insert may do. #}
        {% set load = vault_decide(table, dict(stored, newest=vault_newest_row(table, stored)), scans, options) %}
    {% endif %}
    {{ return([stored, load]) }}
{% endmacro %}

{% macro vault_prepare_snapshots(table) %}
    {% set inputs = vault_scan_inputs(table) %}
    {% set stored = vault_inspect(table) %}
    {% set since = vault_outdated_since(table, stored, inputs, vault_is_told_to_rebuild()) %}
    {% set load = vault_decide_snapshots(table, stored, inputs, since, vault_scan_start(table, stored, since), vault_now()) %}
    {% do vault_choose_stand_in(table, stored, inputs, load) if table.first_link and load.action == 'replace' %}
    {# Cached marts go by this note. #}
    {% do vault_note_write(load.state, vault_start_of_time(), vault_clock()) if load.state and (load.action != 'skip' or 'writes' not in load.state) %}
    {{ return([stored, load]) }}
{% endmacro %}

{% macro vault_run_hooks(hooks, order) %}
    {% for inside_transaction in order if hooks %}
        {% do run_hooks(hooks, inside_transaction=inside_transaction) %}
        {% do vault_commit() %}
    {% endfor %}
{% endmacro %}
