"""Dates, and CF time: a number of units since a reference date."""

from ctypes import byref, c_double, c_int32
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from ._dtypes import c_number
from ._library import lib
from ._marshal import Function, get_text, int32, text


class _HasIsoFormat(Protocol):
    def isoformat(self) -> str: ...


# Covers Date, and the dates of datetime, cftime and pandas.
DateLike = str | np.datetime64 | _HasIsoFormat


class Date(NamedTuple):
    """A date in any calendar, which datetime cannot hold: 30 February, for one."""

    year: int
    month: int = 1
    day: int = 1
    hour: int = 0
    minute: int = 0
    second: int = 0
    nanosecond: int = 0

    def isoformat(self) -> str:
        day = f"{'-' * (self.year < 0)}{abs(self.year):04}-{self.month:02}-{self.day:02}"
        fraction = f".{self.nanosecond:09}".removesuffix("000") if self.nanosecond else ""
        return f"{day}T{self.hour:02}:{self.minute:02}:{self.second:02}{fraction}"


def is_date(value: object) -> bool:
    return isinstance(value, np.datetime64) or hasattr(value, "isoformat")


def date_text(date: DateLike) -> str:
    return str(date) if isinstance(date, str | np.datetime64) else date.isoformat()


@dataclass(frozen=True)
class CFTime:
    """Converts between dates and times in `units`, such as "days since 1850-01-01"."""

    units: str
    calendar: str = "standard"

    @property
    def _axis(self) -> tuple[bytes, bytes]:
        return text(self.units), text(self.calendar)

    def _get_time(self, function: Function, date: Any) -> float:
        out = c_double()
        function(*self._axis, date, byref(out))
        return out.value

    def to_time(self, date: DateLike) -> float:
        """The time of a date. One that the calendar lacks, or that no float holds, is an error."""
        if isinstance(date, Date):
            return self._get_time(lib.zarr_time_from_parts, (c_int32 * len(date))(*map(int32, date)))
        return self._get_time(lib.zarr_time_from_date, text(date_text(date)))

    def to_date(self, time: float) -> Date:
        """The date of a time, in UTC."""
        parts = (c_int32 * len(Date._fields))()
        lib.zarr_time_number_to_parts(*self._axis, *c_number(time), parts)
        return Date(*parts)

    def to_text(self, time: float) -> str:
        """The date of a time, such as "2000-01-31T12:00:00"."""
        return get_text(lib.zarr_time_number_to_date, *self._axis, *c_number(time))
