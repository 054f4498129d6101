#include "netcdf/jobs/years.h"

#include <set>

#include "cf/encoding.h"
#include "tree/read.h"

namespace zarr::core::netcdf {
namespace {

using YearStretches = std::map<int32_t, Stretch>;

void refuse_years(const CopiedNode& node, const std::string& cause) {
  node.source->with_error_context(
      [&] { throw Error(Kind::unsupported, cause, ", so it cannot be split by year"); });
}

bool holds_times(const CopiedNode& node) {
  if (!node.array) return false;
  const ArrayMetadata& array = node.array->layout->metadata;
  return (array.type.is_integer() || array.type.is_real() || array.type.is_time()) &&
         TimeCode::describes(array.type, node.record.attributes);
}

// Of a scalar, or of an array with one axis.
YearStretches years_along(const CopiedNode& node) {
  const ArraySnapshot& source = node.source.value();
  const ArrayMetadata& stored = source.layout->metadata;
  const Box box{node.array->offset, node.array->layout->metadata.shape};
  std::vector<Byte> elements(byte_count(box.count, stored.type.size));
  BufferDestination destination(std::nullopt, elements);
  const auto bound = destination.bind(stored.type, Query::box(box.start, box.count), source.layout->bounds());
  source.io->read(source, bound.selection, bound.memory, {});

  YearStretches years;
  source.with_error_context([&] {
    const TimeCode code = TimeCode::of(stored.type, node.record.attributes);
    int64_t position = box.start.empty() ? 0 : box.start[0];
    for (const Number& time : Encoding::of(stored, node.record.attributes, {}).decode(elements)) {
      if (time.is_nan()) refuse_years(node, concat("its value at position ", position, " is missing"));
      const int32_t year = code.date(time).year;
      Stretch& stretch = years.try_emplace(year, Stretch{position, position}).first->second;
      if (stretch.stop != position)
        refuse_years(node, concat("it returns to ", year, " at position ", position));
      stretch.stop = ++position;
    }
  });
  return years;
}

// The coordinates of dimensions. Only without one do other times count, as in WRF's output, and last a
// scalar.
std::vector<const CopiedNode*> time_coordinates(const std::vector<CopiedNode>& nodes) {
  std::set<std::string, std::less<>> listed;
  for (const CopiedNode& node : nodes) {
    for (const Reference& reference : references_in(node.record.attributes)) {
      if (reference.attribute == "coordinates") listed.emplace(name_of(reference.name));
    }
  }
  std::array<std::vector<const CopiedNode*>, 4> by_merit;
  for (const CopiedNode& node : nodes) {
    if (!holds_times(node)) continue;
    const std::vector<std::string>& names = node.array->layout->metadata.dimension_names;
    const bool is_listed = listed.contains(name_of(node.name));
    const bool is_the_time =
        name_of(node.name) == "time" || node.record.attributes.get("standard_name") == "time";
    if (is_index_coordinate(node)) {
      by_merit[0].push_back(&node);
    } else if (names.size() == 1 && !names[0].empty() && (is_listed || is_the_time)) {
      by_merit[is_the_time ? 1 : 2].push_back(&node);
    } else if (names.empty() && is_the_time) {
      by_merit[3].push_back(&node);
    }
  }
  for (const auto& times : by_merit) {
    if (!times.empty()) return times;
  }
  return {};
}

}  // namespace

bool is_index_coordinate(const CopiedNode& node) {
  if (!node.array) return false;
  const std::vector<std::string>& names = node.array->layout->metadata.dimension_names;
  return names.size() == 1 && !names[0].empty() && names[0] == name_of(node.name);
}

Years find_years(const std::vector<CopiedNode>& nodes) {
  Years years;
  std::map<std::string, YearStretches> dimensions;  // "" for a scalar
  for (const CopiedNode* time : time_coordinates(nodes)) {
    const std::vector<std::string>& names = time->array->layout->metadata.dimension_names;
    const YearStretches own = years_along(*time);
    const YearStretches& known = dimensions.try_emplace(names.empty() ? "" : names[0], own).first->second;
    const auto is_same = [](const auto& a, const auto& b) {
      return a.first == b.first && a.second.start == b.second.start && a.second.stop == b.second.stop;
    };
    if (!std::equal(own.begin(), own.end(), known.begin(), known.end(), is_same))
      refuse_years(
          *time, "another time has a dimension of the same name, and only a split by variable can part them");
    for (const auto& year : own) years[year.first];
  }
  dimensions.erase("");
  for (const CopiedNode& node : nodes) {
    if (!node.array) continue;
    const std::vector<std::string>& names = node.array->layout->metadata.dimension_names;
    if (std::count_if(names.begin(), names.end(),
                      [&](const auto& name) { return dimensions.contains(name); }) > 1)
      refuse_years(node, "it has two dimensions of time");
  }
  for (auto& [year, stretches] : years) {
    for (const auto& [dimension, own] : dimensions)
      stretches[dimension] = own.contains(year) ? own.at(year) : Stretch{0, 0};
  }
  return years;
}

}  // namespace zarr::core::netcdf
