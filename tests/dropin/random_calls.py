"""Draws calls that suit the state of an open file. About one in six is wrong in some way."""

import math
import random

from dropin.calls import (
    C_TYPES,
    CHAR,
    ENDINGS,
    FIRST_ENUMERATION,
    FORMS,
    GLOBAL,
    NOFILL,
    NOWRITE,
    SIGNATURES,
    STRING,
    WRITE,
)

NAMES = ["time", "x", "y", "lev", "a", "b", "c", "tas", "0", "_u", "A", "sea ice", "a.b-c", "\xe9t\xe9"]
ODD_NAMES = ["e\u0301te\u0301", "n" * 200]
BAD_NAMES = ["", "a/b", " a", "a ", "-a", ".zattrs", "a\x01", "a\udcff", "n" * 257]
ATTRIBUTES = ["long_name", "comment", "history", "a", "b", "z", "0", "valid range", "\xe9t\xe9"]
TEXTS = ["", "K", "m s-1", "Temp\xe9rature", 'two\n"lines"', "[1, 2]", "NaN", "7", "x" * 70]
NUMBER_MEMORIES = [memory for memory in C_TYPES if memory not in ("text", "string")]
EXTREMES = [-1, 127, 128, -128, -129, 255, 256, 32767, -32769, 65535, 65536, 2**31 - 1, 2**31, -(2**31)]
EXTREMES += [2**32, 2**53 + 1, -(2**62), 2**63 + 2**40, 0.1, -0.0, -2.5, 1e-42, 1e30, -1e300]
EXTREMES += [math.inf, -math.inf, math.nan]
INQUIRIES = [name for name in SIGNATURES if name.startswith("inq")]


