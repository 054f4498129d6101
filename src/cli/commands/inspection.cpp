// Runs an inspection, and reads its report.
#include "cli/commands/inspection.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "cli/escape.h"
#include "cli/progress.h"

namespace zarrctl {

std::string ReportRow::text(const char* field, const char* absent) const {
  return has(field) ? printable(zarr_report_text(report_.get(), row_, field)) : absent;
}

std::string ReportRow::json() const {
  Words members;
  for (const std::string& field : take(get<zarr_names*>(zarr_report_fields, report_.get(), row_))) {
    const char* value = zarr_report_text(report_.get(), row_, field.c_str());
    double number = 0;
    const bool is_number =
        zarr_report_real(report_.get(), row_, field.c_str(), &number) == ZARR_OK && std::isfinite(number);
    members.push_back(json_string(field) + ": " + (is_number ? value : json_string(value)));
  }
  return '{' + join(members) + '}';
}

Inspection describe_inspection(zarr_store* store, const std::string& node, const Arguments& arguments,
                               const Words& settings) {
  Inspection inspection(get<zarr_inspection*>(zarr_inspection_new, store, node.c_str()));
  for (const std::string& option : settings) {
    std::string key = option;
    std::replace(key.begin(), key.end(), '-', '_');
    for (const std::string& value : arguments.all(option))
      check(zarr_inspection_set(inspection.get(), key.c_str(), value.c_str()));
  }
  return inspection;
}

ReportRows run_inspection(const Inspection& inspection, const char* label,
                          const std::function<zarr_status(const zarr_inspection*, zarr_report**)>& job) {
  ProgressBar bar(label);
  check(zarr_inspection_set_progress(inspection.get(), ProgressBar::report, &bar, nullptr));
  const std::shared_ptr<zarr_report> report(get<zarr_report*>(job, inspection.get()), zarr_report_free);
  ReportRows rows;
  for (size_t row = 0; row < zarr_report_count(report.get()); ++row) rows.emplace_back(report, row);
  return rows;
}

void print_json_report(const ReportRows& rows, Output& out) {
  out << '[';
  for (size_t row = 0; row < rows.size(); ++row) out << (row == 0 ? "" : ",\n ") << rows[row].json();
  out << "]\n";
}

std::string significant_text(double value, int digits) {
  char text[32];
  return {text, std::to_chars(text, text + sizeof text, value, std::chars_format::general, digits).ptr};
}

std::string count_text(double count, const std::string& noun) {
  return fixed_text(count, 0) + ' ' + noun + (count == 1 ? "" : "s");
}

}  // namespace zarrctl
