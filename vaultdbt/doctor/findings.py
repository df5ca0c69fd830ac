"""What a check reports, in a form that can be pasted into a bug report."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

Level = Literal["ok", "note", "warning", "failure"]
Check = Literal["project", "connection", "rights", "sources", "masks", "trial"]
_SECRET_NAME = re.compile("token|secret|password|api_?key|access_?key|client_id|host|http_path", re.I)
_SECRET_FORMS = re.compile(
    r"[\w.+-]+@[\w-]+\.[\w.-]+"  # a person
    r"|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"  # a service principal
    r"|\b(?:dapi|dose)[0-9a-f]{8}[\w-]*|\beyJ[\w.-]{20,}"  # Databricks' tokens and secrets
    r"|(?<=bearer )\S+|(?<=token[=:])\s*\S+|(?<=secret[=:])\s*\S+|(?<=password[=:])\s*\S+",
    re.I,
)


@dataclass(frozen=True)
class Finding:
    level: Level
    check: Check
    message: str
    remedy: str = ""


def cause(error: Exception | str) -> str:
    """An error on one line, without the statement or the stack that an engine adds."""
    text = re.split(r"\n\s*(?:LINE \d+:|== SQL|JVM stacktrace|at \w+\.\w+\.|> in macro)", str(error))[0]
    return " ".join(text.split())


def listed(names: Iterable[str], most: int = 10) -> str:
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


class Secrets:
    """What must not be shown: credentials, the workspace's address, and who is signed in."""

    def __init__(self) -> None:
        self.values: set[str] = set()
        self.add(dict(os.environ))

    def add(self, settings: Any, is_secret: bool = False) -> None:
        if isinstance(settings, dict):
            for name, value in settings.items():
                self.add(value, is_secret or bool(_SECRET_NAME.search(str(name))))
        elif isinstance(settings, list):
            for value in settings:
                self.add(value, is_secret)
        elif is_secret and isinstance(settings, str) and len(settings) >= 6:  # a shorter one would be any word
            self.values |= {settings, settings.removeprefix("https://").rstrip("/") or settings}

    def hidden_in(self, finding: Finding) -> Finding:
        return replace(finding, message=self._hidden(finding.message), remedy=self._hidden(finding.remedy))

    def _hidden(self, text: str) -> str:
        for value in sorted(self.values, key=len, reverse=True):
            text = text.replace(value, "***")
        return _SECRET_FORMS.sub("***", text)
