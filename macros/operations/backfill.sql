{#  Has the next load of each table apply today's model to what a source table still holds, from a date on. What changes is
    replaced, as by a correction. Without `confirm` it only lists the tables. #}
{% macro vault_backfill(feed, since=none, confirm=false, as_json=false) %}
    {% set start, records = vault_given_moment(since) if since else vault_start_of_time(), [] %}
    {% do vault_stage_of(feed) %}
    {% for table in vault_tables().values() if feed in table.feeds and (table.kind == 'stage' or table.history or table.payload) %}
        {% set stored = vault_inspect(table) %}
        {% if not stored.is_blank %}
            {% if confirm %}
                {% do vault_catch_up(table, stored) %}
                {% do vault_note_doubts(table, stored, stored.state) %}
                {% set progress = stored.state.setdefault('feeds', {}).setdefault(feed, {}) %}
                {% do progress.update(backfill_from=vault_earliest([start, progress.get('backfill_from')])) %}
                {% do vault_record_repair(table, stored, none) %}
            {% endif %}
            {% do records.append({'table': table.name, 'from': vault_moment(start) if since else 'the beginning'}) %}
        {% endif %}
    {% endfor %}
    {% do vault_show(records, as_json, 'No table holds columns of ' ~ feed ~ ' yet.') %}
    {% do log('The next `dbt run` does it.' if confirm else 'Nothing was changed. Add `confirm: true` to do it.', info=true) if records and not as_json %}
{% endmacro %}
