// All that gives the stored numbers of a variable their meaning, and whether two variables agree in it.
#pragma once

#include "cf/packing.h"
#include "cf/references.h"
#include "cf/time_code.h"

namespace zarr::core {

// Of scale_factor and add_offset, where the source has typed attributes.
struct FactorTypes {
  std::optional<Type> scale;
  std::optional<Type> offset;
};

struct Encoding {
  // xarray masks only what is missing. CF and netCDF4 also mask what is invalid: a value outside the valid
  // range, or netCDF's default fill value where there is no _FillValue. Among integers that counts only if it
  // is the array's fill value, or if its role says so.
  enum class State { valid, invalid, missing };

  // Units of time or packing that cannot be understood are no error, but then agree only with their like.
  static Encoding of(const ArrayMetadata& metadata, const Json& own_attributes, const VariableRole& role,
                     FactorTypes factor_types = {});

  const DataType& type() const { return packing.stored; }
  bool holds_numbers() const { return type().is_integer() || type().is_real() || time.has_value(); }
  // Whether each stored element is the same number, and is masked alike, in both.
  bool stores_alike(const Encoding& other) const;
  bool operator==(const Encoding& other) const;

  // These need holds_numbers(). `stored` is the number in `element`.
  State state_of(const Byte* element, const Number& stored) const;
  // As xarray computes it, to the last bit. A time stays a count of its units.
  Number unpack(const Number& stored) const;
  double unpack(double stored) const;
  // Unpacked, and NaN unless they are valid.
  std::vector<Number> decode(Bytes elements) const;
  // With all that is invalid as missing too, for those who compute with the values.
  Packing packing_of_valid() const;
  // What a writer stores for a missing value, if anything will do.
  std::optional<std::string> missing_mark() const;

  Packing packing;         // its stored type has the sign that _Unsigned gives it
  bool is_packed = false;  // it has a scale_factor or an add_offset, even if they change nothing
  bool is_single = false;  // xarray decodes it as float32
  std::string units = {};
  std::string calendar = {};
  std::optional<TimeCode> time = {};
  std::optional<Number> valid_min = {};  // in stored units
  std::optional<Number> valid_max = {};
  std::vector<std::string> invalid = {};  // elements
  Json description = {};                  // the other attributes in which two variables must agree
};

// Why no conversion makes the values of one fit the other, as in `the units "K" and "degC"`; or "".
std::string conflict_between(const Encoding& one, const Encoding& other);

}  // namespace zarr::core
