{# Where a table's rows may lie: in the table, under a former name, and in the copies that rehashes, take-overs and the rewinds of 0.1.0 have left. #}

{# The names under which the ledger knows a table. A rename keeps `born`. #}
{% macro vault_former_names(name) %}
    {% set names, born = [], vault_state(name).get('born') %}
    {% for other, entry in vault_ledger().items() if born and other != name and entry.state.get('born') == born %}{% do names.append(other) %}{% endfor %}
    {{ return(names) }}
{% endmacro %}

{% macro vault_places(relation, former_names=[]) %}
    {% set schema, listings, places = relation.without_identifier(), vault_cache('listings'), [] %}
    {% if not adapter.check_schema_exists(relation.database, relation.schema) %}{{ return([]) }}{% endif %}
    {% set rows = listings.get(schema | string) or listings.setdefault(schema | string, run_query('show tables from ' ~ schema).rows | list) %}
    {% set own = ([relation.identifier] + former_names) | map('lower') | list %}
    {% for name in rows | map(attribute=1 if vault_on_databricks() else 0) %}
        {% do places.append(relation.replace_path(identifier=name)) if modules.re.sub('__(rewound_[0-9_]+|before_(rehash|take_over)_[0-9]+|rehashed)$', '', name | lower) in own %}
    {% endfor %}
    {{ return(places) }}
{% endmacro %}

{% macro vault_former_names_of(table) %}
    {% set names = table.former_names | list %}
    {% for name in [table.name] + names %}{% do names.extend(vault_former_names(name)) %}{% endfor %}
    {{ return(names) }}
{% endmacro %}

{% macro vault_places_of(table) %}
    {{ return(vault_places(table.relation, vault_former_names_of(table))) }}
{% endmacro %}
