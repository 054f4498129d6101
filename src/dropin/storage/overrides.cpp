#include "dropin/storage/overrides.h"

#include <cstdlib>

#include "base/option_values.h"
#include "codec/codec_text.h"
#include "codec/registry.h"

namespace zarr::core::dropin {
namespace {

void with_setting(const char* name, FunctionRef<void(std::string_view)> use) {
  const char* const value = std::getenv(name);
  if (value != nullptr && !trim(value).empty())
    in_context(name, [&] { from_caller([&] { use(trim(value)); }); });
}

}  // namespace

Overrides Overrides::from_environment() {
  Overrides overrides;
  with_setting("ZARR_NETCDF_CODEC", [&](std::string_view value) {
    overrides.compression.codecs = parse_codec_text(value);
    for (const CodecSpec& codec : *overrides.compression.codecs) find_codec(codec.name);
  });
  with_setting("ZARR_NETCDF_KEEP_BITS", [&](std::string_view value) {
    set_precision_of<Precision::Measure::keep_bits>(overrides.compression, value);
  });
  with_setting("ZARR_NETCDF_ABSOLUTE_ERROR", [&](std::string_view value) {
    set_precision_of<Precision::Measure::absolute_error>(overrides.compression, value);
  });
  with_setting("ZARR_NETCDF_RELATIVE_ERROR", [&](std::string_view value) {
    set_precision_of<Precision::Measure::relative_error>(overrides.compression, value);
  });
  with_setting("ZARR_NETCDF_FORMAT", [&](std::string_view value) { overrides.format = parse_format(value); });
  return overrides;
}

}  // namespace zarr::core::dropin
