"""The declarations of the Julia package, which its macro @declare turns into functions."""

from headers import Api, Function, Variable
from layout import NOTICE, listed, paragraphs

TYPES = {
    "void": "Cvoid",
    "char": "UInt8",
    "int32_t": "Int32",
    "int64_t": "Int64",
    "uint64_t": "UInt64",
    "size_t": "Csize_t",
    "double": "Cdouble",
}
KEYWORDS = {"begin", "end", "function", "global", "let", "local", "macro", "module", "quote"}


def _type(variable: Variable) -> str:
    base, depth = TYPES.get(variable.base, variable.base), len(variable.pointers)
    if variable.is_text:
        base, depth = "Cstring", depth - 1
    return "Ptr{" * depth + base + "}" * depth


def _function(function: Function) -> str:
    parameters = [
        f"{each.name}{'_' if each.name in KEYWORDS else ''}::{_type(each)}" for each in function.parameters
    ]
    return listed(f"{function.name}(", parameters, f")::{_type(function.result)}", indent=4)


def declarations(api: Api) -> str:
    return paragraphs(
        [f"# {NOTICE}"],
        [f"const {name} = {TYPES[plain]}" for name, plain in api.codes.items()],
        [f"const {name} = Ptr{{Cvoid}}" for name in api.callbacks],
        [f"abstract type {name} <: Opaque end" for name in api.handles],
        [f"const {name} = {value}" for name, value in api.constants.items()],
        ["@declare begin", *map(_function, api.functions), "end"],
    )
