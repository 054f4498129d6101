"""The signatures and constants of the Python package, for ctypes."""

import re

from headers import Api, Function, Variable
from layout import NOTICE, listed, paragraphs


def _type(api: Api, variable: Variable) -> str:
    if variable.is_text and len(variable.pointers) == 1:
        return "c_char_p"
    if variable.pointers or variable.base in api.callbacks:
        return "c_void_p"
    if variable.is_void:
        return "None"
    # ctypes has C's names for these, but for the ending of the integers with a fixed width.
    return "c_" + re.sub(r"(\d)_t$", r"\1", api.codes.get(variable.base, variable.base))


def _types(api: Api, function: Function) -> list[str]:
    return [_type(api, each) for each in [function.result, *function.parameters]]


def _table(api: Api, name: str, functions: list[Function]) -> list[str]:
    rows = [listed(f'"{each.name}": [', _types(api, each), "],", indent=4) for each in functions]
    return [f"{name}: dict[str, list[Any]] = {{", *rows, "}"]


def signatures(api: Api) -> str:
    used = {name for each in [*api.functions, *api.callbacks.values()] for name in _types(api, each)}
    checked = [each for each in api.functions if each.result.base == "zarr_status"]
    plain = [each for each in api.functions if each not in checked]
    return paragraphs(
        [
            f"# {NOTICE}",
            '"""The types of the result and then the arguments, for each C function and callback."""',
        ],
        [f"from ctypes import CFUNCTYPE, {', '.join(sorted(used - {'None'}))}", "from typing import Any"],
        [listed(f"{name} = CFUNCTYPE(", _types(api, each), ")") for name, each in api.callbacks.items()],
        ["# These return a status.", *_table(api, "CHECKED", checked)],
        _table(api, "PLAIN", plain),
    )


def constants(api: Api) -> str:
    return paragraphs(
        [f"# {NOTICE}", '"""The constants of the C API."""'],
        [f"{name} = {value}" for name, value in api.constants.items()],
    )
