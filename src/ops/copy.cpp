#include "ops/copy.h"

namespace zarr::core {

std::string describe_copy(const CopyRequest&) { throw Error(Kind::unsupported, "copying is not built yet"); }

void run_copy(const CopyRequest& request) { describe_copy(request); }

}  // namespace zarr::core
