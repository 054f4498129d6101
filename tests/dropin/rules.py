"""Checks of what random calls seldom reach. test_rules.py runs each in a process with the drop-in preloaded:

python3 -m dropin.rules libnetcdf.so NAME
"""

import ctypes as c
import math
import os
import random
import sys
from pathlib import Path

from dropin.calls import (
    C_TYPES,
    DOUBLE,
    ENDINGS,
    ERANGE,
    FLOAT,
    GLOBAL,
    MODES,
    NOWRITE,
    WRITE,
    File,
    coerced,
    fits,
)

BYTE, INT = 1, 4
DISKLESS, SHARE, PERSIST, NETCDF4 = 0x8, 0x800, 0x4000, MODES["netcdf4"]
EMAXDIMS, EMAXNAME, EBADNAME, ENOTNC4, ENOFILTER = -41, -53, -59, -111, -136
ZSTD = 32015
NUMBERS = {type: memory for type, memory in ENDINGS.items() if memory not in ("text", "string")}

c.CDLL(sys.argv[1], c.RTLD_GLOBAL)
library = c.CDLL(None)
library.nc_strerror.restype = c.c_char_p


def done(file, *call):
    status, *results = file.call(*call)
    assert status == 0, (call, library.nc_strerror(status))
    return results[0] if len(results) == 1 else results


def created(name, mode=NETCDF4):
    file = File(library, Path(name))
    done(file, "create", mode)
    return file


def opened(name, mode=NOWRITE):
    file, id = File(library, Path(name)), c.c_int()
    assert library.nc_open(name.encode(), mode, c.byref(id)) == 0
    file.groups = [id.value]
    return file


def assert_alike(use, mode=NETCDF4):
    """`use` yields what it sees."""
    file, store = created("a.nc", mode), created("a.zarr", mode)
    for of_file, of_store in zip(use(file), use(store), strict=True):
        pairs = zip(repr(of_store).split(), repr(of_file).split(), strict=False)
        assert repr(of_store) == repr(of_file), (
            of_file[0],
            [pair for pair in pairs if pair[0] != pair[1]][:9],
        )
    done(file, "close", "close")
    done(store, "close", "close")


def limits_of(memory):
    if memory in ("float", "double"):
        return [0.5, -0.5, -0.0, 127.5, -128.5, 255.5, 1e30, -1e30, 1e300, math.inf, -math.inf, math.nan]
    bits = 8 * c.sizeof(C_TYPES[memory])
    top = 2**bits if memory.startswith("u") else 2 ** (bits - 1)
    return [top - 1, top, top - 2**bits, top - 2**bits - 1]


def conversions():
    edges = {value for memory in NUMBERS.values() for value in limits_of(memory)}

    def is_judged(value, source, target):
        """libnetcdf takes reals just past these types for their largest, or casts them as signed ones."""
        if source not in ("float", "double"):
            return (source, target) != ("schar", "uint") or value >= 0  # Debian's CDF5 stores 0.
        real = C_TYPES[source](value).value
        return (target, real) not in (("uint", 2**32), ("longlong", 2**63)) and not (
            target == "ulonglong" and (real >= 2**63 or real < 0 or math.isnan(real))
        )

    def use(file):
        types = [type for type in NUMBERS if file.call("def_var", 0, f"v{type}", type, 0, None)[0] == 0]
        for id, type in enumerate(types):
            for memory in NUMBERS.values():
                for value in sorted(edges, key=repr):
                    case = (NUMBERS[type], memory, value)
                    if fits(value, memory) and is_judged(value, memory, NUMBERS[type]):
                        file.call("redef", 0)
                        yield (
                            case,
                            file.put_att(0, id, "a", type, memory, [value]),
                            file.get_att(0, id, "a", ""),
                        )
                    # Some builds of the classic library give nothing for a real that is out of range.
                    is_within = fits(coerced(value, NUMBERS[type]), memory) and value % 1 == 0
                    is_given = is_within or type not in (FLOAT, DOUBLE) or kind.startswith("netcdf4")
                    if fits(value, NUMBERS[type]) and is_given and is_judged(value, NUMBERS[type], memory):
                        file.call("redef", 0)
                        done(file, "put_att", 0, id, "a", type, "", [value])
                        yield case, file.get_att(0, id, "a", memory)

    for kind in ("netcdf4", "netcdf4_classic", "classic", "cdf5"):
        assert_alike(use, MODES[kind])


