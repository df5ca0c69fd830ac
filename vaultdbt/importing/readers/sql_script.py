"""Cuts a script into statements as each database's own client would, leaving out data and client commands."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vaultdbt.problems import UserError

_PLAIN_TEXT = r"'[^']*+'"
_ESCAPED_TEXT = r"'(?:[^'\\]++|\\.)*+'"
_DOLLAR_TEXT = r"(?<![\w$])(?P<tag>\$(?:[a-z_]\w*)?\$).*?(?P=tag)"
_ORACLE_TEXT = r"\bn?q'(?:\[.*?\]|\{.*?\}|\(.*?\)|<.*?>|(?P<tag>\S).*?(?P=tag))'"
_QUOTED = {
    "postgres": rf'\be{_ESCAPED_TEXT}|{_PLAIN_TEXT}|"[^"]*+"|{_DOLLAR_TEXT}',
    "mysql": rf'{_ESCAPED_TEXT}|"(?:[^"\\]++|\\.)*+"|`[^`]*+`',
    "tsql": rf'{_PLAIN_TEXT}|"[^"]*+"|\[[^\]]*+\]',
    "oracle": rf'{_ORACLE_TEXT}|{_PLAIN_TEXT}|"[^"]*+"',
    "snowflake": rf'{_ESCAPED_TEXT}|"[^"]*+"|\$\$.*?\$\$',
}
_QUOTED["databricks"] = rf"{_QUOTED['mysql']}|\$\$.*?\$\$"
_LINE_COMMENT = {"mysql": "--|#", "snowflake": "--|//"}
_BATCH_END = {"tsql": r"^[ \t]*go\b[ \t\d;]*(?:--[^\n]*)?$", "oracle": r"^[ \t]*/[ \t]*$"}
# These end with their line, and may hold a lone quote.
_CLIENT_COMMAND = {
    "postgres": r"\\",
    "mysql": r"(?:delimiter|source)\b|\\",
    "tsql": ":|!!",
    "oracle": r"(?:rem|remark|pro|prompt|set|spool|conn|connect|define|accept|pause|whenever|show|exec|execute)\b|@",
    "snowflake": "!",
    "databricks": "%",
}
# A routine has semicolons, and perhaps tables, of its own. It ends only with its batch.
_ROUTINE = re.compile(
    r"(?:create|alter)\s+(?:or\s+\w+\s+)?(?:\w*editionable\s+)?(?:proc|procedure|function|trigger|package|type\s+body)\b",
    re.I,
)
_PRIVILEGE = re.compile(r"(?:grant|revoke|deny|show|audit|alter\s+default)\b", re.I)
_DATA = re.compile(r"(?:insert|replace|create\s+(?:or\s+replace\s+)?(?:function|procedure))\b", re.I)
_COPY = re.compile(r"copy\b[^;]*\bfrom\s+stdin\b", re.I)
_COPY_END = re.compile(r"^\\\.$|\Z", re.M)
_TABLE_IN_TEXT = re.compile(r"\bcreate\s+table\s+[^\s(]+(?:\s+not\s+exists\s+[^\s(]+)?\s*\(", re.I)
_INCLUDE = re.compile(r"@|(?:\\ir?|\\include\w*|:r|!?source)\s", re.I)
_COMMENT_EDGE = re.compile(r"/\*|\*/")
_BLANK = re.compile(r"\s*")


class Statement(NamedTuple):
    line: int
    text: str


class Script:
    def __init__(self, text: str, dialect: str, file: str, notes: list[str]) -> None:
        self.text, self.dialect, self.file, self.notes = text, dialect, file, notes
        self.client_command = re.compile(rf"(?:{_CLIENT_COMMAND[dialect]})[^\n]*", re.I)
        self.marks = self._marks(";")
        self._counted = (0, 1)

    def _marks(self, delimiter: str) -> re.Pattern[str]:
        # Scripts often leave out the delimiter, so a word that can only begin a statement ends the last one.
        begins = r"create(?=\s)(?!\s+table\s*[:|])|alter\s+table|comment\s+on\s+(?:table|column)"
        if self.dialect == "tsql":
            begins += r"|exec|execute|insert|grant|deny|revoke|drop\s+table"
        return re.compile(
            rf"(?P<end>{re.escape(delimiter)})|(?P<quoted>{_QUOTED[self.dialect]})"
            rf"|(?P<remark>(?:{_LINE_COMMENT.get(self.dialect, '--')})[^\n]*)|(?P<comment>/\*)"
            rf"|(?P<batch>{_BATCH_END.get(self.dialect, '(?!)')}|\Z)"
            rf"|(?P<begin>(?<![\w.@$#])(?:{begins})\b)|(?P<lone>')",
            re.I | re.M | re.S,
        )

    def statements(self) -> Iterator[Statement]:
        position = 0
        while (start := self._next_start(position)) < len(self.text):
            line = self._line_at(start)
            end, position = self._statement_end(start)
            if _COPY.match(self.text, start, end) and (data_end := _COPY_END.search(self.text, position)):
                position = data_end.end()
            yield Statement(line, self.text[start:end])

    def _next_start(self, position: int) -> int:
        while blank := _BLANK.match(self.text, position):
            position = blank.end()
            mark = self.marks.match(self.text, position)
            if command := self.client_command.match(self.text, position):
                words, position = command[0].split(), command.end()
                if words[0].lower() == "delimiter" and words[1:]:
                    self.marks = self._marks(words[1])
                elif _INCLUDE.match(command[0]):
                    self._note(command.start(), "another script is run here. If it defines tables, name it too.")
            elif mark and mark.lastgroup in ("remark", "comment"):
                position = self._after(mark)
            else:
                break
        return position

    def _statement_end(self, start: int) -> tuple[int, int]:
        """Where its text ends, and where to go on."""
        is_routine = bool(_ROUTINE.match(self.text, start)) or self._is_mysql_routine(start)
        awaits_batch = is_routine and self.dialect in _BATCH_END
        position = start
        while mark := self.marks.search(self.text, position):
            kind, position = mark.lastgroup, self._after(mark)
            if kind == "batch" or (kind == "end" and not awaits_batch):
                return mark.start(), position
            if kind == "lone":
                raise self._unclosed(mark.start(), "quote")
            if kind == "quoted" and not is_routine and _TABLE_IN_TEXT.search(mark[0]):
                if not _DATA.match(self.text, start):
                    self._note(mark.start(), "a CREATE TABLE stands inside quotes here, and was not read.")
            elif kind == "begin" and mark.start() > start:
                opens_line = not self.text[start : mark.start()].rpartition("\n")[2].strip()
                if not is_routine and (opens_line or not _PRIVILEGE.match(self.text, start)):
                    return mark.start(), mark.start()
                if awaits_batch and _TABLE_IN_TEXT.match(self.text, mark.start()) and opens_line:
                    self._note(mark.start(), "a CREATE TABLE stands inside a routine here, and was not read.")
        return len(self.text), len(self.text)

    def _is_mysql_routine(self, start: int) -> bool:
        return self.dialect == "mysql" and self.text[start : start + 14].lower() == "create definer"

    def _after(self, mark: re.Match[str]) -> int:
        if mark.lastgroup != "comment":
            return mark.end()
        depth, nests = 1, self.dialect in ("postgres", "tsql", "databricks")
        for edge in _COMMENT_EDGE.finditer(self.text, mark.end()):
            depth += -1 if edge[0] == "*/" else nests
            if not depth:
                return edge.end()
        raise self._unclosed(mark.start(), "comment")

    def _note(self, position: int, text: str) -> None:
        self.notes.append(f"{self.file}:{self._line_at(position)}: {text}")

    def _unclosed(self, position: int, what: str) -> UserError:
        advice = f"Is the file whole, and is its dialect {self.dialect}?"
        return UserError(f"{self.file}:{self._line_at(position)}: a {what} opens here and never closes. {advice}")

    def _line_at(self, position: int) -> int:
        """Positions only grow, so each line end is counted once."""
        counted_to, line = self._counted
        self._counted = position, line + self.text.count("\n", counted_to, position)
        return self._counted[1]
