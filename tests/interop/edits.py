"""Edits of a consolidated store that change what its chunks mean.

As a program under kill_at_change.c, it leaves a store for each moment at which an edit can be killed.
"""

import itertools
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import libzarr

Open = Callable[..., libzarr.Store]  # takes a path within the store, a mode and options
OLD = [1.0, 2.0, 3.0, 4.0]
NEW = [10, 11, 12, 13]


def write_original(store: libzarr.Store, version: int) -> None:
    with store:
        for name in ("g/t", "g/u"):
            array = store.create_array(
                name, shape=4, dtype="f4", chunks=4, dimension_names=[name[-1] + "x"], format=version
            )
            array[...] = OLD
        store.consolidate("g")
        store.consolidate()


def create_anew(store: libzarr.Store, path: str, version: int) -> None:
    settings: dict[str, Any] = {"chunks": 4, "dimension_names": ["tx"], "format": version}
    store.create_array(path, shape=4, dtype="i4", **settings)[...] = NEW


def delete_and_create(opened: Open, version: int) -> None:
    with opened("", "r+") as store:
        del store["g/t"]
        create_anew(store, "g/t", version)


def replace_at_its_folder(opened: Open, version: int) -> None:
    with opened("g/t", "w") as store:
        create_anew(store, "", version)


def replace_from_the_subgroup(opened: Open, version: int) -> None:
    with opened("g", "r+") as store:
        store.move("t", "old")
        create_anew(store, "t", version)


def replace_all_or_nothing(opened: Open, version: int) -> None:
    with opened("g/t", "w", all_or_nothing=True) as store:
        create_anew(store, "", version)
        store.commit()


def pack_at_its_folder(opened: Open, _version: int) -> None:
    with opened("g/t", "r+") as store:
        store.array().attrs["scale_factor"] = 0.5
        store.array()[...] = [2 * value for value in NEW]


def shrink(opened: Open, _version: int) -> None:
    with opened("g", "r+") as store:
        store["t"].resize(2)


def replace_raw_metadata(opened: Open, version: int) -> None:
    key, old, new = ("zarr.json", b"float32", b"int32") if version == 3 else (".zarray", b"<f4", b"<i4")
    with opened("", "r+") as store:
        store.raw[f"g/t/{key}"] = store.raw[f"g/t/{key}"].replace(old, new).replace(b'"NaN"', b"0")
        store["g/t"][...] = NEW


# With the values that they leave.
EDITS: dict[Callable[[Open, int], None], list[Any]] = {
    delete_and_create: NEW,
    replace_at_its_folder: NEW,
    replace_from_the_subgroup: NEW,
    replace_all_or_nothing: NEW,
    pack_at_its_folder: NEW,
    shrink: OLD[:2],
    replace_raw_metadata: NEW,
}


def run_with_kills(name: str, version: int, folder: Path) -> None:
    edit = next(edit for edit in EDITS if edit.__name__ == name)
    write_original(libzarr.open(folder / "original", "w"), version)
    for moment in itertools.count():
        root = shutil.copytree(folder / "original", folder / f"{moment:03}")

        def opened(path: str, mode: str, root: Path = root, **options: Any) -> libzarr.Store:
            return libzarr.open(root / path, mode, threads=1, **options)

        if (child := os.fork()) == 0:
            os.environ["KILL_AT_CHANGE"] = str(moment)
            edit(opened, version)
            os._exit(0)
        if (status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) >= 0:
            sys.exit(status)


if __name__ == "__main__":
    run_with_kills(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))
