"""Hash recipes and ghost values as data. One set of macros follows whichever the project chooses."""

import hashlib
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from vaultdbt.model.settings import Settings

_DIGEST_BYTES = {"md5": 16, "sha1": 20, "sha256": 32, "sha512": 64}
# It begins and ends with what a misread escape would trim, and has a letter whose capital is two.
_SAMPLE = "xa0-Straße-0ax"


@dataclass(frozen=True)
class Recipe:
    algorithm: str = "sha256"
    storage: str = "binary"
    upper_hex: bool = False  # for text storage
    zero_byte: str = "00"  # what a binary zero key repeats
    zero_bytes: int = 32
    engine_text: bool = False  # values become text as Spark casts them
    trim: str = " \t\r\n\u00a0"
    blank_is_null: bool = True
    upper_case_keys: bool = True
    escapes: tuple[tuple[str, str], ...] = (("\\", "\\\\"), ("|", "\\|"))
    quote: str = ""
    removed: str = ""  # characters that are deleted from the joined text
    separator: str = "||"
    null_token: str = "\\N"
    named_payload: bool = True  # name=value, leaving NULLs out
    sorted_payload: bool = True
    trim_payload: bool = False
    upper_case_payload: bool = False
    empty_payload_is_zero: bool = False
    ghosts: bool = True
    satellite_ghosts: bool = True
    ghost_date: datetime = datetime(1970, 1, 1, tzinfo=UTC)
    ghost_source: str = "SYSTEM"

    @property
    def tells_keys_apart(self) -> bool:
        """Whether different key parts always give different texts."""
        layout = ("escapes", "removed", "separator", "null_token")
        return all(getattr(self, trait) == getattr(Recipe, trait) for trait in layout)

    @property
    def hash_type(self) -> str:
        return "binary" if self.storage == "binary" else "string"


_PEER = Recipe(
    algorithm="md5",
    storage="text",
    engine_text=True,
    trim=" ",
    null_token="^^",
    named_payload=False,
    trim_payload=True,
)
_DATAVAULT4DBT = replace(
    _PEER,
    blank_is_null=False,
    quote='"',
    removed="\t\n\r\x0b\x0c\x85\u2028\u2029",
    sorted_payload=False,
    empty_payload_is_zero=True,
    ghost_date=datetime(1, 1, 1, 0, 0, 1, tzinfo=UTC),
)
PROFILES = {
    "vaultdbt": Recipe(),
    "automate_dv": replace(
        _PEER,
        upper_hex=True,
        zero_byte="30",  # it casts a text of zeros to binary instead of decoding it
        escapes=(),
        upper_case_payload=True,
        ghosts=False,
        satellite_ghosts=False,
        ghost_date=datetime(1900, 1, 1, tzinfo=UTC),
        ghost_source="AUTOMATE_DV_SYSTEM",
    ),
    "datavault4dbt_1": replace(
        _DATAVAULT4DBT,
        escapes=(("\\", "\\\\"), ("^^", "--")),
        upper_case_keys=False,
        upper_case_payload=True,
        trim_payload=False,
    ),
    "datavault4dbt_2": replace(
        _DATAVAULT4DBT,
        escapes=(
            ("\\", "\\\\"),
            ('"', "dv4dbt-quote-replacement"),
            ("^^", "dv4dbt-null-replacement"),
            ("||", "dv4dbt-concat-replacement"),
        ),
    ),
}


def recipe_for(settings: Settings) -> Recipe:
    hashing, ghosts = settings.hashing, settings.ghosts
    chosen = {name: value for name, value in vars(hashing).items() if name not in ("profile", "place")}
    chosen |= {
        "ghosts": ghosts.enabled,
        "satellite_ghosts": ghosts.enabled if ghosts.satellites is None else ghosts.satellites,
        "ghost_date": ghosts.load_date,
        "ghost_source": ghosts.record_source,
    }
    recipe = replace(PROFILES[hashing.profile], **{name: value for name, value in chosen.items() if value is not None})
    zeros_as_text = recipe.storage == "text" or recipe.zero_byte != "00"
    return replace(recipe, zero_bytes=_DIGEST_BYTES[recipe.algorithm] * (2 if zeros_as_text else 1))


def known_hash(recipe: Recipe) -> dict[str, Any]:
    """A sample key with its hash, by which a run proves that its dbt and its warehouse follow the recipe.

    The sample travels as code points, which no Jinja can misread.
    """
    key = recipe.quote + (_SAMPLE.upper() if recipe.upper_case_keys else _SAMPLE) + recipe.quote
    texts = [recipe.trim, recipe.removed, recipe.separator, recipe.null_token, *sum(recipe.escapes, ())]
    return {
        "sample": [ord(letter) for letter in recipe.trim + _SAMPLE + recipe.trim],
        "hashes": " ".join(hashlib.new(recipe.algorithm, text.encode()).hexdigest() for text in (key, "".join(texts))),
    }
