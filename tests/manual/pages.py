"""Reads the README and the manual: their code blocks, headings and links."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

FENCE = re.compile(r"^ *```(\S*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    language: str
    code: str

    def __str__(self):
        return f"{self.page.name}:{self.line}"

    @property
    def file(self):
        """The name that its first line gives it, as in `# tune.py`."""
        named = re.match(r"(?:#|//) (\w+\.(?:py|go))\n", self.code)
        return named and named[1]


def blocks(page):
    text = page.read_text()
    return [
        Block(page, text.count("\n", 0, fence.start(2)) + 1, fence[1], textwrap.dedent(fence[2]))
        for fence in FENCE.finditer(text)
    ]


def joined(blocks):
    """One program, in which each block has the line numbers that it has on its page."""
    program = ""
    for block in blocks:
        program += "\n" * (block.line - 1 - program.count("\n")) + block.code
    return program


def prose(page):
    return FENCE.sub("", page.read_text())


def links(page):
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))


def anchors(page):
    """Those that GitHub gives to the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
