//! Dates, and CF time.

use crate::error::check;
use crate::marshal::c_text;
use crate::values::Label;
use crate::{Number, Result, capi, sys};

/// A date and a time of day in UTC, in whichever calendar it is used with.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
#[non_exhaustive]
pub struct Date {
    /// The year, which may be negative.
    pub year: i32,
    /// The month, from 1.
    pub month: u8,
    /// The day of the month, from 1.
    pub day: u8,
    /// The hour.
    pub hour: u8,
    /// The minute.
    pub minute: u8,
    /// The second.
    pub second: u8,
    /// The fraction of the second.
    pub nanosecond: u32,
}

impl Date {
    /// The start of a day. Whether a calendar has it is checked when it is used.
    pub const fn new(year: i32, month: u8, day: u8) -> Self {
        Self { year, month, day, hour: 0, minute: 0, second: 0, nanosecond: 0 }
    }

    /// The same day at this time.
    #[must_use]
    pub const fn at(self, hour: u8, minute: u8, second: u8) -> Self {
        Self { hour, minute, second, ..self }
    }

    /// The same second with this fraction.
    #[must_use]
    pub const fn with_nanosecond(self, nanosecond: u32) -> Self {
        Self { nanosecond, ..self }
    }
}

/// Converts between dates and times, which are numbers of units since a reference date.
///
/// ```
/// let axis = zarr::CfTime::new("days since 2000-01-01", "noleap")?;
/// assert_eq!(axis.parse("2000-03-01 12:00")?, 59.5);
/// assert_eq!(axis.format(365.0)?, "2001-01-01T00:00:00");
/// assert_eq!(axis.decode(59.5)?, zarr::Date::new(2000, 3, 1).at(12, 0, 0));
/// # Ok::<(), zarr::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct CfTime {
    units: String,
    calendar: String,
}

impl CfTime {
    /// `units` is like `"days since 1850-01-01"`. `calendar` is `"standard"`, `"proleptic_gregorian"`,
    /// `"julian"`, `"noleap"`, `"all_leap"`, `"360_day"`, or another CF name for one of these.
    pub fn new(units: &str, calendar: &str) -> Result<Self> {
        let axis = Self { units: units.to_owned(), calendar: calendar.to_owned() };
        axis.decode(0.0)?; // so that bad units fail here
        Ok(axis)
    }

    /// The time of a date such as `"2000-01-31T12:00:00.5"`, which may stop after any part.
    pub fn parse(&self, date: &str) -> Result<f64> {
        capi::time_from_date(&self.units, &self.calendar, date)
    }

    /// The date of a time, such as `"2000-01-31T12:00:00"`, to the nearest microsecond.
    pub fn format(&self, time: impl Number) -> Result<String> {
        capi::time_number_to_date(&self.units, &self.calendar, time)
    }

    /// The time of a date.
    pub fn encode(&self, date: Date) -> Result<f64> {
        let [month, day, hour, minute, second] =
            [date.month, date.day, date.hour, date.minute, date.second].map(i32::from);
        let nanosecond = i32::try_from(date.nanosecond).unwrap_or(i32::MAX); // which the library refuses
        let parts: [i32; sys::ZARR_DATE_PARTS] = [date.year, month, day, hour, minute, second, nanosecond];
        let (units, calendar, mut time) = (c_text(&self.units)?, c_text(&self.calendar)?, 0.0);
        // SAFETY: both strings and the result outlive the call, and all parts are there.
        check(unsafe {
            sys::zarr_time_from_parts(units.as_ptr(), calendar.as_ptr(), parts.as_ptr(), &mut time)
        })?;
        Ok(time)
    }

    /// The date of a time, to the nearest microsecond.
    pub fn decode(&self, time: impl Number) -> Result<Date> {
        let (units, calendar) = (c_text(&self.units)?, c_text(&self.calendar)?);
        let time = Label::new(&time)?;
        let mut parts = [0; sys::ZARR_DATE_PARTS];
        // SAFETY: both strings and the time outlive the call, and there is room for all parts.
        check(unsafe {
            sys::zarr_time_number_to_parts(
                units.as_ptr(),
                calendar.as_ptr(),
                time.code(),
                time.data(),
                parts.as_mut_ptr(),
            )
        })?;
        let [year, month, day, hour, minute, second, nanosecond] = parts;
        let date = Date::new(year, month as u8, day as u8).at(hour as u8, minute as u8, second as u8);
        Ok(date.with_nanosecond(nanosecond.unsigned_abs()))
    }
}
