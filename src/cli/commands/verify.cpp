// zarrctl verify: names what is damaged.
#include "cli/commands/inspection.h"
#include "index/box.h"

namespace zarrctl {
namespace {

double count_severity(const Report& report, const char* severity) {
  return static_cast<double>(std::count_if(report.begin(), report.end(), [&](const ReportRow& row) {
    return text_of(row, "severity") == severity;
  }));
}

void print_findings(const Report& report, bool is_netcdf, Output& out) {
  double arrays = 0;
  double chunks = 0;
  double bytes = 0;
  std::vector<std::string> without_checksum;
  for (const ReportRow& row : report) {
    const std::string key = text_of(row, "key").empty() ? "/" : text_of(row, "key");
    if (text_of(row, "kind") == "checked") {
      ++arrays;
      chunks += number_of(row, "chunks");
      bytes += number_of(row, "bytes");
      if (number_of(row, "without_checksum") > 0) without_checksum.push_back(key);
      continue;
    }
    out << text_of(row, text_of(row, "severity") == "note" ? "kind" : "severity") << ": " << key << ": "
        << text_of(row, "cause") << '\n';
  }
  const double errors = count_severity(report, "error");
  const double warnings = count_severity(report, "warning");
  const std::string stored =
      concat(", ", count_text(chunks, "stored chunk"), ", ", size_text(capped(bytes)),
             without_checksum.empty() ? "" : " (no checksum in " + join(without_checksum, ", ") + ")");
  out << "checked " << count_text(arrays, "array") << (is_netcdf ? "" : stored) << ": "
      << (errors > 0 ? count_text(errors, "error") : "sound")
      << (warnings > 0 ? ", " + count_text(warnings, "warning") : "") << '\n';
}

int run_verify(const Arguments& arguments, Output& out) {
  const bool cleans = arguments.has("clean");
  const auto hierarchy = open_hierarchy(arguments, cleans ? Mode::update : Mode::read);
  Inspection inspection = describe_inspection(hierarchy, arguments.node, arguments);
  inspection.clean = cleans;
  Report report = run_inspection(inspection, "verify", &core::run_verify);
  hierarchy->flush();
  const bool is_netcdf = hierarchy->store().traits().is_stand_in;
  if (arguments.has("json")) {
    // Those rows count chunks that the files do not have.
    std::erase_if(report,
                  [&](const ReportRow& row) { return is_netcdf && text_of(row, "kind") == "checked"; });
    print_json_report(report, out);
  } else {
    print_findings(report, is_netcdf, out);
  }
  const bool fails = count_severity(report, "error") > 0 ||
                     (arguments.has("strict") && count_severity(report, "warning") > 0);
  return fails ? exit_failure : 0;
}

}  // namespace

Command verify_command() {
  return {"verify",
          "Decode every stored chunk, and name each damaged key",
          "Damage, an unfinished copy or move, absent bounds or coordinates, and consolidated metadata that\n"
          "gives wrong values are errors, and the exit status is then 1. Leftovers of killed writers, other\n"
          "dangling references, consolidated metadata that lags behind, and what would stop xarray are\n"
          "warnings. The last line names the arrays with chunks that have no checksum.",
          {{"clean", nullptr, "remove the leftovers of killed writers"},
           {"strict", nullptr, "exit with 1 for warnings too"},
           json_report_option},
          {"verify climate.zarr", "verify climate.zarr temperature --clean"},
          run_verify};
}

}  // namespace zarrctl
