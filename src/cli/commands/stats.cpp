// zarrctl stats: the minimum, maximum, mean and missing count.
#include "cli/commands/inspection.h"
#include "cli/escape.h"
#include "cli/slice.h"

namespace zarrctl {
namespace {

// Unpacking leaves a tail of rounding, which is cut off.
std::string extreme_text(const ReportRow& row, const char* field) {
  const std::string exact = text_of(row, field, "-");
  const bool has_tail = exact.size() > 14 && exact.find('.') != std::string::npos;
  return has_tail ? significant_text(number_of(row, field), 12) : exact;
}

Words statistics_cells(const ReportRow& row, const std::string& name) {
  const std::string count = text_of(row, "count");
  const std::string missing = text_of(row, "missing", "-");
  if (row.find("mean_date") != nullptr)
    return {name,
            count,
            missing,
            text_of(row, "minimum_date"),
            text_of(row, "maximum_date"),
            text_of(row, "mean_date"),
            "date"};
  const std::string mean = row.find("mean") != nullptr ? significant_text(number_of(row, "mean"), 9) : "-";
  return {name,
          count,
          missing,
          extreme_text(row, "minimum"),
          extreme_text(row, "maximum"),
          mean,
          text_of(row, "units", "-")};
}

int run_stats(const Arguments& arguments, Output& out) {
  Inspection inspection = describe_inspection(open_hierarchy(arguments), arguments.node, arguments);
  inspection.select = selected_labels(arguments);
  inspection.raw = arguments.has("raw");
  const Report report = run_inspection(inspection, "stats", &core::run_stats);

  std::vector<Words> table{{"array", "count", "missing", "minimum", "maximum", "mean", "units"}};
  int status = 0;
  for (const ReportRow& row : report) {
    if (row.find("error") != nullptr) {
      print_error(text_of(row, "error"));
      status = exit_failure;
      continue;
    }
    const std::string own_name = inspection.path.empty() ? "/" : printable(inspection.path);
    table.push_back(statistics_cells(row, text_of(row, "path").empty() ? own_name : text_of(row, "path")));
  }
  if (arguments.has("json")) {
    print_json_report(report, out);
  } else {
    out << columns(table);
  }
  return status;
}

}  // namespace

Command stats_command() {
  return {"stats",
          "Give the minimum, maximum, mean and missing count of each array",
          "Values are taken as xarray shows them: unpacked, without the missing ones, and times as dates.",
          {select_option,
           {"raw", nullptr, "take the numbers as they are stored; only NaN is missing"},
           json_report_option},
          {"stats climate.zarr", "stats climate.zarr temperature --select time=2021-07,lat=30S..30N --json"},
          run_stats};
}

}  // namespace zarrctl
