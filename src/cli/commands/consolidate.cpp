// zarrctl consolidate: writes a group's consolidated metadata.
#include "cli/handles.h"

namespace zarrctl {
namespace {

int run_consolidate(const Arguments& arguments, Output& /*out*/) {
  Store store = open_store(arguments, "r+");
  check(zarr_node_consolidate(store.get(), arguments.node.c_str()));
  check(zarr_store_close(store.release()));  // a zip is written only now
  return 0;
}

}  // namespace

Command consolidate_command() {
  return {"consolidate",
          "Gather the metadata below a group into one document",
          "Readers such as xarray then open the store with one read. Prints nothing on success.",
          {},
          {"consolidate climate.zarr"},
          run_consolidate};
}

}  // namespace zarrctl
