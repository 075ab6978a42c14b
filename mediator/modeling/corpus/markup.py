"""The title and prose of HTML and Markdown, with one block to a line."""

import re

from selectolax.lexbor import LexborHTMLParser

_NOT_PROSE = ["script", "style", "template", "noscript", "svg", "nav", "footer", "pre", "select", "button"]
_BLOCKS = "p,div,li,dt,dd,td,th,br,h1,h2,h3,h4,h5,h6,blockquote,section,article,header,caption,figcaption"
_BREAK = "\u2029"
_FRONT_MATTER = re.compile(r"\A---\n(.*?)\n---\n", re.DOTALL)
_TITLE_FIELD = re.compile(r"""^title:\s*["']?(.*?)["']?\s*$""", re.MULTILINE)


def from_html(html: str) -> tuple[str, str]:
    page = LexborHTMLParser(html)
    heading = page.css_first("head > title") or page.css_first("h1")
    title = " ".join(heading.text().split()) if heading else ""
    page.strip_tags(_NOT_PROSE)
    body = page.css_first("main") or page.body
    if body is None:
        return title, ""
    for block in body.css(_BLOCKS):
        block.insert_before(_BREAK)
        block.insert_after(_BREAK)
    lines = [line for block in body.text().split(_BREAK) if (line := " ".join(block.split()))]
    return title, "\n\n".join(lines[1:] if lines[:1] == [title] else lines)


def from_markdown(markdown: str) -> tuple[str, str]:
    from markdown_it import MarkdownIt

    front = _FRONT_MATTER.match(markdown)
    named = front and _TITLE_FIELD.search(front[1])
    title, text = from_html(MarkdownIt().enable("table").render(markdown[front.end() if front else 0 :]))
    return (named[1], f"{title}\n\n{text}".strip()) if named and named[1] != title else (title, text)
