"""Reads the declarations of the public headers, which keep to a small part of C."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

PLAIN_TYPES = {"void", "char", "int32_t", "int64_t", "uint64_t", "size_t", "double"}


class HeaderError(Exception):
    """A header has something that the generator cannot translate."""


class Variable(NamedTuple):
    """A parameter, or the result of the function that has this name."""

    name: str
    base: str  # the type without const and stars
    pointers: tuple[bool, ...]  # for each star from the left, whether it points to something constant
    is_array: bool  # it is written `name[]`, which is also its last pointer
    source: str

    @property
    def is_text(self) -> bool:
        """Whether its characters end with a NUL. Those that are called "data" have a length instead."""
        return self.base == "char" and self.pointers[:1] == (True,) and self.name.split("_")[-1] != "data"

    @property
    def is_void(self) -> bool:
        return self.base == "void" and not self.pointers


class Function(NamedTuple):
    name: str
    result: Variable
    parameters: list[Variable]


class Enum(NamedTuple):
    code: str | None  # the integer type that is declared just above it, such as zarr_status
    values: dict[str, int]


@dataclass
class Api:
    """What some headers declare, in their order."""

    handles: list[str] = field(default_factory=list)
    codes: dict[str, str] = field(default_factory=dict)  # named integer types, and what they stand for
    enums: list[Enum] = field(default_factory=list)
    callbacks: dict[str, Function] = field(default_factory=dict)
    functions: list[Function] = field(default_factory=list)

    @property
    def constants(self) -> dict[str, int]:
        return {name: value for enum in self.enums for name, value in enum.values.items()}

    @property
    def types(self) -> set[str]:
        return {*self.handles, *self.codes, *self.callbacks}


def library_headers(root: Path) -> list[Path]:
    return sorted(root.glob("include/zarr/*.h"))


def mpi_header(root: Path) -> Path:
    return root / "src/mpi/include/zarr_mpi.h"


def without_directives(header: Path) -> str:
    """The comments and the declarations of a header."""
    text = re.sub(r"^#ifdef .*?^#endif\n", "", header.read_text(), flags=re.MULTILINE | re.DOTALL)
    return re.sub(r"^(#.*|ZARR_(BEGIN|END)_DECLS)\n", "", text, flags=re.MULTILINE)


def _match(pattern: str, text: str) -> re.Match[str]:
    if found := re.fullmatch(pattern, text.strip()):
        return found
    raise HeaderError(f'cannot understand "{text.strip()}"')


def _variable(text: str) -> Variable:
    const, base, stars, name, brackets = _match(
        r"(const )?(\w+) ((?:\*(?:const )?)*)(\w+)(\[\])?", text
    ).groups("")
    # A const belongs to what stands before the next star.
    pointees = f"{const}{stars}{'*' if brackets else ''}".split("*")[:-1]
    return Variable(name, base, tuple("const" in each for each in pointees), bool(brackets), text.strip())


def _function(result_and_name: str, parameters: str) -> Function:
    result = _variable(result_and_name)
    listed = [] if parameters == "void" else parameters.split(",")
    return Function(result.name, result, [_variable(each) for each in listed])


def _read_header(header: Path, api: Api) -> None:
    text = re.sub(r"/\*.*?\*/", "", without_directives(header), flags=re.DOTALL)
    code_above = None
    for statement in filter(None, (" ".join(each.split()) for each in text.split(";"))):
        code = None
        if found := re.fullmatch(r"typedef struct (\w+) \1", statement):
            api.handles.append(found[1])
        elif found := re.fullmatch(r"typedef (u?int\d+_t) (\w+)", statement):
            code = found[2]
            api.codes[code] = found[1]
        elif found := re.fullmatch(r"enum \{(.*)\}", statement):
            members = [_match(r"(\w+) = (0|-?[1-9]\d*)", each) for each in found[1].split(",")]
            api.enums.append(Enum(code_above, {member[1]: int(member[2]) for member in members}))
        elif found := re.fullmatch(r"typedef ([^(]+)\(\*(\w+)\)\((.*)\)", statement):
            api.callbacks[found[2]] = _function(found[1] + found[2], found[3])
        else:
            api.functions.append(_function(*_match(r"ZARR_API ([^(]+)\((.*)\)", statement).groups()))
        code_above = code


def read(headers: Iterable[Path], other_types: Iterable[str] = ()) -> Api:
    """The headers may use the plain types, their own, and `other_types`."""
    api = Api()
    for header in headers:
        try:
            _read_header(header, api)
        except HeaderError as error:
            raise HeaderError(f"{header}: {error}") from None
    known = {*PLAIN_TYPES, *api.types, *other_types}
    for function in [*api.functions, *api.callbacks.values()]:
        for variable in [function.result, *function.parameters]:
            if variable.base not in known:
                raise HeaderError(f"{function.name}: the bindings have no type for {variable.base}")
    return api
