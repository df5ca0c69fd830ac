{#  Before a run writes anything, it hashes a sample whose result `vaultdbt generate` has worked out. A dbt or
    warehouse that reads our texts in another way would otherwise store wrong keys, and every test would pass. #}

{# A scalar query: the hash of the sample key, and a hash of the recipe's own texts. #}
{% macro vault_sample_hashes() %}
    {% set recipe, letters = vault_settings().recipe, [] %}
    {% for code in vault_settings().known_hash.sample %}{% do letters.append('chr(' ~ code ~ ')') %}{% endfor %}
    {% set texts = [recipe.trim, recipe.removed, recipe.separator, recipe.null_token] %}
    {% for pair in recipe.escapes %}{% do texts.extend(pair) %}{% endfor %}
    (
        select {{ vault_hash_text(vault_hash_key([['part', 'string']])) }} || ' ' || {{ vault_hash_text(vault_digest(vault_text(texts | join))) }}
        from (select {{ vault_key_part('padded') }} as part from (select concat({{ letters | join(', ') }}) as padded) as given) as trimmed
    )
{% endmacro %}
