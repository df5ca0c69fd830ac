{#  Delta's log says whether a table has changed, and whether rows were only added. That spares a scan, or the hashing of
    old rows. Everything here is a shortcut: without it, a scan gives the same slices. #}

{#  A stage's source as it is now, or none if it is no Delta table. Ask before the scan, so that a commit in between is looked at
    again by the next run. Its `definition` stands for the table's id, and for how the stage and its `sql` read it. #}
{% macro vault_delta_source(stage, relation, sql=none) %}
    {% set existing = vault_find(relation) if vault_on_databricks() and vault_takes_shortcut() and not vault_var_feeds('vault_reread', [stage.feed]) else none %}
    {% set detail = vault_delta_detail(existing) if existing and existing.is_table and existing.is_delta else none %}
    {{ return({'relation': existing, 'detail': detail, 'definition': vault_checksum([detail.id, vault_meta(), sql])} if detail else none) }}
{% endmacro %}

{# The table's `id`, its `bytes`, a `stamp` that each commit changes, and the `retention` in microseconds beyond which Delta refuses to read its history. #}
{% macro vault_delta_detail(relation) %}
    {% set row = run_query('describe detail ' ~ relation).rows[0] %}
    {% set given = modules.re.findall('deletedfileretentionduration[^a-z0-9]+(?:interval )?([0-9]+) *(second|minute|hour|day|week)', row['properties'] | string | lower) %}
    {% set count, unit = given[0] if given else [1, 'week'] %}
    {{ return({
        'id': row['id'], 'bytes': row['sizeInBytes'] | int, 'stamp': [row['lastModified'], row['numFiles'], row['sizeInBytes']] | join(' '),
        'retention': (count | int) * {'second': 1, 'minute': 60, 'hour': 3600, 'day': 86400, 'week': 604800}[unit] * 1000000,
    } if row['format'] == 'delta' else none) }}
{% endmacro %}

{# Whether the sources of these stages are Delta tables, and have had no commit since this run scanned them. #}
{% macro vault_are_unchanged(stages) %}
    {% for stage in stages %}
        {% set source = vault_cache('sources').get(stage) %}
        {% if not source or vault_delta_detail(source.relation) != source.detail %}{{ return(false) }}{% endif %}
    {% endfor %}
    {{ return(true) }}
{% endmacro %}

{#  How a source has changed since a table's `progress`: `unchanged`, `appended` or `unknown`; and what the ledger is to keep of it.
    The count of rows shows that no operation has taken slices out of the ledger since. #}
{% macro vault_delta_change(source, progress) %}
    {% set seen = progress.get('delta') or {} %}
    {% set is_comparable = seen.get('definition') == source.definition and seen.rows == progress.slices | map(attribute='rows') | sum %}
    {% if is_comparable and seen.stamp == source.detail.stamp %}{{ return(['unchanged', seen]) }}{% endif %}
    {# A small table is scanned sooner than its history is listed. #}
    {% if not vault_takes_shortcut(source.detail.bytes >= 16000000) %}{{ return(['unknown', {'definition': source.definition, 'stamp': source.detail.stamp}]) }}{% endif %}
    {% set is_comparable = is_comparable and 'version' in seen %}
    {% set commits = source.get('commits') or source.setdefault('commits', vault_delta_commits(source.relation)) %}
    {% set later = commits | selectattr('version', 'gt', seen.version) | list if is_comparable else [] %}
    {% set is_appended = is_comparable and later | length == commits[0].version - seen.version and not later | rejectattr('keeps_rows') | list %}
    {{ return(['appended' if is_appended else 'unknown', {'definition': source.definition, 'stamp': source.detail.stamp, 'version': commits[0].version}]) }}
{% endmacro %}

{# The latest commits, newest first. #}
{% macro vault_delta_commits(relation, count=100) %}
    {% set commits = [] %}
    {% for row in run_query('describe history ' ~ relation ~ ' limit ' ~ count).rows %}
        {% set operation, how = row['operation'], row['operationParameters'] | string %}
        {% set appends = operation in ('WRITE', 'STREAMING UPDATE') and modules.re.search('(?i)mode[^a-z]+append', how) and 'overwrite' not in how | lower %}
        {% do commits.append({
            'version': row['version'] | int, 'at': vault_micros(row['timestamp']),
            'keeps_rows': appends or operation in ('COPY INTO', 'OPTIMIZE', 'VACUUM START', 'VACUUM END', 'SET TBLPROPERTIES', 'COMPUTE STATS'),
        }) %}
    {% endfor %}
    {{ return(commits) }}
{% endmacro %}
