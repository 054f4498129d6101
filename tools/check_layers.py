"""Checks that each folder includes only the layers below it, and keeps to POSIX: check_layers.py ROOT"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder of src/ may include itself and the folders of earlier layers.
LAYERS = [["base"], ["index", "metadata", "store"], ["codec"], ["chunks"], ["tree"], ["cf"], ["dataset"], ["copy"], ["inspect", "netcdf"], ["cli", "mpi"]]
LAYER_OF = {folder: number for number, folders in enumerate(LAYERS) for folder in folders}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
PLATFORM = Path("src/base/platform.cpp")
BEYOND_POSIX = re.compile(
    r"__linux__|__APPLE__|<(?:linux/\w+|sys/(?:syscall|sendfile|epoll|prctl))\.h>"
    r"|\b(?:F_OFD_\w+|MADV_\w+|O_TMPFILE|O_DIRECT|O_PATH|SOCK_CLOEXEC|d_type|st_[amc]tim|\w+_np)\b"
    r"|\b(?:renameat2|pipe2|preadv|pwritev|statx|fallocate|copy_file_range|madvise|sched_\w+affinity)\("
)


def fault(path: Path, header: str) -> str | None:
    """Why the file at `path`, relative to the root, must not include `header`."""
    used = header.split("/")[0]
    if ".." in header.split("/"):
        return "a path with .. evades the layers"
    if path.parts[0] in ("bindings", "include"):
        return "it may use only the public headers" if used in LAYER_OF else None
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


def faults(root: Path) -> Iterator[str]:
    for top in ("src", "capi", "include", "bindings"):
        for path in sorted((root / top).rglob("*")):
            if path.suffix in (".h", ".hpp", ".c", ".cpp"):
                text = path.read_text(encoding="utf-8")
                if path != root / PLATFORM and (found := BEYOND_POSIX.search(text)):
                    yield f"{path.relative_to(root)}: {found[0]} is not portable, and belongs in {PLATFORM}"
                for header in INCLUDE.findall(text):
                    if reason := fault(path.relative_to(root), header):
                        yield f"{path.relative_to(root)}: includes {header}, but {reason}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or 0)
