"""Where libnetcdf cannot be the judge: its faults, and the answers that differ between its releases.

The method avoids_NAME tells whether a call of that name must be left out.
"""

import math
import unicodedata

from dropin.calls import CHAR, DOUBLE, FIRST_ENUMERATION, FLOAT, GLOBAL, STRING, coerced

BIG = 2
EPERM, EHDFERR, ELATEDEF = -37, -101, -123


def normal(name):
    return unicodedata.normalize("NFC", name)


def widens_infinity(memory, type, values):
    """The classic library takes an infinite float to be out of range for a double."""
    return (memory, type) == ("float", DOUBLE) and any(math.isinf(coerced(one, memory)) for one in values)


class Faults:
    """Those of all formats."""

    def __init__(self, comparison):
        self.comparison = comparison
        self.file = comparison.file

    def is_hit_by(self, name, *arguments):
        rule = getattr(self, f"avoids_{name}", None)
        return rule is not None and rule(*arguments)

    def note(self, name, *arguments):
        pass

    def repair_after(self, status, name, *arguments):
        pass

    def lengthen_for_reading(self, group, id):
        return False

    def answer_to_forbidden_write(self, of_file, of_store):
        return of_file

    def prepare_to_close(self, how):
        pass

    def reordered(self, how, before, after):
        return None

    def suits_as_fill_value(self, group, id, type, count):
        variable = self.file.variable(group, id)
        return not variable or (type, count) == (variable.type, 1)

    def avoids_get(self, group, id, form, memory, *_):
        # A mapped access to a scalar converts nothing, and overruns the caller's memory.
        variable = self.file.variable(group, id)
        return (
            form == "varm" and bool(variable) and not variable.shape and memory not in ("", variable.memory)
        )

    avoids_put = avoids_get

    def avoids_copy_att(self, group, id, name, to_group, to_id):
        found = self.file.result("inq_att", group, id, name)
        return bool(found) and self.avoids_put_att(to_group, to_id, name, found[0], "", [0] * found[1])


class ClassicFaults(Faults):
    def __init__(self, comparison):
        super().__init__(comparison)
        self.filled = set()  # the nodes whose definition has ended
        self.renamed = set()  # the nodes on which an attribute has been

    def note(self, name, *arguments):
        if name in ("enddef", "_enddef", "reopen"):
            self.filled = {node for node in self.file.nodes() if node[1] != GLOBAL}
        elif name == "rename_att":
            self.renamed.add(arguments[:2])

    def avoids_redef(self, _):
        # An abort would forget the records that were added before this call.
        for side in self.comparison.files:
            side.call("sync", 0)
        return False

    # netCDF-4 refuses a late change of a fill value. The classic library takes it, and then has a mixture of
    # both values that depends on when it filled. A store fills at other times.

    def avoids_def_var_fill(self, group, id, *_):
        return (group, id) in self.filled

    def avoids_rename_att(self, group, id, name, *_):
        return name == "_FillValue" and (group, id) in self.filled

    def avoids_del_att(self, group, id, name):
        # It cannot find a name that was shortened in data mode, and here alone checks a name's encoding.
        return self.avoids_rename_att(group, id, name) or (group, id) in self.renamed or "\udcff" in name

    def avoids_put_att(self, group, id, name, type, memory, values):
        # It takes any _FillValue, and later overruns the room for one value, or fails in mid-write.
        if self.avoids_rename_att(group, id, name) or widens_infinity(memory, type, values):
            return True
        return name == "_FillValue" and not self.suits_as_fill_value(group, id, type, len(values))

    def avoids_put(self, group, id, form, memory, lists, values):
        variable = self.file.variable(group, id)
        if variable and widens_infinity(memory, variable.type, values):
            return True
        return super().avoids_put(group, id, form, memory)

    def avoids_inq_type_equal(self, group, type, *_):
        return type > DOUBLE  # It takes none of CDF5's own types to equal itself.


