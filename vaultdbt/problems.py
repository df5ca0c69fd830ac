"""Errors that the user can mend, each with its place and cause."""

from collections.abc import Iterable
from typing import NamedTuple


class UserError(Exception):
    """Shown as a plain message, without a traceback."""


class Place(NamedTuple):
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


NOWHERE = Place("vault", 1, 1)


class Problem(NamedTuple):
    place: Place
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


class ModelError(UserError):
    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems))
        count = len(self.problems)
        summary = "1 error in the model." if count == 1 else f"{count} errors in the model."
        super().__init__("\n".join([*map(str, self.problems), summary]))


def place_of(value: object) -> Place:
    """Everything read from a model file knows where it stood."""
    return getattr(value, "place", NOWHERE)


class Guess(NamedTuple):
    meant: str | None
    advice: str  # a sentence to append to an error


def guess(word: str, known: Iterable[str]) -> Guess:
    """The nearest known word. Without one, the advice lists them all if they are few."""
    from difflib import get_close_matches

    spellings = {option.lower(): option for option in known}
    if nearest := get_close_matches(word.lower(), spellings, n=1):
        meant = spellings[nearest[0]]
        return Guess(meant, f" Did you mean '{meant}'?")
    return Guess(None, f" Known: {', '.join(spellings.values())}." if 0 < len(spellings) <= 25 else "")


def did_you_mean(word: str, known: Iterable[str]) -> str:
    return guess(word, known).advice


class Problems:
    """Gathers errors, so that one run reports them all."""

    def __init__(self) -> None:
        self.found: list[Problem] = []
        self.meant: set[str] = set()  # the names that unknown words were taken for

    def add(self, at: object, message: str) -> None:
        self.found.append(Problem(at if isinstance(at, Place) else place_of(at), message))

    def unknown(self, word: str, what: str, known: Iterable[str]) -> None:
        meant, advice = guess(word, known)
        self.add(word, f"{what} '{word}'.{advice}")
        if meant:
            self.meant.add(meant)

    def raise_any(self) -> None:
        if self.found:
            raise ModelError(self.found)
