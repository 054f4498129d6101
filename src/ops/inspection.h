// The jobs that read a whole array or hierarchy, and what the caller asks of them.
#pragma once

#include "node/chunk_work.h"
#include "ops/report.h"

namespace zarr::core {

struct Inspection {
  std::shared_ptr<Hierarchy> hierarchy = {};
  std::string path = {};
  Progress progress = {};

  // Throws Kind::invalid_argument for an unknown key or a bad value.
  void set(std::string_view key, std::string_view value);
};

// include/zarr/inspection.h describes the rows.
Report run_verify(const Inspection& inspection);
Report run_diff(const Inspection& inspection, const std::shared_ptr<Hierarchy>& other,
                const std::string& other_path);
Report run_stats(const Inspection& inspection);
Report run_tune(const Inspection& inspection);

}  // namespace zarr::core
