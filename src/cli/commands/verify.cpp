// zarrctl verify: names what is damaged.
#include <algorithm>

#include "cli/commands/inspection.h"
#include "cli/failure.h"

namespace zarrctl {
namespace {

double count_severity(const ReportRows& rows, const char* severity) {
  return static_cast<double>(std::count_if(
      rows.begin(), rows.end(), [&](const ReportRow& row) { return row.text("severity") == severity; }));
}

void print_findings(const ReportRows& rows, Output& out) {
  double arrays = 0;
  double chunks = 0;
  double bytes = 0;
  for (const ReportRow& row : rows) {
    if (row.text("kind") == "checked") {
      ++arrays;
      chunks += row.real("chunks");
      bytes += row.real("bytes");
      continue;
    }
    const std::string key = row.text("key");
    out << row.text(row.text("severity") == "note" ? "kind" : "severity") << ": " << (key.empty() ? "/" : key)
        << ": " << row.text("cause") << '\n';
  }
  const double errors = count_severity(rows, "error");
  const double warnings = count_severity(rows, "warning");
  out << "checked " << count_text(arrays, "array") << ", " << count_text(chunks, "stored chunk") << ", "
      << size_text(bytes) << ": " << (errors > 0 ? count_text(errors, "error") : "sound")
      << (warnings > 0 ? ", " + count_text(warnings, "warning") : "") << '\n';
}

int run_verify(const Arguments& arguments, Output& out) {
  Store store = open_store(arguments, arguments.has("clean") ? "r+" : "r");
  const Inspection inspection = describe_inspection(store.get(), arguments.node, arguments, {});
  if (arguments.has("clean")) check(zarr_inspection_set(inspection.get(), "clean", "true"));
  const ReportRows rows = run_inspection(inspection, "verify", zarr_inspection_verify);
  check(zarr_store_close(store.release()));
  arguments.has("json") ? print_json_report(rows, out) : print_findings(rows, out);
  const bool fails =
      count_severity(rows, "error") > 0 || (arguments.has("strict") && count_severity(rows, "warning") > 0);
  return fails ? exit_failure : 0;
}

}  // namespace

Command verify_command() {
  return {
      "verify",
      "Decode every stored chunk, and name each damaged key",
      "Damage, an unfinished copy, and consolidated metadata that gives wrong values are errors, and the\n"
      "exit status is then 1. Leftovers of killed writers, consolidated metadata that lags behind, and what\n"
      "would stop xarray are warnings.",
      {{"clean", nullptr, "remove the leftovers of killed writers"},
       {"strict", nullptr, "exit with 1 for warnings too"},
       json_report_option},
      {"verify climate.zarr", "verify climate.zarr temperature --clean"},
      run_verify};
}

}  // namespace zarrctl