class Hdf5Faults(Faults):
    def __init__(self, comparison):
        super().__init__(comparison)
        self.lengthened = set()
        self.shuffled = set()  # the nodes whose attributes have lost their order
        self.has_shuffled_dimensions = False
        self.quantizes = False
        self.overwritten = set()  # the nodes on which an attribute has been, since the last sync
        self.oddly_chunked = set()
        self.had_attribute = False

    # Names. A dimension is an HDF5 dataset, which clashes with any other object of its name. libnetcdf looks
    # out for that only when it defines a variable, and gives that variable another name in HDF5.

    def dimensions(self, group):
        return {self.file.result("inq_dim", group, id)[0]: id for id in self.file.dimension_ids(group, 0)}

    def variables(self, group):
        return {
            one.name: one for one in (self.file.variable(group, id) for id in self.file.variable_ids(group))
        }

    def groups_and_types(self, group):
        groups = (self.file.result("inq_grps", group) or [0, []])[1]
        types = (self.file.result("inq_typeids", group) or [0, []])[1]
        return [self.file.result("inq_grpname", one) for one in groups] + [
            self.file.result("inq_type", group, one)[0] for one in types
        ]

    def avoids_def_dim(self, group, name, _):
        is_free = normal(name) not in self.dimensions(group)
        return is_free and normal(name) in [*self.variables(group), *self.groups_and_types(group)]

    def avoids_def_var(self, group, name, type, rank, dimensions):
        if any(dimensions.count(one) > 1 for one in self.file.unlimited_dimensions()):
            return True  # It measures the dimension along only one of the axes.
        return self.is_out_of_scope(group, type)

    def note(self, name, group=0, *arguments):
        if name == "def_var":
            node = (group, self.file.variable_ids(group)[-1])
            variable = self.file.variable(*node)
            if any(n > 0 and grows for n, grows in zip(variable.shape, variable.unlimited, strict=True)):
                self.oddly_chunked.add(node)
        elif name == "def_var_chunking" and arguments[2]:
            self.oddly_chunked.discard((group, arguments[0]))
        elif name in ("def_enum", "insert_enum"):  # These fail to enter define mode.
            self.redefine_both()
        elif name == "def_var_quantize" and arguments[1]:
            self.quantizes = True
            self.shuffled.add((group, arguments[0]))  # Releases differ in when they add its attribute.
        elif name in ("put_att", "copy_att") and self.had_attribute:
            self.overwritten.add((group, arguments[0]) if name == "put_att" else arguments[2:])
        elif name in ("sync", "reopen"):
            self.overwritten.clear()

    def avoids_inq_var_chunking(self, group, id):
        # Default chunks depend on the length that an unlimited dimension had when it was last asked for.
        return (group, id) in self.oddly_chunked

    def is_out_of_scope(self, group, type):
        """It takes the type of any group, but may drop what has that type when it reopens the file."""
        if type - FIRST_ENUMERATION not in range(len(self.file.types)):
            return False
        while group is not None and type not in (self.file.result("inq_typeids", group) or [0, []])[1]:
            group = self.file.result("inq_grp_parent", group)
        return group is None

    def is_in_hdf5(self, group, id):
        """This wrong setting changes nothing, and its status tells whether it comes too late."""
        return self.file.call("def_var_quantize", group, id, -1, 0) == (ELATEDEF,)

    def avoids_def_var_quantize(self, group, id, mode, digits):
        if (mode, digits) == (1, 7):  # It shifts by a negative count, as a float has too few bits.
            return True
        # In the classic model it adds its attribute after it has left define mode, and fails.
        return self.comparison.kind == "netcdf4_classic" and mode in (1, 2, 3)

    def avoids_def_var_fletcher32(self, group, id, is_on):
        if not is_on:  # It takes that for "on".
            return True
        # Newer HDF5 refuses it for strings, but only when the definitions end.
        variable = self.file.variable(group, id)
        return bool(variable) and variable.type == STRING

    def avoids_def_var_deflate(self, group, id, *_):
        # Its releases differ in which of the two reasons they give for refusing a scalar string.
        variable = self.file.variable(group, id)
        return bool(variable) and variable.type == STRING and not variable.shape

    def avoids_def_grp(self, group, name):
        return normal(name) in self.dimensions(group)

    def avoids_def_enum(self, group, base, name):
        if not self.comparison.is_writable:  # It does not refuse that.
            return True
        # HDF5 refuses a base that is no integer, but only when the definitions end.
        return base in (CHAR, FLOAT, DOUBLE, STRING) or self.avoids_def_grp(group, name)

    def avoids_rename_grp(self, group, name):
        parent = self.file.result("inq_grp_parent", group)
        return parent is not None and self.avoids_def_grp(parent, name)

    def avoids_rename_dim(self, group, id, name):
        dimensions, variables = self.dimensions(group), self.variables(group)
        found = self.file.result("inq_dim", group, id)
        if not found or normal(name) in dimensions:
            return False
        if id not in dimensions.values():  # It would change the wrong group.
            return True
        if found[0] in variables and variables[found[0]].dimensions != [id]:
            return True
        namesake = variables.get(normal(name))
        if namesake:  # It cannot hand the dimension from one coordinate to another.
            # It also loses the values of a variable that becomes a coordinate.
            has_values = self.is_in_hdf5(group, list(variables).index(namesake.name))
            return namesake.dimensions != [id] or found[0] in variables or has_values
        return normal(name) in self.groups_and_types(group)

    def avoids_rename_var(self, group, id, name):
        dimensions, variables = self.dimensions(group), self.variables(group)
        variable = self.file.variable(group, id)
        if not variable or name in variables:
            return False
        if normal(name) != name:  # It is not normalised, and cannot be found again.
            return True
        if name in self.groups_and_types(group) or (
            name in dimensions and variable.dimensions != [dimensions[name]]
        ):
            return True
        # It moves this variable and all later ones by their netCDF names, and deletes the first dimension's
        # dataset from this group.
        if self.is_in_hdf5(group, id) and not self.is_in_hdf5(group, len(variables) - 1):
            return True
        later = list(variables.values())[id:]
        if any(one.name in dimensions and one.dimensions != [dimensions[one.name]] for one in later):
            return True
        return bool(variable.dimensions) and variable.dimensions[0] not in dimensions.values()

    def avoids_insert_enum(self, group, type, name, value):
        # HDF5 refuses a repeated label or value, but only when the definitions end.
        count = (self.file.result("inq_enum", group, type) or [0] * 4)[3]
        members = [self.file.result("inq_enum_member", group, type, place) for place in range(count)]
        memory = self.file.memory_of(type)
        return any(
            label == normal(name) or coerced(old, memory) == coerced(value, memory) for label, old in members
        )

    def avoids_inq_type_equal(self, group, type, other_group, other):
        if any(STRING < one < FIRST_ENUMERATION for one in (type, other)):  # It takes these for atomic.
            return True
        # It fails for an enumeration that is not yet in HDF5.
        return self.file.call("inq_type_equal", group, type, other_group, other) == (EHDFERR,)

    def avoids_enddef(self, *_):
        if self.quantizes:  # Adding that attribute has put it back into define mode, at some point.
            self.redefine_both()
        return False

    avoids__enddef = avoids_enddef

    def redefine_both(self):
        for side in (self.file, self.comparison.store):
            side.call("redef", 0)

    # Attributes. One that is refused late is left half made: a new one is deleted from the file alone, and an
    # old one is not put at risk.

    def avoids_put_att(self, group, id, name, type, memory, values):
        old = self.file.result("inq_att", group, id, name)
        self.had_attribute = old is not None
        if old and old[0] == type == CHAR and {old[1], len(values)} == {0, 1}:  # It keeps the old length.
            return True
        if type >= FIRST_ENUMERATION and memory not in ("", "text", "string"):  # It answers NC_EURL.
            return True
        if self.is_out_of_scope(group, type) or name.startswith("_Quantize"):  # which it reads unchecked
            return True
        if name == "_FillValue" and id != GLOBAL:
            if (group, id) in self.lengthened:  # which counts as written
                return True
            variable = self.file.variable(group, id)
            if variable and variable.name in self.dimensions(group) and self.is_in_hdf5(group, id):
                return True  # It makes the dataset anew, under a wrong name or with a new dimension.
            is_late = self.comparison.written[group, id] or (group, id) in self.comparison.reopened
            return self.had_attribute and (
                is_late or not self.suits_as_fill_value(group, id, type, len(values))
            )
        is_known = 0 <= type <= STRING or type - FIRST_ENUMERATION in range(len(self.file.types))
        return self.had_attribute and not is_known

    def repair_after(self, status, name, *arguments):
        if name == "def_enum":
            self.redefine_both()
        if name == "copy_att" and self.file.result("inq_att", *arguments[:3]):
            name, arguments = "put_att", (*arguments[3:], arguments[2])
        if name == "put_att" and status < 0 and not self.had_attribute:
            place = (*arguments[:2], normal(arguments[2]))
            if place[2] in self.file.attribute_names(*place[:2]):
                for side in self.comparison.files:
                    side.call("del_att", *place)

    def avoids_del_att(self, group, id, name, *_):
        if (group, id) in self.overwritten:  # The old value would come back.
            return True
        # It goes on filling with the value, or loses how the variable is quantized.
        return id != GLOBAL and name.startswith(("_FillValue", "_Quantize"))

    avoids_rename_att = avoids_del_att

    def avoids_inq_attname(self, group, id, _):
        return (group, id) in self.shuffled

    avoids_inq_attid = avoids_inq_attname

    def avoids_inq_var(self, group, id):
        # The newest release hides the attribute of a quantized variable until the file is reopened.
        if id < 0 or not (self.file.result("inq_var_quantize", group, id) or [0])[0]:
            return False
        return not any("_Quantize" in name for name in self.file.attribute_names(group, id))

    avoids_inq_varnatts = avoids_inq_var

    def avoids_inq_grpname_full(self, group):
        return group >= len(self.file.groups)  # The newest release takes any such id for the root.

    def avoids_inq(self, _):
        return self.has_shuffled_dimensions

    avoids_inq_unlimdim = avoids_inq_unlimdims = avoids_inq

    # Values

    def avoids_put(self, group, id, form, memory, *_):
        if super().avoids_put(group, id, form, memory):
            return True
        # After a reopening, some releases write big-endian values without swapping them.
        if (group, id) in self.comparison.reopened and self.file.result("inq_var_endian", group, id) == BIG:
            return True
        # It lengthens the variable before it finds that it cannot convert.
        variable = self.file.variable(group, id)
        if not variable or memory in ("", "text") or not any(variable.unlimited):
            return False
        return variable.type >= FIRST_ENUMERATION or (variable.type == STRING) != (memory == "string")

    def avoids_get(self, group, id, form, memory, lists):
        if super().avoids_get(group, id, form, memory):
            return True
        variable = self.file.variable(group, id)
        if (
            variable
            and memory not in ("", variable.memory)
            and self.file.result("inq_var_quantize", group, id)[0]
        ):
            return True  # It quantizes what it reads, as if that were a real.
        # HDF5 cannot make up the strings of an absent chunk in a file that it may not write.
        if self.comparison.is_writable or not variable or variable.type != STRING:
            return False
        return self.file.call("get", group, id, form, memory, lists) == (EHDFERR,)

    def answer_to_forbidden_write(self, of_file, of_store):
        """It leaves it to HDF5 to refuse a write to a read-only file, where netCDF promises NC_EPERM. So that
        code may also come before any other."""
        is_store = self.comparison.store not in self.comparison.files
        return (EPERM,) if of_store == (EPERM,) or (is_store and of_file == (EHDFERR,)) else of_file

    def lengthen_for_reading(self, group, id):
        """In HDF5 a variable may be shorter than its unlimited dimensions, and libnetcdf then returns its
        values out of place. So its last element is written back, in the file alone."""
        variable = self.file.variable(group, id)
        if not (self.comparison.is_writable and any(variable.unlimited) and all(variable.shape)):
            return False
        last = tuple(length - 1 for length in variable.shape)
        if last in self.comparison.written[group, id]:
            return False
        self.lengthened.add((group, id))
        # Twice, which undoes any swap of its bytes.
        return all(side.rewrite(group, id, last) == (0,) for side in self.comparison.files * 2)

    def prepare_to_close(self, how):
        if self.comparison.is_writable and how == "abort" and not self.comparison.is_new:
            # HDF5 cannot undo, so an abort keeps some of the pending changes and damages others.
            self.comparison.make("enddef", 0)
            self.comparison.both("sync", 0)
        if self.comparison.is_writable and not (how == "abort" and self.comparison.is_new):
            for side in self.comparison.files:
                side.call("enddef", 0)
            for group, id in self.file.nodes():
                if id != GLOBAL:
                    self.lengthen_for_reading(group, id)

    def reordered(self, how, before, after):
        """HDF5 lists what was renamed or rewritten last. That changes the ids of all but attributes and
        dimensions, for which only their order is then in doubt."""
        for key in after:
            if key in before and before[key] != after[key]:
                if key[0] == "attributes":
                    self.shuffled.add(key[1:])
                elif key[0] == "unlimited":
                    self.has_shuffled_dimensions = True
                elif how == "close":
                    return f"{key[0]} from {before[key]} to {after[key]}"
        return None
