#include "handles.h"

using namespace zarr::capi;

zarr_status zarr_options_new(zarr_options** out) {
  return produce(out, [] { return new zarr_options(); });
}

zarr_status zarr_options_set(zarr_options* options, const char* key, const char* value) {
  return guard([&] {
    not_null(options, "options");
    Settings().set(not_null(key, "key"), not_null(value, "value"));
    options->list.change([&](OptionList& list) { list.values.emplace_back(key, value); });
  });
}

void zarr_options_free(zarr_options* options) { delete options; }
