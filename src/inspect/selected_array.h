// The part of an array that an inspection's labels select.
#pragma once

#include "copy/array_view.h"

namespace zarr::core {

// For the node at `path` and all below it. An array that cannot be opened is left for the job to report.
Cuts find_cuts_below(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path,
                     const TypedLabels& labels);

struct SelectedArray {
  SelectedArray(Array& array, const Cuts& cuts);

  std::shared_ptr<Hierarchy> hierarchy;
  Cut cut;
  std::shared_ptr<const ArrayView> view;  // null if the array is taken whole
  ArraySnapshot snapshot;                 // of the part
};

}  // namespace zarr::core
