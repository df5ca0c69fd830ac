{#  The ledger has a row for each load of each table. Rows are only appended, so loads never wait for each other.
    A row holds the table's fingerprint (see fingerprint.sql), and its `state` as JSON:
        format        of this row
        feeds         by source table, how far it was read:
            kind, slices, purged_until   see slices.sql
            summed, moments              how its rows were hashed: see planner/corrections.sql
            delta                        the last commit that was seen of a Delta source: see planner/delta_sources.sql
            newest        the latest load date that was read
            undated       how many rows had no load date
            origins       the source columns behind the keys; other ones mean reading again
            reread_from   a load date from which the next load reads again
            record_sources               all that its rows have had, by which a rewind finds them
            meanings, edited, lacks_rows, backfill_from    see planner/edits.sql
            corrected_at                 that of its cached stage, which notes when it last replaced rows
            doubted_until                see planner/lost_ledger.sql
            version, table_id            the last commit that was read of a change feed, and of which table
            columns, since               see planner/added_columns.sql, also for `compared`, `compared_since` and `ever`
        newest        no stored row is later
        reader        the table's name in `vault_rows_read`, which a rename leaves alone
        target        the ledger and the schema of the target that loaded it
        privacy       which columns an erasure blanks: see run/erasures.sql
        ghost         the values of the ghost row
        hashing       how a hub's rows were hashed, if all in one way
        rehash, rehashed_from            the mark of the last rehash, and the copy that it left
        rehashes      the marks of all hubs and links when its hashes were last known to fit theirs
        stamp         of a stage, the model that it was built from. A virtual stage has nothing else.
        columns, date, shape, key_stamp, is_clustered    what the table was last given: see materializations/shape.sql
        most_rows, summed                see fingerprint.sql
        reset_at      when the table was last repaired, or found to be other than the ledger knew it
        within_hubs, last_bound, survey_pause    see shortcuts/hub_bounds.sql
        born, writes                     see writes.sql
        definition, inputs, first, last  of a PIT, bridge or hierarchy: see planner/snapshots.sql, and shortcuts/open_links.sql
        blanked       of `vault_erasures`: see operations/erase.sql
        mart, inputs, keys               of a dimension or fact: see materializations/marts.sql #}

{% macro vault_ledger_format() %}
    {{ return(2) }}
{% endmacro %}

{# The latest entry of every table, read once a run. Whatever writes calls this first, as it also checks the known hash. #}
{% macro vault_ledger() %}
    {% set cache = vault_cache('ledger') %}
    {% if 'entries' not in cache %}
        {% set entries, rows = {}, run_query(vault_with_sample_hashes(
            'select table_name, state, version, row_count, checksum, ' ~ vault_sql('micros', 'written_at') ~ ' as micros from ' ~ vault_relation('vault_ledger')
        )).rows if vault_existing('vault_ledger') else [] %}
        {% set hashes = (rows[0] if rows | length else run_query(vault_with_sample_hashes('select 1 as one'))[0])['sample_hashes'] %}
        {% do vault_fail(
            'dbt ' ~ dbt_version ~ ' on this warehouse gives a known key the wrong hash, so nothing was written. '
            ~ 'Run `vaultdbt generate`, and check that no macro of yours replaces one of vaultdbt. If it stays, use another version of dbt.'
        ) if hashes != vault_settings().known_hash.hashes %}
        {# The ledger is short, and a window would cost a shuffle. #}
        {% set latest = {} %}
        {% for row in rows | sort(attribute='micros') | sort(attribute='version') %}{% do latest.update({row[0]: row}) %}{% endfor %}
        {% for row in latest.values() %}
            {% set state = fromjson(row[1]) %}
            {% do vault_fail('The ledger was written by a newer vaultdbt. Upgrade it and run `vaultdbt generate`.') if state.format > vault_ledger_format() %}
            {% do vault_read_format_1_slices(state) if state.format == 1 %}
            {% do entries.update({row[0]: {'state': state, 'version': row[2] | int, 'rows': row[3] | int, 'sum': row[4] | int, 'written_at': row[5] | int}}) %}
        {% endfor %}
        {% do cache.update(size=rows | length) %}
        {% do vault_refuse_other_targets(entries) if vault_is_building() %}
        {% do vault_inherit_erasures(entries) if vault_is_building() %}
        {% do cache.setdefault('entries', entries) %}
    {% endif %}
    {{ return(cache.entries) }}
{% endmacro %}

{% macro vault_state(name) %}
    {{ return(vault_ledger().get(name, {}).get('state', {})) }}
{% endmacro %}

{# How far a table had read one of its feeds at its latest entry. #}
{% macro vault_progress(name, feed) %}
    {{ return(vault_state(name).get('feeds', {}).get(feed, {})) }}
{% endmacro %}

{#  Whether the ledger can be written. Models that are run without the ledger's own model may find it missing at once.
    The first creates it, and stores the entries that the others have left waiting meanwhile. #}
{% macro vault_open_ledger(asker) %}
    {% set existing = vault_existing('vault_ledger') %}
    {% if existing and existing.is_table %}{{ return(true) }}{% endif %}
    {% if vault_cache('ledger').setdefault('creator', asker) != asker %}{{ return(false) }}{% endif %}
    {% do vault_own_clone(existing) if existing else vault_create_own_table(
        vault_relation('vault_ledger'), 'table_name string, version bigint, written_at timestamp, row_count bigint, checksum bigint, state string'
    ) %}
    {{ return(true) }}
{% endmacro %}

{# Keeps the ledger quick to read. #}
{% macro vault_compact_ledger() %}
    {% set ledger, tables = vault_relation('vault_ledger'), vault_ledger() | length %}
    {% if vault_cache('ledger').get('size', 0) > 2 * tables + 100 %}
        {% do vault_execute(
            'merge into ' ~ ledger ~ ' as entry using (select table_name, max(version) as version from ' ~ ledger ~ ' group by table_name) as latest'
            ~ ' on entry.table_name = latest.table_name and entry.version < latest.version when matched then delete'
        ) %}
        {% do vault_execute('optimize ' ~ ledger) if vault_on_databricks() %}
        {% do vault_commit() %}
    {% endif %}
{% endmacro %}
