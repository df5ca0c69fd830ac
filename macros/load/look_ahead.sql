{#
    A stage asks the warehouse, once, what the tables that it feeds are about to ask: how many rows they have,
    and which of its own rows are new. An idle table then sends no statement at all.
#}
{% macro vault_look_ahead(feed_name) %}
    {% set readers, asked, counts = vault_selected_readers().get(model.name), vault_memo('asked'), {} %}
    {% if not readers %}{{ return(none) }}{% endif %}
    {% for name in readers if name not in asked and vault_existing(name) %}
        {% do asked.update({name: true}) %}
        {# Delta answers these from its log. In a union, it would open every file. #}
        {% do counts.update({name: '(select count(*) from ' ~ vault_relation(name) ~ ') as count_' ~ loop.index}) %}
    {% endfor %}
    {% set feed = vault_feed(feed_name, vault_relation(model.name), vault_facts(readers[0]), none) %}
    {% set known = vault_known_periods(feed, vault_progress(readers[0], feed_name)) if vault_existing(readers[0]) else [] %}
    {% set answers = vault_survey(feed, known, extras=counts.values()).extras if feed.date else [] %}
    {% if counts and not answers %}{# the feed has no load date, or no row to carry them #}
        {% set answers = run_query('select ' ~ counts.values() | join(', '))[0] %}
    {% endif %}
    {% for name, rows in zip(counts, answers) %}
        {% do vault_memo('row_counts').update({name: rows | int}) %}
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
