#include "dropin/api/classic_limits.h"

namespace zarr::core::dropin::api {
namespace {

// Values are padded to four bytes, and a size must fit its field even then.
uint64_t largest_classic_size(netcdf::FileFormat format) {
  using enum netcdf::FileFormat;
  return (format == classic ? INT32_MAX : format == offset64 ? UINT32_MAX : uint64_t{INT64_MAX}) - 3;
}

// Of one record if it has records. Nothing if they overflow.
std::optional<uint64_t> classic_bytes(const netcdf::Header& header, const netcdf::Variable& variable) {
  auto bytes = static_cast<int64_t>(variable.type.size);
  for (const size_t place : variable.dimensions) {
    const netcdf::Dimension& dimension = header.dimensions[place];
    if (!dimension.unlimited && __builtin_mul_overflow(bytes, dimension.length, &bytes)) return std::nullopt;
  }
  return bytes;
}

}  // namespace

size_t longest_dimension(netcdf::FileFormat format) {
  using enum netcdf::FileFormat;
  if (format == netcdf4 || format == cdf5) return INT64_MAX;
  return format == netcdf4_classic ? UINT32_MAX : largest_classic_size(format);
}

bool fits_classic_format(const netcdf::Header& header) {
  using enum netcdf::FileFormat;
  // A file has the fixed variables first, and then the records. Only the very last may be too large.
  bool follows_large = false;
  uint64_t offset = 0;
  for (const bool in_records : {false, true}) {
    for (const netcdf::Variable& variable : header.variables) {
      const bool has_records =
          !variable.dimensions.empty() && header.dimensions[variable.dimensions[0]].unlimited;
      if (has_records != in_records) continue;
      const auto bytes = classic_bytes(header, variable);
      if (!bytes || follows_large || (header.format == classic && offset > INT32_MAX)) return false;
      follows_large = *bytes > largest_classic_size(header.format);
      if (follows_large && header.format == cdf5) return false;
      offset += divide_up<uint64_t>(*bytes, 4) * 4;
    }
  }
  return true;
}

}  // namespace zarr::core::dropin::api
