"""What earlier imports of a source have offered. It tells what the source added from what the user removed."""

import json
from pathlib import Path
from typing import Any

from vaultdbt.importing.readers.text_file import read_text
from vaultdbt.model.read import MODEL_FOLDER
from vaultdbt.problems import UserError

Memory = dict[str, dict[str, list[str]]]  # for each subject, such as a table: lists of its parts, such as `columns`


def memory_file(source: str) -> str:
    return f"{MODEL_FOLDER}/{source}.imported.json"


def read_memory(project: Path, source: str) -> Memory:
    path = project / memory_file(source)
    try:
        memory: Any = json.loads(read_text(path)) if path.is_file() else {}
        return {name: {kind: [*map(str, parts[kind])] for kind in parts.keys()} for name, parts in memory.items()}  # noqa: SIM118
    except (ValueError, AttributeError, TypeError) as error:
        advice = "Restore it, or delete it: the import then brings back what you have removed from the model."
        raise UserError(f"{path} is damaged: {error}. {advice}") from None


def memory_text(memory: Memory) -> str:
    """One line for each subject, so that it merges well."""
    return "{\n" + ",\n".join(f"  {json.dumps(name)}: {json.dumps(memory[name])}" for name in sorted(memory)) + "\n}\n"
