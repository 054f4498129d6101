"""Calls of libnetcdf as plain tuples, such as ("def_dim", 0, "x", 3), which can be printed and made again.

Ids of groups and of enumerations are opaque, so a call names them by the order of their definition: groups
count from 0, and enumerations from 32.
"""

import ctypes as c
import itertools
import math
from dataclasses import dataclass

GLOBAL = -1
CHAR, FLOAT, DOUBLE, STRING, FIRST_ENUMERATION = 2, 5, 6, 12, 32
NOWRITE, WRITE, NOCLOBBER, NOFILL = 0, 1, 4, 0x100
ERANGE = -60
MODES = {"netcdf4": 0x1000, "netcdf4_classic": 0x1100, "classic": 0, "offset64": 0x200, "cdf5": 0x20}

# By type id, the ending of the functions that take that type from memory.
ENDINGS = dict(
    enumerate("schar text short int float double uchar ushort uint longlong ulonglong string".split(), 1)  # noqa: SIM905
)
C_TYPES = {
    "schar": c.c_int8,
    "text": c.c_uint8,
    "short": c.c_int16,
    "int": c.c_int32,
    "long": c.c_long,
    "float": c.c_float,
    "double": c.c_double,
    "uchar": c.c_uint8,
    "ushort": c.c_uint16,
    "uint": c.c_uint32,
    "longlong": c.c_int64,
    "ulonglong": c.c_uint64,
    "string": c.c_char_p,
}

# The arguments after the group. Those with ">" are results, and those with "*" are lists.
SIGNATURES = {
    "redef": "",
    "enddef": "",
    "_enddef": "size size size size",
    "sync": "",
    "set_fill": "int >int",
    "inq": ">int >int >int >int",
    "inq_format": ">int",
    "inq_unlimdim": ">int",
    "inq_unlimdims": ">int >*int",
    "def_grp": "name >group",
    "rename_grp": "name",
    "inq_grps": ">int >*group",
    "inq_grpname": ">name",
    "inq_grpname_full": ">size >name",
    "inq_grp_parent": ">group",
    "inq_ncid": "name >group",
    "inq_grp_full_ncid": "name >group",
    "def_dim": "name size >int",
    "rename_dim": "int name",
    "inq_dim": "int >name >size",
    "inq_dimid": "name >int",
    "inq_dimids": ">int >*int int",
    "def_enum": "type name >type",
    "inq_enum": "type >name >type >size >size",
    "inq_enum_member": "type int >name >size",
    "inq_enum_ident": "type size >name",
    "inq_user_type": "type >name >size >type >size >int",
    "inq_type": "type >name >size",
    "inq_typeid": "name >type",
    "inq_typeids": ">int >*type",
    "inq_type_equal": "type group type >int",
    "def_var": "name type int *int >int",
    "rename_var": "int name",
    "inq_var": "int >name >type >int >*int >int",
    "inq_varid": "name >int",
    "inq_varids": ">int >*int",
    "def_var_chunking": "int int *size",
    "inq_var_chunking": "int >int >*size",
    "def_var_deflate": "int int int int",
    "inq_var_deflate": "int >int >int >int",
    "def_var_fletcher32": "int int",
    "inq_var_fletcher32": "int >int",
    "inq_var_filter_ids": "int >size >*int",
    "def_var_endian": "int int",
    "inq_var_endian": "int >int",
    "def_var_quantize": "int int int",
    "inq_var_quantize": "int >int >int",
    "inq_att": "int name >type >size",
    "inq_attid": "int name >int",
    "inq_attname": "int int >name",
    "inq_varnatts": "int >int",
    "rename_att": "int name name",
    "del_att": "int name",
    "copy_att": "int name group int",
}
LIST_ROOM = 256
UNTOUCHED = 0x5B  # each byte of a result before the call


def encoded(name):
    return name.encode(errors="surrogateescape")


def marked(element, count):
    room = (element * count)()
    if element is not c.c_char_p:
        c.memset(room, UNTOUCHED, c.sizeof(room))
    return room


def coerced(value, memory):
    """Any number or text as a value of the type in memory."""
    if memory == "string":
        return str(value).encode()
    if isinstance(value, str):
        value = len(value)
    if memory not in ("float", "double"):
        value = int(value) if math.isfinite(value) else 0
    return C_TYPES[memory](value).value


def fits(value, memory):
    if memory in ("string", "text", "double"):
        return True
    if memory == "float":
        return not abs(value) > 3.4028234663852886e38
    return (
        math.isfinite(value)
        and C_TYPES[memory](int(value)).value == int(value)
        and (value >= 0 or not memory.startswith("u"))
    )


def packed(values, memory, count):
    """The values, over and over."""
    some = [coerced(value, memory) for value in values]
    return (C_TYPES[memory] * (count + 1))(*itertools.islice(itertools.cycle(some), count))


