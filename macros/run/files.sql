{#  On DuckDB a source may be files. They are read together by column name, so one with another header would give NULLs.
    Only a column that was added may be missing: from the files whose names come first, and with no other in its place. #}
{% macro vault_check_files(stage) %}
    {% set headers, queries = {}, [] %}
    {% for file, readable in vault_files(stage).items() %}
        {% do queries.append('select ' ~ vault_text(file) ~ ' as file, column_name from (describe select * from ' ~ stage.file.reader.replace('{}', vault_text(readable)) ~ ')') %}
        {% do headers.update({file: []}) %}
    {% endfor %}
    {% do vault_fail(stage.feed ~ ' reads ' ~ stage.file.path ~ ', which is missing or empty. A file needs its header, also if it has no rows.') if not headers %}
    {% for batch in queries | batch(100) %}
        {% for row in run_query(batch | join(' union all ')).rows %}{% do headers[row[0]].append(row[1] | lower) %}{% endfor %}
    {% endfor %}
    {% for column in stage.file.columns %}
        {% set having, beside = [], {} %}
        {% for file, header in headers.items() if column | lower in header %}
            {% do having.append(file) %}
            {% for name in header %}{% do beside.update({name: true}) %}{% endfor %}
        {% endfor %}
        {% for file, header in headers.items() if column | lower not in header and (not having or file > having[0] or header | reject('in', beside) | list) %}
            {% do vault_fail(
                stage.feed ~ ' needs the column ' ~ column ~ ', and the header of ' ~ file ~ ' has only: ' ~ header | join(', ')
                ~ '. The first line must name the columns. Mend the file, or the model.'
            ) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}

{# A stage's files that are not empty, each with the one that DuckDB can read: itself, or a tidy copy in target/. #}
{% macro vault_files(stage) %}
    {% set files, small, tidying = vault_cache('files').get(stage.feed), [], vault_csv_tidying() %}
    {% if files %}{{ return(files) }}{% endif %}
    {% set files = {} %}
    {% for row in run_query('select filename, size from read_blob(' ~ vault_text(stage.file.path) ~ ') order by filename').rows if row[1] | int > 3 %}
        {% do files.update({row[0]: row[0]}) %}
        {% do small.append(vault_text(row[0])) if stage.file.is_plain_csv and row[1] | int <= tidying.max_bytes %}
    {% endfor %}
    {% for row in (run_query(tidying.find.format(small | join(', '))).rows if small else []) %}
        {% set copy = 'tidy_' ~ vault_checksum([target.name, stage.feed, row[0]]) %}
        {% do vault_execute(tidying['copy'].format('', vault_text(row[0]), "'target'", "'" ~ copy ~ "'")) %}
        {% do files.update({row[0]: 'target/' ~ copy ~ '0.csv'}) %}
    {% endfor %}
    {% do vault_cache('files').update({stage.feed: files}) %}
    {{ return(files) }}
{% endmacro %}

{# The source, unless some of its files need tidying. A pre-hook may yet change them. #}
{% macro vault_csv_rows(source) %}
    {% if not vault_is_building() or vault_on_databricks() or model.resource_type != 'model' or config.get('pre-hook') or config.get('pre_hook') %}{{ return(source) }}{% endif %}
    {% set stage, paths = vault_meta(), [] %}
    {% set files = vault_files(stage) %}
    {% for path in files.values() %}{% do paths.append(vault_text(path)) %}{% endfor %}
    {{ return(source if files | list == files.values() | list else stage.file.reader.replace('{}', '[' ~ paths | join(', ') ~ ']')) }}
{% endmacro %}
