#include "codec/registry.h"
#include "handles.h"
#include "store/open.h"

using namespace zarr::capi;

zarr_status zarr_features_codecs(zarr_names** out) {
  return produce(out, [] { return new zarr_names{codec_names()}; });
}

zarr_status zarr_features_stores(zarr_names** out) {
  return produce(out, [] { return new zarr_names{store_kinds()}; });
}
