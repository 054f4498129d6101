// Runs an inspection, and reads its report.
#include "cli/commands/inspection.h"

#include <cmath>

#include "cli/escape.h"
#include "cli/progress.h"

namespace zarrctl {

Inspection describe_inspection(const std::shared_ptr<Hierarchy>& hierarchy, std::string_view node,
                               const Arguments& arguments, const Words& settings) {
  Inspection inspection{hierarchy, node_path(*hierarchy, node)};
  for (const std::string& option : settings) {
    std::string key = option;
    std::replace(key.begin(), key.end(), '-', '_');
    for (const std::string& value : arguments.all(option)) inspection.set(key, value);
  }
  return inspection;
}

Report run_inspection(Inspection inspection, const char* label, FunctionRef<Report(const Inspection&)> job) {
  ProgressBar bar(label);
  inspection.progress = bar.progress();
  return job(inspection);
}

std::string text_of(const ReportRow& row, const char* field, const char* absent) {
  const auto* entry = row.find(field);
  return entry != nullptr ? printable(entry->text) : absent;
}

double number_of(const ReportRow& row, const char* field) {
  const auto* entry = row.find(field);
  if (entry == nullptr || std::holds_alternative<std::monostate>(entry->number)) return std::nan("");
  const auto* integer = std::get_if<int64_t>(&entry->number);
  return integer != nullptr ? static_cast<double>(*integer) : std::get<double>(entry->number);
}

void print_json_report(const Report& report, Output& out) {
  Words rows;
  for (const ReportRow& row : report) {
    Json members;
    for (const auto& entry : row.entries()) {
      // Strict JSON has no number for NaN or infinity.
      const bool is_number = std::isfinite(number_of(row, entry.name));
      members.set(entry.name, is_number ? Json(Json::Number{entry.text}) : Json(entry.text));
    }
    rows.push_back(printable_json(members));
  }
  out << '[' << join(rows, ",\n ") << "]\n";
}

}  // namespace zarrctl
