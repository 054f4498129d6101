// What the caller wants of each dimension, by the values of its coordinate.
#pragma once

#include <map>
#include <variant>

#include "cf/number.h"
#include "index/query.h"

namespace zarr::core {

using Label = std::variant<Number, std::string>;

std::string label_text(const Label& label);

struct LabelList {
  std::vector<Label> labels;
  bool were_float32 = false;

  // Throws Kind::invalid_argument unless `type` is an integer or real type.
  static LabelList of_numbers(std::optional<Type> type, const void* values, size_t count);
};

struct LabelRange {
  std::optional<Label> first;  // empty: from the lowest
  std::optional<Label> last;
};

// The greatest distance to the nearest label: a number in the coordinate's units, or a duration.
struct LabelTolerance {
  LabelTolerance(double real = 0) : distance(Number::of_real(real)) {}
  // Throws Kind::invalid_argument for a negative one, or a text that is no duration.
  explicit LabelTolerance(Label label);

  Label distance;
};

struct MemoryLayout {
  Shape shape;
  Query::Strides strides;

  // The strides for a result of shape `wanted`, whose axes have `names`. Throws Kind::invalid_argument
  // if the shapes differ in more than axes of length 1.
  Query::Strides strides_for(const Shape& wanted, std::span<const std::string> names) const;
  // That check alone, which allocates nothing.
  static void require_shape(ShapeView shape, ShapeView wanted, std::span<const std::string> names);
};

struct Labels {
  // The label that names several variables.
  static constexpr std::string_view variables = "variable";

  using Choice = std::variant<LabelList, LabelRange, Range>;
  std::map<std::string, Choice, std::less<>> choices;
  std::map<std::string, LabelTolerance, std::less<>> tolerances;
  bool raw = false;
  std::optional<MemoryLayout> memory;
};

}  // namespace zarr::core
