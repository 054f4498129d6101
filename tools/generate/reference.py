"""Prints docs/api.md from the public headers: api_reference.py ROOT"""

import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

COMMENT = r"^/\*(.*?)\*/\n"
PLUMBING = re.compile(r"^(#.*|ZARR_(BEGIN|END)_DECLS)\n", re.MULTILINE)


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
            exported = re.match(r"ZARR_(MPI_)?API ", line)
            shift = exported.end() if exported else 0
        lines.append(line[shift:] if not line.startswith(" ") or line[:shift].isspace() else line)
    return "\n".join(["```c", *lines, "```"]) if lines else ""


def without_linkage(text: str) -> str:
    return re.sub(r"^#ifdef .*?^#endif\n", "", text, flags=re.MULTILINE | re.DOTALL)


def sections(header: Path) -> Iterator[str]:
    """Each declaration is followed by the comment that stands above it."""
    pieces = re.split(
        COMMENT, PLUMBING.sub("", without_linkage(header.read_text())), flags=re.MULTILINE | re.DOTALL
    )
    for comment, code in zip(pieces[1::2], pieces[2::2], strict=True):
        own, _, others = f"\n{code}".partition("\n\n")
        yield from (declarations(own), as_markdown(comment), declarations(others))


def reference(root: Path) -> str:
    include = root / "include"
    headers = {str(path.relative_to(include)): path for path in sorted(include.glob("zarr/*.h"))}
    headers["zarr_mpi.h"] = root / "src/mpi/include/zarr_mpi.h"
    links = ", ".join(f"[{name}](#{re.sub('[/.]', '', name)})" for name in headers)
    parts = ["# The C API", "This page is generated from the headers by `./dev reference`."]
    parts += [*sections(include / "zarr.h"), links]
    for name, path in headers.items():
        parts += [f"## {name}", *sections(path)]
    return "\n\n".join(filter(None, parts))


if __name__ == "__main__":
    print(reference(Path(sys.argv[1])))
