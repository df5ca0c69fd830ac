{#  A table may have rows and no ledger entry: the ledger was lost, or another tool has filled the table. Nothing then says whether the
    source still has all that was read. A feed's `doubted_until` is the table's newest row, and stays until the feed has been read once. #}

{% macro vault_note_doubts(table, stored, state) %}
    {% for name in (table.feeds | list if table.history and 'feeds' not in stored.state and not stored.is_blank and stored.newest is not none else []) %}
        {% do state.setdefault('feeds', {}).setdefault(name, {}).update(doubted_until=stored.newest) %}
    {% endfor %}
{% endmacro %}

{#  Stored rows that are older than all that the sources hold show a purge. What is left of a purged snapshot or set looks like a
    change, so this returns the load dates up to which a load must find none: `deletes_until` and `versions_until`. #}
{% macro vault_decide_doubts(table, stored, state, feeds, options) %}
    {% set doubts, firsts = {}, [] %}
    {% for read in feeds.values() %}{% do firsts.extend(read.get('slices', []) | map(attribute='from')) %}{% endfor %}
    {% for name, read in feeds.items() if 'doubted_until' in state.feeds[name] and not read.is_left_out %}
        {% set until = state.feeds[name].pop('doubted_until') %}
        {% if table.feeds[name].date %}
            {% set first = vault_earliest(firsts + [until + 1]) %}
            {% do state.feeds[name].update(purged_until=first - 1) if stored.get('oldest') is not none and stored.oldest < first %}
            {% do doubts.update(feed=name) %}
            {% do doubts.update(deletes_until=until) if table.follows_snapshots and name not in options.accept_deletes %}
            {% if (table.is_multi_active or table.deduplicates) and read.slices and not read.overrules and name not in options.accept_gaps %}
                {% do doubts.update(versions_until=[until, read.slices[0].to] | min) %}
            {% endif %}
        {% endif %}
    {% endfor %}
    {{ return(doubts) }}
{% endmacro %}
