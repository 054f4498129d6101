use zarr::ErrorKind::OutOfRange;
use zarr::{CfTime, Date, Result};

use crate::fixtures::{fails, refused};

#[test]
fn the_first_of_march_depends_on_the_calendar() -> Result<()> {
    for (calendar, days) in [("standard", 60.0), ("noleap", 59.0), ("360_day", 60.0), ("julian", 60.0)] {
        let axis = CfTime::new("days since 2000-01-01", calendar)?;
        assert_eq!((axis.parse("2000-03")?, axis.encode(Date::new(2000, 3, 1))?), (days, days));
        assert_eq!(axis.format(days + 0.25)?, "2000-03-01T06:00:00");
    }
    Ok(())
}

#[test]
fn a_date_keeps_all_its_parts() -> Result<()> {
    let axis = CfTime::new("seconds since 1970-01-01", "standard")?;
    let date = Date::new(1970, 2, 3).at(4, 5, 6).with_nanosecond(250_000_000);
    let seconds = 33.0 * 86_400.0 + 4.0 * 3600.0 + 5.0 * 60.0 + 6.25;
    assert_eq!((axis.encode(date)?, axis.decode(seconds)?), (seconds, date));
    Ok(())
}

#[test]
fn what_is_no_date_is_refused() -> Result<()> {
    refused(CfTime::new("fortnights since 2000", "noleap"), "fortnights");
    refused(CfTime::new("days since 2000-01-01", "lunar"), "lunar");
    let axis = CfTime::new("days since 2000-01-01", "noleap")?;
    refused(axis.encode(Date::new(2000, 2, 29)), "2000-02-29");
    refused(axis.encode(Date::new(2000, 1, 1).with_nanosecond(u32::MAX)), "2000-01-01");
    fails(axis.decode(f64::NAN), OutOfRange, "not a date");
    Ok(())
}
