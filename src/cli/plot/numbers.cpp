// core::Variable is for the members of a dataset. Any array can be plotted, so this uses its packing
// directly.
#include "cli/plot/numbers.h"

#include <cmath>

#include "cf/packing.h"
#include "tree/read.h"

namespace zarrctl::plot {
namespace {

core::Packing packing_of(core::Array& array) {
  return array.with_error_context(
      [&] { return core::Packing::of(array.layout()->metadata, *array.attributes()); });
}

// read(a destination) must deliver `count` elements.
std::vector<double> unpack(const core::Packing& packing, size_t count,
                           core::FunctionRef<void(core::Destination&)> read) {
  const bool is_complex = packing.stored.is_complex();
  const core::Type type = is_complex ? core::Type::complex128 : core::Type::float64;
  std::vector<double> values(is_complex ? 2 * count : count);
  core::BufferDestination destination(
      type, {reinterpret_cast<core::Byte*>(values.data()), values.size() * sizeof(double)},
      packing.unpacker(type));
  read(destination);
  for (size_t i = 0; is_complex && i < count; ++i) values[i] = std::hypot(values[2 * i], values[2 * i + 1]);
  values.resize(count);
  return values;
}

core::Query label_query(core::Array& coordinate, const Range& range) {
  return {std::vector<core::Query::AxisQuery>(coordinate.layout()->metadata.rank(), range), {}, {}};
}

}  // namespace

std::vector<double> read_values(core::Array& array, const std::vector<Range>& ranges) {
  const core::Query query{{ranges.begin(), ranges.end()}, {}, {}};
  return unpack(packing_of(array), core::element_count(core::result_shape(query, array.layout()->bounds())),
                [&](core::Destination& to) { core::read_array(array, &query, to); });
}

double fill_value(core::Array& array) {
  return unpack(packing_of(array), 1, [&](core::Destination& to) { core::read_fill_value(array, to); })[0];
}

std::vector<double> read_labels(core::Array& coordinate, const Range& range) {
  core::Packing packing = packing_of(coordinate);
  // Format 2 stores often have the fill value 0, which must not hide a label.
  if (!packing.stored.is_time()) packing.missing.clear();
  const core::Query query = label_query(coordinate, range);
  return unpack(packing, range.count,
                [&](core::Destination& to) { core::read_array(coordinate, &query, to); });
}

Words read_names(core::Array& coordinate, const Range& range) {
  const core::Query query = label_query(coordinate, range);
  core::StringDestination names;
  core::read_array(coordinate, &query, names);
  return names.strings().split();
}

}  // namespace zarrctl::plot
