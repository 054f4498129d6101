"""The safe Rust function for each C function, which the crate zarr calls in place of the unsafe one.

The rules below rest on the conventions at the top of zarr.h. A function that has a parameter without a rule
is left out, and the crate calls it by hand: one with a callback, a borrowed result, or a list or buffer whose
length the signature does not tell.
"""

import re
from typing import NamedTuple

from headers import Api, Function
from layout import NOTICE, listed, paragraphs
from rust import KEYWORDS, TYPES

# These fit the rules but break the conventions, so a safe function would be unsound.
UNSAFE = {
    "zarr_array_release",  # It frees its handle.
    "zarr_dataset_sample_blocks",  # It reads a whole layout for each of `count`.
    "zarr_selection_set_points",  # It reads `rank` values for each of `count`.
}
# The parameters for which the crate passes NULL at times, and their functions.
OPTIONAL = {
    "attrs": ["zarr_array_open_metadata", "zarr_group_open_metadata"],
    "calendar": ["zarr_forcing_open"],
    "cycle": ["zarr_forcing_open"],
    "first": ["zarr_labels_set_string_range"],
    "index": [
        "zarr_chunk_decode",
        "zarr_chunk_decode_strings",
        "zarr_chunk_encode",
        "zarr_chunk_encode_strings",
    ],
    "key": ["zarr_attrs_get_json", "zarr_attrs_set_json"],
    "last": ["zarr_labels_set_string_range"],
    "name": ["zarr_dataset_read", "zarr_dataset_write"],
    "units": ["zarr_forcing_open"],
}


class Rule(NamedTuple):
    """What some neighbouring C parameters become. Its variables keep the C names, so they hide no others."""

    arguments: str  # what the C function gets
    parameter: str = ""  # what the safe function takes
    before: str = ""  # a statement before the call
    result: str = ""  # what the safe function returns
    result_type: str = ""


def _memory(kind: str) -> Rule:
    return Rule(r"\1.0, \1.1, \1.2", rf"\1: {kind}<'_>", r"let \1 = \1.parts();")


def _owned(take: str, result_type: str) -> Rule:
    return Rule("&mut out", "", "let mut out = ptr::null_mut();", take, result_type)


def _rules(api: Api, owned: list[str]) -> dict[str, Rule]:
    """Patterns of C parameters. The first that fits is taken, so the longer ones come first."""
    count = "(?:int32_t rank|size_t count)"
    number = f"({'|'.join(['int32_t', 'int64_t', 'uint64_t', 'size_t', 'double', *api.codes])})"
    handle = f"({'|'.join(owned)})"
    return {
        # Memory that comes with its type or its size.
        r"zarr_dtype \w+, void \*(\w+), size_t bytes": _memory("Sink"),
        r"zarr_dtype \w+, const void \*(\w+), size_t bytes": _memory("Source"),
        r"size_t count, zarr_dtype \w+, const void \*(\w+)": _memory("Numbers"),
        r"zarr_dtype \w+, const void \*value": Rule(
            "value.0, value.1", "value: impl Number", "let value = Source::new(from_ref(&value)).parts();"
        ),
        r"const void \*(\w+), size_t \w*bytes": Rule(r"\1.as_ptr().cast(), \1.len()", r"\1: &[u8]"),
        # Lists that come with their length.
        r"size_t count, const int64_t \*offsets, const char \*data": Rule(
            "data.count(), data.offsets(), data.data()",
            "data: &[impl AsRef<[u8]>]",
            "let data = Packed::new(data);",
        ),
        rf"{count}, const char \*const \*(\w+)": Rule(
            r"int(\1.len())?, \1.as_ptr()", r"\1: &[impl AsRef<str>]", r"let \1 = CTexts::new(\1)?;"
        ),
        rf"{count}, const int64_t \*(\w+), const int64_t \*(\w+)": Rule(
            r"int(\1.len())?, \1.as_ptr(), \2.as_ptr()",
            r"\1: &[i64], \2: &[i64]",
            r'require_same_rank("\1 and \2", \1.len(), \2.len())?;',
        ),
        rf"{count}, const int64_t \*(\w+)": Rule(r"int(\1.len())?, \1.as_ptr()", r"\1: &[i64]"),
        rf"{count}, optional const int64_t \*(\w+)": Rule(
            r"int(\1.map_or(0, <[_]>::len))?, \1.map_or(ptr::null(), <[_]>::as_ptr)", r"\1: Option<&[i64]>"
        ),
        # Single arguments.
        r"const char \*(?!(?:\w+_)?data\b)(\w+)": Rule(r"\1.as_ptr()", r"\1: &str", r"let \1 = c_text(\1)?;"),
        r"optional const char \*(\w+)": Rule(
            r"or_null(&\1)", r"\1: Option<&str>", r"let \1 = \1.map(c_text).transpose()?;"
        ),
        rf"(?:const )?{handle} \*(\w+)": Rule(r"\2.raw()", r"\2: &Handle<\1>"),
        r"zarr_attrs \*attrs": Rule("attrs.raw()", "attrs: &Attributes<'_>"),
        # Results.
        rf"{count}, int64_t out\[\]": Rule(
            "int(out.len())?, out.as_mut_ptr()",
            "room: usize",
            "let mut out = zeros(room)?;",
            "out",
            "Vec<i64>",
        ),
        r"void \*\*out, size_t \*out_bytes": Rule(
            "&mut out.0, &mut out.1",
            "",
            "let mut out = (ptr::null_mut(), 0);",
            "take_bytes(out.0, out.1)?",
            "Vec<u8>",
        ),
        r"char \*\*out": _owned("take_text(out)?", "String"),
        r"zarr_names \*\*out": _owned("Handle::take(out).names()?", "Vec<String>"),
        rf"{handle} \*\*out": _owned("Handle::take(out)", r"Handle<\1>"),
        rf"{number} \*(\w+)": Rule(r"&mut \2", "", r"let mut \2 = \1::default();", r"\2", r"\1"),
        # A count that no list follows is a number like any other.
        rf"{number} (\w+)": Rule(r"\2", r"\2: \1"),
    }


