"""The declarations of the crate zarr-sys."""

from headers import Api, Function, Variable
from layout import NOTICE, WIDTH, listed, paragraphs

TYPES = {
    "void": "c_void",
    "char": "c_char",
    "int32_t": "i32",
    "int64_t": "i64",
    "uint64_t": "u64",
    "size_t": "usize",
    "double": "f64",
}
KEYWORDS = {"as", "box", "fn", "in", "let", "loop", "match", "mod", "move", "ref", "type", "use", "where"}
# A constant that belongs to no named type is an int in C. The crate has released these with other types.
RELEASED_TYPES = {"ZARR_GROWING": "i64", "ZARR_IRREGULAR": "i64", "ZARR_DATE_PARTS": "usize"}


def _type(variable: Variable) -> str:
    stars = ["*const " if is_constant else "*mut " for is_constant in reversed(variable.pointers)]
    return "".join(stars) + TYPES.get(variable.base, variable.base)


def _signature(head: str, function: Function, tail: str) -> str:
    parameters = [
        f"{'r#' if each.name in KEYWORDS else ''}{each.name}: {_type(each)}" for each in function.parameters
    ]
    result = "" if function.result.is_void else f" -> {_type(function.result)}"
    return listed(f"{head}(", parameters, f"){result}{tail}", indent=4)


def _function(function: Function) -> str:
    text = _signature(f"pub fn {function.name}", function, ";")
    # rustfmt keeps the last column free for the brace of a body, even where there is none.
    return text.replace(" -> ", "\n    -> ") if len(text) == WIDTH and "\n" not in text else text


def _callback(callback: Function) -> str:
    # The first of rustfmt's three layouts that fits.
    head = f"pub type {callback.name} ="
    function = _signature('unsafe extern "C" fn', callback, ",")
    option = f"Option<{function.strip(' ,')}>;"
    if len(f"{head} {option}") <= WIDTH:
        return f"{head} {option}"
    if len(f"    {option}") <= WIDTH:
        return f"{head}\n    {option}"
    return f"{head} Option<\n{function}\n>;"


def declarations(api: Api) -> str:
    constants = [
        [
            f"pub const {name}: {enum.code or RELEASED_TYPES.get(name, 'i32')} = {value};"
            for name, value in enum.values.items()
        ]
        for enum in api.enums
    ]
    return paragraphs(
        [f"//! {NOTICE}"],
        ["use core::ffi::{c_char, c_void};"],
        [f"pub type {name} = {TYPES[plain]};" for name, plain in api.codes.items()],
        *constants,
        ["opaque! {", *(f"    {name}," for name in api.handles), "}"],
        map(_callback, api.callbacks.values()),
        ['unsafe extern "C" {', *map(_function, api.functions), "}"],
    )
