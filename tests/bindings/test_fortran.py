"""The Fortran modules declare what the headers do. Their behaviour is tested in tests/fortran."""

import re

import pytest
from bindings.headers import CALLBACKS, CONSTANTS, FUNCTIONS, INTEGERS, MPI_FUNCTIONS, ROOT

SOURCE = ROOT / "bindings/fortran/src"
TEXT = (SOURCE / "c_api.f90").read_text() + (SOURCE / "../mpi/c_api.f90").read_text()
DECLARED = FUNCTIONS | MPI_FUNCTIONS
INTERFACES = re.findall(
    r"^ *(\S+)? ?(?:function|subroutine) (zarr_\w+)\(([^)]*)\) +bind\(c\)\n(.*?)end (?:function|subroutine)",
    re.sub(r"&\n *", "", TEXT),
    re.MULTILINE | re.DOTALL,
)


def in_fortran(c_type):
    """The type of a value, where any pointer is a c_ptr."""
    if c_type.endswith("*"):
        return "type(c_ptr)"
    others = {"void": "", "double": "real(c_double)", "char": "character(kind=c_char)"}
    others |= {"MPI_Comm": "integer(c_int)"} | dict.fromkeys(CALLBACKS, "type(c_funptr)")
    return others.get(c_type, f"integer(c_{INTEGERS.get(c_type, c_type)})")


def test_the_constants_are_those_of_the_headers():
    declared = re.findall(r"(ZARR_\w+) = (-?\d+)", (SOURCE / "constants.f90").read_text())
    assert {name: int(value) for name, value in declared} == CONSTANTS


def test_every_interface_is_compared():
    assert len(INTERFACES) == TEXT.count("bind(c)") == len(DECLARED)


@pytest.mark.parametrize(("result", "name", "parameters", "body"), INTERFACES, ids=[i[1] for i in INTERFACES])
def test_an_interface_matches_its_header(result, name, parameters, body):
    declared = {
        variable: kind.split(", ")
        for kind, variables in re.findall(r"^ *(.*) :: (.*)", body, re.MULTILINE)
        for variable in re.findall(r"\w+", variables)
    }
    expected = DECLARED[name.replace("zarr_fortran_", "zarr_")]
    assert name.startswith("zarr_fortran_") == ("MPI_Comm" in expected.parameters)  # which C must convert
    assert result == in_fortran(expected.result)
    for variable, c_type in zip(re.findall(r"\w+", parameters), expected.parameters, strict=True):
        kind, passing, *_ = declared[variable]
        if passing == "value":
            assert kind == in_fortran(c_type), variable
        else:
            target, is_constant = re.subn(r"^const (?=\w+ \*$)| const(?= \*$)", "", c_type)
            assert target.endswith(" *"), variable
            assert (kind, passing == "intent(in)") == (in_fortran(target[:-2]), bool(is_constant)), variable
