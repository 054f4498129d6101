// What the stored numbers of a variable mean by the CF conventions, and one form for several files.
#pragma once

#include "cf/packing.h"
#include "netcdf/mapping/model.h"

namespace zarr::core::netcdf {

// Holds every int64, uint64 and float64 exactly.
using Exact = long double;

// The unit and the reference date of a CF time, in nanoseconds. The origin is counted from 2000-01-01.
struct Clock {
  Exact tick = 1;
  Exact origin = 0;

  bool operator==(const Clock&) const = default;
};

struct Encoding {
  Packing packing;         // its stored type has the sign that _Unsigned gives it
  bool is_packed = false;  // it has a scale_factor or an add_offset, even if they change nothing
  bool is_single = false;  // xarray decodes it as float32
  std::string units;
  std::string calendar;
  std::optional<Clock> clock;

  const DataType& type() const { return packing.stored; }
  bool operator==(const Encoding&) const = default;

  // Unpacks as xarray does, to the last bit. Missing values become NaN.
  std::vector<Exact> decode(Bytes stored) const;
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

// Throws Kind::out_of_range for an integer that the common type cannot hold.
void recode(const Encoding& from, Bytes stored, const Encoding& common, Byte* out);

}  // namespace zarr::core::netcdf
