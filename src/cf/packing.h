// Between stored numbers and the values that xarray shows: scale, offset, and NaN for missing data.
#pragma once

#include "base/elements/converter.h"
#include "metadata/array_metadata.h"

namespace zarr::core {

struct Packing {
  // Throws Kind::corrupt for a scale or offset that is not a number.
  static Packing of(const ArrayMetadata& metadata, const Json& attributes);

  bool is_scaled() const { return scale != 1 || offset != 0; }

  Type unpacked_type() const;

  // These are null where a plain conversion will do.
  std::unique_ptr<Converter> unpacker(std::optional<Type> memory) const;
  std::unique_ptr<Converter> packer(std::optional<Type> memory) const;

  bool operator==(const Packing&) const = default;

  DataType stored;
  bool has_other_sign = false;  // the array has the opposite sign of `stored`, as _Unsigned says
  double scale = 1;
  double offset = 0;
  std::vector<std::string> missing = {};                      // elements, other than NaN
  std::optional<std::pair<double, double>> valid_range = {};  // Stored numbers outside it read as missing.
  bool must_be_exact = false;                                 // a value that would be rounded is refused
};

}  // namespace zarr::core
