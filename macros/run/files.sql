{#  On DuckDB a source may be files. They are read together by column name, so one with another header would give NULLs.
    Only a column that was added may be missing: from the files whose names come first, and with no other in its place. #}
{% macro vault_check_files(stage) %}
    {% set headers, queries = {}, [] %}
    {% for row in run_query('select filename, size from read_blob(' ~ vault_text(stage.file.path) ~ ') order by filename').rows if row[1] | int > 3 %}
        {% do queries.append('select ' ~ vault_text(row[0]) ~ ' as file, column_name from (describe select * from ' ~ stage.file.reader.replace('{}', vault_text(row[0])) ~ ')') %}
        {% do headers.update({row[0]: []}) %}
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
