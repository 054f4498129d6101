// The jobs that read a whole array or hierarchy, and what the caller asks of them.
#pragma once

#include <set>

#include "codec/precision.h"
#include "dataset/label_search.h"
#include "inspect/report.h"
#include "tree/array.h"
#include "tree/hierarchy.h"

namespace zarr::core {

// Two numbers are alike if they are no further apart than absolute + relative * |second|.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

// include/zarr/inspection.h describes the settings, and the rows of each report.
struct Inspection {
  std::shared_ptr<Hierarchy> hierarchy = {};
  std::string path = {};
  Progress progress = {};

  bool clean = false;

  TypedLabels select = {};

  Tolerance tolerance = {};
  bool compares_values = true;
  bool compares_metadata = true;
  bool compares_encoding = false;
  std::set<std::string, std::less<>> ignored_attributes = {};
  std::optional<size_t> max_memory = {};
  std::string temporary = {};

  bool raw = false;

  std::vector<std::string> codecs = {};
  std::optional<Precision> precision = {};
  size_t sample_bytes = size_t{16} << 20;
  size_t bandwidth = size_t{20} << 20;

  // Throws Kind::invalid_argument for an unknown key or a bad value.
  void set(std::string_view key, std::string_view value);
};

Report run_verify(const Inspection& inspection);
Report run_diff(const Inspection& inspection, const std::shared_ptr<Hierarchy>& other,
                const std::string& other_path);
Report run_stats(const Inspection& inspection);
Report run_tune(const Inspection& inspection);

// Runs job(a meter) between a first and a last report. Other threads may do all the work in between.
Report run_metered(const Progress& progress, FunctionRef<Report(Meter&)> job);

// The node at `path` and all below it, by their paths from it, each before its members. Throws if it is
// absent.
std::vector<std::string> nodes_from(Hierarchy& hierarchy, const std::string& path);

// Null for a group.
std::unique_ptr<Array> array_at(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path);

// Runs `body`, and returns its error if that is the data's fault or the store's, so that a job can go on.
std::optional<Error> failure_of(FunctionRef<void()> body);

}  // namespace zarr::core
