// Writing an array's elements.
#pragma once

#include "chunks/chunk_work.h"
#include "chunks/values.h"

namespace zarr::core {

// A write whose values have all been checked, so that several can be refused together.
class CheckedWrite {
 public:
  // A null query is the whole array. The arguments must outlive this object.
  CheckedWrite(ArrayView array, const Query* query, Supply& supply);

  // Throws what the filters would, if no chunk were stored yet. It stores nothing.
  void rehearse() const;

  // Perhaps into the write buffer, or in the background.
  void run(const Progress& progress = {});

 private:
  Bound<Origin> bind(Supply& supply) const;
  void check_filters() const;
  bool run_in_background();
  const Query& query() const { return query_ != nullptr ? *query_ : all_; }

  ArrayView array_;
  const Query* query_;
  Query all_;
  Bound<Origin> values_;
};

void write_array(ArrayView array, const Query* query, Supply& supply, const Progress& progress = {});

// From its full shape. What lies past the array's edge is stored as the fill value.
void write_chunk(ArrayView array, ShapeView index, Supply& supply);

enum class Route { direct, through_buffer };

// Writes, never in the background, into an array that is taken to have `shape`.
void write_selection(ChunkWork& work, const Bound<Origin>& values, ShapeView shape, Route route,
                     const Progress& progress = {});

}  // namespace zarr::core