@dataclass
class Variable:
    name: str
    type: int
    memory: str
    dimensions: list[int]
    shape: list[int]
    unlimited: list[bool]


@dataclass
class Slab:
    """The arguments of nc_get_FORM() and nc_put_FORM(), made to suit the variable's rank."""

    start: list[int]
    count: list[int]
    stride: list[int]
    imap: list[int]

    def __init__(self, form, shape, lists):
        given = [*lists, [], [], [], []]
        self.start, self.count, self.stride, self.imap = (
            [*some, *[default] * len(shape)][: len(shape)]
            for some, default in zip(given, (0, 1, 1, 1), strict=False)
        )
        if form == "var":
            self.count = shape
        if form != "varm":
            self.imap = [math.prod(self.count[axis + 1 :]) for axis in range(len(shape))]
        self.arguments = [
            (c.c_ssize_t * LIST_ROOM)(*some)
            for some in (self.start, self.count, self.stride, self.imap)[: FORMS.index(form)]
        ]
        self.room = 1 + sum(max(n - 1, 0) * step for n, step in zip(self.count, self.imap, strict=True))

    def cells(self):
        """The index of each element in the variable, and its place in memory."""
        for steps in itertools.product(*map(range, self.count)):
            index = tuple(a + n * by for a, n, by in zip(self.start, steps, self.stride, strict=True))
            yield index, sum(n * by for n, by in zip(steps, self.imap, strict=True))


FORMS = ["var", "var1", "vara", "vars", "varm"]


