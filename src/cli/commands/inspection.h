// What verify, diff, stats and tune share: running an inspection, and reading its report.
#pragma once

#include <functional>

#include "cli/handles.h"

namespace zarrctl {

using Inspection = std::unique_ptr<zarr_inspection, Releaser<zarr_inspection_free>>;

class ReportRow {
 public:
  ReportRow(std::shared_ptr<const zarr_report> report, size_t row) : report_(std::move(report)), row_(row) {}

  bool has(const char* field) const { return zarr_report_text(report_.get(), row_, field) != nullptr; }
  // Safe to print.
  std::string text(const char* field, const char* absent = "") const;
  double real(const char* field) const { return get<double>(zarr_report_real, report_.get(), row_, field); }
  std::string json() const;

 private:
  std::shared_ptr<const zarr_report> report_;
  size_t row_;
};

using ReportRows = std::vector<ReportRow>;

constexpr Option json_report_option{"json", nullptr, "print the report as a JSON list"};

// Each of the options that are named in `settings` becomes the library's setting of that name.
Inspection describe_inspection(zarr_store* store, const std::string& node, const Arguments& arguments,
                               const Words& settings);

// Under a progress bar.
ReportRows run_inspection(const Inspection& inspection, const char* label,
                          const std::function<zarr_status(const zarr_inspection*, zarr_report**)>& job);

void print_json_report(const ReportRows& rows, Output& out);

std::string significant_text(double value, int digits = 6);

// "1 array", "2 arrays".
std::string count_text(double count, const std::string& noun);

}  // namespace zarrctl
