{#  Before a run writes anything, it hashes a sample whose result `vaultdbt generate` has worked out. A dbt or
    warehouse that reads our texts in another way would otherwise store wrong keys, and every test would pass. #}

{# A query's rows, each with `sample_hashes`: the hash of the sample key, and a hash of the recipe's own texts. #}
{% macro vault_with_sample_hashes(query) %}
    {% set recipe, letters = vault_settings().recipe, [] %}
    {% for code in vault_settings().known_hash.sample %}{% do letters.append('chr(' ~ code ~ ')') %}{% endfor %}
    {% set texts = [recipe.trim, recipe.removed, recipe.separator, recipe.null_token] %}
    {% for pair in recipe.escapes %}{% do texts.extend(pair) %}{% endfor %}
    select *, {{ vault_hash_text(vault_hash_key([['part', 'string']])) }} || ' ' || {{ vault_hash_text(vault_digest(vault_text(texts | join))) }} as sample_hashes
    from (select *, {{ vault_key_part('padded') }} as part from (select *, concat({{ letters | join(', ') }}) as padded from ({{ query }}) as asked) as given) as trimmed
{% endmacro %}
