"""The public C API as its headers declare it, for comparing each binding's declarations with.

It shares no code with tools/generate, so that a fault there shows as a difference.
"""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]


def _code(pattern: str) -> str:
    return re.sub(
        r"/\*.*?\*/", "", "".join(h.read_text() for h in sorted(ROOT.glob(pattern))), flags=re.DOTALL
    )


_TEXT = _code("include/zarr/*.h")


class Signature(NamedTuple):
    """Types are spelled with single spaces and without names, as in "const char * const *"."""

    result: str
    parameters: list[str]


def _type(text: str) -> str:
    return " ".join(re.findall(r"\w+|\*", text))


def _signature(result: str, parameters: str) -> Signature:
    named = [] if parameters == "void" else re.sub(r"(\w+)\[\]", r"*\1", parameters).split(",")
    return Signature(_type(result), [_type(re.sub(r"\w+\s*$", "", each)) for each in named])


def _functions(text: str) -> dict[str, Signature]:
    found = re.findall(r"^ZARR_API ([^(]+?)\b(zarr_\w+)\(([^)]*)\);", text, re.M)
    assert len(found) == len(re.findall(r"^ZARR_API ", text, re.M)) > 0
    return {name: _signature(result, parameters) for result, name, parameters in found}


FUNCTIONS = _functions(_TEXT)
MPI_FUNCTIONS = _functions(_code("src/mpi/include/*.h"))
CALLBACKS = {
    name: _signature(result, parameters)
    for result, name, parameters in re.findall(r"typedef ([^(;]+)\(\*(zarr_\w+)\)\(([^)]*)\);", _TEXT)
}
CONSTANTS = {name: int(value) for name, value in re.findall(r"\b(ZARR_\w+) = (-?\d+)", _TEXT)}
HANDLES = set(re.findall(r"typedef struct (zarr_\w+) \1;", _TEXT))
INTEGERS = {name: plain for plain, name in re.findall(r"typedef (u?int\d+_t) (zarr_\w+);", _TEXT)}
