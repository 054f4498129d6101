// zarrctl stats: the minimum, maximum, mean and missing count.
#include "cli/commands/inspection.h"
#include "cli/escape.h"
#include "cli/failure.h"

namespace zarrctl {
namespace {

Words statistics_cells(const ReportRow& row, const std::string& name) {
  const bool dated = row.has("mean_date");
  const bool has_numbers = row.has("mean");
  // Unpacking leaves a tail of rounding.
  const auto extreme = [&](const char* field) {
    const std::string exact = row.text(field, "-");
    return exact.size() > 14 && exact.find('.') != std::string::npos ? significant_text(row.real(field), 12)
                                                                     : exact;
  };
  Words cells{name,
              row.text("count"),
              row.text("missing", "-"),
              dated ? row.text("minimum_date") : extreme("minimum"),
              dated ? row.text("maximum_date") : extreme("maximum"),
              dated         ? row.text("mean_date")
              : has_numbers ? significant_text(row.real("mean"), 9)
                            : "-"};
  cells.push_back(dated ? "date" : row.text("units", "-"));
  return cells;
}

int run_stats(const Arguments& arguments, Output& out) {
  const Store store = open_store(arguments);
  const Inspection inspection = describe_inspection(store.get(), arguments.node, arguments, {});
  if (arguments.has("raw")) check(zarr_inspection_set(inspection.get(), "raw", "true"));
  const ReportRows rows = run_inspection(inspection, "stats", zarr_inspection_stats);

  std::vector<Words> table{{"array", "count", "missing", "minimum", "maximum", "mean", "units"}};
  int status = 0;
  for (const ReportRow& row : rows) {
    if (row.has("error")) {
      print_error(row.text("error"));
      status = exit_failure;
      continue;
    }
    const std::string own_name = arguments.node.empty() ? "/" : printable(arguments.node);
    table.push_back(statistics_cells(row, row.text("path").empty() ? own_name : row.text("path")));
  }
  if (arguments.has("json")) {
    print_json_report(rows, out);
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
          {{"raw", nullptr, "take the numbers as they are stored; only NaN is missing"}, json_report_option},
          {"stats climate.zarr", "stats climate.zarr temperature --json"},
          run_stats};
}

}  // namespace zarrctl
