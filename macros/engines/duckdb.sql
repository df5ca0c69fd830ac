{# DuckDB's own statements. #}

{# `comment on` takes no escapes. #}
{% macro vault_plain_literal(text) %}
    {{ return("'" ~ text.replace("'", "''") ~ "'") }}
{% endmacro %}

{# upper() maps one letter to one letter, and Unicode maps these 102 to several. A text is ASCII if `whole` is. #}
{% macro vault_full_upper(text, whole) %}
case
    when strlen({{ whole }}) = length({{ whole }})
        then upper({{ text }})
    -- The capital of some letters is several letters, which upper() does not know.
    else array_to_string(list_transform(
        string_split({{ text }}, ''), lambda letter: coalesce(
            string_split(
                'SS ʼN J̌ Ϊ́ Ϋ́ ԵՒ H̱ T̈ W̊ Y̊ Aʾ Υ̓ Υ̓̀ Υ̓́ Υ̓͂ ἈΙ ἉΙ ἊΙ ἋΙ ἌΙ ἍΙ ἎΙ ἏΙ ἈΙ ἉΙ ἊΙ '
                || 'ἋΙ ἌΙ ἍΙ ἎΙ ἏΙ ἨΙ ἩΙ ἪΙ ἫΙ ἬΙ ἭΙ ἮΙ ἯΙ ἨΙ ἩΙ ἪΙ ἫΙ ἬΙ ἭΙ ἮΙ ἯΙ ὨΙ ὩΙ ὪΙ ὫΙ ὬΙ '
                || 'ὭΙ ὮΙ ὯΙ ὨΙ ὩΙ ὪΙ ὫΙ ὬΙ ὭΙ ὮΙ ὯΙ ᾺΙ ΑΙ ΆΙ Α͂ Α͂Ι ΑΙ ῊΙ ΗΙ ΉΙ Η͂ Η͂Ι ΗΙ Ϊ̀ Ϊ́ Ι͂ '
                || 'Ϊ͂ Ϋ̀ Ϋ́ Ρ̓ Υ͂ Ϋ͂ ῺΙ ΩΙ ΏΙ Ω͂ Ω͂Ι ΩΙ FF FI FL FFI FFL ST ST ՄՆ ՄԵ ՄԻ ՎՆ ՄԽ', ' '
            )[nullif(instr(
                'ßŉǰΐΰևẖẗẘẙẚὐὒὔὖᾀᾁᾂᾃᾄᾅᾆᾇᾈᾉᾊᾋᾌᾍᾎᾏᾐᾑᾒᾓᾔᾕᾖᾗᾘᾙᾚᾛᾜᾝᾞᾟᾠᾡᾢᾣ'
                || 'ᾤᾥᾦᾧᾨᾩᾪᾫᾬᾭᾮᾯᾲᾳᾴᾶᾷᾼῂῃῄῆῇῌῒΐῖῗῢΰῤῦῧῲῳῴῶῷῼﬀﬁﬂﬃﬄﬅﬆﬓﬔﬕﬖﬗ', letter
            ), 0)],
            upper(letter)
        )
    ), '')
end
{% endmacro %}

{% macro duckdb__vault_list_relations(schema) %}
    {{ return(run_query(
        "select table_name, case when table_type = 'VIEW' then 'view' else 'table' end from system.information_schema.tables"
        ~ ' where table_catalog = ' ~ vault_text(schema.database) ~ ' and lower(table_schema) = ' ~ vault_text(schema.schema | lower)
    ).rows) }}
{% endmacro %}

{# Here `dbt clone` makes a view of the other target's table. A load needs a table of its own, so it copies the rows. #}
{% macro vault_own_clone(view) %}
    {% set shows_namesake = '(?i) as select [*] from [^ ]+[.]"?' ~ view.identifier ~ '"?;$' %}
    {% if vault_on_databricks() or not vault_count(
        'select 1 from duckdb_views() where database_name = ' ~ vault_text(view.database) ~ ' and schema_name = ' ~ vault_text(view.schema)
        ~ ' and view_name = ' ~ vault_text(view.identifier) ~ ' and ' ~ vault_sql('matches', 'sql', vault_text(shows_namesake))
    ) %}
        {{ return(none) }}
    {% endif %}
    {% set table, copy = view.incorporate(type='table'), view.replace_path(identifier=view.identifier ~ '__copy') %}
    {% do vault_execute('create or replace table ' ~ copy ~ ' as select * from ' ~ view) %}
    {% do vault_execute('drop view ' ~ view) %}
    {% do vault_execute('alter table ' ~ copy ~ ' rename to ' ~ vault_quote(view.identifier)) %}
    {% do vault_commit() %}
    {% do adapter.cache_dropped(view) %}
    {% do adapter.cache_added(table) %}
    {% do vault_cache('relations').update({table | string: table}) %}
{% endmacro %}

{% macro duckdb__vault_create_table(relation) %}
    {% do vault_execute('create table ' ~ relation ~ ' (' ~ vault_column_definitions() ~ ')') %}
{% endmacro %}

{% macro duckdb__vault_apply_shape(table, wanted, before, is_new, state) %}
    {% if wanted.comments != before.get('comments') %}
        {% set statements = ['comment on table ' ~ table.relation ~ ' is ' ~ vault_plain_literal(vault_comment())] %}
        {% for name, comment in vault_column_comments().items() %}
            {% do statements.append('comment on column ' ~ table.relation ~ '.' ~ vault_quote(name) ~ ' is ' ~ vault_plain_literal(comment)) %}
        {% endfor %}
        {% do vault_execute(statements | join(';\n')) %}
    {% endif %}
{% endmacro %}

{% macro duckdb__vault_define(relation, existing, query) %}
    {% do vault_execute('create or replace ' ~ relation.type ~ ' ' ~ relation ~ ' as\n' ~ query, 'main') %}
    {% do vault_execute('comment on ' ~ relation.type ~ ' ' ~ relation ~ ' is ' ~ vault_plain_literal(vault_comment())) if vault_comment() %}
{% endmacro %}

{#  The query may read the rows that it replaces, or fail, so they go last. Row ids tell them from the new ones only within
    a transaction. dbt 2.0 opens none, so there the new rows wait in a table beside. #}
{% macro duckdb__vault_replace(relation, condition, query) %}
    {% if dbt_version.startswith('1.') %}
        {% do vault_execute('set variable vault_last_row = (select max(rowid) from ' ~ relation ~ ')') %}
        {% do vault_execute('insert into ' ~ relation ~ '\n' ~ query, 'main') %}
        {% do vault_execute('delete from ' ~ relation ~ ' where (' ~ condition ~ ") and rowid <= getvariable('vault_last_row')") %}
    {% else %}
        {% set next = relation.replace_path(identifier=relation.identifier ~ '__next') %}
        {% do vault_execute('create or replace table ' ~ next ~ ' as\n' ~ query, 'main') %}
        {% do vault_execute('delete from ' ~ relation ~ ' where ' ~ condition) %}
        {% do vault_execute('insert into ' ~ relation ~ ' select * from ' ~ next) %}
        {% do vault_execute('drop table ' ~ next) %}
    {% endif %}
{% endmacro %}
