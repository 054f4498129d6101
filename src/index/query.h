// A selection as the caller states it, and its checking against an array and a buffer.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "index/selection.h"

namespace zarr::core {

struct Range {
  int64_t start;
  int64_t count;
  int64_t step = 1;
};

struct WholeAxis {};

struct Query {
  struct Points {
    size_t count;
    Shape coordinates;  // one point after the other
  };
  struct Strides {
    Shape bytes;
    int64_t offset;
  };

  static Query all(size_t rank) { return {std::vector<AxisQuery>(rank), {}, {}}; }
  static Query box(ShapeView start, ShapeView count);

  using AxisQuery = std::variant<WholeAxis, Range, Shape>;
  std::vector<AxisQuery> axes;
  std::optional<Points> points;
  std::optional<Strides> strides;  // empty: C order
};

enum class Direction { read, write };

// The array that a query is about.
struct Bounds {
  ShapeView shape;
  std::span<const std::string> names;  // for messages; may be empty
};

// The shape of the result. Throws Kind::invalid_argument if the query leaves the array.
Shape result_shape(const Query& query, const Bounds& bounds);

// A checked query. It owns the picks that its selection borrows.
class Resolved {
 public:
  // Throws Kind::invalid_argument unless the elements lie in the array and suit a buffer of `bytes`.
  Resolved(const Query& query, const Bounds& bounds, size_t element_bytes, size_t bytes, Direction direction);
  Resolved(const Resolved&) = delete;
  Resolved& operator=(const Resolved&) = delete;

  const Selection& selection() const { return selection_; }
  // The result as it lies in memory, with `count` and `stride` for each of its own axes.
  const Selection& layout() const { return layout_; }

 private:
  void add_range(const Range& range, int64_t stride);
  void add_picks(const int64_t* positions, size_t count, size_t spacing, int64_t stride);

  Selection selection_;
  Selection layout_;
  std::vector<std::vector<Pick>> picks_;
};

}  // namespace zarr::core
