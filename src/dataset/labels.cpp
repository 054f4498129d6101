#include "dataset/labels.h"

#include "cf/duration.h"

namespace zarr::core {

std::string label_text(const Label& label) {
  const auto* number = std::get_if<Number>(&label);
  return number != nullptr ? number->text() : quote(std::get<std::string>(label));
}

LabelList LabelList::of_numbers(std::optional<Type> type, const void* values, size_t count) {
  if (!type || !(DataType(*type).is_integer() || DataType(*type).is_real()))
    throw Error(Kind::invalid_argument, "the memory type of labels must be an integer or a real type");
  const auto numbers = Number::load_all(
      *type, {static_cast<const Byte*>(values), checked_multiply(count, implied_size(*type))});
  return {{numbers.begin(), numbers.end()}, type == Type::float32};
}

LabelTolerance::LabelTolerance(Label label) : distance(std::move(label)) {
  const auto* number = std::get_if<Number>(&distance);
  if (number != nullptr ? !(number->real() >= 0) : parse_duration(std::get<std::string>(distance)) < 0)
    throw Error(Kind::invalid_argument, "the tolerance cannot be ", label_text(distance));
}

Query::Strides MemoryLayout::strides_for(const Shape& wanted, std::span<const std::string> names) const {
  require_shape(shape, wanted, names);
  Query::Strides result{Shape(wanted.size()), strides.offset};
  if (shape.size() == 1 && shape[0] == element_count(wanted)) {
    result.bytes = c_strides(wanted, 1);
    for (int64_t& stride : result.bytes) stride = checked_multiply(stride, strides.bytes[0]);
    return result;
  }
  for (size_t axis = 0, given = 0; axis < wanted.size(); ++axis) {
    if (wanted[axis] == 1) continue;
    while (shape[given] == 1) ++given;
    result.bytes[axis] = strides.bytes[given++];
  }
  return result;
}

void MemoryLayout::require_shape(ShapeView shape, ShapeView wanted, std::span<const std::string> names) {
  if (shape.size() == 1 && shape[0] == element_count(wanted)) return;
  size_t given = 0;
  const auto skip_ones = [&] {
    while (given < shape.size() && shape[given] == 1) ++given;
  };
  bool matches = true;
  for (size_t axis = 0; axis < wanted.size() && matches; ++axis) {
    if (wanted[axis] == 1) continue;
    skip_ones();
    matches = given < shape.size() && shape[given++] == wanted[axis];
  }
  skip_ones();
  if (matches && given == shape.size()) return;
  std::vector<std::string> lengths;
  for (size_t axis = 0; axis < wanted.size(); ++axis)
    lengths.push_back(concat(names[axis], ": ", wanted[axis]));
  throw Error(Kind::invalid_argument, "the values have the shape ", shape, either_order(" in C order", ""),
              ", but must have (", shown_per_axis(lengths), ')');
}

}  // namespace zarr::core
