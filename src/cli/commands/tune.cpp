// zarrctl tune: size against speed, for codecs on the user's own chunks.
#include "cli/commands/inspection.h"

namespace zarrctl {
namespace {

void print_trials(const ReportRows& rows, Output& out) {
  std::vector<Words> table{{"size", "ratio", "write", "read", "codec"}};
  std::string advice;
  for (const ReportRow& row : rows) {
    const bool is_current = row.real("current") != 0;
    table.push_back({size_text(row.real("bytes")), fixed_text(row.real("ratio"), 2),
                     size_text(row.real("write_speed")) + "/s", size_text(row.real("read_speed")) + "/s",
                     row.text("codec", "each array's own") + (is_current ? " (current)" : "") +
                         (row.real("lossy") != 0 ? " (lossy)" : "")});
    if (row.real("recommended") != 0)
      advice = is_current ? "keep the current codec" : "zarrctl copy SRC DST --codec " + row.text("codec");
  }
  out << columns(table)
      << "\nSizes are estimated from a sample, and speeds are for one core.\nRecommended: " << advice << '\n';
}

int run_tune(const Arguments& arguments, Output& out) {
  const Store store = open_store(arguments);
  const Inspection inspection =
      describe_inspection(store.get(), arguments.node, arguments, {"codec", "sample", "bandwidth"});
  const ReportRows rows = run_inspection(inspection, "tune", zarr_inspection_tune);
  arguments.has("json") ? print_json_report(rows, out) : print_trials(rows, out);
  return 0;
}

}  // namespace

Command tune_command() {
  return {"tune",
          "Try codecs on a sample of the chunks, and show size against speed",
          "Recommends the codec that loses nothing and is the quickest to write and read back, counting the\n"
          "time that the store takes to move the bytes. Nothing is changed.",
          {{"codec", "CODEC", "try this, as copy takes it, and not the usual ones; may be repeated"},
           {"sample", "SIZE", "how many bytes of values to try; default 16M"},
           {"bandwidth", "SIZE", "what the store moves in a second for each core; default 20M"},
           json_report_option},
          {"tune climate.zarr", "tune climate.zarr temperature --codec zstd:5 --codec bitround:10+blosc"},
          run_tune};
}

}  // namespace zarrctl
