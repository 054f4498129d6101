// What a selection by labels takes of the arrays of a hierarchy. Copies, inspections and plots share it.
#pragma once

#include <map>

#include "cf/references.h"
#include "dataset/label_search.h"

namespace zarr::core {

struct DimensionCut : FoundPositions {
  std::string coordinate = {};           // its path, if it lies in the store
  std::vector<std::string> turned = {};  // the paths of the arrays that get the turns: it, and its bounds
};

// By the name of the dimension.
using Cut = std::map<std::string, std::shared_ptr<const DimensionCut>>;
// By the path of a group, for the arrays in it. Two groups may each have a time of their own.
using Cuts = std::map<std::string, Cut, std::less<>>;

struct ArrayToCut {
  std::string path;
  Json attributes;
  std::vector<std::string> dimensions;
  Shape shape;
};

// A name is that of a dimension, or of a coordinate with one. Throws Kind::invalid_argument, naming `top`, if
// no array has it, if a dimension has no labels, or if none of them is selected.
Cuts find_cuts(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& top, const TypedLabels& labels,
               std::span<const ArrayToCut> arrays);

// Of the dimensions that the array has.
Cut cut_of(const Cuts& cuts, const ArraySnapshot& array);
// The same for one array alone.
Cut find_cut(Array& array, const TypedLabels& labels);

// Those of its dimensions along which the array's part is more than a stretch of its stored values.
Cut rearranging_part(Cut cut, const std::string& array_path);

bool is_turned(const DimensionCut& cut, const std::string& array_path);
// Erases the attributes that are untrue of a longitude that is turned.
void erase_stale_ranges(const Cut& cut, const std::string& array_path, Json& attributes);

// The array that a name stands for among the arrays of `group`. Null if there is none.
std::shared_ptr<Variable> find_named_array(const std::shared_ptr<Hierarchy>& hierarchy,
                                           std::string_view group, std::string_view name);
// The same for the labels of a dimension.
std::shared_ptr<Variable> find_index_coordinate(const std::shared_ptr<Hierarchy>& hierarchy,
                                                std::string_view group, const std::string& dimension);

// The arrays in a group, as far as the store can list and read them.
std::vector<std::shared_ptr<Variable>> readable_arrays_in(const std::shared_ptr<Hierarchy>& hierarchy,
                                                          const std::string& group);

}  // namespace zarr::core