class File:
    """A file or a store. Each call returns its status, and after a success its results."""

    def __init__(self, library, path):
        self.library = library
        self.path = path
        self.groups = []
        self.types = []

    def call(self, name, *arguments):
        if name in SIGNATURES:
            return self._plain_call(name, *arguments)
        return getattr(self, name)(*arguments)

    def result(self, name, *arguments):
        """The results of an inquiry, or None."""
        status, *results = self.call(name, *arguments)
        return None if status else results[0] if len(results) == 1 else results

    def _c(self, name, group, *arguments):
        return getattr(self.library, f"nc_{name}")(self._group_id(group), *arguments)

    def _group_id(self, group):
        if group < 0:
            return 999 << 16  # no open file
        return self.groups[group] if group < len(self.groups) else self.groups[0] + 999

    def _type_id(self, type):
        place = type - FIRST_ENUMERATION
        return type if place < 0 else self.types[place] if place < len(self.types) else 999

    def _argument(self, kind, value):
        if kind.startswith("*"):
            return None if value is None else ((c.c_int, c.c_size_t)[kind == "*size"] * LIST_ROOM)(*value)
        convert = {"name": encoded, "size": c.c_size_t, "group": self._group_id, "type": self._type_id}
        return convert.get(kind, int)(value)

    def _result(self, kind, room):
        if kind == "name":
            return room.raw.partition(b"\0")[0].decode(errors="backslashreplace")
        untouched = marked(room._type_, 1)[0]
        values = list(itertools.takewhile(lambda value: value != untouched, room))
        if kind.endswith("group"):
            values = [self.groups.index(id) if id in self.groups else f"id {id}" for id in values]
        if kind.endswith("type"):
            values = [FIRST_ENUMERATION + self.types.index(id) if id in self.types else id for id in values]
        return values if kind.startswith("*") else values[0] if values else None

    def _plain_call(self, name, group, *given):
        values = iter(given)
        arguments, results = [], []
        for kind in SIGNATURES[name].split():
            if not kind.startswith(">"):
                arguments.append(self._argument(kind, next(values)))
                continue
            if kind == ">name":
                room = c.create_string_buffer(4096)
            else:
                room = marked(c.c_size_t if "size" in kind else c.c_int, LIST_ROOM if "*" in kind else 1)
            arguments.append(room)
            results.append((kind[1:], room))
        if status := self._c(name, group, *arguments):
            return (status,)
        if name in ("def_grp", "def_enum"):
            (self.groups if name == "def_grp" else self.types).append(arguments[-1][0])
        return (0, *(self._result(kind, room) for kind, room in results))

    def create(self, mode):
        id = c.c_int()
        status = self.library.nc_create(bytes(self.path), mode, c.byref(id))
        if status == 0:
            self.groups, self.types = [id.value], []
        return (status,)

    def close(self, how):
        """`how` is "close" or "abort". Also tells whether anything is left."""
        groups = range(len(self.groups))
        self._group_names = [self.result("inq_grpname_full", group)[1] for group in groups]
        self._type_names = sorted(
            (type, group, self.result("inq_type", group, type)[0])
            for group in groups
            for type in (self.result("inq_typeids", group) or [0, []])[1]
        )
        return (self._c(how, 0), self.path.exists())

    def open(self, mode):
        id = c.c_int()
        if status := self.library.nc_open(bytes(self.path), mode, c.byref(id)):
            return (status,)
        self.groups, self.types = [id.value], []
        for name in self._group_names[1:]:
            if self._c("inq_grp_full_ncid", 0, encoded(name), c.byref(id)) == 0:
                self.groups.append(id.value)
        for _, group, name in self._type_names:
            if self._c("inq_typeid", group, encoded(name), c.byref(id)) == 0:
                self.types.append(id.value)
        return (0, len(self.groups), len(self.types))

    def memory_of(self, type):
        if type is not None and type >= FIRST_ENUMERATION:
            type = (self.result("inq_enum", 0, type) or [None, None])[1]
        return ENDINGS.get(type, "longlong")

    def variable(self, group, id):
        found = self.result("inq_var", group, id) if id >= 0 else None
        if not found:
            return None
        name, type, _, dimensions, _ = found
        shape = [(self.result("inq_dim", group, one) or [0, 0])[1] for one in dimensions]
        unlimited = self.unlimited_dimensions() if dimensions else []
        return Variable(
            name, type, self.memory_of(type), dimensions, shape, [one in unlimited for one in dimensions]
        )

    def unlimited_dimensions(self):
        lists = (self.result("inq_unlimdims", group) for group in range(len(self.groups)))
        return [one for some in lists if some for one in some[1]]

    def _values(self, room, memory):
        values = list(room)
        if memory == "string":
            self.library.nc_free_string(c.c_size_t(len(room)), room)
        return values

    def insert_enum(self, group, type, name, value):
        room = packed([value], self.memory_of(type), 8)
        return (self._c("insert_enum", group, self._type_id(type), encoded(name), room),)

    def def_var_fill(self, group, id, no_fill, value):
        variable = self.variable(group, id)
        room = None if value is None else packed([value], variable.memory if variable else "double", 1)
        return (self._c("def_var_fill", group, id, no_fill, room),)

    def inq_var_fill(self, group, id):
        variable = self.variable(group, id)
        memory = variable.memory if variable else "double"
        no_fill, room = c.c_int(), marked(C_TYPES[memory], 2)
        status = self._c("inq_var_fill", group, id, c.byref(no_fill), room)
        return (status,) if status else (0, int(no_fill.value != 0), self._values(room, memory))

    # An empty `memory` stands for the function without an ending, which converts nothing.

    def put_att(self, group, id, name, type, memory, values):
        room = packed(values, memory or self.memory_of(type), len(values))
        types = [] if memory in ("text", "string") else [self._type_id(type)]
        function = f"put_att_{memory}".rstrip("_")
        return (self._c(function, group, id, encoded(name), *types, c.c_size_t(len(values)), room),)

    def get_att(self, group, id, name, memory):
        type, length = self.result("inq_att", group, id, name) or (DOUBLE, 64)
        held = memory or self.memory_of(type)
        room = marked(C_TYPES[held], length + 1)
        status = self._c(f"get_att_{memory}".rstrip("_"), group, id, encoded(name), room)
        return (status,) if status not in (0, ERANGE) else (status, self._values(room, held))

    def put(self, group, id, form, memory, lists, values):
        variable = self.variable(group, id)
        slab = Slab(form, variable.shape if variable else [], lists)
        room = packed(values, memory or (variable.memory if variable else "double"), slab.room)
        return (self._c(f"put_{form}_{memory}".rstrip("_"), group, id, *slab.arguments, room),)

    def get(self, group, id, form, memory, lists):
        variable = self.variable(group, id)
        slab = Slab(form, variable.shape if variable else [], lists)
        held = memory or (variable.memory if variable else "double")
        room = marked(C_TYPES[held], slab.room + 1)
        status = self._c(f"get_{form}_{memory}".rstrip("_"), group, id, *slab.arguments, room)
        return (status,) if status not in (0, ERANGE) else (status, self._values(room, held))

    def rewrite(self, group, id, index):
        """Writes one element back as it is."""
        room = c.create_string_buffer(16)
        at = (c.c_size_t * LIST_ROOM)(*index)
        return (self._c("get_var1", group, id, at, room) or self._c("put_var1", group, id, at, room),)

    def variable_ids(self, group):
        return range((self.result("inq", group) or [0, 0])[1])

    def attribute_names(self, group, id):
        count = self.result("inq_varnatts", group, id) or 0
        return [self.result("inq_attname", group, id, place) for place in range(count)]

    def dimension_ids(self, group, with_parents):
        return (self.result("inq_dimids", group, with_parents) or [0, []])[1]

    def nodes(self):
        """Each group and id that can have attributes."""
        return [
            (group, id) for group in range(len(self.groups)) for id in (GLOBAL, *self.variable_ids(group))
        ]
