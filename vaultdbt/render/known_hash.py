"""A sample key with its hash, by which a run proves that its dbt and its warehouse follow the recipe."""

import hashlib
from typing import Any

from vaultdbt.resolve.recipes import Recipe

# It begins and ends with what a misread escape would trim, and has a letter whose capital is two.
_SAMPLE = "xa0-Straße-0ax"


def known_hash(recipe: Recipe) -> dict[str, Any]:
    """The sample travels as code points, which no Jinja can misread."""
    key = recipe.quote + (_SAMPLE.upper() if recipe.upper_case_keys else _SAMPLE) + recipe.quote
    texts = [recipe.trim, recipe.removed, recipe.separator, recipe.null_token, *sum(recipe.escapes, ())]
    return {
        "sample": [ord(letter) for letter in recipe.trim + _SAMPLE + recipe.trim],
        "hashes": " ".join(hashlib.new(recipe.algorithm, text.encode()).hexdigest() for text in (key, "".join(texts))),
    }
