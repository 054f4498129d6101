#include "ops/inspection.h"

namespace zarr::core {

void Inspection::set(std::string_view key, std::string_view) {
  throw Error(Kind::invalid_argument, "unknown setting ", quote(key));
}

Report run_verify(const Inspection&) { throw Error(Kind::unsupported, "inspecting is not built yet"); }
Report run_diff(const Inspection& inspection, const std::shared_ptr<Hierarchy>&, const std::string&) {
  return run_verify(inspection);
}
Report run_stats(const Inspection& inspection) { return run_verify(inspection); }
Report run_tune(const Inspection& inspection) { return run_verify(inspection); }

}  // namespace zarr::core
