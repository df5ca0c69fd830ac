{# Which tables an erasure reaches. #}

{# The names of the hub, of the hubs that `erase_follows` leads to, and of all their links. #}
{% macro vault_reached_parents(hub, tables) %}
    {% set reached = [hub.name] %}
    {% for _ in tables.values() | selectattr('erase_follows') %}
        {% for name in reached | list %}
            {% for link in tables[name].get('erase_follows', []) %}{% do reached.extend(tables[link].parents | map('first') | unique | reject('in', reached) | list) %}{% endfor %}
        {% endfor %}
    {% endfor %}
    {% set links = [] %}
    {% for link in tables.values() if link.kind == 'link' and link.parents | map('first') | select('in', reached) | list %}{% do links.append(link.name) %}{% endfor %}
    {{ return(reached + links) }}
{% endmacro %}

{#  The tables that may hold personal data of these parents, each as its `vault_privacy` with its `name` and `places`.
    The ledger knows those that have left the model. #}
{% macro vault_holders(tables, parents) %}
    {% set found, holders, now_called, marts = [], [], {}, vault_rebuilt_nodes() | selectattr('config.meta.vault.scrubs') | list %}
    {% for name, table in tables.items() %}
        {% set former = vault_former_names_of(table) %}
        {% for other in former %}{% do now_called.update({other: name}) %}{% endfor %}
        {% set privacy = vault_privacy(table, vault_entry(table).state.get('privacy')) %}
        {% do found.append(dict(privacy, name=name, places=vault_places_of(table))) if privacy %}
    {% endfor %}
    {% for name, entry in vault_ledger().items() if entry.state.get('privacy') and name not in tables and name not in now_called and name not in marts | map(attribute='name') | list %}
        {% set relation = api.Relation.create(*entry.state.privacy.place, type='table') %}
        {% do found.append(dict(entry.state.privacy, name=name, places=vault_places(relation, vault_former_names(name)))) %}
    {% endfor %}
    {% for node in marts %}
        {% do found.append(dict(vault_mart_privacy(node.name), name=node.name, places=vault_places(vault_relation(node.name)))) %}
    {% endfor %}
    {% for holder in vault_under_todays_names(found, now_called) %}
        {% set owners = [holder.parent] if holder.kind in ('satellite', 'link') else [] %}
        {% for scrub in holder.scrubs %}{% do owners.extend(scrub.owners.values()) %}{% endfor %}
        {% do holders.append(holder) if holder.kind == 'errors' or owners | select('in', parents) | list %}
    {% endfor %}
    {{ return(holders) }}
{% endmacro %}

{# The same holders, with their parents and owners under today's names. #}
{% macro vault_under_todays_names(holders, now_called) %}
    {% set renamed = [] %}
    {% for holder in holders %}
        {% set scrubs = [] %}
        {% for scrub in holder.scrubs %}
            {% set owners = {} %}
            {% for column, hub in scrub.get('owners', {}).items() %}{% do owners.update({column: now_called.get(hub, hub)}) %}{% endfor %}
            {% do scrubs.append({'columns': scrub.columns, 'owners': owners}) %}
        {% endfor %}
        {% do renamed.append(dict(holder, scrubs=scrubs, parent=now_called.get(holder.get('parent'), holder.get('parent')))) %}
    {% endfor %}
    {{ return(renamed) }}
{% endmacro %}

{% macro vault_rebuilt_nodes() %}
    {{ return(graph.nodes.values() | selectattr('package_name', 'eq', vault_node('vault_ledger').package_name) | selectattr('config.materialized', 'eq', 'vault_rebuilt') | list) }}
{% endmacro %}