def quantization():
    draw = random.Random(0)
    values = [draw.uniform(-1, 1) * 10 ** draw.uniform(-30, 30) for _ in range(300)]
    values += [0.0, 0.0, 1.0, 8.0, 10.0, 1000.0, 0.001, -999.0, -999.0]

    def use(file):
        done(file, "def_dim", 0, "x", len(values))
        for type, most_digits, most_bits in ((FLOAT, 6, 23), (DOUBLE, 14, 52)):
            for mode, most in ((1, most_digits), (2, most_digits), (3, most_bits)):
                for digits in (1, 3, most):
                    id = done(file, "def_var", 0, f"v{type}_{mode}_{digits}", type, 1, [0])
                    done(file, "def_var_quantize", 0, id, mode, digits)
                    done(file, "def_var_fill", 0, id, 0, -999)
                    done(file, "put", 0, id, "var", "double", [], values)
                    yield id, file.get(0, id, "var", "", [])
        done(file, "close", "close")
        done(file, "open", WRITE)
        for id in file.variable_ids(0):
            done(file, "put", 0, id, "var", "double", [], values[::-1])
            yield file.call("inq_var_quantize", 0, id), sorted(file.attribute_names(0, id))
            yield id, file.get(0, id, "var", "", [])

    assert_alike(use)


def default_chunks():
    def use(file):
        draw = random.Random(0)
        for number in range(40):
            done(file, "def_dim", 0, f"d{number}", 0 if number < 6 else int(10 ** draw.uniform(0, 4)))
        for number in range(200):
            dimensions = draw.sample(range(draw.choice([7, 40])), draw.randint(1, 4))
            id = done(file, "def_var", 0, f"v{number}", draw.randint(1, 12), len(dimensions), dimensions)
            done(file, "def_var_chunking", 0, id, 0, None)
            yield dimensions, file.call("inq_var_chunking", 0, id)

    file, store = created("a.nc"), created("a.zarr")
    assert list(use(store)) == list(use(file))
    assert store.close("abort") == (0, False)
    file.close("abort")


