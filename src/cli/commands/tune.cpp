// zarrctl tune: size against speed, for codecs on the user's own chunks.
#include "cli/commands/inspection.h"
#include "index/box.h"

namespace zarrctl {
namespace {

std::string size_of(const ReportRow& row, const char* field) {
  return size_text(capped(number_of(row, field)));
}

void print_trials(const Report& report, Output& out) {
  std::vector<Words> table{{"size", "ratio", "write", "read", "codec"}};
  std::string advice;
  for (const ReportRow& row : report) {
    const bool is_current = number_of(row, "current") != 0;
    table.push_back({size_of(row, "bytes"), fixed_text(number_of(row, "ratio"), 2),
                     size_of(row, "write_speed") + "/s", size_of(row, "read_speed") + "/s",
                     text_of(row, "codec", "each array's own") + (is_current ? " (current)" : "") +
                         (number_of(row, "lossy") != 0 ? " (lossy)" : "")});
    if (number_of(row, "recommended") != 0)
      advice =
          is_current ? "keep the current codec" : "zarrctl copy SRC DST --codec " + text_of(row, "codec");
  }
  out << columns(table)
      << "\nSizes are estimated from a sample, and speeds are for one core.\nRecommended: " << advice << '\n';
}

int run_tune(const Arguments& arguments, Output& out) {
  const Inspection inspection = describe_inspection(open_hierarchy(arguments), arguments.node, arguments,
                                                    {"codec", "sample", "bandwidth"});
  const Report report = run_inspection(inspection, "tune", &core::run_tune);
  if (arguments.has("json")) {
    print_json_report(report, out);
  } else {
    print_trials(report, out);
  }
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
