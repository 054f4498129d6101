#include "arguments.h"
#include "cf/time_code.h"
#include "dataset/labels.h"

using namespace zarr::capi;

namespace {

TimeCode to_time_code(const char* units, const char* calendar) {
  return {not_null(units, "units"), calendar != nullptr ? calendar : ""};
}

Date to_date(const char* units, const char* calendar, zarr_dtype type, const void* value) {
  const LabelList one = LabelList::of_numbers(to_type(type), not_null(value, "value"), 1);
  return to_time_code(units, calendar).date(std::get<Number>(one.labels[0]));
}

}  // namespace

zarr_status zarr_time_from_date(const char* units, const char* calendar, const char* date, double* out) {
  return get_value(out, [&] {
    const TimeCode code = to_time_code(units, calendar);
    return code.exactly(parse_date(not_null(date, "date"), code.calendar()).begin, Type::float64).real();
  });
}

zarr_status zarr_time_to_date(const char* units, const char* calendar, double time, char** out) {
  return zarr_time_number_to_date(units, calendar, ZARR_FLOAT64, &time, out);
}

zarr_status zarr_time_number_to_date(const char* units, const char* calendar, zarr_dtype memory_type,
                                     const void* value, char** out) {
  return produce(out, [&] { return new_text(print_date(to_date(units, calendar, memory_type, value))); });
}

zarr_status zarr_time_from_parts(const char* units, const char* calendar, const int32_t* parts, double* out) {
  return get_value(out, [&] {
    const TimeCode code = to_time_code(units, calendar);
    const Date date{not_null(parts, "parts")[0], parts[1], parts[2], parts[3], parts[4], parts[5], parts[6]};
    return code.exactly(instant_of(date, code.calendar()), Type::float64).real();
  });
}

zarr_status zarr_time_to_parts(const char* units, const char* calendar, double time, int32_t* out) {
  return zarr_time_number_to_parts(units, calendar, ZARR_FLOAT64, &time, out);
}

zarr_status zarr_time_number_to_parts(const char* units, const char* calendar, zarr_dtype memory_type,
                                      const void* value, int32_t* out) {
  return guard([&] {
    const Date date = to_date(units, calendar, memory_type, value);
    const int32_t parts[ZARR_DATE_PARTS] = {date.year,   date.month,  date.day,       date.hour,
                                            date.minute, date.second, date.nanosecond};
    std::copy(std::begin(parts), std::end(parts), not_null(out, "out"));
  });
}
