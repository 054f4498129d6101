// zarrctl diff: compares values and metadata.
#include "cli/commands/inspection.h"
#include "cli/slice.h"

namespace zarrctl {
namespace {

// Long texts are shown from near where they part.
std::string sides_text(const ReportRow& row, const char* first_field = "first",
                       const char* second_field = "second") {
  constexpr size_t most = 60;
  std::string sides[] = {text_of(row, first_field, "absent"), text_of(row, second_field, "absent")};
  const auto common = static_cast<size_t>(
      std::mismatch(sides[0].begin(), sides[0].end(), sides[1].begin(), sides[1].end()).first -
      sides[0].begin());
  for (std::string& side : sides) {
    const auto letter_start = [&](size_t at) {
      while (at > 0 && at < side.size() && (side[at] & 0xc0) == 0x80) --at;
      return at;
    };
    const size_t begin = letter_start(common > 2 * most ? common - most / 3 : 0);
    const size_t end = letter_start(common + most);
    side = (begin > 0 ? "..." : "") + side.substr(begin, end - begin) + (end < side.size() ? "..." : "");
  }
  return sides[0] + " in A, " + sides[1] + " in B";
}

std::string difference_text(const ReportRow& row) {
  const std::string kind = text_of(row, "kind");
  if (kind == "error") return "cannot be compared: " + text_of(row, "error");
  if (kind == "node") return sides_text(row);
  if (kind == "attribute") return "attribute " + text_of(row, "name") + ": " + sides_text(row);
  if (kind == "metadata") return text_of(row, "name") + ": " + sides_text(row);
  std::string text = text_of(row, "count") + " of " + count_text(number_of(row, "compared"), "value") +
                     (number_of(row, "count") == 1 ? " differs" : " differ");
  if (row.find("largest") != nullptr) text += ", by up to " + significant_text(number_of(row, "largest"));
  text += "\n  first at [" + text_of(row, "index") + "]: " + sides_text(row);
  if (row.find("largest") != nullptr && text_of(row, "largest_index") != text_of(row, "index"))
    text += "\n  most at [" + text_of(row, "largest_index") +
            "]: " + sides_text(row, "largest_first", "largest_second");
  return text;
}

int run_diff(const Arguments& arguments, Output& out) {
  const Words& operands = arguments.operands;
  const bool only_values = arguments.has("values-only");
  const bool only_metadata = arguments.has("metadata-only");
  if (only_values && only_metadata)
    throw usage_error("--values-only and --metadata-only leave nothing to compare");
  const std::string first_node = operands.size() > 2 ? operands[2] : "";
  const std::string second_node = operands.size() > 3 ? operands[3] : first_node;

  Inspection inspection =
      describe_inspection(open_hierarchy(arguments), first_node, arguments,
                          {"atol", "rtol", "ignore-attribute", "max-memory", "temporary"});
  inspection.select = selected_labels(arguments);
  inspection.compares_values = !only_metadata;
  inspection.compares_metadata = !only_values;
  inspection.compares_encoding = arguments.has("encoding");
  const auto second = open_hierarchy(arguments, Mode::read, Side::target);
  const Report report = run_inspection(inspection, "diff", [&](const Inspection& asked) {
    return core::run_diff(asked, second, node_path(*second, second_node));
  });

  if (arguments.has("json")) print_json_report(report, out);
  int status = 0;
  for (const ReportRow& row : report) {
    if (text_of(row, "kind") == "equal") continue;
    status = exit_failure;
    const std::string path = text_of(row, "path");
    if (!arguments.has("json")) out << (path.empty() ? "" : path + ": ") << difference_text(row) << '\n';
  }
  return status;
}

}  // namespace

Command diff_command() {
  return {
      "diff",
      "Compare the values and metadata of two stores",
      "Prints nothing if they are equal. Otherwise it says where and by how much they differ, and the exit\n"
      "status is 1. NaN is equal to NaN. Other chunks, codecs or another format are no difference. NODE is\n"
      "compared with NODE_B, which is by default the same path.",
      {select_option,
       {"atol", "NUMBER", "numbers that are no further apart are alike"},
       {"rtol", "NUMBER", "likewise, as a share of the number in B; the two add up"},
       {"values-only", nullptr, "ignore attributes, types and dimension names"},
       {"metadata-only", nullptr, "read no values"},
       {"encoding", nullptr, "also compare formats, chunks, shards, codecs and fill values"},
       {"ignore-attribute", "KEY", "such as history; may be repeated"},
       {"max-memory", "SIZE", "default 256M"},
       {"temporary", "FOLDER", "for the copy that maps against series need; default TMPDIR"},
       {"source-option", "KEY=VALUE", "as --option, but only for A"},
       {"target-option", "KEY=VALUE", "as --option, but only for B"},
       json_report_option},
      {"diff climate.zarr series.zarr", "diff climate.zarr copy.zarr temperature --atol 0.01 --values-only"},
      run_diff,
      {"A B [NODE [NODE_B]]", 2, 4}};
}

}  // namespace zarrctl
