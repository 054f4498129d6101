"""The interfaces and constants of the Fortran modules, and the C functions that convert a communicator."""

import textwrap

from headers import Api, Function, Variable
from layout import NOTICE, WIDTH, paragraphs

TYPES = {
    "char": "character(kind=c_char)",
    "int32_t": "integer(c_int32_t)",
    "int64_t": "integer(c_int64_t)",
    "uint64_t": "integer(c_int64_t)",
    "size_t": "integer(c_size_t)",
    "double": "real(c_double)",
    "MPI_Comm": "integer(c_int)",
}


def _type(api: Api, base: str, depth: int) -> str:
    if depth > 0:
        return "type(c_ptr)"
    if base in api.callbacks:
        return "type(c_funptr)"
    return TYPES[api.codes.get(base, base)]


def _dummy(api: Api, parameter: Variable) -> str:
    """Numbers, handles and untyped memory go by value. What other pointers lead to goes by reference."""
    name, base, depth = parameter.name, parameter.base, len(parameter.pointers)
    is_untyped = base not in TYPES and base not in api.codes
    if depth == 0 or (depth == 1 and is_untyped):
        return f"{_type(api, base, depth)}, value :: {name}"
    is_input = parameter.pointers[-1]
    intent = "in" if is_input else "out"
    shape = "(*)" if is_input or parameter.is_array else ""
    return f"{_type(api, base, depth - 1)}, intent({intent}), optional :: {name}{shape}"


def is_collective(function: Function) -> bool:
    return any(each.base == "MPI_Comm" for each in function.parameters)


def symbol(function: Function) -> str:
    """Fortran makes a collective call through the function in communicator.c."""
    return function.name.replace("zarr_", "zarr_fortran_", 1) if is_collective(function) else function.name


def continued(statement: str, indent: int) -> str:
    """A statement on as many lines as it needs."""
    margin = " " * indent
    return " &\n".join(
        textwrap.wrap(statement, WIDTH, initial_indent=margin, subsequent_indent=margin + "    ")
    )


def _interface(api: Api, function: Function) -> list[str]:
    result = function.result
    kind = "subroutine" if result.is_void else "function"
    prefix = "" if result.is_void else f"{_type(api, result.base, len(result.pointers))} "
    names = ", ".join(each.name for each in function.parameters)
    heading = f"{prefix}{kind} {symbol(function)}({names}) bind(c)"
    return [
        continued(heading, indent=4),
        "      import",
        *(f"      {_dummy(api, each)}" for each in function.parameters),
        f"    end {kind}",
    ]


def interfaces(module: str, api: Api, functions: list[Function]) -> str:
    """`api` declares the types that the functions use."""
    return paragraphs(
        [
            f"! {NOTICE}",
            "! The functions of the C API. An absent optional argument is NULL.",
            f"module {module}",
            "  use, intrinsic :: iso_c_binding",
            "  implicit none",
            "  public",
        ],
        [
            "  interface",
            *(line for each in functions for line in _interface(api, each)),
            "  end interface",
            "end module",
        ],
    )


def constants(api: Api) -> str:
    return paragraphs(
        [f"! {NOTICE}", "module zarr_constants_mod", "  implicit none", "  public"],
        [
            *(f"  integer, parameter :: {name} = {value}" for name, value in api.constants.items()),
            "end module",
        ],
    )


def _converter(function: Function) -> list[str]:
    parameters = [each.source.replace("MPI_Comm", "MPI_Fint") for each in function.parameters]
    arguments = [
        f"MPI_Comm_f2c({each.name})" if each.base == "MPI_Comm" else each.name for each in function.parameters
    ]
    return [
        f"{function.result.source.replace(function.name, symbol(function))}({', '.join(parameters)}) {{",
        f"  {'' if function.result.is_void else 'return '}{function.name}({', '.join(arguments)});",
        "}",
    ]


def communicator(mpi: Api) -> str:
    return paragraphs(
        [
            f"/* {NOTICE}",
            " * The collective calls with a Fortran communicator, which only C can turn into C's. */",
            "/* clang-format off */",
            "#include <zarr_mpi.h>",
        ],
        *map(_converter, filter(is_collective, mpi.functions)),
    )
