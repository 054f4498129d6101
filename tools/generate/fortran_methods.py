"""The procedures of the Fortran types that only pass their arguments to one C function."""

import re
from dataclasses import dataclass, field

from fortran import continued, is_collective, symbol
from headers import Api, Function, HeaderError, Variable
from layout import NOTICE, paragraphs

# Each type's procedures, with the C function that each calls. Arguments in brackets are optional.
# Programs pass arguments by keyword, so their names are fixed here and do not follow the headers.
METHODS = {
    "zarr_array": {
        "release": "zarr_array_close",
        "find_attrs": "zarr_array_attrs",
        "refresh()": "zarr_array_refresh",
        "array_rank()": "zarr_array_rank",
        "array_format()": "zarr_array_format",
        "dtype()": "zarr_array_dtype",
        "data_type()": "zarr_array_data_type",
        "codec()": "zarr_array_codec",
        "metadata_json()": "zarr_array_metadata_json",
    },
    "zarr_attributed": {
        "attr_names()": "zarr_attrs_keys",
        "attr_string(key)": "zarr_attrs_get_string",
        "put_attr_json(key, json)": "zarr_attrs_set_json",
        "delete_attr(key)": "zarr_attrs_erase",
    },
    "zarr_copier": {"release": "zarr_copy_free"},
    "zarr_dataset": {
        "release": "zarr_dataset_close",
        "open": "zarr_dataset_open",
        "refresh()": "zarr_dataset_refresh",
        "coordinate_names()": "zarr_dataset_coordinates",
        "variable_names()": "zarr_dataset_variables",
        "set_growing(dimension)": "zarr_dataset_set_growing",
        "commit()": "zarr_dataset_commit",
        "truncate(steps)": "zarr_dataset_truncate",
        "checkpoints()": "zarr_dataset_checkpoints",
        "end_periods()": "zarr_dataset_end_periods",
    },
    "zarr_forcing": {"release": "zarr_forcing_close"},
    "zarr_group": {
        "release": "zarr_group_close",
        "find_attrs": "zarr_group_attrs",
        "open": "zarr_group_open",
        "refresh()": "zarr_group_refresh",
        "group_format()": "zarr_group_format",
    },
    "zarr_ragged": {
        "release": "zarr_ragged_close",
        "find_attrs": "zarr_ragged_attrs",
        "open": "zarr_ragged_open",
        "refresh()": "zarr_ragged_refresh",
        "truncate(rows)": "zarr_ragged_truncate",
        "row_count()": "zarr_ragged_rows",
        "field_names()": "zarr_ragged_fields",
        "dtype([field])": "zarr_ragged_dtype",
    },
    "zarr_schema": {
        "release": "zarr_schema_free",
        "add_group(name)": "zarr_schema_add_group",
        "add_time(dimension, units, [calendar])": "zarr_schema_add_time",
        "add_stream(name, every)": "zarr_schema_add_stream",
        "set_codec(name, codec)": "zarr_schema_set_codec",
        "set_keep_bits(name, bits)": "zarr_schema_set_keep_bits",
    },
    "zarr_store": {
        "release": "zarr_store_close",
        "flush()": "zarr_store_flush",
        "commit()": "zarr_store_commit",
        "truncate_after(date)": "zarr_store_truncate_after",
        "node_kind(path)": "zarr_node_kind",
        "delete(path)": "zarr_node_delete",
        "move(from, to)": "zarr_node_move",
        "consolidate([path])": "zarr_node_consolidate",
    },
    "zarr_mpi_array": {
        "close": "zarr_mpi_array_close",
        "refresh()": "zarr_mpi_array_refresh",
        "flush()": "zarr_mpi_array_flush",
    },
    "zarr_mpi_dataset": {
        "close": "zarr_mpi_dataset_close",
        "refresh()": "zarr_mpi_dataset_refresh",
        "set_growing(dimension)": "zarr_mpi_dataset_set_growing",
        "commit()": "zarr_mpi_dataset_commit",
        "truncate(steps)": "zarr_mpi_dataset_truncate",
    },
    "zarr_mpi_store": {"close": "zarr_mpi_store_close"},
}

# The procedures that METHODS lists without parentheses, which are the same in each type that has them.
COMMON = {
    "release": """\
  pure character(16) function noun()
    noun = "{type}"
  end function

  integer(c_int32_t) function release(handle)
    type(c_ptr), intent(in) :: handle

    {release}
  end function""",
    "find_attrs": """\
  subroutine find_attrs(self, variable, found, outcome)
    class({type}), intent(in) :: self
    character(*), intent(in), optional :: variable
    type(borrowed_attrs), intent(inout) :: found
    type(zarr_outcome), intent(inout) :: outcome

    call refuse_variable(variable, outcome)
    found%attrs = {function}(self%c_handle())
  end subroutine""",
    "open": """\
  subroutine open(self, store, path, stat, errmsg)
    class({type}), intent(inout) :: self
    class(zarr_store), intent(in) :: store
    character(*), intent(in), optional :: path
    include "stat_errmsg.inc"

    call open_node(self, {function}, store, path, stat, errmsg)
  end subroutine""",
    "close": """\
  subroutine close(self, stat, errmsg)
    class({type}), intent(inout) :: self
    include "stat_errmsg_outcome.inc"

    call close_together(self, self%ranks, {function}, outcome)
    call outcome%report(stat, errmsg)
  end subroutine""",
}


@dataclass
class Procedure:
    """The parts of a procedure, which grow with each parameter of its C function."""

    dummies: dict[str, str] = field(default_factory=dict)  # the declaration of each argument, by its name
    result: str = ""  # a function's declaration of `answer`
    variables: list[str] = field(default_factory=list)
    before: list[str] = field(default_factory=list)
    c_arguments: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)


