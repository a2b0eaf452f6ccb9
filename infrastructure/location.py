"""Where a book is, and how to speak of the place without showing a password."""

import os
import re

DEFAULT_BOOK = "campaign.rollbook"

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")
# One slash is enough, since a URL that was taken for a path has lost the other.
_PASSWORD = re.compile(r"(\w\w:/+[^:/@\s]*:)\S*(@)|((?:ssl)?password=)[^&\s]*", re.IGNORECASE)


def is_url(location: str) -> bool:
    return bool(_URL.match(location))


def without_passwords(text: str) -> str:
    return _PASSWORD.sub(lambda found: f"{found[1] or found[3]}***{found[2] or ''}", text)


def default_location() -> str:
    return os.environ.get("ROLLBOOK_BOOK") or DEFAULT_BOOK
