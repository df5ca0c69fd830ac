{#
    Decides what a load must read, before its SQL is written. `relations` maps each feed to its stage;
    `table` is the source itself, for a stage that follows its change feed.
    The plan's main fields:
        idle        nothing is new, so no SQL is sent
        late        some new rows are not later than all that was read before, so history may need mending
        merges      the SQL may also replace or withdraw rows, and says which in `_vault_action`
        narrows     the delivery is small beside the table, so stored rows are first cut down to its keys
        ghost       the ghost row may be missing
        by_parts    a hub's stored keys are found by their business key, which is far smaller than its hash
#}
{% macro vault_load(relations, table=none) %}
    {% set load = {
        'idle': true, 'late': false, 'merges': false, 'narrows': false, 'small': false, 'by_parts': false, 'ghost': true, 'since': none,
        'feeds': {}, 'snapshots': [], 'redated': [], 'lost_until': none, 'state': {}, 'table': none,
    } %}
    {% do ref('vault_ledger') %}
    {% if not execute %}{{ return(load) }}{% endif %}
    {% set facts = vault_node(model.name).config.meta.vault if model.resource_type == 'model' else {'feeds': {}} %}
    {% for name, relation in relations.items() %}
        {% do load.feeds.update({name: vault_feed(name, relation, facts, table)}) %}
    {% endfor %}
    {% do load.update(merges=facts.get('overwrites', false)) %}
    {% do vault_plan(load, facts) if vault_is_loading() %}
    {% do vault_memo('loads').update({model.name: load}) %}
    {{ return(load) }}
{% endmacro %}

{#
    The SQL of a load that `vault_load` has planned. It comes in a raw block, so that dbt does not spend time
    compiling it while it parses, or for a table with nothing new.
#}
{% macro vault_load_sql() %}
    {% if not execute or (vault_is_loading() and vault_memo('loads')[model.name].idle) %}
        {{ return('-- This run has nothing to load.') }}
    {% endif %}
    {{ return(render("{% set load = vault_memo('loads')[model.name] %}" ~ caller())) }}
{% endmacro %}

{% macro vault_feed(name, relation, facts, table) %}
    {% set use = facts.feeds.get(name, {}) %}
    {% set stage = vault_facts(use.stage) if 'stage' in use else use %}
    {# A cached stage and its readers share `stage` but read different relations, which `origin` tells apart. #}
    {{ return(dict(
        use, name=name, table=table, relation=relation, stage=use.get('stage', model.name), origin=use.get('stage', 'source of ' ~ model.name),
        date=stage.get('date'), kind=stage.get('periods', 'changes'), source_date=stage.get('source_date'),
        is_timed=stage.get('timed'), quarantines=stage.get('quarantines'),
        reads=none, news=none, rows=0, progress={},
    )) }}
{% endmacro %}

{% macro vault_plan(load, facts) %}
    {% set table = vault_inspect(model.name) %}
    {% set is_blank = not table.trusted and table.rows <= (1 if facts.get('ghost') else 0) %}
    {% set state = fromjson(tojson(table.state)) %}
    {% for key in ('feeds', 'compared', 'compared_since', 'ever') if is_blank %}{% do state.pop(key, none) %}{% endfor %}
    {% if facts.get('rehash') and not is_blank and state.get('rehash') != facts.rehash %}
        {% do vault_fail(model.name ~ ' still holds hashes of the former recipe. Run `dbt run-operation vault_rehash` first.') %}
    {% endif %}
    {% do state.update(rehash=facts.get('rehash')) %}
    {# Equal parts have equal hashes only as long as every stored row was hashed in this way. #}
    {% do state.update(hashing=facts.get('hashing') if is_blank or state.get('hashing') == facts.get('hashing') else none) %}
    {% do load.update(by_parts=table.trusted and state.hashing is not none) %}
    {% do load.update(table=table, state=state, reshaped=state.get('columns', vault_column_ids()) != vault_column_ids()) %}
    {% set feeds, progress = load.feeds.values() | list, state.setdefault('feeds', {}) %}
    {% set read_until = progress.values() | selectattr('newest', 'defined') | map(attribute='newest') | list if facts.get('replays') else [] %}
    {% do table.update(newest=state.newest if table.trusted and 'newest' in state else vault_newest_date(table)) %}
    {% do vault_note_columns(load, facts, is_blank) %}

    {% for feed in feeds %}
        {% do feed.update(progress=progress.setdefault(feed.name, {}), reads=[], news=[]) %}
        {% if not table.trusted or (facts.kind == 'stage' and load.reshaped) %}
            {% do feed.progress.update(reread_from=vault_start_of_time()) %}
        {% endif %}
        {% do feed.update(is_left_out=vault_is_left_out(feed.name)) %}
        {% if not feed.is_left_out and feeds | length > 1 and not vault_find(feed.relation) %}
            {% do exceptions.warn(model.name ~ ' did not read ' ~ feed.name ~ ', whose stage has not been built.') %}
            {% do feed.update(is_left_out=true) %}
        {% endif %}
        {% if not feed.is_left_out %}
            {% do vault_plan_feed(load, feed, facts) %}
        {% endif %}
    {% endfor %}

    {% set starts = feeds | sum(attribute='news', start=[]) | map('first') | list %}
    {% set rows = feeds | sum(attribute='rows') %}
    {% do load.update(
        since=starts | min | default(vault_now()),
        ghost=facts.get('ghost') and not (table.trusted and state.get('ghost') == facts.ghost),
        narrows=rows * 4 < table.rows,
        small=rows <= 500000,
        is_long=rows > 5000000,
    ) %}
    {% do load.update(idle=not rows and not load.ghost, late=rows > 0 and facts.kind != 'stage' and vault_is_late(load, read_until)) %}
    {% set dates = feeds | sum(attribute='reads', start=[]) | map('last') | list + [table.newest, (load.get('resync') or {}).get('date')] %}
    {% do state.update(newest=dates | reject('none') | max | default(none)) %}
    {% if load.ghost and state.get('ghost') not in (none, false, facts.ghost) and not is_blank %}
        {% do load.update(late=true, redoes_ghost=true) %}
    {% endif %}
    {% do load.update(merges=load.merges or (load.late if facts.kind != 'stage' else load.reshaped and not is_blank)) %}
    {% do load.update(idle=load.idle and not (facts.kind == 'stage' and load.merges)) %}
    {% do load.update(rewritten_from=none if not load.merges else vault_start_of_time() if load.get('redoes_ghost') or load.reshaped else load.since) %}
    {% do state.update(ghost=facts.get('ghost', false)) %}

    {% if facts.get('replays') and rows %}
        {% do vault_plan_history(load, facts) %}
    {% endif %}
    {% if rows and facts.get('follows') and vault_is_behind(facts.follows, feeds) %}
        {% do exceptions.warn(model.name ~ ' was not loaded: it needs ' ~ facts.follows ~ ' to be up to date. Run them together.') %}
        {% do load.update(idle=true, waits=true) %}
        {{ return(none) }}
    {% endif %}
    {% for feed in feeds if 'periods' in feed.progress %}
        {% do vault_warn_of_keyless_rows(feed) %}
        {% do feed.update(periods=feed.progress.periods) %}
        {% do vault_compact_periods(feed.progress) %}
    {% endfor %}
    {% if not load.idle or not state.get('writes') or not table.trusted %}
        {% do vault_note_write(state, load.since if table.trusted else vault_start_of_time()) %}
    {% endif %}
{% endmacro %}

{# The ledger's `newest` is the latest date that was read, which the table's own rows may not reach. #}
{% macro vault_is_late(load, read_until) %}
    {% if read_until | select('ge', load.since) | list %}{{ return(true) }}{% endif %}
    {% set table = load.table %}
    {% set newest = vault_newest_date(table) if table.trusted and table.newest is not none and load.since <= table.newest else table.newest %}
    {{ return(newest is not none and load.since <= newest) }}
{% endmacro %}

{# Finds a feed's unread rows, and moves its progress past them. #}
{% macro vault_plan_feed(load, feed, facts) %}
    {% set progress = feed.progress %}
    {% set is_remapped = progress.get('mapping', feed.get('mapping')) != feed.get('mapping') %}
    {% set rereads = is_remapped or vault_var_names('vault_reread', feed.name) %}
    {% set reread_from = vault_start_of_time() if rereads else progress.get('reread_from') %}
    {% do progress.pop('reread_from', none) %}
    {% set known = vault_known_periods(feed, progress) %}
    {% do progress.update(kind=feed.kind, mapping=feed.get('mapping'), periods=known) %}
    {% if feed.table and target.type != 'duckdb' %}
        {{ return(vault_plan_change_feed(load, feed, is_remapped)) }}
    {% elif not feed.date %}
        {{ return(vault_plan_undated_feed(feed)) }}
    {% endif %}

    {# Run apart from its link, a satellite stops where the link did, or a busy source would keep it waiting for ever. #}
    {% set link = facts.get('follows') if facts.get('follows') not in vault_memo('loaded') else none %}
    {% set link_newest = vault_progress(link, feed.name).get('newest') %}
    {% set survey = vault_survey(feed, known, [link_newest, progress.get('newest', link_newest)] | max if link_newest is not none else none) %}
    {% set found = vault_compare_periods(known, survey.periods) %}
    {% do feed.update(unread=found.periods | selectattr('id', 'in', found.changed) | map(attribute='from') | list) %}
    {% for period in found.periods if reread_from is not none and period.to >= reread_from %}
        {% do found.changed.update({period.id: true}) %}
    {% endfor %}
    {% do vault_check_deliveries(feed, found, survey.undated) %}
    {% set ranges = vault_ranges(found.periods, found.changed) %}
    {% do feed.update(reads=ranges, news=ranges, changed=found.changed, redated=found.redated) %}
    {% do feed.update(rows=found.periods | selectattr('id', 'in', found.changed) | sum(attribute='rows')) %}
    {% if survey.undated and facts.kind in ('stage', 'errors') and (reread_from is not none or survey.undated != progress.get('undated') or ranges) %}
        {% do feed.update(reads_undated=true, rows=feed.rows + survey.undated) %}
    {% endif %}
    {% do progress.update(periods=found.periods, undated=survey.undated) %}
    {% if found.periods %}{% do progress.update(newest=found.periods | map(attribute='to') | max) %}{% endif %}
{% endmacro %}

{# A table without a load date is read whole, as one delivery that is dated by the run. #}
{% macro vault_plan_undated_feed(feed) %}
    {% set counts, now = vault_memo('counts'), vault_now() %}
    {% set rows = counts.get(feed.origin) %}
    {% if rows is none %}{% set rows = counts.setdefault(feed.origin, vault_count('select 1 from ' ~ feed.relation ~ ' as delivered')) %}{% endif %}
    {% if rows %}
        {% do feed.update(reads=[[now, now]], news=[[now, now]], rows=rows) %}
        {% do feed.progress.update(newest=now) %}
    {% endif %}
    {% do feed.progress.update(periods=[]) %}
{% endmacro %}

{# A late row can turn a later repeat, which was never stored, into a version. So its key's later rows are read again. #}
{% macro vault_plan_history(load, facts) %}
    {% set losses = [] %}
    {% for feed in load.feeds.values() %}
        {% set periods = feed.progress.get('periods', []) %}
        {% set later = periods | selectattr('rows') | selectattr('to', 'ge', load.since) | list %}
        {% if load.late and later and feed.is_left_out %}
            {% do feed.progress.update(reread_from=[load.since, feed.progress.get('reread_from', load.since)] | min) %}
        {% elif load.late and later %}
            {% do feed.update(reads=[[load.since, later | map(attribute='to') | max]]) %}
        {% endif %}
        {% if feed.kind != 'changes' and facts.get('follows_snapshots') %}
            {# Of a snapshot that has lost rows, nobody can say who was absent. #}
            {% set whole = later | selectattr('from', 'ge', load.since) | rejectattr('whole', 'defined') | list %}
            {% set may_end_many = load.table.rows > 100 or (later | length > 1 and feed.rows > 100) %}
            {% set unread = feed.get('unread', [load.since]) %}{# what is merely read again has passed the guard before #}
            {% do load.update(
                snapshots=whole | map(attribute='from') | unique | list if feed.date else [load.since],
                snapshot_rows=whole | sum(attribute='rows') if feed.date else feed.rows,
                guards_from=unread[0] if unread and may_end_many and not vault_var_names('vault_accept_deletes', feed.name) else none,
                narrows=false,
            ) %}
        {% endif %}
        {% do load.redated.extend(feed.get('redated', []) if feed.kind == 'grouped' else []) %}
        {% if load.late and 'periods' in feed.progress and not vault_var_names('vault_accept_gaps', feed.name) %}
            {% do losses.append(vault_lost_until(feed.progress)) %}
        {% endif %}
    {% endfor %}
    {% do load.update(lost_until=losses | reject('none') | select('ge', load.since) | max | default(none)) %}
{% endmacro %}

{# Whether a link lacks relationships that its satellite is about to load, as when the satellite is run alone. #}
{% macro vault_is_behind(link, feeds) %}
    {% if link in vault_memo('loaded') %}{{ return(false) }}{% endif %}
    {% if not vault_existing(link) %}{{ return(true) }}{% endif %}
    {% for feed in feeds if feed.rows %}
        {% for column, keyless in feed.link_keys %}
            {% set keys = '(select * from ' ~ feed.relation ~ ' where ' ~ vault_arrived(feed, feed.reads) ~ ' and not (' ~ keyless ~ ')'
                ~ (' and not ' ~ feed.deleted if feed.deleted else '') ~ (' and bad_row is null' if feed.quarantines else '') ~ ')' %}
            {% if vault_count(vault_orphans(keys, [column], vault_relation(link), vault_primary_key(link))) %}{{ return(true) }}{% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}
