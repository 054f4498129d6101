// zarrctl consolidate: writes a group's consolidated metadata.
#include "dataset/consolidate.h"

#include "cli/stores.h"

namespace zarrctl {
namespace {

int run_consolidate(const Arguments& arguments, Output& /*out*/) {
  const auto hierarchy = open_hierarchy(arguments, Mode::update);
  consolidate_committed(hierarchy, node_path(*hierarchy, arguments.node));
  hierarchy->flush();  // A zip is written only now.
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
