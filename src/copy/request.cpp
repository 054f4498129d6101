#include "copy/request.h"

#include "base/option_values.h"
#include "codec/codec_text.h"

namespace zarr::core {
namespace {

OnConflict parse_on_conflict(std::string_view value) {
  if (value == "fail") return OnConflict::fail;
  if (value == "replace") return OnConflict::replace;
  if (value == "skip") return OnConflict::skip;
  if (value == "update") return OnConflict::update;
  refuse_value(value, "fail, replace, skip or update");
}

FileSplit parse_split(std::string_view value) {
  FileSplit split;
  for (const std::string& item : parse_list(lower_case(value))) {
    const bool is_year = item == "year" || item == "years";
    if (!is_year && item != "variable" && item != "variables") refuse_value(value, "variable, year or both");
    (is_year ? split.by_year : split.by_variable) = true;
  }
  return split;
}

constexpr JobSetting<CopyRequest> copy_settings[] = {
    {"codec", [](CopyRequest& r, std::string_view v) { r.codecs = parse_codec_text(v); }},
    {"select", [](CopyRequest& r, std::string_view v) { add_typed_labels(r.select, v); }},
    {"keep_bits", set_precision_of<Precision::Measure::keep_bits>},
    {"absolute_error", set_precision_of<Precision::Measure::absolute_error>},
    {"relative_error", set_precision_of<Precision::Measure::relative_error>},
    {"format", [](CopyRequest& r, std::string_view v) { r.format = parse_format(v); }},
    {"split", [](CopyRequest& r, std::string_view v) { r.split = parse_split(v); }},
    {"keep_shards", [](CopyRequest& r, std::string_view v) { r.keep_shards = parse_flag(v); }},
    {"if_exists",
     [](CopyRequest& r, std::string_view v) { r.on_conflict = parse_on_conflict(lower_case(v)); }},
    {"append", [](CopyRequest& r, std::string_view v) { r.append = parse_flag(v); }},
    {"resume", [](CopyRequest& r, std::string_view v) { r.resume = parse_flag(v); }},
    {"max_memory", [](CopyRequest& r, std::string_view v) { r.max_memory = parse_size(v); }},
    {"temporary", [](CopyRequest& r, std::string_view v) { r.temporary = v; }},
    {"metadata_only", [](CopyRequest& r, std::string_view v) { r.metadata_only = parse_flag(v); }},
};

}  // namespace

void CopyRequest::set(std::string_view key, std::string_view value) {
  apply_setting<CopyRequest>(copy_settings, *this, key, value);
}

}  // namespace zarr::core
