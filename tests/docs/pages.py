"""Reads the manual: the README and the pages in docs/. A page is named by its file, as in "case.md"."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
FENCED = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)


class Block(NamedTuple):
    page: str
    line: int
    section: str  # the anchor of the heading above it
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"


def prose(text):
    return FENCED.sub("", text)


def anchors(text):
    """Those of the headings, as GitHub makes them."""
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in HEADING.findall(prose(text))]


def blocks(page):
    text = PAGES[page].read_text()
    for found in FENCED.finditer(text):
        above = text[: found.start()]
        yield Block(page, above.count("\n") + 1, anchors(above)[-1], found[2], found[3])


def snippets(page, language, section=None):
    return [b.text for b in blocks(page) if b.language == language and section in (None, b.section)]
