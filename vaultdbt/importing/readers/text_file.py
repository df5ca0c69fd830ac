"""Reads an input file as text."""

from json import detect_encoding
from pathlib import Path

from vaultdbt.problems import UserError

MAX_FILE_BYTES = 200_000_000


def check_size(path: Path) -> None:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UserError(f"{path} is larger than {MAX_FILE_BYTES:,} bytes. Export the definitions without the data.")


def read_text(path: Path, encoding: str | None = None) -> str:
    """UTF-8, or UTF-16 as SQL Server Management Studio and PowerShell save it."""
    check_size(path)
    data = path.read_bytes()
    try:
        text = data.decode(encoding or detect_encoding(data))
    except LookupError:
        raise UserError(f"--encoding {encoding}: there is no such encoding.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        advice = "Save it as UTF-8, or name a DDL file's encoding, as in --encoding cp1252."
        raise UserError(f"{path}:{line}: this is not {error.encoding.upper()} text. {advice}") from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
