// Compares the values of two arrays block by block, where either has stored any.
#pragma once

#include "inspect/listed_array.h"
#include "inspect/selected_array.h"
#include "inspect/value_diff.h"

namespace zarr::core {

struct ValueDifferences {
  struct Place {
    Shape index;
    std::array<std::string, 2> values;
  };

  void merge(ValueDifferences other);

  long double count = 0;
  long double tolerated = 0;
  std::optional<Place> first;  // in C order
  std::optional<Place> largest;
  double distance = 0;  // there
};

class ArrayDiff {
 public:
  // Lists the chunks and makes a plan. The arrays have one rank, and are compared as far as both reach.
  ArrayDiff(const std::array<SelectedArray, 2>& arrays, std::unique_ptr<ValueComparer> comparer,
            const Inspection& inspection, Meter& meter);

  // As the meter will count them.
  int64_t bytes() const;
  long double compared_count() const { return size_of_shape(window_.count); }

  ValueDifferences run(Meter& meter);

 private:
  struct Side {
    Side(SelectedArray array, const Box& window, Meter& meter);

    SelectedArray part;
    ListedArray listed;
    Tiling tiling;  // of its units
    ChunkSet units;
    Shape tile;
    long double stored_count = 0;  // of the elements in those units
  };

  long double stored_bytes() const;
  size_t block_bytes(const Shape& block) const;
  size_t most_block_bytes() const;
  Shape common_block() const;
  Shape choose_block() const;
  void rechunk(const std::string& folder, Meter& meter);

  ValueDifferences compare_blocks(Meter& meter, long double bytes) const;
  std::optional<Box> stored_part(const Box& block) const;
  ValueDifferences compare_box(const Box& box, Team& team) const;
  ValueDifferences compare_fill(const std::optional<Shape>& index, long double count) const;

  const Inspection& inspection_;
  std::unique_ptr<ValueComparer> comparer_;
  size_t budget_;
  Box window_;
  std::vector<Side> sides_;
  bool needs_copy_ = false;  // of the first side, into the second's chunks
};

}  // namespace zarr::core
