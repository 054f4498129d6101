#include "netcdf/spare_fill.h"

#include "base/memory/strided_copy.h"
#include "cf/encoding.h"
#include "metadata/missing_value.h"
#include "netcdf/mapping/types.h"

namespace zarr::core::netcdf {
namespace {

constexpr uint64_t neighbours = 1 << 16;

}  // namespace

SpareFill::SpareFill(const Variable& variable) : type_(variable.type) {
  // Bytes are written without filling instead, and with _Unsigned netCDF4 does not see the default.
  if (variable.is_prefilled || type_.size == 1 || variable.text("_Unsigned") == "true") return;
  std::memcpy(&default_, netcdf_default_fill(type_).value_or(std::string(type_.size, 0)).data(), type_.size);
  is_used_.resize(neighbours);
}

void SpareFill::note_written(Bytes elements) {
  if (is_used_.empty()) return;
  with_element_size(type_.size, [&](auto size) {
    for (size_t at = 0; at < elements.size(); at += size) {
      uint64_t bits = 0;
      std::memcpy(&bits, &elements[at], std::min<size_t>(size, sizeof bits));
      if ((bits ^ default_) < neighbours) is_used_[bits ^ default_] = true;
    }
  });
}

std::string SpareFill::declare(VariableId id) const {
  if (is_used_.empty() || !is_used_[0]) return "";
  const auto text_of = [&](const uint64_t& bits) {
    return attribute_value(type_.code, {reinterpret_cast<const Byte*>(&bits), type_.size}).compact();
  };
  const std::string cause = concat("it holds ", text_of(default_), ", netCDF's default fill value");
  const auto unused = std::find(is_used_.begin(), is_used_.end(), false);
  // With a _FillValue xarray would round long integers to reals.
  if (unused == is_used_.end() || type_.size == sizeof(int64_t)) return cause + ", which netCDF4 masks";
  const uint64_t spare = default_ ^ static_cast<uint64_t>(unused - is_used_.begin());
  // libnetcdf takes a _FillValue only before the values, but renames an attribute at any time.
  const char* interim = "_nc_late_fill_value";
  const std::string action = "cannot set a _FillValue";
  require(NETCDF(nc_put_att)(id.group, id.variable, interim, netcdf_type(type_.code).value(), 1, &spare),
          action);
  require(NETCDF(nc_rename_att)(id.group, id.variable, interim, "_FillValue"), action);
  return concat(cause, ", so its _FillValue is ", text_of(spare), ", which it does not hold");
}

}  // namespace zarr::core::netcdf
