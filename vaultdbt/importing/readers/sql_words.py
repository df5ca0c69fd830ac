"""A cursor over sqlglot's tokens.

sqlglot's parser gives up on a whole statement at a storage clause that it does not know, and dumps are full of them.
With tokens, a reader takes the clauses that it needs and steps over the rest.
"""

from typing import NamedTuple

from sqlglot import Dialect, TokenType
from sqlglot.errors import TokenError


class Unreadable(Exception):
    """The cause, as part of a sentence."""


class Word(NamedTuple):
    text: str
    keyword: str = ""  # in upper case; empty for whatever was quoted
    inside: list[Word] | None = None  # for a pair of round brackets
    written: str = ""  # with its quotes


def words_of(statement: str, dialect: str) -> Words:
    try:
        tokens = Dialect.get_or_raise(dialect).tokenize(statement)
    except TokenError:
        raise Unreadable(f"it is not {dialect} SQL") from None
    levels: list[list[Word]] = [[]]
    for token in tokens:
        kind, written = token.token_type, statement[token.start : token.end + 1]
        if kind == TokenType.L_PAREN:
            levels.append([])
        elif kind == TokenType.R_PAREN and len(levels) > 1:
            inside = levels.pop()
            levels[-1].append(Word(f"({spelling(inside)})", "(", inside))
        elif kind == TokenType.IDENTIFIER or written[-1:] in ("'", '"') or kind.name.endswith("_STRING"):
            levels[-1].append(Word(token.text if written[-1:] in "'\"`]$" else written, written=written))
        else:
            levels[-1] += [Word(part, part.upper()) for part in written.split()]
    if len(levels) > 1:
        raise Unreadable("a bracket is never closed")
    return Words(levels[0])


def spelling(words: list[Word]) -> str:
    return " ".join(word.written or word.text for word in words)


class Words:
    def __init__(self, words: list[Word]) -> None:
        self.words, self.position = words, 0

    def __bool__(self) -> bool:
        return self.position < len(self.words)

    def peek(self, ahead: int = 0) -> Word:
        position = self.position + ahead
        return self.words[position] if position < len(self.words) else Word("")

    def next(self) -> Word:
        if not self:
            raise Unreadable("it ends too early")
        self.position += 1
        return self.words[self.position - 1]

    def take(self, *phrases: str) -> bool:
        """Steps over the first of these phrases that stands here."""
        for phrase in phrases:
            keywords = phrase.split()
            if all(self.peek(ahead).keyword == keyword for ahead, keyword in enumerate(keywords)):
                self.position += len(keywords)
                return True
        return False

    def seek(self, phrase: str) -> bool:
        """Steps past the phrase if it comes anywhere further on, outside brackets."""
        start, first = self.position, phrase.split()[0]
        for self.position in (at for at in range(start, len(self.words)) if self.words[at].keyword == first):  # noqa: B020
            if self.take(phrase):
                return True
        self.position = start
        return False

    def rest(self) -> Words:
        return Words(self.words[self.position :])

    def until(self, keywords: frozenset[str]) -> list[Word]:
        """The words before the first of these keywords that is outside the angle brackets of a type."""
        start, depth = self.position, 0
        while self and (depth or self.peek().keyword not in keywords):
            word = self.next()
            if depth or (word.keyword == "<" and self.words[self.position - 2].keyword in ("ARRAY", "MAP", "STRUCT")):
                depth += word.keyword.count("<") - word.keyword.count(">")
        return self.words[start : self.position]

    def items(self) -> list[Words]:
        """The rest, cut at its commas."""
        found = []
        while self:
            found.append(Words(self.until(frozenset({","}))))
            self.take(",")
        return [item for item in found if item]

    def bracket(self) -> list[Words]:
        """The items of the bracket that stands here, if one does."""
        return Words(self.next().inside or []).items() if self.peek().keyword == "(" else []

    def names(self) -> tuple[str, ...]:
        return tuple(item.next().text for item in self.bracket())

    def dotted_name(self) -> list[str]:
        parts = [self.next().text]
        while self.take("."):
            parts.append("" if self.peek().keyword == "." else self.next().text)
        return parts
