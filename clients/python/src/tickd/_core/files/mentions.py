"""Whether a file names another, judged without parsing it."""

import codecs
import html
import json
import re
from collections.abc import Callable
from urllib.parse import unquote

_XML_ESCAPE = re.compile(r"&(?:amp|apos|gt|lt|quot|#[0-9]{1,8}|#x[0-9A-Fa-f]{1,8});")
_JSON_ESCAPES = re.compile(r'(?:\\["/\\]|\\u[0-9A-Fa-f]{4})+')

_UNESCAPERS: dict[str, Callable[[str], str]] = {
    "&": lambda text: _XML_ESCAPE.sub(lambda escape: html.unescape(escape[0]), text),
    "\\": lambda text: _JSON_ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text),
    "%": unquote,
}


class Mentions:
    """A file's text in lower case, read in each way that a format may have escaped a name."""

    def __init__(self, content: bytes) -> None:
        readings = _decodings(content)
        for mark, unescape in _UNESCAPERS.items():
            # Only lines with an escape are read again, since a mesh can be many megabytes of numbers.
            lines = [line for text in readings if mark in text for line in text.split("\n") if mark in line]
            readings.append("\n".join(map(unescape, lines)))
        self._readings = [text.lower() for text in readings]

    def __contains__(self, file_name: str) -> bool:
        """Takes only a whole name: base.stl does not name se.stl."""
        name = re.escape(file_name.lower())
        # With the name first, the search skips ahead to it.
        whole = re.compile(rf"{name}(?<![\w.-]{name})(?![\w.-])")
        return any(map(whole.search, self._readings))


def _decodings(content: bytes) -> list[str]:
    if content.startswith(codecs.BOM_UTF16_LE) or re.match(rb"[^\0]\0", content):
        encoding = "utf-16-le"
    elif content.startswith(codecs.BOM_UTF16_BE) or re.match(rb"\0[^\0]", content):
        encoding = "utf-16-be"
    else:
        encoding = "utf-8"
    try:
        return [content.decode(encoding)]
    except UnicodeDecodeError:
        # Older exporters write their system's code page.
        return [content.decode(encoding, "replace"), content.decode("cp1252", "replace")]