def _add_input(procedure: Procedure, argument: str, parameter: Variable) -> None:
    name = argument.strip("[]")
    is_optional = name != argument
    match parameter.base, parameter.pointers, is_optional:
        case "char", (True,), False:
            procedure.dummies[name] = f"character(*), intent(in) :: {name}"
            procedure.c_arguments.append(f"c_text({name})")
        case "char", (True,), True:
            procedure.dummies[name] = f"character(*), intent(in), optional :: {name}"
            procedure.variables.append(f"character(:), allocatable :: c_{name}")
            procedure.before.append(f"call to_c_text({name}, c_{name})")
            procedure.c_arguments.append(f"c_{name}")
        case "int32_t", (), False:
            procedure.dummies[name] = f"integer, intent(in) :: {name}"
            procedure.c_arguments.append(f"int({name}, c_int32_t)")
        case "int64_t", (), False:
            procedure.dummies[name] = f"class(*), intent(in) :: {name}"
            procedure.variables.append(f"integer(int64) :: c_{name}")
            procedure.before += [f"c_{name} = 0", f'call get_integer({name}, "{name}", c_{name}, outcome)']
            procedure.c_arguments.append(f"c_{name}")
        case _:
            raise HeaderError(f'Fortran has no rule to pass {argument} as "{parameter.source}"')


def _add_output(procedure: Procedure, api: Api, out: Variable) -> None:
    """A list of names goes into the argument `names`. Other results are a function's: 0 or "" on failure."""
    base = api.codes.get(out.base, out.base)
    procedure.c_arguments.append("out")
    if base in ("int32_t", "int64_t") and not out.is_array:
        procedure.result = "integer :: answer" if base == "int32_t" else "integer(int64) :: answer"
        procedure.variables.append(f"integer(c_{base}) :: out")
        procedure.after += ["if (.not. outcome%ok()) out = 0", "answer = out"]
        return
    procedure.variables.append("type(c_ptr) :: out")
    procedure.before.append("out = c_null_ptr")
    if base == "char":
        procedure.result = "character(:), allocatable :: answer"
        procedure.after.append("call take_text(out, answer)")
    elif base == "zarr_names":
        procedure.dummies["names"] = "character(*), allocatable, intent(inout) :: names(:)"
        procedure.after.append("call take_names(out, names, outcome)")
    else:
        raise HeaderError(f'Fortran has no rule to return "{out.source}"')


def _statements(procedure: Procedure, function: Function) -> list[str]:
    """Puts the call of C between the steps that reach its handle and those that report a failure."""

    def call(*handle: str) -> str:
        return f"call outcome%check({symbol(function)}({', '.join([*handle, *procedure.c_arguments])}))"

    end = "call outcome%report(stat, errmsg)"
    if is_collective(function):
        # A rank that has failed still makes the call, in which the others learn of that.
        work = [*procedure.before, "call self%ranks%announce(outcome, self)"]
        work.append(call("self%ranks%comm", "self%c_handle()"))
    elif function.parameters[0].base == "zarr_attrs":
        work = ["call borrow(self, variable, found, outcome)", *procedure.before]
        work.append(f"if (outcome%ok()) {call('found%attrs')}")
        end = "call give_back(found, outcome, stat, errmsg)"
    else:
        work = ["call require_open(self, outcome)", *procedure.before]
        work.append(f"if (outcome%ok()) {call('self%c_handle()')}")
    return [*work, *procedure.after, end]


def _method(api: Api, type_name: str, heading: str, function: Function) -> list[str]:
    name, *arguments = re.findall(r"\[?\w+\]?", heading)
    handle, *parameters = [each for each in function.parameters if each.base != "MPI_Comm"]
    procedure = Procedure({"self": f"class({type_name}), intent(in) :: self"})
    inputs = [each for each in parameters if each.name != "out"]
    for argument, parameter in zip(arguments, inputs, strict=True):
        _add_input(procedure, argument, parameter)
    if inputs != parameters:
        _add_output(procedure, api, parameters[-1])
    if handle.base == "zarr_attrs":
        procedure.dummies["variable"] = "character(*), intent(in), optional :: variable"
        procedure.variables.append("type(borrowed_attrs) :: found")

    kind, suffix = ("function", " result(answer)") if procedure.result else ("subroutine", "")
    declarations = [*procedure.dummies.values(), 'include "stat_errmsg_outcome.inc"', procedure.result]
    body = [*filter(None, declarations), *procedure.variables, "", *_statements(procedure, function)]
    return [
        f"  {kind} {name}({', '.join(procedure.dummies)}, stat, errmsg){suffix}",
        *(continued(line, indent=4) for line in body),
        f"  end {kind}",
    ]


def _common(type_name: str, name: str, function: Function) -> list[str]:
    call = f"{function.name}(handle)"
    release = f"call {call}\n    release = ZARR_OK" if function.result.is_void else f"release = {call}"
    return [COMMON[name].format(type=type_name, function=symbol(function), release=release)]


def files(api: Api, mpi: Api) -> dict[str, str]:
    """The file that each type's module includes, by its path from the top of the source tree."""
    functions = {each.name: each for each in [*api.functions, *mpi.functions]}
    texts = {}
    for type_name, methods in METHODS.items():
        parts = [[f"! {NOTICE}", "! tools/generate/fortran_methods.py lists these procedures."]]
        for heading, c_name in methods.items():
            if heading in COMMON:
                parts.append(_common(type_name, heading, functions[c_name]))
            else:
                parts.append(_method(api, type_name, heading, functions[c_name]))
        folder = "mpi" if type_name.startswith("zarr_mpi_") else "src"
        texts[f"bindings/fortran/{folder}/generated/{type_name}.inc"] = paragraphs(*parts)
    return texts