def conversion_in_pieces():
    """A row is larger than a piece, and the last value is out of range."""
    rows, length = 2, 2**23 + 5
    store = created("a.zarr")
    for name, size in (("y", 2 * rows), ("x", length)):
        done(store, "def_dim", 0, name, size)
    done(store, "def_var", 0, "v", DOUBLE, 2, [0, 1])
    given = (bytes(range(101)) * (rows * length // 101 + 1))[: rows * length]
    places = [(c.c_size_t * 2)(*pair) for pair in ((1, 0), (rows, length), (2, 1))]
    assert library.nc_put_vars_schar(store.groups[0], 0, *places, given) == 0
    assert done(store, "get", 0, 0, "var1", "", [[3, length - 2]])[0] == given[-2]
    done(store, "put", 0, 0, "var1", "", [[3, length - 1]], [256 + given[-1]])
    read = c.create_string_buffer(len(given))
    assert library.nc_get_vars_schar(store.groups[0], 0, *places, read) == ERANGE
    assert read.raw == given
    done(store, "close", "close")


def limitations():
    store = created("a.zarr")
    done(store, "def_dim", 0, "x", 2**40)
    done(store, "def_var", 0, "v", INT, 1, [0])
    type = c.c_int()
    for call, status, words in [
        (lambda: store.call("def_var", 0, "n" * 256, INT, 0, None)[0], EMAXNAME, b"at most 255 bytes"),
        (lambda: store.call("def_grp", 0, "__g")[0], EBADNAME, b"is reserved"),
        (lambda: store.call("rename_var", 0, 0, "zarr.json")[0], EBADNAME, b"is reserved"),
        (lambda: store.call("def_var", 0, "w", INT, 33, [0] * 33)[0], EMAXDIMS, b"at most 32 dimensions"),
        (lambda: library.nc_def_var_filter(store.groups[0], 0, 32004, None, None), ENOFILTER, b"32004"),
        (lambda: library.nc_def_vlen(store.groups[0], b"t", INT, c.byref(type)), ENOTNC4, b"variable-length"),
    ]:
        assert call() == status
        assert words in library.nc_strerror(status)
    done(store, "close", "close")


def zstandard():
    store = created("a.zarr")
    done(store, "def_dim", 0, "x", 10)
    done(store, "def_var", 0, "v", FLOAT, 1, [0])
    assert library.nc_inq_filter_avail(store.groups[0], ZSTD) == 0
    assert library.nc_def_var_zstandard(store.groups[0], 0, 23) != 0
    assert library.nc_def_var_zstandard(store.groups[0], 0, -2) == 0
    done(store, "close", "close")
    has_filter, level = c.c_int(), c.c_int()
    assert (
        library.nc_inq_var_zstandard(opened("a.zarr").groups[0], 0, c.byref(has_filter), c.byref(level)) == 0
    )
    assert (has_filter.value, level.value) == (1, -2)


def enumerations_are_copied():
    """nc_copy_att() and nc_reclaim_data() look into libnetcdf's own record of a file."""
    files = created("a.nc"), created("a.zarr")
    for file in files:
        type = done(file, "def_enum", 0, BYTE, "sky")
        done(file, "insert_enum", 0, type, "clear", 3)
        done(file, "enddef", 0)
    done(files[1], "put_att", 0, GLOBAL, "a", type, "", [3])
    done(files[1], "def_grp", 0, "g")
    done(files[1], "copy_att", 0, GLOBAL, "a", 1, GLOBAL)
    done(files[1], "close", "close")
    done(files[1], "open", NOWRITE)
    assert done(files[1], "get_att", 1, GLOBAL, "a", "")[0] == 3
    assert (
        library.nc_reclaim_data(files[1].groups[0], files[1].types[0], c.byref(c.c_int8()), c.c_size_t(1))
        == 0
    )


def with_one_record(mode):
    store = created("a.zarr", mode)
    done(store, "def_dim", 0, "time", 0)
    done(store, "def_var", 0, "v", INT, 1, [0])
    done(store, "enddef", 0)
    done(store, "put", 0, 0, "var1", "", [[0]], [7])
    return store


def stored_values():
    reader = opened("a.zarr")
    values = done(reader, "get", 0, 0, "var", "", [])[:-1]
    done(reader, "close", "close")
    return values


def diskless():
    done(with_one_record(NETCDF4), "close", "close")
    for mode, kept in ((DISKLESS, [7]), (DISKLESS | PERSIST, [7, 8])):
        store = opened("a.zarr", WRITE | mode)
        done(store, "put", 0, 0, "var1", "", [[1]], [8])
        assert done(store, "get", 0, 0, "var", "", [])[:-1] == [7, 8]
        done(store, "close", "close")
        assert stored_values() == kept


def sharing():
    writer = with_one_record(SHARE)
    reader = opened("a.zarr", SHARE)
    done(writer, "put", 0, 0, "var1", "", [[1]], [8])
    assert done(reader, "get", 0, 0, "vara", "", [[0], [2]])[:-1] == [7, 8]


def use_after_exit():
    """A handler that was registered before the store was created runs after the one that closes it."""
    if (child := os.fork()) == 0:

        @c.CFUNCTYPE(None, c.c_void_p)
        def finish(_):
            statuses = store.put(0, 0, "var1", "", [[1]], [8])[0], store.close("close")[0]
            os._exit(int(any(statuses)))

        library["__cxa_atexit"](finish, None, None)
        store = with_one_record(0)
        library.exit(1)
    assert os.waitpid(child, 0)[1] == 0
    assert stored_values() == [7, 8]


def exit_of_a_child():
    store = with_one_record(0)
    done(store, "redef", 0)
    done(store, "put_att", 0, GLOBAL, "a", INT, "", [1])
    if (child := os.fork()) == 0:
        library.exit(0)
    assert os.waitpid(child, 0)[1] == 0
    done(store, "close", "abort")
    assert opened("a.zarr").attribute_names(0, GLOBAL) == []
    assert stored_values() == [7]


globals()[sys.argv[2]]()
