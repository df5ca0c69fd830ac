"""Takes apart a file that git left with conflict markers."""

import re

_MARKER = re.compile(r"(<{7,}|\|{7,}|={7,}|>{7,})(?: .*)?\n?")
# A part of the file, and a marker in it: the part that begins there.
_NEXT_PART = {
    ("shared", "<"): "ours",
    ("ours", "|"): "base",
    ("ours", "="): "theirs",
    ("base", "="): "theirs",
    ("theirs", ">"): "shared",
}


def sides_of(text: str) -> list[str]:
    """Our text and theirs, or just `text` if it has no markers or they do not pair up."""
    ours, theirs, part, size = [], [], "shared", 0
    for line in text.replace("\r\n", "\n").splitlines(keepends=True):
        marker = _MARKER.fullmatch(line)
        # The base may hold a conflict of its own, with longer markers.
        if marker and (part, line[0]) in _NEXT_PART and (part == "shared" or len(marker[1]) == size):
            part, size = _NEXT_PART[part, line[0]], len(marker[1])
            continue
        if part in ("shared", "ours"):
            ours.append(line)
        if part in ("shared", "theirs"):
            theirs.append(line)
    return ["".join(ours), "".join(theirs)] if size and part == "shared" else [text]