class RandomCalls:
    def __init__(self, seed, kind, file):
        self.random = random.Random(f"{kind} {seed}")
        self.kind = kind
        self.file = file
        self.wrongness = self.random.choice([0.01, 0.04, 0.08])

    def chance(self, share):
        return self.random.random() < share

    def wrong(self):
        return self.chance(self.wrongness)

    def pick(self, good, bad=()):
        return self.random.choice(list(bad if bad and (not good or self.wrong()) else good))

    def group(self):
        count = len(self.file.groups)
        return self.pick([-1, count]) if self.chance(self.wrongness / 4) else self.pick([0, *range(count)])

    def name(self, names=NAMES):
        return self.pick(ODD_NAMES if self.chance(0.02) else names, BAD_NAMES)

    def enumerations(self):
        return range(FIRST_ENUMERATION, FIRST_ENUMERATION + len(self.file.types))

    def type(self):
        last = {"netcdf4": 12, "cdf5": 11}.get(self.kind, 6)
        return self.pick([*range(1, last + 1), 5, 6, *self.enumerations()], [0, 7, 10, 12, 13, 31, 99])

    def variable(self, newest=False):
        """A group and an id."""
        group = self.group()
        if not self.file.variable_ids(group) and group >= 0:
            group = self.pick([group for group, id in self.file.nodes() if id == 0] or [group])
        ids = self.file.variable_ids(group)
        return group, self.pick(ids[-1:] if newest and self.chance(0.85) else ids, [len(ids), -2, GLOBAL])

    def node(self):
        return (self.group(), GLOBAL) if self.chance(0.35) else self.variable()

    def attribute(self):
        """A group, an id and a name."""
        for _ in range(4):
            node = self.node()
            if names := self.file.attribute_names(*node):
                break
        return (*node, self.pick(names, [self.name(ATTRIBUTES)]))

    def dimension(self, group):
        return self.pick(self.file.dimension_ids(group, 1), [-1, 99, self.random.randrange(6)])

    def memory(self, type):
        if type is None or self.wrong():
            return self.pick(C_TYPES)
        if self.chance(0.25) or type >= FIRST_ENUMERATION:
            return ""
        if type in (CHAR, STRING) or self.chance(0.3):
            return ENDINGS.get(type, "int")
        return self.pick(NUMBER_MEMORIES)

    def values(self, type, count):
        if type == STRING:
            return [self.pick(TEXTS) for _ in range(count)]
        if type == CHAR:
            letters = b"abcxyz 01\0" + (b"\xe9\xff\x01" if self.chance(0.1) else b"")
            return [self.pick(letters) for _ in range(count)]
        if type is not None and type >= FIRST_ENUMERATION:
            return [self.random.randrange(4) for _ in range(count)]
        extreme = self.pick([0, 0, 0, 0.3])
        return [
            self.pick(EXTREMES) if self.chance(extreme) else self.random.randrange(100) + self.pick([0, 0.37])
            for _ in range(count)
        ]

    def def_grp(self):
        yield "def_grp", self.group(), self.name()

    def def_dim(self):
        yield "def_dim", self.group(), self.name(), self.pick([0, 0, 1, 2, 3, 4, 5])

    def def_enum(self):
        group, type = self.group(), FIRST_ENUMERATION + len(self.file.types)
        yield "def_enum", group, self.pick([1, 3, 4, 7, 8, 9, 10, 11], [0, 2, 5, 12, 99]), self.name()
        for value, label in enumerate(self.random.sample(NAMES, self.random.randint(1, 4))):
            yield "insert_enum", group, type, label, value
        if self.chance(0.2):
            yield from self.insert_enum()

    def insert_enum(self):
        type = self.pick(self.enumerations(), [4, 99])
        yield "insert_enum", self.group(), type, self.name(), self.pick([1, 9, 100, -1])

    def def_var(self):
        group = self.group()
        rank = self.pick([0, 1, 1, 2, 2, 3, 3, 4]) if self.file.dimension_ids(group, 1) else 0
        dimensions = [self.dimension(group) for _ in range(rank)]
        if self.chance(0.9):
            dimensions = list(dict.fromkeys(dimensions))
        if self.chance(0.6 if self.kind == "netcdf4" else 0.9):
            unlimited = self.file.unlimited_dimensions()
            dimensions.sort(key=lambda one: one not in unlimited)
        name = self.name()
        if dimensions and self.chance(0.2):
            name = (self.file.result("inq_dim", group, dimensions[0]) or [name])[0]
            dimensions = dimensions[: self.pick([1, 1, 1, 2])]
        rank = -1 if self.chance(self.wrongness / 4) else len(dimensions)
        yield "def_var", group, name, self.type(), rank, dimensions
        ids = self.file.variable_ids(group)
        for _ in range(self.pick([0, 0, 1, 2, 3]) if ids else 0):
            yield from self.setting((group, ids[-1]))

    def setting(self, node=None):
        node = node or self.variable(newest=True)
        variable = self.file.variable(*node)
        type = variable.type if variable else 4
        choice = self.random.randrange(8)
        if not self.kind.startswith("netcdf4") and self.chance(0.8):
            choice = self.pick([0, 1])
        if choice == 0:
            count = self.pick([1], [0, 2])
            yield "put_att", *node, "_FillValue", self.pick([type], [4]), "", self.values(type, count)
        elif choice == 1:
            yield "def_var_fill", *node, self.pick([0, 0, 1]), self.pick([None, *self.values(type, 2)])
        elif choice in (2, 3):
            axes = zip(variable.shape, variable.unlimited, strict=True) if variable else []
            chunks = [self.pick(range(1, (4 if grows else n) + 1), [n + 1]) for n, grows in axes]
            storage = self.pick([0, 0, 0, 0, 1, 2], [7])
            yield "def_var_chunking", *node, storage, chunks if storage == 0 and self.chance(0.9) else None
        elif choice == 4:
            yield (
                "def_var_deflate",
                *node,
                self.pick([0, 1]),
                self.pick([0, 1, 1]),
                self.pick(range(10), [-1, 10]),
            )
        elif choice == 5:
            yield "def_var_fletcher32", *node, self.pick([0, 1, 1])
        elif choice == 6:
            yield "def_var_endian", *node, self.pick([0, 1, 2])
        else:
            yield "def_var_quantize", *node, self.pick([0, 1, 2, 3], [4]), self.pick(range(1, 8), [0, 16, 60])

    def put_att(self):
        type = self.pick([CHAR, self.type(), self.type()])
        place = self.attribute() if self.chance(0.2) else (*self.node(), self.name(ATTRIBUTES))
        values = self.values(type, self.pick([0, 1, 1, 1, 2, 3, 6]))
        if type == CHAR and self.chance(0.7):
            values = list(self.pick(TEXTS).encode())
        yield "put_att", *place, type, self.memory(type), values

    def get_att(self):
        place = self.attribute()
        yield "get_att", *place, self.memory((self.file.result("inq_att", *place) or [None])[0])

    def edit_att(self):
        place = self.attribute()
        yield self.pick(
            [
                ("del_att", *place),
                ("rename_att", *place, self.name(ATTRIBUTES)),
                ("copy_att", *place, *self.node()),
            ]
        )

    def rename(self):
        group = self.group()
        dimension, variable = ("rename_dim", group, self.dimension(group)), ("rename_var", *self.variable())
        yield *self.pick([dimension, dimension, variable, variable, ("rename_grp", group)]), self.name()

    def axis(self, length, grows, form):
        """A start, a count and a stride."""
        if grows and self.chance(0.5) and length < 7:
            start, end = length + self.pick([0, 0, 0, 1]), length + self.pick([1, 1, 2, 3])
        else:
            start, end = self.pick([0, self.random.randrange(length or 1)]), length or int(grows)
        stride = self.pick([1, 1, 2, 3]) if form in ("vars", "varm") else 1
        most = len(range(start, end, stride))
        count = 0 if self.chance(0.02) else self.pick([most, self.random.randint(min(most, 1), most)])
        if self.chance(self.wrongness / 2):
            start = self.pick([length, length + 1] + [-1] * (not grows))
        if self.chance(self.wrongness / 2):
            count = most + 1
        if self.chance(self.wrongness / 2):
            stride = self.pick([0, -1])
        return start, count, stride

    def access(self, writes):
        node, form = self.variable(), self.pick([*FORMS, "vara"])
        variable = self.file.variable(*node)
        axes = zip(variable.shape, variable.unlimited, strict=True) if variable else []
        axes = [self.axis(length, grows and writes, form) for length, grows in axes]
        start, count, stride = ([axis[part] for axis in axes] for part in range(3))
        imap, step = [0] * len(axes), self.pick([1, 1, 2])
        for axis in self.random.sample(range(len(axes)), len(axes)):
            imap[axis] = step
            step *= max(count[axis], 1)
        type = variable.type if variable else None
        arguments = (*node, form, self.memory(type), [start, count, stride, imap][: FORMS.index(form)])
        return ("put", *arguments, self.values(type, 7)) if writes else ("get", *arguments)

    def put(self):
        yield self.access(writes=True)

    def get(self):
        yield self.access(writes=False)

    def records(self):
        """As a model writes them, which makes the store commit by itself."""
        for _ in range(self.random.randint(1, 3)):
            # All lengths are noted before the first write adds a record.
            variables = [(node, self.file.variable(*node)) for node in self.file.nodes()]
            for node, one in variables:
                if one and one.shape and one.unlimited[0] and one.shape[0] < 9:
                    lists = [[one.shape[0]] + [0] * (len(one.shape) - 1), [1, *one.shape[1:]]]
                    yield "put", *node, "vara", "", lists, self.values(one.type, 7)

    def inquiry(self):
        name = self.pick(INQUIRIES)
        group, types = self.group(), [*self.enumerations(), self.type()]
        if name in ("inq_att", "inq_attid"):
            yield name, *self.attribute()
        elif name == "inq_attname":
            yield name, *self.node(), self.pick([0, 1, 2], [-1])
        elif name.startswith("inq_var") and SIGNATURES[name].startswith("int"):
            yield self.pick([name, name, name, "inq_var_fill"]), *self.variable()
        elif name == "inq_dim":
            yield name, group, self.dimension(group)
        elif name == "inq_grp_full_ncid":
            path = (self.file.result("inq_grpname_full", self.group()) or [0, "/"])[1]
            yield name, group, self.pick([path, path.lstrip("/"), f"/{self.name()}"])
        else:
            draw = {
                "name": self.name,
                "type": lambda: self.pick(types),
                "group": self.group,
                "int": lambda: self.pick([0, 1], [9]),
                "size": lambda: self.pick([0, 1, 2, 9]),
            }
            yield name, group, *(draw[kind]() for kind in SIGNATURES[name].split() if kind in draw)

    def mode(self):
        fill = ("set_fill", self.group(), self.pick([0, 0, NOFILL], [7]))
        yield self.pick([("redef", self.group()), ("enddef", self.group()), fill])

    def sync(self):
        yield "sync", self.group()

    def steps(self, count, **weights):
        for name in self.random.choices(list(weights), list(weights.values()), k=count):
            yield from getattr(self, name)()

    def definitions(self, count):
        nested = 2 if self.kind == "netcdf4" else 0.2
        yield from self.steps(
            count,
            def_grp=nested,
            def_enum=nested,
            insert_enum=0.2,
            def_dim=3,
            def_var=7,
            setting=1,
            put_att=7,
            get_att=2,
            edit_att=3,
            rename=1.5,
            inquiry=3,
            put=0.5,
            get=0.3,
            mode=0.7,
            sync=0.2,
        )

    def data(self, count):
        yield from self.steps(
            count,
            put=10,
            get=8,
            records=1.5,
            inquiry=4,
            get_att=2,
            put_att=1,
            edit_att=0.5,
            rename=0.4,
            setting=0.5,
            def_var=0.3,
            def_dim=0.1,
            sync=1,
            mode=0.3,
        )

    def __iter__(self):
        yield from self.steps(3, def_dim=1)
        for round in range(4):
            if round == 0 or self.chance(0.7):
                if round > 0 and self.chance(0.9):
                    yield "redef", 0
                yield from self.definitions(
                    self.random.randint(10, 25) if round == 0 else self.pick(range(10))
                )
                if self.chance(0.15):
                    yield "reopen", self.pick(["close", "abort"]), WRITE
                elif self.chance(0.9):
                    yield self.pick([("enddef", 0), ("enddef", 0), ("_enddef", 0, 64, 4, 0, 4)])
            yield from self.data(self.random.randint(5, 30))
            if self.chance(0.3):
                yield ("inspect",)
            if self.chance(0.2):
                yield "reopen", "close", NOWRITE
                yield from self.data(10)
                yield from self.definitions(3)
                yield "reopen", self.pick(["close", "abort"]), WRITE
            elif self.chance(0.4):
                yield "reopen", self.pick(["close", "close", "close", "abort"]), WRITE
