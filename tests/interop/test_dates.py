"""Dates and CF times agree with cftime."""

import datetime
import random

import libzarr
import pytest
from interop.strict_xarray import CALENDARS, cftime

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


@pytest.mark.parametrize(("unit", "calendar"), [("months", "360_day"), ("milliseconds", "julian")])
def test_the_rarer_units(unit, calendar):
    units = f"{unit} since 2000-01-01"
    for time in (-13, 0, 7, 1234):
        assert libzarr.CFTime(units, calendar).to_date(time) == parts(cftime.num2date(time, units, calendar))
