"""Dates and CF times agree with cftime."""

import datetime
import random

import libzarr
import numpy as np
import pytest
from interop.strict_xarray import CALENDARS, cftime, xr

# cftime warns of years before 1, which the CF conventions leave open.
pytestmark = pytest.mark.filterwarnings("ignore:this date/calendar/year zero convention")

SECONDS = {"days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}
ORIGINS = ["0001-01-01", "1582-10-04 12:00:00", "1850-01-01 00:00:00.000000", "2000-02-28T06:30:00"]
ORIGINS += ["1970-1-1", "1990-01-01 00:00:00 +02:00"]


def parts(date):
    return libzarr.Date(*date.timetuple()[:6], 1000 * date.microsecond)


@pytest.mark.parametrize("calendar", CALENDARS)
def test_random_times_give_the_dates_of_cftime_and_back(calendar):
    rng = random.Random(calendar)
    for _ in range(2000):
        unit = rng.choice(list(SECONDS))
        units = f"{unit} since {rng.choice(ORIGINS)}"
        reach = rng.choice([30, 1000, 1_000_000]) * 86400 // SECONDS[unit]
        time = rng.randint(-reach, reach) + rng.randrange(64) / 64  # a whole number of microseconds
        whole = cftime.num2date(int(time // 1), units, calendar)  # cftime itself rounds large reals
        date = whole + datetime.timedelta(seconds=time % 1 * SECONDS[unit])
        ours = libzarr.CFTime(units, calendar)
        assert ours.to_date(time) == parts(date), (units, time)
        assert ours.to_time(parts(date)) == ours.to_time(date) == time, (units, date)
        assert ours.to_text(time) == parts(date).isoformat()


@pytest.mark.parametrize("calendar", CALENDARS)
def test_random_dates_give_the_times_of_cftime_or_are_refused_by_both(calendar):
    rng = random.Random(calendar)
    units = "hours since 1850-01-01"
    ours = libzarr.CFTime(units, calendar)
    refused = 0
    for _ in range(2000):
        year = rng.choice([rng.randint(-500, 3000), 100 * rng.randint(-4, 24), 1582])
        month, day = rng.choice([2, 10, rng.randint(1, 12)]), rng.choice([29, 30, 31, rng.randint(1, 31)])
        date = libzarr.Date(year, month, day, rng.randrange(24))
        try:
            if year == 0 and calendar in ("standard", "julian"):
                raise ValueError  # cftime would switch to another numbering of the years
            expected = cftime.date2num(cftime.datetime(*date[:4], calendar=calendar), units, calendar)
        except ValueError:
            refused += 1
            with pytest.raises(libzarr.ZarrError):
                ours.to_time(date)
        else:
            assert ours.to_time(date) == expected, date
    assert 0 < refused < 1000


@pytest.mark.parametrize(
    ("unit", "calendar"), [("months", "360_day"), ("milliseconds", "julian"), ("common_years", "noleap")]
)
def test_the_rarer_units(unit, calendar):
    units = f"{unit} since 2000-01-01"
    for time in (-13, 0, 7, 1234):
        assert libzarr.CFTime(units, calendar).to_date(time) == parts(cftime.num2date(time, units, calendar))


def first_date(units, calendar="standard"):
    return libzarr.CFTime(units, calendar).to_text(0.0)


LIKE_XARRAY = """2000-01-01_06:00:00|2000-01-01 00:00:00 utc|2000/01/31|2000.01.31|2000 01 31|1-Jan-1950
    January 2, 1970|Jan 2 1970 12:00|2 January 1970|1970 Jan 2|1970-Jan-02|Feb 1970|12:30Z02jan2000|31/01/2000
    01/31/2000|31.01.2000|1/1/1970|19500102|19500102 12|195001021230|19500102123015|19500102T1230|2000|2000-2
    1992-10-8 15:15:42.5 -6:00|1992-10-8 15:15:42.5 -6|1970-01-01 00:00:00 0:00|1970-01-01 00:00:00 +0000 UTC
    1970-01-01 00:00:00 (UTC)|2000-01-01T06:00:00 GMT|2000-01-01-12|2000-01-01:12:00:00|2000-01-01 6:00 PM
    2000-01-01 12:10 am|2000-01-01 12:00:00,5|2000-01-01, 06:00:00|2000-01-01 00:00:00.0 +0:00|01jan2000"""


def test_reference_dates_give_the_date_of_xarray_and_are_stored_so_that_cftime_agrees(tmp_path):
    spellings = [text.strip() for line in LIKE_XARRAY.splitlines() for text in line.split("|")]
    times = {f"t{i}": {"units": f"hours since {text}"} for i, text in enumerate(spellings)}
    variables = {name: {"type": "float64", "values": 0, "attributes": given} for name, given in times.items()}
    dataset = libzarr.open(tmp_path, "w").create_dataset("", {"variables": variables})
    for name, given in times.items():
        expected = xr.decode_cf(xr.Dataset({"t": ((), 0.0, given)})).t.values
        assert np.datetime64(first_date(given["units"])) == expected, given
        assert np.datetime64(cftime.num2date(0, dataset[name].attrs["units"]).isoformat()) == expected, given


# xarray fails on these, or misreads them.
@pytest.mark.parametrize(
    ("units", "date"),
    [
        ("days since 1-1-1 0:0:0", "0001-01-01T00:00:00"),
        ("days since 1-1-15 00:00:0.0", "0001-01-15T00:00:00"),
        ("hours since 06Z02JAN2000", "2000-01-02T06:00:00"),
        ("hours since 2000010206", "2000-01-02T06:00:00"),
        ("hours since 2000-01-02_06_30_00", "2000-01-02T06:30:00"),
        ("hours since 2000-01-02 00:00 -100", "2000-01-02T01:00:00"),
        *((f"days {word} 2000-01-02", "2000-01-02T00:00:00") for word in ("after", "FROM", "ref", "@")),
    ],
)
def test_the_spellings_of_udunits_grads_and_wrf(units, date):
    assert first_date(units) == date


def test_an_ambiguous_date_is_refused():
    time = libzarr.CFTime("days since 2000-01-01", "noleap")
    ambiguous = ["01-01-2000", "03/04/05", "03/04/2005", "3.4.2005", "1-Jan-50", "200701", "2007.5", "1-2000"]
    for text in [*ambiguous, "2000-01-01 00:00 UTC+1", "2000-01-01 00:00 1:00"]:
        with pytest.raises(libzarr.ZarrError, match="ambiguous"):
            time.to_time(text)
    for text in [
        "2000-01-011",
        "2000-001",
        "2000-01-01 100",
        "Jan 1970 12:00",
        "2000-01-01 00:00 EST",
        "2000-01/02",
    ]:
        with pytest.raises(libzarr.ZarrError, match="not a date"):
            time.to_time(text)
