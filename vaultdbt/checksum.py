"""Short digests. They are part of stored names, the lock file and the ledger, so they must never change."""

import hashlib
import json


def checksum(text: str, length: int = 8) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:length]


def digest(value: object) -> str:
    return checksum(json.dumps(value), 12)
