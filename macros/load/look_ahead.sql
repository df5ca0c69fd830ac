{#
    A stage asks the warehouse, once, what the tables that it feeds are about to ask: how many rows they have,
    and which of its own rows are new. An idle table then sends no statement at all.
#}
{% macro vault_look_ahead(feed_name) %}
    {% set readers, asked, queries = vault_selected_readers().get(model.name, []), vault_memo('asked'), [] %}
    {% for name in readers if name not in asked and vault_existing(name) %}
        {% do asked.update({name: true}) %}
        {% do queries.append('select ' ~ vault_text(name) ~ ' as name, row_count from (' ~ vault_row_count(vault_relation(name)) ~ ') as counted') %}
    {% endfor %}
    {# The counts come first, as the ledger's own model is reading it meanwhile. #}
    {% for name, rows in (run_query(queries | join(' union all ')) if queries else []) %}
        {% do vault_memo('row_counts').update({name: rows | int}) %}
    {% endfor %}
    {% for name in readers[:1] %}
        {% set feed = vault_feed(feed_name, vault_relation(model.name), vault_facts(name), none) %}
        {% set progress = vault_ledger().get(name, {}).get('state', {}).get('feeds', {}).get(feed_name, {}) %}
        {% do vault_survey(feed, progress.periods if progress.get('kind') == feed.kind else []) if feed.date %}
    {% endfor %}
{% endmacro %}

{# For each stage, the tables that read it in this run. #}
{% macro vault_selected_readers() %}
    {% set memo = vault_memo('readers') %}
    {% if 'by_stage' not in memo %}
        {% set by_stage = {} %}
        {% for id in selected_resources | sort if id.startswith('model.' ~ project_name ~ '.') %}
            {% set node = graph.nodes[id] %}
            {% for feed in node.config.meta.get('vault', {}).get('feeds', {}).values() if 'stage' in feed %}
                {% do by_stage.setdefault(feed.stage, []).append(node.name) %}
            {% endfor %}
        {% endfor %}
        {% do memo.update(by_stage=by_stage) %}
    {% endif %}
    {{ return(memo.by_stage) }}
{% endmacro %}
