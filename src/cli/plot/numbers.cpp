// core::Variable is for the members of a dataset. Any array can be plotted, so this unpacks it directly.
#include "cli/plot/numbers.h"

#include <cmath>

#include "inspect/shown_values.h"
#include "metadata/element_json.h"
#include "tree/read.h"

namespace zarrctl::plot {
namespace {

Packing packing_of(Array& array) {
  return array.with_error_context([&] {
    return encoding_as_shown({*array.record(), array.layout().get()}, {}).packing;
  });
}

// read(a destination) must deliver `count` elements.
std::vector<double> unpack(const Packing& packing, size_t count, FunctionRef<void(Destination&)> read) {
  const bool is_complex = packing.stored.is_complex();
  const Type type = is_complex ? Type::complex128 : Type::float64;
  std::vector<double> values(is_complex ? 2 * count : count);
  BufferDestination destination(
      type, {reinterpret_cast<Byte*>(values.data()), values.size() * sizeof(double)}, packing.unpacker(type));
  read(destination);
  for (size_t i = 0; is_complex && i < count; ++i) values[i] = std::hypot(values[2 * i], values[2 * i + 1]);
  values.resize(count);
  return values;
}

}  // namespace

std::vector<double> read_values(Array& array, const std::vector<Query::AxisQuery>& axes) {
  const Query query{axes, {}, {}};
  return unpack(packing_of(array), element_count(result_shape(query, array.layout()->bounds())),
                [&](Destination& to) { read_array(array, &query, to); });
}

double fill_value(Array& array) {
  return unpack(packing_of(array), 1, [&](Destination& to) { read_fill_value(array, to); })[0];
}

std::vector<double> read_labels(Array& coordinate, const Query::AxisQuery& positions) {
  Packing packing = packing_of(coordinate);
  // Format 2 stores often have the fill value 0, which must not hide a label.
  if (!packing.stored.is_time()) std::erase(packing.missing, zero_element(packing.stored));
  const auto layout = coordinate.layout();
  const Query query{std::vector<Query::AxisQuery>(layout->metadata.rank(), positions), {}, {}};
  return unpack(packing, element_count(result_shape(query, layout->bounds())),
                [&](Destination& to) { read_array(coordinate, &query, to); });
}

}  // namespace zarrctl::plot
