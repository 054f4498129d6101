"""Random series of netCDF files: the same variables, month after month, perhaps stored in other ways."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from cli.netcdf_files import netcdf4

CLASSIC_TYPES = ["i1", "i2", "i4", "f4", "f8"]
ALL_TYPES = [*CLASSIC_TYPES, "u1", "u2", "u4", "i8", "u8"]
CALENDARS = ["standard", "proleptic_gregorian", "noleap", "360_day", "all_leap", "julian"]
HOURS_IN = {"days": 24, "hours": 1, "minutes": 1 / 60}
GRID = {"lat": [60.0, 0.0, -60.0], "lon": [0.0, 180.0]}


@dataclass
class Storage:
    """How one file stores a variable."""

    kind: str
    fill: Any = None  # as createVariable takes it
    attributes: dict[str, Any] = field(default_factory=dict)


def random_storage(random: np.random.Generator, kinds: list[str]) -> Storage:
    kind = str(random.choice(kinds))
    number = np.dtype(kind).type
    storage = Storage(kind)
    mask = random.integers(5)
    if mask == 0:
        storage.fill = number(random.choice([0, 99]))
    elif mask == 1:
        storage.attributes["missing_value"] = number(random.choice([0, 99]))
    elif mask == 2 and kinds == ALL_TYPES:
        storage.fill = False
    if random.random() < 0.3:
        limits = np.array([random.integers(0, 3), random.integers(20, 60)], kind)
        pair = {"valid_range": limits}
        storage.attributes |= pair if random.random() < 0.5 else {"valid_max": limits[1]}
    if kind[0] != "f" and kind[1] != "8" and random.random() < 0.5:
        factor = random.choice([np.float32, np.float64])
        storage.attributes["scale_factor"] = factor(random.choice([0.5, 0.01, -0.25]))
        storage.attributes["add_offset"] = factor(random.choice([0, 273.15]))
    return storage


@dataclass
class Clock:
    unit: str
    first_hour: int
    kind: str
    bounds_have_units: bool

    def units(self) -> str:
        return f"{self.unit} since 2000-01-01 {self.first_hour:02}:00:00"

    def count(self, hours: Any) -> Any:
        return np.round((hours - self.first_hour) / HOURS_IN[self.unit], 9)


def random_clock(random: np.random.Generator) -> Clock:
    unit = str(random.choice(list(HOURS_IN)))
    kind = "f8" if unit == "days" else str(random.choice(["f8", "i4"]))
    return Clock(unit, int(random.choice([0, 6])), kind, bool(random.integers(2)))


def write_coordinates(file: Any, hours: Any, clock: Clock, calendar: str) -> None:
    file.createDimension("time", None)
    file.createDimension("side", 2)
    time = file.createVariable("time", clock.kind, ("time",))
    time.setncatts({"units": clock.units(), "calendar": calendar, "bounds": "edges"})
    time[:] = clock.count(hours)
    edges = file.createVariable("edges", clock.kind, ("time", "side"))
    if clock.bounds_have_units:
        clock = Clock(clock.unit, 12, clock.kind, True)
        edges.units = clock.units()
    edges[:] = clock.count(hours[:, None] + [-12, 12])
    for name, values in GRID.items():
        file.createDimension(name, len(values))
        file.createVariable(name, "f4", (name,))[:] = values


def write_variable(random: np.random.Generator, file: Any, path: str, axes: Any, storage: Storage) -> None:
    variable = file.createVariable(path, storage.kind, axes, fill_value=storage.fill)
    variable.setncatts(storage.attributes | {"units": "K", "level": np.int16(2)})
    variable.set_auto_maskandscale(False)
    default = netcdf4.default_fillvals[storage.kind]
    choices = np.array([0, 1, 2, 7, 30, 99, 120, *([default] if storage.fill is None else [])], storage.kind)
    if storage.kind == "u1" and storage.fill is False:
        choices[1] = 255
    variable[...] = random.choice(choices, [len(file.dimensions[name]) for name in axes])


def write_series(folder: Path, seed: int, varies: bool) -> list[Path]:
    """Three files in the order of time. With `varies` each stores its times and values in its own way."""
    random = np.random.default_rng(seed)
    is_classic = random.random() < 0.25
    kinds = CLASSIC_TYPES if is_classic else ALL_TYPES
    calendar = str(random.choice(CALENDARS))
    layouts = {"maps": ("time", "lat", "lon"), "means": ("time",)}
    if not is_classic:
        layouts |= {"sea/zonal": ("lat", "time"), "sea/deep/maps": ("time", "lon")}
    clock, storages = random_clock(random), {path: random_storage(random, kinds) for path in layouts}
    paths, day = [], 0
    for name in "cab":
        days = int(random.integers(1, 4))
        paths.append(folder / f"{name}.nc")
        with netcdf4.Dataset(paths[-1], "w", format="NETCDF3_CLASSIC" if is_classic else "NETCDF4") as file:
            file.setncatts({"title": "A run", "version": np.float32(1.1)})
            write_coordinates(file, 24.0 * np.arange(day, day + days) + 12, clock, calendar)
            for path, axes in layouts.items():
                write_variable(random, file, path, axes, storages[path])
        day += days
        if varies:
            clock, storages = random_clock(random), {path: random_storage(random, kinds) for path in layouts}
    return paths
