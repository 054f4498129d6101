// What the stored numbers of a variable mean by the CF conventions, and how to bring several files to one
// form.
#pragma once

#include "netcdf/header.h"

namespace zarrctl::netcdf {

// A CF time, in nanoseconds. The origin is counted from 2000-01-01.
struct Clock {
  Number tick = 1;
  Number origin = 0;

  bool operator==(const Clock&) const = default;
};

struct Encoding {
  zarr_dtype type = ZARR_STORED;  // with regard to _Unsigned
  double scale = 1;
  double offset = 0;
  bool is_packed = false;
  bool is_single = false;  // xarray decodes it as float32
  std::vector<Number> missing;
  std::string units;
  std::string calendar;
  std::optional<Clock> clock;

  bool operator==(const Encoding&) const = default;

  // Unpacked as by xarray, to the last bit. NaN if it is missing.
  Number value_of(Number stored) const;
};

// Bounds take the units of their coordinate.
Encoding encoding_of(const Header& header, const Variable& variable);

// Why no conversion joins the two, as in `the units "K" and "degC"`; or "".
std::string conflict_between(const Encoding& one, const Encoding& other);

// A form without packing that holds the values of all, which do not conflict. Times keep the first one's
// reference date. Nothing if the stored numbers can stay as they are.
std::optional<Encoding> common_encoding(const std::vector<const Encoding*>& all, bool unpack);

// Makes a variable that was `from` describe values in a common encoding.
void describe_as(Variable& variable, const Encoding& from, const Encoding& common);

// Throws Failure for an integer that the common type cannot hold.
void recode(const Encoding& from, const char* stored, size_t count, const Encoding& common, char* out);

}  // namespace zarrctl::netcdf
