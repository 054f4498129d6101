"""Makes each call on a netCDF file and on a store, and compares the answers."""

import itertools
from collections import defaultdict

from dropin.calls import ERANGE, GLOBAL, MODES, NOCLOBBER, NOWRITE, WRITE, File, Slab, coerced, fits
from dropin.libnetcdf_faults import ClassicFaults, Hdf5Faults

# NC_EHDFERR, NC_EFILEMETA, NC_EDIMMETA, NC_EATTMETA, NC_EVARMETA and NC_EDIMSCALE
HDF5_ERRORS = (-101, -105, -106, -107, -108, -124)
VARIABLE_INQUIRIES = ["inq_var"] + [
    f"inq_var_{setting}"
    for setting in ("fill", "chunking", "deflate", "fletcher32", "filter_ids", "endian", "quantize")
]


class Difference(Exception):
    pass


class FileIsSpoilt(Exception):
    """libnetcdf has damaged its own file, which can no longer be the judge."""


class Comparison:
    def __init__(self, library, kind, file_path, store_path):
        self.kind = kind
        self.file, self.store = File(library, file_path), File(library, store_path)
        self.files = [one for one in (self.file, self.store) if one.path.suffix != ".zarr"]
        self.count = 0
        self.create()

    def create(self):
        self.both("create", MODES[self.kind] | NOCLOBBER)
        assert self.store in self.files or self.store.path.is_dir(), "the drop-in is not preloaded"
        self.is_writable = True
        self.is_new = True  # and certainly still in its first define mode
        # A node is a group and a variable's id, or GLOBAL.
        self.written = defaultdict(set)  # the indices, by node
        self.unfilled = set()  # the nodes for which filling has ever been off
        self.reopened = set()  # the nodes that were there at the last opening
        self.faults = (Hdf5Faults if self.kind.startswith("netcdf4") else ClassicFaults)(self)

    def expect(self, call, of_file, of_store):
        self.count += 1
        if of_file[0] in HDF5_ERRORS:
            raise FileIsSpoilt(f"{call[0]} gives {of_file[0]}")
        if repr(of_file) != repr(of_store):  # which tells -0.0 from 0.0, and takes NaN for NaN
            raise Difference(f"{call[0]} {of_file[0]} {of_store[0]}", call, of_file, of_store)
        return of_file[0]

    def both(self, *call):
        return self.expect(call, self.file.call(*call), self.store.call(*call))

    def make(self, *call):
        if self.faults.is_hit_by(*call):
            return
        self.is_new = self.is_new and call[0] not in ("enddef", "_enddef", "sync", "put", "get", "inspect")
        own_way = call[0] in ("put", "get", "put_att", "get_att", "inspect", "reopen")
        status = getattr(self, call[0])(*call[1:]) if own_way else self.both(*call)
        if status in (0, ERANGE):
            self.note(*call)
            self.faults.note(*call)
        else:
            self.faults.repair_after(status, *call)

    def note(self, name, *arguments):
        if name == "def_var":  # An abort may have freed the id.
            node = (arguments[0], self.file.variable_ids(arguments[0])[-1])
            self.written.pop(node, None)
            self.unfilled.discard(node)
        if name in ("def_var", "def_var_fill", "set_fill"):
            for node in self.file.nodes():
                if node[1] != GLOBAL and self.file.call("inq_var_fill", *node)[1]:
                    self.unfilled.add(node)

    # A value that is out of range is reported, and the others are converted. What becomes of that one depends
    # on how libnetcdf was built, and for reals C leaves it undefined. So it is replaced or left out.

    def put(self, group, id, form, memory, lists, values):
        variable = self.file.variable(group, id)
        call = ("put", group, id, form, memory, lists, values)
        if not self.is_writable and self.store in self.files:  # HDF5 would fail on both.
            return -1
        if not self.is_writable:
            of_store = self.store.call(*call)
            return self.expect(
                call, self.faults.answer_to_forbidden_write(self.file.call(*call), of_store), of_store
            )
        status = self.both(*call)
        if status in (0, ERANGE):
            for index, place in Slab(form, variable.shape, lists).cells():
                self.written[group, id].add(index)
                if memory and not fits(coerced(values[place % len(values)], memory), variable.memory):
                    self.both("put", group, id, "var1", "", [index], [1])
        return status

    def put_att(self, group, id, name, type, memory, values):
        status = self.both("put_att", group, id, name, type, memory, values)
        if status in (0, ERANGE) and memory not in ("", "text", "string"):
            fitting = [fits(coerced(value, memory), self.file.memory_of(type)) for value in values]
            if not all(fitting):
                call = ("get_att", group, id, name, "")
                unfit = [place for place, fit in enumerate(fitting) if not fit]
                self.expect_but(unfit, call, self.file.call(*call))
                self.both("put_att", group, id, name, type, "", [1] * len(values))
        return status

    def expect_but(self, places, call, of_file):
        answers = [of_file, self.store.call(*call)]
        for answer, place in itertools.product(answers, places):
            if len(answer) > 1 and place < len(answer[1]):
                answer[1][place] = "undefined"
        return self.expect(call, *answers)

    def unfit_places(self, call, memory):
        stored = self.file.call(*call) if memory else ()
        if len(stored) < 2:
            return []
        return [
            at for at, one in enumerate(stored[1]) if isinstance(one, int | float) and not fits(one, memory)
        ]

    def get_att(self, group, id, name, memory):
        call = ("get_att", group, id, name, memory)
        unfit = self.unfit_places(("get_att", group, id, name, ""), memory)
        length = (self.file.result("inq_att", group, id, name) or [0, 0])[1]
        return self.expect_but([place for place in unfit if place < length], call, self.file.call(*call))

    def get(self, group, id, form, memory, lists):
        variable = self.file.variable(group, id)
        cells = list(Slab(form, variable.shape, lists).cells()) if variable else []
        undefined = set()
        if (group, id) in self.unfilled:  # What was not written may be anything, even out of range.
            undefined = {place for index, place in cells if index not in self.written[group, id]}
            memory = "" if undefined else memory
        call = ("get", group, id, form, memory, lists)
        of_file = self.file.call(*call)
        if of_file[0] in (0, ERANGE):
            if self.faults.lengthen_for_reading(group, id):
                of_file = self.file.call(*call)
            unfit = self.unfit_places(("get", group, id, form, "", lists), memory)
            undefined |= set(unfit) & {place for _, place in cells}
        return self.expect_but(undefined, call, of_file)

    def inspect(self):
        """Asks for all that the file holds."""
        self.make("inq_format", 0)
        for group in range(len(self.file.groups)):
            for name in ("inq", "inq_grps", "inq_grpname_full", "inq_unlimdims", "inq_typeids", "inq_varids"):
                self.make(name, group)
            self.make("inq_dimids", group, 0)
            for dimension in self.file.dimension_ids(group, 0):
                self.make("inq_dim", group, dimension)
            for type in (self.file.result("inq_typeids", group) or [0, []])[1]:
                self.make("inq_enum", group, type)
                for member in range(self.file.result("inq_enum", group, type)[3]):
                    self.make("inq_enum_member", group, type, member)
        for node in self.file.nodes():
            for place, name in enumerate(self.file.attribute_names(*node)):
                self.make("inq_attname", *node, place)
                self.make("inq_att", *node, name)
                self.make("get_att", *node, name, "")
            if node[1] != GLOBAL:
                for name in VARIABLE_INQUIRIES:
                    self.make(name, *node)
                self.make("get", *node, "var", "", [])

    def close(self, how):
        self.faults.prepare_to_close(how)
        self.both("close", how)

    def reopen(self, how, mode):
        before = order_of(self.file), order_of(self.store)
        self.close(how)
        if not self.file.path.exists():
            return self.create()
        self.is_writable, self.is_new = mode == WRITE, False
        self.both("open", mode)
        self.reopened = set(self.file.nodes())
        if how == "close" and self.store not in self.files:
            self.expect(("order after reopening",), (0, before[1]), (0, order_of(self.store)))
        after = [order_of(side) for side in self.files]
        if changed := self.faults.reordered(how, before[0], after[0]):
            raise FileIsSpoilt(f"{changed}: reopening changes them")
        return 0

    def finish(self):
        """Leaves both closed, with no value undefined."""
        self.make("reopen", "close", NOWRITE)
        self.inspect()
        if self.unfilled:
            self.make("reopen", "close", WRITE)
            for node in sorted(self.unfilled):
                variable = self.file.variable(*node)
                for index in itertools.product(*map(range, variable.shape)) if variable else []:
                    if index not in self.written[node]:
                        self.both("put", *node, "var1", "", [index], [0])
        self.close("close")


def order_of(file):
    """The names that belong to each id, and the order of groups and attributes."""
    order = {}
    for node in file.nodes():  # Closing adds the attribute of a quantized variable.
        order[("attributes", *node)] = [
            name for name in file.attribute_names(*node) if "_Quantize" not in name
        ]
    for group in range(len(file.groups)):
        order["unlimited", group] = file.result("inq_unlimdims", group)
        order["groups", group] = file.result("inq_grps", group)
        order["variables", group] = [file.result("inq_var", group, id)[:4] for id in file.variable_ids(group)]
        order["dimensions", group] = {
            id: file.result("inq_dim", group, id) for id in file.dimension_ids(group, 0)
        }
    return order
