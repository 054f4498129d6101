// zarrctl diff: compares values and metadata.
#include <algorithm>

#include "cli/commands/inspection.h"
#include "cli/failure.h"

namespace zarrctl {
namespace {

// Long texts are shown from near where they part.
std::string sides_text(const ReportRow& row, const char* first_field = "first",
                       const char* second_field = "second") {
  constexpr size_t most = 60;
  std::string sides[] = {row.text(first_field, "absent"), row.text(second_field, "absent")};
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
  const std::string kind = row.text("kind");
  if (kind == "error") return "cannot be compared: " + row.text("error");
  if (kind == "node") return sides_text(row);
  if (kind == "attribute") return "attribute " + row.text("name") + ": " + sides_text(row);
  if (kind == "metadata") return row.text("name") + ": " + sides_text(row);
  std::string text = row.text("count") + " of " + count_text(row.real("compared"), "value") +
                     (row.real("count") == 1 ? " differs" : " differ");
  if (row.has("largest")) text += ", by up to " + significant_text(row.real("largest"));
  text += "\n  first at [" + row.text("index") + "]: " + sides_text(row);
  if (row.has("largest") && row.text("largest_index") != row.text("index"))
    text += "\n  most at [" + row.text("largest_index") +
            "]: " + sides_text(row, "largest_first", "largest_second");
  return text;
}

int run_diff(const Arguments& arguments, Output& out) {
  const Words& operands = arguments.operands;
  const bool only_values = arguments.has("values-only");
  const bool only_metadata = arguments.has("metadata-only");
  if (only_values && only_metadata)
    throw UsageError("--values-only and --metadata-only leave nothing to compare");
  const std::string first_node = operands.size() > 2 ? operands[2] : "";
  const std::string second_node = operands.size() > 3 ? operands[3] : first_node;

  const Store first = open_store(arguments);
  const Inspection inspection = describe_inspection(
      first.get(), first_node, arguments, {"atol", "rtol", "ignore-attribute", "max-memory", "temporary"});
  if (only_values || only_metadata)
    check(zarr_inspection_set(inspection.get(), only_values ? "metadata" : "values", "false"));
  if (arguments.has("encoding")) check(zarr_inspection_set(inspection.get(), "encoding", "true"));
  Arguments of_second = arguments;
  of_second.store = operands[1];
  const Store second = open_store(of_second, "r", Side::target);
  const ReportRows rows =
      run_inspection(inspection, "diff", [&](const zarr_inspection* asked, zarr_report** report) {
        return zarr_inspection_diff(asked, second.get(), second_node.c_str(), report);
      });

  if (arguments.has("json")) print_json_report(rows, out);
  int status = 0;
  for (const ReportRow& row : rows) {
    if (row.text("kind") == "equal") continue;
    status = exit_failure;
    const std::string path = row.text("path");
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
      {{"atol", "NUMBER", "numbers that are no further apart are alike"},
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
