"""Mappings that note which of their entries were looked at, so that a reader can report all others."""

from collections.abc import Iterator
from typing import Any


class Watched(dict[str, Any]):
    def __init__(self, *entries: Any) -> None:
        super().__init__(*entries)
        self.read: set[str] = set()

    def __getitem__(self, key: str) -> Any:
        self.read.add(key)
        return super().__getitem__(key)

    def get(self, key: str, default: Any = None) -> Any:
        self.read.add(key)
        return super().get(key, default)

    def unread(self) -> dict[str, Any]:
        """Those that say something."""
        return {key: value for key, value in self.items() if value and key not in self.read}


def unread_paths(value: Any, path: str = "") -> Iterator[str]:
    """Such as `hubs.hashkey.hashkey_name`, for each entry at any depth."""
    if isinstance(value, list):
        for item in value:
            yield from unread_paths(item, path)
    elif isinstance(value, Watched):
        yield from (path + key for key in value.unread())
        for key in value.read & value.keys():
            yield from unread_paths(value[key], f"{path}{key}.")
