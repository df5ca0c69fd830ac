{#  How far each table has read each feed, and how many source rows it has yet to read. `problems` says for some stages why they
    cannot be read: Jinja cannot catch an error, so `vaultdbt status` finds those that `vault_feed_problem` does not foresee. #}
{% macro vault_status(as_json=false, problems={}) %}
    {% set records, problems = [], dict(problems) %}
    {% for stage in vault_models('stage') if stage not in problems %}{% do problems.update({stage: vault_feed_problem(stage)}) %}{% endfor %}
    {% for name, table in vault_tables().items() if table.key %}
        {% set stored, written_at = vault_inspect(table), vault_ledger().get(name, {}).get('written_at') %}
        {% for feed in table.feeds.values() %}
            {% set progress, unread = vault_progress(name, feed.feed), none %}
            {% set problem = problems[feed.stage] %}
            {% if feed.date and vault_existing(feed.stage) and not problem %}
                {% set known = progress if stored.trusted else {} %}
                {% set found = vault_compare_slices(vault_known_slices(feed, known), vault_scan_feed(feed, vault_relation(feed.stage), known).slices) %}
                {% set unread = found.slices | selectattr('id', 'in', found.unread) | map(attribute='rows') | sum %}
            {% endif %}
            {% do records.append({
                'table': name,
                'feed': feed.feed,
                'state': 'never loaded' if not stored.relation or 'newest' not in progress and not stored.trusted
                    else 'source broken' if problem
                    else 'will re-read' if not stored.trusted or 'reread_from' in progress
                    else 'behind' if unread else 'up to date' if unread == 0 else 'read on each run' if not feed.date else 'stage missing',
                'read_until': vault_moment(progress.newest) if 'newest' in progress else none,
                'rows_to_read': unread,
                'last_load': vault_moment(written_at)[:19] if written_at else none,
                'problem': problem,
            }) %}
        {% endfor %}
    {% endfor %}
    {% do vault_show(records, as_json, 'The model has no feeds.') %}
{% endmacro %}

{# Fails if `vault_status` would fail on this stage. #}
{% macro vault_try_feed(name) %}
    {% do vault_scan_feed(vault_feed(name), vault_relation(name), {}) if not vault_feed_problem(name) and vault_meta(name).date and vault_existing(name) %}
{% endmacro %}
