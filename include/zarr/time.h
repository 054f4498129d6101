/* Dates, and CF time: a number of units since a reference date, in a calendar. */
#ifndef ZARR_TIME_H
#define ZARR_TIME_H

#include "zarr/dtype.h"
#include "zarr/status.h"

ZARR_BEGIN_DECLS

/* `units` is like "days since 1850-01-01 00:00:00", with days, hours, minutes, seconds, milliseconds,
 * microseconds or nanoseconds; in the 360_day calendar also months, and in noleap common_years.
 * "after", "from" and "ref" mean "since". Years and other months give no dates: ZARR_INVALID_ARGUMENT.
 *
 * `calendar` is "standard" (also "gregorian", "" or NULL: Julian until October 1582),
 * "proleptic_gregorian", "julian", "noleap" ("365_day"), "all_leap" ("366_day") or "360_day". As in
 * cftime, the standard and Julian calendars have no year 0.
 *
 * A date is like "2000-01-31T12:00:00.5", may have a space for the T, may stop after any part, and may
 * end in "Z" or an offset such as "+01:00". Also read are "2000/01/31", "20000131", "1-1-1 0:0:0",
 * "31-Jan-2000", "January 31, 2000", WRF's "2000-01-31_12:00:00", GrADS's "12Z31JAN2000", "UTC" and "-6:00".
 * A date that the calendar lacks is ZARR_INVALID_ARGUMENT, and so is one that could be two, such as
 * "03/04/2005" or "01-01-2000". */

/* The parts of a date: year, month, day, hour, minute, second, nanosecond. */
enum { ZARR_DATE_PARTS = 7 };

/* Converts a date to a time. Returns ZARR_OUT_OF_RANGE if no float64 gives that date back. */
ZARR_API zarr_status zarr_time_from_date(const char *units, const char *calendar, const char *date,
                                         double *out);

/* Converts a time to a date in UTC, such as "2000-01-31T12:00:00", to the nearest microsecond. Returns
 * ZARR_OUT_OF_RANGE for NaN, and beyond a billion years. Release `*out` with zarr_free(). */
ZARR_API zarr_status zarr_time_to_date(const char *units, const char *calendar, double time, char **out);

/* As the two above, with the ZARR_DATE_PARTS numbers of a date. */
ZARR_API zarr_status zarr_time_from_parts(const char *units, const char *calendar, const int32_t *parts,
                                          double *out);
ZARR_API zarr_status zarr_time_to_parts(const char *units, const char *calendar, double time, int32_t out[]);

/* As zarr_time_to_date() and zarr_time_to_parts(), with one number of `memory_type`. A double would round an
 * int64 of nanoseconds. */
ZARR_API zarr_status zarr_time_number_to_date(const char *units, const char *calendar, zarr_dtype memory_type,
                                              const void *value, char **out);
ZARR_API zarr_status zarr_time_number_to_parts(const char *units, const char *calendar,
                                               zarr_dtype memory_type, const void *value, int32_t out[]);

ZARR_END_DECLS

#endif
