// The minimum, maximum, mean and missing count of each array.
#include <cmath>

#include "cf/time_code.h"
#include "inspect/inspection.h"
#include "inspect/listed_array.h"
#include "inspect/selected_array.h"
#include "inspect/shown_values.h"
#include "inspect/summary.h"
#include "inspect/value_diff.h"
#include "metadata/element_json.h"

namespace zarr::core {
namespace {

struct SummarisedArray {
  std::optional<SelectedArray> part;
  std::optional<ListedArray> listed;
  VariableRole role;
  std::shared_ptr<const NodeRecord> record;
  std::optional<Error> failure;
};

NumberSummary summarise(const ListedArray& array, const Packing& packing, Meter& meter) {
  Mutex mutex;
  NumberSummary all;
  int64_t found = 0;
  array.for_each([&](const Shape& index, Team& team) {
    NumberSummary of_chunk;
    const auto add_tile = [&](OpenChunk& chunk, const Box& tile) {
      NumberSummary of_tile;
      chunk.read(chunk.inside_array(tile), [&](Bytes elements) { of_tile.add(elements, packing); });
      const std::lock_guard lock(mutex);
      of_chunk.merge(of_tile);
    };
    const auto start = [&](OpenChunk&) { of_chunk = NumberSummary(); };
    if (!array.scan_chunk(index, team, meter, start, add_tile)) return;
    const std::lock_guard lock(mutex);
    all.merge(of_chunk);
    ++found;
  });
  array.require_readable_absence(found);
  const long double absent = size_of_shape(array.snapshot.layout->metadata.shape) - all.count();
  if (absent > 0) all.add(array.snapshot.layout->fill.bytes(), packing, absent);
  if (absent > 0) array.snapshot.check_current();
  return all;
}

void add_dates(ReportRow& row, const DataType& type, const Json& attributes,
               std::span<const std::pair<const char*, Number>> times) {
  try {
    const TimeCode code = TimeCode::of(type, attributes);
    ReportRow dated = row;
    for (const auto& [field, time] : times) dated.text(field, print_date(code.date(time)));
    row = std::move(dated);
  } catch (const Error&) {
    return;  // the numbers still tell something
  }
}

void add_figures(ReportRow& row, const NumberSummary& summary, const Packing& packing,
                 const Json& attributes) {
  row.count("missing", summary.missing());
  if (!summary.range()) return;
  auto [least, most] = *summary.range();
  long double mean = summary.mean();
  Type shown = packing.stored.is_time()               ? Type::int64
               : packing.stored.code == Type::boolean ? Type::uint8
                                                      : packing.stored.code;
  if (packing.is_scaled()) {
    least = Number::of_real(least.real() * packing.scale + packing.offset);
    most = Number::of_real(most.real() * packing.scale + packing.offset);
    if (most < least) std::swap(least, most);
    mean = mean * packing.scale + packing.offset;
    shown = Type::float64;
  }
  const auto spelled = [&](const Number& number) {
    Byte element[sizeof(double)];
    number.store(shown, element);
    return element_text(element, shown);
  };
  row.real("minimum", least.real(), spelled(least)).real("maximum", most.real(), spelled(most));
  row.real("mean", std::isnan(mean) ? NAN : static_cast<double>(mean));
  if (!TimeCode::describes(packing.stored, attributes)) return;
  // A double cannot tell nanoseconds apart.
  const bool is_fine = std::abs(mean) > 0x1p52L && std::abs(mean) < 0x1p63L;
  const Number middle =
      is_fine ? Number::of_whole(std::llround(mean)) : Number::of_real(static_cast<double>(mean));
  const std::pair<const char*, Number> times[] = {
      {"minimum_date", least}, {"maximum_date", most}, {"mean_date", middle}};
  add_dates(row, packing.stored, attributes, times);
}

void add_statistics(ReportRow& row, const SummarisedArray& array, bool raw, Meter& meter) {
  const ArraySnapshot& snapshot = array.listed->snapshot;
  const ArrayMetadata& metadata = snapshot.layout->metadata;
  const Json attributes = with_inherited(array.record->attributes, array.role.bounded);
  row.text("type", metadata.type.name()).count("count", size_of_shape(metadata.shape));
  if (!metadata.type.is_numeric()) return;
  Packing packing{metadata.type};
  if (!raw) {
    packing = snapshot.with_error_context([&] {
      return encoding_as_shown({*array.record, snapshot.layout.get()}, array.role).packing;
    });
  } else if (metadata.type.is_time()) {
    packing.missing.push_back(*missing_element(Type::datetime));
  }
  add_figures(row, summarise(*array.listed, packing, meter), packing, raw ? Json() : attributes);
  const Json& units = attributes.get("units");
  if (!raw && units.is_string()) row.text("units", units.string());
}

void find_roles(std::vector<SummarisedArray>& arrays) {
  std::vector<NamedVariable> variables;
  for (const SummarisedArray& array : arrays) {
    if (!array.listed) continue;
    const ArraySnapshot& snapshot = array.listed->snapshot;
    variables.push_back({snapshot.path, array.record->attributes, snapshot.layout->metadata.dimension_names});
  }
  const auto roles = roles_among(variables);
  for (SummarisedArray& array : arrays) {
    if (array.listed) array.role = roles.at(array.listed->snapshot.path);
  }
}

}  // namespace

Report run_stats(const Inspection& inspection) {
  Hierarchy& hierarchy = *inspection.hierarchy;
  return run_metered(inspection.progress, [&](Meter& meter) {
    const std::vector<std::string> paths = nodes_from(hierarchy, inspection.path);
    const Cuts cuts = find_cuts_below(inspection.hierarchy, inspection.path, inspection.select);
    std::vector<SummarisedArray> arrays(paths.size());
    hierarchy.for_each_node(paths.size(), [&](size_t i) {
      arrays[i].failure = failure_of([&] {
        const auto array = array_at(inspection.hierarchy, join_key(inspection.path, paths[i]));
        if (!array) return;
        arrays[i].record = array->record();
        if (paths[i].empty() && !inspection.raw) arrays[i].role = role_in_group(*array);
        arrays[i].listed.emplace(arrays[i].part.emplace(*array, cuts).snapshot, meter);
      });
    });
    if (arrays.size() > 1) find_roles(arrays);
    for (const SummarisedArray& array : arrays) {
      if (array.listed && array.listed->snapshot.layout->metadata.type.is_numeric())
        meter.expect(array.listed->bytes);
    }

    Report report;
    for (size_t i = 0; i < paths.size(); ++i) {
      SummarisedArray& array = arrays[i];
      if (!array.listed && !array.failure) continue;
      ReportRow& row = report.emplace_back().text("path", paths[i]);
      if (array.listed)
        array.failure = failure_of([&] { add_statistics(row, array, inspection.raw, meter); });
      if (array.failure && paths[i].empty()) throw Error(*array.failure);
      if (array.failure) row.text("error", array.failure->what());
    }
    return report;
  });
}

}  // namespace zarr::core
