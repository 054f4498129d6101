// Labels as people type them, such as "2024-02", "30S..60N" or "Oslo", and the positions that they stand for.
#pragma once

#include "dataset/variable.h"

namespace zarr::core {

// Names of dimensions or coordinates, each with the text of its labels.
using TypedLabels = std::vector<std::pair<std::string, std::string>>;

// Adds those of a list such as "time=2024-02,lat=0..60". A comma that no further "=" follows belongs to the
// value, and a name that is given again gets its new value. Throws Kind::invalid_argument.
void add_typed_labels(TypedLabels& labels, std::string_view list);

struct FoundPositions {
  // Whether they are neighbours, in their stored order.
  bool is_contiguous() const;

  // At least one. They rise, unless a range of longitudes crosses the edge of the grid.
  Shape positions;
  // For each, how many times 360 degrees bring its longitude into the range. Empty if all are 0.
  Shape turns = {};
  bool is_single = false;  // one label was given, and it stands for one position
};

// Looks among the first `length` labels of a coordinate, which has one axis, or netCDF's characters along a
// second. Throws Kind::invalid_argument for a text that is no label of it, or finds none.
FoundPositions search_labels(const std::shared_ptr<Variable>& coordinate, int64_t length,
                             const std::string& text);

// Whether an array has one text for each position of its first axis.
bool holds_text_labels(const ArrayMetadata& array);
// Those texts, without the blanks that pad them.
std::vector<std::string> read_text_labels(Array& coordinate, const Query::AxisQuery& positions);

}  // namespace zarr::core
