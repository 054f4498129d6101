"""The reference of the C API, from the comments and declarations of the headers."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

import headers
from layout import NOTICE

COMMENT = r"^/\*(.*?)\*/\n"


def as_markdown(comment: str) -> str:
    """Lines that are indented, or that continue one, are a table."""
    parts: list[str] = []
    for paragraph in re.sub(r"\n \* ?", "\n", comment).removeprefix(" ").rstrip().split("\n\n"):
        prose, *table = re.split(r"\n(?= )", f"\n{paragraph}", maxsplit=1)
        if re.match(r"\n\S+  +\S", prose):
            prose, table = "", [paragraph]
        # Outside of code, these would be taken for markup.
        pieces = re.split(r"(`[^`]*`)", prose.strip())
        parts.append("".join(p if p.startswith("`") else re.sub(r"([*<\\])", r"\\\1", p) for p in pieces))
        parts += [f"```text\n{textwrap.dedent(lines)}\n```" for lines in table]
    return "\n\n".join(filter(None, parts))


def declarations(code: str) -> str:
    """Without the export macro, and so with continuation lines moved to the left."""
    lines: list[str] = []
    shift = 0
    for line in code.strip().splitlines():
        if not line.startswith(" "):
            exported = re.match(r"ZARR_API ", line)
            shift = exported.end() if exported else 0
        lines.append(line[shift:] if not line.startswith(" ") or line[:shift].isspace() else line)
    return "\n".join(["```c", *lines, "```"]) if lines else ""


def sections(header: Path) -> Iterator[str]:
    """Each declaration is followed by the comment that stands above it."""
    pieces = re.split(COMMENT, headers.without_directives(header), flags=re.MULTILINE | re.DOTALL)
    for comment, code in zip(pieces[1::2], pieces[2::2], strict=True):
        own, _, others = f"\n{code}".partition("\n\n")
        yield from (declarations(own), as_markdown(comment), declarations(others))


def page(root: Path) -> str:
    paths = {f"zarr/{path.name}": path for path in headers.library_headers(root)}
    paths["zarr_mpi.h"] = headers.mpi_header(root)
    links = ", ".join(f"[{name}](#{re.sub('[/.]', '', name)})" for name in paths)
    parts = ["# The C API", NOTICE, *sections(root / "include/zarr.h"), links]
    for name, path in paths.items():
        parts += [f"## {name}", *sections(path)]
    return "\n\n".join(filter(None, parts)) + "\n"
