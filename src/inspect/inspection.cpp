#include "inspect/inspection.h"

#include <cmath>

#include "base/option_values.h"
#include "codec/codec_text.h"

namespace zarr::core {
namespace {

double parse_tolerance(std::string_view value) {
  const auto number = parse_number<double>(value);
  if (!number || !std::isfinite(*number) || *number < 0) refuse_value(value, "a number of at least 0");
  return *number;
}

size_t parse_positive_size(std::string_view value) {
  const size_t size = parse_size(value);
  if (size == 0) refuse_value(value, "a size above 0");
  return size;
}

void add_tried_codec(Inspection& inspection, std::string_view text) {
  parse_codec_text(text);
  inspection.codecs.emplace_back(text);
}

constexpr JobSetting<Inspection> inspection_settings[] = {
    {"clean", [](Inspection& i, std::string_view v) { i.clean = parse_flag(v); }},
    {"select", [](Inspection& i, std::string_view v) { add_typed_labels(i.select, v); }},
    {"atol", [](Inspection& i, std::string_view v) { i.tolerance.absolute = parse_tolerance(v); }},
    {"rtol", [](Inspection& i, std::string_view v) { i.tolerance.relative = parse_tolerance(v); }},
    {"values", [](Inspection& i, std::string_view v) { i.compares_values = parse_flag(v); }},
    {"metadata", [](Inspection& i, std::string_view v) { i.compares_metadata = parse_flag(v); }},
    {"encoding", [](Inspection& i, std::string_view v) { i.compares_encoding = parse_flag(v); }},
    {"ignore_attribute", [](Inspection& i, std::string_view v) { i.ignored_attributes.emplace(v); }},
    {"max_memory", [](Inspection& i, std::string_view v) { i.max_memory = parse_positive_size(v); }},
    {"temporary", [](Inspection& i, std::string_view v) { i.temporary = v; }},
    {"raw", [](Inspection& i, std::string_view v) { i.raw = parse_flag(v); }},
    {"codec", add_tried_codec},
    {"keep_bits", set_precision_of<Precision::Measure::keep_bits>},
    {"absolute_error", set_precision_of<Precision::Measure::absolute_error>},
    {"relative_error", set_precision_of<Precision::Measure::relative_error>},
    {"sample", [](Inspection& i, std::string_view v) { i.sample_bytes = parse_positive_size(v); }},
    {"bandwidth", [](Inspection& i, std::string_view v) { i.bandwidth = parse_positive_size(v); }},
};

}  // namespace

void Inspection::set(std::string_view key, std::string_view value) {
  apply_setting<Inspection>(inspection_settings, *this, key, value);
}

Report run_metered(const Progress& progress, FunctionRef<Report(Meter&)> job) {
  // What the callback threw. It is no Error, so that no job takes it for damage and goes on.
  struct Stopped {
    std::exception_ptr cause;
  };
  const auto report_or_stop = [&](int64_t done, int64_t total) {
    try {
      progress(done, total);
    } catch (...) {
      throw Stopped{std::current_exception()};
    }
  };
  try {
    Meter meter(progress ? report_or_stop : Progress());
    meter.add(0);
    Report report = job(meter);
    meter.finish();
    return report;
  } catch (const Stopped& stopped) {
    std::rethrow_exception(stopped.cause);
  }
}

std::vector<std::string> nodes_from(Hierarchy& hierarchy, const std::string& path) {
  const NodeRecord record = hierarchy.catalog().require(path);
  std::vector<std::string> paths{""};
  if (record.kind == NodeKind::array) return paths;
  for (const std::string& below : hierarchy.catalog_for_listing().descendants(path))
    paths.emplace_back(relative_to(below, path));
  return paths;
}

std::unique_ptr<Array> array_at(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path) {
  auto record = hierarchy->catalog().find_declared(path);
  if (!record || record->kind != NodeKind::array) return nullptr;
  return std::make_unique<Array>(hierarchy, path, std::move(*record), Follow::all);
}

std::optional<Error> failure_of(FunctionRef<void()> body) {
  try {
    body();
    return std::nullopt;
  } catch (const Error& error) {
    const Kind kind = error.kind();
    if (kind == Kind::invalid_argument || kind >= Kind::no_memory) throw;
    return error;
  }
}

}  // namespace zarr::core
