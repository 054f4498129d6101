"""Checks that the code keeps to its layers, and each job to its owner: check_layers.py ROOT"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# A folder of src/ may include itself and the folders of earlier layers.
LAYERS = [
    ["base"],
    ["index", "metadata", "store"],
    ["codec"],
    ["chunks"],
    ["tree"],
    ["cf"],
    ["dataset"],
    ["copy"],
    ["inspect", "netcdf", "mpi"],
    ["dropin"],
    ["cli"],
]
LAYER_OF = {folder: number for number, folders in enumerate(LAYERS) for folder in folders}
# These see the library as its users do.
ON_THE_PUBLIC_API = ("include/", "bindings/", "src/mpi/")
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
COMMENT_OR_STRING = re.compile(r"""//.*|/\*[\s\S]*?\*/|'(?:\\.|[^'\\])'|"(?:\\.|[^"\\\n])*\"""")


@dataclass(frozen=True)
class Rule:
    """Code that matches `pattern` may stand only in files whose paths start with one of `places`."""

    pattern: str
    places: tuple[str, ...]
    reason: str


RULES = [
    Rule(
        r"__linux__|__APPLE__|<(?:linux/\w+|sys/(?:syscall|sendfile|epoll|prctl))\.h>"
        r"|\b(?:F_OFD_\w+|MADV_\w+|O_TMPFILE|O_DIRECT|O_PATH|SOCK_CLOEXEC|d_type|st_[amc]tim|\w+_np)\b"
        r"|\b(?:renameat2|pipe2|preadv|pwritev|statx|fallocate|copy_file_range|madvise|sched_\w+affinity)\(",
        ("src/base/platform.cpp", "src/dropin/preload/"),  # The second is for Linux alone, and has no core.
        "is not portable, and belongs in src/base/platform.cpp",
    ),
    Rule(r"<jansson\.h>", ("src/base/json/parse.cpp",), "is for Json::parse() alone"),
    Rule(
        r"\b(?:cache|write_buffer|background)_bytes\b",
        ("src/base/settings.", "src/chunks/"),
        "is ChunkIO's: only that knows of the cache, the write buffer and the background",
    ),
    Rule(
        r"\b(?:first_read|read_absent|visit_stored)\(",
        ("src/codec/", "src/chunks/"),
        "opens or reads a chunk, which is ChunkIO's job",
    ),
    Rule(
        r"(?<=[ (])Team(?: \w+)?[({](?!1\))|<Team>",
        ("src/base/threads/", "src/store/store.cpp", "src/chunks/threads.cpp"),
        "chooses threads, which is choose_team()'s job",
    ),
    Rule(
        r"\bassume\(|\b(?:run_commit|has_run)\(|\bClaim::take\(",
        ("src/tree/appender", "src/tree/array.", "src/store/claim.", "src/chunks/chunk_io."),
        "assumes a length, takes a turn or commits, which is the Appender's job",
    ),
    Rule(
        r"\bGuard::if_available\b",
        (
            "src/store/",
            "src/tree/appender",
            "src/tree/step_log.",
            "src/tree/claims.",
            "src/chunks/checked_write.",
            "src/chunks/internal/chunk_work.",
        ),
        "relaxes a lock, which is the Appender's job; a chunk's only writer sets WritePolicy::is_exclusive",
    ),
]


def include_fault(path: Path, header: str) -> str | None:
    """Why the file at `path`, relative to the root, must not include `header`."""
    used = header.split("/")[0]
    if ".." in header.split("/"):
        return "a path with .. evades the layers"
    if str(path).startswith(ON_THE_PUBLIC_API):
        return "it may use only the public headers" if used in LAYER_OF and used != path.parts[1] else None
    if header.startswith("chunks/internal/") and not path.is_relative_to("src/chunks"):
        return "that is private to ChunkIO"
    if path.parts[0] != "src":
        return None
    own = path.parts[1]
    if own not in LAYER_OF:
        return f"src/{own} belongs to no layer"
    if used in ("zarr.h", "zarr"):
        return "the core lies below the C API"
    if used in LAYER_OF and used != own and LAYER_OF[used] >= LAYER_OF[own]:
        return f"{own} may not use {used}"
    return None


def faults_in(path: Path, text: str) -> Iterator[str]:
    for header in INCLUDE.findall(text):
        if reason := include_fault(path, header):
            yield f"{path}: includes {header}, but {reason}"
    code = COMMENT_OR_STRING.sub("", text)
    for rule in RULES:
        if not str(path).startswith(rule.places) and (found := re.search(rule.pattern, code)):
            yield f"{path}: {found[0]} {rule.reason}"


def faults(root: Path) -> Iterator[str]:
    for top in ("src", "capi", "include", "bindings"):
        for path in sorted((root / top).rglob("*")):
            if path.suffix in (".h", ".hpp", ".c", ".cpp"):
                yield from faults_in(path.relative_to(root), path.read_text(encoding="utf-8"))


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or 0)
