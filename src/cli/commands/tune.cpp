// zarrctl tune: size against speed and error, for codecs on the user's own chunks.
#include "cli/commands/inspection.h"
#include "index/box.h"

namespace zarrctl {
namespace {

std::string size_of(const ReportRow& row, const char* field) {
  return size_text(capped(number_of(row, field)));
}

std::string error_of(const ReportRow& row, const char* field) {
  return chars_of(number_of(row, field), std::chars_format::general, 3);
}

// `rounding` is the option that asks a copy for the precision, if one was given.
void print_trials(const Report& report, const std::string& rounding, Output& out) {
  std::vector<Words> table{{"size", "ratio", "write", "read", "abs. error", "rel. error", "codec"}};
  std::string advice;
  for (const ReportRow& row : report) {
    const bool is_current = number_of(row, "current") != 0;
    const bool is_rounded = number_of(row, "rounded") != 0;
    table.push_back({size_of(row, "bytes"), fixed_text(number_of(row, "ratio"), 2),
                     size_of(row, "write_speed") + "/s", size_of(row, "read_speed") + "/s",
                     error_of(row, "absolute_error"), error_of(row, "relative_error"),
                     text_of(row, "codec", "each array's own") + (is_current ? " (current)" : "") +
                         (is_rounded                     ? " (rounded)"
                          : number_of(row, "lossy") != 0 ? " (lossy)"
                                                         : "")});
    if (number_of(row, "recommended") != 0)
      advice = is_current
                   ? "keep the current codec"
                   : "zarrctl copy SRC DST --codec " + text_of(row, "codec") + (is_rounded ? rounding : "");
  }
  out << columns(table)
      << "\nSizes and largest errors come from a sample, and speeds are for one core.\nRecommended: "
      << advice << '\n';
}

int run_tune(const Arguments& arguments, Output& out) {
  const Inspection inspection =
      describe_inspection(open_hierarchy(arguments), arguments.node, arguments,
                          {"codec", "keep-bits", "absolute-error", "relative-error", "sample", "bandwidth"});
  const Report report = run_inspection(inspection, "tune", &core::run_tune);
  if (arguments.has("json")) {
    print_json_report(report, out);
  } else {
    std::string rounding;
    for (const char* option : {"keep-bits", "absolute-error", "relative-error"}) {
      if (const auto value = arguments.value(option)) rounding = concat(" --", option, ' ', *value);
    }
    print_trials(report, rounding, out);
  }
  return 0;
}

}  // namespace

Command tune_command() {
  return {
      "tune",
      "Try codecs on a sample of the chunks, and show size, speed and error",
      "Recommends the codec that is the quickest to write and read back, counting the time that the store\n"
      "takes to move the bytes. It loses nothing, or only what an option allows. Nothing is changed.",
      {{"codec", "CODEC", "try this, as copy takes it, and not the usual ones; may be repeated"},
       {"keep-bits", "N", "first round reals to N bits of mantissa, as copy does"},
       {"absolute-error", "E", "first round reals so that none is off by more than E"},
       {"relative-error", "E", "first round reals so that none is off by more than E times itself"},
       {"sample", "SIZE", "how many bytes of values to try; default 16M"},
       {"bandwidth", "SIZE", "what the store moves in a second for each core; default 20M"},
       json_report_option},
      {"tune climate.zarr", "tune climate.zarr temperature --absolute-error 0.01",
       "tune climate.zarr temperature --codec zstd:5 --codec bitround:10+blosc"},
      run_tune};
}

}  // namespace zarrctl