def _apply(rules: dict[str, Rule], function: Function) -> list[Rule] | None:
    """The rules for all parameters in turn, with their names filled in, or None if one has no rule."""
    rest = "".join(
        f"{'optional ' if function.name in OPTIONAL.get(each.name, []) else ''}{each.source}, "
        for each in function.parameters
    )
    rest = re.sub(rf"\b({'|'.join(KEYWORDS)})\b", r"\1_", rest)
    applied = []
    while rest:
        for pattern, rule in rules.items():
            if found := re.match(f"{pattern}, ", rest):
                applied.append(Rule(*map(found.expand, rule)))
                rest = rest[found.end() :]
                break
        else:
            return None
    return applied


def _tuple(items: list[str]) -> str:
    return items[0] if len(items) == 1 else f"({', '.join(items)})"


def _function(name: str, rules: list[Rule]) -> list[str]:
    parameters = [rule.parameter for rule in rules if rule.parameter]
    result_type = _tuple([rule.result_type for rule in rules if rule.result])
    return [
        listed(f"pub(crate) fn {name.removeprefix('zarr_')}(", parameters, f") -> Result<{result_type}> {{"),
        *(f"    {rule.before}" for rule in rules if rule.before),
        "    unsafe {",
        listed(f"check({name}(", [rule.arguments for rule in rules], "))?;", indent=8),
        f"        Ok({_tuple([rule.result for rule in rules if rule.result])})",
        "    }",
        "}",
    ]


def _resource(handle: str, release: Function) -> list[str]:
    status = ";\n        ZARR_OK" if release.result.is_void else ""
    return [
        f"impl Resource for {handle} {{",
        "    unsafe fn release(raw: *mut Self) -> zarr_status {",
        f"        unsafe {{ {release.name}(raw) }}{status}",
        "    }",
        "}",
    ]


HEAD = """\
//! A safe function for each C function whose signature tells all that makes a call sound. Each handle, text
//! and buffer is borrowed until the call returns, each length is taken from its own list, and each result
//! that the caller must release gets an owner. The rules are in `tools/generate/rust_safe.py`.

#![allow(dead_code, clippy::needless_question_mark, clippy::undocumented_unsafe_blocks)]

use std::ptr;
use std::slice::from_ref;

use zarr_sys::*;

use crate::buffer::{Numbers, Sink, Source, zeros};
use crate::error::check;
use crate::handle::{Handle, Resource};
use crate::marshal::{CTexts, c_text, int, or_null, require_same_rank, take_bytes, take_text};
use crate::strings::Packed;
use crate::{Attributes, Number, Result};"""


def functions(api: Api) -> str:
    releases = {
        handle: function
        for handle in api.handles
        for function in api.functions
        if function.name in (f"{handle}_close", f"{handle}_free")
    }
    rules = _rules(api, list(releases))
    parts = [_resource(handle, release) for handle, release in releases.items()]
    for function in api.functions:
        if function.result.base != "zarr_status" or function in releases.values() or function.name in UNSAFE:
            continue
        if (applied := _apply(rules, function)) is not None:
            parts.append(_function(function.name, applied))
    text = paragraphs([f"//! {NOTICE}", "//!", HEAD], *parts)
    return re.sub(r"\b(\w+_t|double)\b", lambda found: TYPES[found[1]], text)
