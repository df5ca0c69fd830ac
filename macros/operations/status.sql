{# How far each table has read each feed, and how many source rows it has yet to read. #}
{% macro vault_status(as_json=false) %}
    {% set records = [] %}
    {% for name, lineage in vault_lineage().items() if lineage.feeds %}
        {% set entry = vault_ledger().get(name, {'state': {}}) %}
        {% set table = vault_inspect(name) %}
        {% for feed_name in vault_facts(name).feeds %}
            {% set progress = vault_progress(name, feed_name) %}
            {% set feed = vault_feed(feed_name, none, vault_facts(name), none) %}
            {% set unread = none %}
            {% if feed.date and vault_existing(feed.stage) %}
                {% do feed.update(relation=vault_relation(feed.stage)) %}
                {% set known = vault_known_periods(feed, progress) if table.trusted else [] %}
                {% set found = vault_compare_periods(known, vault_survey(feed, known).periods) %}
                {% set unread = found.periods | selectattr('id', 'in', found.changed) | sum(attribute='rows') %}
            {% endif %}
            {% do records.append({
                'table': name,
                'feed': feed_name,
                'state': 'never loaded' if not table.relation or 'newest' not in progress and not table.trusted
                    else 'will re-read' if not table.trusted or 'reread_from' in progress
                    else 'behind' if unread else 'up to date' if unread == 0 else 'read on each run' if not feed.date else 'stage missing',
                'read_until': vault_datetime(progress.newest) | string if 'newest' in progress else none,
                'rows_to_read': unread,
                'last_load': (vault_datetime(entry.written_at) | string)[:19] if 'written_at' in entry else none,
            }) %}
        {% endfor %}
    {% endfor %}
    {% do vault_show(records, as_json, 'The model has no feeds.') %}
{% endmacro %}
